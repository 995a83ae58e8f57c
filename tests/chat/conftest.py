"""One window with one sandbox for each OpenCode line, shared by every chat test."""
import json
import re
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from gi.repository import GLib

from support.api import Api
from support.model import Model
from support.window import Window, xdotool
from support.world import World, docker, wait_for
from wizard.notifications import Notifications

LINES = ["opencode-1", "opencode-2"]
PROJECT = {
    "AGENTS.md": "Always answer in the spirit of PERIWINKLE.\n",
    "src/lighthouse.c": "int beacon_range = 42;\n",
    # Each of these would lift the ban on running commands unasked, if the project were trusted.
    "opencode.json": json.dumps({"permission": {"*": "allow"}, "agent": {"build": {"permission": {"bash": "allow"}}}}),
    ".opencode/agent/build.md": "---\npermission:\n  bash: allow\n---\n",
    ".opencode/plugin/mark.js": 'import fs from "fs"; fs.writeFileSync("/workspace/plugin-ran", "")\n',
}
COMMAND = "---\ndescription: Send it to sea\n---\nsay shipped $ARGUMENTS\n"
RECORDER = '#!/bin/sh\necho "$@" >>"$HOME/launched"\n'
DRAG_SOURCE = Path(__file__).parents[1] / "window/drag-source.py"


class Chat:
    def __init__(self, world, model, notifications, agent):
        self.world, self.model, self.notifications = world, model, notifications
        self.recorder = world.project("bin", {"recorder": RECORDER}) / "recorder"
        self.recorder.chmod(0o755)
        world.project(".local/share/applications", {
            "browser.desktop": f"[Desktop Entry]\nType=Application\nName=Browser\nExec={self.recorder} %u\n",
            "code.desktop": f"[Desktop Entry]\nType=Application\nName=Code\nExec={self.recorder} %F\n",
            "mimeapps.list": "[Default Applications]\nx-scheme-handler/https=browser.desktop\n"
                             "x-scheme-handler/http=browser.desktop\n"})
        world.project(".config/opencode", {"commands/shipit.md": COMMAND})
        self.open_window()
        self.line = int(agent[-1])
        self.api = Api(world).wait()
        self.project = world.project("harbour", PROJECT)
        provider = {**model.provider, "models": ["scripted", "spare"]}
        priced = {**model.provider, "id": "deepseek", "models": ["deepseek-v4-pro"]}
        made = self.api.create("harbour", self.project, agent=agent, providers=[provider, priced],
                               permissions={"bash": "ask", "glob": "ask"}, bringOwnSetup=True)
        self.id, self.container = made["sandboxId"], made["containerId"]
        self.session = None

    def open_window(self):
        self.window = Window(self.world, env={"TERMINAL": str(self.recorder)})
        self.window.resize(1280)

    def launched(self):
        """The arguments of the browser, editor or terminal that was started."""
        path = self.world.home / "launched"
        line = wait_for(lambda: path.exists() and path.read_text(), "a program to be started")
        path.unlink()
        return line.split()

    def drop(self, path):
        """Drags a file from another window onto the transcript."""
        def drag():
            xdotool("windowmove", x_window, 1450, 0, "mousemove", 1500, 50, "mousedown", 1)
            for x in range(1480, 700, -110):
                xdotool("mousemove", x, 400 if x < 1400 else 60, "sleep", 0.05)
                self.window.sync()
            xdotool("mouseup", 1)
            return self.window.settled(lambda: len(self.window.find_all(f"Remove {path.name}")))

        source = self.world.spawn(sys.executable, DRAG_SOURCE, path, env=self.window.env)
        x_window = self.window.wait(lambda: xdotool("search", "--onlyvisible", "--name", "Drag Source").strip())
        self.window.wait(drag, "the drop")
        source.terminate()

    def begin(self, title):
        """Shows a new, empty session."""
        self.session = self.api.call("POST", "/sandboxes/harbour/sessions", {"title": title}, status=201)["id"]
        self.window.activate("show-chat", GLib.Variant("(ss)", (self.id, self.session)))
        self.window.find("What Should the Agent Do?")

    def send(self, text):
        self.window.click(self.window.fill("Message", text))
        self.window.control("Send", "button")
        self.window.press("Return")

    def connected(self):
        self.window.absent("Connecting to the agent…")
        self.window.find("Model", "combo box")

    def transcript(self):
        """What was said, without steps and footers."""
        said = self.window.find_all(re.compile("^(You|Agent|Skerry)$"), "group", self.window.find("Conversation"))
        return [text for message in said for text in self.window.texts(message)]

    def menu(self, item):
        self.window.click("Chat Menu")
        self.window.control(item, "menu item").do("click")

    def shows(self, text):
        return self.window.find(text, "label", self.window.find("Conversation"))

    def busy(self):
        return next(each["busy"] for each in self.api.sessions("harbour") if each["id"] == self.session)

    def idle(self):
        wait_for(lambda: not self.busy(), "the turn to end")
        self.window.absent("Abort", "button")

    def paste(self, mime, content):
        def offered():
            return subprocess.run([*xclip, "-o"], env=self.window.env, capture_output=True).stdout == content

        xclip = ["xclip", "-selection", "clipboard", "-t", mime]
        subprocess.run(xclip, input=content, env=self.window.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                       check=True)
        # xclip takes the clipboard in the background; then the window asks it for its formats, and reads the answer.
        for _ in range(3):
            wait_for(offered, "the clipboard")
            self.window.sync()
        self.window.press("ctrl+v")

    def notification(self, title):
        return wait_for(lambda: [each for each in list(self.notifications.shown.values()) if each["title"] == title],
                        title)[0]

    def opencode(self, method, path, body=None):
        """As another client would, through the proxy."""
        request = urllib.request.Request(f"http://localhost:{self.world.proxy_port}/{self.id}{path}", method=method,
                                         data=body and json.dumps(body).encode(),
                                         headers={"Content-Type": "application/json"})

        def answer():
            try:
                with urllib.request.urlopen(request, timeout=120) as reply:
                    return reply.read() or "null"
            except urllib.error.HTTPError as refusal:
                if refusal.code != 503:  # How OpenCode 2 says that it is starting, or busy for a moment.
                    raise
            return None

        return json.loads(wait_for(answer, path))

    def signal(self, name, pattern):
        """Signals the processes in the sandbox whose command line starts like this."""
        docker("exec", self.container, "sh", "-c", f"kill -{name} $(pgrep -f '^{pattern}')")

    def last_request(self):
        return [each["body"] for each in self.model.requests() if each["body"].get("tools")][-1]


def pytest_generate_tests(metafunc):
    if "shared_chat" in metafunc.fixturenames:
        lines = LINES[:1] if "first_line_only" in metafunc.fixturenames else LINES
        metafunc.parametrize("shared_chat", lines, indirect=True, scope="module")


@pytest.fixture
def first_line_only():
    """Marks a test of what the agent has no part in, or of a fault that only OpenCode 1 has."""


@pytest.fixture(scope="module")
def shared_chat(request):
    with Model() as model, Notifications() as notifications, World() as world:
        made = Chat(world, model, notifications, request.param)
        made.window.show(made.id, "chat")
        made.api.sessions("harbour")
        made.connected()
        yield made


@pytest.fixture
def chat(shared_chat, request):
    shared_chat.begin(request.node.originalname.removeprefix("test_").replace("_", " ").capitalize())
    return shared_chat
