"""Modifiers, such as the `:h` of `$file:h`."""

import re

from fence.shell import targets
from fence.shell.holes import Holes, is_known, is_literal
from fence.shell.state import State
from fence.system.portable import os
from fence.system.regexes import compiled

_MODIFIER = compiled(
    r"(?:(?P<letter>[aAcelPqQru])|(?P<part>[ht])(?P<count>\d{0,4})"
    r"|(?P<everywhere>g?)s(?P<sign>\W)(?P<old>.+?)(?P=sign)(?P<new>.*?)(?:(?P=sign)|\Z))(?::|\Z)"
)
_EXTENSION = compiled(r"\.([^./]*)\Z")
_LONGEST_MODIFIED = 10_000


def modified(holes: Holes, state: State, label: str, text: str, modifiers: str) -> str:
    """`label` names the hole that stands for the result, if that cannot be worked out."""
    hole = holes.sole(text)
    if hole and hole.choices:
        return holes.either(modified(holes, state, label, choice, modifiers) for choice in hole.choices)
    at = 0
    while at < len(modifiers):
        modifier = _MODIFIER.match(modifiers, at)
        changed = _changed(state, text, modifier) if modifier and len(text) < _LONGEST_MODIFIED else None
        if modifier is None or changed is None:
            return holes.blend(label, text)
        text, at = changed, modifier.end()
    return text


def _changed(state: State, text: str, modifier: re.Match[str]) -> str | None:
    if modifier["part"]:
        return _head_or_tail(text, modifier["part"], int(modifier["count"] or 0))
    letter = modifier["letter"]
    if letter in ("a", "A", "P"):
        return _absolute(state, text, follows_links=letter != "a")
    if letter == "c":
        return text
    if letter in ("r", "e"):
        return _root_or_extension(text, letter)
    if not is_known(text):
        return None
    if letter:
        return recoded(text, letter)
    new = modifier["new"].replace("&", modifier["old"])
    return text.replace(modifier["old"], new, -1 if modifier["everywhere"] else 1)


def recoded(text: str, letter: str) -> str:
    """In another case, or with its quoting added or taken off."""
    match letter:
        case "l" | "L":
            return text.lower()
        case "u" | "U":
            return text.upper()
        case "C":
            return re.sub(r"[^\W_]+", lambda word: word[0].capitalize(), text)
        case "q":
            return re.sub(r"[ \t!\"#$&'()*;<>?\[\\\]^`{|}~]", r"\\\g<0>", text).replace("\n", "$'\\n'") or "''"
    return re.sub(r"""\\(.)|'([^']*)'|"([^"]*)\"""", lambda found: "".join(found.groups("")), text)


def _head_or_tail(text: str, part: str, count: int) -> str | None:
    path = text.rstrip("/")
    if count:
        names = path.split("/")
        kept = names[:count] if part == "h" else names[-count:]
        return ("/".join(kept) or "/") if is_known(text) else None
    folder, slash, name = path.rpartition("/")
    if not is_known(name):
        return None  # The hole may hold slashes of its own.
    if part == "t":
        return name
    if slash or text.startswith("/"):
        return folder.rstrip("/") or "/"
    return "."


def _root_or_extension(text: str, letter: str) -> str | None:
    extension = _EXTENSION.search(text)
    if extension is None:
        if letter == "r" and is_known(os.path.basename(text)):
            return text
        return "" if is_literal(os.path.basename(text)) else None
    if not is_known(extension[1]):
        return None
    return text[: extension.start()] if letter == "r" else extension[1]


def _absolute(state: State, text: str, *, follows_links: bool) -> str:
    if not text:
        return text
    path = targets.absolute(text, state.cwd)
    if not is_literal(path):
        return text if not is_known(text) else path
    path = "/" + os.path.normpath(path).lstrip("/")
    return state.disk.resolve(path) if follows_links else path
