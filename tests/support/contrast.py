"""The contrast of every label on a screen, measured in its screenshot.

With SKERRY_ALL_SCREENS=1, each Window.screenshot() adds the labels below 4.5:1 to screenshots/contrast.txt, so one run
of the window tests checks every screen that they picture. No such file means that there were none.

A label's background is its commonest pixel, and its text the pixel that differs most from that. Thin strokes may cover
no pixel wholly, so a figure can be a little low, but is never high. Of a label in several colours only the strongest
counts; tests/window/text-contrast.c covers links, code and placeholders.
"""
import os
import subprocess
from collections import Counter

from gi.repository import GLib

from support import accessible

MINIMUM = 4.5


def luminance(pixel):
    linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in (n / 255 for n in pixel)]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def ratio(first, second):
    darker, lighter = sorted((luminance(first), luminance(second)))
    return (lighter + 0.05) / (darker + 0.05)


class Picture:
    def __init__(self, path):
        image = subprocess.check_output(["convert", path, "-strip", "-depth", "8", "ppm:-"])
        _, size, _, self.pixels = image.split(b"\n", 3)
        self.width, self.height = map(int, size.split())

    def contrast(self, x, y, width, height):
        starts = (3 * (row * self.width + column) for row in range(y, y + height) for column in range(x, x + width))
        counts = Counter(self.pixels[start:start + 3] for start in starts)
        background = counts.most_common(1)[0][0]
        return max(ratio(background, pixel) for pixel in counts)


def holds(outer, inner):
    return all(outer[axis] <= inner[axis] and inner[axis] + inner[axis + 2] <= outer[axis] + outer[axis + 2]
               for axis in (0, 1))


def ask(nodes, *call):
    replies = accessible.call_each(nodes, *call)
    if any(reply is None for reply in replies):
        raise accessible.Gone
    return {node: reply.unpack() for node, reply in zip(nodes, replies)}


def labels_in_view(window, top):
    """Each label's text and box, unless it is disabled or partly out of view. None while a popover may cover some."""
    nodes = window.find_all(within=top)
    roles, names = dict(zip(nodes, accessible.roles(nodes))), dict(zip(nodes, accessible.names(nodes)))
    if any(roles[node] == "menu" or names[node].endswith("Popover") for node in nodes):
        return
    # Since libadwaita 1.5 a dialog is a part of its window, and dims the rest.
    dialog = next((node for node in reversed(nodes) if roles[node] in ("dialog", "alert dialog", "alert")), None)
    boxes = ask(nodes, accessible.COMPONENT, "GetExtents", GLib.Variant("(u)", (accessible.IN_WINDOW,)))
    states = ask(nodes, accessible.ACCESSIBLE, "GetState")
    usable = {node for node in nodes if accessible.is_set("sensitive", states[node])}
    for node in nodes:
        line = [node, *(each for each in node.ancestors if each in boxes)]
        if (roles[node] == "label" and any(map(str.isalnum, names[node])) and (dialog is None or dialog in line)
                and all(each in usable and holds(boxes[each], boxes[node]) for each in line)):
            yield names[node], boxes[node]


def position(window, top):
    output = subprocess.check_output(["xdotool", "getwindowgeometry", "--shell", window.x_window(top)], text=True,
                                     env={**os.environ, "DISPLAY": window.env["DISPLAY"]})
    geometry = dict(line.split("=") for line in output.split())
    return int(geometry["X"]), int(geometry["Y"])


def measure(window, screenshot):
    """The contrast, text and box of each label of the topmost window in @screenshot, which is of this moment."""
    picture, main, top = Picture(screenshot), window.root.children[0], window.root.children[-1]
    (main_x, main_y), (top_x, top_y) = (position(window, each) for each in (main, top))
    left, upper, width, _ = top.extents
    border = (window.size(window.x_window(top))[0] - width) // 2
    for text, (x, y, width, height) in labels_in_view(window, top):
        box = (top_x - main_x + border + x - left, top_y - main_y + border + y - upper, width, height)
        if holds((0, 0, picture.width, picture.height), box):
            yield picture.contrast(*box), text, box


def note_faults(window, screenshot):
    if os.environ.get("SKERRY_ALL_SCREENS") != "1":
        return
    try:
        faults = [f"{screenshot.name}: {found:.2f} at {box[0]},{box[1]}: {text[:60]!r}"
                  for found, text, box in measure(window, screenshot) if found < MINIMUM]
    except accessible.Gone:
        faults = [f"{screenshot.name}: not measured, since the screen changed meanwhile"]
    if faults:
        with open(screenshot.with_name("contrast.txt"), "a") as report:
            print(*faults, sep="\n", file=report)
