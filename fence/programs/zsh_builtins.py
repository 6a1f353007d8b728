"""The commands that only zsh has."""

from collections.abc import Callable
from functools import wraps

from fence.programs import printing, unknown_programs
from fence.shell.call import Call
from fence.shell.syntax.words import unescape
from fence.shell.zsh import options
from fence.shell.zsh.options import ZSH

_Describe = Callable[[Call], None]


def _only_in_zsh(describe: _Describe) -> _Describe:
    @wraps(describe)
    def in_any_shell(call: Call) -> None:
        if ZSH in call.state.options:
            describe(call)
        else:
            unknown_programs.describe(call)

    return in_any_shell


def print_(call: Call) -> None:
    if ZSH not in call.state.options:
        return  # Whatever it is there, it does not run its words.
    args = call.args
    words = args.operands[1:] if args.first == "-" else args.operands
    if template := args.value("-f"):
        text = printing.formatted(call, template, words)
    else:
        if not args.has("-r -R"):
            words = [unescape(word) for word in words]
        text = ("\n" if args.has("-l -N") else " ").join(words)
        if not args.has("-n -v"):
            text += "\n"
    if variable := args.value("-v"):
        call.assign(variable, text)
    elif args.value("-u") == "2":
        call.show(text)
    else:
        call.print(text)
    call.finish()


@_only_in_zsh
def setopt(call: Call) -> None:
    chosen = options.changed(call.state.options, call.args.operands, on=call.program == "setopt")
    call.state = call.state._replace(options=chosen)
    call.finish()


@_only_in_zsh
def emulate(call: Call) -> None:
    args = call.args
    before = call.state.options
    names = [*args.values("-o"), *["localoptions"] * args.has("-L")]
    if args.first in ("sh", "ksh", "bash"):
        names += ["shwordsplit", "ksharrays", "globsubst", "nonomatch"]
    chosen = options.changed(options.at_their_defaults(before), names, on=True)
    call.finish()
    if not args.operands:
        return
    call.state = call.state._replace(options=chosen)
    if (text := args.value("-c")) is not None:
        inner = call.frame._replace(depth=call.frame.depth + 1)
        result = call.walk.invoke(["eval", text], call.state, inner, functions=False)
        call.adopt(result.map(lambda after: after._replace(options=before)))


@_only_in_zsh
def zargs(call: Call) -> None:
    """`zargs options -- files -- command`."""
    words = call.words
    if "--" in words[:-1] and words.count("--") > 1:
        words = words[words.index("--") + 1 :]
    if "--" in words:
        end = words.index("--")
        call.run([*words[end + 1 :], *words[:end]])


@_only_in_zsh
def file_builtin(call: Call) -> None:
    """`zf_rm` and its like, from the module `zsh/files`."""
    call.run([call.program.removeprefix("zf_"), *call.words])
