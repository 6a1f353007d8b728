"""Stacks packs into one policy: recommended, installed, the user's, the project's, `--rules`, `--policy`."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from fence.errors import FenceError
from fence.facts import KINDS, Read
from fence.policy import pack as packs
from fence.policy import trust
from fence.policy.document import Problem, error_for
from fence.policy.pack import Exemption, Pack, Rule
from fence.policy.schema import SETTINGS
from fence.policy.settings import Settings, written
from fence.policy.shapes import suggest
from fence.stakes.machine import Machine
from fence.stakes.paths import upwards, within
from fence.system.folders import Folders, bundled
from fence.verdict import Decision, Finding, Verdict

RECOMMENDED = os.path.join(bundled("packs"), "recommended.yaml")
ENDINGS = (".yaml", ".yml")
# These findings come from no pack, but an exception may name them.
DEFAULT_RULE, NO_UNDO_RULE = "default", "no-undo"
SESSION_LAYER = "session"
"""Of the findings that come from a flag of the proxy, and from no rule."""
_MOST_EXTENDED = 64
_LAYER_NAME = re.compile(r"recommended|user config|(?:project|policy|--rules|pack)(?: .+)?")
_ABOUT_LATER_LAYERS = " (for a rule of a project or a policy, add `layer: project` or `layer: policy`)"


class Layer(NamedTuple):
    name: str
    base: str | None = None
    """Where its relative paths start; None for the workspace."""
    may_loosen: bool = True
    is_closed: bool = False
    """A policy: its default is deny unless it names another."""


class Active(NamedTuple):
    rule: Rule
    effect: Decision
    layer: Layer


class Default(NamedTuple):
    effect: Decision
    layer: Layer
    exempting: tuple[Rule, ...]


@dataclass
class Policy:
    rules: dict[str, list[Active]] = field(default_factory=dict)
    exemptions: list[tuple[Exemption, Layer]] = field(default_factory=list)
    defaults: list[Default] = field(default_factory=list)
    settings: Settings = field(default_factory=Settings)
    packs: list[tuple[Pack, Layer]] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    loosenings: list[tuple[Layer, str]] = field(default_factory=list)
    """What each layer loosens, or would if it were trusted."""
    notices: list[str] = field(default_factory=list)

    @cached_property
    def by_kind(self) -> dict[str, list[Active]]:
        table: dict[str, list[Active]] = {kind: [] for kind in KINDS}
        for active in (active for versions in self.rules.values() for active in versions):
            for kind in {kind for match in active.rule.matches for kind in match.kinds or KINDS}:
                table[kind].append(active)
        return table

    @cached_property
    def digest(self) -> str:
        """Of every pack's bytes in order, and of whether each may loosen."""
        import hashlib

        parts = (hashlib.sha256(pack.data).digest() + bytes([layer.may_loosen]) for pack, layer in self.packs)
        return hashlib.sha256(b"".join(parts)).hexdigest()

    @cached_property
    def follows_reads(self) -> bool:
        return any(active.layer.name != "recommended" for active in self.by_kind[Read.does]) or any(
            "paths" in rule.require for pack, _ in self.packs for rule in pack.rules
        )

    @cached_property
    def own_files(self) -> list[str]:
        """Those of `--policy`."""
        return [file for pack, layer in self.packs if layer.is_closed for file in (pack.file, *pack.imported)]

    def matched(self, verdict: Verdict) -> list[tuple[Rule, Finding]]:
        """Each rule behind a verdict's findings, once."""
        found = {(finding.rule, finding.layer): finding for finding in verdict.findings}
        return [
            (active.rule, finding)
            for (name, layer), finding in found.items()
            for active in self.rules.get(name, ())
            if active.layer.name == layer
        ]

    def add(self, chain: Sequence[Pack], layer: Layer) -> list[Problem]:
        """Adds a pack after the packs that it extends, and returns what is wrong with them."""
        earlier = len(self.problems)
        known = {pack.file for pack, _ in self.packs}
        # Nobody can tell what a broken pack meant, so only what tightens is taken from it.
        layer = layer._replace(may_loosen=layer.may_loosen and not any(pack.problems for pack in chain))
        for pack in chain:
            if pack.file not in known or pack is chain[-1]:
                self.packs.append((pack, layer))
                self.problems += pack.problems
                self._add_rules(pack, layer)
                self._add_changes(pack, layer)
        stated = [pack for pack in chain if "default" in pack.fields]
        default = stated[-1].fields["default"] if stated else Decision.DENY if layer.is_closed else Decision.ALLOW
        if default is not Decision.ALLOW:
            # In schema 1 nothing is exempt from the default.
            rules = (rule for pack in chain for rule in pack.rules if not stated or stated[-1].schema > 1)
            exempting = tuple(rule for rule in rules if rule.effect in (Decision.ALLOW, Decision.ASK))
            self.defaults.append(Default(default, layer, exempting))
        return self.problems[earlier:]

    def loosened_by(self, layer: Layer) -> list[str]:
        return [text for owner, text in self.loosenings if owner.name == layer.name]

    def _permits(self, layer: Layer, loosening: str) -> bool:
        self.loosenings.append((layer, loosening))
        return layer.may_loosen

    def _add_rules(self, pack: Pack, layer: Layer) -> None:
        for rule in pack.rules:
            versions = self.rules.setdefault(rule.id, [])
            earlier = [active for active in versions if active.layer != layer]
            replaces = pack.schema > 1 and pack.translation is None
            if replaces and (not earlier or self._permits(layer, f"redefines the rule {rule.id}")):
                versions.clear()
            versions.append(Active(rule, rule.effect, layer))

    def _add_changes(self, pack: Pack, layer: Layer) -> None:
        overrides = pack.fields.get("overrides", {})
        for name, effect in overrides.items():
            versions = self._named(name, pack, overrides.lines[name])
            for index, active in enumerate(versions):
                is_weaker = effect.severity < active.effect.severity and active.layer != layer
                if not is_weaker or self._permits(layer, f"weakens {name} from {active.effect} to {effect}"):
                    versions[index] = active._replace(effect=effect)
        for exemption in pack.exemptions:
            self._add_exemption(exemption, pack, layer)
        for name in filter(pack.fields.__contains__, SETTINGS):
            value: Any = (*self.settings.redact, *pack.fields[name]) if name == "redact" else pack.fields[name]
            if not self.settings.is_loosened_by(name, value) or self._permits(
                layer, f"sets {name} to {written(value)}"
            ):
                self.settings = self.settings._replace(**{name: value})

    def _add_exemption(self, exemption: Exemption, pack: Pack, layer: Layer) -> None:
        """One that is reported as wrong lifts nothing."""
        versions: list[Active] = []
        if exemption.layer is not None:
            if not _LAYER_NAME.fullmatch(exemption.layer):
                text = f"no layer is called {exemption.layer!r}; write project, policy or --rules"
                self.problems.append(Problem(pack.file, exemption.line, text))
                return
        elif exemption.rule not in (DEFAULT_RULE, NO_UNDO_RULE):
            versions = self._named(exemption.rule, pack, exemption.line, _ABOUT_LATER_LAYERS)
            if not versions:
                return
        is_own = bool(versions) and all(active.layer == layer for active in versions)
        targets = ", ".join([*exemption.paths, *exemption.commands])
        if is_own and not layer.may_loosen:
            # A later layer may have a rule of the same id.
            self.exemptions.append((exemption._replace(layer=layer.name), layer))
        elif is_own or self._permits(layer, f"lifts {exemption.rule} for {targets}"):
            self.exemptions.append((exemption, layer))

    def _named(self, name: str, pack: Pack, line: int, advice: str = "") -> list[Active]:
        if name not in self.rules:
            text = f"unknown rule id {name!r}{suggest(name, self.rules)}{advice}"
            self.problems.append(Problem(pack.file, line, text))
        return self.rules.get(name, [])


