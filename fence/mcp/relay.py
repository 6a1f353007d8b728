"""Decides what becomes of each message from a client. The transports only carry bytes."""

import threading
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from fence.audit.trail import action_digest
from fence.calls import arguments
from fence.enforce import before, holding
from fence.enforce.terms import Approval, Ruling, ToolCall
from fence.mcp import asking, wire
from fence.mcp.answers import Answers, round_of
from fence.mcp.asking import OpenQuestion
from fence.mcp.gate import GATED, Gate
from fence.mcp.requests import Open, Requests
from fence.mcp.wire import Malformed, Message
from fence.session import questions, terminal

_MOST_QUESTIONS = 100


class ToServer(NamedTuple):
    """Send it only if `Requests.may_send` still says so."""

    data: bytes
    request: Open | None = None
    replaced: Mapping[str, str] = {}
    """The strings among its arguments that were redacted, and what they became."""


class ToClient(NamedTuple):
    message: Message


class Hold(NamedTuple):
    """Send `prompt`, if there is one, to the client, and call `Relay.wait` on a thread of its own."""

    request: Open
    question: OpenQuestion
    prompt: Message | None


class Relay:
    """One space of request ids."""

    def __init__(self, gate: Gate) -> None:
        self.gate, self.requests = gate, Requests()
        self.answers = Answers(gate, self.requests)

    def from_client(self, message: Message, data: bytes, request: Open | None) -> ToServer | ToClient | Hold | None:
        """`request` comes from `Requests.claim`. Raises Malformed."""
        method, params = message.get("method"), wire.part(message, "params")
        if method is None:
            return self._response(message, data)
        try:
            if method not in GATED and method.strip().casefold() in GATED:
                raise Malformed(wire.NO_METHOD, "its method is misspelled", message.get("id"))
            if request is None:
                return self._notification(method, params, data)
            if method in GATED:
                return self._gated(message, data, request)
        except Malformed:
            if request:
                self.requests.close(request)
            raise
        if method == "initialize":
            self.gate.can_elicit = asking.has_forms(wire.part(params, "capabilities"))
        elif method.startswith("tasks/"):
            request.ruling = self.gate.tasks.get(str(params.get("taskId")))
        return ToServer(data, request)

    def _notification(self, method: str, params: Message, data: bytes) -> ToServer | None:
        if method == "notifications/cancelled" and wire.is_id(params.get("requestId")):
            if self.requests.stop_if_unsent(params["requestId"]):
                return None
            self.requests.abandon(params["requestId"])
        return None if method in GATED else ToServer(data)

    def _response(self, message: Message, data: bytes) -> ToServer | None:
        answered = message.get("id")
        if asking.is_token(answered):
            if question := self.gate.questions.get(str(answered)):
                question.settle(asking.approval_in(message.get("result")))
            return None
        if wire.is_id(answered) and self.gate.asked_for_roots.pop(message["id"]):
            self.gate.note_roots(message.get("result"))
        return ToServer(data)

    def _gated(self, message: Message, data: bytes, request: Open) -> ToServer | ToClient | Hold | None:
        gate, call = self.gate, self.gate.call_in(message)
        params, is_modern = message["params"], wire.is_modern(message)
        if asking.is_token(token := params.get("requestState")):
            question = gate.questions.get(token)
            if question and _is_repeat_of(message, call, question):
                return self._answered(message, request, question)
            if refusal := gate.expired.pop(token):
                return self._reply(request, wire.refusal(message, refusal))
            message = asking.without_ours(message)
            data, params = wire.encode(message), message["params"]
        if is_modern and (params.get("requestState") or params.get("inputResponses")):
            earlier = gate.rounds.pop(round_of(call, params.get("requestState")))
            if earlier and time.monotonic() < earlier.deadline:
                call = replace(call, is_counted=True, answer=earlier.answer)
        elicits = asking.has_forms(wire.part(params["_meta"], wire.CAPABILITIES_KEY)) if is_modern else gate.can_elicit

        def can_ask() -> bool:
            return len(gate.questions) < _MOST_QUESTIONS and (elicits or terminal.is_free())

        ruling = before(gate.enforcer, replace(call, can_ask_now=can_ask))
        if not ruling.waits:
            return self._carried_out(message, data, request, ruling)
        question = OpenQuestion(message, data, ruling)
        gate.questions[question.token] = question
        if elicits and is_modern:
            threading.Thread(target=self._expire, args=[question], daemon=True).start()
            return self._reply(request, question.as_result)
        self.requests.hold(request, question)
        return Hold(request, question, question.as_request if elicits and not request.is_cancelled else None)

    def _answered(self, message: Message, request: Open, question: OpenQuestion) -> ToServer | ToClient | None:
        """A modern client repeats the call with the answer. What runs is the call that was shown."""
        params = message["params"]
        if not question.settle(asking.approval_in(wire.part(params, "inputResponses").get(asking.KEY))):
            return self._reply(request, wire.refusal(message, "The question is no longer open, so this did not run."))
        meta = {"_meta": params["_meta"]} if "_meta" in params else {}
        shown = {**question.request, "id": request.id, "params": question.request["params"] | meta}
        return self._carried_out(shown, wire.encode(shown), request, self._settled(question))

    def _expire(self, question: OpenQuestion) -> None:
        question.settled.wait(self.gate.enforcer.terms.approval_timeout)
        if question.settle(Approval.TIMED_OUT) or question.approval is Approval.CANCELLED:
            self.gate.expired.put(question.token, questions.refusal(self._settled(question)))

    def wait(self, hold: Hold) -> tuple[Message | None, ToServer | ToClient | None]:
        """Blocks for the answer. Returns what takes the prompt off the client's screen, and the next step."""
        question, seconds = hold.question, self.gate.enforcer.terms.approval_timeout
        if hold.prompt:
            question.settled.wait(seconds)
            question.settle(Approval.TIMED_OUT)
        elif not question.settled.is_set():
            question.settle(terminal.ask(questions.question(question.ruling), seconds, question.cancelled))
        is_withdrawn = hold.prompt and question.approval in (Approval.TIMED_OUT, Approval.CANCELLED)
        step = self._carried_out(question.request, question.data, hold.request, self._settled(question))
        return question.withdrawal if is_withdrawn else None, step

    def _settled(self, question: OpenQuestion) -> Ruling:
        approval = Approval.CANCELLED if question.cancelled.is_set() else question.approval or Approval.REFUSED
        try:
            return before(self.gate.enforcer, question.ruling.answered(approval))
        finally:
            del self.gate.questions[question.token]

    def _reply(self, request: Open, answer: Message) -> ToClient | None:
        """A request that was cancelled gets none."""
        return ToClient(answer) if self.requests.close(request) else None

    def _carried_out(self, message: Message, data: bytes, request: Open, ruling: Ruling) -> ToServer | ToClient | None:
        gate = self.gate
        if ruling.notice:
            gate.tell(ruling.notice)
        if not ruling.runs:
            return self._reply(request, wire.refusal(message, questions.refusal(ruling)))
        gate.latest = request.ruling = ruling
        gate.redacts = gate.redacts or "results" in ruling.redacts
        given = message["params"].get("arguments")
        if "arguments" not in ruling.redacts or (sent := holding.outgoing(ruling, given)) == given:
            return ToServer(data, request)
        gate.tell(f"Fence took a secret out of the arguments of {ruling.action.subject}.")
        pairs = zip(arguments.strings(given), arguments.strings(sent), strict=True)
        replaced = {old: new for (_, old), (_, new) in pairs if old != new}
        return ToServer(wire.encode({**message, "params": message["params"] | {"arguments": sent}}), request, replaced)


def _is_repeat_of(message: Message, call: ToolCall, question: OpenQuestion) -> bool:
    is_same_call = action_digest(call.actions) == action_digest([question.ruling.action])
    return is_same_call and message["method"] == question.request["method"]
