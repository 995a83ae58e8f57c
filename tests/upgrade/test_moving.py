"""A sandbox that mounts its project gets a private copy, at a moment when that costs nothing."""
import os

import pytest

from support.api import Service
from support.world import docker, inspect, wait_for
from upgrade.conftest import RELEASES
from upgrade.user import BASE_IMAGE

INSTALL = "echo installed >node_modules/theirs; echo own >api/.venv/pyvenv.cfg"


@pytest.fixture
def release(world, builds):
    build = builds / RELEASES["1"] / "build"
    return Service(world, {"SKERRY_BUILD_DIR": str(build)}, build / "src/cli/skerry")


@pytest.fixture
def project(world, release, model):
    folder = world.project("mill", {"node_modules/mine": "host\n", "api/.venv/pyvenv.cfg": "host\n",
                                    "web/node_modules/seed": "seeded\n"})
    release.api.create("mill", folder, providers=[model.provider], image=BASE_IMAGE)
    release.api.exec("mill", INSTALL)
    return folder


def check_moved(world, api, project):
    wait_for(lambda: api.info("mill")["hasCopy"], "the sandbox to get its copy")
    installed = api.exec("mill", "cat node_modules/* api/.venv/* web/node_modules/*")
    assert installed.split() == ["installed", "own", "seeded"]
    assert os.listdir(project / "node_modules") == ["mine"]
    assert (project / "api/.venv/pyvenv.cfg").read_text() == "host\n"
    wait_for(lambda: world.made("container") == [api.info("mill")["id"]], "the other containers to go")
    assert api.info("mill")["problem"] is None


def test_a_turn_ends_first(world, release, project):
    old = release.api.info("mill")["id"]
    with release.api.connect() as connection:
        connection.send("POST", "/sandboxes/mill/chat",
                        {"message": "bash touch waiting; until [ -e go ]; do sleep 0.1; done; touch finished"})
        wait_for((project / "waiting").exists, "the turn to begin")
        release.kill()
    with Service(world) as today:
        api = today.api
        [session] = api.sessions("mill")
        info = api.info("mill")
        assert (info["id"], info["hasCopy"], info["operation"]) == (old, False, "none")
        assert "relay sync" not in api.processes("mill")
        (project / "go").touch()
        check_moved(world, api, project)
        assert (project / "finished").exists() and [kept["id"] for kept in api.sessions("mill")] == [session["id"]]
        assert sorted(name.rsplit("-", 1)[1] for name in world.made("volume")) == ["home", "workspace"]


def test_a_crash_in_the_middle_loses_nothing(world, release, project):
    release.api.sessions("mill")
    release.stop()
    with Service(world) as today:
        wait_for(lambda: len(world.made("container")) == 2, "the new container")
        today.kill()
        today.start()
        wait_for(lambda: today.api.request("POST", "/sandboxes/mill/start")[0] == 200, "the sandbox to start")
        check_moved(world, today.api, project)


def test_one_that_is_too_large_runs_on_until_the_user_has_chosen(world, release, project):
    old = release.api.info("mill")["id"]
    release.stop()
    (project / "data").mkdir()
    (project / "data/blob").touch()
    os.truncate(project / "data/blob", 6 << 30)
    with Service(world) as today:
        api = today.api
        problem = wait_for(lambda: api.info("mill")["problem"], "the sandbox to say why it stays")
        assert "cannot be undone" in problem and "data" in problem
        assert api.exec("mill", "cat node_modules/*") == "installed"
        assert world.made("container") == [old] and inspect(old)["State"]["Running"]
        api.edit("mill", leaveOut=["data"])
        check_moved(world, api, project)
        assert old not in docker("ps", "-aq", "--no-trunc")
