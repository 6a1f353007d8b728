"""The disk as a command would find it: today's files, overlaid with its own earlier effects."""

import os
import stat
from contextlib import suppress
from enum import Enum, auto
from itertools import chain, islice
from typing import NamedTuple

from fence.stakes.forkable import ForkableMap
from fence.stakes.paths import below, rebased, upwards, within
from fence.system.budget import Budget, Look

MOST_BYTES_READ = 1_000_000
_MOST_LINKS = 40
_BATCH = 256


class Shape(Enum):
    MISSING = auto()
    FILE = auto()
    FOLDER = auto()
    LINK = auto()


class Entry(NamedTuple):
    shape: Shape
    text: str | None = None
    """A file's content if it is known, or a link's target."""
    origin: str | None = None
    """The path on today's disk whose content this holds."""
    stamp: int = 0
    maybe: bool = False
    """Made in only one of two branches."""


class Saved(NamedTuple):
    """Work below `path` has gone into a commit, the index or a stash."""

    path: str
    untracked: bool = False
    repository: str | None = None
    """The top of the tree that saved it, if that is known. A submodule's files are not saved with it."""


class Disk(NamedTuple):
    entries: ForkableMap[Entry]
    budget: Budget
    copies: tuple[tuple[str, str], ...] = ()
    """Each copy's or move's destination, with its origin."""
    staged: tuple[Saved, ...] = ()
    saved: tuple[Saved, ...] = ()
    stashed: tuple[tuple[Saved, ...], ...] = ()
    """What each stash made by the command itself holds, the newest last."""
    branch: str | None = None
    """The git branch that the command has switched to."""

    @classmethod
    def untouched(cls, budget: Budget) -> "Disk":
        return cls(ForkableMap(), budget)

    def overlay(self, path: str) -> Entry | None:
        """What the command has made of this path, if anything."""
        if not self.entries:
            return None
        found = [(entry.stamp, at, entry) for at in upwards(path) if (entry := self.entries.get(at))]
        if not found:
            return None
        _, at, entry = max(found)
        if at == path:
            return entry
        if entry.origin is None:
            return Entry(Shape.MISSING, maybe=entry.maybe)
        origin = rebased(path, at, entry.origin)
        return Entry(real_shape(origin), origin=origin, maybe=entry.maybe)

    def shape(self, path: str) -> Shape:
        entry = self.overlay(path)
        if entry is None or (entry.maybe and entry.shape is Shape.MISSING):
            return real_shape(path)
        return entry.shape

    def origin(self, path: str) -> str | None:
        """The file or folder on today's disk that may be found at this path."""
        entry = self.overlay(path)
        if entry is None:
            return path
        return entry.origin or (path if entry.maybe else None)

    def resolve(self, path: str, *, follow: bool = True, start: str = "") -> str:
        """Without `..` and symlinks; the last part stays a link unless `follow`. `start` is resolved already."""
        pending, resolved, links = path.split("/")[::-1], start, 0
        while pending:
            name = pending.pop()
            if name == "..":
                resolved = resolved.rpartition("/")[0]
            elif name and name != ".":
                here = f"{resolved}/{name}"
                target = self._link(here) if (pending or follow) and links < _MOST_LINKS else None
                if target is None:
                    resolved = here
                else:
                    links += 1
                    pending.extend(target.split("/")[::-1])
                    resolved = "" if target.startswith("/") else resolved
        return resolved or "/"

    def _link(self, path: str) -> str | None:
        if path.startswith(("/proc/self", "/dev/fd", "/dev/std")):
            return None  # These would lead to Fence's own process.
        entry = self.overlay(path)
        if entry and entry.origin is None and not (entry.maybe and entry.shape is not Shape.LINK):
            return entry.text if entry.shape is Shape.LINK else None
        try:
            return os.readlink(entry.origin or path if entry else path)
        except (OSError, ValueError):
            return None

    def names(self, folder: str, look: Look | None = None) -> list[str]:
        """Raises Unanswered if it is more than the budget allows. `look` is the larger look that it is part of."""
        look = look or Look(self.budget)
        look.count()
        origin = self.origin(folder)
        names = set(listing(origin, look)) if origin else set()
        if not self.entries:
            return sorted(names)
        names.update(os.path.basename(copy) for copy, _ in self.copies if os.path.dirname(copy) == folder)
        return sorted(name for name in names if self.shape(os.path.join(folder, name)) is not Shape.MISSING)

    def read(self, path: str) -> str | None:
        entry = self.overlay(path)
        if entry and entry.text is not None:
            return entry.text
        origin = self.origin(path)
        return real_text(origin) if origin else None

    def with_entry(self, path: str, shape: Shape, text: str | None = None, origin: str | None = None) -> "Disk":
        entry = Entry(shape, text, origin, stamp=self.entries.version + 1)
        return self._replace(entries=self.entries.set(path, entry))

    def with_copy(self, source: str, destination: str) -> "Disk":
        entry, origin = self.overlay(source), self.origin(source)
        shape = self.shape(source)
        if shape is Shape.MISSING:
            # An unknown program may have made it.
            return self.with_entry(destination, Shape.FILE)
        disk = self.with_entry(destination, shape, entry.text if entry else None, origin)
        copies = [(destination, origin)] if origin else []
        for copy, held in self.copies if shape is Shape.FOLDER else ():
            if below(copy, source) and self.origin(copy) == held:
                copies.append((rebased(copy, source, destination), held))
                disk = disk.with_entry(copies[-1][0], self.shape(copy), origin=held)
        return disk._replace(copies=(*self.copies, *copies))

    def origins_within(self, path: str) -> list[str]:
        """Today's files and folders that may be found at or below this path."""
        copies = self.copies if self.copies and self.shape(path) is not Shape.FILE else ()
        nested = [held for copy, held in copies if below(copy, path) and self.origin(copy) == held]
        origin = self.origin(path)
        return [origin, *nested] if origin else nested

    def survives(self, original: str, doomed: str) -> bool:
        """Is one of today's files certain to be somewhere else when `doomed` goes?"""
        if not self.entries:
            return False
        copies = (rebased(original, held, copy) for copy, held in self.copies if within(original, held))
        places = [place for place in (original, *copies) if self.origin(place) == original]
        if not any(within(place, doomed) for place in places):
            return True  # It has already left.
        elsewhere = (self.overlay(place) for place in places if not within(place, doomed))
        return any(entry is None or not entry.maybe for entry in elsewhere)

    def is_saved(self, path: str, repository: str, *, untracked: bool) -> bool:
        for saved in chain(self.saved, *self.stashed):
            is_reached = within(path, saved.path) and saved.repository in (None, repository)
            if is_reached and (saved.untracked or not untracked):
                return True
        return False

    def join(self, other: "Disk") -> "Disk":
        """The disk after one of two branches, assuming the worse."""
        if self is other:
            return self
        return Disk(
            self.entries.join(other.entries, _either),
            self.budget,
            tuple(dict.fromkeys((*self.copies, *other.copies))),
            tuple(saved for saved in self.staged if saved in other.staged),
            tuple(saved for saved in self.saved if saved in other.saved),
            min(self.stashed, other.stashed, key=len),
            self.branch or other.branch,
        )


