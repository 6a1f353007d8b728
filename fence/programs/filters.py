"""Programs that read text and print it again, whole or in part."""

import re

from fence.facts import How
from fence.programs import masking
from fence.programs.words import as_number
from fence.shell import files
from fence.shell.arguments import Arguments
from fence.shell.call import Call
from fence.shell.globs import has_wildcards
from fence.shell.holes import ANY_CHARACTER, STAR, Hole, as_written, is_literal
from fence.stakes.disk import Shape
from fence.system.regexes import compiled

# So few characters give no secret away.
_FEW_CHARACTERS = 12
# `print … > "file"`, where the name is a string and nothing more.
_AWK_WRITES = compiled(r"""\bprintf?\b(?:"[^"\n]*"|[^";}>(\n]|\([^()\n]*\)){0,200}(>>?) *"([^"\n]+)" *(?:[;}\n]|$)""")


def text_of(call: Call, operands: list[str]) -> str:
    return "".join(files.read(call, word) for word in operands or ["-"])


def some_lines(call: Call, text: str) -> str:
    """Fewer lines than `text`: a set of files is then no longer a whole folder."""
    if not is_literal(text):
        lines = [_as_part_of_a_folder(call, line) for line in text.splitlines()]
        if all(call.holes.sole(line) or has_wildcards(line) for line in lines):
            return "\n".join(lines) + "\n"
    return call.holes.blend(f"$({call.program} …)", text) + "\n"


def _as_part_of_a_folder(call: Call, line: str) -> str:
    """Stands for the same files, but is not taken for the folder itself, as `*` or a search with no test is."""
    hole = call.holes.sole(line)
    if hole and hole.selection and hole.selection.test is None:
        selection = hole.selection._replace(test=lambda *_: True)
        return call.holes.add(hole._replace(selection=selection))
    return re.sub(f"(?<![^/]){STAR}", ANY_CHARACTER + STAR, line)


def cat(call: Call) -> None:
    call.print(text_of(call, call.args.operands))


def tee(call: Call) -> None:
    args = call.args
    text = call.input()
    how = How.APPEND if args.has("-a --append") else How.REPLACE
    for word in args.operands:
        files.write(call, word, text, how)
    call.print(text or "")


def sponge(call: Call) -> None:
    files.write(call, call.args.first, call.input(), How.EDIT)


def yes(call: Call) -> None:
    call.print((" ".join(call.args.operands or ["y"])) + "\n")


def select(call: Call) -> None:
    """head, tail and shuf."""
    args = call.args
    text = text_of(call, args.operands)
    count = as_number(args.value("--bytes") or "", most_digits=9)
    if count is not None and count <= _FEW_CHARACTERS:
        call.print_unknown()
    else:
        _deliver(call, some_lines(call, text), args.operands, args.value("--output"))


def reorder(call: Call) -> None:
    """sort and tac."""
    args = call.args
    _deliver(call, text_of(call, args.operands), args.operands, args.value("--output"))


def uniq(call: Call) -> None:
    inputs = call.args.operands[:1]
    if call.args.second and call.shape(call.args.second) is Shape.FILE and call.args.first == call.args.second:
        files.write(call, call.args.second, "")  # It empties its output before it reads.
    else:
        _deliver(call, text_of(call, inputs), inputs, call.args.second)


def _deliver(call: Call, text: str, inputs: list[str], output: str | None) -> None:
    """Prints the text, or puts it into the file that the command names. Over its own input, that is an edit."""
    if not output or output == "-":
        call.print(text)
    elif call.path(output) in map(call.path, inputs):
        files.write(call, output, call.holes.blend("…", text), How.EDIT)
    else:
        files.write(call, output, call.holes.blend("…", text))


def reformat(call: Call) -> None:
    args = call.args
    text = text_of(call, args.operands)
    if call.program == "diff" and args.has("--brief"):
        call.print_unknown()
    else:
        call.print_unknown(text)


def convert(call: Call) -> None:
    """iconv and sdiff, which can print to a file."""
    args = call.args
    text = call.holes.blend(f"$({call.program} …)", text_of(call, args.operands))
    _deliver(call, text + "\n", args.operands, args.value("--output"))


def digest(call: Call) -> None:
    call.print_hole(Hole(f"$({call.program} …)", plain=True))


def encode(call: Call) -> None:
    args = call.args
    text = text_of(call, args.operands[:1])
    output = args.second if call.program == "xxd" else args.value("--output")
    hole = call.holes.within(call.holes.blend(f"$({call.program} …)", text))[0]
    if args.has("-d -D --decode -r"):
        hole = hole._replace(source=hole.source or How.DECODED, payload=_decoded(call, text))
    if output and output != "-":
        # `xxd -r` patches the file that is there.
        patches = call.program == "xxd" and args.has("-r") and not args.has("-p")
        files.write(call, output, call.holes.add(hole), How.EDIT if patches else How.REPLACE)
    else:
        call.print_hole(hole)


