"""The git commands that delete files or whole folders: clean, rm, mv, worktree and submodule."""

import codecs
import filecmp
import os
import re

from fence.facts import DiscardWork, How, Pick, Stake, Tag
from fence.programs.git import history, ignoring, moving
from fence.programs.git.context import Git
from fence.programs.git.options import GitOptions
from fence.programs.git.overwriting import Over, Overwrite
from fence.programs.options import Arguments, Options
from fence.shell import files
from fence.shell.holes import as_written, is_known
from fence.stakes import protection
from fence.stakes.disk import Shape
from fence.stakes.git import Hidden, Repository
from fence.stakes.paths import rebased, within
from fence.stakes.places import place
from fence.stakes.survey import Survey

CLEAN = GitOptions(
    values={"--exclude"}, aliases={"-e": "--exclude", "-f": "--force", "-n": "--dry-run", "-i": "--interactive"}
)
RM = GitOptions(
    flags={"--cached", "--sparse"}, values={"--pathspec-from-file"}, aliases={"-f": "--force", "-n": "--dry-run"}
)
MV = GitOptions(aliases={"-f": "--force", "-n": "--dry-run"})
WORKTREE = GitOptions(values={"-b", "-B", "--reason"}, aliases={"-f": "--force"})
SUBMODULE = GitOptions(
    flags={"--all", "--recursive", "--merge", "--rebase"},
    values={"--reference", "--depth", "--jobs", "--filter"},
    aliases={"-f": "--force", "-j": "--jobs"},
)
_WOULD_REMOVE = "Would remove "
# Editors and set-up scripts write these into every checkout.
_WRITTEN_BY_TOOLS = re.compile(r"/(?:\.idea|\.vscode|\.husky/_)/|/_version\.py$")


def clean(git: Git) -> None:
    args, call = CLEAN.parse(git.words), git.call
    if args.has("--dry-run") or (args.has("--interactive") and not call.frame.stdin):
        return
    repository = git.needs_repository(How.CLEAN, "untracked files")
    if repository is None or not (specs := git.pathspecs(args.operands or ["."])):
        return
    if not os.path.isdir(git.cwd):
        return
    doomed = _rehearse_clean(git, repository, args, specs if args.operands else [])
    if not args.has("-X"):
        doomed += _newly_untracked(git, repository, specs)
    if not args.has("-x -X"):
        just_added = [staged.path for staged in call.disk.staged if staged.untracked]
        doomed = [path for path in doomed if not any(within(path, added) for added in just_added)]
    named = set(doomed) <= {call.path(word, follow=False) for word in args.operands}
    survey = Survey(call.machine, call.disk).look(doomed, named=named)
    tags = {place(call.machine, repository.root), *survey.tags}
    if any(protection.holds_hook(call.machine, call.disk, path) for path in survey.only_here):
        tags.add(Tag.HOOK_SETTINGS)
    call.emit(DiscardWork, "untracked files", How.CLEAN, stake=Stake(frozenset(tags), survey.loss), paths=doomed)


def _rehearse_clean(git: Git, repository: Repository, args: Arguments, specs: list[str]) -> list[str]:
    """Git's own rehearsal knows every rule about folders, patterns and nested repositories."""
    flags = [flag for flag, _ in args.flags if flag in ("-d", "-x", "-X", "--force")]
    if not args.has("-x -X"):
        flags += [f"--exclude=!{pattern}" for pattern in ignoring.patterns_that_go(git, repository)]
    flags += [f"--exclude={as_written(pattern)}" for pattern in args.values("--exclude") if is_known(pattern)]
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
    return os.fsdecode(codecs.decode(os.fsencode(name[1:-1]), "unicode_escape").encode("latin-1"))


def rm(git: Git) -> None:
    args = RM.parse(git.words)
    if args.has("--dry-run"):
        return
    forced, keeps_files = args.has("--force"), args.has("--cached")
    repository = (
        git.needs_repository(How.CHANGES, "uncommitted changes") if forced and not keeps_files else git.repository
    )
    if repository and (specs := git.pathspecs(git.paths_of(args, args.operands))):
        overwrite = Overwrite(git, repository, named=args.operands)
        for change in overwrite.changes(specs):
            if change.hidden is Hidden.SKIP_WORKTREE and not args.has("--sparse"):
                continue
            # Unforced, git refuses to lose a change, but only one that it looks at.
            if forced or change.hidden or change.is_conflict or change.in_tree == "D":
                overwrite.replace(change, None, Over.INDEX if keeps_files else Over.BOTH)
            if keeps_files:
                git.note_unstaged(change.path, None)
        overwrite.report(always=forced and not keeps_files)
        for module in moving.submodules_of(git, repository) if not keeps_files else ():
            if git.reaches(module.root, specs):
                _remove_checkout(git, module, forced=forced)
    for word in args.operands if not keeps_files else ():
        files.remove_committed(git.call, word)


