"""Parallel writers, crashes and tampering."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fence.audit import chain, keys
from fence.audit.log import Log
from fence.audit.verify import verify
from fence.errors import FenceError

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
WRITER = "import sys; from fence.audit.log import Log\nfor n in range(int(sys.argv[2]), 10000, 32): Log(sys.argv[1], 100000, 99).append({'n': n})"


def filled(path, count, **options):
    log = Log(str(path), **options)
    for number in range(count):
        log.append({"n": number})
    return log


def test_32_processes_make_one_chain_through_rotations(tmp_path):
    path = str(tmp_path / "log")
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, path, str(number)]) for number in range(32)]
    assert [writer.wait() for writer in writers] == [0] * 32
    proof, files = verify(path), chain.files_of(path)
    assert (proof.problem, proof.records, len(files) > 10) == (None, 10_000, True)
    assert sorted(json.loads(line)["n"] for file in files for line in Path(file).read_text().splitlines()) == list(
        range(10_000)
    )


@pytest.mark.parametrize("keep", [0, 2])
def test_rotation_keeps_a_count_and_a_lost_file_shows(tmp_path, keep):
    log = filled(tmp_path / "log", 30, most_bytes=600, keep=keep)
    files = chain.files_of(log.path)
    assert (len(files), verify(log.path).problem, verify(log.path).last.seq) == (keep + 1, None, 30)
    assert "rotated away" in verify(log.path, anchor=chain.Link(1)).problem
    if keep:
        os.unlink(files[0])
        assert "is missing" in verify(log.path).problem


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    log = filled(tmp_path_factory.mktemp("log") / "log", 8)
    return Path(log.path), Path(log.path).read_bytes(), verify(log.path).last


def proof_of(original, data, **options):
    original[0].write_bytes(data)
    return verify(str(original[0]), **options)


@seeded
@given(st.data())
def test_any_changed_byte_is_caught_at_its_record(original, data):
    text = original[1]
    at = data.draw(st.integers(0, len(text) - 2))
    change = data.draw(
        st.sampled_from([b"", bytes([text[at] ^ 1]), b" " + text[at : at + 1], b"x"]).filter(
            lambda c: c != text[at : at + 1]
        )
    )
    assert proof_of(original, text[:at] + change + text[at + 1 :]).bad_record == text[:at].count(b"\n") + 1


@seeded
@given(
    st.lists(st.integers(0, 7), min_size=1, max_size=10)
    | st.permutations(range(8))
    | st.integers(0, 7).map(lambda n: [*range(n), *range(n + 1, 8)])
)
def test_any_deletion_insertion_or_reordering_is_caught(original, order):
    lines, order = original[1].splitlines(keepends=True), list(order)
    text = b"".join(lines[index] for index in order)
    assert (proof_of(original, text).problem is None) == (order == list(range(len(order))))
    assert (proof_of(original, text, anchor=original[2]).problem is None) == (order == list(range(8)))


@seeded
@given(st.data())
def test_a_write_cut_off_anywhere_is_torn_and_truncation_shows_with_an_anchor(original, data):
    text = original[1][: data.draw(st.integers(1, len(original[1]) - 2))]
    is_torn = not text.endswith((b"\n", b"}"))
    assert "truncated" in proof_of(original, text, anchor=original[2]).problem
    before = proof_of(original, text)
    Log(str(original[0])).append({})
    after = verify(str(original[0]))
    assert (before.problem, before.torn, after.problem, after.torn, after.records) == (
        None,
        is_torn,
        None,
        is_torn,
        before.records + 1,
    )


def test_a_record_cut_in_the_middle_of_the_log_is_tampering(original):
    lines = original[1].splitlines(keepends=True)
    assert proof_of(original, b"".join([*lines[:3], lines[3][:50] + b"\n", *lines[3:]])).bad_record == 4
    proof_of(original, original[1][:-90] + b"x" + original[1][-89:])
    Log(str(original[0])).append({})
    assert verify(str(original[0])).bad_record == 8


@pytest.mark.parametrize("flags", [[], ["--hmac"]])
def test_a_rebuilt_chain_fails_without_the_key(bare, flags):
    for name in ("own", "other"):
        assert bare.fence("audit", "keygen", name, *flags).returncode == 0
    assert bare.fence("audit", "keygen", "own").returncode == 2
    results = []
    for name in ("own", "other", None):
        key = name and str(bare.path(name))
        filled(bare.path(f"{name}.log"), 3, sign=keys.signer(*((None, key) if flags else (key, None))))
        results.append(
            bare.fence(
                "audit",
                "verify",
                "--log",
                f"{name}.log",
                *(["--hmac-key", "own"] if flags else ["--pubkey", "own.pub"]),
            )
        )
    assert [done.returncode for done in results] == [0, 1, 1]
    assert "record 1 (other.log:1) has no valid signature" in results[1].stdout


def test_a_signed_anchor(bare):
    filled(bare.path("log"), 3)
    bare.fence("audit", "keygen", "key")
    assert bare.fence("audit", "anchor", "--log", "log", "--out", "a.json", "--sign-key", "key").returncode == 0
    words = ("audit", "verify", "--log", "log", "--anchor", "a.json", "--anchor-pubkey", "key.pub")
    assert bare.fence(*words).returncode == 0
    bare.write("log", b"".join(bare.path("log").read_bytes().splitlines(keepends=True)[:2]))
    assert "truncated" in bare.fence(*words).stdout
    bare.fence("audit", "anchor", "--log", "log", "--out", "a.json")
    assert "anchor has no valid signature" in bare.fence(*words).stdout


def test_another_file_is_never_appended_to(tmp_path):
    (tmp_path / "notes").write_text("mine\n")
    with pytest.raises(FenceError):
        filled(tmp_path / "notes", 1)
    assert (tmp_path / "notes").read_text() == "mine\n"
