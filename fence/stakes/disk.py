"""The disk as a command would find it: today's files, overlaid with its own earlier effects."""

import functools
import stat
from contextlib import suppress
from enum import Enum, auto
from itertools import chain, islice
from typing import NamedTuple

from fence.agents import AGENTS
from fence.stakes import names
from fence.stakes.forkable import ForkableMap
from fence.stakes.paths import below, rebased, upwards, within
from fence.system import spelling
from fence.system.budget import Budget, Look
from fence.system.portable import open, os

MOST_BYTES_READ = 1_000_000
_MOST_LINKS = 40
_ENTRIES_PER_BATCH = 256
_MOST_COPIES_COMPARED = 16
_OTHER_TELLING_PATHS = (".env", ".fence.yaml", ".fence.yml", ".git/hooks", "authorized_keys", "Library/LaunchAgents")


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
    """Higher for an entry that was made later."""
    maybe: bool = False
    """Made in only one of two branches."""


class Saved(NamedTuple):
    """Work below `path` has gone into a commit, the index or a stash."""

    path: str
    untracked: bool = False
    repository: str | None = None
    """The top of the tree that saved it, if that is known. A submodule's files are not saved with it."""


class Mounts(NamedTuple):
    """How a new container sees this machine's disk."""

    root: str
    """A made-up scratch folder, which stands for the container's own files."""
    sources: tuple[tuple[str, str], ...]
    """Each path in the container, with what is mounted there."""

    def on_this_machine(self, path: str) -> str:
        """A path that has been translated before stays as it is."""
        path = "/" + os.path.normpath(path).lstrip("/")
        translated = [(source, source) for _, source in self.sources]
        fitting = [pair for pair in (*self.sources, *translated, (self.root, self.root)) if within(path, pair[0])]
        inside, source = max(fitting, key=lambda pair: len(pair[0]), default=("/", self.root))
        return os.path.normpath(os.path.join(source, os.path.relpath(path, inside)))


