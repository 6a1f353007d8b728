"""fence log, fence audit and fence report."""

import difflib
import json
import os
import sys
from collections import deque
from typing import Annotated

import typer

from fence import agents
from fence.audit import keys, reading, trail
from fence.audit import verify as proving
from fence.audit.reading import Record
from fence.cli.judging import FailOn, decisions
from fence.cli.output import Format, Output, emit_json, here, moment, say, warn
from fence.errors import FenceError
from fence.policy import layers
from fence.policy.shapes import suggest
from fence.review.batch import Totals
from fence.system import storage
from fence.text.wording import printable

app = typer.Typer()
audit = typer.Typer(help="Prove and sum up the audit log.", no_args_is_help=True)
app.add_typer(audit, name="audit")
LogFile = Annotated[str | None, typer.Option("--log", "--audit-log", metavar="FILE", help="Another log than your own.")]
HmacKey = Annotated[str | None, typer.Option("--hmac-key", metavar="FILE", help="The shared HMAC key.")]
_COLOURS = {"deny": "red", "ask": "yellow", "warn": "cyan"}


def _path(given: str | None) -> str:
    machine = here()
    return given or trail.log_path(machine, layers.assemble(machine).settings)


def _row(record: Record) -> None:
    action = record["action"]
    verb = {"file_write": "write ", "file_read": "read ", "net_fetch": "fetch "}.get(str(action.get("kind")), "")
    remarks = [record.get("rule"), record.get("approval"), record.get("dry_run") and "dry run"]
    remarks.append(record.get("previewed") and "previewed")
    remarks.append(record.get("snapshot") and f"undo {record['snapshot']}")
    noted = ", ".join(str(remark) for remark in remarks if remark)
    start = f"{moment(reading.time_of(record).timestamp())}  {record.get('agent') or '-'!s:11}  {record['decision']:8}"
    given = json.dumps(action["arguments"], ensure_ascii=False) if action.get("arguments") else ""
    row = f"{start}  {verb}{printable(' '.join(filter(None, [action['subject'], given])), 100)}"
    say(f"{row}  ({noted})" if noted else row, colour=_COLOURS.get(record["decision"]))


