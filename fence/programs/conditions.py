"""`test`, answered from the variables and the disk where they are known."""

import operator

from fence.shell import globs
from fence.shell.call import Call
from fence.shell.holes import as_written, is_known, is_literal
from fence.stakes.disk import Shape
from fence.system.portable import os

_COMPARISONS = {
    "-eq": operator.eq,
    "-ne": operator.ne,
    "-gt": operator.gt,
    "-ge": operator.ge,
    "-lt": operator.lt,
    "-le": operator.le,
}
_TOO_MANY_DIGITS = 40


def test(call: Call) -> None:
    words = call.words
    if call.program == "[":
        words = words[:-1]  # The closing bracket
    call.finish(_answer(call, words))


def arithmetic(call: Call) -> None:
    call.finish(None)


def _answer(call: Call, words: list[str]) -> bool | None:
    """None if it cannot be told."""
    match words:
        case ["!", *rest] if rest:
            answer = _answer(call, rest)
            if answer is not None:
                return not answer
        case ["-n", value] if is_known(value):
            return value != ""
        case ["-z", value] if is_known(value):
            return value == ""
        case ["-e" | "-f" | "-d" | "-s" | "-r" | "-x" | "-w" as flag, word]:
            return _about_file(call, flag, word)
        case [left, "=" | "==", right] if is_literal(left) and is_known(right):
            return _is_same(call, left, right)
        case [left, "!=", right] if is_literal(left) and is_known(right):
            return not _is_same(call, left, right)
        case [left, sign, right] if sign in _COMPARISONS:
            return _about_numbers(left, sign, right)
    return None


def _is_same(call: Call, left: str, right: str) -> bool:
    if call.program == "[[":
        return globs.matches(left, right)
    return left == as_written(right)


def _about_numbers(left: str, sign: str, right: str) -> bool | None:
    if left.isdecimal() and right.isdecimal() and len(left + right) < _TOO_MANY_DIGITS:
        return bool(_COMPARISONS[sign](int(left), int(right)))
    return None


def _about_file(call: Call, flag: str, word: str) -> bool | None:
    shape, path = call.shape(word), call.path(word)
    entry = call.disk.overlay(path)
    if shape is None or (entry and entry.maybe):
        return None
    if shape is Shape.MISSING:
        return False
    match flag:
        case "-e":
            return True
        case "-f":
            return shape is Shape.FILE
        case "-d":
            return shape is Shape.FOLDER
        case "-s" if entry is None:
            return os.path.getsize(path) > 0
    return None
