"""Gives a command line to the walk for the shell that will run it: an agent's own, or an unknown tool's."""

from dataclasses import replace

from fence import programs
from fence.facts import Fact, Run
from fence.shell import startup
from fence.shell.walk import Walk


def follow_for_the_agent(walk: Walk, text: str, cwd: str) -> None:
    if windows_shell := startup.windows_shell(walk.machine):
        _follow_on_windows(walk, windows_shell, text, cwd)
        return
    shell = startup.of_agent(walk.machine)
    walk.command_line(text, cwd, shell)
    if walk.aliases is None or not any(map(programs.catalogue.is_listed, walk.aliases.used)):
        return
    # The aliases may be another session's, so one such as `rm=trash` must not hide what `rm` would do.
    with_aliases, walk.facts = walk.facts, {}
    try:
        walk.command_line(text, cwd, shell._replace(aliases=None))
    finally:
        told = {_effect_of(fact) for fact in with_aliases}
        walk.facts = with_aliases | {fact: None for fact in walk.facts if _effect_of(fact) not in told}


def follow_for_a_tool(walk: Walk, tool: str, text: str, cwd: str) -> None:
    if windows_shell := startup.windows_shell_of_a_tool(walk.machine, tool):
        _follow_on_windows(walk, windows_shell, text, cwd)
    else:
        walk.command_line(text, cwd)


def _follow_on_windows(walk: Walk, shell: str, text: str, cwd: str) -> None:
    from fence.programs.windows import cmd_walk, powershell_walk

    call = walk.start(cwd)
    admitted = walk.admitted(text, call.frame)
    if shell == startup.CMD:
        cmd_walk.follow(call, admitted)
    else:
        powershell_walk.follow(call, admitted, None)


def _effect_of(fact: Fact) -> Fact:
    return fact if isinstance(fact, Run) else replace(fact, run=None)
