"""What both translations share. In both tools one rule applies, while in Fence every matching rule does."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import re2

from fence.policy import document
from fence.policy.document import Node, Problem, Unreadable
from fence.policy.shapes import REGEX, Located, Shape, record

PATTERN = Shape(lambda node, key, report: (regex := REGEX.read(node, key, report)) and regex.pattern, REGEX.schema)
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
    regex: str
    literal: str | None = None
    """Set if it stands for this one name."""
    caseless: str | None = None
    """Set if it stands for this one name in any case."""

    @staticmethod
    def exactly(name: str) -> "Names":
        return Names(f"^{escape(name)}$", name)

    def may_share_with(self, other: "Names") -> bool:
        if self.literal is not None:
            return self.literal == other.literal if other.literal is not None else finds(other.regex, self.literal)
        if self.caseless is not None and other.caseless is not None:
            return self.caseless.lower() == other.caseless.lower()
        return other.literal is None or other.may_share_with(self)

    def covers(self, other: "Names") -> bool:
        return self == other or (other.literal is not None and other.may_share_with(self))


class Claim(NamedTuple):
    """One way in which a rule can be the one that applies."""

    rule: int
    tool: Names
    agent: Names | None = None

    @property
    def match(self) -> dict[str, Any]:
        literal = self.tool.literal
        tool = {"tool": literal} if literal and re.fullmatch(r"[\w./:-]+", literal) else {"tool_regex": self.tool.regex}
        return {**tool, **({"agent_regex": self.agent.regex} if self.agent else {})}


def matches_of(rule: int, claims: Sequence[Claim]) -> Iterator[dict[str, Any]]:
    """`claims` are in order of precedence. Each gives way to the earlier ones of other rules."""
    for index, claim in enumerate(claims):
        if claim.rule == rule:
            rivals = [each for each in claims[:index] if each.rule != rule and each.tool.may_share_with(claim.tool)]
            if not any(each.tool.covers(claim.tool) and each.agent in (None, claim.agent) for each in rivals):
                unless = [each.match for each in rivals]
                unless += (
                    each for each in _UNGATED if not claim.tool.literal and finds(claim.tool.regex, each["tool"])
                )
                yield {**claim.match, **({"unless": unless} if unless else {})}


def finds(regex: str, text: str) -> bool:
    return bool(re2.search(regex, text))


def fields(required: str = "", /, **shapes: Shape) -> Shape:
    return record({name: (shape, "") for name, shape in shapes.items()}, required)


def escape(text: str) -> str:
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)


def rule_id(name: str, taken: set[str]) -> str:
    stem = re.sub(r"[^\w.-]+", "-", re.sub(r"\*+", "any", name), flags=re.ASCII).strip("._-") or "rule"
    spellings = [stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 3))]
    taken.add(found := next(each for each in spellings if each not in taken))
    return found


def ungated_requests(taken: set[str]) -> dict[str, Any]:
    return {"id": rule_id("prompts-and-resources", taken), "effect": "allow", "match": _UNGATED}


def given(**fields: Any) -> dict[str, Any]:
    """Without what is unset or empty."""
    return {name.removesuffix("_"): value for name, value in fields.items() if value not in (None, [], {}, "")}


def as_node(value: object, line: int) -> Node:
    if isinstance(value, dict):
        return Node({key: as_node(item, line) for key, item in value.items()}, line, key_line=line)
    if isinstance(value, list):
        return Node([as_node(item, line) for item in value], line, key_line=line)
    if isinstance(value, str | None):
        return Node(value, line, key_line=line, is_quoted=True)
    whole = int(value) if isinstance(value, float) and value.is_integer() else value
    return Node(json.dumps(whole), line, key_line=line)
