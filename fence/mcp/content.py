"""The parts of a server's message that a model or a person reads."""

from collections.abc import Callable, Iterator
from typing import Any

from fence.calls import arguments
from fence.text.redaction import with_each_string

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


def with_each_text(value: Any, treat: Callable[[str, str], str]) -> Any:
    if isinstance(value, str):
        return treat(value, "")
    if isinstance(value, list):
        return [with_each_text(item, treat) for item in value]
    if not isinstance(value, dict):
        return value
    treated = {}
    for key, item in value.items():
        if _is_opaque(key, value):
            treated[key] = item
        elif key in _FREE_FORM:
            treated[key] = with_each_string(item, treat)
        else:
            treated[key] = with_each_text(item, treat)
    return treated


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
