"""The git commands that put a commit's files into the work tree or the index."""

import os
from contextlib import suppress

from fence.facts import How
from fence.programs.git import history, ignoring, moving
from fence.programs.git.context import Git, as_far_as_seen
from fence.programs.git.options import GitOptions
from fence.programs.git.overwriting import InTheWay, Over, Overwrite
from fence.programs.options import Arguments
from fence.shell import targets
from fence.shell.holes import as_written, is_known, is_literal
from fence.stakes import trees
from fence.stakes.disk import Shape
from fence.stakes.git import Change, Repository
from fence.stakes.paths import below, upwards, within
from fence.system.budget import Unanswered

_RESET_MODES = ("--soft", "--mixed", "--hard", "--merge", "--keep")
_SHARED_FLAGS = {"--recurse-submodules", "--overlay", "--overwrite-ignore", "--ignore-skip-worktree-bits", "--guess"}
_SHARED_ALIASES = {"-m": "--merge", "-p": "--patch", "-2": "--ours", "-3": "--theirs", "-d": "--detach"}
RESET = GitOptions(
    flags={*_RESET_MODES, "--recurse-submodules"}, values={"--pathspec-from-file"}, aliases={"-p": "--patch"}
)
CHECKOUT = GitOptions(
    flags=_SHARED_FLAGS,
    values={"-b", "-B", "--orphan", "--conflict", "--pathspec-from-file"},
    aliases={**_SHARED_ALIASES, "-f": "--force", "-t": "--track"},
)
SWITCH = GitOptions(
    flags={*_SHARED_FLAGS, "--discard-changes"},
    values={"--create", "--force-create", "--orphan", "--conflict"},
    aliases={**_SHARED_ALIASES, "-f": "--force", "-c": "--create", "-C": "--force-create"},
)
RESTORE = GitOptions(
    flags=_SHARED_FLAGS,
    values={"--source", "--conflict", "--pathspec-from-file"},
    aliases={**_SHARED_ALIASES, "-s": "--source", "-S": "--staged", "-W": "--worktree"},
)
CHECKOUT_INDEX = GitOptions(
    flags={"--temp", "--stdin", "--ignore-skip-worktree-bits"},
    values={"--prefix", "--stage"},
    aliases={"-f": "--force", "-a": "--all"},
)
READ_TREE = GitOptions(
    flags={"--reset", "--empty", "--recurse-submodules"},
    values={"--index-output", "--prefix", "--exclude-per-directory"},
    aliases={"-n": "--dry-run"},
)
SPARSE_CHECKOUT = GitOptions(flags={"--cone", "--stdin"})
_TAKES_A_SIDE = "--ours --theirs --merge --conflict --stage"


def reset(git: Git) -> None:
    args, call = RESET.parse(git.words), git.call
    revision, paths = _revision_and_paths(git, args)
    mode = next((flag for flag, _ in reversed(args.flags) if flag in _RESET_MODES), "--mixed")
    if revision not in (None, "HEAD") and not paths:
        git.note("rewritten")
        git.forget("index committed")
        call.disk = call.disk._replace(saved=())  # A commit made just before is left behind.
        git.note("reset to", revision or "")
    revision = revision or "HEAD"
    if mode == "--hard":
        moving.force(git, revision, submodules=moving.recurses(git, args))
    elif mode == "--merge":
        moving.back_out(git, revision)
    elif mode == "--keep":
        moving.switch(git, revision, submodules=moving.recurses(git, args))
        moving.unstage(git, revision)
    elif mode == "--mixed" and git.repository and git.is_answered(args):
        moving.unstage(git, revision, git.pathspecs(paths))
    call.disk = call.disk._replace(staged=())


def _revision_and_paths(git: Git, args: Arguments) -> tuple[str | None, list[str]]:
    count = args.before_dashes
    if count is None:
        count = 0 if _is_path(git, args.first) and not args.has("-b -B --orphan --detach") else 1
    revision = args.first if count and args.operands else None
    return revision, git.paths_of(args, args.operands[count:])


