"""fence add, search, list, update and remove, and the packs that `fence init` offers."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fence.cli.output import Format, Output, Yes, agrees, confirm, here, report, say, warn
from fence.errors import FenceError
from fence.policy import layers
from fence.stakes.machine import Machine
from fence.stakes.preview import count
from fence.system.folders import Folders

# The store brings an HTTP client with it, so only the commands that need it import it.
if TYPE_CHECKING:
    from fence.store.candidates import Candidate

app = typer.Typer()
From = Annotated[str | None, typer.Option("--registry", metavar="NAME|URL|PATH", help="Use only this registry.")]


def _install(folders: Folders, candidate: "Candidate", *, yes: bool) -> None:
    from fence.store import installed

    if candidate.loosenings:
        say(f"{candidate.name} would loosen your rules. It:", bold=True)
        for loosening in candidate.loosenings:
            say(f"  {loosening}")
        confirm("Install it?", yes)
    installed.install(folders, candidate)
    if candidate.new_default:
        warn(
            f"fence: the default of {candidate.name} is {candidate.new_default}, which now holds in every project for"
            f" each call that its rules do not allow. To take it back: fence remove {candidate.name}"
        )
    source = candidate.source
    if candidate.is_unsigned_download:
        source += " (unsigned)"
    rules = count(len(candidate.pack.rules), "rule")
    say(f"Installed {candidate.name}, version {candidate.version}: {rules}, from {source}.")


@app.command()
def add(
    packs: Annotated[list[str], typer.Argument(help="A pack's name in a registry, or a YAML file.")],
    registry: From = None,
    yes: Yes = False,
) -> None:
    """Install a rule pack. It holds in every project from the next call.

    \b
    Examples:
      fence add terraform-safety
      fence add ./team-rules.yaml
    """
    from fence.store import candidates

    folders = here().folders
    for name in packs:
        _install(folders, candidates.find(folders, name, registry), yes=yes)


@app.command()
def search(
    query: Annotated[str, typer.Argument(help="Part of a name, a description or a tag.")] = "",
    registry: From = None,
    output: Output = Format.TEXT,
) -> None:
    """Find packs in the registries."""
    from fence.store import registries

    found, problems = registries.search(here().folders, query, registry)
    report(output, found, map(_offer_row, found), "No pack matches.")
    if problems:
        raise FenceError("\n".join(problems))


def _offer_row(offer: dict[str, Any]) -> list[str]:
    where = "installed" if offer["installed"] else offer["registry"]
    return [offer["name"], offer["version"], where, offer["description"]]


@app.command("list")
def list_(output: Output = Format.TEXT) -> None:
    """List the installed packs."""
    from fence.store import installed

    packs = installed.listing(here().folders)
    if_none = "No packs are installed; the recommended rules are always on. `fence search` lists more."
    report(output, packs, map(_installed_row, packs), if_none)


def _installed_row(pack: dict[str, Any]) -> list[str]:
    return [pack["name"], pack["version"] or "-", count(pack["rules"], "rule"), pack["state"], pack["source"]]


@app.command()
def update(
    packs: Annotated[list[str] | None, typer.Argument(help="All, if none is named.")] = None,
    registry: From = None,
    yes: Yes = False,
) -> None:
    """Fetch installed packs again from where they came."""
    from fence.store import installed

    folders = here().folders
    names = packs or installed.updatable(folders)
    problems = []
    for name in names:
        try:
            if candidate := installed.updated(folders, name, registry):
                _install(folders, candidate, yes=yes)
            else:
                say(f"{name} is up to date.")
        except FenceError as error:
            problems.append(f"{name} stays as it was: {error}")
    if problems:
        raise FenceError("\n".join(problems))
    if not names:
        say("No packs are installed.")


@app.command()
def remove(packs: Annotated[list[str], typer.Argument(help="Installed packs, by name.")]) -> None:
    """Remove an installed pack."""
    from fence.store import installed

    machine = here()
    for name in packs:
        installed.remove(machine.folders, name)
        say(f"Removed {name}.")
    for problem in layers.assemble(machine).problems:
        warn(str(problem))


def offer_import(machine: Machine, *, yes: bool, dry_run: bool) -> None:
    from fence.store import candidates, suggestions

    files = suggestions.left_by_peer(machine)
    if not files:
        return
    if dry_run or not _agrees_to_import(len(files), yes=yes):
        say(f"{len(files)} pack(s) in ~/.fence/packs are not active. To import them: fence init --import-packs")
        return
    for file in files:
        try:
            _install(machine.folders, candidates.from_file(machine.folders, file), yes=False)
        except FenceError as error:
            warn(f"{file} was not imported: {error}")


def _agrees_to_import(count: int, *, yes: bool) -> bool:
    if yes:
        return True
    return sys.stdin.isatty() and agrees(f"Import the {count} pack(s) in ~/.fence/packs?")


def suggest_fitting(machine: Machine) -> None:
    from fence.store import suggestions

    for entry in suggestions.fitting(machine):
        say(f"Fits this project: fence add {entry.name}  ({entry.description})")
