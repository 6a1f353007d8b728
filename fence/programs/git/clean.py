"""git clean."""

import codecs

from fence.facts import DiscardWork, How, Stake, Tag
from fence.programs.git import ignoring
from fence.programs.git.context import Git
from fence.shell.arguments import Arguments
from fence.shell.holes import as_written, is_known
from fence.stakes import protection
from fence.stakes.git import Repository
from fence.stakes.paths import within
from fence.stakes.places import place
from fence.stakes.survey import Survey
from fence.system.portable import os

_WOULD_REMOVE = "Would remove "


def clean(git: Git) -> None:
    args = git.args
    is_unanswered = args.has("--interactive") and not git.call.frame.stdin
    if args.has("--dry-run") or is_unanswered:
        return
    repository = git.needs_repository(How.CLEAN, "untracked files")
    if repository is None:
        return
    specs = git.pathspecs(args.operands or ["."])
    if not specs or not os.path.isdir(git.cwd):
        return

    doomed = _rehearse(git, repository, args)
    if not args.has("-X"):
        doomed += _newly_untracked(git, repository, specs)
    if not args.has("-x -X"):
        doomed = [path for path in doomed if not git.is_just_added(path)]
    _report(git, repository, doomed, args.operands)


def _report(git: Git, repository: Repository, doomed: list[str], operands: list[str]) -> None:
    call = git.call
    named = {call.path(word, follow=False) for word in operands}
    survey = Survey(call.machine, call.disk).look(doomed, named=named.issuperset(doomed))
    tags = {place(call.machine, repository.root), *survey.tags}
    if any(protection.holds_hook(call.machine, call.disk, path) for path in survey.only_here):
        tags.add(Tag.HOOK_SETTINGS)
    call.emit(DiscardWork, "untracked files", How.CLEAN, stake=Stake(frozenset(tags), survey.loss), paths=doomed)


def _rehearse(git: Git, repository: Repository, args: Arguments) -> list[str]:
    """Git's own rehearsal knows every rule about folders, patterns and nested repositories."""
    flags = [flag for flag, _ in args.flags if flag in ("-d", "-x", "-X", "-f", "--force")]
    if not args.has("-x -X"):
        flags += [f"--exclude=!{pattern}" for pattern in ignoring.patterns_that_go(git, repository)]
    flags += [f"--exclude={as_written(pattern)}" for pattern in args.values("--exclude") if is_known(pattern)]
    specs = git.pathspecs(args.operands)
    rehearsal = repository.output("clean", "--dry-run", *flags, "--", *specs, folder=git.cwd) or b""
    doomed = []
    for line in os.fsdecode(rehearsal).split("\n"):
        if line.startswith(_WOULD_REMOVE):
            name = _unquoted(line.removeprefix(_WOULD_REMOVE))
            doomed.append(os.path.normpath(os.path.join(git.cwd, name)))
    return doomed


def _newly_untracked(git: Git, repository: Repository, specs: list[str]) -> list[str]:
    """Files with changes that an earlier command on the line has taken out of the index."""
    disk = git.call.disk
    if not (disk.entries or disk.staged or disk.saved):
        return []
    untracked = []
    for change in repository.changes(specs, untracked=False, hidden=True):
        # Staging a deletion uncovers a folder that has taken the file's place.
        is_deletion_staged = any(within(change.path, each.path) for each in (*disk.staged, *disk.saved))
        is_uncovered = change.in_tree == "D" and is_deletion_staged and os.path.isdir(change.path)
        if is_uncovered or git.has_left_the_index(change.path):
            untracked.append(change.path)
    return untracked


def _unquoted(name: str) -> str:
    """Git writes an unusual name as a C string."""
    if not name.startswith('"'):
        return name
    escaped = os.fsencode(name[1:-1])
    # This codec gives one character for each byte, and Latin-1 turns those back into the bytes.
    unescaped = codecs.decode(escaped, "unicode_escape").encode("latin-1")
    return os.fsdecode(unescaped)
