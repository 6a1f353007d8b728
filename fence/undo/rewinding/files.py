"""What each file would be without the chosen changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fence.stakes import database_files
from fence.undo.checkpoints.steps import Caller, net_repositories
from fence.undo.checkpoints.tree import FILE, FOLDER, LINK, Entry, is_same, is_workspace_file
from fence.undo.contents import Contents
from fence.undo.plan import made_up
from fence.undo.rewinding.choice import Choice
from fence.undo.rewinding.merging import Merger
from fence.undo.rewinding.workspace import Workspace
from fence.undo.saved_items import Items

_BOTH_CHANGED = "since it has later changes that do not merge"
_IN_DOUBT = "since another agent's call may have changed it"
_NO_COPY = "which was too large to be saved"


class _Move(NamedTuple):
    """One change to one path."""

    before: Entry | None
    after: Entry | None
    calls: list[Caller]
    """The chosen calls that made it. With none, it is to stay."""
    is_in_doubt: bool = False


@dataclass
class Rewound:
    path: str
    now: Entry | None
    wanted: Entry | None
    """Without the chosen changes. If it is left, as it was before the first of them."""
    left_by_the_calls: Entry | None
    calls: list[Caller] = field(default_factory=list)
    is_merged: bool = False
    why_left: str | None = None


class Files:
    def __init__(self, workspace: Workspace, choice: Choice) -> None:
        self._workspace = workspace
        self._choice = choice
        self.steps = [step for step in workspace.history.steps if step.time >= choice.since]
        self.items = Items(workspace.tree, net_repositories(self.steps))
        self.contents = Contents(made_up("", workspace.root), workspace.store, workspace.machine)
        self._merger = Merger(self.items, self.contents)

    def rewound(self) -> list[Rewound]:
        """The paths that the chosen calls have changed, and that are not back already."""
        moves = self._moves_by_path()
        results = {path: result for path in sorted(moves) if (result := self._rewound(path, moves[path]))}
        for result in results.values():
            self._leave_if_part_of_a_used_database(result, moves)
        return [result for result in results.values() if self._is_chosen(result.path)]

    def _is_chosen(self, path: str) -> bool:
        return self._choice.has_path(path) or self._choice.has_path(database_files.without_ending(path))

    def _moves_by_path(self) -> dict[str, list[_Move]]:
        moves: dict[str, list[_Move]] = {}
        for step in self.steps:
            for path, before, after in step.changes:
                if not is_workspace_file(path, self._workspace.root) or not self._is_chosen(path):
                    continue
                authors = self._workspace.history.authors(step, path)
                calls = list(filter(self._choice.has_call, authors))
                moves.setdefault(path, []).append(_Move(before, after, calls, self._choice.is_in_doubt(authors)))
        return moves

    def _rewound(self, path: str, all_moves: list[_Move]) -> Rewound | None:
        moves = list(_joined(_without_what_was_taken_back(all_moves)))
        chosen = [move for move in moves if move.calls]
        now = self._workspace.tree.get(path)
        if not chosen or (now and now.type not in (FILE, LINK, FOLDER)):
            return None
        calls = list({call.id: call for move in chosen for call in move.calls}.values())
        result = Rewound(path, now, now, chosen[-1].after, calls)
        for move in reversed(chosen):
            self._take_back(move, result)
            if result.why_left:
                result.wanted = chosen[0].before
                return result
        if is_same(result.wanted, now):
            return None
        if not all(entry.is_held for entry in (now, result.wanted) if entry):
            result.why_left = _NO_COPY
        return result

    def _take_back(self, move: _Move, result: Rewound) -> None:
        if move.is_in_doubt:
            result.why_left = _IN_DOUBT
        elif is_same(result.wanted, move.after):
            result.wanted = move.before
        elif not is_same(result.wanted, move.before):
            merged = self._merger.without(result.path, move.before, move.after, result.wanted)
            if merged is None:
                result.why_left = _BOTH_CHANGED
            result.wanted = merged
            result.is_merged = True

    def _leave_if_part_of_a_used_database(self, result: Rewound, moves: dict[str, list[_Move]]) -> None:
        """Its files fit together only as they were at one moment."""
        main = database_files.without_ending(result.path)
        parts = [part for part in (main, *(main + ending for ending in database_files.JOURNALS)) if part in moves]
        if parts == [main] or not (main in moves or self._workspace.tree.get(main)):
            return
        for part in parts:
            standing = _without_what_was_taken_back(moves[part])
            if any(not move.calls and self._follows_a_chosen_call(part, move) for move in standing):
                result.why_left = _BOTH_CHANGED

    def _follows_a_chosen_call(self, path: str, move: _Move) -> bool:
        has_seen_a_call = False
        for step in self.steps:
            if has_seen_a_call and (path, move.before, move.after) in step.changes:
                return True
            has_seen_a_call = has_seen_a_call or any(map(self._choice.has_call, step.calls))
        return False


def _without_what_was_taken_back(moves: Sequence[_Move]) -> list[_Move]:
    """An undo returns to an earlier state, and so cancels all that lies between. Undoing it brings that back."""
    standing: list[_Move] = []
    cancelled: list[_Move] = []
    for move in moves:
        same = [index for index, earlier in enumerate(standing) if is_same(earlier.before, move.after)]
        if not move.calls and cancelled and is_same(cancelled[-1].after, move.after):
            standing += cancelled
            cancelled = []
        elif not move.calls and same:
            standing, cancelled = standing[: same[-1]], standing[same[-1] :]
        else:
            standing.append(move)
            cancelled = []
    return standing


def _joined(moves: Sequence[_Move]) -> Iterator[_Move]:
    """Chosen changes that follow each other become one."""
    run: _Move | None = None
    for move in moves:
        if run and run.calls and move.calls and is_same(run.after, move.before):
            run = _Move(run.before, move.after, run.calls + move.calls, run.is_in_doubt or move.is_in_doubt)
            continue
        if run:
            yield run
        run = move
    if run:
        yield run
