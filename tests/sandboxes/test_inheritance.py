"""An agent sandbox with a profile: its limits, instruction, variables, files and persistent folder."""
import datetime
import json

import pytest

from support.api import Service
from support.world import docker, inspect, wait_for

TOKEN, OWN_TOKEN, NEW_TOKEN = "shared-token-5d1c0a", "own-token-77e2b9", "changed-token-41f6"
KEY = "-----BEGIN-----\nshort\nlong-line-of-the-key-9c3e\n"
SKILL = "---\nname: {0}\ndescription: How to {0} a harbour\n---\nCarefully.\n"


@pytest.fixture(scope="module")
def service(shared_world):
    setup = shared_world.project(".config/opencode", {
        "commands/moor.md": "Moor the boat.\n", "skills/dredge/SKILL.md": SKILL.format("dredge"),
        "skills/dredge/.env": "NOT=copied\n", "opencode.json": "{}"})
    (setup / "agents").symlink_to(shared_world.project("dotfiles", {"pilot.md": "---\ndescription: Pilots\n---\nGo\n"}))
    with Service(shared_world) as started:
        started.api.call("POST", "/profiles", {
            "id": "work", "name": "Work", "memory": "3", "cpus": "1.5", "persistent": True,
            "instruction": "Answer like a pilot on {{date}}.",
            "variables": [{"name": "TOKEN", "value": TOKEN}, {"name": "BOTH", "value": "shared", "sensitive": False}],
            "files": [{"path": "/etc/work/key", "content": KEY, "mode": "640"},
                      {"path": "/home/sandbox/.config/work/note", "content": "note", "sensitive": False}],
        }, status=201)
        yield started


@pytest.fixture(scope="module")
def api(service, shared_world, model):
    service.api.create("heir", shared_world.project("heir"), profile="work", providers=[model.provider],
                       bringOwnSetup=True, variables=[{"name": "BOTH", "value": "it's $own", "sensitive": False},
                                                      {"name": "OWN", "value": OWN_TOKEN}])
    return service.api


def last_told(model):
    return json.dumps([request["body"] for request in model.requests() if request["body"].get("tools")][-1])


def test_limits_are_inherited_but_the_network_stays_guarded(api):
    host = inspect(api.info("heir")["id"])["HostConfig"]
    assert (host["Memory"], host["NanoCpus"], host["NetworkMode"]) == (3 << 30, 1_500_000_000, "none")


def test_the_agent_has_the_instruction_the_variables_and_the_users_skills(api, model):
    assert "it's $own 19" in api.chat("heir", 'bash echo "$BOTH ${#TOKEN}"')["text"]
    assert f"Answer like a pilot on {datetime.date.today()}." in last_told(model)
    assert "How to dredge a harbour" in last_told(model)
    assert api.exec("heir", "cd /opt/skerry/setup; find agents commands skills -type f | sort").split() == [
        "agents/pilot.md", "commands/moor.md", "skills/dredge/SKILL.md"]


def test_the_second_opencode_has_them_too(api, shared_world, model):
    api.create("second", shared_world.project("second"), profile="work", agent="opencode-2", memory="1g",
               providers=[model.provider], bringOwnSetup=True)
    assert "shared 19" in api.chat("second", 'bash echo "$BOTH ${#TOKEN}"')["text"]
    assert "Answer like a pilot" in last_told(model) and "How to dredge a harbour" in last_told(model)
    assert inspect(api.info("second")["id"])["HostConfig"]["Memory"] == 1 << 30
    api.exec("second", "echo kept >/persist/file")
    api.delete("second")
    assert api.exec("heir", "cat /persist/file") == "kept"


def test_secrets_are_in_no_configuration_and_are_masked(api, service):
    info = api.info("heir")
    everything = docker("inspect", info["id"], info["image"]) + json.dumps(info)
    assert not any(secret in everything for secret in (TOKEN, OWN_TOKEN, "long-line"))
    assert api.exec("heir", 'echo "$TOKEN $OWN"; stat -c %a /etc/work/key; cat /etc/work/key').split() == [
        "[secret:TOKEN]", "[secret:OWN]", "640", "[secret:/etc/work/key]"]

    api.exec("heir", '{ echo "a $TOKEN"; cat /etc/work/key; echo short; echo end; } >/proc/1/fd/1')
    service.restart()

    def log():
        return [line["message"] for line in api.call("GET", "/sandboxes/heir/logs")]

    wait_for(lambda: "end" in log())
    assert log()[log().index("end") - 3:][:4] == ["a [secret:TOKEN]", "[secret:/etc/work/key]", "short", "end"]


def test_a_changed_profile_applies_at_the_next_start(api):
    api.call("PATCH", "/profiles/work", {"instruction": "Answer like a keeper."})
    wait_for(lambda: "keeper" in api.exec("heir", "cat /opt/skerry/instructions.md"))
    assert api.info("heir")["problem"] is None

    api.call("PATCH", "/profiles/work", {"memory": "2", "persistentPath": "/data", "files": [],
                                         "variables": [{"name": "TOKEN", "value": NEW_TOKEN}]})
    assert api.info("heir")["remedy"] == "restart"
    assert api.exec("heir", 'echo "$TOKEN ${#TOKEN}"') == "[secret:TOKEN] 19"

    api.restart("heir")
    assert api.info("heir")["problem"] is None
    assert inspect(api.info("heir")["id"])["HostConfig"]["Memory"] == 2 << 30
    assert api.exec("heir", 'echo "$TOKEN ${#TOKEN}"; cat /data/file') == "[secret:TOKEN] 18\nkept"
    assert api.run("heir", "test -e /etc/work/key || test -e ~/.config/work/note")[0] == 1


def test_an_edit_changes_own_variables_and_a_deleted_profile_is_left_behind(api):
    api.call("DELETE", "/profiles/work")
    api.edit("heir", variables=[{"name": "OWN"}, {"name": "NEW", "value": "1", "sensitive": False}])
    assert api.exec("heir", 'echo "$OWN,$NEW,$BOTH,$TOKEN"; test ! -e /data') == "[secret:OWN],1,,"


def test_an_unknown_profile_or_a_bad_variable_makes_nothing(api, shared_world):
    fields = {"name": "never", "projectMount": str(shared_world.project("never"))}
    assert "no profile “absent”" in api.call("POST", "/sandboxes", {**fields, "profile": "absent"}, 400)["error"]
    assert "PATH" in api.call("POST", "/sandboxes", {**fields, "variables": [{"name": "PATH", "value": "x"}]},
                              400)["error"]
    assert [sandbox["name"] for sandbox in api.own()] == ["heir"]
