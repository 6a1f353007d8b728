"""Programs that arrange for something to run later, after the agent has gone."""

from fence.facts import Persist
from fence.programs import processes
from fence.programs.verbs import Fit
from fence.shell.call import Call


def crontab(call: Call) -> None:
    args = call.args
    has_new_table = args.operands or args.has("-e") or call.frame.stdin
    if args.has("-r"):
        call.emit(Persist, "the crontab", summary="Removes every scheduled job.")
    elif has_new_table and not args.has("-l -T -V"):
        call.emit(Persist, "the crontab", summary="Replaces the crontab.")


def systemctl(call: Call) -> None:
    args = call.args
    if host := args.value("--host"):
        flags = [flag for flag in ("--now", "--dry-run") if args.has(flag)]
        call.run(["systemctl", *flags, *args.operands], host=host.rpartition("@")[2])
    elif args.first in ("enable", "reenable", "link"):
        units = " ".join(args.rest)
        call.emit(Persist, units, summary=f"Starts {units} at every boot or login.")
    elif args.first in ("poweroff", "reboot", "soft-reboot", "halt", "kexec") and not args.has("--dry-run"):
        processes.power_off(call)


def launchctl(call: Call) -> None:
    args = call.args
    if args.first in ("load", "bootstrap", "enable", "submit"):
        call.emit(Persist, args.last, summary=f"Has launchd keep {args.last} running.")
    elif args.first == "reboot":
        processes.power_off(call)


def at(call: Call) -> None:
    args = call.args
    if not args.has("-l -c -d -r") and (args.operands or args.has("-t")):
        call.emit(Persist, "a job", summary="Schedules a job to run later.")
        call.shell(call.input() or "", via="at")


def on_windows(fit: Fit) -> None:
    """A scheduled task, a service, or an entry under one of the registry's Run keys."""
    what = fit.args.value("/tn") or fit.args.value("/v") or fit.args.second
    fit.call.emit(Persist, what, summary=f"Has Windows start {what} by itself.")
