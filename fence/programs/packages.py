"""Package managers: where a package comes from, and the scripts that they run."""

import json
import os
import re
import shlex

from fence.facts import Control, How, Install, Tag, Write
from fence.programs import node, tasks
from fence.programs.options import Arguments, Options
from fence.shell import files
from fence.shell.call import Call
from fence.shell.holes import as_written

NPM = Options("-C -w -F -e --prefix --cwd --dir --workspace --filter --registry --tag --userconfig --eval")
NPM_FRONT = Options("-C -w -F --prefix --cwd --dir --workspace --filter", in_front=True)
PIP = Options(
    "-r -c -i -f -t -p --requirement --constraint --index-url --extra-index-url --find-links --target --python"
    " --index --default-index --proxy --cert --config-settings"
)
UV_RUN = Options(
    "-p -w --with --python --project --directory --package --group --extra --env-file --with-requirements --from",
    in_front=True,
)
CARGO = Options("--git --branch --tag --rev")
_OFF_REGISTRY = re.compile(
    r"(?:[@\w./\[\]-]+ ?@ ?)?(?:git\+|git://|git@|github:|gitlab:|bitbucket:|gist:|https?://|file:)"
    r"|.*\.(?:tgz|tar|tar\.(?:gz|bz2|xz)|whl|zip)$"
)
_LOCAL_BUILD = re.compile(r"(?:\./)?(?:dist|build|target|wheelhouse)/|file:\.")
_INSTALLS = ("install", "i", "add", "ci", "in", "isntall")
_RUNS_BY_NAME = ("test", "t", "start", "stop", "restart")
# Verbs of yarn, pnpm and bun, which must not be taken for the programs of those names.
_OWN_VERBS = ("install", "rm", "remove", "unlink", "patch", "init")


def check_sources(call: Call, words: list[str]) -> None:
    for word in map(as_written, words):
        is_own_build = _LOCAL_BUILD.match(word) or ("://" not in word and "/dist/" in word)
        if _OFF_REGISTRY.match(word) and not is_own_build:
            _installs_unchecked(call, word)


def _installs_unchecked(call: Call, word: str) -> None:
    call.emit(Install, word, summary=f"Installs {word}, which no registry has checked.")


def _check_removal(call: Call, names: list[str]) -> None:
    if any(re.fullmatch(r"fence[-_]guard(?:[=<>\[].*)?", name.lower()) for name in names):
        call.emit(Control, "fence-guard", Tag.FENCE, summary="Removes or replaces Fence itself.")


def npm(call: Call) -> None:
    front = NPM_FRONT.parse(call.words)
    args = NPM.parse(call.words)
    verb, rest = front.first, front.rest
    if call.program == "yarn" and not front.operands:
        verb = "install"
    folder = args.value("-C --prefix --cwd --dir") or "."
    script_folder = args.value("-w --workspace -F --filter") or folder
    if call.program == "bun" and node.bun(call):
        return
    if verb == "workspace" and call.program == "yarn":
        call.run(["yarn", "--cwd", *rest])
    elif verb in ("exec", "x", "dlx"):
        call.run(["npx", *rest], cwd=folder)
    elif verb in _INSTALLS:
        _check_npm_sources(call, args.rest)
    elif verb == "pkg" and any(re.match(r"scripts\.(?:pre|post)?install=", word) for word in rest):
        call.emit(Write, "package.json", How.EDIT, How.INSTALL_SCRIPT, paths=[call.path(f"{folder}/package.json")])
    elif call.program != "npm":
        _run_script_or_program(call, script_folder, front)
    elif verb in ("run", "run-script"):
        # Unlike the others, npm keeps the flags after the script's name for itself.
        _run_script_in(call, script_folder, NPM_FRONT.parse(rest).first, args.operands[2:])
    elif verb in _RUNS_BY_NAME:
        _run_script_in(call, script_folder, verb, args.rest)


