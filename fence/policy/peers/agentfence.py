"""AgentFence's YAML policy."""

import re
from collections.abc import Mapping
from typing import Any

from fence.policy.document import Node
from fence.policy.guard_schema import SCOPES, SENSITIVITIES
from fence.policy.peers import translation
from fence.policy.peers.translation import PATTERN, Claim, Names, Reading, escape, fields, given
from fence.policy.shapes import BOOLEAN, NUMBER, TEXT, Located, choice, many, table
from fence.stakes.paths import within
from fence.system.portable import os

_DEEPEST_IMPORT = 3
_SECTIONS = ("defaults", "groups", "tools", "redaction", "audit", "taint")
_MATCH_EVERYTHING = (".", "./")
_STARS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}
_CLASS = r"\[\^?[\w.-]+\]"

_TEXTS = many(TEXT, may_be_empty=True)
_LISTS = fields(allow=_TEXTS, deny=_TEXTS)
_DECISION = choice(["allow", "ask", "deny"])
_CONSTRAINTS = fields(
    paths=_LISTS,
    args=table(_LISTS),
    urls=_LISTS,
    command=fields(deny_patterns=_TEXTS, allow_executables=_TEXTS),
    memory_write=fields(
        max_scope=choice(SCOPES), max_bytes=NUMBER, max_sensitivity=choice(SENSITIVITIES), payload_fields=_TEXTS
    ),
)
_POLICY = fields(
    version=TEXT,
    imports=_TEXTS,
    defaults=fields(decision=_DECISION),
    groups=table(_TEXTS),
    tools=table(fields("decision", decision=_DECISION, constraints=_CONSTRAINTS)),
    redaction=fields(enabled=BOOLEAN, patterns=many(fields("regex", name=TEXT, regex=PATTERN), may_be_empty=True)),
    audit=fields(format=choice(["jsonl"]), include_redacted_arguments=BOOLEAN),
    taint=fields(enabled=BOOLEAN, on_tainted_argument=choice(["escalate", "deny"]), min_length=NUMBER),
)


def translate(root: Node, reading: Reading) -> dict[str, Any]:
    own = reading.read(_POLICY, root, reading.file)
    policy = _with_imports(own, (os.path.realpath(reading.file),), reading)
    return given(
        schema=2,
        default=policy["defaults"].get("decision", "deny"),
        rules=_rules(policy["tools"], policy["groups"]),
        **_settings(policy),
    )


def _rules(tools: Mapping[str, Any], groups: Mapping[str, list[str]]) -> list[dict[str, Any]]:
    keys = sorted(tools)
    claims = _claims(keys, groups)
    taken = {"default"}
    rules = []
    for index, key in enumerate(keys):
        decision = tools[key].get("decision")
        rule = given(
            id=translation.rule_id(key, taken),
            effect=decision,
            match=list(translation.matches_of(index, claims)),
            require=_require(tools[key].get("constraints", {})),
            message=f"The policy says {decision} for {key}.",
        )
        if "match" in rule:
            rules.append(rule)
    return [*rules, translation.ungated_requests(taken)]


def _claims(keys: list[str], groups: Mapping[str, list[str]]) -> list[Claim]:
    """A tool's own name comes first, then the groups that it is in, and then the globs that it fits."""
    by_name = []
    by_group = []
    by_glob = []
    for index, key in enumerate(keys):
        by_name.append(Claim(index, Names.exactly(key)))
        if key in groups:
            by_group += [Claim(index, _names(member)) for member in groups[key]]
        elif not _names(key).literal:
            by_glob.append(Claim(index, _names(key)))
    return by_name + by_group + by_glob


