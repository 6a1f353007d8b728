"""Whole folders: listing, searching and removing them, and scratch ones."""

import itertools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from fence.system.portable import from_native, native, os


def statuses_in(folder: str, most: int, may_be_open: Callable[[str], bool]) -> dict[str, os.stat_result] | None:
    """By name. None if there are too many. Windows' listing lags behind a file that `may_be_open` for writing."""
    with _listing_of(folder) as listing:
        entries = list(itertools.islice(listing, most + 1))
        if len(entries) > most:
            return None
        statuses = {}
        for entry in entries:
            try:
                statuses[entry.name] = entry.stat(follow_symlinks=False)
                if sys.platform == "win32" and may_be_open(entry.name):
                    statuses[entry.name] = os.lstat(entry.path)
            except FileNotFoundError:
                continue
        return statuses


@contextmanager
def _listing_of(folder: str) -> Iterator[Iterator[os.DirEntry[str]]]:
    if sys.platform == "win32":
        with os.scandir(folder) as listing:
            yield listing
    else:
        # Through a descriptor, each entry's status is found without going down its whole path.
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            with os.scandir(descriptor) as listing:
                yield listing
        finally:
            os.close(descriptor)


def matching(pattern: str, folder: str, *, recursive: bool = False) -> Iterator[str]:
    """The paths that a glob finds, from this folder on."""
    import glob

    return map(from_native, glob.iglob(native(pattern), root_dir=native(folder), recursive=recursive))


def remove(folder: str) -> None:
    import shutil

    if sys.platform == "win32":
        # `rmtree` stops at a read-only file, such as any of git's objects.
        for inner, _, names in os.walk(folder):
            for name in names:
                os.unlink(f"{inner}/{name}")
    shutil.rmtree(native(folder))


@contextmanager
def scratch(inside: str | None = None, prefix: str = "fence-") -> Iterator[str]:
    """A new private folder, which lasts as long as the block."""
    import tempfile

    made = tempfile.TemporaryDirectory(prefix=prefix, dir=inside and native(inside))
    try:
        yield os.path.realpath(made.name)
    finally:
        with suppress(OSError):  # A program may still have a file open there.
            made.cleanup()
