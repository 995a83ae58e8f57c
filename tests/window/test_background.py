"""Closing the window, and quitting, while a sandbox runs."""
import re
import subprocess

from support.api import Api
from support.window import PROGRAM, Window
from support.world import inspect


def is_running(sandbox):
    return inspect(sandbox["containerId"])["State"]["Running"]


def test_skerry_stays_for_as_long_as_a_sandbox_needs_it(world, model):
    api = Api(world)
    with Window(world) as window:
        sandbox = api.wait().create("demo", world.project(), providers=[model.provider])
        window.show(sandbox["sandboxId"], "logs")
        window.close()
        assert api.chat("demo", "say still here")["text"] == "still here"

        subprocess.run([PROGRAM], env={**world.env, **window.env}, check=True, timeout=120)
        # The turn that ended meanwhile is news, so the window comes back on the inbox.
        window.find(re.compile("still here"))
        window.show(sandbox["sandboxId"], "chat")
        window.find("Message")
        window.show(sandbox["sandboxId"], "logs")
        window.press("ctrl+q")
        window.find(re.compile("^1 sandbox is running.* cannot reach a model"))
        window.screenshot("quit")
        window.click("Cancel", "button")
        window.gone("Quit Skerry?")
        window.quit("Leave Running")
        assert is_running(sandbox)

    with Window(world) as window:
        window.find("Search Log")
        window.wait(lambda: "Running" in window.find("demo", "list item").description, "it to be found running")
        assert [each["name"] for each in api.list() if each["status"] == "running"] == ["demo"]
        window.quit("Stop and Quit")
        assert not is_running(sandbox)

    with Window(world) as window:
        window.find("Start", "button")
        api.wait().start("demo")
        window.gone("Start", "button")
        window.close()
        api.stop("demo")
        assert window.process.wait(60) == 0

    with Window(world, env={"DOCKER_HOST": f"unix://{world.root}/none.sock"}) as window:
        window.find("demo", "list item")
        window.screenshot("engine-lost")
        window.click("More Actions")
        assert not window.find("Delete Sandbox…", "menu item").has("sensitive")
        window.press("Escape")
        window.click("What to Do")
        window.find("Try Again")
