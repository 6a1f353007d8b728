"""Asks the running resident for its status, or to stop."""

import json
import time
from typing import Any

from fence.errors import FenceError
from fence.resident import launch, relay
from fence.system.portable import os

_SECONDS_BETWEEN_LOOKS = 0.05


def send(request: str) -> dict[str, Any]:
    """The resident's answer, which is empty if none is running."""
    path = relay.socket_path(os.environ.get("XDG_RUNTIME_DIR", ""))
    while launch.is_starting(path):
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    try:
        answer = relay.exchange(path, request)
    except TimeoutError as error:
        raise FenceError("the resident does not answer; the next hook call will replace it") from error
    except OSError:
        return {}
    if not answer:
        return {}
    return dict(json.loads(answer))
