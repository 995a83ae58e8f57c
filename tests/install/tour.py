"""Walks through every screen, and leaves a screenshot of each, wide and narrow, in the build folder's screenshots.

The tests walk it on Debian 13. For this checkout's own build, in Italian or with "en" in English:

    SKERRY_BUILD_DIR=/tmp/skerry/_build-test tests/lab/session env PYTHONPATH=tests \\
        /usr/bin/python3 -m install.tour it
"""
import gettext
import re
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from gi.repository import GLib

from install.debian import italian_locale
from support.api import Api
from support.model import Model
from support.window import NARROW, WIDE, Window
from support.world import BUILD, SKERRY, World

FETCH = """node -e 'const {hostname, port} = new URL(process.env.HTTP_PROXY);
require("http").get({hostname, port, path: "http://docs.test/", agent: false}, reply => reply.resume())'"""


class Tour(Window):
    """A window whose widgets are found by their English names, whatever language it speaks."""

    def __init__(self, world, model, title, language, **options):
        self.model, self.title, self.api = model, title, Api(world)
        self.translations = defaultdict(set)
        catalogue = gettext.translation("skerry", BUILD / "po", [language], fallback=language == "en")
        for source, translation in getattr(catalogue, "_catalog", {}).items():
            if isinstance(source, str):
                self.translations[source.split("\x04")[-1].replace("_", "")].add(translation.replace("_", ""))
        super().__init__(world, **options)

    def translate(self, name):
        if name not in self.translations:
            return name
        return re.compile("^(" + "|".join(map(re.escape, self.translations[name])) + ")$")

    def find_all(self, name=None, role=None, within=None):
        return super().find_all(self.translate(name), role, within)

    def gone(self, name, *arguments, **options):
        super().gone(self.translate(name), *arguments, **options)

    def look(self, screen):
        """Fails if the screen's text keeps the window from being narrow."""
        for size, label in (NARROW, "narrow"), (WIDE, "wide"):
            self.resize(*size)
            self.screenshot(f"{self.title}-{screen}-{label}")

    def look_at_dialog(self, screen, landmark):
        self.find(landmark)
        self.screenshot(f"{self.title}-{screen}")
        self.press("Escape")
        self.gone(landmark)

    def page(self, name):
        self.activate("show-page", GLib.Variant("s", name))

    def say(self, prompt, sign):
        self.click(self.fill("Message", prompt))
        self.control("Send", "button")
        self.press("Return")
        self.find(sign, timeout=300)

    def application(self):
        self.find("New Sandbox", "button")
        self.look("home")
        for action, landmark in (("preferences", "Engine in Use"), ("shortcuts", "Show or Hide the Sidebar"),
                                 ("about", "The Skerry Contributors")):
            self.activate(action)
            self.look_at_dialog(action, landmark)

    def wizard(self):
        project = self.world.project("lighthouse", {".env": "TOKEN=1\n", "index.js": "", ".gitignore": ".env\n"})
        self.click("New Sandbox", "button")
        self.fill("Project Folder", project)
        self.find("Technology", "list item")
        self.look("wizard-first")
        self.click("Other Address…", "button")
        self.fill("Address", self.model.url)
        self.fill("Model", "scripted")
        self.fill("API Key (Optional)", self.model.key)
        self.look("wizard-providers")
        for screen, step, landmark in (("technology", "Technology", "Runtimes and Tools"),
                                       ("network", "Network", "Guarded"),
                                       ("git", "Permissions and Git", "Let the Agent Commit"),
                                       ("review", "Review", "Summary")):
            self.click(step, "list item")
            self.find(landmark)
            self.look(f"wizard-{screen}")
            self.click("Back", "button")
        self.click("Create", "button")
        self.find("Info", "tab", timeout=400)
        self.api.sessions("lighthouse")

    def sandbox(self):
        self.click("Chat", "tab")
        self.absent("Connecting to OpenCode server…", timeout=300)
        self.look("chat-empty")
        self.say("write .envrc hi", re.compile("Wrote file successfully"))
        self.click("Changes", "tab")
        self.find("Accept", "button")
        self.look("changes")
        self.click("Chat", "tab")
        self.say("ask many", "Submit Answer")
        self.look("chat")
        self.click("Dismiss", "button")

        for tab, landmark in ("Info", "Details"), ("Logs", "Copy Log"):
            self.click(tab, "tab")
            self.find(landmark)
            self.look(tab.lower())

        self.click("Info", "tab")
        self.scroll_to(self.find("Let In…"))
        self.look("info-hidden")

        self.click("Network", "tab")
        with ThreadPoolExecutor() as pool:
            pool.submit(self.api.run, "lighthouse", FETCH)
            self.find("Always for This Sandbox", "button")
            self.look("network")
            self.click("Deny", "button")
        self.click("Rules")
        self.find("All Sandboxes")
        self.look("rules")

        self.act("Delete Sandbox…")
        self.look_at_dialog("delete", "Cancel")
        self.activate("quit")
        self.look_at_dialog("quit", "Leave Running")

    def profiles(self):
        self.api.call("POST", "/profiles", {"id": "python", "name": "Python", "emoji": "🐍", "network": "guarded"}, 201)
        self.page("profiles")
        self.find("New Profile", "button")
        self.look("profiles")
        self.scroll_to(self.find("Copy Snippet", "button"))
        self.look("profiles-assistants")
        self.click("General", "list item")
        self.find("Description")
        self.look("profile")
        self.scroll_to(self.find("Keep a Persistent Folder"))
        self.look("profile-limits")
        self.click("Instruction", "tab")
        self.find("Stand Alone")
        self.look("profile-instruction")
        self.click("Variables and Files", "tab")
        self.find("No variables")
        self.look("profile-env")
        self.click("Add File", "button")
        self.look_at_dialog("file", "Path in the Sandbox")

    def jobs(self):
        project = str(self.world.project("reports"))
        for command in "echo built; exit 2", "echo serving; sleep 9999":
            self.api.call("POST", "/jobs", {"command": command, "project": project}, 201)
        self.page("jobs")
        self.find("Failed", "label")
        self.look("jobs")
        self.click(command, "list item")
        self.find("Copy Output", "button")
        self.look("job")
        self.page("history")
        self.find("Folders", "list")
        self.look("history")

    def servers(self):
        self.page("servers")
        self.find("Online", "label")
        self.look("servers")
        self.click("Add Server", "button")
        self.look_at_dialog("server", "Kind")

    def walk(self):
        self.application()
        self.wizard()
        self.sandbox()
        self.profiles()
        self.jobs()
        self.servers()


if __name__ == "__main__":
    chosen = sys.argv[1]
    with World() as made, Model() as scripted, Tour(made, scripted, f"tour-{chosen}", chosen, program=SKERRY,
                                                    env=italian_locale() if chosen == "it" else {}) as tour:
        tour.walk()
