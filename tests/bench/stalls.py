"""The longest stall of the window's main loop among 500 sandboxes, during a build and a flood of log lines.

A stall is the time between two polls of the main loop, taken inside the window, which draws in software under Xvfb.
Two of the sandboxes run, and the others are records of another engine. The build, started in the wizard, prints 1,000
lines a second. The flood is 100,000 lines a second for six seconds, or as fast as the engine takes them.
"""
import subprocess
import time

from support.api import Api
from support.model import Model
from support.records import add_sandboxes_of_another_engine
from support.traced import Traced
from support.window import x_windows_of, xdotool
from support.world import World

LINES = 600_000
FLOOD = f"for n in $(seq {LINES // 10_000}); do sleep 0.1 & seq -f 'line %g of the flood' 10000; wait; done"
NOISY_BUILD = "for n in $(seq 6000); do seq -f 'compiling part %g of the build' 100; sleep 0.1; done"


def measure(window, title, work):
    began = time.monotonic()
    work()
    seconds = time.monotonic() - began
    stalls = [stall for stall in window.stalls if stall.began >= began]
    longest = max((stall.ended - stall.began for stall in stalls), default=0) * 1000
    worked = max((stall.worked for stall in stalls), default=0) * 1000
    print(f"{title}: longest stall {longest:.1f} ms (limit 50), in processor time {worked:.1f} ms")
    return seconds


def on_sidebar(window, *steps):
    x_window = x_windows_of(window.process.pid)[0]
    xdotool("mousemove", "--window", x_window, 150, 400, *steps)
    time.sleep(1)


def main(world, model):
    add_sandboxes_of_another_engine(world, 498)
    with Traced(world) as window:
        api = Api(world).wait()
        flooding, built = (api.create(name, world.project(name), providers=[model.provider])
                           for name in ("flooding", "built"))
        api.sessions("flooding")
        api.sessions("built")
        measure(window, "idle (baseline)", lambda: time.sleep(6))

        window.show(built["sandboxId"], "logs")
        window.drive("do sandbox.edit", "press Review", f"fill commands_view {NOISY_BUILD}", "press Apply")
        measure(window, "a build, with its log shown", lambda: time.sleep(6))

        window.show(flooding["sandboxId"], "logs")
        window.drive("find Copy the Selected*")
        seconds = measure(window, "a build and the flood", lambda: subprocess.run(
            ["docker", "exec", flooding["containerId"], "sh", "-c", f"{FLOOD} >/proc/1/fd/1"], check=True))
        print(f"  the flood's rate: {LINES / seconds:,.0f} lines a second")
        measure(window, "a build and scrolling the sandboxes",
                lambda: on_sidebar(window, "click", "--repeat", 100, "--delay", 20, 5))
        window.drive("do win.search")
        measure(window, "a build and searching them",
                lambda: on_sidebar(window, "key", "--delay", 600, "4", "9", "BackSpace", "BackSpace"))

        assert api.info("built")["operation"] == "edit", "the build ended early"
        window.show(built["sandboxId"], "logs")
        window.drive("do sandbox.edit", "press Cancel", "find Build Cancelled")


with World() as made_world, Model() as made_model:
    main(made_world, made_model)
