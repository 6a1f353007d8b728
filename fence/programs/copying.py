"""Copying, moving and linking: what gets replaced, and where the content is afterwards."""

import fnmatch
import os
import re
from collections.abc import Iterable, Iterator

from fence.facts import How
from fence.programs.options import Arguments, Options
from fence.shell import deleting, files
from fence.shell.call import Call
from fence.shell.holes import STAR, as_written, is_known, is_literal
from fence.shell.state import State
from fence.stakes.assess import REMOTE_HOME, Target
from fence.stakes.disk import Shape
from fence.stakes.paths import name_of, rebased, within
from fence.system.budget import Look

COPY = Options("-t -S --target-directory --suffix")
INSTALL = Options("-t -S -m -o -g --target-directory --mode --owner --group")
RSYNC = Options(
    "-e -f -T -B --rsh --exclude --include --filter --exclude-from --files-from --chmod --port --backup-dir"
)
SCP = Options("-i -P -o -F -c -l -S -J")
_REMOTE = re.compile(r"(?:\w+://)?(?:[^/@:]+@)?([^/:]+):(.*)", re.DOTALL)
_MOST_MERGED = 300
_MOST_FOLLOWED = 500


def _pairs(call: Call, args: Arguments, sources: list[str], destination: str) -> Iterator[tuple[str, str]]:
    """Each source path with the path that it lands on."""
    into_folder = _goes_into_folder(call, args, sources, destination)
    for word in sources:
        for number, source in enumerate(_source_paths(call, word)):
            landing = destination
            if into_folder:
                landing = os.path.join(destination, _name_of_copy(word, source))
            # Of a large set, only what lands on something is followed.
            if number < _MOST_FOLLOWED or call.shape(landing) is not Shape.MISSING:
                yield source, landing


def _goes_into_folder(call: Call, args: Arguments, sources: list[str], destination: str) -> bool:
    if args.has("-t --target-directory") or destination.endswith("/") or len(sources) > 1:
        return True
    return call.shape(destination) is Shape.FOLDER and not args.has("-T --no-target-directory")


def _source_paths(call: Call, word: str) -> Iterable[str]:
    if is_literal(word):
        return [call.path(word, follow=word.endswith(("/", "/.")))]
    return files.one_by_one(call, word)


def _name_of_copy(word: str, source: str) -> str:
    if name_of(word) == ".":
        return ""  # `folder/.` stands for what the folder holds.
    if is_literal(word):
        return name_of(word)
    return name_of(source)


def _sources_and_destination(args: Arguments) -> tuple[list[str], str]:
    if folder := args.value("-t --target-directory"):
        return args.operands, folder
    return args.operands[:-1], args.last


def _keeps_existing(args: Arguments) -> bool:
    asks_first = args.has("-i") and not args.has("-f")
    return asks_first or args.has("-n --no-clobber -b --backup --ignore-existing")


def _place(call: Call, source: str, destination: str, *, keeps_existing: bool, budget: int = _MOST_MERGED) -> bool:
    """Puts a copy of `source` at `destination`, and tells whether that happens.

    Where a folder is merged into another, its entries share the `budget` of entries that are followed.
    """
    path, shape = call.path(destination), call.shape(destination)
    if call.frame.host or shape is None:
        if not is_known(destination) or is_literal(destination):
            files.write(call, destination, files.read(call, source))
        return False
    if call.disk.shape(source) is Shape.FOLDER and shape is Shape.FOLDER:
        names = call.disk.names(source)[:budget]
        for name in names:
            share = budget // len(names)
            _place(call, f"{source}/{name}", f"{path}/{name}", keeps_existing=keeps_existing, budget=share)
        return False
    exists = shape is not Shape.MISSING
    if path == source or (keeps_existing and exists):
        return False
    # A file that an earlier command on the line has deleted counts too.
    replaces = exists or os.path.lexists(path)
    files.write(call, path, _copied_text(call, source, replaces=replaces), _how(call, source, path))
    if call.disk.shape(source) is not Shape.MISSING and not source.startswith("/dev/"):
        call.disk = call.disk.with_copy(source, path)
    return True


def _copied_text(call: Call, source: str, *, replaces: bool) -> str | None:
    """None for a folder. The real text is read only where it replaces a file, whose loss depends on it."""
    text = files.read(call, source)
    is_as_on_disk = not call.disk.overlay(source) and source != "/dev/null"
    if replaces and is_as_on_disk and not call.holes.secrets(text):
        text = call.holes.admit(call.disk.read(source) or text)
    if not text and call.disk.shape(source) is Shape.FOLDER:
        return None
    return text


