"""fence log, fence audit and fence report."""

import datetime
import difflib
import json
import math
import sys
from collections.abc import Iterable
from typing import Annotated, Any

import typer

from fence import agents
from fence.audit import anchors, keys, reading, trail
from fence.audit import verify as proving
from fence.audit.reading import Record
from fence.cli.options import FailOn, Tests, decisions
from fence.cli.output import Format, JsonStream, Output, emit_json, here, moment, say, warn
from fence.errors import FenceError
from fence.policy import layers
from fence.policy.shapes import suggest
from fence.review.batch import Totals
from fence.system.portable import native, os
from fence.text.wording import printable, short_session

app = typer.Typer()
audit = typer.Typer(help="Prove and sum up the audit log.", no_args_is_help=True)
app.add_typer(audit, name="audit")
LogFile = Annotated[str | None, typer.Option("--log", "--audit-log", metavar="FILE", help="Another log than your own.")]
HmacKey = Annotated[str | None, typer.Option("--hmac-key", metavar="FILE", help="The shared HMAC key.")]
_COLOURS = {"deny": "red", "ask": "yellow", "warn": "cyan"}
_VERBS = {"file_write": "write ", "file_read": "read ", "net_fetch": "fetch "}
_LONGEST_ACTION = 100


def _log_path(given: str | None) -> str:
    if given:
        return given
    machine = here()
    return trail.log_path(machine, layers.assemble(machine).settings)


@app.command()
def log(
    file: LogFile = None,
    since: Annotated[str | None, typer.Option(metavar="WHEN", help="13:00, 2h, today, an ISO time or an id.")] = None,
    decision: Annotated[str, typer.Option(help="Only these decisions, such as deny,ask.")] = "",
    agent: Annotated[str | None, typer.Option(help="Only this agent's calls.")] = None,
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="Only this agent session's; the start or end of its id will do.")
    ] = None,
    concerning: Annotated[
        str | None, typer.Option("--path", metavar="PATH", help="Only calls that named or changed this file or folder.")
    ] = None,
    only_here: Annotated[bool, typer.Option("--here", help="Only calls made in this project.")] = False,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing new records.")] = False,
    last: Annotated[int | None, typer.Option("--last", "-n", min=0, help="Only the newest so many.")] = None,
    output: Output = Format.TEXT,
) -> None:
    """Show what the agents did, the oldest first.

    \b
    Examples:
      fence log --since 8h --decision deny,ask
      fence log --here --follow
      fence log --path src/app.py
    """
    path = _log_path(file)
    if agent:
        # Any program may call through a proxy, under a name of its own.
        agent = {each.program: name for name, each in agents.AGENTS.items()}.get(agent, agent)
        _warn_if_misspelt(agent)
    start = _start(since) if since else None
    folder = None
    if only_here:
        machine = here()
        folder = machine.workspace or machine.started_in
    wanted = reading.Filter(start, decisions(decision), agent, folder, session)
    if concerning:
        from fence.review import touching

        wanted = wanted._replace(touches=touching.filter_for(concerning, here()))
    records = reading.select(path, wanted, last=last, follow=follow, must_exist=bool(file))
    if output is Format.TEXT:
        _say_records(records)
    else:
        _emit_records(records, output, follow=follow)


def _start(when: str) -> datetime.datetime:
    from fence.review import moments

    machine = here()
    seconds = moments.parse_for_the_log(when, machine, layers.assemble(machine).settings)
    # The log's times are cut to milliseconds.
    return datetime.datetime.fromtimestamp(math.floor(seconds * 1000) / 1000, datetime.UTC)


def _warn_if_misspelt(agent: str) -> None:
    """Any program may call through a proxy or the Python API, so only a near miss is a mistake."""
    if agent not in agents.AGENTS and difflib.get_close_matches(agent, agents.AGENTS):
        warn(f"fence: {agent!r} is not an agent that Fence hooks{suggest(agent, agents.AGENTS)}")


def _emit_records(records: Iterable[Record], output: Format, *, follow: bool) -> None:
    # While following, an array would never be closed.
    stream = JsonStream(as_array=output is Format.JSON and not follow)
    for record in records:
        stream.add(record)
        if follow:
            sys.stdout.flush()
    # A closed pipe must show here, where it is handled, and not when Python exits.
    sys.stdout.flush()
    stream.close()


def _say_records(records: Iterable[Record]) -> None:
    has_heading = False
    for record in records:
        if not has_heading:
            say(_columns("TIME", "AGENT", "SESSION", "DECISION", "ACTION"), bold=True)
            has_heading = True
        say(_row(record), colour=_COLOURS.get(record["decision"]))
    if not has_heading:
        say("No records match.")


def _columns(time: str, agent: str, session: str, decision: str, action: str) -> str:
    return f"{time:19}  {agent:11}  {session:8}  {decision:8}  {action}"


def _row(record: Record) -> str:
    time = moment(reading.time_of(record).timestamp())
    agent = str(record.get("agent") or "-")
    session = short_session(str(record.get("session_id") or "-"))
    row = _columns(time, agent, session, record["decision"], _action_in_words(record["action"]))
    if remarks := _remarks(record):
        row += f"  ({', '.join(remarks)})"
    return row


def _action_in_words(action: dict[str, Any]) -> str:
    parts = []
    if action["subject"]:
        parts.append(action["subject"])
    if action.get("arguments"):
        parts.append(json.dumps(action["arguments"], ensure_ascii=False))
    verb = _VERBS.get(str(action.get("kind")), "")
    return verb + printable(" ".join(parts), _LONGEST_ACTION)


