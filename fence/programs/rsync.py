"""rsync: which names are sent, which files they replace, and what `--delete` takes."""

import functools
import re
from typing import NamedTuple

from fence import programs
from fence.facts import How
from fence.programs import copying, lists, placing, rsync_filters
from fence.programs.placing import Manner
from fence.shell import deleting, files
from fence.shell.arguments import Arguments
from fence.shell.call import Call
from fence.shell.holes import STAR, is_known, is_literal
from fence.stakes.assess import REMOTE_HOME, Target
from fence.stakes.disk import Shape
from fence.stakes.paths import name_of, within
from fence.system.portable import os

_DELETES = "--delete --del --delete-before --delete-during --delete-delay --delete-after --delete-excluded"
_SIZE = re.compile(r"(\d{1,15}(?:\.\d{1,9})?)([kmgt]?)(i?b)?", re.IGNORECASE)


class _Source(NamedTuple):
    path: str | None
    """None if it cannot be seen. It is then taken to be a folder that lacks everything."""
    name: str
    """Where it lands, from the top of the destination."""
    sends_contents: bool
    rank: int = 0
    """Which operand it comes from."""


def rsync(call: Call) -> None:
    args = call.args = lists.with_values_expanded(call, call.args)
    sources, destination = args.operands[:-1], args.last
    for log in args.values("--log-file"):
        files.write(call, log, None, How.APPEND)
    if not sources:
        return
    for batch in args.values("--write-batch --only-write-batch")[-1:]:
        files.write(call, batch, None)
    if args.has("--list-only") or copying.last_of(args, "--write-batch --only-write-batch") == "--only-write-batch":
        return
    before = call.state
    if remote := copying.REMOTE.fullmatch(destination):
        _send_away(call, sources, *remote.groups())
    else:
        _Transfer(call, args).run()
    copying.note_failure(call, before, destination)


def copy_locally(call: Call, words: list[str]) -> None:
    """Gives the call the effects that rsync has with these words."""
    _Transfer(call, programs.parse("rsync", words)).run()


def _send_away(call: Call, sources: list[str], host: str, folder: str) -> None:
    args = call.args
    copying.upload(call, sources, host, rsync_filters.Filters(call, args).excluded)
    if not folder or folder.startswith("~"):
        folder = REMOTE_HOME + folder.removeprefix("~")
    for word in sources:
        if args.has("--remove-source-files"):
            deleting.move_away(call, word)
        # `--delete` acts on a folder that is sent whole, and `folder/*` sends only its entries.
        if _deletes(args) and not word.endswith(STAR) and call.shape(word) is not Shape.FILE:
            landing = folder if _is_contents(word) else os.path.join(folder, name_of(word))
            call.run(["rm", "-r", landing], host=host)


def _deletes(args: Arguments) -> bool:
    return args.has(_DELETES) and args.value("--max-delete") not in ("0", "-1")


def _is_contents(word: str) -> bool:
    return word.endswith(("/", "/.", "/..", ":")) or word in (".", "..")


def _is_on(args: Arguments, long: str, letter: str, *, implied_by: str = "") -> bool:
    """`--no-links` and `--no-l` both take back `--links`."""
    choice = copying.last_of(args, f"--{long} --no-{long} --no-{letter} {implied_by}")
    return bool(choice) and not choice.startswith("--no-")


def _in_bytes(size: str | None) -> float | None:
    found = _SIZE.fullmatch(size or "")
    if found is None:
        return None
    number, letter, ending = found.groups("")
    base = 1000 if ending.lower() == "b" else 1024
    return float(number) * float(base ** " kmgt".index(letter.lower() or " "))


