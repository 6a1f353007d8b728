"""Finds what is really at a path, and how much of it exists nowhere else."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from fence.facts import Loss, Pick, Tag
from fence.stakes import conflicts, database_files, names
from fence.stakes.disk import Disk, Shape, listing, real_shape
from fence.stakes.generated import has_generated_part, is_compiled, is_output, own_entries
from fence.stakes.git import Change, Repository
from fence.stakes.machine import Machine
from fence.stakes.paths import below, deeper, name_of, upwards, within
from fence.stakes.places import holds_home_or_workspace, is_scratch, is_scratch_clone
from fence.system.budget import Look, Unanswered
from fence.system.portable import os

MOST_ENTRIES = 50_000
# More names than this add nothing to a verdict or a preview.
_ENOUGH_FILES = 1000
_MOST_GLANCED_AT = 200
# Git rebuilds these, or has no use for them once its process has gone.
_GIT_LEFTOVERS = ("rebase-merge", "rebase-apply", "sequencer", "hooks", "worktrees", "rr-cache", "info", "lfs/tmp")
_GIT_ESSENTIALS = ("HEAD", "config", "index", "packed-refs", "objects", "refs", "logs", "modules", "reftable")
_BUILD_FOLDERS = names.GENERATED_IF_IGNORED - {"lib"}
_THROWAWAY_WORDS = ("test", "tmp", "temp", "cache")


class Survey:
    """Sorts the files below some roots by what their loss would mean."""

    def __init__(self, machine: Machine, disk: Disk, pick: Pick | None = None, *, hidden: bool = True) -> None:
        """`hidden` also finds the edits that `git status` does not show, at the price of one more run of git."""
        self.machine = machine
        self.disk = disk
        self.pick = pick
        self._finds_hidden = hidden
        self.tags: set[Tag] = set()
        self.grave: list[str] = []
        """Files with no other copy that are precious, or hold uncommitted changes."""
        self.lesser: list[str] = []
        """The other files with no other copy."""
        self._doomed: dict[str, str] = {}
        """Each root on today's disk, with the path at which the command finds it."""
        self._edited: set[str] = set()
        self._is_partial = False
        self._is_named = False
        self._look = Look(machine.budget)
        self._entries_left = MOST_ENTRIES

    @property
    def only_here(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.grave, *self.lesser)))

    @property
    def loss(self) -> Loss:
        return Loss(
            tuple(self._doomed),
            self.pick,
            self.only_here,
            edited=frozenset(self._edited),
            is_partial=self._is_partial,
            is_named=self._takes_named_work(),
        )

    def _takes_named_work(self) -> bool:
        if not self._is_named or Tag.SWEPT in self.tags or not self._edited <= self._doomed.keys():
            return False
        return any(map(_holds_work, self.only_here))

    def look(self, paths: Sequence[str], *, named: bool) -> "Survey":
        """`named` means that the command spells these paths out, rather than sweeping them up."""
        self._is_named = named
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
                    self._look_in_tree(tree, roots, named=named)
                else:
                    for root in roots:
                        self._look_outside_git(root, named=named)
        except Unanswered:
            self.tags.add(Tag.UNSURE)
            self._is_partial = True
        self._settle_tags()
        return self

    def _settle_tags(self) -> None:
        """The worst that was found speaks for the whole."""
        if self.only_here:
            self.tags.add(Tag.ONLY_HERE)
        if Tag.ONLY_HERE in self.tags or Tag.UNSURE in self.tags:
            self.tags -= {Tag.COMMITTED, Tag.REGENERABLE}
        if not self.tags:
            self.tags.add(Tag.NOTHING)

    def _lose(self, path: str, tag: Tag | None = None) -> None:
        """Counts a file as lost, unless the command has first copied or moved it to safety."""
        root = next(above for above in upwards(path) if above in self._doomed)
        if self.disk.survives(path, self._doomed[root]):
            return
        if tag in (Tag.UNCOMMITTED, Tag.PRECIOUS):
            self.grave.append(path)
        else:
            self.lesser.append(path)
        if tag:
            self.tags.add(tag)

    def _reaches(self, file: str) -> bool:
        return self.pick is None or self.pick(file, False)

    def _look_in_tree(self, tree: Repository, roots: list[str], *, named: bool) -> None:
        git_dir = os.path.join(tree.root, ".git")
        # A clone in scratch space is disposable, but edits made in it are not.
        is_disposable = is_scratch_clone(self.machine, tree)
        if tree.owns_history and not is_disposable:
            for root in roots:
                if within(root, git_dir):
                    self._look_in_git_dir(tree, root)
                elif root == tree.root:
                    self._look_in_git_dir(tree, git_dir)

        roots = [root for root in roots if not within(root, git_dir)]
        if not roots:
            return
        is_regenerable = is_disposable or all(has_generated_part(root, tree.root) for root in roots)
        changes = tree.changes_at(roots, untracked=not is_regenerable, hidden=self._finds_hidden)
        self.tags.add(Tag.REGENERABLE if is_regenerable else Tag.COMMITTED)
        for change, root in overlapping(changes, roots):
            self._count()
            if change.is_tracked:
                self._look_at_tracked(tree, change)
            else:
                self._look_at_untracked(tree, change, root, named=named)
        if not is_regenerable:
            self._look_at_databases(roots)
        self._look_in_submodules(tree, roots)

    def _look_in_submodules(self, tree: Repository, roots: list[str]) -> None:
        for folder in tree.submodules:
            module = self.machine.work_tree(folder)
            if module and module.root == folder and any(below(folder, root) for root in roots):
                self._look_in_tree(module, [folder], named=False)

    def _count(self) -> None:
        self._look.count()
        self._entries_left -= 1
        if self._entries_left < 0:
            raise Unanswered("too many files to look at")

    def _look_at_databases(self, roots: list[str]) -> None:
        """Git takes a committed database for unchanged while its newest rows are in the journal."""
        for root in roots:
            is_database = names.is_database(name_of(root)) and is_precious(root, self.machine.home)
            if is_database and self._reaches(root) and database_files.has_rows_in_a_journal(root):
                self._lose(root, Tag.PRECIOUS)

    def _look_at_tracked(self, tree: Repository, change: Change) -> None:
        path = change.path
        if not self._reaches(path) or not _is_edited(tree, change):
            return
        if not self.disk.is_saved(path, tree.root, untracked=False):
            self._lose(path, Tag.UNCOMMITTED)
            self._edited.add(path)

    def _look_at_untracked(self, tree: Repository, change: Change, root: str, *, named: bool) -> None:
        path = deeper(change.path, root)
        if path == root:
            self.tags.discard(Tag.COMMITTED)
        if is_output(change, path, tree.root) and not is_precious(path, self.machine.home):
            self.tags.add(Tag.REGENERABLE)
            self._glance_at_output(path)
        elif change.is_ignored or not self.disk.is_saved(path, tree.root, untracked=True):
            is_named = named and path == root
            self._look_at_loose_files(path, swept=not is_named, ignored=change.is_ignored)

    def _glance_at_output(self, folder: str) -> None:
        """People do keep a database or a secret at the top of `tmp` or `build`."""
        if name_of(folder) not in names.GENERATED_IF_IGNORED or real_shape(folder) is not Shape.FOLDER:
            return
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in islice(entries, _MOST_GLANCED_AT):
                if is_precious(entry.path, self.machine.home) and self._reaches(entry.path):
                    self._lose(entry.path, Tag.PRECIOUS)

    def _look_in_git_dir(self, tree: Repository, path: str) -> None:
        part = _part_of_git_dir(tree, path)
        if part.endswith(".lock") or any(within(part, leftover) for leftover in _GIT_LEFTOVERS):
            self.tags.add(Tag.REGENERABLE)
        elif part and not _is_among_essentials(part):
            self._look_at_loose_files(path, swept=False)
        elif self._reaches_history(tree, path) and not self._is_spare_clone(tree):
            self.tags.add(Tag.GIT_DIR)
            self._lose(path, Tag.PRECIOUS)

    def _reaches_history(self, tree: Repository, path: str) -> bool:
        """A search through git's folder may pick only locks and temporary files."""
        if self.pick is None:
            return True
        for file in self._files(path, into_git=True):
            part = _part_of_git_dir(tree, file)
            is_temporary = part.endswith(".lock") or "/tmp_" in part
            if _is_among_essentials(part) and not is_temporary:
                return True
        return False

    def _is_spare_clone(self, tree: Repository) -> bool:
        """A clone inside the project, all of whose commits a remote has too."""
        workspace = self.machine.workspace
        return workspace is not None and below(tree.root, workspace) and not tree.has_unpushed_history()

    def _look_outside_git(self, root: str, *, named: bool) -> None:
        top = self._top_above(root)
        is_in_workspace = top == self.machine.workspace
        if has_generated_part(root, top) or _is_installed_program(root, self.machine.home):
            self.tags.add(Tag.REGENERABLE)
        elif is_in_workspace:
            # With no git to say what is source, only single files and build output count as named.
            is_build_output = not _BUILD_FOLDERS.isdisjoint(root.removeprefix(top).split("/"))
            is_named_file = named and real_shape(root) is not Shape.FOLDER
            self._look_at_loose_files(root, swept=not (is_build_output or is_named_file))
            self._is_named = self._is_named and not is_build_output
        elif is_scratch(self.machine, root) or self._is_search_of_temp(root):
            self.tags.add(Tag.REGENERABLE)
            self._look_at_worktrees_in(root)
        else:
            self._look_at_loose_files(root, swept=False)

    def _top_above(self, path: str) -> str:
        """The folder below which names such as `node_modules` say something about the path."""
        workspace = self.machine.workspace
        if workspace and within(path, workspace):
            return workspace
        if below(path, self.machine.home):
            return self.machine.home
        return "/"

    def _is_search_of_temp(self, root: str) -> bool:
        if self.pick is None or root not in self.machine.temp_folders:
            return False
        return not holds_home_or_workspace(self.machine, root)

    def _look_at_worktrees_in(self, scratch: str) -> None:
        """A worktree of the project holds work wherever it lies."""
        project = self.machine.work_tree(self.machine.started_in)
        if project is None:
            return
        for root in project.linked_worktrees:
            if below(root, scratch) and (tree := self.machine.work_tree(root)):
                self._look_in_tree(tree, [root], named=False)

    def _look_at_loose_files(self, root: str, *, swept: bool, ignored: bool = False) -> None:
        """Files that git does not track. They are `swept` if the command takes them without naming them."""
        found = 0
        for file in self._files(root):
            name = name_of(file)
            if is_precious(file, self.machine.home):
                self._lose(file, Tag.PRECIOUS)
            elif names.is_generated(name, ignored=ignored) or (ignored and is_compiled(file)):
                self.tags.add(Tag.REGENERABLE)
            elif found == _ENOUGH_FILES:
                self._is_partial = True
                return
            else:
                is_swept_work = swept and not names.is_lock_file(name)
                self._lose(file, Tag.SWEPT if is_swept_work else None)
                found += 1

    def _files(self, root: str, *, into_git: bool = False) -> Iterator[str]:
        """The files that the command reaches. Regenerable folders and nested repositories are judged on the way."""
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
                continue
            if ".git" in entries:
                nested = self.machine.work_tree(path)
                if nested and nested.root == path:
                    self._look_in_tree(nested, [path], named=False)
                    continue
            pending.extend((os.path.join(path, name), own[name]) for name in sorted(own, reverse=True))


