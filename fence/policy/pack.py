"""One pack file, read and checked."""

import datetime
import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fence.policy import document, schema
from fence.policy.document import Node, Problem, Unreadable
from fence.policy.matching import Match
from fence.policy.shapes import Located, Shape
from fence.verdict import Decision, Finding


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

    def lifts(self, finding: Finding) -> bool:
        """The layer `project` stands for every project file, and `project .fence.yaml` for that one."""
        kind_of_layer = finding.layer.partition(" ")[0]
        return finding.rule == self.rule and self.layer in (None, finding.layer, kind_of_layer)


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


def load(path: str) -> Pack:
    try:
        return parse(document.read_bytes(path), path)
    except Unreadable as error:
        return unreadable(path, b"", error)


def unreadable(file: str, data: bytes, error: Unreadable) -> Pack:
    return Pack(file, data, schema.VERSION, Located(), (), (), (Problem(file, error.line, error.text),))


@functools.lru_cache(maxsize=128)
def parse(data: bytes, file: str) -> Pack:
    try:
        return of_document(document.parse(data), data, file)
    except Unreadable as error:
        return unreadable(file, data, error)


def of_document(root: Node, data: bytes, file: str) -> Pack:
    version, fields, problems = _read(root, file)
    rules: dict[str, Rule] = {}
    for given in fields.get("rules", ()):
        name, description = given["id"], given.get("description", "")
        if name in rules:
            problems.append(
                Problem(file, given.lines["id"], f"duplicate rule id {name!r}, first given on line {rules[name].line}")
            )
            continue
        matches = tuple(map(Match, given["match"]))
        message, instead = given.get("message") or description, given.get("instead", "")
        tests, line = given.get("tests", {}), given.lines["id"]
        guards = given.get("require", {}), given.get("limit", {}), frozenset(given.get("redact", ()))
        rules[name] = Rule(name, given["effect"], matches, message, instead, description, tests, line, *guards)
    exemptions = tuple(
        Exemption(
            e["rule"],
            e.get("path", []),
            e.get("command", []),
            e.get("folder"),
            e.get("until"),
            e.get("layer"),
            e.lines["rule"],
            e.get("subfolders", True),
            e.get("target", ()),
            e.get("arguments"),
            e.get("call", ()),
        )
        for e in fields.get("exceptions", ())
    )
    return Pack(file, data, version, fields, tuple(rules.values()), exemptions, tuple(problems))


def _read(root: Node, file: str) -> tuple[int, Located, list[Problem]]:
    def read_as(shape: Shape) -> tuple[Located, list[Problem]]:
        problems: list[Problem] = []
        return shape.read(root, "the pack", lambda line, text: problems.append(Problem(file, line, text))), problems

    stated = root.value.get("schema") if isinstance(root.value, dict) else None
    version = str(stated.value).removesuffix(".0") if stated else None
    if stated and version not in ("0", "1", "2"):
        raise Unreadable(
            stated.line,
            f"schema {str(version)[:20]} is not one that this Fence reads (1 or 2); upgrade Fence or correct it",
        )
    newer = read_as(schema.PACK)
    if version == "2":
        return 2, *newer
    from fence.policy import schema1

    fields, problems = read_as(schema1.PACK)
    # No `schema` means 1, unless the file plainly is a schema 2 pack that left the line out.
    if version is None and len(newer[1]) < len(problems):
        return 2, *newer
    return 1, schema1.translate(fields), problems
