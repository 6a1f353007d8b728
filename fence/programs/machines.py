"""Development environments whose containers work on the project's own folder."""

from fence.programs.verbs import Fit


def exec_in_project(fit: Fit) -> None:
    """One word is a line of shell, and several are a command."""
    if len(fit.rest) == 1:
        fit.call.shell(fit.rest[0])
    else:
        fit.call.run(fit.rest)
