"""Saves what an action is about to destroy."""

import hashlib
import io
import os
import stat
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from fence.action import Action, Kind
from fence.facts import Delete, DiscardWork, Fact, How, Loss, Pick, StagedVersion, Tip, Write
from fence.policy.settings import Settings
from fence.stakes import database_files, names
from fence.stakes.disk import listing
from fence.stakes.generated import is_output, own_entries
from fence.stakes.git import Repository, blob_id
from fence.stakes.machine import Machine
from fence.stakes.paths import name_of, upwards, within
from fence.stakes.places import is_scratch
from fence.stakes.survey import is_precious
from fence.system import locks, storage
from fence.system.budget import Budget, OutOfTime, Unanswered, has_passed, seconds_until
from fence.text.redaction import redact
from fence.undo import losses
from fence.undo.store import DELETION, EDIT, REFUSED, Item, SavedTip, Snapshot, Staged, Store

MOST_FILES = 100_000


class TooLarge(Exception):
    pass


def _id_of(request_id: str) -> str:
    return hashlib.sha256(request_id.encode()).hexdigest()[:10]


def before(
    action: Action,
    facts: Sequence[Fact],
    machine: Machine,
    settings: Settings,
    request_id: str,
    verdict: str,
    *,
    again: bool = False,
) -> Snapshot | None:
    """None if there was nothing to save. `again` replaces this request's earlier snapshot."""
    becomes = {path: blob for fact in facts if fact.stake.loss for path, blob in fact.stake.loss.becomes}
    facts = [*losses.worth_saving(facts), *losses.moved_onto_files(facts)]
    store = Store(machine.folders.snapshots)
    if not again and (earlier := store.load(_id_of(request_id))):
        return earlier
    store.check_version()
    is_edit = all(isinstance(f, Write) and (How.EDIT in f.how or action.kind is Kind.FILE_WRITE) for f in facts)
    target = ", ".join(fact.subject for fact in facts) if action.kind is Kind.TOOL_CALL else action.subject
    command = action.subject if action.kind is Kind.SHELL else f"{action.tool_name or action.kind} {target}"
    snapshot = Snapshot(
        _id_of(request_id),
        time.time(),
        EDIT if is_edit else DELETION,
        action.agent,
        redact(command, settings.redact)[:2000],
        machine.workspace or machine.started_in,
        verdict=verdict,
    )
    limit = min(settings.snapshot_max_mb, settings.snapshot_max_total_mb) * 1e6
    deadline = machine.budget.saving_ends
    try:
        with machine.budget.until(deadline), locks.locked(store.folder, shared=True, seconds=seconds_until(deadline)):
            # Looking may have used up its own share, and saving has another.
            Capture(store, snapshot, machine.again(Budget(seconds_until(deadline))), limit).take(facts, becomes)
            if not (snapshot.items or snapshot.tips or snapshot.staged):
                return None
            store.save(snapshot)
            return snapshot
    except (OutOfTime, Unanswered) as error:
        if has_passed(deadline):
            raise TooLarge("saving it would take too long") from error
        raise
    finally:
        with suppress(OutOfTime), machine.budget.until(max(deadline, time.monotonic())):
            most_bytes, wait = settings.snapshot_max_total_mb * 1e6, min(seconds_until(deadline) / 2, 1)
            store.expire(settings.snapshot_max_days, most_bytes, snapshot.id, wait)


def note_refusal(machine: Machine, request_id: str) -> None:
    """The snapshot stays, in case the person runs the command themselves."""
    store = Store(machine.folders.snapshots)
    if snapshot := store.load(_id_of(request_id)):
        store.save(replace(snapshot, verdict=REFUSED))


