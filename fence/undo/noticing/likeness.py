"""Whether somebody's text lives on in another, though a formatter or a refactoring has been over it."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

_WORD = re.compile(rb"[\w\x80-\xff]+")
_UP_TO_A_FORMATTER = re.compile(rb"""[\s"',;]+""")
_SHARE_THAT_LIVES_ON = 0.5


class Traces(NamedTuple):
    """What a text is known by. Single words will not do, since any long text has most of them."""

    pairs: Counter[tuple[bytes, bytes]]
    """Of neighbouring words. They outlast reformatting."""
    lines: Counter[bytes]
    """These outlast sorting."""

    @classmethod
    def of(cls, content: bytes) -> "Traces":
        lines = [b" ".join(_WORD.findall(line)) for line in content.splitlines()]
        return cls(Counter(pairwise(_WORD.findall(content))), Counter(filter(None, lines)))

    @property
    def is_empty(self) -> bool:
        return not self.lines

    def without(self, other: "Traces") -> "Traces":
        return Traces(self.pairs - other.pairs, self.lines - other.lines)

    def add(self, other: "Traces") -> None:
        self.pairs.update(other.pairs)
        self.lines.update(other.lines)

    def live_on_in(self, other: "Traces") -> bool:
        if (self.pairs & other.pairs).total() > self.pairs.total() * _SHARE_THAT_LIVES_ON:
            return True
        return (self.lines & other.lines).total() > self.lines.total() * _SHARE_THAT_LIVES_ON


def differs_only_in_format(one: bytes, other: bytes) -> bool:
    return _UP_TO_A_FORMATTER.sub(b"", one) == _UP_TO_A_FORMATTER.sub(b"", other)
