"""Every route, in both spellings, on one real sandbox. The tests at the end stop and delete it."""
import json
from datetime import datetime, timezone

import pytest

from support.api import Service
from support.world import inspect, wait_for

SUCCESS = {"success": True}

IN_STEP = {"synced": True, "waiting": 0, "problem": None}


@pytest.fixture(scope="module")
def api(shared_world):
    with Service(shared_world) as service:
        yield service.api


@pytest.fixture(scope="module")
def project(shared_world):
    return shared_world.project("my project, é")


@pytest.fixture(scope="module", autouse=True)
def made(api, project, model):
    return api.create("demo", project, providers=[model.provider], runtimes=["node"], profile="general",
                      permissions={"write": "deny", "shell": "allow", "webfetch": "ask"},
                      gitConfig={"userName": "Ada $(id) \"L\"", "userEmail": "ada@example.org", "autocrlf": "input"})


def until_reply(connection):
    """The events of a stream, and its reply."""
    events = []
    while "event" in (line := connection.receive()):
        events.append(line["event"])
    return events, line


def log(api, *lines):
    for line in lines:
        api.exec("demo", f"printf '{line}\\n' >/proc/1/fd/1")


def test_create_replies_once_it_runs(made):
    assert list(made) == ["sandboxId", "containerId"]
    assert inspect(made["containerId"])["State"]["Running"]


def test_chat_waits_for_an_agent_that_is_starting(api):
    reply = api.call("POST", "/sandboxes/demo/chat", {"message": "say héllo"})
    assert reply == {"sessionId": reply["sessionId"], "text": "héllo", **IN_STEP}
    assert api.chat("demo", "say again", reply["sessionId"]) == {**reply, "text": "again"}


def test_list_and_info(api, made, project, shared_world, model):
    [listed] = api.own()
    assert listed == {
        "id": made["containerId"], "sandboxId": made["sandboxId"], "name": "demo", "image": listed["image"],
        "status": "running", "projectMount": str(project), "createdAt": listed["createdAt"],
        "proxyUrl": f"http://localhost:{shared_world.proxy_port}/{made['sandboxId']}"}
    assert inspect(listed["image"])["Id"].endswith(inspect(listed["id"])["Image"])
    assert datetime.fromisoformat(listed["createdAt"]) <= datetime.now(timezone.utc)
    assert listed in api.call("GET", "/api/sandboxes")
    for reference in made["sandboxId"], "demo", made["containerId"], made["containerId"][:12], "%64emo":
        assert api.call("GET", f"/sandboxes/{reference}") == listed
        assert api.call("GET", f"/api/sandboxes/{reference}/info") == listed
        assert api.call("GET", f"/api/sandboxes/{reference}/status") == {"status": "running"}
    assert model.key not in json.dumps([api.info("demo"), api.call("GET", "/sandboxes?details=true")])


def test_the_fields_take_effect(api):
    spec = api.info("demo")["spec"]
    assert (spec["permissions"]["edit"], spec["permissions"]["bash"], spec["gitWritable"]) == ("deny", "allow", True)
    assert api.exec("demo", "git config user.name; git config core.autocrlf") == "Ada $(id) \"L\"\ninput"


def test_a_taken_name_is_409(api, project):
    status, reply = api.request("POST", "/sandboxes", {"name": "demo", "projectMount": str(project)})
    assert status == 409 and "demo" in reply["error"]


def test_by_mount(api, made, project, shared_world):
    (shared_world.home / "link").symlink_to(project)
    expected = [{"id": made["sandboxId"], "name": "demo", "proxyUrl": api.own()[0]["proxyUrl"]}]
    for path in project, f"{project}/", shared_world.home / "link", f"~/{project.name}":
        assert api.call("GET", "/api/sandboxes/by-mount", {"mountPath": path}) == expected
    assert api.call("GET", "/api/sandboxes/by-mount", {"mountPath": shared_world.home}) == []


def test_exec(api, made):
    def output(command):
        return api.call("POST", "/api/sandboxes/exec", {"id": made["containerId"], "command": command})

    assert output("pwd; echo oops >&2; exit 3") == "/workspace\noops\n"
    assert output("true") == ""
    assert output(r"printf 'a\377\000\037z'") == "a\ufffd\ufffd\x1fz"
    assert api.run("demo", "exit 3") == (3, "")
    assert api.request("POST", "/api/sandboxes/exec", {"id": "demo", "command": "yes"})[0] == 413
    assert api.request("POST", "/api/sandboxes/exec", {"id": "demo"})[0] == 400


