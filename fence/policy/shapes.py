"""The shapes that a file's values may have. Each both reads a value and describes it to editors."""

import datetime
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from fence.policy.document import Node

Report = Callable[[int, str], None]
_JSON_NUMBER = r"-?(0|[1-9]\d{0,30})(\.\d+)?([eE][+-]?\d{1,2})?"
_CURLY_QUOTES = ("\u2018", "\u2019", "\u201a", "\u201c", "\u201d", "\u201e", "\u00ab")
_LONG_DASH_FLAG = re.compile(r"(?:^|\s)([\u2013\u2014])-?[a-z]")


class Shape(NamedTuple):
    read: Callable[[Node, str, Report], Any]
    """Takes the value, its key for messages, and where to report problems."""
    schema: dict[str, Any]


class Located(dict[str, Any]):
    """A mapping that knows where it and its keys stand."""

    line = 0
    lines: dict[str, int]


def suggest(wrong: str, known: Iterable[str]) -> str:
    import difflib

    options = list(map(str, known))
    close = difflib.get_close_matches(wrong[:80].lower(), options, n=1)
    return (
        f"; did you mean {close[0]!r}?"
        if close
        else f"; expected one of: {', '.join(options)}"
        if 0 < len(options) < 25
        else ""
    )


def _described(node: Node) -> str:
    if isinstance(node.value, str):
        return repr(node.value[:60])
    return "nothing" if node.value is None else "a list" if isinstance(node.value, list) else "a mapping"


def _typography(text: str, *, is_quoted: bool) -> str | None:
    """What a word processor or a chat window has made of a quote or a flag. Such text would match nothing."""
    if not is_quoted and text.startswith(_CURLY_QUOTES):
        return f"starts with the curly quote {text[0]}, and YAML needs a straight one here"
    if dash := _LONG_DASH_FLAG.search(text):
        return f"has the long dash {dash[1]} where a flag starts; type - or --"
    return None


def scalar(expected: str, convert: Callable[[str], Any], schema: dict[str, Any], *, is_prose: bool = False) -> Shape:
    """`convert` raises ValueError, whose text, if any, is added to the message."""

    def read(node: Node, key: str, report: Report) -> Any:
        detail = ""
        if isinstance(node.value, str):
            if not is_prose and (slip := _typography(node.value, is_quoted=node.is_quoted)):
                return report(node.line, f"{key} {slip}")
            try:
                return convert(node.value)
            except ValueError as error:
                detail = str(error)
        return report(node.line, f"{key} must be {expected}, not {_described(node)}{detail}")

    return Shape(read, schema)


def _matching(pattern: str, convert: Callable[[str], Any] = str) -> Callable[[str], Any]:
    def checked(text: str) -> Any:
        if not re.fullmatch(pattern, text.strip(), re.DOTALL | re.IGNORECASE):
            raise ValueError
        return convert(text.strip())

    return checked


