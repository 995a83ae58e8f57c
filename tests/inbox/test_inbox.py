"""A night of turns on both OpenCode lines with no window, and then the morning in `skerry status` and on Home."""
import contextlib
import json
import re
import sqlite3
import subprocess

import pytest

from support.api import Service, skerry
from support.window import APP_ID, WIDE, Window
from support.world import BUILD, docker, wait_for
from wizard.notifications import Notifications

SECRET = "sesame-7f3a9c1e5b"
KNOCK = "node -e 'http.get({port: 4097, host: `127.0.0.1`, path: `http://asked.test/`}); setTimeout(process.exit, 500)'"


class Box:
    def __init__(self, service, model, name, agent):
        self.api, self.model, self.name, self.route = service.api, model, name, f"/sandboxes/{name}"
        self.world = service.world
        self.id = self.api.create(name, self.world.project(name), agent=agent, providers=[model.provider],
                                  permissions={"glob": "ask"},
                                  variables=[{"name": "TOKEN", "value": SECRET}])["sandboxId"]

    def begin(self, title):
        return self.api.call("POST", f"{self.route}/sessions", {"title": title}, status=201)["id"]

    def start(self, session, message):
        count = len(self.turns(session))
        with self.api.connect() as connection:
            connection.send("POST", f"{self.route}/chat", {"message": message, "sessionId": session})
            wait_for(lambda: len(self.turns(session)) > count, "the turn to begin")

    def turns(self, session):
        return self.api.call("GET", f"{self.route}/sessions/{session}/turns")

    def ended(self, session):
        wait_for(lambda: all("files" in turn for turn in self.turns(session)), "the turns to end", 30)
        return self.turns(session)

    def requests(self, session):
        return [each["body"] for each in self.model.requests()
                if each["headers"].get("x-opencode-session-id") == session]


@pytest.fixture(scope="module")
def service(shared_world):
    with Service(shared_world) as made:
        yield made


@pytest.fixture(scope="module")
def boxes(service, model):
    return {name: Box(service, model, name, agent) for name, agent in [("one", "opencode-1"), ("two", "opencode-2")]}


def entries(api):
    return {entry.get("topic") or entry["title"]: entry for entry in api.call("GET", "/inbox")["entries"]}


@pytest.mark.parametrize("name", ["one", "two"])
def test_a_turn_is_recorded_and_its_undo_is_marked_and_told(boxes, name):
    box, api = boxes[name], boxes[name].api
    idle, session, beside = box.begin("Idle"), box.begin("Work"), box.begin("Beside")
    api.chat(name, "say hello", idle)
    api.chat(name, "bash mkdir d; echo 1 >d/a; echo 2 >b; echo $TOKEN", session)
    [turn] = box.ended(session)
    messages = api.call("GET", f"{box.route}/sessions/{session}")
    assert (turn["promptId"], turn["lastMessageId"]) == (messages[0]["info"]["id"], messages[-1]["info"]["id"])
    assert (turn["outcome"], turn["files"], turn["usage"]["requests"]) == ("finished", 2, len(box.requests(session)))
    assert turn["usage"]["unpricedTokens"] == turn["usage"]["tokens"] > 0
    assert turn["lastWords"] and SECRET not in turn["lastWords"]

    def undo(**body):
        marks = len(box.turns(session)[-1]["undos"])
        done = api.call("POST", f"{box.route}/undo", body)
        wait_for(lambda: len(box.turns(session)[-1]["undos"]) > marks, "the mark", 30)
        return done["checkpoint"], box.turns(session)[0]["undoneFiles"]

    restore, undone = undo(checkpoint=turn["checkpoint"], path="b")
    assert undone == 1
    redo, undone = undo(checkpoint=restore)
    assert undone == 0
    assert undo(checkpoint=redo)[1] == 1
    assert undo(checkpoint=turn["checkpoint"], untilNow=True)[1] == 2
    assert [mark["text"] for mark in box.turns(session)[0]["undos"]] == [
        "You undid changes to 1 file", *["You took back the undo of 1 file"] * 2, "You undid changes to 1 file"]
    assert box.turns(idle)[0]["undos"] == []

    # Each of two overlapping turns has its own requests, and a sub-agent's count for the turn that started it.
    box.start(beside, "stall 3")
    before = len(box.model.requests())
    task = {"description": "Help", "prompt": "say helped", "subagent_type": "general", "agent": "general"}
    api.chat(name, f"tool {'task' if name == 'one' else 'subagent'} {json.dumps(task)}", session)
    theirs = [each["headers"]["x-opencode-session-id"] for each in box.model.requests()[before:]]
    theirs = [each for each in theirs if each != beside]
    assert len(set(theirs)) == 2 and box.ended(session)[1]["usage"]["requests"] == len(theirs)
    told = str(box.requests(session)[-1])
    assert re.search(r'The user undid.*: "b"\..*took back an earlier undo.*: "b"\..*: "d/a"\.', told)
    assert "The user undid" not in str(box.requests(beside))

    api.call("POST", f"{box.route}/sessions/{beside}/abort")
    assert box.ended(beside)[0]["outcome"] == "aborted"
    wait_for(lambda: box.turns(beside)[0].get("usage", {}).get("requests") == 1, "the aborted request's cost", 30)
    assert entries(api)["Work"]["turns"] == 2
    assert "Work" in skerry(box.world, "status", "--clear").stdout
    assert entries(api) == {} and api.info(name)["agent"]["activity"] == "idle"


