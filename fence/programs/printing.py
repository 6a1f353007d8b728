"""Programs whose output can be worked out without running them."""

import os
import re

from fence.programs.options import PLAIN, Options
from fence.shell.call import Call
from fence.shell.holes import Hole, is_known, is_literal
from fence.shell.syntax.words import unescape
from fence.stakes.disk import Shape

MKTEMP = Options("-p --suffix", attached="--tmpdir")
_CONVERSION = re.compile(r"%[-+ #0]*[\d*]*(\.\d+)?([a-zA-Z%])")


def echo(call: Call) -> None:
    words, flags = call.words, ""
    while words and re.fullmatch(r"-[neE]+", words[0]):
        flags, words = flags + words[0], words[1:]
    text = " ".join(words)
    call.print((unescape(text) if "e" in flags else text) + ("" if "n" in flags else "\n"))
    call.finish()


def printf(call: Call) -> None:
    variable = call.words[1] if call.words[:1] == ["-v"] and call.words[1:] else None
    words = call.words[2:] if variable else call.words
    template, *values = words[words[:1] == ["--"] :] or [""]
    template, remaining = unescape(template), values[::-1]

    def convert(conversion: re.Match[str]) -> str:
        if conversion[2] == "%":
            return "%"
        value = remaining.pop() if remaining else ""
        if conversion[1] and conversion[2] == "s":
            return value[: int(conversion[1][1:9])] if is_known(value) else call.holes.anything
        return unescape(value) if conversion[2] == "b" else value

    pieces = []
    while True:
        left = len(remaining)
        pieces.append(_CONVERSION.sub(convert, template).replace("\0", "\n"))
        call.walk.spend(len(template) // 100)
        if len(remaining) in (0, left) or call.walk.is_exhausted(call.frame):
            break
    if variable:
        call.assign(variable, "".join(pieces))
    else:
        call.print("".join(pieces))
    call.finish()


def pwd(call: Call) -> None:
    call.print((call.path(".") if "-P" in call.words else call.state.cwd) + "\n")
    call.finish()


def dirname(call: Call) -> None:
    word = PLAIN.parse(call.words).first.rstrip("/") or "/"
    if is_known(os.path.basename(word)):
        call.print((os.path.dirname(word) or ".") + "\n")
        call.finish()


def basename(call: Call) -> None:
    word, suffix, *_ = [*PLAIN.parse(call.words).operands, "", ""]
    name = os.path.basename(word.rstrip("/"))
    call.print((name.removesuffix(suffix) if is_literal(name) else call.holes.anything) + "\n")
    call.finish()


def realpath(call: Call) -> None:
    args = PLAIN.parse(call.words)
    if args.operands and (call.program == "realpath" or args.has("-f -e -m")) and not args.has("--relative-to"):
        call.print("".join(call.path(word) + "\n" for word in args.operands))
        call.finish()


def mktemp(call: Call) -> None:
    args = MKTEMP.parse(call.words)
    temp = call.variable("TMPDIR")
    temp = temp if temp and is_known(temp) else "/tmp"
    in_temp = args.has("-t --tmpdir") or not args.operands
    folder = args.value("-p --tmpdir") or (temp if in_temp else ".")
    name = f"{(args.first or 'tmp.').rstrip('X')}XXXXXX{call.walk.fresh_number()}{args.value('--suffix') or ''}"
    path = call.path(os.path.join(folder, name))
    is_folder = args.has("-d --directory")
    call.disk = call.disk.with_entry(path, Shape.FOLDER if is_folder else Shape.FILE, None if is_folder else "")
    call.print(path + "\n")
    call.finish()


def which(call: Call) -> None:
    for name in PLAIN.parse(call.words).operands:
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
