"""Programs that copy, sync and delete in object stores. Most of them take a local path just as well."""

import re
from fnmatch import fnmatchcase

from fence.facts import How, Tag
from fence.programs import copying
from fence.programs.effects import report_loss
from fence.programs.verbs import Fit
from fence.shell import deleting, files
from fence.shell.holes import as_written, is_literal, starts_with_hole
from fence.stakes.assess import Target
from fence.stakes.disk import Shape
from fence.stakes.paths import name_of

_ADDRESS = re.compile(r"(?P<scheme>\w+://)(?:[^/]*@)?(?P<bucket>[^/?]*)")
# `name:path`, or `:s3,option=value:path` for a remote that is set up on the spot
_RCLONE_REMOTE = re.compile(r"(?![A-Za-z]:[\\/])(?P<name>:?[\w.+@ -]+)(?:,[^:]*)?:")
_EXCLUDES = "--exclude --exclude-pattern --exclude-path"
_OTHER_FILTERS = "--exclude --exclude-from --filter --filter-from --include-from --files-from --max-depth"
_INCLUDE_TAKES_BACK_AN_EXCLUDE = ("aws", "s3cmd")
_LIMITS = "--min-age --max-age --min-size --max-size --older-than --newer-than"


def copy(fit: Fit) -> None:
    *sources, destination = _places(fit) or [""]
    if store := _store_of(fit, destination):
        _upload(fit, sources, store)
    elif sources and fit.call.shape(destination) is Shape.FILE:
        files.write(fit.call, destination, None)


def move(fit: Fit) -> None:
    copy(fit)
    for source in _places(fit)[:-1]:
        if not _store_of(fit, source):
            deleting.move_away(fit.call, source)


def mirror(fit: Fit) -> None:
    """A copy that also deletes whatever the source lacks."""
    places = _places(fit)
    if len(places) < 2:
        return
    *sources, destination = places
    if store := _store_of(fit, destination):
        _upload(fit, sources, store)
        report_loss(fit, Tag.CLOUD, says="Deletes every stored file that the source lacks")
        return
    seen_source = None if _store_of(fit, sources[0]) else sources[0]
    spared = [] if fit.args.has("--delete-excluded") else _patterns(fit, _EXCLUDES)
    copying.mirror(fit.call, seen_source, destination, spared)


def remove(fit: Fit) -> None:
    places = _places(fit, at_least=1)
    local_paths = [place for place in places if not _store_of(fit, place)]
    for word in local_paths:
        _remove_here(fit, word)
    if len(local_paths) < len(places) or fit.args.has("--stdin"):
        report_loss(fit, Tag.CLOUD, says="Deletes stored files")


def _remove_here(fit: Fit, word: str) -> None:
    call = fit.call
    wanted = _patterns(fit, "--include")
    is_filtered = bool(wanted) or fit.args.has(_OTHER_FILTERS) or fit.args.has(_LIMITS)
    if not is_filtered or call.shape(word) is not Shape.FOLDER:
        deleting.delete(call, word, recursive=True)
        return

    def may_go(path: str, _is_folder: bool) -> bool:
        return not wanted or any(fnmatchcase(name_of(path), name_of(pattern)) for pattern in wanted)

    folder = call.path(word)
    deleting.delete_target(call, Target(folder, (folder,), may_go, named=False), How.RECURSIVE)


def _upload(fit: Fit, sources: list[str], store: str) -> None:
    call = fit.call
    local_paths = [source for source in sources if not _store_of(fit, source)]
    if local_paths:
        text = "".join(files.read(call, word, recursive=True) for word in local_paths)
        call.send(_after_filters(fit, text), store)


def _after_filters(fit: Fit, text: str) -> str:
    """Without the lines that stand for secret files which the command leaves out."""
    not_excluded = copying.without_excluded(fit.call, text, _patterns(fit, _EXCLUDES))
    wanted = _patterns(fit, "--include --include-pattern")
    if not wanted:
        return not_excluded
    unwanted = set(copying.without_excluded(fit.call, text, wanted).splitlines())
    included = "".join(line for line in text.splitlines(keepends=True) if line.rstrip("\n") not in unwanted)
    if fit.call.program in _INCLUDE_TAKES_BACK_AN_EXCLUDE:
        return not_excluded + included
    return included


def _patterns(fit: Fit, flags: str) -> list[str]:
    """azcopy parts its patterns with semicolons. A pattern for all that is in a folder counts as that folder."""
    patterns = [pattern for value in fit.args.values(flags) for pattern in as_written(value).split(";")]
    return [pattern.removesuffix("/**").removesuffix("/*") for pattern in patterns]


def _places(fit: Fit, at_least: int = 2) -> list[str]:
    """The operands after the verb, without those that are more likely the value of an unlisted flag."""
    first = len(fit.args.operands) - len(fit.rest)
    certain = [
        word
        for index, word in enumerate(fit.rest, start=first)
        if index not in fit.args.doubtful or _ADDRESS.match(word)
    ]
    return certain if len(certain) >= at_least else fit.rest


def _store_of(fit: Fit, word: str) -> str:
    """The name of the store that the word points into. Empty for a path on this machine."""
    call = fit.call
    if address := _ADDRESS.match(word):
        return address["scheme"] + address["bucket"]
    if starts_with_hole(word):
        # It could be either. A destination is taken for a store and a source for a file, so that a leak is seen.
        is_last = word == fit.rest[-1]
        return call.holes.show(word) if is_last else ""
    if call.program == "rclone" and (remote := _RCLONE_REMOTE.match(word)):
        return remote["name"]
    if call.program == "mc":
        return _minio_alias(fit, word)
    return ""


def _minio_alias(fit: Fit, word: str) -> str:
    """`prod/uploads` is a bucket of the server that is called `prod`, unless there is such a folder here."""
    start = word.partition("/")[0]
    is_a_path = not start or start.startswith(".") or not is_literal(start)
    if is_a_path or fit.call.shape(start) in (Shape.FILE, Shape.FOLDER):
        return ""
    return start
