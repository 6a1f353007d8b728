"""grep and its kin: which lines, secrets and files get through."""

import re
from fnmatch import fnmatchcase
from typing import Any

from fence.facts import Tag
from fence.programs import filters, masking, processes
from fence.shell import files, targets
from fence.shell.arguments import Arguments
from fence.shell.call import Call
from fence.shell.globs import activate
from fence.shell.holes import Hole, Selection, as_written, is_known, is_literal
from fence.stakes import names
from fence.stakes.disk import Shape, real_text
from fence.stakes.paths import name_of
from fence.text.secrets.names import names_a_secret

_RG_AND_KIN = ("rg", "ag")


def grep(call: Call) -> None:
    is_rg = call.program in _RG_AND_KIN
    args = call.args
    patterns, operands = args.values("-e --regexp"), args.operands
    if operands and not patterns and not args.has("-f --file --files"):
        patterns, operands = [args.first], args.rest
    if args.has("-q --quiet --silent -c --count"):
        call.print_hole(Hole("$(grep …)", plain=True))
    elif args.has("-l --files-with-matches --files") or (args.has("-L") and not is_rg):
        _list_files(call, args, patterns, operands)
    else:
        call.print(_matching(call, _searched_text(call, args, operands), patterns, args))


def _searched_text(call: Call, args: Arguments, operands: list[str]) -> str:
    descends_by_default = call.program in _RG_AND_KIN and not call.frame.stdin
    if not operands and (descends_by_default or args.has("-r -R --recursive")):
        return _secrets_asked_for(call, args, ".")
    texts = [_searched(call, word) for word in operands or ["-"]]
    texts += [_secrets_asked_for(call, args, word) for word in operands]
    return "".join(texts)


def _secrets_asked_for(call: Call, args: Arguments, folder: str) -> str:
    """The files in the folder that a glob such as `--include=.env*` singles out."""
    if call.shape(folder) is not Shape.FOLDER:
        return ""
    text = ""
    for glob in map(as_written, args.values("--include -g --glob")):
        if Tag.SECRET in names.nature(f"/{glob.rstrip('*')}", "/"):
            text += files.read(call, f"{folder}/{activate(glob)}")
    return text


def _searched(call: Call, word: str) -> str:
    """A search of a project is no read of the secrets in it, but a search of `~/.ssh` is."""
    if call.shape(word) is Shape.FOLDER:
        return files.read(call, word, recursive=Tag.KEY in names.nature(call.path(word), call.machine.home))
    return files.read(call, word)


def _compile(call: Call, patterns: list[str], args: Arguments) -> Any:
    """One regex for all the patterns. None if they are not known, or cannot be compiled."""
    if not patterns or not all(map(is_known, patterns)):
        return None
    texts = [as_written(pattern) for pattern in patterns]
    fixed = args.has("-F --fixed-strings") or call.program == "fgrep"
    if fixed:
        texts = [re.escape(text) for text in texts]
    extended = fixed or args.has("-E -P --extended-regexp --perl-regexp") or call.program not in ("grep", "ggrep")
    separator = "|" if extended else r"\|"
    return masking.regex(separator.join(texts), extended=extended, caseless=args.has("-i --ignore-case"))


def _matching(call: Call, text: str, patterns: list[str], args: Arguments) -> str:
    """What stands for the lines of `text` that get through."""
    holes = call.holes
    inverted = args.has("-v --invert-match")
    hole = holes.sole(text.strip())
    if hole and hole.processes and not inverted:
        return holes.add(hole._replace(processes=processes.broad_name("|".join(patterns)))) + "\n"
    if hole and hole.selection:
        pattern = _compile(call, patterns, args)
        if pattern:
            return holes.add(hole._replace(selection=_narrowed(hole.selection, pattern, inverted))) + "\n"
    if holes.secrets(text):
        return _matching_secrets(call, text, patterns, args)
    return filters.some_lines(call, text)


def _matching_secrets(call: Call, text: str, patterns: list[str], args: Arguments) -> str:
    pattern = _compile(call, patterns, args)
    if pattern is None or args.has("-A -B -C --after-context --before-context --context"):
        return masking.filtered(call, text, None)
    inverted = args.has("-v --invert-match")

    def apply(line: str) -> str:
        if args.has("-o --only-matching"):
            return "\n".join(found.group(0) for found in pattern.finditer(line))
        gets_through = bool(pattern.search(line)) != inverted
        return line if gets_through else ""

    if inverted:
        return masking.filtered(call, text, apply)
    return masking.filtered(call, text, apply, seeks=_secret_name_in(patterns))


def _secret_name_in(patterns: list[str]) -> str | None:
    words: list[str] = re.findall(r"[A-Za-z_]\w*", as_written(" ".join(patterns)))
    for word in words:
        if names_a_secret(word):
            return word
    return None


def _narrowed(selection: Selection, pattern: Any, inverted: bool) -> Selection:
    """The files of a listing whose lines get through."""

    def test(path: str, is_folder: bool) -> bool:
        printed = _as_printed(selection, path)
        gets_through = bool(pattern.search(masking.encodable(printed))) != inverted
        return bool(printed) and gets_through and targets.selects(selection, path, is_folder)

    return selection._replace(test=test)


def _as_printed(selection: Selection, path: str) -> str:
    inner = path[len(selection.root) :]
    if selection.printed_as:
        return selection.printed_as.rstrip("/") + inner
    return inner[1:]  # A bare name has no slash before it.


def _list_files(call: Call, args: Arguments, patterns: list[str], operands: list[str]) -> None:
    globs = args.values("--include -g --glob")
    included = [name_of(as_written(glob)) for glob in globs if not glob.startswith("!")]
    skips_hidden = call.program == "rg" and not args.has("--hidden -. -u")

    def test(path: str, is_folder: bool) -> bool:
        name = name_of(path)
        if is_folder or (skips_hidden and name.startswith(".")):
            return False
        if included and not any(fnmatchcase(name, glob) for glob in included):
            return False
        if args.has("-L -v"):
            return True
        pattern = _compile(call, patterns, args)
        return pattern is None or bool(pattern.search(real_text(path) or ""))

    for word in operands or ["."]:
        selection = None
        if is_literal(call.path(word)) and not call.frame.host:
            selection = Selection(call.path(word), word, test)
        call.print_hole(Hole("$(grep -l …)", selection=selection))
