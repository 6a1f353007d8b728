"""Which files git would write on its way from one commit to another."""

from collections.abc import Sequence
from typing import NamedTuple

from fence.stakes.git import Repository, blob_or_none
from fence.system.portable import os

_RAW = ("-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--no-ext-diff")
_MOST_COMMITS = 1000


class TreeEntry(NamedTuple):
    """A file, or a submodule, in a commit."""

    mode: str
    blob: str | None
    """None if the commit has nothing at that path."""


Entries = dict[str, TreeEntry]


class Difference(NamedTuple):
    path: str
    old: TreeEntry
    new: TreeEntry


def _differences(repository: Repository, raw: str | None) -> list[Difference]:
    """Empty if git does not know the revision. The command that names it then fails too."""
    fields = (raw or "").split("\0")  # Modes and blobs, then a name, for each file in turn.
    found = []
    for about, name in zip(fields[::2], fields[1::2], strict=False):
        old_mode, new_mode, old_blob, new_blob, _ = about.lstrip(":").split()
        old = TreeEntry(old_mode, blob_or_none(old_blob))
        new = TreeEntry(new_mode, blob_or_none(new_blob))
        found.append(Difference(os.path.join(repository.root, name), old, new))
    return found


def against_the_index(repository: Repository, revision: str, pathspecs: Sequence[str] = ()) -> Entries | None:
    """What a revision has at each path where the index has something else. None if there is no such revision."""
    raw = repository.text("diff-index", "--cached", *_RAW, "--end-of-options", revision, "--", *pathspecs)
    if raw is None:
        return None
    return {difference.path: difference.old for difference in _differences(repository, raw)}


def between(repository: Repository, old: str, new: str) -> Entries:
    """What the new revision has at each path where the two differ."""
    raw = repository.text("diff-tree", *_RAW, "--end-of-options", old, new, "--")
    return {difference.path: difference.new for difference in _differences(repository, raw)}


def from_head(repository: Repository, revision: str) -> Entries:
    """What switching to a revision changes."""
    if repository.text("diff-tree", *_RAW, "--end-of-options", "HEAD", revision, "--") is None:
        return against_the_index(repository, revision) or {}  # There may be no commit yet.
    return between(repository, "HEAD", revision)


def by_commits(
    repository: Repository, revisions: Sequence[str], *, backwards: bool = False, with_ancestors: bool = False
) -> Entries:
    """What replaying some commits, or reverting them, writes. A range stands for its commits."""
    walk = f"--max-count={_MOST_COMMITS}" if with_ancestors else "--no-walk"
    commits = repository.text("rev-list", walk, "--end-of-options", *revisions, "--")
    if not commits:
        return {}
    newest = commits.splitlines()[:_MOST_COMMITS]
    written: Entries = {}
    for difference in _made_by(repository, newest):
        entry = difference.old if backwards else difference.new
        if entry.blob:
            written.setdefault(difference.path, entry)
    return written


def committed_since(repository: Repository, moment: float) -> dict[str, set[str]]:
    """For each path, the blobs that commits and the newest stash have put there since then."""
    commits = repository.text("rev-list", "--all", f"--max-count={_MOST_COMMITS}", f"--since=@{int(moment)}")
    blobs: dict[str, set[str]] = {}
    for difference in _made_by(repository, (commits or "").splitlines()):
        if difference.new.blob:
            blobs.setdefault(difference.path, set()).add(difference.new.blob)
    return blobs


def _made_by(repository: Repository, commits: list[str]) -> list[Difference]:
    if not commits:
        return []
    lines = "".join(f"{commit}\n" for commit in commits)
    raw = repository.output("diff-tree", "--stdin", "--no-commit-id", "--root", "-m", *_RAW, stdin=lines.encode())
    return _differences(repository, os.fsdecode(raw or b""))


def present(entries: Entries) -> Entries:
    """Without the paths at which the commit has nothing."""
    return {path: entry for path, entry in entries.items() if entry.blob}
