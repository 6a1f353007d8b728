"""Programs that read text and print it again, whole or in part."""

import base64
import re
from contextlib import suppress

from fence.facts import How
from fence.programs import masking
from fence.programs.options import PLAIN, Options
from fence.shell import files
from fence.shell.call import Call
from fence.shell.globs import has_wildcards
from fence.shell.holes import ANY_CHARACTER, STAR, Hole, as_written, is_literal

SELECT = Options("-n -c -k -t -o -S --lines --bytes --key --output")
SORT = Options("-k -t -o -S -T --key --output")
ENCODE = Options("-w -o -l -c -s -g --wrap --output")
CUT = Options("-d -f -c -b --delimiter --fields --characters")
AWK = Options("-F -v -f -i")
JQ = Options("-f --indent --from-file")
_FEW_CHARACTERS = 12


def text_of(call: Call, operands: list[str]) -> str:
    return "".join(files.read(call, word) for word in operands or ["-"])


def some_lines(call: Call, text: str) -> str:
    """Fewer lines than `text`: a set of files is then no longer a whole folder."""
    lines = []
    for line in text.splitlines() if not is_literal(text) else ():
        hole = call.holes.sole(line)
        if hole and hole.selection and hole.selection.test is None:
            line = call.holes.add(hole._replace(selection=hole.selection._replace(test=lambda *_: True)))
        lines.append(re.sub(f"(?<![^/]){STAR}", ANY_CHARACTER + STAR, line) + "\n")
    is_traced = lines and all(call.holes.sole(line[:-1]) or has_wildcards(line) for line in lines)
    return "".join(lines) if is_traced else call.holes.blend(f"$({call.program} …)", text) + "\n"


def cat(call: Call) -> None:
    call.print(text_of(call, PLAIN.parse(call.words).operands))


def tee(call: Call) -> None:
    args, text = PLAIN.parse(call.words), call.input()
    for word in args.operands:
        files.write(call, word, text, How.APPEND if args.has("-a --append") else How.REPLACE)
    call.print(text or "")


def sponge(call: Call) -> None:
    files.write(call, PLAIN.parse(call.words).first, call.input(), How.EDIT)


def select(call: Call) -> None:
    args = (SELECT if call.program in ("head", "tail") else SORT).parse(call.words)
    text, count = text_of(call, args.operands), args.value("-c --bytes") or ""
    if count.isdecimal() and int(count[:9]) <= _FEW_CHARACTERS:
        call.print_unknown()
    elif output := args.value("-o --output"):
        files.write(call, output, call.holes.blend("…", text), How.EDIT)
    else:
        call.print(some_lines(call, text) if call.program in ("head", "tail", "shuf") else text)


def reformat(call: Call) -> None:
    args = PLAIN.parse(call.words)
    text = text_of(call, args.operands)
    call.print_unknown("" if call.program == "diff" and args.has("-q --brief") else text)


def digest(call: Call) -> None:
    call.print_hole(Hole(f"$({call.program} …)", plain=True))


def encode(call: Call) -> None:
    args = ENCODE.parse(call.words)
    text = text_of(call, args.operands[:1])
    hole = call.holes.within(call.holes.blend(f"$({call.program} …)", text))[0]
    if args.has("-d -D --decode -r"):
        payload = None
        with suppress(ValueError):
            raw = bytes.fromhex(text) if call.program == "xxd" else base64.b64decode(text)
            payload = call.holes.admit(raw.decode())
        hole = hole._replace(source=hole.source or How.DECODED, payload=payload)
    if output := args.value("-o --output"):
        files.write(call, output, call.holes.add(hole))
    else:
        call.print_hole(hole)


def tr(call: Call) -> None:
    args, text = PLAIN.parse(call.words), call.input() or ""
    only_spacing = all(re.fullmatch(r"(?:\\[nrt0]|[ \n\t\"']|\[:space:\])*", as_written(w)) for w in args.operands)
    call.print(text if only_spacing and call.holes.sole(text.strip()) else masking.filtered(call, text, None))


def cut(call: Call) -> None:
    args = CUT.parse(call.words)
    delimiter = args.value("-d --delimiter") or "\t"
    span = re.fullmatch(r"(\d{0,6})(-?)(\d{0,6})", args.value("-f --fields -c -b --characters") or "x")

    def apply(line: str) -> str:
        assert span
        start, end = (int(span[1] or 1) - 1, int(span[3]) if span[3] else None if span[2] else int(span[1] or 1))
        return delimiter.join(line.split(delimiter)[start:end]) if args.has("-f --fields") else line[start:end]

    call.print(masking.filtered(call, text_of(call, args.operands), apply if span else None))


def awk(call: Call) -> None:
    args = AWK.parse(call.words)
    program, operands = ("", args.operands) if args.has("-f") else (as_written(args.first), args.operands[1:])
    operands = [word for word in operands if "=" not in word]
    if args.value("-i") == "inplace":
        for word in operands:
            files.write(call, word, None, How.EDIT)
        return
    for command in re.findall(r'\bsystem\("((?:[^"\\]|\\.)*)"\)', program):
        call.shell(command.replace('\\"', '"'), via="awk")
    if re.fullmatch(r"NR *[<>!=]+ *\d+", program):
        call.print(some_lines(call, text_of(call, operands)))
        return
    printed = "".join(re.findall(r"\bprintf?\b[^;}]*", re.sub(r"length\([^)]*\)|\$\d+ *[=!]=", "", program)))
    names_only = args.value("-F") == "=" and set(re.findall(r"\$\w+", printed)) == {"$1"}
    call.print(masking.filtered(call, text_of(call, operands), (lambda _: "") if names_only else None))


def jq(call: Call) -> None:
    words, rest = [], iter(call.words)
    for word in rest:
        if word in ("--arg", "--argjson", "--slurpfile", "--rawfile"):
            next(rest, ""), next(rest, "")
        else:
            words.append(word)
    args = JQ.parse(words)
    query, *operands = args.operands[args.first in ("e", "eval") :] or ["."]
    if args.has("-i --inplace"):
        for word in operands:
            files.write(call, word, None, How.EDIT)
        return
    text = "" if args.has("-n --null-input") else text_of(call, operands)
    hides_values = re.search(r"\b(?:keys|keys_unsorted|length|type|has\([^)]*\))(?:\[\])?\s*$", as_written(query))
    call.print_unknown(text, legible=not hides_values)
