"""Looks for losses among what one call changed, and saves them as a snapshot for `fence undo`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from fence.stakes import database_files
from fence.stakes.paths import within
from fence.undo import blobs
from fence.undo.checkpoints.activity import OpenCall
from fence.undo.checkpoints.keeper import Keeper
from fence.undo.checkpoints.occasion import Occasion
from fence.undo.checkpoints.steps import History, Step, net_changes, net_repositories
from fence.undo.checkpoints.tree import Change, is_workspace_file
from fence.undo.noticing import notice
from fence.undo.noticing.by_products import ByProducts
from fence.undo.noticing.in_git import RepositoryAround
from fence.undo.noticing.lost_files import LostFiles, is_emptied_or_deleted
from fence.undo.noticing.moves import Moves
from fence.undo.noticing.notice import Harm
from fence.undo.noticing.ownership import Ownership
from fence.undo.saved_items import Items
from fence.undo.store import CHANGED, DELETION, LOST, SILENT, SPARED, Item, SavedTip, Snapshot, Staged, id_of


class Outcome(NamedTuple):
    snapshot_id: str
    lost: list[str]
    notice: str


@dataclass
class _Findings:
    destroyed: dict[str, Change] = field(default_factory=dict)
    repositories: list[RepositoryAround] = field(default_factory=list)
    tips: list[SavedTip] = field(default_factory=list)
    staged: list[Staged] = field(default_factory=list)
    checked_out: set[str] = field(default_factory=set)
    """Committed files that went or changed with a move to another commit, and are not to come back."""
    has_unsaved: bool = False
    """Some of it had no other copy, if only of the agent's own work."""
    harm: Harm = field(default_factory=Harm)


