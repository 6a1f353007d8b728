"""The hook as a JavaScript file, for an agent that loads plugins."""

import json
import re
from contextlib import suppress
from typing import Any, ClassVar, NamedTuple

from fence.agents import LATER_EVENTS, TIMEOUT_SECONDS, Event, FileChange, Registration, Site, ToolResult
from fence.hook import wiring
from fence.stakes.disk import real_text
from fence.system.portable import open, os
from fence.verdict import Decision

from . import envelope
from .standard import Standard


class PluginFile(NamedTuple):
    agent: str
    name: str
    """Its path in the agent's folder."""
    template: str
    """The agent's own part of it, a file beside this module."""
    telling_words: tuple[str, ...]
    """A file that has them all is Fence's to replace."""
    tool_event: str
    """A file without these words judges no call."""
    has_a_banner: bool = True

    def source(self, client: list[str]) -> str:
        settings = {"agent": self.agent, "command": client, "seconds": TIMEOUT_SECONDS, "missing": wiring.NOT_INSTALLED}
        title = f"// Written by `fence init {self.agent}` as the hook for every tool; `fence uninstall` removes it."
        shared = _template("plugin_client.js").replace("__SETTINGS__", json.dumps(settings))
        return "\n".join([title, shared, _template(self.template)])

    def text(self, site: Site) -> str:
        return real_text(site.file(self.name)) or ""

    def is_fence(self, text: str | None) -> bool:
        return text is not None and all(word in text for word in self.telling_words)

    def is_changed(self, before: str | None, after: str | None) -> bool:
        return self.is_fence(before) and after != before

    def install(self, site: Site) -> list[FileChange]:
        source = self.source(wiring.client_command())
        return wiring.write_own_file(site.file(self.name), source, self.is_fence, has_a_banner=self.has_a_banner)

    def uninstall(self, site: Site) -> list[FileChange]:
        return wiring.remove_own_file(site.file(self.name), self.is_fence)

    def registered(self, site: Site) -> list[Registration]:
        text = self.text(site)
        if not self.is_fence(text):
            return []
        command = self._command_of(text)
        covers_every_tool = self.tool_event in text
        return [Registration(site.file(self.name), command, covers_every_tool, starts_no_process='"node:net"' in text)]

    def _command_of(self, text: str) -> str:
        """A command line that does what the plugin does."""
        if found := re.search(r"(?m)^const settings = (.*)$", text):
            with suppress(IndexError, KeyError, TypeError, ValueError):
                return wiring.hook_line(self.agent, "{}", client=json.loads(found[1])["command"])
        return f"fence hook {self.agent}"


def _template(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as file:
        return file.read()


class WithPlugin(Standard):
    """Its plugin puts each event in Claude Code's JSON, with the `tool_response` that the model is about to read."""

    PLUGIN: ClassVar[PluginFile]

    def install(self, site: Site) -> list[FileChange]:
        return self.PLUGIN.install(site)

    def uninstall(self, site: Site) -> list[FileChange]:
        return self.PLUGIN.uninstall(site)

    def registered(self, site: Site) -> list[Registration]:
        return self.PLUGIN.registered(site)

    def later_events(self, site: Site) -> set[Event]:
        return set(LATER_EVENTS) if self.registered(site) else set()

    def loses_the_hook(self, path: str, before: str | None, after: str | None) -> bool:
        return path.endswith(self.PLUGIN.name) and self.PLUGIN.is_changed(before, after)

    def reply(self, decision: Decision, reason: str, notice: str, context: str = "") -> str:
        answer = decision if decision.stops else None
        return envelope.line({"decision": answer, "reason": reason, "systemMessage": notice, "context": context})

    def tell(self, given: dict[str, Any], notice: str, context: str) -> str:
        return envelope.line({"systemMessage": notice, "context": context})

    def result(self, given: dict[str, Any]) -> ToolResult | None:
        return ToolResult(given.get("tool_response"))

    def replace_result(self, given: dict[str, Any], value: Any, notice: str, context: str) -> str:
        return envelope.line({"output": value, "systemMessage": notice, "context": context})