def mv(git: Git) -> None:
    args = MV.parse(git.words)
    if args.has("--dry-run") or len(args.operands) < 2:
        return
    if args.has("--force") and git.repository:
        *sources, destination = args.operands
        if git.call.shape(destination) is Shape.FOLDER:
            landings = [os.path.join(destination, os.path.basename(source)) for source in sources]
        else:
            landings = [destination]
        if specs := git.pathspecs(landings):
            moving.unstage(git, moving.NO_COMMIT, specs)
    git.note("moved")  # The new name is tracked, so a reset takes it too.
    git.call.run(["mv", "-f" if args.has("--force") else "-n", "--", *args.operands])


def submodule(git: Git) -> None:
    verb, *rest = Options(in_front=True).parse(git.words).operands or [""]
    repository = git.repository
    if repository is None or verb not in ("foreach", "deinit", "update"):
        return
    args = Options(in_front=True).parse(rest) if verb == "foreach" else SUBMODULE.parse(rest)
    for module in moving.submodules_of(git, repository):
        if verb == "foreach":
            git.call.shell(" ".join(args.operands), cwd=module.root, via="git submodule foreach")
        elif args.operands and not git.reaches(module.root, git.pathspecs(args.operands)):
            continue
        elif verb == "deinit":
            if args.operands or args.has("--all"):
                _remove_checkout(git, module, forced=args.has("--force"))
        else:
            commit = moving.commit_of_submodule(repository, module, "") or "HEAD"
            if args.has("--force") and not args.has("--merge --rebase"):
                moving.force_in(git, module, commit, submodules=args.has("--recursive"))
            else:
                moving.switch_in(git, module, commit, submodules=args.has("--recursive"))


def worktree(git: Git) -> None:
    args, call = WORKTREE.parse(git.words), git.call
    if len(args.operands) < 2:
        return
    verb, word = args.operands[:2]
    if verb == "add":
        if branch := args.value("-B"):
            history.move_branch(git, branch, args.operands[2] if args.operands[2:] else "HEAD")
        if call.shape(word) is Shape.MISSING:
            files.make_folder(call, os.path.join(word, ".git"))
    elif verb == "remove" and call.shape(word) is None:
        if args.has("--force"):
            files.delete(call, word, recursive=True)
    elif verb == "remove" and git.repository:
        for root in git.repository.linked_worktrees:
            tree = call.machine.repository(root)
            if tree and tree.root == root and (root == call.path(word) or root.endswith("/" + word)):
                _remove_checkout(git, tree, forced=args.has("--force"))


def _remove_checkout(git: Git, tree: Repository, *, forced: bool) -> None:
    """A worktree or a submodule goes whole. Unforced, git refuses only for the changes that it can see."""
    call = git.call
    if tree.git_dir != tree.common_dir and tree.branch is None:
        history.drop_detached_head(git, tree)
    changes = tree.changes([], untracked=True, hidden=True)
    unseen = [change.path for change in changes if change.is_ignored or change.hidden]
    at_stake = Survey(call.machine, call.disk, _has_no_other_copy(tree)).look(
        [tree.root] if forced else unseen, named=False
    )
    # All of it is saved, so that undo gives back a checkout that works.
    loss = at_stake.loss._replace(roots=(tree.root,), pick=None)
    if not (forced or loss.only_here or loss.is_partial):
        return
    stake = Stake(frozenset({place(call.machine, tree.root), *at_stake.tags}), loss)
    # An exception for these few files must not cover a forced removal of everything.
    paths = [tree.root] if forced or not loss.only_here else loss.only_here
    call.emit(DiscardWork, call.describe(tree.root), How.WORKTREE, stake=stake, paths=paths)
    if forced and tree.git_dir != tree.common_dir:
        # A worktree's index goes with it.
        overwrite = Overwrite(git, tree)
        for change in overwrite.changes():
            if change.path not in loss.only_here:
                overwrite.replace(change, None, Over.BOTH)
        overwrite.report()


def _has_no_other_copy(tree: Repository) -> Pick:
    """People copy `.env` and the like into each worktree, and the original stays."""
    main = os.path.dirname(tree.common_dir) if tree.git_dir != tree.common_dir else None

    def pick(path: str, _is_folder: bool) -> bool:
        if within(path, os.path.join(tree.root, ".git")):
            return False  # Git keeps a submodule's history.
        if os.path.islink(path) or _WRITTEN_BY_TOOLS.search(path):
            return False
        if main is None:
            return True
        twin = rebased(path, tree.root, main)
        return not (os.path.isfile(path) and os.path.isfile(twin) and filecmp.cmp(path, twin, shallow=False))

    return pick
