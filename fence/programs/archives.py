"""Archivers and compressors: they carry secrets along, overwrite as they unpack, and some remove what they pack."""

import re
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable
from itertools import islice, takewhile
from typing import NamedTuple

from fence.facts import How
from fence.programs import placing
from fence.programs.copying import source_paths, spelled, without_excluded
from fence.shell import deleting, files, globs
from fence.shell.call import Call
from fence.shell.holes import as_written, is_known
from fence.stakes.assess import Target
from fence.stakes.disk import Shape
from fence.system.portable import native, os

ARCHIVE_ENDING = re.compile(r"(?:\.tar)?\.(?:tar|t?gz|t?bz2?|t?xz|t?zst|lz|lzma|Z|zip)$")
_SUFFIXES = {"gzip": ".gz", "pigz": ".gz", "bzip2": ".bz2", "xz": ".xz", "zstd": ".zst"}
_DECOMPRESSORS = {"gunzip": ".gz", "unpigz": ".gz", "bunzip2": ".bz2", "unxz": ".xz", "unzstd": ".zst"}
_MOST_MEMBERS = 2000
# Listing a compressed tar means unpacking it.
_MOST_UNPACKED_BYTES = 50_000_000


class Member(NamedTuple):
    name: str
    is_folder: bool = False
    modified: float | None = None


def members_of(call: Call, archive: str, wanted: list[str]) -> list[Member]:
    """An archive that is not on disk yet is taken to hold what the command asks for."""
    if call.shape(archive) is Shape.FILE:
        origin = call.disk.origin(call.path(archive))
        if origin and os.path.isfile(origin):
            return [member._replace(name=call.holes.admit(member.name)) for member in _members(native(origin))]
    return [Member(name) for name in wanted]


def _members(path: str) -> list[Member]:
    members = []
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as zipped:
                entries = zipped.infolist()[:_MOST_MEMBERS]
            return [Member(each.filename, each.is_dir(), time.mktime((*each.date_time, 0, 0, -1))) for each in entries]
        with tarfile.open(path) as archive:
            for member in islice(archive, _MOST_MEMBERS):
                members.append(Member(member.name, member.isdir(), member.mtime))
                if member.offset_data + member.size > _MOST_UNPACKED_BYTES:
                    break
    except (OSError, EOFError, ValueError, OverflowError, tarfile.TarError, zipfile.BadZipFile, zlib.error):
        pass
    return members


def is_no_newer(call: Call, member: Member, path: str) -> bool:
    """Is the file that is there at least as new as the member?"""
    status = placing.status_of(call, path)
    return status is not None and member.modified is not None and member.modified <= status.st_mtime


def deliver(call: Call, archive: str, packed: str, how: How = How.REPLACE) -> None:
    if archive == "-":
        call.print_unknown(packed)
    else:
        files.write(call, archive, call.holes.blend(f"<{call.holes.show(archive)}>", packed), how)


def remove_packed(call: Call, folder: str, word: str, is_left_out: Callable[[str, str], bool]) -> None:
    """Deletes what a word names from inside a folder. `is_left_out` gets a file's name in the archive, and its path."""
    located = os.path.join(folder, word)
    if call.frame.host or not is_known(call.path(located)):
        deleting.delete(call, located, recursive=True)
        return
    for root in source_paths(call, located):
        name_of_root = spelled(call, word, root).rstrip("/")

        def is_packed(path: str, _is_folder: bool, root: str = root, name: str = name_of_root) -> bool:
            return not is_left_out(name + path[len(root) :], path)

        if is_packed(root, True):
            deleting.delete_target(call, Target(root, (root,), is_packed, whole=True), How.RECURSIVE)


# zip, unzip and 7z


def _list_after(words: list[str], *flags: str) -> tuple[list[str], list[str]]:
    """The other words, and the patterns that follow one of these flags up to the next flag."""
    others: list[str] = []
    patterns: list[str] = []
    position = 0
    while position < len(words):
        flag, _, attached = words[position].partition("=")
        if flag not in flags:
            others.append(words[position])
        elif attached:
            patterns.append(attached)
        else:
            following = list(takewhile(lambda word: not word.startswith("-"), words[position + 1 :]))
            patterns += following
            position += len(following)
        position += 1
    return others, [as_written(pattern) for pattern in patterns]


