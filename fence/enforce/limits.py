"""Rate limits and quotas: counts the calls that run under each rule's `limit`."""

import hashlib
import json
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from fence.action import Action
from fence.calls import arguments
from fence.policy.pack import Rule
from fence.system import locks, storage
from fence.system.folders import Folders
from fence.system.portable import os
from fence.verdict import Decision, Finding

VERSION = 1
LIMIT_REACHED = "limit_reached"
_SECONDS_IDLE = 24 * 3600
_MOST_IN_MEMORY = 10_000
_KEY_LENGTH = 32


@dataclass
class Tally:
    """Each limit has two: a window with the times of recent calls, and the totals of one session."""

    calls: int = 0
    spent: str = "0"
    """A decimal, so that 0.1 and 0.2 fit a budget of 0.3."""
    times: list[float] = field(default_factory=list)
    expires: float = 0
    request: str = ""
    """The last one counted. A hook may be tried twice for one call."""


class _Call(NamedTuple):
    action: Action
    request_id: str
    time: float


class Counters:
    """Kept in memory, for a process that outlasts its calls."""

    def __init__(self) -> None:
        self._tallies: dict[str, Tally] = {}
        self._lock = threading.Lock()

    @contextmanager
    def _opened(self) -> Iterator[dict[str, Tally]]:
        with self._lock:
            yield self._tallies
            while len(self._tallies) > _MOST_IN_MEMORY:
                first_to_expire = min(self._tallies, key=lambda key: self._tallies[key].expires)
                del self._tallies[first_to_expire]

    def exceeded(
        self, limited: Sequence[tuple[Rule, Finding]], action: Action, request_id: str, *, counting: bool
    ) -> list[Finding]:
        """A finding for each limit that the call would exceed. With none, it is counted if `counting`."""
        call = _Call(action, request_id, time.time())
        refusals = []
        with self._opened() as tallies:
            for rule, finding in limited:
                if problem := _problem(tallies, rule, finding, call):
                    refusals.append(finding._replace(decision=Decision.DENY, message=problem, code=LIMIT_REACHED))
            if counting and not refusals:
                for rule, finding in limited:
                    _count(tallies, rule, finding, call)
        return refusals


class StoredCounters(Counters):
    """For hooks and `fence exec`, where each call is a process of its own. An idle day ends a session."""

    def __init__(self, folders: Folders, seconds_to_wait: float = 5) -> None:
        self._seconds_to_wait = seconds_to_wait
        self._folder = os.path.join(folders.state, "limits")

    @contextmanager
    def _opened(self) -> Iterator[dict[str, Tally]]:
        path = os.path.join(self._folder, "counters.json")
        with locks.locked(self._folder, seconds=self._seconds_to_wait):
            try:
                stored = storage.read_record(path, VERSION).get("tallies", {})
            # The counts are gone either way, and the file must not stop all counting for good.
            except storage.Damaged:
                stored = {}
            tallies = {key: Tally(**tally) for key, tally in stored.items() if tally["expires"] > time.time()}
            yield tallies
            updated = {key: asdict(tally) for key, tally in tallies.items()}
            if updated != stored:
                storage.write_record(path, VERSION, {"tallies": updated}, durable=False)


def _window_key(rule: Rule, finding: Finding, action: Action) -> str:
    """It leaves the session out: a new session has new quotas, but the same window."""
    per_tool = rule.limit.get("rate", {}).get("per_tool")
    # Stored keys tell a `per_tool` that is false from one that is missing.
    tool = action.tool_name.lower() if per_tool else per_tool
    return _key(finding.layer, rule.id, action.agent, "rate", tool)


def _session_key(rule: Rule, finding: Finding, action: Action) -> str:
    return _key(finding.layer, rule.id, action.agent, "session", action.session_id)


def _key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:_KEY_LENGTH]


def _problem(tallies: Mapping[str, Tally], rule: Rule, finding: Finding, call: _Call) -> str | None:
    """Why this rule's limit leaves no room for the call."""
    window = tallies.get(_window_key(rule, finding, call.action), Tally())
    session = tallies.get(_session_key(rule, finding, call.action), Tally())
    if session.request == call.request_id:
        return None
    limit = rule.limit
    if limit.get("rate") and (problem := _rate_problem(limit["rate"], window, call.time)):
        return problem
    if "calls" in limit and session.calls >= limit["calls"]:
        return f"The session's quota of {limit['calls']:g} call(s) is used up."
    if limit.get("spend"):
        return _budget_problem(limit["spend"], session, call.action)
    return None


def _rate_problem(rate: Mapping[str, Any], window: Tally, now: float) -> str | None:
    recent = _recent_calls(rate, window, now)
    if len(recent) < rate["calls"]:
        return None
    problem = f"The rate limit is {rate['calls']:g} call(s) in {rate['seconds']:g} seconds."
    if recent:
        wait = recent[0] + rate["seconds"] - now
        problem += f" Try again in {wait + 0.5:.0f} seconds."  # Rounded up.
    return problem


def _recent_calls(rate: Mapping[str, Any], window: Tally, now: float) -> list[float]:
    return [moment for moment in window.times if moment > now - rate["seconds"]]


def _budget_problem(spend: Mapping[str, Any], session: Tally, action: Action) -> str | None:
    amount = _amount(spend, action)
    spent = Decimal(session.spent)
    if amount is None:
        return f"The argument {spend['argument']} counts against a budget, so it must be a number."
    if spent + amount > Decimal(str(spend["max"])):
        return (
            f"{float(amount):.15g} more would pass the session's budget of {spend['max']:.15g} "
            f"for {spend['argument']}; {float(spent):.15g} is spent."
        )
    return None


def _amount(spend: Mapping[str, Any], action: Action) -> Decimal | None:
    """What the call spends. None if the argument is required, and is missing or not a number."""
    is_optional = spend.get("optional")
    values = _values_at(action, spend["argument"])
    if not values and not is_optional:
        return None
    total = Decimal()
    for value in values:
        number = arguments.as_number(value)
        if is_optional and not number:
            continue
        if number is None:
            return None
        total += Decimal(str(abs(number)))  # A negative amount would buy room for more.
    return total


def _values_at(action: Action, name: str) -> list[object]:
    """A list counts as its items."""
    values: list[object] = []
    for value in arguments.at(action.arguments, name):
        if isinstance(value, list):
            values += value
        else:
            values.append(value)
    return values


def _count(tallies: dict[str, Tally], rule: Rule, finding: Finding, call: _Call) -> None:
    window = tallies.setdefault(_window_key(rule, finding, call.action), Tally())
    session = tallies.setdefault(_session_key(rule, finding, call.action), Tally())
    if session.request == call.request_id:
        return
    if rate := rule.limit.get("rate"):
        window.times = [*_recent_calls(rate, window, call.time), call.time]
        window.expires = call.time + rate["seconds"]
    if spend := rule.limit.get("spend"):
        amount = _amount(spend, call.action) or 0
        session.spent = str(Decimal(session.spent) + amount)
    session.calls += 1
    session.expires = call.time + _SECONDS_IDLE
    session.request = call.request_id
