"""Windows cannot lock a folder, and a lock on a file keeps others from reading it. So an empty file stands in."""

import ctypes
import hashlib
import msvcrt
import sys

from fence.system.windows import api, os
from fence.system.windows.translation import from_native

assert sys.platform == "win32"

_FAIL_AT_ONCE = 1
_EXCLUSIVE = 2
_BYTES_OF_AN_OVERLAPPED = 32
_KEY_LENGTH = 24


def descriptor_for(path: str) -> int:
    """The stand-in lies in the same place for every process, whatever its environment."""
    import platformdirs

    os.stat(path)
    folder = from_native(platformdirs.user_runtime_dir("fence-locks", appauthor=False))
    os.makedirs(folder, exist_ok=True)
    key = hashlib.sha256(os.fsencode(os.path.realpath(path).lower())).hexdigest()[:_KEY_LENGTH]
    return os.open(f"{folder}/{key}", os.O_RDWR | os.O_CREAT)


def try_lock(descriptor: int, *, shared: bool) -> bool:
    flags = _FAIL_AT_ONCE if shared else _FAIL_AT_ONCE | _EXCLUSIVE
    from_the_start = ctypes.create_string_buffer(_BYTES_OF_AN_OVERLAPPED)
    return bool(api.LockFileEx(msvcrt.get_osfhandle(descriptor), flags, 0, 1, 0, from_the_start))
