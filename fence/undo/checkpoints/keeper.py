"""Takes one workspace's checkpoints. A scan is the truth, and a watcher only spares it most of its work."""

import threading
import time
from collections import OrderedDict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from fence.stakes.paths import within
from fence.system import locks
from fence.system.budget import seconds_until
from fence.system.portable import os
from fence.system.watching import Watcher
from fence.undo.checkpoints import coverage
from fence.undo.checkpoints.activity import Activity
from fence.undo.checkpoints.journal import Journal
from fence.undo.checkpoints.limits import MOST_ENTRIES
from fence.undo.checkpoints.occasion import Occasion
from fence.undo.checkpoints.polling import Polled
from fence.undo.checkpoints.reading import Reader
from fence.undo.checkpoints.repositories import Repositories
from fence.undo.checkpoints.scan import Scan, Surroundings
from fence.undo.checkpoints.tree import Tree, is_in_git_folder
from fence.undo.checkpoints.updates import Updates
from fence.undo.store import Store

_MOST_KEEPERS = 8
# Of the time that is left, waiting, listing folders and copying files must each be over after these shares.
_SHARE_FOR_A_LOCK = 0.7
_SHARE_FOR_LISTING = 0.5
_SHARE_FOR_COPYING = 0.8


class Keeper:
    def __init__(self, store: Store, root: str) -> None:
        self.root = root
        self.journal = Journal.of(store, root)
        self._activity: Activity | None = None
        self._watcher: Watcher | None = None
        self._can_watch = True
        self._polled = Polled()
        self.committed_blobs: dict[tuple[str, str], str | None] = {}
        """By commit and path. It spares asking git again after each edit of one file."""
        self._gaps = 0
        self.uncounted_bytes = 0
        """Added to the store, and not yet to its total."""

    @property
    def tree(self) -> Tree:
        return self.journal.tree

    def activity(self) -> Activity:
        """As it is on the disk. Whoever changes it must save it before letting go of the lock."""
        if self._activity is None:
            self._activity = Activity(self.journal.folder)
        else:
            self._activity.read()
        return self._activity

    @contextmanager
    def locked(self, occasion: Occasion) -> Iterator[None]:
        seconds = seconds_until(occasion.deadline) * _SHARE_FOR_A_LOCK
        with (
            locks.locked(occasion.store.folder, shared=True, seconds=seconds),
            locks.locked(self.journal.folder, seconds=seconds),
        ):
            try:
                yield
            except BaseException:
                # The tree in memory may be ahead of the one on the disk.
                self.forget()
                raise

    def forget(self) -> None:
        self.journal.forget()
        self._activity = None
        self._stop_watching()

    def _stop_watching(self) -> None:
        if self._watcher:
            self._watcher.close()
        self._watcher = None
        self._polled = Polled()

    def look(self, occasion: Occasion, *, only: Collection[str] | None = None, is_thorough: bool = False) -> Updates:
        """Brings the tree up to date, and leaves it to the caller to enter that in the journal.

        Without a watcher, a look at `only` these paths leaves any other change for the next one.
        """
        if not self.journal.catch_up():
            self._stop_watching()
        replayed, self.journal.folders_replayed = self.journal.folders_replayed, set()
        is_new = self.tree.get(self.root) is None
        changed = self._changed_paths(occasion)
        if changed is not None:
            changed |= replayed
        if changed is None and self._watcher is None and only is not None and not is_new:
            changed = {self._first_unknown_on_the_way_to(path) for path in only if within(path, self.root)}
        if is_thorough:
            changed = None

        updates = Updates(self.tree)
        if changed is None or changed:
            self._update(updates, occasion, changed, is_thorough=is_thorough)
        if not (is_new or is_thorough) and any(path.endswith(coverage.IGNORE_FILES) for path in updates.changes):
            self._update(updates, occasion, None, is_thorough=True)
        if self._watcher and not self._watcher.is_complete:
            self._can_watch = False
            self._stop_watching()
        return updates

    def _changed_paths(self, occasion: Occasion) -> set[str] | None:
        """None if only a scan can tell."""
        if self._watcher and not self._watcher.is_this_process:
            self._stop_watching()
        if self._watcher is None:
            if occasion.stays_running and self._can_watch:
                self._watcher = Watcher.start(self.root)
                self._can_watch = self._watcher is not None
            return None
        changed = self._watcher.changed()
        if changed is None:
            return None
        changed.update(self._polled.changed())
        # No watch sees a git folder outside the root come back.
        changed.update(top for top in self.tree.tops if self.tree.get(top) is None)
        return changed | self.tree.waiting

    def has_new_gaps(self) -> bool:
        """Since this was last asked. Naming them takes too long to do at every call."""
        unmirrored = [record for record in self.tree.repositories.values() if not record.is_mirrored]
        known = self._gaps
        self._gaps = len(self.tree.not_held) - len(self.tree.waiting) + len(unmirrored)
        return self._gaps > known

    def _first_unknown_on_the_way_to(self, path: str) -> str:
        while path != self.root and self.tree.get(os.path.dirname(path)) is None:
            path = os.path.dirname(path)
        return path

    def _update(self, updates: Updates, occasion: Occasion, changed: set[str] | None, *, is_thorough: bool) -> None:
        now = time.monotonic()
        seconds = seconds_until(occasion.deadline)
        repositories = Repositories(updates, occasion)
        around = Surroundings(
            occasion.machine.home, repositories.around, self._watch, now + seconds * _SHARE_FOR_LISTING
        )
        scan = Scan(updates, around, is_thorough=is_thorough)
        if changed is None:
            for top in self.tree.tops:
                scan.look_at_top(top)
        else:
            scan.look_at_paths(changed)

        repositories.read_those_touched([*updates.in_git, *self._in_git(scan.to_read)])
        for top in self.tree.tops:
            if self.tree.get(top) is None:
                scan.look_at_top(top)
        copying_ends = now + seconds * _SHARE_FOR_COPYING
        if self._watcher and changed is None:
            self._choose_polled(scan)
        Reader(updates, repositories, occasion, self._polled, copying_ends).read(scan.to_read)
        repositories.update_mirrors(is_thorough=is_thorough)
        updates.note_renewed_stamps()

    def _in_git(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if is_in_git_folder(path, self.root)]

    def _watch(self, folder: str) -> None:
        if self._watcher:
            self._watcher.watch(folder)

    def _choose_polled(self, scan: Scan) -> None:
        """After a whole scan. Each file that is read later is added too."""
        for path, entry in self.tree.entries():
            if entry.stored_bytes and not is_in_git_folder(path, self.root):
                self._polled.add(path, entry.stamp)
        for path, stamp in scan.hard_linked.items():
            if not is_in_git_folder(path, self.root):
                self._polled.add(path, stamp, is_hard_linked=True)


_keepers = OrderedDict[tuple[str, str], Keeper]()
_keepers_lock = threading.Lock()


def of(store: Store, root: str) -> Keeper:
    """A process keeps its last few workspaces in memory, while their entries together stay within the limit of one."""
    key = (store.folder, root)
    with _keepers_lock:
        keeper = _keepers.pop(key, None) or Keeper(store, root)
        while _keepers and (len(_keepers) >= _MOST_KEEPERS or _entries_with(keeper) > MOST_ENTRIES):
            _keepers.popitem(last=False)  # Its watcher closes when the last user lets go of it.
        _keepers[key] = keeper
        return keeper


def _entries_with(keeper: Keeper) -> int:
    return keeper.tree.size + sum(other.tree.size for other in _keepers.values())
