"""Schema 1, hoophq/fence's pack format, translated to schema 2."""

from collections.abc import Iterable, Iterator
from typing import Any

from fence.action import Kind
from fence.policy.schema import COMMON, EFFECT, SEVERITY
from fence.policy.shapes import BOOLEAN, PROSE, REGEX, TEXT, Located, choice, many, record


def _any_of(*words: str) -> list[frozenset[str]]:
    return [frozenset({word}) for word in words]


_TARGETS = {
    "sensitive": {"stake": _any_of("home", "vital")},
    "outside_workspace": {"stake": _any_of("outside", "system", "unknown"), "without_stake": _any_of("vital")},
    "temp": {"stake": _any_of("scratch")},
    "any": {},
}
_SECRETS = {"high": {"stake": _any_of("key")}, "any": {"stake": _any_of("secret")}}
_PREDICATES: dict[str, dict[str, Any]] = {
    "recursive_delete": {"does": ["delete"], "how": _any_of("recursive")},
    "chmod_world_writable": {"does": ["change-mode"], "how": _any_of("world-writable")},
    "block_device_write": {"does": ["write"], "stake": _any_of("device")},
    "force_push": {"does": ["discard-work"], "how": _any_of("force-push")},
    "history_rewrite": {"does": ["discard-work"], "run": ["git reset", "git clean"]},
    "pipe_to_shell": {"does": ["execute"], "how": _any_of("downloaded")},
    "fork_bomb": {"does": ["kill"], "how": _any_of("fork-bomb")},
    "non_registry_install": {"does": ["install"]},
    "persistence_install": {"does": ["persist"]},
}
# For each predicate that takes a grade: its kind of fact, and the conditions for each grade.
_GRADED = {
    "delete_target": ("delete", _TARGETS),
    "chmod_target": ("change-mode", _TARGETS),
    "secret_exfil": ("send", _SECRETS),
    "secret_read": ("read", _SECRETS),
}
_TEXTS = many(TEXT, may_be_empty=True)
_SHELL = record(
    {
        **dict.fromkeys(_PREDICATES, (BOOLEAN, "")),
        **{name: (choice(grades), "") for name, (_, grades) in _GRADED.items()},
        "command_in": (_TEXTS, ""),
    }
)


def _has_a_condition(match: Located) -> str | None:
    if "shell" in match or any(match.values()):
        return None
    return "this match is empty"


_MATCH = record(
    {
        "tool": (many(choice(Kind), may_be_empty=True), ""),
        "path_glob": (_TEXTS, ""),
        "manifest_hook": (BOOLEAN, ""),
        "url_regex": (REGEX, ""),
        "regex": (REGEX, ""),
        "shell": (_SHELL, ""),
    },
    check=_has_a_condition,
)
_RULE = record(
    {
        "id": (TEXT, ""),
        "effect": (EFFECT, ""),
        "match": (_MATCH, ""),
        "severity": (SEVERITY, ""),
        "message": (PROSE, ""),
        "description": (PROSE, ""),
    },
    required=["id", "effect", "match"],
)
PACK = record({**COMMON, "rules": (many(_RULE, may_be_empty=True), "")})


def translate(pack: Located) -> Located:
    for rule in pack.get("rules", ()):
        rule["match"] = [_match(rule["match"])]
    return pack


def _match(old: dict[str, Any]) -> dict[str, Any]:
    """Schema 1 pools its predicates over a whole command line, so they may hold for different facts."""
    matches = _one_match_per_fact(_conditions(old))
    first = matches.pop(0) if matches else {}
    text = [old[key] for key in ("regex", "url_regex") if key in old]
    return {**first, "action": sorted(_kinds_of_action(old)), "text": text, "alongside": matches}


def _conditions(old: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Each predicate in the terms of schema 2."""
    shell = old.get("shell", {})
    for name, value in shell.items():
        if value and name in _PREDICATES:
            yield _PREDICATES[name]
        elif name in _GRADED:
            does, grades = _GRADED[name]
            yield {"does": [does], **grades[value]}
    if shell.get("command_in"):
        yield {"does": ["run"], "run": shell["command_in"]}
    if old.get("path_glob"):
        yield {"does": ["write", "read", "delete"], "path": old["path_glob"]}
    if old.get("manifest_hook"):
        yield {"does": ["write"], "how": _any_of("install-script")}


def _one_match_per_fact(all_conditions: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """Conditions on the same kind of fact must hold for the same fact."""
    matches: dict[str, dict[str, Any]] = {}
    for conditions in all_conditions:
        key = conditions["does"][0]
        # A force push and a rewrite of history are of one kind, but never one fact.
        if key == "discard-work":
            key = str(conditions)
        matches.setdefault(key, {}).update(conditions)
    return list(matches.values())


def _kinds_of_action(old: dict[str, Any]) -> set[Kind]:
    kinds = set(old.get("tool") or Kind)
    if "shell" in old:
        kinds &= {Kind.SHELL}
    if "url_regex" in old:
        kinds &= {Kind.NET_FETCH}
    if old.get("path_glob"):
        kinds &= {Kind.FILE_READ, Kind.FILE_WRITE}
    return kinds
