import os

import pytest

from fence.system import cache


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    (tmp_path / "code/programs").mkdir(parents=True)
    (tmp_path / "code/programs/files.yaml").write_text("one")
    monkeypatch.setattr(cache, "PACKAGE", str(tmp_path / "code"))
    monkeypatch.setattr(cache.sys, "path", [str(tmp_path / "code")])
    return tmp_path / "state/fence/cache"


def answer(fresh, key="key"):
    """What one hook call gets, if working it out would give `fresh`."""
    with cache.in_use():
        return cache.remembered((key,), lambda: fresh)


def test_a_later_call_gets_what_an_earlier_one_worked_out(file):
    assert [answer("first"), answer("other", key="other"), answer("second")] == ["first", "other", "first"]
    assert file.stat().st_mode & 0o777 == 0o600


def test_nothing_is_kept_outside_a_cold_hook(file):
    assert [cache.remembered(("key",), lambda fresh=fresh: fresh) for fresh in (1, 2)] == [1, 2]
    assert not file.exists()


def test_a_call_that_learns_nothing_writes_nothing(file):
    answer("first")
    written = file.stat().st_ctime_ns
    answer("second")
    assert file.stat().st_ctime_ns == written


def as_a_pipe(file):
    file.unlink()
    os.mkfifo(file)


def as_a_link(file):
    file.symlink_to(file.rename(file.with_name("elsewhere")))


def edit_of_the_code(file):
    record = file.parents[2] / "code/programs/files.yaml"
    before = record.stat()
    while record.stat().st_ctime_ns == before.st_ctime_ns:
        record.write_text("two")
        os.utime(record, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda file: file.unlink(),
        lambda file: file.write_bytes(b""),
        lambda file: file.write_bytes(file.read_bytes()[:-3]),
        lambda file: file.write_bytes(file.read_bytes().replace(b"first", b"fixst")),
        lambda file: file.chmod(0o666),
        as_a_pipe,
        as_a_link,
        edit_of_the_code,
    ],
)
def test_a_doubtful_cache_is_ignored_and_written_anew(file, spoil):
    answer("first")
    spoil(file)
    assert [answer("second"), answer("third")] == ["second", "second"]


def test_a_cache_that_cannot_be_written_costs_only_time(file):
    file.mkdir(parents=True)
    assert [answer("first"), answer("second")] == ["first", "second"]


def test_a_full_cache_keeps_what_the_last_call_used(file):
    large = "x" * 600_000
    answer(large, key="old")
    answer(large, key="new")
    assert [answer("fresh", key="new"), answer("fresh", key="old")] == [large, "fresh"]
