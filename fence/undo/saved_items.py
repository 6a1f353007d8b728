"""From a checkpoint's entries to the items of a snapshot, which is what restoring works with."""

from collections.abc import Iterable, Mapping

from fence.stakes import database_files
from fence.stakes.paths import within
from fence.undo.checkpoints.steps import RepositoryChange
from fence.undo.checkpoints.tree import FILE, Change, Entry, Tree
from fence.undo.store import Item


class Items:
    def __init__(self, tree: Tree, repositories: Mapping[str, RepositoryChange]) -> None:
        """`repositories` are those that changed in the time in question, and so may be gone from the tree."""
        self._tree = tree
        self._common_dirs = {root: record.common_dir for root, record in tree.repositories.items()}
        for root, (before, _) in repositories.items():
            if before:
                self._common_dirs[root] = before.common_dir

    def of(self, path: str, entry: Entry) -> Item:
        """The entry must be held."""
        if entry.type != FILE or entry.content:
            return Item(path, entry.type, entry.mode, entry.size, content=entry.content)
        root = max((root for root in self._common_dirs if within(path, root)), key=len, default=None)
        git_dir = self._common_dirs[root] if root else f"{self._tree.root}/.git"
        return Item(path, FILE, entry.mode, entry.size, blob=entry.blob, git_dir=git_dir)

    def unchanged_parts_of_databases(self, paths: Iterable[str], changes: Mapping[str, Change]) -> list[Item]:
        """A database is restored with all its files, also those that did not change."""
        items = []
        for main in {database_files.without_ending(path) for path in paths}:
            parts = [main, *(main + ending for ending in database_files.JOURNALS)]
            if not any(part in changes or self._tree.get(part) for part in parts[1:]):
                continue
            for part in parts:
                entry = self._tree.get(part)
                if part not in changes and entry and entry.type == FILE and entry.is_held:
                    items.append(self.of(part, entry))
        return items
