"""ls, find and fd: programs that stand for a set of files."""

import fnmatch
import functools
import re
from collections.abc import Callable
from itertools import dropwhile, takewhile
from typing import NamedTuple

from fence.facts import Pick
from fence.programs import masking
from fence.programs.find_expression import MOST_DEPTH_DIGITS, OR, RUNS, Action, Expression
from fence.programs.options import Arguments, Options, as_number, split_at
from fence.shell import deleting, files, globs, targets
from fence.shell.call import Call
from fence.shell.holes import STAR, Hole, Selection, as_written, is_known, is_literal
from fence.stakes import names
from fence.stakes.disk import Shape
from fence.stakes.paths import name_of

LS = Options("-I -w --ignore --hide")
FD = Options("-e -t -d -E -S -j --extension --type --max-depth --exclude --size --changed-within --changed-before")


class _Search(NamedTuple):
    pick_below: Callable[[str], Pick] | None
    """Given a starting point's path, tells which files are found there. None if all of them are."""
    deepest: int | None
    is_disposable: bool
    """It finds only empty or generated files."""


def ls(call: Call) -> None:
    args = LS.parse(call.words)
    if args.has("-l -R -s -i") or not call.is_captured:
        return
    for word in args.operands or ["."]:
        if args.has("-d") or call.shape(word) is not Shape.FOLDER:
            call.print(word + "\n")
        else:
            entries = Selection(call.path(word), printed_as="", deepest=1)
            call.print_hole(Hole(f"$(ls {call.holes.show(word)})", selection=entries))


def _found_below(call: Call, start: str, search: _Search) -> list[str]:
    """The words that stand for what a search finds below one of its starting points."""
    label = f"$({call.program} {call.holes.show(start)} …)"
    if search.is_disposable:
        nothing = Selection("/", "/", lambda *_: False, disposable=True)
        return [call.holes.add(Hole(label, selection=nothing))]
    path = call.path(start)
    finds_everything = search.pick_below is None
    if call.frame.host or not is_known(path):
        entries = STAR if finds_everything else call.holes.add(Hole("…", plain=True))
        return [f"{start.rstrip('/')}/{entries}"]
    roots = [(path, start)]
    if globs.has_wildcards(path):
        roots = [(root, root) for root in files.paths(call, start)]
    if finds_everything and start.endswith("/" + STAR):
        return [start]
    words = []
    for root, printed_as in roots:
        pick = search.pick_below(root) if search.pick_below else None
        words.append(call.holes.add(Hole(label, selection=Selection(root, printed_as, pick, search.deepest))))
    return words


def _run_on(call: Call, command: list[str], found: str) -> None:
    call.run([word.replace("{}", found) for word in command])


# find


def find(call: Call) -> None:
    words = list(dropwhile(_is_leading_option, call.words))
    starts = list(takewhile(_is_starting_point, words))
    expression = Expression(words[len(starts) :])
    for number, action in enumerate(expression.actions):
        if action.name.startswith("-print") and not call.is_captured:
            continue
        for start in starts or ["."]:
            for found in _found_below(call, start, _find_search(expression, number, start)):
                _act(call, action, found)
    call.has_printed = True


def _is_leading_option(word: str) -> bool:
    return bool(re.fullmatch(r"-[HLPEXdsx]|-O\d", word))


def _is_starting_point(word: str) -> bool:
    return not word.startswith("-") and word not in ("(", "!")


def _find_search(expression: Expression, action_number: int, start: str) -> _Search:
    action = expression.actions[action_number]
    is_disposable = _reaches_only_disposables(expression, action)
    if _reaches_everything(expression, action):
        return _Search(None, expression.deepest, is_disposable)

    def pick_below(root: str) -> Pick:
        printed_as = start if is_literal(start) else root
        return expression.pick(action_number, root, printed_as)

    return _Search(pick_below, expression.deepest, is_disposable)


