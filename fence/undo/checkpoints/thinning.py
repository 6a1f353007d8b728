"""Old checkpoints thin out: of each file, only the states between turns stay."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from fence.undo.checkpoints.steps import History, Step
from fence.undo.checkpoints.tree import Change, is_same


def thinned(steps: Sequence[Step], before: float) -> list[Step]:
    """Changes that follow each other to one file, by one turn or by the person, become one at the last of them."""
    history = History(steps)
    changes_of = {step.number: {change.path: change for change in step.changes} for step in steps}
    latest: dict[str, tuple[int, Hashable]] = {}
    for step in steps:
        if step.time >= before:
            break
        # A call that is still open may yet turn out to have made these changes.
        unconfirmed = frozenset(call.id for call in step.calls if not history.has_run(call, step))
        for change in step.changes:
            turns = frozenset((call.session, call.turn) for call in history.authors(step, change.path))
            makers = (turns, unconfirmed)
            earlier_number, earlier_makers = latest.get(change.path, (0, None))
            if earlier_makers == makers:
                earlier = changes_of[earlier_number].pop(change.path)
                changes_of[step.number][change.path] = Change(change.path, earlier.before, change.after)
            latest[change.path] = (step.number, makers)

    slimmed = []
    for step in steps:
        changes = [change for change in changes_of[step.number].values() if not is_same(change.before, change.after)]
        slimmed.append(replace(step, changes=changes))
    return _without_empty(slimmed)


def _without_empty(steps: list[Step]) -> list[Step]:
    """A step without changes stays if it tells that the call of another one ran."""
    listed = {call.id for step in steps if step.has_changes for call in step.calls}
    return [
        step for step in steps if step.has_changes or step.is_a_cut or not listed.isdisjoint([*step.ran, *step.lost])
    ]
