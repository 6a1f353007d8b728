"""One option parser for every program."""

from collections.abc import Sequence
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
        values = self.values(names)
        return values[-1] if values else None

    @property
    def first(self) -> str:
        return self.operands[0] if self.operands else ""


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

    def parse(self, words: Sequence[str]) -> Arguments:
        parsed, rest = Arguments(), iter(words)
        for word in rest:
            if word == "--":
                parsed.before_dashes = len(parsed.operands)
                parsed.operands += rest
            elif word == "-" or not word.startswith("-"):
                parsed.operands.append(word)
                if self._in_front:
                    parsed.operands += rest
            elif word.startswith("--") or not self._bundles or word in self._values:
                name, has_value, value = word.partition("=")
                name = next((full for full in self._abbreviable if len(name) > 2 and full.startswith(name)), name)
                parsed.flags.append((name, next(rest, "") if name in self._values and not has_value else value))
            else:
                for index, letter in enumerate(as_written(word[1:]), 2):
                    flag = "-" + letter
                    if flag in self._values or flag in self._attached:
                        parsed.flags.append((flag, word[index:] or (next(rest, "") if flag in self._values else "")))
                        break
                    parsed.flags.append((flag, ""))
        return parsed


def assignments(words: Sequence[str]) -> dict[str, str]:
    """The `NAME=value` words among these."""
    return {name: value for name, sign, value in (word.partition("=") for word in words) if sign}


PLAIN = Options()
