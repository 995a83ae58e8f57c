"""A guarded command sandbox, for which every host is a server of the test's, which stands in as the user's proxy."""
import json
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.api import Service
from support.mcp import Client
from support.servers import Server
from support.terminal import Terminal
from support.world import wait_for

# Posts a file of the project to the host that it is given, or uses the method after that, and prints the status.
POST = """
require('http').request({host: '127.0.0.1', port: new URL(process.env.http_proxy).port,
                         method: process.argv[3] ?? 'POST',
                         path: `http://${process.argv[2]}/`, headers: {Host: process.argv[2]}},
                        answer => { console.log(`status ${answer.statusCode}`); process.exit() })
  .end(process.argv[3] ? '' : require('fs').readFileSync('notes.txt'))
"""
FILES = {"post.js": POST, "notes.txt": "private notes"}


@pytest.fixture(scope="module")
def proxy():
    with Server() as made:
        yield made


@pytest.fixture(scope="module")
def service(shared_world, proxy):
    with Service(shared_world, {"http_proxy": f"http://127.0.0.2:{proxy.port}"}) as made:
        yield made


@pytest.fixture(scope="module")
def general(new_box):
    return new_box(FILES, profile="general")


def received(proxy, host):
    return [request.body for request in proxy.seen if request.headers["Host"] == host]


def test_a_guarded_sandbox_reaches_the_allowed_hosts_and_waits_for_others(new_box):
    box = new_box(FILES, network="guarded", allowedHosts=["allowed.test"])
    assert box.sh("ls /sys/class/net; node post.js allowed.test") == "lo\nstatus 200"

    container = box.container()
    job = box.start("node post.js other.test")
    wait_for(lambda: box.job(job).get("refusedHosts") == ["other.test"], "the job to wait")
    box.edit(allowedHosts=["other.test"])
    ended = box.ended(job)
    assert ended["output"] == "status 200\n" and "refusedHosts" not in ended
    assert box.container() == container


def test_the_images_package_sources_need_no_answer(general):
    registry = general.sh("npm config get registry").split("/")[2]
    assert general.run("node", "post.js", registry, "GET").stdout == b"status 200\n"


def test_without_a_terminal_a_post_is_refused_and_the_named_command_allows_it(general, proxy):
    done = general.run("node", "post.js", "script.test")
    assert done.stdout == b"status 403\n" and received(proxy, "script.test") == []
    assert done.stderr == (b"skerry: The network guard refused script.test. "
                           b"To allow it, type: skerry allow script.test\n")

    assert general.cli("allow", "script.test").returncode == 0
    done = general.run("node", "post.js", "script.test")
    assert (done.stdout, done.stderr) == (b"status 200\n", b"")
    assert received(proxy, "script.test") == [b"private notes"]

    assert general.cli("allow", "--forget", "script.test").returncode == 0
    reply = json.loads(general.run("--json", "node", "post.js", "script.test").stdout)
    assert reply["refusedHosts"] == ["script.test"]


def test_the_named_command_fits_the_profile_and_any_name(new_box):
    box = new_box(FILES, network="", variables=[{"name": "HOST", "value": "hidden.test"}])
    command = box.run("node", "post.js", "-p.test").stderr.decode().partition("type: ")[2]
    assert box.cli(*shlex.split(command)[1:]).returncode == 0
    assert box.run("node", "post.js", "-p.test").stdout == b"status 200\n"
    assert box.post("/run", command="node post.js $HOST", unattended=True)["refusedHosts"] == ["[secret:HOST]"]
    assert [box.cli("allow", *words).returncode for words in (["not a host"], ["-p", "none", "a.test"])] == [2, 3]
    box.api.call("POST", box.route + "/hosts", {"host": "a.test", "answer": "perhaps"}, 400)


def test_a_terminal_asks_and_the_command_keeps_its_input(general, proxy, shared_world):
    run = f"skerry run -C {general.project} --"
    with Terminal(shared_world) as terminal:
        def start(command, host):
            terminal.run(command)
            terminal.expect(f"wants to reach {host}")
            assert received(proxy, host) == []

        start(f"{run} sh -c 'node post.js no.test; node post.js no.test'", "no.test")
        terminal.enter("n")
        assert terminal.status() == 0 and received(proxy, "no.test") == []
        assert terminal.screen().count("status 403") == 2 and "skerry allow no.test" in terminal.screen()

        start(f"echo piped | {run} sh -c 'node post.js yes.test; sed s/^/got-/'", "yes.test")
        terminal.enter("y")
        assert terminal.status() == 0 and received(proxy, "yes.test") == [b"private notes"]
        assert "got-piped" in terminal.screen() and "refused" not in terminal.screen()

        start(f"{run} sh -c 'node post.js always.test; read line; echo got-$line'", "always.test")
        terminal.enter("a")
        terminal.expect("status 200")
        terminal.enter("typed")
        assert terminal.status() == 0 and "got-typed" in terminal.screen()

        start(f"{run} node post.js late.test", "late.test")
        terminal.press("C-c")
        assert terminal.status() == 130 and received(proxy, "late.test") == []
    assert general.run("node", "post.js", "always.test").stdout == b"status 200\n"


def test_an_assistant_is_told_what_the_user_can_type(general, proxy, shared_world):
    with Client(shared_world, general.project) as client:
        told = client.call("run_general", command="node post.js tool.test")
        assert "status 403" in told and 'Only the user can allow it, by typing "skerry allow tool.test"' in told

        job = client.start_job("node post.js job.test", profile="general")
        wait_for(lambda: "skerry allow job.test" in client.call("get_job_result", job_id=job), "the job to wait")
        general.api.call("POST", general.route + "/hosts", {"host": "job.test", "answer": "no"})
        assert "skerry allow job.test" in general.cli("jobs", "show", "--follow", job).stderr
    assert received(proxy, "tool.test") == received(proxy, "job.test") == []


def test_another_projects_hosts_are_not_reported(general, new_box):
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(general.post, "/run", command="touch began; until [ -e end ]; do sleep .1; done")
        wait_for((general.project / "began").exists, "the command to begin")
        done = new_box(FILES, profile="general").run("node", "post.js", "theirs.test")
        (general.project / "end").touch()
        assert b"theirs.test" in done.stderr and "refusedHosts" not in waiting.result()
