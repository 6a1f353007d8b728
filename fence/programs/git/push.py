"""git push. The remote cannot be seen, so its tracking refs stand in for it."""

from fence.facts import DiscardWork, How, Push, Tag
from fence.programs.git.context import Git
from fence.programs.options import Options
from fence.shell.holes import is_literal
from fence.stakes import commits
from fence.stakes.preview import count

PUSH = Options("-o --push-option --repo --receive-pack --exec", abbreviable="--mirror --delete")


def push(git: Git) -> None:
    args = PUSH.parse(git.words)
    if args.has("-n --dry-run"):
        return
    remote, *refspecs = args.operands or ["origin"]
    if args.has("--mirror --prune"):
        _report(git, remote, How.FORCE_PUSH, f"Makes {remote} match this repository, deleting whatever else it has.")
    for refspec in refspecs or ["refs/tags/*" if args.has("--tags") else "HEAD"]:
        source, has_colon, destination = refspec.lstrip("+").partition(":")
        destination = (destination if has_colon else source).removeprefix("refs/heads/")
        destination = git.branch or destination if destination in ("HEAD", "@") else destination
        git.call.emit(Push, f"{remote}/{destination}", branch=git.call.holes.show(destination))
        if args.has("-d --delete") or (has_colon and not source):
            _delete(git, remote, destination)
        elif args.has("-f --force") or refspec.startswith("+"):
            _force(git, remote, source, destination, leased=False)
        elif args.has("--force-with-lease"):
            _force(git, remote, source, destination, leased=True)
        elif is_literal(source):
            git.call.if_failed = git.call.if_failed or git.call.state
            git.note(f"pushed/{git.branch if source == 'HEAD' else source}")


def _report(git: Git, subject: str, how: How, summary: str) -> None:
    branch = git.call.holes.show(subject.partition("/")[2])
    git.call.emit(DiscardWork, subject, how, Tag.REMOTE, Tag.ONLY_HERE, summary=summary, branch=branch)


def _force(git: Git, remote: str, source: str, destination: str, *, leased: bool) -> None:
    repository = git.repository
    source = git.branch or source if source == "HEAD" else source
    name = f"{remote}/{destination}"
    if leased:
        default = commits.default_branch(repository, remote) if repository and is_literal(remote) else None
        if destination not in ([default] if default else ["main", "master"]):
            return
    tracking = repository.refs.get(f"refs/remotes/{name}") if repository else None
    new = repository.commit(source) if repository and tracking and is_literal(source) else None
    dropped = repository.count_commits([tracking], [new]) if repository and tracking and new else None
    if dropped:
        _report(git, name, How.FORCE_PUSH, f"Drops {count(dropped, 'commit')} from {name}.")
    elif git.is_noted("rewritten"):
        _report(git, name, How.FORCE_PUSH, f"Replaces {name} with rewritten history.")
    elif not leased or git.is_unseen:
        _report(git, name, How.FORCE_PUSH, f"Overwrites {name}, with whatever others have pushed to it.")


def _delete(git: Git, remote: str, branch: str) -> None:
    repository, name = git.repository, f"{remote}/{branch}"
    ref = f"refs/remotes/{name}"
    if branch in ("main", "master") or (
        repository and is_literal(remote) and branch == commits.default_branch(repository, remote)
    ):
        _report(git, name, How.REMOTE_BRANCH, f"Deletes {name}, the default branch.")
    elif not is_literal(branch) and not all(hole.plain for hole in git.call.holes.within(branch)):
        _report(git, name, How.REMOTE_BRANCH, f"Deletes {name}, which cannot be worked out.")
    elif repository and ref in repository.refs and not git.is_noted(f"merged/{branch}", surely=True):
        twins = [ref, f"refs/heads/{branch}"]
        holders = [commit for other, commit in repository.refs.items() if other not in (*twins, "refs/stash")]
        if lost := commits.unmerged(repository, repository.refs[ref], holders, twins):
            _report(git, name, How.REMOTE_BRANCH, f"Deletes {name}, with {count(lost, 'unmerged commit')}.")
