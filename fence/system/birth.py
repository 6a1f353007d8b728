"""When a file was created, which tells an edited file from one that was deleted and made again."""

import sys

from fence.system.portable import os

# From statx(2). Python 3.11 does not expose it.
_AT_FDCWD = -100
_AT_SYMLINK_NOFOLLOW = 0x100
_STATX_BTIME = 0x800
_STATX_BYTES = 256
_BTIME_OFFSET = 80


def time_of(path: str) -> float | None:
    """None if there is no such file, or the system or the file system does not keep that time."""
    if sys.platform == "win32":
        return None  # NTFS gives a file that is made again within seconds the time of the one before.
    if not os.path.lexists(path):
        return None
    if sys.platform != "linux":
        return getattr(os.lstat(path), "st_birthtime", None)
    import ctypes

    statx = getattr(ctypes.CDLL(None), "statx", None)
    if statx is None:
        return None
    result = ctypes.create_string_buffer(_STATX_BYTES)
    if statx(_AT_FDCWD, os.fsencode(path), _AT_SYMLINK_NOFOLLOW, _STATX_BTIME, result) != 0:
        return None
    import struct

    (filled_in,) = struct.unpack_from("I", result.raw)
    seconds, nanoseconds = struct.unpack_from("qI", result.raw, _BTIME_OFFSET)
    if not filled_in & _STATX_BTIME or seconds == 0:
        return None
    return float(seconds + nanoseconds / 1e9)
