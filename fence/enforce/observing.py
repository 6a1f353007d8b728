"""Checkpoints around a call and around a turn. Whatever goes wrong here, the call is not held up."""

import datetime
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from fence.audit import failures
from fence.enforce import reach, remembering
from fence.enforce.enforcer import Case
from fence.enforce.terms import Fate, Ruling
from fence.errors import cause_of
from fence.system import once
from fence.system.budget import OutOfTime, seconds_until
from fence.text.wording import printable
from fence.undo import expiry
from fence.undo.checkpoints import gaps
from fence.undo.checkpoints.activity import OpenCall
from fence.undo.checkpoints.limits import Limits
from fence.undo.checkpoints.observer import Observer, observing
from fence.undo.checkpoints.occasion import Occasion
from fence.undo.checkpoints.steps import Caller
from fence.undo.naming import command_of
from fence.undo.store import Snapshot, Store, id_of

_MOST_SECONDS = 6
_LEAST_SECONDS = 1
_LONGEST_COMMAND = 300
_MOST_MOVES = 100
_MOST_GAPS_TOLD = 3
# A process that stays adds this share of the store's limit at most, before it updates the store's total.
_SHARE_LEFT_UNCOUNTED = 0.001
_FOR_THE_MODEL = "Tell the person, and leave the undo to them. Do not write the lost files again from memory."


class News(NamedTuple):
    losses: Sequence[str] = ()
    about_fence: Sequence[str] = ()

    @property
    def for_the_person(self) -> str:
        return "\n".join([*self.losses, *self.about_fence])

    @property
    def for_the_model(self) -> str:
        if not self.losses:
            return ""
        return "\n".join([*self.losses, _FOR_THE_MODEL])


def call_starts(case: Case, ruling: Ruling, snapshot: Snapshot | None) -> Ruling:
    facts = ruling.verdict.facts
    call = None
    roots = [case.machine.workspace] if case.machine.workspace else []
    if ruling.fate in (Fate.RUNS, Fate.ASKED) and not _only_reads(case, ruling):
        roots = reach.workspaces(case.call.action, facts, case.machine)
        call = _open_call(case, ruling, snapshot, roots[1:])
    elif case.terms.holds_the_call:
        return ruling
    turn_id = case.call.labels.turn
    if case.terms.holds_the_call and case.call.action.session_id is None:
        turn_id = case.call.id  # Each is a turn of its own.

    def start(observer: Observer) -> None:
        observer.call_starts(_session_of(case), call and replace(call), turn_id)
        if snapshot and ruling.told and case.call.labels.is_unseen and observer.keeper.root == roots[0]:
            observer.keep_notice(_session_of(case), snapshot.id, ruling.notice)

    news = _Visit(case).make(roots, start)
    notice = "\n".join(filter(None, [ruling.notice, news.for_the_person]))
    observed_in = roots if call else ()
    return ruling._replace(notice=notice, context=news.for_the_model, observed_in=observed_in)


def _only_reads(case: Case, ruling: Ruling) -> bool:
    if case.call.labels.is_inert:
        return True
    # A tool's name proves nothing, so its server must have said so too.
    if not case.is_mutation and case.call.listed.annotations.get("readOnlyHint") is True:
        return True
    return reach.only_reads(case.call.actions, ruling.verdict.facts)


def _open_call(case: Case, ruling: Ruling, snapshot: Snapshot | None, other_roots: list[str]) -> OpenCall:
    call = case.call
    facts = ruling.verdict.facts
    caller = Caller(
        id=id_of(call.id),
        agent=call.action.agent,
        session=_session_of(case),
        command=command_of(call.action, facts, case.secrets)[:_LONGEST_COMMAND],
        started=0,
        turn=0,
        is_hooked=not case.terms.holds_the_call,
        paths=reach.named_files(call.actions, facts),
    )
    return OpenCall(
        caller,
        key=case.key,
        is_asked=ruling.fate is Fate.ASKED,
        snapshot_kind=snapshot.kind if snapshot else None,
        moved=reach.moved(facts)[:_MOST_MOVES],
        other_roots=other_roots,
        goes_on=call.labels.goes_on or reach.leaves_something_running(facts),
        told=list(ruling.told),
        only_edits=caller.paths is not None and reach.only_edits(facts),
    )


