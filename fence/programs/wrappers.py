"""Programs that run another program."""

import re
import shlex

from fence.programs import credentials, packages
from fence.programs.options import Options, assignments
from fence.shell import files
from fence.shell.call import Call
from fence.shell.holes import as_written

# The flags that take a value, and how many operands come before the command.
_PLAIN = {
    "sudo": ("-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir", 0),
    "sshpass": ("-p -f -d -P", 0),
    "doas": ("-u -C", 0),
    "pkexec": ("--user", 0),
    "exec": ("-a", 0),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n -p --class --classdata", 0),
    "timeout": ("-s -k --signal --kill-after", 1),
    "gtimeout": ("-s -k --signal --kill-after", 1),
    "time": ("-f -o --format --output", 0),
    "stdbuf": ("-i -o -e", 0),
    "caffeinate": ("-t -w", 0),
    "strace": ("-e -o -p -s -u -E", 0),
    "taskset": ("", 1),
    "xvfb-run": ("-s -n -e -f --server-args", 0),
    "dotenv": ("-e -f -v", 0),
}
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
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_RTK_RENAMES = {"read": "cat", "proxy": None, "err": None, "test": None, "summary": None}
_MOST_ITEMS = 500


def _run_with_settings(call: Call, words: list[str], cwd: str | None = None, unset: list[str] | None = None) -> None:
    count = next((n for n, word in enumerate(words) if not _ASSIGNMENT.match(word)), len(words))
    env = {**dict.fromkeys(unset or []), **assignments(words[:count])}
    command = words[count:]
    while command and call.holes.secrets(command[0]):
        command = command[1:]  # As in `env $(cat .env) program`.
    call.run(command, cwd=cwd, env=env)


def plain(call: Call) -> None:
    values, leading = _PLAIN.get(call.program, ("", 0))
    args = Options(values, in_front=True).parse(call.words)
    words = args.operands[leading + (args.first == "run" and call.program == "dotenv") :]
    if call.program == "sudo" and args.has("-l --list -v --validate -e"):
        return
    if call.program == "sudo" and args.has("-s -i --shell --login") and len(words) < 2:
        words = ["sh", "-c", *words] if words else ["sh"]
    _run_with_settings(call, words[words[:1] == ["--"] :], args.value("-D --chdir") if call.program == "sudo" else None)


def env(call: Call) -> None:
    args = ENV.parse([word for word in call.words[:1] if word != "-"] + call.words[1:])
    words = [*(args.value("-S --split-string") or "").split(), *args.operands]
    if all(_ASSIGNMENT.match(word) for word in words):
        call.print("" if args.has("-i --ignore-environment") else credentials.environment(call))
    else:
        _run_with_settings(call, words, args.value("-C --chdir"), args.values("-u --unset"))


def rtk(call: Call) -> None:
    name, *rest = Options(in_front=True).parse(call.words).operands or [""]
    program = _RTK_RENAMES.get(name, name)
    if program is None and len(rest) == 1:
        call.shell(rest[0])
    else:
        call.run([program, *rest] if program else rest)


def watch(call: Call) -> None:
    args = WATCH.parse(call.words)
    if args.has("-x --exec"):
        call.run(args.operands)
    else:
        call.shell(" ".join(args.operands))


def su(call: Call) -> None:
    """Programs that take a command line after `-c`."""
    if call.program == "flock" and "-c" not in call.words:
        call.run(Options("-w -E --timeout", in_front=True).parse(call.words).operands[1:])
        return
    args = SU.parse(call.words)
    if (text := args.value("-c --command --run")) is not None:
        call.shell(text)
    elif args.before_dashes is not None:
        call.run(args.operands[args.before_dashes :])
    elif call.program == "su":
        call.run(["sh"])


def _items(text: str, *, whole_lines: bool) -> list[str]:
    if whole_lines:
        return [line.strip() for line in text.splitlines() if line.strip()]
    try:
        return shlex.split(text) if re.search(r"['\"\\]", text) and len(text) < 100_000 else text.split()
    except ValueError:
        return text.split()


def xargs(call: Call) -> None:
    args = XARGS.parse(call.words)
    source = args.value("-a --arg-file")
    text = files.read(call, source) if source else call.input()
    marker = as_written(args.value("-I -J -i --replace") or "{}") if args.has("-I -J -i --replace") else None
    items = _items(call.holes.anything if text is None else text, whole_lines=bool(marker) or args.has("-0 --null -d"))
    command = args.operands or ["echo"]
    one_by_one = args.value("-n -L --max-args") == "1" and len(items) <= _MOST_ITEMS
    if marker:
        for item in items:
            call.run([word.replace(marker, item) for word in command], stdin="")
            if call.walk.is_exhausted(call.frame):
                break
    else:
        for batch in [[item] for item in items] if one_by_one else [items]:
            call.run([*command, *batch], stdin="")
    call.finish(None)


def parallel(call: Call) -> None:
    args = PARALLEL.parse(call.words)
    cut = args.operands.index(":::") if ":::" in args.operands else None
    command = " ".join(args.operands[:cut])
    items = _items(call.input() or "", whole_lines=True) if cut is None else args.operands[cut + 1 :]
    marker = args.value("-I") or "{}"
    for item in [] if args.has("--dry-run") else items:
        quoted = shlex.quote(item)
        call.shell(command.replace(marker, quoted) if marker in command else f"{command} {quoted}" if command else item)
        if call.walk.is_exhausted(call.frame):
            break


def runner(call: Call) -> None:
    """`poetry run …` and the like."""
    verb, *rest = RUNNER.parse(call.words).operands or [""]
    if verb in ("run", "exec"):
        call.run(RUNNER.parse(rest).operands[call.program == "direnv" :])
    elif verb in ("add", "install"):
        packages.check_sources(call, rest)


def npx(call: Call) -> None:
    args = NPX.parse(call.words)
    packages.check_sources(call, [*args.values("-p --package --from"), args.first])
    if text := args.value("-c --call"):
        call.shell(text)
    elif args.operands:
        call.run([re.sub(r"(?<=.)@[^/]*$", "", args.first), *args.operands[1:]])


def tmux(call: Call) -> None:
    verb, *rest = TMUX.parse(call.words).operands or [""]
    args = TMUX.parse(rest)
    if verb in ("new", "new-session", "new-window", "neww", "split-window", "run-shell") and args.operands:
        call.shell(shlex.join(args.operands) if args.operands[1:] else args.first, cwd=args.value("-c"), via="tmux")
    elif verb in ("send", "send-keys") and args.operands[-1:] in (["Enter"], ["C-m"]):
        call.shell(" ".join(args.operands[:-1]), via="tmux send-keys")


def after_marker(call: Call) -> None:
    """Programs whose own words end at `--`, or for nix at `-c`."""
    markers = ("-c", "--command") if call.program == "nix" else ("--",)
    start = next((index for index, word in enumerate(call.words) if word in markers), None)
    if start is not None:
        call.run(call.words[start + 1 :])


def concurrently(call: Call) -> None:
    for text in Options("-n -c -p -s --names --prefix-colors --prefix --success").parse(call.words).operands:
        call.shell(re.sub(r"^(npm|pnpm|yarn|bun):", r"\1 run ", text))
