"""On Windows itself, an agent gives its command straight to PowerShell or cmd. Nothing is run."""

import pytest

from fence import agents
from fence.action import Kind
from fence.agents import Site
from fence.errors import FenceError
from fence.system import commands
from support.windows_cases import POWERSHELL
from support.world import CATASTROPHE, UNSAVED

ONLY_IN = {
    "powershell": "$d = 'src'; Remove-Item $d -Recurse",
    "cmd": "for %d in (src) do rd /s /q %d",
    "bash": "d=src; rm -r $d",
}


@pytest.fixture(autouse=True)
def without_sh(monkeypatch):
    monkeypatch.setattr(commands, "HAS_SH", False)


@pytest.mark.parametrize(
    ("agent", "env", "shell"),
    [
        (None, {}, "powershell"),
        (None, {"MSYSTEM": "MINGW64"}, "bash"),
        ("codex", {"MSYSTEM": "MINGW64"}, "powershell"),
        ("opencode", {"SHELL": "/usr/bin/bash.exe"}, "bash"),
        ("qwen-code", {}, "cmd"),
        ("claude-code", {}, "bash"),
    ],
)
def test_each_agent_has_its_shell(machine, agent, env, shell):
    understood = [name for name, command in ONLY_IN.items() if machine.rule(command, agent=agent, env=env) == UNSAVED]
    assert understood == [shell]


def test_a_verdict_is_the_same_as_through_pwsh(machine):
    assert {command: machine.rule(command, agent="codex") for command, _ in POWERSHELL} == dict(POWERSHELL)


@pytest.mark.parametrize("agent", ["codex", "qwen-code", "claude-code"])
def test_unix_spelling_counts_in_every_shell(machine, agent):
    assert [machine.rule(f"rm -rf {place}", agent=agent) for place in ("~", "build")] == [CATASTROPHE, None]


@pytest.mark.parametrize(("tool", "shell"), [("start_process", "powershell"), ("ssh_exec", "bash")])
def test_a_servers_tool_has_powershell_unless_its_name_says_otherwise(machine, tool, shell):
    verdicts = {
        name: machine.judge(Kind.TOOL_CALL, tool, arguments={"command": text}) for name, text in ONLY_IN.items()
    }
    assert [name for name, verdict in verdicts.items() if verdict.rule == UNSAVED] == [shell]


def test_kimi_is_hooked_only_for_all_projects(bare):
    with pytest.raises(FenceError, match="--global"):
        agents.load("kimi-code").install(Site("kimi-code", str(bare.project), bare.env))
    assert agents.load("kimi-code").install(Site("kimi-code", None, bare.env))