class _Transfer:
    """A copy onto this machine. A `name` is a path from the top of the destination, which is itself ""."""

    def __init__(self, call: Call, args: Arguments) -> None:
        self._call, self._args, self._disk = call, args, call.disk
        self._filters = rsync_filters.Filters(call, args)
        is_listed = args.has("--files-from")
        self._is_recursive = _is_on(
            args, "recursive", "r", implied_by="--old-dirs" if is_listed else "--old-dirs --archive"
        )
        self._sends_folders = self._is_recursive or is_listed or args.has("--dirs")
        self._keeps_paths = _is_on(args, "relative", "R", implied_by="--files-from")
        self._copies_links = _is_on(args, "links", "l", implied_by="--archive")
        self._makes_backups = args.has("--backup --backup-dir")
        self._top = call.path(args.last)
        self._sources: dict[str, list[_Source]] = {}
        for rank, word in enumerate(args.operands[:-1]):
            for source in self._sources_of(word):
                self._sources.setdefault(source.name, []).append(source._replace(rank=rank))
        # With --relative, the folders on the way to a source are sent too.
        self._implied = {above for name in self._sources for above in _steps_to(name)[:-1]}
        self._offers = functools.cache(self._find_offers)
        self._passed_over: list[tuple[str, str]] = []

    def run(self) -> None:
        call, args = self._call, self._args
        sources = [source for same_name in self._sources.values() for source in same_name]
        if not self._makes_backups:
            for name in self._sources:
                self._delete_below(name)
            self._clear_the_way()
        for source in sources:
            if source.path is not None:
                placing.place(
                    call, source.path, self._landing(source, is_alone=len(sources) == 1), self._manner(source)
                )
        for word in args.operands[:-1]:
            may_replace = not self._makes_backups and not args.has("--ignore-existing --update")
            if copying.REMOTE.fullmatch(word) and not _is_contents(word) and may_replace:
                copying.download(call, word, args.last)
        if args.has("--remove-source-files"):
            self._remove_sources()

    # What is sent

    def _sources_of(self, word: str) -> list[_Source]:
        call = self._call
        if listed := self._args.value("--files-from"):
            names = lists.entries(call, listed, ends_with_nul=self._args.has("--from0"))
            inner = [f"{word.rstrip('/')}/./{name}" for name in names if is_literal(name)]
            return [self._source(each, self._visible_path(each)) for each in inner]
        if is_literal(word) or copying.REMOTE.fullmatch(word) or not is_known(word) or call.frame.host:
            return [] if word.endswith(STAR) else [self._source(word, self._visible_path(word))]
        ending = "/" if word.endswith("/") else ""
        paths = copying.source_paths(call, word)
        return [self._source(copying.spelled(call, word, path) + ending, path) for path in paths]

    def _visible_path(self, word: str) -> str | None:
        if copying.REMOTE.fullmatch(word) or self._call.shape(word) is None:
            return None
        return self._call.path(word, follow=_is_contents(word))

    def _source(self, word: str, path: str | None) -> _Source:
        name = "" if _is_contents(word) else copying.name_without_host(word)
        if self._keeps_paths:
            written = word.rpartition(":")[2].split("/./", 1)[-1]
            name = "/".join(part for part in written.split("/") if part not in ("", "."))
        return _Source(path, name, self._is_recursive or (self._sends_folders and _is_contents(word)))

    def _follows(self, link: str) -> bool:
        if self._args.has("--copy-links"):
            return True
        return self._args.has("--copy-dirlinks") and self._disk.shape(self._disk.resolve(link)) is Shape.FOLDER

    def _shape(self, source: _Source) -> Shape:
        if source.path is None:
            return Shape.FOLDER
        if self._disk.shape(source.path) is Shape.LINK and self._follows(source.path):
            return self._disk.shape(self._disk.resolve(source.path))
        return self._disk.shape(source.path)

    def _find_offers(self, name: str) -> list[_Source]:
        """What the sources send under this name. A folder comes before a file, and else the first counts."""
        offers = list(self._sources.get(name, []))
        if name:
            above, _, last = name.rpartition("/")
            for folder in self._listings(above):
                if folder.path is not None:
                    path = os.path.join(self._disk.resolve(folder.path), last)
                    offers.append(_Source(path, name, self._is_recursive, folder.rank))
        offers = [offer for offer in offers if self._is_sent(offer)]
        return sorted(offers, key=lambda offer: (self._shape(offer) is not Shape.FOLDER, offer.rank))

    def _is_sent(self, offer: _Source) -> bool:
        shape = self._shape(offer)
        if shape is Shape.MISSING:
            # An earlier command may make a source that is not there yet.
            return offer in self._sources.get(offer.name, []) and not self._args.has("--ignore-missing-args")
        if shape is Shape.FOLDER and not self._sends_folders:
            return False
        return not offer.name or not self._filters.hides(offer.name, shape is Shape.FOLDER)

    def _listings(self, name: str) -> list[_Source]:
        """The folders whose entries are sent into this one."""
        offers = self._offers(name)
        return [each for each in offers if each.sends_contents and self._shape(each) in (Shape.FOLDER, Shape.MISSING)]

    # What is deleted

    def _delete_below(self, name: str) -> None:
        call, args = self._call, self._args
        landing = os.path.join(args.last, name).rstrip("/") or "/"
        is_missing = all(self._shape(source) is Shape.MISSING for source in self._sources[name])
        if is_missing and name and args.has("--delete-missing-args"):
            deleting.delete(call, landing, recursive=args.has(f"--force {_DELETES}"))
        elif call.shape(landing) is None:
            if _deletes(args) and self._listings(name):
                deleting.delete(call, landing.rstrip("/") + "/", recursive=True)
        elif call.shape(landing) is Shape.FOLDER and (_deletes(args) or args.has("--force")):
            root = call.path(landing, follow=not name or args.has("--keep-dirlinks"))
            is_doomed = functools.partial(self._is_doomed, root, name)
            entries = self._disk.names(root)
            extras = [entry for entry in entries if is_doomed(os.path.join(root, entry), True)]
            target = Target(root, (root,), is_doomed, whole=len(extras) > len(entries) / 2, named=False)
            deleting.delete_target(call, target, How.RECURSIVE)

    def _clear_the_way(self) -> None:
        """A file goes if it has the name of a folder on the way to a source."""
        if self._args.has("--no-implied-dirs --ignore-existing"):
            return
        for name in sorted(self._implied):
            if self._call.shape(os.path.join(self._top, name)) is Shape.FILE:
                deleting.delete(self._call, os.path.join(self._top, name))

    def _is_doomed(self, root: str, name_of_root: str, path: str, is_folder: bool) -> bool:
        origin = self._disk.origin(root)
        if origin and not within(path, root):
            root = origin  # An earlier command has moved the folder here.
        steps = _steps_to(f"{name_of_root}/{path[len(root) :].lstrip('/')}".strip("/"))
        for depth, step in enumerate(steps):
            if _deletes(self._args) and self._is_extra(step):
                return not self._is_protected(steps[depth:], is_folder)
            if step != steps[-1] and self._gives_way_to_a_file(step):
                return not self._is_protected(steps[depth + 1 :], is_folder)
        return False

    def _is_extra(self, name: str) -> bool:
        is_offered = name in self._implied or self._offers(name)
        return not is_offered and bool(self._listings(name.rpartition("/")[0]))

    def _gives_way_to_a_file(self, folder: str) -> bool:
        offers = self._offers(folder)
        if not offers or folder in self._implied or self._shape(offers[0]) in (Shape.FOLDER, Shape.MISSING):
            return False
        return not self._is_declined(offers[0], os.path.join(self._top, folder))

    def _is_protected(self, steps: list[str], is_folder: bool) -> bool:
        return any(self._filters.protects(step, is_folder or step != steps[-1]) for step in steps)

    # What is replaced

    def _landing(self, source: _Source, *, is_alone: bool) -> str:
        destination = self._args.last
        names_a_folder = destination.endswith("/") or self._call.shape(destination) is Shape.FOLDER
        if is_alone and not names_a_folder and self._shape(source) is not Shape.FOLDER:
            return destination
        return os.path.join(destination, source.name)

    def _manner(self, source: _Source) -> Manner:
        args = self._args

        def skips(path: str, landing: str) -> bool:
            name = source.name
            if path != source.path:
                name = os.path.relpath(landing, self._top)
            offer = next((each for each in self._offers(name) if (each.path, each.rank) == (path, source.rank)), None)
            if offer is None or self._is_declined(offer, landing):
                return True
            if self._shape(offer) is Shape.FOLDER:
                return False
            return offer != self._offers(name)[0] or self._is_unchanged(path, landing)

        limits = f"{rsync_filters.FLAGS} --max-size --min-size --existing --compare-dest"
        return Manner(
            skips,
            placing.UNIQUE if self._makes_backups else None,
            self._follows,
            enters_linked_folders=args.has("--keep-dirlinks"),
            replaces_files_with_folders=True,
            is_partial=args.has(limits) or not self._is_recursive,
            moves=args.has("--remove-source-files"),
        )

    def _is_declined(self, offer: _Source, landing: str) -> bool:
        args, shape, there = self._args, self._shape(offer), self._disk.shape(landing)
        if there is Shape.MISSING and args.has("--existing"):
            return offer.name != ""
        if there is not Shape.MISSING and args.has("--ignore-existing"):
            return shape is not Shape.FOLDER or there is Shape.FILE
        if shape is Shape.LINK:
            return not self._copies_links
        status = placing.status_of(self._call, self._disk.resolve(offer.path or ""))
        if status is None or shape is not Shape.FILE:
            return False
        most, least = _in_bytes(args.value("--max-size")), _in_bytes(args.value("--min-size"))
        return (most is not None and status.st_size > most) or (least is not None and status.st_size < least)

    def _is_unchanged(self, path: str, landing: str) -> bool:
        """Does the file that is there keep what it holds?"""
        args = self._args
        is_a_link = self._disk.shape(path) is Shape.LINK and not self._follows(path)
        new, old = placing.status_of(self._call, self._disk.resolve(path)), placing.status_of(self._call, landing)
        if is_a_link or new is None or old is None or self._disk.shape(landing) is not Shape.FILE:
            return False
        window = args.value("--modify-window") or "0"
        seconds = int(window[:9]) if window.isdecimal() else 0
        lead = int(old.st_mtime) - int(new.st_mtime)
        if args.has("--update") and lead > seconds:
            return True
        looks_the_same = args.has("--size-only") or (abs(lead) <= seconds and not args.has("--ignore-times"))
        if new.st_size == old.st_size and looks_the_same and not args.has("--checksum"):
            self._passed_over.append((path, landing))
            return True
        return args.has("--append --append-verify") and (args.has("--append") or old.st_size >= new.st_size)

    def _remove_sources(self) -> None:
        """A file that only looks like the one at the destination is removed without being sent."""
        for path, landing in list(self._passed_over):
            if self._disk.read(path) != self._disk.read(landing):
                deleting.delete(self._call, path)


def _steps_to(name: str) -> list[str]:
    """`a`, `a/b` and `a/b/c` for the last of these."""
    parts = name.split("/") if name else []
    return ["/".join(parts[:count]) for count in range(1, len(parts) + 1)]
