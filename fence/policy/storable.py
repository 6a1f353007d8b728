"""A pack's checked fields as plain data for the cache, and back. A tuple stands for anything with a class."""

from enum import Enum
from typing import Any

from fence.action import Kind
from fence.facts import How, Owner, Tag
from fence.policy.shapes import Located
from fence.verdict import Decision

_ENUMS: dict[str, type[Enum]] = {enum.__name__: enum for enum in (Decision, How, Kind, Owner, Tag)}


class NotStorable(Exception):
    """Such as a regex, or a date, whose meaning follows the local clock."""


def stored(value: Any) -> Any:
    kind = type(value)
    if value is None or kind in (str, int, float, bool):
        return value
    if kind is list:
        return [stored(item) for item in value]
    if kind is frozenset:
        return ("set", [stored(item) for item in value])
    if kind is Located:
        return ("located", {key: stored(item) for key, item in value.items()}, vars(value))
    if kind in _ENUMS.values():
        return (kind.__name__, value.name)
    raise NotStorable


def restored(value: Any) -> Any:
    if isinstance(value, list):
        return [restored(item) for item in value]
    if not isinstance(value, tuple):
        return value
    match value:
        case ("set", items):
            return frozenset(restored(items))
        case ("located", items, place):
            located = Located({key: restored(item) for key, item in items.items()})
            vars(located).update(place)
            return located
        case _:
            enum, name = value
            return _ENUMS[enum][name]
