"""Set-up and the check in one real sandbox, from its creation on. The tests build on each other."""
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.api import Service, skerry
from support.servers import Server
from support.window import Window
from support.world import wait_for

TOKEN = "tok-4c1f9e7a2b"
# Like `npm install`, it rewrites the lockfile. Files in the home folder make it wait or fail.
SETUP = """echo run >>~/runs; cp yarn.lock ~/installed
printf '\\033[32minstalling\\033[0m with %s\\n' "$TOKEN"
[ ! -e ~/broken ] || git ls-remote "http://$(cat ~/broken)/x" >/dev/null 2>&1 &
while [ -e ~/gate ]; do sleep 0.1; done
[ ! -e ~/broken ] || exit 3
echo resolved >>yarn.lock"""


@pytest.fixture(scope="module")
def service(shared_world):
    with Service(shared_world) as started:
        yield started


@pytest.fixture(scope="module")
def api(service):
    return service.api


@pytest.fixture(scope="module")
def shop(api, shared_world, model):
    folder = shared_world.project("shop", {"yarn.lock": "one\n", "package.json": "{}"})
    api.create("shop", folder, providers=[model.provider], variables=[{"name": "TOKEN", "value": TOKEN}],
               setup=SETUP, check="grep -q resolved yarn.lock", onStart="echo served >>~/starts; echo up; sleep 600")
    return folder


def last_run(api, wait=True):
    return api.call("GET", "/sandboxes/shop/setup", {"wait": wait})


def runs(api):
    """How often set-up has begun since the last call."""
    return len(api.exec("shop", "cat ~/runs; : >~/runs").split())


def hold_setup(api):
    api.exec("shop", "touch ~/gate")
    api.call("POST", "/sandboxes/shop/setup", {"wait": False})
    wait_for(lambda: (now := last_run(api, False))["state"] == "running" and "installing" in now["log"], "set-up")


def test_a_new_sandbox_is_set_up_once_and_that_can_be_undone(api, shop, shared_world):
    done = last_run(api)
    assert (done["state"], done["exitCode"], done["log"]) == ("passed", 0, "installing with [secret:TOKEN]\n")
    assert (shop / "yarn.lock").read_text() == "one\nresolved\n"
    assert skerry(shared_world, "check", "shop").returncode == 0
    assert [point["kind"] for point in json.loads(skerry(shared_world, "checkpoints", "shop", "--json").stdout)
            if point["kind"] != "first"] == ["command", "exited"]

    assert skerry(shared_world, "undo", "shop").returncode == 0
    (shop / "package.json").write_text('{"private": true}')
    assert last_run(api)["startedAt"] == done["startedAt"] and runs(api) == 1
    assert (shop / "yarn.lock").read_text() == "one\n"
    failed = skerry(shared_world, "check", "shop")
    assert failed.returncode == 1 and "Check failed with exit status 1" in failed.stderr


def test_a_changed_lockfile_is_installed_unasked_even_during_a_run(api, shop):
    api.exec("shop", "touch ~/gate")
    (shop / "yarn.lock").write_text("two\n")
    wait_for(lambda: api.exec("shop", "cat ~/installed") == "two", "set-up to begin")
    (shop / "yarn.lock").write_text("three\n")
    api.exec("shop", "rm ~/gate")
    assert last_run(api)["state"] == "passed"
    assert runs(api) == 2 and api.exec("shop", "cat ~/installed") == "three\nresolved"


