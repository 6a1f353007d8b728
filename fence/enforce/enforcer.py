"""What lasts from one call to the next, and what is known about the call at hand."""

import time
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from fence.action import Action
from fence.audit.trail import Trail
from fence.enforce.memory import SessionMemory
from fence.enforce.terms import Approval, Mode, Terms, ToolCall
from fence.errors import cause_of
from fence.facts import Fact
from fence.guard import Judge
from fence.policy import subfolders
from fence.policy.engine import Engine
from fence.policy.pack import Rule
from fence.stakes import own_secrets
from fence.stakes.machine import Machine
from fence.stakes.owners import Claims
from fence.system.budget import seconds_until
from fence.text.secrets.finding import Known
from fence.verdict import Finding, Verdict

if TYPE_CHECKING:
    from fence.enforce.limits import Counters
    from fence.enforce.taint import Taint
    from fence.enforce.whose import Whose

_SECONDS_FRESH = 1.0
_SECONDS_TO_WRITE_A_RECORD = 0.1
_LEAST_SECONDS_FOR_A_LOCK = 0.2
_MOST_SECONDS_FOR_A_LOCK = 5


class Enforcer:
    """One agent session at one entry point. A hook makes a new one for each call."""

    def __init__(
        self, judge: Judge, terms: Terms, counters: "Counters | None" = None, served: Sequence[str] = ()
    ) -> None:
        """Without `counters`, limits are counted on disk. `served` are the folders that the tools can reach."""
        self.judge = judge
        self.terms = terms
        self.counters = counters
        self.served = served
        self.log_works = False
        """Until a record has been written, and after a failure, no call runs ahead of its record."""
        self._trails: dict[str, Trail] = {}
        self._fresh_until = 0.0

    @cached_property
    def taint(self) -> "Taint":
        from fence.enforce.taint import Taint

        return Taint()

    def refresh(self) -> None:
        """Forgets the packs at most once a second, so that an edit to one soon takes effect."""
        if time.monotonic() > self._fresh_until:
            self.judge.forget()
            self._trails = {}
            self._fresh_until = time.monotonic() + _SECONDS_FRESH

    def refresh_next_time(self) -> None:
        self._fresh_until = 0

    def trail(self, machine: Machine) -> Trail:
        """The audit trail. It is kept between calls, so that its signing key is not read each time."""
        trail = self._trails.get(machine.started_in)
        if trail is None or trail.problem:
            trail = Trail(machine, self.judge.settings(machine))
            self._trails[machine.started_in] = trail
        return trail

    def hides(self, action: Action) -> bool:
        """Is this tool refused whatever its arguments, so that the model need not see it?"""
        if self.terms.mode is Mode.REHEARSED:
            return False
        machine = self.judge.machine(action)
        return Engine(self.judge.policy(machine), machine, action, ()).denies_by_name()


class Case:
    """One call in its surroundings, as each step of enforcing needs them."""

    def __init__(self, enforcer: Enforcer, call: ToolCall) -> None:
        self.enforcer = enforcer
        self.terms = enforcer.terms
        self.call = call
        self.machine = enforcer.judge.machine(call.action)
        self.machine.remembers_git = self.terms.stays
        self.policy = enforcer.judge.policy(self.machine)
        self.settings = enforcer.judge.settings(self.machine)
        if self.terms.taint and self.settings.taint == "off":
            self.settings = self.settings._replace(taint="ask")
        self.is_mutation = True
        """A call counts as a change until it is shown to be a read."""
        self.failures: list[str] = []
        session = call.labels.session or call.action.session_id
        self.memory = SessionMemory(self.machine.folders, session) if session else None
        if self.memory and self.settings.snapshots:
            self.machine.memory = self

    def claims_on(self, fact: Fact) -> Claims:
        try:
            return self._whose.claims_on(fact)
        # A fault must not keep a rule from matching, so the work then counts as the person's.
        except Exception as error:
            self.failures.append(f"whose work this is could not be told ({cause_of(error)})")
            return {}

    @cached_property
    def _whose(self) -> "Whose":
        """Few calls put anything at stake, and the others are spared the imports."""
        from fence.enforce.whose import Whose

        assert self.memory
        return Whose(self.machine, self.memory, self.call.labels.turn, is_hooked=not self.terms.holds_the_call)

    @property
    def secrets(self) -> Known:
        return own_secrets.known(self.machine, self.settings.redact)

    @property
    def masks(self) -> bool:
        return self.terms.masks and not self.is_rehearsed

    @property
    def key(self) -> str:
        """The same before the call and after it."""
        return self.call.labels.call or self.call.id

    def rules_behind(self, verdict: Verdict) -> list[tuple[Rule, Finding]]:
        return subfolders.matched(self.policy, self.machine, self.call.action.cwd, verdict)

    @property
    def follows_taint(self) -> bool:
        return self.terms.holds_the_call and self.settings.taint != "off"

    @property
    def is_previewed(self) -> bool:
        return self.terms.mode is Mode.PREVIEWED and self.is_mutation

    @property
    def is_rehearsed(self) -> bool:
        return self.terms.mode is Mode.REHEARSED

    @property
    def lacks_a_yes(self) -> bool:
        """Once asked about, a call needs its yes, even if the objection has gone meanwhile."""
        return self.call.answer is not None and self.call.answer.approval is not Approval.GRANTED

    @property
    def seconds_for_a_lock(self) -> float:
        """There is always a little, since an owed record is written after the call's own time is over."""
        seconds_left = seconds_until(self.machine.budget.recording_ends) - _SECONDS_TO_WRITE_A_RECORD
        return min(max(seconds_left, _LEAST_SECONDS_FOR_A_LOCK), _MOST_SECONDS_FOR_A_LOCK)
