"""What goes when git writes over files or over its index.

A file has up to three versions: committed, staged and on disk. One is lost if git replaces it, and
it equals neither the committed one, nor what replaces it, nor a version that stays.
"""

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, Flag, auto
from functools import cached_property

from fence.facts import DiscardWork, How, Loss, StagedVersion, Stake, Tag
from fence.programs.git import ignoring
from fence.programs.git.context import Git
from fence.shell.holes import as_written
from fence.stakes import conflicts, names
from fence.stakes.disk import MOST_BYTES_READ, Shape, real_shape
from fence.stakes.git import SHA1_LENGTH, SUBMODULE, Change, Repository, blob_id, is_checkout_of
from fence.stakes.paths import deeper, downwards, name_of
from fence.stakes.places import place
from fence.stakes.preview import some
from fence.stakes.survey import Survey, overlapping
from fence.stakes.trees import TreeEntry
from fence.system.portable import os

_MOST_COPIES_SOUGHT = 200


class Over(Flag):
    """Which versions of a file git writes over."""

    FILE = auto()
    INDEX = auto()
    BOTH = FILE | INDEX


class InTheWay(Enum):
    """Which untracked files git writes over. It refuses to touch the others."""

    IGNORED = auto()
    ANY = auto()


class Overwrite:
    """Collects what one git command replaces in one repository, and reports it."""

    def __init__(self, git: Git, repository: Repository, named: Iterable[str] = ()) -> None:
        """`named` are the words with which the command spells paths out."""
        self.git = git
        self.repository = repository
        self._named = {git.call.path(word, follow=False) for word in named}
        self._changes: list[Change] = []
        self._replaced: set[str] = set()
        self._becomes: dict[str, str] = {}
        """The blob that git writes over each lost file."""

        self._files: list[str] = []
        """Tracked files whose content on disk is lost."""
        self._work: list[str] = []
        """Those of `_files` that are somebody's work."""
        self._untracked: list[str] = []
        """Untracked files and folders that git writes over or removes."""

        self._staged_with_file: list[StagedVersion] = []
        """Staged versions that are lost along with the file on disk."""
        self._staged_only: list[StagedVersion] = []
        """Staged versions that are lost, where the disk has only the committed version or none."""
        self._drafts: list[StagedVersion] = []
        """Staged versions that are lost, where a later edit stays on disk."""

    def changes(self, pathspecs: Sequence[str] = ()) -> list[Change]:
        """The tracked changes as the earlier commands on the line have left them, but for those that they saved."""
        self._changes = self.repository.changes(pathspecs, untracked=False, hidden=True)
        left = []
        for change in self._changes:
            if self._is_saved(change.path) and not change.hidden:
                continue
            unstaged_to = self.git.unstaged_to(change.path)
            if unstaged_to and not change.is_conflict:
                left.append(_with_index(change, unstaged_to))
            else:
                left.append(change)
        return left

    def _is_saved(self, path: str) -> bool:
        return self.git.call.disk.is_saved(path, self.repository.root, untracked=False)

    def _has_left(self, path: str) -> bool:
        """Has an earlier command on the line taken the file out of git's way?"""
        return not self.git.is_noted("moved") and self.git.call.disk.survives(path, path)

    @cached_property
    def _merge(self) -> conflicts.Merge:
        return conflicts.Merge(self.repository, has_conflicts=any(change.is_conflict for change in self._changes))

    def replace(self, change: Change, source: str | None, over: Over) -> None:
        """Git puts the blob `source`, or nothing, in this change's place."""
        if change.path in self._replaced:
            return
        self._replaced.add(change.path)
        if source is None and self.git.has_left_the_index(change.path):
            return  # Git leaves an untracked file alone, unless it has another to put there.
        if Over.FILE in over:
            ignoring.note_replacement(self.git, change.path, source)
        if over is Over.BOTH and source:
            self.git.note_unstaged(change.path, source)
        if not change.is_conflict:
            self._replace_versions(change, source, over)
        elif Over.FILE in over:
            self._replace_conflict(change, source)

    def _replace_versions(self, change: Change, source: str | None, over: Over) -> None:
        on_disk = _on_disk(change)
        is_file_replaced = Over.FILE in over and not self._has_left(change.path)
        is_index_committed = self._is_index_committed()

        survivors = {None, source, change.committed}  # None stands for no file, which is nothing to lose.
        if Over.INDEX not in over or is_index_committed:
            survivors.add(change.staged)
        if not is_file_replaced:
            survivors.add(on_disk)
        if is_index_committed and source == change.committed:
            source = change.staged  # The last commit is by then the new one.

        is_staged_lost = change.is_staged and change.staged not in survivors and change.staged_mode != SUBMODULE
        if is_staged_lost and self._merge.brought(change):
            if on_disk == change.staged:
                return
            is_staged_lost = False
        only_the_mode_differs = change.in_tree == "M" and on_disk == change.staged
        is_file_lost = on_disk not in survivors or (only_the_mode_differs and is_file_replaced)
        if is_file_lost:
            self._lose_file(change.path, source, is_work=True)
        if is_staged_lost:
            self._lose_staged(change, on_disk, with_the_file=is_file_lost)

    def _is_index_committed(self) -> bool:
        """A commit earlier on the line saves the index of its own repository, and not a submodule's."""
        return self.repository is self.git.repository and self.git.is_noted("index committed", surely=True)

    def unstage(self, change: Change, source: str | None) -> None:
        """Git replaces only the staged version, and later commands on the line find that in the index."""
        self.replace(change, source, Over.INDEX)
        is_gits_own = change.staged and change.in_tree == " " and self._merge.brought(change)
        if not is_gits_own:
            self.git.note_unstaged(change.path, source)

    def _lose_staged(self, change: Change, on_disk: str | None, *, with_the_file: bool) -> None:
        assert change.staged
        version = StagedVersion(self.repository.root, change.path, change.staged_mode, change.staged)
        if with_the_file:
            self._staged_with_file.append(version)
        elif on_disk in (None, change.committed):
            if not self._has_a_copy(change.staged):
                self._staged_only.append(version)
        elif not self.git.is_noted(f"restaged/{change.path}", surely=True):
            self._drafts.append(version)

    def _has_a_copy(self, blob: str) -> bool:
        """A file that was staged and then renamed is still there, under a name that git does not track."""
        return blob in self._blobs_of_untracked_files

    @cached_property
    def _blobs_of_untracked_files(self) -> set[str | None]:
        untracked = [change.path for change in self.repository.changes([], untracked=True) if change.is_untracked]
        # One that an earlier command on the line has changed or removed is no copy.
        staying = [path for path in untracked[:_MOST_COPIES_SOUGHT] if not self.git.call.disk.overlay(path)]
        small = [path for path in staying if real_shape(path) is Shape.FILE and os.path.getsize(path) < MOST_BYTES_READ]
        id_length = max(len(change.staged or "") for change in self._changes)
        return {blob_id(path, id_length) for path in small}

    def _replace_conflict(self, change: Change, source: str | None) -> None:
        if self._has_left(change.path) or not conflicts.is_worked_on(self.repository, change):
            return
        # Taking one side of a file that the command names is how conflicts get resolved.
        self._lose_file(change.path, source, is_work=change.path not in self._named)

    def _lose_file(self, path: str, source: str | None, *, is_work: bool) -> None:
        self._files.append(path)
        if source:
            self._becomes[path] = source
        if is_work and not _is_lock_file(path):
            self._work.append(path)

    def write(self, written: Mapping[str, TreeEntry], in_the_way: InTheWay) -> None:
        """Git writes these files, and first removes the untracked files and folders that stand in their place."""
        blockers = self._blockers(written)
        if not blockers:
            return
        removes_anything = in_the_way is InTheWay.ANY
        found = self.repository.changes(self.repository.scope_of(blockers), untracked=True, hidden=True)
        for change, blocker in overlapping(found, blockers):
            if change.is_tracked:
                # A tracked file goes if it lies in a folder that becomes a file, or the other way round.
                is_displaced = change.path != blocker or blocker not in written
                if removes_anything and is_displaced and not self._is_saved(change.path):
                    self._displace(change)
            elif removes_anything or change.is_ignored:
                self._write_over_untracked(deeper(change.path, blocker), written)

    def _write_over_untracked(self, path: str, written: Mapping[str, TreeEntry]) -> None:
        incoming = written[path].blob if path in written else None
        is_the_same = incoming is not None and is_checkout_of(path, incoming)
        if not is_the_same:
            self.remove_untracked(path, incoming)

    def _displace(self, change: Change) -> None:
        if self.git.has_left_the_index(change.path):
            self.remove_untracked(change.path)
        else:
            self.replace(change, None, Over.BOTH)

    def bring_back_deleted(self, changes: Sequence[Change]) -> None:
        """Something else may have been put where a deleted file was."""
        deleted = [change for change in changes if change.in_tree == "D"]
        written = {change.path: TreeEntry(change.staged_mode, change.staged) for change in deleted}
        self.write(written, InTheWay.ANY)

    def _blockers(self, written: Mapping[str, TreeEntry]) -> list[str]:
        blockers = set()
        for path, entry in written.items():
            if blocker := self._blocker(path, entry):
                blockers.add(blocker)
        return sorted(blockers)

    def _blocker(self, path: str, entry: TreeEntry) -> str | None:
        """What stands where a file is to go: something of that name, or a file where it needs a folder."""
        for step in downwards(self.repository.root, path):
            shape = real_shape(step)
            if shape is Shape.MISSING:
                return None
            if shape is not Shape.FOLDER:
                return step
        if entry.mode == SUBMODULE:
            return None  # A folder is what a submodule needs there.
        return path

    def remove_untracked(self, path: str, incoming: str | None = None) -> None:
        self._untracked.append(path)
        if incoming:
            self._becomes[path] = incoming

    def remove_newly_added(self, pathspecs: Sequence[str] = ()) -> None:
        """Untracked files that an earlier `git add` on the line has made git's to delete."""
        added = [staged.path for staged in self.git.call.disk.staged if staged.untracked]
        if not added:
            return
        if patterns := self.git.pathspecs([path for path in added if "*" in as_written(path)]):
            added += [change.path for change in self.repository.changes(patterns, untracked=True)]
        for change, root in overlapping(self.repository.changes(pathspecs, untracked=True), added):
            if change.is_untracked:
                self.remove_untracked(deeper(change.path, root))

    def report(self, *, always: bool = False) -> None:
        """`always` is for a command whose whole purpose is to discard, so that rules see it on a clean tree too."""
        work = tuple(dict.fromkeys(self._work + _work_among(self._staged_only)))
        staged = (*self._staged_with_file, *self._staged_only)
        if always or self._files or staged:
            loss = Loss(roots=tuple(self._files), only_here=work, staged=staged, becomes=tuple(self._becomes.items()))
            loss = loss._replace(is_named=bool(work) and self._named.issuperset(work))
            self.git.discards("uncommitted changes", How.CHANGES, loss, *_tags_of(loss))
        self._report_staged(self._drafts, "Drops the staged version of {}; the file itself stays as it is.")
        self._report_untracked()

    def report_staging(self) -> None:
        """For `git add` and the like, which exist to replace a staged draft with the edit that followed it."""
        self._report_staged(self._staged_only, "Drops the staged version of {}, which is no longer on disk.")

    def _report_staged(self, versions: list[StagedVersion], sentence: str) -> None:
        paths = _work_among(versions)
        if paths:
            summary = sentence.format(some([self.git.call.describe(path) for path in paths]))
            loss = Loss(only_here=tuple(paths), staged=tuple(versions))
            self.git.discards("staged changes", How.STAGED, loss, Tag.ONLY_HERE, summary=summary)

    def _report_untracked(self) -> None:
        if not self._untracked:
            return
        call = self.git.call
        is_named = all(path in self._named and real_shape(path) is not Shape.FOLDER for path in self._untracked)
        survey = Survey(call.machine, call.disk).look(self._untracked, named=is_named)
        loss = survey.loss._replace(becomes=tuple(self._becomes.items()))
        summary = ""
        if lost := some([call.describe(path) for path in loss.only_here]):
            summary = f"Overwrites or removes {lost}, which git does not track here."
        stake = Stake(frozenset({place(call.machine, self.repository.root), *survey.tags}), loss)
        call.emit(DiscardWork, "untracked files", How.CLEAN, stake=stake, paths=self._untracked, summary=summary)


