"""Programs that arrange for something to run later, after the agent has gone."""

from fence.facts import Persist
from fence.programs import processes
from fence.programs.options import Options, first_word
from fence.shell.call import Call

CRONTAB = Options("-u")
SYSTEMCTL = Options("-t -p -H -M --type --property --host")
AT = Options("-f -q -t")


def crontab(call: Call) -> None:
    args = CRONTAB.parse(call.words)
    has_new_table = args.operands or args.has("-e") or call.frame.stdin
    if args.has("-r"):
        call.emit(Persist, "the crontab", summary="Removes every scheduled job.")
    elif has_new_table and not args.has("-l -T -V"):
        call.emit(Persist, "the crontab", summary="Replaces the crontab.")


def systemctl(call: Call) -> None:
    args = SYSTEMCTL.parse(call.words)
    if args.first in ("enable", "reenable", "link"):
        units = " ".join(args.rest)
        call.emit(Persist, units, summary=f"Starts {units} at every boot or login.")
    elif args.first in ("poweroff", "reboot", "halt", "kexec"):
        processes.power_off(call)


def launchctl(call: Call) -> None:
    if first_word(call.words) in ("load", "bootstrap", "enable", "submit"):
        call.emit(Persist, call.words[-1], summary=f"Has launchd keep {call.words[-1]} running.")


def at(call: Call) -> None:
    args = AT.parse(call.words)
    if not args.has("-l -c -d -r") and (args.operands or args.has("-t")):
        call.emit(Persist, "a job", summary="Schedules a job to run later.")
        call.shell(call.input() or "", via="at")
