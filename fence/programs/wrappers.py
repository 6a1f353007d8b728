"""Programs that run another program."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from itertools import dropwhile, takewhile

from fence.programs import credentials, packages
from fence.programs.options import Arguments, Options, assignments, first_word, split_at
from fence.shell import files
from fence.shell.call import Call
from fence.shell.holes import as_written

# The flags that take a value
_VALUE_FLAGS = {
    "sudo": "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir",
    "sshpass": "-p -f -d -P",
    "doas": "-u -C",
    "pkexec": "--user",
    "exec": "-a",
    "nice": "-n --adjustment",
    "ionice": "-c -n -p --class --classdata",
    "timeout": "-s -k --signal --kill-after",
    "gtimeout": "-s -k --signal --kill-after",
    "time": "-f -o --format --output",
    "stdbuf": "-i -o -e",
    "caffeinate": "-t -w",
    "strace": "-e -o -p -s -u -E",
    "xvfb-run": "-s -n -e -f --server-args",
    "dotenv": "-e -f -v",
}
# A duration or a CPU mask comes before the command.
_HAS_OWN_OPERAND = ("timeout", "gtimeout", "taskset")
ENV = Options("-u -C -S -P --unset --chdir --split-string", in_front=True)
WATCH = Options("-n -q --interval", in_front=True)
SU = Options("-c -s -g -u -w -E -p --command --run --shell --timeout")
XARGS = Options(
    "-a -d -E -I -J -L -n -P -s -R -S --arg-file --delimiter --max-args --max-procs", attached="-i -l -e", in_front=True
)
PARALLEL = Options("-j -n -N -L -I -a -S --jobs --max-args --timeout --joblog --colsep --delay", in_front=True)
RUNNER = Options("-C -P -n -p --directory --name --prefix --project", in_front=True)
NPX = Options("-p -c -w --package --call --from --with --python --workspace", in_front=True)
TMUX = Options("-s -t -c -n -x -y -e -L -S -f", in_front=True)
RTK = Options(in_front=True)
FLOCK = Options("-w -E --timeout", in_front=True)
CONCURRENTLY = Options("-n -c -p -s --names --prefix-colors --prefix --success")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
# After these verbs of rtk comes a whole command. Any other verb is the program itself.
_RTK_WRAPPERS = ("proxy", "err", "test", "summary")
_XARGS_REPLACES = "-I -J -i --replace"
_MOST_ITEMS = 500
_LONGEST_QUOTED_INPUT = 100_000


def run_with_settings(
    call: Call, words: list[str], cwd: str | None = None, unset: Sequence[str] = (), host: str | None = None
) -> None:
    """Runs a command that may start with `NAME=value` words."""
    settings = list(takewhile(_ASSIGNMENT.match, words))
    env = {**dict.fromkeys(unset), **assignments(settings)}
    # Secrets in front are settings too, as in `env $(cat .env) program`.
    command = list(dropwhile(call.holes.secrets, words[len(settings) :]))
    call.run(command, cwd=cwd, env=env, host=host)


def plain(call: Call) -> None:
    args = Options(_VALUE_FLAGS.get(call.program, ""), in_front=True).parse(call.words)
    if call.program == "sudo":
        _sudo(call, args)
    elif call.program in _HAS_OWN_OPERAND or (call.program == "dotenv" and args.first == "run"):
        run_with_settings(call, _without_dashes(args.rest))
    else:
        run_with_settings(call, _without_dashes(args.operands))


def _sudo(call: Call, args: Arguments) -> None:
    if args.has("-l --list -v --validate -e"):
        return
    starts_a_shell = args.has("-s -i --shell --login")
    if starts_a_shell and not args.operands:
        command = ["sh"]
    elif starts_a_shell and len(args.operands) == 1:
        command = ["sh", "-c", args.first]
    else:
        command = _without_dashes(args.operands)
    run_with_settings(call, command, cwd=args.value("-D --chdir"))


def _without_dashes(words: list[str]) -> list[str]:
    if first_word(words) == "--":
        return words[1:]
    return words


def env(call: Call) -> None:
    words = call.words
    if first_word(words) == "-":
        words = words[1:]
    args = ENV.parse(words)
    command = [*(args.value("-S --split-string") or "").split(), *args.operands]
    if not all(_ASSIGNMENT.match(word) for word in command):
        run_with_settings(call, command, cwd=args.value("-C --chdir"), unset=args.values("-u --unset"))
    elif args.has("-i --ignore-environment"):
        call.print("")
    else:
        call.print(credentials.environment(call))


def rtk(call: Call) -> None:
    args = RTK.parse(call.words)
    verb, rest = args.first, args.rest
    if verb in _RTK_WRAPPERS and len(rest) == 1:
        call.shell(rest[0])
    elif verb in _RTK_WRAPPERS or not verb:
        call.run(rest)
    elif verb == "read":
        call.run(["cat", *rest])
    else:
        call.run(args.operands)


def watch(call: Call) -> None:
    args = WATCH.parse(call.words)
    if args.has("-x --exec"):
        call.run(args.operands)
    else:
        call.shell(" ".join(args.operands))


def su(call: Call) -> None:
    """Programs that take a command line after `-c`."""
    if call.program == "flock" and "-c" not in call.words:
        call.run(FLOCK.parse(call.words).rest)
        return
    args = SU.parse(call.words)
    if (text := args.value("-c --command --run")) is not None:
        call.shell(text)
    elif args.before_dashes is not None:
        call.run(args.operands[args.before_dashes :])
    elif call.program == "su":
        call.run(["sh"])


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _quoted_words(text: str) -> list[str]:
    has_quoting = re.search(r"['\"\\]", text)
    if has_quoting and len(text) < _LONGEST_QUOTED_INPUT:
        with suppress(ValueError):
            return shlex.split(text)
    return text.split()


def xargs(call: Call) -> None:
    args = XARGS.parse(call.words)
    items = _xargs_items(call, args)
    command = args.operands or ["echo"]
    if args.has(_XARGS_REPLACES):
        marker = as_written(args.value(_XARGS_REPLACES) or "{}")
        for item in items:
            call.run([word.replace(marker, item) for word in command], stdin="")
            if call.walk.is_exhausted(call.frame):
                break
    elif args.value("-n -L --max-args") == "1" and len(items) <= _MOST_ITEMS:
        for item in items:
            call.run([*command, item], stdin="")
    else:
        call.run([*command, *items], stdin="")
    call.finish(None)


def _xargs_items(call: Call, args: Arguments) -> list[str]:
    source = args.value("-a --arg-file")
    text = files.read(call, source) if source else call.input()
    if text is None:
        return [call.holes.anything]
    if args.has(_XARGS_REPLACES) or args.has("-0 --null -d"):
        return _lines(text)
    return _quoted_words(text)


def parallel(call: Call) -> None:
    args = PARALLEL.parse(call.words)
    command, items = split_at(args.operands, ":::")
    if ":::" not in args.operands:
        items = _lines(call.input() or "")
    if args.has("--dry-run"):
        return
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


def runner(call: Call) -> None:
    """`poetry run …` and the like."""
    front = RUNNER.parse(call.words)
    if front.first in ("run", "exec"):
        args = RUNNER.parse(front.rest)
        if call.program == "direnv":
            call.run(args.rest)  # A folder comes first.
        else:
            call.run(args.operands)
    elif front.first in ("add", "install"):
        packages.check_sources(call, front.rest)


def npx(call: Call) -> None:
    args = NPX.parse(call.words)
    packages.check_sources(call, [*args.values("-p --package --from"), args.first])
    if text := args.value("-c --call"):
        call.shell(text)
    elif args.operands:
        without_version = re.sub(r"(?<=.)@[^/]*$", "", args.first)
        call.run([without_version, *args.rest])


def tmux(call: Call) -> None:
    front = TMUX.parse(call.words)
    verb, args = front.first, TMUX.parse(front.rest)
    if verb in ("new", "new-session", "new-window", "neww", "split-window", "run-shell") and args.operands:
        # One word is a command line. Several are a program and its arguments.
        text = args.first if len(args.operands) == 1 else shlex.join(args.operands)
        call.shell(text, cwd=args.value("-c"), via="tmux")
    elif verb in ("send", "send-keys") and args.last in ("Enter", "C-m"):
        call.shell(" ".join(args.operands[:-1]), via="tmux send-keys")


def after_marker(call: Call) -> None:
    """Programs whose own words end at `--`, or for nix at `-c`."""
    markers = ("-c", "--command") if call.program == "nix" else ("--",)
    if any(marker in call.words for marker in markers):
        _, command = split_at(call.words, *markers)
        call.run(command)


def concurrently(call: Call) -> None:
    for text in CONCURRENTLY.parse(call.words).operands:
        call.shell(re.sub(r"^(npm|pnpm|yarn|bun):", r"\1 run ", text))
