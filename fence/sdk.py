"""The Python API. docs/python.md lists what is public."""

import asyncio
import atexit
import contextlib
import dataclasses
import enum
import functools
import inspect
import logging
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
from fence.policy.validation import of_denying_everything
from fence.session import questions
from fence.system.portable import os
from fence.system.threads import on_a_thread
from fence.text import exceptions
from fence.text.redaction import with_each_string
from fence.verdict import Verdict

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
Path = str | os.PathLike[str]
_HOLDS_THE_ARGUMENTS = ("args", "arguments", "params", "input")
_MOST_LEVELS = 32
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
        mask: bool = False,
    ) -> None:
        if isinstance(rules, str | os.PathLike):
            rules = [rules]
        rule_files = [os.path.abspath(file) for file in rules]
        self._judge = Judge(rule_files, policy_file=_absolute(policy), audit_log=_absolute(audit_log))
        asker = Asker.NOBODY if approve is None else Asker.FENCE
        mode = Mode.REHEARSED if dry_run else Mode.REAL
        self._enforcer = Enforcer(
            self._judge, Terms("python", asker, mode, taint=taint, masks=mask, stays=True, is_embedded=True), Counters()
        )
        self._approve = approve
        self._seconds = approval_timeout
        self._agent = agent
        self._started_in = os.getcwd()
        self._id = os.urandom(8).hex()
        # A broken policy fails here, and not at the first call.
        machine = self._judge.machine(self._action("", {}))
        self._judge.policy(machine)
        if self._judge.policy_file and (warning := of_denying_everything(machine, self._judge.policy_file)):
            _log.warning("Fence: %s", warning)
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
        if _is_async(tool):
            return self._wrap_async(_Tool(tool, name))
        return self._wrap_sync(_Tool(tool, name))

    def _wrap_sync(self, tool: "_Tool") -> Callable[..., Any]:
        @functools.wraps(tool.function)
        def guarded(*args: Any, **kwargs: Any) -> Any:
            bound = tool.bind(args, kwargs)
            ruling = self._first_ruling(self._action_of(tool, bound))
            if ruling.waits:
                approval = self._ask(ruling)
                ruling = self._final_ruling(ruling, approval, self._action_of(tool, bound))
            _enforce(ruling, bound)
            with self._ending_on_an_error(ruling):
                result = tool.function(*bound.args, **bound.kwargs)
            return self._treated(ruling, result)

        return guarded

    def _wrap_async(self, tool: "_Tool") -> Callable[..., Any]:
        @functools.wraps(tool.function)
        async def guarded_async(*args: Any, **kwargs: Any) -> Any:
            bound = tool.bind(args, kwargs)
            ruling = await asyncio.to_thread(self._first_ruling, self._action_of(tool, bound))
            if ruling.waits:
                approval = await self._ask_async(ruling)
                ruling = await asyncio.to_thread(self._final_ruling, ruling, approval, self._action_of(tool, bound))
            _enforce(ruling, bound)
            with self._ending_on_an_error(ruling):
                result = tool.function(*bound.args, **bound.kwargs)
            return await self._treated_when_done(ruling, result)

        return guarded_async

    def _action_of(self, tool: "_Tool", bound: inspect.BoundArguments) -> Action:
        return self._action(tool.name, _as_json(tool.fixed_arguments) | _named_arguments(bound))

    def _action(self, name: str, given: dict[str, Any]) -> Action:
        return Action(Kind.TOOL_CALL, name, os.getcwd(), self._started_in, self._agent, self._id, arguments=given)

    def _first_ruling(self, action: Action) -> Ruling:
        return before(self._enforcer, ToolCall([action]))

    def _final_ruling(self, ruling: Ruling, approval: Approval, now: Action) -> Ruling:
        """`now` is the call as it stands. If its arguments were changed meanwhile, the yes does not cover it."""
        return before(self._enforcer, dataclasses.replace(ruling.answered(approval), actions=[now]))

    def _callback(self, ruling: Ruling) -> Any:
        if not self._approve:
            return False
        return self._approve(Question(ruling.action, ruling.verdict, questions.question(ruling)))

    def _ask(self, ruling: Ruling) -> Approval:
        if self._seconds is None and not _is_async(self._approve):
            return self._ask_on_this_thread(ruling)
        # This thread may run an event loop already, and could not give up waiting.
        answers = queue.SimpleQueue[Approval]()
        threading.Thread(target=lambda: answers.put(self._ask_on_this_thread(ruling)), daemon=True).start()
        try:
            return answers.get(timeout=self._seconds)
        except queue.Empty:
            return Approval.TIMED_OUT

    def _ask_on_this_thread(self, ruling: Ruling) -> Approval:
        try:
            said = self._callback(ruling)
            if inspect.isawaitable(said):
                said = asyncio.run(_awaited(said))
            return _approval(said)
        except Exception:
            _log.exception("the approval callback failed")
            return Approval.REFUSED

    async def _ask_async(self, ruling: Ruling) -> Approval:
        try:
            async with asyncio.timeout(self._seconds):
                if _is_async(self._approve):
                    said = self._callback(ruling)
                else:
                    said = await on_a_thread(self._callback, ruling)
                if inspect.isawaitable(said):
                    said = await said
                return _approval(said)
        except TimeoutError:
            return Approval.TIMED_OUT
        except asyncio.CancelledError:
            self._final_ruling(ruling, Approval.CANCELLED, ruling.action)
            raise
        except Exception:
            _log.exception("the approval callback failed")
            return Approval.REFUSED

    async def _treated_when_done(self, ruling: Ruling, result: Awaitable[Any]) -> Any:
        with self._ending_on_an_error(ruling):
            value = await result
        return await asyncio.to_thread(self._treated, ruling, value)

    @contextlib.contextmanager
    def _ending_on_an_error(self, ruling: Ruling) -> Iterator[None]:
        """A tool that fails may have destroyed something first, and its error is a result too."""
        try:
            yield
        except BaseException as error:
            outcome = after(self._enforcer, ruling, error, _AN_ERROR)
            _log_notice(outcome.notice)
            if outcome.result is not error:
                raise outcome.result from None
            raise

    def _treated(self, ruling: Ruling, result: Any) -> Any:
        """The tool's result as its caller gets it."""
        if inspect.iscoroutine(result):
            return self._treated_when_done(ruling, result)
        outcome = after(self._enforcer, ruling, result, _ANY_VALUE)
        _log_notice(outcome.notice)
        return outcome.result


