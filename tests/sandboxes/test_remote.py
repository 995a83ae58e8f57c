"""An agent sandbox on another machine's Docker, reached over ssh."""
import pytest

from support.api import Service
from support.sshd import Sshd
from support.world import docker, wait_for

SECRET = "TOKEN=hunter2-5d1c\n"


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
    return remote.project("my shop", {"go.mod": "", "api/.env": SECRET, ".git/HEAD": "", "node_modules/a.js": ""})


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
    assert api.exec("shop", "cat api/.env; ls node_modules") == "no"
    assert api.run("shop", "touch .git/config")[0] != 0
    assert api.info("shop")["server"] == "far"


def test_what_needs_this_computers_files_is_refused(api, shared_world, project):
    assert "another machine" in api.call("GET", "/sandboxes/shop/diff", status=409)["error"]
    assert api.call("GET", "/api/sandboxes/by-mount", {"mountPath": str(project)}) == []
    assert not (shared_world.state / "checkpoints").exists()
    assert "cannot move" in api.call("PATCH", "/sandboxes/shop", {"profile": "general"}, 400)["error"]


def test_a_plain_host_takes_no_agent(api, remote):
    remote.add(api, "plain", kind="ssh")
    api.call("POST", "/profiles", {"id": "bare", "name": "Bare", "server": "plain"}, status=201)
    fields = {"name": "never", "projectMount": "~/my shop", "profile": "bare"}
    assert "needs a container" in api.call("POST", "/sandboxes", fields, 400)["error"]


def test_it_outlives_skerry_and_the_connection(api, service, remote):
    container = api.info("shop")["id"]
    service.restart()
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
    assert list((remote.home / ".local/share/skerry/sandboxes").iterdir()) == []
    api.call("DELETE", "/servers/far")