def _fits_any(name: str, patterns: list[str]) -> bool:
    return any(globs.fits(os.path.normpath(name), as_written(pattern).removeprefix("./")) for pattern in patterns)


def zip_(call: Call) -> None:
    words, excluded = _list_after(call.words, "-x", "--exclude")
    words, included = _list_after(words, "-i", "--include")
    args = call.args.options.parse(words)
    archive = args.value("--output-file") or args.first or "-"
    if archive != "-" and "." not in os.path.basename(archive):
        archive += ".zip"
    packed = "".join(files.read(call, word, recursive=True) for word in args.rest)
    # zip adds to an archive that exists, unless it is told to take entries out.
    shrinks = args.has("--delete --filesync --output-file")
    deliver(call, archive, without_excluded(call, packed, excluded), How.REPLACE if shrinks else How.EDIT)
    if not args.has("--move"):
        return

    def is_left_out(name: str, path: str) -> bool:
        is_not_included = bool(included) and not os.path.isdir(path) and not _fits_any(name, included)
        return is_not_included or _fits_any(name, excluded)

    for word in args.rest:
        if args.has("--recurse-paths") and (excluded or included):
            remove_packed(call, "", word, is_left_out)
        elif not _fits_any(word, excluded):
            deleting.delete(call, word, recursive=args.has("--recurse-paths"))


def unzip(call: Call) -> None:
    words, excluded = _list_after(call.words, "-x")
    args = call.args.options.parse(words)
    archive = args.first
    if call.shape(archive) is Shape.MISSING and call.shape(archive + ".zip") is Shape.FILE:
        archive += ".zip"
    if args.has("-p -c"):
        call.print_unknown(files.read(call, archive))
        return
    overwrites = args.has("-o") or placing.is_agreed_to(call)
    if not overwrites or args.has("-l -t -v -z -Z -n -B"):
        return
    for member in members_of(call, archive, args.rest):
        is_wanted = not args.rest or _fits_any(member.name, args.rest)
        name = os.path.basename(member.name) if args.has("-j") else member.name.lstrip("/")
        path = os.path.join(args.value("-d") or "", name)
        if member.is_folder or not is_wanted or _fits_any(member.name, excluded) or call.shape(path) is not Shape.FILE:
            continue
        if not (args.has("-u -f") and is_no_newer(call, member, call.path(path))):
            files.write(call, path, None)


def seven_zip(call: Call) -> None:
    args = call.args
    archive, names = args.second, args.operands[2:]
    if args.first in ("a", "u") and archive:
        excluded = [value.partition("!")[2] for value in args.values("-x")]
        packed = "".join(files.read(call, word, recursive=True) for word in names or ["."])
        deliver(call, "-" if args.has("-so") else archive, without_excluded(call, packed, excluded), How.EDIT)
        for word in names if args.has("-sdel") else []:
            deleting.delete(call, word, recursive=True)
    elif args.first in ("x", "e") and args.has("-so"):
        call.print_unknown(files.read(call, archive))
    elif args.first in ("x", "e") and not args.has("-aos -aot -aou") and args.has("-y -aoa"):
        for member in members_of(call, archive, names):
            name = os.path.basename(member.name) if args.first == "e" else member.name.lstrip("/")
            path = os.path.join(args.value("-o") or "", name)
            if (not names or _fits_any(member.name, names)) and call.shape(path) is Shape.FILE:
                files.write(call, path, None)


# gzip and its kin


def compress(call: Call) -> None:
    args = call.args
    suffix = args.value("--suffix") or _SUFFIXES.get(call.program) or _DECOMPRESSORS[call.program]
    unpacks = call.program in _DECOMPRESSORS or args.has("--decompress")
    if args.has("--list --test"):
        return
    for word in args.operands or ["-"]:
        output = args.value("-o")
        if args.has("--stdout") or (word == "-" and not output):
            call.print_unknown(files.read(call, word))
            continue
        if not output:
            output = word.removesuffix(suffix) if unpacks else word + suffix
        # Unless forced, they leave alone a file that is in the way.
        may_write = args.has("--force") or call.shape(output) is not Shape.FILE
        if output != word and may_write:
            deliver(call, output, files.read(call, word))
