"""The person's side of an ask: what `fence allow` lists, shows and lets through."""

import datetime
import time
from typing import Any, NamedTuple

from fence.enforce import approvals
from fence.errors import FenceError
from fence.policy import user_config
from fence.system import storage
from fence.system.folders import Folders
from fence.system.portable import os

Ask = dict[str, Any]
"""As `approvals.offer` stored it."""

_FIELDS_OF_AN_ASK: dict[str, Any] = {
    "code": str,
    "digest": str,
    "time": int | float,
    "agent": str | None,
    "cwd": str,
    "subjects": list,
    "explanation": list,
    "findings": list,
}


class Pending(NamedTuple):
    asks: list[Ask]
    """The newest first."""
    skipped: list[str]
    """Why each file that could not be read was left out."""


def pending(folders: Folders) -> Pending:
    asks = []
    skipped = []
    for path in _ask_files(folders):
        try:
            ask = _read_ask(path)
        except FenceError as error:
            skipped.append(str(error))
            continue
        if ask and ask["time"] > time.time() - approvals.SECONDS_PENDING:
            asks.append(ask)
    asks.sort(key=lambda ask: ask["time"], reverse=True)
    return Pending(asks, skipped)


def _ask_files(folders: Folders) -> list[str]:
    folder = approvals.asks_folder(folders)
    if not os.path.isdir(folder):
        return []
    return [os.path.join(folder, name) for name in sorted(os.listdir(folder)) if name.endswith(".json")]


def _read_ask(path: str) -> Ask:
    """Empty if the file has gone meanwhile."""
    ask = storage.read_record(path, approvals.VERSION)
    if ask and not _is_complete(ask):
        raise storage.Damaged(f"{path} is damaged: a part of it is missing")
    return ask


def _is_complete(ask: Ask) -> bool:
    if not all(key in ask and isinstance(ask[key], kind) for key, kind in _FIELDS_OF_AN_ASK.items()):
        return False
    return bool(ask["findings"]) and all(_is_a_finding(finding) for finding in ask["findings"])


def _is_a_finding(finding: object) -> bool:
    return isinstance(finding, dict) and "rule" in finding and isinstance(finding.get("paths"), list)


def find(folders: Folders, code: str) -> Ask:
    for ask in pending(folders).asks:
        if ask["code"] == code.strip().lower():
            return ask
    raise FenceError(
        f"no ask is pending under the code {code!r}. `fence allow` lists those that are; a deny has no code."
    )


def described(ask: Ask) -> list[str]:
    """The call, its arguments, and why Fence asked."""
    lines = []
    for subject in ask["subjects"]:
        lines += subject.split("\n")
    lines += ask.get("arguments", ())
    lines += ask["explanation"]
    return lines


def end_of(duration: str | None) -> datetime.datetime | None:
    """When an exception ends that starts now. Without a duration, it never does."""
    if not duration:
        return None
    return datetime.datetime.now().astimezone() + user_config.duration(duration)


def add_exceptions(folders: Folders, ask: Ask, exceptions: list[dict[str, Any]]) -> None:
    """Answers the ask with exceptions in the person's config."""
    user_config.add_exceptions(folders, exceptions)
    approvals.settle(folders, ask)
