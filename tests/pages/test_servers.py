"""The Servers page with a real sshd, and the wizard with a profile that runs there."""
import re

import pytest

from pages.pages import Pages
from support.sshd import Sshd
from support.window import WIDE
from support.world import docker, inspect, wait_for


@pytest.fixture(scope="module")
def remote(shared_world):
    with Sshd(shared_world) as made:
        yield made


@pytest.fixture(scope="module")
def window(shared_world, remote):
    with Pages(shared_world) as opened:
        opened.resize(*WIDE)
        yield opened
        for sandbox in opened.api.own():
            opened.api.delete(sandbox["name"])


def test_a_server_from_adding_to_removing(window, remote):
    def state_is(name, state):
        window.wait(lambda: window.find(name, "list item").description == state, f"{name} to be {state}")

    authorized = remote.authorized_keys.read_text()
    remote.authorized_keys.write_text("")
    window.open("Servers")
    window.click("Add Server", "button")
    window.find("Kind")
    window.type("two words\n")
    window.error_at("Address", ".")
    window.choose("Kind", 1)
    window.screenshot("server-form")
    window.fill("Address", remote.address)
    window.fill("Name", "Attic & <Co>")
    window.click("Add", "button")
    state_is("Attic & <Co>", "Key Rejected")
    window.screenshots("servers")
    window.click("Copy Command", "button")
    assert window.clipboard().startswith("ssh-copy-id ")

    window.settings("General")
    window.find("Memory")
    window.choose("Server", 1)
    window.gone("Memory")
    window.screenshot("profile-plain-host")
    window.save()
    window.find("Server: Key Rejected")
    window.click("Use General")
    wait_for(lambda: not window.profile("general")["enabled"])
    window.click("Use General")
    window.answer("Could Not Turn the Profile On", "Close")
    assert not window.control("Use General").has("checked")

    window.open("Servers")
    remote.authorized_keys.write_text(authorized)
    window.menu("Attic & <Co>", "Check Again")
    state_is("Attic & <Co>", "Online")
    window.menu("Attic & <Co>", "Edit…")
    window.fill("Name", "Attic")
    window.click("Save", "button")
    window.menu("Attic", "Remove…")
    window.answer("Remove “Attic”?", "Remove")
    window.answer("Could Not Remove the Server", "Close")
    window.api.call("PATCH", "/profiles/general", {"server": "local", "enabled": True})
    window.menu("Attic", "Remove…")
    window.answer("Remove “Attic”?", "Remove")
    window.gone("Attic", "list item")


def test_an_agent_sandbox_from_a_profile_on_another_machine(window, remote):
    project = remote.project("demo")
    remote.add(window.api, "far")
    remote.add(window.api, "plain", kind="ssh")
    window.api.call("POST", "/profiles", {"id": "bare", "server": "plain"}, status=201)
    window.api.call("POST", "/profiles", {"id": "big", "name": "Big", "server": "far", "memory": "3", "cpus": "1.5",
                                          "variables": [{"name": "SHARED", "value": "from the profile"}]}, status=201)
    window.begin("~/demo")
    window.go("Profile and Variables")
    window.choose("Profile", 2)
    window.click("Bring My Instructions and Skills", "switch")
    window.add_variable("OWN", "its own", sensitive=False)
    window.click("Back", "button")
    window.find(re.compile("^The project is a folder on far.*files and Open Folder are not available"))
    assert not window.find_all("Choose Folder")
    window.add_no_provider()
    window.screenshot("wizard-profile")
    window.go("Budget and Limits")
    assert (window.field("Memory").text, window.field("Processors (Empty for All)").text) == ("3 GiB", "1.5")
    window.go("Review")
    assert {"Big", "far", "OWN", str(project)} <= set(window.texts())
    window.click("Create", "button")
    window.built()

    [container] = docker("ps", "-q", "--filter", f"label=sandobox.project.mount={project}").split()
    assert not window.api.info("demo")["spec"]["bringOwnSetup"]
    assert inspect(container)["HostConfig"]["Memory"] == 3 << 30
    assert window.api.run("demo", "echo $SHARED, $OWN") == (0, "[secret:SHARED], its own\n")
    window.click("Info", "tab")
    assert window.find("Profile", "list item").description == "Big"
    assert "on far" in window.find("Server", "list item").description
    window.click("More Actions")
    assert window.find_all("Changes", "tab") and not window.find("Open Folder", "menu item").has("sensitive")
    window.screenshot("info-remote")
