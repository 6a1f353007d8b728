"""Brings back what git held: a whole repository, branches, stashes and the index."""

from contextlib import suppress

from fence.errors import FenceError
from fence.stakes.git import Repository
from fence.stakes.machine import Machine
from fence.system.budget import Unanswered
from fence.system.portable import native, os
from fence.undo.checkpoints import git_state
from fence.undo.checkpoints.mirror import Mirror
from fence.undo.contents import Contents
from fence.undo.plan import Plan
from fence.undo.store import ID_LENGTH, STASH, SavedRepository, SavedTip, Staged

FAULTS = (OSError, Unanswered, FenceError)


def apply(plan: Plan, contents: Contents) -> None:
    for saved in plan.repositories:
        try:
            _rebuild(saved, contents)
        except FAULTS as error:
            plan.problems.append(f"the repository in {native(saved.root)} is not whole: {error}")
    for tip in reversed(plan.tips):
        try:
            _restore_tip(tip, contents)
        except FAULTS as error:
            plan.problems.append(f"{tip.ref} could not be set to {tip.commit} in {tip.repository}: {error}")
    for entry in plan.unstaged:
        try:
            _git(_repository_at(entry.repository, contents), "update-index", "--force-remove", "--", entry.path)
        except FAULTS as error:
            plan.problems.append(f"{native(entry.file)} could not be unstaged: {error}")
    for entry in plan.staged:
        try:
            _stage(entry, contents)
        except FAULTS as error:
            plan.problems.append(f"{native(entry.file)} could not be staged again: {error}")


def _rebuild(saved: SavedRepository, contents: Contents) -> None:
    """The other files of its git folder are back already."""
    Mirror.of(contents.store, saved.common_dir).give_back()
    repository = _repository_at(saved.root, contents)
    state = git_state.load(contents.store, saved.state)
    _git(repository, "read-tree", saved.commit or "--empty")
    if state and state.staged:
        lines = "".join(f"{line.mode} {line.blob} {line.stage}\t{line.path}\0" for line in state.staged)
        _git(repository, "update-index", "-z", "--index-info", stdin=os.fsencode(lines))
    # Until git has compared the files with the index, some commands take them all for edited.
    repository.text("update-index", "-q", "--ignore-submodules", "--refresh", reads_files=True)


def later_branches(plan: Plan, machine: Machine) -> list[SavedTip]:
    """Somebody may have committed to a repository that stands in the destroyed one's place. Those commits stay."""
    tips = []
    for saved in plan.repositories:
        repository = Repository.at(saved.root, machine.env, machine.budget.saving_ends)
        if repository is None:
            continue
        with suppress(Unanswered):
            for ref, commit in repository.refs.items():
                if ref.startswith("refs/heads/") and commit not in saved.tips_left:
                    tips.append(SavedTip(saved.root, f"{ref}-{commit[:ID_LENGTH]}", commit, ""))
    return tips


def restored_ref(tip: SavedTip, snapshot_id: str, repository: Repository | None) -> str:
    """The name under which a tip comes back. A branch that has been made or moved since stays as it is."""
    if repository is not None and tip.ref in repository.refs and tip.ref != STASH:
        return f"{tip.ref}-{snapshot_id}"
    return tip.ref


def _repository_at(folder: str, contents: Contents) -> Repository:
    repository = contents.machine.repository(folder)
    if repository is None or repository.root != folder:
        raise FenceError("the repository is gone")
    return repository


def _git(repository: Repository, *arguments: str, stdin: bytes = b"") -> str:
    answer = repository.output(*arguments, stdin=stdin)
    if answer is None:
        raise FenceError(f"git {arguments[0]} failed")
    return answer.decode().strip()


def _restore_tip(tip: SavedTip, contents: Contents) -> None:
    repository = _repository_at(tip.repository, contents)
    if tip.pack:
        # Git may still hold the commit, even if the saved copy is of no use.
        with suppress(*FAULTS):
            _git(repository, "unpack-objects", "-q", stdin=contents.stored(tip.pack))
    if repository.output("cat-file", "-e", tip.commit) is None:
        Mirror.of(contents.store, repository.common_dir).give_back()
    if tip.ref == STASH:
        _git(repository, "update-ref", "--create-reflog", "-m", tip.label or "restored", tip.ref, tip.commit)
    else:
        ref = restored_ref(tip, contents.snapshot.id, repository)
        # With an empty old value, git refuses to move a ref that exists.
        _git(repository, "update-ref", "-m", "fence undo", ref, tip.commit, "")


def _stage(entry: Staged, contents: Contents) -> None:
    repository = _repository_at(entry.repository, contents)
    blob = _git(repository, "hash-object", "-w", "--no-filters", "--stdin", stdin=contents.stored(entry.content))
    _git(repository, "update-index", "--add", "--replace", "--cacheinfo", entry.mode, blob, entry.path)
