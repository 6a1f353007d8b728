"""What `fence uninstall` does about wrapped servers, which would no longer start once Fence is gone."""

from collections.abc import Iterator, Sequence

from fence.errors import FenceError
from fence.hook.changes import carry_out
from fence.mcp.configs import wrapping
from fence.mcp.configs.hosts import HOSTS
from fence.stakes.machine import Machine


def unwrap(machine: Machine, agent: str | None, *, everywhere: bool, keeps_all: bool, dry_run: bool) -> Iterator[str]:
    """Unwraps the project's servers, or the person's own. Yields a line for each change, and for each that stays."""
    seen: set[object] = set()
    for name in _hosts(agent):
        selection = wrapping.Selection(name, (), everywhere, not everywhere, leaves_outer_folders=True)
        try:
            planned = wrapping.plan(machine, selection, wrapping.Unwrap(keeps_portable=True))
            found = list(wrapping.servers_of(machine, name))
        except FenceError as error:
            yield f"{name}: its MCP servers may still be wrapped: {error}"
            continue
        for file, servers, change in planned.rewrites:
            if change and not keeps_all and file not in seen:
                seen.add(file)
                seen.update((file, server.keys) for server in servers if not server.is_portable)
                yield from (f"{name}: {line}" for line in carry_out([change], machine, dry_run=dry_run))
        # Two agents may read one file.
        for file, server in found:
            if server.wrapper and (file, server.keys) not in seen:
                seen.add((file, server.keys))
                yield (
                    f"{name}: the MCP server {server.name} in {machine.shorten(file)} stays wrapped, and needs Fence "
                    f"to start. To change that: fence mcp unwrap {name}"
                )


def _hosts(agent: str | None) -> Sequence[str]:
    return [name for name in HOSTS if agent in (None, name)]
