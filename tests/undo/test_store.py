"""The store spares the disk what it already has, and nothing else."""

import hashlib
import io
import os
from pathlib import Path

import pytest

from fence.undo.store import Store, Summary


@pytest.mark.parametrize("size", [0, 10, 64 * 1024, 64 * 1024 + 1, 200_000])
def test_a_damaged_copy_is_mended_by_the_next_snapshot(tmp_path, size):
    store, content = Store(str(tmp_path)), b"a" * size
    digest = store.put(io.BytesIO(content))
    assert digest == hashlib.sha256(content).hexdigest()
    for damaged in (b"b" * size, content + b"a", content[:-1]):
        Path(store.object_path(digest)).write_bytes(damaged)
        assert store.read(store.put(io.BytesIO(content))) == content


def test_small_content_that_is_there_is_not_written_again(tmp_path):
    store = Store(str(tmp_path))
    path = store.object_path(store.put_bytes(b"text"))
    inode = os.stat(path).st_ino
    assert store.object_path(store.put(io.BytesIO(b"text"))) == path
    assert os.stat(path).st_ino == inode


def test_a_shorter_summary_leaves_nothing_of_a_longer_one(tmp_path):
    store = Store(str(tmp_path))
    for summary in (Summary(123_456_789, 1_798_200_000.25, 1_798_200_000.5), Summary(1, 2, 3)):
        store.save_summary(summary)
        assert store.summary() == summary
