"""git stash: it saves work, and dropping one may lose it."""

import re

from fence import agents
from fence.facts import How, Loss, Tag, Tip
from fence.programs.git import moving, staging
from fence.programs.git.context import WHOLE_TREE, Git, as_far_as_seen
from fence.shell.arguments import Arguments
from fence.shell.holes import as_written
from fence.stakes import names, protection, stashes, trees
from fence.stakes.disk import Saved
from fence.stakes.git import Repository
from fence.stakes.paths import name_of, within
from fence.stakes.preview import some

_VERBS = ("push", "save", "pop", "apply", "drop", "clear", "list", "show", "branch", "create", "store")
_ENTRY_NUMBER = re.compile(r"(?:stash@\{)?(\d{1,6})\}?")
_MOST_ENTRIES_COMPARED = 10


def stash(git: Git) -> None:
    args = git.args
    if args.first in ("push", "save") or args.first not in _VERBS:
        _push(git, args)
    elif args.first in ("pop", "apply"):
        _take_out(git, args, _number_of(args.rest))
    elif args.first == "branch":
        _take_out(git, args, _number_of(args.operands[2:]))  # The entry follows the branch's name.
    elif args.first == "drop":
        _drop(git, _number_of(args.rest))
    elif args.first == "clear":
        _drop(git, None)


def _number_of(words: list[str]) -> int | None:
    """The number of the entry that the first word names, 0 being the newest. None if it cannot be worked out."""
    if not words:
        return 0
    found = _ENTRY_NUMBER.fullmatch(as_written(words[0]))
    if not found:
        return None
    return int(found[1])


def _push(git: Git, args: Arguments) -> None:
    if args.has("--patch --staged"):
        return
    paths = _paths_to_stash(git, args)
    takes_untracked = args.has("--include-untracked --all")
    takes_ignored = args.has("--all")
    if paths == [WHOLE_TREE]:
        moving.set_aside(git, untracked=takes_untracked, ignored=takes_ignored)
    entry = staging.saved(git, paths, untracked=takes_untracked)
    _report_stashed_hooks(git, entry, takes_ignored=takes_ignored)
    stashed = (*git.call.disk.stashed, entry)
    keeps_index = args.has("--keep-index")
    git.call.disk = git.call.disk._replace(
        stashed=stashed[-staging.MOST_REMEMBERED :], index_outlasts_stash=keeps_index
    )


def _paths_to_stash(git: Git, args: Arguments) -> list[str]:
    if args.first == "save":
        return [WHOLE_TREE]  # Its operands are a message.
    operands = args.rest if args.first == "push" else args.operands
    return git.paths_of(args, operands) or [WHOLE_TREE]


def _take_out(git: Git, args: Arguments, index: int | None) -> None:
    """`git stash pop`, `apply` and `branch`."""
    if index is None:
        return
    call, verb = git.call, args.first
    # The entries that this line has made lie on top of those that the repository has today.
    own = call.disk.stashed
    if git.repository and index >= len(own):
        _bring_back(git, git.repository, _entry_name(index - len(own)), verb, with_index=args.has("--index"))
    call.if_failed = call.state
    if verb == "pop" and own and index == 0:
        call.disk = call.disk._replace(stashed=own[:-1])
        if not (args.has("--index") or call.disk.index_outlasts_stash):
            moving.unstage(git, "HEAD")
    elif verb == "apply":
        call.disk = call.disk._replace(saved=(*call.disk.saved, _applied(git, index)))


def _entry_name(index: int) -> str:
    return "stash@{" + str(index) + "}"


@as_far_as_seen
def _bring_back(git: Git, repository: Repository, entry: str, verb: str, *, with_index: bool) -> None:
    if verb == "branch":
        moving.switch(git, f"{entry}^")
    moving.write_over_ignored(git, repository, trees.between(repository, f"{entry}^", entry))
    if (with_index or verb == "branch") and trees.between(repository, f"{entry}^", f"{entry}^2"):
        moving.unstage(git, "HEAD")  # Git clears the index before it brings the stashed one back.
    if verb == "pop" and not with_index:
        _report_dropped_index(git, repository, entry)


def _report_dropped_index(git: Git, repository: Repository, entry: str) -> None:
    """Without `--index`, a pop brings back only the files, and drops what was staged."""
    if paths := stashes.only_in_its_index(repository, entry):
        tip = Tip(repository.root, "refs/stash", repository.commit(entry) or "", "restored")
        summary = f"Drops the stashed staged version of {some([git.call.describe(path) for path in paths])}."
        git.discards("the stash", How.STAGED, Loss(tips=(tip,)), Tag.ONLY_HERE, summary=summary)


