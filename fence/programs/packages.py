"""The package managers of Python, Rust and the system."""

import re

from fence.facts import Control, Tag
from fence.programs import env_files, sources
from fence.programs.verbs import Fit
from fence.shell.call import Call
from fence.system.portable import os


def install(fit: Fit) -> None:
    """A Python package, into whichever environment."""
    sources.check_packages(fit.call, [*fit.rest, *fit.args.values("--editable --with --from --spec")])
    resolve(fit)


def resolve(fit: Fit) -> None:
    sources.check_indexes(fit.call, fit.args, sources.PYTHON_INDEXES)


def install_or_replace(fit: Fit) -> None:
    """For the installers that can reach Fence's own environment."""
    install(fit)
    remove(fit)


def remove(fit: Fit) -> None:
    if any(re.fullmatch(r"fence[-_]guard(?:[=<>\[].*)?", name.lower()) for name in fit.rest):
        fit.call.emit(Control, "fence-guard", Tag.FENCE, summary="Removes or replaces Fence itself.")


def set_index(fit: Fit) -> None:
    sources.check_addresses(fit.call, fit.rest)


def run_tool(fit: Fit) -> None:
    """`uvx` and `pipx run`."""
    call, command = fit.call, fit.rest
    sources.check_packages(call, [*fit.args.values("--with --from --spec"), *command[:1]])
    resolve(fit)
    if command:
        without_version = re.sub(r"(?<=.)(?:@|==)[^/]*$", "", command[0])
        call.run([without_version, *command[1:]], env=_uv_settings(fit))


def uv_run(fit: Fit) -> None:
    call, args, command = fit.call, fit.args, fit.rest
    sources.check_packages(call, args.values("--with"))
    resolve(fit)
    program = command[0] if command else ""
    if args.has("--module"):
        command = ["python", "-m", *command]
    elif args.has("--script") or program.endswith(".py") or program == "-":
        command = ["python", *command]
    call.run(command, cwd=args.value("--directory"), env=_uv_settings(fit))


def _uv_settings(fit: Fit) -> dict[str, str]:
    if fit.args.has("--no-env-file"):
        return {}
    given = fit.args.values("--env-file") or (fit.call.variable("UV_ENV_FILE") or "").split()
    folder = fit.args.value("--directory") or "."
    # Of several files the last wins, though none replaces a variable that is set.
    return env_files.settings_of(fit.call, [os.path.join(folder, word) for word in reversed(given)])


def cargo_install(fit: Fit) -> None:
    sources.check_packages(fit.call, fit.args.values("--git"))
    sources.check_indexes(fit.call, fit.args, variables=())


def system(call: Call) -> None:
    """A system package that the same command has downloaded."""
    for word in call.words:
        if word.endswith((".deb", ".rpm", ".pkg")) and sources.is_downloaded(call, word):
            sources.installs_unchecked(call, word)
