"""argparse, getopt, click, typer and fire: what a script makes of the words that it is given."""

import argparse
import getopt
from typing import Any, NoReturn

from fence.programs.code import calling, members, tree
from fence.programs.code.command_line import Command, Parameter
from fence.programs.code.reader import Reader
from fence.programs.code.values import Closure, Foreign, Handler, Leave, Model, Record, Use, Value, end

_ACTIONS = ("store", "store_true", "store_false", "store_const", "append", "extend", "count")


def _words(reader: Reader, given: Value = None) -> list[str]:
    if given is None:
        return [reader.text(word) for word in reader.items(members.foreign(reader, "sys.argv"))[1:]]
    return [reader.text(word) for word in reader.items(given)]


class _QuietParser(argparse.ArgumentParser):
    def print_help(self, file: object = None) -> None:
        """The script would show it and end."""

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        raise Leave(tree.Exit.END)

    def error(self, message: str) -> NoReturn:
        raise Leave(tree.Exit.END)


class _Parser(Model):
    """Stands for a parser, a group or a set of subparsers. The real argparse gets the plain data of each call."""

    def __init__(self, real: Any) -> None:
        self.real = real

    def call(self, use: Use) -> Value:
        try:
            return self._forward(use)
        except (argparse.ArgumentError, AttributeError, TypeError, ValueError, IndexError):
            return use.unknown()

    def _forward(self, use: Use) -> Value:
        match use.name:
            case "add_argument":
                self.real.add_argument(*use.texts(), **_plain_settings(use))
            case "add_argument_group" | "add_mutually_exclusive_group":
                return self
            case "add_subparsers":
                dest = use.keywords.get("dest") or argparse.SUPPRESS
                return _Parser(self.real.add_subparsers(dest=dest, required=use.option("required") is True))
            case "add_parser":
                aliases = use.reader.items(use.option("aliases") or [])
                return _Parser(self.real.add_parser(use.text(0, "name"), aliases=aliases, **_parser_settings(use)))
            case "set_defaults":
                self.real.set_defaults(**use.keywords)
            case "parse_args" | "parse_known_args" | "parse_intermixed_args":
                namespace, rest = self.real.parse_known_args(_words(use.reader, use.at(0, "args")))
                if use.name == "parse_known_args":
                    return [Record(vars(namespace)), rest]
                if rest and use.reader.stored:
                    end(use)
                return Record(vars(namespace))
            case "error" | "exit":
                end(use)
        return use.unknown()


def _parser_settings(use: Use) -> dict[str, Any]:
    parents = [parent.real for parent in use.reader.items(use.option("parents")) if isinstance(parent, _Parser)]
    return {"parents": parents, "add_help": use.option("add_help") is not False, "conflict_handler": "resolve"}


def _plain_settings(use: Use) -> dict[str, Any]:
    given = use.keywords
    settings: dict[str, Any] = {name: given[name] for name in ("dest", "default", "const") if name in given}
    action, count, kind = given.get("action"), given.get("nargs"), given.get("type")
    if action in _ACTIONS:
        settings["action"] = action
    elif action in ("version", "help"):
        settings["action"] = "help"
    elif isinstance(action, Foreign) and action.name.endswith("BooleanOptionalAction"):
        settings["action"] = argparse.BooleanOptionalAction
    if isinstance(count, Foreign):
        settings["nargs"] = argparse.REMAINDER
    elif count in ("?", "*", "+", 1, 2, 3, 4):
        settings["nargs"] = count
    if given.get("required") is True:
        settings["required"] = True
    if isinstance(kind, Closure) or (isinstance(kind, Foreign) and kind.name not in ("str", "pathlib.Path")):
        settings["type"] = lambda word: use.reader.apply(kind, word)
    return settings


class _Command(Model):
    """A command or a group of click's, or an app of typer's. Called with a function, it is a decorator."""

    def __init__(self, command: Command, *, is_typer: bool = False) -> None:
        self.command = command
        self.is_typer = is_typer

    def call(self, use: Use) -> Value:
        inner = use.at(0)
        if use.name in ("command", "group"):
            decorator = _Decorator(use, self)
            return decorator.call(use) if isinstance(inner, Closure | _Command) else decorator
        if use.name in ("add_command", "add_typer") and isinstance(inner, _Command):
            inner.command.name = use.reader.text(use.at(1, "name") or inner.command.name)
            self.command.subcommands.append(inner.command)
        elif use.name in ("", "main"):
            self.run(use.reader)
        elif use.name == "callback":
            return Foreign("typer.callback")
        return use.unknown()

    def run(self, reader: Reader) -> None:
        command = self.command
        if self.is_typer and len(command.subcommands) == 1:
            command = command.subcommands[0]
        for chosen, given in command.chosen(_words(reader)):
            calling.apply(reader, chosen.action, [], given.values)
        raise Leave(tree.Exit.END)


