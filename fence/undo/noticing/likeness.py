"""Whether somebody's text lives on in another, though a formatter or a refactoring has been over it."""

import re
from collections import Counter

_WORD = re.compile(rb"[\w\x80-\xff]+")
_SHARE_THAT_LIVES_ON = 0.5


def words(content: bytes) -> Counter[bytes]:
    return Counter(_WORD.findall(content))


def lives_on(own: Counter[bytes], other: Counter[bytes]) -> bool:
    return (own & other).total() > own.total() * _SHARE_THAT_LIVES_ON


def differs_only_in_spacing(one: bytes, other: bytes) -> bool:
    return b"".join(one.split()) == b"".join(other.split())
