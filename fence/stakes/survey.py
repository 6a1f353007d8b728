"""Finds what is really at a path, and how much of it exists nowhere else."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from fence.facts import Loss, Pick, Tag
from fence.stakes import conflicts, database_files, names
from fence.stakes.disk import Disk, Shape, listing, real_shape
from fence.stakes.generated import has_generated_part, is_compiled, is_output, own_entries
from fence.stakes.git import Change, Repository
from fence.stakes.machine import Machine
from fence.stakes.paths import below, name_of, upwards, within
from fence.stakes.places import is_scratch
from fence.system.budget import Look, Unanswered

MOST_ENTRIES = 50_000
# More names than this add nothing to a verdict or a preview.
_ENOUGH_FILES = 1000
_GLANCE = 200
# Git rebuilds these, or has no use for them once its process has gone.
_GIT_LEFTOVERS = ("rebase-merge", "rebase-apply", "sequencer", "hooks", "worktrees", "rr-cache", "info", "lfs/tmp")
_GIT_ESSENTIALS = ("HEAD", "config", "index", "packed-refs", "objects", "refs", "logs", "modules", "reftable")


class Survey:
    """Sorts the files below some roots by what their loss would mean."""

    def __init__(self, machine: Machine, disk: Disk, pick: Pick | None = None, *, hidden: bool = True) -> None:
        """`hidden` also finds the edits that `git status` does not show, at the price of one more run of git."""
        self.machine, self.disk, self.pick, self._finds_hidden = machine, disk, pick, hidden
        self.tags: set[Tag] = set()
        self.grave: list[str] = []
        self.lesser: list[str] = []
        self._doomed: dict[str, str] = {}
        self._edited: set[str] = set()
        self._is_partial = False
        self._look, self._entries_left = Look(machine.budget), MOST_ENTRIES

    @property
    def only_here(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.grave, *self.lesser)))

    @property
    def loss(self) -> Loss:
        edited = frozenset(self._edited)
        return Loss(tuple(self._doomed), self.pick, self.only_here, edited=edited, is_partial=self._is_partial)

    def look(self, paths: Sequence[str], *, named: bool) -> "Survey":
        """`named` means that the command spells these paths out, rather than sweeping them up."""
        for path in paths:
            for origin in self.disk.origins_within(path):
                if real_shape(origin) is not Shape.MISSING:
                    self._doomed[origin] = path
        by_tree: dict[Repository | None, list[str]] = {}
        for root in self._doomed:
            by_tree.setdefault(self.machine.work_tree(root), []).append(root)
        try:
            for tree, roots in by_tree.items():
                if tree:
                    self._in_tree(tree, roots, named=named)
                else:
                    for root in roots:
                        self._outside_git(root, named=named)
        except Unanswered:
            self.tags.add(Tag.UNSURE)
            self._is_partial = True
        if self.only_here:
            self.tags.add(Tag.ONLY_HERE)
        if self.tags & {Tag.ONLY_HERE, Tag.UNSURE}:
            self.tags -= {Tag.COMMITTED, Tag.REGENERABLE}
        self.tags = self.tags or {Tag.NOTHING}
        return self

    def _note(self, path: str, tag: Tag | None) -> None:
        doomed = next(self._doomed[above] for above in upwards(path) if above in self._doomed)
        if not self.disk.survives(path, doomed):
            (self.grave if tag in (Tag.UNCOMMITTED, Tag.PRECIOUS) else self.lesser).append(path)
            self.tags.update([tag] if tag else [])

    def _reaches(self, path: str, *, is_folder: bool = False) -> bool:
        return self.pick is None or self.pick(path, is_folder)

    def _in_tree(self, tree: Repository, roots: list[str], *, named: bool) -> None:
        git_dir = os.path.join(tree.root, ".git")
        # A clone in scratch space is disposable, but edits made in it are not.
        in_scratch = is_scratch(self.machine, tree.root) and tree.root != self.machine.workspace
        disposable = in_scratch and tree.owns_history
        for root in roots:
            if tree.owns_history and not disposable and (within(root, git_dir) or root == tree.root):
                self._history(tree, max(root, git_dir, key=len))
        roots = [root for root in roots if not within(root, git_dir)]
        if not roots:
            return
        generated = all(has_generated_part(root, tree.root) for root in roots)
        changes = tree.changes_at(roots, untracked=not (generated or disposable), hidden=self._finds_hidden)
        self.tags.add(Tag.REGENERABLE if generated or disposable else Tag.COMMITTED)
        for change, root in overlapping(changes, roots):
            self._count()
            self._change(tree, change, root, named=named)
        if not (generated or disposable):
            self._databases_among(roots)
        for module in tree.submodules:
            nested = self.machine.work_tree(module)
            if nested and nested.root == module and any(below(module, root) for root in roots):
                self._in_tree(nested, [module], named=False)

    def _count(self) -> None:
        self._look.count()
        self._entries_left -= 1
        if self._entries_left < 0:
            raise Unanswered("too many files to look at")

    def _databases_among(self, roots: list[str]) -> None:
        """Git takes a committed database for unchanged while its newest rows are in the journal."""
        for root in roots:
            is_database = names.is_database(name_of(root)) and is_precious(root, self.machine.home)
            if is_database and self._reaches(root) and database_files.has_rows_in_a_journal(root):
                self._note(root, Tag.PRECIOUS)

    def _change(self, tree: Repository, change: Change, root: str, *, named: bool) -> None:
        path, ignored = max(change.path, root, key=len), change.is_ignored
        if path == root and not change.is_tracked:
            self.tags.discard(Tag.COMMITTED)
        if change.is_tracked:
            if (
                self._reaches(path)
                and _is_edited(tree, change)
                and not self.disk.is_saved(path, tree.root, untracked=False)
            ):
                self._note(path, Tag.UNCOMMITTED)
                self._edited.add(path)
        elif is_output(change, path, tree.root) and not is_precious(path, self.machine.home):
            self.tags.add(Tag.REGENERABLE)
            self._kept_among_output(path)
        elif ignored or not self.disk.is_saved(path, tree.root, untracked=True):
            self._loose(path, None if named and path == root else Tag.SWEPT, ignored=ignored)

    def _kept_among_output(self, folder: str) -> None:
        """People do keep a database or a secret at the top of `tmp` or `build`."""
        if name_of(folder) in names.GENERATED_IF_IGNORED and real_shape(folder) is Shape.FOLDER:
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in islice(entries, _GLANCE):
                    if is_precious(entry.path, self.machine.home) and self._reaches(entry.path):
                        self._note(entry.path, Tag.PRECIOUS)

    def _history(self, tree: Repository, path: str) -> None:
        part = path[len(tree.git_dir) + 1 :]
        if part.endswith(".lock") or any(within(part, leftover) for leftover in _GIT_LEFTOVERS):
            self.tags.add(Tag.REGENERABLE)
        elif part and part.split("/")[0] not in _GIT_ESSENTIALS:
            self._loose(path, None)
        elif self.pick is None or any(self._is_needed(tree, file) for file in self._files(path, into_git=True)):
            workspace = self.machine.workspace
            is_spare_clone = workspace and below(tree.root, workspace) and not tree.has_unpushed_history()
            if not is_spare_clone:
                self.tags.add(Tag.GIT_DIR)
                self._note(path, Tag.PRECIOUS)

    def _is_needed(self, tree: Repository, file: str) -> bool:
        top = file[len(tree.git_dir) + 1 :].split("/")[0]
        return top in _GIT_ESSENTIALS and not file.endswith(".lock") and "/tmp_" not in file[len(tree.git_dir) :]

    def _outside_git(self, root: str, *, named: bool) -> None:
        machine, workspace = self.machine, self.machine.workspace
        in_workspace = bool(workspace and within(root, workspace))
        top = workspace if workspace and in_workspace else machine.home if below(root, machine.home) else "/"
        is_program = os.path.dirname(root)[len(machine.home) + 1 :] in names.INSTALLED_PROGRAMS
        if has_generated_part(root, top) or (is_program and below(root, machine.home) and is_compiled(root)):
            self.tags.add(Tag.REGENERABLE)
        elif not in_workspace and (is_scratch(machine, root) or self._is_search_of_temp(root)):
            self.tags.add(Tag.REGENERABLE)
            self._worktrees_in(root)
        else:
            # With no git to say what is source, only single files and build output count as named.
            is_built = any(part in names.GENERATED_IF_IGNORED - {"lib"} for part in root[len(top) :].split("/"))
            is_named = is_built or (named and real_shape(root) is not Shape.FOLDER)
            self._loose(root, Tag.SWEPT if in_workspace and not is_named else None)

    def _is_search_of_temp(self, root: str) -> bool:
        holds_more = any(within(place, root) for place in filter(None, (self.machine.home, self.machine.workspace)))
        return self.pick is not None and root in self.machine.temp_folders and not holds_more

    def _worktrees_in(self, scratch: str) -> None:
        """A worktree of the project holds work wherever it lies."""
        own = self.machine.work_tree(self.machine.started_in)
        for root in own.linked_worktrees if own else ():
            if below(root, scratch) and (tree := self.machine.work_tree(root)):
                self._in_tree(tree, [root], named=False)

    def _loose(self, root: str, tag: Tag | None, *, ignored: bool = False) -> None:
        """Files that git does not track."""
        found = 0
        for file in self._files(root):
            name = name_of(file)
            if is_precious(file, self.machine.home):
                self._note(file, Tag.PRECIOUS)
            elif names.is_generated(name, ignored=ignored) or (ignored and is_compiled(file)):
                self.tags.add(Tag.REGENERABLE)
            elif found == _ENOUGH_FILES:
                self._is_partial = True
                return
            else:
                self._note(file, None if names.is_lock_file(name) else tag)
                found += 1

    def _files(self, root: str, *, into_git: bool = False) -> Iterator[str]:
        pending = [(root, real_shape(root) is Shape.FOLDER)]
        while pending:
            path, is_folder = pending.pop()
            self._count()
            if not is_folder:
                if self._reaches(path):
                    yield path
                continue
            entries = listing(path, self._look)
            own = entries if into_git else own_entries(path, entries)
            if own is None:
                self.tags.add(Tag.REGENERABLE)
            elif ".git" in entries and (tree := self.machine.work_tree(path)) and tree.root == path:
                self._in_tree(tree, [path], named=False)
            else:
                pending.extend((os.path.join(path, name), own[name]) for name in sorted(own, reverse=True))


def overlapping(changes: Sequence[Change], roots: Sequence[str]) -> Iterator[tuple[Change, str]]:
    """Each change with each root that holds it, or that it holds."""
    root_set = set(roots)
    by_path = {change.path: change for change in changes if not change.is_tracked}
    for change in changes:
        yield from ((change, above) for above in upwards(change.path) if above in root_set)
    for root in roots:
        yield from ((by_path[above], root) for above in upwards(os.path.dirname(root)) if above in by_path)


def _is_edited(tree: Repository, change: Change) -> bool:
    if not change.holds_work or names.is_lock_file(name_of(change.path)):
        return False
    if change.is_conflict:
        return conflicts.is_worked_on(tree, change)
    return real_shape(change.path) in (Shape.FILE, Shape.LINK)


def is_precious(path: str, home: str) -> bool:
    """A secret or a database, which is worth a question even when the command names it."""
    if path.endswith(database_files.JOURNALS):
        return (
            os.path.isfile(path)
            and os.path.getsize(path) > 0
            and is_precious(database_files.without_ending(path), home)
        )
    nature = names.nature(path, home)
    if not nature or has_generated_part(os.path.dirname(path), "/") or real_shape(path) is not Shape.FILE:
        return False
    if Tag.DATABASE in nature:
        return not any(word in name_of(path).lower() for word in ("test", "tmp", "temp", "cache"))
    return Tag.SECRET in nature


def files_reached(machine: Machine, loss: Loss, most: int) -> list[str] | None:
    """The files that a search or a glob picks, but for regenerable folders. None if there are more than `most`."""
    found: list[str] = []
    look = Look(machine.budget)
    pending = [(root, real_shape(root) is Shape.FOLDER) for root in loss.roots]
    while pending:
        path, is_folder = pending.pop()
        if is_folder:
            try:
                own = own_entries(path, listing(path, look)) or {}
            except Unanswered:
                return None
            pending += ((os.path.join(path, name), own[name]) for name in own)
        elif loss.pick is None or loss.pick(path, False):
            found.append(path)
            if len(found) > most:
                return None
    return sorted(found)
