"""Locks between Fence's own processes."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from fence.system.storage import private_folder

_SECONDS_BETWEEN_TRIES = 0.001


@contextmanager
def locked(folder: str, *, shared: bool = False, seconds: float = 5) -> Iterator[None]:
    """Hold a lock on a folder, making it if need be. The wait is bounded, as the holder may be frozen."""
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    except OSError:
        descriptor = os.open(private_folder(folder), os.O_RDONLY)
    kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    deadline = time.monotonic() + seconds
    try:
        while not _try_lock(descriptor, kind):
            if time.monotonic() > deadline:
                raise TimeoutError(f"another process keeps {folder} locked")
            time.sleep(_SECONDS_BETWEEN_TRIES)
        yield
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