def _is_path(git: Git, word: str) -> bool:
    """`git checkout WORD` prefers a branch or a commit of that name."""
    if word in (".", "./") or word.startswith(":/") or "*" in as_written(word):
        return True
    if not is_known(word):
        return any(hole.selection for hole in git.call.holes.within(word))
    repository = git.repository
    if repository is None or word in ("", "-", "HEAD"):
        return False
    # A tracked file may have been deleted.
    is_file = git.call.shape(word) is not Shape.MISSING or git.is_tracked(word)
    return is_file and repository.commit(word) is None


def checkout(git: Git) -> None:
    args = CHECKOUT.parse(git.words)
    revision, paths = _revision_and_paths(git, args)
    if not git.is_answered(args):
        return
    if paths or args.has("--patch"):
        over = Over.FILE if revision is None else Over.BOTH
        removes, submodules = args.has("--no-overlay --patch"), moving.recurses(git, args)
        discard(git, paths or [":/"], args, revision=revision, over=over, removes=removes, submodules=submodules)
        return
    _move_head(git, args, args.value("-b -B --orphan"), args.value("-B"), revision or "HEAD")


def switch(git: Git) -> None:
    args = SWITCH.parse(git.words)
    start = moving.NO_COMMIT if args.has("--orphan") else args.first or "HEAD"
    _move_head(git, args, args.value("--create --force-create --orphan"), args.value("--force-create"), start)


def _move_head(git: Git, args: Arguments, created: str | None, overwritten: str | None, start: str) -> None:
    revision = _checked_out_as(git, start)
    if args.has("--force --discard-changes"):
        moving.force(git, revision, submodules=moving.recurses(git, args))
    elif revision != "HEAD" and not args.has("--no-overwrite-ignore"):
        moving.switch(git, revision, submodules=moving.recurses(git, args))
    if overwritten:
        history.move_branch(git, overwritten, revision)
    if created or start != "HEAD":
        git.forget("reset to")
        git.call.disk = git.call.disk._replace(branch=git.call.holes.show(created or start))


def _checked_out_as(git: Git, word: str) -> str:
    """`-` is the branch before, and a name that only a remote has is that remote's branch."""
    if word == "-":
        return "@{-1}"
    repository = git.repository
    if repository is None or word in ("HEAD", moving.NO_COMMIT) or not is_literal(word):
        return word
    if os.path.isfile(os.path.join(repository.common_dir, "refs/heads", word)):
        return word
    with suppress(Unanswered):
        for ref in repository.refs if repository.commit(word) is None else ():
            if ref.startswith("refs/remotes/") and ref.split("/", 3)[3:] == [word]:
                return ref
    return word


def restore(git: Git) -> None:
    args = RESTORE.parse(git.words)
    paths = git.paths_of(args, args.operands) or ([":/"] if args.has("--patch") else [])
    if not paths or not git.is_answered(args):
        return
    revision = args.value("--source") or ("HEAD" if args.has("--staged") else None)
    if args.has("--staged") and not args.has("--worktree"):
        if git.repository and revision and (specs := git.pathspecs(paths)):
            moving.unstage(git, revision, specs)
        return
    over = Over.BOTH if args.has("--staged") else Over.FILE
    removes, submodules = not args.has("--overlay"), moving.recurses(git, args)
    discard(git, paths, args, revision=revision, over=over, removes=removes, submodules=submodules)


def checkout_index(git: Git) -> None:
    args = CHECKOUT_INDEX.parse(git.words)
    if args.has("--force") and not args.has("--temp") and not args.value("--prefix"):
        paths = ["."] if args.has("--all --stdin") else args.operands
        discard(git, paths, args, revision=None, over=Over.FILE, removes=False)


def discard(
    git: Git,
    words: list[str],
    args: Arguments,
    *,
    revision: str | None,
    over: Over,
    removes: bool,
    submodules: bool = False,
) -> None:
    """Takes these paths from a revision, or from the index. `removes` deletes the files that it lacks."""
    repository = git.needs_repository(How.CHANGES, "uncommitted changes")
    if repository is None or not (specs := git.pathspecs(words)):
        return
    overwrite = Overwrite(git, repository, named=words)
    differing = {} if revision is None else moving.differing_from_index(overwrite, revision, specs)
    changes = [change for change in overwrite.changes(specs) if _is_meant(git, words, change.path)]
    if not args.has("--ignore-skip-worktree-bits"):
        changes = [change for change in changes if not moving.is_skipped(change, differing)]
    if revision is None:
        _discard_from_index(overwrite, changes, args)
    else:
        for change in changes:
            source = moving.source_of(change, differing)
            if source or removes:
                overwrite.replace(change, source, over)
        written = {path: entry for path, entry in trees.present(differing).items() if _is_meant(git, words, path)}
        ignoring.note_replacements(git, written)
        overwrite.write(written, InTheWay.ANY)
        overwrite.bring_back_deleted(changes)
        if removes:
            overwrite.remove_newly_added(specs)
    overwrite.report(always=True)
    if submodules:
        _discard_in_submodules(git, repository, specs, revision)


