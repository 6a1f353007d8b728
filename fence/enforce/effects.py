"""What a call would do, in concrete terms: a diff for a write."""

import difflib
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from fence.action import Action, Kind
from fence.calls import arguments
from fence.facts import CallTool, Fact, How, Read, Run, Tag, Write
from fence.stakes.disk import real_text
from fence.stakes.machine import Machine
from fence.stakes.preview import preview
from fence.text.scrubbing import scrub
from fence.text.wording import LONGEST_VALUE, printable
from fence.tools import unknown_tools
from fence.verdict import Verdict

_MOST_LINES_COMPARED = 5000
_MOST_LINES_SHOWN = 60
_MOST_FACTS = 10
RESTATING = ("Requests ", "Runs the SQL: ", "Runs the command: ", "From ", "Goes to ")
_RECIPIENTS = ("to", "cc", "bcc", "recipient", "recipients", "channel", "channel_id")


def of(
    action: Action, verdict: Verdict, machine: Machine, may_show: Callable[[str], bool], secrets: Sequence[Any]
) -> list[str]:
    """`may_show` tells whether a file's present content may be quoted."""
    told = list(_requests(action))
    effects = [fact for fact in verdict.facts if not isinstance(fact, CallTool | Run | Read)]
    for fact in effects[:_MOST_FACTS]:
        told += filter(None, [preview(machine, fact)])
        if isinstance(fact, Write) and fact.run is None and fact.paths and action.kind is Kind.TOOL_CALL:
            told += _diff(action, fact, may_show, secrets)
    if effects[_MOST_FACTS:]:
        told.append(f"… and {len(effects) - _MOST_FACTS} more.")
    return [printable(scrub(line.expandtabs(4), secrets), LONGEST_VALUE) for line in told]


def _requests(action: Action) -> Iterator[str]:
    given = action.arguments
    method = next(arguments.texts(given, ("method", "http_method")), "")
    yield from (f"Requests {method.upper()} {url}".replace("  ", " ") for url in arguments.texts(given, arguments.URLS))
    yield from (f"Runs the SQL: {' '.join(text.split())}" for text in unknown_tools.sql_in(action))
    yield from (f"Runs the command: {command}" for command in unknown_tools.commands_in(action))
    destination = next(arguments.texts(given, ("destination", "dest", "new_path")), None)
    if destination and (source := next(arguments.texts(given, ("source", "src", "old_path")), None)):
        yield f"From {source} to {destination}."
    if recipients := list(arguments.texts(given, _RECIPIENTS)):
        yield f"Goes to {', '.join(recipients)}."


def _diff(action: Action, fact: Fact, may_show: Callable[[str], bool], secrets: Sequence[Any]) -> list[str]:
    path = fact.paths[0]
    exists = os.path.lexists(path)
    if exists and (Tag.SECRET in fact.stake.tags or not may_show(path)):
        return ["What it holds now is not shown."]
    before = real_text(path) if exists else ""
    if before is None or "\0" in before:
        return ["It is too large to compare, or not text."]
    after = _after(action, before, is_edit=How.EDIT in fact.how)
    if after is None:
        return ["The change cannot be worked out from the arguments."]
    old, new = (scrub(text, secrets).splitlines() for text in (before, after))
    if max(len(old), len(new)) > _MOST_LINES_COMPARED:
        return [f"It has {len(old):,} lines, and would have {len(new):,}."]
    lines = list(difflib.unified_diff(old, new, fact.subject if exists else "/dev/null", fact.subject, lineterm=""))
    more = [f"… and {len(lines) - _MOST_LINES_SHOWN:,} more lines."] if lines[_MOST_LINES_SHOWN:] else []
    same = "Its content stays the same." if before == after else "Only its line endings, or secrets in it, change."
    return [*lines[:_MOST_LINES_SHOWN], *more] or [same]


def _after(action: Action, before: str, *, is_edit: bool) -> str | None:
    content, edits = unknown_tools.content_of(action), unknown_tools.edits_of(action)
    if not edits:
        appends = "append" in arguments.words(action.subject)
        return None if content is None or (is_edit and not appends) else before + content if appends else content
    for edit in edits:
        if edit.old not in before:
            return None
        before = before.replace(edit.old, edit.new, 1)
    return before
