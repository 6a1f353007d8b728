"""The few ways in which git brings files into line with a commit. Its commands are made of these."""

from fence.facts import How
from fence.programs.git import ignoring
from fence.programs.git.context import Git, as_far_as_seen
from fence.programs.git.overwriting import InTheWay, Over, Overwrite
from fence.shell.arguments import Arguments
from fence.shell.holes import is_literal
from fence.stakes import trees
from fence.stakes.git import Change, Hidden, Repository
from fence.stakes.trees import Entries
from fence.system.portable import os

NO_COMMIT = ""
"""The empty tree, as an orphan branch starts with."""
THE_INDEX = ""
"""In front of `:PATH`, an empty revision stands for the index."""


def source_of(change: Change, differing: Entries) -> str | None:
    """What a revision has for this file, given where it differs from the index."""
    if change.path in differing:
        return differing[change.path].blob
    return change.staged


def is_skipped(change: Change, differing: Entries) -> bool:
    """Git leaves a skip-worktree file alone, unless its entry in the index has to change."""
    return change.hidden is Hidden.SKIP_WORKTREE and change.path not in differing


def differing_from_index(overwrite: Overwrite, revision: str, pathspecs: list[str] | None = None) -> Entries:
    """A revision that cannot be looked at is taken to hold what the last commit holds."""
    repository, specs = overwrite.repository, pathspecs or []
    if revision == "HEAD" and repository is overwrite.git.repository:
        revision = overwrite.git.noted("reset to") or revision
    if revision != NO_COMMIT and is_literal(revision):
        differing = trees.against_the_index(repository, revision, specs)
        if differing is not None:
            return differing
    changes = repository.changes(specs, untracked=False, hidden=True)
    if revision == NO_COMMIT:
        return {change.path: trees.TreeEntry(mode="", blob=None) for change in changes}
    return _as_committed(changes)


def _as_committed(changes: list[Change]) -> Entries:
    return {change.path: trees.TreeEntry(mode="", blob=change.committed) for change in changes}


def recurses(git: Git, args: Arguments) -> bool:
    """Does the command go into submodules too?"""
    if args.has("--no-recurse-submodules"):
        return False
    if args.has("--recurse-submodules"):
        return args.value("--recurse-submodules") not in ("no", "false", "off", "0")
    if git.repository is None or not git.repository.submodules:
        return False
    return git.is_set("submodule.recurse")


def submodules_of(git: Git, repository: Repository) -> list[Repository]:
    """Those that are checked out."""
    modules = []
    for folder in repository.submodules:
        if not os.path.lexists(os.path.join(folder, ".git")):
            continue
        module = git.call.machine.repository(folder)
        if module and module.root == folder:
            modules.append(module)
    return modules


def commit_of_submodule(repository: Repository, module: Repository, revision: str) -> str:
    """The commit that a revision, or THE_INDEX, records for a submodule. NO_COMMIT if it has no such submodule."""
    if not is_literal(revision):
        return "HEAD"
    inner = os.path.relpath(module.root, repository.root)
    return repository.line("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}:{inner}") or NO_COMMIT


def force(git: Git, revision: str, *, submodules: bool = False) -> None:
    """As `git reset --hard` does it."""
    if repository := git.needs_repository(How.CHANGES, "uncommitted changes"):
        force_in(git, repository, revision, submodules=submodules)


def force_in(git: Git, repository: Repository, revision: str, *, submodules: bool) -> None:
    overwrite = Overwrite(git, repository)
    differing = differing_from_index(overwrite, revision)
    changes = [change for change in overwrite.changes() if not is_skipped(change, differing)]
    for change in changes:
        overwrite.replace(change, source_of(change, differing), Over.BOTH)
    ignoring.note_replacements(git, differing)
    overwrite.write(trees.present(differing), InTheWay.ANY)
    overwrite.bring_back_deleted(changes)
    overwrite.remove_newly_added()
    overwrite.report(always=True)
    if submodules:
        for module in submodules_of(git, repository):
            force_in(git, module, commit_of_submodule(repository, module, revision), submodules=True)


@as_far_as_seen
def switch(git: Git, revision: str, *, submodules: bool = False) -> None:
    """As `git switch` does it: git refuses to lose anything but ignored files."""
    if git.repository and revision and is_literal(revision):
        switch_in(git, git.repository, revision, submodules=submodules)


@as_far_as_seen
def switch_in(git: Git, repository: Repository, revision: str, *, submodules: bool) -> None:
    differing = trees.from_head(repository, revision)
    ignoring.note_replacements(git, differing)
    write_over_ignored(git, repository, differing)
    if submodules:
        for module in submodules_of(git, repository):
            if commit := commit_of_submodule(repository, module, revision):
                switch_in(git, module, commit, submodules=True)


@as_far_as_seen
def write_over_ignored(git: Git, repository: Repository, written: Entries) -> None:
    overwrite = Overwrite(git, repository)
    overwrite.write(trees.present(written), InTheWay.IGNORED)
    overwrite.report()


def back_out(git: Git, revision: str = "HEAD", *, with_edits: bool = False) -> None:
    """As `git reset --merge` and most aborts do it: what is staged or in conflict goes, and other edits stay.

    Git refuses if a staged file has been edited since, unless it goes `with_edits`.
    """
    if git.repository is None:
        return
    overwrite = Overwrite(git, git.repository)
    differing = differing_from_index(overwrite, revision)
    for change in overwrite.changes():
        is_edited_since = change.in_tree not in (" ", "D")
        is_replaced = change.path in differing and (with_edits or not is_edited_since)
        if change.is_conflict or is_replaced:
            overwrite.replace(change, source_of(change, differing), Over.BOTH)
    overwrite.write(trees.present(differing), InTheWay.IGNORED)
    overwrite.remove_newly_added()
    overwrite.report()


@as_far_as_seen
def unstage(git: Git, revision: str, pathspecs: list[str] | None = None) -> None:
    """As a plain `git reset` does it: the index changes, and no file."""
    git.call.disk = git.call.disk._replace(staged=())
    if git.repository is None:
        return
    if revision == "HEAD" and not has_staged_changes(git.repository):
        return
    overwrite = Overwrite(git, git.repository)
    differing = differing_from_index(overwrite, revision, pathspecs)
    for change in overwrite.changes(pathspecs or ()):
        overwrite.unstage(change, source_of(change, differing))
    overwrite.report()


def has_staged_changes(repository: Repository) -> bool:
    """Quick, since it reads no file of the work tree."""
    return repository.text("diff-index", "--cached", "--quiet", "HEAD", "--") is None


@as_far_as_seen
def set_aside(git: Git, *, untracked: bool = False, ignored: bool = False, even_if_clean: bool = False) -> None:
    """As a stash does it: it resets the tree, and saves only the changes that git can see."""
    if git.repository is None:
        return
    overwrite = Overwrite(git, git.repository)
    changes = overwrite.changes()
    has_nothing_to_save = all(change.hidden and not change.is_staged for change in changes) and not untracked
    if has_nothing_to_save and not even_if_clean:
        return
    for change in changes:
        if change.hidden is Hidden.ASSUMED_UNCHANGED:
            overwrite.replace(change, change.staged, Over.FILE)
    if not ignored:
        # A file that is back under the name of a deleted one is saved. A folder of that name is not.
        deleted = [change for change in changes if change.is_deleted and not os.path.isfile(change.path)]
        in_the_way = InTheWay.IGNORED if untracked else InTheWay.ANY
        overwrite.write(trees.present(_as_committed(deleted)), in_the_way)
    overwrite.report()
