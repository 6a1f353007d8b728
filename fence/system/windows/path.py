"""`os.path` for Fence's paths. Each function also takes a path as Windows spells it."""

import ntpath
import os
import posixpath
import stat
import sys
from collections.abc import Iterable
from os.path import commonprefix, samestat
from posixpath import sep, splitext

from fence.system import drives
from fence.system.windows import status
from fence.system.windows.translation import ABOVE_THE_DRIVES, from_native, given, to_open

assert sys.platform == "win32"

__all__ = ["commonprefix", "samestat", "sep", "splitext"]

Path = str | os.PathLike[str]


def _own(path: Path) -> str:
    return from_native(os.fspath(path))


def join(first: Path, *others: Path) -> str:
    return posixpath.join(_own(first), *map(_own, others))


def split(path: Path) -> tuple[str, str]:
    return posixpath.split(_own(path))


def dirname(path: Path) -> str:
    return posixpath.dirname(_own(path))


def basename(path: Path) -> str:
    return posixpath.basename(_own(path))


def normpath(path: Path) -> str:
    return posixpath.normpath(_own(path))


def isabs(path: Path) -> bool:
    return _own(path).startswith("/")


def commonpath(paths: Iterable[str]) -> str:
    return posixpath.commonpath([_own(path) for path in paths])


def abspath(path: Path) -> str:
    text = os.fspath(path)
    if not text.startswith("/") or text.startswith("//"):
        text = ntpath.abspath(text)
    return posixpath.normpath(given(text))


def relpath(path: Path, start: Path = ".") -> str:
    return posixpath.relpath(abspath(path), abspath(start))


def realpath(path: Path) -> str:
    absolute = abspath(path)
    is_made_up = drives.mount_of(absolute) is None and not lexists(absolute)
    if absolute in ABOVE_THE_DRIVES or (is_made_up and not lexists("/" + absolute.split("/")[1])):
        return absolute
    try:
        return posixpath.normpath(given(ntpath.realpath(to_open(absolute))))
    except (OSError, ValueError):
        return absolute


def expanduser(path: Path) -> str:
    text = os.fspath(path)
    return _own(ntpath.expanduser(text)) if text.startswith("~") else text


def _mode_of(path: Path, *, follow: bool = True) -> int:
    try:
        return status.of(os.fspath(path), follow=follow).st_mode
    except (OSError, ValueError):
        return 0


def exists(path: Path) -> bool:
    return bool(_mode_of(path))


def lexists(path: Path) -> bool:
    return bool(_mode_of(path, follow=False))


def isdir(path: Path) -> bool:
    return stat.S_ISDIR(_mode_of(path))


def isfile(path: Path) -> bool:
    return stat.S_ISREG(_mode_of(path))


def islink(path: Path) -> bool:
    return stat.S_ISLNK(_mode_of(path, follow=False))


def getsize(path: Path) -> int:
    return status.of(os.fspath(path), follow=True).st_size


def getmtime(path: Path) -> float:
    return status.of(os.fspath(path), follow=True).st_mtime
