"""Changes to a server that lock people out of it, or take its services down."""

import re

from fence.facts import DestroyResource, Run, Tag
from fence.programs import effects
from fence.programs.verbs import Fit
from fence.shell.call import Call
from fence.shell.holes import as_written

_WAY_IN = re.compile(
    r"(?:sshd?|dropbear|networking|network|networkmanager|systemd-networkd|tailscaled|wg-quick@.*)\*?"
    r"(?:\.service|\.socket)?",
    re.IGNORECASE,
)
_OPENS_SSH = re.compile(
    r"ufw (?:allow|limit) (?:.* )?(?:22|ssh|openssh)(?:/tcp)?(?: |$)"
    r"|ip6?tables -[AI] INPUT (?:.* )?--dport (?:22|ssh) (?:.* )?-j ACCEPT",
    re.IGNORECASE,
)
_LONGEST_RULE = 300
_TAKES_DOWN = "Takes a live service down"


def stops_services(fit: Fit) -> None:
    """`systemctl stop` and its like. A service that is only disabled runs on until the next boot."""
    is_for_later = fit.args.first in ("disable", "mask") and not fit.args.has("--now")
    _check_services(fit, fit.rest, stops_now=not is_for_later)


def stops_service(fit: Fit) -> None:
    """`service NAME stop`"""
    _check_services(fit, [fit.args.first], stops_now=True)


def starts_services(fit: Fit) -> None:
    """Stopping a service and starting it again on one command line is a restart."""
    if not fit.call.state.reached:
        return
    facts = fit.call.walk.facts
    for fact in list(facts):
        if isinstance(fact, DestroyResource) and fact.summary.startswith(_TAKES_DOWN) and fact.run:
            is_here = fact.run.program == fit.call.program and fact.run.host == fit.call.frame.host
            if is_here and set(fact.run.words) <= {"stop", "delete", *fit.args.operands}:
                del facts[fact]


def _check_services(fit: Fit, services: list[str], *, stops_now: bool) -> None:
    if any(_WAY_IN.fullmatch(as_written(service)) for service in services):
        effects.report_loss(fit, Tag.ACCESS, says="Closes the way into the server")
    elif stops_now and fit.is_production:
        effects.report_loss(fit, Tag.ACCESS, says=_TAKES_DOWN)


def refuses_by_default(fit: Fit) -> None:
    """A firewall starts to refuse whatever no rule allows."""
    if not _has_opened_ssh(fit.call):
        effects.report_loss(fit, Tag.ACCESS, says="Closes the way into the server, unless a rule already allows SSH")


def _has_opened_ssh(call: Call) -> bool:
    """Has an earlier part of the command line allowed SSH on the same server?"""
    runs = [fact.run for fact in call.walk.facts if isinstance(fact, Run) and fact.host == call.frame.host]
    return any(_OPENS_SSH.match(str(run)[:_LONGEST_RULE]) for run in runs)
