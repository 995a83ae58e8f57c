"""How command containers are made, replaced, stopped and removed."""
import io
import shutil
import subprocess
import tarfile
import uuid

import pytest

from support.terminal import Terminal
from support.world import docker, inspect, wait_for


@pytest.fixture(scope="module")
def bare_image():
    """Nothing but /bin/sh: no /etc, no /tmp, no libraries and no other program."""
    name = f"localhost/skerry-test-bare:{uuid.uuid4().hex[:8]}"
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", dereference=True) as tar:
        tar.add(shutil.which("busybox"), "bin/sh")
    subprocess.run(["docker", "import", "-", name], input=archive.getvalue(), capture_output=True, check=True)
    yield name
    docker("rmi", "-f", name, check=False)


def test_an_image_with_only_a_shell(new_box, bare_image):
    box = new_box(image=bare_image, network="guarded", variables=[{"name": "A", "value": "b", "sensitive": False}])
    assert box.sh('read -r line; echo "$line $A $HOME"', input="a\n") == "a b /home/sandbox"
    box.post("/write-file", path="/home/sandbox/a/b", content="text")
    assert box.post("/read-file", path="/home/sandbox/a/b")["content"] == "text"
    assert box.ended(box.start("echo done"))["output"] == "done\n"
    box.api.call("DELETE", box.route)
    wait_for(lambda: box.parts() == box.parts("volume") == [], "the deleted profile's parts to go")


def test_general_runs_each_project_in_its_own_container_on_a_guarded_network(new_box):
    one, other = new_box(profile="general"), new_box(profile="general")
    assert one.sh("touch ~/mark; ls /sys/class/net") == "lo"
    assert other.cli("run", "--", "ls", "/home/sandbox").stdout == ""
    assert other.cli("run", "--project", f"../{one.project.name}/", "ls", "/home/sandbox").stdout == "mark\n"
    containers = [inspect(container) for container in one.parts()]
    assert [container["Config"]["Image"].endswith("node:22-bookworm") for container in containers] == [True, True]
    assert containers[0]["HostConfig"]["Memory"] == 2 << 30
    assert one.parts("network") == []


def test_each_setting_of_the_container_replaces_it_and_no_other_does(new_box):
    box = new_box()
    box.sh("touch ~/mark")
    seen = [box.container()]
    box.edit(name="Renamed", instruction="Be brief.", lifetime="2h", timeLimit="500")
    assert (box.sh("ls ~"), box.container()) == ("mark", seen[0])

    for route, method, change in [
        (box.route, "PATCH", {"image": "debian:trixie-slim"}),
        (box.route, "PATCH", {"memory": "1"}),
        (box.route, "PATCH", {"cpus": "1.5"}),
        (box.route + "/variables", "PUT", {"name": "A", "value": "shared", "sensitive": False}),
        (box.route + "/files", "PUT", {"path": "/opt/file", "content": "file ", "sensitive": False}),
        ("/projects/variables", "PUT", {"project": box.project, "name": "A", "value": "own", "sensitive": False}),
    ]:
        box.api.call(method, route, change)
        assert box.sh("ls ~; touch ~/mark") == "", change
        assert box.container() not in seen
        seen.append(box.container())
    assert box.sh("cat /opt/file; echo $A") == "file own"

    for network in "open", "guarded":
        box.edit(network=network)
        assert box.sh("ls ~") == "mark"
        assert ("eth0" in box.sh("ls /sys/class/net")) == (network == "open") == bool(box.parts("network"))


def test_replacing_warns_first_if_jobs_would_be_lost(new_box, shared_world):
    box = new_box()
    job = box.start("echo before; sleep 600")
    box.await_output(job, "before")
    box.edit(memory="1")
    done = box.run("true")
    assert done.returncode == 125 and b"jobs" in done.stderr and b"--replace" in done.stderr

    with Terminal(shared_world) as terminal:
        for answer, status, job_status in ("n", 125, "running"), ("y", 0, "lost"):
            terminal.run(f"skerry run -p {box.profile} -C {box.project} true")
            terminal.expect(r"Replace it now\?")
            terminal.enter(answer)
            assert (terminal.status(), box.job(job)["status"]) == (status, job_status)
    assert box.job(job)["output"] == "before\n"

    job = box.start("sleep 600")
    box.edit(image="no-such-image:1")
    assert b"no-such-image" in box.run("--replace", "true").stderr
    assert box.job(job)["status"] == "running"
    box.edit(image="", memory="")
    assert (box.run("--replace", "true").returncode, box.job(job)["status"]) == (0, "lost")


def test_secrets_and_repositories_that_appear_later_need_no_new_container(new_box):
    box = new_box({".env": "A=1\n"})
    box.sh("true")
    container = box.container()
    (box.project / "saved").write_text("A=2\n")
    (box.project / "saved").replace(box.project / ".env")
    (box.project / ".env.local").write_text("B=3\n")
    (box.project / ".git").mkdir()
    assert box.sh("cat .env .env.local; mkdir -p .git/hooks; touch .git/hooks/pre-commit") == ""
    assert (list((box.project / ".git").iterdir()), box.container()) == ([], container)


