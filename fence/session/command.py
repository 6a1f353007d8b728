"""`fence exec`: one command is judged and run."""

import shlex
from collections.abc import Callable, Sequence
from typing import NoReturn

from fence.action import Action, Kind
from fence.enforce import after, before
from fence.enforce.enforcer import Enforcer
from fence.enforce.terms import Ruling, ToolCall
from fence.session import questions, terminal
from fence.system.running import foreground


def action_of(command: Sequence[str], tool: str | None, agent: str, session_id: str | None) -> Action:
    """With a `tool`, the command is judged as that tool's argument."""
    line = shlex.join(command)
    if tool:
        return Action(Kind.TOOL_CALL, tool, agent=agent, session_id=session_id, arguments={"command": line})
    return Action(Kind.SHELL, line, agent=agent, session_id=session_id)


def rule_on(enforcer: Enforcer, action: Action) -> Ruling:
    """Asks on the terminal if need be."""
    # Loading the policy first makes a broken one a usage error, not a refusal.
    enforcer.judge.policy(enforcer.judge.machine(action))
    ruling = before(enforcer, ToolCall([action], can_ask_now=terminal.is_free))
    if not ruling.waits:
        return ruling
    approval = terminal.ask(questions.question(ruling), enforcer.terms.approval_timeout)
    return before(enforcer, ruling.answered(approval))


def run(enforcer: Enforcer, ruling: Ruling, command: list[str], tell: Callable[[str], None]) -> NoReturn:
    """Fence stays only if it has a checkpoint to compare with afterwards."""
    if not ruling.observed_in:
        foreground.become(command)
    try:
        status = foreground.run(command)
    finally:
        if notice := after(enforcer, ruling).notice:
            tell(notice)
    foreground.end_as(status)
