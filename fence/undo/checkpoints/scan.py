"""Compares the disk with a tree, and brings the tree's folders up to date. Files are only noted, to be read later."""

import itertools
import stat
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from fence.stakes import database_files, generated, names
from fence.stakes.git import Repository
from fence.system import subtrees
from fence.system.budget import has_passed
from fence.system.portable import os
from fence.system.stamps import identity_of, stamp_of
from fence.undo.checkpoints import coverage
from fence.undo.checkpoints.limits import MOST_ENTRIES, SPARE_ENTRIES
from fence.undo.checkpoints.tree import (
    FILE,
    FOLDER,
    LINK,
    MARK,
    OUTPUT,
    SKIPPED,
    UNSEEN,
    Entry,
    is_in_git_folder,
    is_same,
)
from fence.undo.checkpoints.updates import Updates

_NOT_COVERED = (SKIPPED, OUTPUT, UNSEEN)
_MOST_HARD_LINKS = 1000


class Found(NamedTuple):
    """Something on the disk that may differ from its entry."""

    path: str
    status: os.stat_result
    is_discovery: bool
    """It may have been there for long, since its folder was not covered until now."""

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.status.st_mode)


class Unread:
    """The files that may differ from their entries, each with its size. There can be very many."""

    def __init__(self) -> None:
        self.changed: dict[str, int] = {}
        self.discovered: dict[str, int] = {}

    def add(self, path: str, size: int, *, is_discovery: bool) -> None:
        if is_discovery or path in self.discovered:
            self.changed.pop(path, None)
            self.discovered[path] = size
        else:
            self.changed[path] = size

    def __len__(self) -> int:
        return len(self.changed) + len(self.discovered)

    def __iter__(self) -> Iterator[str]:
        return itertools.chain(self.changed, self.discovered)

    def __contains__(self, path: str) -> bool:
        return path in self.changed or path in self.discovered

    def take(self, path: str) -> bool:
        """Returns whether it is a discovery."""
        self.changed.pop(path, None)
        return self.discovered.pop(path, None) is not None


class Surroundings(NamedTuple):
    home: str
    repository_of: Callable[[str], Repository | None]
    watch: Callable[[str], None]
    """Is given each folder just before it is listed."""
    deadline: float


