"""Puts a loss into figures and names."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from fence.facts import Delete, DiscardWork, Fact, How, Loss, Tag, Write
from fence.stakes import windows
from fence.stakes.disk import Shape, listing, real_shape
from fence.stakes.machine import Machine
from fence.stakes.paths import within
from fence.system.budget import Look, Unanswered
from fence.system.portable import os

_MOST_COUNTED = 10_000
_MOST_NAMED = 3
_KERNEL_FOLDERS = ("/proc", "/sys", "/dev")
_VERBS = {How.CREATE: "Creates", How.APPEND: "Appends to", How.EDIT: "Edits"}


class _Measure(NamedTuple):
    files: int
    total_bytes: int
    is_partial: bool
    """Counting stopped early, so there may be more."""


def preview(machine: Machine, fact: Fact) -> str:
    loss = fact.stake.loss
    if fact.summary:
        return fact.summary
    if isinstance(fact, Delete) and any(map(windows.is_out_of_sight, fact.paths)):
        return f"Deletes {fact.subject}. That drive cannot be looked at from here."
    if Tag.UNSURE in fact.stake.tags and not (loss and loss.only_here):
        return f"What {fact.subject} holds could not be established in time."
    if isinstance(fact, Write):
        return _of_write(machine, fact)
    if not isinstance(fact, Delete | DiscardWork):
        return ""
    if loss is None:
        return f"Deletes {fact.subject}."
    if isinstance(fact, DiscardWork) and fact.how.isdisjoint({How.CLEAN, How.WORKTREE}):
        return _of_discarded_changes(machine, loss)
    return _of_delete(machine, fact.subject, loss)


def count(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"


def some(names: Sequence[str], total: int | None = None) -> str:
    """The first few names. `total` says how many there are, if `names` is only the start of them."""
    if total is None:
        total = len(names)
    listed = ", ".join(names[:_MOST_NAMED])
    if total > _MOST_NAMED:
        return f"{listed}, …"
    return listed


def size(amount: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if amount < 1000 or unit == "GB":
            break
        amount /= 1000
    if amount < 10 and unit != "bytes":
        return f"{amount:.1f} {unit}"
    return f"{amount:.0f} {unit}"


def _of_write(machine: Machine, fact: Write) -> str:
    for how, verb in _VERBS.items():
        if how in fact.how:
            return f"{verb} {fact.subject}."
    if Tag.UNCOMMITTED in fact.stake.tags:
        return f"Discards uncommitted changes in {fact.subject}{_line_counts(machine, fact.paths[0])}."
    if Tag.ONLY_HERE in fact.stake.tags:
        return f"Overwrites {fact.subject}, whose content exists nowhere else."
    return f"Overwrites {fact.subject}."


def _of_discarded_changes(machine: Machine, loss: Loss) -> str:
    named = loss.only_here[:_MOST_NAMED]
    files = [machine.shorten(path) + _line_counts(machine, path, along_with=named) for path in named]
    total = len(loss.only_here)
    return f"Discards uncommitted changes in {_at_least(loss.is_partial)}{count(total, 'file')}: {some(files, total)}."


def _at_least(is_partial: bool) -> str:
    return "at least " if is_partial else ""


def _of_delete(machine: Machine, subject: str, loss: Loss) -> str:
    measure = _measure(machine, loss)
    if not measure.files:
        return f"Deletes {subject}."
    figures = f"{_at_least(measure.is_partial)}{count(measure.files, 'file')} ({size(measure.total_bytes)})"
    if not loss.only_here:
        return f"Deletes {subject}: {figures}."
    if measure.files == 1 and not measure.is_partial:
        path = loss.only_here[0]
        if path in loss.edited:
            return f"Deletes {machine.shorten(path)}, with its uncommitted changes{_line_counts(machine, path)}."
        return f"Deletes {machine.shorten(path)} ({size(measure.total_bytes)}), which exists nowhere else."

    clauses = [f"Deletes {figures}"]
    edited = [path for path in loss.only_here if path in loss.edited]
    if edited:
        clauses.append(_clause(machine, loss, edited, "has uncommitted changes", "have uncommitted changes"))
    others = [path for path in loss.only_here if path not in loss.edited]
    if others:
        clauses.append(_clause(machine, loss, others, "exists nowhere else", "exist nowhere else"))
    return "; ".join(clauses) + "."


def _clause(machine: Machine, loss: Loss, paths: list[str], singular: str, plural: str) -> str:
    """For example, "2 exist nowhere else: a.txt, b.txt"."""
    names = some([machine.shorten(path) for path in paths[:_MOST_NAMED]], len(paths))
    predicate = singular if len(paths) == 1 else plural
    return f"{_at_least(loss.is_partial)}{len(paths):,} {predicate}: {names}"


def _measure(machine: Machine, loss: Loss) -> _Measure:
    files = 0
    total_bytes = 0
    look = Look(machine.budget)
    pending = [(root, real_shape(root) is Shape.FOLDER) for root in loss.roots]
    with suppress(Unanswered):
        for _ in range(_MOST_COUNTED + len(loss.roots)):
            if not pending:
                return _Measure(files, total_bytes, is_partial=False)
            look.count()
            path, is_folder = pending.pop()
            if is_folder:
                if path not in _KERNEL_FOLDERS:
                    entries = listing(path, look)
                    pending.extend((os.path.join(path, name), entries[name]) for name in entries)
                continue
            is_picked = loss.pick is None or loss.pick(path, False)
            if is_picked and os.path.lexists(path):
                total_bytes += os.lstat(path).st_size
                files += 1
    return _Measure(max(files, len(loss.only_here)), total_bytes, is_partial=True)


def _line_counts(machine: Machine, path: str, along_with: Sequence[str] = ()) -> str:
    """For example " (+41 -3)", to follow a file's name. Empty if git does not say. One run serves `along_with` too."""
    repository = machine.repository(os.path.dirname(path))
    if repository is None:
        return ""
    paths = [other for other in along_with or [path] if machine.repository(os.path.dirname(other)) is repository]
    # Plumbing, which unlike `git diff` never refreshes the index.
    diff = ("diff-index", "--numstat", "-z", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all", "HEAD")
    try:
        records = repository.records(*diff, "--", *repository.scope_of(paths), reads_files=True)
    except Unanswered:
        return ""
    # Git prints the added lines, the removed lines and the name. A binary file has dashes for figures.
    rows = (record.split("\t", maxsplit=2) for record in records)
    figures = next((row[:2] for row in rows if within(f"{repository.root}/{row[2]}", path)), [])
    parts = []
    for sign, figure in zip(("+", "-"), figures, strict=False):
        if figure not in ("0", "-"):
            parts.append(sign + figure)
    if not parts:
        return ""
    return f" ({' '.join(parts)})"
