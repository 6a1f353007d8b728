"""The form of a wrapped server that a team can commit: `fence` from the PATH, and a policy that lies in the project."""

from collections.abc import Sequence

from fence.errors import FenceError
from fence.stakes.machine import Machine
from fence.stakes.paths import within
from fence.system.portable import os

PROGRAM = "fence"
POLICY_FLAG = "--project-policy"


def flags_for(project: str, flags: Sequence[str]) -> list[str]:
    """The proxy's flags, without a path of this machine."""
    if "--ledger" in flags:
        raise FenceError("a ledger holds one person's secrets, so a portable server cannot have --ledger")
    portable = list(flags)
    if "--policy" in flags[:-1]:
        position = flags.index("--policy")
        folder, name = os.path.split(flags[position + 1])
        file = os.path.join(os.path.realpath(folder), name)
        if not within(file, project):
            raise FenceError(f"{file} lies outside the project, so others would not have it. Move it into {project}.")
        portable[position : position + 2] = [POLICY_FLAG, os.path.relpath(file, project)]
    return portable


def policy_file(machine: Machine, name: str) -> str:
    """An agent may start its servers in any folder of the project."""
    if machine.workspace is None:
        raise FenceError(f"{POLICY_FLAG} needs a project, and the proxy was started in {machine.started_in}")
    return os.path.join(machine.workspace, name)
