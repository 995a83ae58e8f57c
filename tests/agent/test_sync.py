"""Skerry stays in step with a real OpenCode whose event stream falls silent or is refused."""
import itertools
from pathlib import Path

import pytest

from support.api import Service
from support.world import docker, wait_for

HIDDEN_PORT = 14096
ADD_SESSION = f"""require("http").request("http://127.0.0.1:{HIDDEN_PORT}/session", {{
  method: "POST", agent: false, auth: "opencode:" + process.env.OPENCODE_SERVER_PASSWORD,
  headers: {{"Content-Type": "application/json"}},
}}, reply => process.exit(reply.statusCode === 200 ? 0 : 1)).end(JSON.stringify({{title: process.argv[1]}}))"""


class Tapped:
    def __init__(self, api, container):
        self.api, self.container = api, container
        docker("exec", "-i", container, "sh", "-c", "cat >/tmp/tap.js",
               input=Path(__file__).with_name("tap.js").read_text())
        wait_for(lambda: self.sh("cat /tmp/.opencode-server.pid || true"), "OpenCode to be started")
        self.sh("read server </tmp/.opencode-server.pid; kill -STOP $(ps -o ppid= $server); kill -KILL $server")
        docker("exec", "-d", container, "opencode", "serve", "--port", HIDDEN_PORT)
        docker("exec", "-d", container, "sh", "-c", f"until node /tmp/tap.js 4096 {HIDDEN_PORT}; do sleep 1; done")
        api.sessions("tapped")

    def sh(self, script):
        return docker("exec", self.container, "sh", "-c", script)

    def cause(self, fault):
        self.sh(f"echo {fault} >/tmp/fault; : >/tmp/requests")

    def requests(self):
        return [(float(time), path) for time, path in map(str.split, self.sh("cat /tmp/requests").splitlines())]

    def add_session_unseen(self, title):
        docker("exec", self.container, "node", "-e", ADD_SESSION, title)

    def count(self, title):
        return [session["title"] for session in self.api.sessions("tapped")].count(title)


@pytest.fixture(scope="module")
def tapped(shared_world, model):
    with Service(shared_world) as service:
        made = service.api.create("tapped", shared_world.project(), providers=[model.provider])
        yield Tapped(service.api, made["containerId"])


def test_silent_stream_is_replaced_and_nothing_is_polled_meanwhile(tapped):
    tapped.cause("mute")
    tapped.add_session_unseen("In the silence")
    tapped.sh("rm /tmp/fault")
    assert tapped.count("In the silence") == 0
    assert wait_for(lambda: tapped.count("In the silence")) == 1
    paths = [path for _, path in tapped.requests()]
    assert paths[paths.index("/event") - 1] == "/global/health" and set(paths[:paths.index("/event")]) == {paths[0]}
    assert paths.count("/session") == 1


def test_polls_only_while_the_stream_is_down(tapped):
    def polls():
        return [time for time, path in tapped.requests() if path == "/session"]

    tapped.cause("refuse")
    tapped.add_session_unseen("While down")
    wait_for(lambda: len(polls()) >= 2, "two polls")
    assert tapped.count("While down") == 1
    assert all(later - earlier >= 1.5 for earlier, later in itertools.pairwise(polls()))

    tapped.cause("none")
    wait_for(polls, "the stream to be back")
    session = tapped.api.chat("tapped", "say back")["sessionId"]
    tapped.cause("none")
    assert tapped.api.chat("tapped", "stream 5 400", session)["text"].startswith("## Résumé")
    assert not polls()
