"""git config: aliases for later commands on the line, and settings that make git run a program from then on."""

import re

from fence.facts import How, Tag, Write
from fence.programs.git.context import Git
from fence.shell.holes import is_literal
from fence.stakes.paths import within
from fence.stakes.places import is_scratch
from fence.system.portable import os

_HOLD_HOOKS = ("core.hookspath", "init.templatedir")
_HOLDS_A_COMMAND = re.compile(
    r"core\.(?:fsmonitor|sshcommand|pager|editor|askpass)|sequence\.editor|diff\.external|gpg\.(?:.+\.)?program"
    r"|credential\.(?:.+\.)?helper|filter\..+\.(?:clean|smudge|process)|diff\..+\.(?:textconv|command)"
    r"|merge\..+\.driver"
)
_INTERPRETERS = ("sh", "bash", "zsh", "python", "python3", "node")
_CHANGES_NOTHING = "--get --get-all --get-regexp --unset --unset-all"


def config(git: Git) -> None:
    operands = git.args.rest if git.args.first == "set" else git.args.operands
    if len(operands) < 2 or git.args.has(_CHANGES_NOTHING):
        return
    key, value, *_ = operands
    if key.startswith("alias."):
        git.note(key, value)
    elif (code := _foreign_code(git, key.lower(), value)) and (file := _lasting_file(git)):
        summary = f"Sets {key}, so that git runs code from {git.call.describe(code)}, outside the repository."
        git.call.emit(Write, key, How.EDIT, Tag.PROFILE, paths=[file], summary=summary)


def _foreign_code(git: Git, key: str, value: str) -> str | None:
    """The path of the code that the setting names, unless that is the project's own or an installed program."""
    if key in _HOLD_HOOKS:
        return _outside(git, value)
    if _HOLDS_A_COMMAND.fullmatch(key):
        words = [word for word in value.removeprefix("!").split() if os.path.basename(word) not in _INTERPRETERS]
        program = _outside(git, words[0]) if words else None
        # A pager or an editor may be installed anywhere, but not in a temporary folder.
        if program and is_scratch(git.call.machine, program):
            return program
    return None


def _outside(git: Git, word: str) -> str | None:
    if not is_literal(word) or word == os.devnull or git.is_unseen:
        return None
    if word.startswith("~/"):
        word = git.call.machine.home + word.removeprefix("~")
    own = [git.root or git.cwd]
    if git.repository:
        own.append(git.repository.common_dir.removesuffix("/.git"))  # A worktree may use the main checkout's hooks.
    path = git.call.path(os.path.join(own[0], word))
    return None if any(within(path, folder) for folder in own) else path


def _lasting_file(git: Git) -> str | None:
    """The file that is changed. None for a throwaway repository, and for a file that git does not read by itself."""
    machine, repository = git.call.machine, git.repository
    if file := git.args.value("--file"):
        path = git.call.path(file)
        return path if path.endswith(("/.gitconfig", "/.git/config", "/git/config")) else None
    if git.args.has("--system"):
        return "/etc/gitconfig"
    if git.args.has("--global"):
        is_redirected = git.call.variable("GIT_CONFIG_GLOBAL") or git.call.variable("HOME") != machine.home
        return None if is_redirected else f"{machine.home}/.gitconfig"
    if repository and (repository.root == machine.workspace or not is_scratch(machine, repository.common_dir)):
        return f"{repository.common_dir}/config"
    return None
