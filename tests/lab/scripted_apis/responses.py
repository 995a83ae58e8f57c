"""OpenAI's Responses API, with the tools of Codex."""
import json
import re
import time
from collections.abc import Iterator

from .common import (CACHE_READ, FRESH, PLAN, Api, Call, Json, Reply, Turn, new_id, output_tokens,
                     reasoning_tokens, script_in, texts)


def tool_names(tools: list[Json]) -> Iterator[str]:
    for tool in tools:
        yield from tool_names(tool["tools"]) if "tools" in tool else [tool.get("name", tool["type"])]


class Responses(Api):
    path = re.compile(r"/v1/responses")

    def read(self, request: Json) -> Turn:
        items = request["input"]
        if isinstance(items, str):
            items = [{"role": "user", "content": items}]
        tools = frozenset(name for holder in [request, *items] for name in tool_names(holder.get("tools") or []))
        for item in reversed(items):
            if item.get("type", "").endswith("_call_output"):
                return Turn("", "\n".join(texts(item["output"])), tools)
            if item.get("role") == "user" and (script := script_in(texts(item["content"]))):
                return Turn(script, None, tools)
        return Turn("", None, tools)

    def schema(self, request: Json) -> Json | None:
        return request.get("text", {}).get("format", {}).get("schema")

    def bash(self, command: str) -> Call:
        return Call("exec_command", {"cmd": command})

    def write(self, path: str, text: str) -> Call:
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        return Call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n")

    def plan(self) -> Call:
        return Call("update_plan", {"plan": [{"step": step, "status": state} for step, state in PLAN]})

    def error(self, status: int, message: str) -> Json:
        kind = "server_error" if status >= 500 else "invalid_request_error"
        return {"error": {"message": message, "type": kind, "param": None, "code": None}}

    def call_item(self, turn: Turn, name: str, arguments: str) -> Json:
        item = {"call_id": new_id("call"), "name": name, "status": "completed"}
        freeform = name in ("apply_patch", "exec")
        if name not in turn.tools and "exec" in turn.tools:  # Code mode: tools are called from JavaScript.
            code = f"text(await tools.{name}({json.dumps(arguments) if freeform else arguments}))"
            return self.call_item(turn, "exec", code)
        if freeform:
            return {**item, "id": new_id("ctc"), "type": "custom_tool_call", "input": arguments}
        return {**item, "id": new_id("fc"), "type": "function_call", "arguments": arguments}

    def whole(self, request: Json, turn: Turn, reply: Reply) -> Json:
        """Cached tokens are part of the input, and reasoning is part of the output."""
        output: list[Json] = []
        if reply.reasoning:
            output.append({"id": new_id("rs"), "type": "reasoning",
                           "summary": [{"type": "summary_text", "text": reply.reasoning}]})
        if reply.call:
            output.append(self.call_item(turn, **reply.call["function"]))
        else:
            output.append({"id": new_id("msg"), "type": "message", "role": "assistant", "status": "completed",
                           "content": [{"type": "output_text", "text": "".join(reply.deltas), "annotations": []}]})
        tokens_in, tokens_out = FRESH + CACHE_READ, output_tokens(reply) + reasoning_tokens(reply)
        usage = {"input_tokens": tokens_in, "input_tokens_details": {"cached_tokens": CACHE_READ},
                 "output_tokens": tokens_out, "output_tokens_details": {"reasoning_tokens": reasoning_tokens(reply)},
                 "total_tokens": tokens_in + tokens_out}
        return {"id": new_id("resp"), "object": "response", "created_at": int(time.time()), "status": "completed",
                "model": request["model"], "output": output, "usage": usage}

    def events(self, request: Json, turn: Turn, reply: Reply, deltas: Iterator[str]) -> Iterator[Json]:
        for number, (kind, fields) in enumerate(self.steps(self.whole(request, turn, reply), reply, deltas)):
            yield {"type": f"response.{kind}", "sequence_number": number, **fields}

    def steps(self, response: Json, reply: Reply, deltas: Iterator[str]) -> Iterator[tuple[str, Json]]:
        yield "created", {"response": {**response, "status": "in_progress", "output": [], "usage": None}}
        for index, item in enumerate(response["output"]):
            empty = {key: type(item[key])() for key in ("summary", "content", "input", "arguments") if key in item}
            yield "output_item.added", {"output_index": index, "item": {**item, **empty}}
            place = {"output_index": index, "item_id": item["id"]}
            if item["type"] == "reasoning":
                yield "reasoning_summary_text.delta", {**place, "summary_index": 0, "delta": reply.reasoning}
            elif item["type"] == "function_call":
                yield "function_call_arguments.delta", {**place, "delta": item["arguments"]}
            elif item["type"] == "custom_tool_call":
                yield "custom_tool_call_input.delta", {**place, "delta": item["input"]}
            else:
                place["content_index"] = 0
                yield "content_part.added", {**place, "part": {**item["content"][0], "text": ""}}
                yield from (("output_text.delta", {**place, "delta": text}) for text in deltas)
                yield "content_part.done", {**place, "part": item["content"][0]}
            yield "output_item.done", {"output_index": index, "item": item}
        yield "completed", {"response": response}
