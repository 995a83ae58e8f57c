"""Nothing is removed because something could not be read, and all is back once it can be."""
import json
import shutil

import pytest

from support.api import TIMEOUT, Service
from support.sshd import Sshd
from support.world import docker, wait_for

LABEL = "io.github.skerry.command"
JOB = "echo before; until [ -e go ]; do sleep 0.2; done; echo after"


class Core:
    """A core with an administrator's file."""

    def __init__(self, world, **provided):
        self.world = world
        self.project = world.project()
        self.file = world.root / "xdg/skerry/profiles.json"
        self.file.parent.mkdir(parents=True)
        self.text = json.dumps({"profiles": [], **provided})
        self.file.write_text(self.text)
        self.service = Service(world, env={"XDG_CONFIG_DIRS": str(world.root / "xdg")})
        self.api = self.service.api

    def sh(self, profile, script):
        reply = self.api.call("POST", "/run", {"profile": profile, "project": self.project, "command": script})
        assert reply["exitCode"] == 0, reply
        return reply["output"].strip()

    def start_job(self, profile, script=JOB):
        body = {"profile": profile, "project": self.project, "command": script}
        job = self.api.call("POST", "/jobs", body, 201)["id"]
        wait_for(lambda: "before" in self.job(job)["output"], "the job to start")
        return job

    def job(self, job, **body):
        return self.api.call("GET", f"/jobs/{job}", body)

    def outcome(self, job):
        ended = self.job(job, wait=TIMEOUT - 10)
        return ended["status"], ended["output"]

    def resources(self, profile):
        """The profile's containers and volumes."""
        label = f"label={LABEL}.profile={profile}"
        found = docker("ps", "-aq", "--no-trunc", "--filter", label) + "\n" + docker("volume", "ls", "-qf", label)
        return set(found.split()) & {*self.world.made("container"), *self.world.made("volume")}

    def start_and_sweep(self):
        """Starts Skerry twice. The second time, it waits until the sweep has removed a home without a container."""
        self.service.start()
        self.api.call("POST", "/profiles", {"id": "bait", "network": "offline"}, 201)
        self.sh("bait", "true")
        self.service.stop()
        docker("rm", "-f", *self.resources("bait") & set(self.world.made("container")))
        assert len(self.resources("bait")) == 2
        self.service.start()
        wait_for(lambda: len(self.resources("bait")) == 1, "the sweep")
        self.api.call("DELETE", "/profiles/bait")
        wait_for(lambda: not self.resources("bait"), "the bait to go")


@pytest.mark.parametrize("damage", ["typo", "missing"])
def test_the_administrators_file_is_unusable_for_two_starts(world, damage):
    core = Core(world, profiles=[{"id": "corp", "network": "offline"}])
    with core.service:
        core.sh("corp", "echo kept >~/mark")
        job = core.start_job("corp")
        core.project, busy = world.project("idle"), core.project
        core.sh("corp", "echo idle >~/mark")
        before = core.resources("corp")
        core.service.stop()

        if damage == "typo":
            core.file.write_text(core.text.replace("offline", "ofline"))
        else:
            core.file.unlink()
        core.start_and_sweep()
        assert "corp" not in [profile["id"] for profile in core.api.call("GET", "/profiles")["profiles"]]
        assert (core.job(job)["status"], core.resources("corp")) == ("running", before)

        core.file.write_text(core.text)
        core.service.restart()
        assert core.sh("corp", "cat ~/mark") == "idle"
        core.project = busy
        assert core.sh("corp", "cat ~/mark; touch go") == "kept"
        assert core.outcome(job) == ("succeeded", "before\nafter\n")
        assert core.resources("corp") == before


def test_a_profile_that_stands_in_for_the_administrators_does_not_empty_its_home(world):
    core = Core(world, profiles=[{"id": "general", "network": "offline"}])
    with core.service:
        core.sh("general", "echo kept >~/mark")
        core.file.write_text("{" + core.text)
        core.service.restart()
        refusal = core.api.call("POST", "/run", {"project": core.project, "command": "true"}, 409)
        assert "cannot be read" in refusal["error"]
        core.file.write_text(core.text)
        core.service.restart()
        assert core.sh("general", "cat ~/mark") == "kept"


def test_a_job_waits_for_the_administrators_server(world):
    with Sshd(world) as remote:
        core = Core(world, servers=[{"id": "far", "kind": "ssh", "address": remote.address}],
                    profiles=[{"id": "corp", "server": "far"}])
        with core.service:
            job, given_up = core.start_job("corp"), core.start_job("corp")
            core.file.write_text("{" + core.text)
            core.service.restart()
            assert core.job(job)["status"] == "running"
            core.api.call("POST", f"/jobs/{given_up}/cancel")
            assert core.outcome(given_up) == ("lost", "before\n")

            core.file.write_text(core.text)
            core.service.restart()
            core.sh("corp", "touch go")
            assert core.outcome(job) == ("succeeded", "before\nafter\n")


def test_the_database_is_lost_for_two_starts(world):
    core = Core(world)
    with core.service:
        core.api.call("POST", "/profiles", {"id": "mine", "network": "offline"}, 201)
        core.sh("mine", "echo kept >~/mark")
        finished, job = core.start_job("mine", "echo before"), core.start_job("mine")
        assert core.outcome(finished) == ("succeeded", "before\n")
        before = core.resources("mine")
        core.service.stop()

        backup = world.root / "backup"
        backup.mkdir()
        for path in world.state.glob("skerry.db*"):
            shutil.move(path, backup)
        core.start_and_sweep()
        core.api.call("GET", f"/jobs/{job}", status=404)
        core.service.stop()
        assert core.resources("mine") == before

        for path in world.state.glob("skerry.db*"):
            path.unlink()
        shutil.copytree(backup, world.state, dirs_exist_ok=True)
        core.service.start()
        assert core.sh("mine", "cat ~/mark; touch go") == "kept"
        assert core.outcome(job) == ("succeeded", "before\nafter\n")
        assert core.outcome(finished) == ("succeeded", "before\n")


def test_a_lost_database_does_not_empty_the_home_of_the_built_in_profile(world):
    core = Core(world)
    with core.service:
        core.api.call("PATCH", "/profiles/general", {"memory": "1", "network": "offline"})
        core.sh("general", "echo kept >~/mark")
        core.service.stop()
        for path in world.state.glob("skerry.db*"):
            path.unlink()
        core.service.start()
        command = {"project": core.project, "command": "cat ~/mark"}
        assert "database was lost" in core.api.call("POST", "/run", command, 409)["error"]
        core.api.call("PATCH", "/profiles/general", {"memory": "1", "network": "offline"})
        assert core.sh("general", "cat ~/mark") == "kept"
        core.api.call("PATCH", "/profiles/general", {"memory": "2"})
        assert core.api.call("POST", "/run", {**command, "replace": True})["exitCode"] == 1


def test_a_profile_that_the_administrator_moves_is_still_removed(world):
    with Sshd(world) as remote:
        core = Core(world, profiles=[{"id": "corp", "network": "offline"}])
        with core.service:
            core.sh("corp", "true")
            assert core.resources("corp")
            core.file.write_text(json.dumps({"servers": [{"id": "far", "kind": "ssh", "address": remote.address}],
                                             "profiles": [{"id": "corp", "server": "far"}]}))
            core.service.restart()
            wait_for(lambda: not core.resources("corp"), "the container to go")
