"""What the harness has found, brought about on purpose."""
import signal
import time

import pytest

from faults.rig import Rig
from support.world import docker, wait_for


@pytest.fixture(scope="module")
def rig():
    with Rig(restarts_engine=False) as made:
        yield made


def create(rig, name, key):
    return rig.api.create(name, rig.world.project(name), image=rig.base_image, network="offline",
                          providers=[{**rig.model.provider, "apiKey": key}], allowedHosts=["old.example.org"])


def keys_of(rig, made):
    return [secret for owner, _, secret in rig.keyring.items() if owner == made["sandboxId"]]


def test_allowed_hosts_are_acknowledged_only_once_stored(rig):
    def allow(host):
        status, _ = rig.api.request("PATCH", "/sandboxes/hosts", {"allowedHosts": [host]})
        rig.service.kill()
        rig.service.start()
        return status, rig.api.info("hosts")["spec"]["allowedHosts"]

    create(rig, "hosts", "first-key")
    wait_for(lambda: rig.api.call("GET", "/sandboxes/hosts/checkpoints"), "the first checkpoint, which needs room too")
    rig.disk.fill(spare_pages=0)
    assert allow("new.example.org") == (500, ["old.example.org"])
    rig.disk.empty()
    assert allow("new.example.org") == (200, ["new.example.org"])


def test_keys_are_saved_in_a_keyring_that_restarted_and_removed_from_one_that_was_locked(rig):
    made = create(rig, "keys", "first-key")
    rig.keyring.stop()
    rig.keyring.start()
    rig.api.edit("keys", providers=[{**rig.model.provider, "apiKey": "second-key"}])
    assert keys_of(rig, made) == ["second-key"]

    rig.keyring.lock()
    rig.api.delete("keys")
    rig.keyring.unlock()
    assert keys_of(rig, made) == ["second-key"]
    rig.service.restart()
    wait_for(lambda: not rig.query("SELECT id FROM records WHERE kind = 'stale-keys'"), "the sweep")
    assert keys_of(rig, made) == []


def test_a_deletion_that_loses_the_engine_is_finished_later(rig):
    sandbox = create(rig, "half", "first-key")["sandboxId"]
    with rig.api.connect() as connection:
        rig.engine.process.send_signal(signal.SIGHUP)
        connection.send("DELETE", "/sandboxes/half")
        wait_for(lambda: rig.query(f"SELECT 1 FROM records WHERE id = '{sandbox}' AND body ->> 'doomed'"), "the start")
        rig.engine.down()
        assert connection.receive()["status"] == 502
    assert "half" not in [each["name"] for each in rig.api.list()]
    rig.engine.up()
    wait_for(lambda: not rig.query(f"SELECT 1 FROM records WHERE id = '{sandbox}'"), "the rest to go")
    assert rig.containers(sandbox) == []
    journal = rig.world.state / "checkpoints" / sandbox
    assert (journal / "retired").exists() or not journal.exists()


def test_an_engine_that_ends_its_events_is_not_lost(rig):
    [container] = rig.containers(create(rig, "events", "first-key")["sandboxId"])

    def has_exited():
        status = rig.api.info("events")["status"]
        assert status != "unknown"
        return status == "exited"

    rig.engine.end_events()
    assert rig.api.exec("events", "echo here") == "here"
    docker("kill", container["Id"])
    wait_for(has_exited, "the change to be noticed")
    rig.api.delete("events")


def test_a_list_that_fails_is_asked_for_again(rig):
    create(rig, "listed", "first-key")
    rig.service.kill()
    time.sleep(2)  # Events of the last moments are told again, and would bring another list by themselves.
    rig.engine.fail_two_lists()
    rig.service.start()
    assert rig.api.exec("listed", "echo here") == "here"
    rig.api.delete("listed")


def test_a_network_that_an_edit_left_behind_is_removed(rig):
    stray, needed = (create(rig, name, "first-key")["sandboxId"] for name in ("stray", "needed"))
    rig.api.edit("needed", network="open")
    rig.api.stop("stray")
    rig.service.kill()
    docker("network", "create", "--label", f"sandobox.group={stray}",
           "--label", f"io.github.skerry.state={rig.world.state}", f"skerry-{stray}")
    rig.service.start()
    wait_for(lambda: [network["Name"] for network in rig.parts("networks")] == [f"skerry-{needed}"], "it to go")


def test_a_job_that_ends_on_a_full_disk_is_stored_once_there_is_room(rig):
    project = rig.world.project("jobs")
    place = {"profile": "jobs", "project": project}
    rig.api.call("POST", "/profiles", {"id": "jobs", "image": "node:24-trixie-slim", "network": "offline"}, 201)
    command = "until [ -e /tmp/go ]; do sleep 0.1; done; echo done; exit 3"
    job = rig.api.call("POST", "/jobs", {**place, "command": command}, 201)["id"]
    rig.disk.fill(spare_pages=0)
    container = docker("ps", "-q", "--filter", f"label=io.github.skerry.command.project={project}")
    docker("exec", container, "touch", "/tmp/go")
    wait_for(lambda: f"Could not store the job {job}" in rig.world.log(), "the write to fail")
    rig.disk.empty()
    wait_for(lambda: rig.api.call("POST", "/run", {**place, "command": "ls /opt/skerry/spool"})["output"] == "",
             "the spool, which is not masked, to go")
    rig.service.kill()
    rig.service.start()
    found = rig.api.call("GET", f"/jobs/{job}")
    assert (found["status"], found["exitCode"], found["output"]) == ("failed", 3, "done\n")


def test_a_failed_edit_leaves_the_variables_and_the_home_folder_as_they_were(rig):
    def edit(path, **fields):
        plain = {"sensitive": False}
        return rig.api.request("PATCH", "/sandboxes/undone", {
            "variables": [{"name": "OTHER", "value": "1", **plain}], **fields,
            "files": [{"path": f"/home/sandbox/{path}", "content": "from the edit", **plain}]})[0]

    create(rig, "undone", "first-key")
    rig.api.edit("undone", variables=[{"name": "TOKEN", "value": "the-first-secret"}])
    rig.api.exec("undone", "echo mine >~/mine")
    assert edit("mine", image="127.0.0.1:1/absent") != 200
    rig.keyring.lock()
    assert edit("brought", providers=[{**rig.model.provider, "apiKey": "second-key"}]) != 200
    rig.keyring.unlock()

    # Not a clean exit, which would report what libsecret leaks when a prompt to unlock comes to nothing.
    rig.service.kill()
    rig.service.start()
    rig.api.restart("undone")
    assert rig.api.exec("undone", 'echo "${#TOKEN},$OTHER"; cat ~/mine; test ! -e ~/brought') == "16,\nmine"