def _is_lock_file(path: str) -> bool:
    return names.is_lock_file(name_of(path))


def _work_among(versions: list[StagedVersion]) -> list[str]:
    return [version.path for version in versions if not _is_lock_file(version.path)]


def _on_disk(change: Change) -> str | None:
    """The blob id of the file's content on disk."""
    if change.in_index == "D" and change.in_tree == " ":
        return None  # Whatever lies there is untracked.
    if change.in_tree == " ":
        return change.staged
    known_id = change.staged or change.committed
    id_length = len(known_id) if known_id else SHA1_LENGTH
    return blob_id(change.path, id_length)


def _with_index(change: Change, blob: str) -> Change:
    """The change as `git status` would show it once the index holds this blob, which some commit has too."""
    if real_shape(change.path) in (Shape.MISSING, Shape.FOLDER):
        in_tree = "D"
    elif _on_disk(change) == blob:
        in_tree = " "
    else:
        in_tree = "M"
    if blob != change.staged:
        change = change._replace(hidden=None)  # Git forgets a file's flags along with its old entry.
    return change._replace(code=" " + in_tree, staged=blob)


def _tags_of(loss: Loss) -> tuple[Tag, ...]:
    if loss.only_here:
        return Tag.ONLY_HERE, Tag.UNCOMMITTED
    if loss.roots or loss.staged:
        return (Tag.REGENERABLE,)
    return (Tag.NOTHING,)
