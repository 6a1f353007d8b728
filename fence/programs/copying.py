"""Copying, moving and linking: what gets replaced, and where the content is afterwards."""

import fnmatch
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from fence.facts import How
from fence.programs import placing
from fence.programs.files import only_explains
from fence.programs.placing import Manner
from fence.shell import deleting, files, globs, targets
from fence.shell.arguments import Arguments
from fence.shell.call import Call
from fence.shell.holes import as_written, is_known, is_literal
from fence.shell.state import State
from fence.stakes.disk import Shape
from fence.stakes.paths import name_of, within
from fence.system.budget import Look
from fence.system.portable import os

REMOTE = re.compile(r"(?:\w+://)?(?:[^/@:]+@)?([^/:]+):(.*)", re.DOTALL)
"""`user@host:path`, with a group for the host and one for the path."""
_MOST_FOLLOWED = 500


# What goes where


def _pairs(call: Call, sources: list[str], destination: str) -> Iterator[tuple[str, str]]:
    """Each source path with the path that it lands on."""
    into_folder = _goes_into_folder(call, sources, destination)
    for word in sources:
        for number, source in enumerate(source_paths(call, word)):
            landing = destination
            if into_folder:
                landing = os.path.join(destination, _name_of_copy(call, word, source))
            # Of a large set, only what lands on something is followed.
            if number < _MOST_FOLLOWED or call.shape(landing) is not Shape.MISSING:
                yield source, landing


def _goes_into_folder(call: Call, sources: list[str], destination: str) -> bool:
    if call.args.has("--no-target-directory"):
        return False
    if call.args.has("--target-directory --parents") or len(sources) > 1:
        return True
    if call.shape(destination) is Shape.MISSING and sources and call.shape(sources[0]) is Shape.FOLDER:
        return False  # Even with a slash, a name that is free becomes the folder's new name.
    return destination.endswith("/") or call.shape(destination) is Shape.FOLDER


def source_paths(call: Call, word: str) -> Iterable[str]:
    """A link stays a link, unless a slash follows it."""
    if call.args.has("--strip-trailing-slashes"):
        word = word.rstrip("/") or word
    if is_literal(word):
        return [call.path(word, follow=word.endswith(("/", "/.")))]
    pattern = targets.absolute(word, call.state.cwd)
    if is_known(pattern) and not call.frame.host:
        with suppress(globs.TooMany):
            return globs.expand(call.disk, pattern)
    return files.one_by_one(call, word)


def _name_of_copy(call: Call, word: str, source: str) -> str:
    if call.args.has("--parents"):
        return spelled(call, word, source).lstrip("/")
    if name_of(word) == ".":
        return ""  # `folder/.` stands for what the folder holds.
    if is_literal(word):
        return name_of(word)
    return name_of(source)


def spelled(call: Call, word: str, path: str) -> str:
    """One of the paths that a word stands for, as the program is given it."""
    if is_literal(word):
        return word
    folder = call.path(".")
    if word.startswith("/") or not within(path, folder):
        return path
    return os.path.relpath(path, folder)


def _sources_and_destination(args: Arguments) -> tuple[list[str], str]:
    if only_explains(args):
        return [], args.last
    if folder := args.value("--target-directory"):
        return args.operands, folder
    return args.operands[:-1], args.last


def note_failure(call: Call, before: State, destination: str) -> None:
    """A copy into a folder that is not there fails, and is then no backup."""
    if before.disk.shape(os.path.dirname(call.path(destination))) is not Shape.FOLDER:
        call.if_failed = before


# What becomes of a file that is in the way


def last_of(args: Arguments, names: str) -> str:
    """Of flags that override each other, the main name of the one that counts. Empty if none is given."""
    given = (args.options.main_name(flag) for flag, _ in reversed(args.flags))
    return next((name for name in given if name in names.split()), "")


def backup_suffix(args: Arguments) -> str | None:
    """None if GNU's programs make no backup."""
    method = next(filter(None, reversed(args.values("--backup"))), "")
    if method in ("none", "off") or not args.has("-b --backup --suffix"):
        return None
    if method in ("numbered", "t"):
        return placing.UNIQUE
    return args.value("--suffix") or "~"