def installed(folders: Folders) -> dict[str, str]:
    """Each installed pack's file, by its name. The folder decides what is active."""
    names = sorted(os.listdir(folders.packs)) if os.path.isdir(folders.packs) else []
    return {os.path.splitext(name)[0]: os.path.join(folders.packs, name) for name in names if name.endswith(ENDINGS)}


def chain_of(top: Pack, folders: Folders) -> list[Pack]:
    """The pack, after everything that it extends."""
    chain: dict[str, Pack] = {}

    def visit(pack: Pack, extending: tuple[str, ...]) -> None:
        problems = []
        for entry in pack.fields.get("extends", ()):
            line, path = pack.fields.lines["extends"], _extended_file(entry, pack, folders)
            if path is None:
                hint = suggest(entry, installed(folders)) or f"; run: fence add {entry}"
                problems.append(Problem(pack.file, line, f"it extends {entry!r}, which is not installed{hint}"))
            elif path in extending or len(chain) + len(extending) > _MOST_EXTENDED:
                problems.append(Problem(pack.file, line, f"extending {entry!r} goes round in a circle, or too deep"))
            elif not os.path.lexists(path):
                problems.append(Problem(pack.file, line, f"it extends {entry!r}, but there is no {path}"))
            elif path not in chain and path != RECOMMENDED:
                visit(packs.load(path), (*extending, path))
        chain[pack.file] = pack._replace(problems=(*pack.problems, *problems)) if problems else pack

    visit(top, (os.path.realpath(top.file),))
    return list(chain.values())


