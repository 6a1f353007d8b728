"""The mask that stands for a secret in what the model reads."""

import re
from collections.abc import Callable, Iterable

from fence.system.regexes import compiled
from fence.text.secrets.found import Found

START = "[FENCE-MASKED:"
_MASK = compiled(re.escape(START) + r"[\w.-]+\]")
_LONGEST_NAME = 60


def of(found: Found) -> str:
    """It has no space and no quote, so that JSON and settings stay whole."""
    name = compiled(r"(?a)[^\w.-]").sub("_", found.name[:_LONGEST_NAME])
    return f"{START}{name}]"


def all_in(text: str) -> set[str]:
    if START not in text:
        return set()
    return set(_MASK.findall(text))


def replaced(text: str, secrets: Iterable[Found], mark: Callable[[Found], str] = of) -> str:
    pieces = []
    done = 0
    for found in secrets:
        pieces += [text[done : found.start], mark(found)]
        done = found.end
    return "".join([*pieces, text[done:]])
