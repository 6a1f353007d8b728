"""What both translations share. In both tools one rule applies, while in Fence every matching rule does."""

import itertools
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import re2

from fence.policy import document
from fence.policy.document import Node, Problem, Unreadable
from fence.policy.shapes import REGEX, Located, Report, Shape, record


def _read_pattern(node: Node, key: str, report: Report) -> str | None:
    regex = REGEX.read(node, key, report)
    if regex is None:
        return None
    return str(regex.pattern)


PATTERN = Shape(_read_pattern, REGEX.schema)
"""A regex that RE2 accepts, kept as text."""
# Neither tool gates these. A `file:` resource is left out, since it would get round their path rules.
_UNGATED: list[dict[str, Any]] = [
    {"tool": "prompts/get"},
    {"tool": "resources/read", "arguments": {"uri": ["[a-eg-zA-EG-Z]*", "[fF][!iI]*", "[fF][iI][!lL]*"]}},
]


class Reading(NamedTuple):
    """One policy with the files that it pulls in."""

    file: str
    contents: dict[str, bytes]
    problems: list[Problem]

    def read(self, shape: Shape, root: Node, file: str) -> Located:
        fields: Located = shape.read(root, "the policy", lambda line, text: self.refuse(file, line, text))
        return fields

    def open(self, shape: Shape, file: str) -> Located:
        try:
            self.contents[file] = document.read_bytes(file)
            return self.read(shape, document.parse(self.contents[file]), file)
        except Unreadable as error:
            self.refuse(file, error.line, error.text)
            return Located()

    def refuse(self, file: str, line: int | None, text: str) -> None:
        self.problems.append(Problem(file, line, text))


class Names(NamedTuple):
    """A set of names of tools or agents."""

    regex: str
    literal: str | None = None
    """Set if it stands for this one name."""
    caseless: str | None = None
    """Set if it stands for this one name in any case."""

    @staticmethod
    def exactly(name: str) -> "Names":
        return Names(f"^{escape(name)}$", name)

    def may_share_with(self, other: "Names") -> bool:
        """Could one name be in both? Of two regexes that is taken to be so."""
        if self.literal is not None and other.literal is not None:
            return self.literal == other.literal
        if self.literal is not None:
            return finds(other.regex, self.literal)
        if other.literal is not None:
            return finds(self.regex, other.literal)
        if self.caseless is not None and other.caseless is not None:
            return self.caseless.lower() == other.caseless.lower()
        return True

    def covers(self, other: "Names") -> bool:
        return self == other or (other.literal is not None and other.may_share_with(self))


class Claim(NamedTuple):
    """One way in which a rule can be the one that applies."""

    rule: int
    tool: Names
    agent: Names | None = None

    @property
    def match(self) -> dict[str, Any]:
        match = {}
        if self.tool.literal and re.fullmatch(r"[\w./:-]+", self.tool.literal):
            match["tool"] = self.tool.literal
        else:
            match["tool_regex"] = self.tool.regex
        if self.agent:
            match["agent_regex"] = self.agent.regex
        return match

    def covers(self, other: "Claim") -> bool:
        return self.tool.covers(other.tool) and self.agent in (None, other.agent)


def matches_of(rule: int, claims: Sequence[Claim]) -> Iterator[dict[str, Any]]:
    """`claims` are in order of precedence. Each gives way to the earlier ones of other rules."""
    for index, claim in enumerate(claims):
        if claim.rule != rule:
            continue
        rivals = [
            earlier for earlier in claims[:index] if earlier.rule != rule and earlier.tool.may_share_with(claim.tool)
        ]
        if any(rival.covers(claim) for rival in rivals):
            continue
        match = claim.match
        unless = [rival.match for rival in rivals] + _ungated_among(claim.tool)
        if unless:
            match["unless"] = unless
        yield match


def _ungated_among(tools: Names) -> list[dict[str, Any]]:
    """The ungated requests that a pattern for tools would catch by accident."""
    if tools.literal:
        return []
    return [match for match in _UNGATED if finds(tools.regex, match["tool"])]


def finds(regex: str, text: str) -> bool:
    return bool(re2.search(regex, text))


def fields(*required: str, **shapes: Shape) -> Shape:
    """A record whose keys need no descriptions."""
    return record({name: (shape, "") for name, shape in shapes.items()}, required)


def escape(text: str) -> str:
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)


def rule_id(name: str, taken: set[str]) -> str:
    """A valid id that resembles the name. It is added to `taken`."""
    stem = re.sub(r"\*+", "any", name)
    stem = re.sub(r"[^\w.-]+", "-", stem, flags=re.ASCII)
    stem = stem.strip("._-") or "rule"
    candidate = stem
    numbers = itertools.count(2)
    while candidate in taken:
        candidate = f"{stem}-{next(numbers)}"
    taken.add(candidate)
    return candidate


def ungated_requests(taken: set[str]) -> dict[str, Any]:
    return {"id": rule_id("prompts-and-resources", taken), "effect": "allow", "match": _UNGATED}


def given(**fields: Any) -> dict[str, Any]:
    """A dict without the fields that are unset or empty. `from_` stands for `from`."""
    return {name.removesuffix("_"): value for name, value in fields.items() if value not in (None, [], {}, "")}


def as_node(value: object, line: int) -> Node:
    if isinstance(value, dict):
        return Node({key: as_node(item, line) for key, item in value.items()}, line, key_line=line)
    if isinstance(value, list):
        return Node([as_node(item, line) for item in value], line, key_line=line)
    if isinstance(value, str | None):
        return Node(value, line, key_line=line, is_quoted=True)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return Node(json.dumps(value), line, key_line=line)