def _keeps_what_exists(call: Call) -> bool:
    if (call.args.value("--update") or "").startswith("none"):
        return True
    # GNU's cp lets -n and -i outlast a later -f, but BSD's does not.
    choice = last_of(call.args, "--force --interactive --no-clobber")
    return choice == "--no-clobber" or (choice == "--interactive" and not placing.is_agreed_to(call))


def _manner(
    call: Call, *, follows_links: bool = False, writes_through_links: bool = False, copies_content: bool = True
) -> Manner:
    keeps = _keeps_what_exists(call)
    only_updates = call.args.has("-u --update") and call.args.value("--update") != "all"
    merges = call.program != "mv"

    def skips(source: str, landing: str) -> bool:
        if follows_links:
            source = call.path(source)
        is_folder = call.disk.shape(source) is Shape.FOLDER
        if call.disk.shape(landing) is Shape.MISSING or (is_folder and merges):
            return False
        if not copies_content and call.disk.shape(source) is not Shape.LINK:
            return True
        if writes_through_links and call.disk.shape(source) is Shape.FILE:
            landing = call.path(landing)
        return keeps or (only_updates and not is_folder and _is_up_to_date(call, source, landing))

    return Manner(
        skips,
        backup_suffix(call.args),
        lambda _: follows_links,
        writes_through_links=writes_through_links,
        merges_folders=merges,
        refuses_the_same_file=backup_suffix(call.args) is None,
        moves=not merges,
    )


def _is_up_to_date(call: Call, source: str, landing: str) -> bool:
    new, old = placing.status_of(call, source), placing.status_of(call, landing)
    return new is not None and old is not None and new.st_mtime <= old.st_mtime


# The programs


def cp(call: Call) -> None:
    args = call.args
    call.finish(None)
    is_recursive = args.has("--recursive --archive")
    links = last_of(args, "--archive -d --no-dereference -H --dereference")
    follows_all = links == "--dereference" or (not links and (not is_recursive or args.has("--link")))
    makes_links = args.has("--link --symbolic-link")
    removes_first = args.has("--remove-destination") or backup_suffix(args) is not None
    leaves_content = not args.has("--force --interactive") if makes_links else args.has("--attributes-only")
    manner = _manner(
        call,
        copies_content=removes_first or not leaves_content,
        follows_links=follows_all,
        writes_through_links=not (removes_first or makes_links),
    )
    before = call.state
    sources, destination = _sources_and_destination(args)
    for source, landing in _first_arrivals(call, _pairs(call, sources, destination)):
        if follows_all or links == "-H":
            source = call.path(source)
        if is_recursive or call.disk.shape(source) is not Shape.FOLDER:
            placing.place(call, source, landing, manner)
    if args.has("--symbolic-link --attributes-only"):
        call.disk = call.disk._replace(copies=before.disk.copies)  # What is made holds none of the content.
    note_failure(call, before, destination)


