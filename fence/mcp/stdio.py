"""The stdio proxy. One thread reads each side, and each call that waits for the person has its own."""

import gc
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import Enum, auto

from fence.enforce.after_a_call import write_owed_record
from fence.errors import FenceError
from fence.mcp import asking, wire
from fence.mcp.child import Child, LineWriter, Oversized, lines
from fence.mcp.gate import Gate
from fence.mcp.own_listing import SECONDS_FOR_A_PAGE
from fence.mcp.relay import Hold, ListFirst, Relay, Step, ToClient, ToServer
from fence.mcp.wire import Malformed, Message
from fence.system.running import ENDING_SIGNALS

_SECONDS_FOR_LAST_ANSWERS = 5
_SECONDS_FOR_LAST_LINES = 0.5
_SECONDS_BETWEEN_LOOKS = 0.01
_SECONDS_BETWEEN_LOOKS_AT_PINS = 1
_MOST_BYTES_QUOTED = 500
_TOOLS_CHANGED = {"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}


class _SideEnded(Enum):
    CLIENT = auto()
    SERVER = auto()


_End = _SideEnded | int
"""Why the proxy stops: one side has ended, or the signal of this number has come."""


class Proxy:
    def __init__(self, gate: Gate, command: Sequence[str], most_bytes: int) -> None:
        self.gate = gate
        self.relay = Relay(gate)
        self.most_bytes = most_bytes
        self.child = Child(command)
        self.client = LineWriter(sys.stdout.fileno())
        self._ends = queue.SimpleQueue[_End]()
        self._unlisted = queue.Queue[ListFirst]()
        """The calls that wait for the proxy's own listing, in the order in which they came."""

    def run(self) -> int:
        """Returns the exit status."""
        for number in ENDING_SIGNALS:
            signal.signal(number, lambda number, _: self._ends.put(number))
        # What is loaded by now stays, and a full collection would stall a call to look at it.
        gc.freeze()
        self._start(self._read_client, _SideEnded.CLIENT)
        server_reader = self._start(self._read_server, _SideEnded.SERVER)
        self._start(self.child.process.wait, _SideEnded.SERVER)
        if self.gate.watch.watched.holds:
            self._start(self._list_before_calls, _SideEnded.SERVER)
            self._start(self._announce_releases, _SideEnded.SERVER)

        end = self._ends.get()
        if end is _SideEnded.CLIENT:
            self._wait_for_last_answers()
        server_status = self.child.stop(gently=isinstance(end, _SideEnded))
        server_reader.join(_SECONDS_FOR_LAST_LINES)
        self._wind_up(end, server_status)
        return _exit_status(end, server_status)

    def _wait_for_last_answers(self) -> None:
        self._wait_while(lambda: self._unlisted.unfinished_tasks > 0)
        self.gate.close()
        self.child.input.close()
        self._wait_while(lambda: self.relay.requests.are_waiting)

    def _wait_while(self, is_busy: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _SECONDS_FOR_LAST_ANSWERS
        while is_busy() and self._ends.empty() and time.monotonic() < deadline:
            time.sleep(_SECONDS_BETWEEN_LOOKS)

    def _wind_up(self, end: _End, server_status: int | None) -> None:
        """Fails what is still open, and writes what is still to be recorded."""
        cause = "the server was stopped"
        if server_status is not None:
            cause = f"the server exited with status {server_status}"
        for error in self.relay.requests.fail_all(cause):
            self._reply(error)
        self.gate.close()
        if self.gate.latest:
            write_owed_record(self.gate.enforcer, self.gate.latest)
        if end is _SideEnded.SERVER and server_status != 0:
            self.gate.tell(f"fence: {cause}")

    def _start(self, work: Callable[[], object], end: _SideEnded) -> threading.Thread:
        def work_and_say_so() -> None:
            try:
                work()
            finally:
                self._ends.put(end)

        thread = threading.Thread(target=work_and_say_so, daemon=True)
        thread.start()
        return thread

    def _read_client(self) -> None:
        for line in lines(sys.stdin.fileno(), self.most_bytes):
            try:
                self._from_client(line)
            except Malformed as problem:
                self._reply(problem.reply)

    def _from_client(self, line: bytes | Oversized) -> None:
        if isinstance(line, Oversized):
            self._reject_from_client(line)
            return
        if not line.strip():
            return
        message = wire.from_client(line)
        # Legal as JSON white space, but a server that reads universal newlines would see several messages.
        if b"\r" in line.removesuffix(b"\r"):
            raise Malformed(wire.BAD_ENVELOPE, "it holds a carriage return", wire.id_of_request(message))
        step = self.relay.from_client(message, line, self.relay.requests.claim(message))
        if isinstance(step, ListFirst):
            self._unlisted.put(step)
        else:
            self._hold_or_take(step)

    def _list_before_calls(self) -> None:
        """Not on the thread that reads the client, since the server may want its roots before it answers."""
        while True:
            step = self._unlisted.get()
            for request in self.relay.requests_of(step):
                if self.child.input.send(wire.encode(request)):
                    step.listing.answered.wait(SECONDS_FOR_A_PAGE)
            self._hold_or_take(self.relay.after_listing(step))
            self._unlisted.task_done()

    def _announce_releases(self) -> None:
        while True:
            time.sleep(_SECONDS_BETWEEN_LOOKS_AT_PINS)
            # The next listing reports pins that cannot be read.
            with suppress(FenceError):
                if self.gate.announces_changes and self.gate.watch.has_released_a_tool():
                    self._reply(_TOOLS_CHANGED)

    def _hold_or_take(self, step: Step | Hold) -> None:
        if isinstance(step, Hold):
            if step.prompt:
                self._reply(step.prompt)
            threading.Thread(target=self._wait, args=[step], daemon=True).start()
        else:
            self._take(step)

    def _reject_from_client(self, line: Oversized) -> None:
        """The server may be waiting for this as its answer."""
        problem = wire.too_large(line.start, line.end, self.most_bytes)
        self._reply(problem.reply)
        answered_id = wire.id_at_the_edges(line.start, line.end)
        is_an_answer = answered_id is not None and not wire.has_a_method(line.start, line.end)
        if is_an_answer and not asking.is_token(answered_id):
            self.child.input.send(wire.encode(wire.no_answer(answered_id, problem.text)))

    def _wait(self, hold: Hold) -> None:
        withdrawal, step = self.relay.wait(hold)
        if withdrawal:
            self._reply(withdrawal)
        self._take(step)

    def _take(self, step: Step) -> None:
        if isinstance(step, ToClient):
            self._reply(step.message)
        elif isinstance(step, ToServer):
            self._forward(step)

    def _forward(self, step: ToServer) -> None:
        requests = self.relay.requests
        is_lost = False
        with requests.lock:
            if requests.may_send(step.request):
                is_lost = not self.child.input.send(step.data)
        if step.request is None:
            return
        if step.request.ruling:
            write_owed_record(self.gate.enforcer, step.request.ruling)
        if is_lost:
            self._reply(requests.fail(step.request.id, "the server no longer reads its input"))

    def _reply(self, message: Message | None) -> None:
        if message:
            self.client.send(wire.encode(message))

    def _read_server(self) -> None:
        for line in lines(self.child.output, self.most_bytes):
            if isinstance(line, Oversized):
                self._reject_from_server(line)
            elif line.strip():
                self._from_server(line)

    def _from_server(self, line: bytes) -> None:
        treated = self.relay.answers.treat(line)
        if treated is None:
            start = line[:_MOST_BYTES_QUOTED].decode(errors="replace")
            self.gate.tell(f"fence: not a message, from the server: {start}")
        elif treated and not self.client.send(treated):
            self._ends.put(_SideEnded.CLIENT)

    def _reject_from_server(self, line: Oversized) -> None:
        if not wire.has_a_method(line.start, line.end):
            self._fail_for_oversized(line)
            return
        # Each direction has its own ids, so none of the client's requests is concerned.
        problem = wire.too_large(line.start, line.end, self.most_bytes)
        self.gate.tell(f"fence: {wire.too_much_from_the_server(self.most_bytes)}")
        if problem.request_id is not None:
            self.child.input.send(wire.encode(problem.reply))

    def _fail_for_oversized(self, answer: Oversized) -> None:
        cause = wire.too_much_from_the_server(self.most_bytes)
        request_id = wire.id_at_the_edges(answer.start, answer.end)
        if listing := self.gate.own_listings.pop(str(request_id)):
            listing.fail(cause)
            return
        if request_id is not None:
            self._reply(self.relay.requests.fail(request_id, cause))
            return
        for error in self.relay.requests.fail_awaited(cause):
            self._reply(error)


def _exit_status(end: _End, server_status: int | None) -> int:
    if not isinstance(end, _SideEnded):
        return 128 + end
    if server_status is not None:
        return server_status
    if end is _SideEnded.SERVER:
        return 1
    return 0
