"""`fence undo` and `fence diff`, from the words that the person typed to a plan or a list of changes."""

import shlex
from collections.abc import Sequence
from contextlib import nullcontext

from fence.errors import FenceError
from fence.policy import layers
from fence.review import moments
from fence.stakes.machine import Machine
from fence.system.budget import Unanswered
from fence.undo import plan as plans
from fence.undo import restore
from fence.undo.checkpoints.steps import Caller
from fence.undo.plan import Plan
from fence.undo.request import Request
from fence.undo.rewinding import rewind
from fence.undo.rewinding.choice import Choice
from fence.undo.rewinding.differences import Differences
from fence.undo.rewinding.workspace import Workspace
from fence.undo.store import Store


class Undoing:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.store = Store(machine.folders.snapshots)
        self.store.check_version()
        self._settings = layers.assemble(machine).settings
        self.workspace = Workspace.here(self.store, machine, self._settings)
        self.trouble: str | None = None
        """Why no checkpoint could be taken just now. Snapshots are restored all the same."""
        if self.workspace:
            self._catch_up(self.workspace)

    def _catch_up(self, workspace: Workspace) -> None:
        try:
            workspace.catch_up()
        except (OSError, Unanswered) as error:
            self.trouble = f"no checkpoint could be taken ({error})"
            self.workspace = None

    def plan(self, words: Sequence[str]) -> Plan:
        return Request(self.store, self.machine, self.workspace).plan_for(words)

    def rewind(self, when: str | None, typed_paths: Sequence[str]) -> Plan:
        """Without a `when`, it is the latest turn."""
        choice = self._choice(when, typed_paths)
        flags = ["--to", when] if when else ["--turn"]
        command = shlex.join(["fence", "undo", *flags, *typed_paths])
        if self.workspace is None:
            return Plan(plans.made_up(command, ""))
        if when is None and self.workspace.latest_turn:
            choice = choice._replace(session=self.workspace.latest_turn.session)
        return rewind.plan_for(self.workspace, choice, command)

    def differences(self, when: str | None, typed_paths: Sequence[str]) -> tuple[float, Differences | None]:
        """With the moment that they are counted from."""
        choice = self._choice(when, typed_paths)
        if self.workspace is None:
            return choice.since, None
        return choice.since, Differences(self.workspace, choice)

    def _choice(self, when: str | None, typed_paths: Sequence[str]) -> Choice:
        if self.trouble:
            raise FenceError(self.trouble)
        paths = [plans.resolved(path) for path in typed_paths]
        if when is not None:
            return Choice(moments.parse(when, self.machine, self._settings), paths=paths)
        turn = self.workspace and self.workspace.latest_turn
        return Choice(turn.started if turn else 0, paths=paths)

    def forgotten_until(self, since: float) -> float | None:
        """The time up to which the checkpoints are gone, if that is after `since`."""
        if self.workspace and self.workspace.history.whole_since > since:
            return self.workspace.history.whole_since
        return None

    def start_of_an_earlier_turn(self, since: float) -> Caller | None:
        """The first call that changed anything, of the last turn before that moment that did."""
        if self.workspace is None:
            return None
        history = self.workspace.history
        authors = [
            call for step in history.steps for change in step.changes for call in history.authors(step, change.path)
        ]
        earlier = [call for call in authors if call.started < since]
        if not earlier:
            return None
        return next(call for call in earlier if (call.session, call.turn) == (earlier[-1].session, earlier[-1].turn))

    def has_changes_beside_the_turn(self) -> bool:
        """Has another agent session changed anything since the last prompt?"""
        if self.workspace is None or (turn := self.workspace.latest_turn) is None:
            return False
        if all(call.session == turn.session for call in self.workspace.history.calls().values()):
            return False
        differences = Differences(self.workspace, Choice(turn.started))
        return any(call.session != turn.session for difference in differences for call in difference.calls)

    def apply(self, plan: Plan) -> None:
        with self.workspace.restoring() if self.workspace else nullcontext():
            restore.apply(plan, self.store, self.machine)
