"""npm, pnpm, Yarn and Bun: what they install, and the scripts and programs that they run."""

import json
import re
import shlex
from itertools import islice

from fence import programs
from fence.facts import How, Write
from fence.programs import env_files, node, sources, tasks, test_runs, workspaces
from fence.programs.verbs import Fit
from fence.shell.call import Call
from fence.stakes.disk import Shape
from fence.system.portable import os

_EVERY_MEMBER = "--recursive --workspaces"
# It sets an address, loads a file of settings, or leaves the work to another script.
_MAY_CHOOSE_A_DATABASE = re.compile(r"(?:UR[LI]|HOST)\w{0,20}=|\.env|dotenv|env-cmd|\b(?:npm|pnpm|yarn|run-[sp])\b")


def _folder(fit: Fit) -> str:
    return fit.args.value("--prefix --dir --cwd") or "."


def _without_version(package: str) -> str:
    return re.sub(r"(?<=.)@[^/]*$", "", package)


def install(fit: Fit) -> None:
    call = fit.call
    sources.check_indexes(call, fit.args, sources.NODE_INDEXES)
    sources.check_packages(call, fit.rest)
    for spec in fit.rest:
        is_owner_and_repository = re.fullmatch(r"[\w-]+/[\w.-]+(?:#.*)?", spec) and not spec.endswith(".tgz")
        if is_owner_and_repository and not os.path.lexists(call.path(spec)):
            sources.check_packages(call, [f"github:{spec}"])


def set_field(fit: Fit) -> None:
    if any(re.match(r"scripts\.(?:pre|post)?install=", word) for word in fit.rest):
        manifest = fit.call.path(f"{_folder(fit)}/package.json")
        fit.call.emit(Write, "package.json", How.EDIT, How.INSTALL_SCRIPT, paths=[manifest])


def as_npm(fit: Fit) -> None:
    """For the verbs about the registry, which the others share with npm."""
    programs.act_as(fit.call, "npm", fit.call.words[fit.args.positions[0] :])


def execute(fit: Fit) -> None:
    """`npx` and its relatives."""
    _execute(fit, fit.rest)


def _execute(fit: Fit, command: list[str]) -> None:
    call, args = fit.call, fit.args
    sources.check_indexes(call, args, sources.NODE_INDEXES)
    sources.check_packages(call, [*args.values("--package"), *command[:1]])
    if text := args.value("--call"):
        call.shell(text, cwd=_folder(fit))
    elif args.has("--shell-mode"):
        call.shell(" ".join(command), cwd=_folder(fit))
    elif command:
        package, *words = command
        if call.program == "npm" and "--" in words:
            words.remove("--")
        call.run([_without_version(package), *words], cwd=_folder(fit))


def create(fit: Fit) -> None:
    """`create vite` runs create-vite, `create @shop/app` runs @shop/create-app, and `create @shop` @shop/create."""
    if not fit.rest:
        return
    starter, *words = fit.rest
    scope, slash, name = _without_version(starter).rpartition("/")
    if name.startswith("@"):
        package = f"{name}/create"
    else:
        package = f"{scope}{slash}create-{name.removeprefix('create-')}"
    _execute(fit, [package, *(word for word in words if word != "--")])


def run_script(fit: Fit) -> None:
    """`npm run NAME`."""
    if fit.rest:
        _run_where_asked(fit, fit.rest[0], fit.rest[1:])


def run_own_script(fit: Fit) -> None:
    _run_where_asked(fit, _script_in_the_verb(fit), fit.rest)


def _script_in_the_verb(fit: Fit) -> str:
    """As in `npm start` and `npm run test`, where the row's verb ends with the script's name."""
    verb = fit.args.operands[-len(fit.rest) - 1]
    return "test" if verb in ("t", "tst") else verb


def run_tests(fit: Fit) -> None:
    """The command's own database counts, unless the script chooses another or its runner has already been reported."""
    call, facts = fit.call, fit.call.walk.facts
    known = len(facts)
    run_own_script(fit)
    is_reported = any(How.TESTS in fact.how for fact in islice(reversed(facts), len(facts) - known))
    manifest = tasks.nearest(call, _folder(fit), ["package.json"])
    script = _scripts_in(manifest).get(_script_in_the_verb(fit), "")
    if not is_reported and not _MAY_CHOOSE_A_DATABASE.search(script):
        test_runs.check_tests(call, fit.rest)


def run_in_members(fit: Fit) -> None:
    if fit.rest:
        for folder in workspaces.members(fit.call, _folder(fit), selectors=[]):
            _run_script(fit.call, folder, fit.rest[0], fit.rest[1:], is_a_member=True)


def run_script_or_program(fit: Fit) -> None:
    """Yarn, pnpm and Bun start a program if no script has the name."""
    call = fit.call
    if call.program == "bun" and node.bun(call):
        return
    if fit.rest and not _run_where_asked(fit, fit.rest[0], fit.rest[1:]):
        # A workspace's member that could not be found is at least somewhere in this repository.
        folder = None if call.shape(_folder(fit)) is Shape.MISSING else _folder(fit)
        call.run(fit.rest, cwd=folder, env=env_files.settings_of(call, fit.args.values("--env-file")))


def yarn_workspace(fit: Fit) -> None:
    if fit.rest:
        member, *words = fit.rest
        for folder in workspaces.members(fit.call, _folder(fit), [member]) or [member]:
            fit.call.run(["yarn", "--cwd", folder, *words])


def turbo(fit: Fit) -> None:
    names = fit.rest[: len(fit.rest) - len(fit.args.after_dashes)]
    for folder in workspaces.members(fit.call, _folder(fit), fit.args.values("--filter")):
        for name in names:
            _run_script(fit.call, folder, name, fit.args.after_dashes, is_a_member=True)


def run_all(call: Call) -> None:
    for name in call.args.operands:
        _run_script(call, ".", name, [])


def _run_where_asked(fit: Fit, name: str, extra: list[str]) -> bool:
    """Tells whether any package has such a script."""
    call, folder = fit.call, _folder(fit)
    selectors = fit.args.values("--workspace --filter")
    if selectors or fit.args.has(_EVERY_MEMBER):
        members = workspaces.members(call, folder, selectors)
        found = [_run_script(call, member, name, extra, is_a_member=True) for member in members]
        return any(found)
    shape = call.shape(folder)
    return shape is not None and shape is call.shape(".") and _run_script(call, folder, name, extra)


def _scripts_in(manifest: tasks.TaskFile | None) -> dict[str, str]:
    try:
        scripts = dict(json.loads(manifest.text)["scripts"]) if manifest else {}
    except (ValueError, KeyError, TypeError):
        return {}
    return {name: script for name, script in scripts.items() if isinstance(script, str)}


def _run_script(call: Call, folder: str, name: str, extra: list[str], *, is_a_member: bool = False) -> bool:
    """Tells whether the nearest package.json has such a script."""
    manifest = tasks.nearest(call, folder, ["package.json"])
    scripts = _scripts_in(manifest)
    if manifest is None or name not in scripts:
        return False
    arguments = shlex.join(word for word in extra if word != "--")
    where = f" in {call.describe(manifest.folder)}" if is_a_member else ""
    for step, appended in ((f"pre{name}", ""), (name, arguments), (f"post{name}", "")):
        if script := scripts.get(step):
            text = f"{call.holes.admit(script)} {appended}"
            tasks.run_task(call, [text], cwd=manifest.folder, via=f"{call.program} run {step}{where}")
    return True
