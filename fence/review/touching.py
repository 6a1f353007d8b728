"""Which records of the log concern one file or folder."""

import re
from collections.abc import Callable

from fence.action import Kind
from fence.audit.reading import Record
from fence.stakes.machine import Machine
from fence.stakes.paths import upwards, within
from fence.system.portable import os
from fence.system.spelling import real_path
from fence.undo.checkpoints.journal import Journal
from fence.undo.checkpoints.steps import History
from fence.undo.store import Store, id_of

_BETWEEN_WORDS = re.compile(r"""[\s"'=<>|;&()]+""")


def filter_for(given: str, machine: Machine) -> Callable[[Record], bool]:
    """A call concerns a path if it names it, or if the checkpoints saw it change it."""
    path = real_path(os.path.expanduser(given))
    changed_it = _calls_that_changed(path, Store(machine.folders.snapshots))

    def concerns_it(record: Record) -> bool:
        if id_of(str(record.get("request"))) in changed_it:
            return True
        if any(within(reached, path) or within(path, reached) for reached in map(str, record.get("paths", ()))):
            return True
        return any(within(named, path) for named in _named_in(record, machine.home))

    return concerns_it


def _calls_that_changed(path: str, store: Store) -> set[str]:
    calls: set[str] = set()
    for folder in upwards(path):
        history = History(Journal.of(store, folder).steps())
        for step in history.steps:
            changed = [change.path for change in step.changes if within(change.path, path)]
            calls.update(call.id for file in changed for call in history.authors(step, file))
    return calls


def _named_in(record: Record, home: str) -> list[str]:
    action = record["action"]
    words = []
    if action.get("kind") == Kind.SHELL:
        words = [word for word in _BETWEEN_WORDS.split(action["subject"]) if word]
    elif action.get("kind") in (Kind.FILE_READ, Kind.FILE_WRITE):
        words = [action["subject"], *map(str, action.get("also", ()))]
    at_home = [re.sub(r"\A~(?=/|\Z)", lambda _: home, word) for word in words]
    return [os.path.normpath(os.path.join(str(record.get("cwd")), word)) for word in at_home]
