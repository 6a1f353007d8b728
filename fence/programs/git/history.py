"""The git commands that let go of commits."""

import os
import re

from fence.facts import How, Loss, Tag, Tip
from fence.programs.git.context import Git
from fence.programs.git.options import GitOptions
from fence.programs.options import PLAIN, Options
from fence.shell.holes import Hole, is_literal
from fence.stakes import commits
from fence.stakes.git import Repository
from fence.stakes.places import is_scratch
from fence.stakes.preview import count

BRANCH = GitOptions(
    flags={"--show-current"},
    values={"--set-upstream-to", "--sort", "--format", "--contains", "--points-at"},
    aliases={
        "-u": "--set-upstream-to",
        "-d": "--delete",
        "-f": "--force",
        "-m": "--move",
        "-c": "--copy",
        "-r": "--remotes",
    },
)
TAG = GitOptions(
    values={"--message", "--file", "-u"}, aliases={"-d": "--delete", "-f": "--force", "-m": "--message", "-F": "--file"}
)


def branch(git: Git) -> None:
    args, call = BRANCH.parse(git.words), git.call
    forced = args.has("--force")
    if args.has("--show-current") and git.branch:
        call.print(call.holes.admit(git.branch) + "\n")
    elif args.has("--merged"):
        call.print_hole(Hole("$(git branch --merged)", plain=True))
    elif args.has("-D --delete"):
        if not args.has("--remotes"):
            _delete(git, args.operands, forced=forced or args.has("-D"))
    elif args.has("-M -C") or (forced and args.has("--move --copy")):
        if args.operands:
            move_branch(git, args.operands[-1], args.first if args.operands[1:] else "HEAD")
    elif forced and args.operands:
        move_branch(git, args.first, (args.operands[1:] or ["HEAD"])[0])


def _delete(git: Git, words: list[str], *, forced: bool) -> None:
    repository = git.needs_repository(How.BRANCH, "an unmerged branch") if forced else git.repository
    if repository is None:
        return
    refs = [f"refs/heads/{word}" for word in words if is_literal(word)]
    for word in words:
        holes = git.call.holes.within(word)
        if forced and not is_literal(word) and not (holes and all(hole.plain for hole in holes)):
            # Any branch but the current one may be meant.
            refs += [ref for ref in repository.refs if ref.startswith("refs/heads/") and ref[11:] != git.branch]
    for ref in dict.fromkeys(refs):
        if ref in repository.refs:
            _let_go(git, ref, refs, None, checks=forced)
        name = ref.removeprefix("refs/heads/")
        is_kept = git.is_noted(f"merged/{name}", surely=True) or git.is_noted(f"pushed/{name}", surely=True)
        if forced and git.is_noted(f"committed/{name}") and not is_kept:
            summary = f"Drops the work that this command has just committed to {name}."
            git.discards(name, How.BRANCH, Loss(), Tag.ONLY_HERE, Tag.PRECIOUS, summary=summary)
        git.note(ref)


def move_branch(git: Git, name: str, start: str) -> None:
    repository, ref = git.repository, f"refs/heads/{name}"
    if (
        repository
        and start
        and is_literal(name + start)
        and ref in repository.refs
        and (new := repository.commit(start))
    ):
        _let_go(git, ref, [ref], new, checks=True)


def _let_go(git: Git, ref: str, going: list[str], replacement: str | None, *, checks: bool) -> None:
    repository, name = git.repository, ref.split("/", 2)[2]
    kind = "tag" if ref.startswith("refs/tags/") else "branch"
    assert repository
    tip = Tip(repository.root, ref, repository.refs[ref])
    holders = [c for other, c in repository.refs.items() if other not in going and not git.is_noted(other)]
    is_throwaway = is_scratch(git.call.machine, repository.root) and repository.root != git.call.machine.workspace
    is_merged_now = git.is_noted(f"merged/{name}", surely=True) or git.is_noted(f"pushed/{name}", surely=True)
    checks = checks and not is_merged_now and not (is_throwaway and repository.owns_history)
    lost = commits.unmerged(repository, tip.commit, [*holders, *filter(None, [replacement])], going) if checks else 0
    summary = f"Drops {count(lost, 'commit')} of the {kind} {name} that no other branch or remote holds."
    tags = (Tag.ONLY_HERE, Tag.PRECIOUS) if lost else (Tag.COMMITTED,)
    git.discards(name, How.BRANCH, Loss(tips=(tip,)), *tags, summary=summary if lost else "")


def drop_detached_head(git: Git, worktree: Repository) -> None:
    """A worktree's reflog goes with it, and nothing else may hold the commits that were made there."""
    head, name = worktree.commit("HEAD"), os.path.basename(worktree.root)
    if (
        head
        and git.repository
        and (lost := commits.unmerged(git.repository, head, list(git.repository.refs.values()), []))
    ):
        tip = Tip(git.repository.root, f"refs/heads/detached-{head[:10]}", head)
        summary = f"Drops {count(lost, 'commit')} made in the worktree {name}, which no branch holds."
        git.discards(name, How.BRANCH, Loss(tips=(tip,)), Tag.ONLY_HERE, Tag.PRECIOUS, summary=summary)


def tag(git: Git) -> None:
    args = TAG.parse(git.words)
    if not args.has("--delete --force") or git.repository is None:
        return
    refs = [f"refs/tags/{name}" for name in (args.operands if args.has("--delete") else args.operands[:1])]
    new = None if args.has("--delete") else git.repository.commit(args.operands[1] if args.operands[1:] else "HEAD")
    for ref in refs:
        if ref in git.repository.refs:
            _let_go(git, ref, refs, new, checks=True)


def update_ref(git: Git) -> None:
    args = Options("-m").parse(git.words)
    if args.first == "refs/stash" and args.has("-d"):
        git.call.run(["git", "stash", "clear"])
    elif args.first.startswith("refs/heads/") or args.first == "HEAD":
        name = git.branch or "" if args.first == "HEAD" else args.first.removeprefix("refs/heads/")
        if args.has("-d"):
            _delete(git, [name], forced=True)
        elif args.operands[1:] and args.first != "HEAD":
            move_branch(git, name, args.operands[1])


def _forgets(git: Git, summary: str) -> None:
    repository = git.needs_repository(How.HISTORY, "history")
    machine = git.call.machine
    if repository and (repository.root == machine.workspace or not is_scratch(machine, repository.common_dir)):
        git.discards("history", How.HISTORY, Loss(), Tag.ONLY_HERE, Tag.PRECIOUS, summary=summary)


def reflog(git: Git) -> None:
    args = Options("--expire --expire-unreachable").parse(git.words)
    is_soon = any(value != "never" for value in args.values("--expire --expire-unreachable"))
    if not args.has("-n --dry-run") and (args.first in ("delete", "drop") or (args.first == "expire" and is_soon)):
        _forgets(git, "Erases reflog entries, the way back to commits that were reset or rebased away.")


def gc(git: Git) -> None:
    args = PLAIN.parse(git.words)
    is_prune = git.call.invocation is not None and "prune" in git.call.invocation.words
    if (is_prune and not args.has("-n --dry-run")) or re.fullmatch("now|all", args.value("--prune") or ""):
        _forgets(git, "Erases unreachable objects at once, with any dropped stash or lost commit among them.")


def rewrite_all(git: Git) -> None:
    if not PLAIN.parse(git.words).has("--analyze --dry-run --version"):
        _forgets(git, "Rewrites the repository's whole history.")
