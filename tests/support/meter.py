"""tests/budget/meter-driver: the model route and the ledger, without a container."""
import json
import socket
import subprocess

from support.servers import TIMEOUT, read_response, send_request
from support.world import AT_NOON, BUILD

AGENT = {"User_Agent": "agent/1", "Authorization": "Bearer kept-outside-the-sandbox"}
COUNTS = "input", "cacheRead", "cacheWrite", "output", "reasoning"


def chat(script, model="scripted", **members):
    return {"model": model, "messages": [{"role": "user", "content": script}], **members}


class Meter:
    def __init__(self, world, env=None):
        self.world, self.folder = world, world.root / "meter"
        self.folder.mkdir()
        self.connections, self.accounts = [], []
        self.start(env)

    def start(self, env=None):
        self.process = self.world.spawn(BUILD / "tests/budget/meter-driver", self.folder, env=env or AT_NOON,
                                        text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.do()
        for account in self.accounts:
            self.do("provide", **account)

    def quit(self):
        self.process.communicate(timeout=TIMEOUT)
        assert self.process.returncode == 0

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def do(self, verb="state", sandbox="one", **more):
        print(json.dumps({"verb": verb, "sandbox": sandbox, **more}), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def provide(self, url, key="sk-0123456789abcdef", id="test"):
        self.accounts.append({"id": id, "url": url, "key": key})
        self.do("provide", **self.accounts[-1])

    def total(self, *names):
        """The sum of those figures over the whole ledger, or else of all tokens."""
        return sum(row.get(name, 0) for row in self.do()["rows"] for name in names or COUNTS)

    def connect(self):
        self.connections.append(socket.socket(socket.AF_UNIX))
        self.connections[-1].connect(str(self.folder / "socket"))
        self.connections[-1].settimeout(TIMEOUT)
        return self.connections[-1]

    def send(self, body, path="/chat/completions", sandbox="one", provider="test", method="POST", **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        return send_request(self.connect(), f"/{sandbox}/{provider}{path}", method, data, **headers)

    def ask(self, *arguments, **options):
        return answer(self.send(*arguments, **options))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.quit()
        for connection in self.connections:
            connection.close()


def answer(connection):
    """The status and the text."""
    with read_response(connection) as response:
        return response.status, response.read().decode()