def test_a_slow_request_holds_up_no_other(api, project):
    with api.connect() as connection:
        slow = connection.send("POST", "/api/sandboxes/exec",
                               {"id": "demo", "command": "until [ -e go ]; do sleep 0.1; done; echo late"})
        quick = connection.send("POST", "/api/sandboxes/exec", {"id": "demo", "command": "echo early"})
        assert connection.receive() == {"id": quick, "status": 200, "body": "early\n"}
        (project / "go").touch()
        assert connection.receive() == {"id": slow, "status": 200, "body": "late\n"}


def test_a_command_ends_with_its_client(api):
    with api.connect() as connection:
        connection.send("POST", "/sandboxes/demo/exec", {"command": "sleep 54321"})
        wait_for(lambda: "sleep 54321" in api.processes("demo"))
    wait_for(lambda: "sleep 54321" not in api.processes("demo"))


def test_logs(api):
    log(api, "one", r"\033[31mtwo\033[0m")
    wait_for(lambda: api.call("GET", "/sandboxes/demo/logs")[-1]["message"] == "two")
    lines = api.call("GET", "/sandboxes/demo/logs", {"tail": 2})
    assert [(list(line), line["message"]) for line in lines] == [(["time", "message"], text) for text in ("one", "two")]
    assert datetime.fromisoformat(lines[0]["time"]) <= datetime.now(timezone.utc)
    assert api.call("GET", "/api/sandboxes/logs", {"id": "demo", "tail": "2"}) == lines
    assert api.call("GET", "/sandboxes/demo/logs?tail=1") == lines[1:]
    assert api.call("GET", "/sandboxes/demo/logs", {"tail": 0}) == []
    for tail in -1, 1.5, "many", 10**9:
        assert api.request("GET", "/sandboxes/demo/logs", {"tail": tail})[0] == 400
    assert api.request("GET", "/sandboxes/demo/logs", {"service": "redis"})[0] == 404


def test_sessions(api):
    session = api.call("POST", "/sandboxes/demo/sessions", {"title": "Plans", "provider": "test", "model": "scripted"},
                       status=201)
    route = f"/sandboxes/demo/sessions/{session['id']}"
    assert (session["id"], "Plans") in [(listed["id"], listed["title"]) for listed in api.sessions("demo")]
    assert api.call("GET", route) == []

    api.chat("demo", "say noted", session["id"])
    said = [(message["info"]["role"], part["text"]) for message in api.call("GET", route)
            for part in message["parts"] if part["type"] == "text"]
    assert said == [("user", "say noted"), ("assistant", "noted")]
    assert api.call("GET", f"{route}/reply") == {"sessionId": session["id"], "text": "noted", "message": "say noted",
                                                 **IN_STEP}

    assert api.call("DELETE", route) == SUCCESS
    assert session["id"] not in [listed["id"] for listed in api.sessions("demo")]
    for method in "GET", "DELETE":
        assert api.request(method, route)[0] == 404
    assert api.request("POST", "/sandboxes/demo/chat", {"message": "hi", "sessionId": session["id"]})[0] == 404
    assert api.request("GET", "/sandboxes/demo/attach", {"sessionId": session["id"]})[0] == 404
    assert "id" in api.call("POST", "/sandboxes/demo/sessions", status=201)


def test_wrong_chat_requests_make_no_session(api):
    before = len(api.sessions("demo"))
    for body in None, {"message": " \n"}, {"message": 5}, {"message": "hi", "sessionId": 5}:
        assert api.request("POST", "/sandboxes/demo/chat", body)[0] == 400
    assert api.request("POST", "/sandboxes/demo/sessions", {"model": "imaginary"})[0] == 400
    assert len(api.sessions("demo")) == before


def test_a_providers_error_is_an_error(api):
    status, reply = api.request("POST", "/sandboxes/demo/chat", {"message": "fail 401"})
    assert status == 500 and "key" in reply["error"]


def test_a_streamed_reply_adds_up_to_the_text(api):
    with api.connect() as connection:
        connection.send("POST", "/sandboxes/demo/chat", {"message": "stream 30 20"}, stream=True)
        events, reply = until_reply(connection)
    assert events[0] == {"type": "session", "sessionId": reply["body"]["sessionId"]}
    assert len(events) > 2 and "".join(event["text"] for event in events[1:]) == reply["body"]["text"]