class _Decorator(Model):
    """What `click.option(…)`, `click.command(…)` or `app.command(…)` returns."""

    def __init__(self, declaration: Use, parent: _Command | None = None) -> None:
        self._declaration = declaration
        self._parent = parent

    def call(self, use: Use) -> Value:
        decorated, declaration = use.at(0), self._declaration
        is_typer = self._parent is not None and self._parent.is_typer
        if isinstance(decorated, Closure):
            name = decorated.function.name.replace("_", "-")
            parameters = _from_signature(use.reader, decorated) if is_typer else []
            decorated = _Command(Command(name, parameters, decorated))
        if not isinstance(decorated, _Command):
            return use.unknown()
        if declaration.name in ("click.option", "click.argument"):
            decorated.command.parameters.insert(0, _of_click(declaration))
        elif isinstance(given_name := declaration.at(0, "name"), str):
            decorated.command.name = given_name
        if self._parent:
            self._parent.command.subcommands.append(decorated.command)
        return use.at(0) if is_typer else decorated


def _of_click(use: Use) -> Parameter:
    spellings = [text.partition("/") for text in use.texts()]
    flags = [on for on, _, _ in spellings if on.startswith("-")]
    off_flags = [off for _, _, off in spellings if off]
    names = [on for on, _, _ in spellings if on not in flags] or sorted(flags, key=len, reverse=True) or [""]
    is_flag = use.has("is_flag") or use.has("count") or bool(off_flags)
    takes_many = use.has("multiple") or use.option("nargs") == -1
    default = use.keywords.get("default", [] if takes_many else None)
    if "envvar" in use.keywords or "prompt" in use.keywords or isinstance(default, Closure):
        default = use.unknown()
    is_required = use.keywords.get("required", not flags) is True
    name = names[0].lstrip("-").replace("-", "_").lower()
    return Parameter(name, flags, default, not is_flag, takes_many, is_required, off_flags)


def _from_signature(reader: Reader, closure: Closure) -> list[Parameter]:
    """typer makes an option of each parameter that has a default."""
    parameters = []
    for node in closure.function.parameters:
        name = calling.parameter_name(node)
        hint = closure.function.hints.get(name, "")
        is_option = isinstance(node, tree.Default) and "Argument(" not in hint
        default = reader.value(node.value, closure.scope) if isinstance(node, tree.Default) else None
        flags = ["--" + name.replace("_", "-"), *(word for word in hint.split("'") if word.startswith("-"))]
        if isinstance(default, Record) and "<is an option>" in default.fields:
            is_option = bool(default.fields["<is an option>"])
            flags += _words(reader, default.fields["flags"])
            default = default.fields["default"]
        parameter = Parameter(name, default=default, takes_many="list[" in hint.lower())
        if is_option:
            parameter.flags = [flag.partition("/")[0] for flag in flags]
            parameter.off_flags = ["--no-" + name.replace("_", "-"), *(flag.partition("/")[2] for flag in flags)]
            parameter.takes_value = not isinstance(default, bool)
        elif "Context" in hint:
            continue
        parameters.append(parameter)
    return parameters


def _typer_default(use: Use) -> Value:
    is_option = use.name == "typer.Option"
    return Record({"<is an option>": is_option, "default": use.at(0, "default"), "flags": use.values[1:]})


def _typer_run(use: Use) -> Value:
    for function in use.callbacks():
        _Command(Command("", _from_signature(use.reader, function), function)).run(use.reader)
    return None


def _fire(use: Use) -> Value:
    given = use.at(0)
    if isinstance(given, Closure):
        command = Command("", _from_signature(use.reader, given), given)
    else:
        fields = use.reader.modules.main.names if use.reader.modules.main else {}
        if isinstance(given, Record):
            fields = given.fields
        functions = {name: value for name, value in fields.items() if isinstance(value, Closure)}
        inner = [Command(name, _from_signature(use.reader, each), each) for name, each in functions.items()]
        command = Command(subcommands=inner)
    _Command(command).run(use.reader)
    return None


def _getopt(use: Use) -> Value:
    parse = getopt.gnu_getopt if "gnu" in use.name else getopt.getopt
    try:
        options, rest = parse(_words(use.reader, use.at(0)), use.text(1), _words(use.reader, use.at(2) or []))
    except getopt.GetoptError:
        raise Leave(tree.Exit.RAISE) from None
    return [[[flag, value] for flag, value in options], list(rest)]


def _click_decorator(use: Use) -> Value:
    """`@click.command` may stand with or without brackets."""
    decorator = _Decorator(use)
    return decorator.call(use) if isinstance(use.at(0), Closure | _Command) else decorator


FUNCTIONS: dict[str, Handler] = {
    **dict.fromkeys(["click.command", "click.group", "click.option", "click.argument"], _click_decorator),
    **dict.fromkeys(["typer.Option", "typer.Argument"], _typer_default),
    **dict.fromkeys(["click.version_option", "click.confirmation_option"], _Decorator),
    "argparse.ArgumentParser": lambda use: _Parser(_QuietParser("script", **_parser_settings(use))),
    "typer.Typer": lambda use: _Command(Command(), is_typer=True),
    **dict.fromkeys(["getopt.getopt", "getopt.gnu_getopt"], _getopt),
    "fire.Fire": _fire,
    "typer.run": _typer_run,
}
