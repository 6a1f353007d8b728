"""The cmdlets for pipelines, code, processes and the network."""

from fence import programs
from fence.programs import network, processes
from fence.programs.windows import dotnet, members, signatures, trials, values, walker
from fence.programs.windows.binding import Argument
from fence.programs.windows.running import Run
from fence.programs.windows.scope import Scope
from fence.programs.windows.values import NULL, Value
from fence.shell import files
from fence.shell.holes import Hole, is_literal
from fence.shell.state import Frame, Result, State
from fence.shell.syntax import cmd
from fence.shell.syntax.powershell_tree import Array, Literal, Member, Node, Operation, Script, Unary, Variable

_EVERY_PROCESS = "*"
_ONLY_NAMES = frozenset({"name", "key", "filename", "linenumber", "path", "count"})


# Pipelines


def output(run: Run) -> Value:
    return values.collected([run.inputs, tuple(run.bound.left_over)])


def show(run: Run) -> None:
    run.call.show(" ".join([*run.bound.items("Message"), *run.bound.left_over, *run.inputs]))


def discard(_run: Run) -> None:
    return None


def plain(run: Run) -> Value:
    return run.shell.number(f"({run.call.program})")


def pass_on(run: Run) -> Value:
    return values.collected(run.inputs)


def convert(run: Run) -> Value:
    return run.shell.unknown(f"({run.call.program} …)", "".join(run.inputs) + run.bound.text("StringData"))


def select(run: Run) -> Value:
    shell, bound = run.shell, run.bound
    found: Value = run.inputs
    if bound.has("First", "Last", "Skip", "SkipLast", "Index"):
        first = values.integer(bound.text("First"))
        is_certain = first is not None and not bound.has("Skip") and is_literal("".join(run.inputs))
        found = run.inputs[:first] if is_certain else tuple(members.some_of(shell, item) for item in run.inputs)
    if name := bound.text("ExpandProperty"):
        return members.of(shell, found, name.lower())
    properties = {name.lower() for name in bound.items("Property")}
    if properties and properties <= _ONLY_NAMES and shell.holes.secrets(values.text(found)):
        return shell.holes.anything
    return values.collected([found])


def where(run: Run) -> Value:
    condition = _condition(run)
    if condition is None:
        return values.collected(members.some_of(run.shell, item) for item in run.inputs)
    # A condition may have effects of its own.
    with run.in_the_shell() as shell:
        shell.for_each("_", run.inputs, condition, is_a_block=True)
    return values.collected(trials.narrowed(shell, "_", item, condition) for item in run.inputs)


def _condition(run: Run) -> Node | None:
    """A block, or the short form `Name -like '*.tmp'`."""
    given = [argument.value for argument in run.bound.arguments if argument.value is not None]
    flags = [argument.flag.lower() for argument in run.bound.arguments if argument.flag]
    operators = [f"-{flag}" for flag in flags if flag not in ("property", "value", "filterscript")]
    if not given:
        return None
    if script := run.shell.script_in(given[0]):
        return script.body
    subject = Member(Variable("_"), Literal(values.text(given[0])), None)
    if not operators:
        return subject
    if len(given) == 1:
        return Unary(operators[0], subject)
    wanted = Literal(given[1]) if isinstance(given[1], str) else Array([Literal(item) for item in given[1]])
    return Operation(subject, [(operators[0], wanted)])


def for_each(run: Run) -> Value:
    bound = run.bound
    given = [*bound.items("Process", "Parallel", "MemberName"), *bound.left_over]
    outputs = []
    with run.in_the_shell() as shell:
        blocks = [script for item in given if (script := shell.script_in(item))]
        if given and not blocks:
            outputs.append(_member_of_each(run, given[0].lower(), given[1:]))
        if first := shell.script_in(bound.items("Begin")):
            outputs.append(shell.value(first.body))
        for script in blocks:
            outputs += [_for_one(shell, script, item) for item in _rounds(shell, run.inputs)]
        if last := shell.script_in(bound.items("End")):
            outputs.append(shell.value(last.body))
    return values.collected(outputs)


def _member_of_each(run: Run, name: str, arguments: list[str]) -> Value:
    """As in `ForEach-Object FullName`."""
    if arguments or name in ("delete", "kill", "trim", "tostring"):
        return members.call(run.shell, run.inputs, name, list(arguments))
    return members.of(run.shell, run.inputs, name)


def _rounds(shell: Scope, inputs: tuple[str, ...]) -> list[Value]:
    """Each secret by itself, and all the rest together."""
    secret = [item for item in inputs if shell.holes.secrets(item)]
    return [*secret, tuple(item for item in inputs if item not in secret)]


def _for_one(shell: Scope, script: Script, items: Value) -> Value:
    printed = shell.for_each("_", items, script.body, is_a_block=True)
    if isinstance(items, str) and shell.holes.secrets(values.text(printed), legible=True):
        return trials.mapped_secrets(shell, items, script.body)
    return printed


# Variables and code


def set_variable(run: Run) -> None:
    with run.in_the_shell() as shell:
        shell.set(run.bound.text("Name"), run.bound.named.get("Value", values.collected(run.inputs)))


def set_alias(run: Run) -> None:
    run.shell.aliases[run.bound.text("Name").lower()] = run.bound.text("Value")


