"""Reads a `--policy` file: a pack of Fence's, or a policy of AgentFence or AgentShield, as schema 2."""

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
    peer = agentshield if _is_agentshield(root) else agentfence if _is_agentfence(root) else None
    if peer is None:
        return pack.parse(data, path)
    reading = Reading(path, {}, [])
    translated = as_node(peer.translate(root, reading), 1)
    loaded = pack.of_document(translated, b"\0".join([data, *reading.contents.values()]), path)
    return loaded._replace(
        problems=tuple(reading.problems) or loaded.problems,
        translation=plain(translated),
        imported=tuple(reading.contents),
    )


def _keys(node: Node | None) -> dict[str, Node]:
    return node.value if node and isinstance(node.value, dict) else {}


def _is_agentshield(root: Node) -> bool:
    keys = _keys(root)
    rules = keys["rules"].value if "rules" in keys else None
    has_actions = isinstance(rules, list) and any("action" in _keys(rule) for rule in rules)
    return "schema" not in keys and ("defaultAction" in keys or has_actions)


def _is_agentfence(root: Node) -> bool:
    keys = _keys(root)
    has_sections = any(_keys(keys.get(name)) for name in ("taint", "audit"))
    return "schema" not in keys and (has_sections or not _ONLY_IN_AGENTFENCE.isdisjoint(keys))
