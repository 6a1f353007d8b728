"""The git commands that discard or save uncommitted work."""

import fnmatch
import os
from collections.abc import Iterator

from fence.facts import DiscardWork, How, Loss, Send, Stake, Tag
from fence.programs.git import history
from fence.programs.git.context import Git
from fence.programs.options import PLAIN, Options
from fence.shell import files, targets
from fence.shell.holes import as_written, is_known
from fence.stakes import assess, names, protection
from fence.stakes.disk import Saved, Shape
from fence.stakes.git import Change, Repository
from fence.stakes.paths import name_of, within
from fence.stakes.places import place
from fence.stakes.secrets import Secret
from fence.stakes.survey import Survey

RESET = Options("--pathspec-from-file", abbreviable="--hard")
CHECKOUT = Options("-b -B --orphan --conflict --pathspec-from-file", abbreviable="--force")
SWITCH = Options("-c -C --create --force-create --orphan")
RESTORE = Options("-s --source --pathspec-from-file", abbreviable="--staged --worktree")
CLEAN = Options("-e --exclude", abbreviable="--force --dry-run")
COMMIT = Options("-m -F -C -c -t --message --file --author --date --trailer --fixup --squash", attached="-S -u")
WORKTREE = Options("-b -B --reason")
_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD")


def unsaved(git: Git, repository: Repository, paths: list[str] | None, *, staged_too: bool) -> list[Change]:
    specs = [] if paths is None else git.pathspecs(paths)
    if paths is not None and not specs:
        return []
    # During a merge, what is only staged came from the other side and can be merged again.
    is_merging = any(os.path.exists(os.path.join(repository.git_dir, name)) for name in _UNDER_WAY)
    disk = git.call.disk
    return [
        change
        for change in repository.changes(specs, untracked=False)
        if change.holds_work
        and not change.is_conflict
        and (change.code[1] in "MTA" or (staged_too and not is_merging))
        and not disk.is_saved(change.path, untracked=False)
        and (git.is_noted("moved") or not disk.survives(change.path, change.path))
        and (paths is None or _is_meant(git, paths, change.path))
        and (staged_too or not any(within(change.path, staged.path) for staged in disk.staged))
    ]


def _is_meant(git: Git, words: list[str], path: str) -> bool:
    """A list of files from another command narrows what its unknown pathspec may be."""
    found = [targets.selection_in(git.call.holes, git.call.disk, word, git.cwd) for word in words]
    return not all(found) or any(selection and targets.selects(selection, path, False) for selection in found)


def discard(git: Git, paths: list[str] | None, *, staged_too: bool = True) -> None:
    """Resets these paths, or the whole tree, to what git holds."""
    if repository := git.needs_repository(How.CHANGES, "uncommitted changes"):
        report(git, [change.path for change in unsaved(git, repository, paths, staged_too=staged_too)])


def report(git: Git, changed: list[str], how: How = How.CHANGES) -> None:
    work = tuple(path for path in changed if not names.is_lock_file(name_of(path)))
    tags = (Tag.ONLY_HERE, Tag.UNCOMMITTED) if work else (Tag.REGENERABLE,) if changed else (Tag.NOTHING,)
    git.discards("uncommitted changes", how, Loss(tuple(changed), None, work), *tags)


def reset(git: Git) -> None:
    args, call = RESET.parse(git.words), git.call
    if args.first not in ("", "HEAD") and args.before_dashes != 0 and call.shape(args.first) is Shape.MISSING:
        git.note("rewritten")
        call.disk = call.disk._replace(saved=())  # A commit made just before is left behind.
    if args.has("--hard"):
        discard(git, None)
    call.disk = call.disk._replace(staged=())


def checkout(git: Git) -> None:
    args = CHECKOUT.parse(git.words)
    if args.has("-p --patch") and git.call.frame.stdin:
        discard(git, args.operands or None, staged_too=False)  # The answers come from a program such as `yes`.
    if args.has("--ours --theirs -p --patch -m --merge --conflict"):
        return
    count = args.before_dashes
    if count is None:
        count = len(args.operands) if args.has("-b -B --orphan --detach") else 0 if _is_path(git, args.first) else 1
    paths = ["."] if args.has("--pathspec-from-file") else args.operands[count:]
    if paths:
        discard(git, paths, staged_too=count > 0)
        return
    _move_head(git, args.value("-b -B --orphan") or args.first, args.value("-B"), args.first, args.has("-f --force"))


