"""Who has had a hand in a piece of unsaved work, by the steps between a workspace's checkpoints."""

import bisect
import math
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from fence.stakes.git import Repository, is_checkout_of
from fence.system.portable import os
from fence.undo.checkpoints import git_state, index
from fence.undo.checkpoints.git_state import GitState
from fence.undo.checkpoints.index import Conclusion
from fence.undo.checkpoints.journal import Journal
from fence.undo.checkpoints.steps import Caller, Step
from fence.undo.checkpoints.tree import FILE, Change, Entry, GitRecord, has_same_content
from fence.undo.store import STASH, Store

Hand = Sequence[Caller]
"""The calls that may have made one change. With none, the person made it, or nobody knows."""
THE_PERSON: Hand = ()


class Link(NamedTuple):
    step: Step
    change: Change


class Authorship:
    def __init__(self, journal: Journal, store: Store, up_to: float = math.inf, running: Iterable[str] = ()) -> None:
        """It goes by the steps up to that number. The calls that are `running` count as authors too."""
        self._index = index.of(journal)
        self._endings = self._index.endings.with_running(running)
        self._store = store
        self._up_to = min(up_to, self._index.last_number)
        self._steps: dict[int, Step] = {}
        self._links: dict[int, dict[str, Link]] = {}
        self._gone: dict[int, dict[str, list[Link]]] = {}
        self._states: dict[str | None, GitState | None] = {}

    def _step(self, number: int) -> Step:
        if number not in self._steps:
            self._steps[number] = self._index.step(number)
        return self._steps[number]

    def _link(self, number: int, path: str) -> Link:
        if number not in self._links:
            step = self._step(number)
            self._links[number] = {change.path: Link(step, change) for change in step.changes}
        return self._links[number][path]

    def _links_that_took(self, number: int, blob: str) -> list[Link]:
        if number not in self._gone:
            step = self._step(number)
            self._gone[number] = {}
            for change in step.changes:
                if change.before and change.before.blob and change.before.stored_bytes:
                    self._gone[number].setdefault(change.before.blob, []).append(Link(step, change))
        return self._gone[number][blob]

    @property
    def paths(self) -> list[str]:
        """All that have changed."""
        return [path for path in list(self._index.by_path) if self.has_seen(path)]

    def has_seen(self, path: str) -> bool:
        numbers = self._index.by_path.get(path)
        return numbers is not None and numbers[0] <= self._up_to

    def last_change(self, path: str, before: float = math.inf) -> Link | None:
        numbers = self._index.by_path.get(path, [])
        earlier = bisect.bisect_left(numbers, min(before, self._up_to + 1))
        return self._link(numbers[earlier - 1], path) if earlier else None

    def hand_in(self, step: Step, path: str) -> Hand:
        return self._endings.authors(step, path)

    def of_a_file(self, path: str, committed: Container[str | None] = (), before: float = math.inf) -> Iterator[Hand]:
        """Each change since the file was made, or was last as `committed`. The newest comes first."""
        for link in self._trail_of(path, committed, before):
            yield self.hand_in(link.step, link.change.path) if link else THE_PERSON

    def is_all_by(self, session: str, path: str, committed: Sequence[str | None]) -> bool:
        """Has the session had a hand in each change of `of_a_file`? Only those since the last answer are followed.

        The caller holds the workspace's lock, and has named no calls as running.
        """
        question = (session, path, *committed)
        known = self._index.conclusions.get(question)
        answer = True
        bystanders: set[str] = set()
        for link in self._trail_of(path, committed, math.inf):
            if link is None:
                answer = False
                break
            step, change = link
            if known and (known.number, path) == (step.number, change.path):
                known.bystanders.update(bystanders)
                answer, bystanders = known.answer, known.bystanders
                break
            bystanders.update(
                call.id for call in step.calls if not self._endings.may_have_changed(call, step, change.path)
            )
            if not any(call.session == session for call in self.hand_in(step, change.path)):
                answer = False
                break
        if newest := self.last_change(path):
            self._index.conclude(question, Conclusion(newest.step.number, answer, bystanders))
        return answer

    def _trail_of(self, path: str, committed: Container[str | None], before: float) -> Iterator[Link | None]:
        """It ends with None if it leads to content that the steps do not explain."""
        left: Entry | None = None
        while link := self.last_change(path, before):
            step, change = link
            if left and not (change.after and has_same_content(change.after, left)):
                break  # It changed while no checkpoints were taken.
            yield link
            if origin := self._origin_of(link):
                path, before, left = origin.change.path, origin.step.number, origin.change.before
            elif path in step.brought_in or self._takes_from_a_stash(step):
                break
            elif change.before is None or _is_committed(change.before, committed):
                return
            else:
                before, left = step.number, change.before
        yield None

    def _origin_of(self, link: Link) -> Link | None:
        """Where the new content last went away, if it was moved here, or was stashed and has come back."""
        step, change = link
        if change.after is None or change.after.blob is None:
            return None
        numbers = self._index.by_blob_before.get(change.after.blob, [])
        up_to_here = bisect.bisect(numbers, step.number)
        for number in reversed(numbers[max(up_to_here - 2, 0) : up_to_here]):
            for earlier in reversed(self._links_that_took(number, change.after.blob)):
                if earlier.change is not change:
                    return earlier
        return None

    def _takes_from_a_stash(self, step: Step) -> bool:
        for before, after in step.repositories.values():
            old = self._state(before)
            new = self._state(after)
            if old and new and not set(old.stashes) <= set(new.stashes):
                return True
        return False

    def of_a_repository(self, root: str) -> Iterator[Hand]:
        """Each change to its branches, stashes and index since it was made."""
        for step, old, _ in self._states_of(root):
            yield self.hand_in(step, f"{root}/.git")
            if old is None:
                return
        yield THE_PERSON

    def hand_that_added(self, root: str, is_there: Callable[[GitState], bool]) -> Hand:
        for step, old, new in self._states_of(root):
            if new and not is_there(new):
                break
            if old is None or not is_there(old):
                return self.hand_in(step, f"{root}/.git")
        return THE_PERSON

    def of_a_tip(self, repository: Repository, ref: str, commit: str) -> Iterator[Hand]:
        """Of a branch or a stash, its commits, and the files in them. An agent can commit the person's work."""
        root = repository.root
        if ref != STASH:
            yield self.hand_that_added(root, lambda state: ref in state.branches)
        # The last checkpoint may be older than a commit of the person's.
        yield self.hand_that_added(root, lambda state: commit in state.tips)
        revisions = _held_only_by(ref, commit)
        commits = (repository.text("rev-list", "--topo-order", *revisions, "--") or "").split()
        steps = self._steps_that_made(root, set(commits))
        if not steps:
            yield THE_PERSON
            return
        for step in steps:
            yield self.hand_in(step, f"{root}/.git")

        names = repository.text("log", "-z", "-m", "--format=", "--name-only", "--no-renames", *revisions, "--") or ""
        paths = sorted({os.path.join(root, name) for name in names.split("\0") if name})
        start = commit if ref == STASH else commits[-1]
        # These two hold no work of the tip's.
        others = [f"{start}^"] if ref == f"refs/heads/{repository.branch}" else [f"{start}^", "HEAD"]
        elsewhere = [dict(git_state.files_of(repository, other, paths)) for other in others]
        at_the_tip = {path: file.blob for path, file in git_state.files_of(repository, commit, paths)}
        for path in paths:
            committed = [files[path].blob for files in elsewhere if path in files]
            if at_the_tip.get(path) not in committed:
                is_checked_out = path in at_the_tip and is_checkout_of(path, at_the_tip[path])
                yield from self._of_a_file_put_away(path, committed, steps[0], is_checked_out=is_checked_out)

    def _steps_that_made(self, root: str, commits: set[str]) -> list[Step]:
        """The oldest first. None at all if one of the commits is older than the checkpoints."""
        steps = []
        unseen = set(commits)
        for step, old, new in reversed(list(self._states_of(root))):
            if old and old.tips & unseen:
                return []
            if new and new.tips & unseen:
                steps.append(step)
                unseen -= new.tips
        return steps

    def _of_a_file_put_away(
        self, path: str, committed: list[str], since: Step, *, is_checked_out: bool
    ) -> Iterator[Hand]:
        for number in self._index.by_path.get(path, ()):
            if since.number <= number <= self._up_to:
                before = self._link(number, path).change.before
                if before and not _is_committed(before, committed):
                    yield from self.of_a_file(path, committed, before=number)
                return
        if is_checked_out:
            yield from self.of_a_file(path, committed)

    def _states_of(self, root: str) -> Iterator[tuple[Step, GitState | None, GitState | None]]:
        """Before and after each change to a repository, the newest first."""
        for number in self._index.by_repository.get(root, [])[::-1]:
            if number <= self._up_to:
                step = self._step(number)
                old, new = (self._state(record) for record in step.repositories[root])
                yield step, old, new

    def _state(self, record: GitRecord | None) -> GitState | None:
        digest = record.state if record else None
        if digest not in self._states:
            self._states[digest] = git_state.load(self._store, digest)
        return self._states[digest]


def _held_only_by(ref: str, commit: str) -> list[str]:
    """For `git rev-list`."""
    if ref == STASH:
        return [commit, f"^{commit}^"]
    return [commit, "--not", f"--exclude={ref.removeprefix('refs/heads/')}", "--branches", "--remotes"]


def _is_committed(entry: Entry, committed: Container[str | None]) -> bool:
    is_held_by_git = entry.type == FILE and entry.is_held and entry.content is None
    return is_held_by_git or (entry.blob is not None and entry.blob in committed)
