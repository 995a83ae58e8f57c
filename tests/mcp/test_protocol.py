"""`skerry mcp` line by line: what no well-behaved client would show."""
import json
import subprocess

from support.api import skerry
from support.world import SKERRY, wait_for


def line(id, method, **params):
    message = {"jsonrpc": "2.0", "method": method, "params": params}
    return json.dumps(message if id is None else {**message, "id": id}) + "\n"


def converse(world, project, text, *options):
    done = skerry(world, "mcp", *options, input=text, cwd=project)
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(answer) for answer in done.stdout.splitlines()]


def test_versions(shared_world, service, project):
    asked = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2099-01-01"]
    answers = converse(shared_world, project, "".join(line(0, "initialize", protocolVersion=each) for each in asked))
    assert [answer["result"]["protocolVersion"] for answer in answers] == [*asked[:4], "2025-11-25"]
    assert answers[0]["result"]["capabilities"] == {"tools": {"listChanged": True}}


def test_bad_lines_are_answered_and_survived(shared_world, service, project):
    answers = converse(shared_world, project, "".join([
        "not json\n", "x" * (4 * 1024 * 1024 + 1) + "\n", '{"id": 1}\n', line({}, "ping"), line(2, "resources/list"),
        line(None, "notifications/unknown"), line(None, "notifications/cancelled", requestId=9), "\r\n",
        '{"id": 7, "result": {}}\n', line("é", "ping"), line(3, "tools/call", name="run_nothing").strip()]))
    assert [(answer["id"], answer.get("error", {}).get("code")) for answer in answers] == [
        (None, -32700), (None, -32700), (1, -32600), (None, -32600), (2, -32601), ("é", None), (3, -32602)]
    assert all(answer["jsonrpc"] == "2.0" for answer in answers)


def test_calls_at_the_same_time_are_bounded(shared_world, service, project):
    answers = converse(shared_world, project, "".join(line(number, "tools/list") for number in range(1, 66)))
    assert len(answers) == 65 and [answer["id"] for answer in answers if "error" in answer] == [65]


def test_an_unknown_profile_is_refused_at_the_start(shared_world, service, project):
    done = skerry(shared_world, "mcp", "--profile", "data,typo", cwd=project)
    assert (done.returncode, done.stdout) == (3, "") and "typo" in done.stderr
    assert skerry(shared_world, "mcp", "--profile", "", cwd=project).returncode == 2


def test_a_refused_folder_runs_nothing(shared_world, service):
    [answer] = converse(shared_world, shared_world.home, line(1, "tools/call", name="run_general",
                                                              arguments={"command": "touch made"}))
    assert answer["result"]["isError"] and "home" in answer["result"]["content"][0]["text"]
    assert not (shared_world.home / "made").exists()


def test_a_client_that_dies_leaves_no_command(shared_world, service, project):
    def call(command):
        return line(1, "tools/call", name="run_general", arguments={"command": command})

    server = shared_world.spawn(SKERRY, "mcp", cwd=project, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    server.stdin.write(call("echo $$ >pid; exec sleep 600"))
    server.stdin.close()
    wait_for((project / "pid").exists, "the command to start")
    server.stdout.close()
    assert server.wait(60) == 0
    wait_for(lambda: converse(shared_world, project, call("kill -0 $(cat pid)"))[0]["result"]["isError"])


def test_it_starts_the_core(world):
    try:
        [answer] = converse(world, world.project(), line(1, "tools/list"))
    finally:
        skerry(world, "serve", "--stop")
    assert answer["result"]["tools"][0]["name"] == "run_general"
