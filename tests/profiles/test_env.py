"""Variables and files: each limit at its edge, and where secrets may and may not be."""
import base64
import json
import subprocess

import pytest

from support.api import Service
from wizard.test_keyring import start_empty_bus, start_locked_keyring

SECRET = "correct-horse-battery"


class Owner:
    def __init__(self, api, route, **fields):
        self.api, self.route, self.fields = api, route, fields

    def call(self, method, route, status=200, **body):
        return self.api.call(method, f"{self.route}/{route}", {**self.fields, **body}, status=status)

    def variable(self, name, value="1", status=200, sensitive=False):
        return self.call("PUT", "variables", status, name=name, value=value, sensitive=sensitive)

    def file(self, path, content="1", status=200, **more):
        return self.call("PUT", "files", status, path=path, content=content, **{"sensitive": False, **more})

    def names(self):
        return [entry["name"] for entry in self.call("GET", "variables")]


@pytest.fixture
def shared(api):
    return Owner(api, "/profiles/p")


@pytest.fixture
def own(api, shared_world):
    owner = Owner(api, "/projects", project=str(shared_world.home))
    yield owner
    for kind, key in ("variables", "name"), ("files", "path"):
        for entry in owner.call("GET", kind):
            owner.call("DELETE", kind, **{key: entry[key]})
    assert api.call("GET", "/projects") == []


def keyring():
    search = ["secret-tool", "search", "--all", "owner", "supplies"]
    return subprocess.run(search, capture_output=True, text=True).stdout


def test_names_and_values(shared):
    for good in "A", "_1", "N" * 64, "SKERRY", "PATHS", " PADDED ":
        shared.variable(good)
    for bad in "", "1A", "a", "A-B", "A B", "É", "N" * 65, "A=B":
        shared.variable(bad, status=400)
    for name in "PATH HOME HOSTNAME PWD SHELL USER LD_PRELOAD LD_LIBRARY_PATH SKERRY_ SKERRY_X".split():
        assert "reserved" in shared.variable(name, status=400)["error"]
    shared.variable("A", "é" * 4096)
    assert "8 KiB" in shared.variable("A", "é" * 4096 + "x", status=400)["error"]
    assert "needs a value" in shared.variable("NEW", None, status=400)["error"]
    shared.variable("A", 8080)
    assert shared.call("GET", "variables")[0] == {"name": "A", "value": "8080", "sensitive": False}
    shared.call("DELETE", "variables", 404, name="NEW")


def test_counts_are_for_each_owner(shared, own):
    for owner in shared, own:
        owner.call("POST", "variables/import", text="".join(f"V{i}=1\n" for i in range(32)), sensitive=False)
        assert "at most 32" in owner.variable("MORE", status=400)["error"]
        owner.variable("V0", "changed")
        for i in range(16):
            owner.file(f"/f{i}")
        assert "at most 16" in owner.file("/more", status=400)["error"]


def test_size_in_all(shared, own):
    for i in range(4):
        shared.variable(f"S{i}", "x" * 8192)
        own.variable(f"O{i}", "x" * 8192, sensitive=True)
    own.variable("S0", "y" * 8192)
    for owner in shared, own:
        assert "64 KiB in all" in owner.variable("MORE", status=400)["error"]


def test_paths_modes_and_sizes(api, shared, own):
    for good in "/" + "a" * 254, "/etc/A9._-@+/x", "/workspaces", "/persist/x", "/device/x":
        shared.file(good)
    for bad in ["/" + "a" * 255, "relative", "~/x", "/a b", "/é", "/", "/etc", "/folder/", "/workspace", "/workspace/x",
                "//workspace/x", "/./proc/x", "/sys/x", "/dev/x", "/a/../workspace/x", "/opt/skerry/relay",
                "/workspaces/x", "/device"]:
        shared.file(bad, status=400)

    assert "persistent folder" in api.call("PATCH", "/profiles/p", {"persistent": True}, status=400)["error"]
    api.call("PATCH", "/profiles/p", {"persistent": True, "files": []})
    for owner in shared, own:
        assert "persistent folder" in owner.file("/persist/x", status=400)["error"]

    shared.file("/m")
    assert shared.call("GET", "files")[0]["mode"] == "600"
    for mode in "640", 644, "0660", "400", 600:
        shared.file("/m", None, mode=mode)
        assert int(shared.call("GET", "files")[0]["mode"]) == int(mode)
    for mode in "777", "755", "4600", 0, "rw":
        assert "mode" in shared.file("/m", mode=mode, status=400)["error"]

    binary = base64.b64encode(bytes(range(256)) * 256).decode()
    shared.file("/m", None, base64=binary)
    assert shared.call("GET", "files")[0]["base64"] == binary
    shared.file("/big", None, base64=binary, sensitive=True)
    shared.file("/m", "x" * 65537, status=400)
    shared.file("/m", "", status=400)
    shared.file("/m", None, base64="not base64!", status=400)


