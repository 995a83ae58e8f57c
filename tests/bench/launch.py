"""How soon the window shows 50 sandboxes, and what it weighs with a chat open.

- Launch: from starting the program to the end of the first frame with sandboxes' cards; for the baseline, an empty
  libadwaita window of the same size, to the end of its first frame. The median of seven, alternating, caches warm. Of
  the 50 sandboxes one runs; the others are records of another engine, which the window shows as it does stopped ones.
- Memory: the PSS of each program and its descendants, one at a time and at rest. Skerry shows a chat of 20 messages
  with code. Chromium shows a blank page in an app window.

GTK draws with Cairo, and then with OpenGL, which under Xvfb is Mesa in software and weighs on both sides.
"""
import os
import statistics
import time
from pathlib import Path

from gi.repository import GLib

from support.api import Service
from support.model import Model
from support.records import add_sandboxes_of_another_engine
from support.traced import EMPTY_WINDOW, SKERRY_WINDOW, Traced, pss
from support.window import display, xdotool
from support.world import World, wait_for

SETTLING_SECONDS = 3


def launch(world, program, renderer):
    """Milliseconds, and the main thread's processor time by then."""
    with Traced(world, program, renderer) as window:
        shown = wait_for(lambda: window.shown, "the window")
        worked = int(Path(f"/proc/{window.process.pid}/schedstat").read_text().split()[0])
        return (shown - window.launched) * 1000, worked / 1e6


def weigh(process):
    time.sleep(SETTLING_SECONDS)
    return pss(process.pid)


def weigh_chromium(world):
    as_root = ["--no-sandbox"] if os.getuid() == 0 else []
    browser = world.spawn("chromium", *as_root, "--no-first-run", "--password-store=basic", "--window-size=1280,800",
                          "--app=data:text/html,<title>Blank</title>", env={"DISPLAY": display()})
    wait_for(lambda: xdotool("search", "--onlyvisible", "--name", "^Blank$"), "Chromium's window")
    weight = weigh(browser)
    browser.terminate()
    browser.wait(60)
    return weight


def main(world, model):
    add_sandboxes_of_another_engine(world, 49)
    with Service(world) as service:
        sandbox = service.api.create("bench", world.project(), providers=[model.provider])["sandboxId"]
        session = None
        for message in ["stream 20"] * 9 + ["say Ready"]:
            session = service.api.chat("bench", message, session)["sessionId"]

    renderers = "cairo", "gl"
    for renderer in renderers:
        runs = [[launch(world, program, renderer) for program in (SKERRY_WINDOW, EMPTY_WINDOW)] for _ in range(7)]
        (own, own_work), (empty, empty_work) = (map(statistics.median, zip(*each)) for each in zip(*runs))
        print(f"{renderer}: launch {own:.0f} ms; empty window {empty:.0f} ms; ratio {own / empty:.2f} (limit 1.3); "
              f"processor time {own_work:.0f} and {empty_work:.0f} ms")

    chromium = weigh_chromium(world)
    for renderer in renderers:
        with Traced(world, EMPTY_WINDOW, renderer) as window:
            wait_for(lambda: window.shown, "the window")
            empty = weigh(window.process)
        with Traced(world, SKERRY_WINDOW, renderer) as window:
            service.api.wait().sessions("bench")
            window.activate("show-chat", GLib.Variant("(ss)", (sandbox, session)))
            window.frames_until("Ready", 0)
            own = weigh(window.process)
        print(f"{renderer}: PSS {own:.1f} MB; empty window {empty:.1f} MB, ratio {own / empty:.2f} (limit 1.5); "
              f"Chromium {chromium:.1f} MB, ratio {own / chromium:.2f} (limit 0.3)")


with World() as made_world, Model() as made_model:
    main(made_world, made_model)
