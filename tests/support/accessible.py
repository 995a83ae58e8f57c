"""Widgets as a screen reader finds them: AT-SPI, spoken directly over D-Bus so that nothing is cached."""
import functools

from gi.repository import Gio, GLib

ACCESSIBLE = "org.a11y.atspi.Accessible"
COMPONENT = "org.a11y.atspi.Component"
IN_WINDOW = 1
PROPERTIES = "org.freedesktop.DBus.Properties"
ROOT = "/org/a11y/atspi/accessible/root"
STATES = {"checked": 4, "editable": 7, "expanded": 10, "focused": 12, "pressed": 20, "selected": 23, "sensitive": 24}
PATIENCE_MS = 120_000


class Gone(Exception):
    """The widget was destroyed, or does not have the interface that was asked for."""


@functools.cache
def bus():
    session = Gio.bus_get_sync(Gio.BusType.SESSION)
    reply = session.call_sync("org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus", "GetAddress", None, None, 0, PATIENCE_MS)
    flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
    return Gio.DBusConnection.new_for_address_sync(reply[0], flags)


def call(peer, path, interface, method, signature=None, *arguments):
    try:
        parameters = signature and GLib.Variant(signature, arguments)
        return bus().call_sync(peer, path, interface, method, parameters, None, 0, PATIENCE_MS).unpack()
    except GLib.Error as error:
        raise Gone(error.message) from None


def call_each(nodes, interface, method, parameters=None):
    """The first value that each node answers, or None. The calls travel together, which a busy machine needs."""
    replies = {}

    def finish(connection, result, index):
        try:
            replies[index] = connection.call_finish(result).get_child_value(0)
        except GLib.Error:
            replies[index] = None

    for index, node in enumerate(nodes):
        bus().call(node.peer, node.path, interface, method, parameters[index] if isinstance(parameters, list)
                   else parameters, None, 0, PATIENCE_MS, None, finish, index)
    while len(replies) < len(nodes):
        GLib.MainContext.default().iteration(True)
    return [replies[index] for index in range(len(nodes))]


def application(pid):
    """The root of a process's widgets, or None while it has none."""
    for peer, _ in call("org.a11y.atspi.Registry", ROOT, ACCESSIBLE, "GetChildren")[0]:
        try:
            if call("org.freedesktop.DBus", "/", "org.freedesktop.DBus", "GetConnectionUnixProcessID", "(s)",
                    peer)[0] == pid:
                return Node(peer, ROOT)
        except Gone:
            continue
    return None


def spoken(name):
    """GTK 4.8 calls a button with a mnemonic "_Save Save"."""
    marked, plain = name[:len(name) // 2], name[len(name) // 2 + 1:]
    return plain if "_" in marked and marked.replace("_", "", 1) == plain else name


def names(nodes):
    replies = call_each(nodes, PROPERTIES, "Get", GLib.Variant("(ss)", (ACCESSIBLE, "Name")))
    return [spoken(reply.get_variant().get_string()) if reply is not None else "" for reply in replies]


def roles(nodes):
    unknown = [node for node in nodes if node.key not in Node.roles]
    for node, reply in zip(unknown, call_each(unknown, ACCESSIBLE, "GetRoleName")):
        if reply is not None:
            Node.roles[node.key] = reply.get_string()
    return [Node.roles.get(node.key, "") for node in nodes]


def is_set(state, words):
    """Whether @state is among the @words that GetState gives."""
    return bool(words[0] >> STATES[state] & 1)


def focused(nodes):
    """The innermost of @nodes that has the focus, or None."""
    replies = call_each(nodes, ACCESSIBLE, "GetState")
    return next((node for node, reply in zip(reversed(nodes), reversed(replies))
                 if reply is not None and is_set("focused", reply.unpack())), None)


def on_screen(nodes):
    """GTK 4.8 calls every page of a stack "showing", but only a mapped widget contains its own middle."""
    boxes = [reply.unpack() if reply is not None else (0, 0, 0, 0)
             for reply in call_each(nodes, COMPONENT, "GetExtents", GLib.Variant("(u)", (IN_WINDOW,)))]
    middles = [GLib.Variant("(iiu)", (x + width // 2, y + height // 2, IN_WINDOW)) for x, y, width, height in boxes]
    return [node for node, box, reply in zip(nodes, boxes, call_each(nodes, COMPONENT, "Contains", middles))
            if min(box[2:]) > 0 and reply is not None and reply.get_boolean()]


class Node:
    roles = {}  # A widget's role never changes.

    def __init__(self, peer, path, parent=None):
        self.peer, self.path, self.parent = peer, path, parent
        self.key = (peer, path)

    def call(self, interface, method, *arguments):
        return call(self.peer, self.path, f"org.a11y.atspi.{interface}", method, *arguments)

    def get(self, interface, name):
        return call(self.peer, self.path, PROPERTIES, "Get", "(ss)", f"org.a11y.atspi.{interface}", name)[0]

    def set_value(self, value):
        call(self.peer, self.path, PROPERTIES, "Set", "(ssv)", "org.a11y.atspi.Value", "CurrentValue",
             GLib.Variant("d", value))

    @property
    def name(self):
        return spoken(self.get("Accessible", "Name"))

    @property
    def description(self):
        return self.get("Accessible", "Description")

    @property
    def role(self):
        return roles([self])[0]

    @property
    def text(self):
        return self.call("Text", "GetText", "(ii)", 0, self.get("Text", "CharacterCount"))[0]

    @property
    def value(self):
        return self.get("Value", "CurrentValue")

    @property
    def extents(self):
        """x, y, width and height in its window."""
        return self.call("Component", "GetExtents", "(u)", IN_WINDOW)[0]

    @property
    def children(self):
        return [Node(*child, self) for child in self.call("Accessible", "GetChildren")[0]]

    @property
    def ancestors(self):
        return [self.parent, *self.parent.ancestors] if self.parent else []

    @property
    def actions(self):
        if not self.implements("Action"):
            return []
        return [self.call("Action", "GetName", "(i)", index)[0] for index in range(self.get("Action", "NActions"))]

    def implements(self, interface):
        return f"org.a11y.atspi.{interface}" in self.call("Accessible", "GetInterfaces")[0]

    def has(self, state):
        return is_set(state, self.call("Accessible", "GetState")[0])

    def do(self, action):
        self.call("Action", "DoAction", "(i)", self.actions.index(action))

    def descendants(self):
        """In reading order. To save time it leaves out large branches that are not on screen."""
        children, level = {}, [self]
        while level:
            for node, reply in zip(level, call_each(level, ACCESSIBLE, "GetChildren")):
                count = reply.n_children() if reply is not None else 0
                children[node] = [Node(node.peer, reply.get_child_value(index).get_child_value(1).get_string(), node)
                                  for index in range(count)]
            branches = [node for node in level if node is not self
                        and (len(children[node]) > 2 or len(children[node.parent]) > 40)]
            for hidden in set(branches) - set(on_screen(branches)):
                children[hidden] = []
            level = [child for node in level for child in children[node]]

        def below(node):
            for child in children[node]:
                yield child
                yield from below(child)
        return list(below(self))
