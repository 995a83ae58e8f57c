"""The Changes tab, after turns of the real agent, and what else the window says of a sandbox's workspace."""
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from gi.repository import GLib

from support import contrast
from support.api import Api, skerry
from support.window import NARROW, WIDE, Window
from support.world import docker, wait_for
from wizard.notifications import Notifications

NAME = "review"
APP = "".join(f"export const limit{n} = {n};\n" for n in range(12))


class Tab:
    def __init__(self, world, window, model, notifications):
        self.window, self.api, self.notifications = window, Api(world).wait(), notifications
        self.project = world.project(files={"src/app.js": APP, "README.md": "# Demo\n", "notes <b>.txt": "mine\n",
                                            ".gitignore": "*.log\n", "debug.log": "", ".env": "TOKEN=1\n"})
        made = self.api.create(NAME, self.project, providers=[model.provider], permissions={"bash": "allow"},
                               gitWritable=False)
        self.id = made["sandboxId"]
        window.show(self.id, "changes")

    def turn(self, command):
        self.api.chat(NAME, f"bash {command}")
        self.wait_until_idle()

    def wait_until_idle(self):
        wait_for(lambda: self.api.call("GET", f"/sandboxes/{NAME}/checkpoints")[-1]["kind"] == "idle")

    def row(self, path, state=""):
        return self.window.find(re.compile(f"^{re.escape(path)}, {state}"), "list item")

    def shows(self, *lines):
        self.window.wait(lambda: set(lines) <= set(self.window.find("Changed Lines").text.splitlines()), str(lines))

    def holds(self, path, text):
        file = self.project / path
        self.window.wait(lambda: (file.read_text() if file.exists() else None) == text, f"{path} to be {text!r}")

    def card(self):
        return self.window.find(NAME, "list item", self.window.find("Sandboxes", "list")).description

    def answer_all(self, item, button):
        self.window.click("Answer for All")
        self.window.control(item, "menu item").do("click")
        self.window.find(button, "button")
        self.window.screenshot("changes-answer-all")
        self.window.click(button, "button")


@pytest.fixture(scope="module")
def tab(shared_world, model):
    editor = shared_world.project("bin", {"code": '#!/bin/sh\necho "$@" >~/new && mv ~/new ~/edited\n'}) / "code"
    editor.chmod(0o755)
    shared_world.project(".local/share/applications", {
        "code.desktop": f"[Desktop Entry]\nType=Application\nName=Code\nExec={editor} %F\n"})
    with Notifications() as notifications, Window(shared_world) as window:
        window.resize(*WIDE)
        yield Tab(shared_world, window, model, notifications)


def test_review_restore_and_undo(tab, shared_world):
    window = tab.window
    window.find("Nothing to Review Yet")
    window.screenshot("changes-empty")
    tab.turn("sed -i 's/= 5/= 500/;/limit9/d' src/app.js; rm notes*; echo more >>README.md; echo x >>debug.log")
    window.find("4 changes")
    window.click(tab.row("src/app.js"))
    tab.shows("+export const limit5 = 500;")
    window.click("Open in Editor", "button")
    wait_for((shared_world.home / "edited").exists, "the editor")
    assert (shared_world.home / "edited").read_text() == f"--goto {tab.project}/src/app.js:6\n"
    ratios = {text: ratio for ratio, text, _ in contrast.measure(window, window.screenshot("changes-file"))}
    assert contrast.MINIMUM <= min(ratios.values()) and ratios["Changed"] < ratios["4 changes"], ratios
    window.click("Changed Lines", button=3)
    window.find("Select All", "menu item")
    assert [item.name for item in window.find_all(role="menu item")] == ["Copy", "Select All"]
    window.control("Select All", "menu item").do("click")
    window.gone("Select All", "menu item")
    window.press("ctrl+c")
    window.wait(lambda: "= 5;\nexport const limit5 = 500;\n" in window.clipboard(), "the lines without their signs")
    window.click("Revert", "button")
    tab.holds("src/app.js", APP)
    tab.row("src/app.js", ".*Undone$")
    window.find("4 changes, 1 undone")
    assert not window.find_all("Revert", "button")
    tab.holds("debug.log", "x\n")

    (tab.project / "README.md").write_text("by hand\n")
    window.click("Undo Turn", "button")
    window.find("1 File Has Changed Since")
    window.screenshot("changes-changed-since")
    assert not (tab.project / "notes <b>.txt").exists()
    window.click("Keep Later Changes", "button")
    tab.holds("debug.log", "")
    tab.holds("notes <b>.txt", "mine\n")
    tab.holds("README.md", "by hand\n")

    window.click("Undo Restore", "button")
    tab.holds("notes <b>.txt", None)


