"""How a disk spells a name. On macOS and Windows, `src/button.tsx` also opens a file called `Button.tsx`.

Whether a folder ignores case is found by trying, since one system can have both kinds.
"""

import itertools
import unicodedata
from contextlib import suppress
from typing import NamedTuple

from fence.system.portable import os
from fence.system.stamps import Stamps

_MOST_FOLDERS_REMEMBERED = 4096
_MOST_LISTINGS_KEPT = 64
_MOST_NAMES_TRIED = 20


class _Listing(NamedTuple):
    stamps: Stamps
    names: frozenset[str]
    by_folded_name: dict[str, str]


_folders_that_mind_case: set[str] = set()
_listings: dict[str, _Listing] = {}


def folded(name: str) -> str:
    """The same for all that a disk may take for one name. `é` can also be an `e` and an accent."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFD", name.casefold())


def stored_name(folder: str, name: str) -> str:
    """The name in the folder's listing of what this one opens. One that opens nothing stays as it is."""
    if name.isascii() and folder in _folders_that_mind_case:
        return name
    if not os.path.lexists(f"{folder}/{name}"):
        return name
    if name.isascii() and not _opens_in_the_other_case(folder, name):
        return name
    listing = _listing_of(folder)
    if name in listing.names:
        return name
    return listing.by_folded_name.get(folded(name)) or _long_name(folder, name)


def _long_name(folder: str, name: str) -> str:
    """Windows also opens `Program Files` as `PROGRA~1`, and `src` as `src.`."""
    path = f"{folder}/{name}"
    return name if os.path.islink(path) else os.path.basename(os.path.realpath(path))


def _opens_in_the_other_case(folder: str, name: str) -> bool:
    other = name.swapcase()
    if other == name:
        return False
    if os.path.lexists(f"{folder}/{other}"):
        return True
    if len(_folders_that_mind_case) >= _MOST_FOLDERS_REMEMBERED:
        _folders_that_mind_case.clear()
    _folders_that_mind_case.add(folder)
    return False


def _listing_of(folder: str) -> _Listing:
    listing = _listings.get(folder)
    if listing and listing.stamps.hold():
        return listing
    stamps = Stamps([folder + "/"])
    names: list[str] = []
    with suppress(OSError):
        names = os.listdir(folder + "/")
    listing = _Listing(stamps, frozenset(names), {folded(name): name for name in names})
    if len(_listings) >= _MOST_LISTINGS_KEPT:
        _listings.clear()
    _listings[folder] = listing
    return listing


def ignores_case(folder: str) -> bool:
    """A folder that is empty, or not there yet, is taken to be like the one above it."""
    while folder and folder not in _folders_that_mind_case:
        if name := _name_with_letters_in(folder):
            return _opens_in_the_other_case(folder, name) and name.swapcase() not in _listing_of(folder).names
        folder = folder.rpartition("/")[0]
    return False


def _name_with_letters_in(folder: str) -> str | None:
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        for entry in itertools.islice(entries, _MOST_NAMES_TRIED):
            if entry.name.isascii() and entry.name != entry.name.swapcase():
                return entry.name
    return None


def stored_path(path: str) -> str:
    """For an absolute path with no `..` in it."""
    spelled = ""
    for name in path.split("/")[1:]:
        spelled += "/" + stored_name(spelled, name)
    return spelled


def real_path(path: str) -> str:
    """As `os.path.realpath`, and in the disk's own spelling, so that one file has one path."""
    return stored_path(os.path.realpath(path))
