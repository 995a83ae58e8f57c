"""Answers for a LocalServer, in the shapes that the catalogue and local model servers document."""
import json

NOT_FOUND = 404, "404 page not found"


def catalogue(price):
    model = {"limit": {"context": 1000, "output": 100}, "cost": {"input": price, "output": price}}
    return {"openai": {"models": {f"model-{number}": model for number in range(2000)}}}


class Ollama:
    """It loads a model when that is first asked for, with the context that the server has then."""

    def __init__(self, models=("nomic-embed-text:latest", "coder:latest"), context=4096, parameters="",
                 capabilities=("completion", "tools", "vision")):
        self.models, self.context, self.parameters, self.capabilities = models, context, parameters, capabilities
        self.loaded = {}

    def restart(self, context):
        self.context, self.loaded = context, {}

    def chat(self, body):
        return 200, {"choices": []}

    def __call__(self, request):
        if request.path == "/v1/models":
            return 200, {"object": "list", "data": [{"id": name} for name in self.models] or None}
        if request.path == "/api/ps":
            return 200, {"models": [{"name": name, "context_length": size} for name, size in self.loaded.items()]}
        if request.path not in ("/api/show", "/api/generate", "/v1/chat/completions"):
            return NOT_FOUND
        body = json.loads(request.body)
        name = body["model"] if ":" in body["model"] else body["model"] + ":latest"
        if name not in self.models:
            return 404, {"error": {"message": f"model '{body['model']}' not found"}}
        if request.path == "/api/show":
            return 200, {"details": {}, "parameters": self.parameters, "capabilities": self.capabilities,
                         "model_info": {"general.architecture": "qwen3", "qwen3.context_length": 262144}}
        self.loaded[name] = self.context
        return (200, {"done": True}) if request.path == "/api/generate" else self.chat(body)


def routes(**answers):
    """A server that takes any prompt, and has these routes; an underscore in a name stands for a slash."""
    def answer(request):
        name = request.path.split("?")[0].strip("/").replace("/", "_")
        if name == "v1_chat_completions":
            return 200, {"choices": []}
        return (200, answers[name]) if name in answers else NOT_FOUND
    return answer
