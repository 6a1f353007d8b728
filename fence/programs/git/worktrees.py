"""git worktree and git submodule, which can remove a whole checkout."""

import filecmp
import re
from collections.abc import Iterator

from fence.facts import DiscardWork, How, Pick, Stake
from fence.programs.git import branches, moving
from fence.programs.git.context import Git
from fence.programs.git.overwriting import Over, Overwrite
from fence.programs.git.revisions import revision_at
from fence.shell import deleting, files
from fence.shell.arguments import Arguments
from fence.stakes.disk import Shape
from fence.stakes.git import Repository
from fence.stakes.paths import rebased, within
from fence.stakes.places import place
from fence.stakes.survey import Survey
from fence.system.portable import native, os

# Editors and set-up scripts write these into every checkout.
_WRITTEN_BY_TOOLS = re.compile(r"/(?:\.idea|\.vscode|\.husky/_)/|/_version\.py$")


def submodule(git: Git) -> None:
    verb, args = git.args.last, git.args.sub
    repository = git.repository
    if repository is None or args is None:
        return
    if verb == "foreach":
        _run_in_submodules(git, repository, args)
    elif verb == "deinit":
        _deinit_submodules(git, repository, args)
    elif verb == "update":
        _update_submodules(git, repository, args)


def _run_in_submodules(git: Git, repository: Repository, args: Arguments) -> None:
    for module in moving.submodules_of(git, repository):
        git.call.shell(" ".join(args.operands), cwd=module.root, via="git submodule foreach")


def _deinit_submodules(git: Git, repository: Repository, args: Arguments) -> None:
    if args.operands or args.has("--all"):
        for module in _chosen_submodules(git, repository, args.operands):
            remove_checkout(git, module, forced=args.has("--force"))


def _update_submodules(git: Git, repository: Repository, args: Arguments) -> None:
    for module in _chosen_submodules(git, repository, args.operands):
        commit = moving.commit_of_submodule(repository, module, moving.THE_INDEX) or "HEAD"
        if args.has("--force") and not args.has("--merge --rebase"):
            moving.force_in(git, module, commit, submodules=args.has("--recursive"))
        else:
            moving.switch_in(git, module, commit, submodules=args.has("--recursive"))


def _chosen_submodules(git: Git, repository: Repository, paths: list[str]) -> Iterator[Repository]:
    """All of them, if no path is given."""
    for module in moving.submodules_of(git, repository):
        if not paths or git.reaches(module.root, git.pathspecs(paths)):
            yield module


def worktree(git: Git) -> None:
    args = git.args
    if len(args.operands) < 2:
        return
    if args.first == "add":
        _add_worktree(git, args.second, args)
    elif args.first == "remove":
        _remove_worktree(git, args.second, forced=args.has("--force"))


def _add_worktree(git: Git, word: str, args: Arguments) -> None:
    if branch := args.value("-B"):
        branches.move_branch(git, branch, start=revision_at(args, 2))
    if git.call.shape(word) is Shape.MISSING:
        files.make_folder(git.call, os.path.join(word, ".git"))


def _remove_worktree(git: Git, word: str, *, forced: bool) -> None:
    call = git.call
    if call.shape(word) is None:
        if forced:
            deleting.delete(call, word, recursive=True)
        return
    if git.repository is None:
        return
    for root in git.repository.linked_worktrees:
        tree = call.machine.repository(root)
        # Git also finds a worktree by the last parts of its path.
        is_meant = root == call.path(word) or root.endswith("/" + word)
        if is_meant and tree and tree.root == root:
            remove_checkout(git, tree, forced=forced)


def remove_checkout(git: Git, tree: Repository, *, forced: bool) -> None:
    """A worktree or a submodule goes whole. Unforced, git refuses only for the changes that it can see."""
    call = git.call
    if tree.is_linked_worktree and tree.branch is None:
        branches.drop_detached_head(git, tree)
    changes = tree.changes([], untracked=True, hidden=True)
    unseen = [change.path for change in changes if change.is_ignored or change.hidden]
    at_stake = [tree.root] if forced else unseen
    survey = Survey(call.machine, call.disk, _has_no_other_copy(tree)).look(at_stake, named=False)
    # All of it is saved, so that undo gives back a checkout that works.
    loss = survey.loss._replace(roots=(tree.root,), pick=None)
    if not (forced or loss.only_here or loss.is_partial):
        return

    stake = Stake(frozenset({place(call.machine, tree.root), *survey.tags}), loss)
    # An exception for these few files must not cover a forced removal of everything.
    paths = loss.only_here
    if forced or not paths:
        paths = (tree.root,)
    call.emit(DiscardWork, call.describe(tree.root), How.WORKTREE, stake=stake, paths=paths)
    if forced and tree.is_linked_worktree:
        _drop_index(git, tree, already_reported=loss.only_here)


def _drop_index(git: Git, tree: Repository, already_reported: tuple[str, ...]) -> None:
    """A worktree's index goes with it."""
    overwrite = Overwrite(git, tree)
    for change in overwrite.changes():
        if change.path not in already_reported:
            overwrite.replace(change, None, Over.BOTH)
    overwrite.report()


def _has_no_other_copy(tree: Repository) -> Pick:
    def pick(path: str, _is_folder: bool) -> bool:
        if within(path, os.path.join(tree.root, ".git")):
            return False  # Git keeps a submodule's history.
        if os.path.islink(path) or _WRITTEN_BY_TOOLS.search(path):
            return False
        return not _is_copy_from_main_tree(tree, path)

    return pick


def _is_copy_from_main_tree(tree: Repository, path: str) -> bool:
    """People copy `.env` and the like into each worktree, and the original stays."""
    if not tree.is_linked_worktree:
        return False
    original = rebased(path, tree.root, os.path.dirname(tree.common_dir))
    return (
        os.path.isfile(path) and os.path.isfile(original) and filecmp.cmp(native(path), native(original), shallow=False)
    )
