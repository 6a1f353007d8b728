"""Takes a checkpoint at each event of an agent session, and lays what changed to the calls that were under way."""

import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from fence.stakes.paths import upwards
from fence.system.budget import OutOfTime, Unanswered, has_passed
from fence.system.portable import os
from fence.undo.checkpoints import arrivals, keeper
from fence.undo.checkpoints.activity import Activity, OpenCall
from fence.undo.checkpoints.keeper import Keeper
from fence.undo.checkpoints.occasion import Occasion
from fence.undo.checkpoints.steps import Caller, History, Step
from fence.undo.checkpoints.updates import Updates
from fence.undo.store import DELETION, REFUSED

# Where a call's end is not reported, what changes within this time is laid to it.
_SECONDS_OF_A_USUAL_CALL = 120
# After this, a loss is no longer laid to something in the background, unless the turn still lasts.
_SECONDS_OF_A_LONG_CALL = 600
_SECONDS_OF_A_FORGOTTEN_CALL = 6 * 3600
_SECONDS_OF_SLACK = 3
"""Between a call's end and the hook's hearing of it."""
_SECONDS_OF_A_PAUSE = 600


class Observer:
    """One event in one workspace."""

    def __init__(self, keeper: Keeper, activity: Activity, occasion: Occasion) -> None:
        self.keeper = keeper
        self.activity = activity
        self._occasion = occasion
        self._last_step: Step | None = None
        self.has_looked = False
        self.saved: list[str] = []
        """The ids of the snapshots that it has taken of losses."""

    def call_starts(self, session_name: str, call: OpenCall | None, turn_id: str | None = None) -> None:
        """`call` is None for one that only reads, or that does not run."""
        is_hooked = call is None or call.caller.is_hooked
        is_new_session = session_name not in self.activity.sessions
        session = self.activity.session(session_name, is_hooked=is_hooked)
        # Without a hook for prompts, some agents still tell their turns apart.
        is_new_turn = turn_id is not None and turn_id != session.turn_id and not session.has_prompts
        if is_new_turn and (is_hooked or not self.activity.has_a_hooked_call):
            session = self.activity.begin_turn(session_name)
            session.turn_id = turn_id

        over = [other for other in self.activity.calls if is_hooked and not other.is_followed]
        if call and (repeated := self.activity.call(session_name, call.key)) and repeated not in over:
            self.activity.calls.remove(repeated)  # It was declined, or a second hook has seen the same call.
        if call or over:
            is_thorough = is_hooked and not session.has_prompts and (is_new_turn or is_new_session)
            self._checkpoint(over, also_at_stake=call, is_thorough=is_thorough)
        session.is_idle = False
        if call:
            call.caller = call.caller._replace(turn=session.turn, started=time.time())
            call.since = self.keeper.journal.last_number
            call.is_followed = session.is_followed or not is_hooked
            self.activity.calls.append(call)

    def call_ends(
        self, session_name: str, key: str, began: float | None = None, *, goes_on: bool = False
    ) -> OpenCall | None:
        """`began` is when it really started to run, if the agent tells. Returns the call, if it was open."""
        if session := self.activity.sessions.get(session_name):
            session.is_followed = True
        for other in self.activity.calls:
            other.is_followed = other.is_followed or other.caller.session == session_name
        call = self.activity.call(session_name, key)
        if call:
            call.goes_on = call.goes_on or goes_on
            self._checkpoint([], reported=call, began=began)
        return call

    def turn_starts(self, session_name: str) -> None:
        # Not every turn's end is reported, but whoever has typed a prompt has been at work.
        self._mark_as_idle(session_name)
        self._close_turn(session_name, is_thorough=True)
        session = self.activity.begin_turn(session_name)
        session.is_followed = True
        session.has_prompts = True
        session.is_idle = False

    def turn_ends(self, session_name: str) -> None:
        if any(call.caller.session == session_name for call in self.activity.calls):
            self._close_turn(session_name, is_thorough=False)
        self._mark_as_idle(session_name)

    def _mark_as_idle(self, session_name: str) -> None:
        if session := self.activity.sessions.get(session_name):
            session.is_idle = True

    def _close_turn(self, session_name: str, *, is_thorough: bool) -> None:
        own = [call for call in self.activity.calls if call.caller.session == session_name or not call.is_followed]
        over = [call for call in own if not call.has_returned]
        self._checkpoint(over, is_thorough=is_thorough)
        for call in own:
            if call.has_returned and _age(call) > _SECONDS_OF_A_LONG_CALL and call in self.activity.calls:
                self.activity.calls.remove(call)

    def catch_up(self, *, is_thorough: bool = False) -> None:
        """For the person's own commands. A call that may still be running stays open, and its losses so far count."""
        over = [call for call in self.activity.calls if not call.is_followed]
        self._checkpoint(over, is_whole=True, is_thorough=is_thorough)
        for call in self.activity.calls:
            if not (call.is_asked or call.has_returned):
                self._review(call, is_certain=False, tells=False)

    def note_own_changes(self, occasion: Occasion) -> None:
        """What an undo has just written is no call's doing."""
        self._enter(self.keeper.look(occasion), [], [], is_an_undo=True)

    def _checkpoint(
        self,
        over: Sequence[OpenCall],
        *,
        reported: OpenCall | None = None,
        began: float | None = None,
        also_at_stake: OpenCall | None = None,
        is_whole: bool = False,
        is_thorough: bool = False,
    ) -> None:
        """`reported` is known to have run and ended. The calls that are `over` have ended, if they ever ran."""
        calls = self.activity.calls
        concerned = [*calls, also_at_stake] if also_at_stake else calls
        only = None if is_whole else _paths_of(concerned)
        updates = self.keeper.look(self._occasion, only=only, is_thorough=is_thorough)
        self.has_looked = True

        callers = {call.id: call.caller for call in calls}
        ran = []
        for call in over:
            if not (call.is_followed or call.is_asked):
                ran.append(call)
                callers[call.id] = _within_its_usual_time(call.caller, updates.changes)
        if reported:
            ran.append(reported)
            callers[reported.id] = _without_the_wait(reported.caller, updates.changes, began)
        self._enter(updates, list(callers.values()), ran)

        for call in [*over, *ran]:
            if call in calls and not call.has_returned:
                self._settle(call, is_reported=call is reported)
        for call in [call for call in calls if call.has_returned]:
            self._review_the_background(call)
        calls[:] = [call for call in calls if _age(call) < _SECONDS_OF_A_FORGOTTEN_CALL]

    def _enter(
        self, updates: Updates, callers: list[Caller], ran: Sequence[OpenCall], *, is_an_undo: bool = False
    ) -> None:
        journal = self.keeper.journal
        step = Step(journal.last_number + 1, time.time(), list(updates.changes.values()), updates.repositories)
        if step.has_changes:
            step.calls = callers
            step.is_an_undo = is_an_undo
            step.brought_in = arrivals.brought_in(step.changes, ran, self.keeper.root)
        # That a call ran matters only if some step lists it.
        step.ran = [call.id for call in ran if step.has_changes or call.since < journal.last_number]
        if step.has_changes or step.ran or updates.notes:
            journal.append(step, updates.notes, has_more_notes=updates.has_more_notes)
            self._last_step = step

    def _settle(self, call: OpenCall, *, is_reported: bool) -> None:
        was_declined = call.is_asked and call.is_followed and not is_reported
        may_have_been_declined = call.is_asked and not is_reported
        if was_declined:
            self._note_refusal(call)
        elif not (may_have_been_declined and call.snapshot_kind):
            is_certain = is_reported or not (call.is_followed or call.is_asked)
            is_fresh = is_reported or _age(call) < _SECONDS_OF_A_LONG_CALL
            self._review(call, is_certain=is_certain, tells=is_fresh and not may_have_been_declined)
        if call.goes_on and not may_have_been_declined:
            call.has_returned = True
            call.is_followed = True
            call.snapshot_kind = None
            call.since = self.keeper.journal.last_number
        else:
            self.activity.calls.remove(call)

    def _note_refusal(self, call: OpenCall) -> None:
        store = self._occasion.store
        if call.snapshot_kind and (snapshot := store.load(call.id)):
            snapshot.verdict = REFUSED
            store.save(snapshot)

    def _review_the_background(self, call: OpenCall) -> None:
        session = self.activity.sessions.get(call.caller.session)
        is_its_turn = session is not None and session.turn == call.caller.turn
        if is_its_turn or _age(call) < _SECONDS_OF_A_LONG_CALL:
            self._review(call, is_certain=False, tells=True)
            call.since = self.keeper.journal.last_number
        else:
            self.activity.calls.remove(call)

    def _review(self, call: OpenCall, *, is_certain: bool, tells: bool) -> None:
        """Looks for losses among what changed since the call began."""
        steps = self._steps_since(call)
        if not any(step.has_changes for step in steps) and call.snapshot_kind != DELETION:
            return
        from fence.undo.noticing.review import Review

        session = self.activity.sessions.get(call.caller.session)
        # Between turns, a deletion is more likely the person's than that of a declined call or of a dev server.
        is_unlikely = not is_certain and call.is_followed and session is not None and session.is_idle
        review = Review(self.keeper, self._occasion, call, History(steps), is_certain=is_certain)
        outcome = review.run(others=self.activity.calls, is_unlikely=is_unlikely)
        if outcome is None:
            return
        self.saved.append(outcome.snapshot_id)
        if outcome.lost:
            lost = Step(self.keeper.journal.last_number + 1, time.time(), lost={call.id: outcome.lost})
            self.keeper.journal.append(lost, {})
        # An agent's hook sees the same call, and knows better which work is the agent's own.
        is_told_by_a_hook = not call.caller.is_hooked and self.activity.has_a_hooked_call
        if tells and session and outcome.notice and not is_told_by_a_hook:
            session.notices.append([outcome.snapshot_id, outcome.notice])

    def _steps_since(self, call: OpenCall) -> list[Step]:
        journal = self.keeper.journal
        if journal.last_number == call.since:
            return []
        if self._last_step and self._last_step.number == journal.last_number == call.since + 1:
            return [self._last_step]
        return journal.steps(after=call.since)

    def keep_notice(self, session_name: str, snapshot_id: str, text: str) -> None:
        """For the next reply that the person sees."""
        self.activity.session(session_name).notices.append([snapshot_id, text])

    def new_notices(self, session_name: str) -> dict[str, str]:
        """Those of this event, by their snapshots' ids. They stay, for the next reply that the person sees."""
        session = self.activity.sessions.get(session_name)
        if session is None:
            return {}
        return _by_snapshot(notice for notice in session.notices if notice[0] in self.saved)

    def take_notices(self, session_name: str) -> dict[str, str]:
        session = self.activity.sessions.get(session_name)
        if session is None:
            return {}
        waiting, session.notices = session.notices, []
        return _by_snapshot(notice for notice in waiting if not self._is_undone(notice[0]))

    def _is_undone(self, snapshot_id: str) -> bool:
        snapshot = self._occasion.store.load(snapshot_id)
        return snapshot is not None and snapshot.undone

    @property
    def is_paused(self) -> bool:
        return time.time() < self.activity.paused_until


