"""The table of supported agents, and what an adapter must provide."""

import importlib
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple, Protocol, TypeGuard, cast

from fence.action import Action
from fence.errors import FenceError
from fence.system.folders import home_of
from fence.system.portable import os
from fence.system.spelling import real_path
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
    trusts_each_hook: bool = False
    """Whether it skips a hook that has changed, until the person trusts it again."""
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
        module="claude_code",
        title="Claude Code",
        program="claude",
        project_folder=".claude",
        user_folder=".claude",
        moved_by="CLAUDE_CONFIG_DIR",
        settings=("settings.json", "settings.local.json"),
        runs_sh=True,
        start_variable="CLAUDE_PROJECT_DIR",
    ),
    "codex": Agent(
        module="codex",
        title="Codex",
        program="codex",
        project_folder=".codex",
        user_folder=".codex",
        moved_by="CODEX_HOME",
        settings=("hooks.json", "config.toml"),
        trusts_each_hook=True,
    ),
    "opencode": Agent(
        module="opencode",
        title="OpenCode",
        program="opencode",
        project_folder=".opencode",
        user_folder=".config/opencode",
        moved_by="OPENCODE_CONFIG_DIR",
        settings=("plugins/fence.js",),
    ),
    "gemini-cli": Agent(
        module="gemini_cli",
        title="Gemini CLI",
        program="gemini",
        project_folder=".gemini",
        user_folder=".gemini",
        moved_by="GEMINI_CLI_HOME/.gemini",
        settings=("settings.json",),
        covers_subfolders=False,
    ),
    "copilot-cli": Agent(
        module="copilot_cli",
        title="Copilot CLI",
        program="copilot",
        project_folder=".github",
        user_folder=".copilot",
        moved_by="COPILOT_HOME",
        settings=(
            "hooks/fence.json",
            "copilot/settings.json",
            "copilot/settings.local.json",
            "settings.json",
            "config.json",
        ),
    ),
    "qwen-code": Agent(
        module="qwen_code",
        title="Qwen Code",
        program="qwen",
        project_folder=".qwen",
        user_folder=".qwen",
        moved_by="QWEN_HOME",
        settings=("settings.json", "trustedFolders.json", ".env"),
        covers_subfolders=False,
    ),
    "pi": Agent(
        module="pi",
        title="Pi",
        program="pi",
        project_folder=".pi",
        user_folder=".pi/agent",
        moved_by="PI_CODING_AGENT_DIR",
        settings=(
            "extensions/fence.js",
            "extensions/index.js",
            "extensions/index.ts",
            "extensions/package.json",
            "extensions/.gitignore",
            "extensions/.ignore",
            "extensions/.fdignore",
            "settings.json",
            "trust.json",
        ),
        covers_subfolders=False,
    ),
    "kimi-code": Agent(
        module="kimi_code",
        title="Kimi Code",
        program="kimi",
        project_folder=".kimi-code",
        user_folder=".kimi-code",
        moved_by="KIMI_CODE_HOME",
        settings=("config.toml",),
        runs_sh=True,
    ),
    "cline": Agent(
        module="cline",
        title="Cline",
        program="cline",
        project_folder=".cline",
        user_folder=".cline",
        moved_by="CLINE_DIR",
        settings=("plugins/fence.js", "data/settings/global-settings.json"),
    ),
    "cursor": Agent(
        module="cursor",
        title="Cursor",
        program="cursor-agent",
        project_folder=".cursor",
        user_folder=".cursor",
        moved_by="",
        settings=("hooks.json",),
        start_variable="CURSOR_PROJECT_DIR",
    ),
}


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
        if self.project:
            return os.path.join(self.project, agent.project_folder)
        return agent.folder(self.env)

    @property
    def user_site(self) -> "Site":
        return self._replace(project=None)

    @property
    def init_command(self) -> str:
        if self.project:
            return f"fence init {self.agent}"
        return f"fence init {self.agent} --global"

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
    starts_no_process: bool = False
    """It runs inside its agent, and `command` only stands in for it."""

    @property
    def missing_files(self) -> list[str]:
        """Of the interpreter and Fence's client, which follow the marker. On Windows only the first is named."""
        words = shlex.split(self.command)
        if MARKER not in words:
            return []
        after_marker = words[words.index(MARKER) + 1 :]
        if "-m" in after_marker:
            named = words[:1]
        else:
            named = after_marker[:2]
        return [path for path in named if not os.path.exists(path)]


class Event(StrEnum):
    START = "start"
    PROMPT = "prompt"
    TOOL = "tool"
    RESULT = "result"
    """A call has ended, well or badly."""
    STOP = "stop"
    """A turn has ended."""
    BATCH = "batch"
    """The results of some calls are about to go to the model."""
    OTHER = "other"


LATER_EVENTS = (Event.RESULT, Event.PROMPT, Event.STOP)
"""Those that Fence can do without, and that an earlier release did not register."""


class Labels(NamedTuple):
    """What an agent says about where an event belongs."""

    session: str | None = None
    """A subagent's events have the session of the agent that started it."""
    call: str | None = None
    """The same before a call and after it."""
    turn: str | None = None
    seconds_run: float | None = None
    is_inert: bool = False
    """The tool changes no file by itself. A subagent's own calls are hooked one by one."""
    goes_on: bool = False
    """The call leaves a command running in the background. Some agents say so only after it."""
    is_unseen: bool = False
    """It is a subagent's, and the reply reaches neither the person nor the agent that started it."""
    batch: Sequence[str] = ()
    """The calls whose results are about to go to the model."""


