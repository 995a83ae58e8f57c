"""The main job from end to end: the real window, engine, keyring and OpenCode. Only the model is scripted."""
import contextlib
import glob
import os
import re
import sqlite3
import subprocess
import sys
from pathlib import Path

from support.api import Api
from support.world import docker, inspect, wait_for
from wizard.form import Form

PROMPT = "write hello.txt hi"


def stream_holds(command, needle):
    """Whether a command's output, which may be huge, has @needle in it."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        found, tail, size = False, b"", 0
        while chunk := process.stdout.read(1 << 22):
            found = found or needle in tail + chunk
            tail, size = chunk[-len(needle):], size + len(chunk)
    assert process.returncode == 0 and size > 0, command
    return found


def read_memory(pid):
    """On a rootless engine the process has another uid, and only root of its user namespace can read it."""
    is_ours = os.readlink(f"/proc/{pid}/ns/user") == os.readlink("/proc/self/ns/user")
    script = Path(__file__).with_name("written-memory.py")
    done = subprocess.run([*([] if is_ours else ["nsenter", "--user", "--target", pid]), sys.executable, script, pid],
                          capture_output=True)
    assert done.returncode == 0 or not Path(f"/proc/{pid}/cmdline").read_text(), done.stderr
    return done.stdout


def processes_of(container):
    """Its processes as the host numbers them."""
    namespace = docker("exec", container, "readlink", "/proc/self/ns/pid")
    for link in glob.glob("/proc/[0-9]*/ns/pid"):
        with contextlib.suppress(OSError):
            if os.readlink(link) == namespace:
                yield link.split("/")[2]


def assert_nowhere(world, container, key):
    details = inspect(container)
    for command in (["inspect", container, details["Image"]], ["history", "--no-trunc", details["Image"]],
                    ["export", container], ["cp", f"{container}:/home/sandbox", "-"],
                    ["exec", container, "sh", "-c", "exec 2>&1; tar -c /tmp /dev/shm /run; cat /proc/*/environ; :"]):
        assert not stream_holds(["docker", *command], key), command
    logs = subprocess.run(["docker", "logs", container], capture_output=True, check=True)
    assert key not in logs.stdout + logs.stderr and key.decode() not in world.log()

    assert (world.state / "skerry.db").exists()
    for path in world.root.rglob("*"):
        assert not path.is_file() or key not in path.read_bytes(), path

    saw_prompt = False
    for pid in processes_of(container):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # It ended meanwhile.
            memory = read_memory(pid)
            has_key = key in memory
            assert not has_key, Path(f"/proc/{pid}/cmdline").read_text()
            saw_prompt = saw_prompt or PROMPT.encode() in memory
    assert saw_prompt, "the search did not reach the agent's memory"


def keyring_owners():
    found = subprocess.run(["secret-tool", "search", "--all", "application", "skerry"], capture_output=True, text=True)
    return re.findall(r"attribute\.owner = (.*)", found.stdout + found.stderr)


def test_main_job(world, model):
    key = model.key.encode()
    project = world.project("Mon projet, v2: café")
    api = Api(world)

    with Form(world) as window:
        window.begin("~/" + project.name)
        window.add_scripted(model)
        window.click("Create", "button")
        window.built()

        window.click("Chat", "tab")
        window.absent("Connecting to OpenCode server…", timeout=300)
        window.click(window.fill("Message", PROMPT))
        window.control("Send", "button")
        window.press("Return")
        window.find(re.compile("Wrote file successfully"), timeout=300)

        written = project / "hello.txt"
        assert written.read_text() == "hi\n" and written.stat().st_uid == os.getuid()
        assert sorted(path.name for path in project.iterdir()) == ["hello.txt"]
        assert {request["headers"]["authorization"] for request in model.requests()} == {f"Bearer {model.key}"}

        [container] = world.made("container")
        assert_nowhere(world, container, key)
        sandbox = api.info(container)
        assert sorted(keyring_owners()) == sorted([sandbox["sandboxId"], "saved"])
        window.quit()

    with Form(world) as window:
        window.click(sandbox["name"], "list item")
        window.click("Chat", "tab")
        window.find(re.compile("Wrote file successfully"), timeout=300)
        window.click(window.fill("Message", "say the key came back"))
        window.control("Send", "button")
        window.press("Return")
        window.find("the key came back", timeout=300)

        window.act("Delete Sandbox…")
        window.click("Delete", "button")
        window.gone(sandbox["name"], "list item")
        wait_for(lambda: not any(world.made(kind) for kind in ("container", "volume", "network")), "nothing to be left")
        wait_for(lambda: keyring_owners() == ["saved"], "its key to go")
        assert api.request("GET", f"/sandboxes/{container}")[0] == 404
        window.quit()

    with contextlib.closing(sqlite3.connect(world.state / "skerry.db")) as database:
        assert sandbox["sandboxId"] not in "".join(database.iterdump())
    # Only its history stays, so that what it wrote can still be undone.
    assert [path.parent.name for path in world.state.rglob(f"*{sandbox['sandboxId']}*")] == ["checkpoints"]
    assert written.read_text() == "hi\n"
