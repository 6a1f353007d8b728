"""Tells whether any of a few files has changed, come or gone, by what `stat` says of them."""

import sys
import time
from collections.abc import Iterable

from fence.system.portable import os

# A file can be written twice within one tick of the disk's clock, and then keeps its stamp.
_NANOSECONDS_OF_A_TICK = 20_000_000
_NANOSECONDS_OF_A_COARSE_TICK = 2_000_000_000
_NANOSECONDS_A_SECOND = 1_000_000_000


def is_older(status: os.stat_result, nanoseconds: int) -> bool:
    """Was the file surely last changed before that moment?"""
    tick = _NANOSECONDS_OF_A_TICK
    if status.st_ctime_ns % _NANOSECONDS_A_SECOND == 0:
        tick = _NANOSECONDS_OF_A_COARSE_TICK
    return status.st_ctime_ns + tick < nanoseconds


def identity_of(status: os.stat_result) -> int:
    """Windows gives no inode in a folder's listing, and a stamp must be the same wherever its status is from."""
    return 0 if sys.platform == "win32" else status.st_ino


def stamp_of(status: os.stat_result) -> int:
    """Checkpoints store it, so its parts and their order are fixed."""
    return hash((status.st_ctime_ns, status.st_mtime_ns, identity_of(status), status.st_size, status.st_mode))


class Stamps:
    """Take them before reading the files. Links are followed."""

    def __init__(self, paths: Iterable[str]) -> None:
        now = time.time_ns()
        statuses = {path: _status_of(path) for path in paths}
        self._stamps = {path: _whole_stamp_of(status) for path, status in statuses.items()}
        self._are_settled = all(is_older(status, now) for status in statuses.values() if status)

    def spoil(self) -> None:
        """For when they turn out to cover too little."""
        self._are_settled = False

    def hold(self) -> bool:
        """Is each file surely as it was?"""
        return self._are_settled and all(
            _whole_stamp_of(_status_of(path)) == stamp for path, stamp in self._stamps.items()
        )


def _status_of(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except (OSError, ValueError):
        return None


def _whole_stamp_of(status: os.stat_result | None) -> tuple[int, ...] | None:
    if status is None:
        return None
    return status.st_dev, status.st_ino, status.st_ctime_ns, status.st_mtime_ns, status.st_size
