"""Scopes, and what two branches leave in them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from fence.programs.code.values import Value


@dataclass(eq=False)
class Scope:
    file: str
    """The module's path. Inline code has a made-up one in the current folder."""
    outer: "Scope | None" = None
    is_block: bool = False
    names: dict[str, Value] = field(default_factory=dict)

    def inner(self, *, is_block: bool = False) -> "Scope":
        return Scope(self.file, self, is_block)

    def holder(self, name: str) -> "Scope | None":
        scope: Scope | None = self
        while scope and name not in scope.names:
            scope = scope.outer
        return scope

    def of_function(self) -> "Scope":
        scope = self
        while scope.is_block and scope.outer:
            scope = scope.outer
        return scope


class Change(NamedTuple):
    table: dict[str, Value]
    name: str
    existed: bool
    before: Value
    after: Value


Changes = dict[tuple[int, str], Change]


class Trail:
    """Every variable and field is set through this, so that a branch can be taken back."""

    def __init__(self) -> None:
        self._branches: list[Changes] = []

    @property
    def is_in_a_branch(self) -> bool:
        return bool(self._branches)

    def put(self, table: dict[str, Value], name: str, value: Value) -> None:
        if self._branches:
            changes, key = self._branches[-1], (id(table), name)
            if earlier := changes.get(key):
                changes[key] = earlier._replace(after=value)
            else:
                changes[key] = Change(table, name, name in table, table.get(name), value)
        table[name] = value

    @contextmanager
    def branch(self) -> Iterator[Changes]:
        """New names stay afterwards, because an object that the branch returns needs its fields."""
        changes: Changes = {}
        self._branches.append(changes)
        try:
            yield changes
        finally:
            self._branches.pop()
            for change in changes.values():
                if change.existed:
                    change.table[change.name] = change.before

    def join(self, branches: list[Changes], merge: Callable[[list[Value]], Value]) -> None:
        earliest: Changes = {}
        for changes in reversed(branches):
            earliest.update(changes)
        for key, change in earliest.items():
            values = [changes[key].after for changes in branches if key in changes]
            if change.existed and len(values) < len(branches):
                values.append(change.before)
            self.put(change.table, change.name, merge(values))
