"""The git commands that put a commit's files into the work tree or the index."""

from contextlib import suppress

from fence.programs.git import branches, moving
from fence.programs.git.context import WHOLE_TREE, Git
from fence.programs.git.discarding import discard
from fence.programs.git.overwriting import Over
from fence.programs.git.revisions import spelled_out
from fence.shell.arguments import Arguments
from fence.shell.holes import as_written, is_known, is_literal
from fence.stakes.disk import Shape
from fence.stakes.git import Repository
from fence.system.budget import Unanswered
from fence.system.portable import os

_RESET_MODES = ("--soft", "--mixed", "--hard", "--merge", "--keep")


def reset(git: Git) -> None:
    args = git.args
    revision, paths = _revision_and_paths(git, args)
    if revision is not None and revision != "HEAD" and not paths:
        _note_reset(git, revision)
    revision = revision or "HEAD"
    mode = _reset_mode(args)
    if mode == "--hard":
        moving.force(git, revision, submodules=moving.recurses(git, args))
    elif mode == "--merge":
        moving.back_out(git, revision)
    elif mode == "--keep":
        moving.switch(git, revision, submodules=moving.recurses(git, args))
        moving.unstage(git, revision)
    elif mode == "--mixed" and git.repository and git.is_answered(args):
        moving.unstage(git, revision, git.pathspecs(paths))
    git.call.disk = git.call.disk._replace(staged=())


def _reset_mode(args: Arguments) -> str:
    """The last one given wins."""
    for flag, _ in reversed(args.flags):
        if flag in _RESET_MODES:
            return flag
    return "--mixed"


def _note_reset(git: Git, revision: str) -> None:
    git.note("rewritten")
    git.forget("index committed")
    git.call.disk = git.call.disk._replace(saved=())  # A commit made just before is left behind.
    git.note("reset to", revision)


def _revision_and_paths(git: Git, args: Arguments) -> tuple[str | None, list[str]]:
    paths_start = _where_paths_start(git, args)
    revision = None
    if paths_start > 0 and args.operands:
        revision = args.first
    return revision, git.paths_of(args, args.operands[paths_start:])


def _where_paths_start(git: Git, args: Arguments) -> int:
    """Without `--`, the first operand may be a revision or a path."""
    if args.before_dashes is not None:
        return args.before_dashes
    if _is_path(git, args.first) and not args.has("-b -B --orphan --detach"):
        return 0
    return 1


def _is_path(git: Git, word: str) -> bool:
    """`git checkout WORD` prefers a branch or a commit of that name."""
    if word in (".", "./") or word.startswith(WHOLE_TREE) or "*" in as_written(word):
        return True
    if not is_known(word):
        return any(hole.selection for hole in git.call.holes.within(word))
    repository = git.repository
    if repository is None or word in ("", "-", "HEAD"):
        return False
    if repository.commit(word):
        return False
    # A tracked file may have been deleted.
    return git.call.shape(word) is not Shape.MISSING or git.is_tracked(word)


def checkout(git: Git) -> None:
    args = git.args
    revision, paths = _revision_and_paths(git, args)
    if not git.is_answered(args):
        return
    if paths or args.has("--patch"):
        discard(
            git,
            paths or [WHOLE_TREE],
            args,
            revision=revision,
            over=Over.FILE if revision is None else Over.BOTH,
            removes=args.has("--no-overlay --patch"),
            submodules=moving.recurses(git, args),
        )
    else:
        _move_head(git, args, revision or "HEAD", created=args.value("-b -B --orphan"), overwritten=args.value("-B"))


def switch(git: Git) -> None:
    args = git.args
    start = args.first or "HEAD"
    if args.has("--orphan"):
        start = moving.NO_COMMIT
    created = args.value("--create --force-create --orphan")
    _move_head(git, args, start, created=created, overwritten=args.value("--force-create"))


def _move_head(git: Git, args: Arguments, start: str, *, created: str | None, overwritten: str | None) -> None:
    """`created` names a branch to make at `start`. It is `overwritten` too if it may replace one of that name."""
    revision = _checked_out_as(git, start)
    if args.has("--force --discard-changes"):
        moving.force(git, revision, submodules=moving.recurses(git, args))
    elif revision != "HEAD" and not args.has("--no-overwrite-ignore"):
        moving.switch(git, revision, submodules=moving.recurses(git, args))
    if overwritten:
        branches.move_branch(git, overwritten, revision)
    if created or start != "HEAD":
        git.forget("reset to")
        git.call.disk = git.call.disk._replace(branch=git.call.holes.show(created or start))


def _checked_out_as(git: Git, word: str) -> str:
    """A name that only a remote has stands for that remote's branch."""
    if word == "-":
        return spelled_out(word)
    repository = git.repository
    if repository is None or word in ("HEAD", moving.NO_COMMIT) or not is_literal(word):
        return word
    if os.path.isfile(os.path.join(repository.common_dir, "refs/heads", word)):
        return word
    with suppress(Unanswered):
        if repository.commit(word) is None:
            return _remote_branch(repository, word) or word
    return word


def _remote_branch(repository: Repository, name: str) -> str | None:
    for ref in repository.refs:
        if ref.startswith("refs/remotes/"):
            _remote, _, branch = ref.removeprefix("refs/remotes/").partition("/")
            if branch == name:
                return ref
    return None


def restore(git: Git) -> None:
    args = git.args
    paths = git.paths_of(args, args.operands)
    if not paths and args.has("--patch"):
        paths = [WHOLE_TREE]
    if not paths or not git.is_answered(args):
        return

    source = args.value("--source") or None
    if not args.has("--staged"):
        _restore_files(git, paths, args, source, Over.FILE)
    elif args.has("--worktree"):
        _restore_files(git, paths, args, source or "HEAD", Over.BOTH)
    elif git.repository and (specs := git.pathspecs(paths)):
        moving.unstage(git, source or "HEAD", specs)


def _restore_files(git: Git, paths: list[str], args: Arguments, revision: str | None, over: Over) -> None:
    removes = not args.has("--overlay")
    discard(git, paths, args, revision=revision, over=over, removes=removes, submodules=moving.recurses(git, args))


def checkout_index(git: Git) -> None:
    args = git.args
    if args.has("--force") and not args.has("--temp") and not args.value("--prefix"):
        paths = ["."] if args.has("--all --stdin") else args.operands
        discard(git, paths, args, revision=None, over=Over.FILE, removes=False)


def read_tree(git: Git) -> None:
    args = git.args
    if args.has("--dry-run --index-output --prefix") or git.call.variable("GIT_INDEX_FILE"):
        return
    revision = args.last or moving.NO_COMMIT
    if args.has("--reset") and args.has("-u"):
        moving.force(git, revision, submodules=moving.recurses(git, args))
    elif args.has("-u") and len(args.operands) == 2:
        moving.switch(git, revision)
    elif args.has("-u"):
        moving.back_out(git, revision)
    else:
        moving.unstage(git, revision)
