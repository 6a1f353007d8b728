"""Tells a file that a call has moved into the workspace from one that it has made."""

from collections.abc import Sequence
from contextlib import suppress

from fence.stakes.paths import within
from fence.system.portable import os
from fence.undo.checkpoints.activity import OpenCall
from fence.undo.checkpoints.tree import FILE, Change

_SECONDS_OF_SLACK = 0.02
"""The clock that stamps files lags behind the true time."""


def brought_in(changes: Sequence[Change], calls: Sequence[OpenCall], root: str) -> set[str]:
    """An unpacked file has an old time of change too, but a new time of birth."""
    if not calls:
        return set()
    started = min(call.caller.started for call in calls) - _SECONDS_OF_SLACK
    old = [path for path, before, after in changes if not before and after and after.type == FILE]
    old = [path for path in old if _is_older(path, started)]
    # Across file systems, a move makes a copy.
    if not old or any(not within(source, root) for call in calls for source in call.moved):
        return set(old)
    from fence.system import birth

    return {path for path in old if (birth.time_of(path) or 0) < started}


def _is_older(path: str, moment: float) -> bool:
    with suppress(OSError):
        return os.lstat(path).st_mtime < moment
    return False
