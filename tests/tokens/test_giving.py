"""Tokens through the API and the command line: what is kept, where, and for how long."""
import json
import re
import subprocess

import pytest

from support.api import Service, skerry
from support.world import inspect

VALUE = "tok-9f8e7d6c5b4a"
OTHER = "tok-0a1b2c3d4e5f"
NPMRC = f"@acme:registry=https://npm.acme.test/\n//npm.acme.test/:_authToken={VALUE}\n"


@pytest.fixture(scope="module")
def service(shared_world):
    with Service(shared_world, {"NPM_TOKEN": OTHER}) as made:
        yield made


@pytest.fixture
def profile(service, request):
    name = request.node.name.replace("_", "-")[5:20].strip("-")
    service.api.call("POST", "/profiles", {"id": name}, 201)
    yield name
    service.api.request("DELETE", f"/profiles/{name}")
    assert keyring() == []


def keyring():
    found = subprocess.run(["secret-tool", "search", "--all", "application", "skerry"], capture_output=True, text=True)
    return sorted(re.findall("^secret = (tok-.*)", found.stdout, re.MULTILINE))


def assert_only_in_the_keyring(service, *texts):
    files = [path.read_bytes() for path in service.world.state.rglob("*") if path.is_file()]
    for content in *files, service.world.log().encode(), json.dumps(texts).encode():
        assert VALUE.encode() not in content and OTHER.encode() not in content


def test_adding_changing_and_removing(service, profile):
    api, route = service.api, f"/profiles/{profile}/tokens"
    reply = api.call("PUT", route, {"address": "https://Git.acme.test/team/", "value": f" Bearer {VALUE}\n"})
    assert reply["tokens"] == [{"address": "git.acme.test/team", "kind": "bearer", "readOnly": True}]
    assert keyring() == [VALUE]
    api.call("PUT", route, {"address": "git.acme.test/team", "value": OTHER})
    api.call("PUT", route, {"address": "git.acme.test/team", "user": "me", "readOnly": False})
    assert keyring() == [OTHER]

    service.restart()
    assert api.call("GET", route)["tokens"] == [
        {"address": "git.acme.test/team", "user": "me", "kind": "basic", "readOnly": False}]
    assert_only_in_the_keyring(service, api.call("GET", "/profiles-export"), api.call("GET", f"/profiles/{profile}"))
    assert api.call("DELETE", route, {"address": "git@git.acme.test:team.git"})["tokens"] == []
    assert keyring() == []
    api.call("DELETE", route, {"address": "git.acme.test/team"}, 404)


def test_refusals(service, profile):
    route = f"/profiles/{profile}/tokens"
    service.api.call("PUT", route, {"address": "kept.test", "value": VALUE})
    for body, words in [({"address": "a.test"}, "empty"), ({"address": "kept.test", "value": ""}, "empty"),
                        ({"address": "http://a.test", "value": VALUE}, "HTTPS"),
                        ({"address": "a.test", "value": f"{VALUE}\nHost: b"}, "one line"),
                        ({"address": "a.test", "value": VALUE, "kind": "digest"}, "bearer"),
                        ({"address": "a.test", "value": VALUE, "readOnly": "perhaps"}, "readOnly")]:
        reply = json.dumps(service.api.call("PUT", route, body, 400))
        assert words in reply and VALUE not in reply
    service.api.call("GET", "/profiles/nobody/tokens", status=404)
    assert keyring() == [VALUE]


def test_a_new_profile_has_none_of_a_deleted_ones(service, profile):
    service.api.call("PUT", f"/profiles/{profile}/tokens", {"address": "a.test", "value": VALUE})
    service.api.call("DELETE", f"/profiles/{profile}")
    assert keyring() == []
    service.api.call("POST", "/profiles", {"id": profile}, 201)
    assert service.api.call("GET", f"/profiles/{profile}/tokens")["tokens"] == []


def test_offers_are_taken_only_as_they_were_shown(service, profile):
    api, route = service.api, f"/profiles/{profile}/tokens"
    project = service.world.project("offers", {
        "apps/web/.npmrc": NPMRC, ".npmrc": "//env.test/:_authToken=${NPM_TOKEN}\n",
        "node_modules/a/.npmrc": "//package.test/:_authToken=theirs\n",
        ".git/config": f'[remote "origin"]\n\turl = https://me:{OTHER}@git.acme.test/team/app.git\n'})
    (service.world.home / ".netrc").write_text("machine home.test login me password mine\n")
    (project / ".netrc").symlink_to(service.world.home / ".netrc")

    offers = api.call("GET", f"{route}/offers", {"project": project})["offers"]
    assert [(offer["address"], offer["foundIn"]) for offer in offers] == [
        ("git.acme.test/team/app", ".git/config"), ("npm.acme.test", "apps/web/.npmrc")]
    assert api.call("GET", "/survey", {"projectMount": project})["tokenOffers"] == offers
    assert keyring() == []

    (project / "apps/web/.npmrc").write_text(NPMRC.replace("npm.acme.test", "elsewhere.test"))
    api.call("PUT", route, {**offers[1], "project": project}, 404)
    assert len(api.call("PUT", route, {**offers[0], "project": project})["tokens"]) == 1
    assert keyring() == [OTHER]
    assert_only_in_the_keyring(service, offers)


def test_the_command(service, profile):
    project = service.world.project("command", {".npmrc": NPMRC})

    def tokens(*arguments, input=""):
        return skerry(service.world, "tokens", "--profile", profile, *arguments, input=input, cwd=project)

    refused = tokens("add", "git.acme.test", OTHER)
    assert refused.returncode == 2 and "standard input" in refused.stderr and OTHER not in refused.stderr
    assert "empty" in tokens("add", "git.acme.test").stderr
    assert ".npmrc has a token for npm.acme.test" in tokens("import").stdout
    assert tokens("import", "other.test").returncode == 3
    assert keyring() == []

    assert tokens("add", "git.acme.test", "--user", "me", "--writable", input=OTHER + "\r\n").returncode == 0
    assert tokens("import", "npm.acme.test").returncode == 0
    assert [line.split() for line in tokens().stdout.splitlines()[1:]] == [
        ["git.acme.test", "me", "Can", "push", "and", "publish"], ["npm.acme.test", "Read-only"]]
    assert keyring() == sorted([VALUE, OTHER])
    assert tokens("remove", "git.acme.test").returncode == 0
    assert keyring() == [VALUE]


@pytest.mark.lab
def test_a_sandbox_has_its_own_and_its_profiles(service, profile):
    api = service.api
    api.call("PUT", f"/profiles/{profile}/tokens", {"address": "shared.test", "value": OTHER})
    made = api.create("shop", service.world.project("shop"), profile=profile, network="offline",
                      tokens=[{"address": "own.test", "value": VALUE}])
    reply = api.call("GET", "/sandboxes/shop/tokens")
    assert [[token["address"] for token in reply[part]] for part in ("tokens", "inherited")] == [
        ["own.test"], ["shared.test"]]
    assert keyring() == sorted([VALUE, OTHER])
    assert_only_in_the_keyring(service, inspect(made["containerId"]), api.info("shop"))
    api.delete("shop")
    assert keyring() == [OTHER]
