"""Adapts support/window.py to GTK 4.18, whose account of its widgets differs from that of 4.8."""
from contextlib import ExitStack
from unittest import mock

from gi.repository import GLib

from support import accessible
from support.window import Window

OLDER_ROLES = {"toggle button": "button", "generic": "widget", "search box": "text box"}
MENU_PLACES = {"Delete Sandbox…": -1}
reported_roles = accessible.roles


def roles(nodes):
    return [OLDER_ROLES.get(role, role) for role in reported_roles(nodes)]


def on_screen(nodes):
    """Contains() answers at random here, but hidden widgets are left out of the tree or have no size."""
    in_window = GLib.Variant("(u)", (accessible.IN_WINDOW,))
    boxes = accessible.call_each(nodes, accessible.COMPONENT, "GetExtents", in_window)
    return [node for node, box in zip(nodes, boxes) if box is not None and min(box.unpack()[2:]) > 0]


class NewerGtk(Window):
    def __init__(self, *arguments, **options):
        with ExitStack() as patches:
            patches.enter_context(mock.patch.multiple(accessible, roles=roles, on_screen=on_screen))
            super().__init__(*arguments, **options)
            self.patches = patches.pop_all()

    def __exit__(self, *details):
        with self.patches:
            super().__exit__(*details)

    def click(self, target, role=None, within=None, button=1):
        """Extents leave out padding, so the pointer would miss what is small."""
        node = self.control(target, role, within)
        if "click" in node.actions:
            node.do("click")
        else:
            super().click(node, button=button)

    def act(self, item, menu="More Actions"):
        """A menu's items have no names here, so they go by their places."""
        self.click(menu)
        self.click(self.wait(lambda: self.find_all(role="menu item"), "the menu")[MENU_PLACES[item]])
