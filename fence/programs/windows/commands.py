"""Finds what a name stands for in PowerShell: a function, a cmdlet, a script or a program."""

import itertools
import re

from fence import programs
from fence.programs import catalogue
from fence.programs.windows import binding, paths, signatures, values, walker
from fence.programs.windows.binding import Argument
from fence.programs.windows.running import Run
from fence.programs.windows.scope import Scope
from fence.programs.windows.values import NULL, Value
from fence.shell import files, globs
from fence.shell.state import Result
from fence.shell.syntax import cmd
from fence.shell.syntax.powershell_tree import Array, Command, Flag, Literal, Node, Template, Variable, Verbatim

_CMDLET = re.compile(r"[A-Za-z]+-[A-Za-z0-9]+")
_RUNS_A_LINE = re.compile(r"/[ck]", re.IGNORECASE)
_CMD_COMMANDS = ("findstr", "xcopy", "more")


def run(shell: Scope, node: Command, piped: Value | None) -> Value:
    name = values.text(shell.value(node.name))
    arguments = [argument for each in node.arguments for argument in _arguments(shell, each)]
    given = [values.items(NULL if argument.value is None else argument.value) for argument in arguments]
    inputs = values.items(NULL if piped is None else piped)
    outputs = []

    def follow(chosen: list[str]) -> None:
        texts = iter(chosen[1:])
        rebuilt = []
        for argument, items in zip(arguments, given, strict=True):
            taken = tuple(itertools.islice(texts, len(items)))
            if argument.value is not None:
                argument = argument._replace(value=taken if isinstance(argument.value, tuple) else taken[0])
            rebuilt.append(argument)
        outputs.append(shell.invoke(chosen[0], rebuilt, None if piped is None else tuple(texts), dotted=node.dotted))

    shell.for_each_variant([name, *itertools.chain(*given), *inputs], follow)
    if len(outputs) > 1 and all(isinstance(output, str) for output in outputs):
        return shell.holes.either(map(values.text, outputs))
    return outputs[0] if len(outputs) == 1 else values.collected(outputs)


def _arguments(shell: Scope, node: Node) -> list[Argument]:
    match node:
        case Flag():
            return [Argument(None if node.value is None else shell.value(node.value), node.name)]
        case Verbatim():
            text = re.sub(r"%(\w+)%", lambda found: shell.environment(found[1]) or found[0], node.text)
            return [Argument(word) for word in cmd.arguments(text)]
        case Variable(splats=True):
            value = shell.value(node)
            if (table := shell.table_in(value)) is not None:
                return [Argument(item, name) for name, item in table.items()]
            return binding.of_words(values.items(value))
    is_bare = isinstance(node, Literal | Template) and not node.quoted
    is_a_list = isinstance(node, Array) and len(node.items) > 1
    return [Argument(shell.value(node), is_bare=is_bare, is_a_list=is_a_list)]


def invoke(shell: Scope, name: str, arguments: list[Argument], piped: Value | None, *, dotted: bool) -> Value:
    name = name.replace("\x1b", "e")  # To Windows PowerShell, a backtick before an `e` means nothing.
    name = shell.aliases.get(name.lower(), name)
    if script := shell.script_in(name):
        return shell.run_script(script, arguments, piped, dotted=dotted)
    if function := shell.functions.get(name.lower()):
        if shell.frame.calling.count(name.lower()) >= walker.MOST_ENTRIES:
            return shell.holes.anything
        with shell.inside(shell.frame._replace(calling=(*shell.frame.calling, name.lower()))):
            return shell.run_script(function, arguments, piped, dotted=dotted)
    if cmdlet := signatures.cmdlet_called(name):
        bound = binding.bind(signatures.CMDLETS[cmdlet], arguments)
        if name.lower() not in signatures.UNIX_PROGRAMS or _is_meant_for_the_cmdlet(cmdlet, bound, piped):
            return _cmdlet(shell, cmdlet, bound, piped)
    if re.fullmatch(r"[A-Za-z]:|cd(?:\.\.|\\)", name):
        return invoke(shell, "Set-Location", [Argument(name.removeprefix("cd"))], None, dotted=False)
    if name.lower().endswith(".ps1"):
        return script_file(shell, name, arguments, piped, dotted=dotted)
    return program(shell, name, _words_for_a_program(shell, name, arguments), piped)