def test_it_comes_back_whatever_was_done_to_it(new_box):
    box = new_box()
    box.sh("touch ~/mark")
    docker("stop", "-t", "1", box.container())
    assert box.sh("ls ~") == "mark"
    running = box.spawn("echo up; sleep 600", stderr=subprocess.PIPE)
    assert running.stdout.readline() == b"up\n"
    docker("rm", "-f", box.container())
    assert running.wait(60) in (125, 137)
    assert box.sh("echo back") == "back"


def test_an_idle_one_stops_and_a_busy_one_does_not(new_box, service):
    box = new_box(lifetime="1 s", network="open")
    assert box.ended(box.start("touch /tmp/mark; sleep 2.5"))["status"] == "succeeded"
    container = box.container()
    wait_for(lambda: not box.is_running(), "the idle container to stop")
    assert box.sh("ls /tmp/mark /sys/class/net/eth0/mtu | wc -l") == "2" and box.container() == container

    # Without Skerry too, and a job's result waits in the stopped container.
    job = box.start("until [ -e go ]; do sleep 0.1; done; echo finished | tee result")
    service.kill()
    box.touch_inside("go")
    wait_for(lambda: not box.is_running(), "the container to stop by itself")
    service.start()
    assert [box.ended(job)[field] for field in ("status", "output")] == ["succeeded", "finished\n"]
    assert (box.project / "result").read_text() == "finished\n"


def test_the_persistent_folder_is_only_erased_by_empty(new_box):
    box = new_box(persistent=True)
    box.sh("mkdir -p /persist/locked/in; echo kept >/persist/.file; chmod 0 /persist/locked")
    box.edit(persistent=False)
    assert box.sh("test -e /persist || echo off") == "off"
    box.api.call("DELETE", box.route)
    wait_for(lambda: box.parts() == [], "the container to go")
    box.api.call("POST", "/profiles", {"id": box.profile, "name": "Again", "network": "offline", "persistent": True,
                                       "persistentPath": "/data/cache"}, 201)
    assert box.sh("cat /data/cache/.file") == "kept"

    container = box.container()
    box.edit(enabled=False)
    box.api.call("DELETE", box.route + "/persistent")
    box.edit(enabled=True)
    assert box.sh("ls -A /data/cache; echo again >/data/cache/file") == "" and box.container() == container

    docker("rm", "-f", container)
    box.api.call("DELETE", box.route + "/persistent")
    assert box.sh("ls -A /data/cache") == ""


def test_prepare_image_with_packages_and_test(new_box):
    box = new_box(image="no-such-image:1")
    image = box.route + "/image"
    assert box.api.call("GET", image)["state"] == "none"
    assert "no-such-image" in box.api.call("POST", image, status=500)["error"]
    assert box.api.call("GET", image)["state"] == "failed" and "no-such-image" in box.api.call("GET", image)["detail"]

    box.edit(image="", packages="bc", enabled=False)
    assert box.api.call("GET", image)["state"] != "failed"
    box.api.call("POST", image)
    assert box.api.call("GET", image)["state"] == "ready"
    report = box.api.call("POST", box.route + "/test")["output"]
    assert "$ uname -a\nLinux" in report and "$ id\nuid=" in report and "$ node -v\nv" in report
    assert "$ python3 -V\n" in report
    wait_for(lambda: box.parts() == [], "the test's container to go")
    box.edit(enabled=True)
    assert box.sh("echo 6*7 | bc") == "42"


def test_a_start_clears_away_what_a_crash_left(new_box, service):
    box = new_box(network="open")
    box.sh("true")
    service.kill()
    docker("rm", "-f", box.container())
    assert box.parts("volume") and box.parts("network")
    service.start()
    wait_for(lambda: len(box.parts("volume")) == 1 and box.parts("network") == [], "all but the copy to go")

    box.spawn("true", stderr=subprocess.DEVNULL).stdout.close()
    wait_for(box.parts, "the container to be made")
    service.kill()
    service.start()
    assert box.sh("touch ~/mark; ls ~") == "mark"
    assert [len(box.parts(kind)) for kind in ("container", "volume", "network")] == [1, 2, 1]


def test_remove_sandbox_containers_takes_all_of_them_and_no_agent_sandbox(new_box, service, shared_world):
    box = new_box(persistent=True)
    job = box.start("echo kept >/persist/file; echo up; sleep 600")
    box.await_output(job, "up")
    agent = service.api.create("agent", shared_world.project("agent"), network="offline")
    service.api.call("DELETE", "/command-containers")
    assert all("persist" in name or agent["sandboxId"] in name for name in shared_world.made("volume"))
    assert shared_world.made("container") == [agent["containerId"]] and shared_world.made("network") == []
    assert box.job(job)["status"] == "lost"
    assert box.sh("cat /persist/file") == "kept"
