"""What Fence remembers of one agent session: its turns, its calls, what was stopped, and what was approved.

The file only ever grows by a line, so that parallel calls need no lock. It is read only when something is at stake.
"""

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from fence.system import storage
from fence.system.folders import Folders
from fence.system.portable import os

VERSION = 1
_KEY_LENGTH = 24
_MOST_BYTES_READ = 4_000_000
_MOST_CALLS_SIDE_BY_SIDE = 5
_SECONDS_IN_A_DAY = 86_400
_COMPACT = json.JSONEncoder(separators=(",", ":"), check_circular=False)


class Event(StrEnum):
    PROMPT = "prompt"
    START = "start"
    END = "end"
    YES = "yes"
    """Fence itself has heard the person approve."""
    STOPPED = "stopped"
    LOSS = "loss"
    SUMMARY = "summary"
    MASKED = "masked"
    """It has only the secrets' names, as has the next one."""
    EXPOSED = "exposed"


Entry = dict[str, Any]


class EndedCall(NamedTuple):
    """One that is known to have run."""

    began: float
    ended: float
    start: Entry


class SessionMemory:
    def __init__(self, folders: Folders, session: str) -> None:
        self.session = session
        self._folder = os.path.join(folders.state, "sessions")
        key = hashlib.sha256(os.fsencode(session)).hexdigest()[:_KEY_LENGTH]
        self._file = os.path.join(self._folder, f"{key}.jsonl")

    def note(self, event: Event, **fields: object) -> None:
        """Without room for the line, Fence only asks more than it needs to."""
        given = {name: value for name, value in fields.items() if value}
        entry = {"version": VERSION, "event": event, "time": time.time(), **given}
        with suppress(OSError):
            storage.private_folder(self._folder)
            # The line break in front ends a line that a crash has cut short.
            storage.append(self._file, b"\n" + _COMPACT.encode(entry).encode())

    def file_beside(self, ending: str) -> str:
        return self._file.removesuffix(".jsonl") + ending

    def forget_old_sessions(self, days: float) -> None:
        with suppress(OSError):
            for file in os.scandir(self._folder):
                if file.stat().st_mtime < time.time() - days * _SECONDS_IN_A_DAY:
                    os.unlink(file.path)

    @cached_property
    def _lines(self) -> list[bytes]:
        return storage.last_lines(self._file, _MOST_BYTES_READ)

    def entries(self, *events: Event) -> Iterator[Entry]:
        """The oldest first. A line that is damaged, or is from a newer Fence, is passed over."""
        marks = [f'"event":"{event}"'.encode() for event in events]
        for line in self._lines:
            if any(mark in line for mark in marks):
                with suppress(ValueError, KeyError, TypeError):
                    entry = json.loads(line)
                    if entry["version"] <= VERSION and entry["time"] > 0:
                        yield entry

    def has_no_ends(self) -> bool:
        """Have many calls run without their ends being reported?"""
        ran = [start for start in self.entries(Event.START) if not start.get("is_asked")]
        return len(ran) > _MOST_CALLS_SIDE_BY_SIDE and not any(self.entries(Event.END))

    @cached_property
    def ended_calls(self) -> list[EndedCall]:
        """A call that the person has declined never ends."""
        started: dict[str | None, Entry] = {}
        calls = []
        for entry in self.entries(Event.START, Event.END, Event.PROMPT):
            if entry["event"] == Event.PROMPT:
                # Some agents give a later call the same key.
                started = {key: start for key, start in started.items() if not start.get("is_asked")}
            elif entry["event"] == Event.START:
                started[entry.get("key")] = entry
            elif start := started.pop(entry.get("key"), None):
                began = max(start["time"], entry.get("began", 0))
                calls.append(EndedCall(began, entry["time"], start))
        return calls

    @cached_property
    def calls_without_an_end(self) -> set[str | None]:
        """By id. There are none where the agent has no hooks but the one before a call."""
        if not any(self.entries(Event.END, Event.PROMPT)):
            return set()
        started = {start.get("id") for start in self.entries(Event.START)}
        return started - {call.start.get("id") for call in self.ended_calls}

    @cached_property
    def turn_began(self) -> float:
        """Without a hook for prompts, some agents still tell their turns apart."""
        if prompts := list(self.entries(Event.PROMPT)):
            return float(prompts[-1]["time"])
        began = 0.0
        turn = None
        for start in self.entries(Event.START):
            if start.get("turn", turn) != turn:
                turn, began = start["turn"], start["time"]
        return began
