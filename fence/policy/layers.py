"""Stacks packs into one policy: recommended, installed, the user's, the project's, `--rules`, `--policy`."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from fence.errors import FenceError
from fence.facts import KINDS, Read
from fence.policy import pack as packs
from fence.policy import trust
from fence.policy.document import Problem, error_for
from fence.policy.extending import ENDINGS, RECOMMENDED, chain_of, installed, with_problems
from fence.policy.matching import fingerprint
from fence.policy.pack import Exemption, Pack, Rule
from fence.policy.schema import SETTINGS
from fence.policy.settings import Settings, written
from fence.policy.shapes import suggest
from fence.stakes.machine import Machine
from fence.stakes.paths import upwards, within
from fence.system.folders import Folders
from fence.system.portable import os
from fence.system.regexes import compiled
from fence.verdict import Decision

BUILT_IN = "recommended"
"""The name of the lowest layer."""
PROJECT_FILES = tuple(f".fence{ending}" for ending in ENDINGS)
# These findings come from no pack, but an exception may name them.
DEFAULT_RULE = "default"
NO_UNDO_RULE = "no-undo"
SESSION_LAYER = "session"
"""Of the findings that come from a flag of the proxy, and from no rule."""
_FINGERPRINT_LENGTH = 32
_MOST_CACHED = 32
_LAYER_NAME = compiled(r"recommended|user config|(?:project|policy|--rules|pack)(?: .+)?")
_ABOUT_LATER_LAYERS = " (for a rule of a project or a policy, add `layer: project` or `layer: policy`)"


class Layer(NamedTuple):
    name: str
    base: str | None = None
    """Where its relative paths start; None for the workspace."""
    may_loosen: bool = True
    is_closed: bool = False
    """A policy: its default is deny unless it names another."""
    trusted: frozenset[str] = frozenset()
    """The fingerprints of the loosenings that hold even unless it `may_loosen`."""


class Loosening(NamedTuple):
    layer: Layer
    text: str
    fingerprint: str
    """It stays the same through comments, reasons, and changes to the rest of the file."""

    @property
    def is_permitted(self) -> bool:
        return self.layer.may_loosen or self.fingerprint in self.layer.trusted


class Source(NamedTuple):
    """One layer's files as they were read."""

    chain: list[Pack]
    layer: Layer
    is_explicit: bool = False
    """Named on the command line, so that a problem in it is an error."""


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
    loosenings: list[Loosening] = field(default_factory=list)
    """What each layer loosens, or would if it were trusted."""
    notices: list[str] = field(default_factory=list)
    sources: Sequence[Source] = ()
    redefined: set[str] = field(default_factory=set)
    """A layer that has redefined another's rule does not own it, and needs trust to loosen it further."""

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
        total = hashlib.sha256()
        for pack, layer in self.packs:
            total.update(hashlib.sha256(pack.data).digest())
            total.update(b"\x01" if layer.may_loosen else b"\x00")
            total.update("".join(sorted(layer.trusted)).encode())
        return total.hexdigest()

    @cached_property
    def follows_reads(self) -> bool:
        """Whether some rule needs to know of every read, which the recommended pack does not."""
        if any(active.layer.name != BUILT_IN for active in self.by_kind[Read.does]):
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

    def add(self, chain: Sequence[Pack], layer: Layer) -> list[Problem]:
        """Adds a pack after the packs that it extends, and returns what is wrong with them."""
        earlier_problems = len(self.problems)
        known = {pack.file for pack, _ in self.packs}
        # Nobody can tell what a broken pack meant, so only what tightens is taken from it.
        if any(pack.problems for pack in chain):
            layer = layer._replace(may_loosen=False, trusted=frozenset())
        for pack in chain:
            if pack.file not in known or pack is chain[-1]:
                self._add_pack(pack, layer)
        default = _default_of(chain, layer)
        if default.effect is not Decision.ALLOW:
            self.defaults.append(default)
        return self.problems[earlier_problems:]

    def loosenings_of(self, layer: Layer) -> list[Loosening]:
        return [loosening for loosening in self.loosenings if loosening.layer.name == layer.name]

    def _permits(self, layer: Layer, text: str, *meaning: object) -> bool:
        """Notes the loosening, whether or not the layer may make it."""
        digest = hashlib.sha256(fingerprint(meaning).encode()).hexdigest()[:_FINGERPRINT_LENGTH]
        self.loosenings.append(Loosening(layer, text, digest))
        return self.loosenings[-1].is_permitted

    def _is_own(self, versions: Sequence[Active], layer: Layer) -> bool:
        return all(active.layer == layer and active.rule.id not in self.redefined for active in versions)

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
            if replaces and self._is_own(versions, layer):
                versions.clear()
            elif replaces and self._permits(layer, f"redefines the rule {rule.id}", "rule", *rule.meaning):
                versions.clear()
                self.redefined.add(rule.id)
            versions.append(Active(rule, rule.effect, layer))

    def _add_overrides(self, pack: Pack, layer: Layer) -> None:
        overrides = pack.fields.get("overrides", {})
        for name, effect in overrides.items():
            versions = self._versions_of(name, pack, overrides.lines[name])
            for index, active in enumerate(versions):
                loosens = effect.severity < active.effect.severity and not self._is_own([active], layer)
                text = f"weakens {name} from {active.effect} to {effect}"
                if not loosens or self._permits(layer, text, "override", name, effect):
                    versions[index] = active._replace(effect=effect)

    def _add_settings(self, pack: Pack, layer: Layer) -> None:
        for name in SETTINGS:
            if name not in pack.fields:
                continue
            value = pack.fields[name]
            if name == "redact":
                value = (*self.settings.redact, *value)
            loosens = self.settings.is_loosened_by(name, value)
            if not loosens or self._permits(layer, f"sets {name} to {written(value)}", "setting", name, value):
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
        is_own = bool(versions) and self._is_own(versions, layer)
        if is_own and not layer.may_loosen:
            # A later layer may have a rule of the same id.
            self.exemptions.append((exemption._replace(layer=layer.name), layer))
        elif is_own or self._permits(layer, f"lifts {exemption.rule} for {exemption.scope}", exemption.meaning):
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


