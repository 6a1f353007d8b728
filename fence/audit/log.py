"""Appends to the log. Any number of processes may, and any of them may die at any point."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import Any, NamedTuple

from fence.audit import chain
from fence.audit.chain import Link, Signer
from fence.errors import FenceError
from fence.system import locks

# How far back a repeat of a request is looked for, and the last record with it.
_TAIL_BYTES = 32_000
_USUAL_RECORD = 2000
LONGEST_LINE = 2_000_000


def locked(path: str, *, shared: bool = False, seconds: float = 5) -> AbstractContextManager[None]:
    """The lock is on the folder, which unlike the log outlasts a rotation."""
    return locks.locked(os.path.dirname(os.path.abspath(path)), shared=shared, seconds=seconds)


class _Tail(NamedTuple):
    size: int
    data: bytes
    last: Link | None
    torn: bytes
    """What follows the last whole record."""


def _tail(path: str, longest: int = LONGEST_LINE, length: int = _TAIL_BYTES) -> _Tail:
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        return _Tail(0, b"", None, b"")
    try:
        size = os.lseek(descriptor, 0, os.SEEK_END)
        data = os.pread(descriptor, length, max(size - length, 0))
    finally:
        os.close(descriptor)
    end = len(data)
    while end > 0:
        start = data.rfind(b"\n", 0, end) + 1
        if (start or size <= length) and (link := chain.link_of(data[start:end])):
            return _Tail(size, data, link, data[end + 1 :])
        end = start - 1
    return _tail(path, longest, length * 8) if length < min(size, longest) else _Tail(size, data, None, data)


def _repeats(records: bytes, fields: dict[str, Any]) -> bool:
    """A second attempt that decided otherwise is no repeat: its reply is the one that the agent got."""
    request = f'"request":"{fields.get("request")}"'.encode()
    if not fields.get("request") or request not in records:
        return False
    last = records[records.rindex(request) :].partition(b"\n")[0]
    return f'"decision":"{fields.get("decision")}","rule"'.encode() in last


class Log(NamedTuple):
    path: str
    most_bytes: float = 50e6
    keep: int = 5
    sign: Signer | None = None
    longest_line: int = LONGEST_LINE

    def append(self, fields: dict[str, Any], *, may_repeat: bool = True, seconds: float = 5) -> bytes | None:
        """Returns the line; None if this request is already on record. `seconds` bounds the wait for the lock."""
        with locked(self.path, seconds=seconds):
            tail = _tail(self.path, self.longest_line, _TAIL_BYTES if may_repeat else _USUAL_RECORD)
            if may_repeat and _repeats(tail.data, fields):
                return None
            if tail.last is None and tail.size and not chain.could_be_torn(tail.data.partition(b"\n")[0]):
                raise FenceError(f"{self.path} is not an audit log of Fence's, so nothing was added to it")
            last, notes = tail.last or self._last_rotated(), dict[str, str]()
            if tail.torn:
                notes["torn"] = hashlib.sha256(tail.torn.removesuffix(b"\n")).hexdigest()
            is_full = tail.size >= self.most_bytes and tail.data.endswith(b"\n") and not tail.torn
            if is_full:
                self._rotate()
            opens_file = is_full or tail.last is None
            line = chain.seal(
                {**fields, **notes, **({"oldest": self._oldest(last)} if opens_file else {})}, last, self.sign
            )
            self._write(
                line if is_full or tail.data[-1:] in (b"", b"\n") else b"\n" + line, 0 if is_full else tail.size
            )
            # Only now that a record says so may the oldest file go.
            for path in chain.files_of(self.path)[: -self.keep - 1] if opens_file else ():
                os.unlink(path)
            return line

    def _last_rotated(self) -> Link:
        rotated = [path for path in chain.files_of(self.path) if path != self.path]
        return (_tail(rotated[-1]).last if rotated else None) or Link()

    def _rotate(self) -> None:
        for path in chain.files_of(self.path):
            os.rename(path, f"{self.path}.{int(path[len(self.path) + 1 :] or 0) + 1}")

    def _oldest(self, last: Link) -> int:
        """The first record that is kept, so that the loss of a whole file shows."""
        rotated = [path for path in chain.files_of(self.path) if path != self.path]
        for path in rotated[len(rotated) - min(self.keep, len(rotated)) :]:
            with open(path, "rb") as file:
                if first := next(filter(None, (chain.link_of(line.rstrip(b"\n")) for line in file)), None):
                    return first.seq
        return last.seq + 1

    def _write(self, data: bytes, size: int) -> None:
        descriptor = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            while data:
                data = data[os.write(descriptor, data) :]
        except OSError:
            with suppress(OSError):
                os.ftruncate(descriptor, size)
            raise
        finally:
            os.close(descriptor)


def lines(path: str, longest: int = LONGEST_LINE) -> Iterator[tuple[str, int, bytes]]:
    """Each line with its file and number, as the log stood at one moment."""
    if not os.path.isdir(os.path.dirname(os.path.abspath(path))):
        raise FenceError(f"there is no audit log at {path}")
    with ExitStack() as stack:
        with locked(path, shared=True):
            files = [stack.enter_context(open(each, "rb")) for each in chain.files_of(path)]
            sizes = [os.fstat(file.fileno()).st_size for file in files]
        if not files:
            raise FenceError(f"there is no audit log at {path}")
        for file, left in zip(files, sizes, strict=True):
            number = 0
            while line := file.readline(min(left, longest)):
                left, number = left - len(line), number + 1
                yield file.name, number, line
