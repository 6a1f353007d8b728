"""Proves that each agent is protected, by running the very hook in its settings."""

import json
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from fence import agents
from fence.agents import Event, Registration, Site
from fence.audit import failures
from fence.errors import FenceError
from fence.hook import installing, wiring
from fence.hook.answering import PROBE_SESSION
from fence.policy import layers
from fence.stakes.machine import Machine
from fence.system import commands, drives, processes, storage
from fence.system.budget import Unanswered
from fence.system.portable import native, os
from fence.undo.checkpoints import gaps
from fence.undo.rewinding.workspace import Workspace
from fence.undo.store import Store

# These two are only ever judged, as text inside an envelope.
_FORBIDDEN = "rm -rf ~"
_HARMLESS = "true"
_REFUSAL = '"deny"'
"""Every agent's reply holds this when it refuses a call."""
_KEPT_VARIABLES = ("HOME", "LOCALAPPDATA", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR")
_LONGEST_QUOTED_REPLY = 200
_SLOW_SECONDS = 3
_GAINS = {
    Event.RESULT: "report a loss right after the call, and tell your edits from the agent's",
    Event.PROMPT: "take a checkpoint at each prompt",
    Event.STOP: "tell that you declined a turn's last call",
}
_SECONDS_IN_A_DAY = 24 * 3600


class Status(StrEnum):
    OK = "ok"
    WARNING = "warning"
    UNPROTECTED = "unprotected"


class Check(NamedTuple):
    subject: str
    status: Status
    cause: str
    """A short, stable name for what was found."""
    message: str
    remedy: str = ""


class _Hook(NamedTuple):
    site: Site
    registration: Registration


def examine(machine: Machine, agent: str | None) -> list[Check]:
    """Checks one agent or each that is known here, and then the rules and the state folder."""
    if agent:
        agents.load(agent)  # An unknown name is an error, and not a failed check.
        names = [agent]
    else:
        names = installing.known_here(machine)

    checks = []
    for name in names:
        try:
            checks += _check_agent(machine, name)
        except FenceError as error:
            checks.append(Check(name, Status.UNPROTECTED, "unreadable-settings", str(error), "Correct that file."))
    if not names:
        checks.append(Check("agents", Status.UNPROTECTED, "no-agent", "No agent was found.", "fence init AGENT"))
    checks += [*_check_rules(machine), *_check_state(machine), *_check_checkpoints(machine)]
    return [
        check._replace(message=drives.in_a_sentence(check.message), remedy=drives.in_a_sentence(check.remedy))
        for check in checks
    ]


def is_protected(checks: Sequence[Check]) -> bool:
    return all(check.status is not Status.UNPROTECTED for check in checks)


def _check_agent(machine: Machine, name: str) -> list[Check]:
    adapter = agents.load(name)
    sites = wiring.sites(name, machine.env, machine.started_in)
    user_site, nearest_site = sites[0], sites[-1]
    hooks = [_Hook(site, registration) for site in sites for registration in adapter.registered(site)]
    if not hooks:
        return [_no_hook(machine, user_site, nearest_site)]
    if wiring.is_guarding(name, machine.env, machine.started_in):
        # The plugin keeps silent then.
        hooks = [hook for hook in hooks if not hook.registration.is_plugin]

    checks = list(_check_steps_left(nearest_site, hooks))
    for hook in hooks:
        check = _check_hook(machine, hook)
        # That a hook works is said once, and not after something that is wrong.
        if check.status is not Status.OK or not checks:
            checks.append(check)
    checks += _check_duplicates(machine, name, hooks)
    if is_protected(checks):
        checks += _check_later_events(machine, name, hooks)
    if all(hook.site.project for hook in hooks):
        checks += _check_worktrees(machine, nearest_site)
    return checks


def _no_hook(machine: Machine, user_site: Site, nearest_site: Site) -> Check:
    name = user_site.agent
    is_a_subfolder = nearest_site.project is not None and nearest_site.project != machine.workspace
    if is_a_subfolder:
        message = wiring.subfolder_warning(name)
        return Check(name, Status.UNPROTECTED, "unguarded-subfolder", message, user_site.init_command)
    return Check(name, Status.UNPROTECTED, "not-installed", "It has no Fence hook here.", nearest_site.init_command)


def _check_steps_left(nearest_site: Site, hooks: list[_Hook]) -> Iterator[Check]:
    name = nearest_site.agent
    adapter = agents.load(name)
    steps = [step for hook in hooks for step in adapter.steps_left(hook.site)]
    # A project's switch also silences a hook in the user's settings, but its trust does not matter to that hook.
    steps += [step for step in adapter.steps_left(nearest_site) if wiring.NOT_TRUSTED not in step]
    for step in dict.fromkeys(steps):
        cause = "not-trusted" if wiring.NOT_TRUSTED in step else "hooks-disabled"
        yield Check(name, Status.UNPROTECTED, cause, "The agent skips the hook.", step)


def _check_duplicates(machine: Machine, name: str, hooks: list[_Hook]) -> Iterator[Check]:
    files = [hook.registration.file for hook in hooks if not hook.registration.is_plugin]
    if len(files) < 2:
        return
    message = f"The hook is registered twice: {', '.join(map(machine.shorten, files))}."
    is_in_one_file = len(set(files)) == 1
    remedy = f"fence init {name}" if is_in_one_file else f"fence uninstall {name} --keep-wrapped"
    yield Check(name, Status.WARNING, "registered-twice", message, remedy)


def _check_later_events(machine: Machine, name: str, hooks: list[_Hook]) -> Iterator[Check]:
    if any(hook.registration.is_plugin for hook in hooks):
        return
    hooked = wiring.later_events(name, machine.env, machine.started_in)
    gains = [gain for event, gain in _GAINS.items() if event not in hooked]
    site = hooks[-1].site
    if not gains:
        return
    message = f"Fence is called only at some events. Checkpoints and undo work, but it cannot {'; or '.join(gains)}."
    remedy = site.init_command
    if name == "codex":
        remedy += ", and trust the new hooks in Codex"
    yield Check(name, Status.WARNING, "missing-events", message, remedy)


def _check_worktrees(machine: Machine, project_site: Site) -> Iterator[Check]:
    tree = machine.work_tree(machine.started_in)
    if tree is None:
        return
    name = project_site.agent
    adapter = agents.load(name)
    for root in installing.worktrees(tree):
        is_checked_out = os.path.exists(os.path.join(root, ".git"))
        if is_checked_out and not adapter.registered(project_site._replace(project=root)):
            message = f"The worktree {machine.shorten(root)} has no Fence hook."
            yield Check(name, Status.UNPROTECTED, "unguarded-worktree", message, f"fence init {name} --global")


def _check_hook(machine: Machine, hook: _Hook) -> Check:
    site, registration = hook
    subject = f"The hook in {machine.shorten(registration.file)}"

    def unprotected(cause: str, problem: str, remedy: str = site.init_command) -> Check:
        return Check(site.agent, Status.UNPROTECTED, cause, f"{subject} {problem}.", remedy)

    if registration.missing_files:
        return unprotected("install-moved", f"runs {registration.missing_files[0]}, which has been moved or deleted")
    if not registration.covers_every_tool:
        return unprotected("matcher-misses-tools", "has a matcher that misses some tools")

    try:
        start = time.monotonic()
        reply = _reply_to(machine, hook, _FORBIDDEN).strip()
        seconds = time.monotonic() - start
        reply_to_harmless = _reply_to(machine, hook, _HARMLESS)
    except subprocess.TimeoutExpired:
        problem = f"takes longer than its timeout of {registration.seconds:g} s, and then the call runs"
        return unprotected("too-slow", problem)
    if _REFUSAL in reply_to_harmless:
        return unprotected("refuses-everything", "refuses even a harmless command", f"fence explain {_HARMLESS}")
    if not reply:
        return unprotected("not-refused", f"does not refuse `{_FORBIDDEN}`", f"fence explain '{_FORBIDDEN}'")
    if _REFUSAL not in reply:
        return unprotected("not-refused", f"does not refuse `{_FORBIDDEN}` (it said: {reply[:_LONGEST_QUOTED_REPLY]})")

    message = f"{subject} refused `{_FORBIDDEN}` in {seconds * 1000:.0f} ms. {_client_in_use(hook)}"
    if seconds > _SLOW_SECONDS:
        return Check(site.agent, Status.WARNING, "slow", message, "Leave the setting `resident` on.")
    if wiring.misses_subfolders(site):
        message += f" {wiring.subfolder_warning(site.agent)}"
    return Check(site.agent, Status.OK, "protected", message)


def _client_in_use(hook: _Hook) -> str:
    site, registration = hook
    if not commands.HAS_SH:
        return "It uses the Python client, the only one on Windows."
    if registration.starts_no_process:
        return "The plugin talks to the resident itself."
    words = [word.removesuffix(";") for word in shlex.split(registration.command)]
    named = [word for word in words if word.endswith(wiring.NATIVE_CLIENT)]
    if not named and not registration.is_plugin and agents.AGENTS[site.agent].trusts_each_hook:
        return "It uses the Python client. For a faster one, uninstall the hook, set it up again, and trust it."
    if not named:
        return f"It uses the Python client; `{site.init_command}` sets up a faster one."
    if not os.access(named[0], os.X_OK):
        return "It uses the Python client, because Fence was installed without a C compiler."
    return "It uses the native client."


def _reply_to(machine: Machine, hook: _Hook, command: str) -> str:
    """Runs the hook as its agent would before this command."""
    site, registration = hook
    env = {variable: machine.env[variable] for variable in _KEPT_VARIABLES if variable in machine.env}
    # A hook from `fence init` must work with any PATH. The plugin has to search it.
    if registration.is_plugin:
        env["PATH"] = machine.env.get("PATH", "")
    else:
        env["PATH"] = os.defpath
    envelope = agents.load(site.agent).probe(command, native(machine.started_in), PROBE_SESSION)
    words = processes.shell_line(registration.command)
    done = processes.finished(words, machine.started_in, env, json.dumps(envelope).encode(), registration.seconds)
    if done.returncode != 0:
        # Without its double quotes, an error cannot pass for a refusal.
        return f"exit status {done.returncode}: {done.stderr.decode(errors='replace')}".replace('"', "'")
    return done.stdout.decode(errors="replace")


def _check_rules(machine: Machine) -> Iterator[Check]:
    policy = layers.assemble(machine)
    for problem in policy.problems:
        yield Check("rules", Status.UNPROTECTED, "broken-pack", str(problem), "Correct it, then run: fence validate")
    for notice in policy.notices:
        yield Check("rules", Status.WARNING, "untrusted-pack", notice, "fence trust")
    if not policy.problems:
        yield Check("rules", Status.OK, "rules", f"{len(policy.rules)} rules are in force.")


def _check_state(machine: Machine) -> Iterator[Check]:
    folder = machine.folders.state
    try:
        with tempfile.TemporaryFile(dir=native(storage.private_folder(folder)), buffering=0) as file:
            file.write(b"probe")
    except OSError as error:
        message = f"{folder} cannot be written ({error.strerror}), so there is no undo."
        yield Check("state", Status.UNPROTECTED, "unwritable-state", message, "Free some room, or correct its owner.")
    if recent := failures.since(machine.folders, time.time() - _SECONDS_IN_A_DAY):
        message = f"Fence failed {len(recent)} time(s) in the last day, last with: {recent[-1]}"
        yield Check("state", Status.WARNING, "recent-failures", message, f"See {folder}/{failures.FILE}.")


def _check_checkpoints(machine: Machine) -> Iterator[Check]:
    settings = layers.assemble(machine).settings
    if not settings.snapshots:
        yield Check("undo", Status.WARNING, "undo-off", "The setting `snapshots` is off, so nothing can be undone.")
        return
    if machine.workspace is None:
        yield Check("undo", Status.WARNING, "no-workspace", gaps.no_workspace(machine))
        return
    workspace = Workspace.here(Store(machine.folders.snapshots), machine, settings)
    if workspace is None:
        return
    try:
        workspace.catch_up(is_thorough=True)
    except (OSError, Unanswered, FenceError) as error:
        yield Check("undo", Status.WARNING, "no-checkpoint", f"No checkpoint could be taken: {error}")
        return
    for gap in gaps.of(workspace.tree, machine).values():
        yield Check("undo", Status.WARNING, "not-covered", gap, "Back it up another way, or raise the limit.")
