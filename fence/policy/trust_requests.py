"""What the person is shown before trusting a project's file."""

from typing import NamedTuple

from fence.errors import FenceError
from fence.policy import layers, pack
from fence.policy.document import error_for
from fence.policy.pack import Pack
from fence.stakes.machine import Machine


class TrustRequest(NamedTuple):
    """Both come from one reading of the files, so that what is trusted is what was shown."""

    chain: list[Pack]
    loosenings: list[str]


def project_files(machine: Machine) -> list[str]:
    files = list(layers.project_files(machine))
    if not files:
        raise FenceError("this project has no .fence.yaml")
    return files


def read(machine: Machine, path: str) -> TrustRequest:
    """What the file would loosen if it were trusted. A broken file cannot be trusted."""
    chain = layers.chain_of(pack.load(path), machine.folders)
    layer = layers.project_layer(machine, path)
    policy = layers.without(machine, path)
    if problems := policy.add(chain, layer):
        raise error_for(problems)
    return TrustRequest(chain, policy.loosened_by(layer))
