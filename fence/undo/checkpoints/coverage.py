"""Which paths a checkpoint covers: all but what a build can make again."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from fence.stakes import database_files, generated, names
from fence.stakes.disk import listing
from fence.stakes.git import Repository
from fence.stakes.paths import name_of, upwards
from fence.stakes.survey import is_precious
from fence.system.budget import Unanswered
from fence.system.portable import os
from fence.undo.checkpoints.tree import FILE, FOLDER, MARK, OUTPUT, SKIPPED

IGNORE_FILES = ("/.gitignore", "/info/exclude")
MARKS_OF_A_BUILD = frozenset({"pyvenv.cfg", "CMakeCache.txt", "CACHEDIR.TAG"})
SCRATCH_FOLDERS = frozenset({"tmp", "temp", ".tmp", ".temp"})
"""People keep notes and scripts in these, beside what programs leave there."""
_FOLDERS_OF_GIT = frozenset({
    "branches", "hooks", "info", "logs", "modules", "objects", "rebase-apply", "rebase-merge", "refs", "reftable",
    "remotes", "rr-cache", "sequencer", "worktrees",
})  # fmt: skip


def may_be_generated(path: str, *, is_folder: bool) -> bool:
    """Going by its name. Whether it is, depends on what git tracks and ignores."""
    folder, _, name = path.rpartition("/")
    if name_of(folder) in names.BUILD_OUTPUT or name in names.ALWAYS_GENERATED:
        return True
    if is_folder:
        return names.is_generated_folder(name, ignored=True)
    return names.is_generated(name, ignored=True) and not names.is_generated_folder(name, ignored=True)


def is_always_generated(path: str, *, is_folder: bool) -> bool:
    if is_folder:
        return names.is_generated_folder(name_of(path))
    return names.is_generated(name_of(path))


def types_of_doubtful(paths: dict[str, bool], repository: Repository | None, home: str) -> dict[str, str]:
    """For paths that `may_be_generated`, each with whether it is a folder."""
    ignored: set[str] = set()
    tracked: set[str] = set()
    if repository:
        # Without git's answer, names alone decide, as they do outside a repository.
        with suppress(Unanswered):
            ignored = ignored_among(repository, list(paths))
            by_name = [path for path in paths.keys() - ignored if is_always_generated(path, is_folder=paths[path])]
            tracked = _tracked(repository, by_name)

    types = {}
    for path, is_folder in paths.items():
        if is_always_generated(path, is_folder=is_folder) and path not in tracked:
            types[path] = SKIPPED
        elif is_folder:
            types[path] = OUTPUT if path in ignored and name_of(path) not in SCRATCH_FOLDERS else FOLDER
        elif path in ignored and not is_kept_among_output(path, home):
            types[path] = SKIPPED
        else:
            types[path] = FILE
    return types


def is_kept_among_output(path: str, home: str) -> bool:
    return is_precious(database_files.without_ending(path), home) and not path.endswith(database_files.INDEX)


def ignored_among(repository: Repository, paths: Sequence[str]) -> set[str]:
    """Git calls no folder ignored in which it tracks a file."""
    # With `./` in front, no name is taken for pathspec magic.
    relative = {"." + path.removeprefix(repository.root): path for path in paths}
    listed = repository.output("check-ignore", "-z", "--stdin", stdin=os.fsencode("\0".join(relative)))
    return {relative[name] for name in os.fsdecode(listed or b"").split("\0") if name in relative}


def _tracked(repository: Repository, paths: Sequence[str]) -> set[str]:
    """The tracked files at these paths, and the folders that hold them."""
    if not paths:
        return set()
    listed = repository.text("ls-files", "-z", "--", *repository.scope_of(paths)) or ""
    tracked: set[str] = set()
    for name in listed.split("\0")[:-1]:
        tracked.update(upwards(f"{repository.root}/{name}"))
    return tracked


def made_by_a_build(folder: str, present: Collection[str]) -> set[str]:
    """The names that a venv, CMake or a cache has put into this folder, if one has left its mark there."""
    if MARKS_OF_A_BUILD.isdisjoint(present):
        return set()
    own = generated.own_entries(folder, listing(folder)) or {}
    return set(present) - {path.partition("/")[0] for path in own}


def type_in_git_folder(path: str, *, is_folder: bool) -> str | None:
    """None for what comes and goes with each git command, and for loose objects, which the mirror keeps."""
    folder, _, name = path.rpartition("/")
    if name.endswith(".lock") or name.startswith(("tmp_", "sharedindex.")):
        return None
    if _is_git_dir(folder):
        if name == "index":
            return MARK
        if is_folder and name not in _FOLDERS_OF_GIT:
            return SKIPPED
    elif _is_objects_folder(folder):
        return FOLDER if name in ("info", "pack") else None
    elif _is_objects_folder(os.path.dirname(folder)):
        if name == "alternates":
            return FILE
        return MARK if name.endswith(".pack") else None
    return FOLDER if is_folder else FILE


def _is_objects_folder(folder: str) -> bool:
    return folder.endswith("/objects") and _is_git_dir(os.path.dirname(folder))


def _is_git_dir(folder: str) -> bool:
    if folder.endswith("/.git"):
        return True
    # A folder of refs or of their logs may have a HEAD too.
    return os.path.isfile(f"{folder}/HEAD") and any(os.path.exists(f"{folder}/{name}") for name in ("config", "gitdir"))
