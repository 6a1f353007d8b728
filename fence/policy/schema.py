"""Pack schema 2: the one definition behind the loader, its messages and the JSON Schema."""

from collections.abc import Mapping
from typing import Any

from fence.action import Kind
from fence.agents import AGENTS
from fence.facts import KINDS, How, Owner, Tag
from fence.policy.guard_schema import LIMIT, REDACT, REQUIRE
from fence.policy.shapes import (
    ANYTHING,
    BOOLEAN,
    COLLECTOR,
    MOMENT,
    NAME,
    NUMBER,
    PROSE,
    REGEX,
    TEXT,
    Located,
    Shape,
    choice,
    many,
    mapping_or,
    record,
    table,
)
from fence.text.secrets.finding import KINDS_OF_SECRET
from fence.verdict import Decision

VERSION = 2
EFFECT = choice(Decision)
SEVERITY = choice(["info", "low", "medium", "high", "critical"])
GLOBS = many(TEXT)
_KINDS_OF_SECRET = many(choice(KINDS_OF_SECRET))
_STAKES = many(choice(Tag, joined_by="+"))
_HOWS = many(choice(How, joined_by="+"))
_FLAG_VALUES = Shape(GLOBS.read, {"anyOf": [GLOBS.schema, {"type": "boolean"}]})
_FLAGS = mapping_or(table(_FLAG_VALUES), GLOBS)
_CONDITIONS = {
    "run": (GLOBS, "A program and its subcommands, wherever it would really run. Flags may come between."),
    "flags": (_FLAGS, "Flags that must all be given, each with an optional glob for its value."),
    "without_flags": (_FLAGS, "Flags of which none may be given."),
    "args": (GLOBS, "Globs, one of which must match one of the command's words."),
    "without_args": (GLOBS, "Globs that none of the command's words may match."),
    "regex": (REGEX, "Searched for in the command as it would run: its program and its words."),
    "does": (many(choice(KINDS)), "The kind of effect."),
    "how": (_HOWS, "The manner of the effect. Join words with + to require them all."),
    "without_how": (_HOWS, "Manners that rule the match out."),
    "stake": (_STAKES, "What the target is, or whether it can be got back. Join words with + to require them all."),
    "without_stake": (_STAKES, "Stakes that rule the match out."),
    "whose": (many(choice(Owner)), "Whose work some of the loss is."),
    "kind": (_KINDS_OF_SECRET, "The kind of secret that a result would reveal."),
    "without_kind": (_KINDS_OF_SECRET, "Kinds of secret that the rule leaves alone."),
    "path": (GLOBS, "Globs for the file that is acted on."),
    "without_path": (GLOBS, "Globs for files that the rule leaves alone."),
    "host": (GLOBS, "Globs for the server or container that is reached."),
    "without_host": (GLOBS, "Globs for hosts that the rule leaves alone."),
    "branch": (GLOBS, "Globs for the git branch that is checked out, or pushed to."),
    "agent": (many(choice(AGENTS)), "The agent that makes the call."),
    "action": (many(choice(Kind)), "The kind of tool call."),
    "tool": (GLOBS, "Globs for the tool's name."),
    "tool_regex": (REGEX, "Searched for in the tool's name."),
    "agent_regex": (REGEX, "Searched for in the name of the agent, which may be any program."),
    "arguments": (table(_FLAG_VALUES), "Globs for a tool's arguments, by their dotted names."),
    "text": (many(REGEX), "Regexes, all searched for in the command, path or URL as it was written."),
}


def _check_match(match: Located) -> str | None:
    for key, value in match.items():
        only_excludes = key.startswith(("without_", "unless"))
        if value and not only_excludes:
            return None
    return "this match is empty, and would hold for everything"


_OTHER_MATCHES = many(record(_CONDITIONS, check=_check_match))
MATCH = record(
    {
        **_CONDITIONS,
        "alongside": (_OTHER_MATCHES, "Matches that must each hold for some fact of the same call."),
        "unless": (_OTHER_MATCHES, "Matches, none of which may hold for this fact."),
    },
    check=_check_match,
)


def _check_example(example: Located) -> str | None:
    given = [key for key in ("command", "write", "read", "url", "tool") if key in example]
    if len(given) == 1:
        return None
    return "a test needs exactly one of command, write, read, url and tool"


_CALL = {
    "command": (TEXT, "A shell command."),
    "write": (TEXT, "A path that a tool writes."),
    "content": (TEXT, "What it writes there."),
    "read": (TEXT, "A path that a tool reads."),
    "url": (TEXT, "A URL that a tool fetches."),
    "tool": (TEXT, "Another tool's name."),
    "arguments": (ANYTHING, "That tool's arguments."),
    "agent": (TEXT, "The agent that makes the call."),
}
_EXAMPLE = record({**_CALL, "whose": (choice(Owner), "Whose the sample's unsaved work is.")}, check=_check_example)
_EXPECTATION = record(
    {**_CALL, "id": (TEXT, "Its name."), "expect": (EFFECT, "The decision.")},
    required=["expect"],
    check=_check_example,
)
TEST_FILE = record(
    {"tests": (many(_EXPECTATION), "Calls, each with the decision that it must get.")}, required=["tests"]
)
_EXAMPLES = many(mapping_or(_EXAMPLE, TEXT), may_be_empty=True)
_TESTS = record(
    {
        "catches": (_EXAMPLES, "Calls that the rule must match."),
        "passes": (_EXAMPLES, "Harmless twins that it must not match."),
        "refuses": (_EXAMPLES, "Calls that it must match, and deny for what it requires."),
        "files": (GLOBS, "Files to add to the sample project first."),
    }
)
_CASE = record(
    {
        "when": (many(MATCH), "Conditions on the fact that the rule has matched."),
        "message": (PROSE, "Why the call is stopped, in this case."),
        "instead": (PROSE, "The safer way, in this case."),
    },
    required=["when"],
)
_RULE = record(
    {
        "id": (NAME, "The rule's lasting name."),
        "effect": (EFFECT, "What happens when it matches."),
        "match": (many(MATCH), "Conditions that must all hold for one fact; or a list of such matches."),
        "require": (REQUIRE, "What a call that matches must be like, or be denied."),
        "limit": (LIMIT, "How many such calls may run."),
        "redact": (REDACT, "Where secrets are taken out of such a call."),
        "message": (PROSE, "Why the call is stopped."),
        "instead": (PROSE, "The safer way, so that the agent can correct itself."),
        "cases": (many(_CASE), "Other words for some of what it matches. The first case that holds is used."),
        "description": (PROSE, "What the rule is for."),
        "severity": (SEVERITY, "For display only."),
        "tests": (_TESTS, "Examples that `fence test` checks."),
    },
    required=["id", "effect", "match"],
)


