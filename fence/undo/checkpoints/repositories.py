"""Keeps a tree's record of its repositories up to date."""

from collections.abc import Sequence

from fence.stakes.git import SHA1_LENGTH, Repository
from fence.stakes.paths import upwards, within
from fence.system import birth
from fence.system.portable import os
from fence.undo.checkpoints import git_state
from fence.undo.checkpoints.mirror import Mirror
from fence.undo.checkpoints.occasion import Occasion
from fence.undo.checkpoints.tree import GitRecord
from fence.undo.checkpoints.updates import Updates


class Repositories:
    """For one checkpoint."""

    def __init__(self, updates: Updates, occasion: Occasion) -> None:
        self._updates = updates
        self._tree = updates.tree
        self._store = occasion.store
        self._machine = occasion.machine
        self._limits = occasion.limits
        self._deadline = occasion.deadline
        self._at_folder: dict[str, Repository | None] = {}
        self._to_mirror: set[str] = set()
        self._gone: set[str] = set()

    def around(self, folder: str) -> Repository | None:
        """The repository that git would use in this folder, if it is one of the workspace's."""
        for above in upwards(folder):
            if not within(above, self._tree.root):
                break
            if repository := self._at(above):
                return repository
        return None

    def _at(self, folder: str) -> Repository | None:
        if folder not in self._at_folder:
            self._at_folder[folder] = None
            if os.path.lexists(f"{folder}/.git"):
                self._at_folder[folder] = Repository.at(folder, self._machine.env, self._deadline)
        return self._at_folder[folder]

    def id_length_for(self, path: str) -> int:
        lengths = {record.id_length for record in self._tree.repositories.values()}
        root = self._tree.work_tree_of(path) if lengths - {SHA1_LENGTH} else None
        if root is None:
            return SHA1_LENGTH
        return self._tree.repositories[root].id_length

    def read_those_touched(self, of_git: Sequence[str]) -> None:
        """Git is asked only if one of its own files may have changed."""
        roots = set()
        for path in of_git:
            if path.endswith(("/.git", "/.git/HEAD")) and within(path, self._tree.root):
                roots.add(path.removesuffix("/HEAD").removesuffix("/.git"))
        for root, record in self._tree.repositories.items():
            is_touched = any(within(path, record.common_dir) for path in of_git)
            if is_touched or self._tree.get(f"{root}/.git") is None:
                roots.add(root)
        for root in roots:
            self._read(root)

    def _read(self, root: str) -> None:
        known = self._tree.repositories.get(root)
        repository = self._at(root)
        if repository is None or root not in self._tree.folders:
            if known:
                self._gone.add(known.common_dir)
                # While `.git` is there, what it points to may come back.
                remnant = known._replace(state=None) if self._tree.get(f"{root}/.git") else None
                self._updates.put_repository(root, remnant)
            return
        state = git_state.read(repository)
        digest = self._store.put_bytes(state.as_bytes()) if state else None
        is_mirrored = known is None or known.is_mirrored
        id_length = git_state.id_length(repository)
        born = birth.time_of(f"{repository.common_dir}/objects")
        record = GitRecord(repository.git_dir, repository.common_dir, id_length, digest, is_mirrored, born)
        self._updates.put_repository(root, record)
        self._to_mirror.add(root)

    def update_mirrors(self, *, is_thorough: bool) -> None:
        """This comes last, so that the mirrors have every object that the checkpoint refers to."""
        for common_dir in self._gone:
            self._update_mirror(common_dir, SHA1_LENGTH)
        is_mirrored: dict[str, bool] = {}
        for root, record in list(self._tree.repositories.items()):
            if record.common_dir in self._gone or not (root in self._to_mirror or is_thorough):
                continue
            if record.common_dir not in is_mirrored:
                is_mirrored[record.common_dir] = self._update_mirror(record.common_dir, record.id_length)
            self._updates.put_repository(root, record._replace(is_mirrored=is_mirrored[record.common_dir]))

    def _update_mirror(self, common_dir: str, id_length: int) -> bool:
        mirror = Mirror.of(self._store, common_dir)
        is_whole = mirror.update(id_length, self._limits, self._deadline)
        self._store.added_bytes += mirror.added_bytes
        return is_whole
