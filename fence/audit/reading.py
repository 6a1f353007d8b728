"""Reads the log for people: filtered, followed or summed up."""

import datetime
import json
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from fence.audit import log
from fence.stakes.paths import within
from fence.system.portable import open, os
from fence.system.spelling import real_path

Record = dict[str, Any]
COUNTED = ("decisions", "agents", "tools", "rules", "reasons")
"""What a summary counts records by."""
_SECONDS_BETWEEN_LOOKS = 0.2
_SHORTEST_PART_OF_AN_ID = 6


def parse(line: bytes) -> Record | None:
    """None if the line is not a whole record."""
    try:
        record: Record = json.loads(line)
        texts = (record["decision"], record["reason_code"], record["action"]["subject"])
        has_its_texts = all(isinstance(text, str) for text in texts)
        if has_its_texts and record["seq"] > 0 and time_of(record).tzinfo:
            return record
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    return None


def records(path: str) -> Iterator[Record | None]:
    """None stands for a malformed line."""
    for _file, _number, line in log.lines(path):
        if line.strip():
            yield parse(line)


def time_of(record: Record) -> datetime.datetime:
    return datetime.datetime.fromisoformat(record["time"])


class Filter(NamedTuple):
    since: datetime.datetime | None = None
    decisions: frozenset[str] = frozenset()
    agent: str | None = None
    folder: str | None = None
    session: str | None = None
    """A whole id, or its start or its end."""
    touches: Callable[[Record], bool] | None = None

    def keeps(self, record: Record) -> bool:
        if self.since is not None and time_of(record) < self.since:
            return False
        if self.decisions and record["decision"] not in self.decisions:
            return False
        if self.agent is not None and record.get("agent") != self.agent:
            return False
        if self.session is not None and not _is_of_the_session(record, self.session):
            return False
        if self.touches is not None and not self.touches(record):
            return False
        if self.folder is None:
            return True
        return within(real_path(str(record.get("cwd"))), self.folder)


def _is_of_the_session(record: Record, given: str) -> bool:
    session = str(record.get("session_id") or "")
    is_a_part = len(given) >= _SHORTEST_PART_OF_AN_ID and (session.startswith(given) or session.endswith(given))
    return is_a_part or session == given


def select(path: str, wanted: Filter, *, last: int | None, follow: bool, must_exist: bool) -> Iterator[Record]:
    """The wanted records, or the `last` so many of them. With `follow` it never ends, and adds each new one."""
    newest = 0
    held_back: deque[Record] = deque(maxlen=last)
    if must_exist or os.path.exists(path):
        for record in records(path):
            if record is None:
                continue
            newest = record["seq"]
            if not wanted.keeps(record):
                continue
            if last is None:
                yield record
            else:
                held_back.append(record)
    yield from held_back
    if follow:
        yield from filter(wanted.keeps, _follow(path, after=newest))


class _Place(NamedTuple):
    """How far the log has been read. A rotation gives it another inode."""

    inode: int
    offset: int


def _follow(path: str, after: int) -> Iterator[Record]:
    """The records after this number, as they come, through rotations."""
    place = _Place(inode=0, offset=0)
    while True:
        found, place = _read_on(path, place)
        for record in found:
            if record is not None and record["seq"] > after:
                after = record["seq"]
                yield record
        time.sleep(_SECONDS_BETWEEN_LOOKS)


def _read_on(path: str, place: _Place) -> tuple[Iterable[Record | None], _Place]:
    """What has been added, and where that ends. After a rotation, that may be anywhere in the log."""
    try:
        with open(path, "rb") as file:
            inode = os.fstat(file.fileno()).st_ino
            if inode != place.inode:
                return records(path), _Place(inode, offset=0)
            file.seek(place.offset)
            whole_lines = [line for line in file if line.endswith(b"\n")]
    except FileNotFoundError:
        return [], place
    bytes_read = sum(len(line) for line in whole_lines)
    return map(parse, whole_lines), _Place(inode, place.offset + bytes_read)


def summarize(path: str, top: int) -> dict[str, Any]:
    """Every decision is counted; of the rest, only the `top` commonest are named."""
    counts: dict[str, Counter[str]] = {key: Counter() for key in COUNTED}
    malformed = 0
    first = last = None
    for record in records(path):
        if record is None:
            malformed += 1
            continue
        if first is None:
            first = record["time"]
        last = record["time"]
        for key, value in _counted_values(record).items():
            if value:
                counts[key][str(value)] += 1

    summary = {"total": counts["decisions"].total(), "malformed": malformed, "first": first, "last": last}
    commonest = {key: dict(counter.most_common(top)) for key, counter in counts.items()}
    commonest["decisions"] = dict(counts["decisions"].most_common())
    return {**summary, **commonest}


def _counted_values(record: Record) -> dict[str, object]:
    return {
        "decisions": record["decision"],
        "agents": record.get("agent"),
        "tools": _tool_of(record["action"]),
        "rules": record.get("rule"),
        "reasons": record["reason_code"],
    }


def _tool_of(action: dict[str, Any]) -> object:
    if action.get("kind") == "tool_call":
        return action["subject"]
    return action.get("tool") or action.get("kind")
