"""PowerShell's operators, as far as their results can be worked out."""

import operator
import re
from collections.abc import Callable
from typing import Any

from fence.programs import masking
from fence.programs.windows import listing, values
from fence.programs.windows.scope import Scope
from fence.programs.windows.values import FALSE, TRUE, Value
from fence.shell.holes import as_written, is_known, is_literal

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_ORDER = {"gt": operator.gt, "ge": operator.ge, "lt": operator.lt, "le": operator.le}
_COMPARISON = re.compile(r"-[ci]?(?P<not>not|n(?=e))?(?P<test>eq?|like|match|contains|in|gt|ge|lt|le)")
_PLACEHOLDER = re.compile(r"\{(\d{1,3})(?:[,:][^{}]*)?\}")
_LONGEST_SPELLED_RANGE = 26
LONGEST_EDITED = 5000


def apply(shell: Scope, sign: str, left: Value, right: Value) -> Value:
    if sign in ("-and", "-or"):
        return _logical(shell, sign == "-or", values.truth(left), values.truth(right))
    if comparison := _COMPARISON.fullmatch(sign):
        return _compared(shell, comparison["test"], left, right, negated=bool(comparison["not"]))
    first, second = values.integer(left), values.integer(right)
    if sign in _ARITHMETIC and isinstance(left, str) and first is not None and second is not None:
        return str(_ARITHMETIC[sign](first, second))
    match sign.replace("-i", "-", 1).replace("-c", "-", 1):
        case "+":
            return _added(shell, left, right)
        case "..":
            if first is None or second is None or abs(second - first) > _LONGEST_SPELLED_RANGE:
                return shell.number()
            return tuple(str(number) for number in range(min(first, second), max(first, second) + 1))
        case "-" | "*" | "/" | "%":
            return shell.number()
        case "??":
            return _or_else(shell, left, right)
        case "-f":
            return _formatted(shell, values.text(left), values.items(right))
        case "-join":
            return joined(shell, values.text(right), values.items(left))
        case "-as":
            return left
        case "-replace" | "-split":
            return _by_pattern(shell, sign, left, values.items(right))
    return shell.holes.anything


def negated(shell: Scope, value: Value) -> Value:
    holds = values.truth(value)
    return shell.holes.anything if holds is None else values.of_truth(not holds)


def joined(shell: Scope, separator: str, items: tuple[str, ...]) -> str:
    return separator.join(items) if shell.can_afford(len(items) * len(separator)) else shell.holes.anything


def _logical(shell: Scope, decides: bool, left: bool | None, right: bool | None) -> Value:
    if decides in (left, right):
        return values.of_truth(decides)
    return shell.holes.anything if None in (left, right) else values.of_truth(not decides)


def _added(shell: Scope, left: Value, right: Value) -> Value:
    if isinstance(left, str):
        return shell.bounded(left + values.text(right))
    return (*left, *values.items(right)) if shell.can_afford(len(left)) else (shell.holes.anything,)


def _or_else(shell: Scope, left: Value, right: Value) -> Value:
    hole = shell.holes.sole(values.text(left))
    return right if left == values.NULL or (hole and hole.unset) else left


def _formatted(shell: Scope, template: str, given: tuple[str, ...]) -> str:
    def filling(found: re.Match[str]) -> str:
        position = int(found[1])
        return shell.bounded(given[position]) if position < len(given) else ""

    return shell.bounded(_PLACEHOLDER.sub(filling, template))


def _compared(shell: Scope, test: str, left: Value, right: Value, *, negated: bool) -> Value:
    if test == "in":
        test, left, right = "contains", right, left
    wanted = values.text(right)
    passes = _test(test, wanted) if is_known(wanted) else None
    if passes is None or not is_literal(values.text(left)):
        if test == "match" and isinstance(left, str):
            shell.set("matches", shell.unknown("$matches", left))
        return shell.holes.anything if isinstance(left, str) else left
    if test == "contains":
        return values.of_truth(any(map(passes, values.items(left))) != negated)
    if isinstance(left, tuple) and left:
        return tuple(item for item in left if passes(item) != negated)
    if test == "match":
        found = _regex(wanted).search(masking.encodable(values.text(left)))
        shell.set("matches", (found.group(0), *(group or "" for group in found.groups())) if found else ())
    if test in _ORDER and values.integer(left) is None:
        return shell.holes.anything
    return TRUE if passes(values.text(left)) != negated else FALSE


def _test(test: str, wanted: str) -> Callable[[str], bool] | None:
    if test == "like":
        return lambda item: any(listing.fits(each, wanted) for each in _spellings(item))
    if test == "match":
        pattern = _regex(wanted)
        if pattern is None:
            return None
        return lambda item: any(pattern.search(masking.encodable(each)) for each in _spellings(item))
    if test in _ORDER:
        limit = values.integer(wanted)
        return None if limit is None else lambda item: _ORDER[test](values.integer(item) or 0, limit)
    return lambda item: item.lower().replace("\\", "/") == wanted.lower().replace("\\", "/")


def _spellings(path: str) -> tuple[str, str]:
    """A pattern may be written for either kind of slash."""
    return path, path.replace("/", "\\")


def _regex(pattern: str) -> Any:
    """None if it is beyond the engine, which takes no longer for any pattern than for another."""
    return masking.regex(as_written(pattern), extended=True, caseless=True)


def _by_pattern(shell: Scope, sign: str, subject: Value, given: tuple[str, ...]) -> Value:
    """`-replace` and `-split`"""
    everything = values.text(subject) + "".join(given)
    if shell.holes.secrets(values.text(subject)) and is_known("".join(given)):
        edited = masking.filtered(
            shell.call, values.lines(subject), lambda line: values.text(_by_pattern(shell, sign, line, given))
        )
        return values.of_output(edited)
    pattern = _regex(given[0]) if given and is_known(everything) else None
    if pattern is None or len(everything) > LONGEST_EDITED:
        return shell.unknown(f"(… {sign} …)", everything)
    items = [masking.encodable(item) for item in values.items(subject)]
    second = given[1] if len(given) > 1 else ""
    if sign.endswith("split"):
        most = max((values.integer(second) or 0) - 1, 0)
        return tuple(part or "" for item in items for part in pattern.split(item, most))

    def replacement(found: Any) -> str:
        groups = dict(enumerate([found.group(0), *found.groups()]))
        return re.sub(r"\$([0-9])", lambda number: groups.get(int(number[1])) or "", masking.encodable(second))

    return values.collected(shell.bounded(pattern.sub(replacement, item)) for item in items)
