"""A session bus of one test's own."""
import subprocess

BUS_CONFIG = """<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


def start_bare_bus(world):
    """Its address. It starts no service by itself, so nothing asks for a keyring's password."""
    (world.root / "bus.conf").write_text(BUS_CONFIG)
    daemon = world.spawn("dbus-daemon", "--config-file", world.root / "bus.conf", "--print-address",
                         stdout=subprocess.PIPE, text=True)
    return daemon.stdout.readline().strip()
