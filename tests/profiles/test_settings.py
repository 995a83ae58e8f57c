"""Profiles' settings, order and instructions, through the socket."""
import base64
import datetime

import pytest

from support.sshd import Sshd
from support.api import Service
from support.world import wait_for

GIB = 1 << 30
PNG = b"\x89PNG\r\n\x1a\n"


def ids(api):
    return [profile["id"] for profile in api.call("GET", "/profiles")["profiles"]]


def edit(api, status=200, **settings):
    return api.call("PATCH", "/profiles/p", settings, status=status)


def picture(size):
    return base64.b64encode(PNG.ljust(size, b"\0")).decode()


def test_general_is_there_with_the_defaults_and_stays(api):
    general = api.call("GET", "/profiles/general")
    assert general["enabled"] and general["image"] == general["memory"] == ""
    assert general["effective"].items() >= {"image": "node:22-bookworm", "cpus": 2, "memory": 2 * GIB,
                                            "network": "guarded", "server": "local", "persistentPath": None}.items()
    assert general["summary"].startswith("2 CPUs · 2 GiB · Guarded network · Stops after 30 min idle · ")
    assert "cannot be deleted" in api.call("DELETE", "/profiles/general", status=409)["error"]


def test_ids(api):
    for good in "a", "7", "a-1-b", "x" * 16:
        assert api.call("POST", "/profiles", {"id": good}, status=201)["name"] == good
    for bad in "", "x" * 17, "A", "a--b", "-a", "a-", "a_b", "a b", "é", "a/b", None:
        assert "ID" in api.call("POST", "/profiles", {"id": bad, "name": "n"}, status=400)["error"], bad
    api.call("POST", "/profiles", {"id": "general"}, status=409)
    assert "never changes" in edit(api, 400, id="q")["error"]
    for method in "GET", "PATCH", "DELETE":
        api.call(method, "/profiles/q", status=404)


