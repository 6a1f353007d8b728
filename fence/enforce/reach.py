"""What in the workspace a call can change: nothing, the files that it names, or anything."""

from collections.abc import Sequence

from fence.action import Action, Kind
from fence.facts import CallTool, Connect, Delete, Fact, Fetch, How, Invocation, Read, Run, Write
from fence.stakes.machine import Machine
from fence.stakes.paths import within
from fence.stakes.places import is_scratch_clone
from fence.system.portable import os
from fence.system.spelling import real_path

# Whatever their arguments, these write no file and start no other program.
_READING_PROGRAMS = frozenset({
    "[", "basename", "cat", "cd", "cmp", "cut", "date", "df", "diff", "dirname", "du", "echo", "egrep", "false",
    "fgrep", "grep", "head", "id", "jq", "ls", "nl", "printf", "ps", "pwd", "readlink", "realpath", "stat", "tail",
    "test", "tr", "true", "uname", "wc", "which", "whoami",
})  # fmt: skip
_READING_GIT_COMMANDS = frozenset({"blame", "diff", "log", "ls-files", "rev-parse", "show", "status"})
_HARMLESS_REDIRECTS = ("2>&1", ">&2", ">/dev/null", "> /dev/null")
_ONLY_LOOKS = (Run, Read, Fetch, Connect, CallTool)
_MOST_OTHER_WORK_TREES = 3


def only_reads(actions: Sequence[Action], facts: Sequence[Fact]) -> bool:
    """Provably so. A checkpoint too many costs little."""
    for action in actions:
        if action.kind is Kind.SHELL and _may_redirect_to_a_file(action.subject):
            return False
        if action.kind in (Kind.FILE_WRITE, Kind.TOOL_CALL):
            return False
    if not all(isinstance(fact, _ONLY_LOOKS) for fact in facts):
        return False
    return all(_is_a_reading_command(fact.run) for fact in facts if fact.run)


def _may_redirect_to_a_file(command: str) -> bool:
    """By its text, so that this holds even for a redirect that the walk cannot follow."""
    for harmless in _HARMLESS_REDIRECTS:
        command = command.replace(harmless, "")
    return ">" in command


def _is_a_reading_command(run: Invocation) -> bool:
    if run.called_as or run.steered_by:
        return False
    if run.program != "git":
        return run.program in _READING_PROGRAMS
    if not run.words or run.words[0] not in _READING_GIT_COMMANDS:
        return False
    return not any(word.startswith(("--out", "--ext", "$")) for word in run.words)


def named_files(actions: Sequence[Action], facts: Sequence[Fact]) -> list[str] | None:
    """All that an agent's own edit tool changes. None for any other call."""
    if any(action.kind is not Kind.FILE_WRITE for action in actions):
        return None
    return sorted({path for fact in facts if isinstance(fact, Write | Delete) for path in fact.paths}) or None


def only_edits(facts: Sequence[Fact]) -> bool:
    return all(How.EDIT in fact.how for fact in facts if isinstance(fact, Write | Delete))


def moved(facts: Sequence[Fact]) -> list[str]:
    return [path for fact in facts if isinstance(fact, Delete) and How.MOVE in fact.how for path in fact.paths]


def leaves_something_running(facts: Sequence[Fact]) -> bool:
    return any(fact.run and fact.run.in_background for fact in facts)


def workspaces(action: Action, facts: Sequence[Fact], machine: Machine) -> list[str]:
    """The agent's own, and then other work trees in which the call runs a program or writes a file."""
    roots = [machine.workspace] if machine.workspace else []
    places = {os.path.normpath(action.cwd)}
    for fact in facts:
        if fact.run and not fact.run.host:
            places.add(fact.run.cwd)
        if isinstance(fact, Write) and not fact.host:
            places.update(fact.paths)
    for place in sorted(places):
        if not place.startswith("/") or any(within(place, root) for root in roots):
            continue
        tree = machine.work_tree(real_path(place))
        if tree and not is_scratch_clone(machine, tree) and not any(within(tree.root, root) for root in roots):
            roots.append(tree.root)
    return roots[: 1 + _MOST_OTHER_WORK_TREES]
