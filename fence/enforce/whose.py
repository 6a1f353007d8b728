"""Works out whose each part of a loss is, from the checkpoints and from the session's memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from fence.enforce.memory import EndedCall, Event, SessionMemory
from fence.errors import FenceError
from fence.facts import Fact, Loss, Owner, Tag, Tip
from fence.stakes import database_files, names
from fence.stakes.git import blob_id
from fence.stakes.machine import Machine
from fence.stakes.owners import Claim, Claims
from fence.stakes.paths import name_of, upwards, within
from fence.stakes.survey import MOST_ENTRIES, files_reached
from fence.system import birth
from fence.system.budget import Unanswered
from fence.system.portable import os
from fence.system.stamps import stamp_of
from fence.text.wording import short_session
from fence.undo.authorship import THE_PERSON, Authorship, Hand
from fence.undo.checkpoints import git_state
from fence.undo.checkpoints.activity import Activity
from fence.undo.checkpoints.journal import Journal
from fence.undo.checkpoints.tree import FILE, LINK, Entry
from fence.undo.store import Store

PERSONS = Claim(Owner.PERSON)
# Work that several have had a hand in belongs to the first of these.
_PRECEDENCE = (Owner.OTHER_AGENT, Owner.PERSON, Owner.HANDED_OVER, Owner.OWN)


class Whose:
    def __init__(self, machine: Machine, memory: SessionMemory, turn: str | None, *, is_hooked: bool) -> None:
        """`turn` is the agent's own id for the turn of the call at hand."""
        self._machine = machine
        self._memory = memory
        self._turn = turn
        self._is_hooked = is_hooked
        self._store = Store(machine.folders.snapshots)
        self._authorships: dict[str, Authorship | None] = {}
        self._claims: dict[Loss, Claims] = {}

    def claims_on(self, fact: Fact) -> Claims:
        loss = fact.stake.loss or Loss()
        if loss not in self._claims:
            self._claims[loss] = {}
            with suppress(OSError, FenceError, Unanswered):
                self._claims[loss] = self._find_claims(loss, takes_history=Tag.GIT_DIR in fact.stake.tags)
        return self._claims[loss]

    def _find_claims(self, loss: Loss, *, takes_history: bool) -> Claims:
        paths = list(loss.only_here)
        # Files that are committed go for good along with their repository.
        if loss.is_partial or takes_history:
            reached = files_reached(self._machine, loss, MOST_ENTRIES)
            if reached is None:
                return {}
            in_work_tree = [path for path in reached if "/.git/" not in path]
            paths += [path for path in in_work_tree if not names.is_generated(name_of(path), ignored=True)]
        committed = self._committed(paths) if not takes_history else {}
        claims: dict[str | Tip, Claim] = {path: self._of_a_path(path, committed.get(path)) for path in paths}
        for version in loss.staged:
            if version.path in claims:
                staging = self._of_a_staged_version(version.repository, version.blob)
                claims[version.path] = _gravest([claims[version.path], staging])
        claims.update((tip, self._of_a_tip(tip)) for tip in loss.tips)
        return claims

    def _committed(self, paths: Sequence[str]) -> dict[str, str]:
        """The blob in HEAD of each file that the checkpoints have seen change."""
        by_root: dict[str, list[str]] = {}
        for path in paths:
            tree = self._machine.work_tree(os.path.dirname(path))
            if tree and any(authorship.has_seen(path) for authorship in self._around(path)):
                by_root.setdefault(tree.root, []).append(path)
        blobs: dict[str, str] = {}
        for root, inside in by_root.items():
            if tree := self._machine.work_tree(root):
                blobs.update((path, file.blob) for path, file in git_state.files_of(tree, "HEAD", inside))
        return blobs

    def _around(self, path: str) -> Iterator[Authorship]:
        """A worktree inside the workspace may have checkpoints of its own too."""
        for folder in upwards(path):
            if folder not in self._authorships:
                journal = Journal.of(self._store, folder)
                self._authorships[folder] = None
                if journal.exists:
                    self._authorships[folder] = Authorship(journal, self._store, running=self._others_in(journal))
            if authorship := self._authorships[folder]:
                yield authorship

    def _others_in(self, journal: Journal) -> list[str]:
        """A command that another session is still running may have made any change since it started."""
        running = [call for call in Activity(journal.folder).calls if not (call.is_asked or call.has_returned)]
        return [call.id for call in running if call.caller.session != self._memory.session]

    def _of_a_path(self, path: str, committed: str | None) -> Claim:
        if name_of(path) == ".git":
            return self._of_a_repository(os.path.dirname(path))
        claims = [self._of_a_file(path, committed)]
        if names.is_database(name_of(path)):
            journals = [path + ending for ending in database_files.JOURNALS]
            claims += [self._of_a_file(journal, None) for journal in journals if os.path.exists(journal)]
        return _gravest(claims)

    def _of_a_file(self, path: str, committed: str | None) -> Claim:
        claims = []
        for authorship in self._around(os.path.dirname(path)):
            if last := authorship.last_change(path):
                hands = list(authorship.of_a_file(path, [committed]))
                if not _is_as_left(path, last.change.after):
                    hands.append(THE_PERSON)
                claims.append(self._of_hands(hands))
        return _best_informed(claims) or self._by_its_times(path)

    def _of_a_repository(self, root: str) -> Claim:
        # The last checkpoint may be older than a commit of the person's.
        reflog = f"{root}/.git/logs/HEAD"
        if os.path.exists(reflog) and self._call_at(os.lstat(reflog).st_mtime) is None:
            return PERSONS
        if self._is_in_the_workspace(root):
            return self._by_checkpoints(root, lambda authorship: authorship.of_a_repository(root))
        return self._by_its_times(f"{root}/.git/HEAD")

    def _of_a_staged_version(self, root: str, blob: str) -> Claim:
        def is_staged(state: git_state.GitState) -> bool:
            return any(line.blob == blob for line in state.staged)

        return self._by_checkpoints(root, lambda authorship: [authorship.hand_that_added(root, is_staged)])

    def _of_a_tip(self, tip: Tip) -> Claim:
        repository = self._machine.repository(tip.repository)
        if repository is None:
            return PERSONS
        return self._by_checkpoints(tip.repository, lambda each: each.of_a_tip(repository, tip.ref, tip.commit))

    def _by_checkpoints(self, root: str, hands_in: Callable[[Authorship], Iterable[Hand]]) -> Claim:
        return _best_informed([self._of_hands(hands_in(authorship)) for authorship in self._around(root)]) or PERSONS

    def _of_hands(self, hands: Iterable[Hand]) -> Claim:
        return _gravest([self._of_a_hand(hand) for hand in hands])

    def _of_a_hand(self, hand: Hand) -> Claim:
        own = [call for call in hand if call.session == self._memory.session]
        others = [call for call in hand if call.session != self._memory.session]
        if own:
            # A hook and a proxy may both see one call.
            others = [call for call in others if call.is_hooked and self._is_hooked]
        if others:
            return Claim(Owner.OTHER_AGENT, f"{others[0].agent} {short_session(others[0].session)}")
        # Where the end of a call is not reported, the checkpoints only guess what it changed.
        ended = [self._ended_by_id[call.id] for call in own if call.id in self._ended_by_id]
        return self._of_a_call(ended[0] if ended else None)

    @cached_property
    def _ended_by_id(self) -> dict[str | None, EndedCall]:
        return {call.start.get("id"): call for call in self._memory.ended_calls}

    def _of_a_call(self, call: EndedCall | None) -> Claim:
        if call is None:
            return PERSONS
        if call.began < self._memory.turn_began or self._opens_a_turn:
            return Claim(Owner.HANDED_OVER)
        return Claim(Owner.OWN)

    @cached_property
    def _opens_a_turn(self) -> bool:
        if self._turn is None or any(self._memory.entries(Event.PROMPT)):
            return False
        return all(start.get("turn") != self._turn for start in self._memory.entries(Event.START))

    def _is_in_the_workspace(self, path: str) -> bool:
        workspace = self._machine.workspace
        return workspace is not None and within(path, workspace)

    def _by_its_times(self, path: str) -> Claim:
        """Outside the workspace, a new file is the session's if it has only ever changed during its calls."""
        if self._is_in_the_workspace(path) or not os.path.lexists(path):
            return PERSONS
        status = os.lstat(path)
        moments = [status.st_mtime, status.st_ctime, birth.time_of(path) or status.st_mtime]
        found = self._found_before_writing.get(path, [])
        moments += filter(None, found)
        if None not in found:
            moments.append(self._start_of_the_folder(os.path.dirname(path)))
        return _gravest([self._of_a_call(self._call_at(moment)) for moment in moments])

    @cached_property
    def _found_before_writing(self) -> dict[str, list[float | None]]:
        """When each file had last changed, or None if it was missing, at each call that wrote to it."""
        found: dict[str, list[float | None]] = {}
        for call in self._memory.ended_calls:
            for path, changed in call.start.get("writes", {}).items():
                found.setdefault(path, []).append(changed)
        return found

    def _start_of_the_folder(self, folder: str) -> float:
        if born := birth.time_of(folder):
            return born
        tree = self._machine.work_tree(folder)
        if tree and tree.is_linked_worktree:
            return os.lstat(f"{tree.root}/.git").st_mtime
        return 0

    def _call_at(self, moment: float) -> EndedCall | None:
        for call in reversed(self._memory.ended_calls):
            if call.began <= moment <= call.ended:
                return call
        return None


def _gravest(claims: Sequence[Claim]) -> Claim:
    return min(claims, key=lambda claim: _PRECEDENCE.index(claim.owner))


def _best_informed(claims: Sequence[Claim]) -> Claim | None:
    """To one workspace's checkpoints, what an agent does in another looks like the person's doing."""
    if not claims:
        return None
    return _gravest([claim for claim in claims if claim != PERSONS] or claims)


def _is_as_left(path: str, entry: Entry | None) -> bool:
    """The person may have saved the file since the last checkpoint."""
    if entry is None or not os.path.lexists(path):
        return entry is None and not os.path.lexists(path)
    if entry.type == LINK:
        return os.path.islink(path) and os.readlink(path) == entry.content
    status = os.lstat(path)
    if entry.type != FILE or status.st_size != entry.size:
        return False
    if stamp_of(status) == entry.stamp:
        return True
    return entry.blob is not None and blob_id(path, len(entry.blob)) == entry.blob