class Scan:
    def __init__(self, updates: Updates, around: Surroundings, *, is_thorough: bool) -> None:
        """A thorough scan decides afresh what is covered. Any other keeps the earlier decisions."""
        self._updates = updates
        self._tree = updates.tree
        self._around = around
        self._is_thorough = is_thorough
        self.to_read = Unread()
        self.hard_linked: dict[str, int] = {}
        """The stamps of files that have a second name, through which they can change unwatched."""
        self._doubtful: list[Found] = []
        self._to_list: dict[str, list[Found]] = {}
        """By the top-level folder that they lie in."""
        self._entries_listed = Counter[str]()

    def look_at_top(self, top: str) -> None:
        self._look_at(top, is_discovery=self._tree.get(top) is None)
        self._finish()

    def look_at_paths(self, paths: Iterable[str]) -> None:
        """Looks at each path with all that is in it. One whose folder is not listed is passed by."""
        seen = set()
        for path in sorted(map(_deciding_path, paths)):
            folder, _, _ = path.rpartition("/")
            is_in_a_listed_folder = folder in self._tree.folders and self._tree.get(folder) is not None
            if folder in seen or path in seen:
                seen.add(path)
            elif is_in_a_listed_folder or path in self._tree.tops:
                seen.add(path)
                self._look_at(path, is_discovery=not is_in_a_listed_folder and self._tree.get(path) is None)
                if self._to_list:
                    self._finish()  # A later path may lie in a folder that this one drops.
        self._finish()

    def _look_at(self, path: str, *, is_discovery: bool) -> None:
        try:
            status = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            self._updates.remove(path)
        except PermissionError:
            return
        else:
            self._sort(Found(path, status, is_discovery))

    def _finish(self) -> None:
        while self._to_list or self._doubtful:
            while self._to_list:
                self._list_next_folder()
            self._ask_git_about_doubtful()

    def _sort(self, found: Found) -> None:
        path = found.path
        old = self._tree.get(path)
        if path == self._tree.root:
            self._take(found, FOLDER if found.is_folder else SKIPPED)
        elif is_in_git_folder(path, self._tree.root):
            self._sort_in_git_folder(found, old)
        elif self._is_among_output(path):
            self._sort_among_output(found)
        elif stat.S_ISLNK(found.status.st_mode):
            self._take(found, FILE)
        elif old and _file_type_of(old) == stat.S_IFMT(found.status.st_mode) and not self._is_thorough:
            self._take(found, old.type)
        elif coverage.may_be_generated(path, is_folder=found.is_folder) or _is_compiled(found):
            self._doubtful.append(found)
        else:
            self._take(found, FOLDER if found.is_folder else FILE)

    def _sort_among_output(self, found: Found) -> None:
        if not found.is_folder and coverage.is_kept_among_output(found.path, self._around.home):
            self._take(found, FILE)
        else:
            self._updates.note(found.path, None)

    def _sort_in_git_folder(self, found: Found, old: Entry | None) -> None:
        if old and old.type == UNSEEN and not self._is_thorough:
            return
        if entry_type := coverage.type_in_git_folder(found.path, is_folder=found.is_folder):
            self._take(found, entry_type)

    def _is_among_output(self, path: str) -> bool:
        folder, _, _ = path.rpartition("/")
        entry = self._tree.get(folder)
        return entry is not None and entry.type == OUTPUT

    def _ask_git_about_doubtful(self) -> None:
        by_repository: dict[Repository | None, list[Found]] = {}
        for found in self._doubtful:
            repository = self._around.repository_of(os.path.dirname(found.path))
            by_repository.setdefault(repository, []).append(found)
        self._doubtful = []
        for repository, doubtful in by_repository.items():
            is_folder = {found.path: found.is_folder for found in doubtful}
            types = coverage.types_of_doubtful(is_folder, repository, self._around.home)
            for found in doubtful:
                self._take(found, types[found.path])

    def _take(self, found: Found, entry_type: str) -> None:
        path, status, is_discovery = found
        old = self._tree.get(path)
        if old and old.type in _NOT_COVERED and old.type != entry_type:
            is_discovery = True
        if entry_type in (FOLDER, OUTPUT):
            self._queue(found._replace(is_discovery=is_discovery), entry_type)
        elif entry_type == MARK:
            # Linking a pack into the mirror changes its ctime.
            self._updates.note(path, Entry(MARK, stamp=hash((status.st_mtime_ns, identity_of(status), status.st_size))))
        elif entry_type == FILE and stat.S_ISREG(status.st_mode):
            self.to_read.add(path, status.st_size, is_discovery=is_discovery)
        elif entry_type == FILE and stat.S_ISLNK(status.st_mode):
            self._take_link(path, is_discovery=is_discovery)
        elif entry_type != UNSEEN:
            self._skip(found, old)

    def _skip(self, found: Found, old: Entry | None) -> None:
        is_still_a_file = old is not None and old.type == FILE and stat.S_ISREG(found.status.st_mode)
        is_still_a_folder = old is not None and old.type == FOLDER and found.is_folder
        if old and old.type != SKIPPED and not (is_still_a_file or is_still_a_folder):
            self._updates.remove(found.path)
        self._updates.note(found.path, Entry(SKIPPED, mode=stat.S_IFMT(found.status.st_mode)))

    def _take_link(self, path: str, *, is_discovery: bool) -> None:
        try:
            entry = Entry(LINK, stat.S_IMODE(os.lstat(path).st_mode), content=os.readlink(path))
        except OSError:
            self._updates.remove(path)
        else:
            self._updates.put(path, entry, is_discovery=is_discovery)

    def _queue(self, found: Found, entry_type: str) -> None:
        old = self._tree.get(found.path)
        entry = Entry(entry_type, stat.S_IMODE(found.status.st_mode))
        if entry_type == OUTPUT:
            if old and old.type in (FILE, LINK):
                self._updates.remove(found.path)
            elif old and old.type == FOLDER:
                found = found._replace(is_discovery=True)
            self._updates.note(found.path, entry)
        elif not is_same(old, entry):
            self._updates.put(found.path, entry, is_discovery=found.is_discovery)
        top_level, _, _ = found.path.removeprefix(self._tree.root + "/").partition("/")
        self._to_list.setdefault(top_level, []).append(found)

    def _list_next_folder(self) -> None:
        """The top-level folders take turns by size, so that a huge one cannot use up the limits of the others."""
        top_level = min(self._to_list, key=self._entries_listed.__getitem__)
        waiting = self._to_list[top_level]
        folder = waiting.pop()
        if not waiting:
            del self._to_list[top_level]
        try:
            statuses = self._statuses_in(folder)
        except (FileNotFoundError, NotADirectoryError):
            self._updates.remove(folder.path)
            return
        if statuses is None:
            self._give_up_on(folder.path)
        else:
            self._entries_listed[top_level] += len(statuses)
            self._compare(folder, statuses)

    def _statuses_in(self, folder: Found) -> dict[str, os.stat_result] | None:
        """None if the folder is past a limit, or cannot be read."""
        room = MOST_ENTRIES - self._tree.size - len(self.to_read) + len(self._tree.folders[folder.path])
        if not folder.is_discovery:
            room += SPARE_ENTRIES
        if has_passed(self._around.deadline):
            return None
        self._around.watch(folder.path)
        try:
            return subtrees.statuses_in(folder.path, max(room, len(self._tree.folders[folder.path])), _may_be_open)
        except PermissionError:
            return None

    def _give_up_on(self, folder: str) -> None:
        entry = self._tree.get(folder)
        if entry and entry.type == OUTPUT:
            self._updates.note(folder, Entry(SKIPPED, mode=stat.S_IFDIR))
        else:
            self._updates.note(folder, Entry(UNSEEN))

    def _compare(self, folder: Found, statuses: dict[str, os.stat_result]) -> None:
        known = self._tree.folders[folder.path]
        for name in known.keys() - statuses.keys():
            self._updates.remove(f"{folder.path}/{name}")
        built: set[str] = set()
        if self._is_thorough or statuses.keys() - known.keys():
            built = coverage.made_by_a_build(folder.path, statuses)
        for name, status in statuses.items():
            old = known.get(name)
            if status.st_nlink > 1 and stat.S_ISREG(status.st_mode) and len(self.hard_linked) < _MOST_HARD_LINKS:
                self.hard_linked[f"{folder.path}/{name}"] = stamp_of(status)
            is_unchanged = old is not None and old.type == FILE and old.stamp == stamp_of(status)
            if is_unchanged and not self._is_thorough:
                continue
            found = Found(f"{folder.path}/{name}", status, folder.is_discovery)
            if name in built and not (old and old.type == FILE):
                self._take(found, SKIPPED)
            elif not is_unchanged or self._is_worth_another_look(found.path):
                self._sort(found)

    def _is_worth_another_look(self, path: str) -> bool:
        """There may be room for its copy by now, or git may have come to ignore it."""
        return path in self._tree.not_held or coverage.may_be_generated(path, is_folder=False)


def _is_compiled(found: Found) -> bool:
    return not found.is_folder and bool(found.status.st_mode & stat.S_IXUSR) and generated.is_compiled(found.path)


def _file_type_of(entry: Entry) -> int:
    if entry.type == SKIPPED:
        return entry.mode
    if entry.type == FILE:
        return stat.S_IFREG
    if entry.type == LINK:
        return stat.S_IFLNK
    return stat.S_IFDIR


def _deciding_path(path: str) -> str:
    """A mark such as `pyvenv.cfg` decides what is covered in its whole folder."""
    folder, _, name = path.rpartition("/")
    return folder if name in coverage.MARKS_OF_A_BUILD else path


def _may_be_open(name: str) -> bool:
    return names.is_database(database_files.without_ending(name))
