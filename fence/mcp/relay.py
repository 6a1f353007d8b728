"""Decides what becomes of each message between a client and a server. The transports only carry bytes."""

import json
import threading
import time
from collections.abc import Mapping
from typing import NamedTuple

from fence import arguments
from fence.audit.trail import action_digest
from fence.enforce import Answer, Approval
from fence.errors import FenceError
from fence.mcp import asking, content, wire
from fence.mcp.asking import Question
from fence.mcp.gate import GATED, Gate, Recent, Round
from fence.mcp.wire import Id, Malformed, Message
from fence.session import terminal
from fence.session.passage import Passage

_MOST_IN_FLIGHT = 10_000
_MOST_QUESTIONS = 100
_SECONDS_FOR_A_ROUND = 3600


class ToServer(NamedTuple):
    data: bytes
    replaced: Mapping[str, str] = {}
    """The strings among its arguments that were redacted, and what they became."""
    passage: Passage | None = None


class ToClient(NamedTuple):
    message: Message


class Hold(NamedTuple):
    """Send `prompt`, if there is one, to the client, and call `Relay.wait` on a thread of its own."""

    question: Question
    prompt: Message | None


class Pending(NamedTuple):
    method: str
    is_modern: bool = False
    passage: Passage | None = None


class Relay:
    """One space of request ids."""

    def __init__(self, gate: Gate) -> None:
        self.gate = gate
        self._pending: dict[Id, Pending] = {}
        self._held: dict[Id, Question] = {}
        self._abandoned = Recent[Id, Pending](1000)
        self._asked_for_roots = Recent[Id, bool](10)

    @property
    def is_busy(self) -> bool:
        return any(pending.method != "subscriptions/listen" for pending in list(self._pending.values()))

    # From the client

    def from_client(self, message: Message, data: bytes) -> ToServer | ToClient | Hold | None:
        """Raises Malformed."""
        method, params = message.get("method"), wire.part(message, "params")
        if method is None:
            return self._response(message, data)
        if method not in GATED and method.strip().casefold() in GATED:
            raise Malformed(wire.NO_METHOD, "its method is misspelled", message.get("id"))
        if "id" not in message:
            if method == "notifications/cancelled" and wire.is_id(cancelled := params.get("requestId")):
                if self.cancel_if_held(cancelled):
                    return None
                self.release(params["requestId"], may_come_back=True)
            return None if method in GATED else ToServer(data)
        request_id = message["id"]
        if request_id in self._pending or request_id in self._held or self._abandoned.get(request_id):
            raise Malformed(wire.BAD_ENVELOPE, "its id is already in use", request_id)
        if len(self._pending) >= _MOST_IN_FLIGHT:
            raise Malformed(wire.INTERNAL, "too many requests are waiting for the server", request_id)
        if method in GATED:
            return self._gated(message, data)
        if method == "initialize":
            self.gate.can_elicit = asking.has_forms(wire.part(params, "capabilities"))
        task = self.gate.tasks.get(str(params.get("taskId"))) if method.startswith("tasks/") else None
        self._pending[request_id] = Pending(method, wire.is_modern(message), task)
        return ToServer(data)

    def _response(self, message: Message, data: bytes) -> ToServer | None:
        answered = message.get("id")
        if asking.is_token(answered):
            if question := self.gate.questions.get(str(answered)):
                question.settle(asking.approval_in(message.get("result")))
            return None
        if wire.is_id(answered) and self._asked_for_roots.pop(message["id"]):
            self.gate.note_roots(message.get("result"))
        return ToServer(data)

    def cancel_if_held(self, request_id: object) -> bool:
        if question := self._held.get(request_id) if isinstance(request_id, str | int) else None:
            question.cancel()
        return question is not None

    def _gated(self, request: Message, data: bytes) -> ToServer | ToClient | Hold:
        gate, passage = self.gate, self.gate.passage(request)
        params, is_modern = request["params"], wire.is_modern(request)
        if asking.is_token(token := params.get("requestState")):
            question = gate.questions.get(token)
            if question and _is_repeat_of(request, passage, question):
                return self._answered(request, question)
            if refusal := gate.expired.pop(token):
                return ToClient(wire.refusal(request, refusal))
            request = asking.without_ours(request)
            data, params = wire.encode(request), request["params"]
        answer = None
        if is_modern and (params.get("requestState") or params.get("inputResponses")):
            earlier = gate.rounds.pop(_round(passage, params.get("requestState")))
            if earlier and time.monotonic() < earlier.deadline:
                passage.is_counted, answer = True, earlier.answer
        capabilities = wire.part(wire.part(params, "_meta"), wire.CAPABILITIES_KEY)
        elicits = asking.has_forms(capabilities) if is_modern else gate.can_elicit
        can_ask = len(gate.questions) < _MOST_QUESTIONS
        passage = gate.session.admit(
            passage, can_ask=lambda: can_ask and (elicits or terminal.is_free()), answer=answer
        )
        if not passage.waits:
            return self._carried_out(request, data, passage)
        question = Question(request, data, passage)
        gate.questions[question.token] = question
        if elicits and is_modern:
            threading.Thread(target=self._expire, args=[question], daemon=True).start()
            return ToClient(question.as_result)
        self._held[request["id"]] = question
        return Hold(question, question.as_request if elicits else None)

    def _answered(self, request: Message, question: Question) -> ToServer | ToClient:
        """A modern client repeats the call with the answer. What runs is the call that was shown."""
        params = request["params"]
        is_in_time = question.settle(asking.approval_in(wire.part(params, "inputResponses").get(asking.KEY)))
        if not is_in_time:
            return ToClient(wire.refusal(request, "The question is no longer open, so this did not run."))
        shown = {**question.request, "id": request["id"], "params": {**question.request["params"]}}
        shown["params"] |= {"_meta": params["_meta"]} if "_meta" in params else {}
        return self._carried_out(shown, wire.encode(shown), self._settled(question))

    def _expire(self, question: Question) -> None:
        question.settled.wait(self.gate.session.mode.approval_timeout)
        if question.settle(Approval.TIMED_OUT) or question.approval is Approval.CANCELLED:
            self.gate.expired.put(question.token, self._settled(question).refusal)

    def wait(self, hold: Hold) -> tuple[Message | None, ToServer | ToClient | None]:
        """Blocks for the answer. Returns what takes the prompt off the client's screen, and the next step."""
        question, seconds = hold.question, self.gate.session.mode.approval_timeout
        if hold.prompt:
            question.settled.wait(seconds)
            question.settle(Approval.TIMED_OUT)
        else:
            question.settle(terminal.ask(question.passage.question, seconds, question.cancelled))
        is_withdrawn = hold.prompt and question.approval in (Approval.TIMED_OUT, Approval.CANCELLED)
        passage = self._settled(question)
        step = None if question.cancelled.is_set() else self._carried_out(question.request, question.data, passage)
        del self._held[question.request["id"]]
        return question.withdrawal if is_withdrawn else None, step

    def _settled(self, question: Question) -> Passage:
        approval = Approval.CANCELLED if question.cancelled.is_set() else question.approval or Approval.REFUSED
        try:
            return self.gate.session.admit(question.passage, answer=question.passage.answer(approval))
        finally:
            del self.gate.questions[question.token]

    def _carried_out(self, request: Message, data: bytes, passage: Passage) -> ToServer | ToClient:
        gate = self.gate
        if passage.outcome.notice:
            gate.tell(passage.outcome.notice)
        if not passage.runs:
            return ToClient(wire.refusal(request, passage.refusal))
        gate.latest, gate.redacts = passage, gate.redacts or "results" in passage.redacts
        self._pending[request["id"]] = Pending(request["method"], wire.is_modern(request), passage)
        given = request["params"].get("arguments")
        if "arguments" not in passage.redacts or (sent := passage.outgoing(given)) == given:
            return ToServer(data, passage=passage)
        gate.tell(f"Fence took a secret out of the arguments of {passage.action.subject}.")
        pairs = zip(arguments.strings(given), arguments.strings(sent), strict=True)
        replaced = {before: after for (_, before), (_, after) in pairs if before != after}
        return ToServer(wire.encode({**request, "params": {**request["params"], "arguments": sent}}), replaced, passage)

    # From the server

    def from_server(self, data: bytes) -> bytes | None:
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
            self._asked_for_roots.put(message["id"], True)
        elif message["method"] == "notifications/tools/list_changed":
            self.gate.forget_tools()
        return self._read(message, None) if "params" in message else message

    def _answer(self, message: Message) -> Message:
        answered, pending = message.get("id"), None
        if isinstance(answered, str | int):
            pending = self._pending.pop(answered, None) or self._abandoned.pop(answered)
        result = wire.part(message, "result")
        if pending is None or pending.method == "tools/list":
            message = self._listed(message, is_modern="resultType" in result)
        if pending is None or (pending.passage is None and pending.method.startswith("tasks/")):
            return self._read(message, None)
        if (passage := pending.passage) is None:
            return message
        if passage.owed:
            self.gate.session.record(passage)
        if passage.failure:
            raise FenceError(f"{passage.failure}, so the result was withheld")
        if task := wire.part(result, "task").get("taskId") or result.get("taskId"):
            self.gate.tasks.put(str(task), passage)
        if result.get("resultType") == "input_required":
            answer: Answer | None = passage.answer(Approval.GRANTED) if passage.outcome.approval else None
            deadline = time.monotonic() + _SECONDS_FOR_A_ROUND
            self.gate.rounds.put(_round(passage, result.get("requestState")), Round(answer, deadline))
        return self._read(message, passage)

    def _listed(self, message: Message, *, is_modern: bool) -> Message:
        result = wire.part(message, "result")
        if not isinstance(tools := result.get("tools"), list) or len(visible := self.gate.visible(tools)) == len(tools):
            return message
        return {**message, "result": {**result, "tools": visible, **({"cacheScope": "private"} if is_modern else {})}}

    def _read(self, message: Message, passage: Passage | None) -> Message:
        """Takes in, and redacts, what a call's result says, or what the server says between results."""
        redacts = "results" in passage.redacts if passage else self.gate.redacts
        if (source := passage or self.gate.latest) is None or not (redacts or source.settings.taint != "off"):
            return message
        parts: Message = {key: message[key] for key in ("result", "error", "params") if key in message}
        if redacts:
            parts = content.scrubbed(parts, source.settings.redact)
        if wire.part(message, "result").get("resultType") != "input_required":
            self.gate.session.learn(source, content.texts(parts))
        return {**message, **parts}

    # The end

    def fail(self, request_id: Id, cause: str) -> Message | None:
        """The error for a request that the server will not answer; None if it has been answered."""
        is_open = self._pending.pop(request_id, None) is not None
        return wire.error(request_id, wire.INTERNAL, f"Fence has no answer for this: {cause}.") if is_open else None

    def release(self, request_id: Id, *, may_come_back: bool) -> None:
        """Stops waiting for an answer. One that comes late is still redacted."""
        if may_come_back and (pending := self._pending.get(request_id)):
            self._abandoned.put(request_id, pending)
        self._pending.pop(request_id, None)

    def fail_all(self, cause: str, *, for_good: bool) -> list[Message]:
        held = list(self._held) if for_good else []
        for request_id in held:
            self.cancel_if_held(request_id)
        lasting = ("subscriptions/listen",) if not for_good else ()
        waiting = [each for each, pending in list(self._pending.items()) if pending.method not in lasting]
        errors = [wire.error(each, wire.INTERNAL, f"Fence did not run this: {cause}.") for each in held]
        return [*errors, *filter(None, (self.fail(each, cause) for each in waiting))]


def _is_repeat_of(request: Message, passage: Passage, question: Question) -> bool:
    is_same_call = action_digest([passage.action]) == action_digest([question.passage.action])
    return is_same_call and request["method"] == question.request["method"]


def _round(passage: Passage, state: object) -> str:
    return f"{action_digest([passage.action])} {hash(json.dumps(state))}"
