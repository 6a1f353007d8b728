"""Reading a file that this process has open. POSIX drops a process's locks on a file when it closes any copy of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress


def of_this_process() -> set[tuple[int, int]]:
    """Each as its device and inode."""
    found = set()
    with suppress(OSError):
        for descriptor in os.listdir("/dev/fd"):
            with suppress(OSError):
                status = os.fstat(int(descriptor))
                found.add((status.st_dev, status.st_ino))
    return found


@contextmanager
def copied_by_a_child(path: str, scratch: str) -> Iterator[str]:
    import subprocess
    import tempfile

    with tempfile.NamedTemporaryFile(dir=scratch) as copy:
        done = subprocess.run(["cat", path], stdout=copy, stderr=subprocess.DEVNULL, env={"PATH": os.defpath})
        if done.returncode != 0:
            raise PermissionError(f"{path} cannot be read")
        yield copy.name
