"""Puts a loss into figures and names."""

import os
from collections.abc import Sequence
from contextlib import suppress

from fence.facts import Delete, DiscardWork, Fact, How, Loss, Tag, Write
from fence.stakes.disk import Shape, listing, real_shape
from fence.stakes.machine import Machine
from fence.system.budget import Look, Unanswered

_MOST_COUNTED = 10_000
_MOST_NAMED = 3
_VERBS = {How.CREATE: "Creates", How.APPEND: "Appends to", How.EDIT: "Edits"}


def preview(machine: Machine, fact: Fact) -> str:
    loss = fact.stake.loss
    if fact.summary:
        return fact.summary
    if Tag.UNSURE in fact.stake.tags and not (loss and loss.only_here):
        return f"What {fact.subject} holds could not be established in time."
    if isinstance(fact, Write):
        return _of_write(machine, fact)
    if isinstance(fact, DiscardWork) and loss and fact.how.isdisjoint({How.CLEAN, How.WORKTREE}):
        files = [machine.shorten(path) + _line_counts(machine, path) for path in loss.only_here[:_MOST_NAMED]]
        total = len(loss.only_here)
        return (
            f"Discards uncommitted changes in {_at_least(loss.is_partial)}{count(total, 'file')}: {some(files, total)}."
        )
    if isinstance(fact, Delete | DiscardWork):
        return _of_delete(machine, fact.subject, loss) if loss else f"Deletes {fact.subject}."
    return ""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Sequence[str], total: int | None = None) -> str:
    more = (len(names) if total is None else total) > _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (", …" if more else "")


def size(amount: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if amount < 1000 or unit == "GB":
            break
        amount /= 1000
    return f"{amount:.1f} {unit}" if amount < 10 and unit != "bytes" else f"{amount:.0f} {unit}"


def _of_write(machine: Machine, fact: Write) -> str:
    verb = next((verb for how, verb in _VERBS.items() if how in fact.how), "Overwrites")
    if verb == "Overwrites" and Tag.UNCOMMITTED in fact.stake.tags:
        return f"Discards uncommitted changes in {fact.subject}{_line_counts(machine, fact.paths[0])}."
    only_here = verb == "Overwrites" and Tag.ONLY_HERE in fact.stake.tags
    return f"{verb} {fact.subject}{', whose content exists nowhere else' if only_here else ''}."


def _at_least(is_partial: bool) -> str:
    return "at least " if is_partial else ""


def _of_delete(machine: Machine, subject: str, loss: Loss) -> str:
    files, amount, complete = _measure(machine, loss)
    if not files:
        return f"Deletes {subject}."
    if files == 1 and complete and loss.only_here:
        path = loss.only_here[0]
        if path in loss.edited:
            return f"Deletes {machine.shorten(path)}, with its uncommitted changes{_line_counts(machine, path)}."
        return f"Deletes {machine.shorten(path)} ({size(amount)}), which exists nowhere else."
    figures = f"{_at_least(not complete)}{count(files, 'file')} ({size(amount)})"
    if not loss.only_here:
        return f"Deletes {subject}: {figures}."
    clauses = [f"Deletes {figures}"]
    edited = [path for path in loss.only_here if path in loss.edited]
    others = [path for path in loss.only_here if path not in loss.edited]
    for paths, of_one, of_many in (
        (edited, "has uncommitted changes", "have uncommitted changes"),
        (others, "exists nowhere else", "exist nowhere else"),
    ):
        if paths:
            names = some([machine.shorten(path) for path in paths[:_MOST_NAMED]], len(paths))
            verb = of_one if len(paths) == 1 else of_many
            clauses.append(f"{_at_least(loss.is_partial)}{len(paths):,} {verb}: {names}")
    return "; ".join(clauses) + "."


def _measure(machine: Machine, loss: Loss) -> tuple[int, int, bool]:
    """How many files, how many bytes, and whether that is all."""
    files = amount = 0
    look = Look(machine.budget)
    pending = [(root, real_shape(root) is Shape.FOLDER) for root in loss.roots]
    with suppress(Unanswered):
        for _ in range(_MOST_COUNTED + len(loss.roots)):
            if not pending:
                return files, amount, True
            look.count()
            path, is_folder = pending.pop()
            if is_folder and path not in ("/proc", "/sys", "/dev"):
                pending.extend((os.path.join(path, name), folder) for name, folder in listing(path, look).items())
            elif not is_folder and (loss.pick is None or loss.pick(path, False)) and os.path.lexists(path):
                files, amount = files + 1, amount + os.lstat(path).st_size
    return max(files, len(loss.only_here)), amount, False


def _line_counts(machine: Machine, path: str) -> str:
    repository = machine.repository(os.path.dirname(path))
    if repository is None:
        return ""
    # Plumbing, which unlike `git diff` never refreshes the index.
    diff = ("diff-index", "--numstat", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all", "HEAD")
    try:
        figures = (repository.text(*diff, "--", repository.pathspec(path), reads_files=True) or "").split()
    except Unanswered:
        return ""
    parts = [sign + figure for sign, figure in zip("+-", figures, strict=False) if figure not in ("0", "-")]
    return f" ({' '.join(parts)})" if parts else ""
