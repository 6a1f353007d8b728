"""Selects what a snapshot keeps of the paths that are deleted: not what a build can make again, nor scratch files."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field

from fence.facts import Pick
from fence.stakes import names
from fence.stakes.disk import listing
from fence.stakes.generated import is_output, own_entries
from fence.stakes.git import Repository
from fence.stakes.paths import name_of, upwards, within
from fence.stakes.places import is_scratch
from fence.stakes.survey import is_precious
from fence.system.portable import os
from fence.undo.draft import Draft
from fence.undo.files import Committed

Selected = Iterator[tuple[str, Committed | None]]


@dataclass
class _KnownToGit:
    """What git says about some roots. Outside a repository, all of it is empty."""

    committed: set[str] = field(default_factory=set)
    """The committed files, and the folders that hold them."""
    versions: dict[str, Committed] = field(default_factory=dict)
    """The committed versions that will outlast the call."""
    regenerable: set[str] = field(default_factory=set)


class Selection:
    def __init__(self, draft: Draft, pick: Pick | None, all_roots: Set[str]) -> None:
        """`pick` narrows one fact's roots. `all_roots` are those of the whole call."""
        self._draft = draft
        self._machine = draft.machine
        self._pick = pick
        self._all_roots = all_roots

    def under(self, roots: Sequence[str]) -> Selected:
        """Each path to save, with the committed version that may stand in for a copy."""
        by_tree: dict[Repository | None, list[str]] = {}
        for root in roots:
            tree = self._machine.work_tree(root)
            if tree is None and self._is_scratch_space(root):
                yield from self.under(self._own_worktrees_in(root))
            else:
                by_tree.setdefault(tree, []).append(root)
        for tree, paths in by_tree.items():
            yield from self._walk(tree, paths)

    def _is_scratch_space(self, path: str) -> bool:
        workspace = self._machine.workspace
        if workspace and within(path, workspace):
            return False
        return is_scratch(self._machine, path)

    def _own_worktrees_in(self, folder: str) -> list[str]:
        project = self._machine.work_tree(self._machine.started_in)
        if project is None:
            return []
        # Git goes on listing a worktree whose folder has been deleted.
        return [path for path in project.linked_worktrees if within(path, folder) and self._machine.work_tree(path)]

    def _walk(self, tree: Repository | None, roots: list[str]) -> Selected:
        known = self._ask_git(tree, roots)
        pending = [(root, os.path.isdir(root) and not os.path.islink(root)) for root in roots]
        while pending:
            path, is_folder = pending.pop()
            self._draft.check_time()
            entries = _entries_to_visit(path, is_folder, known)
            if entries is None:
                continue
            if ".git" in entries:
                nested = self._machine.work_tree(path)
                if nested and nested is not tree:
                    yield from self._walk(nested, [path])
                    continue
            if self._pick is None or self._pick(path, is_folder):
                yield path, known.versions.get(path)
            for name, is_subfolder in entries.items():
                pending.append((os.path.join(path, name), is_subfolder))

    def _ask_git(self, tree: Repository | None, roots: list[str]) -> _KnownToGit:
        if tree is None:
            return _KnownToGit()
        git_folder = os.path.join(tree.root, ".git")
        in_work_tree = [root for root in roots if not within(root, git_folder)]
        if not in_work_tree:
            return _KnownToGit()
        pathspecs = tree.scope_of(in_work_tree)
        known = _KnownToGit(regenerable=self._regenerable(tree, in_work_tree, pathspecs))
        keeps_history = not self._destroys_history(tree)
        for path, blob in _committed_blobs(tree, pathspecs):
            known.committed.add(path)
            known.committed.update(_folders_between(tree.root, path))
            if keeps_history:
                known.versions[path] = Committed(blob, tree.common_dir)
        return known

    def _regenerable(self, tree: Repository, roots: list[str], pathspecs: list[str]) -> set[str]:
        outputs = {
            change.path
            for change in tree.changes(pathspecs, untracked=True)
            if not change.is_tracked and is_output(change, change.path, tree.root)
        }
        roots_in_outputs = {root for root in roots if not outputs.isdisjoint(upwards(root))}
        return {path for path in outputs | roots_in_outputs if not is_precious(path, self._machine.home)}

    def _destroys_history(self, tree: Repository) -> bool:
        objects = f"{tree.common_dir}/objects"
        return any(within(tree.common_dir, root) or within(root, objects) for root in self._all_roots)


def _entries_to_visit(path: str, is_folder: bool, known: _KnownToGit) -> dict[str, bool] | None:
    """A folder's entries, and none for a file. None if the path itself can be made again."""
    if path in known.regenerable:
        return None
    # What git holds is kept even if it looks generated.
    is_held_by_git = "/.git/" in path or path in known.committed
    if is_folder:
        entries = listing(path)
        return entries if is_held_by_git else own_entries(path, entries)
    if not is_held_by_git and names.is_generated(name_of(path)):
        return None
    return {}


def _committed_blobs(tree: Repository, pathspecs: list[str]) -> Iterator[tuple[str, str]]:
    """Each file of the last commit, with its blob."""
    listed = tree.text("ls-tree", "-r", "-z", "HEAD", "--", *pathspecs) or ""
    for record in listed.split("\0"):
        about, _, name = record.partition("\t")
        if name:
            _mode, _type, blob = about.split()
            yield os.path.join(tree.root, name), blob


def _folders_between(top: str, path: str) -> Iterator[str]:
    folder = os.path.dirname(path)
    while len(folder) > len(top):
        yield folder
        folder = os.path.dirname(folder)
