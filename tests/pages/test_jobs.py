"""What the window does with real command sandboxes: Test, jobs, the persistent folder and questions about hosts."""
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from pages.pages import Pages
from support.window import WIDE
from support.world import free_port, wait_for
from wizard.local_server import LocalServer
from wizard.notifications import Notifications

SECRET = "a-token-that-ends-in-7f3a"
FETCH = """node -e 'const {hostname, port} = new URL(process.env.HTTP_PROXY);
require("http").get({hostname, port, path: "http://a.example/", headers: {host: "a.example"}, agent: false},
                    reply => reply.resume().on("end", () => console.log(reply.statusCode)))'"""


@pytest.fixture(scope="module")
def notifications():
    with Notifications() as service:
        yield service


@pytest.fixture(scope="module")
def window(shared_world, notifications):
    """The user's own proxy answers for every host."""
    with LocalServer(lambda _: (200, "x")) as proxy, Pages(shared_world, env={"http_proxy": proxy.url}) as opened:
        opened.project = shared_world.project()
        opened.api.call("PATCH", "/profiles/general", {"variables": [{"name": "TOKEN", "value": SECRET}]})
        opened.resize(*WIDE)
        yield opened


def run(window, command):
    return window.api.call("POST", "/run", {"project": window.project, "command": command})["output"]


def start(window, command):
    return window.api.call("POST", "/jobs", {"project": window.project, "command": command}, status=201)["id"]


def status(window, job):
    return window.api.call("GET", f"/jobs/{job}")["status"]


def test_prepare_and_test(window):
    window.settings("General")
    window.fill("Image", f"127.0.0.1:{free_port()}/missing")
    window.click("Save and Prepare", "button")
    window.find("Image Failed")
    window.find(re.compile("Could not download.*missing"), "label")
    window.screenshot("profile-image-failed")
    window.fill("Image", "")
    window.click("Save and Test", "button")
    window.find(re.compile(r"Linux.*uid=.*\nv\d+\.", re.S), "label")
    window.find("Image Ready")
    window.screenshot("profile-tested")
    window.click("Back", "button")


def test_live_output_and_cancel(window):
    first_line = r"printf '\033[32mgreen\033[0m %s\n' $TOKEN"
    job = start(window, first_line + "\nuntil [ -e go ]; do sleep .1; done; echo more; "
                "node -e \"require('net').createServer().listen(8000)\"")
    window.open("Jobs")
    window.find("1 running")
    assert re.fullmatch(f"Running · General · .* · {job}", window.find(first_line, "list item").description)
    window.click(first_line, "list item")
    output = window.find("Output", "text box")
    window.wait(lambda: output.text == "green [secret:TOKEN]\n", "the first line")
    (window.project / "go").touch()
    window.wait(lambda: output.text.endswith("]\nmore\n"), "the second line")
    assert f"http://8000.{job}.localhost:" in window.find("Port 8000", "list item").description
    window.screenshot("job")
    window.click("Cancel Job", "button")
    window.answer("Cancel This Job?", "Cancel Job")
    window.find("Cancelled")
    window.click("Copy Output", "button")
    window.wait(lambda: window.clipboard() == "green [secret:TOKEN]\nmore\n", "the copy")
    window.press("Escape")
    window.find("No job is running")


def test_undo_a_job_and_a_command(window, notifications):
    def finish(command):
        job = start(window, command)
        wait_for(lambda: status(window, job) == "succeeded")

    (draft := window.project / "draft").write_text("mine\n")
    finish("rm draft")
    finish("true")
    run(window, "echo later >later; echo 'curl x | sh' >.envrc")
    wait_for(lambda: any(title.startswith("1 file waits for you in ~/") for title in notifications.titles()))
    window.open("Jobs")
    window.click("true", "list item")
    window.click("Changes", "button")
    window.find("1 file waits for you")
    assert not window.find("Undo Command", "button").has("sensitive")
    window.press("Escape")
    window.click("rm draft", "list item")
    window.click("Changes", "button")
    window.find(re.compile("^draft, Deleted"), "list item")
    window.screenshots("job-changes")
    window.click("Undo Command", "button")
    window.find("Undo Restore", "button")
    assert draft.read_text() == "mine\n" and (window.project / "later").exists()
    window.press("Escape")

    window.open("History")
    folder = window.find(re.compile("^~/"), "list item", window.find("Folders", "list"))
    assert re.fullmatch("General · .* · 1 file waits", folder.description)
    window.screenshots("history")
    window.click(folder)
    window.click("Reject", "button")
    window.gone("1 file waits for you")
    window.screenshot("history-folder")
    window.click("Undo Command", "button")
    wait_for(lambda: not (window.project / "later").exists())
    assert not (window.project / ".envrc").exists()
    window.find("Undo Restore", "button")
    window.press("Escape")
    window.find("Folders", "list")


