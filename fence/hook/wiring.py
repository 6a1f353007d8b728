"""Where Fence's hook stands in an agent's settings, and what it runs. The adapters build on this."""

import shlex
import sys
from collections.abc import Callable, Mapping

from fence import agents
from fence.agents import MARKER, Event, FileChange, Registration, Site
from fence.errors import FenceError
from fence.stakes.disk import real_text
from fence.stakes.machine import Machine
from fence.system import commands
from fence.system.folders import PACKAGE
from fence.system.portable import native, os

NOT_INSTALLED = "Fence is not installed here, so tool calls are not checked. Install it and run fence init."
NOT_TRUSTED = "NOT PROTECTED YET"
CLIENT_FILE = "client.py"
CLIENT_MODULE = "fence.client"
NATIVE_CLIENT = "resident/native_client"


def sites(agent: str, env: Mapping[str, str], cwd: str) -> list[Site]:
    """The settings that hold in a folder: the user's, and then the project's if it is in one."""
    machine = Machine(cwd, env)
    user_site = Site(agent, None, env)
    if machine.workspace is None:
        return [user_site]
    if agents.AGENTS[agent].covers_subfolders:
        return [user_site, Site(agent, machine.workspace, env)]
    return [user_site, Site(agent, machine.started_in, env)]


def misses_subfolders(site: Site) -> bool:
    return bool(site.project) and not agents.AGENTS[site.agent].covers_subfolders


def subfolder_warning(agent: str) -> str:
    title = agents.AGENTS[agent].title
    return f"{title} reads a project's settings only from the folder in which it starts, so a subfolder is unguarded."


def is_guarding(agent: str, env: Mapping[str, str], cwd: str) -> bool:
    """Does a hook from `fence init` surely judge this agent's calls here?"""
    adapter = agents.load(agent)
    try:
        for site in sites(agent, env, cwd):
            for hook in adapter.registered(site):
                if _is_sound_hook_from_init(hook) and not adapter.steps_left(site):
                    return True
    except FenceError:
        return False
    return False


def later_events(agent: str, env: Mapping[str, str], cwd: str) -> set[Event]:
    """Those that a hook from `fence init` gets here."""
    adapter = agents.load(agent)
    return {event for site in sites(agent, env, cwd) for event in adapter.later_events(site)}


def _is_sound_hook_from_init(hook: Registration) -> bool:
    return MARKER in hook.command and hook.covers_every_tool and not hook.missing_files


def client_command() -> list[str]:
    return [native(os.path.abspath(sys.executable)), native(os.path.join(PACKAGE, CLIENT_FILE))]


def names_the_client(text: str) -> bool:
    return CLIENT_FILE in text or CLIENT_MODULE in text


def native_client_of(client: str) -> str:
    """Its path, whether or not the install could compile it."""
    return os.path.join(os.path.dirname(client), NATIVE_CLIENT)


def hook_line(agent: str, if_missing: str, *flags: str, client: list[str] | None = None) -> str:
    """The registered command. Codex drops its trust when this changes, so it names nothing that an upgrade moves.

    It looks for its files first: Python exits with 2 for a missing script, which agents take as a refusal of every
    call. In the script, $1 is Python, $2 the Python client, $3 `if_missing` and $4 the native client.
    """
    python, python_client = client or client_command()
    arguments = " ".join([agent, *flags])
    if not commands.HAS_SH:
        # It may go to PowerShell, cmd or Git Bash, which agree only on plain words. A missing module gives status 1.
        return f"{commands.for_any_shell(python)} -X {MARKER} -E -P -m {CLIENT_MODULE} {arguments}"
    run_native = f'[ -x "$1" ] && [ -f "$2" ] && [ -x "$4" ] && exec "$4" "$1" "$2" {arguments}'
    run_python = f'[ -x "$1" ] && [ -f "$2" ] && exec "$1" -I -S "$2" {arguments}'
    drain_input = "while read -r _; do :; done"
    script = f'{run_native}; {run_python}; {drain_input}; echo "$3"'
    words = [MARKER, python, python_client, if_missing, native_client_of(python_client)]
    if agents.AGENTS[agent].runs_sh:
        return f"set -- {shlex.join(words)}; shift; {script}"
    return shlex.join(["/bin/sh", "-c", script, *words])


def without_native_client(line: str) -> str:
    """A line that starts with `/bin/sh`, as earlier releases have registered it."""
    if not commands.HAS_SH:
        return line
    shell, flag, script, *words, _native_client = shlex.split(line)
    _run_native, _, rest = script.partition("; ")
    return shlex.join([shell, flag, rest, *words])


def write_own_file(
    path: str, content: str, is_fence: Callable[[str | None], bool], *, has_a_banner: bool = True
) -> list[FileChange]:
    """For an agent in which Fence's hook has a file to itself."""
    current = real_text(path)
    if os.path.exists(path) and not is_fence(current):
        raise FenceError(f"{path} is not Fence's, so it was left as it is. Rename it and try again.")
    if current == content:
        return []
    description = "hooked every tool, with a banner at start" if has_a_banner else "hooked every tool"
    return [FileChange(path, content.encode(), description)]


def remove_own_file(path: str, is_fence: Callable[[str | None], bool]) -> list[FileChange]:
    if not is_fence(real_text(path)):
        return []
    return [FileChange(path, None, "removed the hook")]
