"""What a record says, and where it goes."""

import datetime
import hashlib
import itertools
import json
import re
from collections.abc import Sequence
from typing import Any

from fence.action import Action, Kind
from fence.audit import keys
from fence.audit.log import SECONDS_FOR_THE_LOCK, Log
from fence.errors import FenceError
from fence.facts import Run
from fence.policy.layers import Policy
from fence.policy.settings import Settings
from fence.stakes.machine import Machine
from fence.system.portable import os
from fence.system.regexes import compiled
from fence.text.redaction import redact, redact_value, with_flag_values
from fence.text.secrets.finding import Known
from fence.verdict import APPROVED_BEFORE, MASKED, Verdict

_LEFT_OUT = "[left out]"
_BYTES_IN_A_MB = 1e6

# These keep a record small, whatever the call holds.
_LONGEST_TEXT = 4000
_LONGEST_SESSION_ID = 200
_LONGEST_ERROR = 500
_MOST_OTHER_SUBJECTS = 50
_LONGEST_OTHER_SUBJECT = 200
_LONGEST_ARGUMENTS = 8000
_LONGEST_ARGUMENT = 500
_DEEPEST_ARGUMENT = 4
_MOST_KEYS = 30
_MOST_ITEMS = 10
_MOST_PATHS = 20

_CANONICAL = json.JSONEncoder(sort_keys=True, default=str)
_KEY_OF_CONTENT = compiled(r"content|text|body|data|_source$|string|_str$|edits|patch|diff|prompt", re.IGNORECASE)
_WRITTEN_HEREDOC = compiled(
    r"(?P<opening>\b(?:cat|tee|apply_patch)\b[^\n]{0,300}?"
    r"""<<-? ?["'\\]?(?P<delimiter>\w+)[^\n|]{0,300}\n)"""
    r"(?s:.*?)(?=^\t*(?P=delimiter)$|\Z)",
    re.MULTILINE,
)


def action_digest(actions: Sequence[Action]) -> str:
    """Of the exact call, with its file contents and secrets. How the agent describes it does not count."""
    calls = [_digested_parts(action) for action in actions]
    return hashlib.sha256(_CANONICAL.encode(calls).encode()).hexdigest()


def _digested_parts(action: Action) -> list[object]:
    # Digests are stored, so these parts, their order and this False are fixed.
    arguments = action.arguments if action.kind is Kind.TOOL_CALL else False
    return [
        action.kind,
        action.subject,
        action.cwd,
        action.content,
        action.edits,
        action.removes,
        action.moved_from,
        action.pattern,
        arguments,
    ]


def _without_contents(value: object, depth: int = 0) -> object:
    """A tool's arguments, cut short, and without those that hold a file's or a message's text."""
    if isinstance(value, dict):
        if depth >= _DEEPEST_ARGUMENT:
            return {}
        kept: dict[str, object] = {}
        for key, item in itertools.islice(value.items(), _MOST_KEYS):
            if _KEY_OF_CONTENT.search(key):
                kept[key] = _LEFT_OUT
            else:
                kept[key] = _without_contents(item, depth + 1)
        return kept
    if isinstance(value, list):
        if depth >= _DEEPEST_ARGUMENT:
            return []
        return [_without_contents(item, depth + 1) for item in value[:_MOST_ITEMS]]
    if isinstance(value, str):
        return value[:_LONGEST_ARGUMENT]
    return value


def _recorded_subject(action: Action, secrets: Known) -> str:
    subject = redact(action.subject, secrets)
    if action.kind is Kind.SHELL and "<<" in subject:
        subject = _WRITTEN_HEREDOC.sub(lambda heredoc: f"{heredoc['opening']}{_LEFT_OUT}\n", subject)
    return subject[:_LONGEST_TEXT]


def _recorded_arguments(action: Action, secrets: Known) -> object:
    arguments = _without_contents(redact_value(action.arguments, secrets))
    if len(json.dumps(arguments)) >= _LONGEST_ARGUMENTS:
        return _LEFT_OUT
    return arguments


