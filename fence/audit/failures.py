"""The log of Fence's own failures."""

import json
import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from fence.system import storage
from fence.system.folders import Folders
from fence.text.redaction import redact

VERSION = 1
_MOST_BYTES = 1_000_000


def record(env: Mapping[str, str], agent: str, request_id: str, failures: Sequence[str]) -> None:
    if not failures:
        return
    entry = {"version": VERSION, "time": time.time(), "agent": agent, "request": request_id}
    line = json.dumps({**entry, "failures": [redact(failure)[:500] for failure in failures[:10]]})
    # The person has been shown the failure either way.
    with suppress(OSError):
        path = os.path.join(storage.private_folder(Folders.of(env).state), "failures.jsonl")
        if os.path.exists(path) and os.path.getsize(path) > _MOST_BYTES:
            os.replace(path, path + ".1")
        with open(os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600), "r+b", buffering=0) as log:
            if request_id.encode() not in log.read():
                log.write(line.encode() + b"\n")


def since(folders: Folders, moment: float) -> list[str]:
    """The failures after a moment, the oldest first."""
    found: list[str] = []
    with suppress(OSError), open(os.path.join(folders.state, "failures.jsonl"), "rb") as log:
        for line in log:
            with suppress(ValueError, KeyError, TypeError):
                entry = json.loads(line)
                found += entry["failures"] if entry["time"] > moment else []
    return found
