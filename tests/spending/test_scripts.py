"""Budgets through the API and the command line, with a real agent."""
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from spending.dollar import PRICE, allow, new_session, usage
from support.api import Service, skerry
from support.desktop import Desktop
from support.terminal import Terminal
from support.world import AT_NOON, inspect, wait_for

DEFAULT = {"dollarsPerDay": 20, "tokensPerDay": 30_000_000}


@pytest.fixture(scope="module")
def service(shared_world, model):
    with Service(shared_world, env=AT_NOON) as running:
        done = skerry(shared_world, "create", shared_world.project(), "--name", "shop", "--no-detect",
                      "--dollars-per-day", "$12,50", "--provider", "test", "--base-url", model.url,
                      "--model", "scripted,local", "--key-env", "KEY", env={"KEY": model.key})
        assert done.returncode == 0, done.stderr
        assert running.api.info("shop")["spec"]["budget"] == {**DEFAULT, "dollarsPerDay": 12.5}
        yield running


@pytest.fixture
def api(service):
    service.api.call("PUT", "/prices", PRICE)
    service.api.call("PATCH", "/budget", {"dollarsPerDay": None})
    service.api.edit("shop", budget={"dollarsPerDay": None, "tokensPerDay": None})
    return service.api


@pytest.fixture
def run(shared_world, api):
    def run(*arguments, status=0):
        done = skerry(shared_world, *arguments)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr
    return run


def prompt(api, message, **fields):
    return api.request("POST", "/sandboxes/shop/chat", {"message": message, "title": "work", **fields})


def test_usage_is_shown_by_model_and_an_unknown_price_reads_as_unknown(api, run):
    before = usage(api)
    assert prompt(api, "say hi")[0] == prompt(api, "say hi", model="test/local")[0] == 200
    after = wait_for(lambda: (now := usage(api))["requests"] == before["requests"] + 2 and now, "the requests")
    assert [after[name] - before[name] for name in ("dollars", "tokens", "unpricedTokens")] == [1, 220, 110]
    assert json.loads(run("usage", "shop", "--json")) == after
    assert json.loads(run("usage", "--json", "--days", "30"))["history"] == after["history"]

    table = run("usage")
    assert re.search(r"shop +test/local +\d+ +\d+ +unknown$", table, re.M) and "skerry price" in table
    assert re.search(r"^Total .* \$\d+ \+ unknown$", table, re.M)


def test_every_door_changes_the_same_budget_and_replaces_nothing(service, api, run):
    def container():
        found = inspect(api.info("shop")["id"])
        return found["Id"], found["State"]["StartedAt"]

    def budget():
        assert api.info("shop")["spec"]["budget"] == usage(api)["budget"]
        return tuple(usage(api)["budget"].values())

    before = container()
    assert re.search(r"\$1,?000 a day", run("budget", "shop", "--dollars", "$1,000"))
    assert budget() == (1000, None)
    run("edit", "shop", "--tokens-per-day", "35.2M")
    assert budget() == (1000, 35_200_000) and "35.2 million tokens" in run("info", "shop")
    api.edit("shop", allowedHosts=["example.org"], budget={"dollarsPerDay": "none"})
    assert budget() == (None, 35_200_000)
    api.edit("shop", allowedHosts=[])
    assert budget() == (None, 35_200_000) and container() == before

    api.stop("shop")
    run("budget", "shop", "--dollars", "700")
    service.restart()
    assert budget() == (700, 35_200_000) and api.info("shop")["status"] == "exited"
    api.start("shop")


@pytest.mark.parametrize("method, path, body, cause", [
    ("PATCH", "/sandboxes/shop", {"budget": 20}, "budget"),
    ("PATCH", "/sandboxes/shop", {"budget": {"dollars": 20}}, "dollarsPerDay"),
    ("PATCH", "/sandboxes/shop", {"budget": {"dollarsPerDay": 5, "tokensPerDay": -1}}, "-1"),
    ("PATCH", "/sandboxes/shop", {"budget": {"dollarsPerDay": "€5"}, "cpus": 1}, "€5"),
    ("POST", "/sandboxes", {"name": "other", "projectMount": "/", "budget": {"dollarsPerDay": ""}}, "none"),
    ("PATCH", "/budget", {"dollarsPerDay": True}, "true"),
    ("POST", "/sandboxes/shop/budget/add", {"dollarsPerDay": 5}, "dollars"),
    ("POST", "/budget/add", {"dollars": "none"}, "none"),
    ("GET", "/usage", {"days": 0}, "days"),
    ("PUT", "/prices", {"provider": "a", "model": "b", "input": 1}, "output"),
    ("PUT", "/prices", {"provider": " ", "model": "b", "input": 1, "output": 1}, "provider"),
])
def test_a_wrong_value_names_its_cause_and_changes_nothing(api, method, path, body, cause):
    assert cause in api.call(method, path, body, status=400)["error"]
    assert usage(api)["budget"] == {"dollarsPerDay": None, "tokensPerDay": None}
    assert len(api.call("GET", "/prices")) == 1


