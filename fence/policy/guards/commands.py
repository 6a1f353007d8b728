"""Allow and deny lists, for every program that a command line would really run."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from fence import programs
from fence.action import Kind
from fence.calls import arguments
from fence.facts import Execute, Fact, Invocation, Run, Unknown
from fence.policy import patterns
from fence.policy.matching import Scene, runs
from fence.shell.walk import Walk
from fence.tools import unknown_tools

_NAMES = ("exec", "script", "shell")
_SYSTEM_FOLDERS = ("/bin", "/usr/bin", "/sbin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin")
# The flags before a subcommand that change nothing about what runs, and how many values each takes.
_HARMLESS_FLAGS = {"git": {"-C": 1, "--no-pager": 0, "-P": 0, "--no-optional-locks": 0}}


def violations(wanted: Mapping[str, Any], scene: Scene) -> Iterator[str]:
    for fact in _facts(wanted, scene):
        if isinstance(fact, Unknown | Execute):
            yield f"What the command would run cannot be worked out. {fact.summary}".strip()
        elif isinstance(fact, Run) and fact.run:
            run = _without_harmless_flags(fact.run)
            shown = " ".join((run.called_as or run.program, *fact.run.words))[:200]
            if re.search(r"[$`<*?]", fact.run.program):
                yield f"The program that {shown!r} would run cannot be worked out."
            elif runs(wanted.get("deny", []), replace(fact, run=run), scene):
                yield f"The command {shown!r} is on the deny list."
            elif "allow" in wanted and run.steered_by:
                yield f"The command {shown!r} runs with {run.steered_by} set, which can make it run other code."
            elif "allow" in wanted and not any(_is_exactly(entry, run) for entry in wanted["allow"]):
                yield f"The command {shown!r} is not on the allow list: {', '.join(wanted['allow'])}."


def _without_harmless_flags(run: Invocation) -> Invocation:
    flags, words = _HARMLESS_FLAGS.get(run.program, {}), run.words
    while words and words[0] in flags:
        words = words[1 + flags[words[0]] :]
    return run._replace(words=words)


def _is_exactly(entry: str, run: Invocation) -> bool:
    """A rule guesses past flags so as to miss nothing. An allow list must not, nor take `./ls` for `ls`."""
    is_installed = not run.called_as or os.path.dirname(run.called_as) in _SYSTEM_FOLDERS
    wanted, given = entry.split(), (run.program if is_installed and "/" not in entry else run.called_as, *run.words)
    pairs = zip(given, wanted, strict=False)
    return len(given) >= len(wanted) and all(patterns.fits(word, each.split("|")) for word, each in pairs)


def _facts(wanted: Mapping[str, Any], scene: Scene) -> list[Fact]:
    if scene.action.kind is Kind.SHELL:
        return list(scene.facts)
    walk = Walk(scene.machine, programs)
    folder = os.path.abspath(os.path.join(scene.action.cwd, unknown_tools.folder_of_commands(scene.action)))
    named = [
        {"command": value} for name in wanted.get("from", ()) for value in arguments.at(scene.action.arguments, name)
    ]
    given = arguments.commands(named, arguments.names_a_command)
    for command in given if "from" in wanted else unknown_tools.commands_in(scene.action, _NAMES):
        walk.command_line(command, folder)
    return list(walk.facts)
