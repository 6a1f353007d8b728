"""A tool's definition for a person to read: what has changed in it, with nothing hidden."""

import difflib
import json
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from typing import Any

from fence.mcp.pins import in_order
from fence.mcp.wire import Message

Place = tuple[str, ...]
"""The keys that lead to one value of a definition."""

_WIDTH = 110
_NOT_PLAIN_ASCII = re.compile(r"[^\t\n\r -~]")
_WITHOUT_A_SHAPE = frozenset({"Cc", "Cf", "Cs"})
# Fillers and variation selectors, which Unicode counts as letters or marks.
_ALSO_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\uffa0\ufe00-\ufe0f\U000e0000-\U000e0fff]")
# Each of these stands for one ASCII character. A model reads them, and a screen shows nothing.
_TAGS = re.compile("[\U000e0020-\U000e007e]+")
_FIRST_TAG = 0xE0000
_END_OF_A_SENTENCE = re.compile(r"\n|(?<=[.!?]) +")


def values(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    """Each value that holds no other. A list of plain values counts as one."""
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from values(item, (*place, key))
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        for index, item in enumerate(value):
            yield from values(item, (*place, f"[{index}]"))
    else:
        yield place, value


def _is_invisible(character: str) -> bool:
    return unicodedata.category(character) in _WITHOUT_A_SHAPE or bool(_ALSO_BLANK.match(character))


def invisible_in(text: str) -> list[str]:
    return [character for character in _NOT_PLAIN_ASCII.findall(text) if _is_invisible(character)]


def spelled_out(text: str) -> str:
    """With each invisible character made visible."""

    def decoded(tags: re.Match[str]) -> str:
        return f"<invisible: {''.join(chr(ord(tag) - _FIRST_TAG) for tag in tags[0])}>"

    def named(found: re.Match[str]) -> str:
        return f"<U+{ord(found[0]):04X}>" if _is_invisible(found[0]) else found[0]

    return _NOT_PLAIN_ASCII.sub(named, _TAGS.sub(decoded, text))


def difference(old: Message, new: Message) -> list[str]:
    """Each place that differs, and below it the sentences that went and came. Nothing is cut."""
    before = dict(values(in_order(old)))
    after = dict(values(in_order(new)))
    lines = []
    for place in before | after:
        went = [before[place]] if place in before else []
        came = [after[place]] if place in after else []
        if json.dumps(went) != json.dumps(came):
            lines += _wrapped(f"{'.'.join(place)}:", "")
            lines += list(_changed_sentences(_sentences(went), _sentences(came))) or ["  Only spaces or quotes differ."]
    return lines


def _sentences(found: list[Any]) -> list[str]:
    sentences: list[str] = []
    for value in found:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        sentences += filter(None, map(str.strip, _END_OF_A_SENTENCE.split(spelled_out(text))))
    return sentences


def _changed_sentences(old: list[str], new: list[str]) -> Iterator[str]:
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(1):
        for kind, old_start, old_end, new_start, new_end in group:
            for sentence in old[old_start:old_end]:
                yield from _wrapped(sentence, "    " if kind == "equal" else "  - ")
            if kind != "equal":
                for sentence in new[new_start:new_end]:
                    yield from _wrapped(sentence, "  + ")


def _wrapped(text: str, mark: str) -> list[str]:
    """Every line has the mark, so that a server's text cannot pass for Fence's."""
    words = " ".join(spelled_out(text).split())
    return textwrap.wrap(words, _WIDTH, initial_indent=mark, subsequent_indent=mark, break_on_hyphens=False)