def test_prices_are_set_changed_and_removed(api, run):
    run("price", "OpenRouter/acme/big", "--input", "$3.125", "--output", "15")
    assert re.search(r"openrouter/acme/big +\$3.125 +\$15 +\$0.30 +\$3.125",
                     run("price", "openrouter/acme/big", "--cache-read", "0,3"))
    run("price", "openrouter/acme/big", "--remove")
    run("price", "openrouter/acme/big", "--remove", status=3)
    assert "PROVIDER/MODEL" in run("price", "big", "--input", "1", status=2)


def test_a_spent_budget_refuses_a_prompt_and_names_the_command_that_adds(api, run):
    allow(api, 1)
    assert "shop has reached today’s budget" in run("chat", "shop", "--title", "work", "say last")
    sessions = len(api.sessions("shop"))
    status, refusal = prompt(api, "say no")
    assert (status, refusal["paused"], len(api.sessions("shop"))) == (402, False, sessions)
    assert run("chat", "shop", "say no", status=6) == f"skerry: {refusal['error']}\n"
    assert prompt(api, "say local", model="local")[1]["text"] == "local"

    command = re.search("“skerry (.*?)”", refusal["error"])[1]
    assert "Added $" in run(*command.split())
    assert prompt(api, "say yes")[1]["text"] == "yes"


def test_the_total_refuses_too(api, run):
    run("budget", "--all", "--dollars", "0")
    assert "skerry budget --all --add" in run("chat", "shop", "say no", status=6)
    assert "Added $2 " in run("budget", "--all", "--add", "--dollars", "2")
    assert prompt(api, "say yes")[1]["text"] == "yes"


def test_a_script_hears_that_its_turn_has_paused_and_gets_the_reply_after_adding(api, run):
    limit = allow(api, 2)
    status, refusal = prompt(api, "loop 3")
    assert (status, refusal["paused"], refusal["limit"]["used"]) == (402, True, limit)
    reply = f"/sandboxes/shop/sessions/{refusal['sessionId']}/reply"
    api.call("GET", reply, status=402)
    assert usage(api)["waiting"] and "skerry budget shop --add" in run("usage", "shop")
    assert "budget" in run("list")
    assert prompt(api, "say local", model="local")[1]["text"] == "local"

    run("budget", "shop", "--add", "--dollars", "10")
    assert api.call("GET", reply)["message"] == "loop 3"
    assert usage(api)["dollars"] == limit + 2


def test_a_script_may_wait_until_the_turn_is_stopped(api, run):
    limit = allow(api, 1)
    with api.connect() as connection:
        connection.send("POST", "/sandboxes/shop/chat",
                        {"message": "loop", "sessionId": new_session(api), "waitForBudget": True}, stream=True)
        while (event := connection.receive()["event"])["type"] != "budget":
            pass
        assert event["limit"]["allowed"] == limit
        assert run("budget", "shop", "--stop") == ""
        while "status" not in (line := connection.receive()):
            pass
    assert (line["status"], line["body"]["paused"]) == (402, False)
    assert not any(session["busy"] for session in api.sessions("shop")) and usage(api)["dollars"] == limit
    assert "Nothing has paused" in run("budget", "shop", "--stop")


def test_a_terminal_asks(shared_world, api):
    allow(api, 1)
    with Terminal(shared_world) as terminal:
        terminal.run("skerry chat shop --title work loop")
        terminal.expect(r"reached today’s budget.*\nAdd \$[\d.]+ for today and go on\?")
        before = usage(api)["dollars"]
        terminal.enter("y")
        terminal.expect(r"(?s)go on\?.*go on\?")
        terminal.enter("n")
        assert terminal.status() == 6 and usage(api)["dollars"] > before


def test_the_desktop_is_told_with_no_window(api):
    """In tokens, since each limit warns only once a day and other tests have met the one in dollars."""
    def hold():
        api.edit("shop", budget={"tokensPerDay": usage(api)["unpricedTokens"]})
        return pool.submit(prompt, api, "say on", model="local", waitForBudget=True)

    with Desktop() as desktop, ThreadPoolExecutor() as pool:
        assert prompt(api, "say hi", model="local")[0] == 200
        api.edit("shop", budget={"tokensPerDay": usage(api)["unpricedTokens"] + 1})
        assert desktop.find("shop is near today’s budget").buttons == {}

        for button, status in ("Add ", 200), ("Stop", 402):
            reply = hold()
            desktop.press(desktop.find("shop has reached today’s budget"), button)
            assert reply.result()[0] == status
            wait_for(lambda: not desktop.shown, "the question to go")
