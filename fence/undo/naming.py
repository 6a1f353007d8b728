"""A call as `fence undo` and `fence diff` show it."""

from collections.abc import Sequence

from fence.action import Action, Kind
from fence.facts import Delete, DestroyResource, DiscardWork, Fact, Write
from fence.text.redaction import redact
from fence.text.secrets.finding import Known

_LONGEST_COMMAND = 2000
_LONGEST_TEXT_REDACTED = 20_000
"""Far more than is kept, so that a secret at the cut is still known as one."""


def command_of(action: Action, facts: Sequence[Fact], secrets: Known) -> str:
    return redact(_unredacted(action, facts)[:_LONGEST_TEXT_REDACTED], secrets)[:_LONGEST_COMMAND]


def _unredacted(action: Action, facts: Sequence[Fact]) -> str:
    if action.kind is Kind.SHELL:
        return action.subject
    tool = action.tool_name or action.kind
    if action.kind is not Kind.TOOL_CALL:
        return f"{tool} {action.subject}"
    targets = [fact.subject for fact in facts if isinstance(fact, Write | Delete | DiscardWork | DestroyResource)]
    return f"{tool} {', '.join(targets)}".strip()