def _remarks(record: Record) -> list[str]:
    remarks = [str(record[key]) for key in ("rule", "approval") if record.get(key)]
    if record.get("dry_run"):
        remarks.append("dry run")
    if record.get("previewed"):
        remarks.append("previewed")
    if record.get("snapshot"):
        remarks.append(f"undo {record['snapshot']}")
    return remarks


@audit.command()
def keygen(
    file: Annotated[str, typer.Argument(help="Where the key goes.")] = "audit.key",
    hmac: Annotated[bool, typer.Option("--hmac", help="Make a shared HMAC key, not an Ed25519 pair.")] = False,
) -> None:
    """Make a key for signing the log."""
    from fence.system import signatures

    if hmac:
        keys.generate_hmac(file)
        written = file
        setting = "audit_hmac_key"
    else:
        signatures.generate(file)
        written = f"{file}, and its public key {file}.pub"
        setting = "audit_sign_key"
    say(f"Wrote {written}. To sign the log with it, put this in your config:")
    say(f"{setting}: {json.dumps(native(os.path.abspath(file)))}")


@audit.command()
def verify(
    file: LogFile = None,
    pubkey: Annotated[
        str | None, typer.Option(metavar="KEY", help="Require each record's signature by this key.")
    ] = None,
    hmac_key: HmacKey = None,
    anchor: Annotated[str | None, typer.Option(metavar="FILE", help="Require this anchor's record.")] = None,
    anchor_pubkey: Annotated[str | None, typer.Option(metavar="KEY", help="Require the anchor's signature.")] = None,
    output: Output = Format.TEXT,
) -> None:
    """Check the chain. The exit status is 1 if a record is bad, and the first one is named."""
    lacks_the_anchor = anchor_pubkey and not anchor
    has_both_keys = pubkey and hmac_key
    if lacks_the_anchor or has_both_keys:
        raise FenceError("--anchor-pubkey needs --anchor, and a log has either --pubkey or --hmac-key")
    proof = anchors.verify_log(
        _log_path(file), public_key=pubkey, hmac_key=hmac_key, anchor=anchor, anchor_public_key=anchor_pubkey
    )
    if output is not Format.TEXT:
        emit_json(proof.as_json())
    elif proof.problem:
        say(f"FAILED: {proof.problem}.", colour="red")
    else:
        _say_proven(proof, is_signed=bool(pubkey or hmac_key), is_anchored=bool(anchor))
    if proof.problem:
        raise typer.Exit(1)


def _say_proven(proof: proving.Proof, *, is_signed: bool, is_anchored: bool) -> None:
    signed = "each is signed" if is_signed else "no signature was checked"
    anchored = "the anchor holds" if is_anchored else "with no anchor, truncation would not show"
    say(f"OK: {proof.records:,} record(s) form one chain; {signed}; {anchored}.", colour="green")
    if proof.torn:
        say(f"{proof.torn} torn line(s), as a crash leaves them, were passed over.")


@audit.command("anchor")
def anchor_(
    out: Annotated[str, typer.Option(metavar="FILE", help="Where the anchor goes. Keep it elsewhere.")],
    file: LogFile = None,
    sign_key: Annotated[str | None, typer.Option(metavar="FILE", help="Sign it with this private key.")] = None,
) -> None:
    """Note the newest record, so that truncation shows later."""
    proof = proving.verify(_log_path(file))
    if proof.problem or not proof.records:
        warn(f"fence: no anchor was written: {proof.problem or 'the log is empty'}")
        raise typer.Exit(1)
    anchors.write(out, proof.last, sign_key)
    say(f"Anchored record {proof.last.seq} in {out}.")


@audit.command()
def summarize(
    file: LogFile = None,
    top: Annotated[int, typer.Option(min=1, help="How many of each.")] = 5,
    output: Output = Format.TEXT,
) -> None:
    """Totals, and the top tools, rules and reasons."""
    summary = reading.summarize(_log_path(file), top)
    if output is not Format.TEXT:
        emit_json(summary)
        return
    say(f"{summary['total']:,} record(s), {summary['malformed']:,} malformed line(s)", bold=True)
    for key in reading.COUNTED:
        heading = f"{key}:"
        counts = ", ".join(f"{name} {count:,}" for name, count in summary[key].items())
        say(f"{heading:11}{counts or 'none'}")


@app.command()
def report(
    policy: Annotated[
        str, typer.Option("--policy", "--rules", metavar="FILE", help="The pack or policy to report on.")
    ],
    calls: Annotated[str, typer.Option("--calls", "--call", metavar="FILE", help="The calls, as JSON Lines.")],
    tests: Tests = None,
    audit_log: Annotated[str | None, typer.Option(metavar="FILE", help="A log whose chain is checked.")] = None,
    out: Annotated[str, typer.Option(metavar="FOLDER", help="Where the two files go.")] = ".",
    fail_on: FailOn = "",
    output: Output = Format.TEXT,
) -> None:
    """Write report.md and report.json, as evidence for CI. They are written even if a check fails."""
    from fence.review import report as evidence
    from fence.review import report_files

    built = evidence.build(here(), policy, calls, tests, audit_log, Totals(decisions(fail_on)))
    report_files.write(built, out)
    if output is not Format.TEXT:
        emit_json(built)
    else:
        for check in built["checks"]:
            say(f"{check['status']:13}  {check['id']}: {check['summary']}")
        if evidence.NO_DEFAULT in built["limitations"]:
            say(evidence.NO_DEFAULT)
        say(f"Wrote report.md and report.json in {out}.")
    if built["status"] == evidence.FAILED:
        raise typer.Exit(1)
