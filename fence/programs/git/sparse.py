"""git sparse-checkout. Git removes a folder that leaves the cone, and with it the ignored files in it."""

from fence.programs.git.context import Git, as_far_as_seen
from fence.programs.git.overwriting import Over, Overwrite
from fence.stakes.git import Repository
from fence.stakes.paths import downwards, within
from fence.system.portable import os


@as_far_as_seen
def sparse_checkout(git: Git) -> None:
    args = git.args
    repository = git.repository
    if repository is None or args.first not in ("set", "init") or args.has("--no-cone"):
        return
    words = args.rest
    if args.has("--stdin"):
        words = (git.call.input() or "").splitlines()
    cone = [git.call.path(word) for word in words]

    overwrite = Overwrite(git, repository)
    for change in repository.changes([], untracked=True, hidden=True):
        folder = _leaving_the_cone(repository, change.path, cone)
        if folder is None:
            continue
        if change.hidden:
            overwrite.replace(change, None, Over.FILE)
        elif change.is_ignored and _holds_tracked_files(repository, folder):
            overwrite.remove_untracked(change.path)
    overwrite.report()


def _leaving_the_cone(repository: Repository, path: str, cone: list[str]) -> str | None:
    """The outermost folder above the path that is neither kept nor leads to one that is."""
    for folder in downwards(repository.root, os.path.dirname(path)):
        if not any(within(folder, kept) or within(kept, folder) for kept in cone):
            return folder
    return None


def _holds_tracked_files(repository: Repository, folder: str) -> bool:
    return bool(repository.text("ls-files", "--", repository.pathspec(folder)))
