"""What git has said about a repository's refs, commits and index, kept by a process that stays.

These answers do not depend on the work tree, so they hold until git writes one of its own files.
"""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from fence.stakes.git import Repository
from fence.system.portable import os
from fence.system.stamps import Stamps

_QUESTIONS = (
    ("diff-index", "--cached"),
    ("diff-tree", "-r", "-z"),
    ("for-each-ref",),
    ("ls-files", "--"),
    ("ls-files", "-z", "--"),
    ("ls-files", "-z", "-v"),
    ("ls-tree",),
    ("merge-base",),
    ("rev-list", "--no-walk"),
    ("rev-parse", "--quiet", "--verify"),
    ("symbolic-ref", "--quiet"),
)
_UPSTREAM = "@{upstream}"
# Reflogs and the clock, attributes, and the other worktrees.
_DEPENDS_ON_MORE = ("@{", "attr:", "worktree")
_IN_THE_COMMON_DIR = ("info/grafts", "objects/pack", "objects/info/alternates")
_MOST_FILES = 300
_MOST_ANSWERS = 100
_MOST_BYTES_IN_ALL = 1_000_000


class _Kept(NamedTuple):
    config: Mapping[str, str]
    stamps: Stamps
    answers: dict[tuple[str, ...], bytes]


def can_keep(arguments: tuple[str, ...]) -> bool:
    if not any(arguments[: len(start)] == start for start in _QUESTIONS):
        return False
    text = " ".join(arguments).replace(_UPSTREAM, "")
    return not any(mark in text for mark in _DEPENDS_ON_MORE)


class RefMemory:
    def __init__(self) -> None:
        self._kept: _Kept | None = None

    def output(self, repository: Repository, arguments: tuple[str, ...]) -> bytes | None:
        """As `Repository.output`. A failure is not kept, since a missing object may arrive and change no ref."""
        kept = self._kept
        config = repository.config
        if kept is None or kept.config is not config or not kept.stamps.hold() or _is_full(kept):
            kept = self._kept = _Kept(config, _stamps_of(repository), {})
        if arguments in kept.answers:
            return kept.answers[arguments]
        answer = repository.output(*arguments)
        if answer is not None and len(answer) < _MOST_BYTES_IN_ALL / 2:
            kept.answers[arguments] = answer
        return answer


def _is_full(kept: _Kept) -> bool:
    answers = list(kept.answers.values())
    return len(answers) > _MOST_ANSWERS or sum(map(len, answers)) > _MOST_BYTES_IN_ALL


def _stamps_of(repository: Repository) -> Stamps:
    """A file that comes between the listing and the stamps makes its folder too new for them to hold."""
    paths = list(islice(_files_of(repository), _MOST_FILES + 1))
    stamps = Stamps(paths)
    if len(paths) > _MOST_FILES or "extensions.refstorage" in repository.config:
        stamps.spoil()
    return stamps


def _files_of(repository: Repository) -> Iterator[str]:
    yield f"{repository.root}/.gitmodules"
    yield from (f"{repository.common_dir}/{name}" for name in _IN_THE_COMMON_DIR)
    for top in {repository.git_dir, repository.common_dir}:
        for folder, _, names in [*islice(os.walk(top), 1), *os.walk(f"{top}/refs")]:
            yield folder
            yield from (f"{folder}/{name}" for name in names)