def test_each_button_says_what_it_does(tab, shared_world):
    window = tab.window
    tab.turn("mv README.md GUIDE.md; sed 's/= 5/= 6/' src/app.js >src/limits.js; rm src/app.js debug.log; echo 1 >made")
    for path, state, button in (("debug.log", "Deleted", "Restore File"), ("made", "Added", "Delete File"),
                                ("GUIDE.md", "Renamed from README.md", "Rename Back")):
        window.click(tab.row(path, state))
        window.click(button, "button")
        tab.row(path, ".*Undone$")
    tab.holds("debug.log", "x\n")
    tab.holds("made", None)
    tab.holds("README.md", "by hand\n")

    listed = tab.api.call("GET", f"/sandboxes/{NAME}/diff")["changes"]
    assert [(each["change"], each.get("renamedTo"), each.get("renamedFrom"), each["undone"]) for each in listed[-2:]] \
        == [("deleted", "src/limits.js", None, False), ("added", None, "src/app.js", False)]
    printed = skerry(shared_world, "diff", NAME).stdout
    assert re.search(r"^renamed +\+1 +-1 +src/app.js → src/limits.js$", printed, re.MULTILINE), printed
    assert "README.md → GUIDE.md (Undone)\n" in printed

    window.click(tab.row("src/limits.js", "Renamed from src/app.js"))
    tab.shows("-export const limit5 = 5;", "+export const limit5 = 6;")
    window.screenshot("changes-renamed")
    window.click("Revert and Rename Back", "button")
    window.find("1 change was taken back")
    tab.holds("src/app.js", APP)
    tab.holds("src/limits.js", None)


def test_held_files_wait_for_an_answer(tab):
    window = tab.window
    window.activate("show-page", GLib.Variant("s", "jobs"))
    tab.turn("mkdir a b c; for f in . a b c; do echo \"curl $f <b>\" >$f/.envrc; done; echo 1 >plain")
    wait_for(lambda: tab.notifications.titles().count(f"4 files wait for you in {NAME}"))
    assert "4 files wait" in tab.card()
    wait_for(lambda: tab.api.needs_you("files")[0]["title"].startswith("4 files"), "the inbox to count them")
    window.activate("show-changes", GLib.Variant("s", tab.id))
    window.find("4 files wait for you")
    window.find(re.compile("until you accept it.\nYour shell"), "label")
    tab.shows("+curl . <b>")
    tab.row("plain", "Added")
    window.screenshots("changes")
    assert not list(tab.project.rglob(".envrc"))

    window.click("Accept", "button")
    tab.holds(".envrc", "curl . <b>\n")
    tab.shows("+curl a <b>")
    window.click("Reject", "button")
    window.find("2 files wait for you")
    tab.answer_all("Accept All Held Files…", "Accept All")
    tab.holds("c/.envrc", "curl c <b>\n")
    assert tab.api.exec(NAME, "ls */.envrc") == "b/.envrc\nc/.envrc"
    window.gone("Waiting Files")
    wait_for(lambda: not any("wait" in title for title in tab.notifications.titles()))
    assert "wait" not in tab.card()


def test_conflicts_are_settled_either_way(tab):
    window = tab.window
    for name in "one", "two":
        (tab.project / name).write_text("first\n")
    tab.api.exec(NAME, "true")
    container = tab.api.info(NAME)["id"]
    window.process.send_signal(signal.SIGSTOP)  # So that neither side's edit is carried over before the other is made.
    try:
        docker("exec", container, "sh", "-c", "echo theirs | tee /workspace/one /workspace/two")
        for name in "one", "two":
            (tab.project / name).write_text("mine\n")
    finally:
        window.process.send_signal(signal.SIGCONT)

    tab.row("two", "Conflict")
    tab.shows("-mine", "+theirs")
    window.wait(lambda: "2 files wait" in tab.card())
    window.screenshot("changes-conflict")
    window.resize(*NARROW)
    window.click(tab.row("one", "Conflict"))
    window.control("Keep Mine", "button")
    window.screenshot("changes-conflict-narrow")
    window.click("Keep Mine", "button")
    window.find("1 file waits for you")
    window.resize(*WIDE)
    window.click("Use the Sandbox’s", "button")
    tab.holds("two", "theirs\n")
    tab.holds("one", "mine\n")
    assert tab.api.exec(NAME, "cat one two") == "mine\ntheirs"


def test_writes_between_turns_can_be_undone(tab):
    tab.turn("echo 1 >kept")
    tab.api.exec(NAME, "rm kept")
    tab.window.click("1 change was made afterwards", "button")
    tab.window.find("Between turns", "label")
    tab.row("kept", "Deleted")
    tab.window.screenshot("changes-between")
    tab.window.click("Undo Changes", "button")
    tab.holds("kept", "1\n")


def test_turns_that_overlapped_are_said_before_an_undo(tab):
    window = tab.window
    with ThreadPoolExecutor() as pool:
        first = pool.submit(tab.api.chat, NAME, "bash touch left; until [ -e right ]; do sleep .1; done")
        tab.holds("left", "")
        session = tab.api.call("POST", f"/sandboxes/{NAME}/sessions", {}, 201)["id"]
        tab.api.chat(NAME, "bash touch right", session)
        first.result()
    tab.wait_until_idle()
    window.find("2 turns overlapped, so they are undone as one")
    window.click("Undo Turn", "button")
    window.find("Undo These Changes?")
    window.screenshot("changes-overlapped")
    assert (tab.project / "left").exists()
    window.click("Undo", "button")
    tab.holds("left", None)
    tab.holds("right", None)


