"""`skerry doctor`, on a sound computer and with one thing wrong at a time."""
import json
import signal
import socket
import sqlite3
import subprocess
from contextlib import closing

import pytest

from support.api import Api, Service, skerry
from support.world import BUILD, SKERRY


def doctor(world, **env):
    done = skerry(world, "doctor", "--json", env=env)
    assert done.stderr == ""
    checks = json.loads(done.stdout)["checks"]
    assert done.returncode == any(check["status"] == "problem" for check in checks.values())
    return checks


def problems(checks):
    """What each check with a problem says, advice included."""
    return {name: "\n".join(check["findings"] + check["advice"]) for name, check in checks.items()
            if check["status"] == "problem"}


def test_a_sound_computer_passes_and_nothing_is_started(world):
    done = skerry(world, "doctor")
    version = skerry(world, "--version").stdout.split()[1]
    assert (done.returncode, done.stderr) == (0, "")
    for text in ("Keyring: OK", world.env["DOCKER_HOST"], f"Port {world.proxy_port} is free", version, "Debian",
                 "rootless", f"{world.runtime}/skerry/serve.log", "G_MESSAGES_DEBUG"):
        assert text in done.stdout
    assert Api(world).role() is None and not world.state.exists()


def test_it_reports_on_the_running_core_and_prints_no_secret(world):
    with Service(world) as service:
        service.api.call("PUT", "/profiles/general/variables", {"name": "TOKEN", "value": "horse-battery"})
        checks = doctor(world, DOCKER_HOST=f"unix://{world.root}/absent.sock")
        assert problems(checks) == {}
        assert str(service.process.pid) in checks["service"]["findings"][0]
        assert world.env["DOCKER_HOST"] in checks["engine"]["findings"][0]
        assert "listens" in checks["port"]["findings"][0] and "intact" in checks["database"]["findings"][0]
        assert "horse" not in skerry(world, "doctor", env={"OPENAI_API_KEY": "horse"}).stdout
    assert "horse" not in skerry(world, "doctor", env={"DOCKER_HOST": "ssh://me:horse@far.invalid"}).stdout


def test_an_engine_that_is_not_running(world):
    found = problems(doctor(world, DOCKER_HOST=f"unix://{world.runtime}/podman/podman.sock"))
    assert list(found) == ["engine"]
    assert "DOCKER_HOST names it" in found["engine"] and "systemctl --user start podman.socket" in found["engine"]


def test_a_core_that_was_started_with_another_engine(world):
    with Service(world, env={"DOCKER_HOST": f"unix://{world.root}/absent.sock"}):
        found = problems(doctor(world))
    assert list(found) == ["engine"] and "absent.sock" in found["engine"] and "serve --stop" in found["engine"]


def test_no_keyring(world):
    found = problems(doctor(world, DBUS_SESSION_BUS_ADDRESS=f"unix:path={world.root}/no-bus"))
    assert list(found) == ["keyring"] and "--hold-keys" in found["keyring"]


def test_a_port_that_is_taken(world):
    with socket.create_server(("127.0.0.1", world.proxy_port)):
        alone = problems(doctor(world))
        with Service(world):
            with_core = problems(doctor(world))
    for found in alone, with_core:
        assert list(found) == ["port"] and str(world.proxy_port) in found["port"]
        assert "SKERRY_PROXY_PORT=" in found["port"]


def test_a_data_folder_that_cannot_be_made(world):
    (world.home / ".local").write_text("in the way")
    found = problems(doctor(world))
    assert list(found) == ["disk"] and f"{world.home}/.local: Not a directory" in found["disk"]


@pytest.mark.parametrize("size, status", [("10m", "problem"), ("500m", "warning"), ("2g", "ok")])
def test_a_disk_that_is_filling_up(world, size, status):
    world.state.mkdir(parents=True)
    done = subprocess.run(["unshare", "--mount", "sh", "-ec", f'mount -t tmpfs -o size={size} x "$0"; exec "$@"',
                           world.state, SKERRY, "doctor", "--json"], env=world.env, capture_output=True, timeout=180)
    disk = json.loads(done.stdout)["checks"]["disk"]
    assert disk["status"] == status and bool(disk["advice"]) == (status != "ok")


def test_a_database_that_is_too_new_or_damaged_is_left_alone(world):
    path = world.state / "skerry.db"
    world.state.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 1000")
    assert "Update Skerry" in problems(doctor(world))["database"]

    path.write_text("not a database " * 100)
    assert "backup" in problems(doctor(world))["database"]
    assert list(world.state.iterdir()) == [path] and path.read_text().startswith("not a database")


def test_a_missing_relay(world):
    build = world.root / "build"
    (build / "src").mkdir(parents=True)
    for part in "data", "src/cli":
        (build / part).symlink_to(BUILD / part)
    found = problems(doctor(world, SKERRY_BUILD_DIR=str(build)))
    assert list(found) == ["programs"] and "skerry-relay" in found["programs"]


def test_a_core_that_hangs(world):
    with Service(world) as service:
        service.process.send_signal(signal.SIGSTOP)
        try:
            found = problems(doctor(world))
        finally:
            service.process.send_signal(signal.SIGCONT)
    assert list(found) == ["service"] and "does not answer" in found["service"]