def _extended_file(entry: str, pack: Pack, folders: Folders) -> str | None:
    if "/" in entry or "\\" in entry or entry.endswith(ENDINGS):
        return os.path.realpath(os.path.join(os.path.dirname(pack.file), entry.replace("\\", "/").replace("\0", "")))
    return RECOMMENDED if entry == "recommended" else installed(folders).get(entry)


def project_files(machine: Machine) -> Iterator[str]:
    """From the top of the project down to where the agent was started."""
    tree = machine.work_tree(machine.started_in)
    for folder in reversed(list(upwards(machine.started_in))):
        is_in_project = within(folder, tree.root) if tree else not within(machine.home, folder)
        if is_in_project or folder == machine.started_in:
            yield from filter(os.path.lexists, (os.path.join(folder, f".fence{ending}") for ending in ENDINGS))


class Source(NamedTuple):
    """One layer's files as they were read."""

    chain: list[Pack]
    layer: Layer
    is_explicit: bool = False
    """Named on the command line, so that a problem in it is an error."""


def _personal_sources(folders: Folders, leaving_out: str | None = None) -> list[Source]:
    sources = [Source([packs.load(RECOMMENDED)], Layer("recommended"))]
    for name, path in installed(folders).items():
        if name != leaving_out and not any(pack.file == path for source in sources for pack in source.chain):
            sources.append(Source(chain_of(packs.load(path), folders), Layer(f"pack {name}")))
    return sources


def _sources(machine: Machine, extra_files: Sequence[str] = (), policy_file: str | None = None) -> list[Source]:
    folders = machine.folders
    sources = _personal_sources(folders)
    if os.path.lexists(config := folders.user_config):
        sources.append(Source(chain_of(packs.load(config), folders), Layer("user config")))
    sources += (_project_source(machine, path) for path in project_files(machine))
    sources += (Source(chain_of(packs.load(path), folders), Layer(f"--rules {path}"), True) for path in extra_files)
    if policy_file is not None:
        sources.append(Source(chain_of(load_policy(policy_file), folders), policy_layer(policy_file), True))
    return sources


def load_policy(path: str) -> Pack:
    """A pack, or another tool's policy."""
    from fence.policy import peers

    return peers.load(path)


def policy_layer(path: str) -> Layer:
    return Layer(f"policy {os.path.basename(path)}", is_closed=True)


def project_layer(machine: Machine, path: str) -> Layer:
    return Layer(f"project {machine.shorten(path)}", os.path.dirname(path))


def _project_source(machine: Machine, path: str) -> Source:
    chain = chain_of(packs.load(path), machine.folders)
    try:
        is_trusted = trust.is_trusted(machine, path, chain)
    except FenceError as error:
        is_trusted, problem = False, Problem(path, None, f"it is not trusted, because {error}")
        chain[-1] = chain[-1]._replace(problems=(*chain[-1].problems, problem))
    return Source(chain, project_layer(machine, path)._replace(may_loosen=is_trusted))


def _stack(sources: Iterable[Source]) -> Policy:
    policy = Policy()
    for chain, layer, is_explicit in sources:
        problems = policy.add(chain, layer)
        if problems and is_explicit:
            raise error_for(problems)
        if not layer.may_loosen and (ignored := policy.loosened_by(layer)):
            more = f", and {len(ignored) - 1} more" if ignored[1:] else ""
            policy.notices.append(
                f"The {layer.name} {ignored[0]}{more}. Fence ignores that until you run `fence trust`."
            )
    return policy


def personal(folders: Folders, *, leaving_out: str | None = None) -> Policy:
    """The recommended and the installed packs, in a policy that the caller may add to."""
    return _stack(_personal_sources(folders, leaving_out))


def without(machine: Machine, file: str) -> Policy:
    """All that is in force but this file, in a policy that the caller may add to."""
    return _stack(source for source in _sources(machine) if source.chain[-1].file != file)


def examined(machine: Machine, file: str) -> tuple[list[Pack], list[Problem]]:
    """A pack or a policy with what it extends, and what is wrong with them here."""
    chain = chain_of(load_policy(file), machine.folders)
    return chain, without(machine, os.path.abspath(file)).add(chain, Layer(file))


_stacked: dict[object, Policy] = {}


def assemble(machine: Machine, extra_files: Sequence[str] = (), policy_file: str | None = None) -> Policy:
    """The policy in force. Its files are read every time, and stacked again only if they differ."""
    sources = _sources(machine, extra_files, policy_file)
    key = tuple((pack.file, pack.data, pack.problems, layer) for chain, layer, _ in sources for pack in chain)
    if len(_stacked) > 32:
        _stacked.clear()
    return _stacked.get(key) or _stacked.setdefault(key, _stack(sources))