class Capture:
    def __init__(self, store: Store, snapshot: Snapshot, machine: Machine, most_bytes: float) -> None:
        self.store, self.snapshot, self.machine = store, snapshot, machine
        self._most_bytes, self._bytes = most_bytes, 0
        self._seen: set[str] = set()
        self._doomed: set[str] = set()
        self._to_copy: dict[str, os.stat_result] = {}
        self._databases: set[str] = set()
        self._unlinked: set[str] = set()
        self._reached: list[str] = []
        """What the fact at hand destroys."""

    def take(self, facts: Sequence[Fact], becomes: Mapping[str, str]) -> None:
        """`becomes` has git's id for the content that the call leaves at a path, where that is known."""
        at_stake = [(fact, fact.stake.loss) for fact in facts if fact.stake.loss]
        self._doomed = {root for _, loss in at_stake for root in loss.roots}
        for fact, loss in at_stake:
            self._reached = []
            self._take_one(fact, loss)
            if isinstance(fact, Delete | DiscardWork):
                goes_whole = How.RECURSIVE in fact.how and loss.pick is None
                self._unlinked.update(path for path in self._reached if goes_whole or not os.path.isdir(path))
        self.copy()
        self.snapshot.items = [
            replace(item, unlinks=item.path in self._unlinked or None, becomes=becomes.get(item.path))
            for item in self.snapshot.items
        ]

    def _take_one(self, fact: Fact, loss: Loss) -> None:
        for tip in loss.tips:
            self._tip(tip)
        self.index(loss.staged)
        if isinstance(fact, Write) or losses.is_discard(fact) or How.MOVE in fact.how:
            self.whole(loss.roots)
        elif loss.roots:
            self._roots(loss.roots, loss.pick)
            self.whole(path for path in loss.only_here if os.path.islink(path) or os.path.isfile(path))
        if How.WORKTREE in fact.how:
            trees = (self.machine.work_tree(root) for root in loss.roots)
            self.whole(tree.git_dir for tree in trees if tree and tree.git_dir != tree.common_dir)

    def whole(self, paths: Iterable[str]) -> None:
        """Lists these paths with everything in them."""
        pending = list(paths)
        while pending:
            if self._note(path := pending.pop()):
                pending += (os.path.join(path, name) for name in listing(path))

    def copy(self) -> None:
        """Nothing is copied until it is known that all of it fits."""
        for main in self._databases:
            self.snapshot.items += self._copy_database(main)
        self.snapshot.items += [self._copy_file(path, status) for path, status in self._to_copy.items()]

    def _copy_file(self, path: str, status: os.stat_result, source: str | None = None) -> Item:
        self._check_time()
        with open(source or path, "rb") as file:
            digest = self.store.put(file)
            return Item(path, "file", stat.S_IMODE(status.st_mode), file.tell(), digest)

    def _copy_database(self, main: str) -> list[Item]:
        """Files that did not change while they were copied are what a crash would leave, and so are sound."""
        from fence.undo.contents import sha256_of

        status, journals = os.lstat(main), database_files.journals_of(main)
        with suppress(FileNotFoundError):
            items = [self._copy_file(path, os.lstat(path)) for path in (main, *journals)]
            is_steady = all(sha256_of(item.path) == item.content for item in items)
            if is_steady and journals == database_files.journals_of(main):
                return items
        if not database_files.is_sqlite(main):
            raise TooLarge(f"a program keeps writing to {self.machine.shorten(main)}")
        from fence.undo import databases

        scratch = storage.private_folder(self.store.scratch)
        with databases.steady_copy(main, scratch, self.machine.deadline) as copy:
            return [self._copy_file(main, status, copy)]

    def _check_time(self) -> None:
        if has_passed(self.machine.deadline):
            raise TooLarge("saving it would take too long")

    def _spend(self, size: int) -> None:
        self._bytes += size
        if self._bytes > self._most_bytes:
            raise TooLarge(f"it is more than the {self._most_bytes / 1e6:g} MB that one snapshot may hold")

    def _note(self, path: str, blob: tuple[str, str] | None = None) -> bool:
        """Lists one path, and tells whether it is a folder."""
        if not os.path.lexists(path):
            return False
        status = os.lstat(path)
        mode, is_folder = stat.S_IMODE(status.st_mode), stat.S_ISDIR(status.st_mode)
        self._reached.append(path)
        if path in self._seen:
            return is_folder
        self._seen.add(path)
        self._check_time()
        if len(self._seen) > MOST_FILES:
            raise TooLarge(f"it is more than the {MOST_FILES:,} files that one snapshot may hold")
        if is_folder:
            self.snapshot.items.append(Item(path, "folder", mode))
        elif stat.S_ISLNK(status.st_mode):
            self.snapshot.items.append(Item(path, "link", mode, content=os.readlink(path)))
        elif stat.S_ISREG(status.st_mode):
            self._note_file(path, status, blob)
        return is_folder

    def _note_file(self, path: str, status: os.stat_result, blob: tuple[str, str] | None) -> None:
        main = database_files.database_of(path)
        is_all_in_one_file = main is None or not database_files.journals_of(main)
        if blob and is_all_in_one_file and blob_id(path, len(blob[0])) == blob[0]:
            self.snapshot.items.append(Item(path, "file", stat.S_IMODE(status.st_mode), status.st_size, None, *blob))
        elif main is None:
            self._spend(status.st_size)
            self._to_copy[path] = status
        elif main not in self._databases:
            self._databases.add(main)
            with suppress(FileNotFoundError):
                self._spend(sum(map(os.path.getsize, (main, *database_files.journals_of(main)))))

    def _roots(self, roots: Sequence[str], pick: Pick | None) -> None:
        by_tree: dict[Repository | None, list[str]] = {}
        for root in roots:
            tree = self.machine.work_tree(root)
            is_scratch_space = is_scratch(self.machine, root) and not within(root, self.machine.workspace or "//")
            if tree or not is_scratch_space:
                by_tree.setdefault(tree, []).append(root)
            elif own := self.machine.work_tree(self.machine.started_in):
                self._roots([worktree for worktree in own.linked_worktrees if within(worktree, root)], pick)
        for tree, paths in by_tree.items():
            self._in_tree(tree, paths, pick)

    def _in_tree(self, tree: Repository | None, roots: list[str], pick: Pick | None) -> None:
        committed, regenerable = self._ask_git(tree, roots) if tree else ({}, set())
        holds_committed = (
            {folder for path in committed for folder in _folders_above(path, tree.root)} if tree else set()
        )
        pending = [(root, os.path.isdir(root) and not os.path.islink(root)) for root in roots]
        while pending:
            path, is_folder = pending.pop()
            self._check_time()
            if path in regenerable:
                continue
            entries = listing(path) if is_folder else {}
            if "/.git/" not in path and path not in committed and path not in holds_committed:
                own = own_entries(path, entries) if is_folder else entries
                if own is None or (not is_folder and names.is_generated(name_of(path))):
                    continue
                entries = own
            if ".git" in entries and (nested := self.machine.work_tree(path)) and nested is not tree:
                self._in_tree(nested, [path], pick)
                continue
            if pick is None or pick(path, is_folder):
                self._note(path, (committed[path], tree.common_dir) if tree and committed.get(path) else None)
            pending += ((os.path.join(path, name), folder) for name, folder in entries.items())

    def _ask_git(self, tree: Repository, roots: list[str]) -> tuple[dict[str, str], set[str]]:
        """The blob of each committed file, and the paths that a build can make again."""
        inside = [root for root in roots if not within(root, os.path.join(tree.root, ".git"))]
        if not inside:
            return {}, set()
        specs = tree.scope_of(inside)
        untracked = [change for change in tree.changes(specs, untracked=True) if not change.is_tracked]
        regenerable = {change.path for change in untracked if is_output(change, change.path, tree.root)}
        regenerable |= {root for root in inside if not regenerable.isdisjoint(upwards(root))}
        regenerable = {path for path in regenerable if not is_precious(path, self.machine.home)}
        loses_history = any(
            within(tree.common_dir, root) or within(root, f"{tree.common_dir}/objects") for root in self._doomed
        )
        records = (
            record.partition("\t")
            for record in (tree.text("ls-tree", "-r", "-z", "HEAD", "--", *specs) or "").split("\0")
        )
        blobs = {
            os.path.join(tree.root, path): "" if loses_history else about.split()[2]
            for about, _, path in records
            if path
        }
        return blobs, regenerable

    def _tip(self, tip: Tip) -> None:
        tree, pack = self.machine.repository(tip.repository), None
        if tree is None or any((saved.ref, saved.commit) == (tip.ref, tip.commit) for saved in self.snapshot.tips):
            return
        # Git collects a commit that nothing holds, so the objects are kept here too.
        lasting = [
            c for ref, c in tree.refs.items() if ref.startswith(("refs/remotes/", "refs/tags/")) and c != tip.commit
        ]
        lasting += filter(None, [tree.commit("HEAD")])
        if tree.count_commits([tip.commit], lasting):
            revisions = "".join([f"{tip.commit}\n", *(f"^{commit}\n" for commit in lasting)])
            packed = tree.output("pack-objects", "--revs", "--stdout", "--quiet", stdin=revisions.encode())
            if packed is None:
                raise Unanswered("git could not pack the commits")
            self._spend(len(packed))
            pack = self.store.put(io.BytesIO(packed))
        self.snapshot.tips.append(SavedTip(*tip, pack))

    def index(self, versions: Iterable[StagedVersion]) -> None:
        """Git collects a blob that is no longer staged, so its content is kept here."""
        for version in versions:
            tree = self.machine.repository(version.repository)
            content = tree.output("cat-file", "blob", version.blob) if tree else None
            if content is None:
                raise Unanswered("git could not show what is staged")
            self._spend(len(content))
            inner = os.path.relpath(version.path, version.repository)
            entry = Staged(version.repository, inner, version.mode, self.store.put(io.BytesIO(content)))
            if entry not in self.snapshot.staged:
                self.snapshot.staged.append(entry)


def _folders_above(path: str, top: str) -> Iterable[str]:
    while len(path := os.path.dirname(path)) > len(top):
        yield path
