"""Does a match hold for a fact?"""

import json
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from fence.action import Action
from fence.facts import CallTool, Delete, DiscardWork, Fact, Invocation, Reveal, Run
from fence.policy import flags, patterns
from fence.stakes import own_secrets, owners
from fence.stakes.disk import listing
from fence.stakes.machine import Machine
from fence.system.budget import Look
from fence.system.portable import os
from fence.system.spelling import real_path
from fence.text.secrets.finding import Known

_ABOUT_A_COMMAND = frozenset({"run", "flags", "without_flags", "args", "without_args", "regex"})
_ABOUT_AN_EFFECT = frozenset(
    {"how", "stake", "whose", "kind", "without_kind", "path", "host", "without_path", "without_stake", "without_how"}
)
_ABOUT_A_TOOL = frozenset({"tool", "tool_regex", "arguments"})
_KNOWN_FROM_THE_NAME = frozenset({"tool", "tool_regex", "agent", "agent_regex", "action", "text"})
_MOST_SEARCHED = 20_000
_NEVER_SEARCHED = (".git", "node_modules")


class Scene(NamedTuple):
    """What a match can see besides the fact."""

    action: Action
    machine: Machine
    facts: Sequence[Fact]
    base: str
    """The folder that relative paths start from."""
    answers: dict[object, bool]
    """Conditions on the call as a whole, worked out once however many facts it has."""
    patterns: Sequence[Any] = ()
    """The person's own regexes for secrets."""
    guesses: bool = False
    """A flag's value that cannot be worked out counts as any value that it may be."""

    @property
    def secrets(self) -> Known:
        return own_secrets.known(self.machine, self.patterns)


Check = Callable[[Any, Fact, Scene], bool]
"""Takes the value that a rule gives for one condition."""


class Match:
    def __init__(self, conditions: Mapping[str, Any]) -> None:
        self.conditions = conditions
        self.kinds = _kinds_of_fact(conditions)
        self._checks = [(check, conditions[key]) for key, check in _CHECKS.items() if key in conditions]
        self._unless = [Match(other) for other in conditions.get("unless", ())]
        self.is_about_flags = any("flags" in each for each in (conditions, *conditions.get("alongside", ())))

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
        return not any(other.holds(fact, scene._replace(guesses=False)) for other in self._unless)

    def holds_by_name(self, fact: CallTool, scene: Scene) -> bool | None:
        """Does it hold for every call of this tool, or for none? None if the arguments decide."""
        if self.kinds is not None and fact.does not in self.kinds:
            return False
        known = self.conditions.keys() & _KNOWN_FROM_THE_NAME
        exclusions = [other.holds_by_name(fact, scene) for other in self._unless]
        if any(exclusions):
            return False
        if not all(_CHECKS[key](self.conditions[key], fact, scene) for key in known):
            return False
        open_conditions = self.conditions.keys() - known - {"does", "unless"}
        if open_conditions or None in exclusions:
            return None
        return True


def _kinds_of_fact(conditions: Mapping[str, Any]) -> list[str] | None:
    """Those that `does` names or the other conditions imply; None for every kind."""
    stated: list[str] | None = conditions.get("does")
    if stated is not None:
        return stated
    if conditions.keys() & _ABOUT_AN_EFFECT:
        return None
    if conditions.keys() & _ABOUT_A_COMMAND:
        return [Run.does]
    if conditions.keys() & _ABOUT_A_TOOL:
        return [CallTool.does]
    return None


def fingerprint(written: object) -> str:
    return json.dumps(written, sort_keys=True, default=_regex_or_set_as_json)


def _regex_or_set_as_json(value: Any) -> object:
    return getattr(value, "pattern", None) or sorted(value)


def runs(commands: list[str], fact: Fact, _: Scene) -> bool:
    if fact.run is None:
        return False
    for command in commands:
        program, *subcommands = (word.split("|") for word in command.split())
        is_the_program = any(patterns.fits(name, program) for name in (fact.run.program, *fact.run.parse.names))
        if is_the_program and _leads_with(fact.run, subcommands):
            return True
    return False