def test_the_morning(service, boxes):
    api, world, one, two = service.api, service.world, boxes["one"], boxes["two"]
    api.call("PUT", "/prices", {"provider": "test", "model": "scripted", "input": 1000, "output": 1000})
    done, asking, broke, cut = one.begin("Add the form"), one.begin("Look around"), two.begin("Broke"), two.begin("Cut")
    api.chat("one", "bash echo 1 >form.html; echo 2 >form.css; echo The form is ready.", done)
    api.chat("one", "bash echo 3 >later.txt; echo Added a note.", one.begin("Later"))
    api.request("POST", "/sandboxes/two/chat", {"message": "fail 402", "sessionId": broke})
    two.start(cut, "stall 3")
    api.stop("two")
    one.start(asking, 'tool glob {"pattern": "*.html", "path": "/workspace"}')
    docker("exec", api.info("one")["id"], "sh", "-c", KNOCK)
    job = api.call("POST", "/jobs", {"project": world.project("shop"), "command": "touch made; echo 2 failed; exit 3"},
                   status=201)["id"]
    api.call("GET", f"/jobs/{job}", {"wait": 60})
    wait_for(lambda: entries(api).get("Look around", {}).get("kind") == "permission", "the request", 30)
    service.restart()

    inbox = entries(api)
    assert {topic: (entry["section"], entry["kind"], entry["files"]) for topic, entry in inbox.items()} == {
        "Look around": ("needs-you", "permission", 0), "Wants to reach asked.test": ("needs-you", "host", 0),
        "Broke": ("failed", "turn", 0), "touch made; echo 2 failed; exit 3": ("failed", "job", 1),
        "Add the form": ("finished", "turn", 2), "Later": ("finished", "turn", 1), "Cut": ("finished", "turn", 0)}
    assert (inbox["Cut"]["title"], inbox["Cut"]["text"]) == ("Aborted", "You stopped the sandbox.")
    usage = api.call("GET", "/inbox")["usage"]
    assert usage["listed"]["dollars"] == pytest.approx(usage["today"]["dollars"] + usage["yesterday"]["dollars"])
    assert api.request("DELETE", f"/inbox/{inbox['Look around']['id']}")[0] == 409
    printed = skerry(world, "status").stdout
    assert re.search(r"Needs You.*\*\.html.*Failed.*2 failed.*out of credit.*Finished.*The form is ready\..*"
                     r"\$0\.2\d · 2 files changed.*Today: \$", printed, re.S), printed
    service.stop()

    subprocess.run(["gsettings", "--schemadir", BUILD / "data", "set", APP_ID, "last-sandbox", one.id], env=world.env,
                   check=True)
    with Notifications(), Window(world) as window:
        window.resize(*WIDE)
        window.find("*.html", within=window.find("Inbox", timeout=20), timeout=20)
        window.screenshots("inbox")
        window.click("Allow Once", "button", window.find(re.compile("^one, Look around: Needs"), "list item"))
        window.find("one, Look around: Finished", "list item", timeout=20)
        window.click("Deny", "button", window.find("Inbox"))
        window.gone("one: Wants to reach asked.test", timeout=20)
        window.click("Dismiss two, Broke")
        window.gone("two, Broke: Failed", timeout=20)

        today = api.call("GET", "/sandboxes/one/usage")["dollars"]
        api.edit("one", budget={"dollarsPerDay": round(today + 0.05, 2)})
        one.start(one.begin("Costly"), "bash echo Worth it.")
        paused = window.find("one: Today’s budget is used up", "list item", timeout=20)
        window.find("one, Costly: Waiting for more budget", "list item", timeout=20)
        window.screenshot("inbox-budget")
        window.click(re.compile(r"^Add \$"), "button", paused)
        window.find("one, Costly: Finished", "list item", timeout=20)

        window.click(re.compile("^shop, touch made"), "list item")
        window.find(re.compile("Exit code 3"), timeout=20)
        window.press("alt+Home")
        window.click("2 files changed", "button")
        window.find(re.compile("form.css"), timeout=20)
        api.call("POST", "/sandboxes/one/undo", {"checkpoint": one.turns(done)[0]["checkpoint"], "path": "form.css"})
        window.press("alt+Home")
        window.click("one, Add the form: Finished", "list item")
        window.find(re.compile("^You undid changes to 1 file"), timeout=20)
        window.find("1 undone")
        window.screenshot("turn-footer")
        assert set(entries(api)) == {"Look around", "Later", "Cut", "Costly"}

        api.call("DELETE", "/inbox")
        window.press("alt+Home")
        window.find("Nothing Needs You", timeout=20)
        window.screenshot("inbox-empty")

        def stored():
            with contextlib.closing(sqlite3.connect(f"file:{world.state}/skerry.db?mode=ro", uri=True)) as database:
                return [name for kind, name in database.execute("SELECT kind, id FROM records")
                        if kind.endswith("turns") and name.startswith(two.id)]

        assert stored()
        api.delete("two")
        wait_for(lambda: not stored(), "its turns to go", 30)
