"""How much one call may look at, and by when each stage of it must be done.

Counts are the limit, and the clock is the backstop. A stage that runs out keeps what it has found,
and leaves the later stages their own share.
"""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

SECONDS_TO_LOOK = 4.0
SECONDS_IN_ALL = 8.0
MOST_ENTRIES = 200_000
FREE_ENTRIES = 200
"""A look this small is always allowed, so that a slow command cannot hide what the next one does."""
TOO_MUCH_ON_DISK = "It reaches more files than can be looked at."
TOO_SLOW = "Judging all of it takes too long."


class Unanswered(Exception):
    """Git is missing or failed, or the budget for looking has run out."""


class OutOfTime(BaseException):
    """Not an Exception, so that no handler for faults carries on after it."""


class Budget:
    def __init__(self, seconds_to_look: float = SECONDS_TO_LOOK, pace: float = 1, *, interrupts: bool = False) -> None:
        """A `pace` below 1 shortens every stage. Only a process of Fence's own may be interrupted by a signal."""
        self._terms, self._interrupts = (seconds_to_look, pace), interrupts
        self._entries_left = MOST_ENTRIES
        self.looking_ends = time.monotonic() + pace * seconds_to_look
        self.following_ends = self.looking_ends + pace * 1.8
        self.matching_ends = self.looking_ends + pace * 2.4
        self.saving_ends = self.looking_ends + pace * 3.5
        self.recording_ends = self.looking_ends + pace * (SECONDS_IN_ALL - SECONDS_TO_LOOK)

    def renewed(self) -> "Budget":
        return Budget(*self._terms, interrupts=self._interrupts)

    @property
    def is_spent(self) -> bool:
        return self._entries_left < 0 or has_passed(self.looking_ends)

    @contextmanager
    def until(self, deadline: float) -> Iterator[None]:
        """Raises OutOfTime even in code that never looks at the clock, such as a parser or a hung disk."""
        if not self._interrupts:
            yield
            return
        with alarm(seconds_until(deadline) + 0.1):
            yield


class Look:
    """One glob, search or survey. All of a call's looks draw on the same budget."""

    def __init__(self, budget: Budget) -> None:
        self._budget, self.entries = budget, 0

    def count(self, entries: int = 1) -> None:
        self.entries += entries
        self._budget._entries_left -= entries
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

    signal.signal(signal.SIGALRM, ring)
    outer, _ = signal.setitimer(signal.ITIMER_REAL, seconds)
    outer_rings_at = time.monotonic() + outer
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, seconds_until(outer_rings_at) + 0.1 if outer else 0)
