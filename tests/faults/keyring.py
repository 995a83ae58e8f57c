"""A real GNOME Keyring that the harness can lock, unlock and read."""
import subprocess

from gi.repository import Gio, GLib

from support.bus import start_bare_bus
from support.world import wait_for

PASSWORD = b"harness"
NAME, ROOT = "org.freedesktop.secrets", "/org/freedesktop/secrets"
LOGIN = ROOT + "/collection/login"
SERVICE = "org.freedesktop.Secret.Service"


class Keyring:
    def __init__(self, world):
        self.world = world
        self.address = start_bare_bus(world)
        flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
        self.bus = Gio.DBusConnection.new_for_address_sync(self.address, flags)
        self.start()

    def call(self, interface, method, signature, *arguments, path=ROOT):
        return self.bus.call_sync(NAME, path, interface, method, GLib.Variant(signature, arguments), None, 0, 120000)

    def is_open(self):
        try:
            return not self.call("org.freedesktop.DBus.Properties", "Get", "(ss)", "org.freedesktop.Secret.Collection",
                                 "Locked", path=LOGIN)[0]
        except GLib.Error:
            return False

    def start(self):
        self.daemon = self.world.spawn("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets",
                                       env={"DBUS_SESSION_BUS_ADDRESS": self.address}, stdin=subprocess.PIPE,
                                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.daemon.stdin.write(PASSWORD)
        self.daemon.stdin.close()
        wait_for(self.is_open, "the keyring")
        self.session = self.call(SERVICE, "OpenSession", "(sv)", "plain", GLib.Variant("s", ""))[1]

    def stop(self):
        self.daemon.terminate()
        self.daemon.wait()

    def lock(self):
        self.call(SERVICE, "Lock", "(ao)", [LOGIN])

    def unlock(self):
        self.call("org.gnome.keyring.InternalUnsupportedGuiltRiddenInterface", "UnlockWithMasterPassword",
                  "(o(oayays))", LOGIN, (self.session, b"", PASSWORD, "text/plain"))

    def items(self):
        """Skerry's, as (owner, name, secret). Raises GLib.Error if one goes meanwhile."""
        paths = self.call(SERVICE, "SearchItems", "(a{ss})", {"application": "skerry"})[0]
        found = []
        for path, secret in self.call(SERVICE, "GetSecrets", "(aoo)", paths, self.session)[0].items():
            [attributes] = self.call("org.freedesktop.DBus.Properties", "Get", "(ss)", "org.freedesktop.Secret.Item",
                                     "Attributes", path=path)
            found.append((attributes["owner"], attributes["name"], bytes(secret[2]).decode()))
        return found
