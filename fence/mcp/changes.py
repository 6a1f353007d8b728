"""A tool that is not as it was accepted, or that looks wrong: in words, and in the audit log."""

from collections.abc import Sequence
from typing import NamedTuple

from fence.action import Action
from fence.audit import trail
from fence.enforce.enforcer import Enforcer
from fence.enforce.terms import Approval
from fence.facts import CallTool
from fence.mcp import definitions
from fence.mcp.pins import Pins, Version
from fence.policy.layers import SESSION_LAYER
from fence.stakes import own_secrets
from fence.text.wording import printable
from fence.verdict import Decision, Finding, Verdict

CHANGED_RULE = "mcp-tool-changed"
SUSPECT_RULE = "mcp-tool-suspect"
_REASON_CODES = {CHANGED_RULE: "tool_changed", SUSPECT_RULE: "tool_suspect"}
_LONGEST_NAME = 80
_LONGEST_SERVER = 200


def short(name: str) -> str:
    return printable(definitions.spelled_out(name), _LONGEST_NAME)


def finding(rule: str, decision: Decision, tool: str, message: str, instead: str = "") -> Finding:
    return Finding(rule, decision, message, CallTool(tool), instead, SESSION_LAYER, code=_REASON_CODES[rule])


class Change(NamedTuple):
    pins: Pins
    version: Version

    @property
    def code(self) -> str:
        return self.pins.code(self.version)

    @property
    def name(self) -> str:
        return short(self.version.name)

    @property
    def tool(self) -> str:
        return f"The tool {self.name} of {printable(self.pins.server, _LONGEST_SERVER)}"

    @property
    def earlier(self) -> Version | None:
        """The accepted version that this one is to replace."""
        if self.version.is_accepted:
            return None
        return self.pins.last_accepted(self.version.name)

    @property
    def summary(self) -> str:
        """It holds none of the definition's text, so a model may read it."""
        if self.version.is_accepted:
            return f"{self.tool} is in use."
        if self.earlier is None:
            return f"{self.tool} is new."
        return f"{self.tool} has changed."

    @property
    def difference(self) -> list[str]:
        """For the person alone."""
        old = self.earlier.definition if self.earlier else {"name": self.version.name}
        return definitions.difference(old, self.version.definition)

    @property
    def arguments(self) -> dict[str, str]:
        """What a record says that it is about."""
        return {"tool": self.name, "server": self.pins.server, "digest": self.version.digest}

    def warning(self, reasons: Sequence[str]) -> str:
        return f"{self.tool} {'; and '.join(reasons)}."


def record(enforcer: Enforcer, action: Action, found: Finding, approval: Approval | None = None) -> None:
    machine = enforcer.judge.machine(action)
    settings = enforcer.judge.settings(machine)
    if not settings.audit:
        return
    secrets = own_secrets.known(machine, settings.redact)
    fields = trail.record([action], Verdict((found,)), enforcer.judge.policy(machine), secrets)
    enforcer.trail(machine).add(enforcer.terms.source, {**fields, "approval": approval})
