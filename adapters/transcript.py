"""Reading a stored conversation in flat memory."""

import codecs
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from fence.action import Action
from fence.agents import Progress
from fence.errors import FenceError
from fence.system import subtrees
from fence.system.portable import open, os

Calls = Iterator[list[Action] | None]
UNREADABLE = (ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError, FenceError)
_LONGEST_LINE = 20_000_000


def files(folder: str, pattern: str) -> list[str]:
    return sorted(os.path.join(folder, name) for name in subtrees.matching(pattern, folder, recursive=True))


def read_lines(
    path: str, markers: tuple[bytes, ...], calls_in: Callable[[Any], Iterable[list[Action]]], progress: Progress
) -> Calls:
    """Yields each call, and None for a line that cannot be read. Only a line with a marker is parsed."""
    with open(path, "rb") as file:
        for line in _lines(file, progress):
            if line is None or not (line.startswith(b"{") and line.endswith(b"}")):
                yield None
            elif any(marker in line for marker in markers):
                try:
                    calls = list(calls_in(json.loads(line)))
                except UNREADABLE:
                    yield None
                else:
                    yield from calls


def _lines(file: BinaryIO, progress: Progress) -> Iterator[bytes | None]:
    """Each line that is not blank, and None for one that is too long."""
    while raw := file.readline(_LONGEST_LINE):
        if _is_cut_off(raw):
            progress(len(raw) + _skip_rest_of_line(file))
            yield None
            continue
        progress(len(raw))
        if line := raw.strip().removeprefix(codecs.BOM_UTF8):
            yield line


def _is_cut_off(piece: bytes) -> bool:
    return len(piece) == _LONGEST_LINE and not piece.endswith(b"\n")


def _skip_rest_of_line(file: BinaryIO) -> int:
    """Returns the number of bytes skipped."""
    skipped = 0
    while True:
        piece = file.readline(_LONGEST_LINE)
        skipped += len(piece)
        if not _is_cut_off(piece):
            return skipped


def results(path: str, marker: bytes, results_in: Callable[[Any], Iterable[Any]]) -> Iterator[Any]:
    """A line that cannot be read is passed over."""
    with open(path, "rb") as file:
        for line in _lines(file, lambda _: None):
            if line and marker in line:
                with suppress(*UNREADABLE):
                    yield from list(results_in(json.loads(line)))
