"""A verdict on the screen."""

import sys
from typing import Any

from fence.action import Action, Kind
from fence.cli.output import say
from fence.text import wording
from fence.verdict import Decision, Verdict

_COLOURS = {Decision.ALLOW: "green", Decision.WARN: "cyan", Decision.ASK: "yellow", Decision.DENY: "red"}
_VERBS = {
    Kind.SHELL: "",
    Kind.FILE_WRITE: "write ",
    Kind.FILE_READ: "read ",
    Kind.NET_FETCH: "fetch ",
    Kind.TOOL_CALL: "call ",
}


def show(action: Action, verdict: Verdict) -> None:
    label, subject = verdict.decision.upper(), wording.printable(_VERBS[action.kind] + action.subject, 300)
    if not sys.stdout.isatty():
        say(f"{label}  {subject}")
        for line in wording.lines(verdict):
            say(" " * (len(label) + 2) + line)
        return
    from rich.console import Console
    from rich.panel import Panel
    from rich.text import Text

    colour, body = _COLOURS[verdict.decision], Text().append(subject, style="bold")
    for line in wording.lines(verdict):
        key, _, rest = line.partition(": ")
        if key in ("rule", "instead"):
            body.append(f"\n{key}: ", style="dim").append(rest)
        else:
            body.append(f"\n\n{line}")
    title = Text(label, style=f"bold {colour}")
    Console(highlight=False).print(Panel(body, title=title, title_align="left", border_style=colour, expand=False))


def explain(action: Action, verdict: Verdict) -> None:
    show(action, verdict)
    explanation = wording.explanation(verdict)
    for heading, lines in (
        ("Commands", [_command(run) for run in explanation["commands"]]),
        ("Facts", [_fact(fact) for fact in explanation["facts"]]),
        ("Rules", [_match(match) for match in explanation["matches"]]),
    ):
        say()
        say(heading, bold=True)
        for line in dict.fromkeys(lines or ["none"]):
            say(f"  {line}")


def _remarks(*remarks: object) -> str:
    given = [str(remark) for remark in remarks if remark]
    return f"  ({'; '.join(given)})" if given else ""


def _command(run: dict[str, Any]) -> str:
    via = run["via"] and "via " + ", then ".join(run["via"])
    where = f"on {run['host']}" if run["host"] else f"in {run['cwd']}"
    return f"{run['command']}{_remarks(where, via, not run['reached'] and 'ruled out by a test')}"


def _fact(fact: dict[str, Any]) -> str:
    how, stake = (", ".join(fact[key]) for key in ("how", "stake"))
    remarks = _remarks(how, stake and f"stake: {stake}", fact["host"] and f"host: {fact['host']}")
    return f"{fact['does']} {fact['subject']}{remarks}"


def _match(match: dict[str, Any]) -> str:
    lifted = match["excepted_by"] and f"lifted by an exception in the {match['excepted_by']}"
    remarks = _remarks(f"layer: {match['layer']}", lifted)
    return f"{match['decision']:5}  {match['rule']}  for {match['fact']}{remarks}"
