"""Tokens in the wizard, the Network tab and the profile editor."""
import re

import pytest

from pages.pages import Pages
from support.api import Api
from tokens.test_giving import NPMRC, OTHER, VALUE, keyring


@pytest.fixture(scope="module")
def window(shared_world):
    with Pages(shared_world) as opened:
        Api(shared_world).wait()
        yield opened


def tokens(window, owner):
    return {token["address"]: token["readOnly"] for token in Api(window.world).call("GET", f"{owner}/tokens")["tokens"]}


def add(window, address, value):
    window.click("Add Token", "button")
    window.fill("Address", address)
    window.fill("Token", value)
    window.click("Add", "button")


def test_from_the_wizard_to_the_network_tab(window, model):
    project = window.world.project("shop", {".npmrc": NPMRC, ".netrc": f"machine pypi.test login me password {OTHER}"})
    window.begin(project)
    window.add_scripted(model)
    window.go("Network")
    window.click("Use the Token for npm.acme.test", "button")
    window.scroll_to(window.find("Use the Token for pypi.test", "button"))
    window.screenshot("tokens-wizard")
    window.go("Review")
    window.find(re.compile(r"npm\.acme\.test \(read-only\)"))
    assert keyring() == []
    window.click("Create", "button")
    window.built()
    assert tokens(window, "/sandboxes/shop") == {"npm.acme.test": True} and keyring() == [VALUE]

    window.show(Api(window.world).info("shop")["sandboxId"], "network")
    window.click("Tokens", "tab")
    window.find("Found in .netrc, not in use · Read-only · me")
    window.screenshots("tokens-tab")
    window.click("Use the Token for pypi.test", "button")
    window.click("Edit the Token for pypi.test", "button")
    window.click("Allow Pushing and Publishing", "switch")
    window.screenshot("tokens-form")
    window.click("Save", "button")
    window.find("Can push and publish · me")
    window.absent("Save", "button")
    window.click("Remove the Token for npm.acme.test", "button")
    window.find("Use the Token for npm.acme.test", "button")
    assert tokens(window, "/sandboxes/shop") == {"pypi.test": False} and keyring() == [OTHER]


def test_in_the_profile_editor(window):
    window.settings("General")
    add(window, "http://git.acme.test", VALUE)
    window.error_at("Address", "HTTPS")
    window.fill("Address", "git@git.acme.test:team/app.git")
    window.click("Add", "button")
    window.find("Remove the Token for git.acme.test/team/app", "button")
    assert tokens(window, "/profiles/general") == {"git.acme.test/team/app": True}
    assert VALUE not in "".join(window.texts())
