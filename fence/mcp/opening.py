"""Sets a proxy up, and fails now for what would otherwise refuse every call."""

import os
from collections.abc import Callable, Sequence

from fence.audit import syslog
from fence.enforce.enforcer import Enforcer
from fence.enforce.limits import Counters
from fence.enforce.terms import Mode, Terms
from fence.errors import FenceError
from fence.guard import Judge
from fence.mcp.gate import Gate, served_folders
from fence.policy.document import error_for


def open_gate(
    judge: Judge, terms: Terms, agent: str, cwd: str | None, command: Sequence[str], tell: Callable[[str], None]
) -> Gate:
    """`command` starts the server, if Fence does that. `tell` speaks to the person."""
    if cwd is not None and not os.path.isdir(cwd):
        raise FenceError(f"--cwd {cwd} is not a folder")
    enforcer = Enforcer(judge, terms, Counters(), served_folders(command))
    gate = Gate(enforcer, agent, tell, cwd and os.path.realpath(cwd))
    machine = judge.machine(gate.action("", {}))
    problems = judge.policy(machine).problems
    if problems and terms.mode is not Mode.REHEARSED:
        raise error_for(problems)
    trail = enforcer.trail(machine)
    if trail.problem:
        raise FenceError(trail.problem)
    if terms.ledger:
        if os.path.realpath(terms.ledger.path) == os.path.realpath(trail.log.path):
            raise FenceError("the ledger holds secrets, so it cannot be the audit log too")
        terms.ledger.prepare()
    syslog.in_background = True
    return gate
