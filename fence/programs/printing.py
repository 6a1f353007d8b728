"""Programs whose output can be worked out without running them."""

import re
from collections import deque

from fence.shell.arguments import Arguments, first_word, word_at
from fence.shell.call import Call
from fence.shell.holes import Hole, is_known, is_literal
from fence.shell.syntax.words import unescape
from fence.shell.zsh.options import ZSH
from fence.stakes.disk import Shape
from fence.system.portable import os
from fence.system.regexes import compiled

_CONVERSION = compiled(r"%[-+ #0]*[\d*]*(\.\d+)?([a-zA-Z%])")
_MOST_PRECISION_DIGITS = 8
_CHARACTERS_PER_STEP = 100


def echo(call: Call) -> None:
    """Here and for printf, a word that is no known flag is printed, whatever it starts with."""
    words, flags = call.words, ""
    while words and re.fullmatch(r"-[neE]+", words[0]):
        flags, words = flags + words[0], words[1:]
    text = " ".join(words)
    reads_escapes_unasked = ZSH in call.state.options and "bsdecho" not in call.state.options
    if "e" in flags or (reads_escapes_unasked and "E" not in flags):
        text = unescape(text)
    if "n" not in flags:
        text += "\n"
    call.print(text)
    call.finish()


def printf(call: Call) -> None:
    words = call.words
    variable = None
    if first_word(words) == "-v" and word_at(words, 1):
        _, variable, *words = words
    if first_word(words) == "--":
        words = words[1:]
    text = formatted(call, first_word(words), words[1:])
    if variable:
        call.assign(variable, text)
    else:
        call.print(text)
    call.finish()


def formatted(call: Call, written: str, words: list[str]) -> str:
    """The template is used again and again until the values run out."""
    template, values = unescape(written), deque(words)
    pieces = []
    while True:
        count_before = len(values)
        piece = _CONVERSION.sub(lambda conversion: _converted(call, conversion, values), template)
        pieces.append(piece.replace("\0", "\n"))
        call.walk.spend(len(template) // _CHARACTERS_PER_STEP)
        took_no_value = len(values) == count_before
        if not values or took_no_value or call.walk.is_exhausted(call.frame):
            return "".join(pieces)


def _converted(call: Call, conversion: re.Match[str], values: deque[str]) -> str:
    """Uses up the next value."""
    precision, letter = conversion.groups()
    if letter == "%":
        return "%"
    value = values.popleft() if values else ""
    if letter == "b":
        return unescape(value)
    if letter == "s" and precision:
        if not is_known(value):
            return call.holes.anything
        length = int(precision.removeprefix(".")[:_MOST_PRECISION_DIGITS])
        return value[:length]
    return value


def pwd(call: Call) -> None:
    folder = call.path(".") if call.args.has("-P") else call.state.cwd
    call.print(folder + "\n")
    call.finish()


def dirname(call: Call) -> None:
    word = call.args.first.rstrip("/") or "/"
    if is_known(os.path.basename(word)):
        call.print((os.path.dirname(word) or ".") + "\n")
        call.finish()


def basename(call: Call) -> None:
    args = call.args
    word, suffix = args.first, args.value("--suffix") or args.second
    name = os.path.basename(word.rstrip("/"))
    if is_literal(name):
        call.print(name.removesuffix(suffix) + "\n")
    else:
        call.print(call.holes.anything + "\n")
    call.finish()


def realpath(call: Call) -> None:
    args = call.args
    resolves = call.program == "realpath" or args.has("--canonicalize --canonicalize-existing --canonicalize-missing")
    if args.operands and resolves and not args.has("--relative-to"):
        call.print("".join(call.path(word) + "\n" for word in args.operands))
        call.finish()


def mktemp(call: Call) -> None:
    args = call.args
    prefix = (args.first or "tmp.").rstrip("X")
    suffix = args.value("--suffix") or ""
    name = f"{prefix}XXXXXX{call.walk.fresh_number()}{suffix}"
    path = call.path(os.path.join(_mktemp_folder(call, args), name))
    if args.has("--directory"):
        call.disk = call.disk.with_entry(path, Shape.FOLDER)
    else:
        call.disk = call.disk.with_entry(path, Shape.FILE, "")
    call.print(path + "\n")
    call.finish()


def _mktemp_folder(call: Call, args: Arguments) -> str:
    if folder := args.value("-p --tmpdir"):
        return folder
    if args.operands and not args.has("-t --tmpdir"):
        return "."
    temp = call.variable("TMPDIR")
    if temp and is_known(temp):
        return temp
    return "/tmp"


def which(call: Call) -> None:
    for name in call.args.operands:
        # Only the name is sure. As a program that is enough, and as a target the rest is unknown.
        call.print(f"{call.holes.add(Hole('$(which …)'))}/{os.path.basename(name)}\n")


def whoami(call: Call) -> None:
    if not call.frame.host:
        call.print((call.variable("USER") or os.path.basename(call.machine.home)) + "\n")


def plain(call: Call) -> None:
    call.print_hole(Hole(f"$({call.program})", plain=True))
    call.finish()


def silent(call: Call) -> None:
    call.finish(None)