def look_up(run: Run) -> Value:
    """A cmdlet is certain to be found, and can then be called."""
    return signatures.cmdlet_called(run.bound.text("Name")) or run.shell.unknown("(Get-Command …)")


def new_object(run: Run) -> Value:
    type_name = dotnet.type_called(run.bound.text("TypeName", "ComObject"))
    return dotnet.construct(run.shell, type_name, list(run.bound.items("ArgumentList")))


def evaluate(run: Run) -> Value:
    with run.in_the_shell() as shell:
        return shell.run_script(shell.parse("\n".join(run.bound.items("Command") or run.inputs)), dotted=True)


def run_block(run: Run) -> Value:
    shell, bound = run.shell, run.bound
    given = [*bound.items("ScriptBlock", "Expression"), *bound.left_over]
    arguments = [Argument(item) for item in bound.items("ArgumentList")]
    # The first of two words without a flag is the computer.
    host = bound.text("ComputerName", "HostName", "Session") or (given[0] if len(given) > 1 else "")
    name = given[-1] if given else bound.text("FilePath")
    if not host or host.lower() in ("localhost", "."):
        with run.in_the_shell():
            return shell.invoke(name, arguments, run.piped)
    outputs = []

    def on_the_other_machine(state: State, frame: Frame) -> Result:
        remote = type(shell)(shell.walk, state, frame, is_on_windows=True)
        remote.objects = shell.objects
        for key, variable in shell.state.variables.items():
            if key.startswith("$") and variable.value is not None:
                remote.set(key[1:], variable.value)  # For `$using:name`
        outputs.append(remote.invoke(name, arguments, run.piped))
        return remote.result

    run.call.start(on_the_other_machine, host=host)
    return values.collected(outputs)


# Processes


def start(run: Run) -> Value:
    """The arguments are joined with spaces, and nothing is quoted."""
    bound = run.bound
    name, line = bound.text("FilePath"), " ".join([*bound.items("ArgumentList"), *bound.left_over])
    if run.only_pretends or not name or "://" in name:
        return NULL
    words = cmd.arguments(line)
    if programs.plain_name(name) == "cmd" and line.lower().startswith(("/c ", "/k ")):
        name, words = "cmd", ["/c", walker.as_cmd_takes_it(line[len("/c ") :].strip())]
    with run.in_the_shell() as shell:
        cwd = shell.state.cwd
        if folder := bound.text("WorkingDirectory"):
            shell.state = shell.state._replace(cwd=shell.path(folder, wildcards=False))
        printed = shell.run_program([name, *words], None)
        shell.state = shell.state._replace(cwd=cwd)
        if file := bound.text("RedirectStandardOutput"):
            shell.redirect(shell.path(file, wildcards=False), printed, appends=False)
    return shell.number("a process")


def processes_named(run: Run) -> Value:
    names = () if run.bound.has("Id") else run.bound.items("Name") or (_EVERY_PROCESS,)
    broad = next(filter(None, (processes.broad_name(name.rstrip("*") or name) for name in names)), None)
    return run.shell.holes.add(Hole("(Get-Process …)", processes=broad))


def stop(run: Run) -> None:
    if run.only_pretends:
        return
    if names := run.bound.items("Name"):
        programs.act_as(run.call, "killall", [name.rstrip("*") or name for name in names])
    found = [item for item in (*run.bound.items("Id"), *run.inputs) if not is_literal(item)]
    programs.act_as(run.call, "kill", found)


# The network and databases


def request(run: Run) -> Value:
    shell, call, bound = run.shell, run.call, run.bound
    body = bound.text("Body") + "".join(run.inputs)
    attached = [*bound.items("InFile")]
    for value in (shell.table_in(bound.items("Form")) or {}).values():
        body += values.text(value)
        attached += [item for item in values.items(value) if item.startswith("/") and shell.exists(item)]
    body += "".join(files.read(call, shell.path(word, wildcards=False)) for word in attached)
    credentials = bound.text("Headers", "Token", "Credential", "UserAgent")
    method = bound.text("Method", "CustomMethod").upper()
    response = network.request(call, list(bound.items("Uri")), body, credentials, method)
    if bound.has("OutFile"):
        files.write(call, shell.path(bound.text("OutFile"), wildcards=False), response)
        return NULL
    return values.of_output(response)


def transfer(run: Run) -> None:
    source, destination = run.bound.text("Source"), run.bound.text("Destination")
    if "://" in destination:
        network.request(run.call, [destination], files.read(run.call, run.shell.path(source)))
    elif "://" in source:
        files.write(run.call, run.shell.path(destination), network.request(run.call, [source], ""))


def mail(run: Run) -> None:
    attached = [files.read(run.call, run.shell.path(word)) for word in (*run.bound.items("Attachments"), *run.inputs)]
    run.call.send(run.bound.text("Body") + "".join(attached), run.bound.text("SmtpServer") or "a mail server")


def sql(run: Run) -> Value:
    bound = run.bound
    given = {"-S": bound.text("ServerInstance"), "-d": bound.text("Database"), "-Q": bound.text("Query")}
    given["-i"] = run.shell.path(bound.text("InputFile"), wildcards=False)
    programs.act_as(run.call, "sqlcmd", [word for flag, value in given.items() if value for word in (flag, value)])
    return run.shell.holes.anything
