"""A policy that lets nothing through says so."""

import pytest

from fence.policy import validation
from fence.stakes.machine import Machine
from support import proxy


@pytest.mark.parametrize(("text", "warns"), [
    ("", True),
    ("\ufeff# To do\r\n", True),
    ("schema: 2\nrules: []", True),
    ("schema: 2\nrules: [{id: a, effect: deny, match: {tool: a}}]", True),
    ("schema: 2\nrules: [{id: a, effect: ask, match: {tool: a}}]", False),
    ("schema: 2\nextends: base.yaml", False),
    ("schema: 2\ndefault: ask", False),
    ("schema: 2\nrulez: []", False),
])  # fmt: skip
def test_which_policies_deny_everything(bare, text, warns):
    bare.write("base.yaml", "schema: 2\nrules: [{id: a, effect: allow, match: {tool: a}}]")
    warning = validation.of_denying_everything(Machine(str(bare.project), bare.env), str(bare.write("p.yaml", text)))
    assert bool(warning) == warns


def test_it_is_said_when_the_policy_loads(bare):
    bare.write("p.yaml", "")
    for command, *rest in (["proxy", "--", *proxy.recorder(bare)], ["validate"], ["check", "ls"]):
        assert bare.fence(command, "--policy", "p.yaml", *rest).stderr.count("denies everything") == 1
