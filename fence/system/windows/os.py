"""The part of `os` that Fence uses, for Fence's paths. A name that is missing here fails the type check for Windows."""

import _winapi
import builtins
import errno
import ntpath
import os as real
import stat as modes
import string
import sys
import threading
from collections.abc import Iterator
from os import (
    O_APPEND,
    O_CREAT,
    O_EXCL,
    O_RDONLY,
    O_RDWR,
    O_WRONLY,
    R_OK,
    SEEK_END,
    W_OK,
    X_OK,
    PathLike,
    close,
    curdir,
    dup2,
    environ,
    fspath,
    fsync,
    ftruncate,
    getpid,
    lseek,
    pardir,
    pathsep,
    pipe,
    read,
    stat_result,
    urandom,
    write,
)
from posixpath import devnull, sep
from typing import TYPE_CHECKING, Any, AnyStr, Generic, Self

from fence.system import drives
from fence.system.windows import path, sharing, status
from fence.system.windows.translation import ABOVE_THE_DRIVES, TEMP_LINK, from_native, given, native, to_open

assert sys.platform == "win32"

__all__ = [
    "O_APPEND", "O_CREAT", "O_EXCL", "O_RDONLY", "O_RDWR", "O_WRONLY", "R_OK", "SEEK_END", "W_OK", "X_OK", "PathLike",
    "close", "curdir", "devnull", "dup2", "environ", "fspath", "fsync", "ftruncate", "getpid", "lseek", "pardir",
    "path", "pathsep", "pipe", "read", "sep", "stat_result", "urandom", "write",
]  # fmt: skip

O_NONBLOCK = 0
"""No file in a folder can block here."""
defpath = ntpath.join(real.environ.get("SYSTEMROOT", r"C:\Windows"), "System32")
_one_reader_at_a_time = threading.Lock()


def fsencode(text: str | bytes) -> bytes:
    return text.encode(errors="surrogateescape") if isinstance(text, str) else text


def fsdecode(data: str | bytes | PathLike[str]) -> str:
    return data.decode(errors="surrogateescape") if isinstance(data, bytes) else fspath(data)


def getcwd() -> str:
    return path.abspath(".")


def stat(file: str, *, follow_symlinks: bool = True) -> stat_result:
    return status.of(file, follow=follow_symlinks)


def lstat(file: str) -> stat_result:
    return status.of(file, follow=False)


def fstat(descriptor: int) -> stat_result:
    return status.as_on_posix(real.fstat(descriptor))


def access(file: str, mode: int) -> bool:
    try:
        return real.access(to_open(file), mode)
    except OSError:
        return False


def readlink(link: str) -> str:
    """The letter of a mapped drive is a link too."""
    if link in (TEMP_LINK, drives.mount_of(link)):
        target = path.realpath(link)
        if target == link:
            raise OSError(errno.EINVAL, real.strerror(errno.EINVAL), native(link))
        return target
    try:
        return given(real.readlink(to_open(link)))
    except ValueError as error:
        raise OSError(errno.EINVAL, str(error), native(link)) from error


def symlink(target: str, link: str) -> None:
    """Without the right to make links, one to a folder becomes a junction."""
    resolved = path.normpath(path.join(path.dirname(link), target))
    try:
        real.symlink(ntpath.normpath(native(target)), to_open(link), path.isdir(resolved))
    except OSError:
        if not path.isdir(resolved):
            raise
        _winapi.CreateJunction(to_open(resolved), to_open(link))


def open(file: str, flags: int, mode: int = 0o777) -> int:
    """A new file has the rights of its folder, whatever the mode."""
    return sharing.open_descriptor(to_open(file), flags)


if TYPE_CHECKING:
    open_file = builtins.open
else:

    def open_file(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        if "b" not in mode:
            options.setdefault("encoding", "utf-8")
            if "r" not in mode:
                options.setdefault("newline", "\n")
        if not isinstance(file, int):
            file = fspath(file)
            options["opener"] = open
        return builtins.open(file, mode, *arguments, **options)


def pread(descriptor: int, length: int, offset: int) -> bytes:
    with _one_reader_at_a_time:
        lseek(descriptor, offset, real.SEEK_SET)
        return read(descriptor, length)


def chmod(file: str, mode: int) -> None:
    real.chmod(to_open(file), mode)


def link(source: str, target: str) -> None:
    real.link(to_open(source), to_open(target))


def unlink(file: str) -> None:
    sharing.unlink(to_open(file))


def rename(source: str, target: str) -> None:
    sharing.rename(to_open(source), to_open(target))


def replace(source: str, target: str) -> None:
    sharing.replace(to_open(source), to_open(target))


def mkdir(folder: str, mode: int = 0o777) -> None:
    """It gets the rights of its parent. A private mode would lock the user out of what an administrator made."""
    real.mkdir(to_open(folder))


def makedirs(folder: str, mode: int = 0o777, exist_ok: bool = False) -> None:
    real.makedirs(to_open(folder), exist_ok=exist_ok)


def rmdir(folder: str) -> None:
    real.rmdir(to_open(folder))


def listdir(folder: str) -> list[str]:
    if folder == "/":
        return ["mnt"]
    if folder.rstrip("/") == "/mnt":
        return [letter for letter in string.ascii_lowercase if ntpath.exists(f"{letter}:\\")]
    return real.listdir(to_open(folder))


class DirEntry(Generic[AnyStr]):
    """Its status comes with the listing, and so is quick to get, but lacks the inode and the number of links."""

    def __init__(self, folder: str, name: str, listed: stat_result) -> None:
        self.name = name
        self.path = f"{folder.rstrip('/')}/{name}"
        self._listed = listed

    def stat(self, *, follow_symlinks: bool = True) -> stat_result:
        return stat(self.path) if follow_symlinks and self.is_symlink() else self._listed

    def is_symlink(self) -> bool:
        return modes.S_ISLNK(self._listed.st_mode)

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        if follow_symlinks and self.is_symlink():
            return path.isdir(self.path)
        return modes.S_ISDIR(self._listed.st_mode)

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        if follow_symlinks and self.is_symlink():
            return path.isfile(self.path)
        return modes.S_ISREG(self._listed.st_mode)


class _Listing:
    def __init__(self, folder: str) -> None:
        self._folder = from_native(fspath(folder))
        self._real = None if self._folder in ABOVE_THE_DRIVES else real.scandir(to_open(folder))
        self._made_up = iter([] if self._real else listdir(self._folder))

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> DirEntry[str]:
        if self._real is None:
            return DirEntry(self._folder, next(self._made_up), stat("/"))
        entry = next(self._real)
        return DirEntry(self._folder, entry.name, status.as_on_posix(entry.stat(follow_symlinks=False)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._real:
            self._real.close()


def scandir(folder: str) -> _Listing:
    return _Listing(folder)


def walk(top: str) -> Iterator[tuple[str, list[str], list[str]]]:
    try:
        entries = list(scandir(top))
    except OSError:
        return
    folders = [entry.name for entry in entries if entry.is_dir()]
    yield top, folders, [entry.name for entry in entries if not entry.is_dir()]
    for name in folders:
        if not path.islink(inner := path.join(top, name)):
            yield from walk(inner)
