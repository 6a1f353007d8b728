"""The ledger: whole calls, secrets and all, so that previewed ones can be run later.

It is chained like the audit log, so an edit that turns a denied call into a previewed one shows.
"""

import datetime
import json
import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from fence.audit import chain, log, verify
from fence.errors import FenceError
from fence.system import locks, storage
from fence.system.portable import open, os

FORMAT = "ledger-1"
PREVIEWED = "previewed"
_LONGEST_LINE = 500_000_000
# The first entry names its format within this many bytes.
_START_BYTES = 200


class Ledger:
    def __init__(self, path: str) -> None:
        self.path = os.path.abspath(path)
        self._log = log.Log(self.path, math.inf, longest_line=_LONGEST_LINE)

    def prepare(self) -> None:
        """Creates the file, for its owner alone to read. Refuses an existing file that is not a ledger."""
        storage.private_folder(os.path.dirname(self.path))
        if os.path.exists(self.path) and not os.path.isfile(self.path):
            raise FenceError(f"{self.path} is not a regular file")
        with open(os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600), "rb") as file:
            self._check_format(file.read(_START_BYTES))
        storage.keep_private(self.path)

    def _check_format(self, start: bytes) -> None:
        if not start or f'"format":"{FORMAT}"'.encode() in start:
            return
        is_cut_off = len(start) < _START_BYTES and chain.could_be_torn(start)
        if is_cut_off:
            return
        if b'"format":"ledger-' in start:
            raise FenceError(f"{self.path} was written by a newer Fence; upgrade Fence")
        raise FenceError(f"{self.path} is not a ledger of Fence's")

    def add(self, **fields: Any) -> None:
        now = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds")
        self._log.append({"format": FORMAT, "time": now, **fields})

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keeps other replays out, since two at once would each run the same calls."""
        with open(self.path, "rb") as file:
            self._check_format(file.read(_START_BYTES))
        with ExitStack() as stack:
            try:
                stack.enter_context(locks.locked(self.path, seconds=0))
            except TimeoutError as error:
                raise FenceError(f"another replay of {self.path} is running") from error
            yield

    def waiting(self) -> list[dict[str, Any]]:
        """The previewed calls that no replay has started or declined, in order."""
        if problem := verify.verify(self.path, longest=_LONGEST_LINE).problem:
            raise FenceError(f"{self.path} has been changed, so nothing was replayed: {problem}")
        calls: dict[str, dict[str, Any]] = {}
        for _, _, line in log.lines(self.path, _LONGEST_LINE):
            if not chain.link_of(line.rstrip(b"\n")):
                continue
            entry = json.loads(line)
            if "replays" in entry:
                calls.pop(entry["replays"], None)
            elif entry.get("outcome") == PREVIEWED:
                calls[entry["id"]] = entry
        return list(calls.values())
