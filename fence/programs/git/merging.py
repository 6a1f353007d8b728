"""The git commands that bring other commits in, and the aborts that back out of them."""

import re

from fence.programs.git import moving
from fence.programs.git.context import Git, as_far_as_seen
from fence.programs.git.revisions import revision_at, spelled_out
from fence.shell.arguments import Arguments, first_word
from fence.shell.holes import is_literal
from fence.stakes import trees
from fence.stakes.disk import real_text
from fence.stakes.git import Repository
from fence.stakes.survey import overlapping
from fence.system.portable import os

_BISECT_STEPS = ("start", "good", "bad", "old", "new", "skip", "next")
_COMMIT_TO_DO = re.compile(r"(?m)^(pick|revert|reword|edit|squash|fixup|[prsef]) (?:-[cC] )?([0-9a-f]{4,})")


def merge(git: Git) -> None:
    args = git.args
    if args.has("--abort"):
        if _is_under_way(git, "MERGE_HEAD"):
            moving.back_out(git)
        return
    if not args.has("--continue --quit"):
        _stash_first(git, args, "merge.autostash")
        for revision in args.operands or ["@{upstream}"]:
            _merge_in(git, spelled_out(revision))
    if not args.has("--no-commit"):
        git.call.if_failed = git.call.state
        for name in args.operands:
            git.note(f"merged/{name}")


def _is_under_way(git: Git, *marks: str) -> bool:
    """An abort with nothing to abort does nothing."""
    return git.repository is not None and git.repository.has_mark(*marks)


def _stash_first(git: Git, args: Arguments, setting: str) -> None:
    if args.has("--autostash") or (not args.has("--no-autostash") and git.is_set(setting)):
        moving.set_aside(git)
        moving.unstage(git, "HEAD")  # The files come back afterwards, but not the index.


@as_far_as_seen
def _merge_in(git: Git, revision: str) -> None:
    repository = git.repository
    if repository is None or not is_literal(revision):
        return
    theirs = trees.from_head(repository, revision)
    base = None
    if theirs:
        base = repository.line("merge-base", "--end-of-options", "HEAD", revision)
    if base and base != repository.commit("HEAD"):
        # A file that only this side has deleted stays deleted.
        changed_by_them = trees.between(repository, base, revision)
        theirs = {path: entry for path, entry in theirs.items() if path in changed_by_them}
        if theirs and _will_refuse(repository, theirs):
            moving.set_aside(git, even_if_clean=True)  # It tidies up with a stash and a hard reset.
    moving.write_over_ignored(git, repository, theirs)


def _will_refuse(repository: Repository, theirs: trees.Entries) -> bool:
    changes = repository.changes([], untracked=False, hidden=True)
    if any(change.path in theirs or change.is_staged for change in changes):
        return True
    if not any(change.hidden for change in changes):
        return False  # Then nothing would be lost by it.
    untracked = [change for change in repository.changes([], untracked=True) if change.is_untracked]
    return any(overlapping(untracked, list(theirs)))


def pull(git: Git) -> None:
    """The remote cannot be seen, so what was last fetched stands in for it."""
    args = git.args
    if args.has("--dry-run") or git.repository is None:
        return
    revisions = _pulled_revisions(git, remote=args.first, refspecs=args.rest)
    if _pull_rebases(git, args):
        _stash_first(git, args, "rebase.autostash")
        for revision in revisions:
            _rebase_onto(git, base=revision, upstream=revision, branch="HEAD")
    else:
        _stash_first(git, args, "merge.autostash")
        for revision in revisions:
            _merge_in(git, revision)


def _pulled_revisions(git: Git, remote: str, refspecs: list[str]) -> list[str]:
    if not refspecs:
        return [(git.branch or "") + "@{upstream}"]
    branches = []
    for refspec in refspecs:
        source, _, _ = refspec.lstrip("+").partition(":")
        branches.append(source)
    if remote == ".":
        return branches
    return [f"refs/remotes/{remote}/{branch}" for branch in branches]


def _pull_rebases(git: Git, args: Arguments) -> bool:
    if args.has("--no-rebase"):
        return False
    if args.has("--rebase"):
        return args.value("--rebase") != "false"
    return git.is_set("pull.rebase")


def rebase(git: Git) -> None:
    args = git.args
    git.note("rewritten")
    if args.has("--abort --skip --continue"):
        _step_of_a_rebase(git, args)
    elif not args.has("--quit --edit-todo --show-current-patch"):
        _stash_first(git, args, "rebase.autostash")
        upstream, branch = _upstream_and_branch(args)
        _rebase_onto(git, args.value("--onto") or upstream, upstream, branch)
    for command in args.values("--exec"):
        git.call.shell(command, via="git rebase --exec")


