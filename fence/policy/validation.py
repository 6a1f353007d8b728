"""Examines a pack or a policy for the person who writes it."""

from typing import Any, NamedTuple

from fence.errors import FenceError
from fence.policy import layers, subfolders
from fence.policy.document import Problem, error_for
from fence.policy.pack import Pack
from fence.stakes.machine import Machine


class Validation(NamedTuple):
    rule_count: int
    problems: list[Problem]

    def as_json(self) -> dict[str, Any]:
        problems = [{"file": problem.file, "line": problem.line, "message": problem.text} for problem in self.problems]
        return {"valid": not problems, "rules": self.rule_count, "problems": problems}


def validate(machine: Machine, file: str | None) -> Validation:
    """With no file, of all that is in force here, and of the files in the project's other folders."""
    if file:
        chain, problems = layers.examined(machine, file)
        return Validation(len(chain[-1].rules), problems)
    policy = layers.assemble(machine)
    rule_ids = set(policy.rules)
    problems = list(policy.problems)
    in_force = list(layers.project_files(machine))
    for other in subfolders.all_project_files(machine):
        if other not in in_force:
            chain, more = layers.examined(machine, other)
            rule_ids.update(rule.id for pack in chain for rule in pack.rules)
            problems += more
    return Validation(len(rule_ids), list(dict.fromkeys(problems)))


def load_valid(machine: Machine, file: str) -> list[Pack]:
    """The file, after all that it extends. A problem in any of them is an error."""
    chain, problems = layers.examined(machine, file)
    if problems:
        raise error_for(problems)
    return chain


def of_denying_everything(machine: Machine, file: str) -> str | None:
    """A warning, if this policy is sound and lets no call through."""
    chain, problems = layers.examined(machine, file)
    if problems or not layers.denies_everything(chain):
        return None
    why = "none of its rules allows a call" if any(pack.rules for pack in chain) else "it has no rules"
    return f"the policy {file} denies everything, because {why}. Add a rule that allows, or `default: allow`."


def translated(machine: Machine, file: str) -> str:
    """Another tool's policy, as the YAML of the pack that Fence makes of it."""
    import yaml

    translation = load_valid(machine, file)[-1].translation
    if translation is None:
        raise FenceError(f"{file} is neither AgentFence's nor AgentShield's, so it is read as a pack of Fence's")
    return yaml.safe_dump(translation, sort_keys=False, default_flow_style=None, width=120, allow_unicode=True)