def test_commits_inside_and_a_switched_branch(tab):
    window = tab.window

    def git(*arguments):
        subprocess.run(["git", "-C", tab.project, "-c", "user.name=Ada", "-c", "user.email=ada@example.org",
                        *arguments], check=True, capture_output=True)

    git("init", "--initial-branch=main")
    git("commit", "--allow-empty", "--message=First")
    tab.turn("echo 1 >feature; git add feature; git -c user.name=Bo -c user.email=bo@example.org commit -m 'Add <b>it'")
    window.click("1 commit stays in the sandbox", "button")
    window.find("Add <b>it", "label")
    window.screenshot("changes-commits")
    window.click("Close", "button")

    git("switch", "--create", "other")
    window.click("Undo Turn", "button")
    window.find(re.compile("main.*other|other.*main"), "label")
    window.click("Cancel", "button")
    window.control("Undo Turn", "button")
    assert (tab.project / "feature").exists()
    git("switch", "main")


def test_letting_in_and_hiding_need_no_restart(tab):
    window = tab.window
    container = tab.api.info(NAME)["id"]
    window.click("Info", "tab")
    window.wait(lambda: "Copy of the project: " in window.find("Disk Use", "list item").description)
    assert tab.api.exec(NAME, "cat .env") == ""
    window.click("Let In .env", "button")
    window.click("Let In", "button")
    window.find("Let in by you")
    assert tab.api.exec(NAME, "cat .env") == "TOKEN=1"

    window.fill("Hide a File, Folder or Pattern", "../elsewhere")
    window.click("Hide", "button")
    window.find(re.compile("not inside the project|elsewhere.*project"), "label")
    for path, landmark in ("./src/", "Let In src"), ("*.nothing", "Hidden by you, but it matches no file"):
        window.fill("Hide a File, Folder or Pattern", path)
        window.click("Hide", "button")
        window.find(landmark)
    window.screenshots("info-hidden")
    window.click("Remove .env", "button")
    window.find("Let In .env", "button")
    assert tab.api.exec(NAME, "cat .env src/app.js") == ""
    assert tab.api.info(NAME)["id"] == container
    tab.holds("src/app.js", APP)
    window.click("Changes", "tab")


def test_the_selection_stays_while_thousands_of_files_come(tab):
    window = tab.window
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(tab.turn, "mkdir many; for n in a m y; do echo $n >many/$n; done; "
                           "until [ -e go ]; do sleep .1; done; for n in $(seq 1000 2996); do echo $n >many/x$n; done")
        row = tab.row("many/m")
        tab.row("many/y")
        window.click(row)
        tab.shows("+m")
        (tab.project / "go").touch()
        turn.result()
    window.find("2000 changes")
    assert row.name.startswith("many/m, ") and row.has("selected") and row.has("focused")
    tab.shows("+m")


def test_restore_all_in_a_narrow_window_while_stopped(tab):
    window = tab.window
    tab.api.stop(NAME)
    window.resize(*NARROW)
    window.click(tab.row("many/x1002"))
    tab.shows("+1002")
    window.screenshot("changes-narrow-file")
    window.click("Back to the Files", "button")

    window.click("Since")
    window.click("Checkpoint", "combo box")
    window.find("When the agent finished", "label")
    window.screenshot("changes-checkpoints")
    window.press("End", "Return")
    window.gone("When the agent finished", "label")
    window.find("First checkpoint", "label")
    tab.row("debug.log")
    window.control("Restore All…", "button")
    window.press("alt+a")
    window.find("Restore Everything?")
    window.screenshot("changes-restore-all")
    window.click("Restore Everything", "button")
    window.click("Keep Later Changes", "button")
    window.find("Undo Restore", "button")
    assert not (tab.project / "many").exists() and (tab.project / "go").exists()
    tab.holds("README.md", "by hand\n")
    window.resize(*WIDE)


def test_a_deleted_sandbox_keeps_its_history_until_it_is_removed(tab):
    window = tab.window
    tab.api.start(NAME)
    tab.turn("rm .gitignore")
    window.act("Delete Sandbox…")
    window.find("Otherwise you can undo its changes for 30 days")
    window.click("Delete", "button")
    window.find("New Sandbox", "label")
    window.click("History", "button")
    row = window.find(NAME, "list item", window.find("Deleted Sandboxes", "list"))
    assert "Kept until " in row.description
    window.click(row)
    tab.row(".gitignore", "Deleted")
    assert not window.find_all(re.compile("commit"), "button")
    window.screenshot("history-deleted")
    window.click("Undo Turn", "button")
    tab.holds(".gitignore", "*.log\n")

    window.click("Remove History", "button")
    window.click("Remove", "button")
    window.find("No History")
    window.screenshot("history-empty")
