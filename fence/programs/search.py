"""ls, find and fd: programs that stand for a set of files."""

import fnmatch
import itertools
import os
import re
import time
from collections.abc import Callable

from fence.facts import Pick
from fence.programs import masking
from fence.programs.options import Options
from fence.shell import files, globs, targets
from fence.shell.call import Call
from fence.shell.holes import STAR, Hole, Selection, as_written, is_known, is_literal
from fence.stakes import names
from fence.stakes.disk import Shape
from fence.stakes.paths import name_of, upwards

LS = Options("-I -w --ignore --hide")
FD = Options("-e -t -d -E -S -j --extension --type --max-depth --exclude --size --changed-within --changed-before")
_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_WITH_VALUE = re.compile(
    r"-(?:i?(?:name|path|wholename|regex|lname)|x?type|[acmB](?:time|min)|[ac]?newer\w*|size|perm|user|group|[ug]id"
    r"|links|inum|samefile|fstype|m(?:ax|in)depth|regextype|printf|fprint0?|fls)"
)
_ALWAYS_TRUE = re.compile(r"-(?:m(?:ax|in)depth|regextype|depth|xdev|mount|true|follow|noleaf|print[0f]?|ls|f\w+)")
_DAY = 86400

Test = Callable[["_Visit"], bool]


def ls(call: Call) -> None:
    args = LS.parse(call.words)
    if args.has("-l -R -s -i") or not call.is_captured:
        return
    for word in args.operands or ["."]:
        if args.has("-d") or call.shape(word) is not Shape.FOLDER:
            call.print(word + "\n")
        else:
            call.print_hole(Hole(f"$(ls {call.holes.show(word)})", selection=Selection(call.path(word), "", None, 1)))


def _stand_in(
    call: Call, word: str, test: Callable[[str], Pick | None], deepest: int | None, *, disposable: bool
) -> list[str]:
    """The words for what a search finds below one of its starting points."""
    label = f"$({call.program} {call.holes.show(word)} …)"
    if disposable:
        return [call.holes.add(Hole(label, selection=Selection("/", "/", lambda *_: False, disposable=True)))]
    if call.frame.host or not is_known(call.path(word)):
        return [f"{word.rstrip('/')}/{STAR if test('/') is None else call.holes.add(Hole('…', plain=True))}"]
    roots = (
        [(root, root) for root in files.paths(call, word)]
        if globs.has_wildcards(call.path(word))
        else [(call.path(word), word)]
    )
    if word.endswith("/" + STAR) and test("/") is None:
        return [word]
    selections = (Selection(root, printed, test(root), deepest) for root, printed in roots)
    return [call.holes.add(Hole(label, selection=selection)) for selection in selections]


class _Visit:
    """One file as find meets it."""

    def __init__(self, path: str, printed: str, is_folder: bool) -> None:
        self.path, self.printed, self.is_folder = path, printed, is_folder
        self.acted: set[int] = set()
        self.pruned = False

    def prune(self) -> bool:
        self.pruned = True
        return True


