"""fence registry."""

from typing import Annotated

import typer

from fence.cli.output import Format, Output, here, report, say

app = typer.Typer(help="Add, list and remove registries, or publish one.", no_args_is_help=True)
Folder = Annotated[str, typer.Argument(help="The registry's folder.")]


@app.command()
def add(
    name: str,
    location: Annotated[str, typer.Argument(metavar="URL|PATH")],
    key: Annotated[
        str, typer.Option(metavar="PUBLIC_KEY", help="The publisher's public key, or a file that holds it.")
    ],
) -> None:
    """Add a signed registry."""
    from fence.store import registries

    index = registries.add(here().folders, name, location, key)
    say(f"Added {name}. Its signature is good, and it offers {len(index.entries)} pack(s).")


@app.command("list")
def list_(output: Output = Format.TEXT) -> None:
    """List the registries."""
    from fence.store import registries

    known = registries.configured(here().folders)
    records = [registry._asdict() for registry in known]
    rows = [(registry.name, registry.location, registry.key or "part of Fence") for registry in known]
    report(output, records, rows, if_none="")


@app.command()
def remove(name: str) -> None:
    """Remove a registry. Packs from it stay installed."""
    from fence.store import registries

    registries.remove(here().folders, name)
    say(f"Removed {name}.")


@app.command()
def keygen(file: Annotated[str, typer.Argument(help="Where the private key goes.")] = "registry.key") -> None:
    """Make a key pair for signing a registry."""
    from fence.system import signatures

    public = signatures.generate(file)
    say(f"Wrote the private key to {file}. Keep it out of git and out of the registry's folder.")
    say(f"Give users the public key, which is also in {file}.pub:")
    say(public)


@app.command()
def build(folder: Folder = ".") -> None:
    """Check the packs in a folder, and write their index."""
    from fence.store import index

    built = index.build(folder)
    say(f"The index lists {len(built.entries)} pack(s). Next: fence registry sign {folder} --key FILE")


@app.command()
def sign(key: Annotated[str, typer.Option(metavar="FILE", help="The private key.")], folder: Folder = ".") -> None:
    """Sign a registry's index."""
    from fence.store import index

    signature_file = index.sign(folder, key)
    say(f"Wrote {signature_file}. The folder can now be served as static files.")
