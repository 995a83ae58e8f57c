"""The frames of the Changes tab while it opens and scrolls one long diff, in the real window.

The diff has 50,000 lines of JavaScript: every line of a file of 25,000 has one word changed. The baseline is the same
with 200 lines. Each figure is the main thread's longest frame or stall, in processor time.
"""
import time

from support.api import Api
from support.model import Model
from support.traced import Traced
from support.window import x_windows_of, xdotool
from support.world import World


def longest(window, action):
    since = time.monotonic()
    action()
    window.rest()
    return 1000 * max(each.worked for each in window.frames + window.stalls if each.began >= since)


def measure(window, api, sandbox, name):
    def show():
        window.show(sandbox, "changes")
        window.drive(f"find {name}")
        time.sleep(1)

    window.show(sandbox, "info")
    api.chat("bench", f"bash sed -i s/old/new/ {name}")
    opening = longest(window, show)
    xdotool("mousemove", "--window", x_windows_of(window.process.pid)[0], 900, 400, "click", 1)
    scrolling = longest(window, lambda: xdotool("click", "--repeat", 100, "--delay", 20, 5))
    jumping = longest(window, lambda: xdotool("key", "ctrl+End", "sleep", 1))
    return f"opening {opening:.0f} ms, scrolling {scrolling:.0f} ms, going to the end {jumping:.0f} ms"


def source(lines):
    return "".join(f'export const limit{n} = clamp("old", {n}); // The most.\n' for n in range(lines))


with World() as world, Model() as model, Traced(world) as traced:
    client = Api(world).wait()
    project = world.project(files={"first.js": source(100), "short.js": source(100), "long.js": source(25_000)})
    made = client.create("bench", project, providers=[model.provider], permissions={"bash": "allow"})["sandboxId"]
    print("The first diff, with the tab and the language:", measure(traced, client, made, "first.js"))
    print("200 lines:", measure(traced, client, made, "short.js"))
    print("50,000 lines:", measure(traced, client, made, "long.js"), "(target: 50 ms)")
