"""Stacks packs into one policy: recommended, installed, the user's, the project's, `--rules`, `--policy`."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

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
DEFAULT_RULE = "default"
NO_UNDO_RULE = "no-undo"
SESSION_LAYER = "session"
"""Of the findings that come from a flag of the proxy, and from no rule."""
_MOST_EXTENDED = 64
_MOST_CACHED = 32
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
    """A rule as it is in force, with its effect after any overrides."""

    rule: Rule
    effect: Decision
    layer: Layer


class Default(NamedTuple):
    """A layer's effect for whatever none of the `exempting` rules matches."""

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
        """The rules that can match each kind of fact."""
        table: dict[str, list[Active]] = {kind: [] for kind in KINDS}
        for versions in self.rules.values():
            for active in versions:
                for kind in _kinds_matched_by(active.rule):
                    table[kind].append(active)
        return table

    @cached_property
    def digest(self) -> str:
        """Of every pack's bytes in order, and of whether each may loosen."""
        import hashlib

        total = hashlib.sha256()
        for pack, layer in self.packs:
            total.update(hashlib.sha256(pack.data).digest())
            total.update(b"\x01" if layer.may_loosen else b"\x00")
        return total.hexdigest()

    @cached_property
    def follows_reads(self) -> bool:
        """Whether some rule needs to know of every read, which the recommended pack does not."""
        if any(active.layer.name != "recommended" for active in self.by_kind[Read.does]):
            return True
        return any("paths" in rule.require for pack, _ in self.packs for rule in pack.rules)

    @cached_property
    def own_files(self) -> list[str]:
        """The files that `--policy` brings in."""
        files = []
        for pack, layer in self.packs:
            if layer.is_closed:
                files += [pack.file, *pack.imported]
        return files

    def matched(self, verdict: Verdict) -> list[tuple[Rule, Finding]]:
        """Each rule behind a verdict's findings, once."""
        found = {(finding.rule, finding.layer): finding for finding in verdict.findings}
        matched = []
        for finding in found.values():
            for active in self.rules.get(finding.rule, ()):
                if active.layer.name == finding.layer:
                    matched.append((active.rule, finding))
        return matched

    def add(self, chain: Sequence[Pack], layer: Layer) -> list[Problem]:
        """Adds a pack after the packs that it extends, and returns what is wrong with them."""
        earlier_problems = len(self.problems)
        known = {pack.file for pack, _ in self.packs}
        # Nobody can tell what a broken pack meant, so only what tightens is taken from it.
        if any(pack.problems for pack in chain):
            layer = layer._replace(may_loosen=False)
        for pack in chain:
            if pack.file not in known or pack is chain[-1]:
                self._add_pack(pack, layer)
        default = _default_of(chain, layer)
        if default.effect is not Decision.ALLOW:
            self.defaults.append(default)
        return self.problems[earlier_problems:]

    def loosened_by(self, layer: Layer) -> list[str]:
        return [text for owner, text in self.loosenings if owner.name == layer.name]

    def _permits(self, layer: Layer, loosening: str) -> bool:
        """Notes the loosening, whether or not the layer may make it."""
        self.loosenings.append((layer, loosening))
        return layer.may_loosen

    def _add_pack(self, pack: Pack, layer: Layer) -> None:
        self.packs.append((pack, layer))
        self.problems += pack.problems
        self._add_rules(pack, layer)
        self._add_overrides(pack, layer)
        for exemption in pack.exemptions:
            self._add_exemption(exemption, pack, layer)
        self._add_settings(pack, layer)

    def _add_rules(self, pack: Pack, layer: Layer) -> None:
        # In schema 1, and in another tool's policy, a rule stands beside an earlier one of the same id.
        replaces = pack.schema > 1 and pack.translation is None
        for rule in pack.rules:
            versions = self.rules.setdefault(rule.id, [])
            is_own = all(active.layer == layer for active in versions)
            if replaces and (is_own or self._permits(layer, f"redefines the rule {rule.id}")):
                versions.clear()
            versions.append(Active(rule, rule.effect, layer))

    def _add_overrides(self, pack: Pack, layer: Layer) -> None:
        overrides = pack.fields.get("overrides", {})
        for name, effect in overrides.items():
            versions = self._versions_of(name, pack, overrides.lines[name])
            for index, active in enumerate(versions):
                loosens = effect.severity < active.effect.severity and active.layer != layer
                if not loosens or self._permits(layer, f"weakens {name} from {active.effect} to {effect}"):
                    versions[index] = active._replace(effect=effect)

    def _add_settings(self, pack: Pack, layer: Layer) -> None:
        for name in SETTINGS:
            if name not in pack.fields:
                continue
            value = pack.fields[name]
            if name == "redact":
                value = (*self.settings.redact, *value)
            loosens = self.settings.is_loosened_by(name, value)
            if not loosens or self._permits(layer, f"sets {name} to {written(value)}"):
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
            versions = self._versions_of(exemption.rule, pack, exemption.line, _ABOUT_LATER_LAYERS)
            if not versions:
                return
        is_own = bool(versions) and all(active.layer == layer for active in versions)
        targets = ", ".join([*exemption.paths, *exemption.commands])
        if is_own and not layer.may_loosen:
            # A later layer may have a rule of the same id.
            self.exemptions.append((exemption._replace(layer=layer.name), layer))
        elif is_own or self._permits(layer, f"lifts {exemption.rule} for {targets}"):
            self.exemptions.append((exemption, layer))

    def _versions_of(self, name: str, pack: Pack, line: int, advice: str = "") -> list[Active]:
        """The rules of this id. That there is none is a problem of the pack that names it."""
        if name not in self.rules:
            text = f"unknown rule id {name!r}{suggest(name, self.rules)}{advice}"
            self.problems.append(Problem(pack.file, line, text))
        return self.rules.get(name, [])


