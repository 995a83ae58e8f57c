"""When the checkpoints of a sandbox are removed without the sandbox being there to say so."""
import os
import sqlite3
import time
from contextlib import closing

import pytest

from support.api import Service, skerry
from support.world import docker, wait_for


@pytest.fixture
def stopped(world):
    """A core that has quit, and the folder of checkpoints of its sandbox."""
    with Service(world) as service:
        sandbox = service.api.create("gone", world.project(files={"README": "hello"}), network="offline")["sandboxId"]
        wait_for(lambda: service.api.call("GET", "/sandboxes/gone/checkpoints"), "the first checkpoint")
        service.api.exec("gone", "rm README")
        service.stop()
        yield service, world.state / "checkpoints" / sandbox


def change_record(world, body):
    with closing(sqlite3.connect(world.state / "skerry.db")) as database, database:
        assert database.execute(f"UPDATE records SET body = {body} WHERE kind = 'sandbox'").rowcount == 1


def test_the_history_goes_with_the_sandbox_on_request(world, stopped):
    service, folder = stopped
    service.start()
    assert skerry(world, "delete", "--erase-history", "gone").returncode == 0
    assert not folder.exists() and service.api.call("GET", "/journals") == []


def test_a_deletion_that_a_crash_cut_short_is_finished(world, stopped):
    service, folder = stopped
    change_record(world, "json_set(body, '$.doomed', json('true'))")
    service.start()
    wait_for(lambda: service.api.call("GET", "/journals")[0]["deletedAt"], "the journal to be retired")
    service.stop()
    os.utime(folder / "retired", (0, time.time() - 31 * 24 * 60 * 60))
    service.start()
    wait_for(lambda: not folder.exists(), "the journal to expire")


def test_a_garbled_record_costs_no_checkpoint(world, stopped):
    service, folder = stopped
    (folder / "mark").touch()
    change_record(world, "substr(body, 1, 40)")
    service.start()
    wait_for(service.api.own, "the sandbox to be recovered")
    service.stop()
    assert (folder / "mark").exists()


def test_a_lost_database_costs_no_checkpoint(world, stopped):
    service, folder = stopped
    docker("rm", "-f", *world.made("container"))
    for path in world.state.glob("skerry.db*"):
        path.unlink()
    for _ in range(2):
        service.start()
        service.stop()
    service.start()
    assert service.api.call("POST", f"/journals/{folder.name}/undo")["restored"] == ["README"]
