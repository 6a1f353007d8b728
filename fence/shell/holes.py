"""Text with parts that cannot be worked out.

Such a part is a hole: one private-use character that stands for what is known about it. So a
secret, a download or a set of files travels through variables, pipes, files and nested shells
as ordinary text does. Three more such characters are the wildcards that the shell would expand.
"""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from fence.facts import How, Pick
from fence.stakes.secrets import Secret, is_secret_setting

STAR, ANY_CHARACTER, BRACKET = "\U000f0000", "\U000f0001", "\U000f0002"
WILDCARDS = {ord(STAR): "*", ord(ANY_CHARACTER): "?", ord(BRACKET): "["}
HOLE = re.compile("[\U000f0003-\U0010ffff]")
_RESERVED = re.compile("[\U000f0000-\U0010ffff]")
_FIRST, _LAST = 0xF0003, 0x10FFFF
_MOST_CHOICES = 8
_MOST_VARIANTS = 32


class Selection(NamedTuple):
    """The files that a search or a listing would print."""

    root: str
    printed_as: str
    """How the root appears at the start of each line; empty for bare names."""
    test: Pick | None = None
    """None selects everything."""
    deepest: int | None = None
    disposable: bool = False
    """It selects only empty or generated files."""


class Hole(NamedTuple):
    label: str
    secrets: tuple[Secret, ...] = ()
    legible: bool = True
    """False once the secrets have passed through a program that may not print them."""
    source: How | None = None
    """Set if it was downloaded, decoded or read from a socket."""
    payload: str | None = None
    """What decoding gives, where the input is known."""
    selection: Selection | None = None
    choices: tuple[str, ...] = ()
    """It is one of these, depending on a branch."""
    plain: bool = False
    """Never empty and never a path: a date, a number."""
    unset: bool = False
    blank: bool = False
    """Empty, because a branch did not set it."""
    processes: str | None = None
    """The broad name by which these process ids were found."""
    reverts: bool = False
    """A file's content from git's history."""


class Holes:
    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env
        self._holes: list[Hole] = []
        self._characters: dict[Hole, str] = {}
        self._labels = dict(WILDCARDS)
        self.anything = self.add(Hole("…"))
        self.blank = self.add(Hole("", blank=True))

    def add(self, hole: Hole) -> str:
        if hole not in self._characters:
            if _FIRST + len(self._holes) > _LAST:
                return self.anything
            self._characters[hole] = character = chr(_FIRST + len(self._holes))
            self._labels[ord(character)] = hole.label
            self._holes.append(hole)
        return self._characters[hole]

    def admit(self, text: str) -> str:
        """Text from outside must not be able to pose as a particular hole."""
        return text if text.isascii() else _RESERVED.sub(self.anything, text)

    def from_environment(self, name: str) -> str | None:
        """A variable of the hook's own. A secret's value never enters a fact or a message."""
        value = self._env.get(name)
        if value and is_secret_setting(name, value):
            return self.token(f"${name}")
        return value and self.admit(value)

    def inherited(self, name: str) -> str:
        return self.from_environment(name) or self.blank

    def token(self, name: str) -> str:
        return self.add(Hole(name, (Secret(name, is_token=True),)))

    def _behind(self, character: str) -> Hole:
        """A file's name or a program's own escape can hold such a character without ever being admitted."""
        number = ord(character) - _FIRST
        return self._holes[number] if number < len(self._holes) else self._holes[0]

    def within(self, text: str) -> list[Hole]:
        return [] if text.isascii() else [self._behind(found) for found in HOLE.findall(text)]

    def sole(self, text: str) -> Hole | None:
        return self._behind(text) if len(text) == 1 and ord(text) >= _FIRST else None

    def show(self, text: str) -> str:
        return text if text.isascii() else text.translate(self._labels)

    def secrets(self, text: str, *, legible: bool = False) -> list[Secret]:
        holes = (hole for hole in self.within(text) if hole.legible or not legible)
        return list(dict.fromkeys(secret for hole in holes for secret in hole.secrets))

    def blend(self, label: str, text: str, *, legible: bool = True) -> str:
        """One hole for something made from `text`, which keeps where that came from."""
        holes = self.within(text)
        secrets = self.secrets(text)
        if not legible:
            secrets = [secret._replace(is_key=False) for secret in secrets]
        return self.add(
            Hole(
                label,
                tuple(secrets),
                legible and any(hole.legible and hole.secrets for hole in holes),
                source=next((hole.source for hole in holes if hole.source), None),
                processes=next((hole.processes for hole in holes if hole.processes), None),
            )
        )

    def either(self, texts: Iterable[str]) -> str:
        options: dict[str, None] = {}
        for text in texts:
            hole = self.sole(text)
            options.update(dict.fromkeys(hole.choices if hole and hole.choices else (text,)))
        if len(options) == 1:
            return next(iter(options))
        blended = self.blend(self.show(next(iter(options)))[:200] or "…", "".join(options))
        if len(options) > _MOST_CHOICES:
            return blended
        return self.add(self.within(blended)[0]._replace(choices=tuple(options)))

    def variants(self, texts: Sequence[str]) -> list[list[str]]:
        """The texts once for each way that the branches before them could have gone."""
        found = [] if all(map(str.isascii, texts)) else dict.fromkeys(HOLE.findall("".join(texts)))
        forks = {ord(c): choices for c in found if (choices := self._behind(c).choices)}
        if not forks:
            return [list(texts)]
        every = list(itertools.islice(itertools.product(*forks.values()), _MOST_VARIANTS + 1))
        variants: list[list[str]] = []
        for picked in every if len(every) <= _MOST_VARIANTS else ():
            table = dict(zip(forks, picked, strict=True))
            variants += self.variants([text.translate(table) for text in texts])
            if len(variants) > _MOST_VARIANTS:
                return [list(texts)]
        return variants or [list(texts)]


def is_known(text: str) -> bool:
    """Free of holes. It may still have wildcards."""
    return text.isascii() or not HOLE.search(text)


def is_literal(text: str) -> bool:
    return text.isascii() or not _RESERVED.search(text)


def as_written(text: str) -> str:
    """With wildcards back as ordinary characters, for a word that is not a path."""
    return text if text.isascii() else text.translate(WILDCARDS)
