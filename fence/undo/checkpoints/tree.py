"""What a workspace held at its last checkpoint."""

import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from fence.stakes.paths import within

# The types of entry
FILE = "file"
LINK = "link"
FOLDER = "folder"
OUTPUT = "output"
"""An ignored folder such as `build`. Only a secret or a database at its top is covered."""
SKIPPED = "skipped"
"""A build can make it again, or it has no content, like a socket."""
UNSEEN = "unseen"
"""A folder that is too large to list, or cannot be read."""
MARK = "mark"
"""Git's index or one of its packs. A change is noticed, and the content is kept another way."""

NO_STAMP = 0
"""Matches no file, so the file is read again at the next scan."""
BUSY_STAMP = 1
"""Likewise, for a file that another program keeps to itself, as it can on Windows."""
_LISTED = (FOLDER, OUTPUT)


class Entry(NamedTuple):
    type: str
    mode: int = 0
    size: int = 0
    blob: str | None = None
    """Git's id for a file's very bytes. None if no copy of the file is held."""
    content: str | None = None
    """A link's target, or the SHA-256 of a file in the store. None if git holds the file."""
    stamp: int = NO_STAMP
    """While a file's stamp stays the same, it is not read again."""

    @property
    def is_held(self) -> bool:
        """Can it be brought back?"""
        if self.type == FILE:
            return self.blob is not None
        return self.type in (LINK, FOLDER)

    @property
    def stored_bytes(self) -> int:
        if self.type == FILE and self.content:
            return self.size
        return 0


class Change(NamedTuple):
    """None stands for nothing at that path."""

    path: str
    before: Entry | None
    after: Entry | None


class GitRecord(NamedTuple):
    """Where a work tree's repository lies, and what state it is in."""

    git_dir: str
    common_dir: str
    id_length: int
    state: str | None
    """The digest of its stored `GitState`. None if git could not read it."""
    is_mirrored: bool = True
    """False if some of its history is too large to keep."""
    born: float | None = None
    """When its folder of objects was made. This tells a new repository from one whose history was rewritten."""


def has_same_content(one: Entry, other: Entry) -> bool:
    if one.type != other.type:
        return False
    if one.type == FOLDER:
        return True
    if one.content is not None and one.content == other.content:
        return True
    if one.is_held or other.is_held:
        return one.blob is not None and one.blob == other.blob
    return one.size == other.size


def is_same(one: Entry | None, other: Entry | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.mode == other.mode and has_same_content(one, other)


def is_in_git_folder(path: str, root: str) -> bool:
    """Outside its root, a tree holds nothing but the git folder of a linked worktree."""
    inside = path.removeprefix(root)
    is_outside = inside == path or not (inside == "" or inside.startswith("/"))
    return is_outside or "/.git/" in inside or inside.endswith("/.git")


def is_workspace_file(path: str, root: str) -> bool:
    """Of a git folder, only the hooks count, which a person writes by hand."""
    if not is_in_git_folder(path, root):
        return True
    return "/.git/hooks/" in path and not path.endswith(".sample")


class Tree:
    def __init__(self, root: str) -> None:
        self.root = root
        self.folders: dict[str, dict[str, Entry]] = {}
        """The entries of each listed folder, by name. The root has its own entry in the folder above it."""
        self.repositories: dict[str, GitRecord] = {}
        """By the top folder of the work tree."""
        self.size = 0
        self.stored_bytes = 0
        self.not_held: set[str] = set()
        """The files without a copy, and the folders without a listing."""
        self.waiting: set[str] = set()
        """Those files of `not_held` for which there has only been no time yet."""

    @property
    def tops(self) -> list[str]:
        """The root, and any git folder of its repositories that lies outside it."""
        common_dirs = {record.common_dir for record in self.repositories.values()}
        return [self.root, *sorted(folder for folder in common_dirs if not within(folder, self.root))]

    def get(self, path: str) -> Entry | None:
        folder, _, name = path.rpartition("/")
        entries = self.folders.get(folder)
        if entries is None:
            return None
        return entries.get(name)

    def put(self, path: str, entry: Entry | None) -> None:
        """A folder that goes, or becomes anything else, takes its entries along."""
        folder, _, name = path.rpartition("/")
        if old := self.get(path):
            if entry is None or entry.type != old.type:
                for inner in list(self.folders.get(path, ())):
                    self.put(f"{path}/{inner}", None)
                self.folders.pop(path, None)
            self.size -= 1
            self.stored_bytes -= old.stored_bytes
            self.not_held.discard(path)
            self.waiting.discard(path)
            del self.folders[folder][name]
        if entry is None:
            return
        self.folders.setdefault(folder, {})[name] = entry
        self._count(folder, name, entry)
        if entry.type in _LISTED:
            self.folders.setdefault(path, {})

    def put_repository(self, root: str, record: GitRecord | None) -> None:
        if record is None:
            self.repositories.pop(root, None)
        else:
            self.repositories[root] = record

    def load(self, folder: str, stored: dict[str, list[Any]]) -> None:
        """Adds a folder's entries as JSON has them."""
        entries = self.folders[folder] = {}
        for name, (entry_type, *fields) in stored.items():
            entries[name] = entry = Entry(sys.intern(entry_type), *fields)
            self._count(folder, name, entry)

    def _count(self, folder: str, name: str, entry: Entry) -> None:
        self.size += 1
        if entry.content:
            self.stored_bytes += entry.stored_bytes
        elif entry.type in (FILE, UNSEEN) and entry.blob is None:
            self.not_held.add(f"{folder}/{name}")
            if entry.type == FILE and entry.stamp == NO_STAMP:
                self.waiting.add(f"{folder}/{name}")

    def below(self, folder: str) -> Iterator[tuple[str, Entry]]:
        """Every entry in a folder, at any depth."""
        for name, entry in self.folders.get(folder, {}).items():
            path = f"{folder}/{name}"
            yield path, entry
            if entry.type in _LISTED:
                yield from self.below(path)

    def entries(self) -> Iterator[tuple[str, Entry]]:
        for folder, entries in self.folders.items():
            for name, entry in entries.items():
                yield f"{folder}/{name}", entry

    def work_tree_of(self, path: str) -> str | None:
        """The top of the innermost work tree that holds this path."""
        around = [root for root in self.repositories if within(path, root)]
        return max(around, key=len, default=None)
