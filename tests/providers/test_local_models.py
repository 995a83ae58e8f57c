"""A model that is in no catalogue, on a stand-in for Ollama, under both real OpenCode versions."""
import base64
import json
import re

import pytest

from providers.servers import Ollama, catalogue
from support.api import Service, skerry
from support.world import wait_for
from wizard.local_server import LocalServer

PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="


class Talking(Ollama):
    """Answers "look" by reading the picture, and counts "fill" as most of its context."""

    def __init__(self):
        super().__init__()
        self.prompts = []

    def chat(self, body):
        self.prompts.append(body)
        last = body["messages"][-1]
        said = json.dumps(last["content"]) if last["role"] == "user" and body.get("tools") else ""
        # A summary must have the headings that the request for it gives.
        headings = re.findall(r"#{2,} [\w &]+", json.dumps(last["content"]))
        delta, reason = {"content": "".join(f"{heading}\n- (none)\n\n" for heading in headings) or "done"}, "stop"
        if "please look" in said:
            [schema] = [tool["function"]["parameters"] for tool in body["tools"] if tool["function"]["name"] == "read"]
            arguments = {"filePath" if "filePath" in schema["properties"] else "path": "/workspace/dot.png"}
            delta, reason = {"tool_calls": [{"index": 0, "id": "call_1", "type": "function", "function": {
                "name": "read", "arguments": json.dumps(arguments)}}]}, "tool_calls"
        usage = {"prompt_tokens": self.context - 100 if "please fill" in said else 100, "completion_tokens": 1}
        chunk = {"id": "one", "choices": [{"index": 0, "delta": delta, "finish_reason": reason}], "usage": usage}
        return 200, f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n", ("Content-Type", "text/event-stream")


@pytest.mark.parametrize("agent", ["opencode-1", "opencode-2"])
def test_ollama(world, agent):
    ollama = Talking()
    project = world.project()
    (project / "dot.png").write_bytes(base64.b64decode(PICTURE))
    with (LocalServer(ollama) as server, LocalServer(lambda _: (200, catalogue(1))) as prices,
          Service(world, env={"SKERRY_CATALOG_URL": prices.url}) as service):
        api = service.api
        made = skerry(world, "create", project, "--name", "local", "--agent", agent, "--memory", "2048",
                      "--provider", "ollama", "--base-url", server.address,
                      "--provider", "deepinfra", "--base-url", f"{server.url}/v1", "--model", "coder",
                      "--context", "50k", "--no-images")
        assert made.returncode == 0, made.stderr
        assert "4096 tokens" in made.stderr and "OLLAMA_CONTEXT_LENGTH" in made.stderr
        info = api.info("local")
        assert info["spec"]["memory"] == 2 << 30 and info["remedy"] == "restart"
        assert info["spec"]["providers"] == [
            {"id": "ollama", "baseUrl": f"{server.url}/v1", "models": ["coder:latest"]},
            {"id": "deepinfra", "baseUrl": f"{server.url}/v1", "models": ["coder"], "contextSize": 50000,
             "images": False}]

        ollama.restart(context=64000)
        api.restart("local")
        assert "context" not in (api.info("local")["problem"] or "")
        session = api.chat("local", "please look")["sessionId"]
        assert "data:image/png;base64," in json.dumps(ollama.prompts)

        # A summary takes the place of the earlier messages.
        api.chat("local", "please fill", session)
        api.chat("local", "the last word", session)
        last = [json.dumps(prompt) for prompt in ollama.prompts if prompt.get("tools")][-1]
        assert "the last word" in last and "data:image/png" not in last
        assert prices.requests == [], "the catalogue has no prices for Ollama"

        ollama.prompts.clear()
        other = api.call("POST", "/sandboxes/local/sessions", {"provider": "deepinfra", "model": "coder"}, 201)
        assert api.chat("local", "please look", other["id"])["text"] == "done"
        assert "data:image/png" not in json.dumps(ollama.prompts)
        wait_for(lambda: (world.home / ".cache/skerry/models.tsv").exists(), "the catalogue's download")

        # What the server said holds while its model is not loaded, so a start needs no new container.
        container = api.info("local")["id"]
        ollama.restart(context=64000)
        api.restart("local")
        assert api.info("local")["id"] == container and ollama.loaded == {}
