"""sed: edits in place, and masks."""

import re
from typing import Any, NamedTuple

from fence.facts import How, Tag
from fence.programs import filters, masking
from fence.shell import files
from fence.shell.arguments import Arguments, first_word
from fence.shell.call import Call
from fence.shell.holes import as_written, is_known
from fence.stakes import names
from fence.stakes.disk import Shape

_STEP = re.compile(
    r"[\s;]*(?:/(?P<address>(?:[^/\\]|\\.)*)/(?P<negated>!?)\s*)?(?:(?P<action>[dp])|s(?P<mark>[^\w\s\\])"
    r"(?P<old>(?:\\.|(?!(?P=mark))[^\\])*)(?P=mark)(?P<new>(?:\\.|(?!(?P=mark))[^\\])*)(?P=mark)(?P<flags>[gpiI]*))"
    r"[\s;]*"
)
_LONGEST_FILTER = 500
# `w FILE`, alone, after an address, or as a flag of `s/old/new/`.
_WRITES = re.compile(r"(?m)^(?:[\d,$]*|/[^/\n]*/|s/[^/\n]*/[^/\n]*/[gpiI]*) *w +(\S.*)$")
_LONGEST_FILE = 100_000
_LONGEST_LINE = 10_000


class _Step(NamedTuple):
    """One command of a script: `/address/d`, `/address/p` or `/address/s/old/new/flags`."""

    address: Any
    negated: bool
    action: str
    old: Any
    new: str
    flags: str


def sed(call: Call) -> None:
    args = call.args
    in_place = args.has("-i -I --in-place")
    extended = args.has("-E -r --regexp-extended")
    quiet = args.has("-n --quiet")
    script, operands = _script_and_operands(args, in_place=in_place)
    for output in _WRITES.findall(script):
        files.write(call, output, None)
    if in_place:
        # BSD sed takes the backup's suffix as a word of its own.
        suffix = args.value("--in-place -I") or (args.first if re.fullmatch(r"\.\w+", args.first) else "")
        for word in operands:
            if suffix and call.shape(word) is Shape.FILE:
                call.disk = call.disk.with_copy(call.path(word), call.path(word + suffix))
            if _prints_nothing(script, quiet=quiet):
                files.write(call, word, "")
            else:
                edit(call, word, script, extended=extended, quiet=quiet)
        call.finish(None)
        return
    text = filters.text_of(call, operands)
    picks_by_line_number = re.fullmatch(r"[\d,$]+[dpq]", script)
    if picks_by_line_number:
        call.print(filters.some_lines(call, text))
    elif is_known(script) and call.holes.secrets(text):
        call.print(masking.filtered(call, text, as_filter(script, extended=extended, quiet=quiet)))
    else:
        call.print(masking.filtered(call, text, None))


def _script_and_operands(args: Arguments, *, in_place: bool) -> tuple[str, list[str]]:
    operands = args.operands
    if in_place and re.fullmatch(r"(\.\w+)?", args.first):
        operands = args.rest  # BSD sed takes the backup's suffix as a word of its own.
    if args.has("-e --expression -f --file"):
        return as_written("\n".join(args.values("-e --expression"))), operands
    return as_written(first_word(operands)), operands[1:]


def _prints_nothing(script: str, *, quiet: bool) -> bool:
    if script.strip() in ("d", "1,$d"):
        return True
    return quiet and script != "" and "p" not in script


def edit(call: Call, word: str, script: str, *, extended: bool, quiet: bool = False) -> None:
    """The result is worked out only for a file of secrets, where it decides the verdict."""
    path = call.path(word)
    after = None
    if Tag.SECRET in names.nature(path, call.machine.home) and is_known(script) and not call.frame.host:
        before = call.disk.read(path) or ""
        apply = as_filter(script, extended=extended, quiet=quiet)
        is_readable = is_known(before) and 0 < len(before) < _LONGEST_FILE
        if apply and is_readable:
            after = "".join(apply(line) + "\n" for line in before.splitlines())
    files.write(call, word, after, How.EDIT)


def as_filter(script: str, *, extended: bool, quiet: bool) -> masking.LineFilter | None:
    """None unless all of the script is understood."""
    if len(script) > _LONGEST_FILTER:
        return None
    commands = list(_STEP.finditer(script))
    if not commands or sum(len(command[0]) for command in commands) != len(script):
        return None
    steps = [_compile(command, extended=extended) for command in commands]
    if not all(step.address and step.old for step in steps):
        return None
    return lambda line: _output(steps, line, quiet=quiet)


def _compile(command: re.Match[str], *, extended: bool) -> _Step:
    parts = command.groupdict(default="")
    caseless = "i" in parts["flags"].lower()
    return _Step(
        address=masking.regex(parts["address"], extended=extended, caseless=caseless),
        negated=bool(parts["negated"]),
        action=parts["action"] or "s",
        old=masking.regex(parts["old"], extended=extended, caseless=caseless),
        new=parts["new"],
        flags=parts["flags"],
    )


def _output(steps: list[_Step], line: str, *, quiet: bool) -> str:
    """What sed prints for one line."""
    printed: list[str] = []
    for step in steps:
        is_addressed = bool(step.address.search(line)) != step.negated
        if not is_addressed:
            continue
        if step.action == "d":
            return "\n".join(printed)
        prints = step.action == "p" or ("p" in step.flags and step.old.search(line))
        if step.action == "s":
            line = _substituted(step, line)[:_LONGEST_LINE]
        if prints:
            printed.append(line)
    if not quiet:
        printed.append(line)
    return "\n".join(printed)


def _substituted(step: _Step, line: str) -> str:
    def replacement(found: re.Match[str]) -> str:
        return re.sub(r"\\.|&", lambda token: _meaning(token[0], found), step.new)

    count = 0 if "g" in step.flags else 1  # To `sub`, 0 means all.
    result: str = step.old.sub(replacement, line, count=count)
    return result


def _meaning(token: str, found: re.Match[str]) -> str:
    r"""What `&`, `\1` or an escaped character stands for in a replacement."""
    if token == "&":
        return found.group(0)
    character = token.removeprefix("\\")
    if not character.isdecimal():
        return character
    if int(character) > len(found.groups()):
        return ""
    return found.group(int(character)) or ""
