"""The string operators of `${name…}`."""

import re

from fence.shell import globs
from fence.shell.holes import Hole, Holes, as_written, is_known

_LONGEST_TRIMMED = 1000
_SLICE = re.compile(r"\s*(-?\d{1,9})?\s*(?::\s*(-?\d{1,9}))?\s*")
_HARMLESS_PREFIX = 12


def apply(holes: Holes, label: str, value: str, operator: str, argument: str) -> str:
    hole = holes.sole(value)
    if hole and hole.choices:
        return holes.either(apply(holes, label, choice, operator, argument) for choice in hole.choices)
    if operator == ":":
        return _slice(holes, label, value, argument)
    if is_known(value) and is_known(argument) and len(value) <= _LONGEST_TRIMMED:
        if operator[0] in "#%":
            return _trim(value, operator, argument)
        pattern, _, replacement = argument.partition("/")
        if operator[0] == "/" and pattern and pattern[0] not in "#%" and not globs.has_wildcards(pattern):
            return value.replace(pattern, as_written(replacement), -1 if operator == "//" else 1)
        if operator in ("^^", ",,"):
            return value.upper() if operator == "^^" else value.lower()
    # `${line%%=*}` keeps a setting's name and drops its value.
    return holes.add(Hole(label)) if operator == "%%" else holes.blend(label, value)


def _slice(holes: Holes, label: str, value: str, argument: str) -> str:
    bounds = _SLICE.fullmatch(argument)
    if not bounds:
        return holes.blend(label, value)
    start, length = int(bounds[1] or 0), int(bounds[2]) if bounds[2] else None
    if is_known(value):
        return value[start:][:length]
    shown = -start if start < 0 else length
    return holes.add(Hole(label)) if shown and 0 < shown <= _HARMLESS_PREFIX else holes.blend(label, value)


def _trim(value: str, operator: str, pattern: str) -> str:
    lengths = range(len(value) + 1)
    for length in reversed(lengths) if len(operator) == 2 else lengths:
        cut = length if operator[0] == "#" else len(value) - length
        dropped, kept = (value[:cut], value[cut:]) if operator[0] == "#" else (value[cut:], value[:cut])
        if globs.matches(dropped, pattern):
            return kept
    return value
