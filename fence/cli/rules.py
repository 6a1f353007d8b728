"""fence validate, test, schema and policy."""

import json
import os
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from fence.cli.judging import Policy
from fence.cli.output import Format, Output, emit_json, here, say, warn
from fence.errors import FenceError
from fence.guard import Judge
from fence.policy import layers
from fence.policy.document import error_for
from fence.policy.schema import json_schema
from fence.system import storage

if TYPE_CHECKING:
    from fence.review.examples import TestResult

app = typer.Typer()
policies = typer.Typer(help="Start a policy for MCP servers and tools, or translate one.", no_args_is_help=True)
app.add_typer(policies, name="policy")


@app.command()
def validate(
    file: Annotated[str | None, typer.Argument(help="A pack; without one, all that are in force here.")] = None,
    policy: Policy = None,
    output: Output = Format.TEXT,
) -> None:
    """Check a pack's or a policy's keys, values and rule ids."""
    if file and policy:
        raise FenceError("give one file, with or without --policy")
    if file := file or policy:
        chain, problems = layers.examined(here(), file)
        count = len(chain[-1].rules)
    else:
        in_force = layers.assemble(here())
        count, problems = len(in_force.rules), in_force.problems
    if output is not Format.TEXT:
        emit_json(
            {
                "valid": not problems,
                "rules": count,
                "problems": [{"file": p.file, "line": p.line, "message": p.text} for p in problems],
            }
        )
    elif not problems:
        say(f"{file or 'The policy here'} is valid: {count} rule(s).")
    for problem in problems if output is Format.TEXT else ():
        warn(str(problem))
    raise typer.Exit(2 if problems else 0)


@app.command()
def test(
    file: Annotated[str | None, typer.Argument(help="A pack; with --policy, a file of tests.")] = None,
    policy: Policy = None,
    tests: Annotated[str | None, typer.Option(metavar="FILE", help="Calls with their expected decisions.")] = None,
    output: Output = Format.TEXT,
) -> None:
    """Run the tests in a pack and in all that it extends, or a file of tests. They are judged, never executed.

    \b
    Examples:
      fence test .fence.yaml
      fence test --policy agentfence.yaml --tests policy-tests.yaml
    """
    from fence.review import examples

    tested, tests = policy or file, tests or (file if policy else None)
    if tested is None:
        raise FenceError("name a pack, or pass --policy")
    chain, problems = layers.examined(here(), tested)
    if problems:
        raise error_for(problems)
    outcomes, untested = examples.run(chain), []
    if tests:
        is_policy = policy or chain[-1].translation
        outcomes += examples.run_file(tests, Judge(policy_file=tested) if is_policy else Judge([tested]), os.getcwd())
    else:
        exercised = {outcome.rule for outcome in outcomes}
        untested = list(dict.fromkeys(rule.id for each in chain for rule in each.rules if rule.id not in exercised))
    failed = sum(not outcome.passed for outcome in outcomes)
    if output is Format.TEXT:
        for outcome in outcomes:
            _tell(outcome)
        if untested:
            say(f"No tests: {', '.join(untested)}")
        say(f"{len(outcomes) - failed} passed, {failed} failed")
    else:
        totals = {"total": len(outcomes), "passed": len(outcomes) - failed, "failed": failed}
        emit_json({**totals, "untested": untested, "cases": [outcome.as_json() for outcome in outcomes]})
    raise typer.Exit(1 if failed else 0)


def _tell(outcome: "TestResult") -> None:
    if outcome.id and outcome.passed:
        say(f"PASS: {outcome.id}")
    elif outcome.id:
        say(
            f"FAIL: {outcome.id} (expected {outcome.expects}, got {outcome.got}) {outcome.reason}".strip(), colour="red"
        )
    elif not outcome.passed:
        verb = {"catches": "does not catch", "passes": "wrongly catches", "refuses": "does not refuse"}[outcome.expects]
        verb = "refuses" if outcome.reason and outcome.expects == "catches" else verb
        say(
            f"FAIL  {outcome.file}:{outcome.line}: {outcome.rule} {verb}: {outcome.example} {outcome.reason}".strip(),
            colour="red",
        )


@app.command()
def schema() -> None:
    """Print the JSON Schema of a pack, for editors."""
    sys.stdout.write(json.dumps(json_schema(), indent=1) + "\n")


@policies.command("init")
def init_policy(
    packs: Annotated[
        list[str] | None,
        typer.Option("--pack", metavar="NAMES", help="Any of filesystem,github,shell; all by default."),
    ] = None,
    out: Annotated[
        str, typer.Option(metavar="FILE", help="Where it goes; - is standard output.")
    ] = "fence-policy.yaml",
) -> None:
    """Write a starter policy. An existing file is never replaced."""
    from fence.policy import starters

    text = starters.text([name.strip().lower() for names in packs or () for name in names.split(",") if name.strip()])
    if out == "-":
        sys.stdout.write(text)
    elif os.path.lexists(out):
        raise FenceError(f"{out} exists, and was left as it is. Pass --out with another name.")
    else:
        storage.write_atomically(out, text.encode(), 0o644)
        say(f"Wrote {out}. Use it with: fence proxy --policy {out} -- SERVER…")


@policies.command()
def translate(file: Annotated[str, typer.Argument(help="AgentFence's YAML or AgentShield's JSON.")]) -> None:
    """Print another tool's policy as the schema 2 pack that Fence makes of it."""
    import yaml

    chain, problems = layers.examined(here(), file)
    if problems:
        raise error_for(problems)
    if chain[-1].translation is None:
        raise FenceError(f"{file} is neither AgentFence's nor AgentShield's, so it is read as a pack of Fence's")
    sys.stdout.write(
        yaml.safe_dump(chain[-1].translation, sort_keys=False, default_flow_style=None, width=120, allow_unicode=True)
    )