def _holds_work(path: str) -> bool:
    if names.is_lock_file(name_of(path)) or real_shape(path) not in (Shape.FILE, Shape.FOLDER):
        return False
    return os.path.getsize(path) > 0 and not is_compiled(path)


def _part_of_git_dir(tree: Repository, path: str) -> str:
    """For example `refs/heads`. Empty for git's folder itself."""
    return path.removeprefix(tree.git_dir).removeprefix("/")


def _is_among_essentials(part: str) -> bool:
    return any(within(part, essential) for essential in _GIT_ESSENTIALS)


def _is_installed_program(path: str, home: str) -> bool:
    if not below(path, home):
        return False
    folder = os.path.dirname(path)[len(home) + 1 :]
    return folder in names.INSTALLED_PROGRAMS and is_compiled(path)


def overlapping(changes: Sequence[Change], roots: Sequence[str]) -> Iterator[tuple[Change, str]]:
    """Each change with each root that holds it, or that it holds."""
    root_set = set(roots)
    for change in changes:
        for above in upwards(change.path):
            if above in root_set:
                yield change, above
    # Git lists an untracked or ignored folder as one change, so a root may lie inside one.
    not_tracked = {change.path: change for change in changes if not change.is_tracked}
    for root in roots:
        for above in upwards(os.path.dirname(root)):
            if above in not_tracked:
                yield not_tracked[above], root


def _is_edited(tree: Repository, change: Change) -> bool:
    if not change.holds_work or names.is_lock_file(name_of(change.path)):
        return False
    if change.is_conflict:
        return conflicts.is_worked_on(tree, change)
    return real_shape(change.path) in (Shape.FILE, Shape.LINK)


def is_precious(path: str, home: str) -> bool:
    """A secret or a database, which is worth a question even when the command names it."""
    if path.endswith(database_files.JOURNALS):
        has_rows = os.path.isfile(path) and os.path.getsize(path) > 0
        return has_rows and is_precious(database_files.without_ending(path), home)
    nature = names.nature(path, home)
    if not nature or has_generated_part(os.path.dirname(path), "/") or real_shape(path) is not Shape.FILE:
        return False
    if Tag.DATABASE in nature:
        return not any(word in name_of(path).lower() for word in _THROWAWAY_WORDS)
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
