"""Locks between Fence's own processes."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from fence.system.portable import native, os
from fence.system.storage import private_folder

_SECONDS_BETWEEN_TRIES = 0.001

if sys.platform == "win32":
    from fence.system.windows.locks import descriptor_for, try_lock
else:
    import fcntl

    def descriptor_for(path: str) -> int:
        return os.open(path, os.O_RDONLY | os.O_NONBLOCK)

    def try_lock(descriptor: int, *, shared: bool) -> bool:
        try:
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True


@contextmanager
def locked(path: str, *, shared: bool = False, seconds: float = 5) -> Iterator[None]:
    """Holds a lock on a file, or on a folder that it makes if need be. The wait is bounded, as the holder may hang."""
    try:
        descriptor = descriptor_for(path)
    except OSError:
        descriptor = descriptor_for(private_folder(path))
    deadline = time.monotonic() + seconds
    try:
        while not try_lock(descriptor, shared=shared):
            if time.monotonic() >= deadline:
                raise TimeoutError(f"another process keeps {native(path)} locked")
            time.sleep(_SECONDS_BETWEEN_TRIES)
        yield
    finally:
        os.close(descriptor)
