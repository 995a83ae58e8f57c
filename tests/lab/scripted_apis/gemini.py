"""Google's generateContent API, with the tools of Gemini CLI."""
import itertools
import json
import re
from collections.abc import Iterable, Iterator

from .common import (CACHE_READ, FRESH, PLAN, Api, Call, Json, Reply, Turn, new_id, output_tokens,
                     reasoning_tokens, script_in, texts)

ERRORS = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 404: "NOT_FOUND",
          429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}


class GenerateContent(Api):
    path = re.compile(r"/v1(beta)?/models/(?P<model>[^/:]+):(generateContent|streamGenerateContent|countTokens)")
    key_header = "x-goog-api-key"

    def read(self, request: Json) -> Turn:
        parts = request["contents"][-1]["parts"]
        response = parts[-1].get("functionResponse", {}).get("response")
        result = None if response is None else str(response.get("output") or response.get("error") or response)
        tools = frozenset(f["name"] for tool in request.get("tools", []) for f in tool.get("functionDeclarations", []))
        return Turn(script_in(texts(parts)), result, tools)

    def schema(self, request: Json) -> Json | None:
        return request.get("generationConfig", {}).get("responseJsonSchema")

    def bash(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command, "description": "Scripted command"})

    def write(self, path: str, text: str) -> Call:
        return Call("write_file", {"file_path": path, "content": text})

    def plan(self) -> Call:
        return Call("write_todos", {"todos": [{"description": step, "status": state} for step, state in PLAN]})

    def streams(self, path: str, request: Json) -> bool:
        return path.endswith(":streamGenerateContent")

    def frame(self, target: str, events: Iterable[Json]) -> tuple[str, Iterator[str]]:
        """Without alt=sse, a stream is one JSON array."""
        if "alt=sse" in target:
            return "text/event-stream", (f"data: {json.dumps(event, ensure_ascii=False)}\r\n\r\n" for event in events)
        items = (("," if index else "[") + json.dumps(event, indent=2) for index, event in enumerate(events))
        return "application/json", itertools.chain(items, "]")

    def token_count(self, path: str) -> Json | None:
        return {"totalTokens": FRESH} if path.endswith(":countTokens") else None

    def error(self, status: int, message: str) -> Json:
        return {"error": {"code": status, "message": message, "status": ERRORS.get(status, "INTERNAL")}}

    def chunk(self, request: Json, reply: Reply, parts: list[Json], last: bool) -> Json:
        """Cached tokens are part of the prompt, but thoughts are not part of the candidates. Counts are totals."""
        candidate: Json = {"index": 0, "content": {"role": "model", "parts": parts}}
        usage = {"promptTokenCount": FRESH + CACHE_READ, "totalTokenCount": FRESH + CACHE_READ}
        if last:
            candidate["finishReason"] = "STOP"
            usage.update(cachedContentTokenCount=CACHE_READ, candidatesTokenCount=output_tokens(reply),
                         thoughtsTokenCount=reasoning_tokens(reply))
            usage["totalTokenCount"] += output_tokens(reply) + reasoning_tokens(reply)
        return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": request["model"]}

    def parts(self, reply: Reply, deltas: Iterable[str]) -> Iterator[Json]:
        if reply.reasoning:
            yield {"text": reply.reasoning, "thought": True}
        yield from ({"text": text} for text in deltas)
        if reply.call:
            function = reply.call["function"]
            yield {"functionCall": {"name": function["name"], "args": json.loads(function["arguments"])},
                   "thoughtSignature": "c2NyaXB0ZWQ="}

    def whole(self, request: Json, turn: Turn, reply: Reply) -> Json:
        parts = list(self.parts(reply, reply.deltas))
        return {**self.chunk(request, reply, parts, True), "responseId": new_id("resp")}

    def events(self, request: Json, turn: Turn, reply: Reply, deltas: Iterator[str]) -> Iterator[Json]:
        head = {"responseId": new_id("resp")}
        for part in self.parts(reply, deltas):
            yield {**self.chunk(request, reply, [part], False), **head}
        yield {**self.chunk(request, reply, [{"text": ""}], True), **head}
