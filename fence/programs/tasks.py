"""Task runners: the recipes of make, just and mise are read, not run."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from fence.programs.verbs import Fit
from fence.programs.words import assignments
from fence.shell import files, globs
from fence.shell.arguments import Arguments, first_word, word_at
from fence.shell.call import Call
from fence.shell.holes import Hole
from fence.stakes.disk import Shape
from fence.stakes.paths import upwards
from fence.system.portable import os
from fence.system.regexes import compiled

_MAKE_VARIABLE = compiled(r"(?:(?:export|override)\s+)*([\w.-]+)\s*(\?=|\+=|:{0,3}=|!=)\s*(.*)")
_MAKE_RULE = compiled(r"([^\s:=#][^:=#]*)::?(?!=)([^;#]*)(?:;(.*))?(?:#.*)?")
_MAKE_REFERENCE = compiled(r"\$(?:\(([^()$]*)\)|\{([^{}$]*)\}|([^({]))")
_JUST_VARIABLE = compiled(r"(?:export\s+)?([\w-]+)\s*:=\s*(.*)")
_JUST_RULE = compiled(r"@?([\w-]+)((?:\s+[^:]+)?):(?!=)([^#]*).*")
_MISE_TASK_FOLDERS = ("mise-tasks", ".mise-tasks", ".mise/tasks", "mise/tasks", ".config/mise/tasks")
# Stands for `$$` while references are expanded, so that it starts no new one.
_DOLLAR = "\0"
_MAKE_DEFAULTS = {"$": _DOLLAR, "MAKE": "make", "RM": "rm -f"}
_DEEPEST_NEED = 64
_DEEPEST_REFERENCE = 12
_LONGEST_EXPANSION = 100_000
_MOST_INCLUDES = 20


class Recipe(NamedTuple):
    needs: list[str]
    lines: list[str]
    parameters: Sequence[str] = ()
    folder: Sequence[str] = ()
    """The parts of the path from the task file's folder to the one that the recipe runs in."""


class TaskFile(NamedTuple):
    folder: str
    text: str


def nearest(call: Call, start: str, file_names: list[str]) -> TaskFile | None:
    """The first such file in this folder or above it."""
    folder = call.path(start)
    if call.frame.host or not folder.startswith("/"):
        return None
    for above in upwards(folder):
        for name in file_names:
            path = os.path.join(above, name)
            if call.disk.shape(call.path(path)) is not Shape.FILE:
                continue
            text = _text_of(call, path)
            if text is not None:
                return TaskFile(os.path.dirname(path), text)
    return None


def _text_of(call: Call, path: str) -> str | None:
    found = files.source_text(call, path)
    if found is None:
        return None
    text, _stored = found
    return text


def run_task(call: Call, scripts: Iterable[str], *, cwd: str, via: str) -> None:
    """Each script gets a shell of its own. A task is not followed inside itself."""
    if call.holes.show(via) not in call.frame.via:
        for script in scripts:
            call.shell(script, cwd=cwd, via=via, stored=True)


def in_order(recipes: dict[str, Recipe], goals: list[str], expand: Callable[[str], str] = str) -> list[str]:
    """The goals and all that they need, each after its needs."""
    ordered: list[str] = []
    seen: set[str] = set()

    def visit(goal: str, depth: int) -> None:
        if goal in recipes and goal not in seen and depth < _DEEPEST_NEED:
            seen.add(goal)
            for need in expand(" ".join(recipes[goal].needs)).split():
                visit(need, depth + 1)
            ordered.append(goal)

    for goal in goals:
        visit(goal, 0)
    return ordered


# make


def make(call: Call) -> None:
    args = call.args
    folder = os.path.join(".", *args.values("--directory"))
    text = _first_makefile(call, args, folder)
    if text is None:
        return
    makefile = _Makefile(call, text, folder)
    makefile.variables |= assignments(args.operands)
    recipes = makefile.recipes_by_target()
    # A number is the value of a `-j` before it.
    named = [word for word in args.operands if "=" not in word and not word.isdecimal()]
    for goal in in_order(recipes, named or makefile.default_goals(recipes), makefile.expand):
        makefile.variables["@"] = goal
        via = f"make {goal}"
        if folder != ".":
            via += f" in {folder.removeprefix('./')}"
        # A generator, because what one line does to the disk can change how the next is expanded.
        scripts = (makefile.expand(line).lstrip("@-+ \t") for line in recipes[goal].lines)
        run_task(call, scripts, cwd=folder, via=via)
    call.finish(None)


