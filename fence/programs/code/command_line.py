"""A script's own options and subcommands, as the libraries for command lines declare and read them."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from fence.programs.code.tree import Exit
from fence.programs.code.values import Leave, Value


@dataclass
class Parameter:
    name: str
    flags: list[str] = field(default_factory=list)
    """Empty for an operand."""
    default: Value = None
    takes_value: bool = True
    takes_many: bool = False
    is_required: bool = False
    off_flags: list[str] = field(default_factory=list)
    """Those that set it to false, such as `--no-backup`."""


class Given(NamedTuple):
    values: dict[str, Value]
    operands: list[str]
    """Those that no parameter has taken."""


@dataclass(eq=False)
class Command:
    name: str = ""
    parameters: list[Parameter] = field(default_factory=list)
    action: Value = None
    subcommands: list["Command"] = field(default_factory=list)

    def chosen(self, words: list[str]) -> list[tuple["Command", Given]]:
        """This command and the subcommands that the words pick, each with what it is given."""
        names = {command.name: command for command in self.subcommands}
        position = next((position for position, word in enumerate(words) if word in names), None)
        if position is None:
            return [(self, read(self.parameters, words))]
        own_flags = {flag for parameter in self.parameters for flag in parameter.flags if not parameter.takes_value}
        own = [*words[:position], *(word for word in words[position:] if word in own_flags)]
        return [(self, read(self.parameters, own)), *names[words[position]].chosen(words[position + 1 :])]


def camel_case(name: str) -> str:
    return re.sub(r"-(\w)", lambda found: found[1].upper(), name)


def read(parameters: list[Parameter], words: list[str], *, is_loose: bool = False) -> Given:
    """With `is_loose`, an option that nothing declares goes by its own name. Asking for help ends the script."""
    values: dict[str, Value] = {parameter.name: parameter.default for parameter in parameters}
    by_flag = {flag: parameter for parameter in parameters for flag in (*parameter.flags, *parameter.off_flags)}
    operands: list[str] = []
    pending = list(words)
    while pending:
        word = pending.pop(0)
        flag, has_value, attached = word.partition("=")
        parameter = by_flag.get(flag)
        if word == "--":
            operands += pending
            break
        if not word.startswith("-") or word == "-":
            operands.append(word)
        elif parameter is None and word in ("-h", "--help", "--version") and not is_loose:
            raise Leave(Exit.END)
        elif parameter is None and re.fullmatch(r"-\w\w+", word):
            pending[:0] = [f"-{letter}" for letter in word[1:]]
        elif parameter is None:
            takes_next = is_loose and not has_value and pending and not pending[0].startswith("-")
            value = pending.pop(0) if takes_next else attached or not flag.startswith("--no-")
            name = flag.removeprefix("--no-").lstrip("-")
            values[name] = values[camel_case(name)] = value
        elif not parameter.takes_value:
            values[parameter.name] = flag not in parameter.off_flags and attached != "false"
        elif has_value or pending:
            text = attached if has_value else pending.pop(0)
            earlier = values[parameter.name]
            if parameter.takes_many:
                values[parameter.name] = [*earlier, text] if isinstance(earlier, list) else [text]
            else:
                values[parameter.name] = text

    for parameter in parameters:
        if not parameter.flags and not parameter.off_flags and operands:
            values[parameter.name] = [*operands] if parameter.takes_many else operands[0]
            operands = [] if parameter.takes_many else operands[1:]
        elif parameter.is_required and values[parameter.name] is None:
            raise Leave(Exit.END)
    return Given(values, operands)
