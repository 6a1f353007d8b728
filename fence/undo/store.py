"""The snapshot store: content by its SHA-256, and one manifest for each snapshot.

Every file gets its final name by a rename, and a manifest is written last. So a crash or a full
disk can leave unused content behind, but never half a snapshot.
"""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import IO, Any

from fence.errors import FenceError
from fence.system import locks, storage

VERSION = 1
"""Of the store as a whole."""
MANIFEST_VERSION = 2
"""Version 1 lacks `verdict`, `unlinks` and `becomes`, and reads as if they were not known."""
DELETION, EDIT, UNDO = "deletion", "edit", "undo"
SILENT, ASKED, REFUSED = "silent", "asked", "refused"
_CHUNK = 1 << 16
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
    unlinks: bool | None = None
    """Set if the call removes it, even if only to write another in its place. A folder then goes whole."""
    becomes: str | None = None
    """Git's id for the content that the call puts there, where that is known."""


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

    @property
    def file(self) -> str:
        return os.path.join(self.repository, self.path)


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
    verdict: str | None = None
    """What Fence said to the call. One that it refused has not run."""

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
        self.scratch = os.path.join(folder, "scratch")
        self._folders_made: set[str] = set()
        self.damaged: list[str] = []

    def object_path(self, digest: str) -> str:
        return os.path.join(self._objects, digest[:2], digest[2:])

    def put(self, source: IO[bytes]) -> str:
        digest = hashlib.sha256()
        partial = os.path.join(self._made(self._objects), f"{os.urandom(8).hex()}.partial")
        try:
            with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as copy:
                while chunk := source.read(_CHUNK):
                    digest.update(chunk)
                    copy.write(chunk)
                size = copy.tell()
            path = self.object_path(digest.hexdigest())
            if not os.path.exists(path):
                self.added_bytes += size
            self._made(os.path.dirname(path))
            os.replace(partial, path)
        except BaseException:
            with suppress(FileNotFoundError):
                os.unlink(partial)
            raise
        return digest.hexdigest()

    def _made(self, folder: str) -> str:
        if folder not in self._folders_made:
            self._folders_made.add(storage.private_folder(folder))
        return folder

    def load(self, snapshot_id: str) -> Snapshot | None:
        """None if there is no such snapshot, or it cannot be read."""
        try:
            record = storage.read_record(self._manifest(snapshot_id), MANIFEST_VERSION)
            return _snapshot(record) if record else None
        except (FenceError, KeyError, TypeError):
            self.damaged.append(self._manifest(snapshot_id))
            return None

    def _manifest(self, snapshot_id: str) -> str:
        return os.path.join(self._manifests, f"{snapshot_id}.json")

    def check_version(self) -> None:
        self._summary()

    def _summary(self) -> tuple[float, float] | None:
        """The store's size, and the time of its oldest snapshot. None if they must be worked out again."""
        try:
            summary = storage.read_record(self._summary_file, VERSION)
        except storage.Damaged:
            return None
        size, oldest = summary.get("bytes"), summary.get("oldest")
        return (size, oldest) if isinstance(size, int | float) and isinstance(oldest, int | float) else None

    def save(self, snapshot: Snapshot) -> None:
        items = [{key: value for key, value in vars(item).items() if value is not None} for item in snapshot.items]
        rest = asdict(Snapshot(**{**vars(snapshot), "items": []}))
        data = json.dumps({**rest, "items": items, "version": MANIFEST_VERSION}).encode()
        storage.private_folder(self._manifests)
        storage.write_atomically(self._manifest(snapshot.id), data, durable=False)
        self.added_bytes += len(data)

    def snapshots(self) -> list[Snapshot]:
        """The newest first. One that cannot be read is noted in `damaged`, and hides no other."""
        self.check_version()
        names = os.listdir(self._manifests) if os.path.isdir(self._manifests) else []
        found = (self.load(name.removesuffix(".json")) for name in names if name.endswith(".json"))
        return sorted(filter(None, found), key=lambda snapshot: -snapshot.time)

    def expire(self, max_days: float, max_bytes: float, keeping: str, seconds_to_wait: float = 1) -> None:
        """Notes what was just added, and sweeps if a limit has been passed and nobody is at work here."""
        with suppress(TimeoutError), locks.locked(self._manifests, seconds=seconds_to_wait):
            summary = self._summary()
            size, oldest = summary or (0, time.time())
            size += self.added_bytes
            if summary is None or size > max_bytes or time.time() - oldest > max_days * 86400 * (1 + _SLACK):
                try:
                    with locks.locked(self.folder, seconds=seconds_to_wait):
                        size, oldest = self._sweep(time.time() - max_days * 86400, max_bytes * (1 - _SLACK), keeping)
                except TimeoutError:
                    if summary is None:
                        return
            storage.write_record(self._summary_file, VERSION, {"bytes": size, "oldest": oldest}, durable=False)

    def _sweep(self, too_old: float, room: float, keeping: str) -> tuple[int, float]:
        sizes = {os.path.basename(os.path.dirname(e.path)) + e.name: (e.path, e.stat().st_size) for e in self._files()}
        shutil.rmtree(self.scratch, ignore_errors=True)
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