def _upstream_and_branch(args: Arguments) -> tuple[str, str]:
    if args.has("--root"):
        return moving.NO_COMMIT, revision_at(args, 0)
    if args.operands:
        return args.first, revision_at(args, 1)
    return "@{upstream}", "HEAD"


@as_far_as_seen
def _rebase_onto(git: Git, base: str, upstream: str, branch: str) -> None:
    """Git checks the new base out, and then writes what each replayed commit changed."""
    repository = git.repository
    if repository is None or not is_literal(base + upstream + branch):
        return
    replayed = [branch]
    if upstream != moving.NO_COMMIT:
        replayed.append(f"^{upstream}")
    written = trees.by_commits(repository, replayed, with_ancestors=True)
    for revision in (base, branch):
        if revision not in (moving.NO_COMMIT, "HEAD"):
            written |= trees.present(trees.from_head(repository, revision))
    moving.write_over_ignored(git, repository, written)


def _step_of_a_rebase(git: Git, args: Arguments) -> None:
    repository = git.repository
    if repository is None or not _is_under_way(git, "rebase-merge", "rebase-apply"):
        return
    if args.has("--abort"):
        original = _state(repository, "rebase-merge/orig-head") or _state(repository, "rebase-apply/orig-head")
        moving.force(git, original or "ORIG_HEAD")
        return
    if args.has("--skip"):
        moving.force(git, "HEAD")
    _remaining_steps(git, repository, "rebase-merge/git-rebase-todo")


def _state(repository: Repository, name: str) -> str:
    """What git has written down about the operation under way. Empty if there is no such file."""
    return (real_text(os.path.join(repository.git_dir, name)) or "").strip()


def _remaining_steps(git: Git, repository: Repository, todo: str) -> None:
    steps = _COMMIT_TO_DO.findall(_state(repository, todo))
    if not steps:
        return
    first_verb, _ = steps[0]
    _write_commits(git, repository, [commit for _, commit in steps], backwards=first_verb == "revert")


@as_far_as_seen
def _write_commits(git: Git, repository: Repository, revisions: list[str], *, backwards: bool) -> None:
    moving.write_over_ignored(git, repository, trees.by_commits(repository, revisions, backwards=backwards))


def cherry_pick(git: Git) -> None:
    _replay(git, backwards=False)


def revert(git: Git) -> None:
    _replay(git, backwards=True)


def _replay(git: Git, *, backwards: bool) -> None:
    args = git.args
    repository = git.repository
    if repository is None or args.has("--quit"):
        return
    if args.has("--abort --skip --continue"):
        _step_of_a_replay(git, repository, args)
        return
    revisions = [spelled_out(word) for word in args.operands if is_literal(word)]
    if revisions:
        _write_commits(git, repository, revisions, backwards=backwards)


def _step_of_a_replay(git: Git, repository: Repository, args: Arguments) -> None:
    if not _is_under_way(git, "CHERRY_PICK_HEAD", "REVERT_HEAD", "sequencer"):
        return
    if args.has("--abort"):
        moving.back_out(git, _state(repository, "sequencer/head") or "HEAD")
        return
    if args.has("--skip"):
        moving.back_out(git)
    _remaining_steps(git, repository, "sequencer/todo")


def am(git: Git) -> None:
    args = git.args
    if args.has("--abort --skip") and _is_under_way(git, "rebase-apply"):
        revision = "ORIG_HEAD" if args.has("--abort") else "HEAD"
        moving.back_out(git, revision, with_edits=True)


@as_far_as_seen
def bisect(git: Git) -> None:
    args = git.args
    repository = git.repository
    if repository is None or args.has("--no-checkout") or not is_literal("".join(args.operands)):
        return
    words = args.operands[: args.before_dashes]  # Paths follow `--`.
    verb, revisions = first_word(words), words[1:]
    if verb == "reset" and revisions:
        moving.switch(git, revisions[0])
    elif verb == "reset":
        moving.switch(git, _state(repository, "BISECT_START"))
    elif verb == "run":
        _step_of_a_bisect(git, repository, revisions=[])  # Its operands are a command.
    elif verb in _BISECT_STEPS:
        _step_of_a_bisect(git, repository, revisions)


def _step_of_a_bisect(git: Git, repository: Repository, revisions: list[str]) -> None:
    """Any commit between the good ones and the bad one may be checked out next."""
    marked = [commit for ref, commit in repository.refs.items() if ref.startswith("refs/bisect/")]
    ends = [*marked, "HEAD", *revisions]
    oldest = repository.line("merge-base", "--octopus", "--end-of-options", *ends)
    if oldest:
        written = trees.by_commits(repository, [*ends, f"^{oldest}"])
        moving.write_over_ignored(git, repository, trees.from_head(repository, oldest) | written)
