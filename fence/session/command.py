"""`fence exec`: one command is judged and run."""

import os
import shlex
import signal
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from fence.action import Action, Kind
from fence.enforce import after, before
from fence.enforce.enforcer import Enforcer
from fence.enforce.terms import Ruling, ToolCall
from fence.session import child, questions, terminal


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
        _become(command)
    try:
        status = child.run(command)
    finally:
        if notice := after(enforcer, ruling).notice:
            tell(notice)
    child.end_as(status)


def _become(command: list[str]) -> NoReturn:
    """Fence is gone from here on, so signals and the exit status are the program's own."""
    sys.stderr.flush()
    # Python ignores these two, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execvp(command[0], command)
