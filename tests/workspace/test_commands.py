"""Commands, jobs and MCP calls on a private copy: what comes out, what can be undone, and when the copy goes."""
import functools
import json
import os
import shutil
import signal
import sqlite3
import subprocess

import pytest

from support.api import Service
from support.box import make_box
from support.mcp import MODULES, Client
from support.world import docker, wait_for

DAY = 24 * 60 * 60
TOKEN = "correct-horse-battery"
FILES = {"app.js": "one\n", "data/rows.csv": "1,2\n", ".gitignore": "data/\n", ".env": "KEY=real\n"}


@pytest.fixture(scope="module")
def service(shared_world):
    with Service(shared_world) as made:
        yield made


@pytest.fixture(scope="module")
def new_box(service):
    return functools.partial(make_box, service)


@pytest.fixture(scope="module")
def box(new_box):
    return new_box(FILES, variables=[{"name": "TOKEN", "value": TOKEN}])


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def succeed(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


def write_later(box, name):
    """Leaves a process behind that writes a file once it is told to."""
    box.sh(f"(until [ -e /tmp/{name} ]; do sleep 0.1; done; echo late >{name}; rm /tmp/{name}) >/dev/null 2>&1 &")

    def write():
        docker("exec", box.container(), "sh", "-c", f"touch /tmp/{name}; while [ -e /tmp/{name} ]; do sleep 0.1; done")

    return write


@pytest.mark.parametrize("door", ["run", "job", "mcp"])
def test_removing_everything_is_undone(box, door):
    before = contents(box.project)
    if door == "run":
        succeed(box.run("--", "sh", "-c", "rm -rf ./*"))
    elif door == "job":
        assert box.ended(box.start("rm -rf ./*"))["status"] == "succeeded"
    else:
        with Client(box.world, box.project) as client:
            client.call(f"run_{box.profile}", command="rm -rf ./*")
    assert sorted(contents(box.project)) == [".env", ".gitignore"]

    succeed(box.cli("undo"))
    assert contents(box.project) == before
    assert box.sh("cat app.js data/rows.csv .env") == "one\n1,2"


def test_a_turn_is_named_after_its_command_and_shows_no_secret(box):
    box.sh(f"echo {TOKEN} >leak")
    assert "echo [secret:TOKEN] >leak" in succeed(box.cli("checkpoints"))
    assert "+[secret:TOKEN]" in succeed(box.cli("diff"))
    box.post("/write-file", path="leak", content="other")
    assert "Write leak" in succeed(box.cli("checkpoints"))
    for expected in f"{TOKEN}\n", None:
        succeed(box.cli("undo"))
        assert contents(box.project).get("leak") == (expected and expected.encode())


def test_files_are_out_after_a_time_limit_and_after_ctrl_c(box):
    script = "trap 'echo last >ended; exit' TERM; echo up; sleep 600 & wait"
    assert box.run("--timeout", "1", "--", "sh", "-c", script).returncode == 124
    (box.project / "ended").unlink()

    running = box.spawn(script)
    assert running.stdout.readline() == b"up\n"
    running.send_signal(signal.SIGTERM)
    assert running.wait(60) == 143
    (box.project / "ended").unlink()


def test_what_waits_is_said_at_every_door_and_only_the_user_can_answer(new_box):
    box = new_box({"notes": "one\n"})
    done = box.run("--", "sh", "-c", "echo 'curl example.org' >.envrc")
    assert done.returncode == 0 and "1 file that this computer would run" in done.stderr.decode()
    assert b"skerry review" in done.stderr
    assert box.post("/run", command="true")["held"] == 1
    job = box.start("true")
    assert box.ended(job)["held"] == 1 and "skerry review" in box.cli("jobs", "show", job).stderr

    (box.project / ".env").write_text("KEY=real\n")
    with Client(box.world, box.project, "--profile", box.profile) as client:
        assert "skerry undo" in client.tools()[f"run_{box.profile}"]["description"]
        told = client.call(f"run_{box.profile}", command="cat .env", letIn=[".env"], sharedFolders=["."])
        assert "real" not in told and "Only the user can accept them" in told
        assert "Only the user" in client.call("write_file", path=".envrc", content="other")
    assert not (box.project / ".envrc").exists()


def test_a_conflict_is_said_and_the_users_version_stays(new_box, service):
    box = new_box()
    write = write_later(box, "both")
    service.stop()
    write()
    (box.project / "both").write_text("mine\n")
    service.start()
    done = box.run("cat", "both")
    assert (done.stdout, (box.project / "both").read_text()) == (b"mine\n", "mine\n")
    assert b"both changed 1 file" in done.stderr and b"skerry review" in done.stderr


def test_changes_that_cannot_come_out_fail_the_command_and_come_later(new_box):
    box = new_box({"file": ""})
    running = box.spawn("echo up; read -r line; echo made >made", stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    assert running.stdout.readline() == b"up\n"
    away = box.project.rename(box.project.with_name("away"))
    told = running.communicate(b"go\n", timeout=60)[1].decode()
    assert running.returncode == 125 and "could not come out" in told and "skerry run -- true" in told

    box.api.call("DELETE", box.route)
    wait_for(lambda: box.parts() == [] and len(box.parts("volume")) == 1, "all but the copy to go")
    away.rename(box.project)
    box.api.call("POST", "/profiles", {"id": box.profile, "network": "offline"}, 201)
    succeed(box.run("true"))
    assert (box.project / "made").read_text() == "made\n"


def test_npm_test_works_at_once_in_an_installed_project(new_box):
    box = new_box({".git/HEAD": "ref: refs/heads/main\n", "web/package.json": '{"scripts": {"test": "check"}}',
                   "node_modules/check/check.js": "#!/usr/bin/env node\nconsole.log('passed in ' + process.cwd())\n"})
    (box.project / "node_modules/check/check.js").chmod(0o755)
    (box.project / "node_modules/.bin").mkdir()
    (box.project / "node_modules/.bin/check").symlink_to("../check/check.js")
    done = subprocess.run(box.command("--", "npm", "test"), env=box.world.env, cwd=box.project / "web", input=b"",
                          capture_output=True)
    assert b"passed in /workspace/web\n" in succeed(done)

    installed = contents(box.project / "node_modules")
    box.sh("rm -r node_modules; mkdir node_modules; touch node_modules/theirs")
    box.edit(memory="1")
    assert box.sh("ls node_modules") == "theirs"
    assert contents(box.project / "node_modules") == installed


def test_pnpm_install_works_and_leaves_only_its_lock_file(new_box):
    box = new_box({"package.json": '{"dependencies": {"answer": "file:answer"}}',
                   "answer/package.json": '{"name": "answer", "version": "1.0.0"}',
                   "answer/index.js": "console.log(42)"})
    tools = shutil.copytree(MODULES / "pnpm", box.world.home / "pnpm")
    # The user has installed already, with a store that the sandbox does not have.
    subprocess.run(["node", tools / "bin/pnpm.cjs", "install", "--offline"], env=box.world.env, cwd=box.project,
                   check=True, capture_output=True)
    (box.project / "pnpm-lock.yaml").unlink()
    installed = contents(box.project / "node_modules")

    done = box.run("--share", tools, "--", "node", "/shared/pnpm/bin/pnpm.cjs", "install", "--offline")
    assert done.returncode == 0, done.stdout
    box.sh("node /shared/pnpm/bin/pnpm.cjs add --offline again@file:answer")
    assert box.sh("node -e 'require(\"again\")'") == "42"
    assert sorted(os.listdir(box.project)) == ["answer", "node_modules", "package.json", "pnpm-lock.yaml"]
    assert contents(box.project / "node_modules") == installed


def test_a_large_project_is_refused_until_the_user_chooses(new_box):
    box = new_box({"app.js": "one\n", "data/set": ""})
    os.truncate(box.project / "data/set", 6 * 10**9)
    done = box.run("touch", "ran")
    assert done.returncode != 0 and not (box.project / "ran").exists()
    assert all(word in done.stderr.decode() for word in ("“data”", "--copy", "--share", "--leave-out"))

    assert succeed(box.run("--leave-out", "data", "--", "sh", "-c", "ls; touch ~/mark")) == b"app.js\n"
    assert box.sh("ls") == "app.js"
    assert succeed(box.run("--share", "data", "--", "stat", "-c", "%s", "data/set")) == b"6000000000\n"
    assert box.sh("rm data/set 2>/dev/null || ls ~") == "mark"
    assert box.api.call("GET", "/projects/choices", {"project": box.project}) == {
        "hiddenFiles": {}, "letIn": [], "copy": [], "leaveOut": [],
        "sharedFolders": [{"path": "data", "writable": False}]}
    assert (box.project / "data/set").stat().st_size == 6 * 10**9


def test_choices_of_profile_and_project_hold_at_once(new_box):
    box = new_box({"a.txt": "a\n", "private/b": "b\n", ".env": "KEY=real\n"}, hiddenFiles={"private": ""})
    assert box.sh("cat a.txt private/b .env 2>/dev/null || true") == "a"
    job = box.start("while [ -s a.txt ]; do sleep 0.1; done")
    container = box.container()
    box.api.call("PATCH", "/projects/choices", {"project": box.project, "hiddenFiles": {"*.txt": ""}})
    assert box.ended(job)["status"] == "succeeded"
    assert succeed(box.run("--let-in", ".env", "--", "cat", "a.txt", ".env")) == b"KEY=real\n"
    assert succeed(box.run("--reset-choices", "--", "cat", "a.txt", ".env")) == b"a\n"
    assert (box.container(), (box.project / "a.txt").read_text()) == (container, "a\n")

    for options, cause in (["--hide", "../x"], b"inside the project"), (["--share", "~"], b"home folder"):
        done = box.run(*options, "true")
        assert done.returncode == 2 and cause in done.stderr
    (box.world.home / "link").symlink_to(box.project / "private")
    box.edit(sharedFolders=["~/link"])
    assert "through a link" in box.post("/run", 400, command="true")["error"]


def test_the_project_itself_can_be_shared_and_copied_again(new_box):
    box = new_box(FILES)
    box.sh("echo two >app.js")
    assert succeed(box.run("--share-writable", ".", "--", "sh", "-c", "cat .env; rm app.js")) == b"KEY=real\n"
    assert succeed(box.run("--reset-choices", "--", "sh", "-c", "cat .env; ls")) == b"data\n"
    assert sorted(contents(box.project)) == [".env", ".gitignore", "data/rows.csv"]


@pytest.mark.parametrize("fate", ["running", "stop", "rm"])
def test_what_was_written_without_skerry_comes_out_with_the_next(box, service, fate):
    write = write_later(box, fate)
    service.kill()
    write()
    if fate != "running":
        docker(fate, *(["-f"] if fate == "rm" else ["-t", "0"]), box.container())
    service.start()
    wait_for((box.project / fate).exists, "the file to come out")
    assert box.sh(f"cat {fate}; rm {fate}") == "late"


def test_a_job_that_ended_without_skerry_is_undone_as_one(box, service):
    before = contents(box.project)
    job = box.start("echo two >app.js; echo up; until [ -e /tmp/go ]; do sleep 0.1; done; rm -r data /tmp/go")
    wait_for(lambda: (box.project / "app.js").read_text() == "two\n", "the job's first change")
    service.stop()
    docker("exec", box.container(), "sh", "-c", "touch /tmp/go; while [ -e /tmp/go ]; do sleep 0.1; done")
    service.start()
    assert box.ended(job)["status"] == "succeeded" and not (box.project / "data").exists()
    succeed(box.cli("undo"))
    assert contents(box.project) == before


def test_copies_go_with_their_folder_or_after_30_days_but_not_with_changes(new_box, service):
    deleted, unused, unmounted, unsent = boxes = [new_box(FILES) for _ in range(4)]
    for each in deleted, unused, unmounted:
        each.sh("rm app.js")
    write = write_later(unsent, "late")
    shutil.rmtree(deleted.project)
    service.stop()
    write()
    shutil.rmtree(unsent.project)
    shutil.rmtree(unmounted.project)
    docker("stop", "-t", "0", *(each.container() for each in boxes))

    database = sqlite3.connect(service.world.state / "skerry.db")
    with database:
        for key, body in database.execute("SELECT id, body FROM records WHERE kind = 'command-copy'").fetchall():
            record = json.loads(body)
            record["used"] -= {unused.profile: 31 * DAY, unmounted.profile: 29 * DAY}.get(record["profile"], 0)
            if record["profile"] == unmounted.profile:
                record["fileSystem"] = "id of another disk"
            database.execute("UPDATE records SET body = ? WHERE kind = 'command-copy' AND id = ?",
                             (json.dumps(record), key))
    database.close()
    service.start()
    wait_for(lambda: [len(each.parts() + each.parts("volume")) for each in boxes] == [0, 0, 3, 1], "the copies to go")

    succeed(unused.cli("undo"))
    assert (unused.project / "app.js").read_text() == "one\n"
    refusal = service.api.call("DELETE", "/command-containers", status=409)["error"]
    [volume] = service.world.made("volume")
    assert str(unsent.project) in refusal and volume in refusal
