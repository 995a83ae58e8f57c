"""Buses of one test's own."""
import subprocess

from gi.repository import Gio, GLib

from support.world import wait_for

BUS_CONFIG = """<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


def start_bare_bus(world):
    """Its address. It starts no service by itself, so nothing asks for a keyring's password."""
    (world.root / "bus.conf").write_text(BUS_CONFIG)
    daemon = world.spawn("dbus-daemon", "--config-file", world.root / "bus.conf", "--print-address",
                         stdout=subprocess.PIPE, text=True)
    return daemon.stdout.readline().strip()


class Logind:
    """python3-dbusmock's logind on a bus of its own. Programs that the world starts later take it for the system's."""

    def __init__(self, world):
        self.address = world.env["DBUS_SYSTEM_BUS_ADDRESS"] = start_bare_bus(world)
        world.spawn("/usr/bin/python3", "-m", "dbusmock", "--system", "--template", "logind", stdout=subprocess.DEVNULL)
        self.bus = connect(self.address)
        wait_for(lambda: has_owner(self.bus, "org.freedesktop.login1"), "logind")

    def call(self, interface, method, arguments=None):
        return self.bus.call_sync("org.freedesktop.login1", "/org/freedesktop/login1", interface, method, arguments,
                                  None, Gio.DBusCallFlags.NONE, -1, None).unpack()

    def locks(self):
        """Each is (what, who, why, mode)."""
        return [lock[:4] for lock in self.call("org.freedesktop.login1.Manager", "ListInhibitors")[0]]

    def prepare_for_sleep(self, sleeping):
        self.call("org.freedesktop.DBus.Mock", "EmitSignal", GLib.Variant("(sssav)", (
            "org.freedesktop.login1.Manager", "PrepareForSleep", "b", [GLib.Variant("b", sleeping)])))


def connect(address):
    flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
    return Gio.DBusConnection.new_for_address_sync(address, flags, None, None)


def has_owner(bus, name):
    return bus.call_sync("org.freedesktop.DBus", "/", "org.freedesktop.DBus", "NameHasOwner",
                         GLib.Variant("(s)", (name,)), None, Gio.DBusCallFlags.NONE, -1, None).unpack()[0]
