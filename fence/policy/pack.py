"""One pack file, read and checked."""

import datetime
import functools
import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fence.facts import KINDS
from fence.policy import document, schema, storable
from fence.policy.document import Node, Problem, Unreadable
from fence.policy.matching import Match
from fence.policy.shapes import Located, Shape
from fence.system import cache
from fence.system.stamps import Stamps
from fence.verdict import Decision, Finding

_READABLE_VERSIONS = ("0", "1", "2")
_LONGEST_VERSION_SHOWN = 20
_MOST_KEPT = 128
_LENGTH_WITHOUT_A_ZONE = len("2030-01-31T13:00:00")
_SAME_BY_ANOTHER_TOOL = {"read-credential-files": "secret-read-into-context"}


class Case(NamedTuple):
    """A rule's words for some of what it matches."""

    matches: tuple[Match, ...]
    message: str | None
    instead: str | None


class Rule(NamedTuple):
    id: str
    effect: Decision
    matches: tuple[Match, ...]
    message: str
    instead: str
    description: str
    tests: Mapping[str, Any]
    line: int
    require: Mapping[str, Any]
    limit: Mapping[str, Any]
    redact: frozenset[str]
    cases: tuple[Case, ...] = ()

    @property
    def meaning(self) -> list[object]:
        """All of it but its words and its tests."""
        matches = [match.fingerprint for match in self.matches]
        return [self.id, self.effect, matches, self.require, self.limit, self.redact]

    @property
    def is_about_flags(self) -> bool:
        return any(match.is_about_flags for match in self.matches)


def by_meaning(rule_id: str) -> str:
    """One id for the built-in rules that differ only in the tool that is used."""
    return _SAME_BY_ANOTHER_TOOL.get(rule_id, rule_id)


class Exemption(NamedTuple):
    """One entry of `exceptions`."""

    rule: str
    paths: list[str]
    commands: list[str]
    folder: str | None
    until: datetime.datetime | None
    layer: str | None
    line: int
    subfolders: bool = True
    targets: Sequence[str] = ()
    arguments: str | None = None
    calls: Sequence[str] = ()
    kinds: Sequence[str] = ()
    code: str | None = None
    """Of the ask that `fence allow` wrote it for."""

    @property
    def meaning(self) -> str:
        """The same for two that lift the same."""
        given = {name: value for name, value in self._replace(line=0, code=None)._asdict().items() if value}
        # A day ends by the local clock, which may be set to another zone.
        return json.dumps({**given, "until": self.until and self.until.isoformat()[:_LENGTH_WITHOUT_A_ZONE]})

    @property
    def scope(self) -> str:
        """What it covers, in words."""
        parts = [*self.paths, *self.commands, *self.calls, *self.kinds] or list(self.targets)
        scope = ", ".join(parts)
        if self.arguments:
            scope += f" with {self.arguments}"
        if self.folder:
            scope += f" in {self.folder}"
        if self.until:
            scope += f" until {self.until.astimezone():%Y-%m-%d %H:%M}"
        return scope

    def lifts(self, finding: Finding) -> bool:
        """The layer `project` stands for every project file, and `project .fence.yaml` for that one."""
        kind_of_layer = finding.layer.partition(" ")[0]
        return by_meaning(finding.rule) == by_meaning(self.rule) and self.layer in (None, finding.layer, kind_of_layer)


class Pack(NamedTuple):
    file: str
    data: bytes
    schema: int
    fields: Located
    rules: tuple[Rule, ...]
    exemptions: tuple[Exemption, ...]
    problems: tuple[Problem, ...]
    """A pack with problems still has those of its rules that are sound."""
    translation: Any = None
    """For another tool's policy: the schema 2 pack that it became."""
    imported: tuple[str, ...] = ()


_loaded: dict[str, tuple[Stamps, Pack]] = {}


def load(path: str) -> Pack:
    """A file is read again only if it may have changed."""
    known = _loaded.get(path)
    if known and known[0].hold():
        return known[1]
    stamps = Stamps([path])
    try:
        pack = parse(document.read_bytes(path), path)
    except Unreadable as error:
        return unreadable(path, b"", error)
    if len(_loaded) >= _MOST_KEPT:
        _loaded.clear()
    _loaded[path] = stamps, pack
    return pack


