"""Sets a proxy up, and fails now for what would otherwise refuse every call."""

import re
from collections.abc import Callable, Sequence

from fence.audit import syslog
from fence.enforce.enforcer import Enforcer
from fence.enforce.limits import Counters
from fence.enforce.terms import Mode, Terms
from fence.errors import FenceError
from fence.guard import Judge
from fence.mcp import naming, pins
from fence.mcp.gate import Gate
from fence.mcp.watching import Watched
from fence.policy.document import error_for
from fence.system.portable import os
from fence.system.spelling import real_path

# The first operand of these programs is the server's own code.
_LAUNCHER = re.compile(r"node|python[\d.]*|bun|deno|npx|uvx")


def open_gate(
    judge: Judge,
    terms: Terms,
    agent: str,
    cwd: str | None,
    command: Sequence[str],
    tell: Callable[[str], None],
    *,
    name: str | None = None,
    pin: bool = False,
) -> Gate:
    """`command` starts the server, if Fence does that. `tell` speaks to the person. `name` is for the pins."""
    if cwd is not None:
        if not os.path.isdir(cwd):
            raise FenceError(f"--cwd {cwd} is not a folder")
        cwd = real_path(cwd)
    enforcer = Enforcer(judge, terms._replace(stays=True), Counters(), _served_folders(command))
    holds = pin and terms.mode is not Mode.REHEARSED
    watched = Watched(name or naming.of_command(command), holds, told=set())
    gate = Gate(enforcer, agent, tell, watched, cwd)
    machine = judge.machine(gate.action("", {}))
    problems = judge.policy(machine).problems
    if problems and terms.mode is not Mode.REHEARSED:
        raise error_for(problems)
    if holds:
        pins.read(pins.file_of(machine.folders, watched.server))
    trail = enforcer.trail(machine)
    if trail.problem:
        raise FenceError(trail.problem)
    if terms.ledger:
        if real_path(terms.ledger.path) == real_path(trail.log.path):
            raise FenceError("the ledger holds secrets, so it cannot be the audit log too")
        terms.ledger.prepare()
    syslog.in_background = True
    return gate


def _served_folders(command: Sequence[str]) -> list[str]:
    """The folders that a server's command line names, other than the server's own code."""
    if not command:
        return []
    program, *words = command
    operands = []
    for word in words:
        if word.startswith("--"):
            _, _, word = word.partition("=")
        if word and not word.startswith("-"):
            operands.append(os.path.expanduser(word))
    if _LAUNCHER.fullmatch(os.path.basename(program)):
        operands = operands[1:]
    return [real_path(operand) for operand in operands if os.path.isdir(operand)]
