"""Saves what an action is about to destroy."""

import hashlib
import io
import os
import stat
import time
from collections.abc import Iterable, Sequence

from fence import storage
from fence.action import Action, Kind
from fence.facts import Fact, How, Pick, Tip, Write
from fence.policy.settings import Settings
from fence.redaction import redact
from fence.stakes import names
from fence.stakes.git import Repository, Unanswered
from fence.stakes.machine import Machine
from fence.stakes.paths import name_of, within
from fence.stakes.places import is_scratch
from fence.stakes.survey import is_generated_folder, is_output, is_precious, listing
from fence.undo import stakes
from fence.undo.store import DELETION, EDIT, Item, SavedTip, Snapshot, Staged, Store

MOST_FILES = 100_000
_SECONDS = 15
_MOST_PATHSPECS = 200


class TooLarge(Exception):
    pass


def before(
    action: Action, facts: Sequence[Fact], machine: Machine, settings: Settings, request_id: str, *, again: bool = False
) -> str | None:
    """Returns the snapshot's id, or None if there was nothing to save. `again` replaces this request's earlier one."""
    facts = [*stakes.worth_saving(facts), *stakes.moved_onto_files(facts)]
    store, snapshot_id = (Store(machine.folders.snapshots), hashlib.sha256(request_id.encode()).hexdigest()[:10])
    if store.has(snapshot_id) and not again:
        return snapshot_id
    store.check_version()
    is_edit = all(isinstance(f, Write) and (How.EDIT in f.how or action.kind is Kind.FILE_WRITE) for f in facts)
    target = ", ".join(fact.subject for fact in facts) if action.kind is Kind.TOOL_CALL else action.subject
    command = action.subject if action.kind is Kind.SHELL else f"{action.tool_name or action.kind} {target}"
    worktree = machine.workspace or machine.started_in
    snapshot = Snapshot(
        snapshot_id,
        time.time(),
        EDIT if is_edit else DELETION,
        action.agent,
        redact(command, settings.redact)[:2000],
        worktree,
    )
    limit = min(settings.snapshot_max_mb, settings.snapshot_max_total_mb) * 1e6
    # Looking may have used up its own time, and saving gets a fresh allowance.
    fresh = Machine(machine.started_in, machine.env, seconds=_SECONDS)
    try:
        with storage.locked(store.folder, shared=True):
            Capture(store, snapshot, fresh, limit).take(facts)
            is_empty = not (snapshot.items or snapshot.tips)
            if not is_empty:
                store.save(snapshot)
    finally:
        store.expire(settings.snapshot_max_days, settings.snapshot_max_total_mb * 1e6, keeping=snapshot_id)
    return None if is_empty else snapshot_id


class Capture:
    def __init__(self, store: Store, snapshot: Snapshot, machine: Machine, most_bytes: float) -> None:
        self.store, self.snapshot, self.machine = store, snapshot, machine
        self._most_bytes, self._bytes = most_bytes, 0
        self._seen: set[str] = set()
        self._doomed: list[str] = []
        self._to_copy: list[tuple[str, os.stat_result]] = []

    def take(self, facts: Sequence[Fact]) -> None:
        losses = [(fact, fact.stake.loss) for fact in facts if fact.stake.loss]
        self._doomed = [root for _, loss in losses for root in loss.roots]
        for fact, loss in losses:
            for tip in loss.tips:
                self._tip(tip)
            if isinstance(fact, Write) or stakes.is_discard(fact) or How.MOVE in fact.how:
                self.whole(loss.roots)
            else:
                self._roots(loss.roots, loss.pick)
                self.whole(filter(os.path.isfile, loss.only_here))
            if stakes.is_discard(fact) and loss.roots:
                self._index(loss.roots)
            trees = (self.machine.work_tree(root) for root in loss.roots if How.WORKTREE in fact.how)
            self.whole(tree.git_dir for tree in trees if tree and not tree.owns_history)
        self.copy()

    def whole(self, paths: Iterable[str]) -> None:
        """Lists these paths with everything in them."""
        pending = list(paths)
        while pending:
            if self._note(path := pending.pop()):
                pending += (os.path.join(path, name) for name in listing(path))

    def copy(self) -> None:
        """Nothing is copied until it is known that all of it fits."""
        for path, status in self._to_copy:
            self._check_time()
            with open(path, "rb") as file:
                self.snapshot.items.append(
                    Item(path, "file", stat.S_IMODE(status.st_mode), status.st_size, self.store.put(file))
                )

    def _check_time(self) -> None:
        if time.monotonic() > self.machine.deadline:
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
            if blob and blob_id(path, len(blob[0])) == blob[0]:
                self.snapshot.items.append(Item(path, "file", mode, status.st_size, None, *blob))
            else:
                self._spend(status.st_size)
                self._to_copy.append((path, status))
        return is_folder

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
            entries = listing(path) if is_folder and path not in regenerable else {}
            is_generated = is_generated_folder(path, entries) if is_folder else names.is_generated(name_of(path))
            is_git_data = "/.git/" in path
            if path in regenerable or (
                is_generated and not is_git_data and path not in committed and path not in holds_committed
            ):
                continue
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
        specs = [
            tree.pathspec(path) for path in (inside if len(inside) <= _MOST_PATHSPECS else [os.path.commonpath(inside)])
        ]
        untracked = [change for change in tree.changes(specs, untracked=True) if not change.is_tracked]
        regenerable = {change.path for change in untracked if is_output(change, change.path, tree.root)}
        regenerable |= {root for root in inside if any(within(root, path) for path in regenerable)}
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
        lasting = [c for ref, c in tree.refs.items() if ref.startswith(("refs/remotes/", "refs/tags/"))]
        lasting += filter(None, [tree.commit("HEAD")])
        if tree.count_commits([tip.commit], lasting):
            revisions = "".join([f"{tip.commit}\n", *(f"^{commit}\n" for commit in lasting)])
            packed = tree.output("pack-objects", "--revs", "--stdout", "--quiet", stdin=revisions.encode())
            if packed is None:
                raise Unanswered("git could not pack the commits")
            self._spend(len(packed))
            pack = self.store.put(io.BytesIO(packed))
        self.snapshot.tips.append(SavedTip(*tip, pack))

    def _index(self, paths: Sequence[str]) -> None:
        """What is staged may differ from both the last commit and the file."""
        tree, wanted = self.machine.repository(os.path.dirname(paths[0])), set(paths)
        answer = (
            tree.text("diff-index", "--cached", "-z", "--no-renames", "--ignore-submodules=all", "HEAD")
            if tree
            else None
        )
        fields = (answer or "").split("\0")
        for about, path in zip(fields[::2], fields[1::2], strict=False):
            _, mode, _, blob, change = about.split()
            if tree and change in "AM" and os.path.join(tree.root, path) in wanted:
                content = tree.output("cat-file", "blob", blob) or b""
                self._spend(len(content))
                self.snapshot.staged.append(Staged(tree.root, path, mode, self.store.put(io.BytesIO(content))))


def _folders_above(path: str, top: str) -> Iterable[str]:
    while len(path := os.path.dirname(path)) > len(top):
        yield path


def blob_id(path: str, length: int) -> str:
    """The id that git would give these very bytes. A filter or a line-ending rule makes it differ."""
    with open(path, "rb") as file:
        digest = hashlib.new("sha1" if length == 40 else "sha256", b"blob %d\0" % os.fstat(file.fileno()).st_size)
        return hashlib.file_digest(file, lambda: digest).hexdigest()
