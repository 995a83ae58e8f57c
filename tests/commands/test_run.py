"""`skerry run` and POST /run in one warm sandbox."""
import hashlib
import json
import os
import random
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.world import docker, inspect, wait_for

TOKEN = "tok-0123456789abcdef"
KEY = "first line of the key file\nshort\n"
# Children in the command's group, in a session of their own, and without a parent.
FAMILY = "trap '' TERM; sleep 9871 & setsid sleep 9872 & (setsid sleep 9873 &); echo up; wait"


@pytest.fixture(scope="module")
def box(new_box):
    variables = [{"name": "TOKEN", "value": TOKEN}, {"name": "PLAIN", "value": "it's $plain", "sensitive": False}]
    return new_box({"hello": "from the host\n", ".env": "A=hidden\n", ".git/config": "", "node_modules/x": ""},
                   variables=variables, files=[{"path": "/etc/app/key", "content": KEY}], memory="512 MB", cpus="1")


def test_streams_arguments_and_status_pass_through(box):
    done = box.run("--", "sh", "-c", 'pwd; cat hello -; printf "<%s>" "$@" >&2; exit 7', "sh", "a b", "", "--json",
                   "--", input=b"typed")
    assert (done.returncode, done.stdout) == (7, b"/workspace\nfrom the host\ntyped")
    assert done.stderr == b"<a b><><--json><-->"
    assert box.run("echo", "-n", "--", "x").stdout == b"-- x"
    assert box.run("cat", preexec_fn=lambda: os.close(0)).returncode == 0
    assert box.run("--", "no-such-program").returncode == 127
    assert box.run("--", "sh", "-c", "kill -KILL $$").returncode == 137
    assert json.loads(box.run("--json", "--", "echo", "hi").stdout)["output"] == "hi\n"


