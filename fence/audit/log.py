"""Appends to the log. Any number of processes may, and any of them may die at any point."""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import Any, NamedTuple

from fence.audit import chain
from fence.audit.chain import Link, Signer
from fence.errors import FenceError
from fence.system import locks
from fence.system.portable import open, os

LONGEST_LINE = 2_000_000
SECONDS_FOR_THE_LOCK = 5
_BYTES_SEARCHED_FOR_A_REPEAT = 32_000
_BYTES_IN_A_USUAL_RECORD = 2000
_WIDENING = 8
"""How many times more is read when the end of a file holds no whole record."""


def locked(path: str, *, shared: bool = False, seconds: float = SECONDS_FOR_THE_LOCK) -> AbstractContextManager[None]:
    """The lock is on the folder, which unlike the log outlasts a rotation."""
    return locks.locked(os.path.dirname(os.path.abspath(path)), shared=shared, seconds=seconds)


class _Tail(NamedTuple):
    """The end of one of the log's files."""

    file_size: int
    data: bytes
    last: Link | None
    """The last whole record."""
    torn: bytes
    """What follows the last whole record."""

    @property
    def ends_mid_line(self) -> bool:
        return bool(self.data) and not self.data.endswith(b"\n")

    @property
    def is_from_another_kind_of_file(self) -> bool:
        if self.last is not None or self.file_size == 0:
            return False
        first_line = self.data.partition(b"\n")[0]
        return not chain.could_be_torn(first_line)


_NO_FILE = _Tail(file_size=0, data=b"", last=None, torn=b"")


def _read_tail(path: str, longest: int = LONGEST_LINE, length: int = _BYTES_SEARCHED_FOR_A_REPEAT) -> _Tail:
    """Reads the last `length` bytes, and more if those hold no whole record."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        return _NO_FILE
    try:
        size = os.lseek(descriptor, 0, os.SEEK_END)
        data = os.pread(descriptor, length, max(size - length, 0))
    finally:
        os.close(descriptor)

    end = len(data)
    while end > 0:
        start = data.rfind(b"\n", 0, end) + 1
        if start == 0 and size > length:
            break  # This line may start before what was read.
        if link := chain.link_of(data[start:end]):
            return _Tail(size, data, last=link, torn=data[end + 1 :])
        end = start - 1

    if length < min(size, longest):
        return _read_tail(path, longest, length * _WIDENING)
    return _Tail(size, data, last=None, torn=data)


def _is_repeat(fields: dict[str, Any], records: bytes) -> bool:
    """A second attempt that decided otherwise is no repeat: its reply is the one that the agent got."""
    request = fields.get("request")
    if not request:
        return False
    position = records.rfind(f'"request":"{request}"'.encode())
    if position == -1:
        return False
    earlier_attempt = records[position:].partition(b"\n")[0]
    return f'"decision":"{fields.get("decision")}","rule"'.encode() in earlier_attempt


class Log(NamedTuple):
    path: str
    most_bytes: float = 50e6
    """The size at which the file is rotated."""
    keep: int = 5
    """How many rotated files are kept."""
    sign: Signer | None = None
    longest_line: int = LONGEST_LINE

    def append(
        self, fields: dict[str, Any], *, may_repeat: bool = True, seconds: float = SECONDS_FOR_THE_LOCK
    ) -> bytes | None:
        """Returns the line; None if this request is already on record. `seconds` bounds the wait for the lock."""
        length = _BYTES_SEARCHED_FOR_A_REPEAT if may_repeat else _BYTES_IN_A_USUAL_RECORD
        with locked(self.path, seconds=seconds):
            tail = _read_tail(self.path, self.longest_line, length)
            if may_repeat and _is_repeat(fields, tail.data):
                return None
            if tail.is_from_another_kind_of_file:
                raise FenceError(f"{self.path} is not an audit log of Fence's, so nothing was added to it")
            return self._append_after(tail, fields)

    def _append_after(self, tail: _Tail, fields: dict[str, Any]) -> bytes:
        previous = tail.last or self._last_rotated_record()
        if self._should_rotate(tail):
            self._rotate()
            tail = _NO_FILE
        is_first_in_its_file = tail.last is None

        record = dict(fields)
        if tail.torn:
            record["torn"] = hashlib.sha256(tail.torn.removesuffix(b"\n")).hexdigest()
        if is_first_in_its_file:
            record["oldest"] = self._oldest_kept_record(previous)
        line = chain.seal(record, previous, self.sign)
        self._write(line, tail)

        # Old files may go only once a record says which is the oldest that stays.
        if is_first_in_its_file:
            expired, _kept = self._expired_and_kept_files()
            for path in expired:
                os.unlink(path)
        return line

    def _should_rotate(self, tail: _Tail) -> bool:
        ends_with_a_whole_record = tail.data.endswith(b"\n") and not tail.torn
        return tail.file_size >= self.most_bytes and ends_with_a_whole_record

    def _rotate(self) -> None:
        for path in chain.files_of(self.path):
            if path == self.path:
                os.rename(path, f"{self.path}.1")
            else:
                number = int(path.removeprefix(f"{self.path}."))
                os.rename(path, f"{self.path}.{number + 1}")

    def _last_rotated_record(self) -> Link:
        rotated = chain.rotated_files(self.path)
        if not rotated:
            return Link()
        return _read_tail(rotated[-1]).last or Link()

    def _expired_and_kept_files(self) -> tuple[list[str], list[str]]:
        rotated = chain.rotated_files(self.path)
        too_many = max(len(rotated) - self.keep, 0)
        return rotated[:too_many], rotated[too_many:]

    def _oldest_kept_record(self, previous: Link) -> int:
        """Its number is noted, so that the loss of a whole file shows."""
        _expired, kept = self._expired_and_kept_files()
        for path in kept:
            with open(path, "rb") as file:
                for line in file:
                    if link := chain.link_of(line.rstrip(b"\n")):
                        return link.seq
        return previous.seq + 1

    def _write(self, line: bytes, tail: _Tail) -> None:
        """A write that fails is taken back."""
        unwritten = line
        if tail.ends_mid_line:
            unwritten = b"\n" + line
        descriptor = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            while unwritten:
                written = os.write(descriptor, unwritten)
                unwritten = unwritten[written:]
        except OSError:
            with suppress(OSError):
                os.ftruncate(descriptor, tail.file_size)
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
        for file, bytes_left in zip(files, sizes, strict=True):
            number = 0
            while line := file.readline(min(bytes_left, longest)):
                bytes_left -= len(line)
                number += 1
                yield file.name, number, line
