"""AgentFence's YAML policy."""

import os
import re
from collections.abc import Mapping
from typing import Any

from fence.policy.document import Node
from fence.policy.guard_schema import SCOPES, SENSITIVITIES
from fence.policy.peers import translation
from fence.policy.peers.translation import PATTERN, Claim, Names, Reading, escape, fields, given
from fence.policy.shapes import BOOLEAN, NUMBER, TEXT, Located, choice, many, table
from fence.stakes.paths import within

_DEEPEST_IMPORT = 3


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
    policy = _with_imports(reading.read(_POLICY, root, reading.file), (os.path.realpath(reading.file),), reading)
    tools, taint, redaction = policy["tools"], policy["taint"], policy["redaction"]
    keys, taken = sorted(tools), {"default"}
    groups = {name: members for name, members in policy["groups"].items() if name in tools}
    claims = [
        *(Claim(index, Names.exactly(key)) for index, key in enumerate(keys)),
        *(Claim(keys.index(name), _names(member)) for name in sorted(groups) for member in groups[name]),
        *(Claim(index, _names(key)) for index, key in enumerate(keys) if key not in groups and not _names(key).literal),
    ]
    rules = [
        given(
            id=translation.rule_id(key, taken),
            effect=tools[key].get("decision"),
            match=list(translation.matches_of(index, claims)),
            require=_require(tools[key].get("constraints", {})),
            message=f"The policy says {tools[key].get('decision')} for {key}.",
        )
        for index, key in enumerate(keys)
    ]
    return given(
        schema=2,
        default=policy["defaults"].get("decision", "deny"),
        rules=[*(rule for rule in rules if "match" in rule), translation.ungated_requests(taken)],
        redact=[each["regex"] for each in redaction.get("patterns", ())] if redaction.get("enabled") else None,
        audit_arguments=None if policy["audit"].get("include_redacted_arguments", True) else False,
        taint=("deny" if taint.get("on_tainted_argument") == "deny" else "ask") if taint.get("enabled") else None,
        taint_scope="everything" if taint.get("enabled") else None,
        taint_min_length=taint.get("min_length") or None,
    )


def _with_imports(own: Located, importers: tuple[str, ...], reading: Reading) -> dict[str, dict[str, Any]]:
    folder, layers = os.path.dirname(importers[-1]), list[Mapping[str, Any]]()
    for entry in own.get("imports", ()):
        path, line = os.path.realpath(os.path.join(folder, entry.replace("\0", ""))), own.lines["imports"]
        if os.path.isabs(entry) or not within(path, folder):
            reading.refuse(importers[-1], line, f"the import {entry!r} lies outside this file's folder")
        elif path in importers or len(importers) > _DEEPEST_IMPORT:
            reading.refuse(importers[-1], line, f"the import {entry!r} goes round in a circle, or too deep")
        else:
            layers.append(_with_imports(reading.open(_POLICY, path), (*importers, path), reading))
    merged: dict[str, dict[str, Any]] = {}
    for name in ("defaults", "groups", "tools", "redaction", "audit", "taint"):
        section = merged[name] = {}
        for key, value in (pair for layer in (*layers, own) for pair in layer.get(name, {}).items()):
            earlier = section.get(key)
            adds_up = name == "redaction" and key == "patterns"
            section[key] = [*(earlier or ()), *value] if adds_up else earlier is True or value
    return merged


def _names(glob: str) -> Names:
    return Names(_regex(glob)) if re.search(r"[*?\[]", glob) or glob in (".", "./") else Names.exactly(glob)


def _regex(glob: str) -> str:
    """`?` and classes are wildcards only in a glob's plain reading, and `**` only in the other."""
    if glob in (".", "./"):
        return "(?s)^.*$"
    glob = glob.removeprefix("./")
    deep = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}
    readings = ["".join(deep.get(part) or escape(part) for part in re.split(r"(\*\*/|\*\*|\*)", glob))]
    if re.search(r"[?\[]", glob):
        readings.append("".join(map(_plain_part, re.split(r"(\*+|\?|\[\^?[\w.-]+\])", glob))))
    return f"^(?:\\./)?(?:{'|'.join(readings)})$"


def _plain_part(part: str) -> str:
    is_class = re.fullmatch(r"\[\^?[\w.-]+\]", part) and all(
        low <= high for low, high in re.findall("(.)-([^]])", part)
    )
    return part if is_class else "[^/]" if part == "?" else "[^/]*" if part.startswith("*") else escape(part)


def _patterns(lists: Mapping[str, list[str]]) -> dict[str, Any]:
    return given(
        regex=list(map(_regex, lists.get("allow", ()))), without_regex=list(map(_regex, lists.get("deny", ())))
    )


def _require(constraints: Mapping[str, Any]) -> dict[str, Any]:
    arguments = {name: [_patterns(lists)] for name, lists in constraints.get("args", {}).items()}
    paths, urls, command = (_patterns(constraints.get("paths", {})), _patterns(constraints.get("urls", {})), {})
    if lists := constraints.get("command"):
        programs = "|".join(map(escape, lists.get("allow_executables", ())))
        command = _patterns({"deny": lists.get("deny_patterns", [])})
        command |= given(regex=[rf"^\s*(?:{programs})(?:\s|$)"] if programs else None)
    for name, wanted, malformed in (
        ("path", paths and {"regex": ["."]}, "^$"),
        ("url", urls, "^[^:]*$|^[^:]*:[^/]"),
        ("command", command, r"^\s*$"),
    ):
        if wanted:
            without = [*wanted.get("without_regex", ()), malformed]
            arguments.setdefault(name, []).append({**wanted, "without_regex": without, "type": "text"})
    memory = given(**constraints.get("memory_write", {}))
    return given(
        paths={"from": "path", "relative": True, **paths},
        arguments=arguments,
        urls=urls and {"from": "url", "by_name": True},
        memory=given(
            max_scope=memory.get("max_scope"),
            max_sensitivity=memory.get("max_sensitivity"),
            max_bytes=memory.get("max_bytes") or None,
            from_=memory.get("payload_fields"),
        ),
    )
