"""The only way from an Action to a Verdict. Judging has no side effects."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from fence import programs
from fence.action import Action, Kind
from fence.calls import arguments
from fence.facts import CallTool, ChangeMode, Delete, Fact, How, Run, Unknown, Write
from fence.policy import layers, subfolders
from fence.policy.engine import Engine
from fence.policy.layers import SESSION_LAYER, Policy
from fence.policy.settings import Settings
from fence.policy.subfolders import Scope
from fence.shell.walk import Walk
from fence.stakes import own_secrets, owners
from fence.stakes.machine import Machine
from fence.stakes.paths import within
from fence.stakes.preview import preview
from fence.stakes.undoable import is_undoable
from fence.system.budget import TOO_MUCH_ON_DISK, TOO_SLOW, Budget, OutOfTime, Unanswered
from fence.system.portable import os
from fence.system.spelling import real_path
from fence.text.redaction import redact
from fence.text.secrets import masks
from fence.tools import command_lines, known_tools
from fence.verdict import UNDO_HOLDS, Decision, Finding, Verdict, by_severity

# 64 levels of shell nesting take some thirty Python frames each.
_FRAMES_NEEDED = 5000
_MOST_PREVIEWS = 8
_MOST_POLICIES = 64


class _CachedMachine(NamedTuple):
    folder: str
    agent: str | None
    machine: Machine


class Judge:
    """Gives verdicts. It reads the packs once for each project that it meets."""

    def __init__(
        self,
        rule_files: Sequence[str] = (),
        env: Mapping[str, str] | None = None,
        policy_file: str | None = None,
        **settings: Any,
    ) -> None:
        """`settings` come from flags, and beat those in packs."""
        self.policy_file = policy_file
        self._settings = {name: value for name, value in settings.items() if value is not None}
        self.rule_files = rule_files
        self.env = dict(os.environ) if env is None else env
        self.budget: Budget | None = None
        """Set for a guard that serves one call, whose time is already running."""
        self._policies: dict[str, Policy] = {}
        self._last_machine: _CachedMachine | None = None
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES_NEEDED))

    def machine(self, action: Action) -> Machine:
        folder = action.started_in or action.cwd
        cached = self._last_machine
        if cached is None or cached.folder != folder or cached.agent != action.agent:
            cached = _CachedMachine(folder, action.agent, Machine(folder, self.env, action.agent))
            self._last_machine = cached
        return cached.machine.again(self.budget)

    def policy(self, machine: Machine) -> Policy:
        policy = self._policies.get(machine.started_in)
        if policy is None:
            if len(self._policies) > _MOST_POLICIES:
                self.forget()
            policy = layers.assemble(machine, self.rule_files, self.policy_file)
            self._policies[machine.started_in] = policy
        return policy

    def forget(self) -> None:
        """The packs are read, and the workspace is found, again for the next call."""
        self._policies = {}
        self._last_machine = None

    @property
    def wants_resident(self) -> bool:
        return all(policy.settings.resident for policy in self._policies.values())

    def settings(self, machine: Machine) -> Settings:
        settings = self.policy(machine).settings
        if not self._settings:
            return settings
        return settings._replace(**self._settings)

    def check(self, action: Action) -> Verdict:
        machine = self.machine(action)
        return verdict_on(action, machine, self.policy(machine))


def verdict_on(action: Action, machine: Machine, policy: Policy, *, follows_reads: bool = False) -> Verdict:
    follows_reads = follows_reads or policy.follows_reads or action.kind is Kind.FILE_READ
    facts, failures = facts_of(action, machine, follows_reads)
    scopes = _scopes(policy, machine, action, facts)
    if not follows_reads and any(scope.policy.follows_reads for scope in scopes):
        facts, failures = facts_of(action, machine, follows_reads=True)
        scopes = _scopes(policy, machine, action, facts)

    found = list(guarding(policy.own_files, facts, machine))
    for scope in scopes:
        engine = Engine(scope.policy, machine, action, facts)
        found += engine.findings(scope.facts)
        failures += [*engine.failures, *map(str, scope.policy.problems)]
    if len(scopes) > 1:
        found = list(dict.fromkeys(found))
    if policy.settings.ask == "irreversible" and policy.settings.snapshots:
        found = list(_with_notices_for_the_undoable(found, facts))
    findings = by_severity(found)
    notices = tuple(dict.fromkeys(notice for scope in scopes for notice in scope.policy.notices))
    if not (findings or failures):
        return Verdict(facts=facts, notices=notices)
    previewed = [_with_preview(machine, policy, finding, failures) for finding in findings[:_MOST_PREVIEWS]]
    findings = (*_sharing_their_losses(previewed), *findings[_MOST_PREVIEWS:])
    return Verdict(findings, facts, tuple(dict.fromkeys(failures)), notices)


def facts_of(action: Action, machine: Machine, follows_reads: bool) -> tuple[tuple[Fact, ...], list[str]]:
    if action.kind is Kind.TOOL_CALL:
        from fence.tools import unknown_tools

        if unknown_tools.is_inert(action, machine, follows_reads=follows_reads):
            return (CallTool(action.subject),), []
    return _walked(action, machine, follows_reads)


def _scopes(policy: Policy, machine: Machine, action: Action, facts: Sequence[Fact]) -> list[Scope]:
    """If time is too short to look into subfolders, the rules at hand still apply."""
    try:
        with machine.budget.until(machine.budget.matching_ends):
            return subfolders.scopes(policy, machine, action.cwd, facts)
    except OutOfTime:
        return [Scope(policy, facts)]


def guarding(files: Sequence[str], facts: Sequence[Fact], machine: Machine) -> Iterator[Finding]:
    """Denies changes to the files that flags name, which the recommended pack cannot know."""
    if not files:
        return
    for fact in facts:
        if not isinstance(fact, Write | Delete | ChangeMode) or fact.host:
            continue
        for file in map(real_path, files):
            if _changes(fact, file):
                message = f"Fence depends on {machine.shorten(file)}, so only the person may change it."
                yield Finding("protect-fence", Decision.DENY, message, fact, layer=SESSION_LAYER)


def _changes(fact: Fact, file: str) -> bool:
    picks_some_files = fact.stake.loss and fact.stake.loss.pick
    if isinstance(fact, Delete) and not picks_some_files:
        return any(within(file, path) for path in fact.paths)
    return file in fact.paths


def _walked(action: Action, machine: Machine, follows_reads: bool) -> tuple[tuple[Fact, ...], list[str]]:
    """What the action would do, and what went wrong while finding that out."""
    walk = Walk(machine, programs, follows_reads=follows_reads)
    walk.masks = masks.all_in("\n".join([action.subject, *(text for _, text in arguments.strings(action.arguments))]))
    cwd = os.path.abspath(action.cwd)
    try:
        with machine.budget.until(machine.budget.following_ends):
            call = walk.start(cwd)
            known_tools.describe(call, action)
            if action.kind is Kind.SHELL:
                command_lines.follow_for_the_agent(walk, action.subject, cwd)
            elif action.kind is Kind.TOOL_CALL:
                from fence.tools import unknown_tools

                unknown_tools.describe(call, action)
    except OutOfTime:
        _add_unknown(walk, How.LIMIT, TOO_SLOW)
    except Unanswered:
        _add_unknown(walk, How.LIMIT, TOO_MUCH_ON_DISK)
    # What was found before a fault still stands.
    except Exception as error:
        walk.failures.append(f"{type(error).__name__}: {error}")
        _add_unknown(walk, How.FAULT, "Fence could not judge all of it.")
    return tuple(walk.facts), walk.failures


def _add_unknown(walk: Walk, how: How, summary: str) -> None:
    # The facts are the keys of a dict, which serves as an ordered set.
    walk.facts[Unknown(how=frozenset({how}), summary=summary)] = None


def _with_preview(machine: Machine, policy: Policy, finding: Finding, failures: list[str]) -> Finding:
    if finding.decision is Decision.ALLOW:
        return finding
    try:
        with machine.budget.until(machine.budget.matching_ends):
            secrets = own_secrets.known(machine, policy.settings.redact)
            return finding._replace(preview=redact(_preview(machine, finding), secrets))
    except OutOfTime:
        return finding
    except OSError as error:
        failures.append(f"no preview could be made ({error})")
        return finding


def _sharing_their_losses(findings: Sequence[Finding]) -> Iterator[Finding]:
    """A pack's rule about a command names the loss that a built-in rule has found in it, which is then told once."""
    for finding in findings:
        if finding.preview or not isinstance(finding.fact, Run):
            yield finding
            continue
        alike = (other for other in findings if other.decision is finding.decision)
        losses = {other.preview for other in alike if other.preview and other.fact.run == finding.fact.run}
        yield finding._replace(preview=losses.pop()) if len(losses) == 1 else finding


def _preview(machine: Machine, finding: Finding) -> str:
    if finding.decision is Decision.DENY and finding.layer == layers.BUILT_IN:
        return preview(machine, finding.fact)
    loss = preview(machine, owners.without_own_work(machine, finding.fact))
    return f"{loss} {owners.remark(machine, finding.fact)}".strip()


def _with_notices_for_the_undoable(findings: Sequence[Finding], facts: Sequence[Fact]) -> Iterator[Finding]:
    for finding in findings:
        if finding.decision is Decision.ASK and is_undoable(finding.fact, facts):
            yield finding._replace(decision=Decision.WARN, code=UNDO_HOLDS)
        else:
            yield finding
