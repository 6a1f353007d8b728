"""How much one call may look at, and by when each stage of it must be done.

Counts are the limit, and the clock is the backstop. A stage that runs out keeps what it has found,
and leaves the later stages their own share.
"""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

SECONDS_TO_LOOK = 4.0
SECONDS_IN_ALL = 8.0
# How many seconds after the end of looking each later stage must be done.
_FOLLOWING_ENDS_AFTER = 1.8
_MATCHING_ENDS_AFTER = 2.4
_SAVING_ENDS_AFTER = 3.5
_RECORDING_ENDS_AFTER = SECONDS_IN_ALL - SECONDS_TO_LOOK
# An alarm rings a little late, so that code which watches the clock can stop by itself.
_GRACE_SECONDS = 0.1
MOST_ENTRIES = 200_000
FREE_ENTRIES = 200
"""A look this small is always allowed, so that a slow command cannot hide what the next one does."""
TOO_MUCH_ON_DISK = "It reaches more files than can be looked at."
TOO_SLOW = "Judging all of it takes too long."

if sys.platform == "win32":
    from fence.system.windows.timer import ALARM as _ALARM
    from fence.system.windows.timer import set_timer as _set_timer
else:
    _ALARM = signal.SIGALRM

    def _set_timer(seconds: float) -> float:
        seconds_that_were_left, _ = signal.setitimer(signal.ITIMER_REAL, seconds)
        return seconds_that_were_left


class Unanswered(Exception):
    """Git is missing or failed, or the budget for looking has run out."""


class OutOfTime(BaseException):
    """Not an Exception, so that no handler for faults carries on after it."""


class Budget:
    def __init__(self, seconds_to_look: float = SECONDS_TO_LOOK, pace: float = 1, *, interrupts: bool = False) -> None:
        """A `pace` below 1 shortens every stage. Only a process of Fence's own may be interrupted by a signal."""
        self._seconds_to_look = seconds_to_look
        self._pace = pace
        self._interrupts = interrupts
        self.entries_left = MOST_ENTRIES
        self.looking_ends = time.monotonic() + pace * seconds_to_look
        self.following_ends = self.looking_ends + pace * _FOLLOWING_ENDS_AFTER
        self.matching_ends = self.looking_ends + pace * _MATCHING_ENDS_AFTER
        self.saving_ends = self.looking_ends + pace * _SAVING_ENDS_AFTER
        self.recording_ends = self.looking_ends + pace * _RECORDING_ENDS_AFTER

    def renewed(self) -> "Budget":
        return Budget(self._seconds_to_look, self._pace, interrupts=self._interrupts)

    @property
    def is_spent(self) -> bool:
        return self.entries_left < 0 or has_passed(self.looking_ends)

    @contextmanager
    def until(self, deadline: float) -> Iterator[None]:
        """Raises OutOfTime even in code that never looks at the clock, such as a parser or a hung disk."""
        if not self._interrupts:
            yield
            return
        with alarm(seconds_until(deadline) + _GRACE_SECONDS):
            yield


class Look:
    """One glob, search or survey. All of a call's looks draw on the same budget."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self.entries = 0

    def count(self, entries: int = 1) -> None:
        self.entries += entries
        self._budget.entries_left -= entries
        if self.entries > FREE_ENTRIES and self._budget.is_spent:
            raise Unanswered("there is more on the disk than can be looked at")


def has_passed(deadline: float) -> bool:
    return time.monotonic() > deadline


def seconds_until(deadline: float) -> float:
    return max(deadline - time.monotonic(), 0)


@contextmanager
def alarm(seconds: float) -> Iterator[None]:
    """For the main thread only. An alarm around this one goes on afterwards."""

    def ring(*_: object) -> None:
        raise OutOfTime

    signal.signal(_ALARM, ring)
    outer_seconds = _set_timer(seconds)
    outer_rings_at = time.monotonic() + outer_seconds
    try:
        yield
    finally:
        if outer_seconds:
            _set_timer(seconds_until(outer_rings_at) + _GRACE_SECONDS)
        else:
            _set_timer(0)
