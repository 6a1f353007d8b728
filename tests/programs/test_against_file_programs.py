"""The real rm, cp, mv, find, rsync and tar are the judges: Fence names exactly the files that a command loses.

`FENCE_FILE_SEEDS=0:2000` chooses the seeds.
"""

import os
import random
import re
import subprocess
from typing import NamedTuple

import pytest

from fence.facts import Delete, How, Write
from fence.programs import catalogue
from fence.shell.call import Call
from fence.stakes.survey import Survey
from support.random_files import RandomFiles, help_of, lines_of_options
from support.world import World

SEEDS = range(*map(int, os.environ.get("FENCE_FILE_SEEDS", "0:40").split(":")))
PROGRAMS = ["rm", "cp", "mv", "find", "rsync", "tar"]
# Where Fence knowingly names more than GNU's programs lose. It may never name less.
CAUTIOUS = [
    # BSD's programs read no flag after an operand, and its cp lets -f override -i and -n.
    r"^(yes \| )?(rm|cp|mv) .* --(help|vers)",
    r"\bcp .*(-n|--no-c|-i|--int).* (-f|--f)",
    # The answer depends on the order in which find goes, or differs between systems.
    r"^find .*(-quit|-used|-f(print|ls).*newer| , |-i\w+ '\[\[:upper)",
    # So does the fate of a file in a folder that is emptied into the one above it.
    r"\bcp(?=.*(a/\.|-T|--no-t)).* \.( |$)",
    # An update passes over some files, and a starting file over some members.
    r"\btar (-?uf|fuv) .*--remove-f",
    r"\btar .* (-K|--starting-f)",
]


class Outcome(NamedTuple):
    command: str
    lost: set[str]
    predicted: set[str]
    complaint: str
    """What the program said, if it failed."""


def predicted_losses(verdict):
    assert not verdict.failures
    destroying = [fact for fact in verdict.facts if isinstance(fact, Delete | Write) and How.APPEND not in fact.how]
    return {path for fact in destroying if fact.stake.loss for path in fact.stake.loss.only_here}


def try_out(world, program, seed):
    tree = RandomFiles(world.project, random.Random(f"{program} {seed}"))
    command = tree.command(program)
    before = tree.holdings()
    predicted = predicted_losses(world.check(command)) & set(before.values())

    done = subprocess.run(
        ["bash", "-c", command],
        cwd=world.project,
        env=world.env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=60,
    )
    after = tree.holdings()
    lost = {path for piece, path in before.items() if piece not in after}
    complaint = os.fsdecode(done.stderr) if done.returncode else ""
    return Outcome(command, lost, predicted, complaint)


def is_excused(outcome):
    """Fence judges what a command sets out to do, even if a file is missing or two of its options clash."""
    return bool(outcome.complaint) or any(re.search(pattern, outcome.command) for pattern in CAUTIOUS)


def faults(outcome):
    found = {}
    if missed := outcome.lost - outcome.predicted:
        found["lost, but not predicted"] = sorted(missed)
    if (spared := outcome.predicted - outcome.lost) and not is_excused(outcome):
        found["predicted, but not lost"] = sorted(spared)
    return found


@pytest.fixture
def program(request):
    if not re.search(r"gnu\.org|GNU 'tar'|samba\.org", help_of(request.param)):
        pytest.skip(f"This {request.param} has no help to draw options from.")
    return request.param


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("program", PROGRAMS, indirect=True)
def test_what_is_predicted_is_what_is_lost(bare, program, seed):
    outcome = try_out(bare, program, seed)
    assert faults(outcome) == {}, outcome.command


def shows_up(fault, program, folder):
    for seed in range(40):
        world = World(folder / str(seed))
        found = faults(try_out(world, program, seed))
        world.close()
        if fault in found:
            return True
    return False


@pytest.mark.parametrize("program", PROGRAMS, indirect=True)
def test_a_blind_fence_fails_the_comparison(program, tmp_path, monkeypatch):
    monkeypatch.setattr(Call, "emit", lambda *_, **__: None)
    assert shows_up("lost, but not predicted", program, tmp_path)


@pytest.mark.parametrize("program", ["find", "rsync"], indirect=True)
def test_a_fence_that_ignores_filters_fails_the_comparison(program, tmp_path, monkeypatch):
    monkeypatch.setattr(Survey, "_reaches", lambda *_: True)
    assert shows_up("predicted, but not lost", program, tmp_path)


@pytest.mark.parametrize("program", ["cp", "mv", "rsync", "tar"], indirect=True)
def test_no_value_is_taken_for_an_operand(program):
    """This covers the options that are never run, too."""
    options = catalogue.record_of(program).options
    needing = [spellings for spellings, value, is_optional, _ in lines_of_options(program) if value and not is_optional]
    mistaken = [flag for spellings in needing for flag in spellings if options.parse([flag, "value"]).operands]
    assert mistaken == (["-L"] if program == "tar" else [])  # BSD's takes no value.
