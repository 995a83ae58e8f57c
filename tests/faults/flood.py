"""A sandbox that floods Skerry."""
import contextlib
import socket
import threading
from pathlib import Path

from faults.idle_agent import idle_agent_image
from support.servers import send_request
from support.world import docker, wait_for

KINDS = ["link", "log", "gateway"]


@contextlib.contextmanager
def draining(connection):
    def drain():
        with contextlib.suppress(ConnectionError):
            while connection.recv(1 << 20):
                continue

    connection.settimeout(None)
    reader = threading.Thread(target=drain)
    reader.start()
    try:
        yield
    finally:
        connection.shutdown(socket.SHUT_RDWR)
        reader.join()


class LoudSandbox(contextlib.ExitStack):
    def __init__(self, world, api):
        super().__init__()
        self.api = api
        self.proxy_port = world.proxy_port
        self.project = world.project("loud", {"flood.js": Path(__file__).with_name("flood.js").read_text()})
        image = self.enter_context(idle_agent_image(world))
        self.made = api.create("loud", self.project, network="offline", image=image)
        self.callback(api.delete, "loud")

    def sent(self):
        return int((self.project / "sent").read_text() or 0)

    def wait_for_more(self, size):
        goal = self.sent() + size
        wait_for(lambda: self.sent() > goal, f"{size} more bytes", timeout=180)

    def download(self):
        connection = socket.create_connection(("127.0.0.1", self.proxy_port))
        return send_request(connection, "/", Host=f"8000.{self.made['sandboxId']}.localhost")

    @contextlib.contextmanager
    def flooding(self, kind):
        """A client follows the log. Of twenty that download over the link, only two read."""
        container = self.made["containerId"]
        (self.project / "sent").write_text("")
        with contextlib.ExitStack() as clients:
            follower = clients.enter_context(self.api.connect())
            follower.send("GET", "/sandboxes/loud/logs", {"tail": 0}, stream=True)
            clients.enter_context(draining(follower.socket))

            docker("exec", "-d", container, "sh", "-c", f"echo $$ >/tmp/flood; exec node flood.js {kind}")
            clients.callback(docker, "exec", container, "sh", "-c", "kill -9 $(cat /tmp/flood)")
            self.wait_for_more(0)
            for number in range(20 if kind == "link" else 0):
                connection = clients.enter_context(self.download())
                if number < 2:
                    clients.enter_context(draining(connection))
            yield


def peak_memory(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


def forget_peak_memory(process):
    Path(f"/proc/{process.pid}/clear_refs").write_text("5")
