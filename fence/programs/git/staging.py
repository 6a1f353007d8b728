"""The git commands that put work into the index or into a commit."""

from collections.abc import Iterator

from fence.facts import How, Send, Tag
from fence.programs.git import moving, recording
from fence.programs.git.context import WHOLE_TREE, Git, as_far_as_seen
from fence.programs.git.discarding import discard
from fence.programs.git.overwriting import Over, Overwrite
from fence.shell import files
from fence.shell.options import PLAIN
from fence.stakes import names
from fence.stakes.disk import Saved
from fence.stakes.paths import within
from fence.stakes.secrets import Secret

_ONLY_MARKS = "--assume-unchanged --no-assume-unchanged --skip-worktree --no-skip-worktree"
MOST_REMEMBERED = 100
"""How many of a line's adds, commits or stashes are kept in mind. The newest stay."""


def apply(git: Git) -> None:
    """`git diff | git apply --reverse` discards the changes that the diff shows."""
    args = git.args
    if not args.has("--reverse") or args.has("--check --cached --stat") or args.operands:
        return
    patch = git.call.holes.sole((git.call.input() or "").strip())
    if patch is None or not patch.reverts:
        return
    paths = [WHOLE_TREE]
    if patch.payload:
        paths = patch.payload.split("\0")
    discard(git, paths, PLAIN.parse([]), revision="HEAD", over=Over.BOTH, removes=True)


@as_far_as_seen
def _restage(git: Git, words: list[str]) -> None:
    """The index takes these files as they are on disk."""
    repository = git.repository
    if repository is None:
        return
    specs = git.pathspecs(words)
    if not specs or not moving.has_staged_changes(repository):
        return
    overwrite = Overwrite(git, repository)
    for change in overwrite.changes(specs):
        overwrite.replace(change, None, Over.INDEX)
        if change.is_staged:
            git.note(f"restaged/{change.path}")
    overwrite.report_staging()


def update_index(git: Git) -> None:
    args = git.args
    paths = args.operands
    if args.has("--stdin") or (args.has("--again") and not paths):
        paths = ["."]
    if args.has(_ONLY_MARKS) or not paths or git.repository is None:
        return
    if args.has("--force-remove"):
        moving.unstage(git, moving.NO_COMMIT, git.pathspecs(paths))
    else:
        _restage(git, paths)


def add(git: Git) -> None:
    args, call = git.args, git.call
    if args.has("--dry-run --patch --refresh") or git.is_unseen:
        return
    words = git.paths_of(args, args.operands)
    if not words and args.has("--all --update"):
        words = [WHOLE_TREE]
    _restage(git, words)
    if args.has("--intent-to-add --pathspec-from-file"):
        return

    added = saved(git, words, untracked=not args.has("--update"))
    for each in added:
        for secret in _secrets_added(git, each.path, forced=args.has("--force")):
            call.emit(Send, secret.name, How.TO_GIT, Tag.SECRET, summary=f"Adds {secret.name} to git.")
    staged = call.disk.staged + added
    call.disk = call.disk._replace(staged=staged[-MOST_REMEMBERED:])


def _secrets_added(git: Git, path: str, *, forced: bool) -> Iterator[Secret]:
    call = git.call
    # Without force git refuses an ignored file, and one that is tracked is in git already.
    for secret in call.holes.secrets(files.read(call, path, recursive=forced)):
        if forced or _is_untracked(git, secret.path):
            yield secret
    # A secret that the line has copied here under a harmless name.
    for copy, _ in call.disk.copies:
        if within(copy, path) and not names.nature(copy, call.machine.home):
            yield from call.holes.secrets(files.read(call, copy))


def _is_untracked(git: Git, path: str | None) -> bool:
    repository = git.repository
    if repository is None or not path or not within(path, repository.root):
        return False
    changes = repository.changes([repository.pathspec(path)], untracked=True)
    return any(change.is_untracked for change in changes)


def saved(git: Git, words: list[str], *, untracked: bool) -> tuple[Saved, ...]:
    """The record that the work at these paths has gone into the index, a commit or a stash."""
    records = []
    for word in words:
        if word == WHOLE_TREE:
            records.append(Saved(git.root or git.cwd, untracked, git.root))
        else:
            records.append(Saved(git.call.path(word), untracked, git.root))
    return tuple(records)


def commit(git: Git) -> None:
    args, call = git.args, git.call
    if args.has("--amend"):
        git.note("rewritten")
    if args.has("--dry-run"):
        return
    words = [WHOLE_TREE] if args.has("--all") else args.operands
    _restage(git, git.paths_of(args, words))
    added = saved(git, words, untracked=False)
    if not args.operands:
        added += call.disk.staged
    recording.check_commit(git, added, "\n".join(args.values("--message")), takes_the_index=not args.operands)
    call.if_failed = call.state  # A hook may refuse the commit.
    git.note(f"committed/{git.branch}")
    git.forget("reset to")
    if not args.operands:
        git.note("index committed")
    committed = call.disk.saved + call.disk.staged + saved(git, words, untracked=False)
    call.disk = call.disk._replace(saved=committed[-MOST_REMEMBERED:], staged=())
