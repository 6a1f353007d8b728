"""The snapshot store: content by its SHA-256, and one manifest for each snapshot.

Checkpoints keep their content here too. A manifest is written last, and gets its name by a rename. So a crash or a full
disk can leave unused content behind, but never half a snapshot.
"""

import hashlib
import io
import json
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from fence.errors import FenceError
from fence.system import storage
from fence.system.portable import open, os

VERSION = 1
"""Of the store as a whole."""
MANIFEST_VERSION = 3
"""Version 1 lacks `verdict`, `unlinks` and `becomes`, and version 2 all that is observed after a call. Both read as if
that were not known."""
ID_LENGTH = 10
STASH = "refs/stash"

# The kinds of snapshot
DELETION = "deletion"
EDIT = "edit"
UNDO = "undo"
REWIND = "rewind"
"""Made up from checkpoints, and never saved."""

# What Fence said to the call
SILENT = "silent"
ASKED = "asked"
REFUSED = "refused"

# What a checkpoint saw a call do to an item
LOST = "lost"
CHANGED = "changed"
SPARED = "spared"

_CHUNK_BYTES = 64 * 1024


class Item(NamedTuple):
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
    fate: str | None = None


class SavedTip(NamedTuple):
    repository: str
    ref: str
    commit: str
    label: str
    pack: str | None = None
    """The stored git objects that nothing else held."""


class Staged(NamedTuple):
    repository: str
    path: str
    mode: str
    content: str

    @property
    def file(self) -> str:
        return os.path.join(self.repository, self.path)


@dataclass(frozen=True)
class SavedRepository:
    """One that was destroyed. The files of its git folder are items, and its objects are in its mirror."""

    root: str
    common_dir: str
    commit: str | None
    state: str | None
    """The digest of its `GitState`, from which its index is built again."""
    tips_left: list[str] = field(default_factory=list)
    """The commits of its own branches, and of those that the call left in its place."""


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
    repositories: list[SavedRepository] = field(default_factory=list)
    created: list[str] = field(default_factory=list)
    """Paths that were not there before, and that restoring removes."""
    is_minor: bool = False
    """The call destroyed only what is committed or the agent's own, or else the person may have done it."""

    @property
    def is_empty(self) -> bool:
        return not (self.items or self.tips or self.staged or self.repositories or self.created)

    @property
    def objects(self) -> set[str]:
        """The digests of all the stored content that it needs."""
        digests = [item.content for item in self.items if item.type == "file" and not item.blob]
        digests += [tip.pack for tip in self.tips]
        digests += [entry.content for entry in self.staged]
        digests += [repository.state for repository in self.repositories]
        return {digest for digest in digests if digest}


class Summary(NamedTuple):
    """What is kept about the store as a whole, so that most calls need not read its manifests."""

    size: float
    oldest: float
    """The time of the oldest snapshot."""
    swept: float = 0


