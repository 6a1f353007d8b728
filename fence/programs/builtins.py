"""The shell's own commands that change its state or its flow."""

import re
from itertools import zip_longest

from fence.programs import credentials, printing
from fence.programs.words import as_number
from fence.shell import targets
from fence.shell.arguments import Arguments, first_word
from fence.shell.call import Call
from fence.shell.holes import Hole, is_literal
from fence.shell.state import Result
from fence.shell.zsh.options import ZSH, changed
from fence.stakes.disk import Shape

_SET_LETTERS = {"errexit": "e", "allexport": "a"}
_MOST_PUSHED = 64
_BLANKS = " \t"


def cd(call: Call) -> None:
    _enter(call, _folder_to_enter(call))


def _enter(call: Call, word: str) -> None:
    shape = call.shape(word or ".")
    before = call.state
    destination = targets.absolute(word, before.cwd)
    # `cd` takes `..` off the path as written, before it follows any symlink.
    if destination.startswith("/") and is_literal(destination):
        destination = call.walk.lexical(destination)
    call.assign("OLDPWD", before.cwd)
    call.state = call.state._replace(cwd=destination)
    entry = call.disk.overlay(call.path(word))
    is_there = shape is Shape.FOLDER and not (entry and entry.maybe)
    # A folder that cannot be seen is taken to exist; otherwise each such `cd` would be a hazard.
    if is_there or shape is None:
        call.finish(True)
    else:
        call.finish(None)
    call.if_failed = before


def _folder_to_enter(call: Call) -> str:
    args = call.args
    word = args.first
    if not args.operands:
        word = call.variable("HOME") or call.machine.home
    if len(args.operands) == 2 and ZSH in call.state.options:
        return call.state.cwd.replace(word, args.second, 1)
    if word == "-":
        return call.variable("OLDPWD") or call.holes.anything
    return word


def pushd(call: Call) -> None:
    stack = call.state.folder_stack
    last_pushed = stack[-1] if stack else "."
    stack = (*stack, call.state.cwd)
    _enter(call, _folder_to_enter(call) if call.words else last_pushed)
    call.state = call.state._replace(folder_stack=stack[-_MOST_PUSHED:])


def popd(call: Call) -> None:
    stack = call.state.folder_stack
    if stack:
        call.state = call.state._replace(cwd=stack[-1], folder_stack=stack[:-1])
    call.finish(bool(stack))


def declare(call: Call) -> None:
    args = call.args
    exports = (call.program == "export" and not args.has("-n")) or args.has("-x")
    is_in_function = bool(call.frame.calling)
    is_local = is_in_function and call.program in ("local", "declare", "typeset") and not args.has("-g")
    call.finish()
    if args.has("-f -F"):
        return
    if not args.operands and call.program != "local":
        call.print(credentials.environment(call))
    for word in args.operands:
        if ZSH in call.state.options and _declares_an_array(call, word, is_local=is_local):
            continue
        name, has_value, value = word.partition("=")
        if not name.isidentifier():
            credentials.load_settings(call, word, export=exports)
            continue
        if is_local:
            _shadow(call, name)
        if has_value:
            call.assign(name, value, export=exports)
        elif args.has("-p"):
            call.print(f"{name}={call.variable(name) or ''}\n")
        elif exports and (current := call.variable(name)) is not None:
            call.assign(name, current, export=True)
        elif is_local:
            call.assign(name, "")


def _declares_an_array(call: Call, word: str, *, is_local: bool) -> bool:
    """In zsh. A blank after the name says that the items have been assigned already."""
    name = word.removesuffix(call.holes.blank)
    if not name.isidentifier() or (name == word and not call.args.has("-a -A")):
        return False
    if call.args.has("-A"):
        call.state = call.state._replace(maps=call.state.maps | {name})
    if name == word and is_local:
        _shadow(call, name)
    if name == word and (is_local or call.variable(name) is None):
        call.assign(name, ())
    return True


def _shadow(call: Call, name: str) -> None:
    """Keeps the variable's outer value, which comes back when the function returns."""
    outer = call.state.variables.get(name)
    call.state = call.state._replace(shadowed=(*call.state.shadowed, (name, outer)))


def unset(call: Call) -> None:
    args = call.args
    for name in args.operands:
        if args.has("-f"):
            call.state = call.state._replace(functions=call.state.functions.set(name, None))
        else:
            call.assign(name, None)
    call.finish()