def _regex(text: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(text, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        raise ValueError(f" ({cause})") from error


def _moment(text: str) -> datetime.datetime:
    """A date alone lasts to the end of that day."""
    try:
        moment = datetime.datetime.fromisoformat(text.strip())
        return (moment + datetime.timedelta(days=len(text.strip()) <= 10)).astimezone()
    except (ValueError, OverflowError, OSError) as error:
        if text.startswith("9999-"):
            return datetime.datetime.max.replace(tzinfo=datetime.UTC)
        raise ValueError from error


PROSE = scalar("text", lambda text: " ".join(text.split()), {"type": "string"}, is_prose=True)
TEXT = scalar("text", _matching(".+"), {"type": ["string", "number"], "minLength": 1})
NAME = scalar("a name of letters, digits, '.', '_' and '-'", _matching(r"[a-z0-9][\w.-]*"), {"type": "string"})
REGEX = scalar("an RE2 regex", _regex, {"type": "string", "format": "regex"})
NUMBER = scalar("a number", _matching(r"\d{1,12}(\.\d+)?", float), {"type": "number", "minimum": 0})
SIGNED = scalar("a number", _matching(_JSON_NUMBER, float), {"type": "number"})
MOMENT = scalar("a date such as 2030-01-31, with or without a time", _moment, {"type": "string"})
COLLECTOR = scalar(
    "an address such as udp://logs.example.com:514 or tcp://logs.example.com:601",
    _matching(r"(?-i:udp|tcp)://([\w.-]+|\[[\da-f:]+\])(:([1-5]?\d{1,4}|6[0-4]\d{3}))?"),
    {"type": "string", "pattern": "^(udp|tcp)://"},
)
BOOLEAN = scalar(
    "true or false",
    _matching("true|yes|on|false|no|off", lambda text: text.lower() in ("true", "yes", "on")),
    {"type": "boolean"},
)


def choice(options: Iterable[str], *, joined_by: str | None = None) -> Shape:
    """One of some words in any case; or, given `joined_by`, a set of them."""
    known = {option.replace("_", "-"): option for option in options}

    def one(text: str) -> str:
        word = re.sub("[_ ]", "-", text.strip().lower())
        if word not in known:
            raise ValueError(suggest(word, known.values()))
        return known[word]

    if joined_by:
        word = f"({'|'.join(known.values())})"
        schema = {
            "anyOf": [{"enum": list(known.values())}, {"type": "string", "pattern": f"^{word}(\\{joined_by}{word})+$"}]
        }
        return scalar("a known word", lambda text: frozenset(map(one, text.split(joined_by))), schema)
    return scalar("a known word", one, {"enum": list(known.values())})


def many(item: Shape, *, may_be_empty: bool = False) -> Shape:
    """A list, or one item standing for a list. Items with problems are left out."""

    def read(node: Node, key: str, report: Report) -> list[Any]:
        nodes = node.value if isinstance(node.value, list) else [] if node.value is None else [node]
        if not nodes and not may_be_empty:
            report(node.key_line or node.line, f"{key} is empty")
        values = []
        problems: list[tuple[int, str]] = []
        for each in nodes:
            earlier = len(problems)
            value = item.read(each, key, lambda line, text: problems.append((line, text)))
            if len(problems) == earlier:
                values.append(value)
        for problem in problems:
            report(*problem)
        return values

    nothing = [{"type": "null"}] if may_be_empty else []
    return Shape(read, {"anyOf": [item.schema, {"type": "array", "items": item.schema}, *nothing]})


def _mapping(node: Node, key: str, report: Report, shape_of: Callable[[str, int], Shape | None]) -> Located:
    values = Located()
    values.line, values.lines = node.key_line or node.line, {}
    if not isinstance(node.value, dict | None):
        report(node.line, f"{key} must be a mapping of keys to values, not {_described(node)}")
    for name, child in node.value.items() if isinstance(node.value, dict) else ():
        if slip := _typography(name, is_quoted=False):
            report(child.key_line, f"the key {name[:60]!r} {slip}")
        elif (shape := shape_of(name, child.key_line)) and (value := shape.read(child, name, report)) is not None:
            values[name], values.lines[name] = value, child.key_line
    return values


def table(value: Shape) -> Shape:
    """A mapping with any keys."""
    schema = {"type": ["object", "null"], "additionalProperties": value.schema}
    return Shape(lambda node, key, report: _mapping(node, key, report, lambda *_: value), schema)


def record(
    fields: Mapping[str, tuple[Shape, str]], required: str = "", check: Callable[[Located], str | None] | None = None
) -> Shape:
    """A mapping with fixed keys, each with its shape and its description."""

    def read(node: Node, key: str, report: Report) -> Located:
        def shape_of(name: str, line: int) -> Shape | None:
            if name not in fields:
                report(line, f"unknown key {name[:60]!r} in {key}{suggest(name, fields)}")
            return fields[name][0] if name in fields else None

        values = _mapping(node, key, report, shape_of)
        given = node.value if isinstance(node.value, dict) else {}
        if len(values) == len(given) and isinstance(node.value, dict | None):
            for name in required.split():
                if name not in given:
                    report(node.line, f"{name!r} is missing here, in {key}")
            if check and (problem := check(values)):
                report(values.line, problem)
        return values

    properties = {name: {**shape.schema, "description": about} for name, (shape, about) in fields.items()}
    return Shape(
        read, {"type": "object", "properties": properties, "required": required.split(), "additionalProperties": False}
    )


def mapping_or(mapping: Shape, otherwise: Shape) -> Shape:
    def read(node: Node, key: str, report: Report) -> Any:
        return (mapping if isinstance(node.value, dict) else otherwise).read(node, key, report)

    return Shape(read, {"anyOf": [mapping.schema, otherwise.schema]})


def plain(node: Node) -> Any:
    """The value as JSON would have it."""
    if isinstance(node.value, dict):
        return {key: plain(child) for key, child in node.value.items()}
    if isinstance(node.value, list):
        return [plain(child) for child in node.value]
    if node.value is None or node.is_quoted:
        return node.value
    if re.fullmatch(_JSON_NUMBER, node.value):
        return int(node.value) if node.value.lstrip("-").isdigit() else float(node.value)
    return {"true": True, "false": False}.get(node.value.lower(), node.value)


class Exactly(NamedTuple):
    """A value that may itself be null."""

    value: Any


ANYTHING = Shape(lambda node, _key, _report: plain(node), {})
EXACTLY = Shape(lambda node, _key, _report: Exactly(plain(node)), {})
