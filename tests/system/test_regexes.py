import re

import pytest

from fence.system import cache, regexes

SAMPLE = "Set API_KEY=ab12\nrm -rf $HOME/Ärger; ÄRGER aa"


@pytest.mark.parametrize(
    ("pattern", "flags"),
    [
        (r"(?P<name>[A-Z_]+)(=)(?P<value>\w++)", 0),
        (r"ärger", re.IGNORECASE),
        (r"(?m)^rm (?=-)", 0),
        (r"set.*rm", re.DOTALL | re.IGNORECASE),
        (r"(\w)\1|(?<!\$)HOME", re.ASCII),
        (rb"\w+=", 0),
    ],
)
def test_a_regex_from_the_cache_is_the_one_that_re_compiles(tmp_path, monkeypatch, pattern, flags):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    expected = re.compile(pattern, flags)
    text = SAMPLE if isinstance(pattern, str) else SAMPLE.encode()
    for _ in ("written", "read"):
        regexes._compiled.cache_clear()
        with cache.in_use():
            regex = regexes.compiled(pattern, flags)
        assert regex == expected  # This compares the compiled code too.
        assert (regex.groups, regex.groupindex) == (expected.groups, expected.groupindex)
        found, wanted = regex.search(text), expected.search(text)
        assert (found.regs, found.lastgroup) == (wanted.regs, wanted.lastgroup)
