"""fence validate, test, schema and policy."""

import json
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from fence.cli.options import Policy, Tests, comma_separated, warn_if_it_denies_everything
from fence.cli.output import Format, Output, emit_json, here, say, warn
from fence.errors import FenceError
from fence.policy import validation
from fence.policy.schema import json_schema
from fence.system import storage
from fence.system.portable import os

if TYPE_CHECKING:
    from fence.review.examples import TestResult, TestRun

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
    examined = file or policy
    result = validation.validate(here(), examined)
    warn_if_it_denies_everything(policy)
    if output is not Format.TEXT:
        emit_json(result.as_json())
    elif result.problems:
        for problem in result.problems:
            warn(str(problem))
    else:
        say(f"{examined or 'What applies here'} is valid: {result.rule_count} rule(s).")
    if result.problems:
        raise typer.Exit(2)


@app.command()
def test(
    file: Annotated[str | None, typer.Argument(help="A pack; with --policy, a file of tests.")] = None,
    policy: Policy = None,
    tests: Tests = None,
    output: Output = Format.TEXT,
) -> None:
    """Run the tests in a pack and in all that it extends, or a file of tests. They are judged, never executed.

    \b
    Examples:
      fence test .fence.yaml
      fence test --policy agentfence.yaml --tests policy-tests.yaml
    """
    from fence.review import examples

    if policy:
        warn_if_it_denies_everything(policy)
        run = examples.run_all(here(), policy, tests or file, as_policy=True)
    elif file is not None:
        run = examples.run_all(here(), file, tests, as_policy=False)
    else:
        raise FenceError("name a pack, or pass --policy")
    if output is Format.TEXT:
        _say_run(run)
    else:
        emit_json(run.as_json())
    if run.failed:
        raise typer.Exit(1)


def _say_run(run: "TestRun") -> None:
    for result in run.results:
        if result.id:
            _say_test_from_a_file(result)
        elif not result.passed:
            _say_failed_inline_test(result)
    if run.untested:
        say(f"No tests: {', '.join(run.untested)}")
    say(f"{run.passed} passed, {run.failed} failed")


def _say_test_from_a_file(result: "TestResult") -> None:
    if result.passed:
        say(f"PASS: {result.id}")
    else:
        line = f"FAIL: {result.id} (expected {result.expects}, got {result.got}) {result.reason}"
        say(line.strip(), colour="red")


def _say_failed_inline_test(result: "TestResult") -> None:
    if result.expects == "passes":
        verb = "wrongly catches"
    elif result.expects == "refuses":
        verb = "does not refuse"
    elif result.reason:
        verb = "refuses"
    else:
        verb = "does not catch"
    line = f"FAIL  {result.file}:{result.line}: {result.rule} {verb}: {result.example} {result.reason}"
    say(line.strip(), colour="red")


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

    names = comma_separated(",".join(packs or ()))
    text = starters.text(names)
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
    sys.stdout.write(validation.translated(here(), file))
