"""One option parser for every program."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from fence.shell.holes import as_written


@dataclass
class Arguments:
    flags: list[tuple[str, str]] = field(default_factory=list)
    operands: list[str] = field(default_factory=list)
    before_dashes: int | None = None
    """How many operands came before `--`."""

    def has(self, names: str) -> bool:
        """Is any of these space-separated flags given?"""
        wanted = names.split()
        return any(flag in wanted for flag, _ in self.flags)

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for flag, value in self.flags if flag in wanted]

    def value(self, names: str) -> str | None:
        """The last value given to any of these flags."""
        values = self.values(names)
        return values[-1] if values else None

    @property
    def first(self) -> str:
        """An operand that is missing reads as "", here and in `second` and `last`."""
        return first_word(self.operands)

    @property
    def second(self) -> str:
        return word_at(self.operands, 1)

    @property
    def last(self) -> str:
        return last_word(self.operands)

    @property
    def rest(self) -> list[str]:
        """The operands after the first."""
        return self.operands[1:]


class Options:
    """Each list is a space-separated string of flags."""

    def __init__(
        self,
        values: str = "",
        *,
        attached: str = "",
        abbreviable: str = "",
        in_front: bool = False,
        bundles: bool = True,
    ) -> None:
        self._values = frozenset(values.split())
        self._attached = frozenset(attached.split())
        """Flags whose value is optional, and so must be in the same word."""
        self._abbreviable = abbreviable.split()
        self._in_front = in_front
        """Whether the first operand ends the options, as it does for a wrapper."""
        self._bundles = bundles
        """Whether `-rf` means `-r -f`."""

    def parse(self, words: Sequence[str]) -> Arguments:
        parsed = Arguments()
        remaining = iter(words)
        for word in remaining:
            if word == "--":
                parsed.before_dashes = len(parsed.operands)
                parsed.operands.extend(remaining)
            elif word == "-" or not word.startswith("-"):
                parsed.operands.append(word)
                if self._in_front:
                    parsed.operands.extend(remaining)
            elif word.startswith("--") or not self._bundles or word in self._values:
                parsed.flags.append(self._single_flag(word, remaining))
            else:
                parsed.flags.extend(self._bundled_flags(word, remaining))
        return parsed

    def _single_flag(self, word: str, remaining: Iterator[str]) -> tuple[str, str]:
        name, equals, value = word.partition("=")
        name = self._spelled_out(name)
        if name in self._values and not equals:
            value = next(remaining, "")
        return name, value

    def _spelled_out(self, name: str) -> str:
        if len(name) > len("--"):
            for full_name in self._abbreviable:
                if full_name.startswith(name):
                    return full_name
        return name

    def _bundled_flags(self, word: str, remaining: Iterator[str]) -> list[tuple[str, str]]:
        """The first letter that takes a value takes the rest of the word."""
        flags = []
        for index, letter in enumerate(as_written(word[1:]), start=1):
            flag = "-" + letter
            if flag in self._values or flag in self._attached:
                value = word[index + 1 :]
                if not value and flag in self._values:
                    value = next(remaining, "")
                flags.append((flag, value))
                break
            flags.append((flag, ""))
        return flags


def word_at(words: Sequence[str], index: int) -> str:
    """A word that is missing reads as "", here and in `first_word` and `last_word`."""
    return words[index] if index < len(words) else ""


def first_word(words: Sequence[str]) -> str:
    return words[0] if words else ""


def last_word(words: Sequence[str]) -> str:
    return words[-1] if words else ""


def split_at(words: list[str], *markers: str) -> tuple[list[str], list[str]]:
    """The words before the first marker, and those after it. With no marker, all of them come before."""
    for index, word in enumerate(words):
        if word in markers:
            return words[:index], words[index + 1 :]
    return words, []


def as_number(word: str, *, most_digits: int) -> int | None:
    """None unless the word is all digits. A long one is cut short, because `int` refuses thousands of digits."""
    if not word.isdecimal():
        return None
    return int(word[:most_digits])


def assignments(words: Sequence[str]) -> dict[str, str]:
    """The `NAME=value` words among these."""
    found = {}
    for word in words:
        name, equals, value = word.partition("=")
        if equals:
            found[name] = value
    return found


PLAIN = Options()
