"""Small helpers for a program's words."""

from collections.abc import Sequence


def split_at(words: list[str], *markers: str) -> tuple[list[str], list[str]]:
    """The words before the first marker, and those after it. With no marker, all of them come before."""
    for index, word in enumerate(words):
        if word in markers:
            return words[:index], words[index + 1 :]
    return words, []


def as_number(word: str, *, most_digits: int) -> int | None:
    """None unless the word is all digits. A long one is cut short, because `int` refuses thousands of digits."""
    if not word.isdecimal():
        return None
    return int(word[:most_digits])


def assignments(words: Sequence[str]) -> dict[str, str]:
    """The `NAME=value` words among these."""
    found = {}
    for word in words:
        name, equals, value = word.partition("=")
        if equals:
            found[name] = value
    return found
