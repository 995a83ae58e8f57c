"""`skerry mcp` with the official SDK's client and with OpenCode, on the real engine."""
import json
import re
import subprocess

import pytest

from support.api import Service
from support.mcp import MODULES, Client
from support.sshd import Sshd
from support.world import SKERRY, wait_for

COMPANIONS = ["start_job", "get_job_result", "cancel_job", "read_file", "write_file"]


@pytest.fixture(scope="module")
def client(shared_world, service, project):
    with Client(shared_world, project) as connected:
        yield connected


def test_tools_follow_the_cards_at_once(client, service):
    def change(profile, **settings):
        service.api.call("PATCH", f"/profiles/{profile}", settings)
        client.take("event", "changed")
        return list(client.tools())

    tools = client.tools()
    assert list(tools) == ["run_general", "run_data", *COMPANIONS]
    assert tools["run_data"]["description"] == service.api.call("GET", "/profiles/data/instruction")["tool"]
    assert tools["run_data"]["inputSchema"]["required"] == ["command"]

    assert change("data", move=-1) == ["run_data", "run_general", *COMPANIONS]
    assert change("data", enabled=False) == ["run_general", *COMPANIONS]
    assert "off" in client.call("run_data", fails=True, command="true")
    assert change("general", enabled=False) == []
    assert "off" in client.call("read_file", fails=True, path="note.txt")

    service.restart()
    assert change("data", enabled=True, move=1) == ["run_data", *COMPANIONS]
    assert change("general", enabled=True) == list(tools)


def test_commands(client):
    assert client.call("run_general", command="pwd; cat note.txt") == "/workspace\nfrom the project\n"
    assert client.call("run_general", fails=True, command="printf oops >&2; exit 3") == "oops\n[Exit code 3]"
    assert client.call("run_general", command="cat") == "[No output; exit code 0]"
    assert client.call("run_general", command=r"printf 'a\0b\377'") == "a\ufffdb\ufffd"
    assert client.call("run_data", command="echo $TOKEN ${#TOKEN}") == "[secret:TOKEN] 21\n"
    assert '"command" must be a string' in client.call("run_general", fails=True, command=["ls"])
    assert client.call("run_general", command="ls note.txt", project="/etc", profile="data") == "note.txt\n"

    flood = client.call("run_general", command="seq 100000")
    assert flood.startswith("1\n2\n") and flood.endswith("\n100000\n") and len(flood) < 33 * 1024


def test_the_time_limit(client, service):
    service.api.call("PATCH", "/profiles/general", {"timeLimit": 1})
    told = client.call("run_general", fails=True, command="sleep 600", timeout=0)
    service.api.call("PATCH", "/profiles/general", {"timeLimit": ""})
    assert told == "[Ended at the time limit; exit code 124]"


def test_calls_run_side_by_side_and_can_be_cancelled(client, project):
    waiting = client.send(name="run_general", arguments={"command": "until [ -e go ]; do sleep 0.1; done; echo went"},
                          progress=True)
    endless = client.send(name="run_general", arguments={"command": "sleep 600 & echo $! >pid; wait"})
    wait_for((project / "pid").exists, "the command to start")
    client.send(abort=endless)
    assert "error" in client.take("id", endless)
    client.call("run_general", command="while kill -0 $(cat pid); do sleep 0.1; done")

    client.take("event", "progress")
    client.call("write_file", path="go", content="")
    assert client.text(waiting) == "went\n"


def test_files_are_those_of_the_sandbox(client, project, shared_world):
    text = "é $HOME 'q' \"\\\n" * 20000
    client.call("write_file", path="new dir/-it's", content=text)
    assert (project / "new dir/-it's").read_text() == text
    assert "too long to show whole" in client.call("read_file", path="/workspace/new dir/-it's")
    assert client.call("read_file", path="note.txt") == "from the project\n"
    assert "missing" in client.call("read_file", fails=True, path="missing")

    outside = shared_world.home / "outside.txt"
    outside.write_text("on the host")
    (project / "link").symlink_to(outside)
    paths = [str(outside), "../outside.txt", "link"]
    for path in paths:
        client.call("read_file", fails=True, path=path)
    for path in paths:  # It may succeed, in the sandbox's own /tmp or /var/tmp.
        client.take("id", client.send(name="write_file", arguments={"path": path, "content": "changed"}))
    assert outside.read_text() == "on the host"

    client.call("run_data", command="echo $TOKEN >/tmp/copy")
    assert client.call("read_file", path="/tmp/copy", profile="data") == "[secret:TOKEN]\n"
    client.call("read_file", fails=True, path="/tmp/copy")


