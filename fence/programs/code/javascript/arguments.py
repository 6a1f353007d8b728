"""commander, yargs, minimist and `util.parseArgs`: what a script makes of the words that it is given."""

import re
from collections.abc import Callable

from fence.programs.code import command_line
from fence.programs.code.command_line import Command, Parameter, camel_case
from fence.programs.code.reader import Reader
from fence.programs.code.values import Closure, Handler, Model, Record, Use, Value, end


def _words(reader: Reader, given: Value) -> list[str]:
    if isinstance(given, list):
        return [reader.text(word) for word in given]
    return reader.argv[1:]


def _fields(value: Value) -> dict[str, Value]:
    return value.fields if isinstance(value, Record) else {}


def _declared(name: str, settings: Value) -> Parameter:
    """From an object such as `{type: "boolean", short: "n", default: false}`."""
    fields = _fields(settings)
    aliases = [alias for alias in (fields.get("short"), fields.get("alias")) if isinstance(alias, str)]
    flags = [f"-{each}" if len(each) == 1 else f"--{each}" for each in (name, *aliases)]
    default = fields.get("default")
    is_flag = fields.get("type") == "boolean" or fields.get("boolean") is True or isinstance(default, bool)
    return Parameter(name, flags, default, not is_flag, fields.get("multiple") is True, off_flags=[f"--no-{name}"])


def _operands(usage: str) -> list[Parameter]:
    """From text such as `clean <folder> [others...]`."""
    found = re.findall(r"([<\[])([\w-]+)(\.*)", usage)
    return [Parameter(name, takes_many=bool(dots), is_required=sign == "<") for sign, name, dots in found]


def _loosely(parameters: list[Parameter], words: list[str]) -> Record:
    values, operands = command_line.read(parameters, words, is_loose=True)
    return Record({**{camel_case(name): value for name, value in values.items()}, **values, "_": list(operands)})


def _parse_args(use: Use) -> Value:
    parameters = [_declared(name, settings) for name, settings in _fields(use.option("options")).items()]
    values, operands = command_line.read(parameters, _words(use.reader, use.option("args")))
    return Record({"values": Record(values), "positionals": list(operands)})


def _minimist(use: Use) -> Value:
    settings = {name: Record({"default": value}) for name, value in _fields(use.option("default")).items()}
    flags = use.option("boolean")
    for name in flags if isinstance(flags, list) else [flags]:
        if isinstance(name, str):
            settings.setdefault(name, Record()).fields["type"] = "boolean"
    for one, other in _fields(use.option("alias")).items():
        short, name = sorted([one, use.reader.text(other)], key=len)
        settings.setdefault(name, Record()).fields["alias"] = short
    return _loosely([_declared(*pair) for pair in settings.items()], _words(use.reader, use.at(0)))


class _Commander(Model):
    def __init__(self, name: str = "") -> None:
        self.command = Command(name.partition(" ")[0], _operands(name))
        self._given = Record()
        self._operands: list[Value] = []

    def get(self, reader: Reader, name: str) -> Value:
        return self._operands if name == "args" else reader.unknown()

    def call(self, use: Use) -> Value:
        parameters = self.command.parameters
        match use.name, use.at(0):
            case "option" | "requiredOption", str(usage):
                parameters.append(self._option(usage, use))
            case "argument" | "arguments", str(usage):
                for parameter in _operands(usage):
                    parameter.default = use.at(2)
                    parameters.append(parameter)
            case "command", str(usage):
                inner = _Commander(usage)
                self.command.subcommands.append(inner.command)
                return inner
            case "addCommand", _Commander() as inner:
                self.command.subcommands.append(inner.command)
            case "action", action:
                self.command.action = action
            case "parse" | "parseAsync", _:
                self._parse(use.reader)
            case "opts", _:
                return self._given
            case "help" | "error", _:
                end(use)
        return self

    @staticmethod
    def _option(usage: str, use: Use) -> Parameter:
        flags = re.findall(r"(?<![\w-])--?[\w-]+", usage) or ["-"]
        name = camel_case(flags[-1].removeprefix("--no-").lstrip("-"))
        if flags[-1].startswith("--no-"):
            return Parameter(name, default=True, takes_value=False, off_flags=flags)
        default = use.at(3) if isinstance(use.at(2), Closure) else use.at(2)
        return Parameter(name, flags, default, bool(_operands(usage)), is_required=use.name == "requiredOption")

    def _parse(self, reader: Reader) -> None:
        chosen = self.command.chosen(reader.argv[1:])
        self._given.fields.update(chosen[0][1].values)
        command, (values, rest) = chosen[-1]
        operands = [values[each.name] for each in command.parameters if not each.flags and not each.off_flags]
        self._operands = [*operands, *rest]
        reader.apply(command.action, *operands, Record(values), self)


class _Yargs(Model):
    def __init__(self) -> None:
        self._parameters: list[Parameter] = []
        self._commands: list[Use] = []

    def get(self, reader: Reader, name: str) -> Value:
        return self._parse(reader) if name == "argv" else reader.unknown()

    def call(self, use: Use) -> Value:
        if use.name in ("option", "options"):
            declared = _fields(use.at(0)) or {use.text(): use.at(1)}
            self._parameters += [_declared(name, settings) for name, settings in declared.items()]
        elif use.name == "command":
            self._commands.append(use)
        elif use.name in ("parse", "parseSync", "parseAsync"):
            return self._parse(use.reader)
        return self

    def _parse(self, reader: Reader) -> Value:
        words = reader.argv[1:]
        commands, self._commands = self._commands, []
        if "--help" in words:
            end(Use(reader, "help", []))
        for command in commands:
            usage = reader.text(command.option("command") or command.at(0))
            name = usage.partition(" ")[0]
            if name in words or name in ("$0", "*"):
                builder = command.option("builder") or command.at(2)
                if isinstance(builder, Closure):
                    reader.apply(builder, self)
                self._parameters += [_declared(*pair) for pair in _fields(builder).items()] + _operands(usage)
                given = _loosely(self._parameters, [word for word in words if word != name])
                reader.apply(command.option("handler") or command.at(3), given)
                return given
        return _loosely(self._parameters, words)


FUNCTIONS: dict[str, Handler] = {
    **dict.fromkeys(["minimist", "@std/cli.parseArgs", "@std/cli/parse-args.parseArgs"], _minimist),
    "util.parseArgs": _parse_args,
    "commander.Command": lambda use: _Commander(use.text() if use.values else ""),
}
CONSTANTS: dict[str, Callable[[Reader], Value]] = {
    "commander.program": lambda reader: _Commander(),
    "yargs": lambda reader: _Yargs(),
    "argv": lambda reader: _loosely([], reader.argv[1:]),  # zx parses them for its scripts.
}
