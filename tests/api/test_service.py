"""How the headless core starts, shares the machine and ends."""
import json
import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.api import Api, Connection, Service, skerry
from support.world import SKERRY, wait_for

LEGACY = Path("/tmp/paratoolz-arcypelabox.sock")


@pytest.fixture
def legacy():
    LEGACY.unlink(missing_ok=True)
    yield LEGACY
    LEGACY.unlink(missing_ok=True)


@pytest.fixture
def on_demand(world):
    """A world whose commands start the core themselves."""
    yield world
    assert skerry(world, "serve", "--stop").returncode == 0


def answers(path):
    with Connection(path) as connection:
        connection.send("GET", "/api/ping")
        return connection.receive()["body"] == {"pong": True}


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_it_cleanly(world, legacy, number):
    service = Service(world)
    with service.api.connect() as connection:
        service.process.send_signal(number)
        assert service.process.wait(120) == 0
        with pytest.raises(ConnectionError):
            connection.receive()
    assert not service.api.path.exists() and not legacy.exists()


def test_ending_it_during_a_creation_leaves_nothing_behind(world):
    with Service(world) as service, service.api.connect() as connection:
        connection.send("POST", "/sandboxes",
                        {"name": "cut", "projectMount": world.project(), "services": ["postgres", "redis"]})
        wait_for(lambda: world.made("volume"), "the creation to begin")
        service.stop()
        assert connection.receive()["status"] == 503
    assert world.made("container") == world.made("volume") == []


def test_a_killed_core_leaves_nothing_in_the_way(world, legacy):
    with Service(world) as service:
        service.kill()
        assert service.api.path.is_socket() and legacy.is_socket()
        service.start()
        assert answers(service.api.path) and answers(legacy)


def test_the_old_name_is_left_to_a_program_that_has_it(world, legacy):
    with socket.socket(socket.AF_UNIX) as other:
        other.bind(str(legacy))
        other.listen()
        identity = legacy.stat().st_ino
        with Service(world) as service:
            assert answers(service.api.path)
        assert legacy.stat().st_ino == identity


def test_a_file_with_the_old_name_is_never_removed(world, legacy):
    with Service(world) as service:
        legacy.unlink()
        legacy.write_text("mine")
        service.restart()
    assert legacy.read_text() == "mine"


def test_another_user_is_turned_away_even_if_the_mode_lets_them_in(world, legacy):
    client = ("import socket, sys; s = socket.socket(socket.AF_UNIX); s.connect(sys.argv[1]); print('connected')\n"
              "try: s.sendall(b'{}\\n'); print(len(s.recv(1000)))\nexcept ConnectionError: print(0)")

    def try_as(uid):
        return subprocess.run(["/usr/bin/python3", "-c", client, legacy], user=uid, capture_output=True, text=True,
                              timeout=120, cwd="/")

    with Service(world):
        assert "PermissionError" in try_as(4321).stderr
        legacy.chmod(0o666)
        assert try_as(4321).stdout.split() == ["connected", "0"]
        assert int(try_as(os.getuid()).stdout.split()[1]) > 0


def test_a_second_one_says_so_and_leaves_the_first_alone(world):
    with Service(world) as service:
        second = skerry(world, "serve")
        assert second.returncode == 4 and "already running" in second.stderr
        assert service.api.call("GET", "/service")["pid"] == service.process.pid
        assert skerry(world, "serve", "--stop").returncode == 0
        assert service.process.wait(120) == 0


def test_commands_start_one_core_between_them(on_demand):
    refused = skerry(on_demand, "list", "--no-start")
    assert refused.returncode == 5 and "not running" in refused.stderr

    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: skerry(on_demand, "list", "--json"), range(4)))
    assert [(run.returncode, type(json.loads(run.stdout)), run.stderr) for run in runs] == [(0, list, "")] * 4

    pid = Api(on_demand).call("GET", "/service")["pid"]
    assert os.getsid(pid) == pid and os.readlink(f"/proc/{pid}/cwd") == "/"
    assert "libgtk" not in Path(f"/proc/{pid}/maps").read_text()
    assert skerry(on_demand, "serve", "--stop").returncode == 0
    assert Api(on_demand).role() is None


def test_a_core_that_cannot_start_says_why(on_demand):
    (on_demand.home / ".local").write_text("in the way")
    done = skerry(on_demand, "list")
    assert done.returncode == 5 and "did not start" in done.stderr and ".local" in done.stderr


def test_without_an_engine_it_serves_and_says_so(world):
    with Service(world, env={"DOCKER_HOST": f"unix://{world.root}/absent.sock"}):
        listed = skerry(world, "list")
        assert listed.returncode == 0 and "Docker or Podman cannot be reached" in listed.stderr
        assert skerry(world, "create", world.project()).returncode == 5


def test_a_taken_proxy_port_is_said_with_another_on_offer(world):
    with socket.create_server(("127.0.0.1", world.proxy_port)), Service(world):
        listed = skerry(world, "list")
        assert listed.returncode == 0
        for text in listed.stderr, world.log():
            assert str(world.proxy_port) in text and "SKERRY_PROXY_PORT=" in text


def test_without_a_keyring_keys_can_be_held(world, model):
    create = ["create", world.project(), "--provider", "test", "--base-url", model.url, "--model", "scripted",
              "--key-file", "-"]
    with Service(world, env={"DBUS_SESSION_BUS_ADDRESS": f"unix:path={world.root}/no-bus"}):
        refused = skerry(world, *create, input=model.key)
        assert refused.returncode == 5 and "--hold-keys" in refused.stderr
        assert world.made("container") == []
        assert skerry(world, *create, "--hold-keys", input=model.key).returncode == 0
        assert skerry(world, "chat", "project", "say held").stdout == "held\n"


def test_the_command_loads_no_toolkit():
    libraries = subprocess.run(["ldd", SKERRY], capture_output=True, text=True, check=True).stdout
    assert "libgio" in libraries
    assert not any(name in libraries for name in ("libgtk", "libadwaita", "libsoup", "libgit2"))


def test_the_log_of_a_background_core_is_kept_and_bounded(on_demand):
    log = on_demand.runtime / "skerry/serve.log"
    debug = {"G_MESSAGES_DEBUG": "Skerry-service"}
    assert skerry(on_demand, "profiles").returncode == skerry(on_demand, "serve", "--stop").returncode == 0
    assert skerry(on_demand, "profiles", env=debug).returncode == 0
    assert log.read_text().count("Serving on") == 2 and "GET /profiles" in log.read_text()

    with log.open("a") as filler:
        filler.write("filler\n" * 150_000)
    Api(on_demand).call("GET", "/jobs?word=private")
    assert "GET /jobs" in log.read_text() and log.stat().st_size < 100_000
    assert "private" not in log.read_text()
    assert "filler" in log.with_suffix(".log.1").read_text()