def _decoded(call: Call, text: str) -> str | None:
    import base64

    decode = bytes.fromhex if call.program == "xxd" else base64.b64decode
    try:
        return call.holes.admit(decode(text).decode())
    except ValueError:
        return None


def tr(call: Call) -> None:
    sets = [as_written(word) for word in call.args.operands]
    text = call.input() or ""
    only_spacing = all(re.fullmatch(r"(?:\\[nrt0]|[ \n\t\"']|\[:space:\])*", characters) for characters in sets)
    if only_spacing and call.holes.sole(text.strip()):
        call.print(text)
    else:
        call.print(masking.filtered(call, text, None))


def cut(call: Call) -> None:
    args = call.args
    call.print(masking.filtered(call, text_of(call, args.operands), _cut_filter(args)))


def _cut_filter(args: Arguments) -> masking.LineFilter | None:
    span = _as_slice(args.value("-f --fields -c -b --characters") or "")
    if span is None:
        return None
    if args.has("-f --fields"):
        delimiter = args.value("-d --delimiter") or "\t"
        return lambda line: delimiter.join(line.split(delimiter)[span])
    return lambda line: line[span]


def _as_slice(span: str) -> slice | None:
    """Reads `2`, `2-4`, `2-` or `-4`. None for anything else, such as a list."""
    found = re.fullmatch(r"(\d{0,6})(-?)(\d{0,6})", span)
    if not span or not found:
        return None
    first, dash, last = found.groups()
    start = int(first or 1) - 1
    if last:
        return slice(start, int(last))
    if dash:
        return slice(start, None)
    return slice(start, start + 1)


def awk(call: Call) -> None:
    args = call.args
    if args.has("--file --source"):
        program, operands = as_written("\n".join(args.values("--source"))), args.operands
    else:
        program, operands = as_written(args.first), args.rest
    operands = [word for word in operands if "=" not in word]
    for arrow, output in _AWK_WRITES.findall(program):
        files.write(call, output, None, How.APPEND if arrow == ">>" else How.REPLACE)
    if any(library.removesuffix(".awk") == "inplace" for library in args.values("--include")):
        _edit_in_place(call, operands)
        return
    for command in re.findall(r'\bsystem\("((?:[^"\\]|\\.)*)"\)', program):
        call.shell(command.replace('\\"', '"'), via="awk")
    text = text_of(call, operands)
    picks_by_line_number = re.fullmatch(r"NR *[<>!=]+ *\d+", program)
    if picks_by_line_number:
        call.print(some_lines(call, text))
    elif args.value("-F") == "=" and _printed_fields(program) == {"$1"}:
        # Of each `NAME=value`, no value gets through.
        call.print(masking.filtered(call, text, lambda _: ""))
    else:
        call.print(masking.filtered(call, text, None))


def _printed_fields(awk_program: str) -> set[str]:
    """A field that is only measured or compared is not printed."""
    without_tests = re.sub(r"length\([^)]*\)|\$\d+ *[=!]=", "", awk_program)
    print_statements = re.findall(r"\bprintf?\b[^;}]*", without_tests)
    return set(re.findall(r"\$\w+", "".join(print_statements)))


def jq(call: Call) -> None:
    args = call.args.options.parse(_without_jq_variables(call.words))
    words = args.operands
    if args.first in ("e", "eval", "ea", "eval-all"):  # yq's verb
        words = args.rest
    query, *operands = words or ["."]
    if args.has("--inplace"):
        _edit_in_place(call, operands)
        return
    text = "" if args.has("-n --null-input") else text_of(call, operands)
    hides_values = re.search(r"\b(?:keys|keys_unsorted|length|type|has\([^)]*\))(?:\[\])?\s*$", as_written(query))
    call.print_unknown(text, legible=not hides_values)


def _without_jq_variables(words: list[str]) -> list[str]:
    """These flags take two words, which `Options` cannot express."""
    kept = []
    remaining = iter(words)
    for word in remaining:
        if word in ("--arg", "--argjson", "--slurpfile", "--rawfile"):
            next(remaining, "")  # The name
            next(remaining, "")  # The value
        else:
            kept.append(word)
    return kept


def _edit_in_place(call: Call, operands: list[str]) -> None:
    for word in operands:
        files.write(call, word, None, How.EDIT)
