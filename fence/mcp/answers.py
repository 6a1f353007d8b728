"""What becomes of a message from the server: tools are hidden, secrets redacted, and data remembered."""

import json
import time

from fence.audit.trail import action_digest
from fence.enforce.enforcement import Answer, Approval
from fence.errors import FenceError
from fence.mcp import content, wire
from fence.mcp.gate import Gate, Round
from fence.mcp.requests import Requests
from fence.mcp.wire import Malformed, Message
from fence.session.passage import Passage
from fence.text.scrubbing import scrub

_SECONDS_FOR_A_ROUND = 3600


def round_of(passage: Passage, state: object) -> str:
    return f"{action_digest([passage.action])} {hash(json.dumps(state))}"


class Answers:
    def __init__(self, gate: Gate, requests: Requests) -> None:
        self.gate, self.requests = gate, requests

    def scrubbed(self, data: bytes) -> bytes:
        """For what is no message, such as an error page."""
        if not (self.gate.redacts and self.gate.latest):
            return data
        text = data.decode(errors="replace")
        return data if (clean := scrub(text, self.gate.latest.settings.redact)) == text else clean.encode()

    def treat(self, data: bytes) -> bytes | None:
        """What the client gets; None if this is no message."""
        try:
            message, is_plain = wire.decode(data), True
        except Malformed:
            try:
                message, is_plain = json.loads(data.decode(errors="replace")), False
            except (ValueError, RecursionError):
                return None
        if not isinstance(message, dict):
            return None
        try:
            treated = self._unasked(message) if "method" in message else self._answer(message)
        except Exception as error:
            cause = f"Fence failed: {error if isinstance(error, FenceError) else repr(error)}."
            self.gate.tell(cause)
            is_answer = "method" not in message and wire.is_id(message.get("id"))
            return wire.encode(wire.error(message["id"], wire.INTERNAL, cause)) if is_answer else None
        # The client might read a repeated key otherwise, and find there what was not redacted.
        is_unchanged = (treated is message or treated == message) and (is_plain or not self.gate.redacts)
        return data if is_unchanged else wire.encode(treated)

    def _unasked(self, message: Message) -> Message:
        if message["method"] == "roots/list" and wire.is_id(message.get("id")):
            self.gate.asked_for_roots.put(message["id"], True)
        elif message["method"] == "notifications/tools/list_changed":
            self.gate.forget_tools()
        return self._read(message, None)

    def _answer(self, message: Message) -> Message:
        pending, result = self.requests.answered(message.get("id")), wire.part(message, "result")
        if pending is None or pending.method == "tools/list":
            message = self._listed(message)
        if pending is None or (pending.passage is None and pending.method.startswith("tasks/")):
            return self._read(message, None)
        if (passage := pending.passage) is None:
            return message
        if passage.owed:
            self.gate.session.record(passage)
        if passage.failure:
            raise FenceError(f"{passage.failure}, so the result was withheld")
        if task := wire.part(result, "task").get("taskId") or result.get("taskId"):
            self.gate.tasks.put(str(task), passage.slim())
        if result.get("resultType") == "input_required":
            answer: Answer | None = passage.answer(Approval.GRANTED) if passage.outcome.approval else None
            deadline = time.monotonic() + _SECONDS_FOR_A_ROUND
            self.gate.rounds.put(round_of(passage, result.get("requestState")), Round(answer, deadline))
        return self._read(message, passage)

    def _listed(self, message: Message) -> Message:
        result = wire.part(message, "result")
        if not isinstance(tools := result.get("tools"), list) or len(visible := self.gate.visible(tools)) == len(tools):
            return message
        private = {"cacheScope": "private"} if "resultType" in result else {}
        return {**message, "result": {**result, "tools": visible, **private}}

    def _read(self, message: Message, passage: Passage | None) -> Message:
        """Takes in, and redacts, what a call's result says, or what the server says between results."""
        redacts = "results" in passage.redacts if passage else self.gate.redacts
        if (source := passage or self.gate.latest) is None or not (redacts or source.settings.taint != "off"):
            return message
        parts: Message = {key: part for key, part in message.items() if key not in ("jsonrpc", "id", "method")}
        if redacts:
            parts = content.scrubbed(parts, source.settings.redact)
        if wire.part(message, "result").get("resultType") != "input_required":
            self.gate.session.learn(source, content.texts(parts))
        return {**message, **parts}