def _leads_with(run: Invocation, subcommands: list[list[str]]) -> bool:
    """The word after a flag that the program's record does not list may or may not be its value."""
    # How many of the subcommands have been seen, in each possible reading of the words so far.
    counts = {0}
    advanced: set[int] = set()
    may_be_a_value = False
    for position, word in enumerate(run.words):
        if len(subcommands) in counts:
            return True
        is_flag = word.startswith("-")
        is_listed = position in run.parse.accounted_for
        # A flag's value is no subcommand, unless the rule names the flag too, as in `python -m pip`.
        candidates = advanced if is_listed and not is_flag else counts
        advanced = {count + 1 for count in candidates if patterns.fits(word, subcommands[count])}
        if is_flag or is_listed or may_be_a_value:
            counts = counts | advanced
        else:
            counts = advanced
        if not is_flag:
            advanced = set()
        may_be_a_value = is_flag and not is_listed and "=" not in word
    return len(subcommands) in counts


def _has_all_flags(wanted: flags.Wanted, fact: Fact, scene: Scene) -> bool:
    return fact.run is not None and all(flags.each_given(wanted, fact.run, guesses=scene.guesses))


def _has_any_flag(wanted: flags.Wanted, fact: Fact, _: Scene) -> bool:
    return fact.run is not None and any(flags.each_given(wanted, fact.run, guesses=False))


def _has_argument(globs: list[str], fact: Fact, _: Scene) -> bool:
    return fact.run is not None and any(patterns.fits(word, globs) for word in fact.run.words)


def searches(regex: Any, text: str) -> bool:
    # RE2 cannot take a lone surrogate.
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
    return any(_is_picked(file, fact) for file in _fitting_files_below(fact.paths, anchored, scene))


def _fitting_files_below(paths: Sequence[str], globs: list[list[str]], scene: Scene) -> Iterator[str]:
    pending = deque(path for path in paths if patterns.may_fit_below(path, globs))
    look = Look(scene.machine.budget)
    while pending:
        folder = pending.popleft()
        for name, is_folder in listing(folder, look).items():
            path = os.path.join(folder, name)
            if is_folder:
                may_enter = name not in _NEVER_SEARCHED and look.entries < _MOST_SEARCHED
                if may_enter and patterns.may_fit_below(path, globs):
                    pending.append(path)
            elif patterns.path_fits(path, globs):
                yield path


def _is_picked(file: str, fact: Fact) -> bool:
    """A command such as `find -delete` takes only some of the files below its paths."""
    loss = fact.stake.loss
    if loss is None or loss.pick is None:
        return True
    return loss.pick(file, False)


def only_touches(globs: list[str], fact: Fact, scene: Scene) -> bool:
    return all_fit(fact.paths, globs, scene)


def all_fit(paths: Sequence[str], globs: list[str], scene: Scene) -> bool:
    anchored = _anchored(globs, scene, any_depth=False)
    return bool(paths) and all(patterns.path_fits(path, anchored) for path in paths)


def _reaches_host(globs: list[str], fact: Fact, _: Scene) -> bool:
    return fact.host is not None and patterns.fits(fact.host.lower(), [glob.lower() for glob in globs])


def _on_branch(globs: list[str], fact: Fact, scene: Scene) -> bool:
    branch = _branch_of(fact, scene)
    return branch is not None and patterns.fits(branch, globs)


def _branch_of(fact: Fact, scene: Scene) -> str | None:
    """The one that the fact names, or else the one that is checked out where it happens."""
    if fact.branch is not None:
        return fact.branch
    if fact.run and fact.run.host:
        return None
    repository = scene.machine.repository(real_path(_place_of(fact, scene)))
    if repository is None:
        return None
    return repository.branch


