"""grep and its kin: which lines, secrets and files get through."""

import re
from fnmatch import fnmatchcase
from typing import Any

from fence.facts import Tag
from fence.programs import filters, masking, processes
from fence.programs.options import Arguments, Options
from fence.shell import files, targets
from fence.shell.call import Call
from fence.shell.globs import activate
from fence.shell.holes import Hole, Selection, as_written, is_known, is_literal
from fence.stakes import names
from fence.stakes.disk import Shape, real_text
from fence.stakes.paths import name_of
from fence.text.secret_names import names_a_secret

_SHARED = "-e -f -m -A -B -C --regexp --file --max-count --after-context --before-context --context"
GREP = Options(f"{_SHARED} -d -D --include --exclude --exclude-dir")
RG = Options(f"{_SHARED} -g -t -T -r -j -M -E -d --glob --iglob --type --type-not --replace --max-depth --sort")


def grep(call: Call) -> None:
    is_rg = call.program in ("rg", "ag")
    args = (RG if is_rg else GREP).parse(call.words)
    patterns, operands = args.values("-e --regexp"), args.operands
    if not patterns and not args.has("-f --file --files"):
        patterns, operands = operands[:1], operands[1:]
    if args.has("-q --quiet --silent -c --count"):
        call.print_hole(Hole("$(grep …)", plain=True))
    elif args.has("-l --files-with-matches --files") or (args.has("-L") and not is_rg):
        _list_files(call, args, patterns, operands)
    else:
        searches_here = not operands and (args.has("-r -R --recursive") or (is_rg and not call.frame.stdin))
        text = "" if searches_here else "".join(_searched(call, word) for word in operands or ["-"])
        for folder in ["."] if searches_here else operands:
            globs = args.values("--include -g --glob") if call.shape(folder) is Shape.FOLDER else []
            named = (glob for glob in map(as_written, globs) if Tag.SECRET in names.nature(f"/{glob.rstrip('*')}", "/"))
            text += "".join(files.read(call, f"{folder}/{activate(glob)}") for glob in named)
        call.print(matching(call, text, patterns, args))


def _searched(call: Call, word: str) -> str:
    """A search of a project is no read of the secrets in it, but a search of `~/.ssh` is."""
    if call.shape(word) is Shape.FOLDER:
        return files.read(call, word, recursive=Tag.KEY in names.nature(call.path(word), call.machine.home))
    return files.read(call, word)


def _compile(call: Call, patterns: list[str], args: Arguments) -> Any:
    if not patterns or not all(map(is_known, patterns)):
        return None
    fixed = args.has("-F --fixed-strings") or call.program == "fgrep"
    extended = fixed or args.has("-E -P --extended-regexp --perl-regexp") or call.program not in ("grep", "ggrep")
    texts = [re.escape(text) if fixed else text for text in map(as_written, patterns)]
    joined = ("|" if extended else r"\|").join(texts)
    return masking.regex(joined, extended=extended, caseless=args.has("-i --ignore-case"))


def matching(call: Call, text: str, patterns: list[str], args: Arguments) -> str:
    holes = call.holes
    inverted = args.has("-v --invert-match")
    hole = holes.sole(text.strip())
    if hole and hole.processes and not inverted:
        return holes.add(hole._replace(processes=processes.broad_name("|".join(patterns)))) + "\n"
    if hole and hole.selection and (pattern := _compile(call, patterns, args)):
        return holes.add(hole._replace(selection=_narrowed(hole.selection, pattern, inverted))) + "\n"
    if not holes.secrets(text):
        return filters.some_lines(call, text)
    pattern = _compile(call, patterns, args)
    if pattern is None or args.has("-A -B -C --after-context --before-context --context"):
        return masking.filtered(call, text, None)

    def apply(line: str) -> str:
        if args.has("-o --only-matching"):
            return "\n".join(found.group(0) for found in pattern.finditer(line))
        return line if bool(pattern.search(line)) != inverted else ""

    words = re.findall(r"[A-Za-z_]\w*", as_written(" ".join(patterns)))
    sought = next((word for word in words if names_a_secret(word) and not inverted), None)
    return masking.filtered(call, text, apply, seeks=sought)


def _narrowed(selection: Selection, pattern: Any, inverted: bool) -> Selection:
    def test(path: str, is_folder: bool) -> bool:
        inner = path[len(selection.root) :]
        printed = selection.printed_as.rstrip("/") + inner if selection.printed_as else inner[1:]
        matched = bool(pattern.search(printed.encode(errors="replace").decode()))
        return bool(printed) and matched != inverted and targets.selects(selection, path, is_folder)

    return selection._replace(test=test)


def _list_files(call: Call, args: Arguments, patterns: list[str], operands: list[str]) -> None:
    included = [name_of(as_written(glob)) for glob in args.values("--include -g --glob") if glob[:1] != "!"]

    def test(path: str, is_folder: bool) -> bool:
        if included and not any(fnmatchcase(name_of(path), glob) for glob in included):
            return False
        if call.program == "rg" and name_of(path).startswith(".") and not args.has("--hidden -. -u"):
            return False
        pattern = None if is_folder or args.has("-L -v") else _compile(call, patterns, args)
        return not is_folder and (pattern is None or bool(pattern.search(real_text(path) or "")))

    for word in operands or ["."]:
        is_seen = is_literal(call.path(word)) and not call.frame.host
        call.print_hole(Hole("$(grep -l …)", selection=Selection(call.path(word), word, test) if is_seen else None))
