"""Opens, replaces and deletes files that another program may have open, which Windows forbids by default."""

import _winapi
import errno
import msvcrt
import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress

assert sys.platform == "win32"

HELD_OPEN = "another program has it open; close that program and try again"
_SHARE_NOTHING = 0
_SHARE_EVERYTHING = 7
_DELETE = 0x10000
_APPEND_DATA = 0x100084
"""With the rights to read attributes and to wait. Each write then goes to the end, whoever else is writing."""
_CREATE_NEW, _OPEN_EXISTING, _OPEN_ALWAYS = 1, 3, 4
_VIOLATIONS = (32, 33)
"""Of sharing, and of a lock."""
# A virus scanner or another of Fence's processes lets go in a moment.
_SECONDS_BETWEEN_TRIES = (0.002, 0.01, 0.05, 0.2)


def open_descriptor(path: str, flags: int) -> int:
    """As `os.open`, but others can still change, rename and delete the file."""
    access = 0
    if not flags & os.O_WRONLY:
        access |= _winapi.GENERIC_READ
    if flags & os.O_APPEND:
        access |= _APPEND_DATA
    elif flags & (os.O_WRONLY | os.O_RDWR):
        access |= _winapi.GENERIC_WRITE
    disposition = _OPEN_EXISTING
    if flags & os.O_CREAT:
        disposition = _CREATE_NEW if flags & os.O_EXCL else _OPEN_ALWAYS
    descriptor = msvcrt.open_osfhandle(_handle(path, access, _SHARE_EVERYTHING, disposition), os.O_NOINHERIT)
    if flags & os.O_TRUNC:
        os.ftruncate(descriptor, 0)
    return descriptor


def _handle(path: str, access: int, sharing: int, disposition: int = _OPEN_EXISTING) -> int:
    # Before Python 3.13, `_winapi.CreateFile` cannot take every name.
    from fence.system.windows import api

    handle: int = api.CreateFileW(path, access, sharing, None, disposition, 0, None)
    if handle != api.INVALID_HANDLE:
        return handle
    error = api.last_error()
    if error.winerror in _VIOLATIONS:
        raise PermissionError(errno.EBUSY, HELD_OPEN, path)
    if os.path.isdir(path) and disposition != _CREATE_NEW:
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), path)
    if error.errno == errno.EINVAL and os.path.lexists(path):
        # Such as a link that WSL has made, or a cloud file that is out of reach. It is one more unreadable file.
        raise PermissionError(errno.EACCES, error.strerror, path)
    raise OSError(error.errno, error.strerror, path)


def _is_held(path: str, sharing: int) -> bool:
    """With everything shared, only a program that forbids deleting it counts."""
    try:
        _winapi.CloseHandle(_handle(path, _DELETE, sharing))
    except OSError as error:
        return error.errno == errno.EBUSY
    return False


def unlink(path: str) -> None:
    if _is_held(path, _SHARE_NOTHING):
        # The name would stay taken until the last program has closed the file.
        path = _moved_aside(path)
    _even_if_read_only(path, lambda: os.unlink(path))


def replace(source: str, target: str) -> None:
    try:
        _patiently(lambda: _even_if_read_only(target, lambda: os.replace(source, target)))
    except PermissionError:
        if not _is_held(target, _SHARE_NOTHING):
            raise
        _replace_an_open_file(source, target)


def _replace_an_open_file(source: str, target: str) -> None:
    aside = _moved_aside(target)
    try:
        os.replace(source, target)
    except OSError:
        os.rename(aside, target)
        raise
    with suppress(OSError):
        _even_if_read_only(aside, lambda: os.unlink(aside))


def _moved_aside(path: str) -> str:
    aside = os.path.join(os.path.dirname(path), f".fence-{os.urandom(6).hex()}")
    rename(path, aside)
    return aside


def rename(source: str, target: str) -> None:
    try:
        _patiently(lambda: os.rename(source, target))
    except PermissionError as error:
        if _is_held(source, _SHARE_EVERYTHING):
            raise PermissionError(errno.EBUSY, HELD_OPEN, source) from error
        raise


def _patiently(work: Callable[[], None]) -> None:
    for seconds in _SECONDS_BETWEEN_TRIES:
        with suppress(PermissionError):
            return work()
        time.sleep(seconds)
    return work()


def _even_if_read_only(path: str, remove: Callable[[], None]) -> None:
    """Git's objects are read-only, which on POSIX does not keep them from being deleted."""
    try:
        remove()
    except PermissionError:
        if os.access(path, os.W_OK) or not os.path.isfile(path) or _is_held(path, _SHARE_EVERYTHING):
            raise
        os.chmod(path, stat.S_IWRITE)
        remove()
