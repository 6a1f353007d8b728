"""The proxy's own `tools/list`, before a call of a tool that it has not seen listed."""

import threading

from fence.enforce.deciding import FAILED_RULE
from fence.facts import CallTool
from fence.mcp import changes, wire
from fence.mcp.wire import Message
from fence.system.portable import os
from fence.verdict import Decision, Finding

SECONDS_FOR_A_PAGE = 30
_MOST_PAGES = 200
_ID_PREFIX = "fence-listing-"
# A modern request must carry these, and the server may list other tools to another client.
_ABOUT_THE_CLIENT = (wire.VERSION_KEY, wire.CAPABILITIES_KEY, "io.modelcontextprotocol/clientInfo")


def is_own_id(value: object) -> bool:
    return isinstance(value, str) and value.startswith(_ID_PREFIX)


class OwnListing:
    """A transport sends each `next_request`, and hands what comes back to `Answers.treat`."""

    def __init__(self, call: Message) -> None:
        self.tool: str = call["params"]["name"]
        self.answered = threading.Event()
        self._params: Message | None = {}
        """Those of the next request. None after the last."""
        if wire.is_modern(call):
            meta = call["params"]["_meta"]
            self._params = {"_meta": {key: meta[key] for key in _ABOUT_THE_CLIENT if key in meta}}
        self._pages = 0
        self._has_the_tool = False
        self._problem = ""

    @property
    def is_at_the_first_page(self) -> bool:
        return self._pages == 1

    def next_request(self) -> Message | None:
        if self._params is not None and self._pages >= _MOST_PAGES:
            self.fail(f"its list has more than {_MOST_PAGES} pages")
        if self._params is None:
            return None
        self._pages += 1
        self.answered.clear()
        request_id = _ID_PREFIX + os.urandom(8).hex()
        return {"jsonrpc": "2.0", "id": request_id, "method": "tools/list", "params": self._params}

    def take(self, result: Message) -> None:
        """For a page that has been compared with the pins."""
        if self.tool in map(wire.name_of, result["tools"]):
            self._has_the_tool = True
        cursor = result.get("nextCursor")
        if self._params is not None and isinstance(cursor, str):
            self._params = {**self._params, "cursor": cursor}
        else:
            self._params = None
        self.answered.set()

    def skip(self) -> None:
        """For when another listing has shown the tool."""
        self._has_the_tool = True
        self._params = None

    def fail(self, cause: str) -> None:
        self._problem = self._problem or cause
        self._params = None
        self.answered.set()

    @property
    def objections(self) -> list[Finding]:
        """What has not been compared does not run."""
        if self._problem:
            message = f"Fence could not compare the server's tools with the pinned ones: {self._problem}."
            return [Finding(FAILED_RULE, Decision.DENY, message, CallTool(self.tool), code="failure")]
        if not self._has_the_tool:
            message = f"The server does not list a tool named {changes.short(self.tool)}, so it is not pinned."
            return [changes.finding(changes.CHANGED_RULE, Decision.DENY, self.tool, message)]
        return []
