"""The arguments and options that several commands take, and what they stand for."""

import re
import sys
from collections.abc import Mapping
from typing import Annotated

import typer

from fence import agents
from fence.cli.output import here, warn
from fence.errors import FenceError
from fence.guard import Judge
from fence.policy import user_config, validation
from fence.system.portable import native, os
from fence.verdict import Decision

ONE_OF_THE_AGENTS = f"One of: {', '.join(agents.AGENTS)}."
HookedAgent = Annotated[
    str | None,
    typer.Argument(
        help=f"{ONE_OF_THE_AGENTS} The start of a name will do.",
        autocompletion=lambda: list(agents.AGENTS),
        callback=lambda name: name and agents.full_name(name),
        show_default=False,
    ),
]
Rules = Annotated[list[str] | None, typer.Option("--rules", metavar="FILE", help="Add a pack as the last layer.")]
Policy = Annotated[
    str | None,
    typer.Option(
        "--policy",
        metavar="FILE",
        help="Add a policy, which denies by default: Fence's, AgentFence's or AgentShield's.",
    ),
]
Tests = Annotated[str | None, typer.Option(metavar="FILE", help="Calls with their expected decisions.")]
FailOn = Annotated[str, typer.Option("--fail-on", help="The decisions that give exit status 1.")]
AuditLog = Annotated[str | None, typer.Option("--audit-log", metavar="FILE", help="Write the records to this log.")]
SignKey = Annotated[str | None, typer.Option("--sign-key", metavar="FILE", help="Sign them with this Ed25519 key.")]
WriteNothing = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and write nothing.")]

# For the proxies, and the commands around them.
Caller = Annotated[str, typer.Option("--agent", metavar="NAME", help="The caller's name, for rules and the log.")]
Cwd = Annotated[str | None, typer.Option("--cwd", metavar="FOLDER", help="Where the server starts relative paths.")]
NoInteractive = Annotated[bool, typer.Option("--no-interactive", help="Never ask: refuse, with a code.")]
Preview = Annotated[bool, typer.Option("--preview", help="Answer each change with its effect, and do not run it.")]
Approve = Annotated[bool, typer.Option("--approve", help="Show each change, and run it after a yes; beats --preview.")]
LedgerFile = Annotated[str | None, typer.Option("--ledger", metavar="FILE", help="Record whole calls, for replay.")]
Mask = Annotated[bool, typer.Option("--mask", help="Mask the secrets in results.")]
Pin = Annotated[bool, typer.Option("--pin", help="Hold a tool that is new or has changed, until you approve it.")]
Taint = Annotated[bool, typer.Option("--taint", help="Ask when data from a result turns up in a change.")]


def comma_separated(text: str) -> list[str]:
    """In lower case."""
    return [word.strip().lower() for word in text.split(",") if word.strip()]


def decisions(text: str) -> frozenset[Decision]:
    try:
        return frozenset(Decision(word) for word in comma_separated(text))
    except ValueError as error:
        raise FenceError(f"{text!r} is not a list of decisions; they are {', '.join(Decision)}") from error


def seconds(text: str) -> float:
    """A duration such as 2m, or a bare number of seconds."""
    if re.fullmatch(r"[\d.]+", text):
        text += "s"
    return user_config.duration(text).total_seconds()


def input_file(name: str) -> str | int:
    """What to open. `-` is standard input."""
    if name == "-":
        return sys.stdin.fileno()
    return name


def file_flags(files: Mapping[str, str | None]) -> list[str]:
    """Each flag that was given, with its file, for a process that may start in another folder."""
    words = []
    for flag, file in files.items():
        if file:
            words += [flag, native(os.path.abspath(file))]
    return words


def warn_if_it_denies_everything(policy: str | None) -> None:
    if policy and (warning := validation.of_denying_everything(here(), policy)):
        warn(f"fence: {warning}")


def new_judge(
    policy: str | None,
    rules: list[str] | None,
    audit_log: str | None = None,
    sign_key: str | None = None,
    hmac_key: str | None = None,
) -> Judge:
    warn_if_it_denies_everything(policy)
    return Judge(
        rule_files=rules or (),
        policy_file=policy,
        audit_log=_absolute(audit_log),
        audit_sign_key=_absolute(sign_key),
        audit_hmac_key=_absolute(hmac_key),
    )


def _absolute(file: str | None) -> str | None:
    """As a setting, a relative path would start at the config folder."""
    if not file:
        return file
    return os.path.abspath(file)
