"""The registries that the person has added, and what each offers."""

import glob
import hashlib
import os
import re
from typing import NamedTuple

from fence.errors import FenceError
from fence.store import download, index
from fence.store.index import Entry, Index
from fence.system import locks, storage
from fence.system.folders import Folders, bundled

VERSION = 1
BUNDLED = "bundled"


class Registry(NamedTuple):
    name: str
    location: str
    key: str | None = None
    serial: int = 0
    """The newest index seen so far."""

    @property
    def source(self) -> str:
        """How the lock file names it. The bundled one moves with each install of Fence."""
        return BUNDLED if self.name == BUNDLED else self.location


class Offer(NamedTuple):
    registry: Registry
    entry: Entry


def _file(folders: Folders) -> str:
    return os.path.join(folders.data, "registries.json")


def configured(folders: Folders) -> list[Registry]:
    added = storage.read_record(_file(folders), VERSION).get("registries", {})
    return [Registry(BUNDLED, bundled("registry")), *(Registry(name, **fields) for name, fields in added.items())]


def _save(folders: Folders, name: str, registry: Registry | None) -> None:
    with locks.locked(folders.data):
        added = storage.read_record(_file(folders), VERSION).get("registries", {})
        added.pop(name, None)
        if registry:
            added[name] = {"location": registry.location, "key": registry.key, "serial": registry.serial}
        storage.write_record(_file(folders), VERSION, {"registries": added})


def add(folders: Folders, name: str, location: str, key: str) -> Index:
    from fence.system import signatures

    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", name):
        raise FenceError(f"{name!r} cannot name a registry; use letters, digits, '.', '_' and '-'")
    if any(registry.name == name for registry in configured(folders)):
        raise FenceError(f"there is already a registry named {name}")
    registry = Registry(name, download.normalise(location), signatures.public_key(key))
    found = read_index(folders, registry)
    _save(folders, name, registry._replace(serial=found.serial))
    return found


def remove(folders: Folders, name: str) -> None:
    if name not in [registry.name for registry in configured(folders)[1:]]:
        raise FenceError(f"no added registry is named {name!r}; `fence registry list` shows them")
    _save(folders, name, None)


def choose(folders: Folders, given: str | None) -> list[Registry]:
    """All that are configured, or the one given by its name, URL or path."""
    known = configured(folders)
    if given is None:
        return known
    if named := [registry for registry in known if registry.name == given]:
        return named
    location = download.normalise(given)
    return [next((registry for registry in known if registry.location == location), Registry(location, location))]


def read_index(folders: Folders, registry: Registry) -> Index:
    data, where = download.fetch(registry.location, index.FILE), f"{registry.location}/{index.FILE}"
    if registry.key:
        from fence.system import signatures

        if not signatures.verifies(registry.key, download.fetch(registry.location, index.SIGNATURE), data):
            raise FenceError(f"the signature of {where} does not match the registry's key")
    found = index.parse(data, where)
    if found.serial < registry.serial:
        raise FenceError(f"{where} is older than an index seen before (serial {found.serial}, after {registry.serial})")
    if registry.key and found.serial > registry.serial:
        _save(folders, registry.name, registry._replace(serial=found.serial))
    return found


def offers(folders: Folders, registries: list[Registry]) -> tuple[list[Offer], list[str]]:
    """What the registries offer, and why some could not be read."""
    found, problems = [], []
    for registry in registries:
        try:
            found += [Offer(registry, entry) for entry in read_index(folders, registry).entries]
        except FenceError as error:
            problems.append(str(error))
    return found, problems


def fetch(offer: Offer) -> bytes:
    data = download.fetch(offer.registry.location, offer.entry.path)
    if hashlib.sha256(data).hexdigest() != offer.entry.sha256.lower():
        raise FenceError(f"the checksum of {offer.entry.name} does not match the registry's index")
    return data


def fitting(folders: Folders, project: str) -> list[Entry]:
    """The bundled packs that suit what a project holds."""
    entries = read_index(folders, configured(folders)[0]).entries
    return [
        entry for entry in entries if any(next(glob.iglob(pattern, root_dir=project), None) for pattern in entry.fits)
    ]
