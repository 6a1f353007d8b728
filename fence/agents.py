"""The table of supported agents, and what an adapter must provide."""

import importlib
import os
import shlex
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, Protocol, cast

from fence.action import Action
from fence.errors import FenceError
from fence.system.folders import home_of
from fence.verdict import Decision


class Agent(NamedTuple):
    module: str
    title: str
    program: str
    project_folder: str
    user_folder: str
    """Relative to the home folder, or to the XDG config folder if it starts with `.config/`."""
    moved_by: str
    """The variable that moves the user folder, and after a slash the folder's name inside it."""
    settings: tuple[str, ...]
    """The files in those folders that can switch a hook off."""
    runs_sh: bool = False
    """Whether it runs hooks with /bin/sh itself. Starting a second shell costs every call a millisecond."""
    start_variable: str = ""
    """Names the folder in which it was started, if its hooks may run in another."""
    covers_subfolders: bool = True
    """Whether it finds the project's settings when it is started in a subfolder."""

    def started_in(self, env: Mapping[str, str], cwd: str) -> str:
        return env.get(self.start_variable) or cwd

    def folder(self, env: Mapping[str, str]) -> str:
        variable, _, inner = self.moved_by.partition("/")
        if moved := env.get(variable):
            return os.path.abspath(os.path.join(moved, inner))
        if self.user_folder.startswith(".config/") and env.get("XDG_CONFIG_HOME"):
            return os.path.join(env["XDG_CONFIG_HOME"], self.user_folder.removeprefix(".config/"))
        return os.path.join(home_of(env), self.user_folder)


AGENTS = {
    "claude-code": Agent(
        "claude_code", "Claude Code", "claude", ".claude", ".claude", "CLAUDE_CONFIG_DIR",
        ("settings.json", "settings.local.json"), runs_sh=True, start_variable="CLAUDE_PROJECT_DIR",
    ),
    "codex": Agent("codex", "Codex", "codex", ".codex", ".codex", "CODEX_HOME", ("hooks.json", "config.toml")),
    "opencode": Agent(
        "opencode", "OpenCode", "opencode", ".opencode", ".config/opencode", "OPENCODE_CONFIG_DIR",
        ("plugins/fence.js",),
    ),
    "gemini-cli": Agent(
        "gemini_cli", "Gemini CLI", "gemini", ".gemini", ".gemini", "GEMINI_CLI_HOME/.gemini", ("settings.json",),
        covers_subfolders=False,
    ),
    "copilot-cli": Agent(
        "copilot_cli", "Copilot CLI", "copilot", ".github", ".copilot", "COPILOT_HOME",
        ("hooks/fence.json", "copilot/settings.json", "copilot/settings.local.json", "settings.json", "config.json"),
    ),
}  # fmt: skip


MARKER = "fence-hook"
"""The word by which Fence knows its own hook in an agent's settings."""
TIMEOUT_SECONDS = 60
Progress = Callable[[int], None]


class Site(NamedTuple):
    """Where one agent's hook goes."""

    agent: str
    project: str | None
    """None for the user's own settings, which hold in every project."""
    env: Mapping[str, str]

    @property
    def folder(self) -> str:
        agent = AGENTS[self.agent]
        return os.path.join(self.project, agent.project_folder) if self.project else agent.folder(self.env)

    @property
    def init_command(self) -> str:
        return f"fence init {self.agent}" if self.project else f"fence init {self.agent} --global"

    def file(self, name: str) -> str:
        return os.path.join(self.folder, name)


class FileChange(NamedTuple):
    path: str
    content: bytes | None
    """None removes the file."""
    description: str


class Registration(NamedTuple):
    file: str
    command: str
    covers_every_tool: bool = True
    seconds: float = TIMEOUT_SECONDS
    is_plugin: bool = False

    @property
    def missing_files(self) -> list[str]:
        words = shlex.split(self.command)
        named = words[words.index(MARKER) + 1 :][:2] if MARKER in words else []
        return [path for path in named if not os.path.exists(path)]


class Dialect(Protocol):
    """How an agent puts a call, and the reply that it honours."""

    HONOURS_ASK: bool

    def event(self, envelope: dict[str, Any]) -> str:
        """`tool`, `start`, or anything else for an event that Fence has no opinion on."""

    def actions(self, envelope: dict[str, Any], env: Mapping[str, str], cwd: str) -> list[Action]: ...

    def reply(self, decision: Decision, reason: str, notice: str) -> str:
        """`reason` explains an ask or a deny; `notice` is for the person, whatever the decision."""


class Adapter(Dialect, Protocol):
    def install(self, site: Site) -> list[FileChange]: ...

    def uninstall(self, site: Site) -> list[FileChange]: ...

    def registered(self, site: Site) -> list[Registration]:
        """Fence's hooks, as the agent's settings have them today."""

    def steps_left(self, site: Site) -> list[str]:
        """What the person still has to do before the hook runs."""

    def probe(self, command: str, cwd: str, session: str) -> dict[str, Any]:
        """The envelope in which the agent would put a shell command."""

    def switches_off(self, path: str, before: str | None, after: str | None) -> bool:
        """Would this change to one of the agent's settings files stop Fence? None is no file."""

    def transcripts(self, env: Mapping[str, str]) -> list[str]: ...

    def past_calls(self, path: str, progress: Progress) -> Iterator[list[Action] | None]:
        """Each call in a transcript, and None for each line that cannot be read."""


def load(name: str) -> Adapter:
    if name not in AGENTS:
        raise FenceError(f"unknown agent {name!r}; Fence supports {', '.join(AGENTS)}")
    return cast(Adapter, importlib.import_module(f"fence.adapters.{AGENTS[name].module}"))


def speaker(name: str, envelope: dict[str, Any], env: Mapping[str, str]) -> Dialect | None:
    """Who is calling this agent's hook. None if another of Fence's hooks judges the call.

    An adapter whose hooks other agents also run has a `guest` function that recognises them.
    """
    adapter = load(name)
    guest = getattr(adapter, "guest", None)
    return cast(Dialect | None, guest(envelope, env)) if guest else adapter


def reading(path: str, env: Mapping[str, str]) -> Iterator[Adapter]:
    """The adapters of the agents that take settings from this file."""
    for name, agent in AGENTS.items():
        for file in agent.settings:
            if path.endswith(f"/{agent.project_folder}/{file}") or (
                path.endswith(os.path.basename(file))
                and path == os.path.realpath(os.path.join(agent.folder(env), file))
            ):
                yield load(name)


def settings_files(workspace: str | None, env: Mapping[str, str]) -> Iterator[str]:
    for agent in AGENTS.values():
        folders = [agent.folder(env), *([os.path.join(workspace, agent.project_folder)] if workspace else [])]
        yield from (os.path.join(folder, file) for folder in folders for file in agent.settings)
