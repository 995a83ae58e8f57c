"""Building, failing and editing. The tests share one sandbox, which the first of them to need it makes."""
import re

import pytest

from support.api import Api
from support.world import docker, wait_for
from wizard.form import BUILD_TIMEOUT, FIRST, Form


@pytest.fixture(scope="module")
def window(shared_world):
    with Form(shared_world) as opened:
        yield opened


@pytest.fixture(scope="module")
def api(window):
    return Api(window.world).wait()


@pytest.fixture(scope="module")
def sandbox(window, api, model):
    """Made by keyboard alone."""
    project = window.world.project("by-keyboard", {".env": "SECRET=1"})
    window.find("New Sandbox")
    window.press("ctrl+n")
    window.at(FIRST)
    window.type(str(project))
    window.press("Return")
    window.wait(lambda: window.find("Anthropic", "button").has("focused"), "the focus to reach the providers")
    window.tab_to("More Providers")
    window.press("Return")
    window.type("other")
    window.press("Return")
    window.field("Address")
    window.type(model.url)
    window.press("Tab")
    window.type(model.key)
    window.press("Tab", "Tab")
    window.type("scripted")
    for step, fields in {"Project Files": {"Substitute": " ", "Substitute for .env": "SECRET=fake"},
                         "Network": {"Code Hosts": " "}, "Permissions and Git": {"Let the Agent Commit": " "}}.items():
        window.tab_to(step)
        window.press("Return")
        window.at(step)
        for name, keys in fields.items():
            window.tab_to(name)
            window.type(keys)
        window.press("alt+Left")
        window.at(FIRST)
    window.press("alt+r")
    window.built()
    return api.info("by-keyboard")["sandboxId"]


def everything(world):
    return [world.made(kind) for kind in ("container", "volume", "network")]


def test_the_form_reaches_the_sandbox(api, sandbox):
    spec = api.info(sandbox)["spec"]
    assert spec["gitWritable"] and "github.com" in spec["allowedHosts"]
    assert api.exec(sandbox, "cat .env") == "SECRET=fake"


def test_a_returning_user_fails_cancels_and_retries(window, api, sandbox):
    before = everything(window.world)
    window.begin("~/by-keyboard")
    window.find("This folder already has the sandbox “by-keyboard”")
    assert window.find("Settings", "label").extents[1] < window.find("Model Provider", "label").extents[1]
    window.screenshot("wizard-taken")
    window.click("Open It", "button")
    window.find("Info", "tab")
    window.click("New Sandbox", "list item")
    window.fill("Project Folder", window.world.project("second"))
    window.gone("Open It", "button")
    window.fill("Name", "by-keyboard")
    window.click("Create", "button")
    window.error_at("Name", "already")
    window.fill("Name", "second")
    window.find("Your saved key is used unless you paste another")
    window.click("Test", "button")
    window.find(re.compile("^The test passed"))
    window.go("Review")
    assert {"Commits arrive in your repository", "Guarded, 7 more hosts allowed"} <= set(window.texts())

    def build(commands):
        window.fill("Custom RUN Commands", commands)
        window.click("Create", "button")

    def log():
        return window.find("Build Log", "text box").text

    window.click("Advanced")
    build("echo doomed-$(cat /proc/sys/kernel/random/uuid); false")
    window.find("Build Failed", timeout=BUILD_TIMEOUT)
    first_try = window.wait(lambda: re.search(r"doomed-[0-9a-f-]{36}", log()), "the log")[0]
    window.screenshot("wizard-failed")
    window.click("Retry", "button")
    window.wait(lambda: re.search(r"doomed-\w{8}", log()) and first_try not in log(), "a second try", BUILD_TIMEOUT)

    window.click("Back", "button")
    build("echo asleep-$((6 * 7)); sleep 600")
    window.wait(lambda: "asleep-42" in log(), "the live log", BUILD_TIMEOUT)
    window.screenshot("wizard-building")
    window.show(sandbox, "info")
    window.find("Info", "tab")
    window.click("New Sandbox", "list item")
    window.click("Cancel", "button")
    window.find("Build Cancelled")
    wait_for(lambda: "asleep-" not in docker("ps", "-a", "--no-trunc"), "the build's container to go")
    assert everything(window.world) == before and api.request("GET", "/sandboxes/second")[0] == 404

    window.click("Back", "button")
    build("")
    window.built()
    assert api.chat("second", "say saved key")["text"] == "saved key"
    assert api.info("second")["image"] == api.info(sandbox)["image"]
    api.delete("second")


def test_edit_is_prefilled_and_keeps_the_history(window, api, sandbox):
    session = api.chat(sandbox, "say before")["sessionId"]
    before = api.info(sandbox)

    def allow_then_edit(host):
        window.show(sandbox, "network")
        window.click("Rules")
        window.click(window.fill("Add a Host", host))
        window.press("Return")
        window.find(host)
        window.act("Edit Sandbox")

    # Looking round changes nothing, so Cancel has nothing to ask.
    allow_then_edit("later.example")
    window.go("Review")
    window.click("Cancel", "button")
    window.find("Info", "tab")
    window.act("Edit Sandbox")
    window.find(re.compile("Running processes end.*Chat history and database contents stay"))
    assert window.field("Name").text == "by-keyboard"
    window.screenshot("wizard-edit")
    assert not window.find_all("Open It", "button")
    window.go("Network")
    assert window.field("Other Allowed Hosts").text == "later.example"
    window.fill("Other Allowed Hosts", "edited.example")
    window.go("Budget and Limits")
    window.fill("Memory", "2")
    window.click("Cancel", "button")
    window.find("Discard Changes?")
    window.click("Keep Editing", "button")
    window.gone("Discard Changes?")
    allow_then_edit("meanwhile.example")
    window.click("Apply", "button")
    window.built()

    after = api.info(sandbox)
    hosts = sorted(before["spec"]["allowedHosts"] + ["edited.example", "meanwhile.example"])
    assert after["spec"] == {**before["spec"], "memory": 2 << 30, "allowedHosts": hosts}
    assert after["id"] != before["id"]
    assert api.chat(sandbox, "say after", session)["text"] == "after"


def test_install_package(window, api, sandbox):
    before = api.info(sandbox)["spec"]
    window.show(sandbox, "info")
    window.click("More Actions")
    window.click(re.compile("Install Package"))
    window.fill("Package Name", " bc ")
    window.click("Install", "button")
    wait_for(lambda: api.info(sandbox)["spec"] == {**before, "packages": ["bc"]}, "the edit", BUILD_TIMEOUT)
    window.built()
    assert api.exec(sandbox, "echo 6*7 | bc") == "42"
