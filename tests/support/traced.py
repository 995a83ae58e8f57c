"""Windows that tell benchmarks what they do: see tests/bench/window. Nothing listens to their accessibility."""
import queue
import subprocess
import threading
import time
from collections import namedtuple
from pathlib import Path

from support.window import GTK_SETTINGS, Window, display
from support.world import BUILD, wait_for

SKERRY_WINDOW, EMPTY_WINDOW = (BUILD / "tests/bench/window" / name for name in ("traced-window", "empty-window"))
Frame = namedtuple("Frame", "began ended worked text")
Stall = namedtuple("Stall", "began ended worked")


def pss(pid):
    """In MB, with that of the process's descendants."""
    rollup = Path(f"/proc/{pid}/smaps_rollup").read_text().split()
    children = [child for task in Path(f"/proc/{pid}/task").iterdir()
                for child in (task / "children").read_text().split()]
    return (int(rollup[rollup.index("Pss:") + 1]) * 1024 / 1e6 if rollup else 0) + sum(map(pss, children))


class Traced:
    """Times are seconds of the monotonic clock, but `worked`, which is the main thread's processor time."""

    activate, show = Window.activate, Window.show

    def __init__(self, world, program=SKERRY_WINDOW, renderer="cairo"):
        settings = world.home / ".config/gtk-4.0/settings.ini"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(GTK_SETTINGS)
        self.frames, self.stalls, self.shown, self.answers = [], [], None, queue.Queue()
        env = {"DISPLAY": display(), "GSK_RENDERER": renderer, "GTK_A11Y": "none", "ASAN_OPTIONS": "detect_leaks=0"}
        self.launched = time.monotonic()
        self.process = world.spawn(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env)
        threading.Thread(target=self.read, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(60)

    def read(self):
        for line in self.process.stdout:
            kind, *values = line.rstrip("\n").split(" ", 4)
            if kind == "frame":
                self.frames.append(Frame(*map(float, values[:3]), values[3]))
            elif kind == "stall":
                self.stalls.append(Stall(*map(float, values)))
            elif kind == "shown":
                self.shown = float(values[0])
            elif kind == "done":
                self.answers.put(values == ["1"])

    def attempt(self, step):
        print(step, file=self.process.stdin, flush=True)
        return self.answers.get(timeout=90)

    def drive(self, *steps):
        """Each step is a line of tests/bench/window/driver.h, which is tried until it can be done."""
        for step in steps:
            wait_for(lambda: self.attempt(step), step)

    def frames_until(self, text, since):
        """Up to the first whose transcript ends with @text."""
        def found():
            later = [frame for frame in self.frames if frame.began >= since]
            return next((later[:index + 1] for index, frame in enumerate(later) if frame.text.endswith(text)), None)
        return wait_for(found, f"{text} to be drawn")

    def rest(self):
        wait_for(lambda: self.frames and time.monotonic() - self.frames[-1].ended > 0.3, "the window to rest")