def _settings(policy: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    if policy["redaction"].get("enabled"):
        settings["redact"] = [pattern["regex"] for pattern in policy["redaction"].get("patterns", ())]
    if not policy["audit"].get("include_redacted_arguments", True):
        settings["audit_arguments"] = False
    taint = policy["taint"]
    if taint.get("enabled"):
        settings["taint"] = "deny" if taint.get("on_tainted_argument") == "deny" else "ask"
        settings["taint_scope"] = "everything"
    if taint.get("min_length"):
        settings["taint_min_length"] = taint["min_length"]
    return settings


def _with_imports(own: Located, importers: tuple[str, ...], reading: Reading) -> dict[str, dict[str, Any]]:
    """`importers` are the files that lead here, and end with this one."""
    file = importers[-1]
    folder = os.path.dirname(file)
    imported = []
    for entry in own.get("imports", ()):
        path = os.path.realpath(os.path.join(folder, entry.replace("\0", "")))
        line = own.lines["imports"]
        if os.path.isabs(entry) or not within(path, folder):
            reading.refuse(file, line, f"the import {entry!r} lies outside this file's folder")
        elif path in importers or len(importers) > _DEEPEST_IMPORT:
            reading.refuse(file, line, f"the import {entry!r} goes round in a circle, or too deep")
        else:
            imported.append(_with_imports(reading.open(_POLICY, path), (*importers, path), reading))
    return {name: _merged_section(name, [*imported, own]) for name in _SECTIONS}


def _merged_section(name: str, policies: list[Mapping[str, Any]]) -> dict[str, Any]:
    """A later value wins, except that patterns for redaction add up, and what is switched on stays on."""
    section: dict[str, Any] = {}
    for policy in policies:
        for key, value in policy.get(name, {}).items():
            if name == "redaction" and key == "patterns":
                section[key] = [*section.get(key, ()), *value]
            elif section.get(key) is not True:
                section[key] = value
    return section


def _names(glob: str) -> Names:
    if re.search(r"[*?\[]", glob) or glob in _MATCH_EVERYTHING:
        return Names(_regex(glob))
    return Names.exactly(glob)


def _regex(glob: str) -> str:
    """AgentFence reads a glob in two ways: one knows `**`, and the other knows `?` and classes."""
    if glob in _MATCH_EVERYTHING:
        return "(?s)^.*$"
    glob = glob.removeprefix("./")
    readings = [_deep_reading(glob)]
    if re.search(r"[?\[]", glob):
        readings.append(_plain_reading(glob))
    return f"^(?:\\./)?(?:{'|'.join(readings)})$"


def _deep_reading(glob: str) -> str:
    parts = re.split(r"(\*\*/|\*\*|\*)", glob)
    return "".join(_STARS.get(part, escape(part)) for part in parts)


def _plain_reading(glob: str) -> str:
    parts = re.split(rf"(\*+|\?|{_CLASS})", glob)
    return "".join(map(_plain_part, parts))


def _plain_part(part: str) -> str:
    if _is_valid_class(part):
        return part
    if part == "?":
        return "[^/]"
    if part.startswith("*"):
        return "[^/]*"
    return escape(part)


def _is_valid_class(part: str) -> bool:
    if not re.fullmatch(_CLASS, part):
        return False
    ranges = re.findall("(.)-([^]])", part)
    return all(low <= high for low, high in ranges)


def _patterns(lists: Mapping[str, list[str]]) -> dict[str, Any]:
    allowed = [_regex(glob) for glob in lists.get("allow", ())]
    denied = [_regex(glob) for glob in lists.get("deny", ())]
    return given(regex=allowed, without_regex=denied)


def _require(constraints: Mapping[str, Any]) -> dict[str, Any]:
    paths = _patterns(constraints.get("paths", {}))
    urls = _patterns(constraints.get("urls", {}))
    command = _command_patterns(constraints.get("command", {}))
    arguments = {name: [_patterns(lists)] for name, lists in constraints.get("args", {}).items()}
    if paths:
        arguments.setdefault("path", []).append(_required_text({"regex": ["."]}, malformed="^$"))
    if urls:
        arguments.setdefault("url", []).append(_required_text(urls, malformed="^[^:]*$|^[^:]*:[^/]"))
    if command:
        arguments.setdefault("command", []).append(_required_text(command, malformed=r"^\s*$"))
    return given(
        paths={"from": "path", "relative": True, **paths},
        arguments=arguments,
        urls={"from": "url", "by_name": True} if urls else None,
        memory=_memory(constraints.get("memory_write", {})),
    )


def _command_patterns(lists: Mapping[str, list[str]]) -> dict[str, Any]:
    patterns = _patterns({"deny": lists.get("deny_patterns", [])})
    if programs := "|".join(map(escape, lists.get("allow_executables", ()))):
        patterns["regex"] = [rf"^\s*(?:{programs})(?:\s|$)"]
    return patterns


def _required_text(patterns: Mapping[str, Any], malformed: str) -> dict[str, Any]:
    without = [*patterns.get("without_regex", ()), malformed]
    return {**patterns, "without_regex": without, "type": "text"}


def _memory(limits: Mapping[str, Any]) -> dict[str, Any]:
    return given(
        max_scope=limits.get("max_scope"),
        max_sensitivity=limits.get("max_sensitivity"),
        max_bytes=limits.get("max_bytes") or None,  # Zero means no limit.
        from_=limits.get("payload_fields"),
    )
