"""Removes what is too old or does not fit, and then the content that nothing needs."""

import math
import time
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from fence.system import storage, subtrees
from fence.system.portable import os
from fence.undo.checkpoints import journal, thinning
from fence.undo.checkpoints.journal import Journal
from fence.undo.checkpoints.mirror import Mirror
from fence.undo.checkpoints.steps import Step, objects_of, without_the_first
from fence.undo.expiry import SECONDS_A_DAY
from fence.undo.store import DELETION, EDIT, Store, Summary

# The history of an hour's edits gives way as soon as a loss of the day before does.
_AGEING_OF_AN_EDIT = 24
_SECONDS_IN_USE = 3600
# Any other rank is an age in seconds.
_IN_ANY_CASE = -math.inf
_NEWEST_LOSS = -1


class _Part(NamedTuple):
    """Something in the store that stays or goes as a whole."""

    rank: float
    """The lowest is the most wanted."""
    time: float
    own_bytes: int
    objects: Set[str]
    remove: Callable[[], object]
    is_needed: Callable[[], bool] = lambda: True
    """False once a part that it depends on has gone."""


class _Timeline:
    """One workspace's checkpoints, while they are swept."""

    def __init__(self, source: Journal) -> None:
        self.journal = source
        self.used = max(os.path.getmtime(file.path) for file in os.scandir(source.folder))
        source.catch_up()
        self.stored_steps = source.steps()
        self.steps = thinning.thinned(self.stored_steps, time.time() - SECONDS_A_DAY)
        self.objects = objects_of((entry for _, entry in source.tree.entries()), source.tree.repositories.values())
        self.common_dirs = {record.common_dir for record in source.tree.repositories.values()}
        self.tree_bytes = source.size - sum(map(journal.size_of, self.stored_steps))
        self.first_kept = 0
        self.is_removed = False
        source.forget()

    def remove(self) -> None:
        self.is_removed = True
        subtrees.remove(self.journal.folder)

    def remove_up_to(self, step: Step) -> None:
        """An earlier state is worked out through all the later steps, so none may be missing."""
        self.first_kept = max(self.first_kept, step.number + 1)

    def needs(self, step: Step) -> bool:
        return not self.is_removed and step.number >= self.first_kept

    def write(self) -> None:
        kept = without_the_first(self.steps, sum(step.number < self.first_kept for step in self.steps))
        if not self.is_removed and kept != self.stored_steps:
            self.journal.catch_up()
            self.journal.compact()
            self.journal.replace_steps(kept)
            self.journal.forget()


class Sweep:
    """Its user holds the store's lock."""

    def __init__(self, store: Store, too_old: float, room: float, keeping: str) -> None:
        """`keeping` is the id of a snapshot that stays in any case."""
        self._store = store
        self._now = time.time()
        self._too_old = too_old
        self._room = room
        self._keeping = keeping
        self._sizes: dict[str, int] = {}

    def run(self) -> Summary:
        with suppress(OSError):
            subtrees.remove(self._store.scratch)
        stored = dict(self._stored_objects())
        self._sizes = {digest: file.stat().st_size for digest, file in stored.items()}
        timelines = list(self._timelines())
        others = [*self._snapshots(), *self._git_objects(timelines)]
        if self._bytes_of([*others, *self._parts_of(timelines)]) > self._room:
            for timeline in timelines:
                timeline.steps = thinning.thinned(timeline.steps, math.inf)

        needed: set[str] = set()
        released: set[str] = set()
        total = 0
        oldest = self._now
        for part in sorted([*others, *self._parts_of(timelines)], key=lambda part: part.rank):
            size = part.own_bytes + sum(self._sizes.get(digest, 0) for digest in part.objects - needed)
            fits = part.time >= self._too_old and total + size <= self._room
            if part.rank == _IN_ANY_CASE or (fits and part.is_needed()):
                needed |= part.objects
                total += size
                oldest = min(oldest, part.time)
            else:
                part.remove()
                released |= part.objects
        for timeline in timelines:
            timeline.write()

        unneeded = stored.keys() - needed
        if self._store.damaged:
            # Content that nothing claims may belong to a snapshot that could not be read just now.
            unneeded &= released.union(*(step.objects for each in timelines for step in each.stored_steps))
        for digest in unneeded:
            os.unlink(stored[digest].path)
        return Summary(total, oldest, swept=self._now)

    def _bytes_of(self, parts: list[_Part]) -> int:
        objects = set[str]().union(*(part.objects for part in parts))
        return sum(part.own_bytes for part in parts) + sum(self._sizes.get(digest, 0) for digest in objects)

    def _stored_objects(self) -> Iterator[tuple[str, os.DirEntry[str]]]:
        """With their digests. A partial file that a crash left comes under a name that nothing claims."""
        for entry in os.scandir(storage.private_folder(self._store.objects)):
            if entry.is_dir():
                yield from ((entry.name + file.name, file) for file in os.scandir(entry.path))
            else:
                yield entry.name, entry

    def _timelines(self) -> Iterator[_Timeline]:
        for folder, source in journal.all_in(self._store):
            if source:
                yield _Timeline(source)
            elif os.path.getmtime(folder) < self._too_old:
                subtrees.remove(folder)

    def _snapshots(self) -> Iterator[_Part]:
        snapshots = self._store.snapshots()
        losses = [each for each in snapshots if each.kind == DELETION and not (each.undone or each.is_minor)]
        for snapshot in snapshots:
            rank = self._now - snapshot.time
            if snapshot.id == self._keeping:
                rank = _IN_ANY_CASE
            elif losses and snapshot is losses[0]:
                rank = _NEWEST_LOSS
            elif snapshot.kind == EDIT:
                rank *= _AGEING_OF_AN_EDIT
            manifest = self._store.manifest_path(snapshot.id)
            yield _Part(rank, snapshot.time, os.path.getsize(manifest), snapshot.objects, partial(os.unlink, manifest))

    def _parts_of(self, timelines: list[_Timeline]) -> Iterator[_Part]:
        for timeline in timelines:
            yield _Part(
                self._rank_of_a_workspace(timeline.used),
                timeline.used,
                timeline.tree_bytes,
                timeline.objects,
                timeline.remove,
            )
            for step in reversed(timeline.steps):
                rank = max(self._now - step.time, 0) * _AGEING_OF_AN_EDIT
                remove = partial(timeline.remove_up_to, step)
                yield _Part(rank, step.time, journal.size_of(step), step.objects, remove, partial(timeline.needs, step))

    def _rank_of_a_workspace(self, used: float) -> float:
        """What one that is in use holds today goes before all history, since it would be copied again at once."""
        idle_seconds = self._now - used
        if idle_seconds < _SECONDS_IN_USE:
            return _NEWEST_LOSS - (_SECONDS_IN_USE - idle_seconds)
        return idle_seconds

    def _git_objects(self, timelines: list[_Timeline]) -> Iterator[_Part]:
        for mirror in Mirror.all_in(self._store):
            uses = [timeline.used for timeline in timelines if mirror.common_dir in timeline.common_dirs]
            dropped = mirror.dropped()
            used = max([*uses, *(file.since for file in dropped)], default=0)
            remove_all = partial(subtrees.remove, mirror.folder)
            yield _Part(self._rank_of_a_workspace(used), used, mirror.copied_bytes(), set(), remove_all)
            for file in dropped:
                yield _Part(max(self._now - file.since, 0), file.since, file.size, set(), partial(_unlink, file.path))


def _unlink(path: str) -> None:
    if os.path.exists(path):  # Its whole mirror may have gone.
        os.unlink(path)
