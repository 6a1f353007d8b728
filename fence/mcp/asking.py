"""Puts a held call to the person through the client's elicitation, in either revision."""

import threading

from fence.enforce.terms import Approval, Ruling
from fence.mcp import wire
from fence.mcp.wire import Message
from fence.session import questions
from fence.system.portable import os

KEY = "fence-approval"
_FORM = {
    "type": "object",
    "properties": {"approve": {"type": "boolean", "title": "Run it", "default": False}},
    "required": ["approve"],
}


def has_forms(capabilities: Message) -> bool:
    """A client that offers elicitation and names no modes has forms alone."""
    modes = capabilities.get("elicitation")
    return isinstance(modes, dict) and (not modes or "form" in modes)


def is_token(value: object) -> bool:
    return isinstance(value, str) and value.startswith(f"{KEY}-")


def approval_in(reply: object) -> Approval:
    """A dismissed form or an error is no decision, so the refusal then carries a code."""
    if not isinstance(reply, dict):
        return Approval.REFUSED
    action = reply.get("action")
    if action == "accept" and wire.part(reply, "content").get("approve") is True:
        return Approval.GRANTED
    if action in ("accept", "decline"):
        return Approval.DECLINED
    return Approval.REFUSED


def without_our_question(request: Message) -> Message:
    """The request without Fence's token and the answer to Fence, which mean nothing to the server."""
    params = dict(request["params"])
    del params["requestState"]
    responses = {key: response for key, response in wire.part(params, "inputResponses").items() if key != KEY}
    if responses:
        params["inputResponses"] = responses
    else:
        params.pop("inputResponses", None)
    return {**request, "params": params}


class OpenQuestion:
    """A call that waits. Its token cannot be guessed, by the server or by the model."""

    def __init__(self, request: Message, data: bytes, ruling: Ruling) -> None:
        self.request = request
        self.data = data
        self.ruling = ruling
        self.token = f"{KEY}-{os.urandom(16).hex()}"
        self.approval: Approval | None = None
        self.settled = threading.Event()
        self.cancelled = threading.Event()
        self._lock = threading.Lock()

    def settle(self, approval: Approval) -> bool:
        """Only the first answer counts. Returns whether this was it."""
        with self._lock:
            is_first = self.approval is None
            if is_first:
                self.approval = approval
        self.settled.set()
        return is_first

    def cancel(self) -> None:
        self.cancelled.set()
        self.settle(Approval.CANCELLED)

    @property
    def _elicitation(self) -> Message:
        params = {"mode": "form", "message": questions.question(self.ruling), "requestedSchema": _FORM}
        return {"method": "elicitation/create", "params": params}

    @property
    def as_request(self) -> Message:
        """For a legacy client, which answers while its call stays open."""
        return {"jsonrpc": "2.0", "id": self.token, **self._elicitation}

    @property
    def as_result(self) -> Message:
        """For a modern client, which repeats its call with the answer."""
        asking = {"resultType": "input_required", "inputRequests": {KEY: self._elicitation}, "requestState": self.token}
        return wire.result(self.request["id"], asking)

    @property
    def withdrawal(self) -> Message:
        return {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": self.token}}
