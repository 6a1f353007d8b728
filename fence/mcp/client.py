"""A small stdio client, for `fence mcp replay` and `fence demo`."""

import itertools
import json
import queue
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

from fence.errors import FenceError
from fence.mcp import content, wire
from fence.mcp.child import Child, lines
from fence.mcp.wire import Message
from fence.system.release import RELEASE

_SELF = {"name": "fence", "version": RELEASE}
_SECONDS_TO_START = 60


class Client:
    def __init__(self, command: Sequence[str], env: Mapping[str, str] | None = None, cwd: str | None = None) -> None:
        self._child, self._ids = Child(command, env, cwd), itertools.count(1)
        self._answers = queue.SimpleQueue[Message | None]()
        self._meta: Message = {}
        threading.Thread(target=self._read, daemon=True).start()

    def start(self) -> None:
        """A legacy server may never answer a modern probe, while a modern one refuses the handshake."""
        hello = {"protocolVersion": wire.LEGACY, "capabilities": {}, "clientInfo": _SELF}
        if "result" in self._request("initialize", hello, _SECONDS_TO_START):
            self._child.input.send(wire.encode({"jsonrpc": "2.0", "method": "notifications/initialized"}))
            return
        about = {wire.VERSION_KEY: wire.MODERN, wire.CAPABILITIES_KEY: {}, "io.modelcontextprotocol/clientInfo": _SELF}
        self._meta = {"_meta": about}
        if "error" in (answer := self._request("server/discover", {}, _SECONDS_TO_START)):
            raise FenceError(f"the server speaks neither revision of MCP: {wire.part(answer, 'error').get('message')}")

    def close(self) -> None:
        self._child.stop()

    def call(self, tool: str, arguments: Mapping[str, object], seconds: float = 60) -> tuple[bool, str]:
        """Whether it succeeded, and what it said."""
        answer = self._request("tools/call", {"name": tool, "arguments": arguments}, seconds)
        result = wire.part(answer, "result")
        if result.get("resultType", "complete") != "complete":
            return False, "The server wants more input, which Fence cannot give."
        said = result.get("content") or result.get("structuredContent") or wire.part(answer, "error").get("message")
        return "result" in answer and not result.get("isError"), "\n".join(content.texts(said))

    def _request(self, method: str, params: Message, seconds: float) -> Message:
        request = {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params | self._meta}
        self._child.input.send(wire.encode(request))
        try:
            while answer := self._answers.get(timeout=seconds):
                if answer.get("id") in (request["id"], None):
                    return answer
        except queue.Empty as error:
            raise FenceError(f"the server did not answer {method} within {seconds:g} seconds") from error
        self._answers.put(None)
        raise FenceError(f"the server ended before it answered {method}")

    def _read(self) -> None:
        for line in lines(self._child.output, wire.MOST_BYTES):
            with suppress(ValueError, RecursionError):
                message = json.loads(line) if isinstance(line, bytes) else wire.error(None, wire.INTERNAL, "Too large.")
                if isinstance(message, dict) and "method" not in message and message:
                    self._answers.put(message)
                elif isinstance(message, dict) and "id" in message:
                    unknown = wire.error(message["id"], wire.NO_METHOD, "Fence offers nothing to a server.")
                    reply = wire.result(message["id"], {}) if message["method"] == "ping" else unknown
                    self._child.input.send(wire.encode(reply))
        self._answers.put(None)
