"""Answers an agent's hook call: an envelope in, a reply out."""

import itertools
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from fence import agents
from fence.action import Action, Kind
from fence.agents import LATER_EVENTS, Dialect, Event, Masking
from fence.audit import failures
from fence.calls import arguments
from fence.enforce import after, before, masking
from fence.enforce.after_a_call import ResultForm
from fence.enforce.enforcer import Case, Enforcer
from fence.enforce.memory import Event as Remembered
from fence.enforce.memory import SessionMemory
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
from fence.text.redaction import with_each_string
from fence.verdict import Decision, Verdict

SECONDS_TO_ANSWER = 9.1
"""From the moment that the client has the call, with any wait for the resident."""
_LEAST_SECONDS = 0.9
_SECONDS_OF_GRACE = 0.2
"""So that the last stage's own deadline comes before the alarm around the whole call."""
_MOST_PROBLEMS_IN_A_BANNER = 5
_AFTER_THE_FACT = (*LATER_EVENTS, Event.BATCH)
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
        dialect: Dialect | None = agents.load(request.agent)
        event = Event.TOOL
        with suppress(FenceError):
            envelope = _parse(request.envelope)
            dialect = agents.speaker(request.agent, envelope, request.env)
            event = dialect.event(envelope) if dialect else event
        if dialect is None or event in _AFTER_THE_FACT:
            return ""
        # Each stage from judging on keeps to its own time, so no finding has been made yet.
        return _failed(request, dialect, "it ran out of time", Decision.ASK)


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
            return dialect.reply(Decision.ALLOW, "", "")
        if event in _AFTER_THE_FACT:
            return _answer_later_event(request, judge, dialect, envelope)
        return _answer_event(request, judge, dialect, envelope)
    except arguments.CutShort as error:
        return dialect.reply(Decision.DENY, f"Fence refused: {error}. Do it in smaller steps.", "")
    except Exception as error:
        if event in _AFTER_THE_FACT:
            # There is nothing left to stop, and a refusal would take the place of the result or the prompt.
            failures.record(request.env, request.agent, request.id, [cause_of(error)])
            if event is not Event.RESULT:
                return ""
            notice = f"Fence failed: {cause_of(error)}, so this result was not searched for secrets."
            return dialect.tell(envelope, wording.printable(notice), "")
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
    call_id = _id_of_the_call(request, dialect, envelope)
    call = ToolCall(actions, call_id, labels=dialect.labels(envelope), is_awaited=request.is_awaited)
    call = replace(
        call, masking=lambda: _masking(request, dialect, envelope), can_ask_now=lambda: _can_ask(dialect, envelope)
    )
    ruling = before(_enforcer(request, judge, Asker.AGENT), call)
    return dialect.reply(ruling.decision, ruling.reason, ruling.notice, ruling.context)


def _id_of_the_call(request: Request, dialect: Dialect, envelope: dict[str, Any]) -> str:
    """Two hooks that get one call are like two attempts at it: it is recorded, saved and let through once."""
    if not getattr(dialect, "CALLS_TWICE", False) or envelope.keys().isdisjoint(("tool_use_id", "toolUseId")):
        return request.id
    import hashlib

    # Each hook may be given a folder of its own.
    return hashlib.sha256(json.dumps({**envelope, "cwd": None}, sort_keys=True).encode()).hexdigest()[:24]


def _masking(request: Request, dialect: Dialect, envelope: dict[str, Any]) -> Masking:
    """A hook after the call must be registered, and must really run."""
    from fence.hook import wiring

    if not agents.shows_results(dialect):
        return Masking.NEVER
    memory = SessionMemory(Folders.of(request.env), dialect.labels(envelope).session or "")
    if "--plugin" in request.arguments:
        runs = any(memory.entries(Remembered.END))
    else:
        is_registered = Event.RESULT in wiring.later_events(request.agent, request.env, request.started_in)
        runs = is_registered and not memory.has_no_ends()
    return dialect.masking(envelope) if runs else Masking.NEVER


def _answer_later_event(request: Request, judge: Judge, dialect: Dialect, envelope: dict[str, Any]) -> str:
    """After a call, at a prompt or at a turn's end."""
    enforcer = _enforcer(request, judge, Asker.NOBODY)
    event = dialect.event(envelope)
    actions = []
    if event is Event.RESULT:
        with suppress(FenceError):
            actions = dialect.actions(envelope, request.env, request.cwd)
    # Without a call, the action only says where the agent works.
    folder = dialect.started_in(envelope, request.env, request.cwd)
    actions = actions or [Action(Kind.TOOL_CALL, "", folder, agent=request.agent)]
    call = ToolCall(actions, request.id, labels=dialect.labels(envelope))
    if event is Event.RESULT:
        return _answer_a_result(enforcer, call, dialect, envelope)
    case = Case(enforcer, call)
    if event is Event.BATCH:
        reason = masking.reason_to_hold_back(case.memory, list(call.labels.batch)) if case.memory else ""
        return dialect.tell(envelope, reason, "")
    from fence.enforce import turns

    if event is Event.PROMPT:
        news = turns.start(case)
        return dialect.tell(envelope, news.for_the_person, news.for_the_model)
    return dialect.tell(envelope, turns.end(case), "")


def _answer_a_result(enforcer: Enforcer, call: ToolCall, dialect: Dialect, envelope: dict[str, Any]) -> str:
    workspace = enforcer.judge.machine(call.action).workspace
    ruling = Ruling(call, Fate.RUNS, Verdict(), observed_in=[workspace] if workspace else [])
    if not agents.shows_results(dialect) or (result := dialect.result(envelope)) is None:
        outcome = after(enforcer, ruling)
        return dialect.tell(envelope, outcome.notice, outcome.context)
    form = ResultForm(with_each_string, _texts_in, result.can_be_replaced, result.streams_after)
    outcome = after(enforcer, ruling, result.value, form)
    if outcome.result is result.value:
        return dialect.tell(envelope, outcome.notice, outcome.context)
    return dialect.replace_result(envelope, outcome.result, outcome.notice, outcome.context)


def _texts_in(result: Any) -> Iterator[str]:
    return (text for _, text in arguments.strings(result))


def _can_ask(dialect: Dialect, envelope: dict[str, Any]) -> bool:
    """An agent that can show a question only at times has a function `honours_ask`, which tells for each call."""
    honours_ask = getattr(dialect, "honours_ask", None)
    return dialect.HONOURS_ASK or bool(honours_ask and honours_ask(envelope))


def _enforcer(request: Request, judge: Judge, asker: Asker) -> Enforcer:
    return Enforcer(judge, Terms("hook", asker, masks=True, hooked_agent=request.agent, stays=request.is_resident))


def _banner(policy: Policy) -> str:
    troubles = [f"Fence failed: {problem}" for problem in policy.problems[:_MOST_PROBLEMS_IN_A_BANNER]]
    return "\n".join(map(wording.printable, [_status(policy), *troubles, *policy.notices]))


def _is_redundant_plugin(request: Request, event: Event) -> bool:
    """The plugin keeps silent where a hook from `fence init` gets the same event."""
    if "--plugin" not in request.arguments:
        return False
    from fence.hook import wiring

    if event in _AFTER_THE_FACT and event not in wiring.later_events(request.agent, request.env, request.started_in):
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
    from fence.enforce.tally import Tally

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
