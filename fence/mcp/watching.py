"""Compares the tools that a server lists with those that are pinned, and holds the others back."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from fence.action import Action
from fence.enforce.enforcer import Enforcer
from fence.errors import FenceError, cause_of
from fence.mcp import changes, pins, suspicion, wire
from fence.mcp.changes import CHANGED_RULE, SUSPECT_RULE, Change
from fence.mcp.pins import Pins, State, Version
from fence.mcp.wire import Message
from fence.system import once
from fence.system.folders import Folders
from fence.verdict import Decision, Finding

_MOST_LINES_OF_A_NOTICE = 40


class Watched(NamedTuple):
    """What all the sessions of one proxy share."""

    server: str
    holds: bool
    """Otherwise a change is only reported."""
    told: set[tuple[str, str]]
    """What this process has dealt with, each a topic and the digest of a tool."""


class Page(NamedTuple):
    tools: list[Any]
    is_first: bool
    is_last: bool


class Watch:
    """One session's view of a server's tools."""

    def __init__(
        self,
        watched: Watched,
        enforcer: Enforcer,
        action: Callable[[str, Message], Action],
        tell: Callable[[str], None],
    ) -> None:
        self.watched = watched
        self._enforcer = enforcer
        self._action = action
        self._tell = tell
        self._folders = Folders.of(enforcer.judge.env)
        self._cleared: set[str] = set()
        """The tools that were listed as accepted, since the server last said that its list had changed."""
        self._held: dict[str, Change] = {}
        self._withheld: dict[str, str] = {}
        """The digests that the client lacks, until it has been told to list the tools again."""

    def must_list_before(self, tool: str) -> bool:
        """A client can call a tool without listing it. A held one may have been released meanwhile."""
        return self.watched.holds and tool not in self._cleared

    def forget(self) -> None:
        self._cleared = set()

    def objections(self, tool: str) -> list[Finding]:
        change = self._held.get(tool)
        if change is None:
            return []
        message = f"{change.summary} It is held back until the person approves it."
        instead = f"Ask them to run `fence allow {change.code}` in their own terminal, then repeat this call."
        return [changes.finding(CHANGED_RULE, Decision.DENY, tool, message, instead)]

    def has_released_a_tool(self) -> bool:
        """True once, after the person has approved a tool that the client was not shown."""
        if not self._withheld:
            return False
        stored = pins.read(pins.file_of(self._folders, self.watched.server))
        released = [name for name, digest in list(self._withheld.items()) if _is_accepted(stored, name, digest)]
        for name in released:
            del self._withheld[name]
        return bool(released)

    def shown(self, page: Page) -> list[Any]:
        """The page for the client. A held tool appears as it was last accepted, and a new one not at all."""
        if self.watched.holds:
            return self._without_changes(page)
        try:
            self._compare(page)
        except (FenceError, OSError, RecursionError) as error:
            self._tell(f"fence: the server's tools could not be compared with the earlier ones: {cause_of(error)}")
        return page.tools

    def _without_changes(self, page: Page) -> list[Any]:
        named = [tool for tool in page.tools if wire.name_of(tool) is not None]
        try:
            listed = self._compare(page)
        except Exception:
            self.forget()
            raise
        # A server may list one name twice, and the change then counts.
        held = {change.version.name: change for change in listed if not change.version.is_accepted}
        accepted = {change.version.name for change in listed} - held.keys()
        self._cleared = (self._cleared | accepted) - held.keys()
        self._held = {name: change for name, change in self._held.items() if name not in accepted} | held
        self._withheld.update((name, change.version.digest) for name, change in held.items())

        shown = []
        for tool, change in zip(named, listed, strict=True):
            if change.version.is_accepted:
                shown.append(tool)
            elif change.earlier:
                shown.append(change.earlier.definition)
        return shown

    def _compare(self, page: Page) -> list[Change]:
        """Notes the page in the store and reports on it. Returns one entry for each tool that has a name."""
        with pins.editing(self._folders, self.watched.server) as stored:
            states_before = {version.digest: version.state for version in stored.versions}
            listed = [Change(stored, version) for version in _noted(stored, page, holds=self.watched.holds)]
        for change in listed:
            if not change.version.is_accepted:
                self._report_change(change, is_news=states_before.get(change.version.digest) != change.version.state)
        self._warn(stored, page)
        return listed

    def _is_untold(self, topic: str, version: Version) -> bool:
        is_untold = (topic, version.digest) not in self.watched.told
        self.watched.told.add((topic, version.digest))
        return is_untold

    def _report_change(self, change: Change, *, is_news: bool) -> None:
        """A change is recorded once. A held tool is named at each start too, since it is still missing."""
        holds = self.watched.holds
        if not self._is_untold(CHANGED_RULE, change.version) or not (is_news or holds):
            return
        lines = change.difference
        if len(lines) > _MOST_LINES_OF_A_NOTICE:
            lines[_MOST_LINES_OF_A_NOTICE:] = [f"… and {len(lines) - _MOST_LINES_OF_A_NOTICE} more lines."]
        if holds:
            closing = f"It is held back. To review and release it, run: fence allow {change.code}"
        else:
            closing = f"It was passed on; --pin would hold it back. To review and accept it: fence allow {change.code}"
        self._tell("\n".join([f"Fence: {change.summary}", *lines, closing]))
        if is_news:
            self._record(change, CHANGED_RULE, Decision.ASK if holds else Decision.WARN, change.summary)

    def _warn(self, stored: Pins, page: Page) -> None:
        """Only the last page settles which tools are the server's own, so each tool is looked at again then."""
        look = "last page" if page.is_last else "earlier page"
        unapproved = [version for version in stored.offered if version.state is not State.APPROVED]
        unread = [version for version in unapproved if self._is_untold(look, version)]
        foreign_tools = {}
        if unread and page.is_last:
            everyone, _ = pins.read_all(self._folders)
            foreign_tools = suspicion.other_servers_tools(stored, everyone)
        for version in unread:
            if warnings := suspicion.warnings(version, foreign_tools):
                self._report_warnings(Change(stored, version), warnings)

    def _report_warnings(self, change: Change, warnings: Sequence[str]) -> None:
        message = change.warning(warnings)
        if not self._is_untold(message, change.version):
            return
        self._tell(f"Fence warns: {message} To read it, run: fence allow {change.code} --dry-run")
        if once.is_first_time(self._enforcer.judge.env, f"{change.code} {message}"):
            self._record(change, SUSPECT_RULE, Decision.WARN, message)

    def _record(self, change: Change, rule: str, decision: Decision, message: str) -> None:
        action = self._action("tools/list", change.arguments)
        changes.record(self._enforcer, action, changes.finding(rule, decision, change.version.name, message))


def _is_accepted(stored: Pins | None, name: str, digest: str) -> bool:
    version = stored.find(name, digest) if stored else None
    return version is not None and version.is_accepted


def _noted(stored: Pins, page: Page, *, holds: bool) -> Sequence[Version]:
    """Only the person, or the first use, makes a version accepted. A proxy without `--pin` never does."""
    is_first_use = time.time() < stored.first_use_ends
    known_before = set(stored.tools)
    listed = []
    for tool in page.tools:
        name = wire.name_of(tool)
        if name is None:
            continue
        digest = pins.digest_of(tool)
        version = stored.find(name, digest)
        if version is None:
            is_first = is_first_use and name not in known_before
            version = stored.add(tool, digest, State.FIRST if is_first else State.NOTICED)
        if holds and not version.is_accepted:
            version.state = State.HELD
        listed.append(version)

    digests = {version.digest for version in listed}
    names = {version.name for version in listed}
    for version in stored.versions:
        if version.name in names or (page.is_first and page.is_last):
            version.is_offered = version.digest in digests
    if page.is_last:
        stored.first_use_ends = 0
    return listed