def _report_stashed_hooks(git: Git, entry: tuple[Saved, ...], *, takes_ignored: bool) -> None:
    call, repository = git.call, git.repository
    if repository is None:
        return
    for path in agents.settings_files(repository.root, call.machine.env):
        is_reached = any(saved.untracked and within(path, saved.path) for saved in entry)
        if not is_reached or not protection.holds_hook(call.machine, call.disk, path):
            continue
        changes = repository.changes([repository.pathspec(path)], untracked=True)
        if any(change.is_untracked or (takes_ignored and change.is_ignored) for change in changes):
            summary = f"Stashes {call.describe(path)}, which holds Fence's hook."
            git.discards(call.describe(path), How.STASH, Loss(), Tag.HOOK_SETTINGS, summary=summary)


def _applied(git: Git, index: int) -> Saved:
    """The record that this entry has been applied, so that dropping it loses nothing."""
    return Saved(f"{git.cwd}/{_entry_name(index)}")


def _drop(git: Git, index: int | None) -> None:
    """`index` is None for all of them, or for one that cannot be worked out."""
    repository = git.needs_repository(How.STASH, "stashed work")
    if repository is None:
        return
    if index is None:
        _drop_all(git, repository)
    else:
        _drop_one(git, repository, index)


def _drop_all(git: Git, repository: Repository) -> None:
    own = git.call.disk.stashed
    git.call.disk = git.call.disk._replace(stashed=())
    if held := [path for entry in _held_by_own_entries(repository, own) for path in entry]:
        _report_own_entry(git, held)
    _report_entries(git, repository, _entries(repository), is_applied=False)


def _drop_one(git: Git, repository: Repository, index: int) -> None:
    call = git.call
    own = call.disk.stashed
    if index == 0:
        call.disk = call.disk._replace(stashed=own[:-1])
    is_applied = _applied(git, index) in call.disk.saved

    # On a clean tree `git stash` makes no entry, and the drop then hits an older one.
    own_entries = _held_by_own_entries(repository, own)
    if index < len(own_entries):
        if not is_applied:
            _report_own_entry(git, own_entries[index])
        return
    index -= len(own_entries)  # The line's own entries lie on top of those that the repository has today.
    dropped = [tip for number, tip in enumerate(_entries(repository)) if number == index]
    _report_entries(git, repository, dropped, is_applied=is_applied)


def _entries(repository: Repository) -> list[Tip]:
    """The stash as it is today, the newest first."""
    listing = repository.text("log", "--walk-reflogs", "--format=%H %gs", "refs/stash", "--") or ""
    tips = []
    for line in listing.splitlines():
        commit, _, message = line.partition(" ")
        tips.append(Tip(repository.root, "refs/stash", commit, message))
    return tips


def _report_entries(git: Git, repository: Repository, dropped: list[Tip], *, is_applied: bool) -> None:
    if is_applied:
        lost = []
    elif len(dropped) > _MOST_ENTRIES_COMPARED:
        lost = dropped
    else:
        lost = [tip for tip in dropped if not stashes.is_in_work_tree(repository, tip.commit)]

    loss = Loss(tips=tuple(dropped))
    if lost:
        noun = "stash entry" if len(lost) == 1 else "stash entries"
        summary = f"Drops {len(lost):,} {noun}: {some([tip.label for tip in lost])}."
        git.discards("the stash", How.STASH, loss, Tag.ONLY_HERE, Tag.UNCOMMITTED, summary=summary)
    else:
        git.discards("the stash", How.STASH, loss, Tag.NOTHING)


def _report_own_entry(git: Git, held: list[str]) -> None:
    """The entry that this very command made holds today's changes."""
    work = tuple(path for path in held if not names.is_lock_file(name_of(path)))
    loss = Loss(roots=tuple(held), only_here=work)
    if work:
        git.discards("uncommitted changes", How.STASH, loss, Tag.ONLY_HERE, Tag.UNCOMMITTED)
    else:
        git.discards("uncommitted changes", How.STASH, loss, Tag.REGENERABLE)


def _held_by_own_entries(repository: Repository, own: tuple[tuple[Saved, ...], ...]) -> list[list[str]]:
    """The files in each entry that this line has really made, the newest entry first."""
    entries: list[list[str]] = []
    taken: set[str] = set()
    for entry in own:
        held = [path for path in _held_by(repository, entry) if path not in taken]
        taken.update(held)
        if held:
            entries.insert(0, held)
    return entries


def _held_by(repository: Repository, entry: tuple[Saved, ...]) -> list[str]:
    held = []
    for change in repository.changes([], untracked=any(saved.untracked for saved in entry)):
        has_content = change.holds_work or change.is_untracked
        if has_content and any(within(change.path, saved.path) for saved in entry):
            held.append(change.path)
    return held
