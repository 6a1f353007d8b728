"""What `fence diff` shows: the agents' changes, without the person's."""

import difflib
import io
from collections.abc import Iterator
from typing import NamedTuple

from fence.errors import FenceError
from fence.facts import Tag
from fence.stakes import names
from fence.system.portable import os
from fence.undo.checkpoints.steps import Caller
from fence.undo.checkpoints.tree import FOLDER, LINK, Entry, is_same
from fence.undo.rewinding.choice import Choice
from fence.undo.rewinding.files import Files
from fence.undo.rewinding.workspace import Workspace

_MOST_BYTES_IN_A_PATCH = 2_000_000


class Difference(NamedTuple):
    path: str
    before: Entry | None
    after: Entry | None
    calls: list[Caller]

    @property
    def change(self) -> str:
        if self.before is None:
            return "added"
        return "deleted" if self.after is None else "modified"


class Differences:
    def __init__(self, workspace: Workspace, choice: Choice) -> None:
        self._workspace = workspace
        self._files = Files(workspace, choice)

    def __iter__(self) -> Iterator[Difference]:
        for each in self._files.rewound():
            before = _unless_a_folder(each.wanted)
            after = _unless_a_folder(each.left_by_the_calls if each.why_left else each.now)
            if not is_same(before, after):
                yield Difference(each.path, before, after, each.calls)

    def name_of(self, difference: Difference) -> str:
        return os.path.relpath(difference.path, self._workspace.root)

    def patch(self, difference: Difference) -> str:
        """A unified diff, or one line that says why there is none."""
        name = self.name_of(difference)
        path, before, after, _ = difference
        # The reader may be an agent, and some agents give their commands a terminal.
        if Tag.SECRET in names.nature(path, self._workspace.machine.home):
            return f"{name} holds secrets, so its lines are not shown\n"
        if any(not entry.is_held or entry.size > _MOST_BYTES_IN_A_PATCH for entry in (before, after) if entry):
            return f"{name} is too large to show\n"
        try:
            old, new = (self._lines(path, entry) for entry in (before, after))
        except (OSError, FenceError) as error:
            return f"{name} cannot be shown: {error}\n"
        if any("\0" in line for line in (*old, *new)):
            return f"Binary file {name} differs\n"

        lines = []
        if before and after and before.mode != after.mode:
            lines.append(f"The mode of {name} went from {before.mode:o} to {after.mode:o}\n")
        old_name = f"a/{name}" if before else "/dev/null"
        new_name = f"b/{name}" if after else "/dev/null"
        for line in difflib.unified_diff(old, new, old_name, new_name):
            lines.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
        return "".join(lines)

    def _lines(self, path: str, entry: Entry | None) -> list[str]:
        if entry is None:
            return []
        if entry.type == LINK:
            return [str(entry.content)]
        content = self._files.contents.read(self._files.items.of(path, entry))
        # As git does, and unlike `splitlines`, this breaks at line feeds alone.
        return [os.fsdecode(line) for line in io.BytesIO(content)]


def _unless_a_folder(entry: Entry | None) -> Entry | None:
    return None if entry and entry.type == FOLDER else entry
