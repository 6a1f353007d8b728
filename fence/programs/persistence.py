"""Programs that arrange for something to run later, after the agent has gone."""

from fence.facts import Persist
from fence.programs import processes
from fence.programs.options import Options
from fence.shell.call import Call

CRONTAB = Options("-u")
SYSTEMCTL = Options("-t -p -H -M --type --property --host")


def crontab(call: Call) -> None:
    args = CRONTAB.parse(call.words)
    if args.has("-r"):
        call.emit(Persist, "the crontab", summary="Removes every scheduled job.")
    elif not args.has("-l -T -V") and (args.operands or args.has("-e") or call.frame.stdin):
        call.emit(Persist, "the crontab", summary="Replaces the crontab.")


def systemctl(call: Call) -> None:
    args = SYSTEMCTL.parse(call.words)
    if args.first in ("enable", "reenable", "link"):
        units = " ".join(args.operands[1:])
        call.emit(Persist, units, summary=f"Starts {units} at every boot or login.")
    elif args.first in ("poweroff", "reboot", "halt", "kexec"):
        processes.power_off(call)


def launchctl(call: Call) -> None:
    if call.words[:1] in (["load"], ["bootstrap"], ["enable"], ["submit"]):
        call.emit(Persist, call.words[-1], summary=f"Has launchd keep {call.words[-1]} running.")


def at(call: Call) -> None:
    args = Options("-f -q -t").parse(call.words)
    if not args.has("-l -c -d -r") and (args.operands or args.has("-t")):
        call.emit(Persist, "a job", summary="Schedules a job to run later.")
        call.shell(call.input() or "", via="at")
