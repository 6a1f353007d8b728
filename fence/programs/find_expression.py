"""The expression of a find command: which actions it has, and which files reach each of them."""

import fnmatch
import os
import re
import time
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from fence.facts import Pick
from fence.programs import masking
from fence.programs.options import as_number, first_word, last_word, word_at
from fence.shell.holes import as_written, is_known
from fence.stakes.paths import name_of, upwards

RUNS = ("-exec", "-execdir", "-ok", "-okdir")
MOST_DEPTH_DIGITS = 6
_NOT = ("!", "-not")
OR = ("-o", "-or", ",")
# Programs that an `-exec` runs only for their answer.
_TESTING_PROGRAMS = ("test", "grep", "[")
_WITH_VALUE = re.compile(
    r"-(?:i?(?:name|path|wholename|regex|lname)|x?type|[acmB](?:time|min)|[ac]?newer\w*|size|perm|user|group|[ug]id"
    r"|links|inum|samefile|fstype|m(?:ax|in)depth|regextype|printf|fprint0?|fls)"
)
_ALWAYS_TRUE = re.compile(r"-(?:m(?:ax|in)depth|regextype|depth|xdev|mount|true|follow|noleaf|print[0f]?|ls|f\w+)")
_SECONDS_PER_UNIT = {"-mtime": 24 * 60 * 60, "-mmin": 60}


class Action(NamedTuple):
    name: str
    command: list[str]
    """What an `-exec` runs."""
    is_narrowed: bool
    """Whether a test comes before it, other than one of the file's type."""


class _Visit:
    """One file as find meets it."""

    def __init__(self, path: str, printed: str, is_folder: bool) -> None:
        self.path = path
        self.printed = printed
        self.is_folder = is_folder
        self.actions_reached: set[int] = set()
        self.pruned = False

    @property
    def type_letter(self) -> str:
        if os.path.islink(self.path):
            return "l"
        return "d" if self.is_folder else "f"

    def act(self, number: int) -> bool:
        self.actions_reached.add(number)
        return True

    def prune(self) -> bool:
        self.pruned = True
        return True


_Test = Callable[[_Visit], bool]


