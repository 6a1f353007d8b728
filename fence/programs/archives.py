"""Archivers and compressors: they carry secrets along, and some remove what they pack."""

import os
import tarfile
import zipfile
import zlib
from itertools import islice

from fence.programs.copying import without_excluded
from fence.programs.options import Arguments, Options, as_number, split_at
from fence.shell import deleting, files
from fence.shell.call import Call
from fence.shell.globs import matches
from fence.stakes.disk import Shape
from fence.stakes.paths import within

TAR = Options("-f -C -T -X -I --file --directory --exclude --files-from --exclude-from --strip-components")
ZIP = Options("-P -b -n -t")
COMPRESS = Options("-S -o -T")
UNZIP = Options("-d -P")
_SUFFIXES = {"gzip": ".gz", "bzip2": ".bz2", "xz": ".xz", "zstd": ".zst"}
_MOST_MEMBERS = 2000
# Listing a compressed tar means unpacking it.
_MOST_UNPACKED_BYTES = 50_000_000


def tar(call: Call) -> None:
    args = TAR.parse(_with_a_dash(call.words))
    archive = args.value("-f --file") or "-"
    folder = args.value("-C --directory") or ""
    if args.has("-c --create -r --append -u --update"):
        members = [os.path.join(folder, word) for word in args.operands]
        _pack(call, archive, members, args.values("--exclude"), removes=args.has("--remove-files"))
    elif args.has("-O --to-stdout"):
        call.print_unknown(files.read(call, archive))
    elif args.has("-x --extract") and not args.has("-k --keep-old-files --skip-old-files"):
        _untar(call, args, archive, folder)


def _with_a_dash(words: list[str]) -> list[str]:
    """Turns `tar cfz out.tgz` into `tar -czf out.tgz`."""
    if not words or words[0].startswith("-"):
        return words
    letters, *rest = words
    if "f" in letters:
        letters = letters.replace("f", "") + "f"
    return [f"-{letters}", *rest]


def _untar(call: Call, args: Arguments, archive: str, folder: str) -> None:
    # `git archive HEAD | tar x` discards changes just as a checkout does.
    if archive == "-" and any(hole.reverts for hole in call.holes.within(call.input() or "")):
        call.run(["git", "checkout", "HEAD", "--", folder or "."])
    strip = as_number(args.value("--strip-components") or "", most_digits=3)
    _extract(call, archive, folder, args.operands, strip or 0)


def unzip(call: Call) -> None:
    words, _excluded = split_at(call.words, "-x")
    args = UNZIP.parse(words)
    if args.has("-p -c"):
        call.print_unknown(files.read(call, args.first))
    elif args.has("-o") and not args.has("-l -t"):
        _extract(call, args.first, args.value("-d") or "", args.rest, strip=0)


def _extract(call: Call, archive: str, folder: str, wanted: list[str], strip: int) -> None:
    """Only the files that it would land on matter."""
    for member in _expected_members(call, archive, wanted):
        name = os.path.normpath(member)
        path = os.path.join(folder, *call.holes.admit(name).split("/")[strip:])
        if _is_wanted(name, wanted) and call.shape(path) is Shape.FILE:
            files.write(call, path, None)


def _is_wanted(name: str, wanted: list[str]) -> bool:
    if not wanted:
        return True
    return any(within(name, os.path.normpath(word)) or matches(name, word) for word in wanted)


def _expected_members(call: Call, archive: str, wanted: list[str]) -> list[str]:
    """An archive that is not on disk yet is taken to hold what the command asks for."""
    if call.shape(archive) is Shape.FILE:
        origin = call.disk.origin(call.path(archive))
        if origin and os.path.isfile(origin):
            return _members(origin)
    return wanted


def _members(path: str) -> list[str]:
    names = []
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as zipped:
                return zipped.namelist()[:_MOST_MEMBERS]
        with tarfile.open(path) as archive:
            for member in islice(archive, _MOST_MEMBERS):
                names.append(member.name)
                if member.offset_data + member.size > _MOST_UNPACKED_BYTES:
                    break
    except (OSError, EOFError, ValueError, tarfile.TarError, zipfile.BadZipFile, zlib.error):
        pass
    return names


def zip_(call: Call) -> None:
    words, excluded = split_at(call.words, "-x")
    args = ZIP.parse(words)
    _pack(call, args.first or "-", args.rest, excluded, removes=args.has("-m --move"))


def compress(call: Call) -> None:
    args = COMPRESS.parse(call.words)
    suffix = _SUFFIXES.get(call.program)
    for word in args.operands or ["-"]:
        if word == "-" or args.has("-c --stdout"):
            call.print_unknown(files.read(call, word))
        elif suffix and not args.has("-d -l -t --decompress"):
            _deliver(call, word + suffix, files.read(call, word))


def _pack(call: Call, archive: str, members: list[str], excluded: list[str], *, removes: bool) -> None:
    packed = "".join(files.read(call, word, recursive=True) for word in members)
    _deliver(call, archive, without_excluded(call, packed, excluded))
    if removes:
        for word in members:
            deleting.delete(call, word, recursive=True)


def _deliver(call: Call, archive: str, packed: str) -> None:
    if archive == "-":
        call.print_unknown(packed)
    else:
        files.write(call, archive, call.holes.blend(f"<{call.holes.show(archive)}>", packed))
