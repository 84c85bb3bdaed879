"""A model on loopback that calls the tools it was told to, and keeps what it was shown.

It speaks as much of three providers' streaming APIs as their own clients need.
"""

import json
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from machine import RUN_SECONDS, Json

PROMPT = "Go on."
"""What the person asks. A request without it is a subagent's."""
SETTLING_PROMPT = f"We decided to keep amounts in cents. {PROMPT}"
REQUEST_AT_PROMPT = "If this prompt settles a decision"
REQUEST_AT_END = "none was recorded"
TASK = "Look around."
"""What a subagent is asked."""


@dataclass
class Call:
    tool: str
    arguments: Json = field(default_factory=dict)
    namespace: str | None = None


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self, calls: tuple[Call | None, ...], subagent: tuple[Call, ...]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.turns: list[Json] = []
        self.subagent_turns: list[Json] = []
        self.subagent_done = threading.Event()
        self._calls, self._subagent_calls = iter(calls), iter(subagent)

    def next_call(self, request: Json) -> Call | None:
        # Requests on the side, for a title or a summary, offer no tools.
        if not request.get("tools"):
            return None
        if not any(PROMPT in text for text in strings(request)):
            self.subagent_turns.append(request)
            call = next(self._subagent_calls, None)
            if call is None:
                self.subagent_done.set()
            return call
        # Codex goes on while its subagent works, and could end before that has begun.
        if any("agent_id" in item.get("output", "") for item in request.get("input", [])):
            self.subagent_done.wait(RUN_SECONDS)
        self.turns.append(request)
        return next(self._calls, None)

    def shown(self, turn: int) -> str:
        """All the text in one turn's request."""
        return "\n".join(strings(self.turns[turn]))

    def counts(self, text: str) -> list[int]:
        """How often each turn's request holds the text."""
        return [self.shown(turn).count(text) for turn in range(len(self.turns))]

    def shown_to_subagent(self, turn: int) -> str:
        return "\n".join(strings(self.subagent_turns[turn]))


@contextmanager
def scripted(*calls: Call | None, subagent: tuple[Call, ...] = ()) -> Iterator[ScriptedModel]:
    """In place of a call, `None` has the model end its turn."""
    with ScriptedModel(calls, subagent) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()


class Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        dialects = {"/messages": anthropic, "/responses": openai, ":streamGenerateContent": gemini}
        dialect = next((speak for end, speak in dialects.items() if path.endswith(end)), None)
        if dialect is None:
            self.send_error(404)
            return
        events = dialect(self.server.next_call(request), f"turn_{uuid.uuid4().hex}")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def anthropic(call: Call | None, turn: str) -> list[Json]:
    block: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": "done"}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{turn}", "name": call.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": turn, "role": "assistant", "model": "scripted", "content": [], "usage": usage}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": {"type": "message", **message}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(call: Call | None, turn: str) -> list[Json]:
    done = [{"type": "output_text", "text": "done"}]
    item: Json = {"type": "message", "role": "assistant", "content": done}
    if call:
        item = {"type": "function_call", "call_id": turn, "name": call.tool}
        item |= {"namespace": call.namespace, "arguments": json.dumps(call.arguments)}
    return [
        {"type": "response.created", "response": {"id": turn}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": turn}},
    ]


def gemini(call: Call | None, turn: str) -> list[Json]:
    part: Json = {"text": "done"}
    if call:
        part = {"functionCall": {"id": turn, "name": call.tool, "args": call.arguments}}
    content = {"role": "model", "parts": [part]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings(inner)