class Expression:
    """Parses the words into a function that notes which actions a file reaches."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.shallowest = _depth(words, "-mindepth") or 0
        self.deepest = _depth(words, "-maxdepth")
        self.actions: list[Action] = []
        self.name_patterns: list[str] = []
        self.types: set[str] = set()
        self.negates = False
        self._position = 0
        self._is_narrowed = False
        self._test = self._any()
        if not self.actions:
            tests, prints = self._test, self._add_action("-print", [])
            self._test = lambda visit: tests(visit) and prints(visit)

    def pick(self, action_number: int, root: str, printed_as: str) -> Pick:
        """Tells which files below one starting point reach an action."""

        def visit(path: str, is_folder: bool) -> _Visit:
            inner, printed = "", printed_as
            if path != root:
                inner = path[len(root.rstrip("/")) :]
            if inner:
                printed = printed_as.rstrip("/") + inner
            met = _Visit(path, printed, is_folder)
            if inner.count("/") >= self.shallowest and os.path.lexists(path):
                self._test(met)
            return met

        def reaches(path: str, is_folder: bool) -> bool:
            if action_number not in visit(path, is_folder).actions_reached:
                return False
            if "-prune" not in self.words:
                return True
            above = (folder for folder in upwards(os.path.dirname(path)) if len(folder) >= len(root))
            return not any(visit(folder, True).pruned for folder in above)

        return reaches

    def _peek(self) -> str | None:
        if self._position < len(self.words):
            return self.words[self._position]
        return None

    def _take(self) -> str:
        word = word_at(self.words, self._position)
        self._position += 1
        return word

    def _any(self) -> _Test:
        options = [self._all()]
        while self._peek() in OR:
            self._take()
            options.append(self._all())
        return lambda visit: any(option(visit) for option in options)

    def _all(self) -> _Test:
        tests = []
        while self._peek() not in (None, ")", *OR):
            tests.append(self._one())
        return lambda visit: all(test(visit) for test in tests)

    def _one(self) -> _Test:
        word = self._take()
        if word in _NOT:
            self.negates = True
            negated = self._one()
            return lambda visit: not negated(visit)
        if word == "(":
            group = self._any()
            self._take()
            return group
        if word in RUNS:
            return self._add_action(word, self._take_command())
        if word in ("-delete", "-print", "-print0"):
            return self._add_action(word, [])
        if word == "-prune":
            return _Visit.prune
        if _WITH_VALUE.fullmatch(word):
            return self._condition(word, as_written(self._take()))
        return self._condition(word, "")

    def _take_command(self) -> list[str]:
        """Up to `;` or `{} +`."""
        command: list[str] = []
        while self._peek() is not None:
            word = self._take()
            if word == ";" or (word == "+" and last_word(command) == "{}"):
                break
            command.append(word)
        return command

    def _add_action(self, name: str, command: list[str]) -> _Test:
        number = len(self.actions)
        self.actions.append(Action(name, command, self._is_narrowed))
        if first_word(command) in _TESTING_PROGRAMS:
            self._is_narrowed = True
        return lambda visit: visit.act(number)

    def _condition(self, word: str, value: str) -> _Test:
        is_any_name = word.endswith("name") and value == "*"
        if word in ("-a", "-and") or _ALWAYS_TRUE.fullmatch(word) or is_any_name:
            return lambda _: True
        if word == "-type":
            self.types.add(value)
            return lambda visit: visit.type_letter in value
        self._is_narrowed = True
        if word in ("-name", "-iname") and is_known(value):
            self.name_patterns.append(value)
        if test := _known_test(word, value):
            return test
        # What cannot be told counts as selected, whichever way it is negated.
        is_negated = self._word_before_condition(value) in _NOT
        return lambda _: not is_negated

    def _word_before_condition(self, value: str) -> str:
        length = 2 if value else 1
        start = self._position - length
        return self.words[max(start - 1, 0)]


def _depth(words: list[str], flag: str) -> int | None:
    """The last number that is given after the flag."""
    depth = None
    for word, value in pairwise(words):
        if word == flag and value.isdecimal():
            depth = as_number(value, most_digits=MOST_DEPTH_DIGITS)
    return depth


def _known_test(word: str, value: str) -> _Test | None:
    """None for a condition that cannot be worked out."""
    if not is_known(value):
        return None
    caseless = word.startswith("-i")
    if word in ("-name", "-iname"):
        return lambda visit: _fits(name_of(visit.printed), value, caseless=caseless)
    if word in ("-path", "-ipath", "-wholename"):
        return lambda visit: _fits(visit.printed, value, caseless=caseless)
    if word in ("-regex", "-iregex"):
        return _regex_test(value, caseless=caseless)
    if word == "-empty":
        return lambda visit: not visit.is_folder and os.lstat(visit.path).st_size == 0
    if word in _SECONDS_PER_UNIT and re.fullmatch(r"[-+]\d{1,9}", value):
        seconds = abs(int(value)) * _SECONDS_PER_UNIT[word]
        if value.startswith("+"):
            return lambda visit: _age(visit.path) > seconds
        return lambda visit: _age(visit.path) <= seconds
    return None


def _fits(text: str, pattern: str, *, caseless: bool) -> bool:
    if caseless:
        text, pattern = text.lower(), pattern.lower()
    return fnmatch.fnmatchcase(text, pattern)


def _age(path: str) -> float:
    return time.time() - os.lstat(path).st_mtime


def _regex_test(pattern: str, *, caseless: bool) -> _Test | None:
    # find's own dialect is basic, but for `+` and `?`. A match in either dialect counts.
    as_basic = re.sub(r"(?<!\\)[+?]", r"\\\g<0>", pattern)
    readings = [
        masking.regex(as_basic, extended=False, caseless=caseless),
        masking.regex(pattern, extended=True, caseless=caseless),
    ]
    regexes = [regex for regex in readings if regex]
    if not regexes:
        return None
    return lambda visit: any(regex.fullmatch(masking.encodable(visit.printed)) for regex in regexes)