class Store:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.added_bytes = 0
        self._summary_file = f"{folder}/store.json"
        self.manifests = f"{folder}/manifests"
        self.objects = f"{folder}/objects"
        self.timelines = f"{folder}/checkpoints"
        self.mirrors = f"{folder}/git"
        self.scratch = f"{folder}/scratch"
        self._folders_made: set[str] = set()
        self.damaged: list[str] = []

    def object_path(self, digest: str) -> str:
        return f"{self.objects}/{digest[:2]}/{digest[2:]}"

    def put(self, source: IO[bytes]) -> str:
        """Stores the content, and returns its digest."""
        chunk = source.read(_CHUNK_BYTES)
        digest = hashlib.sha256(chunk)
        # A checkpoint has mostly stored a small file already.
        next_chunk = source.read(_CHUNK_BYTES)
        if not next_chunk and self._holds(digest.hexdigest(), chunk):
            return digest.hexdigest()
        self._make_folder(self.objects)
        partial = os.path.join(self.objects, f"{os.urandom(8).hex()}.partial")
        try:
            with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as copy:
                copy.write(chunk)
                while next_chunk:
                    digest.update(next_chunk)
                    copy.write(next_chunk)
                    next_chunk = source.read(_CHUNK_BYTES)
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

    def _holds(self, digest: str, content: bytes) -> bool:
        """A damaged copy does not count, and so is written again."""
        try:
            with open(self.object_path(digest), "rb", buffering=0) as file:
                return file.read(len(content) + 1) == content
        except OSError:
            return False

    def put_bytes(self, content: bytes) -> str:
        """Like `put`, and quicker for small content, which is written straight to its place."""
        digest = hashlib.sha256(content).hexdigest()
        path = self.object_path(digest)
        try:
            descriptor = _create(path)
        except FileExistsError:
            # A crash or a full disk may have cut it short.
            return digest if os.path.getsize(path) == len(content) else self.put(io.BytesIO(content))
        try:
            written = os.write(descriptor, content)
        finally:
            os.close(descriptor)
        self.added_bytes += written
        return digest if written == len(content) else self.put(io.BytesIO(content))

    def read(self, digest: str) -> bytes:
        with open(self.object_path(digest), "rb") as file:
            content = file.read()
        if hashlib.sha256(content).hexdigest() != digest:
            raise FenceError("its saved copy is damaged")
        return content

    def _make_folder(self, folder: str) -> None:
        if folder not in self._folders_made:
            self._folders_made.add(storage.private_folder(folder))

    def load(self, snapshot_id: str) -> Snapshot | None:
        """None if there is no such snapshot, or it cannot be read."""
        try:
            record = storage.read_record(self.manifest_path(snapshot_id), MANIFEST_VERSION)
            return _from_manifest(record) if record else None
        except (FenceError, KeyError, TypeError):
            self.damaged.append(self.manifest_path(snapshot_id))
            return None

    def manifest_path(self, snapshot_id: str) -> str:
        return os.path.join(self.manifests, f"{snapshot_id}.json")

    def check_version(self) -> None:
        """Raises FenceError if a newer Fence wrote this store."""
        self.summary()

    def summary(self) -> Summary | None:
        """None if it must be worked out again."""
        try:
            record = storage.read_record(self._summary_file, VERSION)
        except storage.Damaged:
            return None
        size = record.get("bytes")
        oldest = record.get("oldest")
        swept = record.get("swept", 0)
        if isinstance(size, int | float) and isinstance(oldest, int | float) and isinstance(swept, int | float):
            return Summary(size, oldest, swept)
        return None

    def save(self, snapshot: Snapshot) -> None:
        data = json.dumps(_to_manifest(snapshot)).encode()
        storage.private_folder(self.manifests)
        storage.write_atomically(self.manifest_path(snapshot.id), data, durable=False)
        self.added_bytes += len(data)

    def snapshots(self) -> list[Snapshot]:
        """The newest first. One that cannot be read is noted in `damaged`, and hides no other."""
        self.check_version()
        if not os.path.isdir(self.manifests):
            return []
        found = []
        for name in os.listdir(self.manifests):
            if name.endswith(".json") and (snapshot := self.load(name.removesuffix(".json"))):
                found.append(snapshot)
        return sorted(found, key=lambda snapshot: -snapshot.time)

    def save_summary(self, summary: Summary) -> None:
        """The caller holds the lock on `manifests`.

        It is rewritten in place, since ext4 sends a file that replaces another to the disk at once. If a crash garbles
        it, the next sweep works it out again.
        """
        record = {"version": VERSION, "bytes": summary.size, "oldest": summary.oldest, "swept": summary.swept}
        descriptor = os.open(self._summary_file, os.O_WRONLY | os.O_CREAT, 0o600)
        try:
            os.write(descriptor, json.dumps(record).encode().ljust(os.fstat(descriptor).st_size))
        finally:
            os.close(descriptor)


def _create(path: str) -> int:
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    try:
        return os.open(path, flags, 0o600)
    except FileNotFoundError:
        storage.private_folder(os.path.dirname(path))
        return os.open(path, flags, 0o600)


def id_of(request_id: str) -> str:
    """The id of a call, and of its snapshot."""
    return hashlib.sha256(request_id.encode()).hexdigest()[:ID_LENGTH]


def _to_manifest(snapshot: Snapshot) -> dict[str, Any]:
    # `asdict` would be slow, since it copies every value.
    manifest = {**vars(snapshot), "items": []}
    manifest["repositories"] = [vars(saved) for saved in snapshot.repositories]
    for item in snapshot.items:
        manifest["items"].append({key: value for key, value in item._asdict().items() if value is not None})
    manifest["tips"] = [tip._asdict() for tip in snapshot.tips]
    manifest["staged"] = [entry._asdict() for entry in snapshot.staged]
    manifest["version"] = MANIFEST_VERSION
    return manifest


def _from_manifest(manifest: dict[str, Any]) -> Snapshot:
    fields = dict(manifest)
    del fields["version"]
    fields["items"] = [Item(**item) for item in manifest["items"]]
    fields["tips"] = [SavedTip(**tip) for tip in manifest["tips"]]
    fields["staged"] = [Staged(**entry) for entry in manifest["staged"]]
    fields["repositories"] = [SavedRepository(**saved) for saved in manifest.get("repositories", ())]
    return Snapshot(**fields)
