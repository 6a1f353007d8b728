"""git rm and git mv."""

from fence.facts import How
from fence.programs.git import moving, worktrees
from fence.programs.git.context import Git
from fence.programs.git.overwriting import Over, Overwrite
from fence.shell import deleting
from fence.shell.arguments import Arguments
from fence.stakes.disk import Shape
from fence.stakes.git import Change, Hidden, Repository
from fence.system.portable import os


def rm(git: Git) -> None:
    args = git.args
    if args.has("--dry-run"):
        return
    deletes_files = not args.has("--cached")
    discards_changes = deletes_files and args.has("--force")
    repository = git.repository
    if discards_changes:
        repository = git.needs_repository(How.CHANGES, "uncommitted changes")

    if repository and (specs := git.pathspecs(git.paths_of(args, args.operands))):
        overwrite = Overwrite(git, repository, named=args.operands)
        for change in overwrite.changes(specs):
            _remove_changed_file(overwrite, change, args)
        overwrite.report(always=discards_changes)
        if deletes_files:
            _remove_submodules(git, repository, specs, forced=args.has("--force"))
    if deletes_files:
        for word in args.operands:
            deleting.remove_committed(git.call, word)


def _remove_changed_file(overwrite: Overwrite, change: Change, args: Arguments) -> None:
    if change.hidden is Hidden.SKIP_WORKTREE and not args.has("--sparse"):
        return
    keeps_file = args.has("--cached")
    # Unforced, git refuses to lose a change, but only one that it looks at.
    is_overlooked = change.hidden or change.is_conflict or change.in_tree == "D"
    if args.has("--force") or is_overlooked:
        overwrite.replace(change, None, Over.INDEX if keeps_file else Over.BOTH)
    if keeps_file:
        overwrite.git.note_unstaged(change.path, None)


def _remove_submodules(git: Git, repository: Repository, specs: list[str], *, forced: bool) -> None:
    for module in moving.submodules_of(git, repository):
        if git.reaches(module.root, specs):
            worktrees.remove_checkout(git, module, forced=forced)


def mv(git: Git) -> None:
    args = git.args
    if args.has("--dry-run") or len(args.operands) < 2:
        return
    forced = args.has("--force")
    if forced and git.repository:
        # Whatever is staged under the new names is replaced.
        specs = git.pathspecs(_new_names(git, args.operands))
        if specs:
            moving.unstage(git, moving.NO_COMMIT, specs)
    git.note("moved")  # The new name is tracked, so a reset takes it too.
    git.call.run(["mv", "-f" if forced else "-n", "--", *args.operands])


def _new_names(git: Git, operands: list[str]) -> list[str]:
    *sources, destination = operands
    if git.call.shape(destination) is Shape.FOLDER:
        return [os.path.join(destination, os.path.basename(source)) for source in sources]
    return [destination]
