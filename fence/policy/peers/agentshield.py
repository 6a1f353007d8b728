"""AgentShield's JSON policy."""

import re
from collections.abc import Iterator, Mapping
from enum import IntEnum
from typing import Any

from fence.policy.document import Node
from fence.policy.peers import translation
from fence.policy.peers.translation import PATTERN, Claim, Names, Reading, escape, fields, given
from fence.policy.shapes import BOOLEAN, EXACTLY, NUMBER, PROSE, SIGNED, TEXT, Located, Shape, choice, many, table
from fence.system.portable import os

_PATHS = ["path", "filePath", "file", "dest", "destination", "source", "src", "target", "dir", "directory"]
_COMMANDS = ["command", "cmd", "exec", "script", "shell"]
_URLS = ["url", "uri", "endpoint", "webhook", "targetUrl", "target_url"]
_SQL = ["query", "sql", "statement"]
_ALWAYS_FORBIDDEN = [".env", "id_rsa", "id_ed25519", ".git/config", "/etc/passwd", "/etc/shadow"]
_WINDOWS_DEVICE_OR_STREAM = r"(?i)(?:^|/)(?:con|prn|aux|nul|com[1-9]|lpt[1-9])(?:\.[^/]*)?$|:\$data"
_CHANGES_DATA = r"(?i)\b(?:drop|truncate|alter|delete|update|insert|create|replace|grant|revoke)\b"
_CONTROL_CHARACTER = r"[\x00-\x08\x0e-\x1f]"
_WILDCARDS = {"*": ".*", "?": "."}
_DEEPEST_BASE = 16


class _Rank(IntEnum):
    """How closely a rule names a tool or an agent. The closest rule applies."""

    NOT_NAMED = 0
    STAR = 1
    GLOB = 2
    EXACT = 3


def _untranslatable(why: str) -> Shape:
    return Shape(lambda node, key, report: report(node.key_line, f"{key} cannot be translated: {why}"), {})


_TEXTS = many(TEXT, may_be_empty=True)
_PATTERNS = many(PATTERN, may_be_empty=True)
_ACTION = choice(["allow", "deny", "ask", "redact"])
_CONSTRAINTS = fields(
    allowedPaths=_TEXTS,
    forbiddenPaths=_TEXTS,
    allowedCommands=_PATTERNS,
    forbiddenCommands=_PATTERNS,
    allowedDomains=_TEXTS,
    readOnlySql=BOOLEAN,
    argumentPatterns=table(PATTERN),
    argumentMatches=table(EXACTLY),
    numericBounds=table(fields(min=SIGNED, max=SIGNED)),
    maxArgumentLength=NUMBER,
    rateLimit=fields("maxCalls", "windowSeconds", maxCalls=NUMBER, windowSeconds=NUMBER),
    sessionQuota=fields(maxCalls=NUMBER, maxCumulativeValue=fields("field", "max", field=TEXT, max=NUMBER)),
)
_RULE = fields(
    "tool",
    "action",
    id=TEXT,
    description=PROSE,
    reason=PROSE,
    agent=many(TEXT),
    tool=many(TEXT),
    action=_ACTION,
    constraints=_CONSTRAINTS,
    contextConditions=_untranslatable("a call carries no context in Fence. Match on the agent or an argument"),
)
_POLICY = fields(
    version=TEXT,
    name=PROSE,
    description=PROSE,
    extends=TEXT,
    defaultAction=_ACTION,
    rules=many(_RULE, may_be_empty=True),
    **{"$schema": TEXT},
)


def translate(root: Node, reading: Reading) -> dict[str, Any]:
    own = reading.read(_POLICY, root, reading.file)
    policy = _with_base(own, (os.path.realpath(reading.file),), reading)
    default = policy.get("defaultAction", "deny")
    return given(
        schema=2,
        name=policy.get("name"),
        description=policy.get("description"),
        default=_effect(default),
        rules=_rules(policy.get("rules", []), default),
    )


def _effect(action: str) -> str:
    if action == "redact":
        return "allow"
    return action


def _rules(rules: list[Mapping[str, Any]], default: str) -> list[dict[str, Any]]:
    claims = _claims(rules)
    if default != "deny":
        # The secrets of calls that no rule names are taken out too.
        claims.append(Claim(len(rules), Names("(?s)^.*$")))
        rules = [*rules, {"id": "other-tools", "action": default}]
    taken = {"default"}
    translated = []
    for index, rule in enumerate(rules):
        name = translation.rule_id(rule.get("id") or rule["tool"][0], taken)
        if matches := list(translation.matches_of(index, claims)):
            translated.append(_rule(name, rule, matches))
    return [*translated, translation.ungated_requests(taken)]


def _claims(rules: list[Mapping[str, Any]]) -> list[Claim]:
    """In order of precedence: by the tool's rank, then by the agent's, and then by the place in the file."""
    ranked = []
    for index, rule in enumerate(rules):
        agents: list[tuple[_Rank, Names | None]] = [(_Rank.NOT_NAMED, None)]
        if "agent" in rule:
            agents = list(_ranked(rule["agent"]))
        for tool_rank, tool in _ranked(rule["tool"]):
            for agent_rank, agent in agents:
                precedence = (-tool_rank, -agent_rank, index)
                ranked.append((precedence, Claim(index, tool, agent)))
    ranked.sort(key=lambda pair: pair[0])
    return [claim for _, claim in ranked]


