"""`skerry mcp` as assistants start it: with HOME and PATH, and none of the session's variables."""
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.api import Api, Service, skerry
from support.mcp import Client
from support.strict import STRICT_ENV
from support.window import Window
from support.world import SKERRY, wait_for

BUS = os.environ["DBUS_SESSION_BUS_ADDRESS"]
SECRET = {"id": "data", "network": "offline", "variables": [{"name": "TOKEN", "value": "correct-horse-battery"}]}


class Bare:
    """Starts programs in such an environment. Their /run is a folder of the world and Podman's storage is empty, so
    that they meet none of the machine's own sockets or engines."""

    def __init__(self, world):
        self.world = world
        self.run = world.root / "private-run"
        self.run.mkdir()
        kept = {"HOME": world.home, "PATH": world.env["PATH"], "SKERRY_BUILD_DIR": world.env["SKERRY_BUILD_DIR"],
                **STRICT_ENV}
        hide = 'mount --bind "$0" /run; mkdir -p /var/lib/containers; mount -t tmpfs x /var/lib/containers; exec "$@"'
        self.prefix = ["unshare", "--mount", "sh", "-ec", hide, self.run,
                       "env", "-i", *(f"{name}={value}" for name, value in kept.items())]

    def client(self, folder):
        return Client(self.world, folder, prefix=self.prefix)

    def skerry(self, *arguments):
        return subprocess.run([*self.prefix, SKERRY, *arguments], capture_output=True, text=True, timeout=180)

    def log_in(self):
        """Makes the world's runtime folder /run/user/UID, with the session bus and a rootless engine's socket."""
        (self.run / "user").mkdir()
        (self.run / f"user/{os.getuid()}").symlink_to(self.world.runtime)
        (self.world.runtime / "bus").symlink_to(BUS.removeprefix("unix:path=").split(",")[0])
        (self.world.runtime / "docker.sock").symlink_to(self.world.env["DOCKER_HOST"].removeprefix("unix://"))


@pytest.fixture
def bare(world):
    made = Bare(world)
    yield made
    made.skerry("serve", "--stop")


def databases(world):
    return list(world.root.rglob("skerry.db"))


def cores(world):
    """The IDs of the processes that have one of the world's databases open."""
    found = set()
    for descriptor in Path("/proc").glob("[0-9]*/fd/*"):
        try:
            target = descriptor.readlink()
        except OSError:
            continue
        if target.name == "skerry.db" and target.is_relative_to(world.root):
            found.add(int(descriptor.parts[2]))
    return found


def environment(pid):
    return dict(entry.split("=", 1) for entry in Path(f"/proc/{pid}/environ").read_text().split("\0") if entry)


def test_it_finds_the_running_core(world, bare):
    with Service(world) as service, bare.client(world.project()) as client:
        service.api.call("POST", "/profiles", SECRET, status=201)
        assert client.call("run_data", command="echo ${#TOKEN}") == "21\n"
        assert cores(world) == {service.process.pid}


def test_it_finds_a_database_in_another_folder(world, bare):
    elsewhere = {"XDG_DATA_HOME": str(world.root / "other data")}
    with Service(world, env=elsewhere) as service:
        service.api.call("POST", "/profiles", {"id": "data"}, status=201)
        with bare.client(world.project()) as client:
            assert "run_data" in client.tools()
            assert cores(world) == {service.process.pid}
    assert "data" in bare.skerry("profiles", "--quiet").stdout.split()
    assert databases(world) == [world.root / "other data/skerry/skerry.db"]


def test_a_second_core_with_its_own_data_does_not_draw_it_away(world, bare):
    (world.root / "other-run").mkdir(mode=0o700)
    other = {"XDG_DATA_HOME": str(world.root / "trial"), "XDG_RUNTIME_DIR": str(world.root / "other-run")}
    with Service(world) as service:
        service.api.call("POST", "/profiles", {"id": "data"}, status=201)
        assert skerry(world, "profiles", env=other).returncode == 0
        assert skerry(world, "serve", "--stop", env=other).returncode == 0
        assert "data" in bare.skerry("profiles", "--quiet", "--no-start").stdout.split()


def test_the_core_that_it_starts_has_the_last_sessions_keyring_and_engine(world, bare):
    with Service(world) as service:
        service.api.call("POST", "/profiles", SECRET, status=201)
    with bare.client(world.project()) as client:
        assert client.call("run_data", command="echo ${#TOKEN}") == "21\n"
        found = Api(world).call("GET", "/service")
        assert cores(world) == {found["pid"]} and found["proxy"]["port"] == world.proxy_port
        assert skerry(world, "list", "--no-start").returncode == 0


def test_the_very_first_core_finds_the_login_session(world, bare):
    bare.log_in()
    with bare.client(world.project()) as client:
        client.tools()
        api = Api(world)
        assert api.call("GET", "/service")["engine"]["address"] == f"unix:///run/user/{os.getuid()}/docker.sock"
        api.call("POST", "/profiles", SECRET, status=201)
        assert client.call("run_data", command="echo ${#TOKEN}") == "21\n"
    stored = subprocess.check_output(["secret-tool", "search", "application", "skerry"], text=True)
    assert "correct-horse-battery" in stored


def test_what_an_ended_session_left_is_not_used(world, bare):
    ended = world.root / "ended"
    ended.mkdir(mode=0o700)
    old = {"XDG_RUNTIME_DIR": str(ended), "DBUS_SESSION_BUS_ADDRESS": f"unix:path={ended}/bus",
           "SSH_AUTH_SOCK": f"{ended}/agent"}
    assert skerry(world, "profiles", env=old).returncode == 0
    assert skerry(world, "serve", "--stop", env=old).returncode == 0
    shutil.rmtree(ended)

    bare.log_in()
    assert bare.skerry("profiles").returncode == 0
    restored = environment(Api(world).call("GET", "/service")["pid"])
    assert restored["XDG_RUNTIME_DIR"] == f"/run/user/{os.getuid()}"
    assert not {"DBUS_SESSION_BUS_ADDRESS", "SSH_AUTH_SOCK"} & set(restored)


def test_commands_and_the_window_find_a_core_with_another_runtime_folder(world, bare):
    other = world.root / "other-run"
    other.mkdir(mode=0o700)
    assert skerry(world, "profiles", env={"XDG_RUNTIME_DIR": str(other)}).returncode == 0
    [first] = cores(world)
    shutil.rmtree(other)  # As a logout does.

    assert skerry(world, "profiles").returncode == 0
    assert skerry(world, "serve").returncode == 4
    assert cores(world) == {first}

    with bare.client(world.project()) as client, Window(world) as window:
        second = Api(world).wait("window").call("GET", "/service")["pid"]
        wait_for(lambda: cores(world) == {second}, "the first core to end")
        assert "run_general" in client.tools()
        assert cores(world) == {second}
        window.quit()


def test_a_database_that_an_unreachable_core_holds_is_not_opened(world):
    with Service(world) as service:
        shutil.rmtree(world.runtime / "skerry")
        shutil.rmtree(world.state / "run")
        done = skerry(world, "profiles")
        assert done.returncode == 5 and "End its process" in done.stderr
        assert cores(world) == {service.process.pid}
