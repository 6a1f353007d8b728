"""Codes for asks, and the person's one-time approval of them.

An ask is the file CODE.json, and its approval the file CODE.granted. Using one up is a rename,
so of several calls at once exactly one gets it.
"""

import hashlib
import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from fence.action import Action
from fence.audit.trail import action_digest
from fence.errors import FenceError
from fence.facts import Send
from fence.policy.exemptions import MOST_FILES_IN_AN_EXCEPTION, exact_arguments
from fence.policy.layers import NO_UNDO_RULE
from fence.stakes.machine import Machine
from fence.stakes.survey import files_reached
from fence.system import storage
from fence.system.budget import has_passed
from fence.system.folders import Folders
from fence.text import wording
from fence.text.redaction import redact
from fence.verdict import Decision, Finding, Verdict

VERSION = 1
SECONDS_GRANTED = 600
_SECONDS_PENDING = 24 * 3600
_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # Nothing that reads as another character.
_FIELDS_OF_AN_ASK: dict[str, Any] = {
    "code": str,
    "digest": str,
    "time": int | float,
    "cwd": str,
    "subjects": list,
    "explanation": list,
    "findings": list,
}


def _folder(folders: Folders) -> str:
    return os.path.join(folders.state, "asks")


def digest_of(actions: Sequence[Action], verdict: Verdict) -> str:
    """Covers what was found too, so that a script edited after the approval does not inherit it."""
    calls = [actions[0].agent, action_digest(actions)]
    found = sorted({(f.rule, f.fact.subject, str(f.fact.run)) for f in verdict.objections if f.rule != NO_UNDO_RULE})
    return hashlib.sha256(json.dumps([calls, found], sort_keys=True, default=str).encode()).hexdigest()


def _code(digest: str) -> str:
    return "".join(_ALPHABET[byte % len(_ALPHABET)] for byte in bytes.fromhex(digest)[:6])


def _scope(finding: Finding, machine: Machine, redacted: Sequence[Any]) -> dict[str, Any]:
    """What an exception for this finding may cover."""
    fact, loss = finding.fact, finding.fact.stake.loss
    is_on_this_disk = not (fact.host or isinstance(fact, Send))
    scope = {
        "rule": finding.rule,
        "layer": finding.layer,
        "paths": fact.paths if is_on_this_disk else [],
        "target": redact(fact.subject, redacted),
        "is_search": False,
    }
    if scope["paths"] and loss and loss.pick:
        # Its paths are the folders in which it searches, and say nothing of what it finds.
        is_late = has_passed(machine.budget.saving_ends)
        files = None if is_late else files_reached(machine, loss, MOST_FILES_IN_AN_EXCEPTION)
        scope |= {"paths": files} if files else {"is_search": True}
    return scope


def offer(machine: Machine, actions: Sequence[Action], verdict: Verdict, redacted: Sequence[Any]) -> str:
    digest, folder = digest_of(actions, verdict), _folder(machine.folders)
    asks = [finding for finding in verdict.findings if finding.decision is Decision.ASK]
    record = {
        "code": _code(digest),
        "digest": digest,
        "time": time.time(),
        "agent": actions[0].agent,
        "cwd": actions[0].cwd,
        "kind": actions[0].kind,
        "subjects": [redact(action.subject, redacted) for action in actions],
        "explanation": wording.lines(verdict),
        "findings": [_scope(finding, machine, redacted) for finding in asks],
        "exact_arguments": exact_arguments(actions[0], redacted),
        "arguments": wording.arguments(actions[0], redacted),
    }
    storage.write_record(os.path.join(folder, f"{record['code']}.json"), VERSION, record)
    for entry in os.scandir(folder):
        with suppress(FileNotFoundError):
            if entry.stat().st_mtime < time.time() - _SECONDS_PENDING:
                os.unlink(entry.path)
    return _code(digest)


def use(folders: Folders, actions: Sequence[Action], verdict: Verdict, request_id: str) -> bool:
    digest = digest_of(actions, verdict)
    stem = os.path.join(_folder(folders), _code(digest))
    used = f"{stem}.used-{request_id}"
    with suppress(FileNotFoundError, NotADirectoryError):
        os.rename(f"{stem}.granted", used)
    try:
        grant = storage.read_record(used, VERSION)
    except storage.Damaged:
        return False
    granted = grant.get("granted")
    if grant.get("digest") != digest or not isinstance(granted, int | float):
        return False
    return 0 <= time.time() - granted <= SECONDS_GRANTED


class Pending(NamedTuple):
    asks: list[dict[str, Any]]
    """The newest first."""
    skipped: list[str]
    """Why each file that could not be read was left out."""


def pending(folders: Folders) -> Pending:
    folder, found = _folder(folders), Pending([], [])
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        if not name.endswith(".json"):
            continue
        try:
            ask = _read_ask(os.path.join(folder, name))
        except FenceError as error:
            found.skipped.append(str(error))
            continue
        if ask and ask["time"] > time.time() - _SECONDS_PENDING:
            found.asks.append(ask)
    found.asks.sort(key=lambda ask: -ask["time"])
    return found


def _read_ask(path: str) -> dict[str, Any]:
    ask = storage.read_record(path, VERSION)
    if not ask:
        return ask
    has_fields = all(isinstance(ask.get(key), kind) for key, kind in _FIELDS_OF_AN_ASK.items())
    if not has_fields or not ask["findings"] or not all(map(_is_a_finding, ask["findings"])):
        raise storage.Damaged(f"{path} is damaged: a part of it is missing")
    return ask


def _is_a_finding(finding: object) -> bool:
    return isinstance(finding, dict) and "rule" in finding and isinstance(finding.get("paths"), list)


def find(folders: Folders, code: str) -> dict[str, Any]:
    for ask in pending(folders).asks:
        if ask["code"] == code.strip().lower():
            return ask
    raise FenceError(
        f"no ask is pending under the code {code!r}. `fence allow` lists those that are; a deny has no code."
    )


def grant(folders: Folders, ask: dict[str, Any]) -> None:
    path = os.path.join(_folder(folders), f"{ask['code']}.granted")
    storage.write_record(path, VERSION, {"digest": ask["digest"], "granted": time.time()})
    settle(folders, ask)


def settle(folders: Folders, ask: dict[str, Any]) -> None:
    with suppress(FileNotFoundError):
        os.unlink(os.path.join(_folder(folders), f"{ask['code']}.json"))
