"""The official SDK's client of `skerry mcp`."""
import itertools
import json
import os
import re
import subprocess
from pathlib import Path

from support.world import SKERRY

MODULES = Path(os.environ.get("LAB_DIR", "/var/tmp/skerry-lab")) / "npm/node_modules"
SCRIPT = Path(__file__).parents[1] / "mcp/sdk-client.mjs"


def addresses(roots):
    return [root.as_uri() if isinstance(root, Path) else root for root in roots]


class Client:
    def __init__(self, world, folder, *options, prefix=(), roots=None):
        if roots is not None:
            prefix = ["env", f"TEST_ROOTS={json.dumps(addresses(roots))}", *prefix]
        self.process = world.spawn(*prefix, "node", SCRIPT, MODULES, SKERRY, "mcp", *options, cwd=folder,
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.ids = itertools.count(1)
        self.heard = []

    def send(self, **request):
        number = next(self.ids)
        print(json.dumps({"id": number, **request}), file=self.process.stdin, flush=True)
        return number

    def set_roots(self, *roots):
        self.send(newRoots=addresses(roots))

    def take(self, key, value):
        while not (found := [message for message in self.heard if message.get(key) == value]):
            self.heard.append(json.loads(self.process.stdout.readline()))
            assert self.heard[-1].get("event") != "error", self.heard[-1]
        self.heard.remove(found[0])
        return found[0]

    def tools(self):
        return {tool["name"]: tool for tool in self.take("id", self.send())["result"]["tools"]}

    def text(self, number, fails=False):
        result = self.take("id", number)["result"]
        assert result["isError"] == fails, result
        return result["content"][0]["text"]

    def call(self, name, fails=False, **arguments):
        return self.text(self.send(name=name, arguments=arguments), fails)

    def start_job(self, command, **arguments):
        return re.search(r"job (\S+)\.", self.call("start_job", command=command, **arguments))[1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        self.process.wait(60)
        self.process.stdout.close()
