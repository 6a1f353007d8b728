"""Allow and deny lists, for every program that a command line would really run."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from fence import arguments, tool_arguments
from fence.action import Kind
from fence.facts import Execute, Fact, Run, Unknown
from fence.policy.matching import Scene, runs
from fence.shell.walk import Walk

_NAMES = (*arguments.COMMANDS, "exec", "script", "shell")


def violations(wanted: Mapping[str, Any], scene: Scene) -> Iterator[str]:
    for fact in _facts(wanted, scene):
        if isinstance(fact, Unknown | Execute):
            yield f"What the command would run cannot be worked out. {fact.summary}".strip()
        elif isinstance(fact, Run) and fact.run:
            shown = str(fact.run)[:200]
            if re.search(r"[$`<*?]", fact.run.program):
                yield f"The program that {shown!r} would run cannot be worked out."
            elif runs(wanted.get("deny", []), fact, scene):
                yield f"The command {shown!r} is on the deny list."
            elif "allow" in wanted and not runs(wanted["allow"], fact, scene):
                yield f"The command {shown!r} is not on the allow list: {', '.join(wanted['allow'])}."


def _facts(wanted: Mapping[str, Any], scene: Scene) -> list[Fact]:
    if scene.action.kind is Kind.SHELL:
        return list(scene.facts)
    walk = Walk(scene.machine)
    folder = os.path.abspath(os.path.join(scene.action.cwd, tool_arguments.folder_of_commands(scene.action)))
    for command in tool_arguments.commands_in(scene.action, wanted.get("from", _NAMES)):
        walk.command_line(command, folder)
    return list(walk.facts)