def test_one_file_for_output_and_errors_keeps_their_order(box):
    done = box.run("--", "sh", "-c", "for n in $(seq 100); do echo $n; echo $n >&2; done", capture_output=False,
                   stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.stdout.split() == [str(n).encode() for n in range(1, 101) for _ in range(2)]


def test_binary_data_comes_back_whole(box):
    data = random.Random(1).randbytes(8 << 20)
    assert hashlib.sha256(box.run("--", "cat", input=data).stdout).digest() == hashlib.sha256(data).digest()
    assert box.run("--", "head", "-c", "3", input=data).stdout == data[:3]


def test_a_reader_that_waits_holds_the_command_back_and_one_that_leaves_ends_it(box):
    process = box.spawn("echo $$; exec yes 9874")
    pid = int(process.stdout.readline())
    counts = [None]

    def stalls():
        counts.append(int(box.sh(f"sleep 0.2; sed -n 's/^wchar: //p' /proc/{pid}/io")))
        return counts[-1] == counts[-2]

    wait_for(stalls, "the command to stall")
    assert counts[-1] < 4 << 20
    process.stdout.close()
    assert process.wait(60) == -signal.SIGPIPE
    wait_for(lambda: "9874" not in box.processes(), "the command to end")


@pytest.mark.parametrize("number, status", [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_signal_ends_the_whole_tree(box, number, status):
    process = box.spawn(FAMILY)
    assert process.stdout.readline() == b"up\n"
    wait_for(lambda: box.processes().count("sleep 987") >= 6, "all three children")
    process.send_signal(number)
    assert process.wait(60) == status
    if number == signal.SIGKILL:
        wait_for(lambda: "sleep 987" not in box.processes(), "the tree to end")
    assert "sleep 987" not in box.processes()


def test_the_time_limit_ends_the_whole_tree_after_a_notice(box):
    done = box.run("--timeout", "1", "--", "sh", "-c", FAMILY)
    assert (done.returncode, done.stdout) == (124, b"up\n") and b"time limit" in done.stderr
    assert "sleep 987" not in box.processes()

    box.edit(timeLimit="1")
    reply = box.post("/run", command="trap 'echo tidied; exit' TERM; sleep 9871 & wait")
    assert (reply["exitCode"], reply["timedOut"], reply["output"]) == (124, True, "tidied\n")
    assert box.sh("sleep 1.2; echo slept", timeout=0) == "slept"
    box.edit(timeLimit="")


def test_what_is_installed_or_left_running_stays(box):
    container = box.container()
    box.sh("mkdir -p ~/.local/bin; printf '#!/bin/sh\\necho tool' >~/.local/bin/tool; chmod +x ~/.local/bin/tool;"
           "sleep 5551 >/dev/null 2>&1 &")
    assert box.run("tool").stdout == b"tool\n"
    assert "sleep 5551" in box.processes() and box.container() == container


def test_it_is_hardened_and_is_no_agent_sandbox(box):
    assert box.sh("id -u; echo made >made; cat .env; ls /sys/class/net").split() == [
        str(os.getuid()), "lo"]
    assert (box.project / "made").stat().st_uid == os.getuid()
    assert box.sh("grep -E 'CapBnd|NoNewPrivs' /proc/self/status").split()[1::2] == ["0" * 16, "1"]
    box.sh("mkdir -p .git; echo x >.git/config")
    assert (box.project / ".git/config").read_text() == ""

    container = inspect(box.container())
    assert container["HostConfig"]["Memory"] == 512 << 20
    assert not [mount for mount in container["Mounts"] if mount["Source"].startswith(str(box.project))]
    assert not [label for label in container["Config"]["Labels"] if label.startswith("sandobox")]
    assert box.api.own() == []


def test_secrets_are_there_but_never_shown(box):
    assert box.sh('echo "$PLAIN" ${#TOKEN} $TOKEN; stat -c %a /etc/app/key') == "it's $plain 20 [secret:TOKEN]\n600"
    done = box.run("--", "sh", "-c", 'printf %s "${TOKEN%-*}"; sleep 0.2; echo "-${TOKEN#*-}"; cat /etc/app/key >&2')
    assert done.stdout == b"[secret:TOKEN]\n"
    assert b"[secret:" in done.stderr and b"short" not in done.stderr and b"first" not in done.stderr
    assert box.run("--", "printf", "tok-01").stdout == b"tok-01"
    assert TOKEN not in json.dumps(inspect(box.container()))


def test_output_is_bounded_with_its_start_and_end(box):
    assert box.post("/run", command="printf 0123456789", maxOutput=10)["output"] == "0123456789"
    reply = box.post("/run", command="printf 0123456789x", maxOutput=10)
    assert (reply["output"], reply["omitted"]) == ("01234\n[1 bytes omitted]\n6789x", 1)
    reply = box.post("/run", command="seq 1000000", maxOutput=2 << 20)
    assert reply["omitted"] == 6888896 - (2 << 20) and reply["output"].endswith("\n1000000\n")
    assert box.sh("cat; printf '\\377\\0'", input="é ") == "é \ufffd\ufffd"


def test_files_are_read_and_written_inside(box):
    box.post("/write-file", path="new/-folder/a b", content="één\n")
    box.post("/write-file", path="/tmp/empty", content="")
    assert (box.project / "new/-folder/a b").read_text() == "één\n"
    assert box.post("/read-file", path="/workspace/new/-folder/a b")["content"] == "één\n"
    assert box.post("/read-file", path="/tmp/empty")["content"] == ""
    assert "first" not in box.post("/read-file", path="/etc/app/key")["content"]
    assert "No such file" in box.post("/read-file", 400, path="missing")["error"]
    assert "directory" in box.post("/read-file", 400, path="new")["error"]
    assert "directory" in box.post("/write-file", 400, path="new", content="x")["error"]


def test_commands_run_side_by_side(box):
    waiting = [box.spawn(f"touch /tmp/n{n}; until [ $(ls /tmp/n? | wc -l) = 4 ]; do sleep 0.1; done; echo {n}")
               for n in range(4)]
    assert [process.communicate(timeout=120)[0] for process in waiting] == [b"0\n", b"1\n", b"2\n", b"3\n"]


def test_the_longest_command(box):
    longest = "x" * (128 * 1024 - 1)
    assert box.post("/run", argv=["true", longest])["exitCode"] == 0
    box.post("/run", 413, argv=["true", longest + "x"])
    rest = "x" * (255 * 1024 - len("true") - len(longest) - 3)
    assert box.post("/run", argv=["true", longest, rest])["exitCode"] == 0
    box.post("/run", 413, argv=["true", longest, rest + "x"])


@pytest.mark.parametrize("body, status, cause", [
    ({}, 400, "command"),
    ({"argv": []}, 400, "command"),
    ({"argv": ["echo", 1]}, 400, "argv"),
    ({"argv": ["true"], "command": "true"}, 400, "not both"),
    ({"command": "true", "timeout": -1}, 400, "timeout"),
    ({"command": "true", "maxOutput": (2 << 20) + 1}, 400, "maxOutput"),
    ({"command": "true", "attach": True}, 400, "sockets"),
    ({"command": "true", "project": None}, 400, "project"),
    ({"command": "true", "project": "/no/such/folder"}, 400, "/no/such/folder"),
    ({"command": "true", "project": "/"}, 400, "whole computer"),
    ({"command": "true", "project": "~"}, 400, "home"),
    ({"command": "true", "profile": "nope"}, 404, "nope"),
])
def test_refusals(box, body, status, cause):
    assert cause in box.post("/run", status, **body)["error"]


def test_the_command_line_tells_its_own_failures_apart(box):
    assert box.cli("run").returncode == 2
    assert box.cli("run", "--timeout", "soon", "true").returncode == 2
    assert box.cli("run", "--profile", "nope", "true").returncode == 125
    assert box.cli("profiles", "--quiet").stdout.split() == ["general", box.profile]
    box.edit(enabled=False)
    done = box.run("true")
    assert done.returncode == 125 and b"turned off" in done.stderr and b"--replace" not in done.stderr
    box.edit(enabled=True)


def test_the_api_takes_a_folder_to_start_in(box):
    (box.project / "web/src").mkdir(parents=True)
    assert [box.sh("pwd", cwd=cwd) for cwd in ("web", "/workspace/web/src", "/tmp", "")] == [
        "/workspace/web", "/workspace/web/src", "/tmp", "/workspace"]
    for cwd in "missing", "hello", "-":
        reply = box.post("/run", command="echo ran", cwd=cwd)
        assert reply["exitCode"] == 125
        assert reply["output"] == f"skerry: The sandbox has no folder “{cwd}” to start in.\n"
    box.post("/run", 400, command="true", cwd=["web"])
    box.post("/run", 413, command="true", cwd="x" * 200_000)

    assert box.api.call("GET", "/project", {"project": box.project / "web/.."}) == {"project": str(box.project)}
    box.api.call("GET", "/project", {"project": box.world.home}, 400)


def test_running_out_of_memory_is_named(box):
    hog = "echo 1000 >/proc/self/oom_score_adj; exec dd if=/dev/zero of=/dev/null bs=1G count=1"
    done = box.run("--", "sh", "-c", hog)
    assert done.returncode == 137 and b"ran out of memory. Its limit is 512 MiB" in done.stderr
    assert box.run("--", "false").stderr == b""

    assert "ran out of memory" in box.ended(box.start(hog))["output"]


def test_more_commands_than_the_link_has_streams_all_run(box):
    """Each waits for the test, so they cannot make room for one another by ending early."""
    count = 200
    command = "echo >>/tmp/crowd; until [ -e /tmp/crowd-go ]; do sleep 1; done; echo done"
    box.sh("true")
    container = box.container()
    with ThreadPoolExecutor(count) as pool:
        replies = [pool.submit(box.post, "/run", command=command) for _ in range(count)]
        try:
            wait_for(lambda: docker("exec", container, "sh", "-c", "wc -l </tmp/crowd", check=False) == "64",
                     "the first commands")
        finally:
            docker("exec", container, "touch", "/tmp/crowd-go")
        assert {(reply.result()["exitCode"], reply.result()["output"]) for reply in replies} == {(0, "done\n")}
