"""Rewriting JSON with comments gives the wanted value, and keeps the comments around it."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from fence.text import jsonc

KEYS = st.sampled_from(["a", "b", "//c", 'd"'])
VALUES = st.recursive(
    st.sampled_from([None, 2, "x", "/* y */"]),
    lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)
OBJECTS = st.dictionaries(KEYS, VALUES)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(OBJECTS, OBJECTS, st.sampled_from([None, 2]))
def test_any_value_becomes_any_other(old, new, indent):
    lines = [f"{line} // note" for line in json.dumps(old, indent=indent).splitlines()]
    text = jsonc.rewritten("/* head */\n" + "\n".join(lines) + "\n", new, "  ")
    assert json.loads(jsonc.without_comments(text)) == new
    assert text.startswith("/* head */\n") and text.endswith("} // note\n")
