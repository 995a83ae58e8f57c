"""Drives the real window, on an X server of the test run's own.

    with Window(world) as window:          # Only one at a time: Skerry is a single instance on the session bus.
        window.click("New Sandbox")
        window.fill("Name", "web-api")
        window.find("web-api", "list item")
        window.act("Edit Sandbox")         # From the menu in the header bar.
        window.screenshots("wizard")       # Light and dark, wide and narrow, into _build-test/screenshots.

A name is a string to equal or a compiled pattern to search for. `print(window.dump())` shows every role and name.
Roles are GTK's: button, label, text box, list item, tab, checkbox, combo box, menu item. Only mapped widgets are found.
"""
import atexit
import functools
import itertools
import os
import subprocess
import time

from gi.repository import Gio, GLib

from support import accessible, contrast
from support.accessible import Gone
from support.world import BUILD, wait_for

APP_ID = "io.github.skerry.Skerry"
PROGRAM = BUILD / "src/ui/skerry-window"
WIDE, NARROW = (1280, 800), (600, 800)
# Set SKERRY_ALL_SCREENS=1 to have screenshots() take these widths too.
FURTHER_SIZES = [((1100, 800), "1100"), ((1600, 900), "1600")] if os.environ.get("SKERRY_ALL_SCREENS") else []
PASSIVE_ROLES = {"label", "group", "widget", "image", "window", "dialog", "tab list", "list"}
LONGEST_PAUSE = 1.5
MOST_TAB_STOPS = 100
# GTK allocates so often that whole stacks would slow every test. Set SKERRY_FULL_STACKS=1 to see where a leak is from.
FULL_STACKS = os.environ.get("SKERRY_FULL_STACKS")
STACKS = "fast_unwind_on_malloc=0:malloc_context_size=12" if FULL_STACKS else "malloc_context_size=2"
ASAN_OPTIONS = f"{STACKS}:quarantine_size_mb=32"
GTK_SETTINGS = """[Settings]
gtk-enable-animations=false
gtk-cursor-blink=false
gtk-font-name=Cantarell 11
gtk-decoration-layout=:close
gtk-xft-antialias=1
gtk-xft-hinting=1
gtk-xft-hintstyle=hintslight
"""


@functools.cache
def display():
    def start(*command, **options):
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, **options)
        atexit.register(process.terminate)
        return process.stdout.readline().strip()

    name = ":" + start("Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset")
    start("openbox", "--startup", "echo ready", env=dict(os.environ, DISPLAY=name))
    return name


def run_on_display(*command, **options):
    return subprocess.run(list(map(str, command)), env=dict(os.environ, DISPLAY=display()), timeout=120, text=True,
                          stdout=subprocess.PIPE, **options).stdout


def xdotool(*arguments):
    return run_on_display("xdotool", *arguments)


def x_windows_of(pid):
    return xdotool("search", "--all", "--onlyvisible", "--pid", pid, "--name", "").split()


def click_at(x_window, x, y, button=1):
    # GTK can lose the click of a pointer that jumps into a window and does not move there, as a hand's always does.
    xdotool("mousemove", "--window", x_window, x - 1, y, "mousemove", "--window", x_window, x, y, "click", button)


def matches(wanted, name):
    return wanted == name if isinstance(wanted, str) else wanted.search(name)


