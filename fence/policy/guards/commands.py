"""Allow and deny lists, for every program that a command line would really run."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from fence import programs
from fence.action import Action, Kind
from fence.calls import arguments
from fence.facts import Execute, Fact, Invocation, Run, Unknown
from fence.policy import patterns
from fence.policy.matching import Scene, runs
from fence.shell.walk import Walk
from fence.system.portable import os
from fence.tools import command_lines, unknown_tools

_MORE_NAMES_FOR_A_COMMAND = ("exec", "script", "shell")
_NOT_EXPANDED = re.compile(r"[$`<*?]")
_MOST_SHOWN = 200
_SYSTEM_FOLDERS = ("/bin", "/usr/bin", "/sbin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin")
# The flags before a subcommand that change nothing about what runs, and how many values each takes.
_HARMLESS_FLAGS = {"git": {"-C": 1, "--no-pager": 0, "-P": 0, "--no-optional-locks": 0}}


def violations(wanted: Mapping[str, Any], scene: Scene) -> Iterator[str]:
    for fact in _facts(wanted, scene):
        if isinstance(fact, Unknown | Execute):
            yield f"What the command would run cannot be worked out. {fact.summary}".strip()
        elif isinstance(fact, Run) and fact.run:
            problem = _problem(fact, fact.run, wanted, scene)
            if problem:
                yield problem


def _problem(fact: Run, written: Invocation, wanted: Mapping[str, Any], scene: Scene) -> str | None:
    shown = " ".join((written.called_as or written.program, *written.words))[:_MOST_SHOWN]
    if _NOT_EXPANDED.search(written.program):
        return f"The program that {shown!r} would run cannot be worked out."
    if runs(wanted.get("deny", []), fact, scene):
        return f"The command {shown!r} is on the deny list."
    if "allow" not in wanted:
        return None
    run = _without_harmless_flags(written)
    if run.steered_by:
        return f"The command {shown!r} runs with {run.steered_by} set, which can make it run other code."
    if not any(_is_exactly(entry, run) for entry in wanted["allow"]):
        return f"The command {shown!r} is not on the allow list: {', '.join(wanted['allow'])}."
    return None


def _without_harmless_flags(run: Invocation) -> Invocation:
    flags = _HARMLESS_FLAGS.get(run.program, {})
    words = run.words
    while words and words[0] in flags:
        number_of_values = flags[words[0]]
        words = words[1 + number_of_values :]
    return run._replace(words=words)


def _is_exactly(entry: str, run: Invocation) -> bool:
    """A rule guesses past flags so as to miss nothing. An allow list must not, nor take `./ls` for `ls`."""
    is_installed = not run.called_as or os.path.dirname(run.called_as) in _SYSTEM_FOLDERS
    goes_by_name = is_installed and "/" not in entry
    program = run.program if goes_by_name else run.called_as
    words = [program, *run.words]
    globs = entry.split()
    if len(words) < len(globs):
        return False
    return all(patterns.fits(word, glob.split("|")) for word, glob in zip(words, globs, strict=False))


def _facts(wanted: Mapping[str, Any], scene: Scene) -> list[Fact]:
    if scene.action.kind is Kind.SHELL:
        return list(scene.facts)
    walk = Walk(scene.machine, programs)
    folder = os.path.abspath(os.path.join(scene.action.cwd, unknown_tools.folder_of_commands(scene.action)))
    for command in _command_lines(wanted, scene.action):
        command_lines.follow_for_a_tool(walk, scene.action.subject, command, folder)
    return list(walk.facts)


def _command_lines(wanted: Mapping[str, Any], action: Action) -> Iterator[str]:
    if "from" not in wanted:
        yield from unknown_tools.commands_in(action, _MORE_NAMES_FOR_A_COMMAND)
        return
    for name in wanted["from"]:
        for value in arguments.at(action.arguments, name):
            yield from arguments.commands({"command": value}, arguments.names_a_command)
