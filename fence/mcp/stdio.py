"""The stdio proxy. One thread reads each side, and each call that waits for the person has its own."""

import gc
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence

from fence.enforce.after_a_call import write_owed_record
from fence.mcp import wire
from fence.mcp.child import Child, LineWriter, Oversized, lines
from fence.mcp.gate import Gate
from fence.mcp.relay import Hold, Relay, ToClient, ToServer
from fence.mcp.wire import Malformed, Message

_SECONDS_FOR_LAST_ANSWERS = 5
_CLIENT_LEFT, _SERVER_ENDED = -1, -2


class Proxy:
    def __init__(self, gate: Gate, command: Sequence[str], most_bytes: int) -> None:
        self.gate, self.relay, self.most_bytes = gate, Relay(gate), most_bytes
        self.child, self.client = Child(command), LineWriter(sys.stdout.fileno())
        self._ends = queue.SimpleQueue[int]()

    def run(self) -> int:
        """Returns the exit status."""
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda number, _: self._ends.put(number))
        # What is loaded by now stays, and a full collection would stall a call to look at it.
        gc.freeze()
        self._start(self._read_client, _CLIENT_LEFT)
        reader = self._start(self._read_server, _SERVER_ENDED)
        self._start(self.child.process.wait, _SERVER_ENDED)
        end = self._ends.get()
        if end == _CLIENT_LEFT:
            self.gate.close()
            self.child.input.close()
            deadline = time.monotonic() + _SECONDS_FOR_LAST_ANSWERS
            while self.relay.requests.are_waiting and self._ends.empty() and time.monotonic() < deadline:
                time.sleep(0.01)
        status = self.child.stop(gently=end < 0)
        reader.join(0.5)
        cause = "the server was stopped" if status is None else f"the server exited with status {status}"
        for error in self.relay.requests.fail_all(cause, for_good=True):
            self._reply(error)
        self.gate.close()
        if self.gate.latest:
            write_owed_record(self.gate.enforcer, self.gate.latest)
        if end == _SERVER_ENDED and status != 0:
            self.gate.tell(f"fence: {cause}")
        return 128 + end if end > 0 else status if status is not None else int(end == _SERVER_ENDED)

    def _start(self, work: Callable[[], object], end: int) -> threading.Thread:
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
            raise wire.too_large(line.start, line.end, self.most_bytes)
        if not line.strip():
            return
        message = wire.from_client(line)
        # Legal as JSON white space, but a server that reads universal newlines would see several messages.
        if b"\r" in line[:-1]:
            raise Malformed(wire.BAD_ENVELOPE, "it holds a carriage return", wire.id_of_request(message))
        step = self.relay.from_client(message, line, self.relay.requests.claim(message))
        if isinstance(step, Hold):
            if step.prompt:
                self._reply(step.prompt)
            threading.Thread(target=self._wait, args=[step], daemon=True).start()
        else:
            self._take(step)

    def _wait(self, hold: Hold) -> None:
        withdrawal, step = self.relay.wait(hold)
        if withdrawal:
            self._reply(withdrawal)
        self._take(step)

    def _take(self, step: ToServer | ToClient | None) -> None:
        if isinstance(step, ToClient):
            self._reply(step.message)
        elif step:
            requests, request = self.relay.requests, step.request
            with requests.lock:
                is_lost = requests.may_send(request) and not self.child.input.send(step.data)
            if request and request.ruling:
                write_owed_record(self.gate.enforcer, request.ruling)
            if request and is_lost:
                self._reply(requests.fail(request.id, "the server no longer reads its input"))

    def _reply(self, message: Message | None) -> None:
        if message:
            self.client.send(wire.encode(message))

    def _read_server(self) -> None:
        for line in lines(self.child.output, self.most_bytes):
            if isinstance(line, Oversized):
                cause = wire.too_much_from_the_server(self.most_bytes)
                known = wire.id_at_the_edges(line.start, line.end)
                requests = self.relay.requests
                for error in (
                    requests.fail_all(cause, for_good=False) if known is None else [requests.fail(known, cause)]
                ):
                    self._reply(error)
            elif passed := self.relay.answers.treat(line):
                if not self.client.send(passed):
                    self._ends.put(_CLIENT_LEFT)
            elif line.strip():
                self.gate.tell(f"fence: not a message, from the server: {line[:500].decode(errors='replace')}")
