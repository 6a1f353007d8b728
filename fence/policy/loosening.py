"""What a project's file would loosen, for the person to see before they trust it."""

from contextlib import suppress

from fence.errors import FenceError
from fence.policy import layers, subfolders, trust
from fence.policy.document import error_for
from fence.policy.layers import Loosening, Policy
from fence.stakes.machine import Machine


def files_to_review(machine: Machine) -> list[str]:
    files = subfolders.all_project_files(machine)
    if not files:
        raise FenceError("this project has no .fence.yaml")
    return files


def review(machine: Machine, path: str) -> list[Loosening]:
    """Lays the file over all else that is in force in its folder. Raises FenceError if it has problems."""
    chain, layer, _ = layers.project_source(machine, path)
    policy = layers.without(machine, path)
    if problems := policy.add(chain, layer):
        raise error_for(problems)
    return policy.loosenings_of(layer)


def carry_trust_over(machine: Machine, policy: Policy) -> None:
    """Trust in a file's whole content becomes trust in its loosenings, while that content is still there."""
    for chain, layer, _ in policy.sources:
        if layer.base and layer.may_loosen and not any(pack.problems for pack in chain):
            fingerprints = {each.fingerprint for each in policy.loosenings_of(layer)}
            if not fingerprints <= layer.trusted:
                with suppress(OSError, FenceError):
                    trust.grant(machine, chain[-1].file, fingerprints)
