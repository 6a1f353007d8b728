"""The file that Gemini CLI takes a path to mean. Its hook gets the path as the model wrote it."""

import re
from collections import deque
from urllib.parse import unquote

from fence.system.portable import os

# Gemini CLI looks into 50, but leaves out all that git ignores.
_MOST_FOLDERS_SEARCHED = 1000
_NEVER_SEARCHED = frozenset({".git", ".venv", "node_modules"})


def of_a_file(path: str, cwd: str) -> str:
    return decoded(_without_a_mention(path.replace("\0", ""), cwd), cwd)


def decoded(path: str, _cwd: str) -> str:
    """As a part of a URL is, unless one of its escapes is malformed."""
    if re.search(r"%(?![0-9A-Fa-f]{2})", path):
        return path
    try:
        return unquote(path, errors="strict")
    except UnicodeDecodeError:
        return path


def _without_a_mention(path: str, cwd: str) -> str:
    """A leading `@` is dropped, unless something here has such a name, as `@types` may."""
    if not path.startswith("@") or os.path.exists(os.path.join(cwd, path)):
        return path
    bare = path[1:].lstrip("/\\")
    first_part = re.split(r"[/\\]", path)[0]
    if not bare or (first_part != "@" and os.path.exists(os.path.join(cwd, first_part))):
        return path
    return bare


def to_edit(path: str, cwd: str) -> list[str]:
    """For a relative path that leads nowhere, it edits a file further down whose path ends in that way."""
    named = of_a_file(path, cwd)
    if os.path.isabs(path) or os.path.exists(os.path.join(cwd, named)):
        return [named]
    return _ending_in(_without_a_mention(path.replace("\0", ""), cwd), cwd) or [named]


def _ending_in(ending: str, cwd: str) -> list[str]:
    """The nearest first."""
    found = []
    pending = deque([cwd])
    for _ in range(_MOST_FOLDERS_SEARCHED):
        if not pending:
            break
        folder, subfolders, names = next(os.walk(pending.popleft()), ("", [], []))
        path = os.path.join(folder, os.path.basename(ending))
        if os.path.basename(ending) in names and path.endswith(ending):
            found.append(path)
        inner = [os.path.join(folder, name) for name in sorted(subfolders) if name not in _NEVER_SEARCHED]
        pending += [each for each in inner if not os.path.islink(each)]
    return found
