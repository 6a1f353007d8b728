"""During a merge: tells what git put into a file, and can put there again, from what somebody typed."""

import glob
import os
import re
from collections.abc import Iterator

from fence.stakes.disk import MOST_BYTES_READ, real_text
from fence.stakes.git import Change, Repository, blob_id

_MARKER = re.compile(rb"(?:<{7,}|\|{7,}|>{7,})(?: .*)?|={7,}")
_SQUASHED_COMMIT = re.compile(r"(?m)^commit ([0-9a-f]{40,})")
_MOST_RESOLUTIONS = 100
_HEADS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")


def incoming(repository: Repository) -> list[str]:
    """What is being merged, picked, reverted or rebased, as revisions."""
    under_way = [name for name in _HEADS if _has(repository, name)]
    # Git can leave this file behind when a rebase is over.
    if _has(repository, "REBASE_HEAD") and (_has(repository, "rebase-merge") or _has(repository, "rebase-apply")):
        under_way.append("REBASE_HEAD")
    revisions = [f"{name}^" if name == "REVERT_HEAD" else name for name in under_way]
    # A squash leaves no MERGE_HEAD, but its draft message lists the commits, the newest first.
    squashed = _SQUASHED_COMMIT.search(real_text(os.path.join(repository.git_dir, "SQUASH_MSG")) or "")
    if squashed:
        revisions.append(squashed[1])
    return revisions


def _has(repository: Repository, name: str) -> bool:
    return os.path.exists(os.path.join(repository.git_dir, name))


def is_worked_on(repository: Repository, conflict: Change) -> bool:
    """Does a conflicted file hold more than git's markers and the lines of its sides?"""
    on_disk = blob_id(conflict.path, len(conflict.sides[0]))
    if on_disk is None or on_disk in conflict.sides:
        return False
    if os.path.islink(conflict.path) or os.path.getsize(conflict.path) > MOST_BYTES_READ:
        return True
    lines = _lines_of(conflict.path)
    sides = [repository.blob(side).splitlines() for side in conflict.sides]
    if lines in sides or lines in _recorded_resolutions(repository):
        return False
    markers = set(filter(_MARKER.fullmatch, lines))
    typed = set(lines).difference(markers, *sides)
    return not markers or bool(typed)


def _lines_of(path: str) -> list[bytes]:
    """Without their endings, which git may have converted."""
    with open(path, "rb") as file:
        return file.read().splitlines()


def _recorded_resolutions(repository: Repository) -> Iterator[list[bytes]]:
    """With rerere, git resolves a conflict the way it was resolved before, and can do so again."""
    recorded = glob.glob(os.path.join(glob.escape(repository.common_dir), "rr-cache", "*", "postimage*"))
    # Git touches a resolution when it uses it.
    for path in sorted(recorded, key=os.path.getmtime, reverse=True)[:_MOST_RESOLUTIONS]:
        if os.path.isfile(path) and os.path.getsize(path) <= MOST_BYTES_READ:
            yield _lines_of(path)


class Merge:
    """The other side of whatever is under way."""

    def __init__(self, repository: Repository, *, has_conflicts: bool) -> None:
        self._repository, self._revisions = repository, incoming(repository)
        self._patch = real_text(os.path.join(repository.git_dir, "rebase-apply", "patch"))
        if has_conflicts and not self._revisions and repository.commit("refs/stash"):
            self._revisions = ["refs/stash"]  # A stash that does not apply cleanly is kept.
        self._lines: set[bytes] | None = None

    def brought(self, change: Change) -> bool:
        """Did the staged version of this file come from the merge?"""
        if change.staged in self._blobs():
            return True
        if not self._revisions and self._patch is None:
            return False
        staged = set(self._repository.blob(change.staged).splitlines())
        committed = set(self._repository.blob(change.committed).splitlines())
        return self._added_or_removed_lines().issuperset(staged ^ committed)

    def _blobs(self) -> set[str]:
        listings = (self._repository.text("diff-tree", "-r", "-z", "HEAD", other) for other in self._revisions)
        return {blob for listing in listings for blob in re.findall(r" (\w{40,}) [A-Z]\0", listing or "")}

    def _added_or_removed_lines(self) -> set[bytes]:
        if self._lines is None:
            diff = ("diff-tree", "-r", "-p", "-U0", "--no-ext-diff", "--no-textconv", "HEAD")
            patches = [self._repository.output(*diff, other) or b"" for other in self._revisions]
            patches.append((self._patch or "").encode())
            self._lines = {line[1:] for patch in patches for line in patch.splitlines() if line[:1] in b"+-"}
        return self._lines
