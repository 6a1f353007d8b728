"""Does a match hold for a fact?"""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from fence.action import Action
from fence.facts import CallTool, Delete, DiscardWork, Fact, Run
from fence.policy import patterns
from fence.stakes.disk import listing
from fence.stakes.machine import Machine
from fence.system.budget import Look

_ABOUT_A_COMMAND = frozenset({"run", "flags", "without_flags", "args", "without_args", "regex"})
_ABOUT_AN_EFFECT = frozenset({"how", "stake", "path", "host", "without_path", "without_stake", "without_how"})
_ABOUT_A_TOOL = frozenset({"tool", "tool_regex", "arguments"})
_KNOWN_FROM_THE_NAME = frozenset({"tool", "tool_regex", "agent", "agent_regex", "action", "text"})
_MOST_SEARCHED = 20_000
_OFF = ("false", "none")


class Scene(NamedTuple):
    """What a match can see besides the fact."""

    action: Action
    machine: Machine
    facts: Sequence[Fact]
    base: str
    """The folder that relative paths start from."""
    answers: dict[int, bool]
    """Conditions on the call as a whole, worked out once however many facts it has."""
    secrets: Sequence[Any] = ()
    """The person's own regexes for secrets."""


class Match:
    def __init__(self, conditions: Mapping[str, Any]) -> None:
        self.conditions = conditions
        self.kinds: list[str] | None = conditions.get("does")
        if self.kinds is None and _ABOUT_AN_EFFECT.isdisjoint(conditions):
            if not _ABOUT_A_COMMAND.isdisjoint(conditions):
                self.kinds = [Run.does]
            elif not _ABOUT_A_TOOL.isdisjoint(conditions):
                self.kinds = [CallTool.does]
        self._checks = [(check, conditions[key]) for key, check in _CHECKS.items() if key in conditions]
        self._unless = [Match(other) for other in conditions.get("unless", ())]

    @property
    def fingerprint(self) -> str:
        """Equal for matches that were written alike."""
        return fingerprint(self.conditions)

    def holds(self, fact: Fact, scene: Scene) -> bool:
        if self.kinds is not None and fact.does not in self.kinds:
            return False
        for check, wanted in self._checks:
            if not check(wanted, fact, scene):
                return False
        return not any(other.holds(fact, scene) for other in self._unless)

    def holds_by_name(self, fact: CallTool, scene: Scene) -> bool | None:
        """Does it hold for every call of this tool, or for none? None if the arguments decide."""
        if self.kinds is not None and fact.does not in self.kinds:
            return False
        known = self.conditions.keys() & _KNOWN_FROM_THE_NAME
        exclusions = [other.holds_by_name(fact, scene) for other in self._unless]
        if True in exclusions or not all(_CHECKS[key](self.conditions[key], fact, scene) for key in known):
            return False
        return None if None in exclusions or self.conditions.keys() - known - {"does", "unless"} else True


def fingerprint(written: object) -> str:
    return json.dumps(written, sort_keys=True, default=lambda value: getattr(value, "pattern", None) or sorted(value))


def runs(commands: list[str], fact: Fact, _: Scene) -> bool:
    if fact.run is None:
        return False
    for command in commands:
        program, *subcommands = (word.split("|") for word in command.split())
        if patterns.fits(fact.run.program, program) and _leads_with(fact.run.words, subcommands):
            return True
    return False


def _leads_with(words: Sequence[str], wanted: list[list[str]]) -> bool:
    """Which flags take a value is not known, so the word after a flag may or may not be one."""
    matched, after_flag = {0}, False
    for word in words:
        if len(wanted) in matched:
            break
        advanced = {count + 1 for count in matched if patterns.fits(word, wanted[count])}
        is_flag = word.startswith("-")
        matched = advanced | matched if is_flag or after_flag else advanced
        after_flag = is_flag and "=" not in word
    return len(wanted) in matched


def _flag_values(words: Sequence[str], name: str) -> Iterator[tuple[str, bool]]:
    """What may be the flag's value each time it is given, and whether that is certain."""
    for index, word in enumerate(words):
        if word == "--":
            return
        flag, has_value, value = word.partition("=")
        following = "".join(words[index + 1 : index + 2])
        if flag in (f"--{name}", f"-{name}"):
            yield (value, True) if has_value else (following, False)
        elif len(name) == 1 and (
            word.startswith(f"-{name}") or re.fullmatch(rf"-[A-Za-z]{{0,3}}{re.escape(name)}[A-Za-z]{{0,3}}", word)
        ):
            yield word.partition(name)[2] or following, False


def _given_flags(flags: Mapping[str, list[str]] | list[str], fact: Fact) -> Iterator[bool]:
    table = flags if isinstance(flags, Mapping) else {n: [v or "true"] for n, _, v in (f.partition("=") for f in flags)}
    for names, globs in table.items():
        words = fact.run.words if fact.run else ()
        values = [found for name in names.split("|") for found in _flag_values(words, name.lstrip("-"))]
        if globs == ["true"]:
            yield any(not (certain and value.lower() in _OFF) for value, certain in values)
        else:
            yield any(patterns.fits(value, globs) for value, _ in values)


def _has_argument(globs: list[str], fact: Fact, _: Scene) -> bool:
    return fact.run is not None and any(patterns.fits(word, globs) for word in fact.run.words)


