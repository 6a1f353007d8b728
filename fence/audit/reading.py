"""Reads the log for people: filtered, followed or summed up."""

import datetime
import json
import os
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from fence.audit import log
from fence.errors import FenceError
from fence.policy.user_config import duration
from fence.stakes.paths import within

Record = dict[str, Any]


def parse(line: bytes) -> Record | None:
    try:
        record = json.loads(line)
        is_whole = all(isinstance(record[key], str) for key in ("decision", "reason_code")) and record["seq"] > 0
        is_whole &= isinstance(record["action"]["subject"], str) and bool(time_of(record).tzinfo)
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    return dict(record) if is_whole else None


def time_of(record: Record) -> datetime.datetime:
    return datetime.datetime.fromisoformat(record["time"])


def moment(text: str) -> datetime.datetime:
    try:
        return datetime.datetime.fromisoformat(text).astimezone()
    except ValueError:
        try:
            return datetime.datetime.now(datetime.UTC) - duration(text)
        except FenceError as error:
            raise FenceError(f"{text!r} is neither a duration such as 2h nor a date such as 2030-01-31") from error


class Filter(NamedTuple):
    since: datetime.datetime | None = None
    decisions: frozenset[str] = frozenset()
    agent: str | None = None
    folder: str | None = None

    def keeps(self, record: Record) -> bool:
        return (
            (self.since is None or time_of(record) >= self.since)
            and (not self.decisions or record["decision"] in self.decisions)
            and self.agent in (None, record.get("agent"))
            and (self.folder is None or within(os.path.realpath(str(record.get("cwd"))), self.folder))
        )


def records(path: str) -> Iterator[Record | None]:
    return (parse(line) for _, _, line in log.lines(path) if line.strip())


def follow(path: str, after: int) -> Iterator[Record]:
    """The records after this number, as they come, through rotations."""
    place = (0, 0)
    while True:
        try:
            with open(path, "rb") as file:
                inode = os.fstat(file.fileno()).st_ino
                file.seek(place[1] if inode == place[0] else 0)
                new = [line for line in file if line.endswith(b"\n")] if inode == place[0] else []
                is_rotated = inode != place[0]
                place = (inode, 0 if is_rotated else place[1] + sum(map(len, new)))
        except FileNotFoundError:
            new, is_rotated = [], False
        for record in filter(None, records(path) if is_rotated else map(parse, new)):
            if record["seq"] > after:
                after = record["seq"]
                yield record
        time.sleep(0.2)


def summarize(path: str, top: int) -> dict[str, Any]:
    counts: dict[str, Counter[str]] = {key: Counter() for key in ("decisions", "agents", "tools", "rules", "reasons")}
    malformed, first, last = 0, None, None
    for record in records(path):
        if record is None:
            malformed += 1
            continue
        action, first, last = record["action"], first or record["time"], record["time"]
        tool = action["subject"] if action.get("kind") == "tool_call" else action.get("tool") or action.get("kind")
        values = (record["decision"], record.get("agent"), tool, record.get("rule"), record["reason_code"])
        for counter, value in zip(counts.values(), values, strict=True):
            counter.update([str(value)] if value else [])
    tops = {key: dict(counter.most_common(None if key == "decisions" else top)) for key, counter in counts.items()}
    return {"total": counts["decisions"].total(), "malformed": malformed, "first": first, "last": last, **tops}
