"""Where the content of a deleted file may have gone."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from fence.errors import FenceError
from fence.stakes.paths import upwards
from fence.system.portable import os
from fence.undo.checkpoints.tree import FILE, LINK, Change, Entry
from fence.undo.noticing.likeness import Traces
from fence.undo.store import Store

_MOST_BYTES_OF_A_FILE = 2_000_000
# Of the deleted files, and again of the written ones.
_MOST_FILES_COMPARED = 500
_MOST_BYTES_COMPARED = 4_000_000
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


class Moves:
    def __init__(self, changes: Mapping[str, Change], predicted: Sequence[str], store: Store) -> None:
        self._changes = changes
        self._predicted = set(predicted)
        self._store = store
        self._deleted = _Texts(store)

    def has_taken(self, change: Change) -> bool:
        path, before, after = change
        if before is None:
            return False
        if _identity(before) in self._arrived:
            return True
        if after is not None and after.type == FILE and after.size > 1:
            return False  # It was put back, and not moved.
        if self._predicted and not self._predicted.isdisjoint(upwards(path)):
            return True
        if self._was_packed_or_unpacked(path):
            return True
        return not self._added.is_empty and Traces.of(self._deleted.read(before)).live_on_in(self._added)

    def _was_packed_or_unpacked(self, path: str) -> bool:
        stem, ending = os.path.splitext(path)
        successors = [stem] if ending in _COMPRESSED else [path + ending for ending in _COMPRESSED]
        return any(change.after and change.after.size for change in filter(None, map(self._changes.get, successors)))

    @cached_property
    def _arrived(self) -> set[object]:
        return {_identity(change.after) for change in self._changes.values() if change.after}

    @cached_property
    def _added(self) -> Traces:
        """A file may be renamed and edited, split, or merged into another, all in one call."""
        added = Traces.of(b"")
        written = _Texts(self._store)
        for _, before, after in self._changes.values():
            if after and after.stored_bytes and (before is None or before.content) and (text := written.read(after)):
                earlier = stored_content(self._store, before) if before else b""
                added.add(Traces.of(text).without(Traces.of(earlier)))
        return added


class _Texts:
    """Reads files from the store, and gives empty ones once the limits are used up."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._files_left = _MOST_FILES_COMPARED
        self._bytes_left = _MOST_BYTES_COMPARED

    def read(self, entry: Entry) -> bytes:
        if not self._files_left or entry.size > self._bytes_left:
            return b""
        content = stored_content(self._store, entry)
        self._files_left -= 1
        self._bytes_left -= len(content)
        return content


def _identity(entry: Entry) -> object:
    """Without a copy, the size is all that is known of a file."""
    if entry.type == LINK:
        return LINK, entry.content
    return entry.blob or (entry.type, entry.size)


def stored_content(store: Store, entry: Entry) -> bytes:
    """Empty if it is not in the store, or is too large to compare."""
    if entry.type == FILE and entry.content and entry.size <= _MOST_BYTES_OF_A_FILE:
        with suppress(OSError, FenceError):
            return store.read(entry.content)
    return b""
