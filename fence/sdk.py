"""The Python API. docs/python.md lists what is public."""

import asyncio
import atexit
import dataclasses
import enum
import functools
import inspect
import logging
import os
import queue
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from typing import Any, ParamSpec, TypeVar, overload

from fence.action import Action, Kind
from fence.audit import syslog
from fence.calls import arguments
from fence.enforce import after, before, holding
from fence.enforce.after_a_call import ResultForm
from fence.enforce.enforcer import Enforcer
from fence.enforce.limits import Counters
from fence.enforce.terms import Approval, Asker, Mode, Ruling, Terms, ToolCall
from fence.errors import FenceError
from fence.guard import Judge
from fence.session import questions
from fence.system.threads import on_a_thread
from fence.text.scrubbing import scrub_value
from fence.verdict import Verdict

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
Path = str | os.PathLike[str]
_HOLDS_THE_ARGUMENTS = ("args", "arguments", "params", "input")
_log = logging.getLogger("fence")


@dataclasses.dataclass(frozen=True)
class Question:
    """A call that waits for approval."""

    action: Action
    verdict: Verdict
    text: str
    """The call, its effect and the reasons, ready to be shown."""


class Refused(FenceError):
    """The tool was not run. The message is meant for the model."""

    def __init__(self, reason: str, verdict: Verdict) -> None:
        super().__init__(reason)
        self.verdict = verdict

    def __reduce__(self) -> tuple[Any, ...]:
        return Refused, (str(self), Verdict(failures=self.verdict.failures))


class Guard:
    """One session: its quotas and its taint are shared by all the tools that it wraps."""

    def __init__(
        self,
        policy: Path | None = None,
        *,
        rules: Sequence[Path] = (),
        approve: Callable[[Question], bool | Awaitable[bool]] | None = None,
        approval_timeout: float | None = None,
        agent: str = "python",
        taint: bool = False,
        dry_run: bool = False,
        audit_log: Path | None = None,
    ) -> None:
        files = [os.path.abspath(file) for file in ([rules] if isinstance(rules, str | os.PathLike) else rules)]
        policy_file, log = (None if file is None else os.path.abspath(file) for file in (policy, audit_log))
        self._judge = Judge(files, None, policy_file, audit_log=log)
        asker = Asker.NOBODY if approve is None else Asker.FENCE
        mode = Mode.REHEARSED if dry_run else Mode.REAL
        self._enforcer = Enforcer(self._judge, Terms("python", asker, mode, taint=taint), Counters())
        self._approve, self._seconds, self._agent = approve, approval_timeout, agent
        self._started_in, self._id = os.getcwd(), os.urandom(8).hex()
        self._judge.policy(self._judge.machine(self._action("", {})))
        if not syslog.in_background:
            syslog.in_background = True
            atexit.register(syslog.flush)

    def check(self, action: Action) -> Verdict:
        """Only judges: nothing is asked, counted, saved or recorded."""
        if not isinstance(action, Action):
            raise TypeError(f"check takes an Action, such as Action(Kind.SHELL, 'ls'), not {type(action).__name__}")
        self._enforcer.refresh()
        return self._judge.check(dataclasses.replace(action, agent=action.agent or self._agent))

    @overload
    def wrap(self, tool: Callable[Parameters, Result], *, name: str | None = None) -> Callable[Parameters, Result]: ...

    @overload
    def wrap(self, *, name: str) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]: ...

    def wrap(self, tool: Callable[..., Any] | None = None, *, name: str | None = None) -> Callable[..., Any]:
        """The same function, which first judges each call by its name and arguments, and may raise Refused."""
        if tool is None:
            return functools.partial(self.wrap, name=name)
        inner = tool.func if isinstance(tool, functools.partial) else tool
        title, signature = name or getattr(inner, "__name__", type(inner).__name__), inspect.signature(tool)
        fixed = (
            inspect.signature(inner).bind_partial(*tool.args).arguments if isinstance(tool, functools.partial) else {}
        )

        def action(bound: inspect.BoundArguments) -> Action:
            return self._action(title, _as_json(fixed) | _named(bound))

        def bind(*args: Any, **kwargs: Any) -> inspect.BoundArguments:
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            return bound

        @functools.wraps(tool)
        def guarded(*args: Any, **kwargs: Any) -> Any:
            bound = bind(*args, **kwargs)
            ruling = self._admitted(action(bound))
            if ruling.waits:
                ruling = self._settled(ruling, self._ask(ruling), action(bound))
            _let_through(ruling, bound)
            return self._returned(ruling, tool(*bound.args, **bound.kwargs))

        @functools.wraps(tool)
        async def guarded_async(*args: Any, **kwargs: Any) -> Any:
            bound = bind(*args, **kwargs)
            ruling = await asyncio.to_thread(self._admitted, action(bound))
            if ruling.waits:
                approval = await self._ask_async(ruling)
                ruling = await asyncio.to_thread(self._settled, ruling, approval, action(bound))
            _let_through(ruling, bound)
            return self._returned(ruling, await tool(*bound.args, **bound.kwargs))

        return guarded_async if _is_async(tool) else guarded

    def _action(self, name: str, given: dict[str, Any]) -> Action:
        return Action(Kind.TOOL_CALL, name, os.getcwd(), self._started_in, self._agent, self._id, arguments=given)

    def _admitted(self, action: Action) -> Ruling:
        return before(self._enforcer, ToolCall([action]))

    def _settled(self, ruling: Ruling, approval: Approval, now: Action) -> Ruling:
        """`now` is the call as it stands. If its arguments were changed meanwhile, the yes does not cover it."""
        return before(self._enforcer, dataclasses.replace(ruling.answered(approval), actions=[now]))

    def _callback(self, ruling: Ruling) -> Any:
        return self._approve and self._approve(Question(ruling.action, ruling.verdict, questions.question(ruling)))

    def _ask(self, ruling: Ruling) -> Approval:
        def answer() -> Approval:
            try:
                said = self._callback(ruling)
                return _approval(asyncio.run(_awaited(said)) if inspect.isawaitable(said) else said)
            except Exception:
                _log.exception("the approval callback failed")
                return Approval.REFUSED

        if self._seconds is None and not _is_async(self._approve):
            return answer()
        # This thread may run an event loop already, and could not give up waiting.
        answers = queue.SimpleQueue[Approval]()
        threading.Thread(target=lambda: answers.put(answer()), daemon=True).start()
        try:
            return answers.get(timeout=self._seconds)
        except queue.Empty:
            return Approval.TIMED_OUT

    async def _ask_async(self, ruling: Ruling) -> Approval:
        try:
            async with asyncio.timeout(self._seconds):
                said = self._callback(ruling) if _is_async(self._approve) else await on_a_thread(self._callback, ruling)
                return _approval(await said if inspect.isawaitable(said) else said)
        except TimeoutError:
            return Approval.TIMED_OUT
        except asyncio.CancelledError:
            self._settled(ruling, Approval.CANCELLED, ruling.action)
            raise
        except Exception:
            _log.exception("the approval callback failed")
            return Approval.REFUSED

    async def _when_returned(self, ruling: Ruling, result: Awaitable[Any]) -> Any:
        return self._returned(ruling, await result)

    def _returned(self, ruling: Ruling, result: Any) -> Any:
        if inspect.iscoroutine(result):
            return self._when_returned(ruling, result)
        return after(self._enforcer, ruling, result, _ANY_VALUE)