class Masking(Enum):
    """When an agent lets the hook replace a call's result."""

    NEVER = auto()
    ON_SUCCESS = auto()
    ALWAYS = auto()


class ToolResult(NamedTuple):
    value: Any
    """What the model is about to read, in the agent's own shape."""
    can_be_replaced: bool = True
    streams_after: float | None = None
    """After so many seconds, the agent has shown the model a command's output so far."""


class Dialect(Protocol):
    """How an agent puts a call, and the reply that it honours."""

    HONOURS_ASK: bool

    def event(self, envelope: dict[str, Any]) -> Event: ...

    def labels(self, envelope: dict[str, Any]) -> Labels: ...

    def started_in(self, envelope: dict[str, Any], env: Mapping[str, str], cwd: str) -> str: ...

    def actions(self, envelope: dict[str, Any], env: Mapping[str, str], cwd: str) -> list[Action]: ...

    def reply(self, decision: Decision, reason: str, notice: str, context: str = "") -> str:
        """`reason` explains an ask or a deny. `notice` is for the person, and `context` for the model."""

    def tell(self, envelope: dict[str, Any], notice: str, context: str) -> str:
        """The reply to an event after a call or around a turn, which stops nothing."""


class ShowsResults(Dialect, Protocol):
    """An agent whose hook sees the result of a call. An adapter may leave all of this out."""

    def masking(self, envelope: dict[str, Any]) -> Masking:
        """For the call that is about to run."""

    def result(self, envelope: dict[str, Any]) -> ToolResult | None: ...

    def replace_result(self, envelope: dict[str, Any], value: Any, notice: str, context: str) -> str: ...

    def past_results(self, path: str) -> Iterator[Any]:
        """Each result in a transcript, as the model got it."""


def shows_results(adapter: object) -> TypeGuard[ShowsResults]:
    """`isinstance` with a protocol is too slow to pay at every call."""
    return hasattr(adapter, "replace_result")


class Adapter(Dialect, Protocol):
    def install(self, site: Site) -> list[FileChange]: ...

    def uninstall(self, site: Site) -> list[FileChange]: ...

    def registered(self, site: Site) -> list[Registration]:
        """Fence's hooks, as the agent's settings have them today."""

    def later_events(self, site: Site) -> set[Event]:
        """Those of `LATER_EVENTS` for which Fence's hook runs."""

    def steps_left(self, site: Site) -> list[str]:
        """What the person still has to do before the hook runs."""

    def probe(self, command: str, cwd: str, session: str) -> dict[str, Any]:
        """The envelope in which the agent would put a shell command."""

    def switches_off(self, path: str, before: str | None, after: str | None) -> bool:
        """Would this change to one of the agent's settings files stop Fence? None is no file."""

    def transcripts(self, env: Mapping[str, str]) -> list[str]: ...

    def past_calls(self, path: str, progress: Progress) -> Iterator[list[Action] | None]:
        """Each call in a transcript, and None for each line that cannot be read."""


def full_name(given: str, names: Collection[str] = AGENTS) -> str:
    """`claude` stands for `claude-code`. A name that fits no agent comes back as it is."""
    start = "-".join(given.lower().replace("_", " ").split())
    fitting = [name for name in names if start and name.startswith(start)]
    if len(fitting) > 1 and start not in names:
        raise FenceError(f"{given!r} could mean {' or '.join(fitting)}")
    return min(fitting, key=len, default=given)


def load(name: str) -> Adapter:
    """The object that the agent's module calls `ADAPTER`, or else that module itself."""
    if name not in AGENTS:
        raise FenceError(f"unknown agent {name!r}; Fence supports {', '.join(AGENTS)}")
    module = importlib.import_module(f"fence.adapters.{AGENTS[name].module}")
    return cast(Adapter, getattr(module, "ADAPTER", module))


def speaker(name: str, envelope: dict[str, Any], env: Mapping[str, str]) -> Dialect | None:
    """Who is calling this agent's hook. None if another of Fence's hooks judges the call.

    An adapter whose hooks other agents also run has a `guest` function that recognises them.
    """
    adapter = load(name)
    guest = getattr(adapter, "guest", None)
    if guest is None:
        return adapter
    return cast(Dialect | None, guest(envelope, env))


def reading(path: str, env: Mapping[str, str]) -> Iterator[Adapter]:
    """The adapters of the agents that take settings from this file."""
    for name, agent in AGENTS.items():
        for file in agent.settings:
            if path.endswith(f"/{agent.project_folder}/{file}") or _is_the_users(path, agent, file, env):
                yield load(name)


def _is_the_users(path: str, agent: Agent, file: str, env: Mapping[str, str]) -> bool:
    # The name rules most paths out without a look at the disk.
    if not path.endswith(os.path.basename(file)):
        return False
    return path == real_path(os.path.join(agent.folder(env), file))


def settings_files(workspace: str | None, env: Mapping[str, str]) -> Iterator[str]:
    for agent in AGENTS.values():
        folders = [agent.folder(env)]
        if workspace:
            folders.append(os.path.join(workspace, agent.project_folder))
        for folder in folders:
            for file in agent.settings:
                yield os.path.join(folder, file)
