"""A Debian 13 that has neither the checkout nor a build folder, and whose programs can join the test's session."""
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from support.world import docker, inspect

SESSION = Path(os.environ["SESSION_DIR"])
PREFIX = "/opt/my apps"


def italian_locale():
    """The variables that make a program Italian, on a computer that has no such locale installed."""
    folder = tempfile.mkdtemp(dir=SESSION)
    subprocess.run(["localedef", "-i", "it_IT", "-f", "UTF-8", f"{folder}/it_IT.UTF-8"], check=True)
    return {"LOCPATH": folder, "LANG": "it_IT.UTF-8"}


class Debian:
    def __init__(self, results, source, target):
        engine = os.environ["DOCKER_HOST"].removeprefix("unix://")
        # Every session's folder, or Skerry would take the sandboxes of other tests for orphans.
        shared = SESSION.parent
        # It trusts what a session trusts, since its builds must come from the same layer cache.
        authorities = f"{results.parent}/authority/system.pem:/etc/ssl/certs/ca-certificates.crt:ro"
        self.container = docker("run", "--detach", "--network", "host", "--pid", "host", "-v", f"{shared}:{shared}",
                                "-v", f"{engine}:{engine}", "-v", f"{source}:{target}:ro", "-v", authorities,
                                (results / "image").read_text().strip(), "sleep", "infinity")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        docker("rm", "--force", self.container)

    def run(self, *command):
        return docker("exec", self.container, *command)

    def launcher(self, *command):
        """A script that becomes @command among the container's files. It stays a child, so tests know its process."""
        # The session's bus is in a /tmp that only this process's root leads to.
        bus = os.environ["DBUS_SESSION_BUS_ADDRESS"].replace("path=/", f"path=/proc/{os.getpid()}/root/")
        line = ["nsenter", "--mount", "--target", str(inspect(self.container)["State"]["Pid"]),
                "env", "-u", "SKERRY_BUILD_DIR", "-u", "SKERRY_CHECKOUT", f"DBUS_SESSION_BUS_ADDRESS={bus}", *command]
        script = Path(tempfile.mkdtemp(dir=SESSION)) / "skerry"
        script.write_text(f'#!/bin/sh\nexec {shlex.join(line)} "$@"\n')
        script.chmod(0o755)
        return script