def _kinds_matched_by(rule: Rule) -> set[str]:
    kinds: set[str] = set()
    for match in rule.matches:
        kinds.update(match.kinds or KINDS)
    return kinds


def _default_of(chain: Sequence[Pack], layer: Layer) -> Default:
    """The last pack that states a default decides."""
    rules = [rule for pack in chain for rule in pack.rules]
    exempting = tuple(rule for rule in rules if rule.effect in (Decision.ALLOW, Decision.ASK))
    for pack in reversed(chain):
        if "default" in pack.fields:
            # In schema 1 nothing is exempt from the default.
            if pack.schema == 1:
                exempting = ()
            return Default(pack.fields["default"], layer, exempting)
    effect = Decision.DENY if layer.is_closed else Decision.ALLOW
    return Default(effect, layer, exempting)


def installed(folders: Folders) -> dict[str, str]:
    """Each installed pack's file, by its name. The folder decides what is active."""
    if not os.path.isdir(folders.packs):
        return {}
    names = [name for name in sorted(os.listdir(folders.packs)) if name.endswith(ENDINGS)]
    return {os.path.splitext(name)[0]: os.path.join(folders.packs, name) for name in names}


def chain_of(top: Pack, folders: Folders) -> list[Pack]:
    """The pack, after everything that it extends."""
    chain: dict[str, Pack] = {}

    def visit(pack: Pack, extending: tuple[str, ...]) -> None:
        problems = []
        for entry in pack.fields.get("extends", ()):
            line = pack.fields.lines["extends"]
            path = _extended_file(entry, pack, folders)
            if path is None:
                hint = suggest(entry, installed(folders)) or f"; run: fence add {entry}"
                problems.append(Problem(pack.file, line, f"it extends {entry!r}, which is not installed{hint}"))
            elif path in extending or len(chain) + len(extending) > _MOST_EXTENDED:
                problems.append(Problem(pack.file, line, f"extending {entry!r} goes round in a circle, or too deep"))
            elif not os.path.lexists(path):
                problems.append(Problem(pack.file, line, f"it extends {entry!r}, but there is no {path}"))
            elif path not in chain and path != RECOMMENDED:
                visit(packs.load(path), (*extending, path))
        chain[pack.file] = _with_problems(pack, problems)

    visit(top, (os.path.realpath(top.file),))
    return list(chain.values())


