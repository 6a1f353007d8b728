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
from typing import Any

from fence import storage, wording
from fence.action import Action
from fence.audit.trail import action_digest
from fence.errors import FenceError
from fence.folders import Folders
from fence.policy.layers import NO_UNDO_RULE
from fence.redaction import redact
from fence.verdict import Decision, Verdict

VERSION = 1
SECONDS_GRANTED = 600
_SECONDS_PENDING = 24 * 3600
_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # Nothing that reads as another character.


def _folder(folders: Folders) -> str:
    return os.path.join(folders.state, "asks")


def digest_of(actions: Sequence[Action], verdict: Verdict) -> str:
    """Covers what was found too, so that a script edited after the approval does not inherit it."""
    calls = [actions[0].agent, action_digest(actions)]
    found = sorted({(f.rule, f.fact.subject, str(f.fact.run)) for f in verdict.objections if f.rule != NO_UNDO_RULE})
    return hashlib.sha256(json.dumps([calls, found], sort_keys=True, default=str).encode()).hexdigest()


def _code(digest: str) -> str:
    return "".join(_ALPHABET[byte % len(_ALPHABET)] for byte in bytes.fromhex(digest)[:6])


def offer(folders: Folders, actions: Sequence[Action], verdict: Verdict, redacted: Sequence[Any]) -> str:
    digest, folder = digest_of(actions, verdict), _folder(folders)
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
        "findings": [
            {"rule": f.rule, "layer": f.layer, "paths": [] if f.fact.host or f.fact.does == "send" else f.fact.paths}
            for f in asks
        ],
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
    grant = storage.read_record(used, VERSION)
    return grant.get("digest") == digest and 0 <= time.time() - grant["granted"] <= SECONDS_GRANTED


def pending(folders: Folders) -> list[dict[str, Any]]:
    folder = _folder(folders)
    names = [name for name in os.listdir(folder) if name.endswith(".json")] if os.path.isdir(folder) else []
    asks = filter(None, (storage.read_record(os.path.join(folder, name), VERSION) for name in names))
    return sorted((ask for ask in asks if ask["time"] > time.time() - _SECONDS_PENDING), key=lambda ask: -ask["time"])


def find(folders: Folders, code: str) -> dict[str, Any]:
    for ask in pending(folders):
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