def describe(actions: Sequence[Action], settings: Settings, secrets: Known) -> dict[str, Any]:
    """A record's `action`: the call without its secrets and file contents."""
    first, *others = actions
    described: dict[str, Any] = {"kind": first.kind, "subject": _recorded_subject(first, secrets), "tool": first.tool}
    if first.kind is Kind.TOOL_CALL and settings.audit_arguments:
        described["arguments"] = _recorded_arguments(first, secrets)
    if others:
        described["also"] = [
            redact(other.subject, secrets)[:_LONGEST_OTHER_SUBJECT] for other in others[:_MOST_OTHER_SUBJECTS]
        ]
    return described


def reason_code(verdict: Verdict) -> str:
    if objections := verdict.objections:
        return objections[0].code
    if any(finding.excepted_by for finding in verdict.findings):
        return "exception"
    for finding in verdict.findings:
        if finding.code in (APPROVED_BEFORE, MASKED):
            return finding.code
    return "no_objection"


def _paths(verdict: Verdict, secrets: Known) -> list[str]:
    """The files and folders on this machine that the call is known to reach."""
    paths = dict.fromkeys(path for fact in verdict.facts if not (fact.run and fact.run.host) for path in fact.paths)
    recorded = [path for path in paths if len(path) <= _LONGEST_ARGUMENT and not path.startswith("/dev/")]
    return [redact(path, secrets) for path in recorded[:_MOST_PATHS]]


def record(
    actions: Sequence[Action], verdict: Verdict, policy: Policy, secrets: Known, session: str | None = None
) -> dict[str, Any]:
    """`session` is that of the agent whose subagent makes the call."""
    first = actions[0]
    secrets = with_flag_values(secrets, (fact.run for fact in verdict.facts if isinstance(fact, Run) and fact.run))
    session_id = session or first.session_id
    if session_id:
        session_id = session_id[:_LONGEST_SESSION_ID]
    fields: dict[str, Any] = {
        "agent": first.agent,
        "session_id": session_id,
        "cwd": redact(first.cwd, secrets)[:_LONGEST_TEXT],
        "action": describe(actions, policy.settings, secrets),
        "decision": verdict.decision,
        "rule": verdict.rule,
        "reason_code": reason_code(verdict),
        "reason": verdict.reason[:_LONGEST_TEXT],
        "snapshot": None,
        "approval": None,
        "action_digest": action_digest(actions),
        "policy_digest": policy.digest,
    }
    if paths := _paths(verdict, secrets):
        fields["paths"] = paths
    if verdict.failures:
        fields["error"] = redact(verdict.failures[0], secrets)[:_LONGEST_ERROR]
    return fields


def _absolute(machine: Machine, path: str | None) -> str | None:
    """A relative path in a setting starts at the config folder."""
    if not path:
        return None
    if path.startswith("~/"):
        path = machine.home + path.removeprefix("~")
    return os.path.join(machine.folders.config, path)


def log_path(machine: Machine, settings: Settings) -> str:
    return _absolute(machine, settings.audit_log) or os.path.join(machine.folders.state, "audit.jsonl")


class Trail:
    """The log and the syslog collector that the settings name."""

    def __init__(self, machine: Machine, settings: Settings) -> None:
        self.syslog = settings.audit_syslog
        self.problem: str | None = None
        try:
            sign = keys.signer(_absolute(machine, settings.audit_sign_key), _absolute(machine, settings.audit_hmac_key))
        except (OSError, FenceError) as error:
            # A record with no signature shows in `verify`; a missing record would not.
            sign = None
            self.problem = f"the audit log cannot be signed ({error})"
        self.log = Log(
            log_path(machine, settings),
            most_bytes=settings.audit_max_mb * _BYTES_IN_A_MB,
            keep=int(settings.audit_keep),
            sign=sign,
        )

    def add(self, source: str, fields: dict[str, Any], seconds: float = SECONDS_FOR_THE_LOCK) -> None:
        now = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds")
        # Only a hook is tried twice.
        may_repeat = source == "hook"
        line = self.log.append({"time": now, "source": source, **fields}, may_repeat=may_repeat, seconds=seconds)
        if line and self.syslog:
            from fence.audit import syslog

            syslog.enqueue(self.syslog, fields["decision"], now, line)