def test_set_up_and_the_agent_take_turns(api, shop, model):
    hold_setup(api)
    assert api.request("POST", "/sandboxes/shop/undo")[0] == 409
    session = api.call("POST", "/sandboxes/shop/sessions", status=201)["id"]
    script = "bash cat ~/runs; echo four >yarn.lock; touch ~/edited; until [ -e ~/go ]; do sleep 0.1; done"
    with api.connect() as connection, ThreadPoolExecutor() as pool:
        def send(message):
            connection.send("POST", "/sandboxes/shop/chat", {"message": message, "sessionId": session}, stream=True)
            while connection.receive()["event"].get("reason") != "setup":
                continue

        def outcome():
            while "status" not in (line := connection.receive()):
                continue
            return line["status"]

        send("say never")
        api.call("POST", f"/sandboxes/shop/sessions/{session}/abort")
        assert outcome() == 500
        send(script)
        assert model.requests() == []
        api.exec("shop", "rm ~/gate")
        wait_for(lambda: api.run("shop", "test -e ~/edited")[0] == 0, "the agent's edit")
        waited = pool.submit(last_run, api)
        wait_for(lambda: last_run(api, False)["state"] == "waiting", "set-up to be due")
        assert runs(api) == 1
        api.exec("shop", "touch ~/go")
        assert outcome() == 200 and waited.result()["state"] == "passed"
    assert runs(api) == 1 and api.exec("shop", "cat ~/installed") == "four"
    told = str(model.requests()[-1]["body"]["messages"])
    assert "cp yarn.lock ~/installed" in told and "grep -q resolved yarn.lock" in told


def test_it_can_be_stopped_and_goes_on_after_a_restart(service, api, shop, shared_world):
    hold_setup(api)
    assert skerry(shared_world, "setup", "shop", "--stop").returncode == 0
    assert last_run(api)["state"] == "stopped" and "~/gate" not in api.processes("shop")
    hold_setup(api)
    service.restart()
    assert api.call("GET", "/sandboxes/shop/check")["state"] == "failed"
    api.exec("shop", "rm ~/gate")
    assert last_run(api)["state"] == "passed" and runs(api) == 3
    assert api.exec("shop", "cat ~/starts") == "served"
    assert "up" in [line["message"] for line in api.call("GET", "/sandboxes/shop/logs")]


def test_what_changed_while_it_was_stopped_is_installed_at_the_start(api, shop):
    api.stop("shop")
    (shop / "yarn.lock").write_text("five\n")
    assert last_run(api)["state"] == "passed" and api.request("POST", "/sandboxes/shop/check")[0] == 409
    api.start("shop")
    assert api.call("POST", "/sandboxes/shop/check")["state"] == "passed"
    assert runs(api) == 1 and api.exec("shop", "cat ~/installed") == "five"
    wait_for(lambda: api.exec("shop", "cat ~/starts") == "served\nserved", "the start command")


def test_a_failure_is_shown_and_handed_to_the_agent(api, shop, shared_world, model):
    before = api.info("shop")
    with Server() as unlisted:
        api.exec("shop", f"echo {unlisted.address} >~/broken; touch ~/gate")
        assert api.edit("shop", setup=SETUP + " # edited", check="echo CI is $CI")["containerId"] == before["id"]
        wait_for(lambda: last_run(api, False)["refusedHosts"], "the guard")
        api.exec("shop", "rm ~/gate")
    failed = skerry(shared_world, "setup", "shop", "--log")
    assert failed.returncode == 1 and "installing with" in failed.stdout
    assert f"--allow-host {unlisted.address}" in failed.stderr and "--fix" in failed.stderr
    assert [entry["title"] for entry in api.needs_you("setup")] == ["Set-up failed"]

    with Window(shared_world) as window:
        api.wait("window")
        window.show(before["sandboxId"], "chat")
        window.click("Set-up failed", "button")
        assert "installing with [secret:TOKEN]" in window.find("Output", "text box").text
        window.control("Hand to Agent", "button")
        window.screenshot("set-up-failed")
        api.exec("shop", "rm ~/broken; touch ~/gate")
        window.click("Hand to Agent", "button")
        wait_for(lambda: "set-up failed with exit status 3" in str(model.requests()[-1]["body"]), "the prompt")
        told = str(model.requests()[-1]["body"])
        assert "echo CI is $CI" in told and TOKEN not in told

        # After that turn it runs again.
        window.find("Stop Command", "button")
        window.screenshot("set-up-running")
        api.exec("shop", "rm ~/gate")
        window.gone("Hide Log")
        window.act("Run the Check")
        window.find("Check passed", "label")
        window.find(re.compile("echo CI is"), "label")
        assert window.find("Output", "text box").text == "CI is true\n"
