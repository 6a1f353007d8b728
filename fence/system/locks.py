"""Locks between Fence's own processes."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from fence.system.storage import private_folder


@contextmanager
def locked(folder: str, *, shared: bool = False, seconds: float = 5) -> Iterator[None]:
    """Hold a lock on a folder, making it if need be. The wait is bounded, as the holder may be frozen."""
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    except OSError:
        descriptor = os.open(private_folder(folder), os.O_RDONLY)
    deadline = time.monotonic() + seconds
    try:
        while not _try_lock(descriptor, fcntl.LOCK_SH if shared else fcntl.LOCK_EX):
            if time.monotonic() > deadline:
                raise TimeoutError(f"another process keeps {folder} locked")
            time.sleep(0.001)
        yield
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
