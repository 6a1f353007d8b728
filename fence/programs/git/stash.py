"""git stash: it saves work, and dropping one may lose it."""

import re

from fence import agents
from fence.facts import How, Loss, Tag, Tip
from fence.programs.git import moving, staging
from fence.programs.git.context import Git, as_far_as_seen
from fence.programs.git.options import GitOptions
from fence.shell.holes import as_written
from fence.stakes import names, protection, stashes, trees
from fence.stakes.disk import Saved
from fence.stakes.git import Repository
from fence.stakes.paths import name_of, within
from fence.stakes.preview import count, some

STASH = GitOptions(
    flags={"--index"},
    values={"--message", "--pathspec-from-file"},
    aliases={"-m": "--message", "-p": "--patch", "-S": "--staged", "-u": "--include-untracked", "-a": "--all"},
)
_VERBS = ("push", "save", "pop", "apply", "drop", "clear", "list", "show", "branch", "create", "store")


def stash(git: Git) -> None:
    args, call = STASH.parse(git.words), git.call
    verb, *rest = args.operands if args.first in _VERBS else ["push", *args.operands]
    own = call.disk.stashed
    index = _number_of(rest[1:] if verb == "branch" else rest)
    if verb in ("push", "save") and not args.has("--patch --staged"):
        paths = (git.paths_of(args, rest) if verb == "push" else []) or [":/"]
        takes_untracked = args.has("--include-untracked --all")
        if paths == [":/"]:
            moving.set_aside(git, untracked=takes_untracked, ignored=args.has("--all"))
        entry = staging.saved(git, paths, untracked=takes_untracked)
        _note_hook_removal(git, ("??", "!!") if args.has("--all") else ("??",), entry)
        call.disk = call.disk._replace(stashed=(*own, entry)[-100:])
    elif verb in ("pop", "apply", "branch") and index is not None:
        if git.repository and index >= len(own):
            _bring_back(git, git.repository, f"stash@{{{index - len(own)}}}", verb, with_index=args.has("--index"))
        call.if_failed = call.state
        if verb == "pop" and own and index == 0:
            call.disk = call.disk._replace(stashed=own[:-1])
            if not args.has("--index"):
                moving.unstage(git, "HEAD")
        elif verb == "apply":
            call.disk = call.disk._replace(saved=(*call.disk.saved, _applied(git, index)))
    elif verb in ("drop", "clear") and (repository := git.needs_repository(How.STASH, "stashed work")):
        _drop(git, repository, None if verb == "clear" else index)


def _number_of(words: list[str]) -> int | None:
    number = re.fullmatch(r"(?:stash@\{)?(\d{1,6})\}?", as_written(words[0]) if words else "0")
    return int(number[1]) if number else None


@as_far_as_seen
def _bring_back(git: Git, repository: Repository, entry: str, verb: str, *, with_index: bool) -> None:
    if verb == "branch":
        moving.switch(git, f"{entry}^")
    moving.write_over_ignored(git, repository, trees.between(repository, f"{entry}^", entry))
    if (with_index or verb == "branch") and trees.between(repository, f"{entry}^", f"{entry}^2"):
        moving.unstage(git, "HEAD")  # Git clears the index before it brings the stashed one back.
    if verb == "pop" and not with_index and (paths := stashes.only_in_its_index(repository, entry)):
        tip = Tip(repository.root, "refs/stash", repository.commit(entry) or "", "restored")
        summary = f"Drops the stashed staged version of {some([git.call.describe(path) for path in paths])}."
        git.discards("the stash", How.STAGED, Loss(tips=(tip,)), Tag.ONLY_HERE, summary=summary)


def _note_hook_removal(git: Git, codes: tuple[str, ...], entry: tuple[Saved, ...]) -> None:
    call, repository = git.call, git.repository
    for path in agents.settings_files(repository.root, call.machine.env) if repository else ():
        is_reached = any(saved.untracked and within(path, saved.path) for saved in entry)
        if repository and is_reached and protection.holds_hook(call.machine, call.disk, path):
            changed = repository.changes([repository.pathspec(path)], untracked=True)
            if any(change.code in codes for change in changed):
                summary = f"Stashes {call.describe(path)}, which holds Fence's hook."
                git.discards(call.describe(path), How.STASH, Loss(), Tag.HOOK_SETTINGS, summary=summary)


def _applied(git: Git, index: int) -> Saved:
    return Saved(f"{git.cwd}/stash@{{{index}}}")


def _drop(git: Git, repository: Repository, index: int | None) -> None:
    """`index` is None for all of them, or for one that cannot be worked out."""
    call = git.call
    own = call.disk.stashed
    call.disk = call.disk._replace(stashed=own[:-1] if index == 0 else () if index is None else own)
    is_applied = index is not None and _applied(git, index) in call.disk.saved
    # On a clean tree `git stash` makes no entry, and the drop then hits an older one.
    held = _held_by(repository, own[-1]) if own else []
    if held and not index:
        if not is_applied:
            _drop_own(git, held)
        if index == 0:
            return
    listing = repository.text("log", "--walk-reflogs", "--format=%H %gs", "refs/stash", "--") or ""
    entries = [line.partition(" ") for line in listing.splitlines()]
    tips = [Tip(repository.root, "refs/stash", commit, message) for commit, _, message in entries]
    tips = tips if index is None else tips[index - bool(held) :][:1]
    lost = [
        tip
        for tip in tips
        if not is_applied and (len(tips) > 10 or not stashes.is_in_work_tree(repository, tip.commit))
    ]
    summary = f"Drops {count(len(lost), 'stash entry').replace('ys', 'ies')}: {some([tip.label for tip in lost])}."
    tags = (Tag.ONLY_HERE, Tag.UNCOMMITTED) if lost else (Tag.NOTHING,)
    git.discards("the stash", How.STASH, Loss(tips=tuple(tips)), *tags, summary=summary if lost else "")


def _drop_own(git: Git, held: list[str]) -> None:
    """The entry that this very command made holds today's changes."""
    work = tuple(path for path in held if not names.is_lock_file(name_of(path)))
    tags = (Tag.ONLY_HERE, Tag.UNCOMMITTED) if work else (Tag.REGENERABLE,)
    git.discards("uncommitted changes", How.STASH, Loss(tuple(held), None, work), *tags)


def _held_by(repository: Repository, entry: tuple[Saved, ...]) -> list[str]:
    untracked = any(saved.untracked for saved in entry)
    found = (c for c in repository.changes([], untracked=untracked) if c.holds_work or c.code == "??")
    return [change.path for change in found if any(within(change.path, saved.path) for saved in entry)]
