"""The methods of text. Python's and JavaScript's names stand side by side."""

import re
from collections.abc import Callable
from typing import Any

from fence.programs.code.methods import contains, joined, part
from fence.programs.code.values import (
    LONGEST_TEXT,
    Handler,
    Model,
    Use,
    Value,
    first,
    legible,
)
from fence.shell.holes import is_literal

_FORMAT_FIELD = re.compile(r"\{(\w*)\}")
_MOST_PIECES = 200


def on_literals(function: Callable[..., Any], otherwise: Handler = Use.unknown) -> Handler:
    """Works out a pure function if all of its arguments are known."""

    def handler(use: Use) -> Value:
        plain = [value for value in use.values if type(value) is int or (isinstance(value, str) and is_literal(value))]
        if len(plain) < len(use.values) or use.keywords:
            return otherwise(use)
        try:
            result: Value = function(*plain)
        except (TypeError, ValueError, AttributeError, OverflowError):
            return otherwise(use)
        return result

    return handler


def _has_end(use: Use) -> Value:
    text, ends = use.text(), use.at(1)
    if use.reader.is_unset(text):
        return False
    candidates = [use.reader.text(end) for end in (ends if isinstance(ends, list) else [ends])]
    test = text.startswith if use.name.startswith("starts") else text.endswith
    if not all(map(is_literal, candidates)):
        return use.unknown()
    if test(tuple(candidates)):
        return True
    return False if is_literal(text) else use.unknown()


def _split(use: Use) -> Value:
    limit = use.at(2)
    if use.reader.language.is_python:
        pieces = on_literals(getattr(str, use.name))(use)
    else:
        pieces = on_literals(str.split)(Use(use.reader, use.name, use.values[:2]))
        if isinstance(pieces, list) and type(limit) is int:
            pieces = pieces[:limit]
    if isinstance(pieces, list | tuple):
        return list(pieces) if len(pieces) <= _MOST_PIECES else use.unknown()
    return use.at(0) if use.name == "splitlines" else pieces


def replace(use: Use) -> Value:
    text, old, new = use.text(), use.at(1), use.at(2)
    if isinstance(old, Model):
        return old.call(Use(use.reader, "sub", [new, text]))
    if not isinstance(old, str) or not isinstance(new, str) or not old or not is_literal(text + old):
        return use.unknown(legible=True)
    if text.count(old) * len(new) > LONGEST_TEXT:
        return use.unknown(legible=True)
    is_once = use.at(3) == 1 or (use.name == "replace" and not use.reader.language.is_python)
    return text.replace(old, new, 1 if is_once else -1)


def _format(use: Use) -> Value:
    template, *given = use.texts()
    named = {name: use.reader.text(value) for name, value in use.keywords.items()}
    named.update({str(number): text for number, text in enumerate(given)})
    if template.count("{") != len(_FORMAT_FIELD.findall(template)) or template.count("{") > _MOST_PIECES:
        return use.unknown(legible=True)
    in_turn = iter(given)
    filled = _FORMAT_FIELD.sub(lambda field: named.get(field[1]) or next(in_turn, use.unknown()), template)
    return filled[:LONGEST_TEXT]


def _match(use: Use) -> Value:
    pattern = use.at(1)
    if isinstance(pattern, Model):
        return pattern.call(Use(use.reader, "search", [use.at(0)]))
    return use.unknown()


METHODS: dict[str, Handler] = {
    **dict.fromkeys(["startswith", "startsWith", "endswith", "endsWith"], _has_end),
    **dict.fromkeys(["split", "rsplit", "splitlines", "partition", "rpartition"], _split),
    **dict.fromkeys(["lower", "toLowerCase"], on_literals(str.lower, first)),
    **dict.fromkeys(["upper", "toUpperCase"], on_literals(str.upper, first)),
    **dict.fromkeys(["strip", "trim"], on_literals(str.strip, first)),
    **dict.fromkeys(["rstrip", "trimEnd"], on_literals(str.rstrip, first)),
    **dict.fromkeys(["decode", "encode", "read", "toString", "text", "items", "values"], first),
    **dict.fromkeys(["replace", "replaceAll"], replace),
    **dict.fromkeys(["slice", "substring"], part),
    "lstrip": on_literals(str.lstrip, first),
    "removeprefix": on_literals(str.removeprefix, first),
    "removesuffix": on_literals(str.removesuffix, first),
    "indexOf": on_literals(str.find),
    "includes": contains,
    "format": _format,
    "join": joined,
    "match": _match,
    "hex": legible,
}
