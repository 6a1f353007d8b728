"""Task runners: the recipes of make, just and mise are read, not run."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from fence.programs.options import Options, assignments
from fence.shell import files, globs
from fence.shell.call import Call
from fence.shell.holes import Hole
from fence.stakes.disk import Shape
from fence.stakes.paths import upwards

MAKE = Options("-C -f -I -o -W --directory --file --makefile", attached="-j -l")
JUST = Options("-f -d --justfile --working-directory", in_front=True)
MISE = Options("-C -E -j --cd --env --jobs", in_front=True)
_MAKE_VARIABLE = re.compile(r"(?:(?:export|override)\s+)*([\w.-]+)\s*(\?=|\+=|:{0,3}=|!=)\s*(.*)")
_MAKE_RULE = re.compile(r"([^\s:=#][^:=#]*)::?(?!=)([^;#]*)(?:;(.*))?(?:#.*)?")
_MAKE_REFERENCE = re.compile(r"\$(?:\(([^()$]*)\)|\{([^{}$]*)\}|([^({]))")
_JUST_VARIABLE = re.compile(r"(?:export\s+)?([\w-]+)\s*:=\s*(.*)")
_JUST_RULE = re.compile(r"@?([\w-]+)((?:\s+[^:]+)?):(?!=)([^#]*).*")
_DOLLAR = "\0"


class Recipe(NamedTuple):
    needs: list[str]
    lines: list[str]
    parameters: list[str]


def nearest(call: Call, start: str, file_names: list[str]) -> tuple[str, str] | None:
    """The path and text of the first such file in this folder or above it."""
    folder = call.path(start)
    for above in upwards(folder) if folder.startswith("/") and not call.frame.host else ():
        for name in file_names:
            path = os.path.join(above, name)
            if call.disk.shape(call.path(path)) is Shape.FILE and (found := files.source_text(call, path)):
                return path, found[0]
    return None


def is_entered(call: Call, via: str) -> bool:
    return call.holes.show(via) in call.frame.via


def _in_order(recipes: dict[str, Recipe], goals: list[str], expand: Callable[[str], str] = str) -> list[str]:
    ordered: dict[str, None] = {}
    seen: set[str] = set()

    def visit(goal: str, depth: int) -> None:
        if goal in recipes and goal not in seen and depth < 64:
            seen.add(goal)
            for need in expand(" ".join(recipes[goal].needs)).split():
                visit(need, depth + 1)
            ordered[goal] = None

    for goal in goals:
        visit(goal, 0)
    return list(ordered)


def make(call: Call) -> None:
    args = MAKE.parse(call.words)
    folder = os.path.join(".", *args.values("-C --directory"))
    names = args.values("-f --file --makefile") or ["GNUmakefile", "makefile", "Makefile"]
    found = next(filter(None, (files.source_text(call, os.path.join(folder, name)) for name in names)), None)
    if found is None or args.has("-n --dry-run --just-print -q -t --version --help"):
        return
    variables, recipes = _read_makefile(call, found[0], folder)
    variables |= assignments(args.operands)

    def value(reference: re.Match[str]) -> str:
        name = reference[1] or reference[2] or reference[3] or ""
        known = {"$": _DOLLAR, "MAKE": "make", "RM": "rm -f", "CURDIR": call.path(folder), "PWD": call.path(folder)}
        if name.startswith(("shell ", "wildcard ")):
            return f"`{name[6:]}`" if name.startswith("shell ") else name[9:]
        unknown = call.holes.add(Hole(reference[0], unset=name.isidentifier() and "include " not in found[0]))
        return variables.get(name, known.get(name, call.variable(name) or unknown))

    def expand(text: str) -> str:
        for _ in range(12):
            text = _MAKE_REFERENCE.sub(value, text)[:100_000]
        return text.replace(_DOLLAR, "$")

    recipes = {name: recipe for head, recipe in recipes.items() for name in expand(head).split()}
    default = [name for name in recipes if not name.startswith(".") and "%" not in name][:1]
    goals = [word for word in args.operands if "=" not in word and not word.isdecimal()]
    for goal in _in_order(recipes, goals or variables.get(".DEFAULT_GOAL", "").split() or default, expand):
        variables["@"], via = goal, f"make {goal}" + (f" in {folder[2:]}" if folder != "." else "")
        for line in [] if is_entered(call, via) else recipes[goal].lines:
            call.shell(expand(line).lstrip("@-+ \t"), cwd=folder, via=via, stored=True)
    call.finish(None)


def _read_makefile(call: Call, text: str, folder: str) -> tuple[dict[str, str], dict[str, Recipe]]:
    variables: dict[str, str] = {}
    recipes: dict[str, Recipe] = {}
    current = None
    for name in re.findall(r"^-?include +(\S+) *$", text, re.MULTILINE)[:20]:
        included = None if name.endswith(".env") else files.source_text(call, os.path.join(folder, name))
        text += f"\n{included[0]}" if included else ""
    for line in text.replace("\\\n", " ").splitlines():
        if line.startswith("\t"):
            if current is not None:
                current.lines.append(line)
        elif setting := _MAKE_VARIABLE.fullmatch(line.partition(" #")[0].strip()):
            name, sign, value = setting.groups()
            if sign == "+=":
                variables[name] = f"{variables.get(name, '')} {value}"
            elif sign != "?=" or not (name in variables or call.variable(name)):
                variables[name] = f"$(shell {value})" if sign == "!=" else value
        elif rule := _MAKE_RULE.fullmatch(line):
            current = recipes.setdefault(rule[1].strip(), Recipe([], [], []))
            current.needs.append(rule[2])
            current.lines.extend(filter(None, [rule[3]]))
    if ".ONESHELL" in recipes:
        recipes = {name: recipe._replace(lines=["\n".join(recipe.lines)]) for name, recipe in recipes.items()}
    return variables, recipes


def just(call: Call) -> None:
    args = JUST.parse(call.words)
    found = nearest(call, ".", args.values("-f --justfile") or ["justfile", "Justfile", ".justfile"])
    if found is None or args.has("-n --dry-run -l --list -s --show --summary --dump --evaluate --fmt --help"):
        return
    variables: dict[str, str] = {"justfile_directory()": os.path.dirname(found[0])}
    recipes: dict[str, Recipe] = {}
    current = Recipe([], [], [])
    for line in found[1].replace("\\\n", " ").splitlines():
        if line[:1] in (" ", "\t"):
            current.lines.append(line.strip())
        elif setting := _JUST_VARIABLE.fullmatch(line):
            if re.fullmatch(r"\"[^\"]*\"|'[^']*'", setting[2].strip()):
                variables[setting[1]] = setting[2].strip()[1:-1]
        elif rule := _JUST_RULE.fullmatch(line):
            current = recipes[rule[1]] = Recipe(re.findall(r"[\w-]+", rule[3]), [], rule[2].split())
    variables |= assignments(args.operands)
    words = [word for word in args.operands if "=" not in word] or list(recipes)[:1]
    parameters = recipes[words[0]].parameters if words and words[0] in recipes else []
    for index, parameter in enumerate(parameters, 1):
        name, _, default = parameter.lstrip("+*$").partition("=")
        given = words[index:] if parameter[0] in "+*" else words[index : index + 1]
        variables[name] = " ".join(given) or default.strip("\"'")
    for goal in _in_order(recipes, words[:1] if parameters else words):
        body = re.sub(
            r"\{\{\s*(.*?)\s*\}\}",
            lambda name: variables.get(name[1], call.holes.add(Hole(name[0]))),
            "\n".join(recipes[goal].lines),
        )
        scripts = [body] if re.match(r"#!.*sh\b", body) else [] if body.startswith("#!") else body.splitlines()
        for script in [] if is_entered(call, f"just {goal}") else scripts:
            call.shell(script.lstrip("@-"), cwd=os.path.dirname(found[0]), via=f"just {goal}", stored=True)
    call.finish(None)


def mise(call: Call) -> None:
    args = MISE.parse(call.words)
    verb, *rest = args.operands or [""]
    if verb in ("exec", "x"):
        call.run(rest[rest.index("--") + 1 :] if "--" in rest else [])
        return
    if verb in ("run", "r"):
        args = MISE.parse(rest)
    found = nearest(call, args.value("-C --cd") or ".", ["mise.toml", ".mise.toml"])
    if args.has("-n --dry-run") or not args.operands:
        return
    folder = os.path.dirname(found[0]) if found else call.machine.workspace or call.state.cwd
    recipes = _read_mise_tasks(found[1]) if found else {}
    goals = [name for name in recipes if globs.matches(name, globs.activate(args.first))]
    for goal in _in_order(recipes, goals):
        for script in [] if is_entered(call, f"mise run {goal}") else recipes[goal].lines:
            call.shell(script, cwd=os.path.join(folder, *recipes[goal].parameters), via=f"mise run {goal}", stored=True)
    for tasks in () if goals else ("mise-tasks", ".mise-tasks", ".mise/tasks", "mise/tasks", ".config/mise/tasks"):
        path = os.path.join(folder, tasks, args.first.replace(":", "/"))
        if call.shape(path) is Shape.FILE:
            call.run([path, *args.operands[1:]], cwd=folder)


def _read_mise_tasks(text: str) -> dict[str, Recipe]:
    import tomllib

    def strings(value: object) -> list[str]:
        return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]

    recipes = {}
    with suppress(tomllib.TOMLDecodeError, AttributeError):
        for name, task in tomllib.loads(text).get("tasks", {}).items():
            table = task if isinstance(task, dict) else {"run": task}
            scripts = [script for script in strings(table.get("run")) if not re.match(r"\s*#!(?!.*sh\b)", script)]
            folders = [folder.replace("{{config_root}}", ".") for folder in strings(table.get("dir"))]
            recipes[name] = Recipe(strings(table.get("depends")), scripts, folders)
    return recipes
