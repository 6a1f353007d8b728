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
from dataclasses import asdict, dataclass, field, replace
from typing import IO, Any, NamedTuple

from fence.errors import FenceError
from fence.system import locks, storage

VERSION = 1
"""Of the store as a whole."""
MANIFEST_VERSION = 2
"""Version 1 lacks `verdict`, `unlinks` and `becomes`, and reads as if they were not known."""
ID_LENGTH = 10
STASH = "refs/stash"

# The kinds of snapshot
DELETION = "deletion"
EDIT = "edit"
UNDO = "undo"

# What Fence said to the call
SILENT = "silent"
ASKED = "asked"
REFUSED = "refused"

_CHUNK_BYTES = 64 * 1024
_SECONDS_A_DAY = 24 * 3600
# A sweep reads every manifest. To keep sweeps rare, snapshots may get this much too old, and this much room is freed.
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
    def is_empty(self) -> bool:
        return not (self.items or self.tips or self.staged)

    @property
    def objects(self) -> set[str]:
        """The digests of all the stored content that it needs."""
        digests = [item.content for item in self.items if item.type == "file" and not item.blob]
        digests += [tip.pack for tip in self.tips]
        digests += [entry.content for entry in self.staged]
        return {digest for digest in digests if digest}


class _Summary(NamedTuple):
    """What is kept about the store as a whole, so that most calls need not read its manifests."""

    size: float
    oldest: float
    """The time of the oldest snapshot."""


