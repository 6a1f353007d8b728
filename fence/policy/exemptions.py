"""Does an exception cover a fact?"""

import datetime
import json
import shlex
from collections.abc import Sequence
from contextlib import suppress

from fence.action import Action, Kind
from fence.facts import DestroyResource, Fact
from fence.policy import patterns
from fence.policy.matching import Scene, all_fit
from fence.policy.pack import Exemption
from fence.programs import spelling
from fence.stakes.paths import at_home, within
from fence.stakes.survey import files_reached
from fence.system.portable import os
from fence.system.spelling import real_path
from fence.text.redaction import redact, redact_value
from fence.text.secrets.finding import Known

MOST_FILES_IN_AN_EXCEPTION = 50
_LONGEST_EARLIER_TARGET = 120
_MOST_FILES_CHECKED = 10_000
_LONGEST_ARGUMENTS = 4000
# A longer text is cut for redaction, and its start must not speak for the rest.
_LONGEST_REDACTED = 10_000


def covers(exemption: Exemption, fact: Fact, scene: Scene) -> bool:
    if exemption.until and exemption.until <= datetime.datetime.now(datetime.UTC):
        return False
    if not (_is_the_call(exemption, scene) or _runs_the_call(exemption, fact, scene)):
        return False
    if exemption.commands and not _is_one_of_the_commands(exemption.commands, fact, scene):
        return False
    if exemption.kinds and fact.subject not in exemption.kinds:
        return False
    if exemption.targets and not _has_target(exemption.targets, fact, scene):
        return False
    if exemption.arguments and not _has_arguments(exemption.arguments, scene):
        return False
    return not exemption.paths or _touches_only(exemption.paths, fact, scene)


def exact_arguments(action: Action, secrets: Known) -> str | None:
    """A tool call's arguments as an exception holds them. None if they are too long for one."""
    if action.kind is not Kind.TOOL_CALL:
        return None
    if len(json.dumps(action.arguments, default=str)) > _LONGEST_ARGUMENTS:
        return None
    return json.dumps(redact_value(action.arguments, secrets), sort_keys=True)


def _has_target(globs: Sequence[str], fact: Fact, scene: Scene) -> bool:
    targets = [fact.subject]
    if isinstance(fact, DestroyResource) and fact.run:
        # Exceptions from earlier releases name the command without its flags.
        operands = " ".join(word for word in fact.run.words if not word.startswith("-"))
        targets.append(f"{fact.run.program} {operands}"[:_LONGEST_EARLIER_TARGET])
    return any(patterns.fits(redact(target, scene.secrets).strip(), list(globs)) for target in targets)


def _has_arguments(wanted: str, scene: Scene) -> bool:
    given = exact_arguments(scene.action, scene.secrets)
    try:
        return given is not None and json.loads(given) == json.loads(wanted)
    except ValueError:
        return False


def _is_the_call(exemption: Exemption, scene: Scene) -> bool:
    if exemption.calls and not any(text in exemption.calls for text in _texts_of_the_call(scene)):
        return False
    return _is_in_its_folder(scene.action.cwd, exemption, scene)


def _runs_the_call(exemption: Exemption, fact: Fact, scene: Scene) -> bool:
    """In another spelling, or among other commands, but not aimed anywhere else."""
    run = fact.run
    if not (exemption.calls and run and run.is_direct and _is_in_its_folder(run.cwd, exemption, scene)):
        return False
    has_one_folder = exemption.folder and not exemption.subfolders
    if not has_one_folder and real_path(run.cwd) != real_path(scene.action.cwd):
        return False
    meant = spelling.sorted_out(run.called_as or run.program, run.words)
    for call in exemption.calls:
        with suppress(ValueError):
            program, *words = shlex.split(call)
            if spelling.sorted_out(program, words) == meant:
                return True
    return False


def _is_in_its_folder(cwd: str, exemption: Exemption, scene: Scene) -> bool:
    if not exemption.folder:
        return True
    folder = real_path(os.path.join(scene.base, at_home(exemption.folder, scene.machine.home)))
    if exemption.subfolders:
        return within(real_path(cwd), folder)
    return real_path(cwd) == folder


def _is_one_of_the_commands(commands: list[str], fact: Fact, scene: Scene) -> bool:
    """A wildcard may stand for part of one command, but never for the other commands on the line."""
    whole_line = scene.action.subject.strip()
    escaped = [patterns.escape(text) for text in _texts_of_the_call(scene)]
    if any(text in commands for text in [whole_line, *escaped]):
        return True
    if fact.run is None:
        return False
    if patterns.fits(str(fact.run), commands):
        return True
    split = [command.split() for command in commands if command.strip()]
    for spell in (spelling.spelled_out, spelling.sorted_out):
        globs = [" ".join(spell(program, words)) for program, *words in split]
        if patterns.fits(" ".join(spell(fact.run.program, fact.run.words)), globs):
            return True
    return False


def _texts_of_the_call(scene: Scene) -> list[str]:
    """As it was written, and as an ask showed it, with its secrets masked."""
    text = scene.action.subject.strip()
    if len(text) >= _LONGEST_REDACTED:
        return [text]
    return [text, redact(text, scene.secrets)]


def _touches_only(globs: list[str], fact: Fact, scene: Scene) -> bool:
    if all_fit(fact.paths, globs, scene):
        return True
    loss = fact.stake.loss
    if loss is None or loss.pick is None or fact.host:
        return False
    # A search is covered if all that it finds is.
    found = files_reached(scene.machine, loss, _MOST_FILES_CHECKED)
    return all_fit(found or [], globs, scene)