@app.command()
def log(
    file: LogFile = None,
    since: Annotated[str | None, typer.Option(metavar="2h|DATE", help="Only what came after this.")] = None,
    decision: Annotated[str, typer.Option(help="Only these decisions, such as deny,ask.")] = "",
    agent: Annotated[str | None, typer.Option(help="Only this agent's calls.")] = None,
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
    """
    path, machine = _path(file), here()
    # Any program may call through a proxy or the Python API, so only a near miss is a mistake.
    if agent and agent not in agents.AGENTS and difflib.get_close_matches(agent, agents.AGENTS):
        warn(f"fence: {agent!r} is not an agent that Fence hooks{suggest(agent, agents.AGENTS)}")
    folder = machine.workspace or machine.started_in if only_here else None
    wanted = reading.Filter(reading.moment(since) if since else None, decisions(decision), agent, folder)
    as_array, newest, shown = output is Format.JSON and not follow, 0, 0
    held: deque[Record] = deque(maxlen=last)

    def show(record: Record) -> None:
        nonlocal shown
        if output is Format.TEXT:
            if not shown:
                say(f"{'TIME':19}  {'AGENT':11}  DECISION  ACTION", bold=True)
            _row(record)
        else:
            sys.stdout.write("" if not as_array else "," if shown else "[")
            emit_json(record)
        shown += 1

    for record in filter(None, reading.records(path) if file or os.path.exists(path) else ()):
        newest = record["seq"]
        if wanted.keeps(record):
            (show if last is None else held.append)(record)
    for record in held:
        show(record)
    sys.stdout.flush()
    for record in filter(wanted.keeps, reading.follow(path, newest)) if follow else ():
        show(record)
        sys.stdout.flush()
    if as_array:
        sys.stdout.write("]\n" if shown else "[]\n")
    elif output is Format.TEXT and not shown:
        say("No records match.")


@audit.command()
def keygen(
    file: Annotated[str, typer.Argument(help="Where the key goes.")] = "audit.key",
    hmac: Annotated[bool, typer.Option("--hmac", help="Make a shared HMAC key, not an Ed25519 pair.")] = False,
) -> None:
    """Make a key for signing the log."""
    from fence.system import signatures

    if hmac:
        keys.generate_hmac(file)
    else:
        signatures.generate(file)
    written = file if hmac else f"{file}, and its public key {file}.pub"
    say(f"Wrote {written}. To sign with it, put this in your config:")
    say(f"{'audit_hmac_key' if hmac else 'audit_sign_key'}: {json.dumps(os.path.abspath(file))}")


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
    if (anchor_pubkey and not anchor) or (pubkey and hmac_key):
        raise FenceError("--anchor-pubkey needs --anchor, and a log has either --pubkey or --hmac-key")
    link = proving.read_anchor(anchor, keys.checker(anchor_pubkey, None)) if anchor else None
    proof = proving.verify(_path(file), keys.checker(pubkey, hmac_key), link)
    problem = proof.problem or ("the anchor has no valid signature" if anchor and not link else None)
    if output is not Format.TEXT:
        found = {"records": proof.records, "first": proof.first, "last": proof.last.seq, "torn": proof.torn}
        emit_json({"ok": not problem, **found, "problem": problem, "bad_record": proof.bad_record})
    elif problem:
        say(f"FAILED: {problem}.", colour="red")
    else:
        signed = "each is signed" if pubkey or hmac_key else "no signature was checked"
        anchored = "the anchor holds" if anchor else "with no anchor, truncation would not show"
        say(f"OK: {proof.records:,} record(s) form one chain; {signed}; {anchored}.", colour="green")
        if proof.torn:
            say(f"{proof.torn} torn line(s), as a crash leaves them, were passed over.")
    raise typer.Exit(1 if problem else 0)


@audit.command("anchor")
def anchor_(
    out: Annotated[str, typer.Option(metavar="FILE", help="Where the anchor goes. Keep it elsewhere.")],
    file: LogFile = None,
    sign_key: Annotated[str | None, typer.Option(metavar="FILE", help="Sign it with this private key.")] = None,
) -> None:
    """Note the newest record, so that truncation shows later."""
    path = _path(file)
    proof = proving.verify(path)
    if proof.problem or not proof.records:
        warn(f"fence: no anchor was written: {proof.problem or 'the log is empty'}")
        raise typer.Exit(1)
    if os.path.exists(out):
        proving.read_anchor(out, None)  # Only an older anchor may be replaced.
    proving.write_anchor(os.path.abspath(out), proof.last, keys.signer(sign_key, None))
    say(f"Anchored record {proof.last.seq} in {out}.")


@audit.command()
def summarize(
    file: LogFile = None,
    top: Annotated[int, typer.Option(min=1, help="How many of each.")] = 5,
    output: Output = Format.TEXT,
) -> None:
    """Totals, and the top tools, rules and reasons."""
    summary = reading.summarize(_path(file), top)
    if output is not Format.TEXT:
        emit_json(summary)
        return
    say(f"{summary['total']:,} record(s), {summary['malformed']:,} malformed line(s)", bold=True)
    for key in ("decisions", "agents", "tools", "rules", "reasons"):
        say(f"{key + ':':11}{', '.join(f'{name} {count:,}' for name, count in summary[key].items()) or 'none'}")


@app.command()
def report(
    policy: Annotated[
        str, typer.Option("--policy", "--rules", metavar="FILE", help="The pack or policy to report on.")
    ],
    calls: Annotated[str, typer.Option("--calls", "--call", metavar="FILE", help="The calls, as JSON Lines.")],
    tests: Annotated[str | None, typer.Option(metavar="FILE", help="Calls with their expected decisions.")] = None,
    audit_log: Annotated[str | None, typer.Option(metavar="FILE", help="A log whose chain is checked.")] = None,
    out: Annotated[str, typer.Option(metavar="FOLDER", help="Where the two files go.")] = ".",
    fail_on: FailOn = "",
    output: Output = Format.TEXT,
) -> None:
    """Write report.md and report.json, as evidence for CI. They are written even if a check fails."""
    from fence.review import report as evidence

    built = evidence.build(here(), policy, calls, tests, audit_log, Totals(decisions(fail_on)))
    storage.write_atomically(os.path.join(out, "report.json"), json.dumps(built, indent=1).encode() + b"\n", 0o644)
    storage.write_atomically(os.path.join(out, "report.md"), evidence.markdown(built).encode(), 0o644)
    if output is not Format.TEXT:
        emit_json(built)
    else:
        for check in built["checks"]:
            say(f"{check['status']:13}  {check['id']}: {check['summary']}")
        if evidence.NO_DEFAULT in built["limitations"]:
            say(evidence.NO_DEFAULT)
        say(f"Wrote report.md and report.json in {out}.")
    raise typer.Exit(1 if built["status"] == evidence.FAILED else 0)
