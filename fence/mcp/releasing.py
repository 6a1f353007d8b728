"""The person's side of the pins: what waits for them, and their approval.

No form in a client releases a tool. An agent can connect to a proxy, or start one, and answer the form itself.
"""

from collections.abc import Sequence
from typing import Any

from fence.action import Action, Kind
from fence.enforce.enforcer import Enforcer
from fence.enforce.terms import Approval, Asker, Terms
from fence.errors import FenceError
from fence.guard import Judge
from fence.mcp import changes, pins, suspicion
from fence.mcp.changes import CHANGED_RULE, Change
from fence.mcp.pins import Pins, State
from fence.system.folders import Folders
from fence.system.portable import os
from fence.verdict import Decision


class Servers:
    """All that have pins, as they are stored now."""

    def __init__(self, folders: Folders) -> None:
        self.folders = folders
        self.all, self.problems = pins.read_all(folders)
        self._foreign_tools: dict[str, dict[str, str]] = {}

    def named(self, given: str) -> Pins:
        """By its id, its whole name, or a part that only its name has."""
        matching = [each for each in self.all if given in (each.id, each.server)]
        if not matching:
            matching = [each for each in self.all if given in each.server]
        if not matching:
            raise FenceError(f"no server's name holds {given!r}; `fence mcp pins` lists them")
        if len(matching) > 1:
            raise FenceError(f"{len(matching)} servers' names hold {given!r}; give the id from `fence mcp pins`")
        return matching[0]

    def with_code(self, code: str) -> Change | None:
        for server in self.all:
            for version in server.versions:
                if server.code(version) == code.strip().lower():
                    return Change(server, version)
        return None

    def warnings(self, change: Change) -> list[str]:
        server = change.pins
        if server.id not in self._foreign_tools:
            self._foreign_tools[server.id] = suspicion.other_servers_tools(server, self.all)
        return suspicion.warnings(change.version, self._foreign_tools[server.id])

    def held(self) -> list[Change]:
        return [Change(each, version) for each in self.all for version in each.offered if version.state is State.HELD]

    def to_review(self, server: Pins) -> list[Change]:
        """The tools that have changed or are new, and those of the first use that draw a warning."""
        unapproved = [Change(server, version) for version in server.offered if version.state is not State.APPROVED]
        return [change for change in unapproved if not change.version.is_accepted or self.warnings(change)]

    def as_json(self, server: Pins) -> dict[str, Any]:
        waiting = [
            {
                "code": change.code,
                "tool": change.name,
                "state": change.version.state,
                "warnings": self.warnings(change),
            }
            for change in self.to_review(server)
        ]
        return {"id": server.id, "server": server.server, "tools": len(server.offered), "to_review": waiting}


def as_an_ask(change: Change) -> dict[str, Any]:
    """In the form in which `fence allow` lists what waits."""
    return {
        "code": change.code,
        "digest": change.version.digest,
        "time": change.version.time,
        "agent": "mcp",
        "cwd": "",
        "kind": Kind.TOOL_CALL,
        "subjects": [change.name],
        "explanation": [change.summary],
        "findings": [{"rule": CHANGED_RULE, "paths": []}],
    }


def approve(folders: Folders, shown: Sequence[Change]) -> None:
    """Exactly the definitions that were shown, whatever the server has listed since."""
    enforcer = Enforcer(Judge(), Terms("allow", Asker.NOBODY))
    for change in shown:
        _set_state(folders, change, State.APPROVED)
        action = Action(Kind.TOOL_CALL, "tools/list", os.getcwd(), agent="mcp", arguments=change.arguments)
        found = changes.finding(CHANGED_RULE, Decision.ASK, change.version.name, change.summary)
        changes.record(enforcer, action, found, Approval.GRANTED)


def revoke(folders: Folders, change: Change) -> None:
    if not change.version.is_accepted:
        raise FenceError(f"{change.code} has not been approved, so there is nothing to take back")
    _set_state(folders, change, State.NOTICED)


def _set_state(folders: Folders, change: Change, state: State) -> None:
    with pins.editing(folders, change.pins.server) as stored:
        version = stored.find(change.version.name, change.version.digest)
        if version is None:
            raise FenceError(f"{change.tool} has changed again meanwhile; `fence mcp pins` shows what waits")
        version.state = state