@contextmanager
def observing(root: str, occasion: Occasion) -> Iterator[Observer]:
    workspace = keeper.of(occasion.store, root)
    with workspace.locked(occasion):
        activity = workspace.activity()
        try:
            yield Observer(workspace, activity, occasion)
        except (OutOfTime, Unanswered):
            if has_passed(occasion.deadline):
                # Trying again at once would hold up every call.
                activity.paused_until = time.time() + _SECONDS_OF_A_PAUSE
            activity.calls = []
            raise
        finally:
            occasion.store.added_bytes += workspace.journal.bytes_written
            workspace.journal.bytes_written = 0
            activity.save()


def _by_snapshot(notices: Iterable[list[str]]) -> dict[str, str]:
    texts: dict[str, list[str]] = {}
    for snapshot_id, text in notices:
        texts.setdefault(snapshot_id, []).append(text)
    return {snapshot_id: "\n".join(parts) for snapshot_id, parts in texts.items()}


def _age(call: OpenCall) -> float:
    return time.time() - call.caller.started


def _paths_of(calls: Sequence[OpenCall]) -> list[str] | None:
    """None unless each of the calls changes only files that it names."""
    paths: list[str] = []
    for call in calls:
        if call.caller.paths is None:
            return None
        paths += call.caller.paths
    return paths or None


def _within_its_usual_time(caller: Caller, changed: Collection[str]) -> Caller:
    over_by = caller.started + _SECONDS_OF_A_USUAL_CALL
    if time.time() < over_by:
        return caller
    return caller._replace(too_late={path for path in changed if _time_of_change(path) > over_by})


def _without_the_wait(caller: Caller, changed: Collection[str], began: float | None) -> Caller:
    """The person may have gone on working while the agent waited for their yes."""
    if began is None or began - _SECONDS_OF_SLACK < caller.started:
        return caller
    return caller._replace(too_early={path for path in changed if _time_of_change(path) < began - _SECONDS_OF_SLACK})


def _time_of_change(path: str) -> float:
    """For a path that is gone, the latest time at which that can have happened."""
    for place in upwards(path):
        with suppress(OSError):
            return os.lstat(place).st_ctime
    return time.time()
