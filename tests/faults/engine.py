"""The engine as the harness sees it, past Skerry, and the ways to take it away."""
import http.client
import json
import os
import signal
import socket
import sys
from pathlib import Path
from urllib.parse import quote

from support.lab import LAB, lab
from support.world import wait_for

ADDRESS = os.environ["DOCKER_HOST"].removeprefix("unix://")
NAME = Path(ADDRESS).stem


def send(method, path, body=None):
    """The answer, or None after a refusal. The `docker` command would cost more than what is being tested."""
    connection = http.client.HTTPConnection("engine")
    with socket.socket(socket.AF_UNIX) as connection.sock:
        connection.sock.connect(ADDRESS)
        connection.request(method, path, body and json.dumps(body), {"Content-Type": "application/json"})
        response = connection.getresponse()
        text = response.read()
    return text if response.status < 300 else None


def call(method, path, body=None):
    text = send(method, path, body)
    return None if text is None else json.loads(text.strip() or "{}")


def listing(collection, **filters):
    query = quote(json.dumps({name: [value] for name, value in filters.items()}))
    # Podman fails when a part goes while it makes the list.
    [answer] = wait_for(lambda: [found] if (found := call("GET", f"/{collection}?all=1&filters={query}")) is not None
                        else None, f"a list of {collection}")
    return answer["Volumes"] or [] if collection == "volumes" else answer


def run_inside(container, *command):
    """What it prints, on a terminal so that there are no frames."""
    made = call("POST", f"/containers/{container}/exec", {"Cmd": command, "AttachStdout": True, "Tty": True})
    output = made and send("POST", f"/exec/{made['Id']}/start", {"Tty": True})
    return (output or b"").decode(errors="replace")


def remove(container):
    call("POST", f"/containers/{container}/kill")  # Podman would wait for it.
    return call("DELETE", f"/containers/{container}?force=1") is not None


def answers(path):
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0


class Forwarded:
    """For an engine that others are using: only the way to it goes."""
    name = "forwarded"
    keeps_containers = True

    def __init__(self, world):
        self.world = world
        self.address = world.root / "engine.sock"
        self.up()

    def up(self):
        self.address.unlink(missing_ok=True)
        self.process = self.world.spawn(sys.executable, "-S", Path(__file__).with_name("forwarder.py"), self.address,
                                        ADDRESS)
        wait_for(lambda: answers(self.address), "the forwarder")

    def down(self):
        self.process.kill()
        self.process.wait()

    def end_events(self):
        self.process.send_signal(signal.SIGUSR1)

    def fail_two_lists(self):
        self.process.send_signal(signal.SIGUSR2)


class Restarted:
    """The lab's Docker, or Podman's service, which leaves the containers running."""
    name = "restarted"
    keeps_containers = NAME == "podman"
    address = ADDRESS

    def up(self):
        lab("podman" if NAME == "podman" else "up")

    def down(self):
        if NAME != "podman":
            return lab("halt")
        pid = int((LAB / "podman.pid").read_text())
        os.kill(pid, signal.SIGKILL)
        wait_for(lambda: not answers(ADDRESS), "Podman to end")
        (LAB / "podman.pid").unlink()
