"""The git commands that erase or rewrite history."""

from fence.facts import How, Loss, Tag
from fence.programs.git.context import Git
from fence.stakes.places import is_scratch


def reflog(git: Git) -> None:
    args = git.args
    if args.has("--dry-run"):
        return
    sets_a_time = any(value != "never" for value in args.values("--expire --expire-unreachable"))
    if args.first in ("delete", "drop") or (args.first == "expire" and sets_a_time):
        _report(git, "Erases reflog entries, the way back to commits that were reset or rebased away.")


def gc(git: Git) -> None:
    if git.args.value("--prune") in ("now", "all"):
        _report_pruning(git)


def prune(git: Git) -> None:
    """Unlike `git gc`, it needs no flag to erase everything at once."""
    if not git.args.has("--dry-run"):
        _report_pruning(git)


def _report_pruning(git: Git) -> None:
    _report(git, "Erases unreachable objects at once, with any dropped stash or lost commit among them.")


def rewrite_all(git: Git) -> None:
    if not git.args.has("--analyze --dry-run --version"):
        _report(git, "Rewrites the repository's whole history.")


def _report(git: Git, summary: str) -> None:
    repository = git.needs_repository(How.HISTORY, "history")
    if repository is None:
        return
    machine = git.call.machine
    if repository.root == machine.workspace or not is_scratch(machine, repository.common_dir):
        git.discards("history", How.HISTORY, Loss(), Tag.ONLY_HERE, Tag.PRECIOUS, summary=summary)
