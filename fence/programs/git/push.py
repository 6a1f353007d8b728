"""git push. The remote cannot be seen, so its tracking refs stand in for it."""

from fence.facts import DiscardWork, How, Push, Tag
from fence.programs.git import recording
from fence.programs.git.context import Git
from fence.shell.arguments import Arguments
from fence.shell.holes import is_literal
from fence.stakes import commits
from fence.stakes.preview import count

_USUAL_DEFAULTS = ("main", "master")


def push(git: Git) -> None:
    args = git.args
    if args.has("--dry-run"):
        return
    remote = args.first if args.operands else "origin"
    if args.has("--mirror --prune"):
        _report(git, remote, How.FORCE_PUSH, f"Makes {remote} match this repository, deleting whatever else it has.")
    for refspec in _refspecs(args):
        _push_refspec(git, args, remote, refspec)


def _refspecs(args: Arguments) -> list[str]:
    if args.rest:
        return args.rest
    if args.has("--tags"):
        return ["refs/tags/*"]
    return ["HEAD"]


def _push_refspec(git: Git, args: Arguments, remote: str, refspec: str) -> None:
    source, has_colon, destination = refspec.lstrip("+").partition(":")
    if not has_colon:
        destination = source
    destination = destination.removeprefix("refs/heads/")
    if destination in ("HEAD", "@") and git.branch:
        destination = git.branch

    git.call.emit(Push, f"{remote}/{destination}", branch=git.call.holes.show(destination))
    deletes = args.has("--delete") or (has_colon and not source)
    if not deletes and is_literal(source):
        recording.check_push(git, source)
    if deletes:
        _delete(git, remote, destination)
    elif args.has("--force") or refspec.startswith("+"):
        _force(git, remote, source, destination, leased=False)
    elif args.has("--force-with-lease"):
        if _is_main_line(git, remote, destination):
            _force(git, remote, source, destination, leased=True)
    elif is_literal(source):
        git.call.if_failed = git.call.if_failed or git.call.state
        pushed = git.branch if source in ("HEAD", "@") else source
        git.note(f"pushed/{pushed}")


def _report(git: Git, subject: str, how: How, summary: str) -> None:
    _remote, _, branch = subject.partition("/")
    branch = git.call.holes.show(branch)
    git.call.emit(DiscardWork, subject, how, Tag.REMOTE, Tag.ONLY_HERE, summary=summary, branch=branch)


def _default_branch(git: Git, remote: str) -> str | None:
    if git.repository is None or not is_literal(remote):
        return None
    return commits.default_branch(git.repository, remote)


def _is_main_line(git: Git, remote: str, branch: str) -> bool:
    if default := _default_branch(git, remote):
        return branch == default
    return branch in _USUAL_DEFAULTS


def _force(git: Git, remote: str, source: str, destination: str, *, leased: bool) -> None:
    name = f"{remote}/{destination}"
    dropped = _count_dropped(git, source, f"refs/remotes/{name}")
    if dropped:
        _report(git, name, How.FORCE_PUSH, f"Drops {count(dropped, 'commit')} from {name}.")
    elif git.is_noted("rewritten"):
        _report(git, name, How.FORCE_PUSH, f"Replaces {name} with rewritten history.")
    elif not leased or git.is_unseen:
        _report(git, name, How.FORCE_PUSH, f"Overwrites {name}, with whatever others have pushed to it.")


def _count_dropped(git: Git, source: str, tracking_ref: str) -> int:
    """How many of the remote branch's commits `source` lacks. 0 if that cannot be told."""
    repository = git.repository
    if repository is None:
        return 0
    if source == "HEAD" and git.branch:
        source = git.branch
    old = repository.refs.get(tracking_ref)
    if not old or not is_literal(source):
        return 0
    new = repository.commit(source)
    if new is None:
        return 0
    return repository.count_commits([old], without=[new])


def _delete(git: Git, remote: str, branch: str) -> None:
    name = f"{remote}/{branch}"
    if branch in _USUAL_DEFAULTS or branch == _default_branch(git, remote):
        _report(git, name, How.REMOTE_BRANCH, f"Deletes {name}, the default branch.")
    elif not is_literal(branch) and not all(hole.plain for hole in git.call.holes.within(branch)):
        _report(git, name, How.REMOTE_BRANCH, f"Deletes {name}, which cannot be worked out.")
    elif lost := _count_unmerged(git, remote, branch):
        _report(git, name, How.REMOTE_BRANCH, f"Deletes {name}, with {count(lost, 'unmerged commit')}.")


def _count_unmerged(git: Git, remote: str, branch: str) -> int:
    """Neither the local branch of the same name nor a stash counts as another home for the commits."""
    repository = git.repository
    ref = f"refs/remotes/{remote}/{branch}"
    if repository is None or ref not in repository.refs or git.is_noted(f"merged/{branch}", surely=True):
        return 0
    twins = [ref, f"refs/heads/{branch}"]
    holders = [commit for other, commit in repository.refs.items() if other not in (*twins, "refs/stash")]
    return commits.unmerged(repository, repository.refs[ref], holders, going=twins)
