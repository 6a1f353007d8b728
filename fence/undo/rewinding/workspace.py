"""The checkpoints of the workspace that the person is in."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import NamedTuple

from fence.policy.settings import Settings
from fence.stakes.machine import Machine
from fence.stakes.paths import upwards
from fence.undo import expiry
from fence.undo.checkpoints import keeper
from fence.undo.checkpoints.activity import Activity
from fence.undo.checkpoints.journal import Journal
from fence.undo.checkpoints.limits import Limits
from fence.undo.checkpoints.observer import observing
from fence.undo.checkpoints.occasion import Occasion
from fence.undo.checkpoints.steps import History
from fence.undo.checkpoints.tree import Tree
from fence.undo.store import Store

_SECONDS_FOR_A_CHECKPOINT = 120


class Turn(NamedTuple):
    session: str
    started: float


class Workspace:
    def __init__(self, root: str, store: Store, machine: Machine, settings: Settings) -> None:
        self.root = root
        self.store = store
        self.machine = machine
        self._settings = settings
        self._keeper = keeper.of(store, root)

    @classmethod
    def here(cls, store: Store, machine: Machine, settings: Settings) -> "Workspace | None":
        """The innermost one around this folder that has checkpoints."""
        for folder in upwards(machine.started_in):
            if Journal.of(store, folder).exists:
                return cls(folder, store, machine, settings)
        return None

    def occasion(self) -> Occasion:
        deadline = time.monotonic() + _SECONDS_FOR_A_CHECKPOINT
        return Occasion(self.store, self.machine, Limits.of(self._settings), deadline)

    def catch_up(self, *, is_thorough: bool = False) -> None:
        """Takes a checkpoint, since the last call's end may never have been reported."""
        with observing(self.root, self.occasion()) as observer:
            observer.catch_up(is_thorough=is_thorough)
        expiry.count(self.store)

    @contextmanager
    def restoring(self) -> Iterator[None]:
        """What changes meanwhile is the person's doing, even if a call is running."""
        with ExitStack() as stack:
            observer = stack.enter_context(observing(self.root, self.occasion()))
            observer.catch_up()
            yield
            # The files are back, even if the disk has no room to note that.
            with suppress(OSError), stack.pop_all():
                observer.note_own_changes(self.occasion())
        with suppress(OSError):
            expiry.count(self.store)

    def load(self) -> None:
        """Reads the checkpoints as they are stored, and takes none."""
        with self._keeper.locked(self.occasion()):
            self._keeper.journal.catch_up()

    @property
    def tree(self) -> Tree:
        return self._keeper.tree

    @cached_property
    def history(self) -> History:
        journal = self._keeper.journal
        # Later steps than the tree's are those of an agent that is at work right now.
        return History([step for step in journal.steps() if step.number <= journal.last_number])

    @cached_property
    def latest_turn(self) -> Turn | None:
        activity = Activity(self._keeper.journal.folder)
        session = activity.latest_session
        if session is None:
            return None
        return Turn(session, activity.sessions[session].turn)
