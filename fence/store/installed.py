"""Installed packs and their lock file."""

import datetime
import hashlib
from typing import Any

from fence.errors import FenceError
from fence.policy import extending, pack
from fence.policy.pack import Pack
from fence.policy.shapes import suggest
from fence.store import candidates
from fence.store.candidates import Candidate
from fence.system import locks, storage
from fence.system.folders import Folders
from fence.system.portable import os

VERSION = 1
LockEntry = dict[str, Any]


def _lock_file(folders: Folders) -> str:
    return os.path.join(folders.data, "packs.lock.json")


def _read_lock(folders: Folders) -> dict[str, LockEntry]:
    entries: dict[str, LockEntry] = storage.read_record(_lock_file(folders), VERSION).get("packs", {})
    return entries


def _write_lock(folders: Folders, entries: dict[str, LockEntry]) -> None:
    storage.write_record(_lock_file(folders), VERSION, {"packs": entries})


def install(folders: Folders, candidate: Candidate) -> None:
    with locks.locked(folders.data):
        entries = _read_lock(folders)
        entries[candidate.name] = {
            "version": candidate.version,
            "sha256": hashlib.sha256(candidate.pack.data).hexdigest(),
            "source": candidate.source,
            "signed": candidate.is_signed,
            "installed_at": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        }
        storage.private_folder(folders.packs)
        storage.write_atomically(candidate.pack.file, candidate.pack.data)
        _write_lock(folders, entries)


def remove(folders: Folders, name: str) -> None:
    files = extending.installed(folders)
    if name not in files:
        raise FenceError(f"no installed pack is named {name!r}{suggest(name, files)}")
    with locks.locked(folders.data):
        entries = _read_lock(folders)
        entries.pop(name, None)
        os.unlink(files[name])
        _write_lock(folders, entries)


def updatable(folders: Folders) -> list[str]:
    """The packs that `fence add` installed and that are still there."""
    return [name for name in _read_lock(folders) if name in extending.installed(folders)]


def updated(folders: Folders, name: str, registry: str | None) -> Candidate | None:
    """The pack's new content, from this registry or else from where it came. None if that has not changed."""
    entry = _read_lock(folders).get(name)
    if entry is None or name not in extending.installed(folders):
        raise FenceError(f"{name} was not installed by `fence add`, so Fence cannot update it")
    if registry is None:
        candidate = _from_its_source(folders, name, entry)
    else:
        candidate = candidates.from_registry(folders, name, registry or entry["source"])
    current = pack.load(extending.installed(folders)[name])
    if candidate.pack.data == current.data:
        return None
    return candidate


def _from_its_source(folders: Folders, name: str, entry: LockEntry) -> Candidate:
    source = entry["source"]
    if source.endswith(extending.ENDINGS):
        candidate = candidates.from_file(folders, source)
    else:
        candidate = candidates.from_registry(folders, name, source)
    if entry.get("signed") and not candidate.is_signed:
        raise FenceError(f"{name} came from a signed registry that has been removed; add that registry again")
    return candidate


def listing(folders: Folders) -> list[dict[str, Any]]:
    entries = _read_lock(folders)
    rows = []
    for name, path in extending.installed(folders).items():
        loaded = pack.load(path)
        entry = entries.get(name, {})
        rows.append(
            {
                "name": name,
                "version": entry.get("version"),
                "rules": len(loaded.rules),
                "state": _state(loaded, entry),
                "source": entry.get("source", path),
            }
        )
    return rows


def _state(loaded: Pack, entry: LockEntry) -> str:
    if loaded.problems:
        return "broken"
    if entry and entry["sha256"] != hashlib.sha256(loaded.data).hexdigest():
        return "edited"
    return "ok"
