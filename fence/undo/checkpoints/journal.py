"""The files in which one workspace's checkpoints are kept.

`tree.jsonl` is the tree at some moment, a folder on each line. `recent.jsonl` has a line for each step since.
When that file grows long, the tree is written anew and its steps move to `older.jsonl`. An earlier state is the
present one with the later steps reversed. A line that a crash has cut short is passed over.
"""

import hashlib
import itertools
import json
import mmap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, BinaryIO

from fence.errors import FenceError
from fence.system import storage
from fence.system.portable import open, os
from fence.undo.checkpoints.steps import Step, entry_from, without_the_first
from fence.undo.checkpoints.tree import Entry, GitRecord, Tree
from fence.undo.store import Store

VERSION = 1
_TREE = "tree.jsonl"
_KEY_LENGTH = 16
_MOST_RECENT_BYTES = 1_000_000
_MOST_OLDER_BYTES = 30_000_000
_COMPACT = json.JSONEncoder(separators=(",", ":"), check_circular=False)
_DAMAGE = (ValueError, KeyError, TypeError, AttributeError)


def key_of(root: str) -> str:
    return hashlib.sha256(os.fsencode(root)).hexdigest()[:_KEY_LENGTH]


class Journal:
    """Its user holds the lock on `folder`."""

    def __init__(self, folder: str, root: str) -> None:
        self.folder = folder
        self.root = root
        self._tree_file = os.path.join(folder, _TREE)
        self.recent_file = os.path.join(folder, "recent.jsonl")
        self.older_file = os.path.join(folder, "older.jsonl")
        self.tree = Tree(root)
        self.last_number = 0
        self._loaded_from: tuple[int, int] | None = None
        self._bytes_read = 0
        self.bytes_written = 0
        self.folders_replayed: set[str] = set()
        """Those that another process has entered, and that this one may not be watching yet."""

    @classmethod
    def of(cls, store: Store, root: str) -> "Journal":
        return cls(os.path.join(store.timelines, key_of(root)), root)

    @property
    def exists(self) -> bool:
        return os.path.exists(self._tree_file)

    @property
    def size(self) -> int:
        return sum(map(_size_of, (self._tree_file, self.recent_file, self.older_file)))

    def forget(self) -> None:
        self._loaded_from = None
        self.tree = Tree(self.root)

    def catch_up(self) -> bool:
        """Takes in what other processes have written. False if the tree had to be loaded anew."""
        identity = _identity_of(self._tree_file)
        recent_bytes = _size_of(self.recent_file)
        is_current = identity is not None and identity == self._loaded_from and recent_bytes >= self._bytes_read
        if not is_current:
            self._load_tree()
            self._loaded_from = identity
            self._bytes_read = 0
        if recent_bytes > self._bytes_read:
            self._replay()
        return is_current

    def _load_tree(self) -> None:
        self.tree = Tree(self.root)
        try:
            with open(self._tree_file, "rb") as file:
                head = _head_of(file)
                for line in file:
                    self.tree.load(*json.loads(line))
            if self.tree.size != head["entries"]:
                raise ValueError("it is cut short")
            self.last_number = head["number"]
            self.tree.repositories = {root: GitRecord(*fields) for root, fields in head["repositories"].items()}
        except (FileNotFoundError, *_DAMAGE):
            # The workspace is then found anew, and the steps before that stay.
            self.tree = Tree(self.root)
            self.last_number = max((step.number for step in self.steps()), default=0)

    def _replay(self) -> None:
        with open(self.recent_file, "rb") as file:
            file.seek(self._bytes_read)
            lines = file.read()
        self._bytes_read += len(lines)
        for record in _records(lines.splitlines()):
            with suppress(*_DAMAGE):
                if record["number"] > self.last_number:
                    self._apply(Step.from_json(record), record.get("notes", {}))

    def _apply(self, step: Step, notes: Mapping[str, Sequence[Any] | None]) -> None:
        entries = {change.path: change.after for change in step.changes}
        entries.update((path, entry_from(fields)) for path, fields in notes.items())
        # In this order, a folder comes before what is in it.
        for path in sorted(entries):
            self.tree.put(path, entries[path])
            if path in self.tree.folders:
                self.folders_replayed.add(path)
        for root, (_, record) in step.repositories.items():
            self.tree.put_repository(root, record)
        self.last_number = step.number

    def append(self, step: Step, notes: Mapping[str, Entry | None], *, has_more_notes: bool = False) -> None:
        """The tree has the step's changes and the notes in it already."""
        record = {"version": VERSION, **step.as_json()}
        needs_a_new_tree = self._loaded_from is None or has_more_notes or self.root in notes
        if notes and not needs_a_new_tree:
            record["notes"] = notes
        # The line break in front ends a line that a crash has cut short.
        line = b"\n" + _COMPACT.encode(record).encode()
        storage.append(self.recent_file, line)
        self._bytes_read += len(line)
        self.bytes_written += len(line)
        self.last_number = step.number
        if needs_a_new_tree or self._bytes_read > _MOST_RECENT_BYTES:
            self.compact()

    def compact(self) -> None:
        steps = [step for step in _steps_in(self.recent_file, 0) if not step.is_empty]
        storage.append(self.older_file, _lines_of(steps))
        head = {
            "version": VERSION,
            "root": self.root,
            "number": self.last_number,
            "entries": self.tree.size,
            "repositories": self.tree.repositories,
        }
        lines = (_COMPACT.encode(part).encode() + b"\n" for part in itertools.chain([head], self.tree.folders.items()))
        size_before = _size_of(self._tree_file)
        storage.write_atomically(self._tree_file, lines, durable=False)
        self.bytes_written += _size_of(self._tree_file) - size_before
        with suppress(FileNotFoundError):
            os.unlink(self.recent_file)
        self._loaded_from = _identity_of(self._tree_file)
        self._bytes_read = 0
        if _size_of(self.older_file) > _MOST_OLDER_BYTES:
            steps = self.steps()
            self.replace_steps(without_the_first(steps, (len(steps) + 1) // 2))

    def steps(self, after: int = 0) -> list[Step]:
        """Those with a higher number, the oldest first."""
        steps = _steps_in(self.recent_file, after)
        if not steps or steps[0].number > after + 1:
            steps = _steps_in(self.older_file, after) + steps
        # A crash while compacting leaves a step in both files.
        by_number = {step.number: step for step in steps}
        return [by_number[number] for number in sorted(by_number)]

    def replace_steps(self, steps: Sequence[Step]) -> None:
        """Call it only after `compact`."""
        storage.write_atomically(self.older_file, (_lines_of([step]) for step in steps), durable=False)


def all_in(store: Store) -> Iterator[tuple[str, Journal | None]]:
    """Each workspace's folder in the store, with its journal if that can be read."""
    if not os.path.isdir(store.timelines):
        return
    for name in os.listdir(store.timelines):
        folder = os.path.join(store.timelines, name)
        try:
            with open(os.path.join(folder, _TREE), "rb") as file:
                root = _head_of(file)["root"]
        except (FileNotFoundError, *_DAMAGE):
            yield folder, None
        else:
            yield folder, Journal(folder, root)


def _head_of(file: BinaryIO) -> dict[str, Any]:
    for head in _records([file.readline()]):
        return head
    raise ValueError("it has no first line")


def size_of(step: Step) -> int:
    return len(_lines_of([step]))


def _lines_of(steps: Sequence[Step]) -> bytes:
    return "".join("\n" + _COMPACT.encode({"version": VERSION, **step.as_json()}) for step in steps).encode()


def _records(lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    for line in lines:
        try:
            record = json.loads(line)
            is_newer = record["version"] > VERSION
        except _DAMAGE:
            continue
        if is_newer:
            raise FenceError("a newer Fence wrote these checkpoints; upgrade Fence")
        yield record


def step_in(line: bytes) -> Step | None:
    """None if the line is damaged."""
    for record in _records([line]):
        with suppress(*_DAMAGE):
            step = Step.from_json(record)
            if step.number > 0:
                return step
    return None


def _steps_in(path: str, after: int) -> list[Step]:
    steps = []
    with suppress(FileNotFoundError), open(path, "rb") as file:
        # From the end, since most questions are about the last few steps.
        for _, line in lines_from_the_end(file.fileno(), 0, os.fstat(file.fileno()).st_size):
            if step := step_in(line):
                if step.number <= after:
                    break
                steps.append(step)
    return steps[::-1]


def lines_from_the_end(descriptor: int, start: int, end: int) -> Iterator[tuple[int, bytes]]:
    """Each with its offset. The file is mapped and not read, since the resident would never give that memory back."""
    if end <= start:
        return
    with mmap.mmap(descriptor, end, access=mmap.ACCESS_READ) as content:
        while end > start:
            line_start = max(content.rfind(b"\n", start, end) + 1, start)
            yield line_start, content[line_start:end]
            end = line_start - 1


def _size_of(path: str) -> int:
    try:
        return os.stat(path).st_size
    except FileNotFoundError:
        return 0


def _identity_of(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_ctime_ns