def _how(call: Call, source: str, destination: str) -> How:
    """A backup or a draft of a file is an edit of it. Another project file simply wipes it out."""
    workspace = call.machine.workspace
    is_project_file = workspace and within(source, workspace) and not call.disk.overlay(source)
    stem = name_of(destination).lstrip(".").partition(".")[0]
    is_draft = stem in name_of(source) or re.search(r"tmp|temp|new|bak|orig", name_of(source))
    if is_project_file and os.path.lexists(source) and not is_draft:
        return How.DISCARD
    return How.REPLACE


def cp(call: Call) -> None:
    options = INSTALL if call.program == "install" else COPY
    args = options.parse(call.words)
    call.finish(None)
    if call.program == "install" and args.has("-d"):
        return
    before = call.state
    sources, destination = _sources_and_destination(args)
    for source, landing in _pairs(call, args, sources, destination):
        if args.has("-r -R -a --recursive --archive") or call.disk.shape(source) is not Shape.FOLDER:
            _place(call, source, landing, keeps_existing=_keeps_existing(args))
    _note_failure(call, before, destination)


def _note_failure(call: Call, before: State, destination: str) -> None:
    """A copy into a folder that is not there fails, and is then no backup."""
    if before.disk.shape(os.path.dirname(call.path(destination))) is not Shape.FOLDER:
        call.if_failed = before


def mv(call: Call) -> None:
    args = COPY.parse(call.words)
    sources, destination = _sources_and_destination(args)
    call.finish(None)
    pairs = list(_pairs(call, args, sources, destination))
    landings = {landing for _, landing in pairs}
    # In a loop, each move onto a name that is no folder replaces the one before.
    is_one_word_for_many = len(sources) == 1 and len(pairs) > 1
    piles_up = is_one_word_for_many and is_literal(destination) and len(landings) == 1
    if piles_up or destination == "/dev/null":
        for word in sources:
            deleting.delete(call, word, recursive=True)
        return
    for word in sources:
        deleting.move_away(call, word)
    look = Look(call.machine.budget)
    for source, landing in pairs:
        look.count()
        is_onto_a_link = is_literal(landing) and call.disk.shape(call.path(landing, follow=False)) is Shape.LINK
        if is_onto_a_link and not _keeps_existing(args):
            deleting.delete(call, landing)  # The link itself is replaced, not the file that it leads to.
        if _place(call, source, landing, keeps_existing=_keeps_existing(args)):
            call.disk = call.disk.with_entry(source, Shape.MISSING)


def ln(call: Call) -> None:
    args = COPY.parse(call.words)
    if len(args.operands) > 1:
        sources, destination = _sources_and_destination(args)
    else:
        sources, destination = args.operands, "."
    call.finish(None)
    is_link = call.disk.shape(call.path(destination, follow=False)) is Shape.LINK
    is_taken_as_file = args.has("-T") or (is_link and args.has("-n -h"))
    into_folder = call.shape(destination) is Shape.FOLDER and not is_taken_as_file
    for source in sources:
        landing = destination
        if into_folder:
            landing = os.path.join(destination, name_of(source))
        _link(call, args, source, call.path(landing, follow=False))


def _link(call: Call, args: Arguments, source: str, path: str) -> None:
    shape = call.disk.shape(path)
    may_replace = args.has("-f --force") and shape is not Shape.FOLDER
    if shape is not Shape.MISSING and not may_replace:
        return
    if shape is Shape.LINK:
        deleting.delete(call, path)
    files.write(call, path, None, How.DISCARD)
    if args.has("-s --symbolic"):
        call.disk = call.disk.with_entry(path, Shape.LINK, source)
    else:
        call.disk = call.disk.with_copy(call.path(source), path)


def _upload(call: Call, sources: list[str], host: str, excluded: list[str]) -> None:
    texts = (files.read(call, word, recursive=True) for word in sources if not _REMOTE.fullmatch(word))
    call.send(without_excluded(call, "".join(texts), excluded), host)


def without_excluded(call: Call, text: str, patterns: list[str]) -> str:
    """Drops the lines that stand for secret files which the patterns exclude."""

    def is_excluded(line: str) -> bool:
        return any(_is_excluded(secret.path or "", patterns) for secret in call.holes.secrets(line))

    return "".join(line for line in text.splitlines(keepends=True) if not is_excluded(line))


