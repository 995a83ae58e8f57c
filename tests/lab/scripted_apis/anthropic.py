"""Anthropic's Messages API, with the tools of Claude Code."""
import json
import re
from collections.abc import Iterator

from .common import (CACHE_READ, CACHE_WRITE, FRESH, PLAN, Api, Call, Json, Reply, Turn, new_id, output_tokens,
                     reasoning_tokens, script_in, texts)

ERRORS = {400: "invalid_request_error", 401: "authentication_error", 403: "permission_error", 404: "not_found_error",
          413: "request_too_large", 429: "rate_limit_error", 529: "overloaded_error"}


class Messages(Api):
    path = re.compile(r"/v1/messages(/count_tokens)?")
    key_header = "x-api-key"

    def read(self, request: Json) -> Turn:
        content = [m["content"] for m in request["messages"] if m["role"] == "user"][-1]
        script = script_in(texts(content))
        results = [] if isinstance(content, str) else [b for b in content if b["type"] == "tool_result"]
        result = None
        if results and not script:
            result = "\n".join(texts(results[-1].get("content"))).split("<system-reminder>")[0].strip()
        return Turn(script, result, frozenset(tool["name"] for tool in request.get("tools", [])))

    def schema(self, request: Json) -> Json | None:
        return request.get("output_config", {}).get("format", {}).get("schema")

    def bash(self, command: str) -> Call:
        return Call("Bash", {"command": command, "description": "Scripted command"})

    def write(self, path: str, text: str) -> Call:
        return Call("Write", {"file_path": path, "content": text})

    def plan(self) -> Call:
        return Call("TodoWrite", {"todos": [{"content": s, "activeForm": s, "status": state} for s, state in PLAN]})

    def token_count(self, path: str) -> Json | None:
        return {"input_tokens": FRESH} if path.endswith("/count_tokens") else None

    def tokens(self, reply: Reply) -> Json:
        return {**super().tokens(reply), "cache_write": CACHE_WRITE}

    def error(self, status: int, message: str) -> Json:
        return {"type": "error", "error": {"type": ERRORS.get(status, "api_error"), "message": message}}

    def whole(self, request: Json, turn: Turn, reply: Reply) -> Json:
        """The three input counts do not overlap."""
        content: list[Json] = []
        if reply.reasoning:
            content.append({"type": "thinking", "thinking": reply.reasoning, "signature": "c2NyaXB0ZWQ="})
        if reply.call:
            function = reply.call["function"]
            content.append({"type": "tool_use", "id": new_id("toolu"), "name": function["name"],
                            "input": json.loads(function["arguments"])})
        else:
            content.append({"type": "text", "text": "".join(reply.deltas)})
        usage = {"input_tokens": FRESH, "cache_read_input_tokens": CACHE_READ,
                 "cache_creation_input_tokens": CACHE_WRITE,
                 "cache_creation": {"ephemeral_5m_input_tokens": CACHE_WRITE, "ephemeral_1h_input_tokens": 0},
                 "output_tokens": output_tokens(reply) + reasoning_tokens(reply)}
        return {"id": new_id("msg"), "type": "message", "role": "assistant", "model": request["model"],
                "content": content, "stop_reason": "tool_use" if reply.call else "end_turn", "stop_sequence": None,
                "usage": usage}

    def events(self, request: Json, turn: Turn, reply: Reply, deltas: Iterator[str]) -> Iterator[Json]:
        message = self.whole(request, turn, reply)
        usage = message["usage"]
        yield {"type": "message_start",
               "message": {**message, "content": [], "stop_reason": None, "usage": {**usage, "output_tokens": 1}}}
        for index, block in enumerate(message["content"]):
            empty = {key: type(block[key])() for key in ("thinking", "signature", "input", "text") if key in block}
            yield {"type": "content_block_start", "index": index, "content_block": {**block, **empty}}
            for delta in self.deltas(block, deltas):
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        yield {"type": "message_delta", "delta": {"stop_reason": message["stop_reason"], "stop_sequence": None},
               "usage": {key: count for key, count in usage.items() if key != "cache_creation"}}
        yield {"type": "message_stop"}

    def deltas(self, block: Json, deltas: Iterator[str]) -> Iterator[Json]:
        if block["type"] == "thinking":
            yield {"type": "thinking_delta", "thinking": block["thinking"]}
            yield {"type": "signature_delta", "signature": block["signature"]}
        elif block["type"] == "tool_use":
            yield {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        else:
            yield from ({"type": "text_delta", "text": text} for text in deltas)
