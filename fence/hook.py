"""Answers an agent's hook call: an envelope in, a reply out."""

import json
import os
import signal
from collections.abc import Mapping
from typing import Any, NamedTuple

from fence import __version__, agents, failures, wording
from fence.enforce import enforce
from fence.errors import FenceError
from fence.guard import Guard
from fence.policy.layers import Policy
from fence.stakes.machine import Machine
from fence.verdict import Decision

# An agent runs the call when its hook times out, which `fence init` sets to twice this.
SECONDS_TO_ANSWER = 30


class Request(NamedTuple):
    agent: str
    envelope: bytes
    cwd: str
    env: Mapping[str, str]
    id: str
    """The same for every attempt at one call, so that nothing is recorded or used up twice."""
    wants_status: bool = False


class _OutOfTime(BaseException):
    """Not an Exception, so that no handler for faults carries on after it."""


def main(arguments: list[str], envelope: bytes) -> str:
    def give_up(*_: object) -> None:
        raise _OutOfTime

    try:
        cwd = os.getcwd()
    except OSError:
        cwd = "/"
    request = Request(
        "".join(arguments[:1]), envelope, cwd, dict(os.environ), os.urandom(12).hex(), "status" in arguments
    )
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(SECONDS_TO_ANSWER)
    try:
        return answer(request)
    except _OutOfTime:
        return _failed(request, f"judging took more than {SECONDS_TO_ANSWER} seconds", Decision.ASK)
    finally:
        signal.alarm(0)


def answer(request: Request) -> str:
    adapter = agents.load(request.agent)
    try:
        if request.wants_status:
            return _status(_policy(request))
        envelope = _parse(request.envelope)
        event = adapter.event(envelope)
        if event == "start":
            policy = _policy(request)
            troubles = [f"Fence failed: {problem}" for problem in policy.problems[:5]] + policy.notices
            return _encode(
                adapter.reply(
                    Decision.ALLOW, "", "\n".join(map(wording.printable, [_status(policy), *troubles]))
                )
            )
        actions = adapter.actions(envelope, request.env, request.cwd) if event == "tool" else []
        outcome = enforce(Guard(env=request.env), actions, request.id, can_prompt=adapter.HONOURS_ASK)
    except Exception as error:
        cause = str(error) if isinstance(error, FenceError) else f"{type(error).__name__}: {error}"
        return _failed(request, cause, _on_error(request))
    failures.record(request.env, request.agent, outcome.verdict.failures)
    return _encode(adapter.reply(outcome.decision, outcome.reason, outcome.notice))


def _parse(envelope: bytes) -> dict[str, Any]:
    try:
        parsed = json.loads(envelope.decode("utf-8-sig", errors="surrogateescape"), strict=False)
    except ValueError as error:
        raise FenceError(
            "the hook's input is " + ("not whole JSON" if envelope.strip() else "empty")
        ) from error
    if not isinstance(parsed, dict):
        raise FenceError("the hook's input is not a JSON object")
    return parsed


def _encode(reply: dict[str, Any]) -> str:
    return json.dumps(reply) + "\n" if reply else ""


def _policy(request: Request) -> Policy:
    return Guard(env=request.env).policy(
        Machine(request.env.get("CLAUDE_PROJECT_DIR") or request.cwd, request.env)
    )


def _status(policy: Policy) -> str:
    trouble = ", a broken pack (fence validate)" * bool(policy.problems) + ", untrusted (fence trust)" * bool(
        policy.notices
    )
    return f"Fence {__version__} is on: {len(policy.rules)} rules{trouble}"


def _on_error(request: Request) -> Decision:
    try:
        return Decision(_policy(request).settings.on_error)
    except Exception:
        return Decision.ALLOW


def _failed(request: Request, cause: str, decision: Decision) -> str:
    adapter = agents.load(request.agent)
    failures.record(request.env, request.agent, [cause])
    if decision is Decision.ASK and not adapter.HONOURS_ASK:
        decision = Decision.DENY
    ending = "so this call was stopped" if decision.stops else "so this call was not checked"
    notice = wording.printable(f"Fence failed: {cause}, {ending}.")
    return _encode(adapter.reply(decision, notice if decision.stops else "", notice))
