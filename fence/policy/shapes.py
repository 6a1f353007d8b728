"""The shapes that a file's values may have. Each both reads a value and describes it to editors."""

import datetime
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from fence.policy.document import Node
from fence.system.regexes import compiled

Report = Callable[[int, str], None]
"""Takes a line and what is wrong there."""
_MOST_SHOWN = 60
_MOST_COMPARED = 80
_MOST_OPTIONS_LISTED = 24
_JSON_NUMBER = r"-?(0|[1-9]\d{0,30})(\.\d+)?([eE][+-]?\d{1,2})?"
_CURLY_QUOTES = ("\u2018", "\u2019", "\u201a", "\u201c", "\u201d", "\u201e", "\u00ab")
_LONG_DASH_FLAG = compiled(r"(?:^|\s)([\u2013\u2014])-?[a-z]")


class Shape(NamedTuple):
    read: Callable[[Node, str, Report], Any]
    """Takes the value, its key for messages, and where to report problems. Returns None for a wrong scalar."""
    schema: dict[str, Any]


class Located(dict[str, Any]):
    """A mapping that knows where it and its keys stand."""

    line = 0
    lines: dict[str, int]


def suggest(wrong: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word; empty if there is nothing helpful to say."""
    import difflib

    options = list(map(str, known))
    close = difflib.get_close_matches(wrong[:_MOST_COMPARED].lower(), options, n=1)
    if close:
        return f"; did you mean {close[0]!r}?"
    if options and len(options) <= _MOST_OPTIONS_LISTED:
        return f"; expected one of: {', '.join(options)}"
    return ""


def _described(node: Node) -> str:
    if node.value is None:
        return "nothing"
    if isinstance(node.value, str):
        return repr(node.value[:_MOST_SHOWN])
    if isinstance(node.value, list):
        return "a list"
    return "a mapping"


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
        if not isinstance(node.value, str):
            report(node.line, f"{key} must be {expected}, not {_described(node)}")
            return None
        if not is_prose:
            slip = _typography(node.value, is_quoted=node.is_quoted)
            if slip:
                report(node.line, f"{key} {slip}")
                return None
        try:
            return convert(node.value)
        except ValueError as error:
            report(node.line, f"{key} must be {expected}, not {_described(node)}{error}")
            return None

    return Shape(read, schema)


def _matching(pattern: str, convert: Callable[[str], Any] = str) -> Callable[[str], Any]:
    def checked(text: str) -> Any:
        if not compiled(pattern, re.DOTALL | re.IGNORECASE).fullmatch(text.strip()):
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
        cause = error.args[0]
        if isinstance(cause, bytes):
            cause = cause.decode(errors="replace")
        raise ValueError(f" ({cause})") from error


def _moment(text: str) -> datetime.datetime:
    """A date alone lasts to the end of that day."""
    has_no_time = len(text.strip()) <= len("2030-01-31")
    try:
        moment = datetime.datetime.fromisoformat(text.strip())
        if has_no_time:
            moment += datetime.timedelta(days=1)
        return moment.astimezone()
    except (ValueError, OverflowError, OSError) as error:
        # People write the year 9999 for "never", and its end overflows.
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

    def several(text: str) -> frozenset[str]:
        return frozenset(map(one, text.split(joined_by)))

    schema_of_one = {"enum": list(known.values())}
    if not joined_by:
        return scalar("a known word", one, schema_of_one)
    any_word = f"({'|'.join(known.values())})"
    schema_of_several = {"type": "string", "pattern": f"^{any_word}(\\{joined_by}{any_word})+$"}
    return scalar("a known word", several, {"anyOf": [schema_of_one, schema_of_several]})


def many(item: Shape, *, may_be_empty: bool = False) -> Shape:
    """A list, or one item standing for a list. Items with problems are left out."""

    def read(node: Node, key: str, report: Report) -> list[Any]:
        nodes = _items(node)
        if not nodes and not may_be_empty:
            report(node.key_line or node.line, f"{key} is empty")
        values = []
        for each in nodes:
            value, problems = _value_and_problems(item, each, key)
            for line, text in problems:
                report(line, text)
            if not problems:
                values.append(value)
        return values

    forms = [item.schema, {"type": "array", "items": item.schema}]
    if may_be_empty:
        forms.append({"type": "null"})
    return Shape(read, {"anyOf": forms})


def _items(node: Node) -> list[Node]:
    if node.value is None:
        return []
    if isinstance(node.value, list):
        return node.value
    return [node]


def _value_and_problems(shape: Shape, node: Node, key: str) -> tuple[Any, list[tuple[int, str]]]:
    problems: list[tuple[int, str]] = []
    value = shape.read(node, key, lambda line, text: problems.append((line, text)))
    return value, problems


def _mapping(node: Node, key: str, report: Report, shape_of: Callable[[str, int], Shape | None]) -> Located:
    """`shape_of` takes a key and its line, and returns None for a key that is to be left out."""
    values = Located()
    values.line = node.key_line or node.line
    values.lines = {}
    if node.value is None:
        return values
    if not isinstance(node.value, dict):
        report(node.line, f"{key} must be a mapping of keys to values, not {_described(node)}")
        return values
    for name, child in node.value.items():
        if slip := _typography(name, is_quoted=False):
            report(child.key_line, f"the key {name[:_MOST_SHOWN]!r} {slip}")
        elif shape := shape_of(name, child.key_line):
            value = shape.read(child, name, report)
            if value is not None:
                values[name] = value
                values.lines[name] = child.key_line
    return values


def table(value: Shape) -> Shape:
    """A mapping with any keys."""

    def read(node: Node, key: str, report: Report) -> Located:
        return _mapping(node, key, report, shape_of=lambda _name, _line: value)

    return Shape(read, {"type": ["object", "null"], "additionalProperties": value.schema})


def record(
    fields: Mapping[str, tuple[Shape, str]],
    required: list[str] | tuple[str, ...] = (),
    check: Callable[[Located], str | None] | None = None,
) -> Shape:
    """A mapping with fixed keys, each with its shape and its description. `check` says what is wrong with it whole."""

    def read(node: Node, key: str, report: Report) -> Located:
        def shape_of(name: str, line: int) -> Shape | None:
            if name not in fields:
                report(line, f"unknown key {name[:_MOST_SHOWN]!r} in {key}{suggest(name, fields)}")
                return None
            shape, _description = fields[name]
            return shape

        values = _mapping(node, key, report, shape_of)
        # A misspelled key has been reported, and is not called missing too.
        if not _is_read_whole(node, values):
            return values
        for name in required:
            if name not in values:
                report(node.line, f"{name!r} is missing here, in {key}")
        if check:
            problem = check(values)
            if problem:
                report(values.line, problem)
        return values

    properties = {name: {**shape.schema, "description": about} for name, (shape, about) in fields.items()}
    schema = {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}
    return Shape(read, schema)


def _is_read_whole(node: Node, values: Located) -> bool:
    if isinstance(node.value, dict):
        return len(values) == len(node.value)
    return node.value is None


def mapping_or(mapping: Shape, otherwise: Shape) -> Shape:
    def read(node: Node, key: str, report: Report) -> Any:
        if isinstance(node.value, dict):
            return mapping.read(node, key, report)
        return otherwise.read(node, key, report)

    return Shape(read, {"anyOf": [mapping.schema, otherwise.schema]})


def plain(node: Node) -> Any:
    """The value as JSON would have it."""
    if isinstance(node.value, dict):
        return {key: plain(child) for key, child in node.value.items()}
    if isinstance(node.value, list):
        return [plain(child) for child in node.value]
    if node.value is None or node.is_quoted:
        return node.value
    return _typed(node.value)


def _typed(text: str) -> int | float | bool | str:
    if re.fullmatch(_JSON_NUMBER, text):
        if text.lstrip("-").isdigit():
            return int(text)
        return float(text)
    if text.lower() == "true":
        return True
    if text.lower() == "false":
        return False
    return text


class Exactly(NamedTuple):
    """A value that may itself be null."""

    value: Any


ANYTHING = Shape(lambda node, _key, _report: plain(node), {})
EXACTLY = Shape(lambda node, _key, _report: Exactly(plain(node)), {})
