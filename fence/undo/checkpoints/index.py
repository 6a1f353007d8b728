"""Finds the steps about one file, content or repository, without reading a workspace's whole journal each time.

An index holds only where each step lies in the journal's files. Before each use it reads what any process has appended
to them since, and it is built anew if they have changed in any other way.
"""

import bisect
import threading
import weakref
from collections.abc import Hashable, Iterator
from functools import lru_cache
from typing import NamedTuple

from fence.system import forking
from fence.system.portable import os
from fence.undo.checkpoints import journal
from fence.undo.checkpoints.journal import Journal
from fence.undo.checkpoints.steps import Endings, Step

_MOST_INDEXES = 8
_MOST_CONCLUSIONS = 256
_BYTES_COMPARED = 256


class _File:
    """One of a journal's files. It stays open, so that its lines outlive its name and no other file gets its inode."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._descriptor = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)
        self._status = os.fstat(self._descriptor)
        self._read_up_to = 0
        self._last_bytes = b""

    @classmethod
    def at(cls, path: str) -> "_File | None":
        try:
            return cls(path)
        except FileNotFoundError:
            return None

    def is_in_its_place(self) -> bool:
        try:
            return os.path.samestat(os.stat(self._path), self._status)
        except FileNotFoundError:
            return False

    def has_only_grown(self) -> bool:
        return self.read(self._read_up_to - len(self._last_bytes), len(self._last_bytes)) == self._last_bytes

    def read(self, start: int, length: int) -> bytes:
        return os.pread(self._descriptor, length, start)

    def new_steps(self) -> Iterator[tuple[Step, "_Place"]]:
        """The last one comes first. A last line that cannot be read may still be being written, and is tried again."""
        size = os.fstat(self._descriptor).st_size
        read_up_to = size
        for start, line in journal.lines_from_the_end(self._descriptor, self._read_up_to, size):
            if step := journal.step_in(line):
                yield step, _Place(self, start, len(line), step.time)
            elif start + len(line) == size:
                read_up_to = start
        if read_up_to != self._read_up_to:
            compared = min(read_up_to, _BYTES_COMPARED)
            self._last_bytes = self.read(read_up_to - compared, compared)
            self._read_up_to = read_up_to


class _Place(NamedTuple):
    file: _File
    start: int
    length: int
    time: float
    """Of the step. It tells one that has moved to the other file from a new one with the same number."""


class Conclusion(NamedTuple):
    """An answer that was worked out from the steps up to one, so that the next question can stop there."""

    number: int
    answer: bool
    bystanders: set[str]
    """The ids of the calls that these steps list, and that were taken for no authors. A later step may correct that."""


class Index:
    """Its lists hold the numbers of steps, the oldest first."""

    def __init__(self) -> None:
        self.last_number = 0
        self.by_path: dict[str, list[int]] = {}
        self.by_blob_before: dict[str, list[int]] = {}
        """Where stored content went away."""
        self.by_repository: dict[str, list[int]] = {}
        self.endings = Endings()
        self.conclusions: dict[Hashable, Conclusion] = {}
        """Their user holds the workspace's lock."""
        self._places: dict[int, _Place] = {}
        self._recent: _File | None = None
        self._older: _File | None = None

    def step(self, number: int) -> Step:
        place = self._places[number]
        step = journal.step_in(place.file.read(place.start, place.length))
        if step is None or step.number != number:
            _slot_of.cache_clear()
            raise OSError("the checkpoints were overwritten while they were in use")
        return step

    def conclude(self, question: Hashable, conclusion: Conclusion) -> None:
        self.conclusions.pop(question, None)
        self.conclusions[question] = conclusion
        if len(self.conclusions) > _MOST_CONCLUSIONS:
            del self.conclusions[next(iter(self.conclusions))]

    def catch_up(self, source: Journal) -> bool:
        """False if the files are no longer what it was built from. It is then of no use."""
        if not all(file.has_only_grown() for file in (self._recent, self._older) if file):
            return False
        # Steps move from the recent file to the older one, so in this order none is missed.
        moved = None
        if not (self._recent and self._recent.is_in_its_place()):
            moved, self._recent = self._recent, _File.at(source.recent_file)
        if self._older and not self._older.is_in_its_place():
            return False
        self._older = self._older or _File.at(source.older_file)
        if not self._read_new_steps():
            return False
        return moved is None or self._has_found_again(moved)

    def _read_new_steps(self) -> bool:
        seen = set()
        for file in filter(None, (self._recent, self._older)):
            for step, place in file.new_steps():
                # A crash while compacting leaves a step in both files, and the later line counts.
                if step.number in seen or step.is_empty:
                    continue
                seen.add(step.number)
                known = self._places.get(step.number)
                if step.number > self.last_number:
                    self._enter(step)
                elif known is None or known.time != step.time:
                    return False
                self._places[step.number] = place
        self.last_number = max(self.last_number, max(seen, default=0))
        return True

    def _has_found_again(self, moved: _File) -> bool:
        return not any(place.file is moved for place in self._places.values())

    def _enter(self, step: Step) -> None:
        for path, before, _ in step.changes:
            _add(self.by_path, path, step.number)
            if before and before.blob and before.stored_bytes:
                _add(self.by_blob_before, before.blob, step.number)
        for root in step.repositories:
            _add(self.by_repository, root, step.number)
        self.endings.note(step)
        told_of = [*step.ran, *step.lost]
        for question, conclusion in list(self.conclusions.items()):
            if not conclusion.bystanders.isdisjoint(told_of):
                del self.conclusions[question]


def _add(lists: dict[str, list[int]], key: str, number: int) -> None:
    numbers = lists.get(key)
    if numbers is None:
        lists[key] = [number]
        return
    position = bisect.bisect_left(numbers, number)
    if position == len(numbers) or numbers[position] != number:
        numbers.insert(position, number)


class _Slot:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.index: Index | None = None


@lru_cache(_MOST_INDEXES)
def _slot_of(folder: str) -> _Slot:
    return _Slot()


forking.after_a_fork(_slot_of.cache_clear)  # Another thread may have held a lock.


def of(source: Journal) -> Index:
    """It is up to date, and needs no lock on the workspace."""
    slot = _slot_of(source.folder)
    with slot.lock:
        # One that is interrupted while it catches up is not used again.
        index, slot.index = slot.index, None
        if index is None or not index.catch_up(source):
            index = Index()
            index.catch_up(source)
        slot.index = index
        return index
