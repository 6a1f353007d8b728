"""Answers an agent's hook call: an envelope in, a reply out."""

import itertools
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from fence import agents
from fence.action import Action, Kind
from fence.agents import LATER_EVENTS, Dialect, Event
from fence.audit import failures
from fence.enforce import after, before, turns
from fence.enforce.enforcer import Case, Enforcer
from fence.enforce.memory import SessionMemory
from fence.enforce.tally import Tally
from fence.enforce.terms import Asker, Fate, Ruling, Terms, ToolCall
from fence.errors import FenceError, cause_of
from fence.guard import Judge
from fence.policy.layers import Policy
from fence.policy.settings import Settings
from fence.stakes.machine import Machine
from fence.system.budget import SECONDS_IN_ALL, Budget, OutOfTime, alarm
from fence.system.folders import Folders
from fence.system.release import RELEASE
from fence.text import wording
from fence.verdict import Decision, Verdict

SECONDS_TO_ANSWER = 9.1
"""From the moment that the client has the call, with any wait for the resident."""
_LEAST_SECONDS = 0.9
_SECONDS_OF_GRACE = 0.2
"""So that the last stage's own deadline comes before the alarm around the whole call."""
_MOST_PROBLEMS_IN_A_BANNER = 5
PROBE_SESSION = "fence-doctor"
"""Calls of this session are judged, but leave no record."""


class Request(NamedTuple):
    arguments: list[str]
    """The agent's name, and then any flags."""
    envelope: bytes
    cwd: str
    env: Mapping[str, str]
    id: str
    """The same for every attempt at one call, so that nothing is recorded or used up twice."""
    is_awaited: Callable[[], bool] = lambda: True
    """False once the client has given up on this attempt."""
    is_resident: bool = False

    @property
    def agent(self) -> str:
        return self.arguments[0] if self.arguments else ""

    @property
    def started_in(self) -> str:
        return agents.AGENTS[self.agent].started_in(self.env, self.cwd)

    def judge(self) -> Judge:
        word_after = dict(itertools.pairwise(self.arguments))
        return Judge(env=self.env, audit_log=word_after.get("--audit-log"), audit_sign_key=word_after.get("--sign-key"))


def answer_in_time(request: Request, judge: Judge, seconds_waited: float = 0) -> str:
    """For a process that serves this one call, and so may be interrupted."""
    seconds_left = max(SECONDS_TO_ANSWER - seconds_waited, _LEAST_SECONDS)
    seconds = min(seconds_left, SECONDS_IN_ALL)
    judge.budget = Budget(pace=seconds / SECONDS_IN_ALL, interrupts=True)
    try:
        with alarm(seconds + _SECONDS_OF_GRACE):
            return answer(request, judge)
    except OutOfTime:
        if _is_a_later_event(request):
            return ""
        # Each stage from judging on keeps to its own time, so no finding has been made yet.
        return _failed(request, agents.load(request.agent), "it ran out of time", Decision.ASK)


def _is_a_later_event(request: Request) -> bool:
    try:
        return agents.load(request.agent).event(_parse(request.envelope)) in LATER_EVENTS
    except FenceError:
        return False


def answer(request: Request, judge: Judge) -> str:
    dialect: Dialect = agents.load(request.agent)
    event = Event.TOOL
    try:
        if "status" in request.arguments:
            return _status(_policy(request, judge)) + _counts(request, dialect)
        envelope = _parse(request.envelope)
        speaker = agents.speaker(request.agent, envelope, request.env)
        if speaker is None:
            return ""
        dialect = speaker
        event = dialect.event(envelope)
        if _is_redundant_plugin(request, event):
            return ""
        if event in LATER_EVENTS:
            return _answer_later_event(request, judge, dialect, envelope)
        return _answer_event(request, judge, dialect, envelope)
    except Exception as error:
        if event in LATER_EVENTS:
            # There is nothing left to stop, and a refusal would take the place of the result or the prompt.
            failures.record(request.env, request.agent, request.id, [cause_of(error)])
            return ""
        return _failed(request, dialect, cause_of(error), Decision(settings(request, judge).on_error))


