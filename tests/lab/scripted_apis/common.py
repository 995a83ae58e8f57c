"""What the wire formats share."""
import json
import re
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

Json = dict[str, Any]

# Tokens in one request, however its format adds them up. Only Anthropic's has cache writes.
FRESH, CACHE_READ, CACHE_WRITE, REASONING = 100, 40, 20, 5
PLAN = (("Read", "completed"), ("Change", "in_progress"), ("Test", "pending"))


class Reply(NamedTuple):
    deltas: list[str]
    call: Json | None = None
    delay: float = 0.0
    reasoning: str = ""
    counted: bool = True
    stalls: bool = False


class Turn(NamedTuple):
    """A request, reduced to what decides the reply."""
    script: str
    result: str | None  # What a tool answered, if that is the latest news.
    tools: frozenset[str]


class Call(NamedTuple):
    name: str
    arguments: Json | str


class Api(ABC):
    path: re.Pattern[str]
    key_header: str | None = None  # Every format also takes a bearer token.

    @abstractmethod
    def read(self, request: Json) -> Turn:
        """Find the script in a request."""

    @abstractmethod
    def schema(self, request: Json) -> Json | None:
        """The shape that the reply must have. Agents give one in side requests: for a title, to pick a model."""

    @abstractmethod
    def bash(self, command: str) -> Call:
        """The agent's way to run a command."""

    @abstractmethod
    def write(self, path: str, text: str) -> Call:
        """The agent's way to make a file."""

    @abstractmethod
    def plan(self) -> Call:
        """The agent's way to show PLAN."""

    @abstractmethod
    def events(self, request: Json, turn: Turn, reply: Reply, deltas: Iterator[str]) -> Iterator[Json]:
        """The reply, streamed. `deltas` gives its text as that is made."""

    @abstractmethod
    def whole(self, request: Json, turn: Turn, reply: Reply) -> Json:
        """The reply, not streamed."""

    @abstractmethod
    def error(self, status: int, message: str) -> Json:
        """The body of a failure."""

    def tokens(self, reply: Reply) -> Json:
        """What the reply costs besides its output, with no token counted twice."""
        return {"input": FRESH, "cache_read": CACHE_READ, "reasoning": reasoning_tokens(reply)}

    def frame(self, target: str, events: Iterable[Json]) -> tuple[str, Iterator[str]]:
        """The content type and the pieces of a stream."""
        pieces = (f"event: {event['type']}\ndata: {json.dumps(event, ensure_ascii=False)}\n\n" for event in events)
        return "text/event-stream", pieces

    def streams(self, path: str, request: Json) -> bool:
        return bool(request.get("stream"))

    def token_count(self, path: str) -> Json | None:
        """The answer, if this path only counts tokens."""
        return None


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def texts(content: str | list[Json] | None) -> list[str]:
    return [content] if isinstance(content, str) else [part["text"] for part in content or [] if "text" in part]


def script_in(parts: Iterable[str]) -> str:
    """The last text that is not an agent's own addition, which they wrap in a tag."""
    bare = [re.sub(r"<([a-z]+[-_][a-z_-]+)>.*?</\1>", "", part, flags=re.S).strip() for part in parts]
    return next((text for text in reversed(bare) if text), "")


def sample(schema: Json) -> Any:
    """A value that fits a plain JSON schema."""
    kind = str(schema.get("type")).lower()
    if "enum" in schema:
        return schema["enum"][0]
    if kind == "object":
        return {name: sample(inner) for name, inner in schema.get("properties", {}).items()}
    return {"string": "Scripted", "integer": 1, "number": 1, "boolean": False, "array": []}.get(kind)


def without_usage(event: Json) -> Json:
    return {name: without_usage(value) if isinstance(value, dict) else value
            for name, value in event.items() if name not in ("usage", "usageMetadata")}


def output_tokens(reply: Reply) -> int:
    """Without those for reasoning."""
    return 10 * max(1, len(reply.deltas))


def reasoning_tokens(reply: Reply) -> int:
    return REASONING if reply.reasoning else 0
