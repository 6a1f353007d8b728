"""Guards on the values of arguments: bounds, patterns, SQL and memory writes."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from fence.calls import arguments
from fence.policy import patterns
from fence.policy.guard_schema import SCOPES, SENSITIVITIES
from fence.policy.matching import Scene, searches
from fence.text.redaction import scrub
from fence.tools.unknown_tools import may_name_sql

_LOOKS_LIKE_SQL = re.compile(
    r"\s*(?:(?:insert|replace|merge)\s+into|delete\s+from|update\s+\S+\s+set|truncate\s+table|with\s+\w+\s+as\s*\("
    r"|(?:drop|alter|create)\s+(?:table|database|schema|index|view)|select\s.{0,2000}?(?:;|\sfrom\s+\S+\s+where))",
    re.IGNORECASE | re.DOTALL,
)
_TYPES = {"text": (str,), "number": (int, float)}
_MOST_SHOWN_OF_REGEXES = 300
_MOST_SHOWN_OF_A_VALUE = 50


def of_length(most: float, scene: Scene) -> Iterator[str]:
    length = len(arguments.as_text(scene.action.arguments))
    if length > most:
        yield f"The arguments are {length:,} characters long, and the most is {most:,.0f}."


def of_arguments(table: Mapping[str, list[Mapping[str, Any]]], scene: Scene) -> Iterator[str]:
    given = scene.action.arguments
    for name, requirements in table.items():
        values = list(arguments.at(given, name))
        for wanted in requirements:
            # `equals` judges whatever was found, an empty list included.
            may_be_missing = wanted.get("optional") or (values and "equals" in wanted)
            if not may_be_missing and not _is_given(given, name):
                yield f"The argument {name} is missing."
            for value in values:
                for problem in _problems_with_value(value, wanted):
                    yield f"The argument {name} {problem}."


def _is_given(given: Mapping[str, object], name: str) -> bool:
    """Under exactly this name, not in another case, and as more than an empty list."""
    return any(value != [] for value in arguments.at(given, name, str))


def _problems_with_value(value: object, wanted: Mapping[str, Any]) -> Iterator[str]:
    if "only" in wanted and type(value) not in _TYPES[wanted["only"]]:
        return
    if "type" in wanted and type(value) not in _TYPES[wanted["type"]]:
        yield f"must be {wanted['type']}"
    if "equals" in wanted and not _is_same(value, wanted["equals"].value):
        yield f"must be {arguments.as_text(wanted['equals'].value)}"
    items = value if isinstance(value, list | tuple) else [value]
    for item in items:
        if problem := _problem_with_bounds(item, wanted) or _problem_with_text(item, wanted):
            yield problem


def _is_same(one: Any, other: Any) -> bool:
    """As `==`, except that true is not 1."""
    if isinstance(one, Mapping) and isinstance(other, Mapping):
        return one.keys() == other.keys() and all(_is_same(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple) and isinstance(other, list):
        return len(one) == len(other) and all(map(_is_same, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def _problem_with_bounds(value: object, wanted: Mapping[str, Any]) -> str | None:
    if "min" not in wanted and "max" not in wanted:
        return None
    number = arguments.as_number(value)
    if number is None:
        return "is not a number"
    if "min" in wanted and number < wanted["min"]:
        return f"is {number:.15g}, and the least is {wanted['min']:.15g}"
    if "max" in wanted and number > wanted["max"]:
        return f"is {number:.15g}, and the most is {wanted['max']:.15g}"
    return None


def _problem_with_text(value: object, wanted: Mapping[str, Any]) -> str | None:
    text = arguments.as_text(value)
    if wanted.get("trim"):
        text = text.strip()
    if "max_length" in wanted and len(text) > wanted["max_length"]:
        return f"is {len(text):,} characters long, and the most is {wanted['max_length']:,.0f}"
    if patterns.fits(text, wanted.get("without_glob", [])) or _any_found(wanted.get("without_regex", []), text):
        return "matches a pattern that is off limits"
    if "glob" in wanted and not patterns.fits(text, wanted["glob"]):
        return f"must match {' or '.join(wanted['glob'])}"
    if "regex" in wanted and not _any_found(wanted["regex"], text):
        allowed = " or ".join(regex.pattern for regex in wanted["regex"])
        return f"must match {allowed[:_MOST_SHOWN_OF_REGEXES]}"
    return None


def _any_found(regexes: list[Any], text: str) -> bool:
    return any(searches(regex, text) for regex in regexes)


def of_sql(wanted: Mapping[str, Any], scene: Scene) -> Iterator[str]:
    from fence.programs import sql_reads

    if not wanted["read_only"]:
        return
    for text in _sql_texts(wanted, scene.action.arguments):
        if problem := sql_reads.why_not_read_only(text):
            yield f"The SQL is not read-only: {problem}."


def _sql_texts(wanted: Mapping[str, Any], given: Mapping[str, object]) -> Iterator[str]:
    if "from" in wanted:
        yield from arguments.texts_at(given, wanted["from"])
        return
    for key, text in arguments.strings(given):
        is_named = key == "q" or may_name_sql(key)
        if text and (is_named or _LOOKS_LIKE_SQL.match(text)):
            yield text


def of_memory(wanted: Mapping[str, Any], scene: Scene) -> Iterator[str]:
    given = scene.action.arguments
    names = wanted.get("from", ["value", "content"])
    payload = _joined_texts(given, names)
    if not payload:
        yield f"The memory write has no text in {' or '.join(names)}."
    size = len(payload.encode(errors="replace"))
    if "max_bytes" in wanted and size > wanted["max_bytes"]:
        yield f"The memory write is {size:,} bytes, and the most is {wanted['max_bytes']:,.0f}."
    if most := wanted.get("max_scope"):
        yield from _ranked_too_high(given, "scope", SCOPES, most)
    if most := wanted.get("max_sensitivity"):
        yield from _ranked_too_high(given, "sensitivity", SENSITIVITIES, most)
        if most != "high" and scrub(payload, scene.secrets) != payload:
            yield f"The memory write holds a secret, and its sensitivity may be {most} at most."


def _joined_texts(given: Mapping[str, object], names: list[str]) -> str:
    values = [value for name in names for value in arguments.at(given, name)]
    return "".join(text for _, text in arguments.strings(values))


def _ranked_too_high(given: Mapping[str, object], name: str, ranks: tuple[str, ...], most: str) -> Iterator[str]:
    allowed = ranks[: ranks.index(most) + 1]
    for stated in arguments.at(given, name):
        if stated != "" and stated not in allowed:
            shown = arguments.as_text(stated)[:_MOST_SHOWN_OF_A_VALUE]
            yield f"The memory write's {name} is {shown}, and the most is {most}."
