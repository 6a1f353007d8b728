"""During a merge: tells what git put into a file, and can put there again, from what somebody typed."""

from collections.abc import Iterator
from functools import cached_property

from fence.stakes.disk import MOST_BYTES_READ, real_text
from fence.stakes.git import Change, Repository, blob_id
from fence.system import subtrees
from fence.system.portable import open, os
from fence.system.regexes import compiled

_MARKER = compiled(rb"(?:<{7,}|\|{7,}|>{7,})(?: .*)?|={7,}")
_SQUASHED_COMMIT = compiled(r"(?m)^commit ([0-9a-f]{40,})")
_NEW_BLOB = compiled(r" (\w{40,}) [A-Z]\0")
_MOST_RESOLUTIONS = 100
# The file that marks an operation as under way, and the revision that the operation brings in.
_INCOMING = {"MERGE_HEAD": "MERGE_HEAD", "CHERRY_PICK_HEAD": "CHERRY_PICK_HEAD", "REVERT_HEAD": "REVERT_HEAD^"}
_BARE_PATCH = ("diff-tree", "-r", "-p", "-U0", "--no-ext-diff", "--no-textconv")


def incoming(repository: Repository) -> list[str]:
    """What is being merged, picked, reverted or rebased, as revisions."""
    revisions = [revision for mark, revision in _INCOMING.items() if repository.has_mark(mark)]
    # Git can leave this file behind when a rebase is over.
    if repository.has_mark("REBASE_HEAD") and repository.has_mark("rebase-merge", "rebase-apply"):
        revisions.append("REBASE_HEAD")
    # A squash leaves no MERGE_HEAD, but its draft message lists the commits, the newest first.
    squashed = _SQUASHED_COMMIT.search(real_text(os.path.join(repository.git_dir, "SQUASH_MSG")) or "")
    if squashed:
        revisions.append(squashed[1])
    return revisions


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
    folder = repository.common_dir
    recorded = [f"{folder}/{name}" for name in subtrees.matching("rr-cache/*/postimage*", folder)]
    # Git touches a resolution when it uses it.
    for path in sorted(recorded, key=os.path.getmtime, reverse=True)[:_MOST_RESOLUTIONS]:
        if os.path.isfile(path) and os.path.getsize(path) <= MOST_BYTES_READ:
            yield _lines_of(path)


class Merge:
    """The other side of whatever is under way."""

    def __init__(self, repository: Repository, *, has_conflicts: bool) -> None:
        self._repository = repository
        self._revisions = incoming(repository)
        self._patch = real_text(os.path.join(repository.git_dir, "rebase-apply", "patch"))
        if has_conflicts and not self._revisions and repository.commit("refs/stash"):
            self._revisions = ["refs/stash"]  # A stash that does not apply cleanly is kept.

    def brought(self, change: Change) -> bool:
        """Did the staged version of this file come from the merge?"""
        if change.staged in self._blobs():
            return True
        if not self._revisions and self._patch is None:
            return False
        staged = set(self._repository.blob(change.staged).splitlines())
        committed = set(self._repository.blob(change.committed).splitlines())
        return self._added_or_removed_lines.issuperset(staged ^ committed)

    def _blobs(self) -> set[str]:
        """The other side's version of each file in which it differs from the last commit."""
        blobs: set[str] = set()
        for revision in self._revisions:
            listing = self._repository.text("diff-tree", "-r", "-z", "HEAD", revision)
            blobs.update(_NEW_BLOB.findall(listing or ""))
        return blobs

    @cached_property
    def _added_or_removed_lines(self) -> set[bytes]:
        patches = [self._repository.output(*_BARE_PATCH, "HEAD", revision) or b"" for revision in self._revisions]
        if self._patch:
            patches.append(self._patch.encode())
        lines = set()
        for patch in patches:
            for line in patch.splitlines():
                if not line or line.startswith((b"+", b"-")):
                    lines.add(line[1:])
        return lines