class _Expression:
    """find's expression, as a function that notes which actions a file reaches."""

    def __init__(self, words: list[str]) -> None:
        self.words, self.at = words, 0
        self.actions: list[tuple[list[str], bool]] = []
        """Each action's words, and whether any test narrows it."""
        self.patterns: list[str] = []
        self.types: set[str] = set()
        self.narrowed = self.negates = False
        self.test = self._any()
        if not self.actions:
            self.actions.append((["-print"], self.narrowed))
            test = self.test
            self.test = lambda visit: test(visit) and self._act(0, visit)

    @staticmethod
    def _act(number: int, visit: _Visit) -> bool:
        visit.acted.add(number)
        return True

    def _peek(self) -> str | None:
        return self.words[self.at] if self.at < len(self.words) else None

    def _take(self) -> str:
        self.at += 1
        return "".join(self.words[self.at - 1 : self.at])

    def _any(self) -> Test:
        options = [self._all()]
        while self._peek() in ("-o", "-or", ","):
            self._take()
            options.append(self._all())
        return lambda visit: any(option(visit) for option in options)

    def _all(self) -> Test:
        tests = []
        while self._peek() not in (None, "-o", "-or", ",", ")"):
            tests.append(self._one())
        return lambda visit: all(test(visit) for test in tests)

    def _one(self) -> Test:
        word = self._take()
        if word in ("!", "-not"):
            self.negates = True
            negated = self._one()
            return lambda visit: not negated(visit)
        if word == "(":
            group = self._any()
            self._take()
            return group
        if word in (*_RUNS, "-delete", "-print", "-print0"):
            command = [word]
            while word in _RUNS and self._peek() is not None and (part := self._take()) != ";":
                if part == "+" and command[-1] == "{}":
                    break
                command.append(part)
            number = len(self.actions)
            self.actions.append((command, self.narrowed))
            self.narrowed |= word in _RUNS and command[1:2] in (["test"], ["grep"], ["["])
            return lambda visit: self._act(number, visit)
        if word == "-prune":
            return _Visit.prune
        return self._condition(word, as_written(self._take()) if _WITH_VALUE.fullmatch(word) else "")

    def _condition(self, word: str, value: str) -> Test:
        if word in ("-a", "-and") or _ALWAYS_TRUE.fullmatch(word) or (value == "*" and word.endswith("name")):
            return lambda _: True
        if word == "-type":
            self.types.add(value)
            return lambda visit: ("l" if os.path.islink(visit.path) else "d" if visit.is_folder else "f") in value
        self.narrowed = True
        fold = str.lower if word.startswith("-i") else str
        if word in ("-name", "-iname") and is_known(value):
            self.patterns.append(value)
            return lambda visit: fnmatch.fnmatchcase(fold(name_of(visit.printed)), fold(value))
        if word in ("-path", "-ipath", "-wholename") and is_known(value):
            return lambda visit: fnmatch.fnmatchcase(fold(visit.printed), fold(value))
        if word in ("-regex", "-iregex") and is_known(value):
            # find's own dialect is basic, but for `+` and `?`. A match in either dialect counts.
            readings = (
                masking.regex(
                    value if each else re.sub(r"(?<!\\)[+?]", r"\\\g<0>", value),
                    extended=each,
                    caseless=word == "-iregex",
                )
                for each in (False, True)
            )
            if patterns := list(filter(None, readings)):
                return lambda visit: any(p.fullmatch(visit.printed.encode(errors="replace").decode()) for p in patterns)
        if word == "-empty":
            return lambda visit: not visit.is_folder and os.lstat(visit.path).st_size == 0
        if word in ("-mtime", "-mmin") and re.fullmatch(r"[-+]\d{1,9}", value):
            seconds = abs(int(value)) * (_DAY if word == "-mtime" else 60)
            return lambda visit: (time.time() - os.lstat(visit.path).st_mtime > seconds) == (value[0] == "+")
        # What cannot be told counts as selected, whichever way it is negated.
        is_negated = self.words[max(self.at - 2 - bool(value), 0)] in ("!", "-not")
        return lambda _: not is_negated


def find(call: Call) -> None:
    words = call.words
    while words and re.fullmatch(r"-[HLPEXdsx]|-O\d", words[0]):
        words = words[1:]
    count = next((n for n, word in enumerate(words) if word.startswith("-") or word in ("(", "!")), len(words))
    starts, words = words[:count] or ["."], words[count:]
    expression = _Expression(words)
    depths = {flag: int(value[:6]) for flag, value in itertools.pairwise(words) if value.isdecimal()}
    is_plain = not expression.negates and not ("-o" in words and "(" not in words)
    for number, (action, narrowed) in enumerate(expression.actions):
        if action[0].startswith("-print") and not call.is_captured:
            continue
        only_generated = expression.patterns and all(_is_generated(pattern) for pattern in expression.patterns)
        disposable = narrowed and is_plain and bool(only_generated or "-empty" in words)
        # `-delete` cannot remove a folder that holds anything.
        disposable |= action[0] == "-delete" and expression.types == {"d"} and is_plain
        everything = not narrowed and not expression.negates and expression.types <= {"f", "d"}
        everything &= depths.get("-mindepth", 0) <= 1 and not (expression.types and "-maxdepth" in depths)
        for start in starts:

            def test(root: str, start: str = start, number: int = number, everything: bool = everything) -> Pick | None:
                printed = start if is_literal(start) else root
                return None if everything else _reaches(expression, number, root, printed, depths.get("-mindepth", 0))

            found = _stand_in(call, start, test, depths.get("-maxdepth"), disposable=disposable)
            _act(call, action, found)
    call.has_printed = True