def _discard_from_index(overwrite: Overwrite, changes: list[Change], args: Arguments) -> None:
    just_staged = [staged.path for staged in overwrite.git.call.disk.staged]
    resolved = _resolved_conflicts(overwrite.repository) if args.has("--merge --conflict") else set()
    for change in changes:
        if change.path in resolved:
            overwrite.replace(change, None, Over.BOTH)  # The conflict comes back, in the file and in the index.
        elif change.is_conflict:
            if args.has(_TAKES_A_SIDE) or overwrite.git.unstaged_to(change.path):
                overwrite.replace(change, None, Over.FILE)
        elif args.has("--stage") or overwrite.git.has_left_the_index(change.path):
            continue
        elif change.hidden or not any(within(change.path, path) for path in just_staged):
            overwrite.replace(change, change.staged, Over.FILE)
    overwrite.bring_back_deleted(changes)


def _resolved_conflicts(repository: Repository) -> set[str]:
    listed = repository.records("ls-files", "-z", "--resolve-undo")
    return {os.path.join(repository.root, record.partition("\t")[2]) for record in listed}


def _discard_in_submodules(git: Git, repository: Repository, specs: list[str], revision: str | None) -> None:
    for module in moving.submodules_of(git, repository):
        if git.reaches(module.root, specs):
            moving.force_in(
                git, module, moving.commit_of_submodule(repository, module, revision or ""), submodules=True
            )


def _is_meant(git: Git, words: list[str], path: str) -> bool:
    """A list of files from another command narrows what its unknown pathspec may be."""
    found = [targets.selection_in(git.call.holes, git.call.disk, word, git.cwd) for word in words]
    return not all(found) or any(selection and targets.selects(selection, path, False) for selection in found)


def read_tree(git: Git) -> None:
    args = READ_TREE.parse(git.words)
    if args.has("--dry-run --index-output --prefix") or git.call.variable("GIT_INDEX_FILE"):
        return
    revision = args.operands[-1] if args.operands else moving.NO_COMMIT
    if args.has("--reset") and args.has("-u"):
        moving.force(git, revision, submodules=moving.recurses(git, args))
    elif args.has("-u") and len(args.operands) == 2:
        moving.switch(git, revision)
    elif args.has("-u"):
        moving.back_out(git, revision)
    else:
        moving.unstage(git, revision)


@as_far_as_seen
def sparse_checkout(git: Git) -> None:
    """Git removes a folder that leaves the cone, and with it the ignored files in it."""
    args, repository = SPARSE_CHECKOUT.parse(git.words), git.repository
    if repository is None or args.first not in ("set", "init") or args.has("--no-cone"):
        return
    words = (git.call.input() or "").splitlines() if args.has("--stdin") else args.operands[1:]
    cone = [git.call.path(word) for word in words]
    overwrite = Overwrite(git, repository)
    for change in repository.changes([], untracked=True, hidden=True):
        folder = _leaving_the_cone(repository, change.path, cone)
        if folder and change.hidden:
            overwrite.replace(change, None, Over.FILE)
        elif folder and change.is_ignored and repository.text("ls-files", "--", repository.pathspec(folder)):
            overwrite.remove_untracked(change.path)
    overwrite.report()


def _leaving_the_cone(repository: Repository, path: str, cone: list[str]) -> str | None:
    """The outermost folder above the path that is neither kept nor leads to one that is."""
    for folder in reversed(list(upwards(os.path.dirname(path)))):
        if below(folder, repository.root) and not any(within(folder, kept) or within(kept, folder) for kept in cone):
            return folder
    return None
