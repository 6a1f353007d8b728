"""Package managers: where a package comes from, and the scripts that they run."""

import json
import os
import re
import shlex

from fence.facts import Control, How, Install, Tag, Write
from fence.programs import tasks
from fence.programs.options import Options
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
_OFF_REGISTRY = re.compile(
    r"(?:[@\w./\[\]-]+ ?@ ?)?(?:git\+|git://|git@|github:|gitlab:|bitbucket:|gist:|https?://|file:)"
    r"|.*\.(?:tgz|tar|tar\.(?:gz|bz2|xz)|whl|zip)$"
)
_LOCAL_BUILD = re.compile(r"(?:\./)?(?:dist|build|target|wheelhouse)/|file:\.")
_INSTALLS = ("install", "i", "add", "ci", "in", "isntall")
_RUNS_BY_NAME = ("test", "t", "start", "stop", "restart")


def check_sources(call: Call, words: list[str]) -> None:
    for word in map(as_written, words):
        is_own_build = _LOCAL_BUILD.match(word) or ("://" not in word and "/dist/" in word)
        if _OFF_REGISTRY.match(word) and not is_own_build:
            call.emit(Install, word, summary=f"Installs {word}, which no registry has checked.")


def _check_removal(call: Call, names: list[str]) -> None:
    if any(re.fullmatch(r"fence[-_]guard(?:[=<>\[].*)?", name.lower()) for name in names):
        call.emit(Control, "fence-guard", Tag.FENCE, summary="Removes or replaces Fence itself.")


def npm(call: Call) -> None:
    front, args = NPM_FRONT.parse(call.words), NPM.parse(call.words)
    verb, *rest = front.operands or ["install" if call.program == "yarn" else ""]
    folder = args.value("-C --prefix --cwd --dir") or "."
    if call.program == "bun" and (args.has("-e --eval") or re.search(r"\.[jt]sx?$", verb)):
        call.run(["node", *call.words])
    elif verb == "workspace" and call.program == "yarn":
        call.run(["yarn", "--cwd", *rest])
    elif verb in ("exec", "x", "dlx"):
        call.run(["npx", *rest], cwd=folder)
    elif verb in _INSTALLS:
        check_sources(call, args.operands[1:])
        for spec in args.operands[1:]:
            if re.fullmatch(r"[\w-]+/[\w.-]+(?:#.*)?", spec) and not os.path.lexists(call.path(spec)):
                check_sources(call, [f"github:{spec}"])
    elif verb == "pkg" and any(re.match(r"scripts\.(?:pre|post)?install=", word) for word in rest):
        call.emit(Write, "package.json", How.EDIT, How.INSTALL_SCRIPT, paths=[call.path(f"{folder}/package.json")])
    elif verb in ("run", "run-script") or verb in _RUNS_BY_NAME or call.program != "npm":
        name, *extra = (NPM_FRONT.parse(rest).operands or [""]) if verb.startswith("run") else [verb, *rest]
        if call.program == "npm":
            extra = args.operands[2 if verb.startswith("run") else 1 :]
        if member := args.value("-w --workspace -F --filter"):
            folder = member  # A member given by its package name has no such folder, and is not followed.
        found = call.shape(folder) and call.shape(folder) is call.shape(".") and _run_script(call, folder, name, extra)
        if not found and call.program != "npm" and name:
            call.run([name, *extra] if name not in ("install", "rm", "remove", "unlink", "patch", "init") else [])


def _run_script(call: Call, folder: str, name: str, extra: list[str]) -> bool:
    found = tasks.nearest(call, folder, ["package.json"])
    try:
        scripts = dict(json.loads(found[1])["scripts"]) if found else {}
    except (ValueError, KeyError, TypeError):
        return False
    name = "test" if name == "t" else name
    for step in (f"pre{name}", name, f"post{name}") if found and name in scripts else ():
        via = f"{call.program} run {step}"
        if found and isinstance(scripts.get(step), str) and not tasks.is_entered(call, via):
            arguments = shlex.join(word for word in extra if word != "--") if step == name else ""
            text = call.holes.admit(scripts[step])
            call.shell(f"{text} {arguments}", cwd=os.path.dirname(found[0]), via=via, stored=True)
    return name in scripts


def pip(call: Call) -> None:
    args = PIP.parse(call.words)
    if args.first in ("install", "inject") and not args.has("--dry-run"):
        check_sources(call, args.operands[1:])
    if args.first in ("install", "uninstall", "upgrade", "reinstall"):
        _check_removal(call, args.operands[1:])
    if call.program == "pipx" and args.first == "run":
        call.run(["npx", *call.words[1:]])


def uv(call: Call) -> None:
    verb, *rest = UV_RUN.parse(call.words).operands or [""]
    if verb == "run":
        args = UV_RUN.parse(rest)
        check_sources(call, args.values("--with -w"))
        is_python = args.has("--script") or args.first.endswith(".py") or args.first == "-"
        prefix = ["python", "-m"] if args.has("-m --module") else ["python"] if is_python else []
        call.run([*prefix, *args.operands], cwd=args.value("--directory"))
    elif verb in ("pip", "tool"):
        call.run(["pipx" if verb == "tool" else "pip", *rest])
    elif verb == "add":
        check_sources(call, PIP.parse(rest).operands)


def cargo(call: Call) -> None:
    args = Options("--git --branch --tag --rev").parse(call.words)
    if args.first in ("install", "add"):
        check_sources(call, args.values("--git"))


def run_all(call: Call) -> None:
    for name in NPM.parse(call.words).operands:
        _run_script(call, ".", name, [])


def system(call: Call) -> None:
    """A system package that the same command has downloaded."""
    for word in call.words:
        if word.endswith((".deb", ".rpm", ".pkg")):
            is_downloaded = any(hole.source for hole in call.holes.within((files.source_text(call, word) or [""])[0]))
            if is_downloaded or "://" in word:
                call.emit(Install, word, summary=f"Installs {word}, which no registry has checked.")
