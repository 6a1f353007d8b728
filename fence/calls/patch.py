"""The patch format of Codex and OpenCode, split into one Action per file."""

import re
from dataclasses import replace

from fence.action import Action, Edit, Kind

_HEADER = re.compile(r"^[ \t]*\*\*\* (Add File|Update File|Delete File): *(.*?)[ \t\r]*$", re.MULTILINE)
_MOVE = re.compile(r"^[ \t]*\*\*\* Move to: *(.*?)[ \t\r]*$", re.MULTILINE)
_HUNK_HEADER = re.compile(r"^@@.*$", re.MULTILINE)


def split(patch: str, call: Action) -> list[Action]:
    """`call` supplies what the files share: the folder, the agent and its session."""
    actions = []
    # After the text before the first header, each file gives its verb, its path and its body.
    _, *sections = _HEADER.split(patch)
    for verb, path, body in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
        action = replace(call, kind=Kind.FILE_WRITE, subject=path)
        if verb == "Delete File":
            action = replace(action, removes=True)
        elif verb == "Add File":
            action = replace(action, content=_lines_marked(body, ("+",)))
        else:
            action = replace(action, edits=_edits(body))
            if move := _MOVE.search(body):
                action = replace(action, subject=move[1], moved_from=path)
        actions.append(action)
    return actions


def _edits(body: str) -> tuple[Edit, ...]:
    edits = []
    for hunk in _HUNK_HEADER.split(body):
        old = _lines_marked(hunk, (" ", "-"))
        new = _lines_marked(hunk, (" ", "+"))
        if old != new:
            edits.append(Edit(old, new))
    return tuple(edits)


def _lines_marked(hunk: str, signs: tuple[str, ...]) -> str:
    """The lines that begin with one of these signs, without it."""
    return "".join(line[1:] + "\n" for line in hunk.splitlines() if line.startswith(signs))
