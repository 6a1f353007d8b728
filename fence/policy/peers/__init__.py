"""Reads a `--policy` file: a pack of Fence's, or a policy of AgentFence or AgentShield, as schema 2."""

from typing import Any

from fence.policy import document, pack
from fence.policy.document import Node, Unreadable
from fence.policy.pack import Pack
from fence.policy.peers import agentfence, agentshield
from fence.policy.peers.translation import Reading, as_node
from fence.policy.shapes import plain

_ONLY_IN_AGENTFENCE = {"tools", "defaults", "groups", "imports", "redaction"}


def load(path: str) -> Pack:
    try:
        data = document.read_bytes(path)
        root = document.parse(data)
    except Unreadable as error:
        return pack.unreadable(path, b"", error)
    reading = Reading(path, contents={}, problems=[])
    if _is_agentshield(root):
        return _as_pack(agentshield.translate(root, reading), data, reading)
    if _is_agentfence(root):
        return _as_pack(agentfence.translate(root, reading), data, reading)
    return pack.parse(data, path)


def _as_pack(translation: dict[str, Any], data: bytes, reading: Reading) -> Pack:
    root = as_node(translation, line=1)
    # The imported files count as the pack's bytes too, so that a change to one of them is noticed.
    all_data = b"\0".join([data, *reading.contents.values()])
    loaded = pack.of_document(root, all_data, reading.file)
    return loaded._replace(
        problems=tuple(reading.problems) or loaded.problems,
        translation=plain(root),
        imported=tuple(reading.contents),
    )


def _keys(node: Node | None) -> dict[str, Node]:
    if node and isinstance(node.value, dict):
        return node.value
    return {}


def _is_agentshield(root: Node) -> bool:
    keys = _keys(root)
    if "schema" in keys:
        return False
    if "defaultAction" in keys:
        return True
    rules = keys.get("rules")
    if rules is None or not isinstance(rules.value, list):
        return False
    return any("action" in _keys(rule) for rule in rules.value)


def _is_agentfence(root: Node) -> bool:
    keys = _keys(root)
    if "schema" in keys:
        return False
    # Fence has these two keys as well, but with a single word for a value.
    has_sections = any(_keys(keys.get(name)) for name in ("taint", "audit"))
    return has_sections or any(key in _ONLY_IN_AGENTFENCE for key in keys)
