"""Reads a WHEN, as `fence diff`, `fence undo` and `fence log` take it."""

import datetime
import re

from fence.audit import reading, trail
from fence.errors import FenceError
from fence.policy.settings import Settings
from fence.policy.user_config import duration
from fence.stakes.machine import Machine
from fence.system.portable import os
from fence.undo.request import Request
from fence.undo.rewinding.workspace import Workspace
from fence.undo.store import Snapshot, Store, id_of

_TIME_OF_DAY = re.compile(r"(\d{1,2}):(\d\d)(?::(\d\d))?")
_ID = re.compile(r"[0-9a-f]{4,}")
_DAYS_AGO = {"today": 0, "yesterday": 1}
_FORMS = "Write it like 13:00, 2h, today or 2030-01-31T13:00, or give an id from `fence diff` or `fence undo --list`"


def parse(text: str, machine: Machine, settings: Settings) -> float:
    """Seconds since 1970. An id stands for the moment just before its call."""
    word = text.strip().lower()
    # An id may happen to read as a date without dashes, or as a number of days.
    moment = _of_an_id(word, machine, settings) if _ID.fullmatch(word) else None
    if moment is not None:
        return moment
    try:
        return _of_the_clock(word, datetime.datetime.now()).timestamp()
    except (ValueError, OverflowError, FenceError) as error:
        raise FenceError(f"{text!r} is neither a time nor a known id. {_FORMS}.") from error


def parse_for_the_log(text: str, machine: Machine, settings: Settings) -> float:
    """A call's record is written a moment before the call starts, and is to be shown too."""
    word = text.strip().lower()
    logged = _time_in_the_log(word, machine, settings) if _ID.fullmatch(word) else None
    return logged or parse(text, machine, settings)


def _of_the_clock(word: str, now: datetime.datetime) -> datetime.datetime:
    midnight = datetime.datetime.combine(now, datetime.time())
    if word in _DAYS_AGO:
        return midnight - datetime.timedelta(days=_DAYS_AGO[word])
    if found := _TIME_OF_DAY.fullmatch(word):
        hour, minute, second = (int(part or 0) for part in found.groups())
        moment = midnight.replace(hour=hour, minute=minute, second=second)
        # After midnight, 23:00 is the evening that has just ended.
        return moment if moment <= now else moment - datetime.timedelta(days=1)
    try:
        return datetime.datetime.fromisoformat(word.upper())
    except ValueError:
        if _ID.fullmatch(word) and not re.fullmatch(r"\d+d", word):
            raise
        return datetime.datetime.now(datetime.UTC) - duration(word)


def _of_an_id(prefix: str, machine: Machine, settings: Settings) -> float | None:
    store = Store(machine.folders.snapshots)
    workspace = Workspace.here(store, machine, settings)
    if workspace:
        workspace.load()
    found = Request(store, machine, workspace).find(prefix)
    if found is None:
        # A call that changed nothing is only in the audit log.
        return _time_in_the_log(prefix, machine, settings)
    return found.time if isinstance(found, Snapshot) else found.started


def _time_in_the_log(prefix: str, machine: Machine, settings: Settings) -> float | None:
    path = trail.log_path(machine, settings)
    if not os.path.exists(path):
        return None
    for record in filter(None, reading.records(path)):
        request_id = str(record.get("request"))
        if request_id.startswith(prefix) or id_of(request_id).startswith(prefix):
            return reading.time_of(record).timestamp()
    return None
