"""The settings that packs may give, and which changes to them loosen."""

from collections.abc import Sequence
from typing import Any, NamedTuple

_TAINT_EFFECTS = ("off", "ask", "deny")
"""The mildest first."""
_STRICTEST_CHOICES = ("refuse", "deny", "everything")


class Settings(NamedTuple):
    ask: str = "everything"
    on_ask: str = "prompt"
    on_error: str = "allow"
    resident: bool = True
    audit: bool = True
    audit_arguments: bool = True
    audit_log: str | None = None
    audit_max_mb: float = 50
    audit_keep: float = 5
    audit_sign_key: str | None = None
    audit_hmac_key: str | None = None
    audit_syslog: str | None = None
    redact: tuple[Any, ...] = ()
    taint: str = "off"
    taint_scope: str = "mutations"
    taint_min_length: float = 12
    taint_trusted: Sequence[str] = ()
    snapshots: bool = True
    snapshot_max_days: float = 14
    snapshot_max_total_mb: float = 2000
    snapshot_max_mb: float = 200

    def is_loosened_by(self, name: str, value: Any) -> bool:
        if value == getattr(self, name):
            return False
        if name == "resident":
            return bool(value)
        if name == "taint":
            return _TAINT_EFFECTS.index(value) < _TAINT_EFFECTS.index(self.taint)
        # Of a number, a path or a list, any change may loosen.
        tightens = value is True or value in _STRICTEST_CHOICES
        return not tightens


def written(value: object) -> str:
    """A setting's value as a pack would have it."""
    if isinstance(value, tuple | list):
        return ", ".join(str(getattr(item, "pattern", item)) for item in value)
    if isinstance(value, float):
        return f"{value:g}"
    if isinstance(value, str):
        return value
    return str(value).lower()
