"""What a PowerShell command would do. Nothing is run."""

import pytest

from fence.verdict import Decision
from support.windows import everyday_powershell, in_powershell
from support.windows_cases import POWERSHELL


@pytest.mark.parametrize(("command", "rule"), POWERSHELL)
def test_command(machine, command, rule):
    assert machine.rule(in_powershell(command)) == rule


@pytest.mark.parametrize("command", everyday_powershell())
def test_everyday_work_is_not_interrupted(machine, command):
    verdict = machine.check(in_powershell(command))
    assert not verdict.failures
    assert verdict.decision is Decision.ALLOW


def test_a_rule_sees_cmdlets_and_programs_alike(machine, tmp_path):
    rules = tmp_path / "rules.yaml"
    rules.write_text(
        "schema: 2\nname: team\nrules:\n"
        "  - {id: no-copies, effect: deny, match: {run: Copy-Item}, message: No.}\n"
        "  - {id: no-publishing, effect: deny, match: {run: npm publish}, message: No.}\n"
    )
    for command, rule in [
        ("cpi a b", "no-copies"),
        ("if ($x) { npm publish }", "no-publishing"),
        ("'npm publish'", None),
    ]:
        assert machine.rule(in_powershell(command), rules=[str(rules)]) == rule


def test_the_hook_reads_the_powershell_tool(machine):
    reply = machine.hook("if (Test-Path src) { ri src -r }", tool="PowerShell")
    assert reply.decision == "ask"
    assert "src/app.py" in reply.reason
