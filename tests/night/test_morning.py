"""What the window shows of one agent sandbox after a night in which Skerry was killed, or the disk ran low."""
import contextlib
import re
import sqlite3
import subprocess

import pytest
from gi.repository import GLib

from night.disks import Disk
from pages.pages import Pages
from support.api import Service
from support.window import APP_ID, WIDE
from support.world import BUILD, docker, wait_for
from wizard.local_server import LocalServer
from wizard.notifications import Notifications

FETCH = """node -e 'const {hostname, port} = new URL(process.env.HTTP_PROXY), host = process.argv[1];
require("http").get({hostname, port, path: `http://${host}/`, headers: {host}},
                    reply => { console.log(reply.statusCode); process.exit() })' """
KINDS = "network-log", "marks", "notified", "disk-pause"


class Night:
    def __init__(self, world, model, disk, proxy, notifications):
        self.world, self.disk, self.notifications = world, disk, notifications
        self.env = {"http_proxy": proxy.url, "no_proxy": "127.0.0.1"}
        self.open()
        self.api = self.window.api
        (disk.folder / "project").mkdir()
        made = self.api.create("owl", disk.folder / "project", providers=[model.provider])
        self.id, self.container = made["sandboxId"], made["containerId"]

    def open(self):
        # A glimpse of the chat would count as reading it.
        subprocess.run(["gsettings", "--schemadir", BUILD / "data", "set", APP_ID, "last-tab", "info"],
                       env=self.world.env, check=True)
        self.window = Pages(self.world, env=self.env)
        self.window.resize(*WIDE)
        self.window.open("Jobs")

    def kill(self):
        self.window.process.kill()
        self.window.process.wait()

    def stored(self, *kinds):
        """As one text."""
        with contextlib.closing(sqlite3.connect(f"file:{self.world.state}/skerry.db?mode=ro", uri=True)) as database:
            return "".join(body for kind, body in database.execute("SELECT kind, body FROM records") if kind in kinds)

    def await_stored(self, kind, text):
        wait_for(lambda: text in self.stored(kind), f"{text} to be stored")

    def await_notification(self, title):
        wait_for(lambda: title in self.notifications.titles(), title)


@pytest.fixture(scope="module")
def night(shared_world, model):
    with (Disk(shared_world.root / "disk", 2000) as disk, LocalServer(lambda _: (200, "x")) as proxy,
          Notifications() as notifications):
        made = Night(shared_world, model, disk, proxy, notifications)
        yield made
        made.window.__exit__()


def test_questions_marks_and_the_log_survive_a_crash_and_do_not_notify_again(night):
    api = night.api
    api.call("PATCH", "/profiles/general", {"variables": [{"name": "TOKEN", "value": "sesame-7f3a9c1e5b"}]})
    job = api.call("POST", "/jobs", {"project": night.world.project(), "command": f"{FETCH} job.test & {FETCH} "
                                     "$TOKEN.test; sleep 600"}, status=201)["id"]
    wait_for(lambda: len(api.call("GET", f"/jobs/{job}").get("refusedHosts", [])) == 2, "the job to ask")
    api.call("POST", f"/jobs/{job}/cancel")
    wait_for(lambda: api.call("GET", f"/jobs/{job}")["status"] != "running", "the job to end")
    api.sessions("owl")
    docker("exec", "--detach", night.container, "sh", "-c", f"{FETCH} asked.test")
    api.request("POST", "/sandboxes/owl/chat", {"message": "fail 402"})
    for title in "owl wants to reach asked.test", "General wants to reach several hosts", "owl could not finish":
        night.await_notification(title)
    for kind, text in [("network-log", "asked.test"), ("network-log", "job.test"), ("marks", '"unread":true'),
                       ("notified", "chat-finished"), ("job", "cancelled")]:
        night.await_stored(kind, text)
    assert "sesame" not in night.stored(*KINDS)

    night.kill()
    night.notifications.shown.clear()
    night.open()
    window = night.window
    window.find("Waiting to reach a host")
    assert {"asked.test", "job.test"} <= {entry["host"] for entry in api.needs_you("host")}
    window.click(re.compile("^node -e"), "list item")
    window.find("Did not reach job.test")
    window.screenshot("job-refused-hosts")
    window.click("Allow job.test", "button")
    window.find("Did not reach job.test, which is now allowed")

    window.show(night.id, "network")
    window.find("Not answered")
    assert "owl wants to reach asked.test" not in night.notifications.titles()
    window.click("Allow Once", "button")
    window.find("Failed, unread")
    assert "owl could not finish" not in night.notifications.titles()
    assert api.exec("owl", f"{FETCH} asked.test").endswith("200")
    window.show(night.id, "chat")
    window.find(re.compile("run out of credit"))
    window.gone("Failed, unread")
    window.open("Jobs")


