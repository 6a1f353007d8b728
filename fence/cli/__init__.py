"""The command line. Commands parse their arguments and print; the logic lives elsewhere."""

import sys
from typing import Annotated

import typer

from fence.cli import audit, controls, insight, judging, mcp, packs, proxying, registry, resident, rules, setup, undoing
from fence.cli.help import GroupedCommands
from fence.cli.output import Format, Output, emit_json, say, warn
from fence.errors import FenceError
from fence.system import drives, streams
from fence.system.portable import native, os
from fence.system.release import RELEASE

app = typer.Typer(
    name="fence",
    cls=GroupedCommands,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (setup, insight, judging, undoing, controls, packs, rules, audit, proxying):
    app.add_typer(group.app)
app.add_typer(mcp.app, name="mcp")
app.add_typer(registry.app, name="registry")
app.add_typer(resident.app, name="resident")


def _print_version(wanted: bool) -> None:
    if wanted:
        version()
        raise typer.Exit


@app.callback()
def fence(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Fence judges each tool call of a coding agent by what would be lost.

    \b
    Examples:
      fence init claude-code     guard Claude Code in this project
      fence check 'rm -rf ~'     judge a command without running it
      fence add k8s-safety       install a rule pack
      fence undo                 bring back what an agent deleted
      fence undo --turn          take back all that it did since your prompt
      fence exec -- make clean   judge a command, then run it
      fence proxy -- SERVER…     guard an MCP server
    """


@app.command()
def version(output: Output = Format.TEXT) -> None:
    """Print the version."""
    if output is Format.TEXT:
        say(f"fence {RELEASE}")
    else:
        emit_json({"version": RELEASE})


def run() -> None:
    streams.write_utf8()
    try:
        # On Windows the library would expand `*`, `~` and variables in a command that is only to be judged.
        app(prog_name="fence", windows_expand_args=False)
    except BrokenPipeError:
        # Python flushes standard output at exit, and would fail on the closed pipe again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (FenceError, OSError) as error:
        for line in _message_of(error).split("\n"):
            warn(f"fence: {line}")
        sys.exit(2)


def _message_of(error: FenceError | OSError) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{native(str(error.filename))}: {error.strerror}"
    return drives.in_a_sentence(str(error))
