"""Who is at work in one workspace: the agent sessions, and their calls that have not yet ended."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from fence.errors import FenceError
from fence.system.portable import open, os
from fence.undo.checkpoints.steps import Caller

VERSION = 1
FILE = "activity.json"
_MOST_SESSIONS = 16
_MOST_OPEN_CALLS = 64
_SECONDS_OF_A_SHARED_CALL = 120
_COMPACT = json.JSONEncoder(separators=(",", ":"), check_circular=False)


@dataclass
class OpenCall:
    caller: Caller
    key: str
    """By which the report of its end is known."""
    since: int = 0
    """The number of the last step before it."""
    is_asked: bool = False
    is_followed: bool = True
    """Whether its end will be reported. An earlier release registered no hook for that."""
    snapshot_kind: str | None = None
    """Of the snapshot of what it was predicted to destroy."""
    moved: list[str] = field(default_factory=list)
    """Paths that it was predicted to move, perhaps out of the workspace."""
    other_roots: list[str] = field(default_factory=list)
    """Other workspaces that it reaches into, and is open in too."""
    goes_on: bool = False
    """It leaves something running in the background."""
    has_returned: bool = False
    only_edits: bool = False
    """It replaces passages that it spells out, as an edit tool does."""
    told: list[str] = field(default_factory=list)
    """The paths and commits of whose loss the person has had notice beforehand."""

    @property
    def id(self) -> str:
        return self.caller.id

    def as_json(self) -> dict[str, Any]:
        return {**vars(self), "caller": list(self.caller.as_json().values())}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "OpenCall":
        caller = Caller.from_json(dict(zip(Caller._fields, record["caller"], strict=True)))
        return cls(**{**record, "caller": caller})


@dataclass
class Session:
    turn: float
    """When its latest turn began."""
    turn_id: str | None = None
    is_followed: bool = False
    """It has reported a prompt or the end of a call."""
    has_prompts: bool = False
    is_idle: bool = False
    """Its turn is over, so the person is likely at work."""
    notices: list[list[str]] = field(default_factory=list)
    """Not yet delivered, each as a snapshot's id and the text."""


class Activity:
    """Its user holds the lock on the folder."""

    def __init__(self, folder: str) -> None:
        self._file = os.path.join(folder, FILE)
        self._stored = b""
        self._forget()
        self.read()

    def _forget(self) -> None:
        self.calls: list[OpenCall] = []
        self.sessions: dict[str, Session] = {}
        """The one with the latest turn comes last."""
        self.paused_until = 0.0

    def read(self) -> None:
        """Takes in what another process has written since the last `save`."""
        stored = b""
        with suppress(FileNotFoundError), open(self._file, "rb", buffering=0) as file:
            stored = file.read()
        if stored == self._stored:
            return
        self._forget()
        # It is rewritten in place, for speed. If a crash garbles it, only the open calls are forgotten.
        with suppress(ValueError, KeyError, TypeError):
            self._parse(stored)
        self._stored = stored

    def _parse(self, stored: bytes) -> None:
        record = json.loads(stored)
        if record["version"] > VERSION:
            raise FenceError(f"{self._file} was written by a newer Fence; upgrade Fence")
        self.sessions = {name: Session(**fields) for name, fields in record["sessions"].items()}
        self.calls = [OpenCall.from_json(call) for call in record["calls"]]
        self.paused_until = record["paused_until"]

    def save(self) -> None:
        self.sessions = dict(list(self.sessions.items())[-_MOST_SESSIONS:])
        self.calls = self.calls[-_MOST_OPEN_CALLS:]
        record = {
            "version": VERSION,
            "sessions": {name: vars(session) for name, session in self.sessions.items()},
            "calls": [call.as_json() for call in self.calls],
            "paused_until": self.paused_until,
        }
        # Padding spares cutting the file, and keeps its size the same from one call to the next.
        data = _COMPACT.encode(record).encode().ljust(max(len(self._stored), 2048))
        if data != self._stored:
            descriptor = os.open(self._file, os.O_WRONLY | os.O_CREAT, 0o600)
            try:
                os.write(descriptor, data)
            finally:
                os.close(descriptor)
            self._stored = data

    def session(self, name: str, *, is_hooked: bool = True) -> Session:
        if name not in self.sessions:
            self.sessions[name] = Session(time.time())
            if not is_hooked and self.has_a_hooked_call:
                # It serves that agent, and starts no turn of its own.
                self.sessions = {name: self.sessions.pop(name), **self.sessions}
        return self.sessions[name]

    def begin_turn(self, name: str) -> Session:
        session = self.sessions.pop(name, None) or Session(0)
        session.turn = time.time()
        self.sessions[name] = session
        return session

    @property
    def has_a_hooked_call(self) -> bool:
        """Has an agent just started a call, of which a proxy or `exec` may be a part?"""
        running = [call.caller for call in self.calls if not call.has_returned]
        return any(call.is_hooked and time.time() - call.started < _SECONDS_OF_A_SHARED_CALL for call in running)

    @property
    def latest_session(self) -> str | None:
        return next(reversed(self.sessions), None)

    def call(self, session: str, key: str) -> OpenCall | None:
        for call in self.calls:
            if (call.caller.session, call.key) == (session, key) and not call.has_returned:
                return call
        return None