def test_a_turn_that_ends_while_no_skerry_runs_is_unread(night):
    with night.api.connect() as connection:
        connection.send("POST", "/sandboxes/owl/chat", {"message": "bash touch /tmp/begun; sleep 600"})
        night.api.exec("owl", "until [ -e /tmp/begun ]; do sleep 0.1; done")
        night.await_stored("marks", "running")
        night.kill()
    docker("restart", "--time=0", night.container)

    # The mark is the core's, so it also passes through a Skerry without a window.
    with Service(night.world, night.env):
        night.await_stored("marks", '"unread":true')
    night.open()
    night.window.find(re.compile(", unread$"))


def test_a_sandbox_that_fills_the_projects_disk_is_paused_and_can_be_cleared_up(night):
    api, window = night.api, night.window
    api.exec("owl", "true")
    night.disk.leave(500)
    docker("exec", "--detach", night.container, "sh", "-c",
           "for n in $(seq 200); do head -c 4M /dev/zero >/workspace/part$n; sleep 0.2; done")
    night.await_notification("owl is paused")
    wait_for(lambda: api.info("owl")["status"] == "paused", "the pause")
    assert night.disk.free() > 0
    problem = api.info("owl")["problem"]
    assert f"filling the disk that holds {night.disk.folder}/project" in problem
    assert api.request("POST", "/sandboxes/owl/exec", {"command": "true"}) == (409, {"error": problem})
    [entry] = api.needs_you("disk")
    assert entry["text"].startswith("It was filling the disk") and problem.endswith(entry["text"])

    window.show(night.id, "info")
    window.find(problem)
    window.screenshot("disk-paused")
    window.click("Restart", "button")
    wait_for(lambda: api.info("owl")["status"] == "running" and not api.call("GET", "/paused"), "the restart")
    api.exec("owl", "rm /workspace/part*")
    wait_for(lambda: "owl is paused" not in night.notifications.titles(), "the notification to go")
    assert api.info("owl").get("problem") is None
    night.disk.leave(1500)


def test_a_paused_command_sandbox_has_a_banner(night):
    api, window = night.api, night.window
    (project := night.disk.folder / "commands").mkdir()
    api.call("POST", "/run", {"project": project, "command": "true"})
    night.disk.leave(500)
    job = api.call("POST", "/jobs", {"project": project, "command": "for n in $(seq 200); do head -c 4M /dev/zero "
                                     ">part$n; sleep 0.2; done"}, status=201)["id"]
    night.await_notification("The sandbox of General in commands is paused")
    window.open("Jobs")
    window.find(re.compile("General in commands is paused"))
    window.screenshot("disk-paused-commands")
    [pause] = api.call("GET", "/paused")
    window.activate("end-pause", GLib.Variant("(sb)", (pause["id"], True)))
    window.gone(re.compile("General in commands is paused"))
    wait_for(lambda: api.call("GET", f"/jobs/{job}")["status"] != "running", "the job to end")


def test_nothing_outlives_its_sandbox(night):
    assert "asked.test" in night.stored("network-log")
    night.api.delete("owl")
    wait_for(lambda: not re.search("asked.test|unread|chat-", night.stored(*KINDS)), "its records to go")
