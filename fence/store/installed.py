"""Installed packs and their lock file."""

import datetime
import hashlib
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from fence.errors import FenceError
from fence.policy import layers, pack
from fence.policy.document import error_for
from fence.policy.layers import Layer
from fence.policy.matching import fingerprint
from fence.policy.pack import Pack
from fence.policy.shapes import suggest
from fence.store import registries
from fence.store.registries import Offer
from fence.system import locks, storage
from fence.system.folders import Folders

VERSION = 1


class Candidate(NamedTuple):
    """A pack that is fetched and checked, but not yet installed."""

    name: str
    version: str
    source: str
    is_signed: bool
    pack: Pack
    loosenings: list[str]


def _lock_file(folders: Folders) -> str:
    return os.path.join(folders.data, "packs.lock.json")


def lock(folders: Folders) -> dict[str, dict[str, Any]]:
    entries: dict[str, dict[str, Any]] = storage.read_record(_lock_file(folders), VERSION).get("packs", {})
    return entries


def from_registry(folders: Folders, name: str, given: str | None) -> Candidate:
    found, problems = registries.offers(folders, registries.choose(folders, given))
    named = [offer for offer in found if offer.entry.name == name]
    if len(named) > 1:
        choices = " and ".join(offer.registry.name for offer in named)
        raise FenceError(f"{name} is offered by {choices}; choose one with --registry")
    if not named:
        hint = suggest(name, [offer.entry.name for offer in found])
        raise FenceError("\n".join(problems) or f"no registry offers a pack named {name!r}{hint}")
    return _of_offer(folders, named[0])


def _of_offer(folders: Folders, offer: Offer) -> Candidate:
    is_signed = bool(offer.registry.key)
    return _checked(
        folders, offer.entry.name, offer.entry.version, offer.registry.source, is_signed, registries.fetch(offer)
    )


def from_file(folders: Folders, path: str) -> Candidate:
    loaded = pack.load(path)
    if loaded.problems:
        raise error_for(loaded.problems)
    name = os.path.splitext(os.path.basename(path))[0].lstrip(".")
    return _checked(folders, name, loaded.fields.get("version", "local"), os.path.abspath(path), False, loaded.data)


def updated(folders: Folders, name: str, given: str | None) -> Candidate | None:
    """The pack's new content from where it came, or None if that has not changed."""
    entry = lock(folders).get(name)
    if entry is None or name not in layers.installed(folders):
        raise FenceError(f"{name} was not installed by `fence add`, so Fence cannot update it")
    is_file = given is None and entry["source"].endswith(layers.ENDINGS)
    candidate = (
        from_file(folders, entry["source"]) if is_file else from_registry(folders, name, given or entry["source"])
    )
    if entry.get("signed") and not candidate.is_signed and given is None:
        raise FenceError(f"{name} came from a signed registry that has been removed; add that registry again")
    return None if candidate.pack.data == pack.load(layers.installed(folders)[name]).data else candidate


def _checked(folders: Folders, name: str, version: str, source: str, is_signed: bool, data: bytes) -> Candidate:
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", name) or name == "recommended":
        raise FenceError(f"{name!r} cannot name an installed pack")
    loaded = pack.parse(data, layers.installed(folders).get(name) or os.path.join(folders.packs, f"{name}.yaml"))
    policy, layer = layers.personal(folders, leaving_out=name), Layer(f"pack {name}")
    if problems := policy.add(layers.chain_of(loaded, folders), layer):
        raise error_for(problem._replace(file=name) for problem in problems)
    loosenings = policy.loosened_by(layer)
    if os.path.exists(loaded.file):
        loosenings += _given_up(pack.load(loaded.file), loaded)
    return Candidate(name, version, source, is_signed, loaded, loosenings)


def _given_up(old: Pack, new: Pack) -> Iterator[str]:
    """What the installed version guards and the new one may not."""
    rules = {rule.id: rule for rule in new.rules}
    for rule in old.rules:
        if rule.id not in rules:
            yield f"drops its rule {rule.id}"
        elif rules[rule.id].effect.severity < rule.effect.severity:
            yield f"weakens its rule {rule.id} from {rule.effect} to {rules[rule.id].effect}"
        elif not {match.fingerprint for match in rule.matches} <= {
            match.fingerprint for match in rules[rule.id].matches
        }:
            yield f"changes what its rule {rule.id} matches"
        elif any(
            had and fingerprint(had) != fingerprint(getattr(rules[rule.id], key))
            for key, had in (("require", rule.require), ("limit", rule.limit), ("redact", rule.redact))
        ):
            yield f"changes what its rule {rule.id} requires, limits or redacts"
    known = {repr(exemption[:-1]) for exemption in old.exemptions}
    yield from (
        f"lifts its rule {e.rule} for some targets"
        for e in new.exemptions
        if e.rule in rules and repr(e[:-1]) not in known
    )
    for key in ("default", "overrides", "on_ask", "on_error", "taint"):
        if old.fields.get(key) and old.fields[key] != new.fields.get(key):
            yield f"changes its {key}"


def install(folders: Folders, candidate: Candidate) -> None:
    with locks.locked(folders.data):
        entries = lock(folders)
        entries[candidate.name] = {
            "version": candidate.version,
            "sha256": hashlib.sha256(candidate.pack.data).hexdigest(),
            "source": candidate.source,
            "signed": candidate.is_signed,
            "installed_at": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        }
        storage.private_folder(folders.packs)
        storage.write_atomically(candidate.pack.file, candidate.pack.data)
        storage.write_record(_lock_file(folders), VERSION, {"packs": entries})


def remove(folders: Folders, name: str) -> None:
    files = layers.installed(folders)
    if name not in files:
        raise FenceError(f"no installed pack is named {name!r}{suggest(name, files)}")
    with locks.locked(folders.data):
        entries = lock(folders)
        entries.pop(name, None)
        os.unlink(files[name])
        storage.write_record(_lock_file(folders), VERSION, {"packs": entries})


def listing(folders: Folders) -> list[dict[str, Any]]:
    entries, rows = lock(folders), []
    for name, path in layers.installed(folders).items():
        loaded, entry = pack.load(path), entries.get(name, {})
        is_edited = bool(entry) and entry["sha256"] != hashlib.sha256(loaded.data).hexdigest()
        state = "broken" if loaded.problems else "edited" if is_edited else "ok"
        rows.append(
            {
                "name": name,
                "version": entry.get("version"),
                "rules": len(loaded.rules),
                "state": state,
                "source": entry.get("source", path),
            }
        )
    return rows


def left_by_peer(home: str, folders: Folders) -> list[str]:
    """The packs that hoophq/fence installed and this Fence lacks."""
    theirs = layers.installed(folders._replace(data=os.path.join(home, ".fence")))
    return [path for name, path in theirs.items() if name not in layers.installed(folders)]
