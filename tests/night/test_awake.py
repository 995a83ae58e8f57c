"""What Skerry asks of logind and of GNOME's session manager, for which python3-dbusmock and a few lines stand in."""
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from gi.repository import Gio, GLib

from support.api import Service
from support.bus import Logind, connect, has_owner
from support.world import wait_for

SUSPEND = 4
INTERFACE = Gio.DBusNodeInfo.new_for_xml("""<node><interface name="org.gnome.SessionManager"><method name="Inhibit">
<arg type="s"/><arg type="u"/><arg type="s"/><arg type="u"/><arg type="u" direction="out"/>
</method></interface></node>""").interfaces[0]


class SessionManager:
    """Like GNOME's, it keeps an inhibitor until the connection that asked for it closes."""

    def __init__(self):
        self.asked = []
        context = GLib.MainContext()
        context.push_thread_default()
        self.bus = connect(Gio.dbus_address_get_for_bus_sync(Gio.BusType.SESSION))
        self.bus.register_object("/org/gnome/SessionManager", INTERFACE, self.called)
        self.bus.call_sync("org.freedesktop.DBus", "/", "org.freedesktop.DBus", "RequestName",
                           GLib.Variant("(su)", (INTERFACE.name, 0)), None, 0, -1)
        context.pop_thread_default()
        self.loop = GLib.MainLoop(context)
        threading.Thread(target=self.loop.run, daemon=True).start()

    def called(self, _bus, sender, _path, _interface, _method, arguments, invocation):
        self.asked.append((sender, arguments[2], arguments[3]))
        invocation.return_value(GLib.Variant("(u)", (len(self.asked),)))

    def inhibitors(self):
        return [(reason, flags) for sender, reason, flags in list(self.asked) if has_owner(self.bus, sender)]


@pytest.fixture
def gnome():
    made = SessionManager()
    yield made
    made.loop.quit()
    made.bus.close_sync()


def test_awake_during_work_and_only_then(world, model, gnome):
    logind = Logind(world)

    def wait_for_lock(reason):
        wait_for(lambda: ("sleep", "Skerry", reason, "block-weak") in logind.locks(), reason)
        assert (reason, SUSPEND) in gnome.inhibitors()

    def wait_for_none():
        wait_for(lambda: not logind.locks() and not gnome.inhibitors(), "the locks to go")

    with Service(world) as service, ThreadPoolExecutor() as pool:
        api = service.api
        assert not logind.locks() and not gnome.asked
        api.create("owl", world.project(), providers=[model.provider])
        wait_for(lambda: "A sandbox is being prepared" in [reason for _, reason, _ in gnome.asked], "the build's lock")

        # A turn that only waits for the user is no work, but one beside it is.
        with api.connect() as asking:
            asking.send("POST", "/sandboxes/owl/chat", {"message": "ask one"})
            wait_for(lambda: api.info("owl")["agent"]["activity"] == "waiting", "the question")
            wait_for_none()

            session = api.call("POST", "/sandboxes/owl/sessions", {}, status=201)["id"]
            turn = pool.submit(api.request, "POST", "/sandboxes/owl/chat", {"message": "hang", "sessionId": session})
            wait_for_lock("An agent is working")
            wait_for(lambda: any(each["headers"].get("x-session-id") == session and each["body"].get("tools")
                                 for each in model.requests()), "the turn's request")
            api.call("POST", f"/sandboxes/owl/sessions/{session}/abort")
            turn.result()

        api.call("POST", "/jobs", {"project": world.project("served"), "command": "sleep 600"}, status=201)
        wait_for_lock("A command is running in a sandbox")
        service.kill()
        wait_for_none()
        service.start()
        wait_for_lock("A command is running in a sandbox")
