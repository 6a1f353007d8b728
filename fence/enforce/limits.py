"""Rate limits and quotas: counts the calls that run under each rule's `limit`."""

import hashlib
import json
import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from decimal import Decimal
from typing import Any

from fence.action import Action
from fence.calls import arguments
from fence.policy.pack import Rule
from fence.system import locks, storage
from fence.system.folders import Folders
from fence.verdict import Decision, Finding

VERSION = 1
LIMIT_REACHED = "limit_reached"
_SECONDS_IDLE = 24 * 3600
_MOST_IN_MEMORY = 10_000


@dataclass
class Tally:
    calls: int = 0
    spent: str = "0"
    """A decimal, so that 0.1 and 0.2 fit a budget of 0.3."""
    times: list[float] = field(default_factory=list)
    expires: float = 0
    request: str = ""
    """The last one counted. A hook may be tried twice for one call."""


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
                del self._tallies[min(self._tallies, key=lambda key: self._tallies[key].expires)]

    def exceeded(
        self, limited: Sequence[tuple[Rule, Finding]], action: Action, request_id: str, *, counting: bool
    ) -> list[Finding]:
        """A finding for each limit that the call would pass. With none, it is counted if `counting`."""
        now, findings = time.time(), []
        with self._opened() as tallies:
            for rule, finding in limited:
                window, session = (tallies.get(key) or Tally() for key in _keys(rule, finding, action))
                if session.request != request_id and (problem := _problem(rule.limit, window, session, action, now)):
                    findings.append(finding._replace(decision=Decision.DENY, message=problem, code=LIMIT_REACHED))
            for rule, finding in limited if counting and not findings else ():
                window, session = (tallies.setdefault(key, Tally()) for key in _keys(rule, finding, action))
                if session.request != request_id:
                    _count(rule.limit, window, session, action, now)
                    session.request = request_id
        return findings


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
            if (now := {key: asdict(tally) for key, tally in tallies.items()}) != stored:
                storage.write_record(path, VERSION, {"tallies": now}, durable=False)


def _keys(rule: Rule, finding: Finding, action: Action) -> list[str]:
    """A new session has new quotas, but the same window."""
    tool = rule.limit.get("rate", {}).get("per_tool") and action.tool_name.lower()
    parts = ([finding.layer, rule.id, action.agent, *own] for own in (["rate", tool], ["session", action.session_id]))
    return [hashlib.sha256(json.dumps(each).encode()).hexdigest()[:32] for each in parts]


def _amount(spend: Mapping[str, Any], action: Action) -> Decimal | None:
    found = arguments.at(action.arguments, spend["argument"])
    numbers = [arguments.as_number(item) for value in found for item in (value if isinstance(value, list) else [value])]
    if spend.get("optional"):
        numbers = [number or 0 for number in numbers] or [0]
    # A negative amount would buy room for more.
    amounts = [Decimal(str(abs(number))) for number in numbers if number is not None]
    return sum(amounts, Decimal()) if numbers and len(amounts) == len(numbers) else None


def _problem(limit: Mapping[str, Any], window: Tally, session: Tally, action: Action, now: float) -> str | None:
    if rate := limit.get("rate"):
        recent = [moment for moment in window.times if moment > now - rate["seconds"]]
        if len(recent) >= rate["calls"]:
            wait = f" Try again in {recent[0] + rate['seconds'] - now + 0.5:.0f} seconds." if recent else ""
            return f"The rate limit is {rate['calls']:g} call(s) in {rate['seconds']:g} seconds.{wait}"
    if session.calls >= limit.get("calls", session.calls + 1):
        return f"The session's quota of {limit['calls']:g} call(s) is used up."
    if spend := limit.get("spend"):
        amount, spent = _amount(spend, action), Decimal(session.spent)
        if amount is None:
            return f"The argument {spend['argument']} counts against a budget, so it must be a number."
        if spent + amount > Decimal(str(spend["max"])):
            figures = f"{float(amount):.15g} more would pass the session's budget of {spend['max']:.15g}"
            return f"{figures} for {spend['argument']}; {float(spent):.15g} is spent."
    return None


def _count(limit: Mapping[str, Any], window: Tally, session: Tally, action: Action, now: float) -> None:
    if rate := limit.get("rate"):
        window.times = [*(moment for moment in window.times if moment > now - rate["seconds"]), now]
        window.expires = now + rate["seconds"]
    if spend := limit.get("spend"):
        session.spent = str(Decimal(session.spent) + (_amount(spend, action) or 0))
    session.calls, session.expires = session.calls + 1, now + _SECONDS_IDLE
