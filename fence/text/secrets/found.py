"""A secret's place in a text."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

from fence.system.regexes import compiled

# The kinds that are no provider's token.
PRIVATE_KEY = "private-key"
URL_PASSWORD = "url-password"
NAMED = "named"
OWN = "own"
"""A value from this machine's own files or environment."""
CUSTOM = "custom"
"""It fits a pattern from the setting `redact`."""

_WORTH_LOADING_RE2 = 2000


class Found(NamedTuple):
    start: int
    end: int
    kind: str
    name: str
    """What a mask and a message call it."""
    origin: str = ""
    """For one of this machine's own: the file that holds it. Empty for the environment."""


class Text:
    def __init__(self, text: str) -> None:
        self.text = text
        self._in_ascii = text.encode("ascii", "replace")
        self.lowered = self._in_ascii.lower().decode()
        """For finding clues quickly. Every character stays in its place."""

    @property
    def is_short(self) -> bool:
        return len(self.text) < _WORTH_LOADING_RE2

    def places_of(self, pattern: str) -> Iterator[int]:
        """Where each match starts. RE2 passes over a long text many times as fast as Python's own engine."""
        search = compiled(pattern.encode()) if self.is_short else _in_re2(pattern)
        return (match.start() for match in search.finditer(self._in_ascii))


@functools.cache
def _in_re2(pattern: str) -> Any:
    import re2

    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    return re2.compile(pattern.encode(), options)
