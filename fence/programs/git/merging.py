"""The git commands that bring other commits in, and the aborts that back out of them."""

import os
import re

from fence.programs.git import moving
from fence.programs.git.context import Git, as_far_as_seen
from fence.programs.git.options import GitOptions
from fence.programs.options import Arguments
from fence.shell.holes import is_literal
from fence.stakes import trees
from fence.stakes.disk import real_text
from fence.stakes.git import Repository
from fence.stakes.survey import overlapping

_STEPS = {"--abort", "--skip", "--continue", "--quit"}
_STRATEGY = {"--strategy", "--strategy-option", "--cleanup"}
_STRATEGY_ALIASES = {"-s": "--strategy", "-X": "--strategy-option"}
MERGE = GitOptions(
    flags={*_STEPS, "--autostash", "--commit"},
    values={*_STRATEGY, "--message", "--file", "--into-name"},
    attached={"-S"},
    aliases={**_STRATEGY_ALIASES, "-m": "--message", "-F": "--file"},
)
PULL = GitOptions(
    flags={"--autostash", "--dry-run", "--recurse-submodules"},
    values={*_STRATEGY, "--depth", "--deepen", "--upload-pack", "--refmap", "--server-option"},
    attached={"-S", "-j"},
    aliases={**_STRATEGY_ALIASES, "-r": "--rebase", "-o": "--server-option"},
)
REBASE = GitOptions(
    flags={*_STEPS, "--autostash", "--root", "--edit-todo", "--show-current-patch"},
    values={*_STRATEGY, "--exec", "--onto", "--whitespace", "--empty", "-C"},
    attached={"-S", "-r"},
    aliases={**_STRATEGY_ALIASES, "-x": "--exec"},
)
PICK = GitOptions(
    flags=_STEPS,
    values={*_STRATEGY, "--mainline"},
    attached={"-S"},
    aliases={"-X": "--strategy-option", "-m": "--mainline"},
)
AM = GitOptions(flags=_STEPS)
BISECT = GitOptions(flags={"--checkout"})
_BISECT_STEPS = ("start", "good", "bad", "old", "new", "skip", "next", "run")
_COMMIT_TO_DO = re.compile(r"(?m)^(pick|revert|reword|edit|squash|fixup|[prsef]) (?:-[cC] )?([0-9a-f]{4,})")


def merge(git: Git) -> None:
    args = MERGE.parse(git.words)
    if args.has("--abort"):
        if _is_under_way(git, "MERGE_HEAD"):
            moving.back_out(git)
        return
    if not args.has("--continue --quit"):
        _stash_first(git, args, "merge.autostash")
        for revision in args.operands or ["@{upstream}"]:
            _merge_in(git, "@{-1}" if revision == "-" else revision)
    if not args.has("--no-commit"):
        git.call.if_failed = git.call.state
        for name in args.operands:
            git.note(f"merged/{name}")


def _is_under_way(git: Git, *marks: str) -> bool:
    """An abort with nothing to abort does nothing."""
    repository = git.repository
    return repository is not None and any(os.path.exists(os.path.join(repository.git_dir, mark)) for mark in marks)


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
    base = repository.line("merge-base", "--end-of-options", "HEAD", revision) if theirs else None
    if base and base != repository.commit("HEAD"):
        # A file that only this side has deleted stays deleted.
        changed_by_them = trees.between(repository, base, revision)
        theirs = {path: entry for path, entry in theirs.items() if path in changed_by_them}
        if theirs and _will_refuse(repository, theirs):
            moving.set_aside(git, even_if_clean=True)  # It tidies up with a stash and a hard reset.
    moving.write_over_ignored(git, repository, theirs)


def _will_refuse(repository: Repository, theirs: trees.Entries) -> bool:
    changes = repository.changes([], untracked=False, hidden=True)
    if any(change.path in theirs or change.code[0] != " " for change in changes):
        return True
    if not any(change.hidden for change in changes):
        return False  # Then nothing would be lost by it.
    untracked = [change for change in repository.changes([], untracked=True) if change.code == "??"]
    return any(overlapping(untracked, list(theirs)))


