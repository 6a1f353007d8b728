"""A snapshot while it is being filled, and the limits on what it may cost."""

from fence.stakes.machine import Machine
from fence.system.budget import has_passed
from fence.undo.store import Snapshot, Store

MEGABYTE = 1e6
TAKES_TOO_LONG = "saving it would take too long"
_MOST_FILES = 100_000


class TooLarge(Exception):
    """Its text says which limit was passed."""


class Draft:
    def __init__(self, snapshot: Snapshot, store: Store, machine: Machine, most_bytes: float) -> None:
        self.snapshot = snapshot
        self.store = store
        self.machine = machine
        self._most_bytes = most_bytes
        self._bytes = 0
        self._files = 0

    def check_time(self) -> None:
        if has_passed(self.machine.deadline):
            raise TooLarge(TAKES_TOO_LONG)

    def count_file(self) -> None:
        self._files += 1
        if self._files > _MOST_FILES:
            raise TooLarge(f"it is more than the {_MOST_FILES:,} files that one snapshot may hold")

    def count_bytes(self, size: int) -> None:
        self._bytes += size
        if self._bytes > self._most_bytes:
            raise TooLarge(f"it is more than the {self._most_bytes / MEGABYTE:g} MB that one snapshot may hold")

    def put(self, content: bytes) -> str:
        """Stores the content if it fits, and returns its digest."""
        self.count_bytes(len(content))
        return self.store.put_bytes(content)
