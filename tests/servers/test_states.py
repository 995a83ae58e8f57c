"""Adding servers, and what Skerry says of each way in which a real sshd and its engine can be wrong."""
import http.server
import json
import platform
import socketserver
import subprocess
import threading

import pytest

from support.api import Service
from support.sshd import ENGINE, Sshd, make_key
from support.world import BUILD, docker, free_port, wait_for


@pytest.fixture
def remote(world):
    with Sshd(world) as made:
        yield made


@pytest.fixture
def service(world, remote):
    with Service(world) as made:
        yield made


def check(api, server="far"):
    return api.call("POST", f"/servers/{server}/check")


def wait_state(api, state):
    return wait_for(lambda: api.call("GET", "/servers/far")["state"] == state, f"the server to be {state}")


def test_servers_are_kept_and_left_alone(service, remote):
    api = service.api
    added = api.call("POST", "/servers", {"name": "Far Away", "address": f" ssh {remote.alias}\n"}, status=201)
    assert added == {"id": "far-away", "name": "Far Away", "kind": "docker", "address": f"ssh://{remote.alias}",
                     "folder": "~/skerry", "path": str(remote.folder), "locked": False, "state": "online",
                     "detail": None, "command": None}
    assert remote.folder.stat().st_uid == remote.uid
    edited = api.call("PATCH", "/servers/far-away", {"folder": "my 'work'/$a"})
    assert (edited["state"], edited["path"]) == ("online", f"{remote.home}/my 'work'/$a")
    assert check(api, "far-away")["state"] == "online"
    assert remote.logins() == 1

    for method, path, body, status in [
        ("POST", "/servers", {"name": "far away", "address": remote.alias}, 409),
        ("POST", "/servers", {"name": "Nowhere"}, 400),
        ("POST", "/servers", {"kind": "local", "address": remote.alias}, 400),
        ("PATCH", "/servers/far-away", {"kind": "ssh"}, 400),
        ("PATCH", "/servers/local", {"name": "Mine"}, 409),
        ("DELETE", "/servers/local", None, 409),
        ("GET", "/servers/other", None, 404),
    ]:
        assert api.call(method, path, body, status=status)["error"]

    service.restart()
    assert [(server["id"], server["state"]) for server in api.call("GET", "/servers")] == [
        ("local", "online"), ("far-away", "unknown")]
    assert (remote.logins(), remote.clients()) == (1, [])
    assert api.call("GET", "/servers?check=true")[1] == edited

    api.call("DELETE", "/servers/far-away")
    wait_for(lambda: not remote.clients(), "ssh to end")
    assert len(api.call("GET", "/servers")) == 1


def test_keys_and_host_keys(service, remote):
    """The user's configuration asks for the opposite of what Skerry needs."""
    api, destination = service.api, f"-p {remote.port} {remote.user}@127.0.0.1"
    remote.config.write_text("StrictHostKeyChecking no\nBatchMode no\nRequestTTY force\nRemoteCommand false\n"
                             "ControlMaster auto\nControlPersist yes\nLogLevel QUIET\n" + remote.config.read_text())
    known, authorized = remote.known_hosts.read_text(), remote.authorized_keys.read_text()

    def assert_state(state, words, command):
        server = check(api)
        assert (server["state"], server["command"]) == (state, command), server
        assert words in server["detail"] and (command or "") in server["detail"]

    remote.known_hosts.write_text("")
    api.call("POST", "/servers", {"id": "far", "kind": "ssh", "address": remote.address}, status=201)
    assert_state("unreachable", "not known yet", f"ssh {destination}")
    assert remote.known_hosts.read_text() == ""
    remote.known_hosts.write_text(f"[127.0.0.1]:{remote.port} {make_key(remote.files / 'other')}")
    assert_state("unreachable", "has changed", f"ssh-keygen -R '[127.0.0.1]:{remote.port}' && ssh {destination}")
    remote.known_hosts.write_text(known)

    remote.authorized_keys.write_text("")
    assert_state("key-rejected", "none of your keys", f"ssh-copy-id {destination}")
    remote.authorized_keys.write_text(authorized)
    remote.key.chmod(0o644)
    assert_state("key-missing", "other users can read", "chmod -R go-rwx ~/.ssh")
    remote.authorized_keys.write_text(make_key(remote.key, passphrase="a passphrase"))
    assert_state("key-missing", "passphrase", "ssh-add")
    remote.key.unlink()
    remote.key.with_suffix(".pub").unlink()
    assert_state("key-missing", "no key to offer", f"ssh-keygen && ssh-copy-id {destination}")

    remote.authorized_keys.write_text(make_key(remote.key))
    remote.restart("PubkeyAuthentication no")
    assert_state("key-rejected", "with a key only", None)
    assert remote.logins() == 0 and "password" not in remote.log()
    remote.restart()
    assert check(api)["state"] == "online"


