"""The exceptions that are in force, for `fence allow --list` and `--revoke`."""

import datetime
import hashlib
from typing import Any

from fence.enforce import approvals
from fence.errors import FenceError
from fence.policy import layers, user_config
from fence.policy.pack import Exemption
from fence.stakes.machine import Machine

_ID_LENGTH = 6


def _id_of(exemption: Exemption) -> str:
    """One that was written by hand is named after what it says."""
    return exemption.code or hashlib.sha256(exemption.meaning.encode()).hexdigest()[:_ID_LENGTH]


def listed(machine: Machine) -> list[dict[str, Any]]:
    now = datetime.datetime.now(datetime.UTC)
    records = []
    for exemption, layer in layers.assemble(machine).exemptions:
        until = exemption.until
        record = {"id": _id_of(exemption), "rule": exemption.rule, "covers": exemption.scope, "layer": layer.name}
        records.append({**record, "until": until and until.isoformat(), "expired": bool(until and until <= now)})
    return records


def revoke(machine: Machine, name: str) -> list[str]:
    """`name` is an exception's id, an ask's code or a rule's id. Returns what has been taken back, in words."""
    name = name.strip()
    is_withdrawn = approvals.withdraw(machine.folders, name.lower())
    removed = user_config.remove_exceptions(
        machine.folders, lambda exemption: name.lower() in (_id_of(exemption).lower(), exemption.rule.lower())
    )
    revoked = [f"the exception to {exemption.rule} for {exemption.scope}" for exemption in removed]
    if is_withdrawn:
        revoked.append(f"the one-time approval {name}")
    if revoked:
        return revoked
    for record in listed(machine):
        if name in (record["id"], record["rule"]):
            raise FenceError(f"that exception comes from the {record['layer']}, so remove it there")
    raise FenceError(f"no exception has the id {name!r}; `fence allow --list` shows them")
