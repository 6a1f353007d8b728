"""Takes secrets out of a Python exception, which a caller is likely to show to the model."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from fence.errors import FenceError
from fence.text.redaction import with_each_string

# `str` of an OSError is made from these, and not from its arguments.
_ATTRIBUTES = ("args", "strerror", "filename", "filename2")


def with_each_text(error: BaseException, treat: Callable[[str, str], str]) -> BaseException:
    """Changes the error and its causes in place, so that `except` clauses still fit.

    If the text of one of them cannot be changed, a FenceError stands for them all.
    """
    chain = list(_chain_of(error))
    for each in chain:
        for name in (*_ATTRIBUTES, *vars(each)):
            value = getattr(each, name, None)
            treated = with_each_string(value, treat, name)
            if isinstance(value, str | tuple | list | dict) and treated != value:
                with suppress(AttributeError, TypeError):
                    setattr(each, name, treated)
    if all(treat(str(each), "") == str(each) for each in chain):
        return error
    return FenceError(f"{type(error).__name__}: {treat(str(error), '')}")


def _chain_of(error: BaseException) -> Iterator[BaseException]:
    seen = set()
    pending: list[BaseException | None] = [error]
    while pending:
        each = pending.pop()
        if each is not None and id(each) not in seen:
            seen.add(id(each))
            yield each
            pending += [each.__cause__, each.__context__]
            if isinstance(each, BaseExceptionGroup):
                pending += each.exceptions
