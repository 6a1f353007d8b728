"""A rule's `require`: what a call that the rule matches must be like, or be denied."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from fence.policy.guards import commands, paths, urls, values
from fence.policy.matching import Scene

_GUARDS: dict[str, Callable[[Any, Scene], Iterator[str]]] = {
    "max_length": values.of_length,
    "paths": paths.violations,
    "arguments": values.of_arguments,
    "urls": urls.violations,
    "commands": commands.violations,
    "sql": values.of_sql,
    "memory": values.of_memory,
}


def violation(require: Mapping[str, Any], scene: Scene) -> str | None:
    """The first thing that is wrong with the call, as a sentence."""
    for name, guard in _GUARDS.items():
        if name in require:
            for sentence in guard(require[name], scene):
                return sentence
    return None
