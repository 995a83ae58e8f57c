"""An agent sandbox on another machine's Docker, reached over ssh."""
import json
import socket

import pytest

from support.api import Service
from support.sshd import Sshd
from support.world import docker, inspect, wait_for

SECRET = "TOKEN=hunter2-5d1c\n"


def helpers(world):
    """The HostConfig of each. One may go at any moment."""
    label = f"io.github.skerry.helper={socket.gethostname()}:{world.state}"
    found = docker("ps", "-aq", "--filter", f"label={label}").split()
    return [helper["HostConfig"] for helper in json.loads(docker("inspect", *found, check=False) or "[]")]


@pytest.fixture(scope="module")
def remote(shared_world):
    with Sshd(shared_world) as server:
        yield server


@pytest.fixture(scope="module")
def service(shared_world, remote):
    with Service(shared_world) as started:
        remote.add(started.api, "far")
        started.api.call("POST", "/profiles", {"id": "away", "name": "Away", "server": "far"}, status=201)
        yield started


@pytest.fixture(scope="module")
def project(remote):
    return remote.project("my shop", {"go.mod": "", "api/.env": SECRET, "node_modules/a.js": ""})


@pytest.fixture(scope="module")
def api(service, project, model):
    service.api.create("shop", "~/my shop", profile="away", providers=[model.provider], hiddenFiles={"api/.env": "no"})
    return service.api


def test_folders_are_looked_at_and_refused_there(service, remote, project):
    def survey(path, status=200):
        return service.api.call("GET", "/survey", {"profile": "away", "projectMount": path}, status)

    found = survey(" ~/my shop ")
    assert (found["projectMount"], found["runtimes"], found["secretFiles"]) == (str(project), ["go"], ["api/.env"])
    remote.project(".ssh")
    (remote.home / "link").symlink_to("/etc")
    for path, cause in (("~", "whole home"), ("~/.ssh", "credentials"), ("~/link", "system folder"),
                        ("~/absent", "does not exist"), ("~/my shop/go.mod", "is a file"), ("shop", "full path")):
        assert cause in survey(path, 400)["error"]


def test_the_agent_works_there_as_that_account_with_the_project_protected(api, remote, project):
    api.chat("shop", "write /workspace/made.txt far away")
    made = project / "made.txt"
    assert (made.read_text(), made.stat().st_uid) == ("far away\n", remote.uid)
    assert api.exec("shop", "cat api/.env; ls node_modules") == "noa.js"
    assert api.info("shop")["server"] == "far"


def test_a_helper_carries_changes_both_ways_and_undo_works(api, project, shared_world):
    (project / "go.mod").write_text("module shop")
    assert "module shop" in api.chat("shop", "bash cat go.mod; rm go.mod")["text"]
    assert not (project / "go.mod").exists()
    api.stop("shop")
    wait_for(lambda: not helpers(shared_world), "the helper to remove itself")
    api.call("POST", "/sandboxes/shop/undo")
    assert (project / "go.mod").read_text() == "module shop"

    api.start("shop")
    assert api.exec("shop", "cat go.mod") == "module shop"
    assert {(host["NetworkMode"], *host["CapDrop"]) for host in helpers(shared_world)} == {("none", "ALL")}
    assert [mount for mount in inspect(api.info("shop")["id"])["Mounts"] if mount["Type"] == "bind"] == []


def test_what_needs_this_computers_files_is_refused(api, project):
    assert api.call("GET", "/api/sandboxes/by-mount", {"mountPath": str(project)}) == []
    assert "cannot move" in api.call("PATCH", "/sandboxes/shop", {"profile": "general"}, 400)["error"]


def test_a_plain_host_takes_no_agent(api, remote):
    remote.add(api, "plain", kind="ssh")
    api.call("POST", "/profiles", {"id": "bare", "name": "Bare", "server": "plain"}, status=201)
    fields = {"name": "never", "projectMount": "~/my shop", "profile": "bare"}
    assert "needs a container" in api.call("POST", "/sandboxes", fields, 400)["error"]


def test_it_outlives_skerry_and_the_connection(api, service, remote):
    container = api.info("shop")["id"]
    service.kill()
    wait_for(lambda: not helpers(service.world), "the helper to remove itself")
    service.start()
    assert api.exec("shop", "cat made.txt") == "far away"

    remote.stop()
    wait_for(lambda: api.info("shop")["status"] == "unknown" and api.info("shop")["problem"])
    api.call("POST", "/sandboxes/shop/stop", status=502)
    remote.start()
    wait_for(lambda: api.info("shop")["status"] == "running")
    assert (api.chat("shop", "say back")["text"], api.info("shop")["id"]) == ("back", container)


def test_the_server_stays_until_the_sandbox_is_deleted(api, remote):
    sandbox = api.info("shop")["sandboxId"]
    api.call("DELETE", "/profiles/away")
    assert "“shop”" in api.call("DELETE", "/servers/far", status=409)["error"]
    api.delete("shop")
    assert sandbox not in docker("volume", "ls") + docker("ps", "-a", "--no-trunc", "--format", "{{.Labels}}")
    assert list((remote.home / ".local/share/skerry/sandboxes").glob("*")) == []
    api.call("DELETE", "/servers/far")
