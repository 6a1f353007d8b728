"""Compiles Fence's own regexes. A cold hook needs over a hundred, and `re` compiles them in pure Python."""

import _sre  # type: ignore[import-not-found]
import functools
import re
import sys
from typing import Any, AnyStr

from fence.system import cache

# `re` has no public way to store what it has compiled. In these versions its two steps can be taken apart.
_CAN_BE_STORED = sys.implementation.name == "cpython" and sys.version_info < (3, 14)


def compiled(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`. The pattern may be written to disk, so it must not come from a call, a file or a secret."""
    return _compiled(pattern, int(flags))


@functools.cache
def _compiled(pattern: AnyStr, flags: int) -> re.Pattern[AnyStr]:
    if not (_CAN_BE_STORED and cache.is_in_use()):
        return re.compile(pattern, flags)
    program = cache.remembered(("regex", pattern, flags), lambda: _program(pattern, flags))
    regex: re.Pattern[AnyStr] = _sre.compile(pattern, *program)
    return regex


def _program(pattern: str | bytes, flags: int) -> tuple[Any, ...]:
    """What `re.compile` hands to the engine: the flags, the code, and the groups' count, numbers and names."""
    parsed = re._parser.parse(pattern, flags)  # type: ignore[attr-defined]
    code = re._compiler._code(parsed, flags)  # type: ignore[attr-defined]
    numbers = parsed.state.groupdict
    name_of = {number: name for name, number in numbers.items()}
    names = tuple(name_of.get(number) for number in range(parsed.state.groups))
    return flags | parsed.state.flags, list(map(int, code)), parsed.state.groups - 1, numbers, names
