"""AgentShield's JSON policy."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from fence.policy.document import Node
from fence.policy.peers import translation
from fence.policy.peers.translation import PATTERN, Claim, Names, Reading, escape, fields, given
from fence.policy.shapes import BOOLEAN, EXACTLY, NUMBER, PROSE, SIGNED, TEXT, Located, Shape, choice, many, table

_PATHS = "path filePath file dest destination source src target dir directory".split()
_COMMANDS = "command cmd exec script shell".split()
_URLS = "url uri endpoint webhook targetUrl target_url".split()
_SQL = "query sql statement".split()
_ALWAYS_FORBIDDEN = ".env id_rsa id_ed25519 .git/config /etc/passwd /etc/shadow".split()
_WINDOWS_DEVICE_OR_STREAM = r"(?i)(?:^|/)(?:con|prn|aux|nul|com[1-9]|lpt[1-9])(?:\.[^/]*)?$|:\$data"
_SQL_CHANGES = "drop truncate alter delete update insert create replace grant revoke".split()
_DEEPEST_BASE = 16


def _untranslatable(why: str) -> Shape:
    return Shape(lambda node, key, report: report(node.key_line, f"{key} cannot be translated: {why}"), {})


_TEXTS, _PATTERNS = many(TEXT, may_be_empty=True), many(PATTERN, may_be_empty=True)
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
    rateLimit=fields("maxCalls windowSeconds", maxCalls=NUMBER, windowSeconds=NUMBER),
    sessionQuota=fields(maxCalls=NUMBER, maxCumulativeValue=fields("field max", field=TEXT, max=NUMBER)),
)
_RULE = fields(
    "tool action",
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
    policy = _with_base(reading.read(_POLICY, root, reading.file), (os.path.realpath(reading.file),), reading)
    rules, default, taken = policy.get("rules", []), policy.get("defaultAction", "deny"), {"default"}
    ranked = [
        ((-tool_rank, -agent_rank, index), Claim(index, tool, agent))
        for index, rule in enumerate(rules)
        for tool_rank, tool in _ranked(rule["tool"])
        for agent_rank, agent in (_ranked(rule["agent"]) if "agent" in rule else [(0, None)])
    ]
    claims = [claim for _, claim in sorted(ranked, key=lambda pair: pair[0])]
    if default != "deny":
        # The secrets of calls that no rule names are taken out too.
        claims.append(Claim(len(rules), Names("(?s)^.*$")))
        rules = [*rules, {"id": "other-tools", "action": default}]
    translated = [_rule(rule, list(translation.matches_of(index, claims)), taken) for index, rule in enumerate(rules)]
    return given(
        schema=2,
        name=policy.get("name"),
        description=policy.get("description"),
        default="allow" if default == "redact" else default,
        rules=[*(rule for rule in translated if "match" in rule), translation.ungated_requests(taken)],
    )


def _with_base(own: Located, extending: tuple[str, ...], reading: Reading) -> dict[str, Any]:
    if "extends" not in own:
        return own
    path = os.path.realpath(os.path.join(os.path.dirname(extending[-1]), own["extends"].replace("\0", "")))
    if path in extending or len(extending) > _DEEPEST_BASE:
        reading.refuse(extending[-1], own.lines["extends"], f"extending {own['extends']!r} goes round in a circle")
        return own
    base, rules = _with_base(reading.open(_POLICY, path), (*extending, path), reading), own.get("rules", [])
    replaced = {rule["id"] for rule in rules if "id" in rule}
    return {
        **base,
        **own,
        "rules": [*rules, *(rule for rule in base.get("rules", ()) if rule.get("id") not in replaced)],
    }


def _ranked(globs: list[str]) -> Iterator[tuple[int, Names]]:
    """A name in another case still matches, but only ranks as a glob."""
    for glob in globs:
        if not re.search("[*?]", glob):
            yield 3, Names.exactly(glob)
        regex = "".join({"*": ".*", "?": "."}.get(part) or escape(part) for part in re.split(r"([*?])", glob))
        yield 1 if glob == "*" else 2, Names(f"(?is)^{regex}$", caseless=None if re.search("[*?]", glob) else glob)


def _rule(rule: Mapping[str, Any], matches: list[dict[str, Any]], taken: set[str]) -> dict[str, Any]:
    action, constraints = rule["action"], rule.get("constraints")
    name = translation.rule_id(rule.get("id") or rule["tool"][0], taken)
    return given(
        id=name,
        effect="allow" if action == "redact" else action,
        match=matches,
        require=None if constraints is None else _require(constraints),
        limit=_limit(constraints or {}),
        redact={"deny": None, "redact": ["arguments", "results"]}.get(action, ["arguments"]),
        message=rule.get("reason") or rule.get("description") or f"The policy says {action} for this tool.",
    )


def _require(constraints: Mapping[str, Any]) -> dict[str, Any]:
    forbidden = (text.replace("\\", "/") for text in (*constraints.get("forbiddenPaths", ()), *_ALWAYS_FORBIDDEN))
    domains = constraints.get("allowedDomains")
    arguments: dict[str, list[dict[str, Any]]] = {}
    for name, wanted in _of_arguments(constraints):
        arguments.setdefault(name, []).append(wanted)
    return given(
        max_length=constraints.get("maxArgumentLength") or None,
        paths=given(
            from_=_PATHS,
            within=[root if root[0] == "~" else os.path.abspath(root) for root in constraints.get("allowedPaths", ())],
            without_regex=[f"(?i){'|'.join(map(escape, forbidden))}", _WINDOWS_DEVICE_OR_STREAM],
        ),
        urls=None if domains is None else given(from_=_URLS, public=True, hosts=domains),
        arguments=arguments,
    )


def _of_arguments(constraints: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    def if_text(regex: list[str], *without: str) -> dict[str, Any]:
        return given(optional=True, only="text", regex=regex, without_regex=[r"^\s*$", *without])

    allowed, forbidden = (
        [f"(?i){regex}" for regex in constraints.get(key, ())] for key in ("allowedCommands", "forbiddenCommands")
    )
    command = {**if_text(allowed, r"[\x00-\x08\x0e-\x1f]", *forbidden), "trim": True}
    yield from ((name, command) for name in _COMMANDS)
    if constraints.get("readOnlySql"):
        yield from ((name, if_text([], rf"(?i)\b(?:{'|'.join(_SQL_CHANGES)})\b")) for name in _SQL)
    if "allowedDomains" in constraints:
        yield from ((name, if_text([r"(?i)^\s*https?:"])) for name in _URLS)
    for name, bounds in constraints.get("numericBounds", {}).items():
        yield name, {**bounds, "optional": True, "only": "number"}
    for name, value in constraints.get("argumentMatches", {}).items():
        yield name, {"equals": value.value, "optional": value.value is None}
    for name, regex in constraints.get("argumentPatterns", {}).items():
        yield name, {"regex": regex, "optional": translation.finds(regex, "")}


def _limit(constraints: Mapping[str, Any]) -> dict[str, Any]:
    rate, quota = constraints.get("rateLimit"), constraints.get("sessionQuota", {})
    spend = quota.get("maxCumulativeValue")
    return given(
        rate=rate and {"calls": rate["maxCalls"], "seconds": rate["windowSeconds"], "per_tool": True},
        calls=quota.get("maxCalls"),
        spend=spend and {"argument": spend["field"], "max": spend["max"], "optional": True},
    )
