"""Subscripts, which count from 1, and from the end if they are negative."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from fence.system.regexes import compiled

_TERM = compiled(r"\s*([-+]?)\s*(\d{1,9}|[A-Za-z_]\w*)\s*")
_NUMBER = compiled(r"-?\d{1,9}")
Item = TypeVar("Item")


def span(items: Sequence[Item], first: int, last: int) -> Sequence[Item]:
    start = len(items) + first if first < 0 else max(first - 1, 0)
    end = len(items) + last + 1 if last < 0 else last
    if start < 0 or end < 0:
        return items[:0]
    return items[start:end]


def number(text: str, variable: Callable[[str], object]) -> int | None:
    """The value of a sum of numbers and variables. None if it is anything else."""
    total = at = 0
    while term := _TERM.match(text, at):
        sign, operand = term.groups()
        value = operand if operand.isdecimal() else variable(operand)
        if not isinstance(value, str) or not _NUMBER.fullmatch(value) or (at and not sign):
            return None
        total += -int(value) if sign == "-" else int(value)
        at = term.end()
    return total if text and at == len(text) else None
