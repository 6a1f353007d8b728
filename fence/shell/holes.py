"""Text with parts that cannot be worked out.

Such a part is a hole: one private-use character that stands for what is known about it. So a
secret, a download or a set of files travels through variables, pipes, files and nested shells
as ordinary text does. A few more such characters are the wildcards that the shell would expand.
"""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from fence.facts import How, Pick, UnknownWord
from fence.stakes import windows
from fence.stakes.secrets import Secret, is_secret_setting, is_secret_variable
from fence.system.regexes import compiled

STAR = "\U000f0000"
ANY_CHARACTER = "\U000f0001"
BRACKET = "\U000f0002"
GROUP = "\U000f0003"
"""The opening parenthesis of a pattern such as `!(a|b)`."""
ALSO_HIDDEN = "\U000f0004"
"""Stands before such a pattern under `dotglob`."""
WILDCARDS = {ord(STAR): "*", ord(ANY_CHARACTER): "?", ord(BRACKET): "[", ord(GROUP): "(", ord(ALSO_HIDDEN): ""}
HOLE = compiled("[\U000f0005-\U0010ffff]")
_RESERVED = compiled("[\U000f0000-\U0010ffff]")
_FIRST_HOLE = 0xF0005
_LAST_HOLE = 0x10FFFF
_MOST_CHOICES = 8
_MOST_VARIANTS = 32
_LONGEST_LABEL = 200
_LONGEST_URL = 2000
_URL = compiled(r"(?P<scheme>[\w+:.-]+?://)(?:[^?]*@)?(?P<place>[^?;@]*)")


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
    """A variable that nothing has set, so it may be empty."""
    blank: bool = False
    """Empty, because a branch did not set it."""
    processes: str | None = None
    """The broad name by which these process ids were found."""
    reverts: bool = False
    """A file's content from git's history."""
    address: str | None = None
    """Where a secret URL leads, without its login."""
    serial: int = 0
    """Tells apart the objects of PowerShell, such as two tables."""


