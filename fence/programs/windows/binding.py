"""Gives each argument of a cmdlet or a function to its parameter, as PowerShell does."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fence.programs.windows import values
from fence.programs.windows.signatures import COMMON_SWITCHES, COMMON_VALUES, Signature
from fence.programs.windows.values import NULL, TRUE, Value


class Argument(NamedTuple):
    value: Value | None
    flag: str | None = None
    """The name after the dash. It has a value only if a colon attaches one."""
    is_bare: bool = False
    """Written without quotes, so that a program gets its wildcards and its `~` expanded."""
    is_a_list: bool = False
    """Written with commas, which a program gets as they are."""


@dataclass
class Bound:
    arguments: Sequence[Argument]
    named: dict[str, Value] = field(default_factory=dict)
    """By the first name that the signature lists."""
    left_over: list[str] = field(default_factory=list)
    fits: bool = True
    """False if PowerShell would refuse a flag, or a word too many."""

    def items(self, *names: str) -> tuple[str, ...]:
        return tuple(item for name in names for item in values.items(self.named.get(name, NULL)))

    def text(self, *names: str) -> str:
        return " ".join(self.items(*names))

    def has(self, *names: str) -> bool:
        return any(name in self.named for name in names)

    def may_be_on(self, switch: str) -> bool:
        return values.truth(self.named.get(switch, NULL)) is not False

    def is_on(self, switch: str) -> bool:
        return values.truth(self.named.get(switch, NULL)) is True


def bind(signature: Signature, arguments: Sequence[Argument]) -> Bound:
    bound = Bound(arguments)
    switches = (*signature.switches, *COMMON_SWITCHES)
    unnamed: deque[Value] = deque()
    remaining = deque(arguments)
    while remaining:
        value, flag, is_bare, _ = remaining.popleft()
        if flag is None:
            if not (is_bare and value == "--"):
                unnamed.append(NULL if value is None else value)
            continue
        parameter = _parameter_for(signature, flag)
        if parameter is None:
            bound.fits = False
            continue
        if value is None and parameter not in switches and remaining and remaining[0].flag is None:
            value = remaining.popleft().value
        bound.named[_main_name(parameter)] = TRUE if value is None else value
    _bind_by_position(signature, bound, unnamed)
    return bound


def _bind_by_position(signature: Signature, bound: Bound, unnamed: deque[Value]) -> None:
    for name in map(_main_name, signature.positional):
        is_given = name in bound.named or (name == "Path" and "LiteralPath" in bound.named)
        if unnamed and not is_given:
            bound.named[name] = unnamed.popleft()
    bound.left_over = [item for value in unnamed for item in values.items(value)]
    bound.fits = bound.fits and not unnamed


def _parameter_for(signature: Signature, flag: str) -> str | None:
    """The start of a name is enough if only one fits. A cmdlet's own parameters come before the common ones."""
    own = (*signature.positional, *signature.values, *signature.switches)
    common = (*COMMON_VALUES, *COMMON_SWITCHES)
    flag = flag.lower()
    for parameter in (*own, *common):
        if flag in parameter.lower().split("|"):
            return parameter
    for parameters in (own, common):
        fitting = [each for each in parameters if any(name.startswith(flag) for name in each.lower().split("|"))]
        if fitting:
            return fitting[0] if len(fitting) == 1 else None
    return None


def _main_name(parameter: str) -> str:
    return parameter.partition("|")[0]


def of_words(words: Sequence[str]) -> list[Argument]:
    """The arguments of a script that another shell has started."""
    arguments = []
    for word in words:
        flag, colon, value = word[1:].partition(":")
        if word.startswith("-") and flag.isidentifier():
            switched = {"$true": values.TRUE, "$false": values.FALSE}.get(value.lower(), value)
            arguments.append(Argument(switched if colon else None, flag))
        else:
            arguments.append(Argument(word))
    return arguments


def as_words(arguments: Sequence[Argument]) -> list[str]:
    """As a program gets them."""
    words = []
    for value, flag, _, is_a_list in arguments:
        given = [] if value is None else list(values.items(value))
        if is_a_list:
            given = [",".join(given)]
        if flag is None:
            words += given
        else:
            words.append(f"-{flag}" if value is None else f"-{flag}:{' '.join(given)}")
    return words
