"""Most of an adapter, for an agent that puts its calls in Claude Code's JSON and has settings of its own."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from fence.agents import AGENTS, Event, FileChange, Progress, Registration, Site
from fence.stakes.disk import real_text
from fence.text import jsonc

from . import envelope, hook_table, transcript
from .claude_like import ClaudeLike


class Standard(ClaudeLike, ABC):
    SHELL: ClassVar[str]
    """The tool with which `fence doctor` tries the hook. It must take a `command`."""
    TRANSCRIPTS: ClassVar[Sequence[str]] = ()
    """Globs, in the user's folder."""

    def probe(self, command: str, cwd: str, session: str) -> dict[str, Any]:
        return envelope.shell_probe(command, cwd, session, tool=self.SHELL)

    def transcripts(self, env: Mapping[str, str]) -> list[str]:
        folder = AGENTS[self.NAME].folder(env)
        return [path for pattern in self.TRANSCRIPTS for path in transcript.files(folder, pattern)]

    def past_calls(self, path: str, progress: Progress) -> transcript.Calls:
        return iter(())

    def obstacle(self, path: str, text: str) -> str | None:
        """What the person must do, if this text in one of the agent's settings files keeps the hook from running."""
        return None

    @abstractmethod
    def loses_the_hook(self, path: str, before: str | None, after: str | None) -> bool: ...

    def steps_left(self, site: Site) -> list[str]:
        steps = (self._obstacle_in(path, real_text(path)) for path in self.settings_files(site))
        return list(dict.fromkeys(filter(None, steps)))

    def switches_off(self, path: str, before: str | None, after: str | None) -> bool:
        if self.loses_the_hook(path, before, after):
            return True
        return self._obstacle_in(path, after) not in (None, self._obstacle_in(path, before))

    def _obstacle_in(self, path: str, text: str | None) -> str | None:
        return None if text is None else self.obstacle(path, text)

    def settings_files(self, site: Site) -> Iterator[str]:
        for each in (site, site.user_site):
            yield from map(each.file, AGENTS[self.NAME].settings)


class WithHookTable(Standard):
    """Its hooks stand in a `settings.json`, laid out as in Claude Code."""

    EVENTS: ClassVar[Sequence[str]] = ("PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop")
    ACCEPTS_COMMENTS: ClassVar[bool] = False

    def _file(self, site: Site) -> hook_table.SettingsFile:
        return hook_table.SettingsFile(site.file("settings.json"), comments=self.ACCEPTS_COMMENTS)

    def install(self, site: Site) -> list[FileChange]:
        file = self._file(site)
        hook_table.hook_events(file, self.NAME, [*self.EVENTS, "SessionStart"])
        return file.changes("hooked every tool")

    def uninstall(self, site: Site) -> list[FileChange]:
        return hook_table.unhook(self._file(site))

    def registered(self, site: Site) -> list[Registration]:
        return hook_table.registered(self._file(site), "PreToolUse")

    def later_events(self, site: Site) -> set[Event]:
        return hook_table.later_events([self._file(site).settings], self.EVENTS)

    def loses_the_hook(self, path: str, before: str | None, after: str | None) -> bool:
        remaining = self._protection(after)
        return any(hook not in remaining for hook in self._protection(before))

    def _protection(self, text: str | None) -> list[tuple[str, Any, Any]]:
        settings = hook_table.parse_if_sound(text, comments=self.ACCEPTS_COMMENTS)
        return hook_table.protection(settings or {}, self.EVENTS)


def setting(text: str | None, *keys: str) -> Any:
    """The value under these keys in a JSON file, which may have comments. None if it is not there."""
    try:
        value = jsonc.read((text or "").removeprefix("\ufeff"))
        for key in keys:
            value = value[key]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return value
