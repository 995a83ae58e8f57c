"""The main job under Wayland: from a folder to a sandbox, a prompt, and the file that it writes. See tests/lab/wayland.

A headless Weston has no keyboard or pointer, so widgets are pressed and filled as a screen reader would."""
import re
import subprocess
import tempfile
from pathlib import Path

from support import accessible, strict
from support.model import Model
from support.window import ASAN_OPTIONS, GTK_SETTINGS, PROGRAM, WIDE, Window
from support.world import BUILD, World, wait_for

SOCKET = "wayland-skerry"
PATIENCE = 400


class WaylandWindow(Window):
    """Finds and fills as a Window does. It has no DISPLAY, so GTK cannot fall back to X11."""

    def __init__(self, world, *arguments):
        self.world = world
        self.seen_names = set()
        self.env = {"WAYLAND_DISPLAY": SOCKET, "GDK_BACKEND": "wayland", "GSK_RENDERER": "cairo",
                    "GDK_DEBUG": "gl-disable", "GTK_USE_PORTAL": "0", "ASAN_OPTIONS": ASAN_OPTIONS, **strict.STRICT_ENV}
        settings = world.home / ".config/gtk-4.0/settings.ini"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(GTK_SETTINGS)

        # Weston lets a client take a screenshot only with --debug.
        world.spawn("weston", "--backend=headless-backend.so", "--use-pixman", "--no-config", "--idle-time=0",
                    "--debug", f"--socket={SOCKET}", f"--width={WIDE[0] + 200}", f"--height={WIDE[1] + 200}",
                    f"--log={world.root}/weston.log")
        wait_for((world.runtime / SOCKET).exists, "Weston to start")
        accessible.bus()
        self.process = world.spawn(PROGRAM, *arguments, env=self.env)
        self.root = self.wait(lambda: accessible.application(self.process.pid), "Skerry to start")

    def click(self, target, role="button"):
        self.control(target, role).do("click")

    def screenshot(self, name):
        self.settled(lambda: [node.extents for node in self.find_all(role="label")])
        path = BUILD / "screenshots" / f"{name}.png"
        path.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["weston-screenshooter"], cwd=folder, check=True, timeout=60,
                           env={**self.world.env, **self.env, "XDG_PICTURES_DIR": folder})
            [taken] = Path(folder).iterdir()
            path.write_bytes(taken.read_bytes())
        print("Saved", path.relative_to(BUILD.parent), flush=True)


def run_main_job(window, project, model):
    window.click("Other Address…")
    window.fill("Address", model.url)
    window.fill("Model", "scripted")
    window.fill(re.compile("API Key"), model.key)
    window.screenshot("wayland-wizard")
    window.click("Create")

    window.find("Message", timeout=PATIENCE)
    window.fill("Message", "write hello.txt hi")
    window.wait(lambda: [node for node in window.find_all("Send", "button") if node.has("sensitive")],
                "the agent to start", PATIENCE)
    window.click("Send")
    window.wait((project / "hello.txt").exists, "the file", PATIENCE)
    window.find(re.compile("Wrote file successfully"), timeout=PATIENCE)
    assert (project / "hello.txt").read_text() == "hi\n"


def main():
    with World() as world, Model() as model:
        project = world.project("hello")
        with WaylandWindow(world, project) as window:
            try:
                run_main_job(window, project, model)
            finally:
                if window.process.poll() is None:
                    window.screenshot("wayland-end")
        assert window.process.returncode == 0
    print("The main job works under Wayland.")


if __name__ == "__main__":
    main()
