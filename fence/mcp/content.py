"""The parts of a server's message that a model or a person reads."""

from collections.abc import Iterator, Sequence
from typing import Any

from fence.calls import arguments
from fence.text.scrubbing import scrub, scrub_value

_ANY_VALUE = frozenset({"structuredContent", "data", "input"})
# The protocol's own tokens and base64, which mean nothing to a reader and break when touched.
_OPAQUE = frozenset(
    "type mimeType role resultType requestState progressToken taskId nextCursor blob status level method mode "
    "requestedSchema io.modelcontextprotocol/related-task io.modelcontextprotocol/subscriptionId".split()
)


def _is_opaque(key: str, holder: dict[str, Any]) -> bool:
    return key in _OPAQUE or (key == "data" and holder.get("type") in ("image", "audio"))


def scrubbed(value: Any, secrets: Sequence[Any]) -> Any:
    if isinstance(value, list):
        return [scrubbed(item, secrets) for item in value]
    if not isinstance(value, dict):
        return scrub(value, secrets) if isinstance(value, str) else value
    return {
        key: item if _is_opaque(key, value) else (scrub_value if key in _ANY_VALUE else scrubbed)(item, secrets)
        for key, item in value.items()
    }


def texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        yield from (text for item in value for text in texts(item))
    elif isinstance(value, dict):
        for key, item in value.items():
            if not _is_opaque(key, value) and key != "_meta":
                yield from _of_any_value(item) if key in _ANY_VALUE else texts(item)


def _of_any_value(value: Any) -> list[str]:
    return [*(text for _, text in arguments.strings(value)), *arguments.keys_and_numbers(value)]
