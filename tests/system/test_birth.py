"""A file's time of creation."""

import pytest

from fence.system import birth


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_a_file_that_is_gone_has_none(tmp_path, monkeypatch, platform):
    monkeypatch.setattr("sys.platform", platform)
    assert birth.time_of(str(tmp_path / "gone")) is None
