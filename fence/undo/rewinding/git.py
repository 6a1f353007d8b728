"""The part of a rewind that concerns git. It never moves a branch, and says how to do that instead."""

import shlex
from collections.abc import Iterator, Sequence

from fence.stakes.paths import within
from fence.undo import blobs
from fence.undo.checkpoints import git_state
from fence.undo.checkpoints.git_state import GitState, IndexLine
from fence.undo.checkpoints.occasion import Occasion
from fence.undo.checkpoints.steps import Step, net_changes, net_repositories
from fence.undo.checkpoints.tree import is_workspace_file
from fence.undo.noticing.in_git import RepositoryAround
from fence.undo.plan import Plan, is_gone
from fence.undo.rewinding.choice import Choice
from fence.undo.rewinding.files import Files
from fence.undo.rewinding.workspace import Workspace
from fence.undo.store import Staged

_SHORT_COMMIT = 12


class Repositories:
    def __init__(self, workspace: Workspace, choice: Choice, files: Files, occasion: Occasion) -> None:
        self._workspace = workspace
        self._choice = choice
        self._files = files
        self._occasion = occasion

    def add_to(self, plan: Plan) -> None:
        for root in net_repositories(self._files.steps):
            steps = [step for step in self._files.steps if root in step.repositories and self._is_chosen(step, root)]
            if not steps:
                continue
            git = RepositoryAround(root, *net_repositories(steps)[root], self._occasion)
            if git.before is None:
                continue
            if git.is_destroyed:
                self._add_whole(git, steps, plan)
                continue
            record = self._workspace.tree.repositories.get(root)
            now = git_state.load(self._workspace.store, record and record.state)
            if now is None:
                continue
            if now.commit == git.old.commit:
                self._add_index(git, now, steps, plan)
            if not self._choice.paths:
                plan.tips += [tip for tip in git.dropped_tips() if is_gone(git.repository, tip)]
                plan.advice += self._commands(git, now, steps)

    def _is_chosen(self, step: Step, root: str) -> bool:
        authors = self._workspace.history.authors(step, f"{root}/.git")
        return any(map(self._choice.has_call, authors)) and not self._choice.is_in_doubt(authors)

    def _add_whole(self, git: RepositoryAround, steps: Sequence[Step], plan: Plan) -> None:
        is_back = git.repository and (git.old.commit is None or git.repository.commit(git.old.commit))
        if git.saved is None or git.before is None or is_back or not self._choice.has_path(f"{git.root}/.git"):
            return
        plan.repositories.append(git.saved)
        folders = git.destroyed_folders
        for path, before, _ in net_changes(change for step in steps for change in step.changes).values():
            if is_workspace_file(path, self._workspace.root) or not any(within(path, top) for top in folders):
                continue
            if before is None:
                plan.removals.append(path)
            elif before.is_held:
                plan.snapshot.items.append(self._files.items.of(path, before))

    def _add_index(self, git: RepositoryAround, now: GitState, steps: Sequence[Step], plan: Plan) -> None:
        old = _by_path(git.old.staged)
        present = _by_path(now.staged)
        staged_by_others: set[str] = set()
        for other in self._changes_by_others(git.root, steps):
            staged_by_others.update(line.path for line in set(other.old.staged) ^ set(other.new.staged))
        for name in sorted((old.keys() | present.keys()) - staged_by_others):
            path = f"{git.root}/{name}"
            if present.get(name) == old.get(name) or not self._choice.has_path(path):
                continue
            lines = [*old.get(name, ()), *present.get(name, ())]
            if all(line.is_a_file or line.is_removal for line in lines) and path not in plan.left_alone:
                self._add_index_entry(git, name, old.get(name), plan)

    def _add_index_entry(self, git: RepositoryAround, name: str, staged: list[IndexLine] | None, plan: Plan) -> None:
        line = staged[0] if staged else _as_committed(git, name)
        if line is None or line.is_removal:
            plan.unstaged.append(Staged(git.root, name, "", ""))
        elif git.before:
            store = self._workspace.store
            for content in blobs.read(store, self._workspace.machine, git.before.common_dir, [line.blob]).values():
                plan.staged.append(Staged(git.root, name, line.mode, store.put_bytes(content)))

    def _commands(self, git: RepositoryAround, now: GitState, steps: Sequence[Step]) -> Iterator[str]:
        prefix = "git" if git.root == self._workspace.machine.workspace else f"git -C {shlex.quote(git.root)}"
        old = git.old
        own_ref = f"refs/heads/{old.branch}"
        moved_by_others = self._moved_by_others(git.root, steps)
        if (old.branch, old.commit) != (now.branch, now.commit) and (old.branch, old.commit) != _head(git.new):
            if "HEAD" in moved_by_others or own_ref in moved_by_others:
                yield from _inspection(prefix, old.commit)
            else:
                yield " && ".join(f"{prefix} {command}" for command in _back_to_head(old, now))
        for ref, commit in old.branches.items():
            is_moved = git.new.branches.get(ref, commit) != commit and now.branches.get(ref) == git.new.branches[ref]
            if is_moved and ref != own_ref and ref not in moved_by_others:
                yield f"{prefix} branch -f {shlex.quote(ref.removeprefix('refs/heads/'))} {commit[:_SHORT_COMMIT]}"

    def _moved_by_others(self, root: str, own_steps: Sequence[Step]) -> set[str]:
        moved: set[str] = set()
        for git in self._changes_by_others(root, own_steps):
            moved.update(ref for ref, _ in git.old.branches.items() ^ git.new.branches.items())
            if _head(git.old) != _head(git.new):
                moved.add("HEAD")
        return moved

    def _changes_by_others(self, root: str, own_steps: Sequence[Step]) -> Iterator[RepositoryAround]:
        """Since the first of the chosen calls. An earlier undo has only gone part of the same way."""
        own = {step.number for step in own_steps}
        for step in self._files.steps:
            is_by_others = step.number not in own and not step.is_an_undo
            if is_by_others and step.number > min(own) and root in step.repositories:
                yield RepositoryAround(root, *step.repositories[root], self._occasion)


def _head(state: GitState) -> tuple[str | None, str | None]:
    return state.branch, state.commit


def _inspection(prefix: str, commit: str | None) -> Iterator[str]:
    """A reset would take the person's own later commits along."""
    if commit:
        yield f"{prefix} log {commit[:_SHORT_COMMIT]}..  # look first: some of these commits are not the agent's"


def _back_to_head(old: GitState, now: GitState) -> Iterator[str]:
    """None of these touches a file."""
    if old.branch and old.branch != now.branch:
        yield f"symbolic-ref HEAD {shlex.quote(f'refs/heads/{old.branch}')}"
    if old.commit is None:
        yield "update-ref -d HEAD"
        return
    if old.branch is None and now.branch:
        yield "switch --detach"
    yield f"reset {old.commit[:_SHORT_COMMIT]}"


def _by_path(lines: Sequence[IndexLine]) -> dict[str, list[IndexLine]]:
    by_path: dict[str, list[IndexLine]] = {}
    for line in lines:
        by_path.setdefault(line.path, []).append(line)
    return by_path


def _as_committed(git: RepositoryAround, name: str) -> IndexLine | None:
    path = f"{git.root}/{name}"
    if git.repository is None or git.old.commit is None:
        return None
    file = dict(git_state.files_of(git.repository, git.old.commit, [path])).get(path)
    return IndexLine(name, file.mode, file.blob) if file else None
