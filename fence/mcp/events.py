"""Server-sent events, passed on one at a time and changed only in their data."""

import codecs
import re
from collections.abc import AsyncIterator, Iterator
from typing import NamedTuple

_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\n|\r)")


class TooLarge(Exception):
    pass


class Event(NamedTuple):
    lines: list[bytes]
    """As they came, with their endings and the blank one that closes them."""

    @staticmethod
    def of(data: bytes) -> bytes:
        return b"event: message\n" + _data_lines(data) + b"\n"

    def _values(self, field: bytes) -> list[bytes]:
        return [value for name, value in map(_field, self.lines) if name == field]

    @property
    def data(self) -> bytes:
        return b"\n".join(self._values(b"data"))

    @property
    def has_id(self) -> bool:
        return any(self._values(b"id"))

    def with_data(self, data: bytes) -> bytes:
        if data == self.data:
            return b"".join(self.lines)
        *fields, _closing_line = self.lines
        others = [line for line in fields if _field(line).name != b"data"]
        return b"".join(others) + _data_lines(data) + b"\n"


class _Field(NamedTuple):
    name: bytes
    value: bytes


def _field(line: bytes) -> _Field:
    name, _, value = line.rstrip(b"\r\n").partition(b":")
    return _Field(name, value.removeprefix(b" "))


def _data_lines(data: bytes) -> bytes:
    return b"".join(b"data: " + line + b"\n" for line in data.splitlines())


async def read(chunks: AsyncIterator[bytes], most_bytes: int) -> AsyncIterator[Event]:
    """Raises TooLarge once one event has more than `most_bytes`."""
    parser = _Parser(most_bytes)
    async for chunk in chunks:
        for event in parser.feed(chunk):
            yield event


class _Parser:
    """Holds the event that is under way, since a chunk may end anywhere."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._size = 0
        self._lines: list[bytes] = []
        self._unfinished_line: list[bytes] = []
        self._is_first_chunk = True
        self._follows_a_return = False

    def feed(self, chunk: bytes) -> Iterator[Event]:
        chunk = self._without_lead_in(chunk)
        end_of_lines = max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1
        for piece in _LINE.findall(chunk, 0, end_of_lines):
            self._add(piece)
            self._finish_line()
            if self._is_event_complete():
                yield Event(self._lines)
                self._lines = []
                self._size = 0
        self._add(chunk[end_of_lines:])

    def _without_lead_in(self, chunk: bytes) -> bytes:
        """Drops a byte order mark, or the second half of a CRLF that was cut in two."""
        if self._is_first_chunk:
            chunk = chunk.removeprefix(codecs.BOM_UTF8)
        elif self._follows_a_return:
            chunk = chunk.removeprefix(b"\n")
        self._is_first_chunk = False
        self._follows_a_return = chunk.endswith(b"\r")
        return chunk

    def _add(self, piece: bytes) -> None:
        self._unfinished_line.append(piece)
        self._size += len(piece)
        if self._size > self._most_bytes:
            raise TooLarge

    def _finish_line(self) -> None:
        line = b"".join(self._unfinished_line)
        self._unfinished_line = []
        # A bare CR would leave a client waiting to see whether an LF follows.
        if line.endswith(b"\r"):
            line += b"\n"
        self._lines.append(line)

    def _is_event_complete(self) -> bool:
        last = self._lines[-1]
        is_blank = not last.strip(b"\r\n")
        # A comment alone keeps the connection alive, and must not wait for an event.
        is_lone_comment = len(self._lines) == 1 and last.startswith(b":")
        return is_blank or is_lone_comment
