"""Archivers and compressors: they carry secrets along, and some remove what they pack."""

import os
import tarfile
import zipfile
import zlib
from itertools import islice

from fence.programs.copying import without_excluded
from fence.programs.options import Options
from fence.shell import files
from fence.shell.call import Call
from fence.shell.globs import matches
from fence.stakes.disk import Shape
from fence.stakes.paths import within

TAR = Options("-f -C -T -X -I --file --directory --exclude --files-from --exclude-from --strip-components")
ZIP = Options("-P -b -n -t")
COMPRESS = Options("-S -o -T")
UNZIP = Options("-d -P")
_MOST_MEMBERS = 2000
# Listing a compressed tar means unpacking it.
_MOST_UNPACKED_BYTES = 50_000_000


def tar(call: Call) -> None:
    words = call.words
    if words and not words[0].startswith("-"):
        letters = words[0]
        words = [f"-{letters.replace('f', '')}{'f' * ('f' in letters)}", *words[1:]]
    args = TAR.parse(words)
    archive, folder = args.value("-f --file") or "-", args.value("-C --directory") or ""
    members = [os.path.join(folder, word) for word in args.operands]
    if args.has("-c --create -r --append -u --update"):
        packed = "".join(files.read(call, word, recursive=True) for word in members)
        _deliver(call, archive, without_excluded(call, packed, args.values("--exclude")))
        for word in members if args.has("--remove-files") else ():
            files.delete(call, word, recursive=True)
    elif args.has("-O --to-stdout"):
        call.print_unknown(files.read(call, archive))
    elif args.has("-x --extract") and not args.has("-k --keep-old-files --skip-old-files"):
        if archive == "-" and any(hole.reverts for hole in call.holes.within(call.input() or "")):
            call.run(["git", "checkout", "HEAD", "--", folder or "."])
        strip = args.value("--strip-components") or "0"
        _extract(call, archive, folder, args.operands, int(strip[:3]) if strip.isdecimal() else 0)


def unzip(call: Call) -> None:
    args = UNZIP.parse(call.words[: call.words.index("-x")] if "-x" in call.words else call.words)
    if args.has("-p -c"):
        call.print_unknown(files.read(call, args.first))
    elif args.has("-o") and not args.has("-l -t"):
        _extract(call, args.first, args.value("-d") or "", args.operands[1:], 0)


def _extract(call: Call, archive: str, folder: str, wanted: list[str], strip: int) -> None:
    """Only the files that it would land on matter."""
    origin = call.disk.origin(call.path(archive)) if call.shape(archive) is Shape.FILE else None
    for name in map(os.path.normpath, _members(origin) if origin and os.path.isfile(origin) else wanted):
        is_wanted = not wanted or any(within(name, os.path.normpath(w)) or matches(name, w) for w in wanted)
        path = os.path.join(folder, *call.holes.admit(name).split("/")[strip:])
        if is_wanted and call.shape(path) is Shape.FILE:
            files.write(call, path, None)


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
    cut = call.words.index("-x") if "-x" in call.words else len(call.words)
    args = ZIP.parse(call.words[:cut])
    packed = "".join(files.read(call, word, recursive=True) for word in args.operands[1:])
    _deliver(call, args.first or "-", without_excluded(call, packed, call.words[cut + 1 :]))
    for word in args.operands[1:] if args.has("-m --move") else ():
        files.delete(call, word, recursive=True)


def compress(call: Call) -> None:
    args = COMPRESS.parse(call.words)
    suffix = {"gzip": ".gz", "bzip2": ".bz2", "xz": ".xz", "zstd": ".zst"}.get(call.program)
    for word in args.operands or ["-"]:
        if word == "-" or args.has("-c --stdout"):
            call.print_unknown(files.read(call, word))
        elif suffix and not args.has("-d -l -t --decompress"):
            _deliver(call, word + suffix, files.read(call, word))


def _deliver(call: Call, archive: str, packed: str) -> None:
    if archive == "-":
        call.print_unknown(packed)
    else:
        files.write(call, archive, call.holes.blend(f"<{call.holes.show(archive)}>", packed))
