"""A verdict on the screen."""

import sys
from collections.abc import Iterable
from typing import Any

from fence.action import Action, Kind
from fence.cli.output import say
from fence.system.portable import native
from fence.text import wording
from fence.verdict import Decision, Verdict

_LONGEST_SUBJECT = 300
_COLOURS = {Decision.ALLOW: "green", Decision.WARN: "cyan", Decision.ASK: "yellow", Decision.DENY: "red"}
_VERBS = {
    Kind.SHELL: "",
    Kind.FILE_WRITE: "write ",
    Kind.FILE_READ: "read ",
    Kind.NET_FETCH: "fetch ",
    Kind.TOOL_CALL: "call ",
}


def show(action: Action, verdict: Verdict) -> None:
    subject = wording.printable(_VERBS[action.kind] + action.subject, _LONGEST_SUBJECT)
    if sys.stdout.isatty():
        _show_in_a_box(subject, verdict)
    else:
        _show_as_text(subject, verdict)


def _show_as_text(subject: str, verdict: Verdict) -> None:
    label = f"{verdict.decision.upper()}  "
    say(label + subject)
    for line in wording.lines(verdict):
        say(" " * len(label) + line)


def _show_in_a_box(subject: str, verdict: Verdict) -> None:
    from rich.console import Console
    from rich.panel import Panel
    from rich.text import Text

    body = Text().append(subject, style="bold")
    for line in wording.lines(verdict):
        key, _, rest = line.partition(": ")
        if key in ("rule", "instead"):
            body.append(f"\n{key}: ", style="dim").append(rest)
        else:
            body.append(f"\n\n{line}")
    colour = _COLOURS[verdict.decision]
    title = Text(verdict.decision.upper(), style=f"bold {colour}")
    Console(highlight=False).print(Panel(body, title=title, title_align="left", border_style=colour, expand=False))


def explain(action: Action, verdict: Verdict) -> None:
    show(action, verdict)
    explanation = wording.explanation(verdict)
    _say_section("Commands", map(_command, explanation["commands"]))
    _say_section("Facts", map(_fact, explanation["facts"]))
    _say_section("Rules", map(_match, explanation["matches"]))


def _say_section(heading: str, lines: Iterable[str]) -> None:
    say()
    say(heading, bold=True)
    distinct = list(dict.fromkeys(lines))
    for line in distinct:
        say(f"  {line}")
    if not distinct:
        say("  none")


def _with_remarks(text: str, remarks: list[str]) -> str:
    if not remarks:
        return text
    return f"{text}  ({'; '.join(remarks)})"


def _command(run: dict[str, Any]) -> str:
    remarks = []
    if run["host"]:
        remarks.append(f"on {run['host']}")
    else:
        remarks.append(f"in {native(run['cwd'])}")
    if run["via"]:
        remarks.append("via " + ", then ".join(run["via"]))
    if not run["reached"]:
        remarks.append("ruled out by a test")
    return _with_remarks(run["command"], remarks)


def _fact(fact: dict[str, Any]) -> str:
    remarks = []
    if fact["how"]:
        remarks.append(", ".join(fact["how"]))
    if fact["stake"]:
        remarks.append(f"stake: {', '.join(fact['stake'])}")
    if fact["host"]:
        remarks.append(f"host: {fact['host']}")
    return _with_remarks(f"{fact['does']} {fact['subject']}", remarks)


def _match(match: dict[str, Any]) -> str:
    remarks = [f"layer: {match['layer']}"]
    if match["excepted_by"]:
        remarks.append(f"lifted by an exception in the {match['excepted_by']}")
    return _with_remarks(f"{match['decision']:5}  {match['rule']}  for {match['fact']}", remarks)
