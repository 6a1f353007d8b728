"""Keeps, on disk, what every hook that starts cold would otherwise parse and check again: packs and records.

Only such a hook uses it. The file holds plain data, and losing it costs only time.
"""

import binascii
import marshal
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from fence.system import accounts, storage
from fence.system.folders import PACKAGE, Folders
from fence.system.portable import open, os

VERSION = 1
_MOST_BYTES = 1_000_000
_BYTES_OF_CHECKSUM = 4
_T = TypeVar("_T")
Key = tuple[str | bytes | int, ...]


class _Cache:
    def __init__(self, path: str) -> None:
        self.path = path
        self.stamp = _stamp_of_the_installation()
        self.stored = _read(path, self.stamp)
        self.used: dict[Key, bytes] = {}


_loaded: _Cache | None = None


@contextmanager
def in_use() -> Iterator[None]:
    global _loaded
    # There may be no home folder, or an upgrade may be taking files away at this moment.
    with suppress(OSError, RuntimeError, KeyError):
        _loaded = _Cache(Folders.of(os.environ).cache)
    try:
        yield
        if _loaded:
            _save(_loaded)
    finally:
        _loaded = None


def is_in_use() -> bool:
    return _loaded is not None


def remembered(key: Key, work_out: Callable[[], _T]) -> _T:
    """The result may depend only on the key and on Fence's own files, and must be data that `marshal` takes."""
    if _loaded is None:
        return work_out()
    if key in _loaded.stored:
        _loaded.used[key] = _loaded.stored[key]
        stored: _T = marshal.loads(_loaded.stored[key])
        return stored
    result = work_out()
    _loaded.used[key] = marshal.dumps(result)  # type: ignore[arg-type]
    return result


def _save(cache: _Cache) -> None:
    """Of two hooks that save at once, one wins. What the other had added is worked out once more."""
    if cache.used.keys() <= cache.stored.keys():
        return
    content = marshal.dumps((cache.stamp, cache.stored | cache.used))
    if len(content) > _MOST_BYTES:
        content = marshal.dumps((cache.stamp, cache.used))
    if len(content) > _MOST_BYTES:
        return
    with suppress(OSError):
        storage.private_folder(os.path.dirname(cache.path))
        # Writing would follow a link, and keep a loose mode.
        with suppress(FileNotFoundError):
            os.unlink(cache.path)
        storage.write_atomically(cache.path, _checksum(content) + content, durable=False)


def _read(path: str, stamp: bytes) -> dict[Key, bytes]:
    """Nothing if the file is missing, damaged, out of date, or open to somebody else's changes."""
    try:
        status = os.lstat(path)
        if not _is_a_private_file(status):
            return {}
        with open(path, "rb") as file:
            checksum = file.read(_BYTES_OF_CHECKSUM)
            content = file.read(_MOST_BYTES)
        if checksum != _checksum(content):
            return {}
        written_by, entries = marshal.loads(content)
    except (OSError, EOFError, ValueError, TypeError):
        return {}
    return entries if written_by == stamp else {}


def _is_a_private_file(status: os.stat_result) -> bool:
    others_may_write = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return stat.S_ISREG(status.st_mode) and status.st_uid == accounts.own_id() and not others_may_write


def _checksum(content: bytes) -> bytes:
    return binascii.crc32(content).to_bytes(_BYTES_OF_CHECKSUM)


def _stamp_of_the_installation() -> bytes:
    """It changes with Python, with any of Fence's files, and when a library is installed or upgraded."""
    library_folders = [os.stat(folder).st_ctime_ns for folder in sys.path if os.path.isdir(folder)]
    own_files = sorted(_change_times(PACKAGE))
    return repr((VERSION, sys.version, PACKAGE, library_folders, own_files)).encode()


def _change_times(folder: str) -> Iterator[int]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith((".py", ".yaml")):
                yield entry.stat().st_ctime_ns
            elif entry.name != "__pycache__" and entry.is_dir():
                yield from _change_times(entry.path)
