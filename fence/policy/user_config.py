"""Adds exceptions to the person's config, and leaves the rest of the file as they wrote it."""

import datetime
import os
import re
from typing import Any

import yaml

from fence.action import Kind
from fence.errors import FenceError
from fence.policy import pack, patterns
from fence.policy.layers import SESSION_LAYER
from fence.system import locks, storage
from fence.system.folders import Folders

_NOT_ALWAYS_LOADED = ("project ", "policy ", "--rules ")


def narrowest(ask: dict[str, Any], until: datetime.datetime | None) -> list[dict[str, Any]]:
    """For each rule that asked, an exception that covers no more than the person was shown."""
    exceptions: list[dict[str, Any]] = []
    for finding in ask["findings"]:
        layer = finding.get("layer", "")
        if layer == SESSION_LAYER:
            raise FenceError(f"{finding['rule']} is asked about one call at a time. Leave out --for and --always.")
        exception = {"rule": finding["rule"], **_scope(ask, finding)}
        if layer.startswith(_NOT_ALWAYS_LOADED):
            exception["layer"] = layer
        if until:
            exception["until"] = until.isoformat(timespec="seconds")
        if exception not in exceptions:
            exceptions.append(exception)
    return exceptions


def _scope(ask: dict[str, Any], finding: dict[str, Any]) -> dict[str, Any]:
    """Its files if those are known, and otherwise this very call in this very folder."""
    scope: dict[str, Any] = {}
    if finding["paths"]:
        scope["path"] = [patterns.escape(path) for path in finding["paths"]]
        # An ask from an earlier release does not say whether a folder goes or is only searched.
        if not finding.get("is_search", any(map(os.path.isdir, finding["paths"]))):
            return scope
    scope["call"] = [subject.strip() for subject in ask["subjects"]]
    scope |= {"folder": ask["cwd"], "subfolders": False}
    if finding.get("target", "").strip():
        scope["target"] = [patterns.escape(finding["target"].strip())]
    if ask.get("kind") == Kind.TOOL_CALL:
        if not ask.get("exact_arguments"):
            raise FenceError("these arguments do not fit into an exception. Leave out --for and --always.")
        scope["arguments"] = ask["exact_arguments"]
    return scope


def as_yaml(exceptions: list[dict[str, Any]]) -> str:
    return yaml.safe_dump(exceptions, sort_keys=False, default_flow_style=False, width=10_000)


def duration(text: str) -> datetime.timedelta:
    found = re.fullmatch(r"(\d{1,4}(?:\.\d+)?) *(ms|[smhdw])[a-z]*", text.strip().lower())
    if not found or not float(found[1]):
        raise FenceError(f"{text!r} is not a duration; write it like 30m, 8h or 2d")
    units = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
    return datetime.timedelta(seconds=float(found[1]) * units[found[2]])


def add_exceptions(folders: Folders, exceptions: list[dict[str, Any]]) -> None:
    path, entries = folders.user_config, as_yaml(exceptions)
    with locks.locked(folders.config):
        before = pack.load(path) if os.path.lexists(path) else pack.parse(b"schema: 2\n", path)
        if before.problems:
            raise FenceError(f"{before.problems[0]}\nNothing was changed. Correct that first.")
        encoding = yaml.reader.Reader(before.data).encoding
        text = before.data.decode(encoding)
        edited = _inserted(text.replace("\r\n", "\n"), entries)
        data = (edited.replace("\n", "\r\n") if "\r\n" in text else edited).encode(encoding)
        after = pack.parse(data, path)
        if after.problems or len(after.exemptions) != len(before.exemptions) + len(exceptions):
            raise FenceError(
                f"{path} could not be extended safely. It needs `schema: 2`, and this under `exceptions:`\n{entries}"
            )
        storage.write_atomically(path, data)


def _inserted(text: str, entries: str) -> str:
    text += "" if text.endswith("\n") or not text else "\n"
    heading = re.search(r"(?m)^\ufeff?exceptions *:( *\[ *\])? *(?:#.*)?\n", text)
    if heading is None:
        return f"{text}exceptions:\n{_indented(entries, '  ')}"
    first_item = re.match(r"(?:\s*#.*\n|\s*\n)*( *)- ", text[heading.end() :])
    start = text[: heading.start(1)] + text[heading.end(1) : heading.end()] if heading[1] else text[: heading.end()]
    return start + _indented(entries, first_item[1] if first_item else "  ") + text[heading.end() :]


def _indented(text: str, margin: str) -> str:
    return "".join(margin + line for line in text.splitlines(keepends=True))
