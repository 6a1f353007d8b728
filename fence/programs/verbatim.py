"""Does a command line only show lines as they are, briefly? And can it fail once it has shown a secret?"""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from fence import programs
from fence.facts import Invocation
from fence.shell.syntax import scanner, tree
from fence.system import subtrees
from fence.system.portable import os

MOST_BYTES = 16_000
"""Every agent hands a result of this size to the hook whole."""


class Viewer(NamedTuple):
    flags: frozenset[str]
    """Those with which it still shows whole lines. A count, as in `head -20`, is always one."""
    has_a_script: bool = False
    """Its first operand is no file."""


def _flags(*flags: str) -> frozenset[str]:
    return frozenset(flags)


_SEARCH_FLAGS = _flags(
    "-A", "-B", "-C", "-E", "-F", "-H", "-P", "-a", "-c", "-e", "-h", "-i", "-m", "-n", "-q", "-s", "-v", "-w", "-x"
)
_SEARCH = Viewer(_SEARCH_FLAGS, has_a_script=True)
_SLICE = Viewer(_flags("-n", "-q", "-v"))
_VIEWERS = {
    "cat": Viewer(_flags("-n")),
    "nl": Viewer(_flags("-b", "-a")),  # As in `nl -ba`
    "sort": Viewer(_flags("-u", "-r")),
    "uniq": Viewer(_flags()),
    "wc": Viewer(_flags("-l", "-c", "-w")),
    "cut": Viewer(_flags("-d", "-f")),
    "sed": Viewer(_flags("-n"), has_a_script=True),
    "head": _SLICE,
    "tail": _SLICE,
    "grep": _SEARCH,
    "egrep": _SEARCH,
    "rg": _SEARCH,
}
_SELECTS_LINES = re.compile(r"(?:[\d$]+|/[^/]*/)(?:,(?:[\d$]+|/[^/]*/))?[pd]")
# The line is read as bash here, to which `$TOKEN[1,20]` is a whole value and some text.
_SLICES_IN_ZSH = re.compile(r"\$\w+(?:\[|:[a-zA-Z])")
_ALWAYS_SUCCEED = frozenset({"date", "echo", "env", "pwd", "true", "whoami"})
_QUICK = frozenset({"[", "cd", "ls", "printenv", "test", "which"})
_PLAIN_PARTS = (tree.Command, tree.Pipeline, tree.AndOr, tree.Sequence, tree.If, tree.Text, tree.Parameter, tuple, list)


class Ending(Enum):
    SUCCEEDS = auto()
    FAILS_ONLY_EMPTY = auto()
    """As a search does that finds nothing."""
    MAY_FAIL = auto()


class _Outcome(NamedTuple):
    has_succeeded: bool
    has_shown: bool


