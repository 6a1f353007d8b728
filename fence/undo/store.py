"""The snapshot store: content by its SHA-256, and one manifest for each snapshot.

Every file gets its final name by a rename, and a manifest is written last. So a crash or a full
disk can leave unused content behind, but never half a snapshot.
"""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import IO, Any

from fence import storage
from fence.errors import FenceError

VERSION = 1
DELETION, EDIT, UNDO = "deletion", "edit", "undo"
_CHUNK = 1 << 20
# Sweeping reads every manifest, so it waits for some slack and then frees some more.
_SLACK = 0.1


@dataclass(frozen=True)
class Item:
    """A file, a symlink or a folder."""

    path: str
    type: str
    mode: int
    size: int = 0
    content: str | None = None
    """The SHA-256 of a file, or a link's target."""
    blob: str | None = None
    """Set when git holds the content, in `git_dir`, and the store does not."""
    git_dir: str | None = None


@dataclass(frozen=True)
class SavedTip:
    repository: str
    ref: str
    commit: str
    label: str
    pack: str | None = None
    """The stored git objects that nothing else held."""


@dataclass(frozen=True)
class Staged:
    repository: str
    path: str
    mode: str
    content: str


@dataclass
class Snapshot:
    id: str
    time: float
    kind: str
    agent: str | None
    command: str
    worktree: str
    items: list[Item] = field(default_factory=list)
    tips: list[SavedTip] = field(default_factory=list)
    staged: list[Staged] = field(default_factory=list)
    undone: bool = False

    @property
    def objects(self) -> set[str]:
        files = (item.content for item in self.items if item.type == "file" and not item.blob)
        return set(filter(None, (*files, *(tip.pack for tip in self.tips), *(entry.content for entry in self.staged))))


class Store:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.added_bytes = 0
        self._summary_file = os.path.join(folder, "store.json")
        self._manifests = os.path.join(folder, "manifests")
        self._objects = os.path.join(folder, "objects")
        self.damaged: list[str] = []

    def object_path(self, digest: str) -> str:
        return os.path.join(self._objects, digest[:2], digest[2:])

    def put(self, source: IO[bytes]) -> str:
        digest = hashlib.sha256()
        partial = os.path.join(storage.private_folder(self._objects), f"{os.urandom(8).hex()}.partial")
        try:
            with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as copy:
                while chunk := source.read(_CHUNK):
                    digest.update(chunk)
                    copy.write(chunk)
                size = copy.tell()
            path = self.object_path(digest.hexdigest())
            if not os.path.exists(path):
                self.added_bytes += size
            storage.private_folder(os.path.dirname(path))
            os.replace(partial, path)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(partial)
        return digest.hexdigest()

    def has(self, snapshot_id: str) -> bool:
        return os.path.exists(self._manifest(snapshot_id))

    def _manifest(self, snapshot_id: str) -> str:
        return os.path.join(self._manifests, f"{snapshot_id}.json")

    def check_version(self) -> None:
        storage.read_record(self._summary_file, VERSION)

    def save(self, snapshot: Snapshot) -> None:
        items = [{key: value for key, value in vars(item).items() if value is not None} for item in snapshot.items]
        rest = asdict(Snapshot(**{**vars(snapshot), "items": []}))
        data = json.dumps({**rest, "items": items, "version": VERSION}).encode()
        storage.private_folder(self._manifests)
        storage.write_atomically(self._manifest(snapshot.id), data, durable=False)
        self.added_bytes += len(data)

    def snapshots(self) -> list[Snapshot]:
        """The newest first. One that cannot be read is noted in `damaged`, and hides no other."""
        self.check_version()
        found = []
        for name in os.listdir(self._manifests) if os.path.isdir(self._manifests) else ():
            try:
                if name.endswith(".json") and (
                    record := storage.read_record(os.path.join(self._manifests, name), VERSION)
                ):
                    found.append(_snapshot(record))
            except (FenceError, KeyError, TypeError):
                self.damaged.append(os.path.join(self._manifests, name))
        return sorted(found, key=lambda snapshot: -snapshot.time)

    def expire(self, max_days: float, max_bytes: float, keeping: str) -> None:
        """Notes what was just added, and sweeps if a limit has been passed and nobody is at work here."""
        with suppress(TimeoutError), storage.locked(self._manifests, seconds=1):
            summary = storage.read_record(self._summary_file, VERSION)
            size, oldest = summary.get("bytes", 0) + self.added_bytes, summary.get("oldest", time.time())
            if size > max_bytes or time.time() - oldest > max_days * 86400 * (1 + _SLACK):
                with suppress(TimeoutError), storage.locked(self.folder, seconds=1):
                    size, oldest = self._sweep(time.time() - max_days * 86400, max_bytes * (1 - _SLACK), keeping)
            storage.write_record(self._summary_file, VERSION, {"bytes": size, "oldest": oldest}, durable=False)

    def _sweep(self, too_old: float, room: float, keeping: str) -> tuple[int, float]:
        sizes = {os.path.basename(os.path.dirname(e.path)) + e.name: (e.path, e.stat().st_size) for e in self._files()}
        used: set[str] = set()
        released: set[str] = set()
        total, oldest = 0, time.time()
        # Snapshots of ordinary edits give way first.
        for snapshot in sorted(self.snapshots(), key=lambda each: (each.id != keeping, each.kind == EDIT)):
            manifest = self._manifest(snapshot.id)
            size = os.path.getsize(manifest) + sum(sizes[d][1] for d in snapshot.objects - used if d in sizes)
            if snapshot.id == keeping or (snapshot.time >= too_old and total + size <= room):
                used |= snapshot.objects
                total, oldest = total + size, min(oldest, snapshot.time)
            else:
                os.unlink(manifest)
                released |= snapshot.objects
        # Content that no snapshot claims may belong to one that could not be read just now.
        for digest in (sizes.keys() & released if self.damaged else sizes.keys()) - used:
            os.unlink(sizes[digest][0])
        return total, oldest

    def _files(self) -> Iterator[os.DirEntry[str]]:
        for entry in os.scandir(storage.private_folder(self._objects)):
            yield from os.scandir(entry.path) if entry.is_dir() else [entry]


def _snapshot(record: dict[str, Any]) -> Snapshot:
    del record["version"]
    lists = {"items": Item, "tips": SavedTip, "staged": Staged}
    return Snapshot(**{**record, **{key: [kind(**each) for each in record[key]] for key, kind in lists.items()}})
