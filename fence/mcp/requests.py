"""The client's open requests, from the moment that they arrive."""

import threading
from dataclasses import dataclass

from fence.enforce.terms import Ruling
from fence.mcp import wire
from fence.mcp.asking import OpenQuestion
from fence.mcp.gate import slimmed
from fence.mcp.recent import Recent
from fence.mcp.wire import Id, Malformed, Message

_MOST_OPEN = 10_000
_MOST_ABANDONED = 1000


@dataclass(eq=False)
class Open:
    id: Id
    method: str
    ruling: Ruling | None = None
    """The call whose result the answer is."""
    question: OpenQuestion | None = None
    is_first_page: bool = False
    is_sent: bool = False
    is_cancelled: bool = False

    @property
    def expects_an_answer(self) -> bool:
        """A subscription stays open for as long as the client listens."""
        return self.method != "subscriptions/listen"


class Requests:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        """Hold it from `may_send` until the bytes are queued, so that a cancellation cannot overtake its call."""
        self._open: dict[Id, Open] = {}
        self._abandoned = Recent[Id, Open](_MOST_ABANDONED)

    @property
    def are_waiting(self) -> bool:
        return any(request.expects_an_answer for request in list(self._open.values()))

    def claim(self, message: Message) -> Open | None:
        """None for a notification or a response."""
        if "method" not in message or "id" not in message:
            return None
        request = Open(message["id"], message["method"])
        if len(self._open) >= _MOST_OPEN:
            raise Malformed(wire.INTERNAL, "too many requests are waiting for the server", request.id)
        # setdefault looks and inserts in one step, so two threads cannot both claim an id.
        if self._abandoned.get(request.id) or self._open.setdefault(request.id, request) is not request:
            raise Malformed(wire.BAD_ENVELOPE, "its id is already in use", request.id)
        return request

    def hold(self, request: Open, question: OpenQuestion) -> None:
        with self.lock:
            request.question = question
            if request.is_cancelled:
                question.cancel()

    def may_send(self, request: Open | None) -> bool:
        """Marks the request as sent, unless it has been cancelled."""
        with self.lock:
            if request is None:
                return True
            request.is_sent = not request.is_cancelled
            request.question = None
            return request.is_sent

    def stop_if_unsent(self, request_id: object) -> bool:
        """Cancels a request that the server has not seen. Returns whether there was one."""
        if not isinstance(request_id, str | int):
            return False
        with self.lock:
            request = self._open.get(request_id)
            if request is None or request.is_sent:
                return False
            request.is_cancelled = True
            if request.question:
                request.question.cancel()
            return self.close(request)

    def abandon(self, request_id: Id) -> None:
        """Stops waiting for an answer. One that comes late is still redacted."""
        request = self._open.get(request_id)
        if request is None:
            return
        remnant = Open(request_id, request.method)
        if request.ruling:
            remnant.ruling = slimmed(request.ruling)
        self._abandoned.put(request_id, remnant)
        self.close(request)

    def is_open(self, request: Open) -> bool:
        return self._open.get(request.id) is request

    def close(self, request: Open) -> bool:
        """False if it was closed already."""
        with self.lock:
            if not self.is_open(request):
                return False
            del self._open[request.id]
            return True

    def answered(self, request_id: object) -> Open | None:
        """Closes and returns the request that an answer from the server belongs to."""
        if not isinstance(request_id, str | int):
            return None
        request = self._open.get(request_id)
        if request and request.is_sent and self.close(request):
            return request
        return self._abandoned.pop(request_id)

    def fail(self, request_id: Id, cause: str) -> Message | None:
        """The error for a request that the server will not answer; None if it is no longer open."""
        if self.stop_if_unsent(request_id):
            return wire.error(request_id, wire.INTERNAL, f"Fence did not run this: {cause}.")
        request = self._open.get(request_id)
        if request and self.close(request):
            return wire.no_answer(request_id, cause)
        return None

    def fail_all(self, cause: str) -> list[Message]:
        return self._fail_each(list(self._open.values()), cause)

    def fail_awaited(self, cause: str) -> list[Message]:
        """For when one answer is lost, and nothing says whose it was."""
        awaited = [request for request in list(self._open.values()) if request.is_sent and request.expects_an_answer]
        return self._fail_each(awaited, cause)

    def _fail_each(self, requests: list[Open], cause: str) -> list[Message]:
        errors = [self.fail(request.id, cause) for request in requests]
        return [error for error in errors if error is not None]