def set_(call: Call) -> None:
    """It reads its words itself, because a flag may also start with `+`."""
    call.finish()
    if not call.words:
        call.print(credentials.environment(call))
    options = set(call.state.options)
    remaining = iter(call.words)
    for word in remaining:
        if word == "--":
            call.state = call.state._replace(arguments=tuple(remaining))
            break
        if not word.startswith(("-", "+")):
            call.state = call.state._replace(arguments=(word, *remaining))
            break
        if word == "-A" and ZSH in options:
            name = next(remaining, "")
            call.assign(name, tuple(remaining))
            break
        letters = set(word[1:])
        if "o" in word:
            long_name = next(remaining, "")
            if ZSH in options:
                options = set(changed(frozenset(options), [long_name], on=word.startswith("-")))
            letters.add(_SET_LETTERS.get(long_name, ""))
        if word.startswith("-"):
            options |= letters
        else:
            options -= letters
    call.state = call.state._replace(options=frozenset(options))


def shopt(call: Call) -> None:
    """Of its options, only `dotglob` changes which files a command reaches."""
    call.finish()
    if "dotglob" not in call.args.operands:
        return
    if call.args.has("-s"):
        call.state = call.state._replace(options=call.state.options | {"globdots"})
    elif call.args.has("-u"):
        call.state = call.state._replace(options=call.state.options - {"globdots"})


def shift(call: Call) -> None:
    word = call.words[0] if call.words else "1"
    count = as_number(word, most_digits=9)
    if ZSH in call.state.options and call.words and (array := call.state.variables.get(call.words[-1])):
        if isinstance(array.value, tuple) and all(map(is_literal, array.value)):
            call.assign(call.words[-1], array.value[1 if count is None else count :])
        call.finish(None)
        return
    arguments = call.state.arguments
    if arguments and count is not None:
        arguments = arguments[count:]
    call.state = call.state._replace(arguments=arguments)
    call.finish(None)


def read(call: Call) -> None:
    args = call.args
    names = args.values("-a") or args.operands or ["REPLY"]
    fills_an_array = args.has("-a")
    if ZSH in call.state.options:
        names = [name.partition("?")[0] for name in names]  # A prompt may follow.
        fills_an_array = args.has("-A")
    line = _next_line(call, args, names[0])
    if line is None:
        call.finish(False)
    elif is_literal(line):
        call.finish(True)
    else:
        call.finish(None)
    for name, field in zip_longest(names, _fields(call, line or "", names), fillvalue=""):
        if fills_an_array and ZSH in call.state.options:
            separators = call.variable("IFS") or _BLANKS
            call.assign(name, tuple(re.split(f"[{re.escape(separators)}]+", field)))
        elif fills_an_array:
            call.assign(name, tuple(field.split()))
        else:
            call.assign(name, field)


def _next_line(call: Call, args: Arguments, name: str) -> str | None:
    """None at the end of the input."""
    if call.frame.stdin and not args.has("-u"):
        return call.frame.stdin.line()
    return call.holes.add(Hole(f"${name}"))


def _fields(call: Call, line: str, names: list[str]) -> list[str]:
    """Splits the line into at most one field for each name."""
    separators = call.variable("IFS")
    if separators is None:
        separators = _BLANKS
    if len(names) > 1 and not is_literal(line):
        # The first field of a setting is its name; the rest may be its secret.
        first = call.holes.blend(f"${names[0]}", "" if separators == "=" else line)
        others = [call.holes.blend(f"${name}", line) for name in names[1:]]
        return [first, *others]
    if not separators:
        return [line]
    line = line.strip(_BLANKS)
    if len(names) == 1:
        return [line]
    return re.split(f"[{re.escape(separators)}]+", line, maxsplit=len(names) - 1)


def mapfile(call: Call) -> None:
    lines = (call.input() or call.holes.anything).splitlines()
    call.assign(call.args.first or "MAPFILE", tuple(lines))
    call.finish()


def leave(call: Call) -> None:
    """`exit` and `return`."""
    status = first_word(call.words)
    if status == "0":
        result = Result(ok=call.state, failed=None)
    elif status.isdecimal():
        result = Result(ok=None, failed=call.state)
    else:
        result = Result(ok=call.state, failed=call.state)
    if call.program == "exit":
        call.frame.jumps.exits.append(result)
    else:
        call.frame.jumps.returns.append(result)
    call.finish()
    call.returns = False


def leave_round(call: Call) -> None:
    """`break` and `continue`."""
    if call.program == "break":
        call.frame.jumps.breaks.append(call.state)
    else:
        call.frame.jumps.continues.append(call.state)
    call.finish()
    call.returns = False


def succeed(call: Call) -> None:
    call.finish()


def fail(call: Call) -> None:
    call.finish(False)


def trap(call: Call) -> None:
    args = call.args
    handler, signals = args.first, args.rest
    if signals and handler not in ("", "-") and handler not in call.state.traps:
        call.state = call.state._replace(traps=(*call.state.traps, handler))
    call.finish()


def command(call: Call) -> None:
    args = call.args
    if args.has("-v -V"):
        printing.which(call)
    else:
        inner = call.frame._replace(depth=call.frame.depth + 1)
        call.adopt(call.walk.invoke(args.operands, call.state, inner, functions=False))
