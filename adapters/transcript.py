"""Reading a stored conversation in flat memory."""

import glob
import json
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from fence.action import Action
from fence.agents import Progress
from fence.errors import FenceError

Calls = Iterator[list[Action] | None]
UNREADABLE = (ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError, FenceError)
_LONGEST_LINE = 20_000_000


def files(folder: str, pattern: str) -> list[str]:
    return sorted(os.path.join(folder, name) for name in glob.iglob(pattern, root_dir=folder, recursive=True))


def read_lines(
    path: str, markers: tuple[bytes, ...], calls_in: Callable[[Any], Iterable[list[Action]]], progress: Progress
) -> Calls:
    """Yields each call, and None for a line that cannot be read. Only a line with a marker is parsed."""
    with open(path, "rb") as file:
        while raw := file.readline(_LONGEST_LINE):
            size, line = len(raw), raw.strip().removeprefix(b"\xef\xbb\xbf")
            while len(raw) == _LONGEST_LINE and not raw.endswith(b"\n"):
                raw, line = file.readline(_LONGEST_LINE), b"too long"
                size += len(raw)
            progress(size)
            if line and not (line.startswith(b"{") and line.endswith(b"}")):
                yield None
            elif any(marker in line for marker in markers):
                try:
                    yield from list(calls_in(json.loads(line)))
                except UNREADABLE:
                    yield None
