"""A call's entry in the audit log."""

import threading
import time
from typing import TYPE_CHECKING

from fence.audit import trail
from fence.enforce.enforcer import Case
from fence.enforce.terms import Fate, Ruling
from fence.system.budget import OutOfTime

if TYPE_CHECKING:
    from fence.undo.store import Snapshot


class Record:
    def __init__(self, case: Case, ruling: Ruling, snapshot: "Snapshot | None") -> None:
        self._case = case
        self._ruling = ruling
        self._snapshot = snapshot
        self._lock = threading.Lock()
        self._is_due = case.settings.audit
        self._problem: str | None = None

    def write(self) -> str | None:
        """Returns what went wrong. Only the first of several threads writes, and the others wait for it."""
        with self._lock:
            if self._is_due:
                self._is_due = False
                self._problem = self._append()
            return self._problem

    def _append(self) -> str | None:
        case = self._case
        try:
            log = case.enforcer.trail(case.machine)
            seconds = case.seconds_for_a_lock
            with case.machine.budget.until(time.monotonic() + seconds):
                log.add(case.terms.source, self._fields(), seconds)
        except OutOfTime:
            return "the audit log could not be written in time"
        # The log's failure must leave the verdict standing.
        except Exception as error:
            return f"the audit log could not be written ({error})"
        return log.problem

    def _fields(self) -> dict[str, object]:
        case = self._case
        ruling = self._ruling
        about_the_call = trail.record(
            case.call.actions, ruling.verdict, case.policy, case.secrets, case.call.labels.session
        )
        fields = {"request": case.call.id, **about_the_call}
        fields["snapshot"] = self._snapshot.id if self._snapshot else None
        fields["approval"] = ruling.approval
        if case.is_rehearsed:
            fields["dry_run"] = True
        if ruling.fate is Fate.PREVIEWED:
            fields["previewed"] = True
        return fields
