"""Reads committed content, from its repository or else from a mirror."""

from collections.abc import Collection, Iterator

from fence.stakes.git import Repository
from fence.stakes.machine import Machine
from fence.system.portable import os
from fence.undo.checkpoints.mirror import Mirror
from fence.undo.store import Store


def read(store: Store, machine: Machine, common_dir: str, blobs: Collection[str]) -> dict[str, bytes]:
    """Those of the blobs that can be found."""
    found: dict[str, bytes] = {}
    for git_dir in _places(store, common_dir):
        missing = [blob for blob in blobs if blob not in found]
        if not missing:
            break
        if os.path.isdir(git_dir):
            found.update(_read_from(Repository("/", git_dir, machine.env, machine.deadline), missing))
    return found


def _places(store: Store, common_dir: str) -> Iterator[str]:
    yield common_dir
    yield Mirror.of(store, common_dir).folder
    # The file may have been committed in a repository that has since been moved, or that lay around this one.
    for mirror in Mirror.all_in(store):
        yield mirror.folder


def _read_from(repository: Repository, blobs: list[str]) -> Iterator[tuple[str, bytes]]:
    output = repository.output("cat-file", "--batch", stdin="\n".join(blobs).encode()) or b""
    position = 0
    while position < len(output):
        header_ends = output.index(b"\n", position)
        blob, kind, *size = output[position:header_ends].decode().split()
        position = header_ends + 1
        if kind != "missing":
            content_ends = position + int(size[0])
            yield blob, output[position:content_ends]
            position = content_ends + 1