class Window:
    def __init__(self, world, *arguments, env=None, program=PROGRAM):
        self.world = world
        self.seen_names = set()
        # Without GL, since Mesa leaks from a driver that is unloaded by the time a suppression could name it.
        self.env = {"DISPLAY": display(), "GSK_RENDERER": "cairo", "GDK_DEBUG": "gl-disable", "GTK_USE_PORTAL": "0",
                    "ASAN_OPTIONS": ASAN_OPTIONS, **(env or {})}
        settings = world.home / ".config/gtk-4.0/settings.ini"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(GTK_SETTINGS)
        accessible.bus()
        self.process = world.spawn(program, *arguments, env=self.env)
        self.root = self.wait(lambda: accessible.application(self.process.pid), "Skerry to start")
        self.wait(lambda: self.x_windows() and (program != PROGRAM or self.find_all("Sidebar")), "the window to open")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(60)

    # Finding

    def wait(self, condition, what="", timeout=90):
        """Like wait_for(), but widgets may vanish meanwhile, and giving up leaves failure.png and the widget tree."""
        pause = 0

        def attempt():
            nonlocal pause
            # Looking for a widget is costly on both sides, and would take the processor from what is waited for.
            time.sleep(min(pause, LONGEST_PAUSE))
            began = time.monotonic()
            assert self.process.poll() is None, f"Skerry ended with {self.process.returncode}:\n{self.world.log()}"
            try:
                return condition()
            except Gone:
                return None
            finally:
                pause += time.monotonic() - began

        try:
            return wait_for(attempt, what, timeout)
        except AssertionError:
            if self.process.poll() is None and hasattr(self, "root"):
                run_on_display("import", "-window", "root", BUILD / "screenshots/failure.png")
                print(self.dump())
            raise

    def find_all(self, name=None, role=None, within=None):
        """What is there now, without waiting. A dialog's widgets come before those of the window under it."""
        tops = [within] if within else reversed(self.root.children)
        nodes = [node for top in tops for node in ([] if within else [top]) + top.descendants()]
        if role:
            nodes = [node for node, found in zip(nodes, accessible.roles(nodes)) if found == role]
        if name is not None:
            names = accessible.names(nodes)
            self.seen_names.update(names)
            nodes = [node for node, found in zip(nodes, names) if matches(name, found)]
        return accessible.on_screen(nodes)

    def find(self, name=None, role=None, within=None, timeout=90):
        return self.wait(lambda: self.find_all(name, role, within), f"{role or 'a widget'} {name!r}", timeout)[0]

    def gone(self, name, role=None, within=None, timeout=90):
        """Waits for a widget to go. Fails if no search has ever met that name, which a renamed widget would pass."""
        self.absent(name, role, within, timeout)
        assert any(matches(name, seen) for seen in self.seen_names), f"nothing called {name!r} was ever seen"

    def absent(self, name=None, role=None, within=None, timeout=90):
        """Like gone(), for what may come and go before a test can look."""
        self.wait(lambda: not self.find_all(name, role, within), f"{role or 'a widget'} {name!r} to go", timeout)

    def texts(self, within=None):
        """The text of every label."""
        return accessible.names(self.find_all(role="label", within=within))

    def dump(self, within=None):
        nodes = self.find_all(within=within)
        return "\n".join(f"{' ' * len(node.ancestors)}{role}: {name[:200]}" for node, role, name
                         in zip(nodes, accessible.roles(nodes), accessible.names(nodes))
                         if role not in ("group", "widget", "image") or name[:3] not in ("", "Gtk", "Adw"))

    def control(self, target, role=None, within=None, state="sensitive"):
        """@target if it is a widget; else waits for a usable one of that name, preferring a control to its label."""
        def usable():
            nodes = [node for node in self.find_all(target, role, within) if node.has(state)]
            return min(nodes, key=lambda node: node.role in PASSIVE_ROLES, default=None)

        if isinstance(target, accessible.Node):
            return target
        return self.wait(usable, f"{state} {role or 'widget'} {target!r}")

    # Acting

    def click(self, target, role=None, within=None, button=1):
        """Scrolls to a button, switch, row, tab or menu item and clicks it with the pointer."""
        node = self.control(target, role, within)
        self.scroll_to(node)
        x, y, width, height = self.settled(lambda: node.extents)
        # A popover has an X window of its own, and its extents do not say where that is.
        line = [node, *node.ancestors][:-1]
        top = next((each for each, role, name in zip(line, accessible.roles(line), accessible.names(line))
                    if role == "menu" or name.endswith("Popover")), line[-1])
        x_window = self.x_window(top)
        left, upper, top_width, _ = top.extents
        border = (self.size(x_window)[0] - top_width) // 2
        x, y = border + x - left + width // 2, border + y - upper + min(height // 2, 24)
        click_at(x_window, x, y, button)
        self.sync()

    def act(self, item, menu="More Actions"):
        """Chooses an item of the page's menu, or of the "Main Menu"."""
        self.click(menu)
        # The tooltip of the menu's button would otherwise stay, and take a later click.
        xdotool("mousemove", "--window", self.x_window(), 1, 1)
        self.control(item, "menu item").do("click")
        self.absent(item, "menu item")

    def pick(self, path):
        """Answers the file chooser that is opening. It goes by the title, since listing its widgets takes long."""
        polls = itertools.count()

        def active_chooser():
            active = xdotool("getactivewindow").strip()
            return active and xdotool("getwindowname", active).startswith(("Choose ", "Import ", "Export ")) and active

        def accepted():
            # Not by the focus, which the chooser's list of completions can take, and not by the title, which the
            # dialog that follows can share.
            if chooser not in self.x_windows():
                return True
            if next(polls) % 30 == 0:  # It ignores Enter until it has looked at the path.
                xdotool("windowactivate", chooser, "key", "Return")
            return False

        chooser = self.wait(active_chooser, "the chooser")
        self.press("ctrl+l", "ctrl+a")
        self.type(str(path))
        wait_for(accepted, "the chooser to close")

    def scroll_to(self, node):
        for pane in node.ancestors[:-1]:
            children = pane.children
            bars = [child for child, role in zip(children, accessible.roles(children)) if role == "scroll bar"]
            if bars:
                (_, y, _, height), (_, top, _, room) = node.extents, pane.extents
                if y < top or y + min(height, 48) > top + room:
                    bar = next(part for part in [bars[-1], *bars[-1].children] if part.implements("Value"))
                    bar.set_value(max(bar.value + y - top - room // 3, 0))
                    self.wait(lambda: node.extents[1] != y, "scrolling")

    def fill(self, target, text, within=None):
        """Replaces the text of an entry or text view. To give it the focus too, click() what this returns."""
        node = self.control(target, within=within, state="editable")
        node.call("EditableText", "SetTextContents", "(s)", str(text))
        return node

    def type(self, text):
        xdotool("type", "--delay", 10, "--", text.replace("\n", "\r"))  # Else it presses Linefeed, not Return.
        self.sync()

    def press(self, *keys):
        """Keys as xdotool names them: "Return", "shift+Tab", "ctrl+n"."""
        xdotool("key", *keys)
        self.sync()

    def tab_stops(self, key="Tab"):
        """The names of what @key focuses in the topmost window, once round. Fails if it is caught on the way.

        GTK 4.8 does not report the focus of an entry row, so those are left out."""
        nodes = self.root.children[-1].descendants()
        stops = []
        for _ in range(MOST_TAB_STOPS):
            self.press(key)
            node = accessible.focused(nodes)
            if node in stops:
                assert node is stops[0] and len(stops) > 1, f"{key} is caught after {accessible.names(stops)}"
                return accessible.names(stops)
            if node:
                stops.append(node)
        raise AssertionError(f"{key} does not come round after {accessible.names(stops)}")

    def reachable(self):
        """The names of what both Tab and Shift+Tab reach."""
        return set(self.tab_stops()) & set(self.tab_stops("shift+Tab"))

    def activate(self, action, parameter=None):
        """An action of the application, as a notification or the desktop would: activate("quit")."""
        Gio.bus_get_sync(Gio.BusType.SESSION).call_sync(
            APP_ID, "/" + APP_ID.replace(".", "/"), "org.gtk.Actions", "Activate",
            GLib.Variant("(sava{sv})", (action, [] if parameter is None else [parameter], {})), None,
            Gio.DBusCallFlags.NO_AUTO_START, accessible.PATIENCE_MS)

    def show(self, sandbox_id, tab=""):
        self.activate("show-sandbox", GLib.Variant("(ss)", (sandbox_id, tab)))

    def clipboard(self):
        return run_on_display("xclip", "-o", "-selection", "clipboard", stderr=subprocess.DEVNULL)

    def sync(self):
        """Lets the window handle the input sent so far, unless that input ended it."""
        try:
            self.root.children
        except Gone:
            pass

    def settled(self, measure):
        """The value of measure() once it has stopped changing."""
        values = [None]

        def repeated():
            self.sync()
            values.append(measure())
            return values[-1] == values[-2]

        self.wait(repeated, "the window to settle")
        return values[-1]

    # The window as a whole

    def x_windows(self):
        return x_windows_of(self.process.pid)

    def x_window(self, top=None):
        top = top or self.root.children[0]

        def misfit(x_window):
            return sum(abs(outer - inner) for outer, inner in zip(self.size(x_window), top.extents[2:]))

        candidates = self.wait(self.x_windows, "a window")
        return min(candidates, key=misfit) if len(candidates) > 1 else candidates[0]

    def size(self, x_window=None):
        lines = xdotool("getwindowgeometry", "--shell", x_window or self.x_window()).split()
        geometry = dict(line.split("=") for line in lines)
        return int(geometry.get("WIDTH", 0)), int(geometry.get("HEIGHT", 0))

    def resize(self, width, height=800):
        """Fails if the window cannot be made that small."""
        x_window = self.x_window()
        frame = self.root.children[0]

        def resized():
            xdotool("windowmove", x_window, 0, 0, "windowsize", x_window, width, height)
            return self.size(x_window) == (width, height) and 0 <= width - frame.extents[2] < 20

        self.wait(resized, f"the window to be {width} wide")

    def dark(self, wanted=True):
        subprocess.run(["gsettings", "set", "org.gnome.desktop.interface", "color-scheme",
                        "prefer-dark" if wanted else "default"], env=self.world.env, check=True)

        def brightness():
            return float(run_on_display("import", "-window", self.x_window(), "-format", "%[fx:mean]", "info:") or 0)

        self.wait(lambda: (brightness() < 0.35) == wanted, "the style to change")

    def screenshot(self, name):
        """The window, with whatever covers it."""
        self.settled(lambda: [top.extents for top in self.root.children])
        path = BUILD / "screenshots" / f"{name}.png"
        run_on_display("import", "-screen", "-window", self.x_window(), path, check=True)
        contrast.note_faults(self, path)
        return path

    def screenshots(self, name):
        """Leaves the window light and wide."""
        styles = ["light", "dark"]
        for size, label in (NARROW, "narrow"), *FURTHER_SIZES, (WIDE, "wide"):
            self.resize(*size)
            for style in styles:
                self.dark(style == "dark")
                self.screenshot(f"{name}-{label}-{style}")
            styles.reverse()

    def close(self):
        """Closes the window, which ends Skerry only when nothing runs."""
        self.root.children[0].do("window.close")
        wait_for(lambda: not self.x_windows(), "the window to close")

    def quit(self, answer="Leave Running"):
        """Quits as the user does, giving @answer if asked about running sandboxes."""
        def asked():
            try:
                return self.find_all(answer, "button")
            except Gone:
                return None

        self.activate("quit")
        wait_for(lambda: self.process.poll() is not None or asked(), "Skerry to quit or ask")
        if self.process.poll() is None:
            self.click(answer, "button")
        assert self.process.wait(120) == 0