class Review:
    def __init__(
        self, keeper: Keeper, occasion: Occasion, call: OpenCall, history: History, *, is_certain: bool
    ) -> None:
        """Unless it `is_certain` that the call ran all the while, only what no other call explains is laid to it."""
        self._keeper = keeper
        self._tree = keeper.tree
        self._occasion = occasion
        self._store = occasion.store
        self._call = call
        self._history = history
        self._is_certain = is_certain
        self._ownership = Ownership(keeper.journal, occasion.store, call.caller.session, up_to=call.since)
        self._found = _Findings()
        self._changes: dict[str, Change] = {}
        self._running_beside: set[str] = set()

    def run(self, others: Sequence[OpenCall], *, is_unlikely: bool = False) -> Outcome | None:
        """None if nothing was lost, or predicted to be. A loss that `is_unlikely` to be the call's is only saved."""
        self._running_beside = {other.id for other in others if not (other.has_returned or other.is_asked)}
        self._running_beside.discard(self._call.id)
        self._changes = net_changes(change for step in self._steps for change in self._own_changes(step))
        self._examine_repositories()
        self._examine_files()
        found = self._found
        has_loss = found.has_unsaved or not found.harm.is_empty
        if not has_loss and not (self._call.snapshot_kind == DELETION and self._is_certain):
            return None
        snapshot = self._snapshot()
        snapshot.is_minor = snapshot.is_minor or is_unlikely
        if not snapshot.is_empty:
            self._store.save(snapshot)
        if is_unlikely:
            return Outcome(snapshot.id, [], "")
        lost = [*found.destroyed, *(f"{each.root}/.git" for each in self._gits.values() if each.before != each.after)]
        untold = found.harm.without(self._call.told)
        text = notice.of(untold, self._call, snapshot, self._occasion.machine, is_certain=self._is_certain)
        return Outcome(snapshot.id, lost if has_loss else [], text)

    @cached_property
    def _steps(self) -> list[Step]:
        steps = [step for step in self._history.steps if any(call.id == self._call.id for call in step.calls)]
        if self._is_certain or self._call.has_returned:
            return steps
        # It may have been declined, and the person then had a long time for changes of their own.
        return steps[:1]

    def _own_changes(self, step: Step) -> list[Change]:
        return [change for change in step.changes if self._may_be_its_own(step, change.path)]

    def _may_be_its_own(self, step: Step, path: str) -> bool:
        (caller,) = (call for call in step.calls if call.id == self._call.id)
        if not caller.reaches(path):
            return False
        others = [call for call in step.calls if call.id != caller.id and call.reaches(path)]
        if not others:
            return True
        if any(call.session == caller.session and self._history.has_lost(call, path) for call in others):
            return False  # The session has been told already.
        if self._is_certain:
            return caller.paths is not None or all(call.paths is None for call in self._history.authors(step, path))
        if self._call.has_returned and any(call.id in self._running_beside for call in others):
            return False
        return all(author.id == caller.id for author in self._history.authors(step, path))

    @cached_property
    def _gits(self) -> dict[str, RepositoryAround]:
        """By the top of each work tree."""
        pairs = {root: (record, record) for root, record in self._tree.repositories.items()}
        own_steps = [step for step in self._steps if self._may_be_its_own(step, f"{self._tree.root}/.git")]
        changed = net_repositories(own_steps)
        return {root: RepositoryAround(root, *pair, self._occasion) for root, pair in {**pairs, **changed}.items()}

    def _examine_repositories(self) -> None:
        appeared = {git.new.commit for git in self._gits.values() if git.before is None}
        for git in self._gits.values():
            if git.before == git.after:
                continue
            if not git.is_destroyed:
                self._examine_tips(git)
                self._examine_index(git)
            elif git.old.commit not in appeared and not self._was_moved(git.root):
                self._note_destroyed(git)

    def _was_moved(self, path: str) -> bool:
        return any(within(f"{path}/.git", source) for source in self._call.moved)

    def _note_destroyed(self, git: RepositoryAround) -> None:
        if git.before is None:
            return
        self._found.repositories.append(git)
        if git.has_lost_its_history:
            self._found.has_unsaved = True
            if not self._ownership.has_made_the_repository(git.root):
                self._found.harm.repositories.append(git.root)

    def _examine_tips(self, git: RepositoryAround) -> None:
        known = {(tip.ref, tip.commit) for tip in self._found.tips}  # Worktrees share their branches.
        for tip in git.dropped_tips():
            if (tip.ref, tip.commit) in known or git.lives_on(tip, self._changes.keys()):
                continue
            self._found.tips.append(tip)
            self._found.has_unsaved = True
            if not self._ownership.owns_a_tip(git.repository, tip):
                self._found.harm.tips.append(tip)

    def _examine_index(self, git: RepositoryAround) -> None:
        """Staging a later edit replaces a staged draft by design. Unstaging one that is in no file loses it."""
        dropped = {}
        for path, line in git.was_staged.items():
            now = self._tree.get(path)
            is_in_the_file = now is not None and now.blob == line.blob
            if path in git.is_staged or path in git.was_merging or is_in_the_file:
                continue
            if line.blob not in git.put_away and not (now and now.blob in git.put_away):
                dropped[path] = line
        if git.before is None or not dropped:
            return
        wanted = [line.blob for line in dropped.values()]
        found = blobs.read(self._store, self._occasion.machine, git.before.common_dir, wanted)
        for path, line in dropped.items():
            if line.blob not in found:
                continue
            self._found.staged.append(Staged(git.root, line.path, line.mode, self._store.put_bytes(found[line.blob])))
            before = self._changes[path].before if path in self._changes else self._tree.get(path)
            if not (before and before.blob == line.blob) and not self._ownership.has_staged(git.root, line):
                self._found.harm.staged.append(path)

    def _examine_files(self) -> None:
        files = {path: change for path, change in self._changes.items() if is_workspace_file(path, self._tree.root)}
        moves = Moves(files, self._call.moved, self._store)
        by_root: dict[str | None, list[Change]] = {}
        for path, change in files.items():
            root = max((root for root in self._gits if within(path, root)), key=len, default=None)
            by_root.setdefault(root, []).append(change)
        for root, changes in by_root.items():
            git = self._gits[root] if root else None
            lost = LostFiles(changes, git, self._keeper, self._store, moves)
            self._found.destroyed.update((change.path, change) for change in lost.destroyed)
            self._found.checked_out.update(lost.replaced_by_a_checkout())
            unsaved = [change for change in lost.unsaved() if not self._is_no_loss(change)]
            self._found.has_unsaved = self._found.has_unsaved or bool(unsaved)
            own = self._ownership.is_own
            of_others = [change for change in unsaved if not own(change.path, [lost.committed.get(change.path)])]
            generated = ByProducts(git, files, self._ownership, self._occasion).among(of_others) if git else set()
            self._found.harm.files += [change for change in of_others if change.path not in generated]

    def _is_no_loss(self, change: Change) -> bool:
        path, before, _ = change
        if self._call.only_edits and not is_emptied_or_deleted(change):
            return True  # An ordinary edit, which happens to end at the committed text.
        return bool(before and before.blob and self._ownership.has_a_copy(path, before.blob))

    def _snapshot(self) -> Snapshot:
        """What was predicted, with what was observed."""
        caller = self._call.caller
        snapshot_id = caller.id
        if self._call.has_returned:
            snapshot_id = id_of(f"{caller.id} {self._call.since}")
        snapshot = self._store.load(snapshot_id) or Snapshot(
            snapshot_id, caller.started, DELETION, caller.agent, caller.command, self._tree.root, verdict=SILENT
        )
        found = self._found
        if self._call.has_returned:
            snapshot.time = self._steps[-1].time
        snapshot.kind = DELETION
        items = {item.path: self._with_fate(item) for item in snapshot.items}
        if found.has_unsaved or not found.harm.is_empty:
            for item in self._observed_items():
                if item.path not in items or items[item.path].fate != LOST:
                    items[item.path] = item
        snapshot.items = list(items.values())

        known_tips = {(tip.ref, tip.commit) for tip in snapshot.tips}
        snapshot.tips += [tip for tip in found.tips if (tip.ref, tip.commit) not in known_tips]
        snapshot.staged = list(dict.fromkeys([*snapshot.staged, *found.staged]))
        for git in found.repositories:
            if git.saved and git.saved not in snapshot.repositories:
                snapshot.repositories.append(git.saved)
        snapshot.created = [path for path, change in self._in_destroyed_git.items() if change.before is None]
        is_all_here = all(within(item.path, self._tree.root) for item in snapshot.items)
        is_worth_telling = not found.harm.is_empty or bool(self._call.told)
        snapshot.is_minor = is_all_here and not is_worth_telling and not self._changes_a_predicted_file(snapshot)
        return snapshot

    def _changes_a_predicted_file(self, snapshot: Snapshot) -> bool:
        """As when a file is overwritten, or a table is dropped."""
        changed = [item.path for item in snapshot.items if item.fate == LOST and item.path not in self._found.destroyed]
        return any(not self._ownership.is_own(path) for path in changed)

    def _with_fate(self, item: Item) -> Item:
        """For an item that was predicted to be destroyed."""
        main = database_files.without_ending(item.path)
        entry = self._tree.get(item.path)
        if any(main + ending in self._changes for ending in ("", *database_files.JOURNALS)):
            return item._replace(fate=item.fate or LOST, becomes=entry and entry.blob)
        if self._is_certain and entry and entry.is_held and item.fate is None:
            return item._replace(fate=SPARED)
        return item

    @cached_property
    def _in_destroyed_git(self) -> dict[str, Change]:
        folders = [folder for git in self._found.repositories for folder in git.destroyed_folders]
        return {path: change for path, change in self._changes.items() if any(within(path, top) for top in folders)}

    def _observed_items(self) -> list[Item]:
        """All that the call destroyed. If it is certain to have run, also what else it changed."""
        make = Items(self._tree, net_repositories(self._steps))
        lost = {*self._found.destroyed, *self._in_destroyed_git}
        lost_databases = {database_files.without_ending(path) for path in lost}
        items = []
        for path, before, after in self._changes.values():
            if before is None or not before.is_held or path in self._found.checked_out:
                continue
            main = database_files.without_ending(path)
            becomes = after.blob if after else None
            if path in lost and (main == path or main in lost):
                items.append(make.of(path, before)._replace(fate=LOST, becomes=becomes))
            elif main in lost_databases or (self._is_certain and is_workspace_file(path, self._tree.root)):
                items.append(make.of(path, before)._replace(fate=CHANGED, becomes=becomes))
        unchanged = make.unchanged_parts_of_databases([item.path for item in items], self._changes)
        return items + [item._replace(fate=CHANGED, becomes=item.blob) for item in unchanged]
