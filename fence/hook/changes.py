"""Makes the planned changes to an agent's files."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from fence.agents import FileChange
from fence.stakes.machine import Machine
from fence.system import storage
from fence.system.portable import os

_SUBFOLDERS_FOR_HOOKS = ("plugins", "hooks", "extensions")


def carry_out(changes: Iterable[FileChange], machine: Machine, *, dry_run: bool) -> Iterator[str]:
    """Makes one change at a time, and yields a line that says so. A dry run only says it."""
    for change in changes:
        verb = _rehearse(change) if dry_run else _make(change)
        yield f"{verb} {machine.shorten(change.path)} ({change.description})"


def _rehearse(change: FileChange) -> str:
    if change.content is None:
        return "would remove"
    return "would write"


def _make(change: FileChange) -> str:
    if change.content is None:
        _remove(change.path)
        return "removed"
    storage.write_atomically(change.path, change.content, 0o644)
    return "wrote"


def _remove(path: str) -> None:
    """The agent's folders go too, if that leaves them empty."""
    os.unlink(path)
    folder = os.path.dirname(path)
    with suppress(OSError):
        os.rmdir(folder)
        if os.path.basename(folder) in _SUBFOLDERS_FOR_HOOKS:
            os.rmdir(os.path.dirname(folder))
