"""Turns of both real OpenCodes that wait and go on, are told things, or go round in circles, under `skerry serve`."""
import json
import signal
import subprocess
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.api import Service, skerry
from support.bus import Logind
from support.front import Front, fall_silent, refuse
from support.world import SKERRY, wait_for

GO_ON = "Go on with the user's last request"
# Asks the gateway for HOST, and hangs up when told to.
KNOCK = ("node -e 'http.get({port: 4097, host: `127.0.0.1`, path: `http://HOST/`});"
         "setInterval(() => fs.existsSync(`/tmp/HOST`) && process.exit(), 50)'")
# OpenCode 1 tries six times, whatever the provider says.
TRIES = {"one": 6, "two": 1}


class Box:
    """A sandbox, and the session that a test uses."""

    def __init__(self, service, model, front, name, agent):
        self.api, self.world, self.model, self.front, self.name = service.api, service.world, model, front, name
        self.route = f"/sandboxes/{name}"
        self.api.create(name, self.world.project(name), agent=agent, providers=[model.provider, front.provider],
                        permissions={"doom_loop": "allow"})

    def begin(self, provider="test"):
        self.session = self.api.call("POST", f"{self.route}/sessions", {"title": "Night", "provider": provider},
                                     status=201)["id"]
        self.session_route = f"{self.route}/sessions/{self.session}"

    def start(self, message):
        """Sends it, and hangs up once the agent has it."""
        with self.api.connect() as connection:
            connection.send("POST", f"{self.route}/chat", {"message": message, "sessionId": self.session})
            wait_for(lambda: message in self.prompts(), "the prompt")

    def chat(self, message):
        return self.api.chat(self.name, message, self.session)["text"]

    def command(self, message):
        return subprocess.Popen([SKERRY, "chat", self.name, "--session", self.session, message], env=self.world.env,
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def state(self):
        session = next(each for each in self.api.sessions(self.name) if each["id"] == self.session)
        return session["busy"], session.get("waitingFor")

    def waits(self, reason, busy=False):
        wait_for(lambda: self.state() == (busy, reason), f"a wait for {reason}")

    def prompts(self):
        return [part["text"] for message in self.api.call("GET", self.session_route)
                if message["info"]["role"] == "user" for part in message["parts"] if part["type"] == "text"]

    def resumptions(self):
        return sum(GO_ON in prompt for prompt in self.prompts())

    def reply(self):
        reply = self.api.call("GET", f"{self.session_route}/reply")
        return reply["message"], reply["text"]

    def turns(self):
        """The outcome of each that the log has, and how many files it changed."""
        route = f"{self.session_route}/turns"
        wait_for(lambda: all("files" in turn for turn in self.api.call("GET", route)), "the turns to be counted")
        return [(turn["outcome"], turn["files"]) for turn in self.api.call("GET", route)]

    def last_request(self):
        return json.dumps([each["body"] for each in self.model.requests()
                           if each["headers"].get("x-session-id") == self.session][-1])

    def fail_until(self, seconds):
        """The next turn ends on a rate limit that lasts so long."""
        self.begin("remote")
        last = refuse(429, **{"retry-after-ms": seconds * 1000})
        self.front.faults += [refuse(429)] * (TRIES[self.name] - 1) + [last]


@pytest.fixture(scope="module")
def logind(shared_world):
    return Logind(shared_world)


@pytest.fixture(scope="module")
def service(shared_world, logind):
    with Service(shared_world) as made:
        yield made


@pytest.fixture(scope="module")
def boxes(service, model):
    with Front(model) as first, Front(model) as second:
        yield [Box(service, model, first, "one", "opencode-1"), Box(service, model, second, "two", "opencode-2")]


@pytest.fixture(params=[0, 1], ids=["opencode-1", "opencode-2"])
def box(request, boxes):
    return boxes[request.param]


def test_a_rate_limit_is_waited_out(box):
    box.fail_until(1)
    out, err = box.command("write after-the-limit.txt done").communicate(timeout=180)

    assert "The provider’s rate limit was reached. The turn goes on at" in err
    assert (box.world.home / box.name / "after-the-limit.txt").read_text() == "done\n", out
    assert box.resumptions() == 1
    assert box.turns() == [("finished", 1)]
    checkpoints = box.api.call("GET", f"{box.route}/checkpoints")
    assert "Before “Going on after a wait”" in [each["description"] for each in checkpoints]


def test_exhausted_credit_is_no_rate_limit(box):
    box.begin("remote")
    box.front.faults += [refuse(429, '{"error": {"type": "insufficient_quota", "message": "Pay"}}')] * TRIES[box.name]
    status, _ = box.api.request("POST", f"{box.route}/chat", {"message": "say hi", "sessionId": box.session})
    box.front.faults.clear()
    assert status == 500 and box.state() == (False, None)


def test_a_pause_that_the_agent_sits_out_shows_and_can_be_cut_short(box):
    box.begin()
    script = f"limit {7200 + TRIES[box.name]} 1"  # The model counts failures by script.
    box.start(script)
    box.waits("rate-limit", busy=True)
    assert box.api.info(box.name)["waitingFor"] == "rate-limit"
    assert "waiting out a rate limit" in skerry(box.world, "list").stdout

    box.api.call("POST", f"{box.session_route}/resume")
    assert box.reply() == (script, "recovered")
    assert box.turns() == [("finished", 0)]
    assert box.resumptions() == 1 and box.api.info(box.name)["waitingFor"] is None
    box.api.call("POST", f"{box.session_route}/resume", status=409)


def test_what_the_user_ends_or_replaces_does_not_go_on(box):
    box.fail_until(7200)
    command = box.command("say given up")
    assert "rate limit" in command.stderr.readline()
    command.send_signal(signal.SIGINT)
    command.communicate(timeout=180)
    box.waits(None)

    box.fail_until(7200)
    box.start("say replaced")
    box.waits("rate-limit")
    assert box.chat("say anew") == "anew"
    assert box.turns() == [("failed", 0), ("finished", 0)]
    assert box.state() == (False, None) and box.resumptions() == 0


def test_a_connection_that_died_in_a_suspend_is_given_up(boxes, logind):
    for box in boxes:
        box.begin("remote")
        box.front.faults.append(fall_silent)
        box.start("say awake")
        wait_for(box.front.silent.is_set, "the reply's last bytes")
    logind.prepare_for_sleep(True)
    logind.prepare_for_sleep(False)
    for box in boxes:
        box.waits(None)
        assert box.api.call("GET", box.session_route)[-1]["info"].get("error") is None


def test_waits_survive_a_restart(service, boxes):
    one, two = boxes

    def last_before_the_outage(handler):
        one.front.go_down()
        refuse(503)(handler)

    one.begin("remote")
    one.front.faults += [refuse(503)] * 4 + [last_before_the_outage]
    one.start("say reconnected")
    two.fail_until(7200)
    two.start("say later")
    one.waits("network")
    two.waits("rate-limit")

    service.restart()
    assert [box.state() for box in boxes] == [(False, "network"), (False, "rate-limit")]
    one.front.come_up()
    two.api.call("POST", f"{two.session_route}/resume")
    assert [box.reply() for box in boxes] == [("say reconnected", "reconnected"), ("say later", "later")]
    assert [box.resumptions() for box in boxes] == [1, 1]


def test_the_agent_is_told_of_a_host(box):
    def told(words):
        """OpenCode 2 keeps a message in an inbox until the model gets it."""
        if box.name == "one":
            return words in str(box.prompts())
        address = box.api.info(box.name)["proxyUrl"].rstrip("/")
        with urllib.request.urlopen(f"{address}/api/session/{box.session}/inbox") as inbox:
            return words in inbox.read().decode()

    box.begin()
    box.start("bash touch /tmp/begun; until [ -e /tmp/allowed ]; do sleep 0.1; done")
    wait_for(lambda: box.api.run(box.name, "test -e /tmp/begun")[0] == 0, "the command")
    for host in ["during.test", "after.test"]:
        with ThreadPoolExecutor() as pool:
            pool.submit(box.api.exec, box.name, KNOCK.replace("HOST", host))
            wait_for(lambda: box.api.info(box.name)["waitingFor"] == "host", "the question")
            box.api.exec(box.name, f"touch /tmp/{host}")
        wait_for(lambda: told(host), "the note on the refusal")
        assert box.api.info(box.name)["waitingFor"] is None
    box.api.edit(box.name, allowedHosts=["during.test"])
    wait_for(lambda: told("now allowed"), "the note")
    box.api.exec(box.name, "touch /tmp/allowed")
    box.reply()
    assert 'refused a connection from the sandbox to the host named \\"after.test\\"' in box.last_request()
    assert 'allowed the host named \\"during.test\\"' in box.last_request()
    assert box.api.info(box.name)["waitingFor"] == "host"

    box.api.edit(box.name, allowedHosts=["after.test"])
    assert box.state() == (False, None) and box.api.info(box.name)["waitingFor"] is None
    assert box.chat("say next") == "next"
    assert box.last_request().count('allowed the host named \\"after.test\\"') == 1
    assert box.reply() == ("say next", "next")


def test_a_step_that_keeps_failing_is_pointed_out_once(box):
    box.begin()
    out, err = box.command("again 7 echo 1 failed in 0.$RANDOM seconds; false").communicate(timeout=180)
    assert out == "gave up\n" and err.count("keeps getting the same error from “echo 1 failed") == 1


def test_stopping_the_sandbox_gives_up(boxes):
    box = boxes[1]
    box.fail_until(7200)
    box.start("say stopped")
    box.waits("rate-limit")
    box.api.restart(box.name)
    assert box.state() == (False, None) and box.resumptions() == 0
