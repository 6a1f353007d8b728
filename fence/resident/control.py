"""Asks the running resident for its status, or to stop."""

import json
from typing import Any

from fence.errors import FenceError
from fence.resident import relay
from fence.system.portable import os


def send(request: str) -> dict[str, Any]:
    """The resident's answer, which is empty if none is running."""
    path = relay.socket_path(os.environ.get("XDG_RUNTIME_DIR", ""))
    try:
        answer = relay.exchange(path, request)
    except TimeoutError as error:
        raise FenceError("the resident does not answer; the next hook call will replace it") from error
    except OSError:
        return {}
    if not answer:
        return {}
    return dict(json.loads(answer))