def _is_path(git: Git, word: str) -> bool:
    """`git checkout WORD` prefers a branch or a commit of that name."""
    if word in (".", "./", ":/") or "*" in as_written(word):
        return True
    if not is_known(word):
        return any(hole.selection for hole in git.call.holes.within(word))
    exists = git.call.shape(word) not in (None, Shape.MISSING)
    return exists and git.repository is not None and git.repository.commit(word) is None


def switch(git: Git) -> None:
    args = SWITCH.parse(git.words)
    branch = args.value("-c -C --create --force-create --orphan") or args.first
    _move_head(git, branch, args.value("-C --force-create"), args.first, args.has("-f --force --discard-changes"))


def _move_head(git: Git, branch: str, overwritten: str | None, start: str, forced: bool) -> None:
    if forced:
        discard(git, None)
    if overwritten:
        history.move_branch(git, overwritten, start or "HEAD")
    if branch:
        git.call.disk = git.call.disk._replace(branch=git.call.holes.show(branch))


def restore(git: Git) -> None:
    args = RESTORE.parse(git.words)
    staged = args.has("-S --staged")
    if (args.has("-W --worktree") or not staged) and not args.has("--ours --theirs -p --patch -m --merge"):
        discard(git, ["."] if args.has("--pathspec-from-file") else args.operands, staged_too=staged)


def checkout_index(git: Git) -> None:
    args = Options("--prefix").parse(git.words)
    if args.has("-f --force") and not args.has("--prefix"):
        discard(git, ["."] if args.has("-a --all") else args.operands, staged_too=False)


def read_tree(git: Git) -> None:
    args = PLAIN.parse(git.words)
    if args.has("--reset") and args.has("-u"):
        discard(git, None)


def apply(git: Git) -> None:
    args = PLAIN.parse(git.words)
    if args.has("-R --reverse") and not args.has("--check --cached --stat") and not args.operands:
        hole = git.call.holes.sole((git.call.input() or "").strip())
        if hole and hole.reverts:
            discard(git, list(hole.payload.split("\0")) if hole.payload else None)


def rm(git: Git) -> None:
    args = Options(abbreviable="--force --cached").parse(git.words)
    if args.has("--cached -n --dry-run"):
        return
    if args.has("-f --force"):
        discard(git, args.operands)
    for word in args.operands:
        files.remove_committed(git.call, word)


def mv(git: Git) -> None:
    args = PLAIN.parse(git.words)
    if not args.has("-n --dry-run"):
        git.note("moved")  # The new name is tracked, so a reset takes it too.
        git.call.run(["mv", "-f" if args.has("-f --force") else "-n", "--", *args.operands])


