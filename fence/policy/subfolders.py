"""A `.fence.yaml` applies to what happens in its folder, wherever the agent was started."""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fence.facts import CallTool, ChangeMode, Delete, DiscardWork, Fact, Invocation, Loss, Run, Tag
from fence.policy import layers, trust
from fence.policy.layers import PROJECT_FILES, Policy
from fence.policy.pack import Rule
from fence.stakes.generated import has_generated_part
from fence.stakes.machine import Machine
from fence.stakes.paths import name_of, upwards
from fence.stakes.places import is_scratch
from fence.stakes.survey import files_reached
from fence.system.portable import os
from fence.system.spelling import real_path
from fence.verdict import Finding, Verdict

_MOST_WORDS_LOOKED_AT = 2000
_LONGEST_PATH = 1000
_MOST_FILES = 1000

Files = tuple[str, ...]
"""The project files that hold in one folder and are not yet in the policy, the outermost first."""


class Scope(NamedTuple):
    policy: Policy
    facts: Sequence[Fact]


def scopes(policy: Policy, machine: Machine, cwd: str, facts: Sequence[Fact]) -> list[Scope]:
    """A fact that reaches into several folders is in the scope of each, so that one cannot loosen for another."""
    if not policy.sources:
        return [Scope(policy, facts)]
    finder = _Finder(policy, machine, os.path.abspath(cwd), facts)
    by_files: dict[Files, list[Fact]] = {}
    for fact in facts:
        for files in finder.files_for(fact):
            by_files.setdefault(files, []).append(fact)
    found = [Scope(policy, by_files.pop((), []))]
    return found + [Scope(layers.with_project_files(policy, machine, files), own) for files, own in by_files.items()]


def matched(policy: Policy, machine: Machine, cwd: str, verdict: Verdict) -> list[tuple[Rule, Finding]]:
    """Each rule behind a verdict's findings, once."""
    findings = {(finding.rule, finding.layer): finding for finding in verdict.findings}
    policies = [policy]
    if not {layer for _, layer in findings} <= {layer.name for _, layer in policy.packs}:
        policies = [scope.policy for scope in scopes(policy, machine, cwd, verdict.facts)]
    rules = {}
    for (rule_id, layer), finding in findings.items():
        for active in (active for each in policies for active in each.rules.get(rule_id, ())):
            if active.layer.name == layer:
                rules[id(active.rule), layer] = (active.rule, finding)
    return list(rules.values())


class _Finder:
    def __init__(self, policy: Policy, machine: Machine, cwd: str, facts: Sequence[Fact]) -> None:
        self._machine = machine
        self._cwd = cwd
        self._facts = facts
        self._in_force = [source.chain[-1].file for source in policy.sources if source.layer.base]
        self._by_folder: dict[str, Files] = {machine.started_in: ()}
        self._by_run: dict[Invocation, set[Files]] = {}
        self._has_a_project_file = functools.cache(_has_a_project_file)
        self._words_left = _MOST_WORDS_LOOKED_AT

    def files_for(self, fact: Fact) -> set[Files]:
        run = fact.run
        where_it_runs = self._in(run.cwd if run and not run.host else self._cwd)
        reached = self._reached_by(fact) or {where_it_runs}
        touched = {where_it_runs}
        if run and not fact.paths:
            touched |= self._named_by(run)
        if isinstance(fact, CallTool):
            touched.update(files for effect in self._facts for files in self._reached_by(effect))
        # The files of a folder further down include those above it.
        return reached | {files for files in touched if all(other[: len(files)] != files for other in reached)}

    def _reached_by(self, fact: Fact) -> set[Files]:
        if isinstance(fact, Run) or (fact.run and fact.run.host):
            return set()
        places = list(fact.paths)
        if isinstance(fact, Delete | DiscardWork | ChangeMode) and Tag.WORKSPACE in fact.stake.tags:
            folders = [path for path in places if os.path.isdir(path) and not has_generated_part(path, "/")]
            places += _project_files_below(self._machine, folders)
        return {self._in(place) for place in places}

    def _named_by(self, run: Invocation) -> set[Files]:
        """As in `make -C infra` or `terraform -chdir=infra`."""
        if run not in self._by_run:
            words = [] if run.host else run.words[: self._words_left]
            self._words_left -= len(words)
            names = [word.rpartition("=")[2] for word in words if len(word) < _LONGEST_PATH]
            paths = [os.path.join(run.cwd, name) for name in (*names, run.called_as) if name and name[0] != "-"]
            self._by_run[run] = {self._in(os.path.normpath(path)) for path in paths if os.path.lexists(path)}
        return self._by_run[run]

    def _in(self, place: str) -> Files:
        if place not in self._by_folder:
            self._by_folder[place] = self._find(place) if place.startswith("/") else ()
        return self._by_folder[place]

    def _find(self, place: str) -> Files:
        if not any(map(self._has_a_project_file, self._folders_not_yet_seen(place))):
            return self._by_folder.get(self._last_seen_above(place), ())
        machine = self._machine
        place = real_path(place)
        if machine.work_tree(place) is None and is_scratch(machine, place):
            return ()  # Anybody can put a file there.
        # Another worktree has the same files, which are in force already.
        known = {trust.identity(machine, file) for file in self._in_force}
        files = [file for file in layers.project_files(machine, place) if trust.identity(machine, file) not in known]
        return tuple(file for file in files if not has_generated_part(os.path.dirname(file), machine.workspace or "/"))

    def _folders_not_yet_seen(self, place: str) -> Iterator[str]:
        for folder in upwards(place):
            if folder in self._by_folder:
                return
            yield folder

    def _last_seen_above(self, place: str) -> str:
        return next((folder for folder in upwards(place) if folder in self._by_folder), "")


def _has_a_project_file(folder: str) -> bool:
    return any(os.path.lexists(f"{folder}/{name}") for name in PROJECT_FILES)


def _project_files_below(machine: Machine, folders: Sequence[str]) -> list[str]:
    if not folders:
        return []
    search = Loss(tuple(folders), pick=lambda path, _: name_of(path) in PROJECT_FILES)
    return files_reached(machine, search, _MOST_FILES) or []


def all_project_files(machine: Machine) -> list[str]:
    """Those that are in force here, and then those in the project's other folders."""
    files = list(layers.project_files(machine))
    if tree := machine.work_tree(machine.started_in):
        globs = [f":(glob)**/{name}" for name in PROJECT_FILES]
        names = tree.records("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *globs)
        files += filter(os.path.lexists, sorted(os.path.join(tree.root, name) for name in names))
    elif machine.workspace:
        files += _project_files_below(machine, [machine.workspace])
    return list(dict.fromkeys(files))
