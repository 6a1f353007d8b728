"""A limit or a fault is asked about, and never removes a finding."""

import pytest

from fence.programs import files
from fence.shell.walk import MOST_TEXT_BYTES
from support.world import CATASTROPHE

OVER = {
    "substitutions": "echo " + "$(" * 100 + "true" + ")" * 100,
    "subshells": "( " * 500 + "true" + " )" * 500,
    "wrappers": "env " * 100 + "true",
    "evals": "eval " * 100 + "true",
    "braces": "echo " + "{a,b}" * 30,
    "bytes": "true\n#" + "x" * MOST_TEXT_BYTES,
}


@pytest.mark.parametrize("name", OVER)
def test_over_a_limit(world, name):
    assert world.rule(OVER[name]) == "unreadable-command"
    assert world.rule(f"rm -rf ~\n{OVER[name]}") == CATASTROPHE
    if name != "bytes":
        assert world.rule(f"{OVER[name]}\nrm -rf ~") == CATASTROPHE


@pytest.mark.parametrize(
    "command",
    [
        "echo " + "$(" * 60 + "true" + ")" * 60,
        "( " * 60 + "true" + " )" * 60,
        "for i in {1..100000}; do echo $i; done",
        "f() { f; }; f",
        "cat > big.txt <<'EOF'\n" + "rm -rf ~\n" * 50_000 + "EOF",
        " && ".join(f"v{n}=1" for n in range(3000)),
    ],
    ids=lambda command: command[:20],
)
def test_below_the_limits(world, command):
    assert world.rule(command) is None


def test_a_variable_that_doubles_itself_stays_small(world):
    assert world.rule("a=x; " + "a=$a$a; " * 100 + "rm -rf ~") == CATASTROPHE


def test_a_fault_in_one_command_leaves_the_others_judged(world, monkeypatch):
    monkeypatch.setattr(files, "files", None)
    alone, together = world.check("truncate -s0 x"), world.check("truncate -s0 x; rm -rf ~")
    assert (alone.rule, together.rule) == ("unreadable-command", CATASTROPHE)
    assert "AttributeError" in together.failures[0]
