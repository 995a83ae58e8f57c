"""Which engine Skerry chooses, and what it says when there is none."""
import http.server
import json
import operator
import os
import socket
import socketserver
import subprocess
import threading

import pytest

from support.world import BUILD, docker

DOCKER = os.environ["DOCKER_HOST"]
PODMAN = DOCKER.replace("docker.sock", "podman.sock")


def search(world, preference="", prefix=(), **variables):
    """With /run and Podman's storage empty, so that the machine's own engines stay out of it."""
    hide = "mkdir -p /var/lib/containers; mount -t tmpfs x /var/lib/containers; mount -t tmpfs x /run; exec \"$@\""
    env = {name: value for name, value in world.env.items() if name != "DOCKER_HOST"}
    settings = [f"{name}={value}" for name, value in variables.items()]
    return json.loads(subprocess.check_output(["unshare", "--mount", "sh", "-ec", hide, "sh", *prefix, "env", *settings,
                                               BUILD / "tests/engine/print-engine", preference], env=env))


def test_the_order_of_choice(world):
    (world.runtime / "podman").mkdir()
    (world.runtime / "podman/podman.sock").symlink_to(PODMAN.removeprefix("unix://"))
    assert search(world)["address"] == f"unix://{world.runtime}/podman/podman.sock"

    client = {name: value for name, value in world.env.items() if name != "DOCKER_HOST"}
    docker("context", "create", "lab", "--docker", f"host={DOCKER}", env=client)
    docker("context", "use", "lab", env=client)
    choice = operator.itemgetter("state", "address", "reason")
    assert choice(search(world)) == ("ready", DOCKER, "It is the current Docker context, “lab”")
    assert choice(search(world, DOCKER_HOST=PODMAN)) == ("ready", PODMAN, "DOCKER_HOST names it")
    assert search(world, f" {DOCKER.removeprefix('unix://')} ", DOCKER_HOST=PODMAN)["address"] == DOCKER

    docker("context", "create", "secure", "--docker", "host=tcp://127.0.0.1:1,skip-tls-verify=true", env=client)
    secure = search(world, DOCKER_CONTEXT="secure")
    assert secure["state"] == "unsupported" and "needs TLS certificates" in secure["detail"]


def test_the_reasons_for_having_none(world):
    path = world.root / "engine.sock"
    assert search(world, PATH=world.home)["state"] == "not-installed"
    assert search(world, str(path))["state"] == "not-running"
    assert search(world, "ftp://elsewhere")["state"] == "unsupported"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        listener.listen()
        path.chmod(0)
        powerless = ["setpriv", "--bounding-set", "-dac_override"]
        assert search(world, str(path), prefix=powerless)["state"] == "permission-denied"


def test_podmans_service_is_started(world):
    try:
        found = search(world, CONTAINERS_CONF=os.path.dirname(DOCKER.removeprefix("unix://")) + "/containers.conf")
        assert (found["state"], found["address"]) == ("ready", f"unix://{world.runtime}/skerry/podman.sock")
        assert "Podman" in docker("--host", found["address"], "version")
    finally:
        subprocess.run(["pkill", "-f", f"{world.runtime}/skerry/podman.sock"])


def search_stand_in(world, answers, **headers):
    """The lab has one Docker and one Podman, so a stand-in answers for the others. Gives also the paths asked for."""
    paths = []

    class Engine(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            body = json.dumps(answers.get(self.path.split("/", 2)[-1], {}))
            fields = {"Api-Version": "1.44", "Content-Length": len(body), **headers}
            head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
            self.wfile.write(f"HTTP/1.1 200 OK\r\n{head}\r\n{body}".encode())

    with socketserver.UnixStreamServer(str(world.root / "engine.sock"), Engine) as engine:
        threading.Thread(target=engine.serve_forever).start()
        try:
            return search(world, engine.server_address), paths
        finally:
            engine.shutdown()


@pytest.mark.parametrize("offered, spoken", [("1.40", None), ("1.41", "1.41"), ("1.43", "1.43"), ("1.52", "1.44")])
def test_the_api_version_is_negotiated(world, offered, spoken):
    found, paths = search_stand_in(world, {}, **{"Api-Version": offered})
    assert (found["state"], paths) == (
        ("ready", ["/_ping", f"/v{spoken}/info"]) if spoken else ("unsupported", ["/_ping"]))


def test_dockers_snap_is_refused_at_once(world):
    info = {"DockerRootDir": "/var/snap/docker/common/var-lib-docker", "SecurityOptions": ["name=apparmor"]}
    found, _ = search_stand_in(world, {"info": info})
    assert found["state"] == "unsupported" and "This Docker is a snap" in found["detail"]


def test_rootless_podman_gets_only_the_limits_that_are_delegated(world):
    answers = {"info": {"Rootless": True, "CgroupVersion": "2"},
               "libpod/info": {"host": {"cgroupControllers": ["memory", "pids"]}}}
    found, _ = search_stand_in(world, answers, **{"Libpod-Api-Version": "4.3.1"})
    assert found["limits"] == {"memory": True, "cpus": False, "processes": True}
