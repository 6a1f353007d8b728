"""Keeps the store within its limits of age and size."""

import time
from contextlib import suppress

from fence.policy.settings import Settings
from fence.system import locks
from fence.system.budget import Budget, OutOfTime, seconds_until
from fence.undo.draft import MEGABYTE
from fence.undo.store import Store, Summary

SECONDS_A_DAY = 24 * 3600
# A sweep reads every manifest. To keep sweeps rare, snapshots may get this much too old, and this much room is freed.
_SLACK = 0.1
_MOST_SECONDS_FOR_A_LOCK = 1


def expire(store: Store, settings: Settings, budget: Budget, keeping: str = "") -> None:
    """Counts what was just added, and sweeps if that is due and nobody is at work in the store."""
    deadline = budget.saving_ends
    # It may wait for two locks.
    seconds = min(seconds_until(deadline) / 2, _MOST_SECONDS_FOR_A_LOCK)
    max_age = settings.snapshot_max_days * SECONDS_A_DAY
    max_bytes = settings.snapshot_max_total_mb * MEGABYTE
    with (
        suppress(OutOfTime, TimeoutError),
        budget.until(max(deadline, time.monotonic())),
        locks.locked(store.manifests, seconds=seconds),
    ):
        summary = _counted(store)
        if summary is None or _is_due(summary, max_age, max_bytes):
            from fence.undo.sweeping import Sweep

            with locks.locked(store.folder, seconds=seconds):
                store.save_summary(Sweep(store, time.time() - max_age, max_bytes * (1 - _SLACK), keeping).run())


def count(store: Store) -> None:
    """For the person's own commands, which must not sweep away what they are about to restore."""
    with suppress(TimeoutError), locks.locked(store.manifests, seconds=_MOST_SECONDS_FOR_A_LOCK):
        _counted(store)


def _counted(store: Store) -> Summary | None:
    summary = store.summary()
    if summary is not None and store.added_bytes:
        summary = summary._replace(size=summary.size + store.added_bytes)
        store.save_summary(summary)
    store.added_bytes = 0
    return summary


def _is_due(summary: Summary, max_age: float, max_bytes: float) -> bool:
    now = time.time()
    return (
        summary.size > max_bytes or now - summary.oldest > max_age * (1 + _SLACK) or now - summary.swept > SECONDS_A_DAY
    )
