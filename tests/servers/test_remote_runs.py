"""Commands and jobs on another machine, in a container there and on a plain host."""
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.api import Service, skerry
from support.sshd import Sshd, make_key, processes
from support.world import SKERRY, docker, wait_for

SECRET = "it's a \"secret\" $value\nof two lines"
both = pytest.mark.parametrize("kind", ["docker", "ssh"])


class Far:
    """One machine, as a server and a profile of each kind."""

    def __init__(self, world, remote, service):
        self.world, self.remote, self.service, self.api = world, remote, service, service.api
        self.here = world.project(files={"only-here": ""})
        remote.project("skerry", {"only-there": "far away\n"})
        (remote.home / ".bashrc").write_text("echo Welcome; echo warning >&2\n")
        for kind in "docker", "ssh":
            remote.add(self.api, kind, kind)
            self.api.call("POST", "/profiles", {
                "id": kind, "name": kind, "server": kind, "image": "node:24-trixie-slim", "network": "offline",
                "variables": [{"name": "TOKEN", "value": SECRET}]}, status=201)

    def run(self, kind, script, *options, **more):
        done = skerry(self.world, "run", "--profile", kind, *options, "--", "sh", "-c", script, cwd=self.here, **more)
        return done.returncode, done.stdout, done.stderr

    def spawn(self, kind, script):
        return subprocess.Popen([SKERRY, "run", "--profile", kind, "--", "sh", "-c", script], env=self.world.env,
                                cwd=self.here, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def call(self, route, kind, status=200, **body):
        return self.api.call("POST", route, {"profile": kind, **body}, status=status)

    def start_job(self, kind, script, **body):
        return self.call("/jobs", kind, 201, command=script, **body)["id"]

    def job(self, job):
        return self.api.call("GET", f"/jobs/{job}")

    def ended(self, job):
        wait_for(lambda: self.job(job)["status"] != "running", "the job to end")
        return self.job(job)


class Tree:
    """Processes that try to get away: one ignores SIGTERM, one is an orphan, and one is a daemon."""

    def __init__(self):
        self.sleep = f"sleep 9{os.getpid()}.{int.from_bytes(os.urandom(3), 'big')}"
        self.script = f"(trap '' TERM; {self.sleep}) & (env -i {self.sleep} &); (setsid {self.sleep} &); {self.sleep}"

    def count(self):
        return sum(line == self.sleep for _, _, line in processes())

    def wait(self, count):
        wait_for(lambda: self.count() == count, f"{count} processes")


@pytest.fixture(scope="module")
def far(shared_world):
    with Sshd(shared_world) as remote, Service(shared_world) as service:
        yield Far(shared_world, remote, service)


@both
def test_streams_and_status_pass_through(far, kind):
    far.run(kind, "true")
    logins = far.remote.logins()
    assert far.run(kind, "cat only-there -; ls only-here 2>/dev/null; id -u >&2; exit 255", input="typed") == (
        255, "far away\ntyped", f"{far.remote.uid}\n")
    assert far.run(kind, "pwd")[1] == ("/workspace\n" if kind == "docker" else f"{far.remote.folder}\n")
    assert far.call("/run", kind, argv=["printf", "%s|", "a b", "'\"\\", "", "$x\n"])["output"] == "a b|'\"\\||$x\n|"
    assert far.call("/run", kind, argv=["no-such-program"])["exitCode"] == 127
    assert far.run(kind, "kill -KILL $$") == (137, "", "")

    data = bytes(range(256)) * 8192 + b"\xfe"
    with far.spawn(kind, "cat") as process:
        assert process.communicate(data) == (data, b"")
    assert far.remote.logins() == logins


@both
def test_variables_and_the_file_tools(far, kind):
    script = 'printf %s "$TOKEN" | tee seen; cat /proc/[0-9]*/cmdline 2>/dev/null | grep -ac "of two line[s]"'
    assert far.run(kind, script)[1] == "[secret:TOKEN]0\n"
    assert (far.remote.folder / "seen").read_text() == SECRET

    far.call("/write-file", kind, path=f"-new/{kind} file", content="text\n")
    assert (far.remote.folder / f"-new/{kind} file").read_text() == "text\n"
    assert far.call("/read-file", kind, path=f"-new/{kind} file")["content"] == "text\n"
    assert "No such file" in far.call("/read-file", kind, 400, path="missing")["error"]


def test_a_command_in_a_container_there_is_undone(far):
    (far.remote.folder / ".env").write_text("KEY=real\n")
    assert far.run("docker", "cat .env; rm only-there") == (0, "", "")
    assert not (far.remote.folder / "only-there").exists()
    [journal] = far.api.call("GET", "/journals")
    done = skerry(far.world, "undo", "--journal", journal["id"])
    assert done.returncode == 0, done.stderr
    assert (far.remote.folder / "only-there").read_text() == "far away\n"


@both
def test_the_whole_tree_is_ended(far, kind):
    tree = Tree()
    assert far.run(kind, f"echo begun; {tree.script}", "--timeout", "2")[:2] == (124, "begun\n")
    assert tree.count() == 0

    with far.spawn(kind, tree.script) as process:
        tree.wait(4)
        process.send_signal(signal.SIGINT)
        assert process.wait(120) in (130, -signal.SIGINT)
    tree.wait(0)


@both
def test_jobs_end_in_every_way(far, kind):
    tree = Tree()
    failed = far.start_job(kind, 'echo "$TOKEN"; echo error >&2; exit 3')
    flood = far.start_job(kind, "seq 1000000")
    slow = far.start_job(kind, "sleep 600", timeout=1)
    cancelled = far.start_job(kind, f"echo begun; {tree.script}")
    tree.wait(4)
    far.api.call("POST", f"/jobs/{cancelled}/cancel")

    outcomes = [(job["status"], job["exitCode"], job["output"]) for job in map(far.ended, [failed, slow, cancelled])]
    assert outcomes == [("failed", 3, "[secret:TOKEN]\nerror\n"), ("timed_out", 124, ""),
                        ("cancelled", None, "begun\n")]
    assert tree.count() == 0
    flooded = far.ended(flood)
    assert flooded["status"] == "succeeded" and len(flooded["output"]) > 10000
    assert "".join(f"{number}\n" for number in range(1, 1000001)).endswith(flooded["output"])
    wait_for(lambda: not list(far.remote.home.glob(".local/state/skerry/jobs/*")), "the spools to be deleted")


@both
def test_a_connection_that_drops(far, kind):
    """A command fails and is ended; a job goes on, through that and through the end of Skerry."""
    tree, gate = Tree(), far.remote.folder / f"gate-{kind}"
    job = far.start_job(kind, f"echo before; until [ -e {gate.name} ]; do sleep 0.3; done; echo after")
    with far.spawn(kind, tree.script) as process:
        tree.wait(4)
        far.remote.stop()
        assert process.wait(120) != 0 and b"connection" in process.stderr.read()
    tree.wait(0)
    assert "Connection refused" in far.run(kind, "true")[2]
    assert far.job(job)["status"] == "running"

    far.remote.start()
    wait_for(lambda: far.api.call("GET", f"/servers/{kind}")["state"] == "online", "Skerry to connect by itself")
    with far.spawn(kind, tree.script):
        tree.wait(4)
        far.service.kill()
        tree.wait(0)
    gate.touch()
    far.service.start()
    ended = far.ended(job)
    assert (ended["status"], ended["output"]) == ("succeeded", "before\nafter\n")


def test_a_profile_on_a_broken_server_stays_off(far):
    api, authorized = far.api, far.remote.authorized_keys.read_text()
    assert "ssh" in api.call("DELETE", "/servers/ssh", status=409)["error"]
    far.remote.authorized_keys.write_text(make_key(far.remote.files / "other"))
    try:
        far.remote.drop()
        wait_for(lambda: api.call("GET", "/servers/ssh")["state"] == "key-rejected", "the key to be rejected")
        api.call("PATCH", "/profiles/ssh", {"enabled": False})
        status, reply = api.request("PATCH", "/profiles/ssh", {"enabled": True})
        assert status >= 400 and "none of your keys" in reply["error"]
    finally:
        far.remote.authorized_keys.write_text(authorized)
    assert api.call("PATCH", "/profiles/ssh", {"enabled": True})["enabled"]


def test_a_plain_host_leaves_the_background_running(far):
    tree = Tree()
    assert far.run("ssh", f"{tree.sleep} & echo $! >pid; echo done") == (0, "done\n", "")
    tree.wait(1)
    os.kill(int((far.remote.folder / "pid").read_text()), signal.SIGTERM)


def test_more_commands_than_the_server_has_sessions(far):
    script = "mkdir -p met; touch met/$$; until [ $(ls met | wc -l) = 7 ]; do sleep 0.3; done; echo met"
    with ThreadPoolExecutor(7) as pool:
        results = list(pool.map(lambda _: far.call("/run", "ssh", command=script, timeout=120), range(7)))
    assert [result["output"] for result in results] == ["met\n"] * 7


def test_a_job_whose_host_restarted_is_lost(far):
    job = far.start_job("ssh", "echo $$ >job; echo begun; exec sleep 600")
    wait_for(lambda: far.job(job)["output"] == "begun\n", "the job's output")
    supervisor = (far.remote.home / f".local/state/skerry/jobs/{job}/supervisor").read_text().split()[0]
    for pid in supervisor, (far.remote.folder / "job").read_text():
        os.killpg(os.getpgid(int(pid)), signal.SIGKILL)
    ended = far.ended(job)
    assert (ended["status"], ended["output"]) == ("lost", "begun\n")


def test_files_never_replace_those_of_a_plain_host(far):
    api, home = far.api, far.remote.project(".", {"taken": "theirs"})
    api.call("POST", "/profiles", {"id": "files", "server": "ssh"}, status=201)

    def put(path, content, **more):
        api.call("PUT", "/profiles/files/files", {"path": str(path), "content": content, **more})

    def use(status=200):
        return far.call("/run", "files", status, command="true")

    put("/home/sandbox/.config/tool/token", "first")
    put(home / "edited", "first", mode="644")
    use()
    token = home / ".config/tool/token"
    assert [(path.read_text(), path.stat().st_mode & 0o777) for path in (token, home / "edited")] == [
        ("first", 0o600), ("first", 0o644)]

    (home / "edited").write_text("changed there")
    api.call("DELETE", "/profiles/files/files", {"path": str(home / "edited")})
    put("/home/sandbox/.config/tool/token", "second")
    put(home / "taken", "ours")
    assert f"{home}/taken of its own" in use(409)["error"]
    api.call("DELETE", "/profiles/files/files", {"path": str(home / "taken")})
    use()
    assert [path.read_text() for path in (token, home / "edited", home / "taken")] == [
        "second", "changed there", "theirs"]

    api.call("DELETE", "/profiles/files")
    wait_for(lambda: not token.exists(), "the profile's file to be deleted")


@both
def test_a_profile_deleted_while_its_server_is_off_is_cleared_later(far, kind):
    profile = f"late-{kind}"
    far.call("/run", kind, command="true")
    far.api.call("POST", "/profiles", {"id": profile, "server": kind, "image": "node:24-trixie-slim",
                                       "network": "offline"}, status=201)
    far.api.call("PUT", f"/profiles/{profile}/files", {"path": f"/home/sandbox/{profile}", "content": "ours"})
    far.call("/run", profile, command="true")

    def remains():
        label = f"label=io.github.skerry.command.profile={profile}"
        return (docker("ps", "-aq", "--filter", label) or docker("volume", "ls", "-q", "--filter", label)
                or (far.remote.home / profile).exists())

    far.remote.stop()
    wait_for(lambda: far.api.call("GET", f"/servers/{kind}")["state"] != "online", "Skerry to notice")
    far.api.call("DELETE", f"/profiles/{profile}")
    far.service.stop()
    assert remains()
    far.remote.start()
    far.service.start()
    far.call("/run", kind, command="true")
    wait_for(lambda: not remains(), "what the profile left to go")
