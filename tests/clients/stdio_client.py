"""A bare MCP client that speaks one revision, and hands back replies as they were sent."""

import json
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

STATELESS = "2026-07-28"
IDENTITY = {"name": "claude-ai", "version": "1"}
LIFE_SECONDS = 120


class StdioClient:
    def __init__(self, server: subprocess.Popen[str], revision: str) -> None:
        assert server.stdin
        assert server.stdout
        self._stdin, self._stdout = server.stdin, server.stdout
        self._revision = revision
        self._last_id = 0
        if revision == STATELESS:
            self.greeting = self.request("server/discover")
        else:
            offer = {"protocolVersion": revision, "capabilities": {}, "clientInfo": IDENTITY}
            self.greeting = self.request("initialize", **offer)
            self._send({"method": "notifications/initialized"})

    @classmethod
    @contextmanager
    def launch(cls, command: list[str], home: Path, revision: str) -> Iterator[Self]:
        pipe, env = subprocess.PIPE, {"HOME": str(home)}
        with subprocess.Popen(
            command, cwd="/", env=env, stdin=pipe, stdout=pipe, encoding="utf-8"
        ) as server:
            watchdog = threading.Timer(LIFE_SECONDS, server.kill)
            watchdog.start()
            try:
                yield cls(server, revision)
            finally:
                watchdog.cancel()
                server.terminate()

    def request(self, method: str, /, **params: object) -> dict[str, Any]:
        """Returns the whole reply, be it a result or an error."""
        if self._revision == STATELESS:
            params["_meta"] = {
                "io.modelcontextprotocol/protocolVersion": STATELESS,
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": IDENTITY,
            }
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params})
        replies: Iterator[dict[str, Any]] = map(json.loads, self._stdout)
        return next(reply for reply in replies if reply.get("id") == self._last_id)

    def call(self, tool: str, /, **arguments: object) -> dict[str, Any]:
        """Returns the object that a tool answers with. It must succeed."""
        result = self.request("tools/call", name=tool, arguments=arguments)["result"]
        assert not result.get("isError"), result
        answer: dict[str, Any] = json.loads(result["content"][0]["text"])
        return answer

    def _send(self, message: dict[str, object]) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._stdin, flush=True)
