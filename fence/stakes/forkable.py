"""An immutable map that can tell cheaply how two of its versions differ."""

from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

from rpds import HashTrieMap

V = TypeVar("V")


class _Change(NamedTuple):
    key: str
    previous: int


class ForkableMap(Generic[V]):
    """The branches of a command each get a version; joining them costs only what they changed."""

    __slots__ = ("_changes", "_items", "version")

    def __init__(self) -> None:
        self._items: HashTrieMap[str, V] = HashTrieMap()
        self._changes: list[_Change] = []
        self.version = -1

    def __bool__(self) -> bool:
        return self.version >= 0

    def is_related_to(self, other: "ForkableMap[V]") -> bool:
        return self._changes is other._changes

    def get(self, key: str) -> V | None:
        return self._items.get(key)

    def items(self) -> Iterable[tuple[str, V]]:
        return self._items.items()

    def set(self, key: str, value: V | None) -> "ForkableMap[V]":
        changed: ForkableMap[V] = ForkableMap.__new__(ForkableMap)
        changed._items = self._items.discard(key) if value is None else self._items.insert(key, value)
        changed._changes, changed.version = self._changes, len(self._changes)
        self._changes.append(_Change(key, self.version))
        return changed

    def join(self, other: "ForkableMap[V]", settle: Callable[[str, V | None, V | None], V | None]) -> "ForkableMap[V]":
        """The two must be related: versions of one empty map."""
        keys: dict[str, None] = {}
        newer, older = self.version, other.version
        while newer != older:
            newer, older = max(newer, older), min(newer, older)
            key, newer = self._changes[newer]
            keys[key] = None
        joined = self
        for key in keys:
            if (mine := self.get(key)) != (theirs := other.get(key)):
                joined = joined.set(key, settle(key, mine, theirs))
        return joined
