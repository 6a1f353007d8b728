"""What becomes of a message from the server: tools are hidden, secrets redacted, and data remembered."""

import json
import time
from typing import Any

from fence.enforce import after
from fence.enforce.after_a_call import ResultForm
from fence.enforce.terms import Approval, Ruling, ToolCall
from fence.errors import FenceError, cause_of
from fence.mcp import content, wire
from fence.mcp.gate import Gate, Round, identity_of, slimmed
from fence.mcp.own_listing import is_own_id
from fence.mcp.requests import Requests
from fence.mcp.watching import Page
from fence.mcp.wire import Malformed, Message
from fence.text.redaction import scrub

_SECONDS_FOR_A_ROUND = 3600
_RESULT = ResultForm(content.with_each_text, content.texts)
# It is put to the person, so the model learns nothing from it.
_REQUEST_FOR_INPUT = ResultForm(content.with_each_text, lambda _: ())


def round_key(call: ToolCall, state: object) -> str:
    """Ties a repeated call to the request for input that came before it."""
    return f"{identity_of(call)} {hash(json.dumps(state))}"


class Answers:
    def __init__(self, gate: Gate, requests: Requests) -> None:
        self.gate = gate
        self.requests = requests

    @property
    def _changes_results(self) -> bool:
        return self.gate.redacts or self.gate.enforcer.terms.masks

    def scrubbed(self, data: bytes) -> bytes:
        """Redacts what is not a message, such as an error page."""
        if not (self._changes_results and self.gate.latest):
            return data
        text = data.decode(errors="replace")
        clean = scrub(text, self.gate.latest.secrets)
        if clean == text:
            return data
        return clean.encode()

    def treat(self, data: bytes) -> bytes | None:
        """What the client gets; None if this is not a message, and nothing if it was for Fence."""
        is_strict_json = True
        try:
            message = wire.decode(data)
        except Malformed:
            is_strict_json = False
            message = _decoded_leniently(data)
        if not isinstance(message, dict):
            return None
        if "method" not in message and is_own_id(message.get("id")):
            self._take_own_listing(message)
            return b""
        try:
            treated = self._treated(message)
        except Exception as error:
            return self._report_failure(message, error)
        # The client might read a repeated key otherwise, and find there what was not redacted or held back.
        if not is_strict_json and (self._changes_results or self.gate.watch.watched.holds):
            return wire.encode(treated)
        if treated is message or treated == message:
            return data
        return wire.encode(treated)

    def _take_own_listing(self, message: Message) -> None:
        listing = self.gate.own_listings.pop(message["id"])
        if listing is None:
            return
        result = wire.part(message, "result")
        if not isinstance(result.get("tools"), list):
            listing.fail("it answered with no list")
            return
        try:
            self.gate.visible(_page_in(result, is_first=listing.is_at_the_first_page))
        except Exception as error:
            listing.fail(cause_of(error))
        else:
            listing.take(result)

    def _report_failure(self, message: Message, error: Exception) -> bytes | None:
        """Tells the person, and returns an error for the client if it waits for this message."""
        detail = str(error) if isinstance(error, FenceError) else repr(error)
        cause = f"Fence failed: {detail}."
        self.gate.tell(cause)
        if "method" in message or not wire.is_id(message.get("id")):
            return None
        return wire.encode(wire.error(message["id"], wire.INTERNAL, cause))

    def _treated(self, message: Message) -> Message:
        if self.gate.watch.watched.holds:
            message = _without_second_meanings(message)
        if "method" in message:
            return self._request_or_notification(message)
        return self._response(message)

    def _request_or_notification(self, message: Message) -> Message:
        if message["method"] == "roots/list" and wire.is_id(message.get("id")):
            self.gate.asked_for_roots.put(message["id"], True)
        elif message["method"] == "notifications/tools/list_changed":
            self.gate.forget_tools()
        return self._as_part_of_latest_result(message)

    def _response(self, message: Message) -> Message:
        request = self.requests.answered(message.get("id"))
        if request is None:
            return self._as_part_of_latest_result(self._without_hidden_tools(message))
        if request.ruling is not None:
            treated = self._as_result_of(message, request.ruling)
            self._expect_follow_ups(wire.part(message, "result"), request.ruling)
            return treated
        if request.method == "tools/list":
            return self._without_hidden_tools(message, is_first_page=request.is_first_page)
        if request.method == "initialize":
            capabilities = wire.part(wire.part(message, "result"), "capabilities")
            self.gate.announces_changes = wire.part(capabilities, "tools").get("listChanged") is True
        if request.method.startswith("tasks/"):
            return self._as_part_of_latest_result(message)
        return message

    def _expect_follow_ups(self, result: Message, ruling: Ruling) -> None:
        """The client will ask about a task that the call started, and repeat a call that needs more input."""
        task_id = wire.part(result, "task").get("taskId") or result.get("taskId")
        if task_id:
            self.gate.tasks.put(str(task_id), slimmed(ruling))
        if _wants_input(result):
            answer = None
            if ruling.approval:
                answer = ruling.answer(Approval.GRANTED)
            deadline = time.monotonic() + _SECONDS_FOR_A_ROUND
            this_round = Round(answer, deadline, ruling.action.cwd, ruling.action.started_in)
            self.gate.rounds.put(round_key(ruling.call, result.get("requestState")), this_round)

    def _without_hidden_tools(self, message: Message, *, is_first_page: bool = False) -> Message:
        result = wire.part(message, "result")
        tools = result.get("tools")
        if not isinstance(tools, list):
            return message
        visible = self.gate.visible(_page_in(result, is_first=is_first_page))
        if visible == tools:
            return message
        shortened = {**result, "tools": visible}
        if "resultType" in result:
            shortened["cacheScope"] = "private"
        # A tool may be released at any moment.
        if "ttlMs" in result and self.gate.watch.watched.holds:
            shortened["ttlMs"] = 0
        return {**message, "result": shortened}

    def _as_part_of_latest_result(self, message: Message) -> Message:
        """For a message that cannot be tied to a call."""
        latest = self.gate.latest
        if latest is None:
            return message
        redacts = frozenset({"results"}) if self.gate.redacts else frozenset()
        return self._as_result_of(message, latest._replace(redacts=redacts, owed=None, observed_in=()))

    def _as_result_of(self, message: Message, ruling: Ruling) -> Message:
        parts = {key: part for key, part in message.items() if key not in ("jsonrpc", "id", "method")}
        form = _REQUEST_FOR_INPUT if _wants_input(wire.part(message, "result")) else _RESULT
        outcome = after(self.gate.enforcer, ruling, parts, form)
        if outcome.notice:
            self.gate.tell(outcome.notice)
        if outcome.context:
            return _with_a_note({**message, **outcome.result}, outcome.context)
        if outcome.result is parts:
            return message
        return {**message, **outcome.result}


