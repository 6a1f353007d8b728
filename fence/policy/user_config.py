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
_SECONDS_PER_UNIT = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_DEFAULT_MARGIN = "  "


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
        names_a_folder = any(map(os.path.isdir, finding["paths"]))
        if not finding.get("is_search", names_a_folder):
            return scope
    scope["call"] = [subject.strip() for subject in ask["subjects"]]
    scope["folder"] = ask["cwd"]
    scope["subfolders"] = False
    if target := finding.get("target", "").strip():
        scope["target"] = [patterns.escape(target)]
    if ask.get("kind") == Kind.TOOL_CALL:
        if not ask.get("exact_arguments"):
            raise FenceError("these arguments do not fit into an exception. Leave out --for and --always.")
        scope["arguments"] = ask["exact_arguments"]
    return scope


def as_yaml(exceptions: list[dict[str, Any]]) -> str:
    return yaml.safe_dump(exceptions, sort_keys=False, default_flow_style=False, width=10_000)


def duration(text: str) -> datetime.timedelta:
    found = re.fullmatch(r"(?P<amount>\d{1,4}(?:\.\d+)?) *(?P<unit>ms|[smhdw])[a-z]*", text.strip().lower())
    if not found or float(found["amount"]) == 0:
        raise FenceError(f"{text!r} is not a duration; write it like 30m, 8h or 2d")
    return datetime.timedelta(seconds=float(found["amount"]) * _SECONDS_PER_UNIT[found["unit"]])


def add_exceptions(folders: Folders, exceptions: list[dict[str, Any]]) -> None:
    path = folders.user_config
    entries = as_yaml(exceptions)
    with locks.locked(folders.config):
        before = _present_or_new(path)
        if before.problems:
            raise FenceError(f"{before.problems[0]}\nNothing was changed. Correct that first.")
        data = _extended(before.data, entries)
        after = pack.parse(data, path)
        if after.problems or len(after.exemptions) != len(before.exemptions) + len(exceptions):
            raise FenceError(
                f"{path} could not be extended safely. It needs `schema: 2`, and this under `exceptions:`\n{entries}"
            )
        storage.write_atomically(path, data)


def _present_or_new(path: str) -> pack.Pack:
    if os.path.lexists(path):
        return pack.load(path)
    return pack.parse(b"schema: 2\n", path)


def _extended(data: bytes, entries: str) -> bytes:
    """The file with these entries, in its own encoding and with its own line endings."""
    encoding = yaml.reader.Reader(data).encoding
    text = data.decode(encoding)
    edited = _inserted(text.replace("\r\n", "\n"), entries)
    if "\r\n" in text:
        edited = edited.replace("\n", "\r\n")
    return edited.encode(encoding)


def _inserted(text: str, entries: str) -> str:
    """Puts the entries first under `exceptions:`, as far indented as those that are there."""
    if text and not text.endswith("\n"):
        text += "\n"
    heading = re.search(r"(?m)^(?P<key>\ufeff?exceptions *:)(?: *\[ *\])?(?P<line_end> *(?:#.*)?\n)", text)
    if heading is None:
        return f"{text}exceptions:\n{_indented(entries, _DEFAULT_MARGIN)}"
    above = text[: heading.start()]
    below = text[heading.end() :]
    first_item = re.match(r"(?:\s*#.*\n|\s*\n)*(?P<margin> *)- ", below)
    margin = first_item["margin"] if first_item else _DEFAULT_MARGIN
    # An empty list after the key, as in `exceptions: []`, is left out.
    return above + heading["key"] + heading["line_end"] + _indented(entries, margin) + below


def _indented(text: str, margin: str) -> str:
    return "".join(margin + line for line in text.splitlines(keepends=True))