def test_a_secret_is_only_in_the_keyring(api, shared, shared_world):
    shared.call("PUT", "variables", name="TOKEN", value=SECRET)
    shared.call("PUT", "files", path="/key", content=SECRET + "\n")
    for name, value in ("ELEVEN", "é2345678901"), ("TWELVE", "12345678901é"):
        shared.variable(name, value, sensitive=True)
    expected = [{"name": "ELEVEN", "sensitive": True}, {"name": "TOKEN", "sensitive": True, "hint": "tery"},
                {"name": "TWELVE", "sensitive": True, "hint": "901é"}]
    assert shared.call("GET", "variables") == expected
    assert shared.call("GET", "files") == [{"path": "/key", "mode": "600", "sensitive": True, "hint": "tery"}]
    assert "enter a new one" in shared.variable("TOKEN", None, status=400)["error"]

    profile = api.call("GET", "/profiles/p")
    assert api.call("PATCH", "/profiles/p", profile)["variables"] == expected
    stored = b"".join(path.read_bytes() for path in shared_world.state.glob("skerry.db*"))
    assert SECRET.encode() not in stored and SECRET not in json.dumps(profile)
    assert f"secret = {SECRET}\n" in keyring()

    shared.variable("TOKEN", "public")
    assert SECRET not in keyring()
    shared.variable("TOKEN", None, sensitive=True)
    assert "secret = public\n" in keyring() and "value" not in shared.call("GET", "variables")[1]
    api.call("DELETE", "/profiles/p")
    assert keyring() == ""
    assert api.call("POST", "/profiles", {"id": "p"}, status=201)["variables"] == []


def test_env_import_is_all_or_nothing(shared):
    report = shared.call("POST", "variables/import", text="A=1\nPATH=/x\nlower=1\nexport B='2'\nA=last")
    assert report == {"imported": ["B", "A"], "skipped": ["PATH", "lower"]}
    assert "secret = last\n" in keyring()
    for text, cause in ("C=1\noops", "Line 2"), ("C=1\n\nD=" + "x" * 8193, "Line 3"), ("# only", "no variables"):
        assert cause in shared.call("POST", "variables/import", 400, text=text)["error"]
    assert shared.names() == ["A", "B"]


def test_a_project_is_its_real_folder(api, own, shared_world):
    (shared_world.root / "link").symlink_to(shared_world.home)
    Owner(api, "/projects", project=f"{shared_world.root}/link/").variable("A")
    assert own.names() == ["A"] and api.call("GET", "/projects") == [str(shared_world.home)]
    Owner(api, "/projects", project="relative").variable("A", status=400)
    Owner(api, "/projects", **own.fields, profile="p").variable("A", status=400)


@pytest.mark.lab
def test_a_sandboxs_own_variables_go_with_it(api, shared, shared_world):
    api.call("PATCH", "/profiles/p", {"persistent": True})
    api.create("owner", shared_world.project("owner"), profile="p", variables=[{"name": "FIRST", "value": SECRET}])
    own = Owner(api, "/sandboxes/owner")
    own.variable("SECOND", "another", sensitive=True)
    assert own.names() == ["FIRST", "SECOND"] and shared.names() == [] and api.call("GET", "/projects") == []
    assert "persistent folder" in own.file("/persist/x", status=400)["error"]
    api.delete("owner")
    assert keyring() == ""


def test_without_a_keyring_nothing_is_stored(world):
    env = start_empty_bus(world)
    with Service(world, env=env) as service:
        owner = Owner(service.api, "/profiles/general")
        assert "No keyring" in owner.variable("A", SECRET, 507, sensitive=True)["error"]

    start_locked_keyring(world, env)
    # libsecret leaks when a prompt to unlock comes to nothing.
    with Service(world, env={**env, "ASAN_OPTIONS": "detect_leaks=0"}):
        assert "locked" in owner.variable("A", SECRET, 507, sensitive=True)["error"]
        owner.variable("PLAIN")
        assert owner.names() == ["PLAIN"]
