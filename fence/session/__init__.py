"""Enforcement where Fence itself holds the call: the proxies, `fence exec` and the Python API."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from fence.action import Action
from fence.audit import failures
from fence.calls import arguments
from fence.enforce import effects, mutations
from fence.enforce.enforcement import FAILED_RULE, Answer, Enforcement, Outcome, Terms
from fence.enforce.ledger import PREVIEWED, Ledger
from fence.enforce.limits import Counters
from fence.enforce.taint import Source, Taint
from fence.errors import cause_of
from fence.facts import CallTool, ChangeMode, Delete, Read, Unknown, Write
from fence.guard import Judge, guarding, verdict_on
from fence.policy import patterns
from fence.policy.engine import Engine
from fence.policy.layers import SESSION_LAYER
from fence.session.passage import Passage
from fence.stakes.machine import Machine
from fence.stakes.paths import within
from fence.stakes.places import is_scratch
from fence.text import wording
from fence.text.redaction import redact
from fence.verdict import Decision, Finding, Verdict, with_findings

APPROVE_RULE, TAINT_RULE = "approve-mutation", "tainted-data"
SECONDS_TO_APPROVE = 120.0
_SECONDS_FRESH = 1.0
_NAMES_A_PATH = re.compile(r"(?:path|file|source|destination|directory)s?$")


class Mode(NamedTuple):
    source: str
    dry_run: bool = False
    preview: bool = False
    approve: bool = False
    """Each mutation waits for a yes."""
    taint: bool = False
    interactive: bool = True
    approval_timeout: float = SECONDS_TO_APPROVE
    ledger: Ledger | None = None
    overlaps_reads: bool = False
    """A silent read is recorded while the server works on it. Its result waits for `Session.record`."""


class Session:
    def __init__(self, judge: Judge, mode: Mode, served: Sequence[str] = (), counters: Counters | None = None) -> None:
        """`served` are the folders that the tools are known to reach."""
        self.judge, self.mode, self.counters, self.served = judge, mode, counters or Counters(), served
        self._taint = Taint()
        self._fresh_until = 0.0
        self._log_works = False
        self._recording = threading.Lock()

    def admit(
        self, passage: Passage, *, can_ask: Callable[[], bool] | None = None, answer: Answer | None = None
    ) -> Passage:
        """Judges and enforces. If the passage then waits, admit it again with the person's answer."""
        try:
            self._admit(passage, can_ask if self.mode.interactive and answer is None else None, answer)
        except Exception as error:
            cause = cause_of(error)
            finding = Finding(FAILED_RULE, Decision.DENY, f"Fence failed: {cause}.", Unknown())
            verdict = Verdict((finding,), failures=(cause,))
            reason = "\n".join(wording.lines(verdict))
            decision = Decision.ALLOW if self.mode.dry_run else Decision.DENY
            passage.outcome, passage.is_previewed = Outcome(decision, verdict, reason, reason), False
        if not passage.runs:
            # The person may now add an exception, or mend a pack.
            self._fresh_until = 0
        failures.record(self.judge.env, self.mode.source, passage.id, passage.outcome.verdict.failures)
        return passage

    def record(self, passage: Passage) -> None:
        """Writes a record that is still owed. After a failure, each call is recorded before it runs."""
        with self._recording:
            if passage.owed and (problem := passage.owed.record(passage.outcome)):
                passage.failure, self._log_works = None if self.mode.dry_run else problem, False
                failures.record(self.judge.env, self.mode.source, passage.id, [problem])
            passage.owed = None

    def refresh(self) -> None:
        """An edit to a pack counts within a second."""
        if time.monotonic() > self._fresh_until:
            self.judge.forget()
            self._fresh_until = time.monotonic() + _SECONDS_FRESH

    def _admit(self, passage: Passage, can_ask: Callable[[], bool] | None, answer: Answer | None) -> None:
        action, mode = passage.action, self.mode
        self.refresh()
        machine = self.judge.machine(action)
        policy, settings = self.judge.policy(machine), self.judge.settings(machine)
        if mode.taint and settings.taint == "off":
            settings = settings._replace(taint="ask")
        verdict, passage.settings = verdict_on(action, machine, policy, follows_reads=settings.taint != "off"), settings
        if mode.preview or mode.approve or mode.ledger or mode.overlaps_reads or settings.taint != "off":
            passage.is_mutation = mutations.is_mutation(action, verdict, passage.listed)
        if passage.is_mutation or passage.objections or settings.taint_scope == "everything":
            verdict = with_findings(verdict, [*passage.objections, *self._objections(passage, verdict, machine)])
        previews = mode.preview and not mode.approve and passage.is_mutation
        terms = Terms(
            mode.source,
            can_ask=can_ask,
            answer=answer,
            refuses_on_failure=True,
            dry_run=mode.dry_run,
            previews=previews,
            counters=self.counters,
            is_counted=passage.is_counted,
            records_later=mode.overlaps_reads and self._log_works and not passage.is_mutation,
        )
        enforcement = Enforcement(self.judge, machine, [action], passage.id, terms)
        passage.outcome = enforcement.of(verdict)
        passage.owed = enforcement if enforcement.owes_a_record else None
        self._log_works = not passage.outcome.verdict.failures and (self._log_works or passage.runs)
        passage.is_previewed = previews and passage.outcome.decision is not Decision.DENY
        if verdict.findings and not mode.dry_run:
            passage.redacts = frozenset().union(*(rule.redact for rule, _ in policy.matched(verdict)))
        if passage.waits or passage.is_previewed or (mode.ledger and passage.is_mutation and not passage.effect):
            passage.effect = effects.of(
                action, verdict, machine, lambda path: self._shows(machine, path), settings.redact
            )
        if mode.ledger and not passage.waits:
            _enter(mode.ledger, passage)

    def _shows(self, machine: Machine, path: str) -> bool:
        """A diff must not show the agent a file that the server would never let it read."""
        folders = filter(None, [machine.workspace, *self.served])
        return any(within(path, folder) for folder in folders) or (not self.served and is_scratch(machine, path))

    def _objections(self, passage: Passage, verdict: Verdict, machine: Machine) -> Iterator[Finding]:
        action, settings = passage.action, passage.settings
        changes = [fact for fact in verdict.facts if isinstance(fact, Write | Delete | ChangeMode) and not fact.host]
        if changes:
            own = [self.mode.ledger.path] if self.mode.ledger else []
            own += [self.judge.trail(machine).log.path] if settings.audit_log else []
            yield from guarding(own, changes, machine)
        if settings.taint != "off" and (passage.is_mutation or settings.taint_scope == "everything"):
            only_edits = all(isinstance(fact, CallTool | Write) for fact in verdict.facts)
            targets = frozenset(path for fact in changes for path in fact.paths if only_edits)
            paths, others = _said(action)
            hit = self._taint.find(others, targets, settings)
            if hit := hit or self._taint.find(paths, targets, settings, are_paths=settings.taint_scope == "mutations"):
                data = redact(hit.data, settings.redact)[:200]
                message = f"It carries {data!r}, which came from the result of {hit.source.name}."
                yield tainted(action, message, Decision(settings.taint))
        if self.mode.approve and passage.is_mutation:
            message = f"Each change needs a yes. Risk: {mutations.risk(action, verdict)}."
            yield Finding(
                APPROVE_RULE, Decision.ASK, message, CallTool(action.tool_name), layer=SESSION_LAYER, code="approve"
            )

    def learn(self, passage: Passage, texts: Iterable[str]) -> None:
        """Takes in a call's result."""
        action, settings = passage.action, passage.settings
        if settings.taint == "off" or patterns.fits(action.tool_name, list(settings.taint_trusted)):
            return
        facts = [fact for fact in passage.outcome.verdict.facts if isinstance(fact, Read | Write)]
        subject = next(arguments.texts(action.arguments, ("path", "paths", "query", *arguments.URLS)), "")
        name = redact(f"{action.tool_name} {subject[:200]}".strip(), settings.redact)
        paths, others = _said(action)
        is_listing = not facts and any(os.path.isdir(os.path.join(action.cwd, path)) for path in paths[:10])
        source = Source(name, frozenset(path for fact in facts[:100] for path in fact.paths), is_listing)
        self._taint.remember(texts, source, settings, [*paths, *(others if passage.is_mutation else []), *source.paths])

    def hides(self, action: Action) -> bool:
        machine = self.judge.machine(action)
        return not self.mode.dry_run and Engine(self.judge.policy(machine), machine, action, ()).denies_by_name()


