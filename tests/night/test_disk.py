"""Command sandboxes that fill the disk of their engine, which is one of the test's own."""
import subprocess

import pytest

from night.disks import MB, Disk, own_engine
from support.api import Service, skerry
from support.desktop import Desktop
from support.sshd import Sshd
from support.world import SKERRY, docker, wait_for

IMAGE = "node:24-trixie-slim"
# It has a reserve of 2000 MB, and blames nobody for less than 125 MB.
SIZE, NEARLY_FULL = 9000, 2100
STEADILY = "while dd if=/dev/zero bs=8M count=1 status=none >>~/big; do sleep 0.05; done"
# The kernel counts none of this as written.
UNSEEN = "n=0; while n=$((n + 1)); fallocate -l 8M /tmp/big$n; do sleep 0.1; done"


class Rig:
    def __init__(self, world, disk, engine, remote, service):
        self.world, self.disk, self.engine, self.remote = world, disk, engine, remote
        self.service, self.api = service, service.api
        self.project = world.project("writer")
        self.api.call("PATCH", "/profiles/general", {"image": IMAGE, "network": "offline"})
        self.neighbour = self.start("while :; do date >~/tick; sleep 0.2; done", project=world.project("neighbour"))

    def start(self, command, **body):
        return self.api.call("POST", "/jobs", {"project": self.project, "command": command, **body}, status=201)["id"]

    def run(self, command):
        return skerry(self.world, "run", "--", "sh", "-c", command, cwd=self.project)

    def pause(self):
        [pause] = wait_for(lambda: self.api.call("GET", "/paused"), "a pause")
        assert self.disk.free() > 100 * MB
        return pause

    def paused_projects(self):
        return docker("-H", self.engine, "ps", "--filter=status=paused", "--format={{.Labels}}")

    def assert_only_the_writer_is_paused(self):
        assert self.pause()["project"] == str(self.project)
        wait_for(lambda: "neighbour" not in self.paused_projects(), "the neighbour to run")
        assert "writer" in self.paused_projects()

    def status(self, job):
        return self.api.call("GET", f"/jobs/{job}")["status"]

    def cancel(self, job):
        self.api.call("POST", f"/jobs/{job}/cancel")
        wait_for(lambda: self.status(job) == "cancelled", "the job to be cancelled")


@pytest.fixture(scope="module")
def shared_rig(shared_world):
    with (Disk(shared_world.root / "disk", SIZE) as disk,
          own_engine(shared_world, disk.folder / "engine", IMAGE) as engine,
          Sshd(shared_world, engine=engine) as remote, Service(shared_world, {"DOCKER_HOST": engine}) as service):
        yield Rig(shared_world, disk, engine, remote, service)


@pytest.fixture
def rig(shared_rig):
    shared_rig.disk.leave(6000)
    done = shared_rig.run("rm -f ~/big /tmp/big*")
    assert done.returncode == 0, done.stderr
    shared_rig.disk.leave(NEARLY_FULL)
    yield shared_rig
    assert shared_rig.api.call("GET", "/paused") == []
    assert shared_rig.status(shared_rig.neighbour) == "running"


def test_a_writer_at_full_speed_is_paused_and_its_run_is_told_the_way_on(rig):
    with subprocess.Popen([SKERRY, "run", "--", "dd", "if=/dev/zero", "of=/tmp/big", "bs=1M"], env=rig.world.env,
                          cwd=rig.project, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as waiting:
        told = waiting.stderr.readline()
        name = rig.pause()["id"]
        assert f"General in writer is paused. It was filling the disk that holds {rig.disk.folder}/engine" in told
        assert f"skerry paused --resume {name}" in told
        rig.assert_only_the_writer_is_paused()
        assert "is paused" in skerry(rig.world, "paused").stdout

        refused = rig.run("true")
        assert refused.returncode == 125 and refused.stderr == told
        assert skerry(rig.world, "paused", "--stop", name).returncode == 0
        assert waiting.wait(90) != 0
    assert rig.run("test -s /tmp/big").returncode == 0


def test_a_pause_outlives_skerry_comes_back_after_a_resume_and_lets_a_job_be_cancelled(rig):
    job = rig.start(STEADILY)
    first = rig.pause()
    rig.service.restart()
    assert "is paused" in rig.run("true").stderr
    assert rig.api.call("GET", "/paused") == [first]

    rig.api.call("POST", f"/paused/{first['id']}/resume")
    assert rig.pause()["freeBytes"] < first["freeBytes"]
    rig.assert_only_the_writer_is_paused()
    rig.cancel(job)
    wait_for(lambda: not rig.api.call("GET", "/paused"), "the pause to end")


def test_a_writer_that_no_count_shows_is_found_by_trial(rig):
    with Desktop() as desktop:
        rig.start(UNSEEN)
        rig.assert_only_the_writer_is_paused()
        desktop.press(desktop.find("The sandbox of General in writer is paused"), "Stop")
        wait_for(lambda: not desktop.shown, "the notification to go")


def test_the_users_own_download_pauses_nobody(rig):
    subprocess.run(["sh", "-ec", "for n in $(seq 50); do dd if=/dev/zero bs=8M count=1 status=none; sleep 0.05; done "
                    ">download"], cwd=rig.disk.folder, check=True)
    assert rig.disk.free() < (NEARLY_FULL - 3 * 125) * MB
    assert rig.api.call("GET", "/paused") == []
    (rig.disk.folder / "download").unlink()


def test_on_a_server_whose_storage_is_closed_to_the_user(rig):
    rig.remote.add(rig.api, "far")
    rig.remote.project("skerry")
    rig.api.call("POST", "/profiles", {"id": "far", "name": "Far", "server": "far", "image": IMAGE,
                                       "network": "offline"}, status=201)
    job = rig.start(STEADILY, profile="far")
    # This computer is the server, so its own monitor may try the neighbour, but must let it go.
    assert rig.pause()["server"] == "far"
    rig.cancel(job)
    wait_for(lambda: not rig.api.call("GET", "/paused"), "the pause to end")
