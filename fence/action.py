"""One tool call, in the same form whichever agent made it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    SHELL = "shell"
    FILE_WRITE = "file_write"
    FILE_READ = "file_read"
    NET_FETCH = "net_fetch"
    TOOL_CALL = "tool_call"


class Edit(NamedTuple):
    old: str
    new: str
    everywhere: bool = False


@dataclass(frozen=True)
class Action:
    kind: Kind
    subject: str
    """The command, path, URL or tool name."""
    cwd: str = field(default_factory=os.getcwd)
    started_in: str | None = None
    """Where the agent was started, if not in `cwd`. The workspace is found from here."""
    agent: str | None = None
    session_id: str | None = None
    tool: str | None = None
    """The agent's own name for the tool."""
    arguments: Mapping[str, object] = field(default_factory=dict)
    content: str | None = None
    """A written file's whole new text."""
    edits: tuple[Edit, ...] | None = None
    """Set when only parts of a file change; empty if the parts are not known."""
    removes: bool = False
    moved_from: str | None = None
    pattern: str | None = None
    """Set when a read shows only the lines that match this regex."""
    metadata: Mapping[str, object] = field(default_factory=dict)
    """What travels to the tool beside its arguments."""
    uploads: tuple[str, ...] = ()
    """The files that a tool is known to send to its service."""
    stays_in_the_agent: bool = False
    """Set for a tool of the agent's own, such as its to-do list, whose arguments say nothing of the machine."""

    def __post_init__(self) -> None:
        # Kinds are compared by identity, so a plain string would match no rule.
        object.__setattr__(self, "kind", Kind(self.kind))
        object.__setattr__(self, "subject", os.fspath(self.subject))
        object.__setattr__(self, "cwd", os.fspath(self.cwd))

    @property
    def tool_name(self) -> str:
        if self.kind is Kind.TOOL_CALL:
            return self.subject
        return self.tool or ""