def _page_in(result: Message, *, is_first: bool) -> Page:
    return Page(result["tools"], is_first, is_last=not isinstance(result.get("nextCursor"), str))


def _without_second_meanings(message: Message) -> Message:
    """A client may match keys in any case, or take a request for a response, and find tools that Fence did not."""
    message = _without_lookalikes(_without_lookalikes(message, "id"), "result")
    if "result" not in message:
        return message
    if "method" in message:
        return {key: value for key, value in message.items() if key != "result"}
    if isinstance(message["result"], dict):
        return {**message, "result": _without_lookalikes(message["result"], "tools")}
    return message


def _without_lookalikes(members: Message, name: str) -> Message:
    return {key: value for key, value in members.items() if key == name or key.casefold() != name}


def _with_a_note(message: Message, note: str) -> Message:
    """The note comes after the server's own content, or after the text of its error."""
    result = wire.part(message, "result")
    error = wire.part(message, "error")
    if isinstance(result.get("content"), list):
        return {**message, "result": {**result, "content": [*result["content"], {"type": "text", "text": note}]}}
    if isinstance(error.get("message"), str):
        return {**message, "error": {**error, "message": f"{error['message']}\n{note}"}}
    return message


def _wants_input(result: Message) -> bool:
    return result.get("resultType") == "input_required"


def _decoded_leniently(data: bytes) -> Any:
    try:
        return json.loads(data.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None
