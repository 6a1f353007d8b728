"""Programs that run another program, where a row of their record cannot say how."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from itertools import dropwhile, takewhile

from fence.programs import credentials
from fence.programs.verbs import Fit
from fence.programs.words import assignments, split_at
from fence.shell import files
from fence.shell.arguments import Arguments
from fence.shell.call import Call
from fence.shell.holes import as_written

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_XARGS_REPLACES = "-I -J --replace"
_MOST_ITEMS = 500
_LONGEST_QUOTED_INPUT = 100_000
# The ways to write the Enter key for screen
_ENTER = re.compile(r"\\[nr]|\\015|\^M|\r")


def run_with_settings(
    call: Call, words: list[str], cwd: str | None = None, unset: Sequence[str] = (), host: str | None = None
) -> None:
    """Runs a command that may start with `NAME=value` words."""
    settings = list(takewhile(_ASSIGNMENT.match, words))
    env = {**dict.fromkeys(unset), **assignments(settings)}
    # Secrets in front are settings too, as in `env $(cat .env) program`.
    command = list(dropwhile(call.holes.secrets, words[len(settings) :]))
    call.run(command, cwd=cwd, env=env, host=host)


def line_or_command(fit: Fit) -> None:
    """One word is a line of shell. Several are a program and its arguments."""
    folder = "".join(fit.select(fit.row.get("folder"))[-1:]) or None
    if len(fit.rest) == 1:
        fit.call.shell(fit.rest[0], cwd=folder)
    else:
        run_with_settings(fit.call, fit.rest, cwd=folder)


def env(call: Call) -> None:
    args = call.args
    if args.first == "-":
        args = args.options.parse(["-i", *args.rest])
    command = [*(args.value("--split-string") or "").split(), *args.operands]
    if not all(_ASSIGNMENT.match(word) for word in command):
        run_with_settings(call, command, cwd=args.value("--chdir"), unset=args.values("--unset"))
    elif args.has("--ignore-environment"):
        call.print("")
    else:
        call.print(credentials.environment(call))


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _quoted_words(text: str) -> list[str]:
    has_quoting = re.search(r"['\"\\]", text)
    if has_quoting and len(text) < _LONGEST_QUOTED_INPUT:
        with suppress(ValueError):
            return shlex.split(text)
    return text.split()


def xargs(call: Call) -> None:
    args = call.args
    items = _xargs_items(call, args)
    command = args.operands or ["echo"]
    if args.has(_XARGS_REPLACES):
        marker = as_written(args.value(_XARGS_REPLACES) or "{}")
        for item in items:
            call.run([word.replace(marker, item) for word in command], stdin="")
            if call.walk.is_exhausted(call.frame):
                break
    elif args.value("--max-args -L") == "1" and len(items) <= _MOST_ITEMS:
        for item in items:
            call.run([*command, item], stdin="")
    else:
        call.run([*command, *items], stdin="")
    call.finish(None)


def _xargs_items(call: Call, args: Arguments) -> list[str]:
    source = args.value("--arg-file")
    text = files.read(call, source) if source else call.input()
    if text is None:
        return [call.holes.anything]
    if args.has(_XARGS_REPLACES) or args.has("--null --delimiter"):
        return _lines(text)
    return _quoted_words(text)


def parallel(call: Call) -> None:
    args = call.args
    command, items = split_at(args.operands, ":::")
    if ":::" not in args.operands:
        items = _lines(call.input() or "")
    template = " ".join(command)
    marker = args.value("-I") or "{}"
    for item in items:
        call.shell(_parallel_job(template, marker, item))
        if call.walk.is_exhausted(call.frame):
            break


def _parallel_job(template: str, marker: str, item: str) -> str:
    if not template:
        return item  # Each item is a command itself.
    if marker in template:
        return template.replace(marker, shlex.quote(item))
    return f"{template} {shlex.quote(item)}"


def tmux(call: Call) -> None:
    verb, args = call.args.last, call.args.sub
    if args is None or not args.operands:
        return
    if verb not in ("send", "send-keys"):
        # One word is a command line. Several are a program and its arguments.
        text = args.first if len(args.operands) == 1 else shlex.join(args.operands)
        call.shell(text, cwd=args.value("-c"), via="tmux")
    elif args.last in ("Enter", "C-m"):
        call.shell(" ".join(args.operands[:-1]), via="tmux send-keys")


def screen_stuff(fit: Fit) -> None:
    """Only the lines that are ended get run."""
    entered, _, _pending = _ENTER.sub("\n", " ".join(fit.rest)).rpartition("\n")
    fit.call.shell(entered, via="screen -X stuff")


def nix(call: Call) -> None:
    args = call.args
    if args.first == "run":
        # As in `nixpkgs#git`, a package is usually named after its program.
        _, has_name, program = args.second.rpartition("#")
        if has_name:
            call.run([program, *args.operands[2:]])
    elif args.has("-c --command"):
        _, command = split_at(call.words, "-c", "--command")
        call.run(command)


def concurrently(call: Call) -> None:
    for text in [*call.args.operands, *call.args.values("--teardown")]:
        call.shell(re.sub(r"^(npm|pnpm|yarn|bun):", r"\1 run ", text))


def hyperfine(call: Call) -> None:
    args = call.args
    for text in [*args.values("--setup --prepare"), *args.operands, *args.values("--conclude --cleanup")]:
        call.shell(text)