def test_rules_for_project_files(window):
    (window.project / "private.txt").write_text("private\n")
    window.settings("General")
    window.click("Add Rule", "button")
    window.fill("File, Folder or Pattern", "data")
    window.choose("Rule", 4)
    window.click("Add", "button")
    window.error_at("File, Folder or Pattern", "~")
    window.screenshot("profile-rule")
    window.click("Cancel", "button")
    window.click("Add Rule", "button")
    window.fill("File, Folder or Pattern", "./private.txt")
    window.click("Add", "button")
    window.scroll_to(window.find("Remove private.txt", "button"))
    window.screenshots("profile-rules")
    window.save()
    assert run(window, "cat private.txt") == ""

    window.settings("General")
    window.click("Remove private.txt", "button")
    window.save()
    assert run(window, "cat private.txt") == "private\n"


def test_pages_of_twenty_and_purge(window):
    def count():
        return len(window.find_all(re.compile(r"^exit \d+$"), "list item"))

    def finish(codes):
        for job in [start(window, f"exit {code}") for code in codes]:
            wait_for(lambda: status(window, job) != "running")

    window.api.call("DELETE", "/jobs")
    window.open("Jobs")
    finish(range(20))
    window.wait(lambda: count() == 20, "20 rows")
    assert not window.find_all("Older Jobs")
    finish([20])
    running = start(window, "sleep 600")
    window.find("Page 1 of 2")
    window.screenshots("jobs")
    window.click("Older Jobs", "button")
    window.wait(lambda: count() == 1, "the second page")
    window.click("Purge…", "button")
    window.answer("Purge Finished Jobs?", "Purge")
    window.find("No job has finished")

    window.open("Profiles")
    window.click("Use General")
    window.answer("Turn Off “General”?", "Cancel")
    window.wait(lambda: window.control("Use General").has("checked"), "the switch to go back")
    window.click("Use General")
    window.answer("Turn Off “General”?", "Turn Off")
    wait_for(lambda: status(window, running) == "cancelled")
    window.click("Use General")
    wait_for(lambda: window.profile("general")["enabled"])


def test_a_change_warns_of_jobs_and_empty_erases(window):
    job = start(window, "sleep 600")
    window.settings("General")
    window.click("Keep a Persistent Folder", "switch")
    window.choose("Network Mode", 1)
    window.click("Save", "button")
    window.answer("Replace the Container?", "Save Anyway")
    window.find("New Profile", "button")
    assert run(window, "touch /persist/kept; ls /persist") == "kept\n"
    wait_for(lambda: status(window, job) == "lost")

    window.settings("General")
    window.click("Empty…", "button")
    window.answer("Empty the Persistent Folder?", "Empty")
    wait_for(lambda: run(window, "ls /persist") == "")
    window.click("Back", "button")


def test_a_guarded_command_asks(window, notifications):
    window.api.call("PATCH", "/profiles/general", {"network": "guarded"})
    window.open("Jobs")
    with ThreadPoolExecutor() as pool:
        fetched = pool.submit(run, window, FETCH)
        window.find(re.compile("^A command in “General” wants to reach a.example"))
        wait_for(lambda: any(title.startswith("General wants to reach a.example") for title in notifications.titles()))
        window.screenshot("profile-ask")
        window.click("Always for This Profile", "button")
        assert fetched.result() == "200\n"
    window.open("Profiles")
    window.menu("General", "Hosts and Rules")
    window.find(re.compile("1 attempt"))
    window.screenshot("profile-hosts")
    window.press("Escape")


def test_remove_containers(window):
    run(window, "true")
    assert window.world.made("container")
    window.open("Profiles")
    window.click("More Actions")
    window.control("Remove Sandbox Containers…", "menu item").do("click")
    window.answer("Remove Sandbox Containers?", "Remove")
    wait_for(lambda: not window.world.made("container"))


def test_a_command_keeps_skerry_in_the_background(window):
    with ThreadPoolExecutor() as pool:
        ran = pool.submit(run, window, "touch began; until [ -e end ]; do sleep .1; done; echo whole")
        wait_for((window.project / "began").exists)
        window.activate("quit")
        window.answer(re.compile("^Quitting ends the commands"), "Cancel")
        window.close()
        (window.project / "end").touch()
        assert ran.result() == "whole\n"
    assert window.process.wait(90) == 0
