"""JSON with comments: reads it, and changes values without touching the bytes around them."""

import json
import re
from typing import Any, NamedTuple

from fence.system.regexes import compiled

_STRING_OR_COMMENT = compiled(r'"(?:[^"\\\n]|\\.)*+"|(?P<comment>//[^\r\n]*|/\*.*?\*/)', re.DOTALL)
# Group 1 is the token, after any blanks and comments. It is empty at the end of the text.
_TOKEN = compiled(r'(?:\s+|//[^\n]*|/\*.*?\*/)*+("(?:[^"\\\n]|\\.)*+"|[\w.+-]+|.|\Z)', re.DOTALL)
_COMMA = compiled(r"\s*,")
_LONGEST_QUOTED_TOKEN = 20


class Value(NamedTuple):
    start: int
    end: int
    content: Any
    """A dict or a list of values, or a scalar."""
    key_start: int = 0
    """For a member of an object: where its key begins."""


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = _TOKEN.finditer(text)
        self.token = ""
        self._start = 0
        self._end = 0
        self._advance()

    def _advance(self) -> None:
        found = next(self._tokens)
        self.token = found[1]
        self._start, self._end = found.span(1)

    def _error(self, problem: str, at: int) -> ValueError:
        line = self._text.count("\n", 0, at) + 1
        return ValueError(f"{problem} on line {line}")

    def value(self) -> Value:
        """Reads the value that begins at the current token, and moves past it."""
        start = self._start
        content: Any
        if self.token == "{":
            content = self._members()
        elif self.token == "[":
            content = self._items()
        else:
            content = self._scalar()
        end = self._end
        self._advance()
        return Value(start, end, content)

    def _scalar(self) -> Any:
        if not self.token:
            raise self._error("it ends too soon", self._start)
        try:
            return json.loads(self.token)
        except ValueError:
            raise self._error(f"unexpected {self.token[:_LONGEST_QUOTED_TOKEN]!r}", self._start) from None

    def _members(self) -> dict[str, Value]:
        members: dict[str, Value] = {}
        self._advance()
        while self.token != "}":
            key = self.value()
            if not isinstance(key.content, str) or key.content in members or self.token != ":":
                raise self._error("a key is malformed or given twice", key.start)
            self._advance()
            members[key.content] = self.value()._replace(key_start=key.start)
            self._skip_comma(closing="}")
        return members

    def _items(self) -> list[Value]:
        items = []
        self._advance()
        while self.token != "]":
            items.append(self.value())
            self._skip_comma(closing="]")
        return items

    def _skip_comma(self, closing: str) -> None:
        if self.token == ",":
            self._advance()
        elif self.token != closing:
            raise self._error(f"a comma or {closing} is missing", self._start)


def parse(text: str) -> Value:
    """Text that holds only blanks and comments counts as an empty object."""
    parser = _Parser(text)
    if not parser.token:
        return Value(0, 0, {})
    root = parser.value()
    if parser.token:
        raise ValueError("more follows its end")
    return root


def _plain(value: Value) -> Any:
    """The value as `json.loads` would give it."""
    if isinstance(value.content, dict):
        return {key: _plain(each) for key, each in value.content.items()}
    if isinstance(value.content, list):
        return [_plain(each) for each in value.content]
    return value.content


def read(text: str) -> Any:
    return _plain(parse(text))


def without_comments(text: str) -> str:
    """Comments turn into spaces, so that an error still names the right line and column."""

    def blanked(found: re.Match[str]) -> str:
        if found["comment"]:
            return re.sub(r"\S", " ", found[0])
        return found[0]

    return _STRING_OR_COMMENT.sub(blanked, text)


def rewritten(text: str, wanted: Any, indent: str) -> str:
    """The text, changed in as few places as it takes to hold this value."""
    if not without_comments(text).strip():
        text += "\n{}\n"
    while read(text) != wanted:
        changed = _one_change(text, parse(text), wanted, indent)
        if changed == text:
            raise ValueError("it holds a value that JSON does not have")
        text = changed
    return text


def _one_change(text: str, old: Value, wanted: Any, indent: str) -> str:
    """The text with the first difference between `old` and `wanted` put right."""
    if isinstance(old.content, dict) and isinstance(wanted, dict):
        return _one_change_in_object(text, old, wanted, indent)
    if isinstance(old.content, list) and isinstance(wanted, list):
        return _one_change_in_array(text, old, wanted, indent)
    return text[: old.start] + json.dumps(wanted, ensure_ascii=False) + text[old.end :]


def _one_change_in_object(text: str, old: Value, wanted: dict[Any, Any], indent: str) -> str:
    for key, member in old.content.items():
        if key not in wanted:
            return _without_member(text, member.key_start, member.end)
        if _plain(member) != wanted[key]:
            return _one_change(text, member, wanted[key], indent)
    new_key = next(key for key in wanted if key not in old.content)
    return _with_member(text, old, f"{json.dumps(new_key)}: ", wanted[new_key], indent)


def _one_change_in_array(text: str, old: Value, wanted: list[Any], indent: str) -> str:
    for position, item in enumerate(old.content):
        if position < len(wanted) and _plain(item) == wanted[position]:
            continue
        if len(old.content) > len(wanted):
            return _without_member(text, item.start, item.end)
        return _one_change(text, item, wanted[position], indent)
    return _with_member(text, old, "", wanted[len(old.content)], indent)


def _with_member(text: str, container: Value, label: str, value: Any, indent: str) -> str:
    """Adds it last, after any comment that ends the container. `label` is the key and its colon, if any."""
    closing_bracket = container.end - 1
    place = len(text[:closing_bracket].rstrip())
    gap = text[place:closing_bracket]
    if "\n" in gap:
        newline = "\r\n" if "\r\n" in text else "\n"
        _, _, closing_margin = gap.rpartition("\n")
        line_break = newline + closing_margin + indent
        new = line_break + label + json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", line_break)
    else:
        new = " " + label + json.dumps(value, ensure_ascii=False)
    members = container.content
    if isinstance(members, dict):
        members = list(members.values())
    if not members:
        return text[:place] + new + text[place:]
    last_end = members[-1].end
    return text[:last_end] + "," + text[last_end:place] + new + text[place:]


def _without_member(text: str, start: int, end: int) -> str:
    """Takes out one comma with it: the one after it, or else the one before."""
    bare = without_comments(text)
    bare_head = bare[:start].rstrip()
    head, tail = text[:start], text[end:]
    if comma_after := _COMMA.match(bare, end):
        comma = comma_after.end() - 1
        tail = text[end:comma] + text[comma + 1 :]
    elif bare_head.endswith(","):
        comma = len(bare_head) - 1
        head = text[:comma] + text[comma + 1 : start]
    # A line break that ends a comment must stay, unless another one follows.
    ends_its_line = tail.lstrip(" \t").startswith(("\r", "\n"))
    if ends_its_line:
        return head.rstrip() + tail
    return head.rstrip(" \t") + tail