def _first_makefile(call: Call, args: Arguments, folder: str) -> str | None:
    for name in args.values("--file") or ["GNUmakefile", "makefile", "Makefile"]:
        text = _text_of(call, os.path.join(folder, name))
        if text is not None:
            return text
    return None


class _Makefile:
    def __init__(self, call: Call, text: str, folder: str) -> None:
        self._call = call
        self._folder = folder
        self._has_includes = "include " in text
        self.variables: dict[str, str] = {}
        self._rules: dict[str, Recipe] = {}
        """By the unexpanded text before the colon, which may name several targets."""
        self._read(self._with_includes(text))

    def _with_includes(self, text: str) -> str:
        texts = [text]
        for name in re.findall(r"^-?include +(\S+) *$", text, re.MULTILINE)[:_MOST_INCLUDES]:
            if name.endswith(".env"):
                continue
            included = _text_of(self._call, os.path.join(self._folder, name))
            if included is not None:
                texts.append(included)
        return "\n".join(texts)

    def _read(self, text: str) -> None:
        current = None
        for line in text.replace("\\\n", " ").splitlines():
            if line.startswith("\t"):
                if current is not None:
                    current.lines.append(line)
            elif setting := _MAKE_VARIABLE.fullmatch(line.partition(" #")[0].strip()):
                self._assign(*setting.groups())
            elif rule := _MAKE_RULE.fullmatch(line):
                targets, needs, inline_command = rule.groups()
                current = self._rules.setdefault(targets.strip(), Recipe(needs=[], lines=[]))
                current.needs.append(needs)
                if inline_command:
                    current.lines.append(inline_command)

    def _assign(self, name: str, sign: str, value: str) -> None:
        if sign == "?=" and (name in self.variables or self._call.variable(name)):
            return
        if sign == "+=":
            value = f"{self.variables.get(name, '')} {value}"
        elif sign == "!=":
            value = f"$(shell {value})"
        self.variables[name] = value

    def recipes_by_target(self) -> dict[str, Recipe]:
        recipes = {}
        for targets, recipe in self._rules.items():
            if ".ONESHELL" in self._rules:
                recipe = recipe._replace(lines=["\n".join(recipe.lines)])
            for target in self.expand(targets).split():
                recipes[target] = recipe
        return recipes

    def default_goals(self, targets: Iterable[str]) -> list[str]:
        if chosen := self.variables.get(".DEFAULT_GOAL", "").split():
            return chosen
        for target in targets:
            if not target.startswith(".") and "%" not in target:
                return [target]
        return []

    def expand(self, text: str) -> str:
        for _ in range(_DEEPEST_REFERENCE):
            text = _MAKE_REFERENCE.sub(self._value, text)[:_LONGEST_EXPANSION]
        return text.replace(_DOLLAR, "$")

    def _value(self, reference: re.Match[str]) -> str:
        call = self._call
        # One of `$(name)`, `${name}` and `$n` has matched.
        name = "".join(reference.groups(default=""))
        if name.startswith("shell "):
            return f"`{name.removeprefix('shell ')}`"
        if name.startswith("wildcard "):
            return name.removeprefix("wildcard ")
        if name in self.variables:
            return self.variables[name]
        if name in _MAKE_DEFAULTS:
            return _MAKE_DEFAULTS[name]
        if name in ("CURDIR", "PWD"):
            return call.path(self._folder)
        # An included file that was not read may set it.
        is_unset = name.isidentifier() and not self._has_includes
        return call.variable(name) or call.holes.add(Hole(reference[0], unset=is_unset))


# just


def just(call: Call) -> None:
    args = call.args
    justfile = nearest(call, ".", args.values("--justfile") or ["justfile", "Justfile", ".justfile"])
    if justfile is None:
        return
    variables, recipes = _read_justfile(justfile)
    variables |= assignments(args.operands)
    goals = [word for word in args.operands if "=" not in word]
    if recipes and not goals:
        goals = [next(iter(recipes))]  # The first recipe is the default.
    first = recipes.get(first_word(goals))
    if first and first.parameters:
        # The other words are then its arguments, and no goals.
        variables |= _just_arguments(first.parameters, goals[1:])
        goals = [goals[0]]
    for goal in in_order(recipes, goals):
        body = _interpolated(call, "\n".join(recipes[goal].lines), variables)
        scripts = [script.lstrip("@-") for script in _just_scripts(body)]
        run_task(call, scripts, cwd=justfile.folder, via=f"just {goal}")
    call.finish(None)


