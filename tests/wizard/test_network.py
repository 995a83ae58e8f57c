"""The banner, the notification and the Network tab, for one sandbox and servers that the tests start."""
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from gi.repository import GLib

from support.api import Api, Service
from support.window import Window
from support.world import wait_for
from wizard.local_server import LocalServer
from wizard.notifications import Notifications

# Prints the status of a request through the sandbox's proxy, for each address.
FETCH = """node -e 'const {hostname, port} = new URL(process.env.HTTP_PROXY);
for (const path of process.argv.slice(1))
  require("http").get({hostname, port, path, headers: {host: new URL(path).host}, agent: false},
                      reply => reply.resume().on("end", () => console.log(reply.statusCode)))' """


@pytest.fixture(scope="module")
def upstream():
    """The user's own proxy, which answers for every host."""
    with LocalServer(lambda _: (200, "x" * 50_000)) as server:
        yield server


@pytest.fixture(scope="module")
def notifications():
    with Notifications() as service:
        yield service


@pytest.fixture(scope="module")
def window(shared_world, upstream, notifications):
    with Service(shared_world) as service:  # A build must not meet that proxy.
        sandbox = service.api.create("guarded", shared_world.project())["sandboxId"]
    with Window(shared_world, env={"http_proxy": upstream.url}) as opened:
        Api(shared_world).wait()
        opened.show(sandbox, "network")
        opened.find("No Connections Yet")
        yield opened


@pytest.fixture(scope="module")
def fetch(window):
    """Starts requests inside, and gives the future of their statuses."""
    with ThreadPoolExecutor() as pool:
        yield lambda *hosts: pool.submit(Api(window.world).exec, "guarded",
                                         FETCH + " ".join(f"http://{host}/" for host in hosts))


def row_texts(window, host):
    return "\n".join(window.texts(window.find(host, "list item")))


def rules(window, group):
    """The patterns listed under a heading of the Rules page."""
    box = next(node for node in window.find(group, "label").ancestors if window.find_all("Add a Host", within=node))
    return [button.name.removeprefix("Remove ") for button in window.find_all(re.compile("^Remove "), "button", box)]


def test_each_answer(window, fetch, upstream):
    for host, answer, status, verdict in [("once.test", "Allow Once", "200", "Allowed once"),
                                          ("here.test", "Always for This Sandbox", "200", "Allowed"),
                                          ("all.test", "Always for All", "200", "Allowed"),
                                          ("denied.test", "Deny", "403", "Denied")]:
        waiting = fetch(host)
        window.find(f"The agent wants to reach {host}")
        assert not any(host in request.path for request in upstream.requests)
        window.click(answer, "button")
        window.gone(re.compile("^The agent wants"))
        waiting.result()  # On a slow machine this one gave up before the click.
        assert fetch(host).result() == status
        window.wait(lambda: verdict in row_texts(window, host).splitlines(), verdict)

    totals = re.compile(r"\d\d:\d\d.* 2 attempts .* (50|100)\.\d.kB received")
    window.wait(lambda: totals.search(row_texts(window, "here.test")), "the time and the bytes")
    assert not any("denied.test" in request.path for request in upstream.requests)
    window.click("Rules")
    assert rules(window, "This Sandbox") == ["denied.test", "here.test"]
    assert rules(window, "All Sandboxes") == ["all.test"]
    window.screenshot("network-rules")
    window.click("Hosts", "tab")

    window.click("Allow or Deny here.test")
    window.click("Deny", "menu item")
    window.wait(lambda: "Denied" in row_texts(window, "here.test"))
    assert fetch("here.test").result() == "403"


def test_the_notification_answers(window, fetch, notifications):
    waiting = fetch("notified.test")
    wait_for(lambda: notifications.titles() == ["guarded wants to reach notified.test"], "the notification")
    window.screenshot("network-asking")
    [notification] = notifications.shown.values()
    buttons = {button["label"]: button for button in notification["buttons"]}
    assert set(buttons) == {"Allow Once", "Always for This Sandbox", "Always for All", "Deny"}
    button = buttons["Always for This Sandbox"]
    window.activate(button["action"].removeprefix("app."), GLib.Variant("(sss)", button["target"]))
    wait_for(lambda: not notifications.shown, "the notification to be withdrawn")
    waiting.result()
    assert fetch("notified.test").result() == "200"


def test_a_flood_is_one_list(window, fetch, notifications):
    count = notifications.count
    waiting = fetch(*[f"flood{number % 50}.test" for number in range(100)])
    window.find("The agent wants to reach 20 hosts")
    wait_for(lambda: notifications.titles() == ["guarded wants to reach several hosts"], "one notification")
    assert set(waiting.result().split()) == {"403"}
    assert notifications.count - count <= 2
    boxes = window.find_all(re.compile("^flood"), "checkbox")
    assert sum(box.has("checked") for box in boxes) <= 1
    window.screenshots("network-flood")

    window.click("Select All", "button")
    spared = boxes[0].name
    window.click(boxes[0])
    window.click("Deny", "button")
    window.find("The agent wants to reach 1 host")
    assert not window.find("Allow Once", "button").has("sensitive"), "a second click must not answer for the next host"
    window.click("Refuse for Now")
    window.gone(re.compile("^The agent wants"))
    window.click("Clear", "button")
    window.find("No Connections Yet")
    window.click("Rules")
    denied = [pattern for pattern in rules(window, "This Sandbox") if pattern.startswith("flood")]
    assert len(denied) == 19 and spared not in denied


def test_rules_apply_at_once(window, fetch):
    window.click("Rules")
    window.click(window.fill("Add a Host", "<b>not a host"))
    window.press("Return")
    window.find(re.compile("^“<b>not a host” is not a host"))

    with LocalServer(lambda _: (200, "")) as server:
        assert fetch(server.address).result() == "403"
        window.click(window.fill("Add a Host", f" {server.url}/path "))
        window.press("Return")
        window.find("Lent from this computer")
        assert fetch(server.address).result() == "200"
        window.click(f"Remove {server.address}")
        window.gone("Lent from this computer")
        assert fetch(server.address).result() == "403"
        assert len(server.requests) == 1


def test_other_modes_are_explained(window):
    api = Api(window.world)
    for mode, words in ("offline", "reaches only its providers"), ("open", "reaches any host"):
        api.edit("guarded", network=mode)
        window.find(re.compile(words + ".*choose Guarded"))
    window.screenshot("network-open")
    assert "More Actions" in window.reachable()