def searches(regex: Any, text: str) -> bool:
    return bool(regex.search(text.encode(errors="replace").decode()))


def _anchored(globs: list[str], scene: Scene, *, any_depth: bool = True) -> list[list[str]]:
    home = scene.machine.home
    return [names for glob in globs for names in patterns.anchored(glob, scene.base, home, any_depth=any_depth)]


def _touches(globs: list[str], fact: Fact, scene: Scene) -> bool:
    if not fact.paths:
        return False
    anchored = _anchored(globs, scene)
    if any(patterns.path_fits(path, anchored) for path in fact.paths):
        return True
    if not isinstance(fact, Delete | DiscardWork) or fact.host:
        return False
    # Deleting a folder deletes what it holds.
    pick = fact.stake.loss.pick if fact.stake.loss else None
    folders = [path for path in fact.paths if patterns.may_fit_below(path, anchored)]
    look = Look(scene.machine.budget)
    for folder in folders:
        for name, is_folder in listing(folder, look).items():
            path = os.path.join(folder, name)
            if not is_folder and patterns.path_fits(path, anchored) and (pick is None or pick(path, False)):
                return True
            if is_folder and name not in (".git", "node_modules") and patterns.may_fit_below(path, anchored):
                folders += [path] if look.entries < _MOST_SEARCHED else []
    return False


def only_touches(globs: list[str], fact: Fact, scene: Scene) -> bool:
    return all_fit(fact.paths, globs, scene)


def all_fit(paths: Sequence[str], globs: list[str], scene: Scene) -> bool:
    anchored = _anchored(globs, scene, any_depth=False)
    return bool(paths) and all(patterns.path_fits(path, anchored) for path in paths)


def _reaches_host(globs: list[str], fact: Fact, _: Scene) -> bool:
    return fact.host is not None and patterns.fits(fact.host.lower(), [glob.lower() for glob in globs])


def _on_branch(globs: list[str], fact: Fact, scene: Scene) -> bool:
    branch = fact.branch
    if branch is None and not (fact.run and fact.run.host):
        where = fact.paths[0] if fact.paths else fact.run.cwd if fact.run else scene.action.cwd
        if fact.run and fact.run.program == "git" and fact.run.words[:1] == ("-C",):
            where = os.path.join(where, *fact.run.words[1:2])
        repository = scene.machine.repository(os.path.realpath(where))
        branch = repository.branch if repository else None
    return branch is not None and patterns.fits(branch, globs)


def _argument_texts(value: object, names: list[str]) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _argument_texts(item, names)
    elif not names:
        yield value if isinstance(value, str) else json.dumps(value, default=str)
    elif isinstance(value, Mapping) and names[0] in value:
        yield from _argument_texts(value[names[0]], names[1:])


def _has_tool_arguments(wanted: Mapping[str, list[str]], _: Fact, scene: Scene) -> bool:
    return all(
        any(patterns.fits(text, globs) for text in _argument_texts(scene.action.arguments, name.split(".")))
        for name, globs in wanted.items()
    )


def _alongside(others: list[Mapping[str, Any]], _: Fact, scene: Scene) -> bool:
    return all(any(match.holds(fact, scene) for fact in scene.facts) for match in map(Match, others))


def _once(check: Callable[[Any, Fact, Scene], bool]) -> Callable[[Any, Fact, Scene], bool]:
    def remembered(wanted: Any, fact: Fact, scene: Scene) -> bool:
        if id(wanted) not in scene.answers:
            scene.answers[id(wanted)] = check(wanted, fact, scene)
        return scene.answers[id(wanted)]

    return remembered


def _any_within(wanted: list[frozenset[str]], present: frozenset[str]) -> bool:
    return any(words <= present for words in wanted)


# The cheapest come first.
_CHECKS: dict[str, Callable[[Any, Fact, Scene], bool]] = {
    "action": lambda kinds, _, scene: scene.action.kind in kinds,
    "agent": lambda agents, _, scene: scene.action.agent in agents,
    "how": lambda wanted, fact, _: _any_within(wanted, fact.how),
    "without_how": lambda wanted, fact, _: not _any_within(wanted, fact.how),
    "stake": lambda wanted, fact, _: _any_within(wanted, fact.stake.tags),
    "without_stake": lambda wanted, fact, _: not _any_within(wanted, fact.stake.tags),
    "run": runs,
    "flags": lambda flags, fact, _: all(_given_flags(flags, fact)),
    "without_flags": lambda flags, fact, _: not any(_given_flags(flags, fact)),
    "args": _has_argument,
    "without_args": lambda *given: not _has_argument(*given),
    "regex": lambda regex, fact, _: fact.run is not None and searches(regex, str(fact.run)),
    "host": _reaches_host,
    "without_host": lambda *given: not _reaches_host(*given),
    "tool": lambda globs, _, scene: bool(scene.action.tool_name) and patterns.fits(scene.action.tool_name, globs),
    "tool_regex": lambda regex, _, scene: bool(scene.action.tool_name) and searches(regex, scene.action.tool_name),
    "agent_regex": lambda regex, _, scene: searches(regex, scene.action.agent or ""),
    "arguments": _has_tool_arguments,
    "text": _once(lambda regexes, _, scene: all(searches(regex, scene.action.subject) for regex in regexes)),
    "branch": _on_branch,
    "path": _touches,
    "without_path": lambda *given: not only_touches(*given),
    "alongside": _once(_alongside),
}