def test_jobs(client):
    done = client.start_job("echo $TOKEN; exit 2", profile="data")
    result = client.call("get_job_result", job_id=done, wait=50)
    assert result == "Status: failed\nExit code: 2\nOutput:\n[secret:TOKEN]\n"

    endless = client.start_job("echo so far; sleep 600")
    wait_for(lambda: client.call("get_job_result", job_id=endless) == "Status: running\nOutput:\nso far\n")
    assert re.fullmatch("Status: cancelled\n.*so far\n", client.call("cancel_job", job_id=endless), re.S)
    for unknown in "nothing", "", "../profiles":
        assert "no job" in client.call("get_job_result", fails=True, job_id=unknown)


def test_an_assistant_sees_only_its_profiles_and_folder(client, shared_world, project):
    job = client.start_job("true")
    with Client(shared_world, project, "--profile", "data") as limited:
        tools = limited.tools()
        assert list(tools) == ["run_data", *COMPANIONS]
        assert tools["start_job"]["inputSchema"]["properties"]["profile"]["enum"] == ["data"]
        assert limited.take("id", limited.send(name="run_general", arguments={"command": "true"}))["error"] == -32602
        assert "no profile" in limited.call("read_file", fails=True, path="note.txt", profile="general")
        assert "no job" in limited.call("cancel_job", fails=True, job_id=job)
        assert limited.call("read_file", path="/etc/hostname") == client.call("run_data", command="cat /etc/hostname")
    with Client(shared_world, shared_world.project("other")) as elsewhere:
        assert "no job" in elsewhere.call("get_job_result", fails=True, job_id=job)


def test_a_profile_on_another_machine(world):
    with Sshd(world) as remote, Service(world) as service, Client(world, world.project()) as client:
        remote.add(service.api, "far", kind="ssh")
        service.api.call("POST", "/profiles", {"id": "far", "server": "far", "variables": [
            {"name": "TOKEN", "value": "correct-horse-battery"}]}, status=201)
        client.call("write_file", profile="far", path="sent.txt", content="over there\n")
        assert (remote.folder / "sent.txt").read_text() == "over there\n"
        assert client.call("run_far", command="cat sent.txt; echo $TOKEN") == "over there\n[secret:TOKEN]\n"
        job = client.start_job("pwd", profile="far")
        assert client.call("get_job_result", job_id=job, wait=50).endswith(f"Output:\n{remote.folder}\n")
        client.call("write_file", profile="far", path="sub folder/file", content="")
        assert client.call("run_far", command="ls", cwd="sub folder") == "file\n"


def test_opencode_calls_the_tools(shared_world, service, project, model):
    snippet = subprocess.check_output([SKERRY.parents[2] / "tests/mcp/print-snippet"], text=True)
    others, config = map(json.loads, snippet.split("\f"))
    assert others == {"mcpServers": {"skerry": {"command": str(SKERRY), "args": ["mcp"]}}}
    config.update(model="test/scripted", enabled_providers=["test"], provider={"test": {
        "npm": "@ai-sdk/openai-compatible", "options": {"baseURL": model.url, "apiKey": model.key},
        "models": {"scripted": {}}}})
    [program] = MODULES.glob("opencode-linux-*/bin/opencode")
    script = 'tool skerry_run_data {"command": "cat note.txt; echo $TOKEN; pwd >where"}'
    env = {**shared_world.env, "PWD": str(project), "OPENCODE_CONFIG_CONTENT": json.dumps(config),
           "npm_config_offline": "true", "OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"}
    done = subprocess.run([program, "run"], input=script, cwd=project, env=env, capture_output=True, text=True,
                          timeout=170)

    assert "from the project\n[secret:TOKEN]" in done.stdout, done.stderr
    assert (project / "where").read_text() == "/workspace\n"
    offered = {tool["function"]["name"]: tool["function"]["description"]
               for request in model.requests() for tool in request["body"].get("tools", [])}
    assert offered["skerry_run_data"] == service.api.call("GET", "/profiles/data/instruction")["tool"]
    assert "skerry_start_job" in offered and "skerry_run_general" not in offered
    assert "correct-horse" not in json.dumps(model.requests())
