"""What Skerry says of a project before it builds anything."""
import subprocess

import pytest

from support.api import Service

GB = 10 ** 9


@pytest.fixture(scope="module")
def service(shared_world):
    with Service(shared_world) as made:
        yield made


def survey(service, project, status=200, **choices):
    return service.api.call("GET", "/survey", {"projectMount": project, **choices}, status)


def grow(path, size):
    path.parent.mkdir(exist_ok=True)
    with open(path, "wb") as sparse:
        sparse.truncate(size)


def test_every_untracked_secret_is_found(service):
    secrets = ["a/b/c/d/e/f/.env", "apps/web/.env", *(f"keys/{i}.pem" for i in range(70))]
    project = service.world.project("many", {
        **dict.fromkeys([*secrets, ".env.example", "lib/.env.test", ".env.test", "py/a.pem", "py/pyvenv.cfg"], "x"),
        "ca.pem": "-----BEGIN CERTIFICATE-----\n", ".npmrc": "_authToken=x\n", "a.js": "'npm_" + "a1B2" * 9 + "'"})
    for folder in project, project / "lib":
        for arguments in ["init"], ["add", ".env.test"]:
            subprocess.run(["git", "-C", folder, *arguments], env=service.world.env, check=True, capture_output=True)

    assert survey(service, project)["secretFiles"] == sorted([*secrets, ".npmrc", "a.js"])
    assert survey(service, project, letIn=["keys", "**/.env"])["secretFiles"] == [".npmrc", "a.js"]


def test_a_pattern_that_matches_nothing_is_named(service):
    project = service.world.project("patterns", {"config/a.yml": "x", "node_modules/x/a": "x"})
    hidden = dict.fromkeys(["./config/", "config/*.yml", "*.yaml", "node_modules/x"], "")
    assert survey(service, project, hiddenFiles=hidden, leaveOut=["data"])["unmatched"] == ["*.yaml", "data"]
    assert "../x" in survey(service, project, 400, letIn=["../x"])["error"]


def test_large_folders_are_asked_about_until_settled(service):
    project = service.world.project("large", {"a.txt": "x"})
    for path, size in ("data/a", 6 * GB), ("video/a", 4 * GB), ("models/a", 3 * GB), ("node_modules/a", 9 * GB):
        grow(project / path, size)

    found = survey(service, project)
    assert found["size"] == 13 * GB + 1
    assert found["large"] == [{"path": "data", "size": 6 * GB}, {"path": "video", "size": 4 * GB}]
    assert survey(service, project, sharedFolders=[str(project / "data")], leaveOut=["models/a"])["large"] == []
    assert survey(service, project, copy=["."])["large"] == []
