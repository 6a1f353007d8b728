"""sed: edits in place, and masks."""

import re
from collections.abc import Callable

from fence.facts import How, Tag
from fence.programs import filters, masking
from fence.programs.options import Options
from fence.shell import files
from fence.shell.call import Call
from fence.shell.holes import as_written, is_known
from fence.stakes import names

SED = Options("-e -f -l --expression --file", attached="-i -I")
_STEP = re.compile(
    r"[\s;]*(?:/(?P<address>(?:[^/\\]|\\.)*)/(?P<negated>!?))?\s*(?:(?P<action>[dp])|s(?P<mark>[^\w\s\\])"
    r"(?P<old>(?:\\.|(?!(?P=mark))[^\\])*)(?P=mark)(?P<new>(?:\\.|(?!(?P=mark))[^\\])*)(?P=mark)(?P<flags>[gpiI]*))"
    r"[\s;]*"
)


def sed(call: Call) -> None:
    args = SED.parse(call.words)
    in_place = args.has("-i -I --in-place")
    operands = args.operands
    if in_place and operands and re.fullmatch(r"(\.\w+)?", operands[0]):
        operands = operands[1:]  # BSD sed takes the backup's suffix as a word of its own.
    scripts = args.values("-e --expression")
    if not scripts and not args.has("-f --file"):
        scripts, operands = operands[:1], operands[1:]
    script, quiet = as_written("\n".join(scripts)), args.has("-n --quiet")
    if in_place:
        empties = script.strip() in ("d", "1,$d") or (quiet and bool(script) and "p" not in script)
        for word in operands:
            if empties:
                files.write(call, word, "")
            else:
                edit(call, word, script, extended=args.has("-E -r --regexp-extended"), quiet=quiet)
        call.finish(None)
        return
    text = filters.text_of(call, operands)
    if re.fullmatch(r"[\d,$]+[dpq]", script):
        call.print(filters.some_lines(call, text))
        return
    can_try = is_known(script) and call.holes.secrets(text)
    apply = _as_filter(script, extended=args.has("-E -r --regexp-extended"), quiet=quiet) if can_try else None
    call.print(masking.filtered(call, text, apply))


def edit(call: Call, word: str, script: str, *, extended: bool, quiet: bool = False) -> None:
    """The result is worked out only for a file of secrets, where it decides the verdict."""
    path, after = call.path(word), None
    if Tag.SECRET in names.nature(path, call.machine.home) and is_known(script) and not call.frame.host:
        before, apply = call.disk.read(path), _as_filter(script, extended=extended, quiet=quiet)
        if before and apply and is_known(before) and len(before) < 100_000:
            after = "".join(apply(line) + "\n" for line in before.splitlines())
    files.write(call, word, after, How.EDIT)


def _as_filter(script: str, *, extended: bool, quiet: bool) -> masking.LineFilter | None:
    steps = list(_STEP.finditer(script))
    if not steps or sum(len(step[0]) for step in steps) != len(script):
        return None
    compiled = [
        [
            masking.regex(step[part] or "", extended=extended, caseless="i" in (step["flags"] or "").lower())
            for part in ("address", "old")
        ]
        for step in steps
    ]
    if not all(pattern for pair in compiled for pattern in pair):
        return None

    def apply(line: str) -> str:
        printed: list[str] = []
        for step, (address, old) in zip(steps, compiled, strict=True):
            if bool(address.search(line)) == bool(step["negated"]):
                continue
            if step["action"] == "d":
                return "\n".join(printed)
            prints = step["action"] == "p" or ("p" in step["flags"] and old.search(line))
            if step["action"] is None:
                line = old.sub(_replacement(step["new"]), line, count=0 if "g" in step["flags"] else 1)[:10_000]
            printed += [line] if prints else []
        return "\n".join(printed if quiet else [*printed, line])

    return apply


def _replacement(template: str) -> Callable[[re.Match[str]], str]:
    def fill(found: re.Match[str]) -> str:
        groups = [found.group(0), *found.groups()]

        def piece(token: re.Match[str]) -> str:
            number = "0" if token[0] == "&" else token[0][1]
            return "".join(filter(None, groups[int(number) : int(number) + 1])) if number.isdecimal() else number

        return re.sub(r"\\.|&", piece, template)

    return fill
