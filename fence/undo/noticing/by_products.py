"""Tells the files that a program has made, and makes again, from somebody's work."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from fence.stakes import names
from fence.system.budget import Unanswered
from fence.system.portable import os
from fence.undo.checkpoints import coverage
from fence.undo.checkpoints.occasion import Occasion
from fence.undo.checkpoints.tree import Change
from fence.undo.noticing.in_git import RepositoryAround
from fence.undo.noticing.moves import stored_content
from fence.undo.noticing.ownership import Ownership

_WRITTEN_BY_HAND = (".md", ".txt", ".org", ".rst", ".sh", ".py", ".rb", ".sql", ".ipynb", ".http", ".patch", ".diff")
_FIRST_WORD = re.compile(r"\.?[^-._]*")
_HASH = re.compile(r"[0-9a-f]{6,}")
_CONFLICT = re.compile(rb"(?m)^<{7} ")


class ByProducts:
    """For the lost files of one work tree."""

    def __init__(
        self, git: RepositoryAround, changes: Mapping[str, Change], ownership: Ownership, occasion: Occasion
    ) -> None:
        self._git = git
        self._changes = changes
        self._ownership = ownership
        self._occasion = occasion

    def among(self, lost: Sequence[Change]) -> set[str]:
        of_a_merge = {change.path for change in lost if self._is_left_by_a_merge(change)}
        suspects = [change.path for change in lost if self._looks_generated(change.path)]
        if suspects and self._git.repository:
            with suppress(Unanswered):
                return of_a_merge | coverage.ignored_among(self._git.repository, suspects)
        return of_a_merge

    def _is_left_by_a_merge(self, change: Change) -> bool:
        path, before, _ = change
        if before is None or path not in self._git.was_merging:
            return False
        if staged := self._git.was_staged.get(path):
            return before.blob == staged.blob
        return bool(_CONFLICT.search(stored_content(self._occasion.store, before)))

    def _looks_generated(self, path: str) -> bool:
        if self._is_scratch(path) or self._ownership.is_made_by_commands(path) or _pattern_of(path) in self._added:
            return not names.nature(path, self._occasion.machine.home)
        return False

    def _is_scratch(self, path: str) -> bool:
        folders = os.path.dirname(path).removeprefix(self._git.root).split("/")
        return not (coverage.SCRATCH_FOLDERS.isdisjoint(folders) or path.endswith(_WRITTEN_BY_HAND))

    @cached_property
    def _added(self) -> set[tuple[str, str, str]]:
        return {_pattern_of(path) for path, change in self._changes.items() if change.before is None}


def _pattern_of(path: str) -> tuple[str, str, str]:
    """What stays the same when a build replaces `app-3f2a1b.js` with `app-9c8d7e.js`."""
    folder, name = os.path.split(path)
    (first_word, *_) = _FIRST_WORD.findall(name)
    return folder, _HASH.sub("", first_word), os.path.splitext(name)[1]