def _answer_event(request: Request, judge: Judge, dialect: Dialect, envelope: dict[str, Any]) -> str:
    event = dialect.event(envelope)
    if event is Event.START:
        return dialect.reply(Decision.ALLOW, "", _banner(_policy(request, judge)))
    actions = []
    if event is Event.TOOL:
        actions = dialect.actions(envelope, request.env, request.cwd)
    if not actions:
        return dialect.reply(Decision.ALLOW, "", "")
    if actions[0].session_id == PROBE_SESSION:
        verdict = judge.check(actions[0])
        return dialect.reply(verdict.decision, verdict.reason, "")
    call = ToolCall(actions, request.id, labels=dialect.labels(envelope), is_awaited=request.is_awaited)
    ruling = before(_enforcer(request, judge, dialect), call)
    return dialect.reply(ruling.decision, ruling.reason, ruling.notice, ruling.context)


def _answer_later_event(request: Request, judge: Judge, dialect: Dialect, envelope: dict[str, Any]) -> str:
    """After a call, at a prompt or at a turn's end."""
    enforcer = _enforcer(request, judge, dialect)
    # Nothing is judged, so the action only says where the agent works.
    folder = dialect.started_in(envelope, request.env, request.cwd)
    call = ToolCall(
        [Action(Kind.TOOL_CALL, "", folder, agent=request.agent)], request.id, labels=dialect.labels(envelope)
    )
    event = dialect.event(envelope)
    if event is Event.RESULT:
        workspace = judge.machine(call.action).workspace
        outcome = after(enforcer, Ruling(call, Fate.RUNS, Verdict(), observed_in=[workspace] if workspace else []))
        return dialect.tell(envelope, outcome.notice, outcome.context)
    if event is Event.PROMPT:
        news = turns.start(Case(enforcer, call))
        return dialect.tell(envelope, news.for_the_person, news.for_the_model)
    return dialect.tell(envelope, turns.end(Case(enforcer, call)), "")


def _enforcer(request: Request, judge: Judge, dialect: Dialect) -> Enforcer:
    asker = Asker.AGENT if dialect.HONOURS_ASK else Asker.NOBODY
    return Enforcer(judge, Terms("hook", asker, hooked_agent=request.agent, stays=request.is_resident))


def _banner(policy: Policy) -> str:
    troubles = [f"Fence failed: {problem}" for problem in policy.problems[:_MOST_PROBLEMS_IN_A_BANNER]]
    return "\n".join(map(wording.printable, [_status(policy), *troubles, *policy.notices]))


def _is_redundant_plugin(request: Request, event: Event) -> bool:
    """The plugin keeps silent where a hook from `fence init` gets the same event."""
    if "--plugin" not in request.arguments:
        return False
    from fence.hook import wiring

    if event in LATER_EVENTS and event not in wiring.later_events(request.agent, request.env, request.started_in):
        return False
    return wiring.is_guarding(request.agent, request.env, request.started_in)


def settings(request: Request, judge: Judge) -> Settings:
    try:
        return _policy(request, judge).settings
    except Exception:
        # Whatever is wrong is reported when the call is judged.
        return Settings()


def _parse(envelope: bytes) -> dict[str, Any]:
    try:
        parsed = json.loads(envelope.decode("utf-8-sig", errors="surrogateescape"), strict=False)
    except ValueError as error:
        if not envelope.strip():
            raise FenceError("the hook's input is empty") from error
        raise FenceError("the hook's input is not whole JSON") from error
    if not isinstance(parsed, dict):
        raise FenceError("the hook's input is not a JSON object")
    return parsed


def _policy(request: Request, judge: Judge) -> Policy:
    return judge.policy(Machine(request.started_in, request.env))


def _status(policy: Policy) -> str:
    status = f"Fence {RELEASE} is on: {len(policy.rules)} rules"
    if policy.problems:
        status += ", a broken pack (fence validate)"
    if policy.notices:
        status += ", an untrusted project file (fence trust)"
    return status


def _counts(request: Request, dialect: Dialect) -> str:
    """For the status line, which gets the session on its standard input."""
    with suppress(FenceError):
        if session := dialect.labels(_parse(request.envelope)).session:
            tally = Tally.of(SessionMemory(Folders.of(request.env), session))
            if any(tally):
                return f" | {tally}"
    return ""


def _failed(request: Request, dialect: Dialect, cause: str, decision: Decision) -> str:
    failures.record(request.env, request.agent, request.id, [cause])
    if decision is Decision.ASK and not dialect.HONOURS_ASK:
        decision = Decision.DENY
    if decision.stops:
        notice = wording.printable(f"Fence failed: {cause}, so this call was stopped.")
        return dialect.reply(decision, notice, notice)
    notice = wording.printable(f"Fence failed: {cause}, so this call was not checked.")
    return dialect.reply(decision, "", notice)
