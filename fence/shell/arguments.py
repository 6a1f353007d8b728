"""A command's words, once they are sorted into flags and operands."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from fence.facts import GivenFlag

if TYPE_CHECKING:
    from fence.shell.options import Options


@dataclass
class Arguments:
    """The words of a program, or of one of its subcommands, sorted into flags and operands."""

    options: "Options"
    words: Sequence[str] = ()
    flags: list[tuple[str, str]] = field(default_factory=list)
    operands: list[str] = field(default_factory=list)
    before_dashes: int | None = None
    """How many operands came before `--`."""
    sub: "Arguments | None" = None
    """What follows a subcommand that has options of its own. That subcommand is then the last operand."""
    positions: list[int] = field(default_factory=list)
    """Where each operand stands in `words`."""
    doubtful: set[int] = field(default_factory=set)
    """The indexes of operands that follow an unlisted flag, and so may be its value."""
    switched_off: set[str] = field(default_factory=set)
    """Switches that were last given as in `--force=false`."""
    listed: list[GivenFlag] = field(default_factory=list)
    """The flags that the program's record knows, for rules to match."""
    accounted_for: set[int] = field(default_factory=set)
    """The positions of the words that are nothing but listed flags and their values."""

    def has(self, names: str) -> bool:
        """Is any of these space-separated flags given, in any of its spellings?"""
        if not self.flags:
            return False
        wanted = self._main_names(names) - self.switched_off
        return any(self.options.main_name(flag) in wanted for flag, _ in self.flags)

    def values(self, names: str) -> list[str]:
        if not self.flags:
            return []
        wanted = self._main_names(names)
        return [value for flag, value in self.flags if self.options.main_name(flag) in wanted]

    def value(self, names: str) -> str | None:
        """The last value given to any of these flags."""
        values = self.values(names)
        return values[-1] if values else None

    def _main_names(self, names: str) -> set[str]:
        return set(map(self.options.main_name, names.split()))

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

    @property
    def after_dashes(self) -> list[str]:
        if self.before_dashes is None:
            return []
        return self.operands[self.before_dashes :]

    @property
    def flat(self) -> "Arguments":
        """The flags and operands of the program and of all its subcommands, as one."""
        if self.sub is None:
            return self
        inner = self.sub.flat
        words_before = len(self.words) - len(inner.words)
        operands_before = len(self.operands)
        # A letter may mean something else after the subcommand.
        own_flags = [(self.options.main_name(flag), value) for flag, value in self.flags]
        flat = Arguments(inner.options.inside(self.options), self.words)
        flat.flags = own_flags + inner.flags
        flat.operands = self.operands + inner.operands
        flat.positions = self.positions + [position + words_before for position in inner.positions]
        flat.doubtful = self.doubtful | {index + operands_before for index in inner.doubtful}
        flat.switched_off = self.switched_off | inner.switched_off
        flat.listed = self.listed + [flag._replace(position=flag.position + words_before) for flag in inner.listed]
        flat.accounted_for = self.accounted_for | {position + words_before for position in inner.accounted_for}
        if inner.before_dashes is not None:
            flat.before_dashes = inner.before_dashes + operands_before
        return flat


def word_at(words: Sequence[str], index: int) -> str:
    """A word that is missing reads as "", here and in `first_word` and `last_word`."""
    return words[index] if index < len(words) else ""


def first_word(words: Sequence[str]) -> str:
    return words[0] if words else ""


def last_word(words: Sequence[str]) -> str:
    return words[-1] if words else ""
