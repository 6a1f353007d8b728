"""The packages of a JavaScript repository that holds several."""

import json
import re
from fnmatch import fnmatchcase
from typing import Any

from fence.programs import tasks
from fence.shell import globs, targets
from fence.shell.call import Call
from fence.shell.holes import as_written
from fence.stakes.disk import Shape
from fence.system.portable import os

_LISTED_PATTERN = re.compile(r"""(?m)^ *- *["']?([\w.*/-]+)["']? *(?:#.*)?$""")
_MOST_LOOKED_AT = 200
_MOST_FOLLOWED = 20


def members(call: Call, start: str, selectors: list[str]) -> list[str]:
    """The folders of the packages that the selectors name, by folder or by name. Without any, all of them."""
    chosen, names = [], []
    for selector in selectors:
        folder = call.path(os.path.join(start, selector))
        if call.shape(f"{folder}/package.json") is Shape.FILE:
            chosen.append(folder)
        else:
            names.append(selector.strip(".^"))  # The dots also take in a package's dependencies.
    if names or not selectors:
        chosen += [folder for folder in _all_members(call, start) if not names or _is_named(call, folder, names)]
    return chosen[:_MOST_FOLLOWED]


def _all_members(call: Call, start: str) -> list[str]:
    patterns: object
    if listing := tasks.nearest(call, start, ["pnpm-workspace.yaml"]):
        patterns = _LISTED_PATTERN.findall(listing.text)
    elif listing := tasks.nearest(call, start, ["package.json"]):
        patterns = _field(listing.text, "workspaces")
        if isinstance(patterns, dict):
            patterns = patterns.get("packages")
    else:
        return []
    folders = []
    for pattern in tasks.strings(patterns)[:_MOST_LOOKED_AT]:
        # One level is enough for `packages/**`, and keeps out of node_modules.
        wanted = globs.activate(call.holes.admit(pattern).replace("**", "*")) + "/package.json"
        manifests = targets.existing(call.holes, call.disk, wanted, listing.folder)
        folders += [os.path.dirname(path) for path in manifests if call.shape(path) is Shape.FILE]
    return folders[:_MOST_LOOKED_AT]


def _is_named(call: Call, folder: str, patterns: list[str]) -> bool:
    name = str(_field(call.disk.read(f"{folder}/package.json") or "", "name"))
    without_scope = name.rpartition("/")[2]
    return any(fnmatchcase(each, as_written(pattern)) for pattern in patterns for each in (name, without_scope))


def _field(manifest: str, name: str) -> Any:
    try:
        return json.loads(manifest)[name]
    except (ValueError, KeyError, TypeError):
        return None
