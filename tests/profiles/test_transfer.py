"""Export, import and the administrator's file."""
import json

from support.api import Service
from support.world import World

SERVER = {"id": "far", "name": "Far", "kind": "docker", "address": "ssh://127.0.0.1:1"}
RICH = {"id": "rich", "name": "Riché \"1\"", "emoji": "🦀", "memory": "512 MB", "packages": ["jq"], "persistent": True,
        "runtimes": ["python@3.12"], "tools": ["uv"],
        "instruction": "One\nTwo", "files": [{"path": "/key", "content": "a-secret-in-a-file", "mode": "400"}],
        "hiddenFiles": {"./notes/": ""}, "letIn": ["*.pem"], "sharedFolders": ["~/data"],
        "variables": [{"name": "TOKEN", "value": "a-secret-value-wxyz"},
                      {"name": "MODE", "value": "test", "sensitive": False}]}


def report(added=(), replaced=(), skipped=(), needs=()):
    return {"added": list(added), "replaced": list(replaced), "skipped": list(skipped), "needsValues": list(needs)}


def test_export_and_import(api):
    api.call("POST", "/profiles", RICH, status=201)
    api.call("PATCH", "/profiles/p", {"enabled": False})
    exported = api.call("GET", "/profiles-export")
    assert "secret" not in json.dumps(exported) and "wxyz" not in json.dumps(exported)
    assert api.call("POST", "/profiles-import", exported) == report()

    api.call("PATCH", "/profiles/rich", {"cpus": 1})
    assert api.call("POST", "/profiles-import", exported) == report(skipped=["rich"])
    assert api.call("POST", "/profiles-import", {**exported, "replace": True}) == report(replaced=["rich"])
    rich = api.call("GET", "/profiles/rich")
    assert rich["cpus"] == "" and rich["variables"][1]["hint"] == "wxyz"
    assert [rich[member] for member in ("hiddenFiles", "letIn", "leaveOut", "sharedFolders")] == [
        {"notes": ""}, ["*.pem"], [], [{"path": "~/data", "writable": False}]]

    with World() as other, Service(other) as service:
        saved_on_windows = "\ufeff" + json.dumps(exported, indent=2).replace("\n", "\r\n")
        assert service.api.call("POST", "/profiles-import", {"text": saved_on_windows}) == report(
            added=["p", "rich"], needs=["rich: TOKEN", "rich: /key"])
        assert service.api.call("GET", "/profiles-export") == exported
        assert service.api.call("GET", "/profiles/rich/variables")[1]["needsValue"]
        assert "TOKEN" not in service.api.call("GET", "/profiles/rich/instruction")["tool"]

        more = {"version": "1", "instruction": "Mine", "servers": [SERVER],
                "profiles": [{"id": "away", "name": None, "server": "far"}]}
        assert service.api.call("POST", "/profiles-import", more) == report(
            added=["away", "server far"], replaced=["General instruction"])
        assert not service.api.call("GET", "/profiles/away")["enabled"]
        service.restart()
        again = service.api.call("GET", "/profiles-export")
        assert again["instruction"] == "Mine" and again["servers"][0].items() >= SERVER.items()
        assert service.api.call("POST", "/profiles-import", again) == report()


def test_a_bad_file_imports_nothing(api):
    before = api.call("GET", "/profiles-export")
    good = {"id": "good"}
    for document, cause in [
        ({"profiles": [good, {"id": "bad", "memory": "lots"}]}, "Profile “bad”: “lots” is not an amount"),
        ({"profiles": [good, {"name": "x"}]}, "Profile number 2: The profile needs an ID"),
        ({"profiles": [good, good]}, "twice"),
        ({"profiles": [{"id": "bad", "copy": ["a"], "leaveOut": ["a/"]}]}, "both copied and left out"),
        ({"profiles": [{"id": "bad", "sharedFolders": ["data"]}]}, "with / or ~"),
        ({"profiles": [good, "bad"]}, "a list of objects"),
        ({"profiles": [{"id": "bad", "server": "far"}]}, "no server “far”"),
        ({"profiles": [{"id": "bad", "variables": [{"name": "a", "value": "1"}]}]}, "capitals"),
        ({"profiles": [good], "servers": [{"id": "far"}]}, "address"),
        ({"profiles": [{"id": "bad", "cpus": "x"}], "servers": [SERVER]}, "CPUs"),
        ({"profiles": [good], "version": 2}, "newer version"),
        ({"name": "package"}, "neither"),
        ({"text": "{\"profiles\": ["}, "Not valid JSON"),
    ]:
        assert cause in api.call("POST", "/profiles-import", document, status=400)["error"]
    assert api.call("GET", "/profiles-export") == before


def test_the_administrators_file(world):
    path = world.root / "xdg/skerry/profiles.json"
    path.parent.mkdir(parents=True)
    with Service(world, env={"XDG_CONFIG_DIRS": f"{world.root}/none:{world.root}/xdg"}) as service:
        api = service.api

        def restart_with(text):
            path.write_text(text)
            service.restart()
            return api.call("GET", "/profiles")

        api.call("POST", "/profiles", {"id": "corp", "name": "Mine"}, status=201)
        listed = restart_with(json.dumps({"servers": [SERVER], "profiles": [
            {"id": "corp", "name": "Corp", "network": "offline", "variables": [{"name": "MIRROR", "value": "m"}]},
            {"id": "away", "server": "far", "enabled": False}]}))
        assert listed["problem"] is None
        assert [(row["name"], row["locked"], row["enabled"]) for row in listed["profiles"]] == [
            ("General", False, True), ("Corp", True, True), ("away", True, False)]
        assert listed["profiles"][1]["variables"] == [{"name": "MIRROR", "value": "m", "sensitive": False}]
        assert api.call("GET", "/servers/far")["locked"]

        for request in [("PATCH", "/profiles/corp", {"network": "open"}), ("DELETE", "/profiles/corp"),
                        ("PUT", "/profiles/corp/variables", {"name": "A", "value": "1"})]:
            assert "locked by the administrator" in api.call(*request, status=409)["error"]
        assert not api.call("PATCH", "/profiles/corp", {"enabled": False, "move": -1})["enabled"]
        assert api.call("POST", "/profiles-import", {"profiles": [{"id": "corp"}], "replace": True}) == report(
            skipped=["corp"])
        exported = api.call("GET", "/profiles-export")
        assert [row["id"] for row in exported["profiles"]] == ["general"] and exported["servers"] == []

        secret = {"id": "corp", "variables": [{"name": "A", "value": "1", "sensitive": True}]}
        for text, cause in [("{,", "Not valid JSON"), (json.dumps({"profiles": [secret]}), "everyone can read"),
                            ('{"profiles": [{"id": "corp", "netwrok": "offline"}]}', "“corp”: “netwrok” is not")]:
            listed = restart_with(text)
            assert str(path) in listed["problem"] and cause in listed["problem"]
            assert [row["name"] for row in listed["profiles"]] == ["Mine", "General"]
