import re

import pytest

from fence.system.regexes import compiled


def test_it_matches_with_its_flags():
    regex = compiled(r"(?P<word>ärger)", re.IGNORECASE)
    assert [regex.search(text)["word"] for text in ("kein ÄRGER", "Ärger")] == ["ÄRGER", "Ärger"]
    assert compiled(r"ärger").search("ÄRGER") is None


def test_it_is_not_compiled_before_it_is_used():
    unclosed = compiled("(")
    with pytest.raises(re.error):
        unclosed.search("")
