"""The patch format of Codex and OpenCode, split into one Action per file."""

import re
from dataclasses import replace

from fence.action import Action, Edit, Kind

_HEADER = re.compile(r"^[ \t]*\*\*\* (Add File|Update File|Delete File): *(.*?)[ \t\r]*$", re.MULTILINE)
_MOVE = re.compile(r"^[ \t]*\*\*\* Move to: *(.*?)[ \t\r]*$", re.MULTILINE)


def split(patch: str, call: Action) -> list[Action]:
    """`call` supplies what the files share: the folder, the agent and its session."""
    actions = []
    _, *sections = _HEADER.split(patch)
    for verb, path, body in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
        action = replace(call, kind=Kind.FILE_WRITE, subject=path)
        if verb == "Delete File":
            actions.append(replace(action, removes=True))
        elif verb == "Add File":
            actions.append(replace(action, content=_side(body, "+")))
        else:
            hunks = (Edit(_side(hunk, " -"), _side(hunk, " +")) for hunk in re.split(r"(?m)^@@.*$", body))
            action = replace(action, edits=tuple(hunk for hunk in hunks if hunk.old != hunk.new))
            move = _MOVE.search(body)
            actions.append(replace(action, subject=move[1], moved_from=path) if move else action)
    return actions


def _side(hunk: str, signs: str) -> str:
    return "".join(line[1:] + "\n" for line in hunk.splitlines() if line and line[0] in signs)
