"""What one event's checkpoints are taken with."""

from typing import NamedTuple

from fence.stakes.machine import Machine
from fence.undo.checkpoints.limits import Limits
from fence.undo.store import Store


class Occasion(NamedTuple):
    store: Store
    machine: Machine
    limits: Limits
    deadline: float
    stays_running: bool = False
    """Setting a watcher up pays only in a process that will take more checkpoints."""
    is_embedded: bool = False
    """Fence runs inside somebody else's program."""
