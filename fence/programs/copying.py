"""Copying, moving and linking: what gets replaced, and where the content is afterwards."""

import fnmatch
import os
import re
from collections.abc import Iterator

from fence.facts import How
from fence.programs.options import Arguments, Options
from fence.shell import files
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
    into_folder = args.has("-t --target-directory") or destination.endswith("/") or len(sources) > 1
    into_folder |= call.shape(destination) is Shape.FOLDER and not args.has("-T --no-target-directory")
    for word in sources:
        is_set = not is_literal(word)
        paths = files.one_by_one(call, word) if is_set else [call.path(word, follow=word.endswith(("/", "/.")))]
        for number, source in enumerate(paths):
            name = "" if name_of(word) == "." else name_of(source if is_set else word)
            landing = os.path.join(destination, name) if into_folder else destination
            # Of a large set, only what lands on something is followed.
            if number < _MOST_FOLLOWED or call.shape(landing) is not Shape.MISSING:
                yield source, landing


def _split(args: Arguments) -> tuple[list[str], str]:
    folder = args.value("-t --target-directory")
    return (args.operands, folder) if folder else (args.operands[:-1], "".join(args.operands[-1:]))


def _keeps_existing(args: Arguments) -> bool:
    return args.has("-n --no-clobber -b --backup --ignore-existing") or (args.has("-i") and not args.has("-f"))


def _place(call: Call, source: str, destination: str, *, keeps_existing: bool, budget: int = _MOST_MERGED) -> bool:
    """Puts a copy of `source` at `destination`, and tells whether that happens."""
    path, shape = call.path(destination), call.shape(destination)
    if call.frame.host or shape is None:
        if not is_known(destination) or is_literal(destination):
            files.write(call, destination, files.read(call, source))
        return False
    if call.disk.shape(source) is Shape.FOLDER and shape is Shape.FOLDER:
        names = call.disk.names(source)[:budget]
        for name in names:
            inner = budget // len(names)
            _place(call, f"{source}/{name}", f"{path}/{name}", keeps_existing=keeps_existing, budget=inner)
        return False
    if path == source or (keeps_existing and shape is not Shape.MISSING):
        return False
    text = files.read(call, source)
    is_secret = bool(call.holes.secrets(text))
    if not is_secret and shape is not Shape.MISSING and not call.disk.overlay(source) and source != "/dev/null":
        text = call.holes.admit(call.disk.read(source) or text)
    files.write(call, path, text or (None if call.disk.shape(source) is Shape.FOLDER else ""), _how(call, source, path))
    if call.disk.shape(source) is not Shape.MISSING and not source.startswith("/dev/"):
        call.disk = call.disk.with_copy(source, path)
    return True


def _how(call: Call, source: str, destination: str) -> How:
    """A backup or a draft of a file is an edit of it. Another project file simply wipes it out."""
    workspace = call.machine.workspace
    is_project_file = workspace and within(source, workspace) and not call.disk.overlay(source)
    stem = name_of(destination).lstrip(".").partition(".")[0]
    is_draft = stem in name_of(source) or re.search(r"tmp|temp|new|bak|orig", name_of(source))
    return How.DISCARD if is_project_file and os.path.lexists(source) and not is_draft else How.REPLACE


def cp(call: Call) -> None:
    args = (INSTALL if call.program == "install" else COPY).parse(call.words)
    call.finish(None)
    if call.program == "install" and args.has("-d"):
        return
    before = call.state
    for source, destination in _pairs(call, args, *_split(args)):
        if args.has("-r -R -a --recursive --archive") or call.disk.shape(source) is not Shape.FOLDER:
            _place(call, source, destination, keeps_existing=_keeps_existing(args))
    _note_failure(call, before, _split(args)[1])


def _note_failure(call: Call, before: State, destination: str) -> None:
    """A copy into a folder that is not there fails, and is then no backup."""
    if before.disk.shape(os.path.dirname(call.path(destination))) is not Shape.FOLDER:
        call.if_failed = before


def mv(call: Call) -> None:
    args = COPY.parse(call.words)
    sources, destination = _split(args)
    call.finish(None)
    pairs = list(_pairs(call, args, sources, destination))
    landings = [landing for _, landing in pairs]
    # In a loop, each move onto a name that is no folder replaces the one before.
    piles_up = len(sources) == 1 and len(pairs) > 1 and is_literal(destination) and len(set(landings)) == 1
    if piles_up or destination == "/dev/null":
        for word in sources:
            files.delete(call, word, recursive=True)
        return
    for word in sources:
        files.move_away(call, word)
    look = Look(call.machine.budget)
    for source, landing in pairs:
        look.count()
        is_onto_a_link = is_literal(landing) and call.disk.shape(call.path(landing, follow=False)) is Shape.LINK
        if is_onto_a_link and not _keeps_existing(args):
            files.delete(call, landing)  # The link itself is replaced, not the file that it leads to.
        if _place(call, source, landing, keeps_existing=_keeps_existing(args)):
            call.disk = call.disk.with_entry(source, Shape.MISSING)


