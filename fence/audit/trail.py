"""What a record says, and where it goes."""

import datetime
import hashlib
import json
import os
import re
from collections.abc import Sequence
from typing import Any

from fence.action import Action, Kind
from fence.audit import keys
from fence.audit.log import Log
from fence.errors import FenceError
from fence.policy.layers import Policy
from fence.policy.settings import Settings
from fence.stakes.machine import Machine
from fence.text.redaction import redact, redact_value
from fence.verdict import Verdict

_LONGEST_TEXT = 4000
_CANONICAL = json.JSONEncoder(sort_keys=True, default=str)
_HOLDS_CONTENT = re.compile(r"content|text|body|data|_source$|string|_str$|edits|patch|diff|prompt", re.IGNORECASE)
_WRITTEN_HEREDOC = re.compile(
    r"""(\b(?:cat|tee|apply_patch)\b[^\n]{0,300}?<<-? ?["'\\]?(\w+)[^\n|]{0,300}\n)(?s:.*?)(?=^\t*\2$|\Z)""",
    re.MULTILINE,
)


def action_digest(actions: Sequence[Action]) -> str:
    """Of the exact call, with its file contents and secrets. How the agent describes it does not count."""
    calls = [
        [
            a.kind,
            a.subject,
            a.cwd,
            a.content,
            a.edits,
            a.removes,
            a.moved_from,
            a.pattern,
            a.kind is Kind.TOOL_CALL and a.arguments,
        ]
        for a in actions
    ]
    return hashlib.sha256(_CANONICAL.encode(calls).encode()).hexdigest()


def _without_contents(value: object, depth: int = 0) -> object:
    if isinstance(value, dict):
        items = list(value.items())[:30] if depth < 4 else []
        return {k: "[left out]" if _HOLDS_CONTENT.search(k) else _without_contents(v, depth + 1) for k, v in items}
    if isinstance(value, list):
        return [_without_contents(item, depth + 1) for item in value[:10] if depth < 4]
    return value[:500] if isinstance(value, str) else value


def describe(actions: Sequence[Action], settings: Settings) -> dict[str, Any]:
    (first, *others), own_patterns = actions, settings.redact
    subject = redact(first.subject, own_patterns)
    if first.kind is Kind.SHELL and "<<" in subject:
        subject = _WRITTEN_HEREDOC.sub(lambda found: f"{found[1]}[left out]\n", subject)
    action: dict[str, Any] = {"kind": first.kind, "subject": subject[:_LONGEST_TEXT], "tool": first.tool}
    if first.kind is Kind.TOOL_CALL and settings.audit_arguments:
        arguments = _without_contents(redact_value(first.arguments, own_patterns))
        action["arguments"] = arguments if len(json.dumps(arguments)) < 2 * _LONGEST_TEXT else "[left out]"
    if others:
        action["also"] = [redact(other.subject, own_patterns)[:200] for other in others[:50]]
    return action


def reason_code(verdict: Verdict) -> str:
    if objections := verdict.objections:
        return objections[0].code
    return "exception" if any(finding.excepted_by for finding in verdict.findings) else "no_objection"


def record(actions: Sequence[Action], verdict: Verdict, policy: Policy) -> dict[str, Any]:
    first, patterns = actions[0], policy.settings.redact
    return {
        "agent": first.agent,
        "session_id": first.session_id and first.session_id[:200],
        "cwd": redact(first.cwd, patterns)[:_LONGEST_TEXT],
        "action": describe(actions, policy.settings),
        "decision": verdict.decision,
        "rule": verdict.rule,
        "reason_code": reason_code(verdict),
        "reason": verdict.reason[:_LONGEST_TEXT],
        "snapshot": None,
        "approval": None,
        "action_digest": action_digest(actions),
        "policy_digest": policy.digest,
        **({"error": redact(verdict.failures[0], patterns)[:500]} if verdict.failures else {}),
    }


def _absolute(machine: Machine, path: str | None) -> str | None:
    """A relative path in a setting starts at the config folder."""
    return path and os.path.join(machine.folders.config, re.sub("^~(?=/)", lambda _: machine.home, path))


def log_path(machine: Machine, settings: Settings) -> str:
    return _absolute(machine, settings.audit_log) or os.path.join(machine.folders.state, "audit.jsonl")


class Trail:
    def __init__(self, machine: Machine, settings: Settings) -> None:
        self.syslog, self.problem = settings.audit_syslog, None
        try:
            sign = keys.signer(_absolute(machine, settings.audit_sign_key), _absolute(machine, settings.audit_hmac_key))
        # A record with no signature shows in `verify`; a missing record would not.
        except (OSError, FenceError) as error:
            sign, self.problem = None, f"the audit log cannot be signed ({error})"
        self.log = Log(log_path(machine, settings), settings.audit_max_mb * 1e6, int(settings.audit_keep), sign)

    def add(self, source: str, fields: dict[str, Any], seconds: float = 5) -> None:
        now = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds")
        # Only a hook is tried twice.
        line = self.log.append({"time": now, "source": source, **fields}, may_repeat=source == "hook", seconds=seconds)
        if line and self.syslog:
            from fence.audit import syslog

            syslog.enqueue(self.syslog, fields["decision"], now, line)
