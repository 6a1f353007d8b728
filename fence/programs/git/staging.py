"""The git commands that put work into the index or into a commit."""

from collections.abc import Iterator

from fence.facts import How, Send, Tag
from fence.programs.git import checkout, moving
from fence.programs.git.context import Git, as_far_as_seen
from fence.programs.git.options import GitOptions
from fence.programs.git.overwriting import Over, Overwrite
from fence.programs.options import Arguments
from fence.shell import files
from fence.stakes import names
from fence.stakes.disk import Saved
from fence.stakes.git import Repository
from fence.stakes.paths import within
from fence.stakes.secrets import Secret

ADD = GitOptions(
    flags={"--refresh", "--ignore-removal"},
    values={"--chmod", "--pathspec-from-file"},
    aliases={
        "-n": "--dry-run",
        "-p": "--patch",
        "-N": "--intent-to-add",
        "-A": "--all",
        "-u": "--update",
        "-f": "--force",
    },
)
COMMIT = GitOptions(
    flags={"--amend", "--dry-run"},
    values={
        "--message",
        "--file",
        "-C",
        "-c",
        "-t",
        "--author",
        "--date",
        "--trailer",
        "--fixup",
        "--squash",
        "--cleanup",
        "--pathspec-from-file",
    },
    attached={"-S", "-u"},
    aliases={"-m": "--message", "-F": "--file", "-a": "--all"},
)
UPDATE_INDEX = GitOptions(
    flags={"--force-remove", "--again", "--stdin"},
    values={"--chmod", "--cacheinfo", "--index-version"},
    aliases={"-g": "--again"},
)
APPLY = GitOptions(flags={"--check", "--cached", "--stat"}, aliases={"-R": "--reverse"})
_ONLY_MARKS = "--assume-unchanged --no-assume-unchanged --skip-worktree --no-skip-worktree"


def apply(git: Git) -> None:
    args = APPLY.parse(git.words)
    if args.has("--reverse") and not args.has("--check --cached --stat") and not args.operands:
        hole = git.call.holes.sole((git.call.input() or "").strip())
        if hole and hole.reverts:
            paths = hole.payload.split("\0") if hole.payload else [":/"]
            checkout.discard(git, paths, Arguments(), revision="HEAD", over=Over.BOTH, removes=True)


@as_far_as_seen
def _restage(git: Git, words: list[str]) -> None:
    """The index takes these files as they are on disk."""
    repository = git.repository
    if repository is None or not (specs := git.pathspecs(words)) or not moving.has_staged_changes(repository):
        return
    overwrite = Overwrite(git, repository)
    for change in overwrite.changes(specs):
        overwrite.replace(change, None, Over.INDEX)
        if change.is_staged:
            git.note(f"restaged/{change.path}")
    overwrite.report_staging()


def update_index(git: Git) -> None:
    args = UPDATE_INDEX.parse(git.words)
    paths = ["."] if args.has("--stdin") or (args.has("--again") and not args.operands) else args.operands
    if args.has(_ONLY_MARKS) or not paths or git.repository is None:
        return
    if args.has("--force-remove"):
        moving.unstage(git, moving.NO_COMMIT, git.pathspecs(paths))
    else:
        _restage(git, paths)


def add(git: Git) -> None:
    args, call = ADD.parse(git.words), git.call
    if args.has("--dry-run --patch --refresh") or git.is_unseen:
        return
    paths = git.paths_of(args, args.operands) or ([":/"] if args.has("--all --update") else [])
    _restage(git, paths)
    if args.has("--intent-to-add --pathspec-from-file"):
        return
    for path in (each.path for each in saved(git, paths, untracked=True)):
        for secret in _secrets_added(git, path, forced=args.has("--force")):
            call.emit(Send, secret.name, How.TO_GIT, Tag.SECRET, summary=f"Adds {secret.name} to git.")
    call.disk = call.disk._replace(
        staged=(*call.disk.staged, *saved(git, paths, untracked=not args.has("--update")))[-100:]
    )


def _secrets_added(git: Git, path: str, *, forced: bool) -> Iterator[Secret]:
    call = git.call
    # Without force git refuses an ignored file, and one that is tracked is in git already.
    for secret in call.holes.secrets(files.read(call, path, recursive=forced)):
        if forced or (git.repository and secret.path and _is_new(git.repository, secret.path)):
            yield secret
    for copy, _ in call.disk.copies:
        if within(copy, path) and not names.nature(copy, call.machine.home):
            yield from call.holes.secrets(files.read(call, copy))


def _is_new(repository: Repository, path: str) -> bool:
    is_inside = within(path, repository.root)
    return is_inside and any(c.code == "??" for c in repository.changes([repository.pathspec(path)], untracked=True))


def saved(git: Git, words: list[str], *, untracked: bool) -> tuple[Saved, ...]:
    root = git.repository.root if git.repository else None
    paths = [(root or git.cwd) if word == ":/" else git.call.path(word) for word in words]
    return tuple(Saved(path, untracked, root) for path in paths)


def commit(git: Git) -> None:
    args, call = COMMIT.parse(git.words), git.call
    if args.has("--amend"):
        git.note("rewritten")
    if args.has("--dry-run"):
        return
    words = [":/"] if args.has("--all") else args.operands
    _restage(git, git.paths_of(args, words))
    call.if_failed = call.state  # A hook may refuse the commit.
    git.note(f"committed/{git.branch}")
    git.forget("reset to")
    if not args.operands:
        git.note("index committed")
    named = saved(git, words, untracked=False)
    call.disk = call.disk._replace(saved=(*call.disk.saved, *call.disk.staged, *named)[-100:], staged=())