def _check_npm_sources(call: Call, specs: list[str]) -> None:
    check_sources(call, specs)
    for spec in specs:
        is_owner_and_repository = re.fullmatch(r"[\w-]+/[\w.-]+(?:#.*)?", spec)
        if is_owner_and_repository and not os.path.lexists(call.path(spec)):
            check_sources(call, [f"github:{spec}"])


def _run_script_or_program(call: Call, folder: str, front: Arguments) -> None:
    """yarn, pnpm and bun need no `run`, and start a program if no script has the name."""
    if front.first.startswith("run"):
        front = NPM_FRONT.parse(front.rest)
    name, extra = front.first, front.rest
    if _run_script_in(call, folder, name, extra) or not name:
        return
    if name in _OWN_VERBS:
        call.run([])  # Nothing is started, and nothing is printed.
    else:
        call.run([name, *extra])


def _run_script_in(call: Call, folder: str, name: str, extra: list[str]) -> bool:
    # A workspace's member that is given by its package name has no such folder, and is not followed.
    shape = call.shape(folder)
    if shape is None or shape is not call.shape("."):
        return False
    return _run_script(call, folder, name, extra)


def _run_script(call: Call, folder: str, name: str, extra: list[str]) -> bool:
    """Tells whether the nearest package.json has such a script."""
    manifest = tasks.nearest(call, folder, ["package.json"])
    if manifest is None:
        return False
    try:
        scripts = dict(json.loads(manifest.text)["scripts"])
    except (ValueError, KeyError, TypeError):
        return False
    if name == "t":
        name = "test"
    if name not in scripts:
        return False
    arguments = shlex.join(word for word in extra if word != "--")
    for step, appended in ((f"pre{name}", ""), (name, arguments), (f"post{name}", "")):
        script = scripts.get(step)
        if isinstance(script, str):
            text = f"{call.holes.admit(script)} {appended}"
            tasks.run_task(call, [text], cwd=manifest.folder, via=f"{call.program} run {step}")
    return True


def pip(call: Call) -> None:
    args = PIP.parse(call.words)
    if args.first in ("install", "inject") and not args.has("--dry-run"):
        check_sources(call, args.rest)
    if args.first in ("install", "uninstall", "upgrade", "reinstall"):
        _check_removal(call, args.rest)
    if call.program == "pipx" and args.first == "run":
        call.run(["npx", *call.words[1:]])


def uv(call: Call) -> None:
    front = UV_RUN.parse(call.words)
    verb, rest = front.first, front.rest
    if verb == "run":
        _uv_run(call, UV_RUN.parse(rest))
    elif verb == "pip":
        call.run(["pip", *rest])
    elif verb == "tool":
        call.run(["pipx", *rest])
    elif verb == "add":
        check_sources(call, PIP.parse(rest).operands)


def _uv_run(call: Call, args: Arguments) -> None:
    check_sources(call, args.values("--with -w"))
    command = args.operands
    if args.has("-m --module"):
        command = ["python", "-m", *command]
    elif args.has("--script") or args.first.endswith(".py") or args.first == "-":
        command = ["python", *command]
    call.run(command, cwd=args.value("--directory"))


def cargo(call: Call) -> None:
    args = CARGO.parse(call.words)
    if args.first in ("install", "add"):
        check_sources(call, args.values("--git"))


def run_all(call: Call) -> None:
    for name in NPM.parse(call.words).operands:
        _run_script(call, ".", name, [])


def system(call: Call) -> None:
    """A system package that the same command has downloaded."""
    for word in call.words:
        if word.endswith((".deb", ".rpm", ".pkg")) and _is_downloaded(call, word):
            _installs_unchecked(call, word)


def _is_downloaded(call: Call, word: str) -> bool:
    if "://" in word:
        return True
    found = files.source_text(call, word)
    if found is None:
        return False
    text, _stored = found
    return any(hole.source for hole in call.holes.within(text))
