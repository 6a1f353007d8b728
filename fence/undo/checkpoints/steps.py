"""A step: what changed between two checkpoints, and which calls were under way."""

import sys
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fence.stakes.paths import within
from fence.undo.checkpoints.tree import Change, Entry, GitRecord, is_same

RepositoryChange = tuple[GitRecord | None, GitRecord | None]


class Caller(NamedTuple):
    """A call, as the history of a workspace keeps it."""

    id: str
    agent: str | None
    session: str
    command: str
    started: float
    turn: float
    """When the turn began in which it was made."""
    is_hooked: bool = True
    """False for a proxy, `exec` or the API, whose call an agent's hook may see as well."""
    paths: Sequence[str] | None = None
    """All that it can have changed. None for a call that may change anything."""
    too_early: Set[str] = frozenset()
    """Paths that changed while it still waited for the person's yes."""
    too_late: Set[str] = frozenset()
    """Paths that changed long after it started, where its end was never reported."""

    def reaches(self, path: str) -> bool:
        """Writing a file also makes the folders above it."""
        if path in self.too_early:
            return False
        return self.paths is None or any(within(path, own) or within(own, path) for own in self.paths)

    def as_json(self) -> dict[str, Any]:
        return {**self._asdict(), "too_early": sorted(self.too_early), "too_late": sorted(self.too_late)}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Caller":
        caller = cls(**record)
        return caller._replace(too_early=frozenset(caller.too_early), too_late=frozenset(caller.too_late))


@dataclass
class Step:
    number: int
    time: float
    changes: list[Change] = field(default_factory=list)
    repositories: dict[str, RepositoryChange] = field(default_factory=dict)
    calls: list[Caller] = field(default_factory=list)
    """The calls that had been let through, and had not yet ended. The person may have declined one."""
    ran: list[str] = field(default_factory=list)
    """The ids of calls, here or in earlier steps, that are now known to have run."""
    lost: dict[str, list[str]] = field(default_factory=dict)
    """By a call's id, the paths whose loss is laid to it, even if nothing else is."""
    brought_in: Set[str] = frozenset()
    """New files that were moved here from outside the workspace, so that no call has made them."""
    is_an_undo: bool = False
    is_a_cut: bool = False
    """It stands for all the steps up to here, which have expired or had no room."""

    @property
    def has_changes(self) -> bool:
        return bool(self.changes or self.repositories)

    @property
    def is_empty(self) -> bool:
        """It says nothing of any change or call."""
        return not (self.has_changes or self.ran or self.lost)

    @property
    def objects(self) -> set[str]:
        """The digests of all the stored content that it needs."""
        entries = [entry for change in self.changes for entry in (change.before, change.after) if entry]
        records = [record for pair in self.repositories.values() for record in pair if record]
        return objects_of(entries, records)

    def as_json(self) -> dict[str, Any]:
        fields = {**vars(self), "calls": [call.as_json() for call in self.calls]}
        fields["brought_in"] = sorted(self.brought_in)
        return {name: value for name, value in fields.items() if value}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Step":
        step = cls(record["number"], record["time"], ran=record.get("ran", []), lost=record.get("lost", {}))
        step.brought_in = frozenset(record.get("brought_in", ()))
        step.is_an_undo = record.get("is_an_undo", False)
        step.is_a_cut = record.get("is_a_cut", False)
        for path, before, after in record.get("changes", ()):
            step.changes.append(Change(sys.intern(path), entry_from(before), entry_from(after)))
        for root, (before, after) in record.get("repositories", {}).items():
            step.repositories[root] = (before and GitRecord(*before), after and GitRecord(*after))
        step.calls = [Caller.from_json(call) for call in record.get("calls", ())]
        return step


def without_the_first(steps: Sequence[Step], count: int) -> list[Step]:
    """A cut takes their place, so that nobody mistakes the rest for the whole history."""
    dropped = [step for step in steps[:count] if step.has_changes or step.is_a_cut]
    if not dropped:
        return list(steps[count:])
    return [Step(dropped[-1].number, dropped[-1].time, is_a_cut=True), *steps[count:]]


def entry_from(fields: Sequence[Any] | None) -> Entry | None:
    return Entry(*fields) if fields else None


def objects_of(entries: Iterable[Entry], records: Iterable[GitRecord]) -> set[str]:
    digests = {entry.content for entry in entries if entry.type == "file"}
    digests.update(record.state for record in records)
    return {digest for digest in digests if digest}


def net_changes(changes: Iterable[Change]) -> dict[str, Change]:
    """For each path, from its first state to its last. One that ends as it began is left out."""
    net: dict[str, Change] = {}
    for change in changes:
        first = net.get(change.path, change)
        net[change.path] = Change(change.path, first.before, change.after)
    return {path: change for path, change in net.items() if not is_same(change.before, change.after)}


def net_repositories(steps: Iterable[Step]) -> dict[str, RepositoryChange]:
    net: dict[str, RepositoryChange] = {}
    for step in steps:
        for root, (before, after) in step.repositories.items():
            first, _ = net.get(root, (before, after))
            net[root] = (first, after)
    return net


class Endings:
    """Which calls have run and what was laid to them, and so who made each change."""

    def __init__(self) -> None:
        self._ended_at: dict[str, int] = {}
        self._lost: dict[str, set[str]] = {}
        self._running: Set[str] = frozenset()

    def note(self, step: Step) -> None:
        for call_id in step.ran:
            self._ended_at[call_id] = max(step.number, self._ended_at.get(call_id, 0))
        for call_id, paths in step.lost.items():
            self._lost.setdefault(call_id, set()).update(paths)

    def with_running(self, call_ids: Iterable[str]) -> "Endings":
        """These calls count as authors, though their end has not been reported."""
        view = Endings()
        view._ended_at = self._ended_at
        view._lost = self._lost
        view._running = frozenset(call_ids)
        return view

    def authors(self, step: Step, path: str) -> list[Caller]:
        """None made a change of the person's. Calls that ran side by side cannot be told apart."""
        possible = [call for call in step.calls if self.may_have_changed(call, step, path)]
        naming_it = [call for call in possible if call.paths is not None]
        return naming_it or possible

    def may_have_changed(self, call: Caller, step: Step, path: str) -> bool:
        if self.has_lost(call, path):
            return True
        return self.has_run(call, step) and call.reaches(path) and path not in call.too_late

    def has_run(self, call: Caller, step: Step) -> bool:
        """Is it known to have run during this step? What it has left in the background does not count."""
        if call.id not in self._ended_at:
            return call.id in self._running
        return step.number <= self._ended_at[call.id]

    def has_lost(self, call: Caller, path: str) -> bool:
        return path in self._lost.get(call.id, ())


class History(Endings):
    """Steps, the oldest first, with who made each change."""

    def __init__(self, steps: Sequence[Step]) -> None:
        super().__init__()
        self.steps = steps
        for step in steps:
            self.note(step)

    def calls(self) -> dict[str, Caller]:
        return {call.id: call for step in self.steps for call in step.calls}

    @property
    def whole_since(self) -> float:
        """Changes before this time are no longer known."""
        return max((step.time for step in self.steps if step.is_a_cut), default=0)
