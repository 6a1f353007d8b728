"""The git commands that delete or move a branch or a tag, and so let go of commits."""

from fence.facts import How, Loss, Tag, Tip
from fence.programs.git.context import Git
from fence.programs.git.revisions import revision_at
from fence.shell.holes import Hole, is_literal
from fence.stakes import commits
from fence.stakes.git import Repository
from fence.stakes.places import is_scratch_clone
from fence.stakes.preview import count
from fence.system.portable import os

_SHORT_ID_LENGTH = 10


def branch(git: Git) -> None:
    args, call = git.args, git.call
    forced = args.has("--force")
    if args.has("--show-current") and git.branch:
        call.print(call.holes.admit(git.branch) + "\n")
    elif args.has("--merged"):
        call.print_hole(Hole("$(git branch --merged)", plain=True))
    elif args.has("-D --delete"):
        if not args.has("--remotes"):
            _delete(git, args.operands, forced=forced or args.has("-D"))
    elif args.has("-M -C") or (forced and args.has("--move --copy")):
        if args.rest:
            move_branch(git, args.last, start=args.first)
        elif args.operands:
            move_branch(git, args.first, start="HEAD")
    elif forced and args.operands:
        move_branch(git, args.first, start=revision_at(args, 1))


def _delete(git: Git, words: list[str], *, forced: bool) -> None:
    """Unforced, git deletes only a branch that is merged."""
    repository = git.repository
    if forced:
        repository = git.needs_repository(How.BRANCH, "an unmerged branch")
    if repository is None:
        return
    refs = [f"refs/heads/{word}" for word in words if is_literal(word)]
    if forced and any(_may_be_any_branch(git, word) for word in words):
        refs += _other_branches(git, repository)
    for ref in dict.fromkeys(refs):
        if ref in repository.refs:
            _let_go(git, ref, going=refs, forced=forced)
        if forced:
            _report_new_commits(git, ref.removeprefix("refs/heads/"))
        git.note(ref)


def _may_be_any_branch(git: Git, word: str) -> bool:
    """Not so for a name that is spelled out, or that comes from a list such as `git branch --merged` prints."""
    if is_literal(word):
        return False
    holes = git.call.holes.within(word)
    return not holes or not all(hole.plain for hole in holes)


def _other_branches(git: Git, repository: Repository) -> list[str]:
    """Git never deletes the branch that is checked out."""
    branches = [ref for ref in repository.refs if ref.startswith("refs/heads/")]
    return [ref for ref in branches if ref.removeprefix("refs/heads/") != git.branch]


def _report_new_commits(git: Git, name: str) -> None:
    if git.is_noted(f"committed/{name}") and not _is_just_merged_or_pushed(git, name):
        summary = f"Drops the work that this command has just committed to {name}."
        git.discards(name, How.BRANCH, Loss(), Tag.ONLY_HERE, Tag.PRECIOUS, summary=summary)


def _is_just_merged_or_pushed(git: Git, name: str) -> bool:
    return git.is_noted(f"merged/{name}", surely=True) or git.is_noted(f"pushed/{name}", surely=True)


def move_branch(git: Git, name: str, start: str) -> None:
    """Points a branch at `start`, whatever it held before."""
    repository = git.repository
    if repository is None or not start or not is_literal(name + start):
        return
    ref = f"refs/heads/{name}"
    if ref in repository.refs and (replacement := repository.commit(start)):
        _let_go(git, ref, going=[ref], replacement=replacement)


def _let_go(git: Git, ref: str, *, going: list[str], replacement: str | None = None, forced: bool = True) -> None:
    """The ref is deleted, or moved to the commit `replacement`. `going` are all the refs that go with it."""
    repository = git.repository
    assert repository
    _, _, name = ref.split("/", maxsplit=2)
    tip = Tip(repository.root, ref, repository.refs[ref])

    lost = 0
    if forced and not _is_just_merged_or_pushed(git, name) and not is_scratch_clone(git.call.machine, repository):
        holders = _commits_that_stay(git, repository, going)
        if replacement:
            holders.append(replacement)
        lost = commits.unmerged(repository, tip.commit, holders, going)

    if lost:
        kind = "tag" if ref.startswith("refs/tags/") else "branch"
        summary = f"Drops {count(lost, 'commit')} of the {kind} {name} that no other branch or remote holds."
        git.discards(name, How.BRANCH, Loss(tips=(tip,)), Tag.ONLY_HERE, Tag.PRECIOUS, summary=summary)
    else:
        git.discards(name, How.BRANCH, Loss(tips=(tip,)), Tag.COMMITTED)


def _commits_that_stay(git: Git, repository: Repository, going: list[str]) -> list[str]:
    """What the refs point at that neither this command nor an earlier one on the line deletes."""
    return [commit for ref, commit in repository.refs.items() if ref not in going and not git.is_noted(ref)]


def drop_detached_head(git: Git, worktree: Repository) -> None:
    """A worktree's reflog goes with it, and nothing else may hold the commits that were made there."""
    head = worktree.commit("HEAD")
    repository = git.repository
    if head is None or repository is None:
        return
    lost = commits.unmerged(repository, head, holders=list(repository.refs.values()), going=[])
    if lost:
        name = os.path.basename(worktree.root)
        tip = Tip(repository.root, f"refs/heads/detached-{head[:_SHORT_ID_LENGTH]}", head)
        summary = f"Drops {count(lost, 'commit')} made in the worktree {name}, which no branch holds."
        git.discards(name, How.BRANCH, Loss(tips=(tip,)), Tag.ONLY_HERE, Tag.PRECIOUS, summary=summary)


def tag(git: Git) -> None:
    args = git.args
    if not args.has("--delete --force") or git.repository is None:
        return
    if args.has("--delete"):
        _let_go_of_tags(git, git.repository, args.operands, replacement=None)
        return
    replacement = git.repository.commit(revision_at(args, 1))
    if args.operands:
        _let_go_of_tags(git, git.repository, [args.first], replacement)


def _let_go_of_tags(git: Git, repository: Repository, names: list[str], replacement: str | None) -> None:
    refs = [f"refs/tags/{name}" for name in names]
    for ref in refs:
        if ref in repository.refs:
            _let_go(git, ref, going=refs, replacement=replacement)


def update_ref(git: Git) -> None:
    args = git.args
    ref, deletes = args.first, args.has("-d")
    if ref == "refs/stash" and deletes:
        git.call.run(["git", "stash", "clear"])
    elif ref == "HEAD" and deletes:
        _delete(git, [git.branch or ""], forced=True)
    elif ref.startswith("refs/heads/"):
        name = ref.removeprefix("refs/heads/")
        if deletes:
            _delete(git, [name], forced=True)
        elif args.rest:
            move_branch(git, name, start=args.second)
