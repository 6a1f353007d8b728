"""Which shell an agent gives its command to, and what that shell has loaded by then."""

from collections.abc import Mapping
from typing import NamedTuple

from fence.agents import AGENTS
from fence.shell import snapshot
from fence.shell.zsh import options
from fence.shell.zsh.options import ZSH
from fence.stakes.machine import Machine
from fence.system import accounts, commands
from fence.system.portable import os

# None is `fence check`, which answers for the person's own shell.
_HONOUR_SHELL = (None, "opencode", "cursor")
POWERSHELL = "powershell"
CMD = "cmd"
# The others use Git Bash, or have a tool of another name for PowerShell.
_ON_WINDOWS = {
    None: POWERSHELL,
    "cline": POWERSHELL,
    "codex": POWERSHELL,
    "cursor": POWERSHELL,
    "gemini-cli": POWERSHELL,
    "opencode": POWERSHELL,
    "qwen-code": CMD,
}
_HONOUR_GIT_BASH = (*_HONOUR_SHELL, "qwen-code")
_OF_A_UNIX_SHELL = ("bash", "container", "docker", "ssh", "wsl")
# Claude Code sets these after its snapshot, whatever the user has chosen.
_SET_BY_CLAUDE_CODE = ("noextendedglob", "nobareglobqual", "noequals")


class Startup(NamedTuple):
    options: frozenset[str] = frozenset()
    aliases: Mapping[str, str] | None = None


BASH = Startup()


def windows_shell(machine: Machine) -> str | None:
    """None where the command goes to bash or zsh."""
    if commands.HAS_SH:
        return None
    if _is_in_git_bash(machine) and machine.agent in _HONOUR_GIT_BASH:
        return None
    return _ON_WINDOWS.get(machine.agent)


def windows_shell_of_a_tool(machine: Machine, tool: str) -> str | None:
    """Only its name and the system tell which shell a tool such as an MCP server's has."""
    name = tool.lower()
    if "powershell" in name or "pwsh" in name:
        return POWERSHELL
    if commands.HAS_SH or _is_in_git_bash(machine) or any(word in name for word in _OF_A_UNIX_SHELL):
        return None
    return POWERSHELL


def _is_in_git_bash(machine: Machine) -> bool:
    return "MSYSTEM" in machine.env or _kind_of(machine.env.get("SHELL", "")) is not None


def of_agent(machine: Machine) -> Startup:
    if machine.agent == "claude-code":
        return _of_claude_code(machine)
    if machine.agent == "codex":
        shell = accounts.login_shell()  # It takes no notice of `SHELL`.
    elif machine.agent in _HONOUR_SHELL:
        shell = machine.env.get("SHELL", "")
    else:
        return BASH
    if _kind_of(shell) != ZSH:
        return BASH
    return Startup(zsh_options(machine, ".zshenv", ".zshrc"))


def zsh_options(machine: Machine, *startup_files: str) -> frozenset[str]:
    """These files are not read. If there is one, it may let a command run though a pattern has no match."""
    folder = machine.env.get("ZDOTDIR") or machine.home
    if any(os.path.exists(os.path.join(folder, name)) for name in startup_files):
        return frozenset({ZSH, "nonomatch"})
    return frozenset({ZSH})


def _of_claude_code(machine: Machine) -> Startup:
    env = machine.env
    shell = _kind_of(env.get("CLAUDE_CODE_SHELL", "")) or _kind_of(env.get("SHELL", ""))
    found = snapshot.newest(os.path.join(AGENTS["claude-code"].folder(env), "shell-snapshots"), shell)
    if found is None:
        if shell != ZSH:
            return BASH
        return Startup(options.changed(zsh_options(machine, ".zshenv", ".zshrc"), _SET_BY_CLAUDE_CODE, on=True))
    if found.shell != ZSH:
        return Startup(frozenset(found.options), found.aliases)
    chosen = options.changed(frozenset({ZSH}), (*found.options, *_SET_BY_CLAUDE_CODE), on=True)
    return Startup(chosen, found.aliases)


def _kind_of(shell: str) -> str | None:
    name = os.path.basename(shell)
    return next((kind for kind in ("bash", ZSH) if kind in name), None)
