"""The ignore patterns that earlier commands on the line take away.

After `git reset --hard` has undone an edit to `.gitignore`, `git clean` deletes what that edit protected.
"""

from itertools import chain

from fence.programs.git.context import Git
from fence.shell.holes import as_written
from fence.stakes.disk import real_text
from fence.stakes.git import Repository
from fence.stakes.paths import name_of, within
from fence.stakes.trees import Entries
from fence.system.portable import os

_IGNORE_FILE = ".gitignore"


def note_replacement(git: Git, path: str, blob: str | None) -> None:
    """Git puts this blob, or nothing, at the path."""
    if name_of(path) == _IGNORE_FILE:
        git.note(f"becomes/{path}", blob or "")


def note_replacements(git: Git, entries: Entries) -> None:
    for path, entry in entries.items():
        note_replacement(git, path, entry.blob)


def patterns_that_go(git: Git, repository: Repository) -> list[str]:
    """Each is written so that it holds from the top of the tree."""
    disk = git.call.disk
    if not disk.entries and not disk.stashed:
        return []
    everywhere = f":(top,glob)**/{_IGNORE_FILE}"
    going = []
    for name in repository.records("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", everywhere):
        path = os.path.join(repository.root, name)
        text_by_then = _text_by_then(git, repository, path)
        if text_by_then is None:
            continue
        staying = _patterns_in(text_by_then)
        for pattern in _patterns_in(real_text(path) or ""):
            if pattern not in staying:
                going.append(_from_the_top(pattern, os.path.dirname(name)))
    return going


def _text_by_then(git: Git, repository: Repository, path: str) -> str | None:
    """None if the earlier commands leave the file as it is."""
    disk = git.call.disk
    blob = git.noted(f"becomes/{path}")
    if blob is not None:
        return os.fsdecode(repository.blob(blob or None))
    if disk.overlay(path):
        return as_written(disk.read(path) or "")
    stashed = [saved for saved in chain(*disk.stashed) if within(path, saved.path)]
    if not stashed:
        return None
    committed = repository.blob(f"HEAD:{os.path.relpath(path, repository.root)}")
    if committed or any(saved.untracked for saved in stashed):
        return os.fsdecode(committed)
    return None


def _patterns_in(text: str) -> list[str]:
    """The lines that ignore something."""
    lines = (line.rstrip() for line in text.splitlines())
    return [line for line in lines if line and not line.startswith(("#", "!"))]


def _from_the_top(pattern: str, folder: str) -> str:
    if not folder:
        return pattern
    is_anchored = "/" in pattern.rstrip("/")
    if is_anchored:
        return f"/{folder}/{pattern.lstrip('/')}"
    return f"/{folder}/**/{pattern}"
