"""Takes one change out of a file that somebody has changed again since."""

from fence.errors import FenceError
from fence.stakes.git import SHA1_LENGTH, blob_of_bytes
from fence.system import processes, storage, subtrees
from fence.system.portable import os
from fence.undo.checkpoints.tree import FILE, Entry, has_same_content
from fence.undo.contents import Contents
from fence.undo.saved_items import Items


class Merger:
    def __init__(self, items: Items, contents: Contents) -> None:
        self._items = items
        self._contents = contents

    def without(self, path: str, before: Entry | None, after: Entry | None, now: Entry | None) -> Entry | None:
        """`now` without the change from `before` to `after`. None if that cannot be done cleanly."""
        if before is None or after is None or now is None:
            return None
        if not all(entry.type == FILE and entry.is_held for entry in (before, after, now)):
            return None
        mode = before.mode if now.mode == after.mode else now.mode
        if has_same_content(now, after):
            return before._replace(mode=mode)
        if has_same_content(before, after) or has_same_content(before, now):
            return now._replace(mode=mode)
        try:
            merged = self._merged([self._contents.read(self._items.of(path, entry)) for entry in (now, after, before)])
        except (OSError, FenceError):
            return None
        if merged is None:
            return None
        blob = blob_of_bytes(merged, len(now.blob or "") or SHA1_LENGTH)
        return Entry(FILE, mode, len(merged), blob, self._contents.store.put_bytes(merged))

    def _merged(self, versions: list[bytes]) -> bytes | None:
        """Git refuses binary files, and exits with the number of conflicts."""
        with subtrees.scratch(storage.private_folder(self._contents.store.scratch)) as folder:
            names = ["ours", "base", "theirs"]
            for name, content in zip(names, versions, strict=True):
                storage.create_private(os.path.join(folder, name), content)
            env = {"PATH": processes.trusted_search_path(self._contents.machine.env), "GIT_DIR": os.devnull}
            done = processes.finished(["git", "merge-file", "-p", *names], folder, env)
        return done.stdout if done.returncode == 0 else None
