"""What `fence doctor` finds out about MCP servers. It starts none of them."""

import shutil
from collections.abc import Iterator, Sequence

from fence.errors import FenceError
from fence.hook import installing
from fence.hook.doctor import Check, Status
from fence.mcp.configs import portable, wrapping
from fence.mcp.configs.hosts import HOSTS
from fence.mcp.configs.servers import Server
from fence.mcp.pins import State
from fence.mcp.releasing import Servers
from fence.policy import validation
from fence.stakes.machine import Machine
from fence.stakes.preview import count, some
from fence.system.portable import os


def examine(machine: Machine, agent: str | None) -> list[Check]:
    installed = installing.known_here(machine)
    names = [name for name in HOSTS if agent in (None, name)]
    checks: list[Check] = []
    seen = set()
    # A file that two agents read is reported once, and under one that is installed.
    for name in sorted(names, key=lambda name: name not in installed):
        try:
            found = list(wrapping.servers_of(machine, name))
        except FenceError as error:
            if agent or name in installed:
                checks.append(Check(name, Status.WARNING, "unreadable-servers", str(error), "Correct that file."))
            continue
        unseen = [(file, server) for file, server in found if (file, server.keys) not in seen]
        seen.update({(file, server.keys) for file, server in found})
        checks += _check_servers(machine, name, unseen)
    return [*checks, *_check_pins(machine)]


def _check_servers(machine: Machine, agent: str, found: Sequence[tuple[str, Server]]) -> Iterator[Check]:
    working = []
    for file, server in found:
        if not server.wrapper:
            continue
        subject = f"The MCP server {server.name} in {machine.shorten(file)}"
        if problem := _check_program(machine, agent, subject, server) or _check_policy(machine, agent, subject, server):
            yield problem
        else:
            working.append(server.name + (" (pinned)" if "--pin" in server.proxy_flags else ""))
    if working:
        yield Check(agent, Status.OK, "wrapped", f"These MCP servers start through the proxy: {', '.join(working)}.")
    # The hook judges their calls too, so this is no fault.
    if unwrapped := [server.name for _, server in found if server.words and not server.wrapper]:
        message = f"These MCP servers are not wrapped: {', '.join(unwrapped)}. `fence mcp wrap {agent}` does that."
        yield Check(agent, Status.OK, "not-wrapped", message)


def _check_program(machine: Machine, agent: str, subject: str, server: Server) -> Check | None:
    program = server.wrapper[0]
    has_a_placeholder = "$" in program or "{" in program
    if has_a_placeholder or shutil.which(os.path.expanduser(program), path=machine.env.get("PATH")):
        return None
    if server.is_portable:
        message = f"{subject} cannot start, because `fence` is not on the PATH."
        return Check(agent, Status.UNPROTECTED, "wrapper-not-found", message, "Put Fence's folder on the PATH.")
    message = f"{subject} cannot start, because {program} has been moved or deleted."
    return Check(agent, Status.UNPROTECTED, "wrapper-not-found", message, f"fence mcp wrap {agent}")


def _check_policy(machine: Machine, agent: str, subject: str, server: Server) -> Check | None:
    try:
        file = server.value_of("--policy")
        if in_the_project := server.value_of(portable.POLICY_FLAG):
            file = portable.policy_file(machine, in_the_project)
        if file is None:
            return None
        validation.load_valid(machine, file)
    except FenceError as error:
        message = f"{subject} cannot start: {error}"
        return Check(agent, Status.UNPROTECTED, "wrapper-broken-policy", message, "Correct that file.")
    if warning := validation.of_denying_everything(machine, file):
        return Check(agent, Status.WARNING, "wrapper-empty-policy", f"{subject} is of no use: {warning}")
    return None


def _check_pins(machine: Machine) -> Iterator[Check]:
    servers = Servers(machine.folders)
    for problem in servers.problems:
        yield Check("mcp", Status.WARNING, "unreadable-pins", problem)
    for pins in servers.all:
        remedy = f"fence mcp approve {pins.id}"
        waiting = servers.to_review(pins)
        if held := [change.name for change in waiting if change.version.state is State.HELD]:
            message = f"Fence holds back {count(len(held), 'tool')} ({some(held)}) of {pins.server}"
            yield Check("mcp", Status.WARNING, "tools-held", message, remedy)
        for change in waiting:
            if warnings := servers.warnings(change):
                yield Check("mcp", Status.WARNING, "suspect-tool", change.warning(warnings), remedy)
