"""Folders that code lists, and the entries of them that it goes on to delete.

The code gets the real names, so its own filters decide. What it deletes of one listing is then reported as one loss.
"""

import itertools
from dataclasses import dataclass, field

from fence.facts import How
from fence.shell import deleting, globs, targets
from fence.shell.call import Call
from fence.shell.holes import STAR, as_written, is_known
from fence.stakes.assess import Target
from fence.stakes.disk import Shape
from fence.system.budget import Look, Unanswered
from fence.system.portable import os

_MOST_FOLLOWED = 120
_MOST_LISTED = 3000
_MOST_LISTINGS = 60
ANY_DEPTH = STAR * 2


@dataclass
class _Listing:
    pattern: str
    found: list[str]
    followed: list[str]
    """A sample of what was found, with each kind of entry in it."""
    doubts: int
    doomed: dict[str, bool] = field(default_factory=dict)
    """Each deleted path, and whether it goes with all that it holds."""
    is_certain: bool = True


class Sweeps:
    def __init__(self, call: Call) -> None:
        self._call = call
        self._listing_of: dict[str, _Listing] = {}
        self._pending: list[_Listing] = []
        self._listings = 0
        self.doubts = 0
        """How many tests have had no answer so far."""

    @property
    def is_spent(self) -> bool:
        return self._listings >= _MOST_LISTINGS

    def find(self, pattern: str, *, hidden: bool) -> list[str] | None:
        """The paths that an absolute pattern matches. None if there are none, or they cannot be seen."""
        if self._call.frame.host or not is_known(pattern) or self.is_spent:
            return None
        self._listings += 1
        try:
            found = self._matches(pattern, hidden=hidden)
        except Unanswered:
            return None
        listing = _Listing(pattern, found, _sample(found), self.doubts)
        for path in listing.followed:
            self._listing_of[self._call.path(path, follow=False)] = listing
        return listing.followed or None

    def _matches(self, pattern: str, *, hidden: bool) -> list[str]:
        """The nearest first, so that a search of a huge tree can be cut short."""
        disk = self._call.disk
        top = targets.known_folder(pattern)
        parts = [part for part in pattern[len(top) :].split("/") if part]
        if not parts:
            return [] if self._call.shape(top) is Shape.MISSING else [top]
        if parts[-1] == ANY_DEPTH:
            parts.append(STAR)
        look = Look(disk.budget)
        found = []
        folders: list[tuple[str, list[str]]] = [(top, [])]
        for folder, above in folders:  # The list grows on the way.
            if look.entries > _MOST_LISTED:
                break
            resolved = disk.resolve(folder)
            for name in disk.names(resolved, look):
                # A wildcard of the shell's skips a leading dot, but not one that comes second.
                is_shown = hidden and name.startswith(".") and not any(part.startswith(".") for part in parts)
                names = [*above, "_" + name if is_shown else name]
                path = os.path.join(folder, name)
                if globs.leads_to(parts, names, or_inside=False):
                    found.append(path)
                may_lead_on = ANY_DEPTH in parts or len(names) < len(parts)
                if may_lead_on and disk.shape(os.path.join(resolved, name)) is Shape.FOLDER:
                    folders.append((path, names))
        return found

    def takes(self, word: str, *, recursive: bool) -> bool:
        """Notes the delete for later, if it is that of a listed entry."""
        path = self._call.path(word, follow=False)
        listing = self._listing_of.get(path)
        if listing is None:
            return False
        if not self._call.state.reached:
            return True
        if not listing.doomed:
            self._pending.append(listing)
        if recursive or self._call.disk.shape(path) is not Shape.FOLDER:
            listing.doomed[path] = recursive
        listing.is_certain = listing.is_certain and listing.doubts == self.doubts
        return True

    def report(self) -> None:
        pending, self._pending = self._pending, []
        call = self._call
        is_reached = call.state.reached
        for listing in pending:
            if listing.doomed:
                call.state = call.state._replace(reached=True)  # Only such deletes are noted.
                self._report(listing)
                call.state = call.state._replace(reached=is_reached)
                listing.doomed = {}

    def _report(self, listing: _Listing) -> None:
        call = self._call
        top = targets.known_folder(listing.pattern)
        rest = listing.pattern[len(top) :].strip("/")
        recursive = any(listing.doomed.values())
        spared = [path for path in listing.followed if call.path(path, follow=False) not in listing.doomed]
        is_deep = rest in (ANY_DEPTH, f"{ANY_DEPTH}/{STAR}")
        if is_deep:
            # A folder counts as gone once all of its files are.
            spared = [path for path in spared if call.shape(path) is not Shape.FOLDER]
        if listing.is_certain and not spared:
            has_hidden = any(os.path.basename(path).startswith(".") for path in listing.doomed)
            if is_deep or (rest == STAR and recursive and has_hidden):
                deleting.delete(call, top + "/", recursive=True)
                return
            if not has_hidden:
                deleting.delete(call, listing.pattern, recursive=recursive)
                return

        paths = list(listing.doomed)
        kinds = set(map(_kind, paths)) - set(map(_kind, spared))
        followed = set(listing.followed)
        paths += [
            call.path(path, follow=False) for path in listing.found if path not in followed and _kind(path) in kinds
        ]
        shown = paths[0] if len(paths) == 1 else as_written(os.path.normpath(listing.pattern))
        how = (How.RECURSIVE,) if recursive else ()
        deleting.delete_target(call, Target(shown, tuple(paths), whole=recursive, named=False), *how)


def _kind(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def _sample(paths: list[str]) -> list[str]:
    if len(paths) <= _MOST_FOLLOWED:
        return paths
    by_kind: dict[str, list[str]] = {}
    for path in paths:
        by_kind.setdefault(_kind(path), []).append(path)
    in_turn = itertools.chain.from_iterable(itertools.zip_longest(*by_kind.values()))
    return list(itertools.islice(filter(None, in_turn), _MOST_FOLLOWED))