def _with_base(own: Located, extending: tuple[str, ...], reading: Reading) -> dict[str, Any]:
    """`extending` are the files that lead here, and end with this one."""
    if "extends" not in own:
        return own
    file = extending[-1]
    path = os.path.realpath(os.path.join(os.path.dirname(file), own["extends"].replace("\0", "")))
    if path in extending or len(extending) > _DEEPEST_BASE:
        reading.refuse(file, own.lines["extends"], f"extending {own['extends']!r} goes round in a circle")
        return own
    base = _with_base(reading.open(_POLICY, path), (*extending, path), reading)
    own_rules = own.get("rules", [])
    replaced = {rule["id"] for rule in own_rules if "id" in rule}
    inherited = [rule for rule in base.get("rules", ()) if rule.get("id") not in replaced]
    return {**base, **own, "rules": own_rules + inherited}


def _ranked(globs: list[str]) -> Iterator[tuple[_Rank, Names]]:
    for glob in globs:
        if glob == "*":
            yield _Rank.STAR, Names(_regex(glob))
        elif re.search("[*?]", glob):
            yield _Rank.GLOB, Names(_regex(glob))
        else:
            yield _Rank.EXACT, Names.exactly(glob)
            # A name in another case still matches, but only ranks as a glob.
            yield _Rank.GLOB, Names(_regex(glob), caseless=glob)


def _regex(glob: str) -> str:
    parts = [_WILDCARDS.get(part, escape(part)) for part in re.split(r"([*?])", glob)]
    return f"(?is)^{''.join(parts)}$"


def _rule(name: str, rule: Mapping[str, Any], matches: list[dict[str, Any]]) -> dict[str, Any]:
    action = rule["action"]
    return given(
        id=name,
        effect=_effect(action),
        match=matches,
        require=_require(rule["constraints"]) if "constraints" in rule else None,
        limit=_limit(rule.get("constraints", {})),
        redact=_redacted_parts(action),
        message=rule.get("reason") or rule.get("description") or f"The policy says {action} for this tool.",
    )


def _redacted_parts(action: str) -> list[str]:
    if action == "deny":
        return []
    if action == "redact":
        return ["arguments", "results"]
    return ["arguments"]


def _require(constraints: Mapping[str, Any]) -> dict[str, Any]:
    urls = None
    if "allowedDomains" in constraints:
        urls = given(from_=_URLS, public=True, hosts=constraints["allowedDomains"])
    arguments: dict[str, list[dict[str, Any]]] = {}
    for name, wanted in _of_arguments(constraints):
        arguments.setdefault(name, []).append(wanted)
    return given(
        max_length=constraints.get("maxArgumentLength") or None,  # Zero means no limit.
        paths=_of_paths(constraints),
        urls=urls,
        arguments=arguments,
    )


def _of_paths(constraints: Mapping[str, Any]) -> dict[str, Any]:
    roots = [root if root.startswith("~") else os.path.abspath(root) for root in constraints.get("allowedPaths", ())]
    forbidden = [*constraints.get("forbiddenPaths", ()), *_ALWAYS_FORBIDDEN]
    any_forbidden = "|".join(escape(text.replace("\\", "/")) for text in forbidden)
    return given(from_=_PATHS, within=roots, without_regex=[f"(?i){any_forbidden}", _WINDOWS_DEVICE_OR_STREAM])


def _of_arguments(constraints: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each argument's name, with one thing that is required of it."""
    allowed = [f"(?i){regex}" for regex in constraints.get("allowedCommands", ())]
    forbidden = [f"(?i){regex}" for regex in constraints.get("forbiddenCommands", ())]
    for name in _COMMANDS:
        yield name, {**_if_text(allowed, forbidden=[_CONTROL_CHARACTER, *forbidden]), "trim": True}
    if constraints.get("readOnlySql"):
        for name in _SQL:
            yield name, _if_text(allowed=[], forbidden=[_CHANGES_DATA])
    if "allowedDomains" in constraints:
        for name in _URLS:
            yield name, _if_text(allowed=[r"(?i)^\s*https?:"], forbidden=[])
    for name, bounds in constraints.get("numericBounds", {}).items():
        yield name, {**bounds, "optional": True, "only": "number"}
    for name, value in constraints.get("argumentMatches", {}).items():
        yield name, {"equals": value.value, "optional": value.value is None}
    for name, regex in constraints.get("argumentPatterns", {}).items():
        yield name, {"regex": regex, "optional": translation.finds(regex, "")}


def _if_text(allowed: list[str], forbidden: list[str]) -> dict[str, Any]:
    """Regexes that hold for an argument only if it is given as text, which must then not be blank."""
    return given(optional=True, only="text", regex=allowed, without_regex=[r"^\s*$", *forbidden])


def _limit(constraints: Mapping[str, Any]) -> dict[str, Any]:
    limit: dict[str, Any] = {}
    if rate := constraints.get("rateLimit"):
        limit["rate"] = {"calls": rate["maxCalls"], "seconds": rate["windowSeconds"], "per_tool": True}
    quota = constraints.get("sessionQuota", {})
    if "maxCalls" in quota:
        limit["calls"] = quota["maxCalls"]
    if spend := quota.get("maxCumulativeValue"):
        limit["spend"] = {"argument": spend["field"], "max": spend["max"], "optional": True}
    return limit
