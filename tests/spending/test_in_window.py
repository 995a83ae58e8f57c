"""Budgets in the real window, for one sandbox that the wizard makes. The tests run in order."""
import datetime
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from gi.repository import GLib

from spending.dollar import allow, new_session, usage
from support.api import Api
from support.world import AT_NOON, wait_for
from wizard.form import Form
from wizard.notifications import Notifications


def write_history(world):
    """What deleted sandboxes used on earlier days."""
    world.state.mkdir(parents=True, exist_ok=True)
    with open(world.state / "usage.jsonl", "w") as file:
        for age in [*range(2, 26), 40]:
            for name, model, dollars in ("blog", "large", age % 7 * 2), ("<b>api", "small", age % 3 + 0.25):
                day = datetime.datetime.now(datetime.UTC).date() - datetime.timedelta(age)
                print(json.dumps({"day": str(day), "account": name, "sandbox": name, "name": name, "provider": "acme",
                                  "model": model, "dollars": dollars, "requests": 10, "input": 1_467_000}), file=file)


@pytest.fixture(scope="module")
def notifications():
    with Notifications() as service:
        yield service


@pytest.fixture(scope="module")
def window(shared_world, notifications, model):
    write_history(shared_world)
    with Form(shared_world, env=AT_NOON) as form:
        form.begin(shared_world.project())
        form.fill("Name", "shop")
        form.add_scripted(model)
        form.go("Budget and Limits")
        form.find(re.compile(r"All sandboxes together may spend \$50 a day"))
        assert [form.field(name).text for name in ("US Dollars a Day", "Tokens a Day")] == ["20", "30M"]
        form.fill("US Dollars a Day", "lots")
        form.click("Create", "button")
        form.error_at("US Dollars a Day", "not an amount")
        form.fill("US Dollars a Day", "$4,50")
        form.screenshot("budget-review")
        form.click("Create", "button")
        form.built()
        yield form


@pytest.fixture(scope="module")
def api(window):
    return Api(window.world)


@pytest.fixture(scope="module")
def start_turn(api):
    """Gives the future of the reply."""
    with ThreadPoolExecutor() as pool:
        yield lambda message: pool.submit(api.request, "POST", "/sandboxes/shop/chat",
                                          {"message": message, "sessionId": new_session(api), "waitForBudget": True})


def shown(notifications, words):
    return wait_for(lambda: next((each for each in list(notifications.shown.values()) if words in each["title"]), None),
                    f"a notification with {words!r}")


def press(window, button):
    window.activate(button["action"].removeprefix("app."), GLib.Variant("(sb)", button["target"]))


def test_an_unknown_price_reads_as_unknown_until_it_is_set(window, api):
    assert usage(api)["budget"] == {"dollarsPerDay": 4.5, "tokensPerDay": 30_000_000}
    api.chat("shop", "say hi", new_session(api))
    window.show("shop", "chat")
    window.find("110 tokens · cost unknown")
    window.show("shop", "info")
    window.find("Unknown", "label")
    window.find("110 tokens of 30 million")
    window.screenshot("budget-info-unknown")

    window.click("Set Price…", "button")
    window.fill("Input", "10,000")
    window.click("Save", "button")
    window.error_at("Output", "both input and output")
    window.screenshot("budget-price")
    window.fill("Output", "0")
    window.click("Save", "button")
    window.gone("Price Unknown")


def test_the_warning_comes_once_and_the_notification_adds(window, api, notifications, start_turn):
    assert start_turn("loop 3").result()[0] == 200
    assert shown(notifications, "shop is near today’s budget")["body"].startswith("$4 of $4.50")
    window.find("88% of budget")
    window.screenshot("budget-warned")

    reply = start_turn("loop 1")
    add, stop = shown(notifications, "shop has reached today’s budget")["buttons"]
    assert (add["label"], stop["label"]) == ("Add $2.25", "Stop")
    window.find("Stop Turn", "button")
    window.screenshots("budget-reached")
    press(window, add)
    assert reply.result()[0] == 200
    window.gone("Stop Turn", "button")
    window.find("82% of budget")
    wait_for(lambda: not any("today’s budget" in title for title in notifications.titles()), "no second warning")

    press(window, add)
    assert usage(api)["allowed"]["dollars"] == 7.25


def test_the_banner_adds_and_stops(window, api, start_turn):
    limit = allow(api, 0)
    window.show("shop", "chat")
    reply = start_turn("loop")
    window.click(f"Add ${limit // 2}", "button")
    window.find(re.compile(rf"^\${limit * 3 // 2} of \${limit * 3 // 2}\. The work has paused"))
    window.click("Stop Turn", "button")
    assert reply.result()[0] == 402
    window.find("Budget reached")
    window.screenshot("budget-stopped")


def test_info_changes_it_and_an_open_wizard_puts_no_old_value_back(window, api):
    container = api.info("shop")["id"]
    window.show("shop", "info")
    window.act("Edit Sandbox")
    window.go("Budget and Limits")
    window.fill("Tokens a Day", "1.5 million")

    window.show("shop", "info")
    window.click("Change Budget", "button")
    window.click("Limit Dollars")
    window.find("No limit", "label")
    window.screenshot("budget-form")
    window.click("Save", "button")
    window.find("30 million tokens a day, only for models with no known price")

    window.act("Edit Sandbox")
    window.click("Apply", "button")
    window.built()
    assert usage(api)["budget"] == {"dollarsPerDay": None, "tokensPerDay": 1_500_000}
    assert api.info("shop")["id"] == container


def test_the_usage_page_has_the_last_30_days_by_sandbox_and_model(window):
    window.click("Usage", "button")
    window.find("Chart of Usage by Day")
    assert window.find("<b>api", "list item").description == "$30 · 35.2 million tokens · 240 requests"
    assert "shop: $9 + unknown" in window.find("Today", "list item").description
    window.screenshots("usage")
    window.click("By Model")
    window.click("Tokens")
    window.find("acme/large: 1.5 million tokens · acme/small: 1.5 million tokens")
    window.screenshot("usage-models")
    window.click("Set the Price of acme/large")
    window.fill("Input", "3")
    window.fill("Output", "15")
    window.click("Save", "button")
    window.gone("Save", "button")


def test_preferences_has_the_total_and_the_prices(window, api):
    window.show("shop", "logs")
    window.activate("preferences")
    window.click("Change Budget", "button")
    window.fill("US Dollars a Day", "75")
    window.click("Save", "button")
    window.find("$75 a day")
    window.find("$3 in and $15 out, for a million tokens")
    window.scroll_to(window.find("Remove the Price of custom/scripted"))
    window.screenshot("budget-preferences")
    window.click("Remove the Price of acme/large")
    window.gone("acme/large")
    assert [price["model"] for price in api.call("GET", "/prices")] == ["scripted"]
    assert api.call("GET", "/usage")["budget"] == {"dollarsPerDay": 75, "tokensPerDay": None}
    window.press("Escape")