def _texts_in(result: Any) -> Iterator[str]:
    return (text for _, text in arguments.strings(_as_json(result)))


_ANY_VALUE = ResultForm(scrub_value, _texts_in)


def _is_async(function: object) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)


async def _awaited(said: Awaitable[Result]) -> Result:
    return await said


def _approval(said: object) -> Approval:
    """The string "no" is true too."""
    return Approval.GRANTED if said is True else Approval.DECLINED


def _let_through(ruling: Ruling, bound: inspect.BoundArguments) -> None:
    if ruling.notice:
        _log.warning("%s", ruling.notice)
    if not ruling.runs:
        raise Refused(questions.refusal(ruling), ruling.verdict)
    if "arguments" in ruling.redacts:
        for key, value in bound.arguments.items():
            if _as_json(sent := holding.outgoing(ruling, value, key)) != _as_json(value):
                bound.arguments[key] = sent


def _named(bound: inspect.BoundArguments) -> dict[str, Any]:
    given = {key: value for key, value in bound.arguments.items() if key not in ("self", "cls") and value is not None}
    named: dict[str, Any] = _as_json(given)
    for key in given:
        is_whole = key in _HOLDS_THE_ARGUMENTS or bound.signature.parameters[key].kind is inspect.Parameter.VAR_KEYWORD
        # A key inside must never stand in for a real parameter.
        if is_whole and isinstance(named[key], dict) and named.keys().isdisjoint(named[key]):
            named |= named.pop(key)
    return named


def _as_json(value: Any, depth: int = 0) -> Any:
    """A copy in plain types. An object of any other class stands as the name of its class."""
    if isinstance(value, enum.Enum):
        value = value.value
    if isinstance(value, os.PathLike | bytes):
        return os.fsdecode(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if depth < 32 and dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif depth < 32 and callable(getattr(type(value), "model_dump", None)):
        value = value.model_dump(mode="json")
    if depth < 32 and isinstance(value, Mapping):
        return {str(key): _as_json(item, depth + 1) for key, item in value.items()}
    if depth < 32 and isinstance(value, list | tuple | set | frozenset):
        return [_as_json(item, depth + 1) for item in value]
    has_own_text = any("__str__" in vars(each) for each in type(value).__mro__[:-1])
    return str(value) if has_own_text else f"<{type(value).__name__}>"
