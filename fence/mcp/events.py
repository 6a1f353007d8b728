"""Server-sent events, passed on one at a time and changed only in their data."""

import re
from collections.abc import AsyncIterator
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
        parts = (line.rstrip(b"\r\n").partition(b":") for line in self.lines)
        return [value.removeprefix(b" ") for name, _, value in parts if name == field]

    @property
    def data(self) -> bytes:
        return b"\n".join(self._values(b"data"))

    @property
    def has_id(self) -> bool:
        return any(self._values(b"id"))

    def with_data(self, data: bytes) -> bytes:
        if data == self.data:
            return b"".join(self.lines)
        others = (line for line in self.lines[:-1] if line.rstrip(b"\r\n").partition(b":")[0] != b"data")
        return b"".join(others) + _data_lines(data) + b"\n"


def _data_lines(data: bytes) -> bytes:
    return b"".join(b"data: " + line + b"\n" for line in data.splitlines())


async def read(chunks: AsyncIterator[bytes], most_bytes: int) -> AsyncIterator[Event]:
    lines: list[bytes] = []
    partial: list[bytes] = []
    size, after_return, is_first = 0, False, True
    async for chunk in chunks:
        chunk = (
            chunk.removeprefix(b"\xef\xbb\xbf") if is_first else chunk.removeprefix(b"\n") if after_return else chunk
        )
        after_return, is_first = chunk.endswith(b"\r"), False
        whole = max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1
        for line in _LINE.findall(chunk, 0, whole):
            size += len(line)
            line, partial = b"".join([*partial, line]), []
            # A bare CR would leave a client waiting to see whether an LF follows.
            lines.append(line + b"\n" if line.endswith(b"\r") else line)
            if size > most_bytes:
                raise TooLarge
            # A comment alone keeps the connection alive, and must not wait for an event.
            if not line.strip(b"\r\n") or (len(lines) == 1 and line.startswith(b":")):
                yield Event(lines)
                lines, size = [], 0
        partial.append(chunk[whole:])
        if (size := size + len(chunk) - whole) > most_bytes:
            raise TooLarge
