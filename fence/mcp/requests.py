"""The client's open requests, from the moment that they arrive."""

import threading
from dataclasses import dataclass

from fence.enforce.terms import Ruling
from fence.mcp import wire
from fence.mcp.asking import OpenQuestion
from fence.mcp.gate import Recent, slim
from fence.mcp.wire import Id, Malformed, Message

_MOST_OPEN = 10_000
_LASTING = "subscriptions/listen"


@dataclass(eq=False)
class Open:
    id: Id
    method: str
    ruling: Ruling | None = None
    """The call whose result the answer is."""
    question: OpenQuestion | None = None
    is_sent: bool = False
    is_cancelled: bool = False


class Requests:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        """Hold it from `may_send` until the bytes are queued, so that a cancellation cannot overtake its call."""
        self._open: dict[Id, Open] = {}
        self._abandoned = Recent[Id, Open](1000)

    @property
    def are_waiting(self) -> bool:
        return any(request.method != _LASTING for request in list(self._open.values()))

    def claim(self, message: Message) -> Open | None:
        """None for a notification or a response."""
        if "method" not in message or "id" not in message:
            return None
        request = Open(message["id"], message["method"])
        if len(self._open) >= _MOST_OPEN:
            raise Malformed(wire.INTERNAL, "too many requests are waiting for the server", request.id)
        if self._abandoned.get(request.id) or self._open.setdefault(request.id, request) is not request:
            raise Malformed(wire.BAD_ENVELOPE, "its id is already in use", request.id)
        return request

    def hold(self, request: Open, question: OpenQuestion) -> None:
        with self.lock:
            request.question = question
            if request.is_cancelled:
                question.cancel()

    def may_send(self, request: Open | None) -> bool:
        with self.lock:
            if request:
                request.is_sent, request.question = not request.is_cancelled, None
            return request is None or request.is_sent

    def stop_if_unsent(self, request_id: object) -> bool:
        with self.lock:
            request = self._open.get(request_id) if isinstance(request_id, str | int) else None
            if request is None or request.is_sent:
                return False
            request.is_cancelled = True
            if request.question:
                request.question.cancel()
            return self.close(request)

    def abandon(self, request_id: Id) -> None:
        """Stops waiting for an answer. One that comes late is still redacted."""
        if request := self._open.get(request_id):
            self._abandoned.put(request_id, Open(request_id, request.method, request.ruling and slim(request.ruling)))
            self.close(request)

    def is_open(self, request: Open) -> bool:
        return self._open.get(request.id) is request

    def close(self, request: Open) -> bool:
        """False if it was closed already."""
        with self.lock:
            return self.is_open(request) and self._open.pop(request.id, None) is not None

    def answered(self, request_id: object) -> Open | None:
        if not isinstance(request_id, str | int):
            return None
        request = self._open.get(request_id)
        return request if request and request.is_sent and self.close(request) else self._abandoned.pop(request_id)

    def fail(self, request_id: Id, cause: str) -> Message | None:
        """The error for a request that the server will not answer; None if it is no longer open."""
        if self.stop_if_unsent(request_id):
            return wire.error(request_id, wire.INTERNAL, f"Fence did not run this: {cause}.")
        is_open = (request := self._open.get(request_id)) and self.close(request)
        return wire.no_answer(request_id, cause) if is_open else None

    def fail_all(self, cause: str, *, for_good: bool) -> list[Message]:
        """Unless `for_good`, only those that may have been waiting for one lost answer."""
        failing = [each for each in list(self._open.values()) if for_good or (each.is_sent and each.method != _LASTING)]
        return list(filter(None, (self.fail(request.id, cause) for request in failing)))