def _check_exception(exception: Mapping[str, Any]) -> str | None:
    if any(key in exception for key in ("path", "command", "call", "target", "kind")):
        return None
    return "an exception needs a path or a command; `overrides` changes a whole rule"


_EXCEPTION = record(
    {
        "rule": (NAME, "The rule that is lifted."),
        "id": (TEXT, "Its name for `fence allow --revoke`."),
        "path": (GLOBS, "Lift it only if all the targets match these globs."),
        "command": (GLOBS, "Lift it only for a command that matches one of these globs."),
        "call": (many(TEXT), "Lift it only for a call that is one of these, or runs one of them directly."),
        "folder": (TEXT, "Lift it only for calls made in this folder or below."),
        "subfolders": (BOOLEAN, "`false` limits `folder` to that folder itself."),
        "target": (GLOBS, "Lift it only if what is acted on, such as a table or a branch, matches one of these globs."),
        "kind": (_KINDS_OF_SECRET, "Lift it only for these kinds of secret."),
        "arguments": (TEXT, "Lift it only for a tool call with exactly these arguments, written as JSON."),
        "layer": (PROSE, "`project`, `policy` or `--rules`, for a rule that is not always loaded."),
        "until": (MOMENT, "The last day, or the moment, on which it holds."),
        "reason": (PROSE, "Why, for whoever reads the file."),
    },
    required=["rule"],
    check=_check_exception,
)
SETTINGS = {
    "ask": (
        choice(["everything", "irreversible"]),
        "`irreversible` gives only a notice if undo holds the loss.",
    ),
    "on_ask": (
        choice(["prompt", "refuse"]),
        "`refuse` turns each ask into a refusal with a code, for unattended runs.",
    ),
    "on_error": (choice(["allow", "deny"]), "What a hook does when Fence fails before it has judged anything."),
    "resident": (BOOLEAN, "Whether a background process keeps the hook fast."),
    "audit": (BOOLEAN, "Whether to keep the audit log."),
    "audit_arguments": (BOOLEAN, "Whether a record holds a tool's arguments, redacted."),
    "audit_log": (TEXT, "The log's file."),
    "audit_max_mb": (NUMBER, "The size at which the log is rotated."),
    "audit_keep": (NUMBER, "How many rotated files are kept."),
    "audit_sign_key": (TEXT, "An Ed25519 private key that signs each record."),
    "audit_hmac_key": (TEXT, "A file with an HMAC key that signs each record."),
    "audit_syslog": (COLLECTOR, "A syslog collector that gets a copy of each record."),
    "redact": (many(REGEX, may_be_empty=True), "Regexes for more secrets to keep out of logs and messages."),
    "taint": (choice(["off", "ask", "deny"]), "What happens when data from a result turns up in a later call."),
    "taint_scope": (choice(["mutations", "everything"]), "`everything` also follows plain words, and into reads."),
    "taint_min_length": (NUMBER, "The shortest word that is followed."),
    "taint_trusted": (GLOBS, "Globs for the tools whose results are not followed."),
    "snapshots": (BOOLEAN, "Whether to take checkpoints, and to save what an action would destroy."),
    "snapshot_max_days": (NUMBER, "How long snapshots and checkpoints are kept."),
    "snapshot_max_total_mb": (NUMBER, "How much room all snapshots and checkpoints may take."),
    "snapshot_max_mb": (NUMBER, "The most that is saved for one action, or of one workspace at one time."),
}
COMMON = {
    "schema": (NUMBER, "The version of this format."),
    "name": (PROSE, "The pack's name."),
    "description": (PROSE, "What the pack is for."),
    "default": (EFFECT, "The effect for each command, file action or tool call that no allow or ask rule matches."),
    "extends": (many(TEXT, may_be_empty=True), "Packs to load first: installed ones by name, or files by path."),
    "overrides": (table(EFFECT), "New effects for rules, by their ids."),
}
PACK = record(
    {
        **COMMON,
        "version": (TEXT, "The pack's own version, for registries."),
        "tags": (GLOBS, "Words that `fence search` finds it by."),
        "fits": (GLOBS, "Globs for files whose presence makes `fence init` suggest it."),
        "rules": (many(_RULE, may_be_empty=True), "The rules."),
        "exceptions": (many(_EXCEPTION, may_be_empty=True), "Single targets that a rule lets through."),
        **SETTINGS,
    }
)


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Fence rule pack", **PACK.schema}
