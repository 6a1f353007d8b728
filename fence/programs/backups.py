"""Restores, which put older copies over the files in the row's `folder`."""

from fence.facts import Tag
from fence.programs import effects
from fence.programs.verbs import Fit
from fence.shell import deleting
from fence.shell.holes import STAR
from fence.stakes.disk import Shape
from fence.stakes.places import place


def restore(fit: Fit) -> None:
    """Which files come back cannot be known. In the workspace, a checkpoint covers whichever they are."""
    for folder in fit.select(fit.row["folder"])[-1:]:
        if _holds_uncovered_files(fit, folder):
            _report(fit, folder, "Puts older copies over the files in {}")


def restore_exactly(fit: Fit) -> None:
    """A restore that also deletes what the backup does not have."""
    for folder in fit.select(fit.row["folder"])[-1:]:
        if _holds_uncovered_files(fit, folder):
            _report(fit, folder, "Puts older copies over the files in {}, and deletes those that the backup lacks")
        elif fit.call.shape(folder) is Shape.FOLDER:
            deleting.delete(fit.call, f"{folder.rstrip('/')}/{STAR}", recursive=True)


def _holds_uncovered_files(fit: Fit, folder: str) -> bool:
    call = fit.call
    path, shape = call.path(folder), call.shape(folder)
    if shape is Shape.MISSING or place(call.machine, f"{path.rstrip('/')}/file") in (Tag.WORKSPACE, Tag.SCRATCH):
        return False
    return shape is not Shape.FOLDER or bool(call.disk.names(path))


def _report(fit: Fit, folder: str, says: str) -> None:
    effects.report_loss(fit, Tag.LOCAL_DATA, says=says.format(fit.call.describe(fit.call.path(folder))))
