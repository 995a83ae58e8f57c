"""One user's computer for the length of a test: a home, XDG folders, projects, and the engine."""
import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

BUILD = Path(os.environ["SKERRY_BUILD_DIR"])
SOURCE = Path(__file__).resolve().parents[2]
SKERRY = BUILD / "src/cli/skerry"
# A time zone in which it is noon, so that a budget's day does not end during a test.
AT_NOON = {"TZ": f"NOON{time.gmtime().tm_hour - 12}"}


def wait_for(condition, what="", timeout=90):
    """The first true value of condition(). The limit only ends a failing test; it is no measure of speed."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what or condition}"
        time.sleep(0.1)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def docker(*arguments, check=True, **options):
    done = subprocess.run(["docker", *map(str, arguments)], capture_output=True, text=True, errors="replace",
                          timeout=300, **options)
    assert not check or done.returncode == 0, f"docker {arguments}: {done.stdout}{done.stderr}"
    return done.stdout.strip()


def inspect(name):
    return json.loads(docker("inspect", name))[0]


class World:
    def __init__(self):
        self.root = Path(tempfile.mkdtemp(prefix="", dir=os.environ["SESSION_DIR"]))
        self.root.chmod(0o755)
        self.home = self.root / "home"
        self.runtime = self.root / "run"
        self.state = self.home / ".local/share/skerry"
        self.proxy_port = free_port()
        self.home.mkdir()
        self.runtime.mkdir(mode=0o700)
        self.env = dict(os.environ, HOME=str(self.home), XDG_RUNTIME_DIR=str(self.runtime),
                        SKERRY_PROXY_PORT=str(self.proxy_port))
        self.processes = []

    def project(self, name="project", files=None):
        folder = self.home / name
        folder.mkdir(parents=True)
        for path, text in (files or {}).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        return folder

    def spawn(self, *command, env=None, **options):
        """Starts a program that ends with the world. What it prints goes to self.log()."""
        with open(self.root / "output.log", "ab") as log:
            options = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, **options}
            self.processes.append(subprocess.Popen(command, env={**self.env, **(env or {})}, **options))
        return self.processes[-1]

    def log(self):
        path = self.root / "output.log"
        return path.read_text(errors="replace") if path.exists() else ""

    def made(self, kind):
        """The IDs of the containers, volumes or networks that this world's Skerry made."""
        everything = ["--all", "--no-trunc"] if kind == "container" else []
        through_ssh = [f"{socket.gethostname()}:{self.state}"] if (self.root / "ssh_config").exists() else []
        return [part for state in (self.state, *through_ssh) for part in docker(
            kind, "ls", "-q", *everything, "--filter", f"label=io.github.skerry.state={state}").split()]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in reversed(self.processes):
            process.terminate()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()
        if self.state.exists() and not os.environ["DOCKER_HOST"].endswith("/no-engine.sock"):  # See tests/isolate.
            containers = self.made("container")
            for container in containers:
                docker("kill", container, check=False)
                docker("rm", "-fv", container, check=False)
            # Podman keeps a container while its sidecars exist, and does not always list those first.
            if len(containers) > 1:
                docker("rm", "-fv", *containers, check=False)
            for kind in "volume", "network":
                if leftovers := self.made(kind):
                    docker(kind, "rm", *leftovers, check=False)
            subprocess.run(["secret-tool", "clear", "application", "skerry"], timeout=30)
        log = self.log()
        print(log)
        shutil.rmtree(self.root, ignore_errors=True)
        for sign in "Sanitizer", "runtime error:", "-CRITICAL", "Gtk-WARNING", "GObject-WARNING":
            assert sign not in log, log
        assert not re.search(r"Skerry[-\w]*-WARNING", log), log
