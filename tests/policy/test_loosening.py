"""What the person is shown before trusting a project's file."""

import pytest

from fence.errors import FenceError
from fence.policy import loosening, trust
from fence.stakes.machine import Machine
from support.world import FORCE


@pytest.fixture
def machine(clean):
    return Machine(str(clean.project), clean.env)


@pytest.mark.parametrize(
    ("effect", "loosenings"),
    [
        ("warn", [f"weakens {FORCE} from ask to warn"]),
        ("deny", []),
    ],
)
def test_only_what_loosens_is_shown(clean, machine, effect, loosenings):
    clean.write(".fence.yaml", f"schema: 2\noverrides: {{{FORCE}: {effect}}}")
    (path,) = loosening.files_to_review(machine)
    assert [each.text for each in loosening.review(machine, path)] == loosenings


def test_an_edit_after_the_showing_is_not_trusted(clean, machine):
    path = str(clean.write(".fence.yaml", f"schema: 2\noverrides: {{{FORCE}: warn}}"))
    shown = loosening.review(machine, path)
    clean.write(".fence.yaml", f"schema: 2\noverrides: {{{FORCE}: allow}}")
    trust.grant(machine, path, [each.fingerprint for each in shown])
    assert clean.check("git push -f").decision == "ask"


def test_a_missing_or_broken_file_is_an_error(clean, machine):
    with pytest.raises(FenceError, match="has no"):
        loosening.files_to_review(machine)
    path = str(clean.write(".fence.yaml", "schema: 2\nnonsense: 1"))
    with pytest.raises(FenceError, match="unknown key"):
        loosening.review(machine, path)
