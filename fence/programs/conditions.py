"""`test`, answered from the variables and the disk where they are known."""

import os

from fence.shell import globs
from fence.shell.call import Call
from fence.shell.holes import as_written, is_known, is_literal
from fence.stakes.disk import Shape


def test(call: Call) -> None:
    words = call.words[:-1] if call.program == "[" else call.words
    call.finish(_answer(call, words))


def arithmetic(call: Call) -> None:
    call.finish(None)


def _answer(call: Call, words: list[str]) -> bool | None:
    match words:
        case ["!", *rest] if rest:
            answer = _answer(call, rest)
            return None if answer is None else not answer
        case ["-n" | "-z" as flag, value] if is_known(value):
            return bool(value) == (flag == "-n")
        case ["-e" | "-f" | "-d" | "-s" | "-r" | "-x" | "-w" as flag, word]:
            return _about_file(call, flag, word)
        case [left, "=" | "==" | "!=" as sign, right] if is_literal(left) and is_known(right):
            same = globs.matches(left, right) if call.program == "[[" else left == as_written(right)
            return same == (sign != "!=")
        case [left, "-eq" | "-ne" | "-gt" | "-ge" | "-lt" | "-le" as sign, right]:
            if left.isdecimal() and right.isdecimal() and len(left + right) < 40:
                order = (int(left) > int(right)) - (int(left) < int(right))
                return sign in (("-eq", "-ge", "-le"), ("-ne", "-gt", "-ge"), ("-ne", "-lt", "-le"))[order]
    return None


def _about_file(call: Call, flag: str, word: str) -> bool | None:
    shape, path = call.shape(word), call.path(word)
    entry = call.disk.overlay(path)
    if shape is None or (entry and entry.maybe):
        return None
    if shape is Shape.MISSING:
        return False
    if flag == "-s":
        return None if entry else os.path.getsize(path) > 0
    return {"-e": True, "-f": shape is Shape.FILE, "-d": shape is Shape.FOLDER}.get(flag)