def _with_problems(pack: Pack, problems: list[Problem]) -> Pack:
    if not problems:
        return pack
    return pack._replace(problems=(*pack.problems, *problems))


def _extended_file(entry: str, pack: Pack, folders: Folders) -> str | None:
    is_a_path = "/" in entry or "\\" in entry or entry.endswith(ENDINGS)
    if is_a_path:
        relative = entry.replace("\\", "/").replace("\0", "")
        return os.path.realpath(os.path.join(os.path.dirname(pack.file), relative))
    if entry == "recommended":
        return RECOMMENDED
    return installed(folders).get(entry)


def project_files(machine: Machine) -> Iterator[str]:
    """From the top of the project down to where the agent was started."""
    tree = machine.work_tree(machine.started_in)
    for folder in reversed(list(upwards(machine.started_in))):
        # Without a work tree, every folder counts but the home folder and those above it.
        is_in_project = within(folder, tree.root) if tree else not within(machine.home, folder)
        if is_in_project or folder == machine.started_in:
            candidates = [os.path.join(folder, f".fence{ending}") for ending in ENDINGS]
            yield from filter(os.path.lexists, candidates)


class Source(NamedTuple):
    """One layer's files as they were read."""

    chain: list[Pack]
    layer: Layer
    is_explicit: bool = False
    """Named on the command line, so that a problem in it is an error."""


def _personal_sources(folders: Folders, leaving_out: str | None = None) -> list[Source]:
    sources = [Source([packs.load(RECOMMENDED)], Layer("recommended"))]
    for name, path in installed(folders).items():
        loaded = {pack.file for source in sources for pack in source.chain}
        if name != leaving_out and path not in loaded:
            sources.append(Source(chain_of(packs.load(path), folders), Layer(f"pack {name}")))
    return sources


def _sources(machine: Machine, extra_files: Sequence[str] = (), policy_file: str | None = None) -> list[Source]:
    folders = machine.folders
    sources = _personal_sources(folders)
    user_config = folders.user_config
    if os.path.lexists(user_config):
        sources.append(Source(chain_of(packs.load(user_config), folders), Layer("user config")))
    for path in project_files(machine):
        sources.append(_project_source(machine, path))
    for path in extra_files:
        sources.append(Source(chain_of(packs.load(path), folders), Layer(f"--rules {path}"), is_explicit=True))
    if policy_file is not None:
        sources.append(Source(chain_of(load_policy(policy_file), folders), policy_layer(policy_file), is_explicit=True))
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
        is_trusted = False
        chain[-1] = _with_problems(chain[-1], [Problem(path, None, f"it is not trusted, because {error}")])
    return Source(chain, project_layer(machine, path)._replace(may_loosen=is_trusted))


def _stack(sources: Iterable[Source]) -> Policy:
    policy = Policy()
    for chain, layer, is_explicit in sources:
        problems = policy.add(chain, layer)
        if problems and is_explicit:
            raise error_for(problems)
        loosenings = policy.loosened_by(layer)
        if loosenings and not layer.may_loosen:
            policy.notices.append(_notice_of_ignored(layer, loosenings))
    return policy


def _notice_of_ignored(layer: Layer, loosenings: list[str]) -> str:
    summary, *others = loosenings
    if others:
        summary += f", and {len(others)} more"
    return f"The {layer.name} {summary}. Fence ignores that until you run `fence trust`."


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
    if len(_stacked) > _MOST_CACHED:
        _stacked.clear()
    policy = _stacked.get(key)
    if policy is None:
        # Another thread may have been quicker.
        policy = _stacked.setdefault(key, _stack(sources))
    return policy
