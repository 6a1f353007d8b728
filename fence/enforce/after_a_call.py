"""What happens after a call: losses are noticed, and its result is treated before the model sees it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from fence.audit import failures
from fence.enforce import observing, remembering
from fence.enforce.enforcer import Case, Enforcer
from fence.enforce.terms import Mode, Ruling
from fence.errors import FenceError


class ResultForm(NamedTuple):
    """How to read one entry point's results."""

    scrubbed: Callable[[Any, Sequence[Any]], Any]
    """The result without its secrets, given the person's own patterns for them."""
    texts: Callable[[Any], Iterable[str]]
    """The text in it that the model will read."""


class Outcome(NamedTuple):
    result: Any
    """As it may be passed on."""
    notice: str = ""
    """For the person."""
    context: str = ""
    """For the model."""


def after(enforcer: Enforcer, ruling: Ruling, result: Any = None, form: ResultForm | None = None) -> Outcome:
    """Without a `form` there is no result to treat. Raises FenceError if the result must be withheld."""
    problem = write_owed_record(enforcer, ruling)
    news = observing.News()
    if ruling.observed_in or not enforcer.terms.holds_the_call:
        case = Case(enforcer, ruling.call)
        remembering.call_ends(case)
        news = observing.call_ends(case, ruling.observed_in)
    if form is None:
        return Outcome(result, news.for_the_person, news.for_the_model)
    if problem and enforcer.terms.mode is not Mode.REHEARSED:
        raise FenceError(f"{problem}, so the result was withheld")
    if "results" in ruling.redacts:
        result = form.scrubbed(result, ruling.settings.redact)
    if ruling.settings.taint != "off":
        from fence.enforce import tracing

        tracing.remember(enforcer, ruling, form.texts(result))
    return Outcome(result, news.for_the_person, news.for_the_model)


def write_owed_record(enforcer: Enforcer, ruling: Ruling) -> str | None:
    """Returns what went wrong. An entry point calls it early, so that the writing overlaps the server's work."""
    if ruling.owed is None:
        return None
    problem = ruling.owed.write()
    if problem:
        enforcer.log_works = False
        failures.record(enforcer.judge.env, enforcer.terms.source, ruling.call.id, [problem])
    return problem
