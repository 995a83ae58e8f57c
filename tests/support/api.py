"""`skerry serve` in a World, and a client of the socket that works whichever program is the core.

    with Service(world) as service:
        made = service.api.create("demo", world.project(), providers=[model.provider])
        assert service.api.chat("demo", "say hi")["text"] == "hi"
"""
import itertools
import json
import socket
import subprocess

from support.world import SKERRY, docker, wait_for

TIMEOUT = 180


class Connection:
    """One connection, for tests about lines and their order."""

    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.lines = self.socket.makefile("rb")
        self.ids = itertools.count(1)
        try:
            self.socket.connect(str(path))
        except OSError:
            self.close()
            raise
        self.socket.settimeout(TIMEOUT)

    def send(self, method, path, body=None, **envelope):
        """Returns the request's id."""
        request = {"id": str(next(self.ids)), "method": method, "path": path, "body": body, **envelope}
        self.socket.sendall(json.dumps(request, default=str).encode() + b"\n")
        return request["id"]

    def receive(self):
        line = self.lines.readline()
        if not line:
            raise ConnectionError("the core closed the connection")
        return json.loads(line)

    def close(self):
        self.lines.close()
        self.socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class Api:
    """Each call has a connection of its own, so one client serves many threads and outlives a restart."""

    def __init__(self, world):
        self.root = world.root
        self.path = world.runtime / "skerry/api.sock"

    def connect(self):
        return Connection(self.path)

    def request(self, method, path, body=None):
        """Returns (status, body)."""
        with self.connect() as connection:
            sent = connection.send(method, path, body)
            reply = connection.receive()
        assert reply["id"] == sent, reply
        return reply["status"], reply["body"]

    def call(self, method, path, body=None, status=200):
        """Returns the body, which must come with this status."""
        got, reply = self.request(method, path, body)
        assert got == status, f"{method} {path}: {got} {reply}"
        return reply

    def role(self):
        """"headless" or "window", or None while no core answers."""
        try:
            status, reply = self.request("GET", "/service")
        except OSError:
            return None
        return reply["role"] if status == 200 else None

    def wait(self, role=None):
        wait_for(lambda: self.role() in ([role] if role else ["headless", "window"]), "the socket to answer")
        return self

    def create(self, name, project, **fields):
        """Returns {"sandboxId", "containerId"} once it runs."""
        return self.call("POST", "/sandboxes", {"name": name, "projectMount": str(project), **fields}, status=201)

    def edit(self, sandbox, **fields):
        return self.call("PATCH", f"/sandboxes/{sandbox}", fields)

    def list(self):
        return self.call("GET", "/sandboxes")

    def own(self):
        """Without the sandboxes that Skerry recovered from whatever else is on the engine."""
        return [sandbox for sandbox in self.list() if sandbox["projectMount"].startswith(f"{self.root}/")]

    def info(self, sandbox):
        """With the details: problem, remedy, operation, agent, sidecars, spec, dockerfile, compose, webUrl."""
        return self.call("GET", f"/sandboxes/{sandbox}", {"details": True})

    def start(self, sandbox):
        self.call("POST", f"/sandboxes/{sandbox}/start")

    def stop(self, sandbox):
        self.call("POST", f"/sandboxes/{sandbox}/stop")

    def pause(self, sandbox):
        """From outside, and only once the relay runs: Docker hangs on a container that is paused as an exec starts."""
        self.exec(sandbox, "true")
        docker("pause", self.info(sandbox)["id"])

    def restart(self, sandbox):
        self.call("POST", f"/sandboxes/{sandbox}/restart")

    def delete(self, sandbox):
        self.call("DELETE", f"/sandboxes/{sandbox}")

    def needs_you(self, kind):
        """The inbox's entries of that kind that need the user, once there is one."""
        return wait_for(lambda: [entry for entry in self.call("GET", "/inbox")["entries"]
                                 if (entry["section"], entry["kind"]) == ("needs-you", kind)], f"{kind} in the inbox")

    def sessions(self, sandbox):
        """Also the way to wait until the agent is ready."""
        return self.call("GET", f"/sandboxes/{sandbox}/sessions")

    def chat(self, sandbox, message, session=None):
        """Returns {"sessionId", "text"}."""
        return self.call("POST", f"/sandboxes/{sandbox}/chat", {"message": message, "sessionId": session})

    def run(self, sandbox, command):
        """Runs a shell command inside, and returns (exit status, standard output and error)."""
        reply = self.call("POST", f"/sandboxes/{sandbox}/exec", {"command": command})
        return reply["exitCode"], reply["output"]

    def exec(self, sandbox, command):
        """The stripped output of a shell command that must succeed."""
        status, output = self.run(sandbox, command)
        assert status == 0, f"{command}: exit {status}: {output}"
        return output.strip()

    def processes(self, sandbox):
        """The command lines of everything that runs inside."""
        return self.run(sandbox, "cat /proc/[0-9]*/cmdline")[1].replace("\ufffd", " ")


class Service:
    """A running `skerry serve`. It also ends with its world."""

    def __init__(self, world, env=None, program=SKERRY):
        self.world = world
        self.env = env
        self.program = program
        self.api = Api(world)
        self.start()

    def start(self):
        self.process = self.world.spawn(self.program, "serve", env=self.env)
        wait_for(lambda: self.process.poll() is not None or self.api.role(), "skerry serve to answer")
        assert self.process.poll() is None, self.world.log()

    def stop(self):
        self.process.terminate()
        assert self.process.wait(TIMEOUT) == 0, self.world.log()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.returncode is None:
            self.stop()


def skerry(world, *arguments, env=None, input="", **options):
    """Runs the command to its end, and returns the CompletedProcess with its output as text."""
    return subprocess.run([SKERRY, *map(str, arguments)], env={**world.env, **(env or {})}, input=input,
                          capture_output=True, text=True, timeout=TIMEOUT, **options)