def test_machines_that_cannot_be_used(service, remote):
    api = service.api
    server = api.call("POST", "/servers", {"id": "far", "address": f"127.0.0.1:{free_port()}"}, status=201)
    assert server["state"] == "unreachable" and "Connection refused" in server["detail"]

    (remote.home / "file").touch()
    for settings, words in [
        ({"address": remote.address, "folder": "~/file/below"}, "“~/file/below” cannot be used"),
        ({"address": f"{remote.address}{remote.home}/none.sock", "folder": ""}, "No container engine runs"),
    ]:
        server = api.call("PATCH", "/servers/far", settings)
        assert server["state"] == "unreachable" and words in server["detail"], server

    remote.restart("ForceCommand echo Only sftp is allowed.")
    server = api.call("PATCH", "/servers/far", {"address": remote.alias})
    assert "runs no command (Only sftp is allowed.)" in server["detail"]


def test_a_forbidden_engine_and_another_processor_type(service, remote):
    """The lab has engines of one type, so a stand-in answers for the other."""
    other = "riscv64" if platform.machine() != "riscv64" else "x86_64"

    class Engine(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            body = json.dumps({"Architecture": other})
            head = f"HTTP/1.1 200 OK\r\nApi-Version: 1.44\r\nContent-Length: {len(body)}\r\n\r\n"
            self.wfile.write(f"{head}{body}".encode())

    path = remote.files / "engine.sock"
    with socketserver.UnixStreamServer(str(path), Engine) as engine:
        path.chmod(0)
        if remote.uid != 0:
            server = service.api.call("POST", "/servers", {"name": "a", "address": f"{remote.address}{path}"}, 201)
            assert f"may not use the engine at {path}" in server["detail"]
        path.chmod(0o666)
        threading.Thread(target=engine.serve_forever).start()
        try:
            server = service.api.call("POST", "/servers", {"address": f"{remote.address}{path}"}, status=201)
        finally:
            engine.shutdown()
    assert server["state"] == "unreachable"
    assert f"is for {other} processors, and this computer’s is {platform.machine()}" in server["detail"]


def test_a_rootless_engine_without_lingering_is_pointed_out(world, service, remote):
    """The lab has no logind, so a script stands in for loginctl."""
    path, profile = remote.files / "rootless.sock", remote.home / ".bashrc"
    rootless = ENGINE.removeprefix("unix://").replace("docker.sock", "rootless.sock")
    bridge = world.spawn("socat", f"UNIX-LISTEN:{path},fork,mode=666", f"UNIX-CONNECT:{rootless}")
    wait_for(path.exists, "the engine's socket")
    loginctl = remote.project("bin", {"loginctl": "#!/bin/sh\necho no\n"}) / "loginctl"
    loginctl.chmod(0o755)
    profile.write_text(f"PATH={loginctl.parent}:$PATH\n")

    server = service.api.call("POST", "/servers", {"id": "far", "address": f"{remote.address}{path}"}, status=201)
    assert (server["state"], server["command"]) == ("online", "loginctl enable-linger")
    loginctl.write_text("#!/bin/sh\necho yes\n")
    server = check(service.api)
    assert (server["state"], server["detail"]) == ("online", None)
    bridge.terminate()


def test_no_ssh_outlives_skerry(world, service, remote):
    """Not even that of a jump host, which here is the machine itself."""
    remote.config.write_text(f"Host 127.0.0.1\n ProxyJump {remote.alias}\n{remote.config.read_text()}")
    remote.add(service.api, "far")
    assert len(remote.clients()) == 2
    service.kill()
    wait_for(lambda: not remote.clients() and not remote.connections(), "ssh to end")

    service.start()
    assert check(service.api)["state"] == "online"
    assert all(entry.name.startswith(f"{service.process.pid}-") for entry in (world.runtime / "skerry/ssh").iterdir())
    remote.drop()
    wait_state(service.api, "unreachable")
    assert "connection to 127.0.0.1 was lost" in service.api.call("GET", "/servers/far")["detail"]


@pytest.mark.parametrize("options", [[], ["DisableForwarding yes"]], ids=["forwarded", "dialled"])
def test_the_terminal_reaches_an_engine_by_its_address(world, options):
    with Sshd(world, *options) as remote:
        (remote.home / ".bashrc").write_text("echo Welcome; printf 'no newline'; echo warning >&2\n")
        world.state.mkdir(parents=True)
        container = docker("run", "-d", "--network", "none", "--label", f"io.github.skerry.state={world.state}",
                           "node:24-trixie-slim", "sleep", "600")
        data = bytes(range(256)) * 4096
        done = subprocess.run([BUILD / "src/cli/skerry-terminal", remote.address, container, "sh", "-c", "cat; exit 7"],
                              env=world.env, input=data, capture_output=True, timeout=120)
        assert (done.returncode, done.stderr, done.stdout == data) == (7, b"", True)
        assert remote.logins() == 1
        wait_for(lambda: not remote.clients(), "ssh to end")
