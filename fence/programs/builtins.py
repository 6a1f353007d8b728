"""The shell's own commands that change its state or its flow."""

import re

from fence.programs import credentials, printing
from fence.programs.options import PLAIN, Options
from fence.shell import targets
from fence.shell.call import Call
from fence.shell.holes import Hole, is_literal
from fence.shell.state import Result
from fence.stakes.disk import Shape

READ = Options("-a -d -n -N -p -t -u -i")
MAPFILE = Options("-d -n -O -s -u -C -c")
IN_FRONT = Options(in_front=True)
_SET_NAMES = {"errexit": "e", "allexport": "a"}


def cd(call: Call) -> None:
    operands = PLAIN.parse(call.words).operands
    word = operands[0] if operands else call.variable("HOME") or call.machine.home
    if word == "-":
        word = call.variable("OLDPWD") or call.holes.anything
    shape, before = call.shape(word or "."), call.state
    destination = targets.absolute(word, before.cwd)
    # `cd` takes `..` off the path as written, before it follows any symlink.
    if destination.startswith("/") and is_literal(destination):
        destination = call.walk.lexical(destination)
    call.assign("OLDPWD", before.cwd)
    call.state = call.state._replace(cwd=destination)
    entry = call.disk.overlay(call.path(word))
    is_there = shape is Shape.FOLDER and not (entry and entry.maybe)
    # A folder that cannot be seen is taken to exist; otherwise each such `cd` would be a hazard.
    call.finish(True if is_there or shape is None else None)
    call.if_failed = before


def pushd(call: Call) -> None:
    stack = (*call.state.folder_stack, call.state.cwd)
    call.words = call.words or list(stack[-2:-1]) or ["."]
    cd(call)
    call.state = call.state._replace(folder_stack=stack[-64:])


def popd(call: Call) -> None:
    stack = call.state.folder_stack
    if stack:
        call.state = call.state._replace(cwd=stack[-1], folder_stack=stack[:-1])
    call.finish(bool(stack))


def declare(call: Call) -> None:
    args = PLAIN.parse(call.words)
    exports = (call.program == "export" and not args.has("-n")) or args.has("-x")
    is_local = call.program in ("local", "declare", "typeset") and call.frame.calling and not args.has("-g")
    call.finish()
    if args.has("-f -F"):
        return
    if not args.operands and call.program != "local":
        call.print(credentials.environment(call))
    for word in args.operands:
        name, has_value, value = word.partition("=")
        if not name.isidentifier():
            credentials.load_settings(call, word, export=exports)
            continue
        if is_local:
            call.state = call.state._replace(shadowed=(*call.state.shadowed, (name, call.state.variables.get(name))))
        if has_value:
            call.assign(name, value, export=exports)
        elif args.has("-p"):
            call.print(f"{name}={call.variable(name) or ''}\n")
        elif exports and (current := call.variable(name)) is not None:
            call.assign(name, current, export=True)
        elif is_local:
            call.assign(name, "")


def unset(call: Call) -> None:
    args = PLAIN.parse(call.words)
    for name in args.operands:
        if args.has("-f"):
            call.state = call.state._replace(functions=call.state.functions.set(name, None))
        else:
            call.assign(name, None)
    call.finish()


def set_(call: Call) -> None:
    call.finish()
    if not call.words:
        call.print(credentials.environment(call))
    options, words = set(call.state.options), iter(call.words)
    for word in words:
        if word == "--" or not word.startswith(("-", "+")):
            call.state = call.state._replace(arguments=(*([] if word == "--" else [word]), *words))
            break
        letters = set(word[1:]) | ({_SET_NAMES.get(next(words, ""), "")} if "o" in word else set())
        options = options | letters if word[0] == "-" else options - letters
    call.state = call.state._replace(options=frozenset(options))


def shift(call: Call) -> None:
    count = call.words[0] if call.words else "1"
    arguments = call.state.arguments
    is_known = arguments is not None and count.isdecimal()
    call.state = call.state._replace(arguments=arguments[int(count[:9]) :] if arguments and is_known else arguments)
    call.finish(None)


def read(call: Call) -> None:
    args, stdin = READ.parse(call.words), call.frame.stdin
    names = args.values("-a") or args.operands or ["REPLY"]
    line = stdin.line() if stdin and not args.has("-u") else call.holes.add(Hole(f"${names[0]}"))
    call.finish(None if line and not is_literal(line) else line is not None)
    separators = call.variable("IFS")
    separators = " \t" if separators is None else separators
    if line and len(names) > 1 and not is_literal(line):
        # The first field of a setting is its name; the rest may be its secret.
        first = "" if separators == "=" else line
        fields = [call.holes.blend(f"${name}", line if index else first) for index, name in enumerate(names)]
    elif separators and len(names) > 1:
        fields = re.split(f"[{re.escape(separators)}]+", (line or "").strip(" \t"), maxsplit=len(names) - 1)
    else:
        fields = [(line or "").strip(" \t" if separators else "")]
    for index, name in enumerate(names):
        value = "".join(fields[index : index + 1])
        call.assign(name, tuple(value.split()) if args.has("-a") else value)


def mapfile(call: Call) -> None:
    lines = (call.input() or call.holes.anything).splitlines()
    call.assign(MAPFILE.parse(call.words).first or "MAPFILE", tuple(lines))
    call.finish()


def leave(call: Call) -> None:
    status, state = "".join(call.words[:1]), call.state
    result = Result(None if status.isdecimal() and status != "0" else state, None if status == "0" else state)
    (call.frame.jumps.exits if call.program == "exit" else call.frame.jumps.returns).append(result)
    call.finish()
    call.returns = False


def leave_round(call: Call) -> None:
    (call.frame.jumps.breaks if call.program == "break" else call.frame.jumps.continues).append(call.state)
    call.finish()
    call.returns = False


def succeed(call: Call) -> None:
    call.finish()


def fail(call: Call) -> None:
    call.finish(False)


def trap(call: Call) -> None:
    operands = IN_FRONT.parse(call.words).operands
    if len(operands) > 1 and operands[0] not in ("", "-", *call.state.traps):
        call.state = call.state._replace(traps=(*call.state.traps, operands[0]))
    call.finish()


def command(call: Call) -> None:
    args = IN_FRONT.parse(call.words)
    if args.has("-v -V"):
        printing.which(call)
    else:
        inner = call.frame._replace(depth=call.frame.depth + 1)
        call.adopt(call.walk.invoke(args.operands, call.state, inner, functions=False))