def _first_arrivals(call: Call, pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """One run refuses to overwrite a file that it has just put there."""
    filled = set()
    for source, landing in pairs:
        if landing in filled:
            continue
        before = call.disk
        yield source, landing
        if call.disk is not before and call.shape(landing) is Shape.FILE:
            filled.add(landing)


def install(call: Call) -> None:
    call.finish(None)
    if call.args.has("--directory"):
        return
    before = call.state
    sources, destination = _sources_and_destination(call.args)
    for source, landing in _pairs(call, sources, destination):
        if call.shape(source) is not Shape.FOLDER:
            placing.place(call, call.path(source), landing, _manner(call))
    note_failure(call, before, destination)


def ditto(call: Call) -> None:
    """macOS's copier. It merges what a folder holds into the destination."""
    destination = call.args.last
    for word in call.args.operands[:-1]:
        for source in source_paths(call, word):
            landing = destination
            if call.shape(source) is not Shape.FOLDER and call.shape(destination) is Shape.FOLDER:
                landing = os.path.join(destination, name_of(source))
            if call.args.has("-c"):
                files.write(call, destination, files.read(call, source, recursive=True))
            elif not call.args.has("-x"):
                placing.place(call, call.path(source), landing, Manner(enters_linked_folders=True))


def mv(call: Call) -> None:
    sources, destination = _sources_and_destination(call.args)
    call.finish(None)
    pairs = list(_pairs(call, sources, destination))
    manner = _manner(call)
    # In a loop, each move onto a name that is no folder replaces the one before.
    is_one_word_for_many = len(sources) == 1 and len(pairs) > 1
    piles_up = is_one_word_for_many and is_literal(destination) and len({landing for _, landing in pairs}) == 1
    is_careful = _keeps_what_exists(call) or manner.backup_suffix == placing.UNIQUE
    if (piles_up and not is_careful) or destination == "/dev/null":
        for word in sources:
            deleting.delete(call, word, recursive=True)
        return
    for word in sources:
        deleting.move_away(call, word)
    look = Look(call.machine.budget)
    for source, landing in _first_arrivals(call, pairs):
        look.count()
        placing.place(call, source, landing, manner)


def ln(call: Call) -> None:
    args = call.args
    sources, destination = args.operands, "."
    if len(args.operands) > 1 or args.has("--target-directory"):
        sources, destination = _sources_and_destination(args)
    call.finish(None)
    is_link = call.disk.shape(call.path(destination, follow=False)) is Shape.LINK
    is_taken_as_file = args.has("--no-target-directory") or (is_link and args.has("--no-dereference"))
    into_folder = call.shape(destination) is Shape.FOLDER and not is_taken_as_file
    for word in sources:
        for source in [word] if is_literal(word) or not into_folder else source_paths(call, word):
            landing = os.path.join(destination, name_of(source)) if into_folder else destination
            _link(call, source, call.path(landing, follow=False))


def _link(call: Call, source: str, path: str) -> None:
    args, shape = call.args, call.disk.shape(path)
    suffix = backup_suffix(args)
    may_replace = (args.has("--force --interactive") or suffix is not None) and not _keeps_what_exists(call)
    if shape is Shape.FOLDER or (shape is not Shape.MISSING and not may_replace):
        return
    if shape is not Shape.MISSING and suffix is not None:
        placing.back_up(call, path, suffix)
    elif shape is Shape.LINK:
        deleting.delete(call, path)
    files.write(call, path, None, How.DISCARD)
    if not args.has("--symbolic"):
        call.disk = call.disk.with_copy(call.path(source), path)
    else:
        call.disk = call.disk.with_entry(path, Shape.LINK, call.path(source) if args.has("--relative") else source)


# Other machines


def scp(call: Call) -> None:
    sources, destination = call.args.operands[:-1], call.args.last
    if remote := REMOTE.fullmatch(destination):
        upload(call, sources, host=remote[1], excluded=[])
        return
    for source in sources:
        download(call, source, destination)


def upload(call: Call, sources: list[str], host: str, excluded: list[str]) -> None:
    texts = (files.read(call, word, recursive=True) for word in sources if not REMOTE.fullmatch(word))
    call.send(without_excluded(call, "".join(texts), excluded), host)


def download(call: Call, source: str, destination: str) -> None:
    """Of a source that cannot be seen, only its own name is known."""
    name = name_without_host(source)
    if not is_literal(name):
        return
    if call.shape(destination) is Shape.FOLDER:
        destination = os.path.join(destination, name)
    files.write(call, destination, None)


def name_without_host(word: str) -> str:
    return name_of(word.rpartition(":")[2])


def without_excluded(call: Call, text: str, patterns: list[str]) -> str:
    """Drops the lines that stand for secret files which the patterns exclude."""

    def is_excluded(line: str) -> bool:
        return any(_is_excluded(secret.path or "", patterns) for secret in call.holes.secrets(line))

    return "".join(line for line in text.splitlines(keepends=True) if not is_excluded(line))


def _is_excluded(path: str, patterns: list[str]) -> bool:
    names = [name_of(as_written(pattern)) for pattern in patterns]
    return any(fnmatch.fnmatchcase(part, name) for part in path.split("/") for name in names)


def mirror(call: Call, source: str | None, destination: str, spared: Iterable[str] = ()) -> None:
    """Makes the local folder `destination` hold what the folder `source` holds, and deletes what is extra there.

    `source` is None for one that cannot be seen, such as a bucket. Names that match a `spared` pattern are left alone.
    """
    from fence.programs import rsync

    contents = call.holes.anything if source is None else source.rstrip("/")
    excludes = [f"--exclude={pattern}" for pattern in spared]
    rsync.copy_locally(call, ["-a", "--delete", *excludes, "--", contents + "/", destination])
