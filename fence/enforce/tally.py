"""How often Fence has stopped an agent session, and how often the person's work was lost in it."""

import datetime
import shlex
from typing import NamedTuple

from fence.enforce.memory import Entry, Event, SessionMemory
from fence.text.wording import printable, short_session
from fence.verdict import Decision


class Tally(NamedTuple):
    asked: int
    refused: int
    losses: int

    @classmethod
    def of(cls, memory: SessionMemory, since: float = 0) -> "Tally":
        entries = [entry for entry in memory.entries(Event.STOPPED, Event.LOSS) if entry["time"] >= since]
        # By id, since a call may be handed in twice, and a loss may be told twice.
        stopped = list({entry.get("id"): entry.get("decision") for entry in entries if "decision" in entry}.values())
        losses = {entry.get("id") for entry in entries if entry["event"] == Event.LOSS and _has_happened(entry, memory)}
        return cls(stopped.count(Decision.ASK), stopped.count(Decision.DENY), len(losses))

    def __str__(self) -> str:
        parts = []
        if self.asked:
            parts.append(f"{self.asked} asked")
        if self.refused:
            parts.append(f"{self.refused} refused")
        if self.losses:
            parts.append("1 loss" if self.losses == 1 else f"{self.losses} losses")
        return ", ".join(parts)


def _has_happened(loss: Entry, memory: SessionMemory) -> bool:
    """Fence tells of a loss before the call, which the person may still decline at the agent's own prompt."""
    return not loss.get("is_foreseen") or loss["id"] not in memory.calls_without_an_end


def summary(memory: SessionMemory) -> str:
    """One line for the end of a turn. Empty if nothing has happened in it."""
    summed_up = [entry["time"] for entry in memory.entries(Event.PROMPT, Event.SUMMARY)]
    since = max(summed_up, default=0)
    tally = Tally.of(memory, since)
    if not any(tally):
        return ""
    commands = []
    if tally.asked or tally.refused:
        command = f"fence log --session {shlex.quote(short_session(memory.session))}"
        if since:
            command += f" --since {datetime.datetime.fromtimestamp(since):%H:%M}"
        commands.append(f"`{command}`")
    if tally.losses:
        commands.append("`fence undo --list`")
    return printable(f"Fence in this turn: {tally}. See {' and '.join(commands)}.")
