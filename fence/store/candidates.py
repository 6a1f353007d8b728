"""Fetches and checks a pack before it is installed, and finds out what it would loosen."""

from collections.abc import Iterator
from typing import NamedTuple

from fence.errors import FenceError
from fence.policy import extending, layers, pack
from fence.policy.document import error_for
from fence.policy.layers import Layer
from fence.policy.matching import fingerprint
from fence.policy.pack import Pack, Rule
from fence.policy.shapes import suggest
from fence.store import download, registries
from fence.system.folders import Folders
from fence.system.portable import from_native, os
from fence.verdict import Decision

_KEYS_THAT_MAY_GUARD = ("default", "overrides", "on_ask", "on_error", "taint")


class Candidate(NamedTuple):
    """A pack that is fetched and checked, but not yet installed."""

    name: str
    version: str
    source: str
    is_signed: bool
    pack: Pack
    loosenings: list[str]
    new_default: Decision | None
    """What it would do, unlike any installed version, to each call that it does not allow."""

    @property
    def is_unsigned_download(self) -> bool:
        return download.is_url(self.source) and not self.is_signed


def find(folders: Folders, name_or_file: str, registry: str | None) -> Candidate:
    is_file = name_or_file.endswith(extending.ENDINGS) or "/" in from_native(name_or_file)
    if is_file:
        return from_file(folders, name_or_file)
    return from_registry(folders, name_or_file, registry)


def from_registry(folders: Folders, name: str, registry: str | None) -> Candidate:
    """With no `registry`, from the only one that offers it."""
    offers, problems = registries.offers(folders, registry)
    named = [offer for offer in offers if offer.entry.name == name]
    if len(named) > 1:
        choices = " and ".join(offer.registry.name for offer in named)
        raise FenceError(f"{name} is offered by {choices}; choose one with --registry")
    if not named and problems:
        raise FenceError("\n".join(problems))
    if not named:
        hint = suggest(name, [offer.entry.name for offer in offers])
        raise FenceError(f"no registry offers a pack named {name!r}{hint}")
    offer = named[0]
    return _checked(
        folders,
        registries.fetch(offer),
        name=name,
        version=offer.entry.version,
        source=offer.registry.source,
        is_signed=bool(offer.registry.key),
    )


def from_file(folders: Folders, path: str) -> Candidate:
    loaded = pack.load(path)
    if loaded.problems:
        raise error_for(loaded.problems)
    return _checked(
        folders,
        loaded.data,
        name=os.path.splitext(os.path.basename(path))[0].lstrip("."),
        version=loaded.fields.get("version", "local"),
        source=os.path.abspath(path),
        is_signed=False,
    )


def _checked(folders: Folders, data: bytes, *, name: str, version: str, source: str, is_signed: bool) -> Candidate:
    """Tries the pack on top of the others that are installed."""
    if not registries.VALID_NAME.fullmatch(name) or name == "recommended":
        raise FenceError(f"{name!r} cannot name an installed pack")
    destination = extending.installed(folders).get(name, os.path.join(folders.packs, f"{name}.yaml"))
    new = pack.parse(data, destination)

    policy = layers.personal(folders, leaving_out=name)
    layer = Layer(f"pack {name}")
    if problems := policy.add(extending.chain_of(new, folders), layer):
        raise error_for(problem._replace(file=name) for problem in problems)

    loosenings = [loosening.text for loosening in policy.loosenings_of(layer)]
    new_default = next((default.effect for default in policy.defaults if default.layer is layer), None)
    if os.path.exists(destination):
        old = pack.load(destination)
        loosenings += _given_up(old, new)
        if old.fields.get("default") == new.fields.get("default"):
            new_default = None
    return Candidate(name, version, source, is_signed, new, loosenings, new_default)


def _given_up(old: Pack, new: Pack) -> Iterator[str]:
    """What the installed version guards and the new one may not."""
    new_rules = {rule.id: rule for rule in new.rules}
    for rule in old.rules:
        if weakening := _weakening(rule, new_rules.get(rule.id)):
            yield weakening

    old_exemptions = {exemption.meaning for exemption in old.exemptions}
    for exemption in new.exemptions:
        if exemption.rule in new_rules and exemption.meaning not in old_exemptions:
            yield f"lifts its rule {exemption.rule} for some targets"

    for key in _KEYS_THAT_MAY_GUARD:
        if old.fields.get(key) and old.fields[key] != new.fields.get(key):
            yield f"changes its {key}"


def _weakening(old: Rule, new: Rule | None) -> str | None:
    """How the new version of a rule may guard less."""
    if new is None:
        return f"drops its rule {old.id}"
    if new.effect.severity < old.effect.severity:
        return f"weakens its rule {old.id} from {old.effect} to {new.effect}"
    new_matches = {match.fingerprint for match in new.matches}
    if any(match.fingerprint not in new_matches for match in old.matches):
        return f"changes what its rule {old.id} matches"
    for before, after in ((old.require, new.require), (old.limit, new.limit), (old.redact, new.redact)):
        if before and fingerprint(before) != fingerprint(after):
            return f"changes what its rule {old.id} requires, limits or redacts"
    return None
