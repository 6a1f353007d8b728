"""Guards on the values of arguments: bounds, patterns, SQL and memory writes."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from fence.calls import arguments
from fence.policy import patterns
from fence.policy.guard_schema import SCOPES, SENSITIVITIES
from fence.policy.matching import Scene, searches
from fence.text.scrubbing import scrub
from fence.tools.unknown_tools import may_name_sql

_LOOKS_LIKE_SQL = re.compile(
    r"\s*(?:(?:insert|replace|merge)\s+into|delete\s+from|update\s+\S+\s+set|truncate\s+table|with\s+\w+\s+as\s*\("
    r"|(?:drop|alter|create)\s+(?:table|database|schema|index|view)|select\s.{0,2000}?(?:;|\sfrom\s+\S+\s+where))",
    re.IGNORECASE | re.DOTALL,
)
_TYPES = {"text": (str,), "number": (int, float)}


def of_length(most: float, scene: Scene) -> Iterator[str]:
    if (length := len(arguments.as_text(scene.action.arguments))) > most:
        yield f"The arguments are {length:,} characters long, and the most is {most:,.0f}."


def of_arguments(table: Mapping[str, list[Mapping[str, Any]]], scene: Scene) -> Iterator[str]:
    for name, wanted in ((name, wanted) for name, each in table.items() for wanted in each):
        found = list(arguments.at(scene.action.arguments, name))
        is_given = any(value != [] for value in arguments.at(scene.action.arguments, name, str))
        if not (is_given or wanted.get("optional") or (found and "equals" in wanted)):
            yield f"The argument {name} is missing."
        for value in found:
            if "only" in wanted and type(value) not in _TYPES[wanted["only"]]:
                continue
            if "type" in wanted and type(value) not in _TYPES[wanted["type"]]:
                yield f"The argument {name} must be {wanted['type']}."
            if "equals" in wanted and not _is_same(value, wanted["equals"].value):
                yield f"The argument {name} must be {arguments.as_text(wanted['equals'].value)}."
            for item in value if isinstance(value, list | tuple) else [value]:
                if problem := _problem(item, wanted):
                    yield f"The argument {name} {problem}."


def _is_same(one: Any, other: Any) -> bool:
    """As `==`, except that true is not 1."""
    if isinstance(one, Mapping) and isinstance(other, Mapping):
        return one.keys() == other.keys() and all(_is_same(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple) and isinstance(other, list):
        return len(one) == len(other) and all(map(_is_same, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def _problem(value: object, wanted: Mapping[str, Any]) -> str | None:
    if "min" in wanted or "max" in wanted:
        number = arguments.as_number(value)
        if number is None:
            return "is not a number"
        if number < wanted.get("min", number):
            return f"is {number:.15g}, and the least is {wanted['min']:.15g}"
        if number > wanted.get("max", number):
            return f"is {number:.15g}, and the most is {wanted['max']:.15g}"
    text = arguments.as_text(value).strip() if wanted.get("trim") else arguments.as_text(value)
    if len(text) > wanted.get("max_length", len(text)):
        return f"is {len(text):,} characters long, and the most is {wanted['max_length']:,.0f}"
    if patterns.fits(text, wanted.get("without_glob", [])) or any(
        searches(regex, text) for regex in wanted.get("without_regex", ())
    ):
        return "matches a pattern that is off limits"
    if "glob" in wanted and not patterns.fits(text, wanted["glob"]):
        return f"must match {' or '.join(wanted['glob'])}"
    if "regex" in wanted and not any(searches(regex, text) for regex in wanted["regex"]):
        return f"must match {' or '.join(regex.pattern for regex in wanted['regex'])[:300]}"
    return None


def of_sql(wanted: Mapping[str, Any], scene: Scene) -> Iterator[str]:
    from fence.programs import sql_reads

    given = scene.action.arguments
    found = (
        text for key, text in arguments.strings(given) if key == "q" or may_name_sql(key) or _LOOKS_LIKE_SQL.match(text)
    )
    for text in arguments.texts_at(given, wanted["from"]) if "from" in wanted else filter(None, found):
        if wanted["read_only"] and (problem := sql_reads.why_not_read_only(text)):
            yield f"The SQL is not read-only: {problem}."


def of_memory(wanted: Mapping[str, Any], scene: Scene) -> Iterator[str]:
    given, names = scene.action.arguments, wanted.get("from", ["value", "content"])
    payload = "".join(text for name in names for _, text in arguments.strings(list(arguments.at(given, name))))
    if not payload:
        yield f"The memory write has no text in {' or '.join(names)}."
    if (size := len(payload.encode(errors="replace"))) > wanted.get("max_bytes", size):
        yield f"The memory write is {size:,} bytes, and the most is {wanted['max_bytes']:,.0f}."
    for name, ranks in (("scope", SCOPES), ("sensitivity", SENSITIVITIES)):
        if most := wanted.get(f"max_{name}"):
            for stated in arguments.at(given, name):
                if stated != "" and stated not in ranks[: ranks.index(most) + 1]:
                    yield f"The memory write's {name} is {arguments.as_text(stated)[:50]}, and the most is {most}."
    if wanted.get("max_sensitivity", "high") != "high" and scrub(payload, scene.secrets) != payload:
        yield f"The memory write holds a secret, and its sensitivity may be {wanted['max_sensitivity']} at most."
