"""Docker's volumes. Those that hold a cache, or the data of a test run, are made again without loss."""

import re

from fence.facts import Tag
from fence.programs import effects, production
from fence.programs.verbs import Fit
from fence.shell.call import Call
from fence.shell.holes import as_written, is_known
from fence.system.portable import os

_REGENERATED = re.compile(r"(?:\b|_)(?:node[_-]modules|cache|venv)$")
_USUAL_FILES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")
_OWN_PROJECT = re.compile(r"(?m)^name:(.*)")
_VOLUMES = re.compile(r"(?m)^volumes:.*((?:\n(?:[ #].*|\r?$))*)")
_KEY = re.compile(r"""(?m)^ +["']?([\w.-]+)["']?:""")
_SETTINGS_OF_A_VOLUME = {"driver", "driver_opts", "external", "labels", "name"}


def remove(fit: Fit) -> None:
    """The operands are volumes, or containers that take theirs with them."""
    if fit.args.has("--all --filter --latest") or not all(map(_is_throwaway, fit.rest)):
        effects.report_loss(fit, Tag.VOLUME, says=fit.row["says"])


def _is_throwaway(word: str) -> bool:
    name = as_written(word).lower()
    return is_known(word) and (production.says_test(name) or bool(_REGENERATED.search(name)))


def compose_down(fit: Fit) -> None:
    if fit.is_production or not _is_a_stack_for_tests(fit):
        effects.report_loss(fit, Tag.VOLUME, says=fit.row["says"])


def _is_a_stack_for_tests(fit: Fit) -> bool:
    call, files = fit.call, fit.args.values("--file")
    if production.says_test(fit.target.parts.get("project", "")):
        return True
    if not files or call.frame.host or not all(production.says_test(os.path.basename(file)) for file in files):
        return False
    text = _text_of(call, files)
    if any(map(production.says_test, _OWN_PROJECT.findall(text))):
        return True
    # Files in one folder share a project, so a volume of the same name is the same volume.
    usual_files = [os.path.join(os.path.dirname(files[0]), name) for name in _USUAL_FILES]
    others = _volumes_in(_text_of(call, usual_files))
    return bool(text.strip()) and others.isdisjoint(_volumes_in(text))


def _text_of(call: Call, files: list[str]) -> str:
    return "\n".join(call.disk.read(call.path(file)) or "" for file in files)


def _volumes_in(text: str) -> set[str]:
    return {key for block in _VOLUMES.findall(text) for key in _KEY.findall(block)} - _SETTINGS_OF_A_VOLUME