def call_ends(case: Case, observed_in: Sequence[str]) -> News:
    roots = list(observed_in)
    labels = case.call.labels
    began = None if labels.seconds_run is None else time.time() - labels.seconds_run

    def end(observer: Observer) -> None:
        if call := observer.call_ends(_session_of(case), case.key, began, goes_on=labels.goes_on):
            roots.extend(root for root in call.other_roots if root not in roots)

    return _Visit(case).make(roots, end)


def turn_starts(case: Case) -> News:
    if case.machine.workspace is None:
        return _Visit(case).without_a_workspace()
    return _Visit(case).make([case.machine.workspace], lambda observer: observer.turn_starts(_session_of(case)))


def turn_ends(case: Case) -> News:
    roots = [case.machine.workspace] if case.machine.workspace else []
    return _Visit(case).make(roots, lambda observer: observer.turn_ends(_session_of(case)))


def _session_of(case: Case) -> str:
    action = case.call.action
    return case.call.labels.session or action.session_id or action.agent or case.terms.source


class _Visit:
    """One event, in each of the workspaces that it concerns."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._machine = case.machine
        self._store = Store(case.machine.folders.snapshots)
        self._losses: list[str] = []
        self._about_fence: list[str] = []

    def make(self, roots: Sequence[str], event: Callable[[Observer], None]) -> News:
        if not self._case.settings.snapshots:
            return News()
        budget = self._machine.budget
        deadline = min(budget.saving_ends, time.monotonic() + _MOST_SECONDS)
        terms = self._case.terms
        limits = Limits.of(self._case.settings)
        occasion = Occasion(self._store, self._machine, limits, deadline, terms.stays, terms.is_embedded)
        for root in roots:
            if seconds_until(deadline) < _LEAST_SECONDS:
                break
            try:
                with budget.until(deadline):
                    self._visit(root, occasion, event)
            except OutOfTime:
                self._note_failure(root, "it took too long")
            except Exception as error:
                self._note_failure(root, getattr(error, "strerror", None) or cause_of(error))
        return News(self._losses, self._about_fence)

    def _visit(self, root: str, occasion: Occasion, event: Callable[[Observer], None]) -> None:
        with observing(root, occasion) as observer:
            if observer.is_paused:
                return
            event(observer)
            if self._case.call.labels.is_unseen:
                notices = observer.new_notices(_session_of(self._case))
            else:
                notices = observer.take_notices(_session_of(self._case))
            self._losses += notices.values()
            remembering.losses(self._case, notices)
            keeper = observer.keeper
            if observer.has_looked and keeper.has_new_gaps():
                self._note_gaps(gaps.of(keeper.tree, self._machine))
        keeper.uncounted_bytes += self._store.added_bytes
        self._store.added_bytes = 0
        most_uncounted = occasion.limits.linked_bytes * _SHARE_LEFT_UNCOUNTED if occasion.stays_running else 0
        if keeper.uncounted_bytes > most_uncounted or observer.saved:
            self._store.added_bytes, keeper.uncounted_bytes = keeper.uncounted_bytes, 0
            newest = observer.saved[-1] if observer.saved else id_of(self._case.call.id)
            expiry.expire(self._store, self._case.settings, self._machine.budget, keeping=newest)

    def _note_gaps(self, found: dict[str, str]) -> None:
        workspace = self._machine.workspace
        new = [text for key, text in found.items() if once.is_first_time(self._machine.env, f"{workspace} {key}")]
        self._about_fence += [printable(f"Fence: {text}") for text in new[:_MOST_GAPS_TOLD]]
        if len(new) > _MOST_GAPS_TOLD:
            self._about_fence.append("`fence doctor` lists the rest.")

    def _note_failure(self, root: str, cause: str) -> None:
        problem = f"no checkpoint of {self._machine.shorten(root)} could be taken ({cause})"
        if once.is_first_time(self._machine.env, f"{datetime.date.today()} {root} failed"):
            failures.record(self._machine.env, self._case.terms.source, self._case.call.id, [problem])
            self._about_fence.append(printable(f"Fence: {problem}. This is said once a day; see `fence doctor`."))

    def without_a_workspace(self) -> News:
        folder = self._machine.started_in
        if self._case.settings.snapshots and once.is_first_time(self._machine.env, f"{folder} is no workspace"):
            return News(about_fence=[printable(f"Fence: {gaps.no_workspace(self._machine)}")])
        return News()
