"""The socket's lines, limits and refusals. No sandbox is made."""
import json
import os
import socket
import stat
from pathlib import Path

import pytest

from support.api import Service
from support.world import wait_for

MAX_LINE = 4 * 1024 * 1024
PING = b'{"id":"ping","method":"GET","path":"/api/ping"}'
PONG = {"id": "ping", "status": 200, "body": {"pong": True}}


@pytest.fixture(scope="module")
def service(shared_world):
    with Service(shared_world) as made:
        yield made


@pytest.fixture
def api(service):
    return service.api


@pytest.fixture
def connection(api):
    with api.connect() as made:
        yield made


def refusal(api, method, path, body=None):
    status, reply = api.request(method, path, body)
    assert list(reply) == ["error"]
    return status, reply["error"]


def test_only_the_user_can_open_it(api):
    assert stat.S_IMODE(api.path.stat().st_mode) == 0o600


@pytest.mark.parametrize("sent", ["a", "", 7, 1.5, None, True, ["x"], {"n": 1}, "\x1f\x9b日本語🙂"])
def test_the_id_comes_back(connection, sent):
    connection.send("GET", "/api/ping", id=sent)
    assert connection.receive() == {**PONG, "id": sent}


@pytest.mark.parametrize("line", [b"hello", b"{", b"[]", b"42", b'"text"', b"\xff\xfe", b'{"id":"a\0"}', b"{'id':1}",
                                  b'{"id":"\\u0000"}', PING + b" x", PING + PING, b'{"id":1,}'])
def test_a_line_that_is_not_json_leaves_the_connection_alive(connection, line):
    connection.socket.sendall(line + b"\n" + PING + b"\n")
    reply = connection.receive()
    assert (reply["id"], reply["status"], list(reply["body"])) == ("parse-error", 400, ["error"])
    assert connection.receive() == PONG


def test_a_long_line_is_refused_before_it_ends(connection):
    connection.socket.sendall(PING.rjust(MAX_LINE) + b"\n")
    assert connection.receive() == PONG
    connection.socket.sendall(b"x" * (MAX_LINE + 1))
    reply = connection.receive()
    assert reply["status"] == 413 and "4 MiB" in reply["body"]["error"]
    connection.socket.sendall(b"x" * MAX_LINE + b"\n" + PING + b"\n")
    assert connection.receive() == PONG


@pytest.mark.parametrize("depth, status", [(64, 200), (65, 413), (1_000_000, 413)])
def test_nesting_is_limited(connection, depth, status):
    connection.socket.sendall(PING[:-1] + b',"x":' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}\n" + PING + b"\n")
    assert connection.receive()["status"] == status
    assert connection.receive() == PONG


def test_blank_lines_carriage_returns_and_pieces(connection):
    for byte in b"\n \r\n" + PING + b"\r\n":
        connection.socket.sendall(bytes([byte]))
    assert connection.receive() == PONG


def test_a_client_that_has_stopped_writing_still_gets_its_replies(connection):
    connection.send("GET", "/api/sandboxes/by-mount", {"mountPath": "/nowhere"})
    connection.socket.sendall(PING)
    connection.socket.shutdown(socket.SHUT_WR)
    assert sorted(json.loads(line)["id"] for line in connection.lines) == ["1", "ping"]


def test_many_requests_can_be_written_before_any_is_read(connection):
    sent = [connection.send("GET", "/api/ping") for _ in range(10_000)]
    assert [connection.receive()["id"] for _ in sent] == sent


def test_clients_that_leave_cost_no_descriptor(service):
    def sockets():
        return len(os.listdir(f"/proc/{service.process.pid}/fd"))

    before = sockets()
    for last_words in b"", b"{", PING + b"\n", (PING + b"\n") * 100:
        for _ in range(25):
            with service.api.connect() as connection:
                connection.socket.sendall(last_words)
    service.api.call("GET", "/api/ping")
    wait_for(lambda: sockets() <= before + 2, "the connections to close")


