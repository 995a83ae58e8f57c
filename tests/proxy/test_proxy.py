"""The reverse proxy of `skerry serve`, with one offline sandbox and the real clients."""
import json
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from support.api import Service, skerry
from support.box import make_box
from support.servers import TIMEOUT, read_response, send_request
from support.terminal import Terminal
from support.world import BUILD, free_port, wait_for

HERE = Path(__file__).parent
MODULES = Path(os.environ.get("LAB_DIR", "/var/tmp/skerry-lab")) / "npm/node_modules"
PREVIEW_PORT = 5173
# It speaks first, and answers only once the client has closed its own half, so nothing about it is HTTP.
SHOUTER = ("require('net').createServer({allowHalfOpen: true}, peer => { let text = ''; peer.write('hello ');"
           "peer.on('data', more => text += more).on('end', () => peer.end(text.toUpperCase())).on('error', () => {})"
           "}).listen(%d, 'localhost')")
SHOUT = """if True:
    import socket, sys
    with socket.create_connection((sys.argv[1], int(sys.argv[2])), 90) as connection:
        try:
            connection.sendall(b"there")
            connection.shutdown(socket.SHUT_WR)
            print(connection.makefile().read())
        except OSError:
            pass"""


class Box:
    def __init__(self, world, api, model):
        self.world, self.api, self.port = world, api, world.proxy_port
        files = {"dev-server.js": (HERE / "dev-server.js").read_text(), "page.txt": "first draft"}
        self.project = world.project(files=files)
        self.id = api.create("box", self.project, providers=[model.provider], network="offline")["sandboxId"]
        self.sdk_url = api.info("box")["proxyUrl"]
        self.host = f"{self.id}.localhost:{self.port}"
        self.preview = f"{PREVIEW_PORT}.{self.host}"

    def connect(self, address="127.0.0.1"):
        return socket.create_connection((address, self.port), TIMEOUT)

    def request(self, target, method="GET", body=b"", address="127.0.0.1", **headers):
        with self.connect(address) as connection:
            return read_response(send_request(connection, target, method, body, **headers), method)

    def node(self, script, *arguments, wrapper=()):
        done = subprocess.run([*wrapper, "node", HERE / script, MODULES, *arguments], env=self.world.env,
                              capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def browse(self, scene, *arguments):
        self.node("browser.js", scene, *arguments, wrapper=[HERE / "own-network", str(self.port)])


@pytest.fixture(scope="module")
def box(shared_world, model):
    with Service(shared_world) as service:
        made = Box(shared_world, service.api, model)
        made.service = service
        yield made


@pytest.fixture(scope="module")
def dev_server(box):
    box.api.exec("box", f"node dev-server.js {PREVIEW_PORT} >/tmp/dev.log 2>&1 &")
    wait_for(lambda: box.request("/", Host=box.preview).status == 200, "the preview")


def test_first_request_waits_for_the_agent(box):
    assert box.sdk_url == f"http://localhost:{box.port}/{box.id}"
    for address in "127.0.0.1", "::1":
        response = box.request(f"/{box.id}/global/health", address=address, Authorization="Bearer wrong")
        assert json.load(response)["healthy"]
        assert response.headers["Content-Security-Policy"] == "sandbox"
    assert json.load(box.request("/global/health", Host=box.host, Origin=f"http://{box.host}"))["healthy"]


def test_routes(box):
    assert json.load(box.request("/__proxy/routes")) == {
        box.id: {"name": "box", "status": "running", "url": box.sdk_url, "webUrl": f"http://{box.host}/"}}
    assert box.request("/nobody/session").status == 404
    assert box.request("/").status == 404
    assert box.request("/", Host=f"nobody.localhost:{box.port}").status == 404
    assert box.request("/", Host=f"3999.{box.host}").status == 502


def test_sdk(box):
    reply = json.loads(box.node("sdk.mjs", box.sdk_url))
    assert len(reply["whole"]) > 20 and reply["streamed"] == reply["whole"]


def test_a_prompt_sees_the_latest_edits_and_is_answered_once_its_own_are_out(box):
    def post(path, body):
        return json.load(box.request(f"/{box.id}{path}", "POST", json.dumps(body).encode(),
                                     **{"Content-Type": "application/json"}))

    session = post("/session", {})["id"]
    (box.project / "in").mkdir()
    for number in range(500):
        (box.project / f"in/{number}").touch()
    post(f"/session/{session}/message", {"parts": [{"type": "text", "text": "bash cp -r in out"}]})
    assert len(os.listdir(box.project / "out")) == 500


def test_opencode_attach(box):
    session = box.api.chat("box", "say before-attaching")["sessionId"]
    with Terminal(box.world) as terminal:
        terminal.run("OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_AUTOUPDATE=1 npm_config_offline=true "
                     f"{MODULES}/opencode-linux-x64/bin/opencode attach {box.sdk_url} --session {session}")
        terminal.expect("before-attaching")
        terminal.type("bash echo sum-$((40+2))")
        terminal.expect(r"40\+2")
        terminal.press("Enter")
        terminal.expect("sum-42")


def test_web_page_in_chromium(box):
    session = box.api.chat("box", "say an earlier reply")["sessionId"]
    box.browse("agent", box.sdk_url, f"http://{box.host}/", session, BUILD / "screenshots/web-page.png")


def test_preview_reloads_and_cannot_reach_the_agent(box, dev_server):
    before = len(box.api.sessions("box"))
    box.browse("preview", f"http://{box.preview}/", box.project / "page.txt", f"http://{box.host}/session",
               f"{box.sdk_url}/session")
    assert len(box.api.sessions("box")) == before


def test_previews_take_the_name_but_pages_run_under_the_id(box, dev_server):
    named = f"{PREVIEW_PORT}.box.localhost:{box.port}"
    assert box.api.call("GET", "/sandboxes/box/ports") == [{
        "port": PREVIEW_PORT, "listening": True, "previewUrl": f"http://{named}/", "forwarded": False, "url": None,
        "problem": None}]
    assert json.load(box.request("/headers", Host=named))["host"] == named
    page = box.request("/a?b", Host=named, Accept="text/html")
    assert (page.status, page.headers["Location"]) == (302, f"http://{box.preview}/a?b")


def test_a_job_has_previews_while_it_runs(box):
    commands = make_box(box.service, {"dev-server.js": (HERE / "dev-server.js").read_text(), "page.txt": "a job"})
    job = commands.start("node dev-server.js 8000")
    host = f"8000.{job}.localhost:{box.port}"
    wait_for(lambda: b"a job" in box.request("/", Host=host).read(), "the job's preview")
    assert f"http://{host}/" in commands.cli("jobs", "show", job).stdout
    assert box.request("/", Host=f"4097.{job}.localhost").status == 403
    box.api.call("POST", f"/jobs/{job}/cancel")
    assert box.request("/", Host=host).status == 502
    assert box.api.call("GET", f"/jobs/{job}/ports") == []


def test_preview_gets_no_password(box, dev_server):
    headers = json.load(box.request("/headers", Host=box.preview))
    assert headers["host"] == box.preview and "authorization" not in headers
    for own_port in 4096, 4097:
        assert box.request("/", Host=f"{own_port}.{box.host}").status == 403


def test_connections_inside_are_reused_and_may_have_closed(box, dev_server):
    assert max(int(box.request("/uses", Host=box.preview).read()) for _ in range(20)) > 1
    for method in "GET", "POST":
        box.request("/uses", Host=box.preview).read()
        assert box.request("/fresh-only", method, Host=box.preview).read() == b"fresh"


def test_large_bodies_pass_both_ways_at_once(box, dev_server):
    body = os.urandom(1 << 20) * 48
    with box.connect() as connection:
        threading.Thread(target=send_request, args=[connection, "/echo", "POST", body], kwargs={"Host": box.preview},
                         daemon=True).start()
        assert read_response(connection).read() == body


def test_clients_that_leave_cost_nothing(box, dev_server):
    responses = [box.request("/stream", Host=box.preview) for _ in range(40)]
    assert {response.read(4) for response in responses} == {b"open"}
    assert box.request("/streams", Host=box.preview).read() == b"40"
    for response in responses:
        response.close()
    wait_for(lambda: box.request("/streams", Host=box.preview).read() == b"0", "the streams to close inside")


def test_foreign_host_and_origin(box):
    before = len(box.api.sessions("box"))
    for headers in [{"Host": f"rebound.test:{box.port}"}, {"Host": None}, {"Origin": "http://site.test"},
                    {"Origin": "null"}, {"Origin": f"http://{box.preview}"}, {"Origin": "http://localhost:3000"}]:
        assert box.request(f"/{box.id}/session", "POST", b"{}", **headers).status == 403, headers
        assert box.request("/__proxy/routes", **headers).status == 403, headers
    assert box.request("/pty/x/connect", Host=box.host, Origin=f"http://{box.preview}", Connection="Upgrade",
                       Upgrade="websocket").status == 403
    assert box.request(f"localhost:{box.port}", "CONNECT").status == 403
    assert len(box.api.sessions("box")) == before


def test_another_user_is_refused(box):
    script = """if True:
        import http.client, sys
        for address in "127.0.0.1", "::1", "::ffff:127.0.0.1":
            connection = http.client.HTTPConnection(address, int(sys.argv[1]))
            connection.request("GET", "/__proxy/routes", headers={"Host": "localhost"})
            print(connection.getresponse().status)"""
    command = [sys.executable, "-c", script, str(box.port)]
    assert subprocess.check_output(command, text=True).split() == ["200"] * 3
    assert subprocess.check_output(command, text=True, user=4321, cwd="/").split() == ["403"] * 3


def test_listens_on_the_loopback_only(box):
    listing = subprocess.check_output(["ss", "-Htln", f"sport = :{box.port}"], text=True)
    assert {line.split()[3] for line in listing.splitlines()} == {f"127.0.0.1:{box.port}", f"[::1]:{box.port}"}


def shout(port, address="127.0.0.1", **options):
    return subprocess.check_output([sys.executable, "-c", SHOUT, address, str(port)], text=True, cwd="/",
                                   **options).strip()


def is_free(port):
    return not subprocess.check_output(["ss", "-Htln", f"sport = :{port}"])


def test_a_forwarded_port_is_plain_tcp_for_this_user_alone(box):
    port, container = free_port(), box.api.info("box")["id"]
    box.api.exec("box", f'node -e "{SHOUTER % port}" >/dev/null 2>&1 &')
    assert f"http://localhost:{port}/" in skerry(box.world, "ports", "box", "--forward", f"{port}, {port}").stdout
    wait_for(lambda: shout(port) == "hello THERE", "the server inside")
    assert shout(port, "::1") == "hello THERE"
    assert shout(port, user=4321) == ""
    listing = subprocess.check_output(["ss", "-Htln", f"sport = :{port}"], text=True)
    assert {line.split()[3] for line in listing.splitlines()} == {f"127.0.0.1:{port}", f"[::1]:{port}"}

    box.service.restart()
    box.api.sessions("box")
    with socket.create_connection(("127.0.0.1", port), TIMEOUT) as connection:
        assert connection.recv(100) == b"hello "
        box.api.edit("box", forwards=[])
        assert connection.recv(100) == b"" and is_free(port)
    assert box.api.info("box")["id"] == container


def test_a_port_that_cannot_be_forwarded_says_why(box):
    for port, words in (4096, "Skerry uses port 4096"), (4097, "Skerry uses port 4097"), ("http", "not a port"):
        done = skerry(box.world, "ports", "box", "--forward", str(port))
        assert done.returncode != 0 and words in done.stderr
    assert "forwards" not in box.api.info("box")["spec"]

    port = free_port()
    with socket.create_server(("127.0.0.1", port)):
        done = skerry(box.world, "ports", "box", "--forward", str(port))
        assert done.returncode == 4 and f"Port {port} is in use by another program" in done.stderr
        assert box.api.info("box")["forwardProblems"][0] in done.stderr
    assert box.api.call("PUT", f"/sandboxes/box/forwards/{port}")["url"] == f"http://localhost:{port}/"
    assert skerry(box.world, "ports", "box", "--remove", str(port)).returncode == 0 and is_free(port)
    box.api.call("DELETE", f"/sandboxes/box/forwards/{port}", status=404)


def test_sandboxes_take_turns_at_a_port_and_do_not_reach_each_other_through_it(box, model):
    port = free_port()
    box.api.exec("box", f'node -e "{SHOUTER % port}" >/dev/null 2>&1 &')
    box.api.call("PUT", f"/sandboxes/box/forwards/{port}")
    wait_for(lambda: shout(port) == "hello THERE", "the server inside")
    box.api.create("other", box.world.project("other"), providers=[model.provider], forwards=[port],
                   allowedHosts=[f"localhost:{port}"])
    assert box.api.info("other")["forwardProblems"] == [f"Port {port} is forwarded to “box” until that sandbox stops."]
    ask = f"require('net').connect({port}, '127.0.0.1').end('there').pipe(process.stdout)"
    assert "hello" not in box.api.run("other", f'node -e "{ask}"')[1]

    box.api.call("DELETE", f"/sandboxes/box/forwards/{port}")
    assert box.api.info("other")["forwardProblems"] == []
    # The port is lent too, which would lead a connection round and round.
    assert shout(port) == ""
    box.api.stop("other")
    assert is_free(port)
    box.api.delete("other")


def test_stopped_sandbox(box):
    events = box.request(f"/{box.id}/event")
    assert b"server.connected" in events.readline()
    box.api.stop("box")
    while events.fp.read1():
        continue
    response = box.request(f"/{box.id}/session")
    assert (response.status, json.load(response)) == (502, {"error": "“box” is not running."})
    assert box.request("/", Host=box.preview).status == 502

    box.api.start("box")
    assert box.request(f"/{box.id}/session").status == 200


@pytest.mark.parametrize("family, address", [(socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1")])
def test_port_taken(world, family, address):
    def answers():
        with socket.socket() as connection:
            return (connection.connect_ex(("127.0.0.1", port)) == 0 and
                    read_response(send_request(connection, "/__proxy/routes")).status == 200)

    port = free_port()
    with socket.create_server((address, port), family=family) as other:
        with Service(world, {"SKERRY_PROXY_PORT": f" {port} "}) as service:
            assert f"Port {port} is in use by another program" in world.log() and " is free" in world.log()
            assert isinstance(service.api.list(), list)
            other.close()
            wait_for(answers, "the proxy to take the freed port")
