"""Ending processes, and the machine."""

import re

from fence.facts import How, Kill
from fence.programs import production
from fence.shell.arguments import Arguments
from fence.shell.call import Call
from fence.shell.holes import Hole, as_written
from fence.system.regexes import compiled

# Runtimes, shells and applications: many unrelated processes go by each of these names.
_BROAD = compiled(
    r"(?:node(?:js)?|npm|npx|bun|deno|python[\d.]*|java|ruby|php|perl|go|dotnet|cargo|(?:ba|z|fi|da)?sh|ssh|sshd|git"
    r"|tmux|screen|docker|dockerd|containerd|(?:google )?chrom(?:e|ium)|firefox|safari|code|cursor|electron|n?vim"
    r"|emacs|terminal|iterm2?|claude|codex|opencode|postgres|mysqld|mongod|redis-server|systemd|xorg|windowserver"
    r"|loginwindow|gnome-shell|[.*+ ]*|\w{1,2})(?:\.exe)?"
)
_EVERY_PROCESS = "every process"
_SIGNAL = compiled(r"-(?:SIG)?[A-Z]{3,}\d?|-\d+")
_HALT_AND_REBOOT_LEVELS = ("0", "6")


def broad_name(pattern: str) -> str | None:
    """The first name in the pattern that many unrelated processes go by."""
    for option in re.split(r"\\?\|", as_written(pattern).lower()):
        name = re.sub(r"[\[\]()^$]|\.\*", "", option)
        if _BROAD.fullmatch(name):
            return name or _EVERY_PROCESS
    return None


def _ends(call: Call, name: str) -> None:
    if call.frame.container and not production.says_production(call.frame.host or ""):
        return  # A container sees only its own processes.
    what = _EVERY_PROCESS
    if name != _EVERY_PROCESS:
        what += f" that goes by the name {name}"
    call.emit(Kill, name, How.BROAD, summary=f"Ends {what}, whoever started it.")


def kill(call: Call) -> None:
    pids = _signalled_pids(call.words)
    if "-1" in pids or ("1" in pids and not call.frame.host):
        _ends(call, _EVERY_PROCESS)
    for hole in call.holes.within("".join(pids)):
        if hole.processes:
            _ends(call, hole.processes)


def _signalled_pids(words: list[str]) -> list[str]:
    match words:
        case ["-0" | "-l" | "-L", *_] | ["-s", "0", *_]:
            return []  # These only probe a process, or list the signals.
        case ["-s" | "-n", _signal, *pids]:
            return pids
        case [flag, *pids] if flag.startswith("-"):
            return pids
    return words


def _without_signal(call: Call) -> Arguments:
    """`-TERM` is a signal's name, and not the flags -T, -E, -R and -M."""
    return call.args.options.parse([word for word in call.words if not _SIGNAL.fullmatch(word)])


def _selected(args: Arguments) -> str | None:
    """The broad name that the processes are selected by, if it is one."""
    if not args.operands and args.has("--user --uid --euid"):
        return _EVERY_PROCESS
    for pattern in args.operands:
        if name := broad_name(pattern):
            return name
    return None


def _signal(call: Call, name: str | None) -> None:
    only_probes = "-0" in call.words or call.args.value("--signal") == "0"
    if name and not only_probes:
        _ends(call, name)


def select(call: Call) -> None:
    """pkill signals the processes that pgrep and pidof print."""
    args = _without_signal(call)
    is_narrow = args.has("--parent --pidfile --pgroup --newest --oldest")
    name = None if is_narrow else _selected(args)
    if call.program == "pkill":
        _signal(call, name)
    else:
        call.print_hole(Hole(f"$({call.program} …)", processes=name))


def killall(call: Call) -> None:
    _signal(call, _selected(_without_signal(call)))


def ps(call: Call) -> None:
    is_narrow = call.args.has("--pid --quick-pid --ppid")
    call.print_hole(Hole("$(ps …)", processes=None if is_narrow else _EVERY_PROCESS))


def shutdown(call: Call) -> None:
    args = call.args
    if call.program.endswith("init") and args.first not in _HALT_AND_REBOOT_LEVELS:
        return
    # Windows cancels a shutdown with /a.
    is_harmless_on_windows = as_written(args.first).lower().lstrip("/") in ("a", "?")
    if not args.has("-c -k --show --wtmp-only") and not is_harmless_on_windows:
        power_off(call)


def power_off(call: Call) -> None:
    machine = call.frame.host or "this machine"
    call.emit(Kill, machine, How.SHUTDOWN, summary=f"Shuts down or restarts {machine}.")
