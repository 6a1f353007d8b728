"""Fence's own regexes. There are hundreds, and a hook that starts cold uses a tenth of them."""

import functools
import re
from typing import Any, AnyStr, cast


class _NotYetCompiled:
    def __init__(self, pattern: Any, flags: int) -> None:
        self._given = pattern, flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(*self._given), name)
        setattr(self, name, found)  # The next use goes straight to the regex.
        return found


@functools.cache
def _once(pattern: str | bytes, flags: int) -> _NotYetCompiled:
    return _NotYetCompiled(pattern, flags)


def compiled(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`, but at the first use. Call its methods, since the functions of `re` do not take it."""
    return cast("re.Pattern[AnyStr]", _once(pattern, flags))