class Line:
    def __init__(self, text: str, runs: Sequence[Invocation], showing: Sequence[Invocation | None]) -> None:
        """`showing` are those of the `runs` that print a secret."""
        self._tree = scanner.parse(text)
        self._may_slice = _SLICES_IN_ZSH.search(text) is not None
        self._runs = runs
        self._showing = showing

    def is_plain(self) -> bool:
        if self._may_slice:
            return False
        if None in self._showing or not all(map(_is_a_plain_part, tree.descendants(self._tree))):
            return False
        if not all(map(_is_a_plain_run, self._runs)):
            return False
        files = [file for run in self._runs for file in _files_of(run)]
        return sum(os.path.getsize(file) for file in files if os.path.exists(file)) <= MOST_BYTES

    def may_fail_after_showing(self) -> bool:
        return _Outcome(has_succeeded=False, has_shown=True) in self._after(self._tree, {_Outcome(True, False)})

    def _after(self, node: tree.Node, before: set[_Outcome]) -> set[_Outcome]:
        if isinstance(node, tree.Command):
            return self._after_a_command(node, before)
        if isinstance(node, tree.AndOr):
            outcomes = self._after(node.first, before)
            for operator, following in node.rest:
                going_on = {outcome for outcome in outcomes if outcome.has_succeeded == (operator == "&&")}
                outcomes = (outcomes - going_on) | self._after(following, going_on)
            return outcomes
        if isinstance(node, tree.If):
            return self._after_an_if(node, before)
        assert isinstance(node, tree.Pipeline | tree.Sequence)
        for part in node.stages if isinstance(node, tree.Pipeline) else node.items:
            before = self._after(part, before)
        return before

    def _after_an_if(self, node: tree.If, before: set[_Outcome]) -> set[_Outcome]:
        outcomes: set[_Outcome] = set()
        for condition, body in node.branches:
            tested = self._after(condition, before)
            outcomes |= self._after(body, {outcome for outcome in tested if outcome.has_succeeded})
            before = {outcome._replace(has_succeeded=True) for outcome in tested if not outcome.has_succeeded}
        return outcomes | (self._after(node.otherwise, before) if node.otherwise else before)

    def _after_a_command(self, command: tree.Command, before: set[_Outcome]) -> set[_Outcome]:
        runs = self._runs_of(command)
        endings = {_ending_of(run) for run in runs} or {Ending.MAY_FAIL}
        shows = any(run in self._showing for run in runs)
        outcomes = set()
        for _, has_shown in before:
            outcomes.add(_Outcome(True, has_shown or shows))
            if Ending.FAILS_ONLY_EMPTY in endings:
                outcomes.add(_Outcome(False, has_shown))
            if Ending.MAY_FAIL in endings:
                outcomes.add(_Outcome(False, has_shown or shows))
        return outcomes

    def _runs_of(self, command: tree.Command) -> list[Invocation]:
        """Those with its very words, or where the words expand, all of its program's."""
        program, *words = map(tree.literal, command.words)
        of_the_program = [run for run in self._runs if run.program == program]
        return [run for run in of_the_program if list(run.words) == words] or of_the_program


def _is_a_plain_part(part: object) -> bool:
    if isinstance(part, tree.Command):
        redirects = {(redirect.operator, tree.literal(redirect.word)) for redirect in part.redirects}
        is_named = bool(part.words) and tree.literal(part.words[0]) is not None
        return is_named and not part.assignments and redirects <= {(">", "/dev/null"), (">&", "1")}
    if isinstance(part, tree.Parameter):
        return not part.operator and part.subscript is None
    if isinstance(part, tree.Flags):
        return part == tree.Flags()
    if isinstance(part, tree.Pipeline):
        return not part.negated
    return type(part) in _PLAIN_PARTS


def _is_a_plain_run(run: Invocation) -> bool:
    if run.called_as or run.host:
        return False
    viewer = _VIEWERS.get(run.program)
    if viewer is None:
        is_slow = run.program == "ls" and any(word.startswith("-") and "R" in word for word in run.words)
        takes_words = not (run.program in ("env", "date") and run.words)
        return run.program in _ALWAYS_SUCCEED | _QUICK and takes_words and not is_slow
    args = programs.parse(run.program, list(run.words))
    if run.unknown_words or not all(flag in viewer.flags or flag[1:].isdigit() for flag, _ in args.flags):
        return False
    if run.program == "sed" and not _SELECTS_LINES.fullmatch(args.first):
        return False
    if run.program == "cut" and (args.value("-d") != "=" or args.value("-f") not in ("1", "2", "2-")):
        return False
    files = _files_of(run)
    searches_a_folder = run.program == "rg" and not files
    return not searches_a_folder and all(os.path.isfile(file) or not os.path.lexists(file) for file in files)


def _files_of(run: Invocation) -> list[str]:
    viewer = _VIEWERS.get(run.program)
    if viewer is None:
        return []
    args = programs.parse(run.program, list(run.words))
    operands = args.rest if viewer.has_a_script and not args.has("-e") else args.operands
    files = []
    for word in operands:
        files += [os.path.join(run.cwd, name) for name in list(subtrees.matching(word, run.cwd)) or [word]]
    return files


def _ending_of(run: Invocation) -> Ending:
    if run.program in _ALWAYS_SUCCEED:
        return Ending.SUCCEEDS
    if run.program == "printenv" and len(run.words) <= 1:
        return Ending.FAILS_ONLY_EMPTY
    viewer = _VIEWERS.get(run.program)
    if viewer is None or not all(os.access(file, os.R_OK) for file in _files_of(run)):
        return Ending.MAY_FAIL
    return Ending.FAILS_ONLY_EMPTY if viewer is _SEARCH else Ending.SUCCEEDS
