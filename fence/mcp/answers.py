"""What becomes of a message from the server: tools are hidden, secrets redacted, and data remembered."""

import json
import time
from dataclasses import replace

from fence.audit.trail import action_digest
from fence.enforce import after
from fence.enforce.after_a_call import ResultForm
from fence.enforce.terms import Answer, Approval, Ruling, ToolCall
from fence.errors import FenceError
from fence.mcp import content, wire
from fence.mcp.gate import Gate, Round, slim
from fence.mcp.requests import Requests
from fence.mcp.wire import Malformed, Message
from fence.text.scrubbing import scrub

_SECONDS_FOR_A_ROUND = 3600
_RESULT = ResultForm(content.scrubbed, content.texts)
# It is put to the person, so the model learns nothing from it.
_REQUEST_FOR_INPUT = ResultForm(content.scrubbed, lambda _: ())


def round_of(call: ToolCall, state: object) -> str:
    return f"{action_digest(call.actions)} {hash(json.dumps(state))}"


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
        return self._between_results(message)

    def _answer(self, message: Message) -> Message:
        pending, result = self.requests.answered(message.get("id")), wire.part(message, "result")
        if pending is None or pending.method == "tools/list":
            message = self._listed(message)
        if pending is None or (pending.ruling is None and pending.method.startswith("tasks/")):
            return self._between_results(message)
        if (ruling := pending.ruling) is None:
            return message
        treated = self._read(message, ruling)
        if task := wire.part(result, "task").get("taskId") or result.get("taskId"):
            self.gate.tasks.put(str(task), slim(ruling))
        if result.get("resultType") == "input_required":
            answer: Answer | None = ruling.answer(Approval.GRANTED) if ruling.approval else None
            deadline = time.monotonic() + _SECONDS_FOR_A_ROUND
            self.gate.rounds.put(round_of(ruling.call, result.get("requestState")), Round(answer, deadline))
        return treated

    def _listed(self, message: Message) -> Message:
        result = wire.part(message, "result")
        if not isinstance(tools := result.get("tools"), list) or len(visible := self.gate.visible(tools)) == len(tools):
            return message
        private = {"cacheScope": "private"} if "resultType" in result else {}
        return {**message, "result": {**result, "tools": visible, **private}}

    def _between_results(self, message: Message) -> Message:
        """What cannot be tied to a call is treated like a part of the latest one's result."""
        latest = self.gate.latest
        if latest is None:
            return message
        redacts = frozenset({"results"}) if self.gate.redacts else frozenset()
        return self._read(message, replace(latest, redacts=redacts, owed=None))

    def _read(self, message: Message, ruling: Ruling) -> Message:
        parts = {key: part for key, part in message.items() if key not in ("jsonrpc", "id", "method")}
        wants_input = wire.part(message, "result").get("resultType") == "input_required"
        treated = after(self.gate.enforcer, ruling, parts, _REQUEST_FOR_INPUT if wants_input else _RESULT)
        return message if treated is parts else {**message, **treated}
