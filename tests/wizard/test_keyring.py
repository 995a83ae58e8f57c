"""A keyring that is missing or locked, on a session bus of the test's own."""
import re
import subprocess

from gi.repository import Gio

from support.api import Api
from support.bus import start_bare_bus
from support.world import wait_for
from wizard.form import BUILD_TIMEOUT, Form


def start_empty_bus(world):
    """The environment for a bus that starts no service by itself. The screen reader's bus stays the shared one."""
    [accessibility] = Gio.bus_get_sync(Gio.BusType.SESSION).call_sync(
        "org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus", "GetAddress", None, None, 0, -1)
    return {"DBUS_SESSION_BUS_ADDRESS": start_bare_bus(world), "AT_SPI_BUS_ADDRESS": accessibility}


def start_locked_keyring(world, env):
    daemon = world.spawn("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets", env=env,
                         stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    daemon.stdin.write(b"password")
    daemon.stdin.close()
    login = "/org/freedesktop/secrets/collection/login"
    wait_for(lambda: login in subprocess.run(
        ["dbus-send", "--print-reply", "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets",
         "org.freedesktop.Secret.Service.Lock", f"array:objpath:{login}"],
        env={**world.env, **env}, capture_output=True, text=True).stdout, "the keyring to lock")


def test_the_key_can_be_kept_until_skerry_quits(world, model):
    env = start_empty_bus(world)
    # libsecret leaks an array and the prompt's reply when it fails to unlock a keyring.
    with Form(world, env={**env, "ASAN_OPTIONS": "detect_leaks=0"}) as window:
        window.begin(world.project())
        window.add_scripted(model)
        window.click("Create", "button")
        window.find(re.compile("^No keyring is available"), timeout=BUILD_TIMEOUT)
        window.screenshot("wizard-keyring")

        start_locked_keyring(world, env)
        window.click("Retry", "button")
        window.find(re.compile("^The keyring is locked"), timeout=BUILD_TIMEOUT)
        assert world.made("container") == []

        window.click("Keep Key Until Skerry Quits", "button")
        window.gone("The Keyring Cannot Be Used")
        window.built()
        assert Api(world).chat("project", "say held")["text"] == "held"
        assert not any(model.key.encode() in path.read_bytes() for path in world.home.rglob("*") if path.is_file())
