"""The scripted language model, on the host's loopback."""
import json
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path


class Model:
    def __init__(self, key="sk-scripted-7f3a9c1e5b"):
        self.key = key
        self.record = tempfile.NamedTemporaryFile("r")
        script = Path(__file__).parents[1] / "lab/scripted-model.py"
        self.process = subprocess.Popen(
            [sys.executable, script, "--port", "0", "--key", key, "--record", self.record.name],
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.url = self.process.stdout.readline().split()[-1]

    @property
    def provider(self):
        """An entry for `providers` in POST /sandboxes."""
        return {"id": "test", "baseUrl": self.url, "apiKey": self.key, "models": ["scripted"]}

    def requests(self):
        """Every completion request so far, as {"path", "headers", "body"}."""
        self.record.seek(0)
        return [json.loads(line) for line in self.record if line.endswith("\n")]

    def served(self):
        """What each request has cost by the model's own count, as {"model", "input", "output", ...}."""
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(self.url[:-3] + "/served") as response:
            return json.load(response)

    def tokens(self):
        return sum(count for bill in self.served() for name, count in bill.items() if name != "model")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()
        self.record.close()