class _Tool:
    """A wrapped function, and what is needed to put its calls as tool calls."""

    def __init__(self, function: Callable[..., Any], name: str | None) -> None:
        self.function = function
        self._signature = inspect.signature(function)
        self.fixed_arguments: dict[str, Any] = {}
        """Those that a `partial` gives by position, which its signature no longer shows."""
        if isinstance(function, functools.partial):
            self.fixed_arguments = inspect.signature(function.func).bind_partial(*function.args).arguments
        self.name = name or _name_of(function)

    def bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> inspect.BoundArguments:
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        return bound


def _name_of(function: Callable[..., Any]) -> str:
    if isinstance(function, functools.partial):
        function = function.func
    return getattr(function, "__name__", type(function).__name__)


def _absolute(path: Path | None) -> str | None:
    if path is None:
        return None
    return os.path.abspath(path)


def _texts_in(result: Any) -> Iterator[str]:
    return (text for _, text in arguments.strings(_as_json(result)))


_ANY_VALUE = ResultForm(with_each_string, _texts_in)
_AN_ERROR = ResultForm(exceptions.with_each_text, lambda error: [str(error)])


def _is_async(function: object) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)


async def _awaited(said: Awaitable[Result]) -> Result:
    return await said


def _approval(said: object) -> Approval:
    """Only True itself is a yes, since a string such as "no" is truthy too."""
    return Approval.GRANTED if said is True else Approval.DECLINED


def _log_notice(notice: str) -> None:
    if notice:
        _log.warning("%s", notice)


def _enforce(ruling: Ruling, bound: inspect.BoundArguments) -> None:
    """Raises Refused, or takes the secrets out of the arguments if a rule says so."""
    _log_notice(ruling.notice)
    if not ruling.runs:
        raise Refused(questions.refusal(ruling), ruling.verdict)
    if "arguments" in ruling.redacts:
        for key, value in bound.arguments.items():
            sent = holding.outgoing(ruling, value, key)
            if _as_json(sent) != _as_json(value):
                bound.arguments[key] = sent


def _named_arguments(bound: inspect.BoundArguments) -> dict[str, Any]:
    """The arguments by name, with `**kwargs` and the like unpacked."""
    given = {key: value for key, value in bound.arguments.items() if key not in ("self", "cls") and value is not None}
    named: dict[str, Any] = _as_json(given)
    for key in given:
        is_kwargs = bound.signature.parameters[key].kind is inspect.Parameter.VAR_KEYWORD
        holds_arguments = (is_kwargs or key in _HOLDS_THE_ARGUMENTS) and isinstance(named[key], dict)
        # A key inside must never stand in for a real parameter.
        if holds_arguments and named.keys().isdisjoint(named[key]):
            named.update(named.pop(key))
    return named


def _as_json(value: Any, depth: int = 0) -> Any:
    """A copy in plain types. Any other object stands as its text, or as the name of its class."""
    if isinstance(value, enum.Enum):
        value = value.value
    if isinstance(value, os.PathLike | bytes):
        return os.fsdecode(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if depth >= _MOST_LEVELS:
        return _as_text(value)
    value = _unpacked(value)
    if isinstance(value, Mapping):
        return {str(key): _as_json(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_as_json(item, depth + 1) for item in value]
    return _as_text(value)


def _unpacked(value: Any) -> Any:
    """The fields of a dataclass or a pydantic model; anything else as it is."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if callable(getattr(type(value), "model_dump", None)):
        return value.model_dump(mode="json")
    return value


def _as_text(value: object) -> str:
    classes = [each for each in type(value).__mro__ if each is not object]
    if any("__str__" in vars(each) for each in classes):
        return str(value)
    return f"<{type(value).__name__}>"
