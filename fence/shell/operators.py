"""The string operators of `${name…}`."""

from collections.abc import Iterable

from fence.shell import globs
from fence.shell.holes import Hole, Holes, as_written, is_known
from fence.system.regexes import compiled

_LONGEST_TRIMMED = 1000
_SLICE = compiled(r"\s*(-?\d{1,9})?\s*(?::\s*(-?\d{1,9}))?\s*")
# A piece of a secret that is no longer than this gives nothing away.
_LONGEST_HARMLESS_SLICE = 12


def apply(holes: Holes, label: str, value: str, operator: str, argument: str) -> str:
    """`label` names the hole that stands for the result, if that cannot be worked out."""
    hole = holes.sole(value)
    if hole and hole.choices:
        return holes.either(apply(holes, label, choice, operator, argument) for choice in hole.choices)
    if operator == ":":
        return _slice(holes, label, value, argument)
    if is_known(value) and is_known(argument) and len(value) <= _LONGEST_TRIMMED:
        changed = _on_known_text(value, operator, argument)
        if changed is not None:
            return changed
    if operator == "%%":
        # `${line%%=*}` keeps a setting's name and drops its value.
        return holes.add(Hole(label))
    return holes.blend(label, value)


def _on_known_text(value: str, operator: str, argument: str) -> str | None:
    """None for the forms that are not worked out."""
    match operator:
        case "#" | "##":
            return _without_prefix(value, argument, longest=operator == "##")
        case "%" | "%%":
            return _without_suffix(value, argument, longest=operator == "%%")
        case "/" | "//":
            return _replaced(value, argument, everywhere=operator == "//")
        case "^^":
            return value.upper()
        case ",,":
            return value.lower()
    return None


def _slice(holes: Holes, label: str, value: str, argument: str) -> str:
    bounds = _SLICE.fullmatch(argument)
    if not bounds:
        return holes.blend(label, value)
    start = int(bounds[1] or 0)
    length = int(bounds[2]) if bounds[2] else None
    if is_known(value):
        return value[start:][:length]
    most_shown = -start if start < 0 else length
    if most_shown is not None and 0 < most_shown <= _LONGEST_HARMLESS_SLICE:
        return holes.add(Hole(label))
    return holes.blend(label, value)


def _without_prefix(value: str, pattern: str, *, longest: bool) -> str:
    for length in _lengths_to_try(value, longest_first=longest):
        if globs.matches(value[:length], pattern):
            return value[length:]
    return value


def _without_suffix(value: str, pattern: str, *, longest: bool) -> str:
    for length in _lengths_to_try(value, longest_first=longest):
        cut = len(value) - length
        if globs.matches(value[cut:], pattern):
            return value[:cut]
    return value


def _lengths_to_try(value: str, *, longest_first: bool) -> Iterable[int]:
    lengths = range(len(value) + 1)
    if longest_first:
        return reversed(lengths)
    return lengths


def _replaced(value: str, argument: str, *, everywhere: bool) -> str | None:
    """None unless the pattern is plain text, with no anchor and no wildcard."""
    pattern, _, replacement = argument.partition("/")
    if not pattern or pattern.startswith(("#", "%")) or globs.has_wildcards(pattern):
        return None
    if everywhere:
        return value.replace(pattern, as_written(replacement))
    return value.replace(pattern, as_written(replacement), 1)