def pull(git: Git) -> None:
    """The remote cannot be seen, so what was last fetched stands in for it."""
    args = PULL.parse(git.words)
    if args.has("--dry-run") or git.repository is None:
        return
    remote, *branches = args.operands or [""]
    if not branches:
        revisions = [f"{git.branch or ''}@{{upstream}}"]
    else:
        prefix = "" if remote == "." else f"refs/remotes/{remote}/"
        revisions = [prefix + branch.lstrip("+").partition(":")[0] for branch in branches]
    rebases = args.value("--rebase") != "false" if args.has("--rebase") else git.is_set("pull.rebase")
    rebases = rebases and not args.has("--no-rebase")
    _stash_first(git, args, "rebase.autostash" if rebases else "merge.autostash")
    for revision in revisions:
        if rebases:
            _rebase_onto(git, revision, revision, "HEAD")
        else:
            _merge_in(git, revision)


def rebase(git: Git) -> None:
    args = REBASE.parse(git.words)
    git.note("rewritten")
    if args.has("--abort --skip --continue"):
        _step_of_a_rebase(git, args)
    elif not args.has("--quit --edit-todo --show-current-patch"):
        _stash_first(git, args, "rebase.autostash")
        operands = ["", *args.operands] if args.has("--root") else args.operands or ["@{upstream}"]
        upstream, branch = operands[0], operands[1] if operands[1:] else "HEAD"
        _rebase_onto(git, args.value("--onto") or upstream, upstream, branch)
    for command in args.values("--exec"):
        git.call.shell(command, via="git rebase --exec")


@as_far_as_seen
def _rebase_onto(git: Git, base: str, upstream: str, branch: str) -> None:
    """Git checks the new base out, and then writes what each replayed commit changed."""
    repository = git.repository
    if repository is None or not is_literal(base + upstream + branch):
        return
    replayed = [branch, f"^{upstream}"] if upstream else [branch]
    written = trees.by_commits(repository, replayed, with_ancestors=True)
    for revision in {base, branch} - {"", "HEAD"}:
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
    return (real_text(os.path.join(repository.git_dir, name)) or "").strip()


def _remaining_steps(git: Git, repository: Repository, todo: str) -> None:
    steps = _COMMIT_TO_DO.findall(_state(repository, todo))
    if steps:
        _write_commits(git, repository, [commit for _, commit in steps], backwards=steps[0][0] == "revert")


@as_far_as_seen
def _write_commits(git: Git, repository: Repository, revisions: list[str], *, backwards: bool) -> None:
    moving.write_over_ignored(git, repository, trees.by_commits(repository, revisions, backwards=backwards))


def cherry_pick(git: Git) -> None:
    _replay(git, backwards=False)


def revert(git: Git) -> None:
    _replay(git, backwards=True)


def _replay(git: Git, *, backwards: bool) -> None:
    args, repository = PICK.parse(git.words), git.repository
    if repository is None or args.has("--quit"):
        return
    if not args.has("--abort --skip --continue"):
        revisions = ["@{-1}" if word == "-" else word for word in args.operands if is_literal(word)]
        if revisions:
            _write_commits(git, repository, revisions, backwards=backwards)
    elif _is_under_way(git, "CHERRY_PICK_HEAD", "REVERT_HEAD", "sequencer"):
        if args.has("--abort"):
            moving.back_out(git, _state(repository, "sequencer/head") or "HEAD")
            return
        if args.has("--skip"):
            moving.back_out(git)
        _remaining_steps(git, repository, "sequencer/todo")


def am(git: Git) -> None:
    args = AM.parse(git.words)
    if args.has("--abort --skip") and _is_under_way(git, "rebase-apply"):
        moving.back_out(git, "ORIG_HEAD" if args.has("--abort") else "HEAD", with_edits=True)


@as_far_as_seen
def bisect(git: Git) -> None:
    """Any commit between the good ones and the bad one may be checked out next."""
    args, repository = BISECT.parse(git.words), git.repository
    if repository is None or args.has("--no-checkout") or not is_literal("".join(args.operands)):
        return
    verb, *revisions = args.operands[: args.before_dashes] or [""]
    if verb == "reset":
        moving.switch(git, revisions[0] if revisions else _state(repository, "BISECT_START"))
    elif verb in _BISECT_STEPS:
        ends = [commit for ref, commit in repository.refs.items() if ref.startswith("refs/bisect/")]
        ends += ["HEAD", *(revisions if verb != "run" else ())]
        oldest = repository.line("merge-base", "--octopus", "--end-of-options", *ends)
        if oldest:
            written = trees.by_commits(repository, [*ends, f"^{oldest}"])
            moving.write_over_ignored(git, repository, trees.from_head(repository, oldest) | written)
