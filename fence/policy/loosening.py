"""What a project's file would loosen, for the person to see before they trust it."""

from typing import NamedTuple

from fence.errors import FenceError
from fence.policy import layers, pack
from fence.policy.document import error_for
from fence.policy.pack import Pack
from fence.stakes.machine import Machine


class Review(NamedTuple):
    """Both parts come from one reading of the files, so that what is trusted is what was shown."""

    chain: list[Pack]
    """The file, after everything that it extends."""
    loosenings: list[str]


def files_to_review(machine: Machine) -> list[str]:
    files = list(layers.project_files(machine))
    if not files:
        raise FenceError("this project has no .fence.yaml")
    return files


def review(machine: Machine, path: str) -> Review:
    """Lays the file over all else that is in force. Raises FenceError if it has problems."""
    chain = layers.chain_of(pack.load(path), machine.folders)
    layer = layers.project_layer(machine, path)
    policy = layers.without(machine, path)
    if problems := policy.add(chain, layer):
        raise error_for(problems)
    return Review(chain, policy.loosened_by(layer))
