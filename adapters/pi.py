"""Pi. It has no command hooks and no prompts of its own, so an extension relays each call and puts the question."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import unquote, urlsplit

from fence.action import Action, Kind
from fence.agents import Masking, Progress, Site
from fence.stakes.disk import real_text
from fence.system.portable import from_native, os

from . import folder_trust, tool_table, transcript
from .plugin_file import PluginFile, WithPlugin
from .standard import setting

_FILE = "fence.js"
_TRUST_FILE = "trust.json"


def _plain_path(path: str, _cwd: str) -> str:
    """Its tools also take a file's URL."""
    return unquote(urlsplit(path).path) if path.startswith("file://") else path


_TOOLS = {
    "bash": tool_table.shell(),
    "powershell": tool_table.powershell,
    "write": tool_table.write(["path"], ["content"]).cleaning(_plain_path, "path"),
    "edit": tool_table.edit("path", "oldText", "newText").cleaning(_plain_path, "path"),
    "read": tool_table.plain(Kind.FILE_READ, "path").cleaning(_plain_path, "path"),
    "grep": tool_table.search("path", "glob").cleaning(_plain_path, "path"),
    "find": tool_table.HARMLESS.ignoring("path", "pattern"),
    "ls": tool_table.HARMLESS.ignoring("path"),
    "tool_search": tool_table.HARMLESS,
    # Its script reaches nothing but other tools, whose calls are hooked.
    "codemode": tool_table.HARMLESS.ignoring("code"),
}


class Pi(WithPlugin):
    NAME = "pi"
    TOOLS = _TOOLS
    SHELL = "bash"
    HONOURS_ASK = True
    PLUGIN = PluginFile(NAME, f"extensions/{_FILE}", "pi_plugin.js", ("`fence init pi`",), '"tool_call"')
    TRANSCRIPTS = ("sessions/**/*.jsonl",)

    def masking(self, given: dict[str, Any]) -> Masking:
        return Masking.ALWAYS

    def transcripts(self, env: Mapping[str, str]) -> list[str]:
        if moved := env.get("PI_CODING_AGENT_SESSION_DIR"):
            return transcript.files(moved, "**/*.jsonl")
        return super().transcripts(env)

    def past_calls(self, path: str, progress: Progress) -> transcript.Calls:
        session: dict[str, str] = {}

        def calls_in(record: dict[str, Any]) -> Iterator[list[Action]]:
            if record["type"] == "session":
                session["cwd"] = record["cwd"]
            elif record.get("message", {}).get("role") == "assistant":
                for part in record["message"]["content"]:
                    if part["type"] == "toolCall":
                        yield self.actions_of(part["name"], part["arguments"], session["cwd"])

        return transcript.read_lines(path, (b'"toolCall"', b'"session"'), calls_in, progress)

    def past_results(self, path: str) -> Iterator[Any]:
        return transcript.results(path, b'"toolResult"', lambda record: [record["message"]["content"]])

    def obstacle(self, path: str, text: str) -> str | None:
        folder, name = os.path.split(path)
        if name == "settings.json":
            plugin = os.path.join(folder, self.PLUGIN.name)
            is_left_out = _is_excluded(plugin, setting(text, "extensions"))
        else:
            plugin = os.path.join(folder, _FILE)
            is_left_out = _hides_its_neighbour(name, text)
        if is_left_out and os.path.exists(plugin):
            return f"Change or remove {path}. As it is, it keeps Pi from loading {plugin}."
        return None

    def steps_left(self, site: Site) -> list[str]:
        steps = super().steps_left(site)
        if site.project and not _is_trusted(site.project, site.user_site):
            steps.append(folder_trust.step(site))
        return steps

    def loses_the_hook(self, path: str, before: str | None, after: str | None) -> bool:
        if path.endswith(_TRUST_FILE):
            return folder_trust.is_withdrawn(_trust_in(before), _trust_in(after))
        return super().loses_the_hook(path, before, after)


def _is_excluded(plugin: str, entries: object) -> bool:
    """`!GLOB` leaves extensions out, `+PATH` takes one in again, and `-PATH` leaves it out in any case."""
    if not isinstance(entries, list):
        return False
    spellings = (plugin, f"extensions/{_FILE}", f"./extensions/{_FILE}")
    if any(f"-{spelling}" in entries for spelling in spellings):
        return True
    if any(f"+{spelling}" in entries for spelling in spellings):
        return False
    globs = [entry[1:] for entry in map(str, entries) if entry.startswith("!")]
    return any(fnmatchcase(spelling, glob) for glob in globs for spelling in (*spellings, _FILE))


def _hides_its_neighbour(name: str, text: str) -> bool:
    """Does this file in the folder of extensions keep Pi from finding Fence's?"""
    if name in ("index.js", "index.ts"):
        return True
    if name == "package.json":
        listed = setting(text, "pi", "extensions")
        return isinstance(listed, list) and bool(listed) and _FILE not in listed and f"./{_FILE}" not in listed
    is_ignored = False
    if name.endswith("ignore"):
        for line in text.removeprefix("\ufeff").splitlines():
            if fnmatchcase(_FILE, line.strip().removeprefix("!").removeprefix("**").removeprefix("/")):
                is_ignored = not line.startswith("!")
    return is_ignored


def _is_trusted(project: str, user_site: Site) -> bool:
    decision = folder_trust.decision_on(project, _trust_in(real_text(user_site.file(_TRUST_FILE))))
    if decision is None:
        return bool(setting(real_text(user_site.file("settings.json")), "defaultProjectTrust") == "always")
    return decision


def _trust_in(text: str | None) -> folder_trust.Decisions:
    stored = setting(text)
    if not isinstance(stored, dict):
        return {}
    return {from_native(folder): decision for folder, decision in stored.items() if isinstance(decision, bool)}


ADAPTER = Pi()
