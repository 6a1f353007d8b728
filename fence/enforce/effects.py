"""What a call would do, in concrete terms: a diff for a write."""

import difflib
from collections.abc import Callable, Iterator, Sequence

from fence.action import Action, Edit, Kind
from fence.calls import arguments
from fence.facts import CallTool, Fact, How, Read, Run, Tag, Write
from fence.stakes.disk import real_text
from fence.stakes.machine import Machine
from fence.stakes.preview import preview
from fence.system.portable import os
from fence.text.redaction import scrub
from fence.text.secrets.finding import Known
from fence.text.wording import LONGEST_VALUE, printable
from fence.tools import unknown_tools
from fence.verdict import Verdict

_MOST_LINES_COMPARED = 5000
_MOST_LINES_SHOWN = 60
_MOST_FACTS = 10
_TAB_WIDTH = 4
RESTATING = ("Requests ", "Runs the SQL: ", "Runs the command: ", "From ", "Goes to ")
"""How the lines start that only restate the call's arguments."""
_METHODS = ("method", "http_method")
_SOURCES = ("source", "src", "old_path")
_DESTINATIONS = ("destination", "dest", "new_path")
_RECIPIENTS = ("to", "cc", "bcc", "recipient", "recipients", "channel", "channel_id")


def of(
    action: Action, verdict: Verdict, machine: Machine, may_show: Callable[[str], bool], secrets: Known
) -> list[str]:
    """`may_show` tells whether a file's present content may be quoted."""
    lines = list(_restated_arguments(action))
    effects = [fact for fact in verdict.facts if not isinstance(fact, CallTool | Run | Read)]
    for fact in effects[:_MOST_FACTS]:
        if line := preview(machine, fact):
            lines.append(line)
        if _is_written_by_the_tool(action, fact):
            lines += _change_to_a_file(action, fact, may_show, secrets)
    if len(effects) > _MOST_FACTS:
        lines.append(f"… and {len(effects) - _MOST_FACTS} more.")
    return [printable(scrub(line.expandtabs(_TAB_WIDTH), secrets), LONGEST_VALUE) for line in lines]


def _restated_arguments(action: Action) -> Iterator[str]:
    method = _first_text(action, _METHODS).upper()
    for url in arguments.texts(action.arguments, arguments.URLS):
        yield f"Requests {method} {url}".replace("  ", " ")  # The method may be missing.
    for sql in unknown_tools.sql_in(action):
        yield f"Runs the SQL: {' '.join(sql.split())}"
    for command in unknown_tools.commands_in(action):
        yield f"Runs the command: {command}"
    source = _first_text(action, _SOURCES)
    destination = _first_text(action, _DESTINATIONS)
    if source and destination:
        yield f"From {source} to {destination}."
    if recipients := list(arguments.texts(action.arguments, _RECIPIENTS)):
        yield f"Goes to {', '.join(recipients)}."


def _first_text(action: Action, keys: Sequence[str]) -> str:
    """Empty if no argument has one of these names."""
    return next(arguments.texts(action.arguments, keys), "")


def _is_written_by_the_tool(action: Action, fact: Fact) -> bool:
    """By the tool itself, and not by a command that it runs."""
    if action.kind is not Kind.TOOL_CALL or not isinstance(fact, Write):
        return False
    return fact.run is None and bool(fact.paths)


def _change_to_a_file(action: Action, fact: Fact, may_show: Callable[[str], bool], secrets: Known) -> list[str]:
    """A diff, or a sentence that says why there is none."""
    path = fact.paths[0]
    exists = os.path.lexists(path)
    if exists and (Tag.SECRET in fact.stake.tags or not may_show(path)):
        return ["What it holds now is not shown."]
    before = real_text(path) if exists else ""
    if before is None or "\0" in before:
        return ["It is too large to compare, or not text."]
    after = _text_after(action, before, is_edit=How.EDIT in fact.how)
    if after is None:
        return ["The change cannot be worked out from the arguments."]

    old_name = fact.subject if exists else "/dev/null"
    if lines := _diff(scrub(before, secrets), scrub(after, secrets), old_name, fact.subject):
        return lines
    if before == after:
        return ["Its content stays the same."]
    return ["Only its line endings, or secrets in it, change."]


def _diff(before: str, after: str, old_name: str, new_name: str) -> list[str]:
    old = before.splitlines()
    new = after.splitlines()
    if max(len(old), len(new)) > _MOST_LINES_COMPARED:
        return [f"It has {len(old):,} lines, and would have {len(new):,}."]
    lines = list(difflib.unified_diff(old, new, old_name, new_name, lineterm=""))
    if len(lines) > _MOST_LINES_SHOWN:
        return [*lines[:_MOST_LINES_SHOWN], f"… and {len(lines) - _MOST_LINES_SHOWN:,} more lines."]
    return lines


def _text_after(action: Action, before: str, *, is_edit: bool) -> str | None:
    """None if the arguments do not tell."""
    if edits := unknown_tools.edits_of(action):
        return _edited(before, edits)
    content = unknown_tools.content_of(action)
    if content is None:
        return None
    if "append" in arguments.words(action.subject):
        return before + content
    if is_edit:
        return None  # The content is only a part of the file, and its place is not known.
    return content


def _edited(text: str, edits: Sequence[Edit]) -> str | None:
    for edit in edits:
        if edit.old not in text:
            return None
        text = text.replace(edit.old, edit.new, -1 if edit.everywhere else 1)
    return text
