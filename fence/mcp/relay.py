"""Decides what becomes of each message from a client. The transports only carry bytes."""

import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from fence.calls import arguments
from fence.enforce import before, holding
from fence.enforce.terms import Approval, Ruling, ToolCall
from fence.mcp import asking, wire
from fence.mcp.answers import Answers, round_key
from fence.mcp.asking import OpenQuestion
from fence.mcp.gate import GATED, Gate, identity_of, roots_in
from fence.mcp.own_listing import OwnListing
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


Step = ToServer | ToClient | None
"""What a transport is to do with a message. None drops it."""


class Hold(NamedTuple):
    """Send `prompt`, if there is one, to the client, and call `Relay.wait` on a thread of its own."""

    request: Open
    question: OpenQuestion
    prompt: Message | None


class ListFirst(NamedTuple):
    """Send the server each of `Relay.requests_of`, wait for its answer, and then call `Relay.after_listing`."""

    request: Open
    message: Message
    data: bytes
    listing: OwnListing


class Relay:
    """Serves one client, among whose requests each id is unique."""

    def __init__(self, gate: Gate) -> None:
        self.gate = gate
        self.requests = Requests()
        self.answers = Answers(gate, self.requests)

    def from_client(self, message: Message, data: bytes, request: Open | None) -> Step | Hold | ListFirst:
        """`request` comes from `Requests.claim`. Raises Malformed."""
        method = message.get("method")
        if method is None:
            return self._response(message, data)
        try:
            if method not in GATED and method.strip().casefold() in GATED:
                raise Malformed(wire.NO_METHOD, "its method is misspelled", message.get("id"))
            if request is None:
                return self._notification(message, data)
            if method in GATED:
                return self._gated(message, data, request)
            return self._ungated(message, data, request)
        except Malformed:
            if request:
                self.requests.close(request)
            raise

    def _response(self, message: Message, data: bytes) -> ToServer | None:
        answered_id = message.get("id")
        if asking.is_token(answered_id):
            if question := self.gate.questions.get(str(answered_id)):
                question.settle(asking.approval_in(message.get("result")))
            return None
        if wire.is_id(answered_id) and self.gate.asked_for_roots.pop(message["id"]):
            self.gate.note_roots(message.get("result"))
        return ToServer(data)

    def _notification(self, message: Message, data: bytes) -> ToServer | None:
        # A call without an id would reach the server unjudged.
        if message["method"] in GATED:
            return None
        params = wire.part(message, "params")
        if message["method"] == "notifications/cancelled" and wire.is_id(params.get("requestId")):
            if self.requests.stop_if_unsent(params["requestId"]):
                return None
            self.requests.abandon(params["requestId"])
        return ToServer(data)

    def _ungated(self, message: Message, data: bytes, request: Open) -> ToServer:
        params = wire.part(message, "params")
        if message["method"] == "initialize":
            self.gate.can_elicit = asking.has_forms(wire.part(params, "capabilities"))
        elif message["method"] == "tools/list":
            request.is_first_page = params.get("cursor") is None
        elif message["method"].startswith("tasks/"):
            request.ruling = self.gate.tasks.get(str(params.get("taskId")))
        return ToServer(data, request)

    def _gated(self, message: Message, data: bytes, request: Open) -> Step | Hold | ListFirst:
        call = self.gate.call_in(message)
        state = message["params"].get("requestState")
        if asking.is_token(state):
            question = self.gate.questions.get(state)
            if question and _is_repeat_of(message, call, question):
                return self._answered(message, request, question)
            if refusal := self.gate.expired.pop(state):
                return self._refuse(request, message, refusal)
            message = asking.without_our_question(message)
            data = wire.encode(message)
        if message["method"] == "tools/call" and self.gate.watch.must_list_before(call.action.subject):
            return ListFirst(request, message, data, OwnListing(message))
        return self._judged(message, data, request, self._with_earlier_round(message, call))

    def requests_of(self, step: ListFirst) -> Iterator[Message]:
        """One for each page. There is none if the tool has been listed while the call waited."""
        listing = step.listing
        if not self.gate.watch.must_list_before(listing.tool):
            listing.skip()
        while request := listing.next_request():
            self.gate.own_listings.put(request["id"], listing)
            yield request
            if self.gate.own_listings.pop(request["id"]):
                listing.fail("it did not answer the request for its tools")

    def after_listing(self, step: ListFirst) -> Step | Hold:
        request, message, data, listing = step
        call = self._with_earlier_round(message, self.gate.call_in(message))
        objections = listing.objections or self.gate.watch.objections(listing.tool)
        return self._judged(message, data, request, replace(call, objections=objections))

    def _with_earlier_round(self, message: Message, call: ToolCall) -> ToolCall:
        """A call that is repeated with the input that the server wanted is not counted or asked about twice."""
        params = message["params"]
        is_repeated = params.get("requestState") or params.get("inputResponses")
        if not (is_repeated and wire.is_modern(message)):
            return call
        earlier = self.gate.rounds.pop(round_key(call, params.get("requestState")))
        if earlier is None or time.monotonic() >= earlier.deadline:
            return call
        # A yes that was given before the roots were known was about other files.
        if roots_in(message) and earlier.cwd != call.action.cwd:
            return replace(call, is_counted=True)
        # Another client's roots may have come between two rounds.
        action = replace(call.action, cwd=earlier.cwd, started_in=earlier.started_in)
        return replace(call, actions=[action], is_counted=True, answer=earlier.answer)

    def _judged(self, message: Message, data: bytes, request: Open, call: ToolCall) -> Step | Hold:
        has_forms = self._client_has_forms(message)

        def can_ask() -> bool:
            return len(self.gate.questions) < _MOST_QUESTIONS and (has_forms or terminal.is_free())

        ruling = before(self.gate.enforcer, replace(call, can_ask_now=can_ask))
        if not ruling.waits:
            return self._carried_out(message, data, request, ruling)
        question = OpenQuestion(message, data, ruling)
        self.gate.questions[question.token] = question
        if has_forms and wire.is_modern(message):
            threading.Thread(target=self._expire, args=[question], daemon=True).start()
            return self._reply(request, question.as_result)
        self.requests.hold(request, question)
        if has_forms and not request.is_cancelled:
            return Hold(request, question, prompt=question.as_request)
        return Hold(request, question, prompt=None)

    def _client_has_forms(self, message: Message) -> bool:
        if wire.is_modern(message):
            return asking.has_forms(wire.part(message["params"]["_meta"], wire.CAPABILITIES_KEY))
        return self.gate.can_elicit

    def _answered(self, message: Message, request: Open, question: OpenQuestion) -> Step:
        """A modern client repeats the call with the answer. What runs is the call that was shown."""
        params = message["params"]
        reply = wire.part(params, "inputResponses").get(asking.KEY)
        if not question.settle(asking.approval_in(reply)):
            return self._refuse(request, message, "The question is no longer open, so this did not run.")
        shown_params = dict(question.request["params"])
        if "_meta" in params:
            shown_params["_meta"] = params["_meta"]
        shown = {**question.request, "id": request.id, "params": shown_params}
        return self._carried_out(shown, wire.encode(shown), request, self._final_ruling(question))

    def _expire(self, question: OpenQuestion) -> None:
        """Closes a question that a modern client does not come back to."""
        question.settled.wait(self.gate.enforcer.terms.approval_timeout)
        has_timed_out = question.settle(Approval.TIMED_OUT)
        if has_timed_out or question.approval is Approval.CANCELLED:
            self.gate.expired.put(question.token, questions.refusal(self._final_ruling(question)))

    def wait(self, hold: Hold) -> tuple[Message | None, Step]:
        """Blocks for the answer. Returns what takes the prompt off the client's screen, and the next step."""
        question = hold.question
        seconds = self.gate.enforcer.terms.approval_timeout
        withdrawal = None
        if hold.prompt:
            question.settled.wait(seconds)
            question.settle(Approval.TIMED_OUT)
            if question.approval in (Approval.TIMED_OUT, Approval.CANCELLED):
                withdrawal = question.withdrawal
        elif not question.settled.is_set():
            question.settle(terminal.ask(questions.question(question.ruling), seconds, question.cancelled))
        step = self._carried_out(question.request, question.data, hold.request, self._final_ruling(question))
        return withdrawal, step

    def _final_ruling(self, question: OpenQuestion) -> Ruling:
        """Hands the call in again with its answer, and closes the question."""
        approval = question.approval or Approval.REFUSED
        if question.cancelled.is_set():
            approval = Approval.CANCELLED
        call = question.ruling.answered(approval)
        # The tool may have changed while the question was open.
        objections = self.gate.watch.objections(call.action.subject)
        try:
            return before(self.gate.enforcer, replace(call, objections=objections))
        finally:
            del self.gate.questions[question.token]

    def _reply(self, request: Open, answer: Message) -> ToClient | None:
        """A request that was cancelled gets none."""
        if self.requests.close(request):
            return ToClient(answer)
        return None

    def _refuse(self, request: Open, message: Message, reason: str) -> ToClient | None:
        return self._reply(request, wire.refusal(message, reason))

    def _carried_out(self, message: Message, data: bytes, request: Open, ruling: Ruling) -> Step:
        if ruling.notice:
            self.gate.tell(ruling.notice)
        if not ruling.runs:
            return self._refuse(request, message, questions.refusal(ruling))
        self.gate.latest = ruling
        request.ruling = ruling
        if "results" in ruling.redacts:
            self.gate.redacts = True
        if "arguments" in ruling.redacts:
            return self._with_arguments_redacted(message, data, request, ruling)
        return ToServer(data, request)

    def _with_arguments_redacted(self, message: Message, data: bytes, request: Open, ruling: Ruling) -> ToServer:
        given = message["params"].get("arguments")
        sent = holding.outgoing(ruling, given)
        if sent == given:
            return ToServer(data, request)
        self.gate.tell(f"Fence took a secret out of the arguments of {ruling.action.subject}.")
        pairs = zip(arguments.strings(given), arguments.strings(sent), strict=True)
        replaced = {old: new for (_, old), (_, new) in pairs if old != new}
        params = {**message["params"], "arguments": sent}
        return ToServer(wire.encode({**message, "params": params}), request, replaced)


def _is_repeat_of(message: Message, call: ToolCall, question: OpenQuestion) -> bool:
    is_same_call = identity_of(call) == identity_of(question.ruling.call)
    return is_same_call and message["method"] == question.request["method"]