@pytest.mark.parametrize("sent, status, cause", [
    ({"path": "/sandboxes"}, 400, "method"),
    ({"method": "GET", "path": 5}, 400, "path"),
    ({"method": "GET", "path": "/sandboxes", "body": "text"}, 400, "body"),
    ({"method": "GET", "path": "/sandboxes/%zz"}, 400, "%zz"),
    ({"method": "GET", "path": "/" * 10_000}, 413, "path"),
    ({"method": "GET", "path": "/nothing"}, 404, "GET /nothing"),
    ({"method": "PUT", "path": "/sandboxes"}, 404, "PUT /sandboxes"),
    ({"method": "POST", "path": "/api/sandboxes/start"}, 400, "id"),
    ({"method": "DELETE", "path": "/api/sandboxes", "body": {"id": 5}}, 400, "id"),
    ({"method": "GET", "path": "/api/sandboxes/by-mount"}, 400, "mountPath"),
    ({"method": "GET", "path": "/api/sandboxes/by-mount", "body": {"mountPath": "here"}}, 400, "absolute"),
    ({"method": "POST", "path": "/service/hand-over"}, 409, "window"),
])
def test_a_wrong_request_is_told_why(connection, sent, status, cause):
    connection.socket.sendall(json.dumps({"id": "a", **sent}).encode() + b"\n")
    reply = connection.receive()
    assert (reply["id"], reply["status"]) == ("a", status)
    assert cause in reply["body"]["error"]


@pytest.mark.parametrize("route", [
    "GET /sandboxes/ghost", "DELETE /sandboxes/ghost", "PATCH /sandboxes/ghost", "POST /sandboxes/ghost/start",
    "POST /sandboxes/ghost/stop", "GET /sandboxes/ghost/logs", "POST /sandboxes/ghost/chat",
    "GET /sandboxes/ghost/sessions", "POST /sandboxes/ghost/sessions", "GET /sandboxes/ghost/sessions/s",
    "DELETE /sandboxes/ghost/sessions/s", "DELETE /api/sandboxes", "POST /api/sandboxes/start",
    "POST /api/sandboxes/stop", "GET /api/sandboxes/logs", "GET /api/sandboxes/ghost/info",
    "GET /api/sandboxes/ghost/status", "POST /api/sandboxes/exec",
])
def test_an_unknown_sandbox_is_404(api, route):
    status, error = refusal(api, *route.split(), {"id": "ghost", "message": "hi", "command": "true"})
    assert status == 404 and "ghost" in error


@pytest.fixture(scope="module")
def project(shared_world):
    return str(shared_world.project())


@pytest.mark.parametrize("fields, cause", [
    ({"generatedDockerfile": "FROM scratch"}, "generatedDockerfile"),
    ({"customCommands": "true"}, "customCommands"),
    ({"image": "node:24-trixie-slim\nRUN true"}, "image"),
    ({"runtimes": ["node\nRUN true"]}, "not a runtime"),
    ({"tools": ["jq; true"]}, "jq; true"),
    ({"services": ["oracle"]}, "oracle"),
    ({"packages": ["bc&&true"]}, "bc&&true"),
    ({"name": None}, "name"),
    ({"name": "Not a name!"}, "name"),
    ({"projectMount": None}, "folder"),
    pytest.param({"projectMount": "/"}, "folder", marks=pytest.mark.lab),
    pytest.param({"projectMount": "/no/such/place"}, "folder", marks=pytest.mark.lab),
    ({"runtimes": "python"}, "runtimes"),
    ({"permissions": {"bash": "perhaps"}}, "bash"),
    ({"network": "everything"}, "network"),
    ({"providers": [{"id": "nobody-knows", "apiKey": "k"}]}, "nobody-knows"),
    ({"profile": "reviewer"}, "reviewer"),
])
def test_a_wrong_sandbox_is_refused_in_both_spellings(api, project, fields, cause):
    for path in "/sandboxes", "/api/sandboxes":
        status, error = refusal(api, "POST", path, {"name": "wrong", "projectMount": project, **fields})
        assert status == 400 and cause in error
    assert api.own() == []


@pytest.mark.parametrize("method, path", [("get", "/sandboxes"), ("GET", "/sandboxes/"), ("GET", "sandboxes"),
                                          ("GET", "/api/sandboxes?details=true")])
def test_paths_as_people_write_them(api, method, path):
    assert isinstance(api.call(method, path), list)


def test_the_old_name_leads_to_the_same_core(api):
    legacy = Path("/tmp/paratoolz-arcypelabox.sock")
    assert stat.S_IMODE(legacy.stat().st_mode) == 0o600
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(str(legacy))
        client.sendall(PING + b"\n")
        assert json.loads(client.recv(1000)) == PONG
