"""Lets a read of secrets pass unasked, where it is certain that the model will get them masked."""

from dataclasses import replace

from fence.action import Action, Kind
from fence.agents import Masking
from fence.enforce.enforcer import Case
from fence.enforce.masking import Masker
from fence.facts import CallTool, Fact, Read, Run, Tag
from fence.policy.layers import BUILT_IN
from fence.programs import verbatim
from fence.stakes import own_secrets, secrets
from fence.stakes.disk import Disk
from fence.system.portable import os
from fence.verdict import MASKED, Decision, Finding, Verdict, by_severity

_LONGEST_LINE = 1000
"""A viewer cuts longer ones, and a part of a secret is not recognised."""
_TELLING_LENGTH = 8


def with_certain_ones_passed(case: Case, verdict: Verdict) -> Verdict:
    asks = [finding for finding in verdict.findings if _asks_about_a_read(finding)]
    if not asks or not case.masks or case.call.labels.goes_on:
        return verdict
    masking = case.call.masking()
    if masking is Masking.NEVER or not all(isinstance(fact, Run | Read | CallTool) for fact in verdict.facts):
        return verdict
    showing = [finding.fact for finding in asks]
    if not all(_reaches_the_mask(action, verdict, showing, masking) for action in case.call.actions):
        return verdict

    own_secrets.search_again(case.machine)
    masker = Masker(case)
    cuts = any(fact.run and fact.run.program == "cut" for fact in verdict.facts)
    if not all(_is_hidden(fact, case, masker, cuts=cuts) for fact in showing):
        return verdict
    passed = [finding._replace(decision=Decision.ALLOW, code=MASKED) for finding in asks]
    others = [finding for finding in verdict.findings if finding not in asks]
    return replace(verdict, findings=by_severity([*others, *passed]))


def _asks_about_a_read(finding: Finding) -> bool:
    """A key is asked about in any case, and so is what the person's own rules ask about."""
    tags = finding.fact.stake.tags
    is_a_read = isinstance(finding.fact, Read) and Tag.SECRET in tags and Tag.KEY not in tags
    return is_a_read and finding.decision is Decision.ASK and finding.layer == BUILT_IN


def _reaches_the_mask(action: Action, verdict: Verdict, showing: list[Fact], masking: Masking) -> bool:
    """Is the output whole, unchanged, and in a result that can be replaced?"""
    runs = [fact.run for fact in verdict.facts if isinstance(fact, Run) and fact.run]
    if action.kind is not Kind.SHELL:
        return not runs and not action.arguments.get("-o")
    line = verbatim.Line(action.subject, runs, [fact.run for fact in showing])
    if not line.is_plain():
        return False
    return masking is Masking.ALWAYS or not line.may_fail_after_showing()


def _is_hidden(fact: Fact, case: Case, masker: Masker, *, cuts: bool) -> bool:
    """Tries the mask on each secret, as the call would show it."""
    settings = _settings_shown(fact, case)
    if not settings or fact.host:
        return False
    is_a_bare_value = fact.subject.startswith("$")
    for line in settings:
        name, value = secrets.setting(line) or ("", "")
        shown = [value] if is_a_bare_value else [line]
        if cuts:
            shown += [line.partition("=")[2], *line.split("=")[1:2]]
        masked = [masker.masked(text).removeprefix(name) for text in shown]
        hidden = secrets.secrets_in_setting(name, value)
        if len(line) > _LONGEST_LINE or not hidden or any(_shows(secret, masked) for secret in hidden):
            return False
    return True


def _shows(secret: str, texts: list[str]) -> bool:
    return any(secret[:_TELLING_LENGTH] in text or secret[-_TELLING_LENGTH:] in text for text in texts)


def _settings_shown(fact: Fact, case: Case) -> list[str]:
    """The secret ones, as `NAME=value`. Empty if they are not known."""
    machine = case.machine
    if fact.paths:
        (path,) = fact.paths
        if not os.path.isfile(path) or os.path.getsize(path) > verbatim.MOST_BYTES:
            return []
        secret = secrets.in_file(machine, Disk.untouched(machine.budget), path)
        return list(secret.lines or ()) if secret else []
    variables = {name: value for name, value in machine.env.items() if secrets.is_secret_variable(name, value)}
    if fact.subject != secrets.THE_ENVIRONMENT:
        variables = {name: value for name, value in variables.items() if f"${name}" == fact.subject}
    elif sum(map(len, machine.env.values())) > verbatim.MOST_BYTES:
        return []
    return [f"{name}={value}" for name, value in variables.items()]