def _is_meant_for_the_cmdlet(cmdlet: str, bound: binding.Bound, piped: Value | None) -> bool:
    flags = [argument.flag for argument in bound.arguments if argument.flag]
    if cmdlet == "Invoke-WebRequest":
        return any(len(flag) > len("Uri") or flag.lower() == "uri" for flag in flags) and bound.fits
    has_a_whole_name = any(flag.capitalize() in ("Recurse", "Force", "Path") for flag in flags)
    has_a_switch_of_cmd = cmdlet == "Remove-Item" and "/s" in bound.text("Path").lower().split()
    has_long_flags = any(word.startswith("--") for word in binding.as_words(bound.arguments))
    return (bound.fits and not has_long_flags) or has_a_whole_name or has_a_switch_of_cmd or piped is not None


def _cmdlet(shell: Scope, name: str, bound: binding.Bound, piped: Value | None) -> Value:
    describe = catalogue.function("windows." + signatures.CMDLETS[name].code)
    with shell.command(name, binding.as_words(bound.arguments)) as call:
        output: Value | None = describe(Run(shell, call, bound, piped))
    action = bound.text("ErrorAction") or values.text(shell.get("ErrorActionPreference"))
    if action.lower() == "stop" and shell.last.ok:
        shell.ended(Result(shell.last.ok, None))
    output = NULL if output is None else output
    if variable := bound.text("OutVariable"):
        shell.set(variable, output)
        shell.last = Result(shell.state, shell.state)
    return output


def script_file(
    shell: Scope, word: str, arguments: list[Argument], piped: Value | None, *, dotted: bool = False
) -> Value:
    path, name = shell.path(word, wildcards=False), shell.holes.show(word)
    with shell.command(paths.split(word)[1], binding.as_words(arguments)) as call:
        found = files.source_text(call, path)
    if found is None or shell.frame.via.count(name) >= walker.MOST_ENTRIES:
        return shell.holes.anything
    text, stored = found
    path = shell.call.path(path)
    frame = shell.frame._replace(via=(*shell.frame.via, name), stored=stored or shell.frame.stored)
    outer_exits, shell.exits = shell.exits, []
    with shell.inside(frame), shell.keeping("psscriptroot"), shell.keeping("pscommandpath"):
        shell.set("PSScriptRoot", paths.split(path)[0])
        shell.set("PSCommandPath", path)
        shell.set("MyInvocation", shell.table({"mycommand": shell.table({"path": path, "definition": path})}))
        output = shell.run_script(shell.parse(text), arguments, piped, dotted=dotted)
        # An `exit` ends only the script.
        shell.state = shell.joined(shell.result)
    shell.exits = outer_exits
    shell.last = Result(shell.state, shell.state)
    return output


def _words_for_a_program(shell: Scope, name: str, arguments: list[Argument]) -> list[str]:
    is_for_wsl = programs.plain_name(name) == "wsl"
    words = []
    for argument in arguments:
        if argument.value is not None and (script := shell.script_in(argument.value)):
            words.append(script.source)  # As in `pwsh { … }`
            continue
        for word in binding.as_words([argument]):
            if argument.is_bare and not is_for_wsl:
                word = globs.activate(re.sub(r"^~(?=[\\/]|$)", lambda _: shell.home, word))
            words.append(word)
    return words


def program(shell: Scope, name: str, words: list[str], piped: Value | None) -> Value:
    stdin = None if piped is None else values.lines(piped)
    plain_name = programs.plain_name(paths.split(name)[1])
    if plain_name == "cmd":
        words = _for_cmd(words)
    elif plain_name in _CMD_COMMANDS:
        return _through_cmd(shell, walker.command_line([plain_name, *words]), stdin)
    elif name.lower().endswith((".bat", ".cmd")):
        return program(shell, "cmd", ["/c", f'"{walker.command_line([name, *words])}"'], piped)
    elif _CMDLET.fullmatch(name) and catalogue.is_listed(plain_name) and shell.only_pretends:
        return NULL
    if name.startswith("~"):
        name = shell.path(name, wildcards=False)
    return values.of_output(shell.run_program([name, *words], stdin))


def _for_cmd(words: list[str]) -> list[str]:
    """PowerShell joins the words to one line, which cmd splits by rules of its own."""
    for position, word in enumerate(words):
        if _RUNS_A_LINE.fullmatch(word):
            return [*words[: position + 1], walker.as_cmd_takes_it(walker.command_line(words[position + 1 :]))]
    return words


def _through_cmd(shell: Scope, line: str, stdin: str | None) -> Value:
    from fence.programs.windows.cmd_walk import Cmd

    inner = Cmd(shell.walk, shell.state, shell.frame)
    output = inner.run(line, stdin)
    shell.ended(inner.last)
    return values.of_output(output)