def _read_justfile(justfile: TaskFile) -> tuple[dict[str, str], dict[str, Recipe]]:
    variables = {"justfile_directory()": justfile.folder}
    recipes = {}
    current = Recipe(needs=[], lines=[])
    for line in justfile.text.replace("\\\n", " ").splitlines():
        if line.startswith((" ", "\t")):
            current.lines.append(line.strip())
        elif setting := _JUST_VARIABLE.fullmatch(line):
            name, value = setting[1], setting[2].strip()
            is_quoted = re.fullmatch(r"\"[^\"]*\"|'[^']*'", value)
            if is_quoted:
                variables[name] = value[1:-1]
        elif rule := _JUST_RULE.fullmatch(line):
            name, parameters, needs = rule.groups()
            current = Recipe(needs=re.findall(r"[\w-]+", needs), lines=[], parameters=parameters.split())
            recipes[name] = current
    return variables, recipes


def _just_arguments(parameters: Sequence[str], words: list[str]) -> dict[str, str]:
    values = {}
    for index, parameter in enumerate(parameters):
        name, _, default = parameter.lstrip("+*$").partition("=")
        takes_the_rest = parameter.startswith(("+", "*"))
        given = " ".join(words[index:]) if takes_the_rest else word_at(words, index)
        values[name] = given or default.strip("\"'")
    return values


def _interpolated(call: Call, text: str, variables: dict[str, str]) -> str:
    def value(reference: re.Match[str]) -> str:
        if reference[1] in variables:
            return variables[reference[1]]
        return call.holes.add(Hole(reference[0]))

    return re.sub(r"\{\{\s*(.*?)\s*\}\}", value, text)


def _just_scripts(body: str) -> list[str]:
    """A recipe with a `#!` line is one script, which is followed only if it is for a shell."""
    if not body.startswith("#!"):
        return body.splitlines()
    if re.match(r"#!.*sh\b", body):
        return [body]
    return []


# mise


def mise(fit: Fit) -> None:
    call = fit.call
    args = call.args.sub or call.args
    if not args.operands:
        return
    config = nearest(call, fit.args.value("--cd") or ".", ["mise.toml", ".mise.toml"])
    if config is None:
        _run_mise_file_task(call, args, root=call.machine.workspace or call.state.cwd)
        return
    recipes = _read_mise_tasks(config.text)
    goals = [name for name in recipes if globs.matches(name, globs.activate(args.first))]
    if not goals:
        _run_mise_file_task(call, args, root=config.folder)
    for goal in in_order(recipes, goals):
        recipe = recipes[goal]
        run_task(call, recipe.lines, cwd=os.path.join(config.folder, *recipe.folder), via=f"mise run {goal}")


def _run_mise_file_task(call: Call, args: Arguments, root: str) -> None:
    """A task may be a script in one of a few folders, with `db:reset` at `db/reset`."""
    for folder in _MISE_TASK_FOLDERS:
        path = os.path.join(root, folder, args.first.replace(":", "/"))
        if call.shape(path) is Shape.FILE:
            call.run([path, *args.rest], cwd=root)


def _read_mise_tasks(text: str) -> dict[str, Recipe]:
    import tomllib

    recipes = {}
    with suppress(tomllib.TOMLDecodeError, AttributeError):
        for name, task in tomllib.loads(text).get("tasks", {}).items():
            if not isinstance(task, dict):
                task = {"run": task}
            recipes[name] = Recipe(
                needs=strings(task.get("depends")),
                lines=[script for script in strings(task.get("run")) if _is_for_a_shell(script)],
                folder=[part.replace("{{config_root}}", ".") for part in strings(task.get("dir"))],
            )
    return recipes


def _is_for_a_shell(script: str) -> bool:
    return not re.match(r"\s*#!(?!.*sh\b)", script)


def strings(value: object) -> list[str]:
    """A setting may hold one string or a list of them."""
    if isinstance(value, str):
        return [value]
    if isinstance(value, list):
        return [item for item in value if isinstance(item, str)]
    return []
