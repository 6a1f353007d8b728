"""The tools that each server has offered, and which of them the person accepts. There is one file for each server."""

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from fence.enforce.approvals import code_of
from fence.errors import FenceError
from fence.mcp.wire import Message
from fence.system import locks, storage
from fence.system.folders import Folders
from fence.system.portable import os

VERSION = 1
_ID_LENGTH = 16
_MOST_TOOLS = 5000
_MOST_VERSIONS_OF_A_KIND = 5
_SECONDS_FOR_THE_FIRST_LISTING = 60
# These are for the client's own use, and some servers fill them anew at each start.
_NOT_FOR_THE_MODEL = ("_meta", "icons")
# A server may build these lists from a set, in any order.
_UNORDERED = ("required", "enum")


class State(StrEnum):
    FIRST = "first"
    """It was there when the server was first used."""
    APPROVED = "approved"
    NOTICED = "noticed"
    """It came later, and only proxies without `--pin` have met it."""
    HELD = "held"


@dataclass
class Version:
    """One definition of a tool: its name, description, schemas and annotations."""

    digest: str
    definition: Message
    state: State
    time: float
    is_offered: bool = True
    """False once the server has listed another in its place."""

    @property
    def name(self) -> str:
        return str(self.definition["name"])

    @property
    def is_accepted(self) -> bool:
        return self.state in (State.FIRST, State.APPROVED)


@dataclass
class Pins:
    server: str
    first_use_ends: float
    """Until then a new tool is accepted, since the first listing may have several pages. Its last page ends that."""
    tools: dict[str, list[Version]] = field(default_factory=dict)
    """The oldest version first."""

    @property
    def id(self) -> str:
        return _id_of(self.server)

    @property
    def versions(self) -> list[Version]:
        return [version for versions in self.tools.values() for version in versions]

    @property
    def offered(self) -> list[Version]:
        return [version for version in self.versions if version.is_offered]

    def code(self, version: Version) -> str:
        """For `fence allow`. It stands for this very definition."""
        return code_of(_sha256([self.server, version.digest]))

    def find(self, name: str, digest: str) -> Version | None:
        for version in self.tools.get(name, ()):
            if version.digest == digest:
                return version
        return None

    def last_accepted(self, name: str) -> Version | None:
        for version in reversed(self.tools.get(name, ())):
            if version.is_accepted:
                return version
        return None

    def add(self, definition: Message, digest: str, state: State) -> Version:
        """Makes room by forgetting the oldest version, but a change never pushes out one that is accepted."""
        version = Version(digest, _for_the_model(definition), state, time.time())
        if version.name not in self.tools and len(self.tools) >= _MOST_TOOLS:
            raise FenceError(f"the server has offered more than {_MOST_TOOLS} tools")
        versions = self.tools.setdefault(version.name, [])
        accepted = [each for each in versions if each.is_accepted]
        waiting = [each for each in versions if not each.is_accepted]
        versions[:] = [*accepted[-_MOST_VERSIONS_OF_A_KIND:], *waiting[-_MOST_VERSIONS_OF_A_KIND:], version]
        return version


def _sha256(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _id_of(server: str) -> str:
    return _sha256(server)[:_ID_LENGTH]


def _for_the_model(tool: Message) -> Message:
    return {key: value for key, value in tool.items() if key not in _NOT_FOR_THE_MODEL}


def in_order(value: Any, key: str = "") -> Any:
    """With the lists sorted whose order means nothing."""
    if isinstance(value, dict):
        return {name: in_order(item, name) for name, item in value.items()}
    if not isinstance(value, list):
        return value
    items = [in_order(item) for item in value]
    if key in _UNORDERED:
        items.sort(key=str)
    return items


def digest_of(tool: Message) -> str:
    return _sha256(in_order(_for_the_model(tool)))


def file_of(folders: Folders, server: str) -> str:
    return os.path.join(folders.pins, f"{_id_of(server)}.json")


def files(folders: Folders) -> list[str]:
    if not os.path.isdir(folders.pins):
        return []
    return [os.path.join(folders.pins, name) for name in sorted(os.listdir(folders.pins)) if name.endswith(".json")]


def read(path: str) -> Pins | None:
    """None if there is no such file. A damaged one is an error, since starting anew would accept every tool."""
    advice = "Delete it to accept the server's tools as they are now"
    try:
        record = storage.read_record(path, VERSION)
        return _from_record(record) if record else None
    except storage.Damaged as error:
        raise storage.Damaged(f"{error}. {advice}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise storage.Damaged(f"{path} is damaged: a part of it is missing. {advice}") from error


def read_all(folders: Folders) -> tuple[list[Pins], list[str]]:
    """Every server's pins, and why each file that could not be read was left out."""
    found = []
    problems = []
    for path in files(folders):
        try:
            if pins := read(path):
                found.append(pins)
        except FenceError as error:
            problems.append(str(error))
    return sorted(found, key=lambda pins: pins.server), problems


def _from_record(record: dict[str, Any]) -> Pins:
    pins = Pins(str(record["server"]), float(record["first_use_ends"]))
    for entry in record["tools"]:
        state = State(entry["state"])
        version = Version(entry["digest"], entry["definition"], state, float(entry["time"]), entry["is_offered"])
        pins.tools.setdefault(version.name, []).append(version)
    return pins


def _as_record(pins: Pins) -> dict[str, Any]:
    tools = [dict(vars(version)) for version in pins.versions]
    return {"server": pins.server, "first_use_ends": pins.first_use_ends, "tools": tools}


@contextmanager
def editing(folders: Folders, server: str) -> Iterator[Pins]:
    """Several proxies, and the person, may be at one server's file at once."""
    path = file_of(folders, server)
    with locks.locked(folders.pins):
        stored = read(path)
        before = _as_record(stored) if stored else None
        pins = stored or Pins(server, time.time() + _SECONDS_FOR_THE_FIRST_LISTING)
        yield pins
        if (after := _as_record(pins)) != before:
            storage.write_record(path, VERSION, after)


def forget(folders: Folders, server: str) -> None:
    with locks.locked(folders.pins):
        os.unlink(file_of(folders, server))
