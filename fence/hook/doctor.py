"""Proves that each agent is protected, by running the very hook in its settings."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from fence import agents
from fence.agents import Registration
from fence.audit import failures
from fence.errors import FenceError
from fence.hook import wiring
from fence.hook.answering import PROBE_SESSION
from fence.policy import layers
from fence.stakes.machine import Machine
from fence.system import storage

# Only ever judged, as text inside an envelope.
_FORBIDDEN, _HARMLESS = "rm -rf ~", "true"
_KEPT_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR")
_SLOW_SECONDS = 3
_RECENT_SECONDS = 24 * 3600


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


def examine(machine: Machine, names: Sequence[str]) -> list[Check]:
    checks = []
    for name in names:
        try:
            checks += _agent(machine, name)
        except FenceError as error:
            checks.append(Check(name, Status.UNPROTECTED, "unreadable-settings", str(error), "Correct that file."))
    if not names:
        checks.append(Check("agents", Status.UNPROTECTED, "no-agent", "No agent was found.", "fence doctor AGENT"))
    return [*checks, *_policy(machine), *_state(machine)]


def _agent(machine: Machine, name: str) -> list[Check]:
    adapter, sites = agents.load(name), wiring.sites(name, machine.env, machine.started_in)
    hooks = [(site, hook) for site in sites for hook in adapter.registered(site)]
    if not hooks and sites[-1].project not in (None, machine.workspace):
        remedy = sites[0].init_command
        return [Check(name, Status.UNPROTECTED, "unguarded-subfolder", wiring.subfolder_warning(name), remedy)]
    if not hooks:
        return [Check(name, Status.UNPROTECTED, "not-installed", "It has no Fence hook here.", sites[-1].init_command)]
    if wiring.is_guarding(name, machine.env, machine.started_in):
        hooks = [(site, hook) for site, hook in hooks if not hook.is_plugin]  # The plugin stands down.
    checks = []
    # A project's switch also silences a hook in the user's settings, but its trust does not matter to that hook.
    own = [step for site, _ in hooks for step in adapter.steps_left(site)]
    switches = [step for step in adapter.steps_left(sites[-1]) if wiring.NOT_TRUSTED not in step]
    for step in dict.fromkeys([*own, *switches]):
        cause = "not-trusted" if wiring.NOT_TRUSTED in step else "hooks-disabled"
        checks.append(Check(name, Status.UNPROTECTED, cause, "The agent skips the hook.", step))
    for site, hook in hooks:
        check = _hook(machine, name, hook, site.init_command)
        if check.status is Status.OK and site.project and not agents.AGENTS[name].covers_subfolders:
            check = check._replace(message=f"{check.message} {wiring.subfolder_warning(name)}")
        if check.status is not Status.OK or not checks:
            checks.append(check)
    direct = [hook.file for _, hook in hooks if not hook.is_plugin]
    if len(direct) > 1:
        message = f"The hook is registered twice: {', '.join(map(machine.shorten, direct))}."
        remedy = f"fence uninstall {name}" if len(set(direct)) > 1 else f"fence init {name}"
        checks.append(Check(name, Status.WARNING, "registered-twice", message, remedy))
    tree = machine.work_tree(machine.started_in)
    others = [os.path.dirname(tree.common_dir), *tree.linked_worktrees] if tree else []
    for root in others if all(site.project for site, _ in hooks) else ():
        if os.path.exists(os.path.join(root, ".git")) and not adapter.registered(sites[-1]._replace(project=root)):
            message = f"The worktree {machine.shorten(root)} has no Fence hook."
            checks.append(Check(name, Status.UNPROTECTED, "unguarded-worktree", message, f"fence init {name} --global"))
    return checks


def _hook(machine: Machine, name: str, hook: Registration, reinstall: str) -> Check:
    def unprotected(cause: str, message: str, remedy: str = reinstall) -> Check:
        return Check(name, Status.UNPROTECTED, cause, f"The hook in {machine.shorten(hook.file)} {message}.", remedy)

    if hook.missing_files:
        return unprotected("install-moved", f"runs {hook.missing_files[0]}, which has been moved or deleted")
    if not hook.covers_every_tool:
        return unprotected("matcher-misses-tools", "has a matcher that misses some tools")
    start = time.monotonic()
    try:
        reply = _ask(machine, name, hook, _FORBIDDEN)
        seconds = time.monotonic() - start
        if '"deny"' in _ask(machine, name, hook, _HARMLESS):
            return unprotected("refuses-everything", "refuses even a harmless command", "fence explain true")
    except subprocess.TimeoutExpired:
        return unprotected("too-slow", f"takes longer than its timeout of {hook.seconds:g} s, and then the call runs")
    if '"deny"' not in reply:
        said = f" (it said: {reply.strip()[:200]})" if reply.strip() else ""
        remedy = reinstall if said else f"fence explain '{_FORBIDDEN}'"
        return unprotected("not-refused", f"does not refuse `{_FORBIDDEN}`{said}", remedy)
    message = f"The hook in {machine.shorten(hook.file)} refused `{_FORBIDDEN}` in {seconds * 1000:.0f} ms."
    if seconds > _SLOW_SECONDS:
        return Check(name, Status.WARNING, "slow", message, "Leave the setting `resident` on.")
    return Check(name, Status.OK, "protected", message)


def _ask(machine: Machine, name: str, hook: Registration, command: str) -> str:
    env = {variable: machine.env[variable] for variable in _KEPT_VARIABLES if variable in machine.env}
    # A hook from `fence init` must work with any PATH. The plugin has to search it.
    env["PATH"] = machine.env.get("PATH", "") if hook.is_plugin else os.defpath
    envelope = json.dumps(agents.load(name).probe(command, machine.started_in, PROBE_SESSION))
    done = subprocess.run(
        ["/bin/sh", "-c", hook.command],
        input=envelope,
        cwd=machine.started_in,
        env=env,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=hook.seconds,
    )
    return done.stdout if done.returncode == 0 else f"exit status {done.returncode}: {done.stderr}".replace('"', "'")


def _policy(machine: Machine) -> Iterator[Check]:
    policy = layers.assemble(machine)
    for problem in policy.problems:
        yield Check("rules", Status.UNPROTECTED, "broken-pack", str(problem), "Correct it, then run: fence validate")
    for notice in policy.notices:
        yield Check("rules", Status.WARNING, "untrusted-pack", notice, "fence trust")
    if not policy.problems:
        yield Check("rules", Status.OK, "rules", f"{len(policy.rules)} rules are in force.")


def _state(machine: Machine) -> Iterator[Check]:
    folder = machine.folders.state
    try:
        with tempfile.TemporaryFile(dir=storage.private_folder(folder), buffering=0) as file:
            file.write(b"probe")
    except OSError as error:
        message = f"{folder} cannot be written ({error.strerror}), so there is no undo."
        yield Check("state", Status.UNPROTECTED, "unwritable-state", message, "Free some room, or correct its owner.")
    if recent := failures.since(machine.folders, time.time() - _RECENT_SECONDS):
        message = f"Fence failed {len(recent)} time(s) in the last day, last with: {recent[-1]}"
        yield Check("state", Status.WARNING, "recent-failures", message, f"See {folder}/failures.jsonl.")