@pytest.mark.parametrize("field, cases", [
    ("memory", {"2": 2 * GIB, 3: 3 * GIB, "2g": 2 * GIB, "2Gi": 2 * GIB, "512 MB": GIB // 2, " 1,5 gb ": 1.5 * GIB,
                "256m": GIB // 4, "1000 MiB": 1000 << 20, 4 * GIB: 4 * GIB, "16t": 1 << 44, "": 2 * GIB}),
    ("cpus", {"0.1": 0.1, "1,5": 1.5, 4: 4, "1 CPU": 1, ".5": 0.5, 1024: 1024, 0: 0, None: 2}),
    ("lifetime", {"5": 300, "90s": 90, "2 Hours": 7200, "1h30m": 5400, "1.5 h": 5400, "never": 0, " ": 1800}),
    ("timeLimit", {5: 5, "1 s": 1, "10 min": 600, "365 d": 365 * 86400, 0: 0, "": 3600}),
    ("network", {"Guarded": "guarded", "offline": "offline", "open": "open", "": "guarded"}),
    ("image", {" alpine:3\u00a0": "alpine:3", "": "node:22-bookworm"}),
])
def test_values_read_as_meant(api, field, cases):
    for typed, meant in cases.items():
        shown = edit(api, **{field: typed})
        assert shown["effective"][field] == meant, typed
        assert edit(api, **shown) == shown


def test_runtimes_and_tools(api):
    def chosen(**settings):
        shown = edit(api, **settings)
        assert edit(api, **shown) == shown
        return shown["runtimes"], shown["tools"], shown["versions"]

    assert chosen(runtimes="Go, python@v3.12 go", tools=["pnpm@9"]) == (
        ["python", "go"], ["pnpm"], {"python": "3.12", "pnpm": "9"})
    assert "Python 3.12, Go, pnpm 9." in api.call("GET", "/profiles/p/instruction")["tool"]
    assert chosen(runtimes=["python"], tools=[]) == (["python"], [], {"python": "3.12"})
    assert chosen(versions={"python": "3.11"}) == (["python"], [], {"python": "3.11"})
    assert chosen(versions={}) == (["python"], [], {})
    for settings, named in [({"runtimes": ["cobol"]}, "cobol"), ({"tools": ["postgres"]}, "postgres"),
                            ({"runtimes": ["python@3;id"]}, "3;id"), ({"versions": {"go": "1.24"}}, "go"),
                            ({"setup": "make"}, "setup"), ({"services": ["redis"]}, "services")]:
        assert f"“{named}”" in edit(api, 400, **settings)["error"]


def test_bad_values_are_refused_and_change_nothing(api):
    before = edit(api, name="n" * 64, description="d" * 500, emoji="👩🏽‍💻", picture=picture(256 * 1024),
                  packages="JQ, curl jq", allowedHosts=["https://Example.org/x"])
    assert (before["packages"], before["allowedHosts"]) == (["curl", "jq"], ["example.org"])
    for field, values in {
        "memory": ["255m", "17t", "lots", "-1", True], "cpus": ["0.09", 1025, "two", -1],
        "lifetime": ["soon", "5 parsecs", "1 h 30", "366 d", "0.5 s", "5 ms"], "network": ["closed", 1],
        "name": ["", "n" * 65], "description": ["d" * 501], "emoji": ["abc", ":)"], "image": ["Not An Image"],
        "picture": [picture(256 * 1024 + 1), "aGVsbG8=", "?"], "packages": ["jq; rm", [1]], "server": ["nowhere"],
        "persistent": ["yes"], "netwrok": ["offline"], "move": ["up"], "enabled": ["maybe"],
    }.items():
        for value in values:
            assert edit(api, 400, **{field: value})["error"], (field, value)
    assert api.call("GET", "/profiles/p") == before


def test_persistent_folder(api):
    first = edit(api, persistent=True)["effective"]
    assert first["persistentPath"] == "/persist"
    for typed, meant in {"/data/": "/data", "//srv//x/.": "/srv/x", "/root/a": "/root/a", "/home/a": "/home/a",
                         "/mnt/a": "/mnt/a", "/opt/a": "/opt/a", "/various": "/various", "/libs": "/libs"}.items():
        assert edit(api, persistentPath=typed)["effective"] == {**first, "persistentPath": meant}
    closed = "/workspace /proc /sys /dev /bin /boot /etc /lib /lib32 /lib64 /libx32 /run /sbin /tmp /usr /var".split()
    for bad in [*closed, *(f"{path}/x" for path in closed), "/root", "/home/", "/mnt", "/opt", "/srv/.", "/", "data",
                "//etc", "/data/../etc", "/a:b", "/opt/skerry"]:
        edit(api, 400, persistentPath=bad)
    off = edit(api, persistent=False)
    assert off["persistentPath"] == "/libs" and off["effective"] == {**first, "persistentPath": None}


def test_order_and_switches_outlive_a_restart(api, service):
    assert not api.call("POST", "/profiles", {"id": "a", "enabled": False}, status=201)["enabled"]
    assert ids(api) == ["general", "p", "a"]
    for places, order in (-1, "p general a"), (-1, "p general a"), (99, "general a p"), (-2, "p general a"):
        edit(api, move=places)
        assert ids(api) == order.split()
    edit(api, picture=picture(10), name="<b>&", enabled=False)
    before = api.call("GET", "/profiles")
    service.restart()
    assert api.call("GET", "/profiles") == before

    api.call("DELETE", "/profiles/p")
    again = api.call("POST", "/profiles", {"id": "p"}, status=201)
    assert again["enabled"] and again["picture"] == "" and ids(api) == ["general", "a", "p"]


def test_edits_sent_together_are_all_kept(api):
    with api.connect() as connection:
        connection.send("PATCH", "/profiles/p", {"cpus": 3})
        connection.send("PUT", "/profiles/p/variables", {"name": "A", "value": "1"})
        connection.send("PATCH", "/profiles/p", {"memory": 3})
        connection.send("PUT", "/profiles/p/variables", {"name": "B", "value": "2"})
        assert [connection.receive()["status"] for _ in range(4)] == [200] * 4
    profile = api.call("GET", "/profiles/p")
    assert (profile["cpus"], profile["memory"], len(profile["variables"])) == ("3", "3 GiB", 2)


def test_a_stream_tells_of_changes(api):
    with api.connect() as connection:
        connection.send("GET", "/profiles", stream=True)
        assert connection.receive()["event"]["profiles"][1]["enabled"]
        edit(api, name="p")
        edit(api, enabled=False)
        assert not connection.receive()["event"]["profiles"][1]["enabled"]


def test_instructions(api):
    def received():
        return api.call("GET", "/profiles/p/instruction")

    default = api.call("GET", "/instruction")
    assert default["isDefault"] and "{{date}}" in default["text"]
    for bad, status in (" \n\u00a0", 400), (None, 400), ("x" * 32769, 413), ("é" * 16385, 413):
        api.call("PUT", "/instruction", {"text": bad}, status=status)
    assert len(api.call("PUT", "/instruction", {"text": "x" * 32768})["text"]) == 32768
    edit(api, instruction="x" * 32768)
    edit(api, 400, instruction="x" * 32769)
    edit(api, 400, instruction="", instructionAlone=True)

    api.call("PUT", "/instruction", {"text": "General {{date}}.\r\n100%s"})
    edit(api, instruction="Extra {{ date }}.", network="offline", persistent=True,
         variables=[{"name": "TOKEN", "value": "never-shown-value"}])
    day, texts = datetime.date.today(), received()
    for text in texts.values():
        assert text.replace(str(datetime.date.today()), str(day)).startswith(f"General {day}.\n100%s\n\nExtra {day}.\n")
        assert "TOKEN" in text and "/persist" in text and "never-shown" not in text
    for fact in "project is at /workspace", "node:22-bookworm on the user's computer", "no network":
        assert fact in texts["tool"]
    assert api.call("GET", "/tools")["tools"][1]["description"] == received()["tool"]

    edit(api, instructionAlone=True)
    assert received()["tool"].startswith("Extra")
    assert api.call("DELETE", "/instruction") == default


@pytest.mark.lab
def test_a_profile_on_a_broken_server_can_be_turned_off_but_not_on(world):
    with Sshd(world) as remote, Service(world) as service:
        api = service.api
        remote.add(api, "far", kind="ssh")
        assert "No container" in api.call("POST", "/profiles", {"id": "p", "server": "far"}, status=201)["summary"]
        told = api.call("GET", "/profiles/p/instruction")["tool"]
        assert 'directly on the server "far"' in told and "/workspace" not in told
        assert "“p” runs on this server" in api.call("DELETE", "/servers/far", status=409)["error"]

        remote.stop()
        wait_for(lambda: api.call("GET", "/servers/far")["state"] != "online")
        assert not edit(api, enabled=False)["enabled"]
        assert "“far” is not online" in edit(api, 409, enabled=True)["error"]
        assert not api.call("POST", "/profiles", {"id": "q", "server": "far"}, status=201)["enabled"]
        remote.start()
        assert edit(api, enabled=True)["enabled"]