class _Object(NamedTuple):
    path: str
    size: int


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
        """Stores the content, and returns its digest."""
        digest = hashlib.sha256()
        self._make_folder(self._objects)
        partial = os.path.join(self._objects, f"{os.urandom(8).hex()}.partial")
        try:
            with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as copy:
                while chunk := source.read(_CHUNK_BYTES):
                    digest.update(chunk)
                    copy.write(chunk)
                size = copy.tell()
            path = self.object_path(digest.hexdigest())
            if not os.path.exists(path):
                self.added_bytes += size
            self._make_folder(os.path.dirname(path))
            os.replace(partial, path)
        except BaseException:
            with suppress(FileNotFoundError):
                os.unlink(partial)
            raise
        return digest.hexdigest()

    def _make_folder(self, folder: str) -> None:
        if folder not in self._folders_made:
            self._folders_made.add(storage.private_folder(folder))

    def load(self, snapshot_id: str) -> Snapshot | None:
        """None if there is no such snapshot, or it cannot be read."""
        try:
            record = storage.read_record(self._manifest(snapshot_id), MANIFEST_VERSION)
            return _from_manifest(record) if record else None
        except (FenceError, KeyError, TypeError):
            self.damaged.append(self._manifest(snapshot_id))
            return None

    def _manifest(self, snapshot_id: str) -> str:
        return os.path.join(self._manifests, f"{snapshot_id}.json")

    def check_version(self) -> None:
        """Raises FenceError if a newer Fence wrote this store."""
        self._summary()

    def _summary(self) -> _Summary | None:
        """None if it must be worked out again."""
        try:
            record = storage.read_record(self._summary_file, VERSION)
        except storage.Damaged:
            return None
        size = record.get("bytes")
        oldest = record.get("oldest")
        if isinstance(size, int | float) and isinstance(oldest, int | float):
            return _Summary(size, oldest)
        return None

    def save(self, snapshot: Snapshot) -> None:
        data = json.dumps(_to_manifest(snapshot)).encode()
        storage.private_folder(self._manifests)
        storage.write_atomically(self._manifest(snapshot.id), data, durable=False)
        self.added_bytes += len(data)

    def snapshots(self) -> list[Snapshot]:
        """The newest first. One that cannot be read is noted in `damaged`, and hides no other."""
        self.check_version()
        if not os.path.isdir(self._manifests):
            return []
        found = []
        for name in os.listdir(self._manifests):
            if name.endswith(".json") and (snapshot := self.load(name.removesuffix(".json"))):
                found.append(snapshot)
        return sorted(found, key=lambda snapshot: -snapshot.time)

    def expire(self, max_days: float, max_bytes: float, keeping: str, seconds_to_wait: float = 1) -> None:
        """Notes what was just added, and sweeps if a limit has been passed and nobody is at work here."""
        max_age = max_days * _SECONDS_A_DAY
        with suppress(TimeoutError), locks.locked(self._manifests, seconds=seconds_to_wait):
            summary = self._summary()
            if summary is not None:
                summary = summary._replace(size=summary.size + self.added_bytes)
            if summary is None or _is_past_a_limit(summary, max_age, max_bytes):
                with suppress(TimeoutError), locks.locked(self.folder, seconds=seconds_to_wait):
                    summary = self._sweep(time.time() - max_age, max_bytes * (1 - _SLACK), keeping)
            if summary is not None:
                record = {"bytes": summary.size, "oldest": summary.oldest}
                storage.write_record(self._summary_file, VERSION, record, durable=False)

    def _sweep(self, too_old: float, room: float, keeping: str) -> _Summary:
        """Removes the snapshots that are too old or do not fit, and then the content that nothing needs."""
        stored = self._stored_objects()
        shutil.rmtree(self.scratch, ignore_errors=True)
        needed: set[str] = set()
        released: set[str] = set()
        total = 0
        oldest = time.time()
        for snapshot in _most_wanted_first(self.snapshots(), keeping):
            manifest = self._manifest(snapshot.id)
            size = os.path.getsize(manifest)
            size += sum(stored[digest].size for digest in snapshot.objects - needed if digest in stored)
            if snapshot.id == keeping or (snapshot.time >= too_old and total + size <= room):
                needed |= snapshot.objects
                total += size
                oldest = min(oldest, snapshot.time)
            else:
                os.unlink(manifest)
                released |= snapshot.objects

        unneeded = stored.keys() - needed
        if self.damaged:
            # Content that no snapshot claims may belong to one that could not be read just now.
            unneeded &= released
        for digest in unneeded:
            os.unlink(stored[digest].path)
        return _Summary(total, oldest)

    def _stored_objects(self) -> dict[str, _Object]:
        """By digest. A partial file that a crash left is listed too, under a key that no snapshot claims."""
        stored = {}
        for file in self._object_files():
            folder_name = os.path.basename(os.path.dirname(file.path))
            stored[folder_name + file.name] = _Object(file.path, file.stat().st_size)
        return stored

    def _object_files(self) -> Iterator[os.DirEntry[str]]:
        for entry in os.scandir(storage.private_folder(self._objects)):
            if entry.is_dir():
                yield from os.scandir(entry.path)
            else:
                yield entry


def _is_past_a_limit(summary: _Summary, max_age: float, max_bytes: float) -> bool:
    return summary.size > max_bytes or time.time() - summary.oldest > max_age * (1 + _SLACK)


def _most_wanted_first(snapshots: list[Snapshot], keeping: str) -> list[Snapshot]:
    """Snapshots of ordinary edits come last, so that they are the first to give way."""
    return sorted(snapshots, key=lambda snapshot: (snapshot.id != keeping, snapshot.kind == EDIT))


def _to_manifest(snapshot: Snapshot) -> dict[str, Any]:
    # There can be very many items, and `asdict` would be slow on them.
    manifest = asdict(replace(snapshot, items=[]))
    for item in snapshot.items:
        manifest["items"].append({key: value for key, value in vars(item).items() if value is not None})
    manifest["version"] = MANIFEST_VERSION
    return manifest


def _from_manifest(manifest: dict[str, Any]) -> Snapshot:
    fields = dict(manifest)
    del fields["version"]
    fields["items"] = [Item(**item) for item in manifest["items"]]
    fields["tips"] = [SavedTip(**tip) for tip in manifest["tips"]]
    fields["staged"] = [Staged(**entry) for entry in manifest["staged"]]
    return Snapshot(**fields)
