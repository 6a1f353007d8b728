"""What happens after a call: losses are noticed, and its result is treated before the model sees it."""

import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from fence.audit import failures
from fence.enforce import observing, remembering
from fence.enforce.enforcer import Case, Enforcer
from fence.enforce.masking import Masker, Told
from fence.enforce.terms import Mode, Ruling
from fence.errors import FenceError
from fence.text.redaction import scrub_value


class ResultForm(NamedTuple):
    """How to read one entry point's results."""

    with_each_text: Callable[[Any, Callable[[str, str], str]], Any]
    """The result after a change to each of its texts, which is given with the key that names it."""
    texts: Callable[[Any], Iterable[str]]
    """The text in it that the model will read."""
    can_be_replaced: bool = True
    streams_after: float | None = None
    """After so many seconds, the model has been shown the output so far."""


class Outcome(NamedTuple):
    result: Any
    """As it may be passed on. It is the very same object if nothing was to be taken out."""
    notice: str = ""
    """For the person."""
    context: str = ""
    """For the model."""


def after(enforcer: Enforcer, ruling: Ruling, result: Any = None, form: ResultForm | None = None) -> Outcome:
    """Without a `form` there is no result to treat. Raises FenceError if the result must be withheld."""
    problem = write_owed_record(enforcer, ruling)
    terms = enforcer.terms
    is_remembered = bool(ruling.observed_in) or not terms.holds_the_call
    case = Case(enforcer, ruling.call) if is_remembered or terms.masks else None
    if case and is_remembered:
        remembering.call_ends(case)

    # The masks come first, since a checkpoint may use up the time.
    told = Told()
    if form:
        result = _redacted(ruling, result, form)
    if form and case and case.masks:
        result, told = _masked(case, result, form)
    news = observing.News()
    if case and ruling.observed_in:
        news = observing.call_ends(case, ruling.observed_in)

    if form and problem and terms.mode is not Mode.REHEARSED:
        raise FenceError(f"{problem}, so the result was withheld")
    if form:
        _remember_for_taint(enforcer, case, ruling, form.texts(result))
    return Outcome(result, _lines(told.notice, news.for_the_person), _lines(told.context, news.for_the_model))


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def _redacted(ruling: Ruling, result: Any, form: ResultForm) -> Any:
    if "results" not in ruling.redacts:
        return result
    return form.with_each_text(result, lambda text, key: str(scrub_value(text, ruling.secrets, key)))


def _masked(case: Case, result: Any, form: ResultForm) -> tuple[Any, Told]:
    masker = Masker(case)
    masked = form.with_each_text(result, masker.masked)
    if not masker.found:
        return result, Told()
    if not form.can_be_replaced:
        cause = "the agent does not let this call's output be replaced"
        return result, masker.tell_of_exposure(cause, can_hold_back=True)
    if form.streams_after is not None and _seconds_run(case) > form.streams_after:
        cause = "the model gets a slow command's early output unmasked"
        return masked, masker.tell_of_exposure(cause, can_hold_back=False)
    return masked, masker.tell_of_masks()


def _seconds_run(case: Case) -> float:
    calls = case.memory.ended_calls if case.memory else []
    began = [call.began for call in calls if call.start.get("key") == case.key]
    return time.time() - max(began, default=time.time())


def _remember_for_taint(enforcer: Enforcer, case: Case | None, ruling: Ruling, texts: Iterable[str]) -> None:
    if enforcer.terms.holds_the_call:
        if ruling.settings.taint != "off":
            from fence.enforce import tracing

            tracing.remember(enforcer, ruling, texts)
    elif case and case.settings.taint != "off":
        from fence.enforce import stored_taint

        stored_taint.remember(case, texts)


def write_owed_record(enforcer: Enforcer, ruling: Ruling) -> str | None:
    """Returns what went wrong. An entry point calls it early, so that the writing overlaps the server's work."""
    if ruling.owed is None:
        return None
    problem = ruling.owed.write()
    if problem:
        enforcer.log_works = False
        failures.record(enforcer.judge.env, enforcer.terms.source, ruling.call.id, [problem])
    return problem
