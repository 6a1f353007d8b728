"""Puts some paths back as a revision or the index has them, as `git checkout -- PATH` and `git restore` do."""

from fence.facts import How
from fence.programs.git import ignoring, moving
from fence.programs.git.context import Git
from fence.programs.git.overwriting import InTheWay, Over, Overwrite
from fence.shell import targets
from fence.shell.arguments import Arguments
from fence.stakes import trees
from fence.stakes.git import Change, Repository
from fence.stakes.paths import within
from fence.system.portable import os

_TAKES_A_SIDE = "--ours --theirs --merge --conflict --stage"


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
    if repository is None:
        return
    specs = git.pathspecs(words)
    if not specs:
        return

    overwrite = Overwrite(git, repository, named=words)
    differing: trees.Entries = {}
    if revision is not None:
        differing = moving.differing_from_index(overwrite, revision, specs)
    changes = [change for change in overwrite.changes(specs) if _is_meant(git, words, change.path)]
    if not args.has("--ignore-skip-worktree-bits"):
        changes = [change for change in changes if not moving.is_skipped(change, differing)]

    if revision is None:
        _replace_from_index(overwrite, changes, args)
    else:
        for change in changes:
            source = moving.source_of(change, differing)
            if source or removes:
                overwrite.replace(change, source, over)
        _write_meant_files(overwrite, words, differing)
    overwrite.bring_back_deleted(changes)
    if revision is not None and removes:
        overwrite.remove_newly_added(specs)
    overwrite.report(always=True)
    if submodules:
        _discard_in_submodules(git, repository, specs, revision)


def _write_meant_files(overwrite: Overwrite, words: list[str], differing: trees.Entries) -> None:
    git = overwrite.git
    written = {path: entry for path, entry in trees.present(differing).items() if _is_meant(git, words, path)}
    ignoring.note_replacements(git, written)
    overwrite.write(written, InTheWay.ANY)


def _replace_from_index(overwrite: Overwrite, changes: list[Change], args: Arguments) -> None:
    git = overwrite.git
    just_staged = [staged.path for staged in git.call.disk.staged]
    resolved: set[str] = set()
    if args.has("--merge --conflict"):
        resolved = _resolved_conflicts(overwrite.repository)
    for change in changes:
        if change.path in resolved:
            overwrite.replace(change, None, Over.BOTH)  # The conflict comes back, in the file and in the index.
        elif change.is_conflict:
            if args.has(_TAKES_A_SIDE) or git.unstaged_to(change.path):
                overwrite.replace(change, None, Over.FILE)
        elif args.has("--stage") or git.has_left_the_index(change.path):
            continue
        elif change.hidden or not any(within(change.path, path) for path in just_staged):
            overwrite.replace(change, change.staged, Over.FILE)


def _resolved_conflicts(repository: Repository) -> set[str]:
    paths = set()
    for record in repository.records("ls-files", "-z", "--resolve-undo"):
        _, _, name = record.partition("\t")
        paths.add(os.path.join(repository.root, name))
    return paths


def _discard_in_submodules(git: Git, repository: Repository, specs: list[str], revision: str | None) -> None:
    for module in moving.submodules_of(git, repository):
        if git.reaches(module.root, specs):
            commit = moving.commit_of_submodule(repository, module, revision or moving.THE_INDEX)
            moving.force_in(git, module, commit, submodules=True)


def _is_meant(git: Git, words: list[str], path: str) -> bool:
    """A list of files from another command narrows what its unknown pathspec may be."""
    selections = []
    for word in words:
        selection = targets.selection_in(git.call.holes, git.call.disk, word, git.cwd)
        if selection is None:
            return True
        selections.append(selection)
    return any(targets.selects(selection, path, False) for selection in selections)
