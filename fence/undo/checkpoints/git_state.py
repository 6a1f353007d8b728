"""Where a work tree's HEAD, branches, stashes and index stand."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fence.errors import FenceError
from fence.stakes.disk import real_text
from fence.stakes.git import SHA1_LENGTH, SUBMODULE, Repository
from fence.system.budget import Unanswered
from fence.system.portable import os
from fence.undo.store import STASH, Store

VERSION = 1
_SHA256_LENGTH = 64
_USES_SHA256 = re.compile(r"(?im)^\s*objectformat\s*=\s*sha256")
_NO_MODE = "000000"
_MARKS_OF_A_MERGE = ("MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")
_RECORD = re.compile(rb"[^\0]+")
# In `ls-files -v`, any letter but H marks a file that git has been told not to look at.
_NOT_LOOKED_AT = re.compile(rb"\0[^H\0] ([^\0]+)")


class IndexLine(NamedTuple):
    """One entry in which the index differs from the last commit."""

    path: str
    """Relative to the top of the work tree."""
    mode: str
    blob: str
    stage: str = "0"
    """Any other than 0 is one side of a conflict."""

    @property
    def is_removal(self) -> bool:
        return self.mode == _NO_MODE

    @property
    def is_a_file(self) -> bool:
        return self.stage == "0" and self.mode not in (_NO_MODE, SUBMODULE)


class Stash(NamedTuple):
    commit: str
    label: str


class GitState(NamedTuple):
    branch: str | None
    """Its short name. None if HEAD is detached."""
    commit: str | None
    """None before the first commit."""
    branches: dict[str, str]
    """The commit of each, by its full name."""
    stashes: list[Stash]
    """The newest first."""
    staged: list[IndexLine]
    """Stored in place of the index, which can have megabytes and changes with each `git add`."""
    merging: Sequence[str] = ()
    """The staged or conflicting paths of a merge or rebase that is under way, but for those that were resolved."""

    @property
    def tips(self) -> set[str]:
        return {*self.branches.values(), *(stash.commit for stash in self.stashes)}

    def as_bytes(self) -> bytes:
        return json.dumps({"version": VERSION, **self._asdict()}).encode()


def load(store: Store, digest: str | None) -> GitState | None:
    """None if there is none, or it has expired or is damaged."""
    if digest is None:
        return None
    try:
        record = json.loads(store.read(digest))
    except (OSError, FenceError):
        return None
    stashes = [Stash(*stash) for stash in record["stashes"]]
    staged = [IndexLine(*line) for line in record["staged"]]
    merging = record.get("merging", ())
    return GitState(record["branch"], record["commit"], record["branches"], stashes, staged, merging)


def id_length(repository: Repository) -> int:
    if _USES_SHA256.search(real_text(f"{repository.common_dir}/config") or ""):
        return _SHA256_LENGTH
    return SHA1_LENGTH


def read(repository: Repository) -> GitState | None:
    """None if git is missing, or cannot read the repository."""
    try:
        branches = {ref: commit for ref, commit in repository.refs.items() if ref.startswith("refs/heads/")}
        commit = branches.get(f"refs/heads/{repository.branch}") or repository.commit("HEAD")
        staged = _staged(repository, commit)
        return GitState(repository.branch, commit, branches, _stashes(repository), staged, _merging(repository, staged))
    except Unanswered:
        return None


def _stashes(repository: Repository) -> list[Stash]:
    if STASH not in repository.refs:
        return []
    listed = repository.records("log", "-z", "--walk-reflogs", "--format=%H %gs", STASH, "--")
    return [Stash(commit, label) for commit, _, label in (line.partition(" ") for line in listed)]


def _staged(repository: Repository, commit: str | None) -> list[IndexLine]:
    flags = ("--cached", "-z", "--no-renames", "--ita-invisible-in-index", "--ignore-submodules=none")
    records = repository.records("diff-index", *flags, commit or _empty_tree(repository), "--")
    lines = []
    has_conflicts = False
    for about, path in zip(records[::2], records[1::2], strict=True):
        _, mode, _, blob, status = about.split()
        lines.append(IndexLine(path, mode, blob))
        has_conflicts = has_conflicts or status == "U"
    if has_conflicts:
        for record in repository.records("ls-files", "-z", "--unmerged"):
            about, _, path = record.partition("\t")
            lines.append(IndexLine(path, *about.split()))
    return lines


def _merging(repository: Repository, staged: Sequence[IndexLine]) -> list[str]:
    if not (staged and repository.has_mark(*_MARKS_OF_A_MERGE)):
        return []
    resolved = {record.partition("\t")[2] for record in repository.records("ls-files", "-z", "--resolve-undo")}
    return sorted({line.path for line in staged} - resolved)


def _empty_tree(repository: Repository) -> str:
    algorithm = "sha1" if id_length(repository) == SHA1_LENGTH else "sha256"
    return hashlib.new(algorithm, b"tree 0\0").hexdigest()


class CommittedFile(NamedTuple):
    mode: str
    blob: str
    size: int


def files_of(repository: Repository, commit: str, paths: Sequence[str]) -> Iterator[tuple[str, CommittedFile]]:
    """The files and links of a commit at these paths, and possibly others."""
    if not paths:
        return
    listed = repository.output("ls-tree", "-r", "-l", "-z", commit, "--", *repository.scope_of(paths)) or b""
    for record in _RECORD.finditer(listed):
        about, _, name = os.fsdecode(record[0]).partition("\t")
        mode, _, blob, size = about.split()
        if size.isdigit():  # A submodule has none, nor has a blob that a partial clone lacks.
            yield f"{repository.root}/{name}", CommittedFile(mode, blob, int(size))


def possibly_edited(repository: Repository, commit: str) -> set[str]:
    """The tracked files for which git does not vouch that their bytes are those of the commit."""
    flags = ("-z", "--name-only", "--no-renames", "--ignore-submodules=all")
    names = repository.records("diff-index", *flags, commit, "--", reads_files=True)
    names += map(os.fsdecode, _NOT_LOOKED_AT.findall(b"\0" + (repository.output("ls-files", "-z", "-v") or b"")))
    if any(key.startswith("filter.") for key in repository.config):
        names += repository.records("ls-files", "-z", "--", ":(exclude,attr:!filter)")
    return {f"{repository.root}/{name}" for name in names}
