"""What the checkpoints of one workspace may cost."""

from typing import NamedTuple

from fence.policy.settings import Settings

MEGABYTE = 1_000_000
MOST_ENTRIES = 100_000
SPARE_ENTRIES = 10_000
"""For the folders that are made once a workspace has reached `MOST_ENTRIES`."""
LARGE_FILE = MEGABYTE
_SHARE_OF_THE_STORE = 0.5
_SPARE_SHARE = 0.5


class Limits(NamedTuple):
    copied_bytes: float
    """Of the files that the workspace holds at one time."""
    linked_bytes: float
    """Of a repository's history. A hard link costs nothing until git drops its own."""

    @classmethod
    def of(cls, settings: Settings) -> "Limits":
        share = settings.snapshot_max_total_mb * _SHARE_OF_THE_STORE
        return cls(min(settings.snapshot_max_mb, share) * MEGABYTE, share * MEGABYTE)

    @property
    def spare_bytes(self) -> float:
        """For small files that change, so that a large data folder cannot crowd out today's edits."""
        return self.copied_bytes * _SPARE_SHARE