class Holes:
    """The holes of one walk, and the characters that stand for them."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env
        self._holes: list[Hole] = []
        self._characters: dict[Hole, str] = {}
        self._labels = dict(WILDCARDS)
        self.anything = self.add(Hole("…"))
        self.blank = self.add(Hole("", blank=True))

    def add(self, hole: Hole) -> str:
        if hole not in self._characters:
            if _FIRST_HOLE + len(self._holes) > _LAST_HOLE:
                return self.anything
            character = chr(_FIRST_HOLE + len(self._holes))
            self._characters[hole] = character
            self._labels[ord(character)] = hole.label
            self._holes.append(hole)
        return self._characters[hole]

    def admit(self, text: str) -> str:
        """Text from outside must not be able to pose as a particular hole."""
        if text.isascii():
            return text
        return _RESERVED.sub(self.anything, text)

    def from_environment(self, name: str) -> str | None:
        """A variable of the hook's own. A secret's value never enters a fact or a message."""
        value = self._env.get(name)
        if value is None and name in windows.ONLY_ON_WINDOWS:
            # Git Bash has it, and a Unix shell does not.
            on_windows = windows.variable(name, self._env) or ""
            return self.either([self.admit(on_windows), self.blank])
        if not value:
            return value
        if is_secret_variable(name, value):
            return self.token(f"${name}", value)
        return self.admit(value)

    def setting(self, name: str, value: str) -> str:
        """A value from a file such as `.env`."""
        if is_secret_setting(name, value):
            return self.token(f"${name}", value)
        if "$" in value:
            return self.add(Hole(f"${name}", address=self._address_in(value)))
        return self.admit(value)

    def _address_in(self, value: str) -> str | None:
        url = _URL.match(value[:_LONGEST_URL])
        return self.admit(url["scheme"] + url["place"]) if url else None

    def inherited(self, name: str) -> str:
        return self.from_environment(name) or self.blank

    def token(self, name: str, value: str = "") -> str:
        return self.add(Hole(name, (Secret(name, is_token=True),), address=self._address_in(value)))

    def _behind(self, character: str) -> Hole:
        number = ord(character) - _FIRST_HOLE
        if number >= len(self._holes):
            # A file's name or a program's own escape can hold such a character without ever being admitted.
            return self._behind(self.anything)
        return self._holes[number]

    def within(self, text: str) -> list[Hole]:
        if text.isascii():
            return []
        return [self._behind(found) for found in HOLE.findall(text)]

    def sole(self, text: str) -> Hole | None:
        """The hole, if the text is one hole and nothing else."""
        if len(text) == 1 and ord(text) >= _FIRST_HOLE:
            return self._behind(text)
        return None

    def show(self, text: str) -> str:
        if text.isascii():
            return text
        return text.translate(self._labels)

    def secrets(self, text: str, *, legible: bool = False) -> list[Secret]:
        """The secrets that the text carries. With `legible`, only those that could be read from it."""
        found: list[Secret] = []
        for hole in self.within(text):
            if hole.legible or not legible:
                found.extend(hole.secrets)
        return list(dict.fromkeys(found))

    def blend(self, label: str, text: str, *, legible: bool = True) -> str:
        """One hole for something made from `text`, which keeps where that came from."""
        holes = self.within(text)
        secrets = self.secrets(text)
        if not legible:
            secrets = [secret._replace(is_key=False) for secret in secrets]
        shows_a_secret = legible and any(hole.legible and hole.secrets for hole in holes)
        source = None
        processes = None
        for hole in holes:
            if hole.source and source is None:
                source = hole.source
            if hole.processes and processes is None:
                processes = hole.processes
        return self.add(Hole(label, tuple(secrets), legible=shows_a_secret, source=source, processes=processes))

    def either(self, texts: Iterable[str]) -> str:
        """Text that stands for any one of these."""
        options: list[str] = []
        for text in texts:
            hole = self.sole(text)
            if hole and hole.choices:
                options.extend(hole.choices)
            else:
                options.append(text)
        choices = tuple(dict.fromkeys(options))
        if len(choices) == 1:
            return choices[0]
        label = self.show(choices[0])[:_LONGEST_LABEL] or "…"
        blended = self.blend(label, "".join(choices))
        if len(choices) > _MOST_CHOICES:
            return blended
        return self.add(self._behind(blended)._replace(choices=choices))

    def variants(self, texts: Sequence[str]) -> list[list[str]]:
        """The texts once for each way that the branches before them could have gone.

        If there are too many ways, the texts come back once, as they are.
        """
        forks = self._forks(texts)
        if not forks or math.prod(map(len, forks.values())) > _MOST_VARIANTS:
            return [list(texts)]
        variants: list[list[str]] = []
        for picked in itertools.product(*forks.values()):
            table = dict(zip(forks, picked, strict=True))
            # A choice may hold further choices.
            variants += self.variants([text.translate(table) for text in texts])
            if len(variants) > _MOST_VARIANTS:
                return [list(texts)]
        return variants

    def _forks(self, texts: Sequence[str]) -> dict[int, tuple[str, ...]]:
        """The choices of each hole that has some, by its code point."""
        if all(map(str.isascii, texts)):
            return {}
        forks = {}
        for character in dict.fromkeys(HOLE.findall("".join(texts))):
            if choices := self._behind(character).choices:
                forks[ord(character)] = choices
        return forks


def is_known(text: str) -> bool:
    """Free of holes. It may still have wildcards."""
    return text.isascii() or not HOLE.search(text)


def unknown_among(words: Sequence[str]) -> tuple[UnknownWord, ...]:
    unknown = []
    for position, word in enumerate(words):
        if not is_known(word):
            known_parts = HOLE.split(word)
            unknown.append(UnknownWord(position, as_written(known_parts[0]), as_written(known_parts[-1])))
    return tuple(unknown)


def starts_with_hole(text: str) -> bool:
    return not text.isascii() and HOLE.match(text) is not None


def is_literal(text: str) -> bool:
    """Free of holes and wildcards."""
    return text.isascii() or not _RESERVED.search(text)


def as_written(text: str) -> str:
    """With wildcards back as ordinary characters, for a word that is not a path."""
    if text.isascii():
        return text
    return text.translate(WILDCARDS)
