"""The expression of a find command: which actions it has, and which files may reach each of them.

A test has three answers: True, False, and None for "cannot be told". A file that may reach an action counts.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from fence.facts import Pick
from fence.programs import find_tests
from fence.programs.find_tests import Found, Setting
from fence.programs.words import as_number
from fence.shell.arguments import last_word, word_at
from fence.shell.holes import as_written, is_known
from fence.stakes import names
from fence.stakes.paths import upwards
from fence.system.portable import os

RUNS = ("-exec", "-execdir", "-ok", "-okdir")
MOST_DEPTH_DIGITS = 6
_WRITES = ("-fprint", "-fprint0", "-fprintf", "-fls")
_PRINTS = ("-print", "-print0", "-printf", "-ls")
_WITH_VALUE = re.compile(
    r"-(?:i?(?:name|path|wholename|regex|lname)|x?type|[acmB](?:time|min)|[acmB]?newer\w*|size|perm|user|group|[ug]id"
    r"|links|inum|samefile|fstype|m(?:ax|in)depth|regextype|files0-from|used|context|flags|xattrname)"
)
# These set something up, and are always true.
_OPTIONS = re.compile(
    r"-(?:m(?:ax|in)depth|regextype|files0-from|d|depth|xdev|mount|true|follow|noleaf|daystart|(?:no)?warn"
    r"|(?:no)?ignore_readdir_race)"
)


class Action(NamedTuple):
    name: str
    command: list[str]
    """What an `-exec` runs."""


class Start(NamedTuple):
    """A place from which find goes down."""

    root: str
    printed_as: str
    depth: int = 0
    """More than 0 for a folder that a link leads to."""


class _Condition(NamedTuple):
    name: str
    value: str
    test: find_tests.Test | None


@dataclass
class _Visit:
    """One pass through the expression."""

    answer: Callable[[_Condition], bool | None]
    may_reach: set[int] = field(default_factory=set)
    must_reach: set[int] = field(default_factory=set)
    is_pruned: bool = False


_Step = Callable[[_Visit, bool], bool | None]
"""Takes the visit, and whether it is certain to get this far."""


class Expression:
    def __init__(self, words: list[str], setting: Setting, *, follows_links: bool) -> None:
        self.actions: list[Action] = []
        self.outputs: list[str] = []
        """The files that it prints to. They are emptied even if nothing is found."""
        self.options: dict[str, str] = {}
        self.only_explains = False
        self._words = words
        self._position = 0
        self._setting = setting
        self._prunes = False
        self._step = self._list()
        if not self.actions:
            self._step = _chain([self._step, self._add_action("-print", [])], stops_at=False)
        self.follows_links = follows_links or "-follow" in self.options
        self.shallowest = as_number(self.options.get("-mindepth", ""), most_digits=MOST_DEPTH_DIGITS) or 0
        self.deepest = as_number(self.options.get("-maxdepth", ""), most_digits=MOST_DEPTH_DIGITS)
        # Going depth first, find has been through a folder by the time that it is told to prune it.
        deletes = any(action.name == "-delete" for action in self.actions)
        if deletes or "-depth" in self.options or "-d" in self.options:
            self._prunes = False

    # What reaches an action

    def pick(self, action_number: int, start: Start) -> Pick:
        def reaches(path: str, _is_folder: bool) -> bool:
            if action_number not in self._meet(path, start).may_reach:
                return False
            if not self._prunes:
                return True
            above = (folder for folder in upwards(os.path.dirname(path)) if len(folder) >= len(start.root))
            return not any(self._meet(folder, start).is_pruned for folder in above)

        return reaches

    def takes_every(self, action_number: int, type_letter: str) -> bool:
        """Does every file of this type reach the action, whatever its name, size or age?"""

        def answer(condition: _Condition) -> bool | None:
            if condition.name == "-type":
                return type_letter in condition.value
            if re.fullmatch(r"-i?(?:name|path|wholename)", condition.name) and condition.value == "*":
                return True
            return None

        return not self._prunes and action_number in self._visit(answer).must_reach

    def takes_only_disposables(self, action_number: int) -> bool:
        """Is the action out of reach for whatever is neither empty nor generated?"""
        # `-delete` cannot remove a folder that holds anything.
        spares_folders = self.actions[action_number].name == "-delete"

        def answer(condition: _Condition) -> bool | None:
            if condition.name == "-empty" or (spares_folders and (condition.name, condition.value) == ("-type", "d")):
                return False
            if condition.name in ("-name", "-iname") and _is_generated(condition.value):
                return False
            return None

        return action_number not in self._visit(answer).may_reach

    def _meet(self, path: str, start: Start) -> _Visit:
        inner, printed = "", start.printed_as
        if path != start.root:
            inner = path[len(start.root.rstrip("/")) :]
            printed = start.printed_as.rstrip("/") + inner
        found = Found(path, printed, follows_links=self.follows_links)

        def answer(condition: _Condition) -> bool | None:
            try:
                return condition.test(found) if condition.test else None
            except OSError:
                return None

        if start.depth + inner.count("/") < self.shallowest or not os.path.lexists(path):
            return _Visit(answer)
        return self._visit(answer)

    def _visit(self, answer: Callable[[_Condition], bool | None]) -> _Visit:
        visit = _Visit(answer)
        self._step(visit, True)
        return visit

    # Parsing, from the loosest operator to the tightest

    def _peek(self) -> str | None:
        if self._position < len(self._words):
            return self._words[self._position]
        return None

    def _take(self) -> str:
        word = word_at(self._words, self._position)
        self._position += 1
        return word

    def _list(self) -> _Step:
        steps = [self._any()]
        while self._peek() == ",":
            self._take()
            steps.append(self._any())

        def every_one(visit: _Visit, is_certain: bool) -> bool | None:
            # The last answer should count, but GNU find may put the cheapest test first.
            answers = {step(visit, is_certain) for step in steps}
            return answers.pop() if len(answers) == 1 else None

        return every_one

    def _any(self) -> _Step:
        steps = [self._all()]
        while self._peek() in ("-o", "-or"):
            self._take()
            steps.append(self._all())
        return _chain(steps, stops_at=True)

    def _all(self) -> _Step:
        steps = []
        while self._peek() not in (None, ")", "-o", "-or", ","):
            steps.append(self._one())
        return _chain(steps, stops_at=False)

    def _one(self) -> _Step:
        word = self._take()
        if word == "-daystart" and self._peek() not in (None, ")", "-o", "-or", ","):
            # It is no test at all, so a `!` before it counts for what comes after it.
            self._setting = self._setting._replace(counts_from_midnight=True)
            return self._one()
        if word in ("!", "-not"):
            return _negated(self._one())
        if word == "(":
            group = self._list()
            self._take()
            return group
        if word in RUNS:
            return self._add_action(word, self._take_command())
        if word in ("-delete", *_PRINTS, *_WRITES):
            return self._plain_action(word)
        if word == "-prune":
            self._prunes = True
            return _prune
        if word in ("-a", "-and", "-false"):
            return lambda *_: word != "-false"
        if word in ("-help", "--help", "-version", "--version"):
            self.only_explains = True
        return self._option_or_test(word)

    def _plain_action(self, name: str) -> _Step:
        if name in _WRITES:
            self.outputs.append(self._take())
        if name.endswith("printf"):
            self._take()
        return self._add_action(name, [])

    def _option_or_test(self, name: str) -> _Step:
        # BSD's `-depth 2` is a test, where a bare `-depth` is an option.
        is_depth_test = name == "-depth" and re.fullmatch(r"[-+]?\d+", self._peek() or "")
        value = self._take() if is_depth_test or _WITH_VALUE.fullmatch(name) else ""
        if name == "-regextype":
            self._setting = self._setting._replace(dialect=value)
        if name == "-daystart":
            self._setting = self._setting._replace(counts_from_midnight=True)
        if _OPTIONS.fullmatch(name) and not is_depth_test:
            self.options[name] = value
            return lambda *_: True
        value = as_written(value)
        # A file that find prints to is as new as the run itself.
        is_unknown = "newer" in name and value in self.outputs
        condition = _Condition(name, value, None if is_unknown else find_tests.known_test(name, value, self._setting))
        return lambda visit, _: visit.answer(condition)

    def _take_command(self) -> list[str]:
        """Up to `;` or `{} +`."""
        command: list[str] = []
        while self._peek() is not None:
            word = self._take()
            if word == ";" or (word == "+" and last_word(command) == "{}"):
                break
            command.append(word)
        return command

    def _add_action(self, name: str, command: list[str]) -> _Step:
        number = len(self.actions)
        self.actions.append(Action(name, command))
        # `-exec grep -q … ;` serves as a test.
        depends_on_a_program = name in RUNS and word_at(self._words, self._position - 1) == ";"

        def act(visit: _Visit, is_certain: bool) -> bool | None:
            visit.may_reach.add(number)
            if is_certain:
                visit.must_reach.add(number)
            return None if depends_on_a_program else True

        return act


def _chain(steps: list[_Step], *, stops_at: bool) -> _Step:
    """`-and` stops at the first False, and `-or` at the first True."""

    def run(visit: _Visit, is_certain: bool) -> bool | None:
        may_have_stopped = False
        for step in steps:
            answer = step(visit, is_certain and not may_have_stopped)
            if answer is stops_at:
                return stops_at
            if answer is None:
                may_have_stopped = True
        return None if may_have_stopped else not stops_at

    return run


def _negated(step: _Step) -> _Step:
    def run(visit: _Visit, is_certain: bool) -> bool | None:
        answer = step(visit, is_certain)
        return None if answer is None else not answer

    return run


def _prune(visit: _Visit, is_certain: bool) -> bool:
    if is_certain:
        visit.is_pruned = True
    return True


def _is_generated(pattern: str) -> bool:
    return is_known(pattern) and names.is_generated(pattern.replace("*", "x")) and pattern.count("*") <= 1
