"""The parts of a server's message that a model or a person reads."""

from collections.abc import Iterator, Sequence
from typing import Any

from fence.calls import arguments
from fence.text.scrubbing import scrub, scrub_value

# Below these keys stands the server's own data, in which no key has a meaning for the protocol.
_FREE_FORM = frozenset({"structuredContent", "data", "input"})
# The protocol's own tokens and base64, which mean nothing to a reader and break when touched.
_OPAQUE = frozenset(
    {
        "type",
        "mimeType",
        "role",
        "resultType",
        "requestState",
        "progressToken",
        "taskId",
        "nextCursor",
        "blob",
        "status",
        "level",
        "method",
        "mode",
        "requestedSchema",
        "io.modelcontextprotocol/related-task",
        "io.modelcontextprotocol/subscriptionId",
    }
)


def _is_opaque(key: str, holder: dict[str, Any]) -> bool:
    if key == "data":
        return holder.get("type") in ("image", "audio")
    return key in _OPAQUE


def scrubbed(value: Any, secrets: Sequence[Any]) -> Any:
    if isinstance(value, str):
        return scrub(value, secrets)
    if isinstance(value, list):
        return [scrubbed(item, secrets) for item in value]
    if not isinstance(value, dict):
        return value
    clean = {}
    for key, item in value.items():
        if _is_opaque(key, value):
            clean[key] = item
        elif key in _FREE_FORM:
            clean[key] = scrub_value(item, secrets)
        else:
            clean[key] = scrubbed(item, secrets)
    return clean


def texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from texts(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if _is_opaque(key, value) or key == "_meta":
                continue
            if key in _FREE_FORM:
                yield from _free_form_texts(item)
            else:
                yield from texts(item)


def _free_form_texts(value: Any) -> Iterator[str]:
    for _, text in arguments.strings(value):
        yield text
    yield from arguments.keys_and_numbers(value)
