"""Another machine: a real sshd on the lab's loopback, with an account of its own that may use the lab's engine.

    with Sshd(world) as remote, Service(world) as service:      # Sshd first: it puts an ssh on the world's PATH
        remote.add(service.api, "far")                          # Docker over ssh; kind="ssh" for a plain host
        project = remote.project("demo", {"a.txt": "text"})     # a folder there; commands run in remote.folder

OpenSSH takes its home from passwd rather than $HOME, so the world's ssh is given a configuration that names every file.
"""
import os
import pwd
import shlex
import signal
import stat
import subprocess
from pathlib import Path

from support.world import free_port, wait_for

UID = 4545
ENGINE = os.environ["DOCKER_HOST"]


def make_key(path, passphrase=""):
    for old in path, path.with_suffix(".pub"):
        old.unlink(missing_ok=True)
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-C", "", "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


def processes():
    """(pid, parent's pid, command line) of everything that runs."""
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            parent = int((entry / "stat").read_text(errors="replace").rpartition(")")[2].split()[1])
            line = (entry / "cmdline").read_text(errors="replace").replace("\0", " ").strip()
        except OSError:
            continue
        yield int(entry.name), parent, line


class Sshd:
    """@options are lines of sshd_config, and @engine is the DOCKER_HOST of the account there."""

    def __init__(self, world, *options, engine=ENGINE):
        self.world = world
        self.port = free_port()
        self.files = world.root / f"sshd-{self.port}"
        self.home = self.files / "home"
        self.folder = self.home / "skerry"
        self.key = self.files / "key"
        self.known_hosts = self.files / "known_hosts"
        self.authorized_keys = self.files / "authorized_keys"
        self.config = world.root / "ssh_config"
        self.alias = f"lab-{self.port}"
        self.engine = engine
        self.home.mkdir(parents=True)
        self.make_account()
        self.address = f"ssh://{self.user}@127.0.0.1:{self.port}"
        self.authorized_keys.write_text(make_key(self.key))
        self.known_hosts.write_text(f"[127.0.0.1]:{self.port} {make_key(self.files / 'host_key')}")
        self.configure_client()
        self.start(*options)

    def make_account(self):
        """With another uid than ours where that can use the engine, so that mixing up the two shows."""
        socket = os.stat(ENGINE.removeprefix("unix://"))
        self.user, self.uid, self.gid, self.prefix = pwd.getpwuid(os.getuid()).pw_name, os.getuid(), os.getgid(), []
        if os.getuid() != 0:
            return
        if socket.st_mode & stat.S_IWGRP:
            self.user, self.uid, self.gid = "remote", UID, socket.st_gid
        os.chown(self.home, self.uid, self.gid)
        (self.files / "passwd").write_text(f"{self.user}:*:{self.uid}:{self.gid}::{self.home}:/bin/bash\n"
                                           "sshd:*:999:65534::/run/sshd:/usr/sbin/nologin\n")
        self.prefix = ["unshare", "--mount", "sh", "-ec",
                       'mount --bind "$0" /etc/passwd; mount -t tmpfs -o mode=755 x /run; mkdir /run/sshd; exec "$@"',
                       self.files / "passwd"]

    def configure_client(self):
        with open(self.config, "a") as config:
            print(f"Host {self.alias}\n HostName 127.0.0.1\n Port {self.port}\n User {self.user}\n"
                  f"Host *\n IdentityFile {self.key}\n IdentityAgent none\n GlobalKnownHostsFile /dev/null\n"
                  f" UserKnownHostsFile {self.world.root}/sshd-%p/known_hosts\n UpdateHostKeys no", file=config)
        ssh = self.world.root / "ssh-bin/ssh"
        if not ssh.exists():
            ssh.parent.mkdir()
            ssh.write_text(f'#!/bin/sh\nexec /usr/bin/ssh -F {shlex.quote(str(self.config))} "$@"\n')
            ssh.chmod(0o755)
            self.world.env["PATH"] = f"{ssh.parent}:{self.world.env['PATH']}"

    def start(self, *options):
        (self.files / "sshd_config").write_text("\n".join([
            *options, f"ListenAddress 127.0.0.1:{self.port}", f"HostKey {self.files}/host_key", "PidFile none",
            f"AuthorizedKeysFile {self.authorized_keys}", "StrictModes no", "UsePAM no", "PermitUserRC no",
            "MaxStartups 100", f"SetEnv HOME={self.home} DOCKER_HOST={self.engine}", ""]))
        before = self.log().count("Server listening")
        with open(self.files / "log", "ab") as log:
            self.process = self.world.spawn(*self.prefix, "/usr/sbin/sshd", "-De", "-f", self.files / "sshd_config",
                                            stderr=log, cwd="/")
        wait_for(lambda: self.process.poll() is not None or self.log().count("Server listening") > before, "sshd")
        assert self.process.poll() is None, self.log()

    def log(self):
        return (self.files / "log").read_text() if (self.files / "log").exists() else ""

    def logins(self):
        return self.log().count("Accepted publickey")

    def connections(self):
        """The sshd processes that serve them."""
        running, found = list(processes()), [self.process.pid]
        for known in found:
            found += [pid for pid, parent, line in running if parent == known and line.startswith("sshd")]
        return found[1:]

    def clients(self):
        """The command lines of the world's ssh processes."""
        return [line for _, _, line in processes() if line.startswith(f"/usr/bin/ssh -F {self.config} ")]

    def drop(self, pids=None):
        """Cuts every connection. What they started there runs on."""
        for pid in self.connections() if pids is None else pids:
            try:
                os.kill(pid, signal.SIGKILL)
            except ProcessLookupError:
                pass

    def stop(self):
        """The machine goes away, until start()."""
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGSTOP)  # So that no new connection slips in.
            self.drop()
            self.process.kill()
            self.process.wait()

    def restart(self, *options):
        self.stop()
        self.start(*options)

    def change_host_key(self):
        make_key(self.files / "host_key")
        self.restart()

    def project(self, name="project", files=None):
        folder = self.home / name
        for path, text in (files or {}).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        folder.mkdir(parents=True, exist_ok=True)
        for path in folder, *folder.rglob("*"):
            os.chown(path, self.uid, self.gid)
        return folder

    def add(self, api, name, kind="docker", **settings):
        """Adds it as a server whose ID is @name, and returns that once it is online."""
        server = api.call("POST", "/servers", {"id": name, "name": name, "kind": kind, "address": self.address,
                                               **settings}, status=201)
        assert server["state"] == "online", server
        return server

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
