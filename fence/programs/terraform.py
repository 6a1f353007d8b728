"""Terraform's saved plans, and the commands that Terragrunt passes on to it."""

import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice

from fence import programs
from fence.facts import Tag
from fence.programs.effects import report_loss
from fence.programs.verbs import Fit
from fence.shell.holes import is_literal
from fence.stakes.disk import Shape
from fence.system.portable import native, os

_DESTROY_PLAN = "a plan that destroys everything"
_OTHER_PLAN = "a plan"
_PASSING_ON = ("run", "run-all", "stack", "graph")
_MOST_BYTES = 16_000_000
_MOST_FIELDS = 100_000
# From Terraform's planfile.proto: `ui_mode` is field 17, and 1 stands for DESTROY.
_DESTROY_MODE = (17, 1)
_VARINT, _SIZED = 0, 2


def passed_on(fit: Fit) -> None:
    """`terragrunt run --all -- apply -destroy` does what `terragrunt --all apply -destroy` would."""
    operands = zip(fit.args.positions, fit.args.operands, strict=True)
    dropped = {position for position, word in operands if word.lower() in _PASSING_ON}
    words = [word for position, word in enumerate(fit.call.words) if position not in dropped and word != "--"]
    programs.act_as(fit.call, fit.call.program, words)


def plan(fit: Fit) -> None:
    """Notes what kind of plan is saved, for an `apply` later in the same command."""
    call = fit.call
    path = _path_of(fit, fit.args.value("-out") or "")
    if is_literal(path) and call.disk.shape(path) is not Shape.FOLDER:
        text = _DESTROY_PLAN if _is_told_to_destroy(fit, "plan") else _OTHER_PLAN
        call.disk = call.disk.with_entry(path, Shape.FILE, text)


def apply(fit: Fit) -> None:
    if _is_told_to_destroy(fit, "apply"):
        report_loss(fit, Tag.CLOUD)
    elif fit.rest and _is_a_destroy_plan(fit, _path_of(fit, fit.rest[-1])):
        report_loss(fit, Tag.CLOUD, says="Applies a saved plan that destroys cloud resources and their data")


def _is_told_to_destroy(fit: Fit, verb: str) -> bool:
    from_variables = [fit.call.variable(name) or "" for name in ("TF_CLI_ARGS", f"TF_CLI_ARGS_{verb}")]
    extra = programs.parse("terraform", " ".join(from_variables).split())
    return fit.args.has("-destroy") or extra.has("-destroy")


def _path_of(fit: Fit, word: str) -> str:
    folder = fit.args.value("-chdir -working-dir") or "."
    return fit.call.path(os.path.join(folder, word))


def _is_a_destroy_plan(fit: Fit, path: str) -> bool:
    disk = fit.call.disk
    entry = disk.overlay(path)
    if entry and entry.text is not None:
        return entry.text == _DESTROY_PLAN
    if fit.call.frame.host or not is_literal(path):
        return False
    origin = disk.origin(path)
    if not origin or not os.path.isfile(origin):
        return False
    try:
        with zipfile.ZipFile(native(origin)) as archive, archive.open("tfplan") as member:
            message = member.read(_MOST_BYTES)
    except (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return False
    return _DESTROY_MODE in islice(_fields(message), _MOST_FIELDS)


def _fields(message: bytes) -> Iterator[tuple[int, int | None]]:
    """The number of each outermost field of a protobuf message, with its value if that is a number."""
    position = 0
    while position < len(message):
        key, position = _varint(message, position)
        value, position = _varint(message, position)
        number, kind = divmod(key, 8)
        if kind == _VARINT:
            yield number, value
        elif kind == _SIZED:
            position += value
            yield number, None
        else:
            return


def _varint(message: bytes, start: int) -> tuple[int, int]:
    """A number that is written seven bits to a byte, and the position after it."""
    value = length = 0
    for byte in message[start : start + 10]:
        value |= (byte & 0x7F) << (7 * length)
        length += 1
        if byte < 0x80:
            break
    return value, start + length