def unreadable(file: str, data: bytes, error: Unreadable) -> Pack:
    problem = Problem(file, error.line, error.text)
    return Pack(file, data, schema.VERSION, fields=Located(), rules=(), exemptions=(), problems=(problem,))


@functools.lru_cache(maxsize=_MOST_KEPT)
def parse(data: bytes, file: str) -> Pack:
    try:
        if cache.is_in_use() and (checked := cache.remembered(("pack", data), lambda: _for_the_cache(data))):
            version, fields = checked
            return _pack(file, data, version, storable.restored(fields), problems=[])
        return of_document(document.parse(data), data, file)
    except Unreadable as error:
        return unreadable(file, data, error)


def _for_the_cache(data: bytes) -> tuple[int, Any] | None:
    """Its schema and its fields; None for a pack that has to be checked every time."""
    version, fields, problems = _read(document.parse(data), file="")
    if problems:
        return None
    try:
        return version, storable.stored(fields)
    except storable.NotStorable:
        return None


def of_document(root: Node, data: bytes, file: str) -> Pack:
    version, fields, problems = _read(root, file)
    return _pack(file, data, version, fields, problems)


def _pack(file: str, data: bytes, version: int, fields: Located, problems: list[Problem]) -> Pack:
    rules: dict[str, Rule] = {}
    for given in fields.get("rules", ()):
        name = given["id"]
        if name in rules:
            text = f"duplicate rule id {name!r}, first given on line {rules[name].line}"
            problems.append(Problem(file, given.lines["id"], text))
        else:
            rules[name] = _rule(given)
    exemptions = tuple(_exemption(given) for given in fields.get("exceptions", ()))
    return Pack(file, data, version, fields, tuple(rules.values()), exemptions, tuple(problems))


def _rule(given: Located) -> Rule:
    description = given.get("description", "")
    return Rule(
        id=given["id"],
        effect=given["effect"],
        matches=tuple(Match(conditions) for conditions in given["match"]),
        message=given.get("message") or description,
        instead=given.get("instead", ""),
        description=description,
        tests=given.get("tests", {}),
        line=given.lines["id"],
        require=given.get("require", {}),
        limit=given.get("limit", {}),
        redact=frozenset(given.get("redact", ())),
        cases=tuple(map(_case, given.get("cases", ()))),
    )


def _case(given: Located) -> Case:
    # The rule has chosen the kind of fact, so `run` here does not narrow it to commands.
    matches = tuple(Match({"does": list(KINDS), **conditions}) for conditions in given["when"])
    return Case(matches, given.get("message"), given.get("instead"))


def _exemption(given: Located) -> Exemption:
    return Exemption(
        rule=given["rule"],
        paths=given.get("path", []),
        commands=given.get("command", []),
        folder=given.get("folder"),
        until=given.get("until"),
        layer=given.get("layer"),
        line=given.lines["rule"],
        subfolders=given.get("subfolders", True),
        targets=given.get("target", ()),
        arguments=given.get("arguments"),
        calls=given.get("call", ()),
        kinds=given.get("kind", ()),
        code=given.get("id"),
    )


def _read(root: Node, file: str) -> tuple[int, Located, list[Problem]]:
    """The schema that the pack is written in, its fields as schema 2 has them, and what is wrong with it."""
    version = _stated_version(root)
    fields, problems = _read_as(schema.PACK, root, file)
    if version == "2":
        return 2, fields, problems
    from fence.policy import schema1

    old_fields, old_problems = _read_as(schema1.PACK, root, file)
    # No `schema` means 1, unless the file plainly is a schema 2 pack that left the line out.
    if version is None and len(problems) < len(old_problems):
        return 2, fields, problems
    return 1, schema1.translate(old_fields), old_problems


def _stated_version(root: Node) -> str | None:
    if not isinstance(root.value, dict) or "schema" not in root.value:
        return None
    stated = root.value["schema"]
    version = str(stated.value).removesuffix(".0")
    if version not in _READABLE_VERSIONS:
        shown = version[:_LONGEST_VERSION_SHOWN]
        text = f"schema {shown} is not one that this Fence reads (1 or 2); upgrade Fence or correct it"
        raise Unreadable(stated.line, text)
    return version


def _read_as(shape: Shape, root: Node, file: str) -> tuple[Located, list[Problem]]:
    problems: list[Problem] = []

    def report(line: int, text: str) -> None:
        problems.append(Problem(file, line, text))

    fields = shape.read(root, "the pack", report)
    return fields, problems