def _is_excluded(path: str, patterns: list[str]) -> bool:
    names = [name_of(as_written(pattern)) for pattern in patterns]
    return any(fnmatch.fnmatchcase(part, name) for part in path.split("/") for name in names)


def _name_without_host(word: str) -> str:
    return name_of(word.rpartition(":")[2])


def scp(call: Call) -> None:
    sources, destination = _sources_and_destination(SCP.parse(call.words))
    if remote := _REMOTE.fullmatch(destination):
        _upload(call, sources, host=remote[1], excluded=[])
        return
    for source in sources:
        name = _name_without_host(source)
        if not is_literal(name):
            continue
        if call.shape(destination) is Shape.FOLDER:
            files.write(call, os.path.join(destination, name), None)
        else:
            files.write(call, destination, None)


def rsync(call: Call) -> None:
    args = RSYNC.parse(call.words)
    sources, destination = args.operands[:-1], args.last
    if args.has("-n --dry-run --list-only") or not sources:
        return
    before = call.state
    if remote := _REMOTE.fullmatch(destination):
        host, folder = remote.groups()
        _upload(call, sources, host, args.values("--exclude"))
        for word in sources:
            if _deletes_extras(args, word):
                call.run(["rm", "-r", _rsync_landing(call, word, _on_server(folder))], host=host)
    else:
        for word in sources:
            _rsync_here(call, args, word, _rsync_landing(call, word, destination))
    _note_failure(call, before, destination)


def _on_server(folder: str) -> str:
    if not folder or folder.startswith("~"):
        return REMOTE_HOME + folder.removeprefix("~")
    return folder


def _deletes_extras(args: Arguments, word: str) -> bool:
    """`--delete` acts on a folder that is sent whole, and `folder/*` sends only its entries."""
    deletes = any(flag.startswith("--del") and flag != "--delay-updates" for flag, _ in args.flags)
    return deletes and not word.endswith(STAR)


def _rsync_landing(call: Call, word: str, destination: str) -> str:
    is_contents = word.endswith(("/", "/.")) or word == "."
    names_a_folder = destination.endswith("/") or call.shape(destination) is Shape.FOLDER
    is_renamed = call.shape(word) is Shape.FILE and not names_a_folder
    if is_contents or is_renamed:
        return destination
    return os.path.join(destination, _name_without_host(word))


def _rsync_here(call: Call, args: Arguments, word: str, landing: str) -> None:
    excluded = args.values("--exclude")
    source = None
    if not _REMOTE.fullmatch(word) and call.shape(word) is not None:
        source = call.path(word)
    if _deletes_extras(args, word) and not args.has("-b --backup"):
        spared = [] if args.has("--delete-excluded") else excluded
        _delete_extras(call, source, landing, spared)
    if source and not excluded:
        _place(call, source, landing, keeps_existing=args.has("--ignore-existing -b --backup -u --update"))
        if args.has("--remove-source-files"):
            call.disk = call.disk.with_entry(source, Shape.MISSING)


def mirror(call: Call, source: str | None, destination: str, spared: Iterable[str] = ()) -> None:
    """Makes the local folder `destination` hold what the folder `source` holds, and deletes what is extra there.

    `source` is None for one that cannot be seen, such as a bucket. Names that match a `spared` pattern are left alone.
    """
    seen = None
    if source is not None and call.shape(source) is not None:
        seen = call.path(source)
    patterns = list(spared)
    _delete_extras(call, seen, destination, patterns)
    if seen and not patterns:
        _place(call, seen, destination, keeps_existing=False)


def _delete_extras(call: Call, source: str | None, destination: str, spared: list[str]) -> None:
    """Deletes what the source lacks. A source that cannot be seen is None, and is taken to lack everything."""
    if call.shape(destination) is None:
        deleting.delete(call, destination.rstrip("/") + "/", recursive=True)
        return
    root, disk = call.path(destination), call.disk

    def is_extra(path: str, _is_folder: bool) -> bool:
        inner = rebased(path, root.rstrip("/"), "")
        is_in_source = source is not None and disk.shape(source + inner) is not Shape.MISSING
        return not is_in_source and not _is_excluded(inner, spared)

    names = disk.names(root)
    extras = [name for name in names if is_extra(os.path.join(root, name), True)]
    loses_most = len(extras) > len(names) / 2
    deleting.delete_target(call, Target(root, (root,), is_extra, whole=loses_most, named=False), How.RECURSIVE)