def test_a_permission_is_announced_and_answered(api):
    with api.connect() as connection:
        message = 'tool webfetch {"url": "http://127.0.0.1:4096/", "format": "text"}'
        connection.send("POST", "/sandboxes/demo/chat", {"message": message}, stream=True)
        connection.receive()
        asked = connection.receive()["event"]
        assert (asked["type"], asked["permission"]) == ("request", "webfetch")
        route = f"/sandboxes/demo/requests/{asked['requestId']}"
        assert api.request("POST", route, {"decision": "maybe"})[0] == 400
        assert api.call("POST", route, {"decision": "reject"}) == SUCCESS
        until_reply(connection)
    assert api.request("POST", route, {"decision": "once"})[0] == 404


def test_edit_keeps_what_it_does_not_name(api, made):
    before = api.info("demo")["spec"]
    assert api.request("PATCH", "/sandboxes/demo", {"customCommands": "true"})[0] == 400
    assert api.edit("demo", permissions={"write": "ask"}, cpus=1, image=None)["sandboxId"] == made["sandboxId"]
    assert api.info("demo")["spec"] == {**before, "cpus": 1, "permissions": {**before["permissions"], "edit": "ask"}}
    assert api.chat("demo", "say kept")["text"] == "kept"


def test_stopping_ends_a_chat_and_a_followed_log(api, model):
    with api.connect() as chat, api.connect() as follower:
        follower.send("GET", "/sandboxes/demo/logs", {"tail": 1}, stream=True)
        assert follower.receive()["event"]["type"] == "log"
        chat.send("POST", "/sandboxes/demo/chat", {"message": "hang"})
        wait_for(lambda: api.info("demo")["agent"]["activity"] == "working")
        log(api, "last words")
        assert api.call("POST", "/sandboxes/demo/stop") == SUCCESS

        assert chat.receive()["status"] >= 400
        events, reply = until_reply(follower)
        assert reply["body"] == SUCCESS
        assert "last words" in [line["message"] for event in events for line in event["lines"]]

    assert api.call("GET", "/api/sandboxes/demo/status") == {"status": "exited"}
    assert api.call("GET", "/sandboxes/demo/logs") != []
    assert api.request("POST", "/sandboxes/demo/chat", {})[0] == 400
    for route in "exec", "sessions":
        status, reply = api.request("POST", f"/sandboxes/demo/{route}", {"command": "true"})
        assert status == 409 and "not running" in reply["error"]


def test_a_command_pipelined_behind_start_waits_for_it(api):
    with api.connect() as connection:
        connection.send("POST", "/sandboxes/demo/start")
        connection.send("POST", "/api/sandboxes/exec", {"id": "demo", "command": "echo up"})
        assert [connection.receive()["body"] for _ in range(2)] == [SUCCESS, "up\n"]
    assert api.call("POST", "/sandboxes/demo/start") == SUCCESS


def test_delete(api, shared_world, project):
    assert api.call("DELETE", "/sandboxes/demo") == SUCCESS
    assert api.own() == shared_world.made("container") == shared_world.made("volume") == []
    assert (project / "go").exists()


def test_a_whole_life_in_the_old_spelling(api, project):
    made = api.call("POST", "/api/sandboxes", {"name": "old", "projectMount": project}, status=201)
    for action, status in ("stop", "exited"), ("start", "running"):
        assert api.call("POST", f"/api/sandboxes/{action}", {"id": made["containerId"]}) == SUCCESS
        assert inspect(made["containerId"])["State"]["Status"] == status
    assert api.call("DELETE", "/api/sandboxes", {"id": made["sandboxId"]}) == SUCCESS
    assert api.own() == []


def test_a_streamed_create_is_cancelled_when_its_client_leaves(api, shared_world):
    folder = shared_world.project("left")
    with api.connect() as connection:
        connection.send("POST", "/sandboxes", {"name": "left", "projectMount": folder}, stream=True)
        assert connection.receive()["event"]["type"] == "progress"
    wait_for(lambda: api.call("GET", "/survey", {"projectMount": folder})["name"] == "left", "the name to be free")
    assert api.own() == shared_world.made("container") == []