def _is_generated(pattern: str) -> bool:
    return names.is_generated(pattern.replace("*", "x")) and pattern.count("*") <= 1


def _reaches(expression: _Expression, action: int, root: str, printed: str, shallowest: int) -> Pick:
    def visit(path: str, is_folder: bool) -> _Visit:
        inner = path[len(root.rstrip("/")) :] if path != root else ""
        met = _Visit(path, printed.rstrip("/") + inner if inner else printed, is_folder)
        if inner.count("/") >= shallowest and os.path.lexists(path):
            expression.test(met)
        return met

    def test(path: str, is_folder: bool) -> bool:
        if action not in visit(path, is_folder).acted:
            return False
        above = (folder for folder in upwards(os.path.dirname(path)) if len(folder) >= len(root))
        return "-prune" not in expression.words or not any(visit(folder, True).pruned for folder in above)

    return test


def _act(call: Call, action: list[str], found: list[str]) -> None:
    for word in found:
        if action[0] == "-delete":
            selection = targets.selection_in(call.holes, call.disk, word, call.state.cwd)
            is_everything = selection is None or (selection.test is None and selection.deepest is None)
            files.delete(call, word, recursive=is_everything)
        elif action[0] in _RUNS:
            call.run([part.replace("{}", word) for part in action[1:]])
        else:
            call.print(word + "\n")


def fd(call: Call) -> None:
    runs = [n for n, word in enumerate(call.words) if word in ("-x", "--exec", "-X", "--exec-batch")]
    command = [word for word in call.words[runs[0] + 1 :] if word != ";"] if runs else []
    args = FD.parse(call.words[: runs[0]] if runs else call.words)
    if not command and not call.is_captured:
        return
    pattern, endings = (as_written(args.first), tuple("." + e.lstrip(".") for e in args.values("-e --extension")))
    types, depth = [kind[:1] for kind in args.values("-t --type")], args.value("-d --max-depth") or ""
    excluded = [as_written(glob) for glob in args.values("-E --exclude")]
    regex = None if args.has("-g --glob") else masking.regex(pattern, extended=True, caseless=pattern.islower())

    def test(root: str) -> Pick | None:
        def selects(path: str, is_folder: bool) -> bool:
            parts, name = path[len(root) :].split("/"), name_of(path).encode(errors="replace").decode()
            is_hidden = any(part.startswith(".") for part in parts) and not args.has("-H --hidden -u")
            is_excluded = any(fnmatch.fnmatchcase(part, glob) for part in parts for glob in excluded)
            fits = regex.search(name) if regex else not args.has("-g --glob") or fnmatch.fnmatch(name, pattern)
            is_wanted = (not types or ("d" in types) == is_folder) and name.endswith(endings or "")
            return path != root and not is_hidden and not is_excluded and is_wanted and bool(fits)

        return selects if endings or excluded or pattern not in ("", ".", ".*") else None

    if command and not any(re.search(r"\{[/.]*\}", word) for word in command):
        command.append("{}")
    only_generated = all(map(names.is_generated, endings or [pattern]))
    for start in args.operands[1:] or ["."]:
        found = _stand_in(call, start, test, int(depth[:6]) if depth.isdecimal() else None, disposable=only_generated)
        _act(call, ["-exec", *command] if command else ["-print"], found)
