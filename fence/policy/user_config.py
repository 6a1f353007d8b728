"""Adds and removes exceptions in the person's config, and leaves the rest of the file as they wrote it."""

import datetime
import re
from collections.abc import Callable
from typing import Any

import yaml

from fence.action import Kind
from fence.errors import FenceError
from fence.policy import pack, patterns
from fence.policy.layers import SESSION_LAYER
from fence.policy.pack import Exemption
from fence.system import locks, storage
from fence.system.folders import Folders
from fence.system.portable import os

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
        exception = {"rule": finding["rule"], "id": ask["code"], **_scope(ask, finding)}
        if layer.startswith(_NOT_ALWAYS_LOADED):
            exception["layer"] = layer
        if until:
            exception["until"] = until.isoformat(timespec="seconds")
        if exception not in exceptions:
            exceptions.append(exception)
    return exceptions


def _scope(ask: dict[str, Any], finding: dict[str, Any]) -> dict[str, Any]:
    """Its files or its address if those are known, and otherwise this very command in this very folder."""
    scope: dict[str, Any] = {}
    if finding["paths"]:
        scope["path"] = [patterns.escape(path) for path in finding["paths"]]
        # An ask from an earlier release does not say whether a folder goes or is only searched.
        names_a_folder = any(map(os.path.isdir, finding["paths"]))
        if not finding.get("is_search", names_a_folder):
            return scope
    if finding.get("command"):
        scope["call"] = [finding["command"]]
    elif not finding.get("is_an_address"):
        scope["call"] = [subject.strip() for subject in ask["subjects"]]
    scope["folder"] = finding.get("cwd", ask["cwd"])
    scope["subfolders"] = False
    if target := finding.get("target", "").strip():
        scope["target"] = [patterns.escape(target)]
    if ask.get("kind") == Kind.TOOL_CALL and "call" in scope and not finding.get("command"):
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
        before = _sound_or_new(path)
        data = _edited(before.data, lambda text: _inserted(text, entries))
        after = pack.parse(data, path)
        if after.problems or len(after.exemptions) != len(before.exemptions) + len(exceptions):
            raise FenceError(
                f"{path} could not be extended safely. It needs `schema: 2`, and this under `exceptions:`\n{entries}"
            )
        storage.write_atomically(path, data)


def remove_exceptions(folders: Folders, is_meant: Callable[[Exemption], bool]) -> list[Exemption]:
    """Returns those that it has removed."""
    path = folders.user_config
    with locks.locked(folders.config):
        before = _sound_or_new(path)
        positions = [position for position, exemption in enumerate(before.exemptions) if is_meant(exemption)]
        if not positions:
            return []
        data = _edited(before.data, lambda text: _without(text, positions))
        after = pack.parse(data, path)
        kept = [exemption.meaning for exemption in before.exemptions if not is_meant(exemption)]
        if after.problems or [exemption.meaning for exemption in after.exemptions] != kept:
            line = before.exemptions[positions[0]].line
            raise FenceError(f"{path} could not be changed safely. Remove the exception on line {line} by hand.")
        storage.write_atomically(path, data)
    return [before.exemptions[position] for position in positions]


def _without(text: str, positions: list[int]) -> str:
    """Takes out these entries of `exceptions`, and leaves the comments around them."""
    body = text.removeprefix("\ufeff")
    mark = text.removesuffix(body)
    root = yaml.compose(body)
    assert root
    entries = next(value for key, value in root.value if key.value == "exceptions")
    nodes = entries.value if isinstance(entries, yaml.SequenceNode) else [entries]
    for position in reversed(positions):
        above = body[: nodes[position].start_mark.index]
        below = body[_end_of(nodes[position]) :]
        if entries.flow_style:
            body = above + re.sub(r"\A\s*,\s*", "", below)
        else:
            body = re.sub(r" *(?:-\s+)?\Z", "", above) + re.sub(r"\A *(?:#.*)?\n?", "", below)
    return mark + body


def _end_of(node: yaml.Node) -> int:
    """The parser's own mark for the end of a block lies past the comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        last = node.value[-1]
        node = last[1] if isinstance(node, yaml.MappingNode) else last
    if isinstance(node, yaml.ScalarNode) and node.style in ("|", ">") and node.end_mark.column == 0:
        return int(node.end_mark.index) - 1  # It has taken the line break along.
    return int(node.end_mark.index)


def _sound_or_new(path: str) -> pack.Pack:
    if not os.path.lexists(path):
        return pack.parse(b"schema: 2\n", path)
    config = pack.load(path)
    if config.problems:
        raise FenceError(f"{config.problems[0]}\nNothing was changed. Correct that first.")
    return config


def _edited(data: bytes, edit: Callable[[str], str]) -> bytes:
    """The file stays in its own encoding, and keeps its own line endings."""
    encoding = yaml.reader.Reader(data).encoding
    text = data.decode(encoding)
    edited = edit(text.replace("\r\n", "\n"))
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
