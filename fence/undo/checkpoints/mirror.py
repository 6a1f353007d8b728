"""A second set of names for a repository's objects, so that its history outlives `.git` and `git gc`.

Object files never change, so they are hard links. Only across file systems are they copied.
"""

import hashlib
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from fence.stakes.git import SHA1_LENGTH
from fence.system import storage
from fence.system.budget import has_passed
from fence.system.portable import native, os
from fence.undo.checkpoints.limits import Limits
from fence.undo.store import Store

VERSION = 1
_OBJECT = re.compile(r"[0-9a-f]{2}/[0-9a-f]{38,62}|pack/[\w-]+\.(?:pack|idx|promisor)")
_SHA256_CONFIG = b"[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
_KEY_LENGTH = 16


class Dropped(NamedTuple):
    """An object file that only the mirror still has."""

    path: str
    size: int
    since: float


class Mirror:
    def __init__(self, folder: str, common_dir: str) -> None:
        self.folder = folder
        """It is a bare repository without refs, in which git can look objects up."""
        self.common_dir = common_dir
        self._objects = os.path.join(folder, "objects")
        self._source = os.path.join(common_dir, "objects")
        self._about = os.path.join(folder, "about.json")
        self.added_bytes = 0

    @classmethod
    def of(cls, store: Store, common_dir: str) -> "Mirror":
        key = hashlib.sha256(os.fsencode(common_dir)).hexdigest()[:_KEY_LENGTH]
        return cls(os.path.join(store.mirrors, key), common_dir)

    @classmethod
    def all_in(cls, store: Store) -> Iterator["Mirror"]:
        for name in _names_in(store.mirrors):
            folder = os.path.join(store.mirrors, name)
            with suppress(storage.Damaged, KeyError):
                yield cls(folder, storage.read_record(os.path.join(folder, "about.json"), VERSION)["common_dir"])

    def update(self, id_length: int, limits: Limits, deadline: float) -> bool:
        """Adds the repository's new objects, the smallest first. False if some do not fit."""
        in_repository = _objects_in(self._source)
        mirrored = _objects_in(self._objects)
        if in_repository and not os.path.exists(self._about):
            self._create(id_length)
        self._note_dropped(mirrored - in_repository)

        new_sizes = _sizes(self._source, in_repository - mirrored)
        packs = {name for name in in_repository & mirrored if name.endswith(".pack")}
        total = sum(_sizes(self._objects, packs).values())
        for name in sorted(new_sizes, key=new_sizes.__getitem__):
            total += new_sizes[name]
            if total > limits.linked_bytes or has_passed(deadline):
                return False
            if not self._add(name, may_copy=total <= limits.copied_bytes):
                return False
        return True

    def _create(self, id_length: int) -> None:
        storage.private_folder(os.path.join(self.folder, "refs"))
        storage.write_atomically(os.path.join(self.folder, "HEAD"), b"ref: refs/heads/none\n", durable=False)
        if id_length != SHA1_LENGTH:
            storage.write_atomically(os.path.join(self.folder, "config"), _SHA256_CONFIG, durable=False)
        self._write_about({})

    def _add(self, name: str, *, may_copy: bool) -> bool:
        source = os.path.join(self._source, name)
        target = os.path.join(self._objects, name)
        storage.private_folder(os.path.dirname(target))
        try:
            os.link(source, target)
        except (FileNotFoundError, FileExistsError):
            return True  # Git has packed it meanwhile, or another worktree's checkpoint has added it.
        except OSError:
            if not may_copy:
                return False
            _copy(source, target)
            self.added_bytes += os.path.getsize(target)
        return True

    def _note_dropped(self, names: set[str]) -> dict[str, float]:
        """Returns since when each has been gone from the repository."""
        known = self._known_as_dropped()
        dropped = {name: known.get(name, time.time()) for name in names}
        if dropped != known:
            self.added_bytes += sum(_sizes(self._objects, names - known.keys()).values())
            self._write_about(dropped)
        return dropped

    def _known_as_dropped(self) -> dict[str, float]:
        try:
            return dict(storage.read_record(self._about, VERSION).get("dropped", {}))
        except storage.Damaged:
            return {}

    def _write_about(self, dropped: dict[str, float]) -> None:
        storage.write_record(self._about, VERSION, {"common_dir": self.common_dir, "dropped": dropped}, durable=False)

    def dropped(self) -> list[Dropped]:
        since = self._note_dropped(_objects_in(self._objects) - _objects_in(self._source))
        sizes = _sizes(self._objects, set(since))
        return [Dropped(os.path.join(self._objects, name), sizes[name], since[name]) for name in sizes]

    def copied_bytes(self) -> int:
        """Of the objects that the repository still has too, and that could not be linked."""
        shared = _objects_in(self._objects) & _objects_in(self._source)
        statuses = [os.stat(os.path.join(self._objects, name)) for name in shared]
        return sum(status.st_size for status in statuses if status.st_nlink == 1)

    def give_back(self) -> None:
        """Puts each object that the repository lacks back into it."""
        os.makedirs(self._source, exist_ok=True)
        missing = _objects_in(self._objects) - _objects_in(self._source)
        # Git finds a pack through its index, so that comes last.
        for name in sorted(missing, key=lambda name: name.endswith(".idx")):
            source = os.path.join(self._objects, name)
            target = os.path.join(self._source, name)
            os.makedirs(os.path.dirname(target), exist_ok=True)
            try:
                os.link(source, target)
            except OSError:
                _copy(source, target)


def _copy(source: str, target: str) -> None:
    partial = f"{target}.{os.urandom(4).hex()}.partial"
    import shutil

    try:
        shutil.copy(native(source), native(partial))
        os.replace(partial, target)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(partial)


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []


def _objects_in(objects: str) -> set[str]:
    names = (f"{part}/{name}" for part in _names_in(objects) for name in _names_in(f"{objects}/{part}"))
    return {name for name in names if _OBJECT.fullmatch(name)}


def _sizes(objects: str, names: set[str]) -> dict[str, int]:
    sizes = {}
    for name in names:
        with suppress(FileNotFoundError):
            sizes[name] = os.path.getsize(f"{objects}/{name}")
    return sizes