def _either(_path: str, one: Entry | None, other: Entry | None) -> Entry:
    entries = [entry for entry in (one, other) if entry]
    telling = max(entries, key=lambda entry: (entry.origin is not None, entry.shape is not Shape.MISSING))
    both_replace_it = len(entries) == 2 and not any(entry.origin or entry.maybe for entry in entries)
    return telling._replace(maybe=not both_replace_it)


def real_shape(path: str) -> Shape:
    try:
        mode = os.lstat(path).st_mode
    except (OSError, ValueError):
        return Shape.MISSING
    return Shape.FOLDER if stat.S_ISDIR(mode) else Shape.LINK if stat.S_ISLNK(mode) else Shape.FILE


def listing(folder: str, look: Look | None = None) -> dict[str, bool]:
    """Each entry's name, and whether it is a folder. With a `look`, raises Unanswered if they are too many."""
    found: dict[str, bool] = {}
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        while batch := list(islice(entries, _BATCH)):
            if look:
                look.count(len(batch))
            found.update((entry.name, entry.is_dir(follow_symlinks=False)) for entry in batch)
    return found


def real_text(path: str) -> str | None:
    """A regular file's text. Reading a pipe or a device could block, or use up its content."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > MOST_BYTES_READ or path.startswith("/proc/"):
            return None
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(MOST_BYTES_READ)
    except (OSError, ValueError):
        return None
