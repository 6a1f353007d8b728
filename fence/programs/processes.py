"""Ending processes, and the machine."""

import re

from fence.facts import How, Kill
from fence.programs.options import Options, first_word
from fence.shell.call import Call
from fence.shell.holes import Hole, as_written

PKILL = Options("-u -U -g -G -P -t -s -F --signal --uid --euid --parent --pidfile --user")
# Runtimes, shells and applications: many unrelated processes go by each of these names.
_BROAD = re.compile(
    r"(?:node(?:js)?|npm|npx|bun|deno|python[\d.]*|java|ruby|php|perl|go|dotnet|cargo|(?:ba|z|fi|da)?sh|ssh|sshd|git"
    r"|tmux|screen|docker|dockerd|containerd|(?:google )?chrom(?:e|ium)|firefox|safari|code|cursor|electron|n?vim"
    r"|emacs|terminal|iterm2?|claude|codex|opencode|postgres|mysqld|mongod|redis-server|systemd|xorg|windowserver"
    r"|loginwindow|gnome-shell|[.*+ ]*|\w{1,2})(?:\.exe)?"
)
_EVERY_PROCESS = "every process"
_HALT_AND_REBOOT_LEVELS = ("0", "6")


def broad_name(pattern: str) -> str | None:
    """The first name in the pattern that many unrelated processes go by."""
    for option in re.split(r"\\?\|", as_written(pattern).lower()):
        name = re.sub(r"[\[\]()^$]|\.\*", "", option)
        if _BROAD.fullmatch(name):
            return name or _EVERY_PROCESS
    return None


def _ends(call: Call, name: str) -> None:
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


def _selected(call: Call) -> str | None:
    """The broad name that pkill, killall or pgrep selects by, if it is one."""
    without_signals = [word for word in call.words if not re.fullmatch(r"-(?:SIG)?[A-Z]{3,}\d?|-\d+", word)]
    args = PKILL.parse(without_signals)
    if args.has("-P -F -g -n -o --parent --pidfile --newest --oldest --help"):
        return None
    if not args.operands and args.has("-u -U --user --uid --euid"):
        return _EVERY_PROCESS
    for pattern in args.operands:
        if name := broad_name(pattern):
            return name
    return None


def pkill(call: Call) -> None:
    if "-0" not in call.words and (name := _selected(call)):
        _ends(call, name)


def pgrep(call: Call) -> None:
    call.print_hole(Hole(f"$({call.program} …)", processes=_selected(call)))


def ps(call: Call) -> None:
    is_narrow = any(word.startswith(("-p", "--pid", "--ppid")) for word in call.words)
    call.print_hole(Hole("$(ps …)", processes=None if is_narrow else _EVERY_PROCESS))


def shutdown(call: Call) -> None:
    is_other_use = call.program.endswith("init") and first_word(call.words) not in _HALT_AND_REBOOT_LEVELS
    if not is_other_use and {"-c", "-k", "--help", "--show"}.isdisjoint(call.words):
        power_off(call)


def power_off(call: Call) -> None:
    machine = call.frame.host or "this machine"
    call.emit(Kill, machine, How.SHUTDOWN, summary=f"Shuts down or restarts {machine}.")