class Disk(NamedTuple):
    entries: ForkableMap[Entry]
    budget: Budget
    copies: tuple[tuple[str, str], ...] = ()
    """Each copy's or move's destination, with its origin."""
    staged: tuple[Saved, ...] = ()
    """What the command itself has added to the index."""
    saved: tuple[Saved, ...] = ()
    """What the command itself has committed, and the stash entries that it has applied."""
    stashed: tuple[tuple[Saved, ...], ...] = ()
    """What each stash made by the command itself holds, the newest last."""
    index_outlasts_stash: bool = False
    """The last git command was `stash --keep-index`, so what is staged stays staged through a pop."""
    branch: str | None = None
    """The git branch that the command has switched to."""
    mounts: Mounts | None = None
    """Set while the walk is inside a new container."""

    @classmethod
    def untouched(cls, budget: Budget) -> "Disk":
        return cls(ForkableMap(), budget)

    def overlay(self, path: str) -> Entry | None:
        """What the command has made of this path, if anything."""
        if not self.entries:
            return None
        found = []
        for at in upwards(path):
            if entry := self.entries.get(at):
                found.append((entry.stamp, at, entry))
        if not found:
            return None
        # The latest change counts, whether it was to the path or to a folder above it.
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
        if entry.origin:
            return entry.origin
        if entry.maybe:
            return path
        return None

    def resolve(self, path: str, *, follow: bool = True, start: str = "") -> str:
        """Without `..` and symlinks; the last part stays a link unless `follow`. `start` is resolved already."""
        if self.mounts:
            path = self.mounts.on_this_machine(path)
        pending = path.split("/")
        pending.reverse()  # A stack, with the next name on top.
        resolved = start
        links_followed = 0
        while pending:
            name = pending.pop()
            if not name or name == ".":
                continue
            if name == "..":
                resolved = resolved.rpartition("/")[0]
                continue

            here = f"{resolved}/{self._spelled(resolved, name)}"
            target = None
            if (pending or follow) and links_followed < _MOST_LINKS:
                target = self._link_target(here)
            if target is None:
                resolved = here
                continue

            links_followed += 1
            pending.extend(reversed(target.split("/")))
            if target.startswith("/"):
                resolved = ""
        return resolved or "/"

    def _spelled(self, folder: str, name: str) -> str:
        """Where a disk ignores case, all spellings of a name must lead to the same entry and the same rules."""
        stored = spelling.stored_name(folder, name)
        if stored != name:
            return stored
        usual = self._name_of_a_copy(folder, name) or _telling_names().get(name.lower(), name)
        if usual != name and not os.path.lexists(f"{folder}/{name}") and spelling.ignores_case(folder):
            return usual
        return name

    def _name_of_a_copy(self, folder: str, name: str) -> str | None:
        """Of a file that the command has put in this folder, under this name in any case."""
        for copy, _ in reversed(self.copies[-_MOST_COPIES_COMPARED:]):
            its_folder, _, its_name = copy.rpartition("/")
            if its_folder == folder and spelling.folded(its_name) == spelling.folded(name):
                return its_name
        return None

    def _link_target(self, path: str) -> str | None:
        if path.startswith(("/proc/self", "/dev/fd", "/dev/std")):
            return None  # These would lead to Fence's own process.
        entry = self.overlay(path)
        if entry is None:
            return _real_link_target(path)
        if entry.origin is not None:
            return _real_link_target(entry.origin)
        if entry.shape is Shape.LINK:
            return entry.text
        if entry.maybe:
            return _real_link_target(path)
        return None

    def names(self, folder: str, look: Look | None = None) -> list[str]:
        """Raises Unanswered if it is more than the budget allows. `look` is the larger look that it is part of."""
        look = look or Look(self.budget)
        look.count()
        origin = self.origin(folder)
        names: set[str] = set()
        if origin:
            names.update(listing(origin, look))
        if not self.entries:
            return sorted(names)
        names.update(os.path.basename(copy) for copy, _ in self.copies if os.path.dirname(copy) == folder)
        return sorted(name for name in names if self.shape(os.path.join(folder, name)) is not Shape.MISSING)

    def read(self, path: str) -> str | None:
        entry = self.overlay(path)
        if entry and entry.text is not None:
            return entry.text
        origin = self.origin(path)
        if not origin:
            return None
        return real_text(origin)

    def with_entry(self, path: str, shape: Shape, text: str | None = None, origin: str | None = None) -> "Disk":
        entry = Entry(shape, text, origin, stamp=self.entries.version + 1)
        return self._replace(entries=self.entries.set(path, entry))

    def with_copy(self, source: str, destination: str) -> "Disk":
        shape = self.shape(source)
        if shape is Shape.MISSING:
            # An unknown program may have made it.
            return self.with_entry(destination, Shape.FILE)
        entry = self.overlay(source)
        text = entry.text if entry else None
        origin = self.origin(source)
        disk = self.with_entry(destination, shape, text, origin)

        copies = list(self.copies)
        if origin:
            copies.append((destination, origin))
        if shape is Shape.FOLDER:
            for inner, inner_origin in self._copies_below(source):
                landing = rebased(inner, source, destination)
                copies.append((landing, inner_origin))
                disk = disk.with_entry(landing, self.shape(inner), origin=inner_origin)
        return disk._replace(copies=tuple(copies))

    def _copies_below(self, folder: str) -> list[tuple[str, str]]:
        """What the command has copied or moved into this folder, and is still there."""
        return [(copy, origin) for copy, origin in self.copies if below(copy, folder) and self.origin(copy) == origin]

    def origins_within(self, path: str) -> list[str]:
        """Today's files and folders that may be found at or below this path."""
        origins = []
        if origin := self.origin(path):
            origins.append(origin)
        if self.copies and self.shape(path) is not Shape.FILE:
            origins += [inner_origin for _, inner_origin in self._copies_below(path)]
        return origins

    def survives(self, original: str, doomed: str) -> bool:
        """Is one of today's files certain to be somewhere else when `doomed` goes?"""
        if not self.entries:
            return False
        copies = (rebased(original, origin, copy) for copy, origin in self.copies if within(original, origin))
        places = [place for place in (original, *copies) if self.origin(place) == original]
        if not any(within(place, doomed) for place in places):
            return True  # It has already left.
        elsewhere = (self.overlay(place) for place in places if not within(place, doomed))
        return any(entry is None or not entry.maybe for entry in elsewhere)

    def is_saved(self, path: str, repository: str, *, untracked: bool) -> bool:
        """Has the command put this file into a commit or a stash? Not every save takes in `untracked` files."""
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
            entries=self.entries.join(other.entries, _either),
            budget=self.budget,
            copies=tuple(dict.fromkeys((*self.copies, *other.copies))),
            staged=tuple(saved for saved in self.staged if saved in other.staged),
            saved=tuple(saved for saved in self.saved if saved in other.saved),
            stashed=min(self.stashed, other.stashed, key=len),
            index_outlasts_stash=self.index_outlasts_stash and other.index_outlasts_stash,
            branch=self.branch or other.branch,
            mounts=self.mounts,
        )


@functools.cache
def _telling_names() -> dict[str, str]:
    """Those that a program looks for, by their small letters. It would also find a new `.ZSHRC`."""
    paths = [*names.PROFILES, *names.CREDENTIAL_FOLDERS, *_OTHER_TELLING_PATHS]
    for agent in AGENTS.values():
        paths += [agent.project_folder, agent.user_folder, *agent.settings]
    return {name.lower(): name for path in paths for name in path.split("/")}


def _either(_path: str, one: Entry | None, other: Entry | None) -> Entry:
    """The entry for a path that two branches have left in different states."""
    entries = [entry for entry in (one, other) if entry]
    both_replace_it = len(entries) == 2 and not any(entry.origin or entry.maybe for entry in entries)
    return max(entries, key=_how_much_to_lose)._replace(maybe=not both_replace_it)


def _how_much_to_lose(entry: Entry) -> tuple[bool, bool]:
    """One of today's files outranks a new file, which outranks none."""
    return entry.origin is not None, entry.shape is not Shape.MISSING


def _real_link_target(path: str) -> str | None:
    try:
        return os.readlink(path)
    except (OSError, ValueError):
        return None


def real_shape(path: str) -> Shape:
    try:
        mode = os.lstat(path).st_mode
    except (OSError, ValueError):
        return Shape.MISSING
    if stat.S_ISDIR(mode):
        return Shape.FOLDER
    if stat.S_ISLNK(mode):
        return Shape.LINK
    return Shape.FILE


def listing(folder: str, look: Look | None = None) -> dict[str, bool]:
    """Each entry's name, and whether it is a folder. With a `look`, raises Unanswered if they are too many."""
    found: dict[str, bool] = {}
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        while batch := list(islice(entries, _ENTRIES_PER_BATCH)):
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
