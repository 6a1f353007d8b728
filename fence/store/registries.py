"""The registries that the person has added, and what each offers."""

import hashlib
import re
from typing import Any, NamedTuple

from fence.errors import FenceError
from fence.policy import extending
from fence.store import download, index
from fence.store.index import Entry, Index
from fence.system import locks, storage
from fence.system.folders import Folders, bundled
from fence.system.portable import os

VERSION = 1
BUNDLED = "bundled"
VALID_NAME = re.compile(r"[A-Za-z0-9][\w.-]*")
"""Of a registry or of an installed pack."""


class Registry(NamedTuple):
    name: str
    location: str
    key: str | None = None
    serial: int = 0
    """The newest index seen so far."""

    @property
    def source(self) -> str:
        """How the lock file names it. The bundled one moves with each install of Fence."""
        if self.name == BUNDLED:
            return BUNDLED
        return self.location


class Offer(NamedTuple):
    registry: Registry
    entry: Entry


def _file(folders: Folders) -> str:
    return os.path.join(folders.data, "registries.json")


def _added(folders: Folders) -> list[Registry]:
    added = storage.read_record(_file(folders), VERSION).get("registries", {})
    return [Registry(name, **fields) for name, fields in added.items()]


def configured(folders: Folders) -> list[Registry]:
    """The bundled one comes first."""
    return [Registry(BUNDLED, bundled("registry")), *_added(folders)]


def _save(folders: Folders, name: str, registry: Registry | None) -> None:
    """None removes the registry of that name."""
    with locks.locked(folders.data):
        added = storage.read_record(_file(folders), VERSION).get("registries", {})
        added.pop(name, None)
        if registry:
            added[name] = {"location": registry.location, "key": registry.key, "serial": registry.serial}
        storage.write_record(_file(folders), VERSION, {"registries": added})


def add(folders: Folders, name: str, location: str, key: str) -> Index:
    from fence.system import signatures

    if not VALID_NAME.fullmatch(name):
        raise FenceError(f"{name!r} cannot name a registry; use letters, digits, '.', '_' and '-'")
    if any(registry.name == name for registry in configured(folders)):
        raise FenceError(f"there is already a registry named {name}")
    registry = Registry(name, download.normalise(location), signatures.public_key(key))
    found = read_index(folders, registry)
    _save(folders, name, registry._replace(serial=found.serial))
    return found


def remove(folders: Folders, name: str) -> None:
    if not any(registry.name == name for registry in _added(folders)):
        raise FenceError(f"no added registry is named {name!r}; `fence registry list` shows them")
    _save(folders, name, None)


def _choose(folders: Folders, given: str | None) -> list[Registry]:
    """All that are configured, or the one given by its name, URL or path."""
    known = configured(folders)
    if given is None:
        return known
    if named := [registry for registry in known if registry.name == given]:
        return named
    location = download.normalise(given)
    for registry in known:
        if registry.location == location:
            return [registry]
    return [Registry(name=location, location=location)]


def read_index(folders: Folders, registry: Registry) -> Index:
    """Checks its signature, and remembers its serial so that no older index is taken later."""
    data = download.fetch(registry.location, index.FILE)
    where = f"{registry.location}/{index.FILE}"
    if registry.key:
        from fence.system import signatures

        signature = download.fetch(registry.location, index.SIGNATURE)
        if not signatures.verifies(registry.key, signature, data):
            raise FenceError(f"the signature of {where} does not match the registry's key")
    found = index.parse(data, where)
    if found.serial < registry.serial:
        raise FenceError(f"{where} is older than an index seen before (serial {found.serial}, after {registry.serial})")
    if registry.key and found.serial > registry.serial:
        _save(folders, registry.name, registry._replace(serial=found.serial))
    return found


def offers(folders: Folders, given: str | None) -> tuple[list[Offer], list[str]]:
    """What the given registry offers, or all of them; and why some could not be read."""
    found = []
    problems = []
    for registry in _choose(folders, given):
        try:
            found += [Offer(registry, entry) for entry in read_index(folders, registry).entries]
        except FenceError as error:
            problems.append(str(error))
    return found, problems


def search(folders: Folders, query: str, given: str | None) -> tuple[list[dict[str, Any]], list[str]]:
    """The offers that mention the query, and why some registries could not be read."""
    offered, problems = offers(folders, given)
    installed = extending.installed(folders)
    found = [
        {
            "name": entry.name,
            "version": entry.version,
            "registry": registry.name,
            "installed": entry.name in installed,
            "description": entry.description,
            "tags": entry.tags,
        }
        for registry, entry in offered
        if entry.mentions(query)
    ]
    return found, problems


def fetch(offer: Offer) -> bytes:
    data = download.fetch(offer.registry.location, offer.entry.path)
    if hashlib.sha256(data).hexdigest() != offer.entry.sha256.lower():
        raise FenceError(f"the checksum of {offer.entry.name} does not match the registry's index")
    return data
