"""What one checkpoint does to a tree: the changes that somebody made, and what Fence only has to remember."""

import itertools

from fence.undo.checkpoints.limits import LARGE_FILE
from fence.undo.checkpoints.tree import (
    FILE,
    FOLDER,
    LINK,
    UNSEEN,
    Change,
    Entry,
    GitRecord,
    Tree,
    is_in_git_folder,
    is_same,
)

_SOMEBODYS_WORK = (FILE, LINK, FOLDER, UNSEEN)
_MOST_READ_AGAIN = 100
_MOST_NOTES = 1000


class Updates:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.changes: dict[str, Change] = {}
        self.notes: dict[str, Entry | None] = {}
        """Entries that are no news, such as a file in a folder that has just come to be covered."""
        self.repositories: dict[str, tuple[GitRecord | None, GitRecord | None]] = {}
        self.has_more_notes = False
        """Too many to list, so the whole tree has to be written."""
        self.in_git: list[str] = []
        """The paths in git's own folders that have changed."""
        self._renewed: dict[str, Entry] = {}

    def put(self, path: str, entry: Entry, *, is_discovery: bool) -> None:
        old = self.tree.get(path)
        if old and is_same(old, entry):
            self._renew(path, old, entry)
        elif is_discovery or _has_just_been_copied(old, entry):
            self.note(path, entry)
        else:
            if old and old.type != entry.type:
                self.remove(path)
            self._change(path, old, entry)

    def _renew(self, path: str, old: Entry, entry: Entry) -> None:
        if entry.stamp != old.stamp:
            self.tree.put(path, entry)
            self._renewed[path] = entry

    def note_renewed_stamps(self) -> None:
        """A file that was only touched is not worth a write, unless reading it again and again would be slow."""
        renewed_bytes = sum(entry.size for entry in self._renewed.values())
        if len(self._renewed) > _MOST_READ_AGAIN or renewed_bytes > LARGE_FILE:
            self.notes.update(itertools.islice(self._renewed.items(), _MOST_NOTES))
            self.has_more_notes = self.has_more_notes or len(self._renewed) > _MOST_NOTES

    def note(self, path: str, entry: Entry | None) -> None:
        if self.tree.get(path) == entry:
            return
        if path in self.changes and self.changes[path].before is None:
            del self.changes[path]  # It turned out not to be covered.
        if len(self.notes) < _MOST_NOTES:
            self.notes[path] = entry
        else:
            self.has_more_notes = True
        self._note_if_in_git(path)
        self.tree.put(path, entry)

    def _note_if_in_git(self, path: str) -> None:
        if is_in_git_folder(path, self.tree.root):
            self.in_git.append(path)

    def remove(self, path: str) -> None:
        old = self.tree.get(path)
        if old is None:
            return
        for inner_path, inner in list(self.tree.below(path)):
            if inner.type in _SOMEBODYS_WORK:
                self._record(inner_path, inner, None)
        if old.type in _SOMEBODYS_WORK:
            self._change(path, old, None)
        else:
            self.note(path, None)

    def _change(self, path: str, before: Entry | None, after: Entry | None) -> None:
        self._record(path, before, after)
        self.tree.put(path, after)

    def _record(self, path: str, before: Entry | None, after: Entry | None) -> None:
        self.notes.pop(path, None)
        self._note_if_in_git(path)
        if earlier := self.changes.get(path):
            before = earlier.before
        elif before and before.type not in _SOMEBODYS_WORK:
            before = None
        self.changes[path] = Change(path, before, after)

    def put_repository(self, root: str, record: GitRecord | None) -> None:
        before = self.tree.repositories.get(root)
        if root in self.repositories:
            before, _ = self.repositories.pop(root)
        if record != before:
            self.repositories[root] = (before, record)
        self.tree.put_repository(root, record)


def _has_just_been_copied(old: Entry | None, entry: Entry) -> bool:
    """An earlier checkpoint had no time or no room for it."""
    return old is not None and old.type == entry.type == FILE and not old.is_held and old.size == entry.size
