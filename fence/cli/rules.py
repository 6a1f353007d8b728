"""fence validate, test and schema."""

import json
import os
import sys
from typing import Annotated

import typer

from fence.cli.output import Format, Output, emit_json, here, say, warn
from fence.policy import layers, pack
from fence.policy.document import Problem, error_for
from fence.policy.pack import Pack
from fence.policy.schema import json_schema

app = typer.Typer()
File = Annotated[str, typer.Argument(help="A pack, a .fence.yaml or a config file.")]


def _load(file: str) -> tuple[list[Pack], list[Problem]]:
    machine = here()
    chain = layers.chain_of(pack.load(file), machine.folders)
    return chain, layers.without(machine, os.path.abspath(file)).add(chain, layers.Layer(file))


@app.command()
def validate(
    file: Annotated[str | None, typer.Argument(help="A pack; without one, all that are in force here.")] = None,
    output: Output = Format.TEXT,
) -> None:
    """Check a pack's keys, values and rule ids."""
    if file:
        chain, problems = _load(file)
        count = len(chain[-1].rules)
    else:
        policy = layers.assemble(here())
        count, problems = len(policy.rules), policy.problems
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
def test(file: File, output: Output = Format.TEXT) -> None:
    """Run a pack's inline tests. The examples are judged, never executed."""
    from fence.policy import examples

    chain, problems = _load(file)
    if problems:
        raise error_for(problems)
    outcomes = examples.run(chain)
    failed = [outcome for outcome in outcomes if not outcome.passed]
    untested = [rule.id for rule in chain[-1].rules if not any(outcome.rule == rule.id for outcome in outcomes)]
    if output is Format.TEXT:
        for outcome in failed:
            verb = "does not catch" if outcome.expects == "catches" else "wrongly catches"
            say(f"FAIL  {file}:{outcome.line}: {outcome.rule} {verb}: {outcome.example}", colour="red")
        if untested:
            say(f"No tests: {', '.join(untested)}")
        say(f"{len(outcomes) - len(failed)} passed, {len(failed)} failed")
    else:
        totals = {"total": len(outcomes), "passed": len(outcomes) - len(failed), "failed": len(failed)}
        emit_json({**totals, "untested": untested, "cases": [outcome._asdict() for outcome in outcomes]})
    raise typer.Exit(1 if failed else 0)


@app.command()
def schema() -> None:
    """Print the JSON Schema of a pack, for editors."""
    sys.stdout.write(json.dumps(json_schema(), indent=1) + "\n")