def _reaches_everything(expression: Expression, action: Action) -> bool:
    if action.is_narrowed or expression.negates or expression.shallowest > 1:
        return False
    if not expression.types:
        return True
    return expression.types <= {"f", "d"} and expression.deepest is None


def _reaches_only_disposables(expression: Expression, action: Action) -> bool:
    has_ungrouped_or = any(word in OR for word in expression.words) and "(" not in expression.words
    if expression.negates or has_ungrouped_or:
        return False
    # `-delete` cannot remove a folder that holds anything.
    if action.name == "-delete" and expression.types == {"d"}:
        return True
    patterns = expression.name_patterns
    only_generated = bool(patterns) and all(_is_generated(pattern) for pattern in patterns)
    return action.is_narrowed and (only_generated or "-empty" in expression.words)


def _is_generated(pattern: str) -> bool:
    return names.is_generated(pattern.replace("*", "x")) and pattern.count("*") <= 1


def _act(call: Call, action: Action, found: str) -> None:
    if action.name == "-delete":
        selection = targets.selection_in(call.holes, call.disk, found, call.state.cwd)
        is_everything = selection is None or (selection.test is None and selection.deepest is None)
        deleting.delete(call, found, recursive=is_everything)
    elif action.name in RUNS:
        _run_on(call, action.command, found)
    else:
        call.print(found + "\n")


# fd


def fd(call: Call) -> None:
    own_words, command = split_at(call.words, "-x", "--exec", "-X", "--exec-batch")
    command = [word for word in command if word != ";"]
    if not command and not call.is_captured:
        return
    has_placeholder = any(re.search(r"\{[/.]*\}", word) for word in command)
    if command and not has_placeholder:
        command.append("{}")
    args = FD.parse(own_words)
    search = _FdFilter(args).as_search()
    for start in args.rest or ["."]:
        for found in _found_below(call, start, search):
            if command:
                _run_on(call, command, found)
            else:
                call.print(found + "\n")


class _FdFilter:
    def __init__(self, args: Arguments) -> None:
        self._args = args
        self._pattern = as_written(args.first)
        self._endings = tuple("." + extension.lstrip(".") for extension in args.values("-e --extension"))
        self._excluded = [as_written(glob) for glob in args.values("-E --exclude")]
        self._is_glob = args.has("-g --glob")
        self._regex = None
        if not self._is_glob:
            self._regex = masking.regex(self._pattern, extended=True, caseless=self._pattern.islower())

    def as_search(self) -> _Search:
        deepest = as_number(self._args.value("-d --max-depth") or "", most_digits=MOST_DEPTH_DIGITS)
        only_generated = all(names.is_generated(name) for name in self._endings or [self._pattern])
        is_narrowed = self._endings or self._excluded or self._pattern not in ("", ".", ".*")
        if not is_narrowed:
            return _Search(None, deepest, only_generated)
        return _Search(lambda root: functools.partial(self._selects, root), deepest, only_generated)

    def _selects(self, root: str, path: str, is_folder: bool) -> bool:
        if path == root or any(self._skips(part) for part in path[len(root) :].split("/")):
            return False
        return self._type_fits(is_folder) and self._name_fits(masking.encodable(name_of(path)))

    def _skips(self, name: str) -> bool:
        if name.startswith(".") and not self._args.has("-H --hidden -u"):
            return True
        return any(fnmatch.fnmatchcase(name, glob) for glob in self._excluded)

    def _type_fits(self, is_folder: bool) -> bool:
        types = self._args.values("-t --type")
        if not types:
            return True
        return any(kind.startswith("d") == is_folder for kind in types)

    def _name_fits(self, name: str) -> bool:
        if self._endings and not name.endswith(self._endings):
            return False
        if self._is_glob:
            return fnmatch.fnmatch(name, self._pattern)
        # A pattern that cannot be compiled is taken to match.
        return self._regex is None or bool(self._regex.search(name))
