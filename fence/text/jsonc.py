"""JSON with comments: reads it, and changes values without touching the bytes around them."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*+"|(?P<comment>//[^\r\n]*|/\*.*?\*/)', re.DOTALL)
_TOKEN = re.compile(r'(?:\s+|//[^\n]*|/\*.*?\*/)*+("(?:[^"\\\n]|\\.)*+"|[\w.+-]+|.|\Z)', re.DOTALL)


class Value(NamedTuple):
    start: int
    end: int
    content: Any
    """A dict or a list of values, or a scalar."""
    key_start: int = 0


def _value(token: re.Match[str], tokens: Iterator[re.Match[str]], text: str) -> Value:
    def fail(at: re.Match[str], problem: str) -> ValueError:
        return ValueError(f"{problem} on line {text.count(chr(10), 0, at.start(1)) + 1}")

    if token[1] not in ("{", "["):
        try:
            return Value(*token.span(1), json.loads(token[1]))
        except ValueError:
            raise fail(token, f"unexpected {token[1][:20]!r}" if token[1] else "it ends too soon") from None
    members: dict[Any, Value] = {}
    closing, current = "}" if token[1] == "{" else "]", next(tokens)
    while current[1] != closing:
        if closing == "]":
            members[len(members)] = _value(current, tokens, text)
        else:
            key = _value(current, tokens, text).content
            if not isinstance(key, str) or key in members or next(tokens)[1] != ":":
                raise fail(current, "a key is malformed or given twice")
            members[key] = _value(next(tokens), tokens, text)._replace(key_start=current.start(1))
        if (current := next(tokens))[1] == ",":
            current = next(tokens)
        elif current[1] != closing:
            raise fail(current, f"a comma or {closing} is missing")
    return Value(token.start(1), current.end(1), members if closing == "}" else list(members.values()))


def parse(text: str) -> Value:
    tokens = _TOKEN.finditer(text)
    first = next(tokens)
    root = _value(first, tokens, text) if first[1] else Value(0, 0, {})
    if first[1] and next(tokens)[1]:
        raise ValueError("more follows its end")
    return root


def _plain(value: Value) -> Any:
    if isinstance(value.content, dict):
        return {key: _plain(each) for key, each in value.content.items()}
    return [_plain(each) for each in value.content] if isinstance(value.content, list) else value.content


def read(text: str) -> Any:
    return _plain(parse(text))


def without_comments(text: str) -> str:
    """Comments turn into spaces, so that an error still names the right line and column."""

    def blanked(found: re.Match[str]) -> str:
        return re.sub(r"\S", " ", found[0]) if found["comment"] else found[0]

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
    if isinstance(old.content, dict) and isinstance(wanted, dict):
        for key, member in old.content.items():
            if key not in wanted:
                return _without_member(text, member.key_start, member.end)
            if _plain(member) != wanted[key]:
                return _one_change(text, member, wanted[key], indent)
        key = next(key for key in wanted if key not in old.content)
        return _with_member(text, old, f"{json.dumps(key)}: ", wanted[key], indent)
    if isinstance(old.content, list) and isinstance(wanted, list):
        for position, item in enumerate(old.content):
            if position < len(wanted) and _plain(item) == wanted[position]:
                continue
            if len(old.content) > len(wanted):
                return _without_member(text, item.start, item.end)
            return _one_change(text, item, wanted[position], indent)
        return _with_member(text, old, "", wanted[len(old.content)], indent)
    return text[: old.start] + json.dumps(wanted, ensure_ascii=False) + text[old.end :]


def _with_member(text: str, container: Value, label: str, value: Any, indent: str) -> str:
    """Adds it last, after any comment that ends the container."""
    members = list(container.content.values()) if isinstance(container.content, dict) else container.content
    place = len(text[: container.end - 1].rstrip())
    if "\n" in text[place : container.end]:
        closing_margin = text[place : container.end - 1].rpartition("\n")[2]
        line_break = ("\r\n" if "\r\n" in text else "\n") + closing_margin + indent
        new = line_break + label + json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", line_break)
    else:
        new = " " + label + json.dumps(value, ensure_ascii=False)
    if not members:
        return text[:place] + new + text[place:]
    last = members[-1].end
    return text[:last] + "," + text[last:place] + new + text[place:]


def _without_member(text: str, start: int, end: int) -> str:
    bare = without_comments(text)
    comma_after = re.compile(r"\s*,").match(bare, end)
    before = bare[:start].rstrip()
    head, tail = text[:start], text[end:]
    if comma_after:
        tail = text[end : comma_after.end() - 1] + text[comma_after.end() :]
    elif before.endswith(","):
        head = text[: len(before) - 1] + text[len(before) : start]
    # A line break that ends a comment must stay, unless another one follows.
    ends_its_line = tail.lstrip(" \t").startswith(("\r", "\n"))
    return (head.rstrip() if ends_its_line else head.rstrip(" \t")) + tail
