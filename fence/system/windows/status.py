"""What `stat` would say of a file on POSIX."""

import os
import stat
import sys

from fence.system.windows.translation import TEMP_LINK, to_open

assert sys.platform == "win32"

_NANOSECONDS_A_SECOND = 1e9
_LINKS = (stat.IO_REPARSE_TAG_SYMLINK, stat.IO_REPARSE_TAG_MOUNT_POINT)


def of(path: str, *, follow: bool) -> os.stat_result:
    found = os.stat(to_open(path), follow_symlinks=follow)
    return as_on_posix(found, is_a_link=path == TEMP_LINK and not follow)


def as_on_posix(found: os.stat_result, *, is_a_link: bool = False) -> os.stat_result:
    """Windows' `ctime` is the time of birth. Its modes depend on the name's ending, and on which function asks."""
    changed = max(found.st_ctime_ns, found.st_mtime_ns)
    fields = (_mode_of(found, is_a_link=is_a_link), *found[1:])
    times = {
        "st_atime": found.st_atime,
        "st_atime_ns": found.st_atime_ns,
        "st_mtime": found.st_mtime,
        "st_mtime_ns": found.st_mtime_ns,
        "st_ctime": changed / _NANOSECONDS_A_SECOND,
        "st_ctime_ns": changed,
    }
    return os.stat_result(fields, times)


def _mode_of(found: os.stat_result, *, is_a_link: bool) -> int:
    # A junction counts as a link, so that nothing goes through it into another folder.
    if is_a_link or found.st_reparse_tag in _LINKS:
        return stat.S_IFLNK | 0o777
    if stat.S_ISDIR(found.st_mode):
        return stat.S_IFDIR | 0o755
    is_read_only = found.st_file_attributes & stat.FILE_ATTRIBUTE_READONLY
    return stat.S_IFMT(found.st_mode) | (0o444 if is_read_only else 0o644)
