"""The list of commands in `fence --help`."""

from typing import Any

from typer.core import TyperGroup

GROUPS = {
    "Everyday": {
        "init": "Hook Fence into an agent, or into each one that is installed.",
        "doctor": "Prove that each installed agent is protected here.",
        "check": "Judge a command, a file access, a URL or a tool call.",
        "explain": "Show the commands, facts, stakes and rules behind a verdict.",
        "diff": "Show what agents changed, and which call did it.",
        "undo": "Bring back what an agent destroyed, or take a turn back.",
        "allow": "Let one action that Fence asked about through.",
        "log": "Show what the agents did.",
    },
    "Guard a command or an MCP server": {
        "exec": "Judge a command, ask if need be, take a snapshot, and run it.",
        "proxy": "Guard an MCP server that speaks over standard input and output.",
        "proxy-http": "Guard an MCP server that speaks streamable HTTP.",
        "mcp": "Wrap MCP servers, approve their tools, and replay calls.",
        "demo": "Watch a real proxy stop a prompt injection.",
    },
    "Install rule packs": {
        "search": "Find packs in the registries.",
        "add": "Install a rule pack.",
        "list": "List the installed packs.",
        "update": "Fetch installed packs again from where they came.",
        "remove": "Remove an installed pack.",
        "registry": "Add, list and remove registries, or publish one.",
    },
    "Write your own rules": {
        "validate": "Check a pack's or a policy's keys, values and rule ids.",
        "test": "Run a pack's own tests, or a file of tests.",
        "trust": "Let this project's .fence.yaml loosen the rules.",
        "policy": "Start a policy for MCP servers and tools, or translate one.",
        "schema": "Print the JSON Schema of a pack, for editors.",
    },
    "Review and prove": {
        "history": "Report what Fence would have said about past calls.",
        "audit": "Prove and sum up the audit log.",
        "report": "Write report.md and report.json, as evidence for CI.",
    },
    "Manage Fence itself": {
        "uninstall": "Take Fence's hook and proxies out of an agent, or out of all.",
        "resident": "Show or stop the background process that keeps the hook fast.",
        "hook": "Answer one hook call. Agents run this.",
        "version": "Print the version.",
    },
}
"""Under each heading, its commands, each with a summary that fits on one line of 80 columns."""


class GroupedCommands(TyperGroup):
    """Typer's own panels need rich, which is slow to import and reads `[x]` in a help text as markup."""

    # The types of both arguments are click's in some releases of typer, and private to it in others.
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        # Padding lines the summaries up from one group to the next.
        width = max(len(name) for name in self.commands)
        for heading, summaries in GROUPS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in summaries.items()])
