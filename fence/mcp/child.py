"""An MCP server as a child process, and the lines that go to and from it."""

import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from fence.errors import FenceError
from fence.mcp.wire import EDGE_BYTES
from fence.system.portable import os
from fence.system.running import ProcessGroup, WritingEnd

# The Python client waits two seconds before it ends Fence in turn.
_SECONDS_TO_EXIT = 1.0
_MOST_BYTES_WAITING = 64_000_000
_BYTES_PER_READ = 65536


class Oversized(NamedTuple):
    """A line that is too long to be held whole."""

    start: bytes
    end: bytes


def lines(descriptor: int, most_bytes: int) -> Iterator[bytes | Oversized]:
    """Split on LF alone."""
    line = _GrowingLine(most_bytes)
    while chunk := _read(descriptor):
        *ends_of_lines, start_of_next = chunk.split(b"\n")
        for piece in ends_of_lines:
            line.add(piece)
            yield line.finished()
            line = _GrowingLine(most_bytes)
        line.add(start_of_next)
    if line.size:
        yield line.finished()


class _GrowingLine:
    def __init__(self, most_bytes: int) -> None:
        self.size = 0
        self._most_bytes = most_bytes
        self._pieces: list[bytes] = []

    def add(self, piece: bytes) -> None:
        self._pieces.append(piece)
        self.size += len(piece)
        if self.size > self._most_bytes:
            # Only the ends are needed. Two pieces stay at each, since the outer one may be very short.
            del self._pieces[2:-2]

    def finished(self) -> bytes | Oversized:
        data = b"".join(self._pieces)
        if self.size > self._most_bytes:
            return Oversized(data[:EDGE_BYTES], data[-EDGE_BYTES:])
        return data


def _read(descriptor: int) -> bytes:
    try:
        return os.read(descriptor, _BYTES_PER_READ)
    except OSError:
        return b""


class LineWriter:
    """Whole lines, from any thread."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._lock = threading.Lock()

    def send(self, line: bytes) -> bool:
        """False if the reader is gone."""
        data = memoryview(line + b"\n")
        with self._lock, suppress(OSError):
            while data:
                written = os.write(self._descriptor, data)
                data = data[written:]
        return not data


class Outbox:
    """Lines for a server. Sending never blocks, so one that has stopped reading cannot make Fence deaf."""

    def __init__(self, descriptor: int, most_waiting: int) -> None:
        self._pipe = WritingEnd(descriptor)
        self._descriptor = descriptor
        self._most_waiting = most_waiting
        self._waiting = bytearray()
        self._is_open = True
        self._lock = threading.Lock()

    def send(self, line: bytes) -> bool:
        """False if the reader is gone, or too far behind."""
        with self._lock:
            if not self._is_open or len(self._waiting) > self._most_waiting:
                return False
            data = line + b"\n"
            if self._waiting:
                self._waiting += data
                return True
            try:
                self._waiting += data[self._pipe.write_at_once(data) :]
            except OSError:
                return False
            if self._waiting:
                threading.Thread(target=self._drain, daemon=True).start()
            return True

    def _drain(self) -> None:
        """Only this thread takes from what is waiting, and nobody else writes until that is empty."""
        while True:
            with self._lock:
                piece = bytes(self._waiting[:_BYTES_PER_READ])
            try:
                written = self._pipe.wait_and_write(piece)
            except OSError:
                written = None  # The reader is gone, so all of it goes.
            with self._lock:
                del self._waiting[:written]
                if not self._waiting:
                    if not self._is_open:
                        os.close(self._descriptor)
                    return

    def close(self) -> None:
        """What is waiting is still sent."""
        with self._lock:
            if self._is_open and not self._waiting:
                os.close(self._descriptor)
            self._is_open = False


class Child:
    def __init__(self, command: Sequence[str], env: Mapping[str, str] | None = None, cwd: str | None = None) -> None:
        its_input, to_child = os.pipe()
        self.output, its_output = os.pipe()
        try:
            self._group = ProcessGroup(command, its_input, its_output, env, cwd)
        except OSError as error:
            raise FenceError(f"the server {command[0]!r} cannot be started: {error.strerror}") from error
        finally:
            os.close(its_input)
            os.close(its_output)
        self.process = self._group.leader
        self.input = Outbox(to_child, _MOST_BYTES_WAITING)

    def stop(self, *, gently: bool = True) -> int | None:
        """Returns its exit status as a shell would give it, or None if it had to be ended."""
        self.input.close()
        status = self._ended_within(_SECONDS_TO_EXIT if gently else 0)
        self._group.end()
        if status is not None and status < 0:
            signal_number = -status
            return 128 + signal_number
        return status

    def _ended_within(self, seconds: float) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self.process.wait(seconds)
        return None
