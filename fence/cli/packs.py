"""fence add, search, list, update and remove."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from fence.cli.output import Format, Output, Yes, confirm, here, report, say, warn
from fence.errors import FenceError
from fence.policy import layers
from fence.system.folders import Folders

if TYPE_CHECKING:
    from fence.store.installed import Candidate

app = typer.Typer()
From = Annotated[str | None, typer.Option("--registry", metavar="NAME|URL|PATH", help="Use only this registry.")]


def install(folders: Folders, candidate: "Candidate", *, yes: bool) -> None:
    from fence.store import installed

    if candidate.loosenings:
        say(f"{candidate.name} would loosen your rules. It:", bold=True)
        for loosening in candidate.loosenings:
            say(f"  {loosening}")
        confirm("Install it?", yes)
    installed.install(folders, candidate)
    is_unsigned = "://" in candidate.source and not candidate.is_signed
    source = f"{candidate.source} (unsigned)" if is_unsigned else candidate.source
    say(f"Installed {candidate.name} {candidate.version}: {len(candidate.pack.rules)} rules, from {source}.")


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
    from fence.store import installed

    folders = here().folders
    for name in packs:
        is_file = name.endswith(layers.ENDINGS) or os.sep in name
        install(
            folders,
            installed.from_file(folders, name) if is_file else installed.from_registry(folders, name, registry),
            yes=yes,
        )


@app.command()
def search(
    query: Annotated[str, typer.Argument(help="Part of a name, a description or a tag.")] = "",
    registry: From = None,
    output: Output = Format.TEXT,
) -> None:
    """Find packs in the registries."""
    from fence.store import registries

    folders = here().folders
    offers, problems = registries.offers(folders, registries.choose(folders, registry))
    have = layers.installed(folders)
    records = [
        {
            "name": e.name,
            "version": e.version,
            "registry": r.name,
            "installed": e.name in have,
            "description": e.description,
            "tags": e.tags,
        }
        for r, e in offers
        if query.lower() in " ".join((e.name, e.description, *e.tags)).lower()
    ]
    rows = (
        (r["name"], r["version"], "installed" if r["installed"] else r["registry"], r["description"]) for r in records
    )
    report(output, records, rows, "No pack matches.")
    if problems:
        raise FenceError("\n".join(problems))


@app.command("list")
def list_(output: Output = Format.TEXT) -> None:
    """List the installed packs."""
    from fence.store import installed

    records = installed.listing(here().folders)
    rows = ((r["name"], r["version"] or "-", f"{r['rules']} rules", r["state"], r["source"]) for r in records)
    report(
        output, records, rows, "No packs are installed; the recommended rules are always on. `fence search` lists more."
    )


@app.command()
def update(
    packs: Annotated[list[str] | None, typer.Argument(help="All, if none is named.")] = None,
    registry: From = None,
    yes: Yes = False,
) -> None:
    """Fetch installed packs again from where they came."""
    from fence.store import installed

    folders, problems = here().folders, []
    names = packs or [name for name in installed.lock(folders) if name in layers.installed(folders)]
    for name in names:
        try:
            if candidate := installed.updated(folders, name, registry):
                install(folders, candidate, yes=yes)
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