def tainted(action: Action, message: str, decision: Decision) -> Finding:
    return Finding(TAINT_RULE, decision, message, CallTool(action.tool_name), layer=SESSION_LAYER, code="tainted")


def _said(action: Action) -> tuple[list[str], list[str]]:
    """The paths in a call, and all its other data."""
    found = list(arguments.strings(whole := [action.arguments, action.metadata]))
    paths = [text for key, text in found if _NAMES_A_PATH.search(key) and "://" not in text]
    others = [text for key, text in found if not _NAMES_A_PATH.search(key) or "://" in text]
    return paths, [*others, *arguments.keys_and_numbers(whole)]


def _enter(ledger: Ledger, passage: Passage) -> None:
    action, verdict = passage.action, passage.outcome.verdict
    ran = "executed" if passage.is_mutation else "forwarded"
    ledger.add(
        id=passage.id,
        tool=action.subject,
        arguments=passage.outgoing(action.arguments),
        kind="mutation" if passage.is_mutation else "read",
        outcome=PREVIEWED if passage.is_previewed else ran if passage.runs else "denied",
        rule=verdict.rule,
        risk=passage.risk if passage.is_mutation else None,
        effect=passage.effect,
        taint=next((finding.message for finding in verdict.findings if finding.rule == TAINT_RULE), None),
        agent=action.agent,
        cwd=action.cwd,
        paths=changed_paths(verdict),
    )


def changed_paths(verdict: Verdict) -> list[str]:
    return sorted({path for fact in verdict.facts if isinstance(fact, Write | Delete) for path in fact.paths})
