"""An immutable map that can tell cheaply how two of its versions differ."""

from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

from rpds import HashTrieMap

V = TypeVar("V")


class _Change(NamedTuple):
    key: str
    previous: int
    """The version that this change was made to."""


class ForkableMap(Generic[V]):
    """The branches of a command each get a version; joining them costs only what they changed."""

    __slots__ = ("_changes", "_items", "version")

    def __init__(self) -> None:
        self._items: HashTrieMap[str, V] = HashTrieMap()
        self._changes: list[_Change] = []
        """One log for all versions of the map."""
        self.version = -1
        """The place in the log of the change that made this version."""

    def __bool__(self) -> bool:
        return self.version >= 0

    def is_related_to(self, other: "ForkableMap[V]") -> bool:
        return self._changes is other._changes

    def get(self, key: str) -> V | None:
        return self._items.get(key)

    def items(self) -> Iterable[tuple[str, V]]:
        return self._items.items()

    def set(self, key: str, value: V | None) -> "ForkableMap[V]":
        """A value of None takes the key out."""
        changed: ForkableMap[V] = ForkableMap.__new__(ForkableMap)
        if value is None:
            changed._items = self._items.discard(key)
        else:
            changed._items = self._items.insert(key, value)
        changed._changes = self._changes
        changed.version = len(self._changes)
        self._changes.append(_Change(key, self.version))
        return changed

    def join(self, other: "ForkableMap[V]", settle: Callable[[str, V | None, V | None], V | None]) -> "ForkableMap[V]":
        """`settle` picks the value where the two differ. They must be related: versions of one empty map."""
        joined = self
        for key in self._keys_changed_since_fork(other):
            mine, theirs = self.get(key), other.get(key)
            if mine != theirs:
                joined = joined.set(key, settle(key, mine, theirs))
        return joined

    def _keys_changed_since_fork(self, other: "ForkableMap[V]") -> Iterable[str]:
        """Steps back from whichever version is newer, until the two meet."""
        keys: dict[str, None] = {}
        mine, theirs = self.version, other.version
        while mine != theirs:
            if mine > theirs:
                key, mine = self._changes[mine]
            else:
                key, theirs = self._changes[theirs]
            keys[key] = None
        return keys
