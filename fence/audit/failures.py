"""The log of Fence's own failures."""

import json
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from fence.system import storage
from fence.system.folders import Folders
from fence.system.portable import open, os
from fence.text.redaction import redact

VERSION = 1
FILE = "failures.jsonl"
_MOST_BYTES = 1_000_000
_MOST_FOR_A_REQUEST = 10
_LONGEST_FAILURE = 500


def record(env: Mapping[str, str], agent: str, request_id: str, failures: Sequence[str]) -> None:
    """A request that is tried twice is recorded once."""
    if not failures:
        return
    entry = {
        "version": VERSION,
        "time": time.time(),
        "agent": agent,
        "request": request_id,
        "failures": [redact(failure)[:_LONGEST_FAILURE] for failure in failures[:_MOST_FOR_A_REQUEST]],
    }
    line = json.dumps(entry).encode() + b"\n"
    # The person has been shown the failure either way.
    with suppress(OSError):
        path = os.path.join(storage.private_folder(Folders.of(env).state), FILE)
        if os.path.exists(path) and os.path.getsize(path) > _MOST_BYTES:
            os.replace(path, path + ".1")
        descriptor = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)
        with open(descriptor, "r+b", buffering=0) as log:
            if request_id.encode() not in log.read():
                log.write(line)


def since(folders: Folders, moment: float) -> list[str]:
    """The failures after a moment, the oldest first."""
    found: list[str] = []
    with suppress(OSError), open(os.path.join(folders.state, FILE), "rb") as log:
        for line in log:
            with suppress(ValueError, KeyError, TypeError):
                entry = json.loads(line)
                if entry["time"] > moment:
                    found += entry["failures"]
    return found
