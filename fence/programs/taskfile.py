"""Task, the runner whose recipes are in Taskfile.yml."""

import re
import shlex
from collections.abc import Iterator
from typing import Any

import yaml

from fence.programs import tasks
from fence.programs.words import assignments
from fence.shell.call import Call
from fence.shell.holes import Hole
from fence.system.portable import os

_FILE_NAMES = [f"{name}.{ending}" for name in ("Taskfile", "taskfile", "Taskfile.dist") for ending in ("yml", "yaml")]
_TEMPLATE = re.compile(r"\{\{-?([^{}\n]*?)-?\}\}")
_DEEPEST_VARIABLE = 3


def task(call: Call) -> None:
    args = call.args
    names = args.values("--taskfile") or _FILE_NAMES
    file = tasks.nearest(call, args.value("--dir") or ".", names)
    if file is None:
        return
    try:
        written = _mapping(yaml.load(file.text, Loader=yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        return
    own_words = args.operands[: args.before_dashes]
    given = {"CLI_ARGS": shlex.join(args.after_dashes), **assignments(own_words)}
    variables = {"ROOT_DIR": file.folder, "TASKFILE_DIR": file.folder, **_mapping(written.get("vars")), **given}
    recipes = {name: _recipe(call, each, variables) for name, each in _mapping(written.get("tasks")).items()}
    goals = [word for word in own_words if "=" not in word] or ["default"]
    for goal in tasks.in_order(recipes, goals):
        recipe = recipes[goal]
        tasks.run_task(call, recipe.lines, cwd=os.path.join(file.folder, *recipe.folder), via=f"task {goal}")


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _recipe(call: Call, written: Any, variables: dict[str, Any]) -> tasks.Recipe:
    if not isinstance(written, dict):
        written = {"cmds": written}
    variables = {**variables, **_mapping(written.get("vars"))}
    steps = written.get("cmds") or written.get("cmd")
    lines = [*tasks.strings(steps), *_under("cmd", steps), *_under("defer", steps)]
    return tasks.Recipe(
        needs=[*tasks.strings(written.get("deps")), *_under("task", written.get("deps")), *_under("task", steps)],
        lines=[_filled(call, line, variables) for line in lines],
        folder=[_filled(call, folder, variables) for folder in tasks.strings(written.get("dir"))],
    )


def _under(key: str, steps: object) -> Iterator[str]:
    if isinstance(steps, list):
        for step in steps:
            yield from tasks.strings(_mapping(step).get(key))


def _filled(call: Call, text: str, variables: dict[str, Any], depth: int = 0) -> str:
    """A template that is more than a variable's name cannot be worked out."""

    def value_of(template: re.Match[str]) -> str:
        value = variables.get(template[1].strip().removeprefix("."))
        if isinstance(value, str) and depth < _DEEPEST_VARIABLE:
            return _filled(call, value, variables, depth + 1)
        return call.holes.add(Hole(template[0]))

    return _TEMPLATE.sub(value_of, text)
