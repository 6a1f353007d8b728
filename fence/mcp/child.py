"""An MCP server as a child process, and the lines that go to and from it."""

import os
import select
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from fence.errors import FenceError

# The Python client waits two seconds before it ends Fence in turn.
_SECONDS_TO_EXIT, _SECONDS_TO_TERMINATE = 1.0, 0.5
_EDGE = 300
_MOST_WAITING = 64_000_000


class Oversized(NamedTuple):
    """A line that is too long to be held whole."""

    start: bytes
    end: bytes


def lines(descriptor: int, most_bytes: int) -> Iterator[bytes | Oversized]:
    """Split on LF alone."""
    pieces: list[bytes] = []
    size = 0

    def line() -> bytes | Oversized:
        whole = b"".join(pieces)
        return whole if size <= most_bytes else Oversized(whole[:_EDGE], whole[-_EDGE:])

    while chunk := _read(descriptor):
        for index, piece in enumerate(chunk.split(b"\n")):
            if index:
                yield line()
                pieces, size = [], 0
            pieces.append(piece)
            if (size := size + len(piece)) > most_bytes:
                del pieces[2:-2]
    if size:
        yield line()


def _read(descriptor: int) -> bytes:
    try:
        return os.read(descriptor, 65536)
    except OSError:
        return b""


class LineWriter:
    """Whole lines, from any thread."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._lock = descriptor, threading.Lock()

    def send(self, line: bytes) -> bool:
        """False if the reader is gone."""
        data = memoryview(line + b"\n")
        with self._lock, suppress(OSError):
            while data:
                data = data[os.write(self._descriptor, data) :]
        return not data


class Outbox:
    """Lines for a server. Sending never blocks, so one that has stopped reading cannot make Fence deaf."""

    def __init__(self, descriptor: int, most_waiting: int) -> None:
        os.set_blocking(descriptor, False)
        self._descriptor, self._most_waiting = descriptor, most_waiting
        self._waiting, self._is_open, self._lock = bytearray(), True, threading.Lock()

    def send(self, line: bytes) -> bool:
        """False if the reader is gone, or too far behind."""
        with self._lock:
            if not self._is_open or len(self._waiting) > self._most_waiting:
                return False
            is_idle = not self._waiting
            self._waiting += line + b"\n"
            if is_idle and not self._write():
                return False
            if is_idle and self._waiting:
                threading.Thread(target=self._drain, daemon=True).start()
            return True

    def _write(self) -> bool:
        try:
            del self._waiting[: os.write(self._descriptor, self._waiting)]
        except BlockingIOError:
            pass
        except OSError:
            self._waiting.clear()
            return False
        return True

    def _drain(self) -> None:
        while True:
            select.select([], [self._descriptor], [])
            with self._lock:
                self._write()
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
        (its_input, to_child), (self.output, its_output) = os.pipe(), os.pipe()
        try:
            # In a session of its own, it can be ended with all that it started, and cannot read the terminal.
            self.process = subprocess.Popen(
                command, stdin=its_input, stdout=its_output, env=env, cwd=cwd, start_new_session=True
            )
        except OSError as error:
            raise FenceError(f"the server {command[0]!r} cannot be started: {error.strerror}") from error
        finally:
            os.close(its_input)
            os.close(its_output)
        self.input = Outbox(to_child, _MOST_WAITING)

    def stop(self, *, gently: bool = True) -> int | None:
        """Returns its exit status, or None if it had to be ended."""
        self.input.close()
        status = self._ended_within(_SECONDS_TO_EXIT if gently else 0)
        self._signal(signal.SIGTERM)
        deadline = time.monotonic() + _SECONDS_TO_TERMINATE
        self._ended_within(_SECONDS_TO_TERMINATE)
        while self._signal(0) and time.monotonic() < deadline:
            time.sleep(0.02)
        self._signal(signal.SIGKILL)
        self.process.wait()
        return status if status is None or status >= 0 else 128 - status

    def _ended_within(self, seconds: float) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self.process.wait(seconds)
        return None

    def _signal(self, number: int) -> bool:
        try:
            os.killpg(self.process.pid, number)
        except (ProcessLookupError, PermissionError):
            return False
        return True
