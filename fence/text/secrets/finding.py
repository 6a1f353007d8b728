"""Finds the secrets in a text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from fence.text.secrets import named, shapes
from fence.text.secrets.found import CUSTOM, NAMED, OWN, URL_PASSWORD, Found, Text

KINDS_OF_SECRET = tuple(dict.fromkeys([OWN, NAMED, URL_PASSWORD, CUSTOM, *(shape.kind for shape in shapes.SHAPES)]))


class Own(NamedTuple):
    """A secret of this machine's."""

    name: str
    origin: str
    value: str


class Known(NamedTuple):
    """What counts as a secret here, besides what does everywhere."""

    own: Mapping[str, Own] = {}
    """By the text to look for. That is the value, or for a value such as a plain word, the whole setting."""
    patterns: Sequence[Any] = ()
    """The person's own regexes."""


NOTHING_KNOWN = Known()
OFTEN_PUBLIC = ("jwt", "aws-key-id")
"""Both stand in signed links, and so may be sent."""


def find(text: str, known: Known = NOTHING_KNOWN, *, in_doubt: bool = False) -> list[Found]:
    """In order, and without overlaps. `in_doubt` also takes what may well be a placeholder or a test's."""
    searched = Text(text)
    keys = shapes.whole_private_keys(searched) if in_doubt else shapes.lines_of_private_keys(searched)
    return merged(
        [
            *by_shape_or_value(searched, known, in_doubt=in_doubt),
            *keys,
            *shapes.url_passwords(searched, in_doubt=in_doubt),
            *named.by_position(searched, in_doubt=in_doubt),
            *named.beside_a_name(searched, in_doubt=in_doubt),
        ]
    )


def find_certain(text: str, known: Known) -> list[Found]:
    """Only this machine's own values, providers' tokens and private keys."""
    searched = Text(text)
    found = [*by_shape_or_value(searched, known, in_doubt=False), *shapes.lines_of_private_keys(searched)]
    return merged(each for each in found if each.kind not in OFTEN_PUBLIC)


def by_shape_or_value(text: Text, known: Known, *, in_doubt: bool) -> Iterator[Found]:
    for sought, own in known.own.items():
        at = text.text.find(sought)
        while at >= 0:
            start = at + sought.rindex(own.value)
            yield Found(start, start + len(own.value), OWN, own.name, own.origin)
            at = text.text.find(sought, at + len(sought))
    for pattern in known.patterns:
        # RE2 cannot take a lone surrogate.
        for match in pattern.finditer(text.text.encode(errors="replace").decode()):
            if match.end() > match.start():
                yield Found(match.start(), match.end(), CUSTOM, CUSTOM)
    yield from shapes.tokens(text, in_doubt=in_doubt)


def merged(found: Iterable[Found]) -> list[Found]:
    """Two that overlap become one, which is named after this machine's own value, or else after the first."""
    result: list[Found] = []
    for each in sorted(found, key=lambda each: each.start):
        if not result or each.start >= result[-1].end:
            result.append(each)
            continue
        last = result[-1]
        naming = each if each.kind == OWN and last.kind != OWN else last
        result[-1] = naming._replace(start=last.start, end=max(last.end, each.end))
    return result
