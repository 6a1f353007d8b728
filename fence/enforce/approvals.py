"""Codes for asks, and the person's one-time approval of them.

An ask is the file CODE.json, and its approval the file CODE.granted. Using one up is a rename,
so of several calls at once exactly one gets it.
"""

import hashlib
import json
import shlex
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from fence.action import Action
from fence.audit.trail import action_digest
from fence.enforce import consent
from fence.facts import Loss, Send
from fence.policy.exemptions import MOST_FILES_IN_AN_EXCEPTION, exact_arguments
from fence.policy.layers import NO_UNDO_RULE
from fence.stakes.machine import Machine
from fence.stakes.survey import files_reached
from fence.system import storage
from fence.system.budget import has_passed
from fence.system.folders import Folders
from fence.system.portable import os
from fence.text import wording
from fence.text.redaction import redact
from fence.text.secrets.finding import Known
from fence.verdict import Decision, Finding, Verdict

VERSION = 1
SECONDS_GRANTED = 600
SECONDS_PENDING = 24 * 3600
_CODE_LENGTH = 6
_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # Nothing that reads as another character.


def asks_folder(folders: Folders) -> str:
    return os.path.join(folders.state, "asks")


def digest_of(actions: Sequence[Action], verdict: Verdict) -> str:
    """Covers what was found too, so that a script edited after the approval does not inherit it."""
    calls = [actions[0].agent, action_digest(actions)]
    found = {
        (finding.rule, finding.fact.subject, str(finding.fact.run))
        for finding in verdict.objections
        if finding.rule != NO_UNDO_RULE
    }
    text = json.dumps([calls, sorted(found)], sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()


def code_of(digest: str) -> str:
    first_bytes = bytes.fromhex(digest)[:_CODE_LENGTH]
    return "".join(_ALPHABET[byte % len(_ALPHABET)] for byte in first_bytes)


def _scope(finding: Finding, machine: Machine, secrets: Known) -> dict[str, Any]:
    """What an exception for this finding may cover."""
    fact = finding.fact
    loss = fact.stake.loss
    is_on_this_disk = not (fact.host or isinstance(fact, Send))
    scope = {
        "rule": finding.rule,
        "layer": finding.layer,
        "paths": fact.paths if is_on_this_disk else [],
        "target": redact(fact.subject, secrets),
        "is_search": False,
    }
    if address := consent.address_of(fact):
        scope["is_an_address"] = address == scope["target"]
    elif fact.run and fact.run.is_direct and not scope["paths"]:
        command = shlex.join([fact.run.called_as or fact.run.program, *fact.run.words])
        if redact(command, secrets) == command:
            scope |= {"command": command, "cwd": fact.run.cwd}
    if scope["paths"] and loss and loss.pick:
        # A search's paths are the folders in which it searches, and say nothing of what it finds.
        if files := _files_found(machine, loss):
            scope["paths"] = files
        else:
            scope["is_search"] = True
    return scope


def _files_found(machine: Machine, search: Loss) -> list[str] | None:
    if has_passed(machine.budget.saving_ends):
        return None
    return files_reached(machine, search, MOST_FILES_IN_AN_EXCEPTION)


def offer(machine: Machine, actions: Sequence[Action], verdict: Verdict, secrets: Known) -> str:
    """Stores an ask for `fence allow`, and returns its code."""
    digest = digest_of(actions, verdict)
    code = code_of(digest)
    asks = [finding for finding in verdict.findings if finding.decision is Decision.ASK]
    record = {
        "code": code,
        "digest": digest,
        "time": time.time(),
        "agent": actions[0].agent,
        "cwd": actions[0].cwd,
        "kind": actions[0].kind,
        "subjects": [redact(action.subject, secrets) for action in actions],
        "explanation": wording.lines(verdict),
        "findings": [_scope(finding, machine, secrets) for finding in asks],
        "exact_arguments": exact_arguments(actions[0], secrets),
        "arguments": wording.arguments(actions[0], secrets),
    }
    folder = asks_folder(machine.folders)
    storage.write_record(os.path.join(folder, f"{code}.json"), VERSION, record)
    _remove_expired(folder)
    return code


def _remove_expired(folder: str) -> None:
    for entry in os.scandir(folder):
        with suppress(FileNotFoundError):
            if entry.stat().st_mtime < time.time() - SECONDS_PENDING:
                os.unlink(entry.path)


def use(folders: Folders, actions: Sequence[Action], verdict: Verdict, request_id: str) -> bool:
    """Uses up the person's approval of this call, and tells whether there was one that still holds."""
    digest = digest_of(actions, verdict)
    stem = os.path.join(asks_folder(folders), code_of(digest))
    used = f"{stem}.used-{request_id}"
    with suppress(FileNotFoundError, NotADirectoryError):
        os.rename(f"{stem}.granted", used)
    try:
        approval = storage.read_record(used, VERSION)
    except storage.Damaged:
        return False
    granted_at = approval.get("granted")
    if approval.get("digest") != digest or not isinstance(granted_at, int | float):
        return False
    return 0 <= time.time() - granted_at <= SECONDS_GRANTED


def grant(folders: Folders, ask: dict[str, Any]) -> None:
    path = os.path.join(asks_folder(folders), f"{ask['code']}.granted")
    storage.write_record(path, VERSION, {"digest": ask["digest"], "granted": time.time()})
    settle(folders, ask)


def settle(folders: Folders, ask: dict[str, Any]) -> None:
    """Takes an ask off the list of those that are pending."""
    with suppress(FileNotFoundError):
        os.unlink(os.path.join(asks_folder(folders), f"{ask['code']}.json"))


def withdraw(folders: Folders, code: str) -> bool:
    """Takes back an approval that has not been used yet, and tells whether there was one."""
    with suppress(FileNotFoundError, NotADirectoryError):
        if set(code) <= set(_ALPHABET):
            os.unlink(os.path.join(asks_folder(folders), f"{code}.granted"))
            return True
    return False