def denies_everything(chain: Sequence[Pack]) -> bool:
    """As a policy."""
    default = _default_of(chain, policy_layer(chain[-1].file))
    is_excepted = any(exemption.rule == DEFAULT_RULE for pack in chain for exemption in pack.exemptions)
    return default.effect is Decision.DENY and not default.exempting and not is_excepted


def project_files(machine: Machine, folder: str | None = None) -> Iterator[str]:
    """From the top of the project down to a folder, which is usually the one where the agent was started."""
    last = folder or machine.started_in
    tree = machine.work_tree(last)
    for above in reversed(list(upwards(last))):
        # Without a work tree, every folder counts but the home folder and those above it.
        is_in_project = within(above, tree.root) if tree else not within(machine.home, above)
        if is_in_project or above == last == machine.started_in:
            yield from filter(os.path.lexists, [os.path.join(above, name) for name in PROJECT_FILES])


def _personal_sources(folders: Folders, leaving_out: str | None = None) -> list[Source]:
    sources = [Source([packs.load(RECOMMENDED)], Layer(BUILT_IN))]
    for name, path in installed(folders).items():
        loaded = {pack.file for source in sources for pack in source.chain}
        if name != leaving_out and path not in loaded:
            sources.append(Source(chain_of(packs.load(path), folders), Layer(f"pack {name}")))
    return sources


def _sources(
    machine: Machine, extra_files: Sequence[str] = (), policy_file: str | None = None, folder: str | None = None
) -> list[Source]:
    folders = machine.folders
    sources = _personal_sources(folders)
    user_config = folders.user_config
    if os.path.lexists(user_config):
        sources.append(Source(chain_of(packs.load(user_config), folders), Layer("user config")))
    for path in project_files(machine, folder):
        sources.append(project_source(machine, path))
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


def project_source(machine: Machine, path: str) -> Source:
    chain = chain_of(packs.load(path), machine.folders)
    try:
        given = trust.of(machine, path, chain)
    except FenceError as error:
        given = trust.Trust()
        chain[-1] = with_problems(chain[-1], [Problem(path, None, f"it is not trusted, because {error}")])
    layer = Layer(f"project {machine.shorten(path)}", os.path.dirname(path), given.is_whole, trusted=given.loosenings)
    return Source(chain, layer)


def _stack(sources: Iterable[Source]) -> Policy:
    policy = Policy(sources=list(sources))
    for chain, layer, is_explicit in policy.sources:
        problems = policy.add(chain, layer)
        if problems and is_explicit:
            raise error_for(problems)
        ignored = [loosening.text for loosening in policy.loosenings_of(layer) if not loosening.is_permitted]
        if ignored and not layer.may_loosen:
            policy.notices.append(_notice_of_ignored(layer, ignored))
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
    folder = os.path.dirname(file) if os.path.basename(file) in PROJECT_FILES else None
    return _stack(source for source in _sources(machine, folder=folder) if source.chain[-1].file != file)


def examined(machine: Machine, file: str) -> tuple[list[Pack], list[Problem]]:
    """A pack or a policy with what it extends, and what is wrong with them here."""
    chain = chain_of(load_policy(file), machine.folders)
    return chain, without(machine, os.path.abspath(file)).add(chain, Layer(file))


_stacked: dict[object, Policy] = {}


def assemble(machine: Machine, extra_files: Sequence[str] = (), policy_file: str | None = None) -> Policy:
    """The policy in force. Its files are looked at every time, and stacked again only if they differ."""
    return _stack_once(_sources(machine, extra_files, policy_file))


def with_project_files(policy: Policy, machine: Machine, files: Sequence[str]) -> Policy:
    """What is named on the command line stays on top."""
    sources = [*policy.sources, *(project_source(machine, file) for file in files)]
    return _stack_once(sorted(sources, key=lambda source: source.is_explicit))


def _stack_once(sources: Sequence[Source]) -> Policy:
    key = tuple((pack.file, pack.data, pack.problems, layer) for chain, layer, _ in sources for pack in chain)
    if len(_stacked) > _MOST_CACHED:
        _stacked.clear()
    policy = _stacked.get(key)
    if policy is None:
        # Another thread may have been quicker.
        policy = _stacked.setdefault(key, _stack(sources))
    return policy