def ln(call: Call) -> None:
    args = COPY.parse(call.words)
    sources, destination = _split(args) if len(args.operands) > 1 else (args.operands, ".")
    call.finish(None)
    is_link = call.disk.shape(call.path(destination, follow=False)) is Shape.LINK
    into_folder = call.shape(destination) is Shape.FOLDER and not (args.has("-T") or (is_link and args.has("-n -h")))
    for source in sources:
        path = call.path(os.path.join(destination, name_of(source)) if into_folder else destination, follow=False)
        shape = call.disk.shape(path)
        if shape is Shape.MISSING or (args.has("-f --force") and shape is not Shape.FOLDER):
            if shape is Shape.LINK:
                files.delete(call, path)
            files.write(call, path, None, How.DISCARD)
            if args.has("-s --symbolic"):
                call.disk = call.disk.with_entry(path, Shape.LINK, source)
            else:
                call.disk = call.disk.with_copy(call.path(source), path)


def _upload(call: Call, sources: list[str], host: str, excluded: list[str]) -> None:
    texts = (files.read(call, word, recursive=True) for word in sources if not _REMOTE.fullmatch(word))
    call.send(without_excluded(call, "".join(texts), excluded), host)


def without_excluded(call: Call, text: str, patterns: list[str]) -> str:
    def is_excluded(line: str) -> bool:
        return any(_is_excluded(secret.path or "", patterns) for secret in call.holes.secrets(line))

    return "".join(line for line in text.splitlines(keepends=True) if not is_excluded(line))


def _is_excluded(path: str, patterns: list[str]) -> bool:
    names = [name_of(as_written(pattern)) for pattern in patterns]
    return any(fnmatch.fnmatchcase(part, name) for part in path.split("/") for name in names)


def scp(call: Call) -> None:
    sources, destination = _split(SCP.parse(call.words))
    if remote := _REMOTE.fullmatch(destination):
        _upload(call, sources, remote[1], [])
        return
    for source in sources:
        into_folder = call.shape(destination) is Shape.FOLDER
        name = name_of(source.rpartition(":")[2])
        if is_literal(name):
            files.write(call, os.path.join(destination, name) if into_folder else destination, None)


def rsync(call: Call) -> None:
    args = RSYNC.parse(call.words)
    sources, destination = args.operands[:-1], "".join(args.operands[-1:])
    if args.has("-n --dry-run --list-only") or not sources:
        return
    deletes = any(flag.startswith("--del") and flag != "--delay-updates" for flag, _ in args.flags)
    excluded, remote = args.values("--exclude"), _REMOTE.fullmatch(destination)
    if remote:
        _upload(call, sources, remote[1], excluded)
    before = call.state
    for word in sources:
        folder = (remote[2] or REMOTE_HOME).replace("~", REMOTE_HOME, remote[2][:1] == "~") if remote else destination
        is_renamed = call.shape(word) is Shape.FILE and call.shape(folder) is not Shape.FOLDER
        is_contents = word.endswith(("/", "/.")) or word == "." or (is_renamed and not folder.endswith("/"))
        landing = folder if is_contents else os.path.join(folder, name_of(word.rpartition(":")[2]))
        if remote:
            if deletes and not word.endswith(STAR):
                call.run(["rm", "-r", landing], host=remote[1])
            continue
        source = None if _REMOTE.fullmatch(word) or call.shape(word) is None else call.path(word)
        if deletes and not args.has("-b --backup") and not word.endswith(STAR):
            _mirror(call, source, landing, [] if args.has("--delete-excluded") else excluded)
        if source and not excluded:
            _place(call, source, landing, keeps_existing=args.has("--ignore-existing -b --backup -u --update"))
        if source and args.has("--remove-source-files") and not excluded:
            call.disk = call.disk.with_entry(source, Shape.MISSING)
    _note_failure(call, before, destination)


def _mirror(call: Call, source: str | None, destination: str, excluded: list[str]) -> None:
    if call.shape(destination) is None:
        files.delete(call, destination.rstrip("/") + "/", recursive=True)
        return
    root, disk = call.path(destination), call.disk

    def is_extra(path: str, _is_folder: bool) -> bool:
        inner = rebased(path, root.rstrip("/"), "")
        is_in_source = source is not None and disk.shape(source + inner) is not Shape.MISSING
        return not is_in_source and not _is_excluded(inner, excluded)

    names = disk.names(root)
    mostly = 2 * sum(is_extra(os.path.join(root, name), True) for name in names) > len(names)
    files.delete_target(call, Target(root, (root,), is_extra, whole=mostly, named=False), How.RECURSIVE)