def _place_of(fact: Fact, scene: Scene) -> str:
    if fact.paths:
        place = fact.paths[0]
    elif fact.run:
        place = fact.run.cwd
    else:
        place = scene.action.cwd
    if fact.run and fact.run.program == "git":
        match fact.run.words:
            case ["-C", folder, *_]:
                return os.path.join(place, folder)
    return place


def _argument_texts(value: object, names: list[str]) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _argument_texts(item, names)
    elif not names:
        if isinstance(value, str):
            yield value
        else:
            yield json.dumps(value, default=str)
    elif isinstance(value, Mapping) and names[0] in value:
        yield from _argument_texts(value[names[0]], names[1:])


def _has_tool_arguments(wanted: Mapping[str, list[str]], _: Fact, scene: Scene) -> bool:
    for name, globs in wanted.items():
        texts = _argument_texts(scene.action.arguments, name.split("."))
        if not any(patterns.fits(text, globs) for text in texts):
            return False
    return True


def _alongside(others: list[Mapping[str, Any]], _: Fact, scene: Scene) -> bool:
    return all(any(match.holds(fact, scene) for fact in scene.facts) for match in map(Match, others))


def _negated(check: Check) -> Check:
    return lambda wanted, fact, scene: not check(wanted, fact, scene)


def _once_per_call(check: Check) -> Check:
    """For a check that does not depend on the fact."""

    def remembered(wanted: Any, fact: Fact, scene: Scene) -> bool:
        key = id(wanted), scene.guesses
        if key not in scene.answers:
            scene.answers[key] = check(wanted, fact, scene)
        return scene.answers[key]

    return remembered


def _has_how(wanted: list[frozenset[str]], fact: Fact, _: Scene) -> bool:
    return any(words <= fact.how for words in wanted)


def _has_stake(wanted: list[frozenset[str]], fact: Fact, _: Scene) -> bool:
    return any(words <= fact.stake.tags for words in wanted)


def _is_of_a_kind(kinds: list[str], fact: Fact, _: Scene) -> bool:
    return isinstance(fact, Reveal) and fact.subject in kinds


def _command_matches(regex: Any, fact: Fact, _: Scene) -> bool:
    return fact.run is not None and searches(regex, str(fact.run))


def _tool_fits(globs: list[str], _: Fact, scene: Scene) -> bool:
    name = scene.action.tool_name
    return bool(name) and patterns.fits(name, globs)


def _tool_matches(regex: Any, _: Fact, scene: Scene) -> bool:
    name = scene.action.tool_name
    return bool(name) and searches(regex, name)


def _subject_matches(regexes: list[Any], _: Fact, scene: Scene) -> bool:
    return all(searches(regex, scene.action.subject) for regex in regexes)


# The cheapest come first.
_CHECKS: dict[str, Check] = {
    "action": lambda kinds, _, scene: scene.action.kind in kinds,
    "agent": lambda agents, _, scene: scene.action.agent in agents,
    "how": _has_how,
    "without_how": _negated(_has_how),
    "stake": _has_stake,
    "without_stake": _negated(_has_stake),
    "run": runs,
    "flags": _has_all_flags,
    "without_flags": _negated(_has_any_flag),
    "args": _has_argument,
    "without_args": _negated(_has_argument),
    "regex": _command_matches,
    "host": _reaches_host,
    "without_host": _negated(_reaches_host),
    "tool": _tool_fits,
    "tool_regex": _tool_matches,
    "agent_regex": lambda regex, _, scene: searches(regex, scene.action.agent or ""),
    "arguments": _has_tool_arguments,
    "text": _once_per_call(_subject_matches),
    "branch": _on_branch,
    "path": _touches,
    "without_path": _negated(only_touches),
    "kind": _is_of_a_kind,
    "without_kind": _negated(_is_of_a_kind),
    "whose": lambda wanted, fact, scene: not owners.of(scene.machine, fact).isdisjoint(wanted),
    "alongside": _once_per_call(_alongside),
}
