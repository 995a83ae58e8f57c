"""Stands in for org.freedesktop.Notifications, which `skerry serve` uses."""
import itertools
import threading
from types import SimpleNamespace

from gi.repository import Gio, GLib

from support.bus import connect
from support.world import wait_for

PATH = "/org/freedesktop/Notifications"
INTERFACE = Gio.DBusNodeInfo.new_for_xml("""<node><interface name="org.freedesktop.Notifications">
<method name="Notify"><arg type="s"/><arg type="u"/><arg type="s"/><arg type="s"/><arg type="s"/><arg type="as"/>
<arg type="a{sv}"/><arg type="i"/><arg type="u" direction="out"/></method>
<method name="CloseNotification"><arg type="u"/></method></interface></node>""").interfaces[0]


class Desktop:
    def __init__(self):
        self.shown = {}
        self.ids = itertools.count(1)
        context = GLib.MainContext()
        context.push_thread_default()
        self.bus = connect(Gio.dbus_address_get_for_bus_sync(Gio.BusType.SESSION))
        self.bus.register_object(PATH, INTERFACE, self.called)
        self.bus.call_sync("org.freedesktop.DBus", "/", "org.freedesktop.DBus", "RequestName",
                           GLib.Variant("(su)", (INTERFACE.name, 0)), None, 0, -1)
        context.pop_thread_default()
        self.loop = GLib.MainLoop(context)
        threading.Thread(target=self.loop.run, daemon=True).start()

    def called(self, _bus, _sender, _path, _interface, method, arguments, invocation):
        if method == "CloseNotification":
            self.shown.pop(arguments[0], None)
            invocation.return_value(None)
            return
        id, actions = next(self.ids), arguments[5]
        # The reply goes first, since Skerry must know the ID before a button is pressed.
        invocation.return_value(GLib.Variant("(u)", (id,)))
        self.shown[id] = SimpleNamespace(id=id, title=arguments[3], buttons=dict(zip(actions[1::2], actions[::2])))

    def find(self, title):
        return wait_for(lambda: next((each for each in list(self.shown.values()) if each.title == title), None), title)

    def press(self, notification, beginning):
        [action] = [action for label, action in notification.buttons.items() if label.startswith(beginning)]
        self.bus.emit_signal(None, PATH, INTERFACE.name, "ActionInvoked",
                             GLib.Variant("(us)", (notification.id, action)))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.loop.quit()
        self.bus.close_sync()