def clean(git: Git) -> None:
    args, call = CLEAN.parse(git.words), git.call
    if args.has("-n --dry-run -i --interactive"):
        return
    repository = git.needs_repository(How.CLEAN, "untracked files")
    if repository is None or not (specs := git.pathspecs(args.operands or ["."])):
        return
    codes = ("!!",) if args.has("-X") else ("??", "!!") if args.has("-x") else ("??",)
    kept = [as_written(pattern).strip("/") for pattern in args.values("-e --exclude")]
    entries = repository.changes(specs, untracked=True)

    def goes(path: str) -> bool:
        inner = path[len(repository.root) + 1 :]
        is_kept = any(fnmatch.fnmatchcase(name, glob) for glob in kept for name in (inner, name_of(path)))
        is_repository = os.path.lexists(os.path.join(path, ".git")) and len(args.values("-f --force")) < 2
        is_skipped = os.path.isdir(path) and not os.path.islink(path) and not (args.has("-d") or args.operands)
        is_staged = any(staged.untracked and within(path, staged.path) for staged in call.disk.staged)
        return not (is_kept or is_repository or is_skipped or (is_staged and not args.has("-x -X")))

    doomed = [change.path for change in entries if change.code in codes and goes(change.path)]
    spared = [change.path for change in entries if change.code == "!!" and "!!" not in codes]
    pick = (lambda path, _: not any(within(path, ignored) for ignored in spared)) if spared else None
    named = set(doomed) <= {call.path(word) for word in args.operands}
    if (args.has("-d") or args.operands) and not args.has("-X"):
        # `git status` leaves out empty folders, and undo has to bring those back too.
        others = repository.records("ls-files", "-z", "--others", "--directory", "--exclude-standard", "--", *specs)
        known = {change.path for change in entries}
        folders = (os.path.join(repository.root, path[:-1]) for path in others if path.endswith("/"))
        doomed += [path for path in folders if goes(path) and not any(within(entry, path) for entry in known)]
    survey = Survey(call.machine, call.disk, pick).look(doomed, named=named)
    tags = {place(call.machine, repository.root), *survey.tags}
    if any(protection.holds_hook(call.machine, call.disk, path) for path in survey.only_here):
        tags.add(Tag.HOOK_SETTINGS)
    stake = Stake(frozenset(tags), Loss(survey.roots, pick, survey.only_here))
    call.emit(DiscardWork, "untracked files", How.CLEAN, stake=stake, paths=doomed)


def submodule(git: Git) -> None:
    verb, *rest = Options(in_front=True).parse(git.words).operands or [""]
    args = Options(in_front=verb == "foreach").parse(rest)
    forces = verb in ("deinit", "update") and args.has("-f --force")
    for module in git.repository.submodules if git.repository and (forces or verb == "foreach") else ():
        if not os.path.lexists(os.path.join(module, ".git")):
            continue
        if verb == "foreach":
            git.call.shell(" ".join(args.operands), cwd=module, via="git submodule foreach")
        elif not args.operands or any(within(module, git.call.path(word)) for word in args.operands):
            git.call.run(["git", "reset", "--hard"], cwd=module)


def worktree(git: Git) -> None:
    args, call = WORKTREE.parse(git.words), git.call
    verb, word, *_ = [*args.operands, "", ""]
    if verb == "add" and word and call.shape(word) is Shape.MISSING:
        files.make_folder(call, os.path.join(word, ".git"))
    elif verb == "remove" and word and args.has("-f --force"):
        if call.shape(word) is None:
            files.delete(call, word, recursive=True)
            return
        known = git.repository.linked_worktrees if git.repository else []
        paths = tuple(path for path in known if path == call.path(word) or path.endswith("/" + word))
        stake = assess.of_delete(call.machine, call.disk, assess.Target(word, paths, named=False))
        call.emit(
            DiscardWork,
            call.describe(call.path(word)),
            How.WORKTREE,
            stake=stake._replace(tags=stake.tags - {Tag.FENCE}),
            paths=paths,
        )


def add(git: Git) -> None:
    args, call = PLAIN.parse(git.words), git.call
    if args.has("-n --dry-run -p --patch -N --intent-to-add") or git.is_unseen:
        return
    paths = args.operands or ([":/"] if args.has("-A --all -u --update") else [])
    for path in (each.path for each in saved(git, paths, untracked=True)):
        for secret in _secrets_added(git, path, forced=args.has("-f --force")):
            call.emit(Send, secret.name, How.TO_GIT, Tag.SECRET, summary=f"Adds {secret.name} to git.")
    call.disk = call.disk._replace(
        staged=(*call.disk.staged, *saved(git, paths, untracked=not args.has("-u --update")))[-100:]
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
    root = git.repository.root if git.repository else git.cwd
    return tuple(Saved(root if word == ":/" else git.call.path(word), untracked) for word in words)


def commit(git: Git) -> None:
    args, call = COMMIT.parse(git.words), git.call
    if args.has("--amend"):
        git.note("rewritten")
    if not args.has("--dry-run"):
        named = saved(git, [":/"] if args.has("-a --all") else args.operands, untracked=False)
        call.if_failed = call.state  # A hook may refuse the commit.
        git.note(f"committed/{git.branch}")
        call.disk = call.disk._replace(saved=(*call.disk.saved, *call.disk.staged, *named)[-100:], staged=())
