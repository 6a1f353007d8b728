"""A small stdio client, for `fence mcp replay` and `fence demo`."""

import itertools
import json
import queue
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

from fence.errors import FenceError
from fence.mcp import content, wire
from fence.mcp.child import Child, Oversized, lines
from fence.mcp.wire import Message
from fence.system.release import RELEASE

_CLIENT_INFO = {"name": "fence", "version": RELEASE}
_SECONDS_TO_START = 60


class Client:
    def __init__(self, command: Sequence[str], env: Mapping[str, str] | None = None, cwd: str | None = None) -> None:
        self._child = Child(command, env, cwd)
        self._ids = itertools.count(1)
        self._answers = queue.SimpleQueue[Message | None]()
        """None means that the server has ended."""
        self._meta: Message = {}
        threading.Thread(target=self._read, daemon=True).start()

    def start(self) -> None:
        """The handshake goes first: a modern server refuses it, while a legacy one may never answer a probe."""
        hello = {"protocolVersion": wire.LEGACY, "capabilities": {}, "clientInfo": _CLIENT_INFO}
        if "result" in self._request("initialize", hello, _SECONDS_TO_START):
            self._send({"jsonrpc": "2.0", "method": "notifications/initialized"})
            return
        self._meta = {
            "_meta": {
                wire.VERSION_KEY: wire.MODERN,
                wire.CAPABILITIES_KEY: {},
                "io.modelcontextprotocol/clientInfo": _CLIENT_INFO,
            }
        }
        answer = self._request("server/discover", {}, _SECONDS_TO_START)
        if "error" in answer:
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
        succeeded = "result" in answer and not result.get("isError")
        return succeeded, "\n".join(content.texts(said))

    def _send(self, message: Message) -> None:
        self._child.input.send(wire.encode(message))

    def _request(self, method: str, params: Message, seconds: float) -> Message:
        request = {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params | self._meta}
        self._send(request)
        try:
            while answer := self._answers.get(timeout=seconds):
                if answer.get("id") in (request["id"], None):
                    return answer
        except queue.Empty as error:
            raise FenceError(f"the server did not answer {method} within {seconds:g} seconds") from error
        # The next request must find the end too.
        self._answers.put(None)
        raise FenceError(f"the server ended before it answered {method}")

    def _read(self) -> None:
        for line in lines(self._child.output, wire.MOST_BYTES):
            if isinstance(line, Oversized):
                self._reject(line)
            else:
                with suppress(ValueError, RecursionError):
                    self._receive(json.loads(line))
        self._answers.put(None)

    def _reject(self, line: Oversized) -> None:
        problem = wire.too_large(line.start, line.end, wire.MOST_BYTES)
        if not wire.has_a_method(line.start, line.end):
            self._answers.put(wire.error(None, wire.INTERNAL, "Too large."))
        elif problem.request_id is not None:
            self._send(problem.reply)

    def _receive(self, message: object) -> None:
        if not isinstance(message, dict) or not message:
            return
        if "method" not in message:
            self._answers.put(message)
        elif "id" in message:
            self._send(_reply_to(message))


def _reply_to(request: Message) -> Message:
    if request["method"] == "ping":
        return wire.result(request["id"], {})
    return wire.error(request["id"], wire.NO_METHOD, "Fence offers nothing to a server.")
