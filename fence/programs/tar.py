"""tar: what it packs and removes, and which files an archive lands on."""

from collections.abc import Iterator
from typing import NamedTuple

from fence.facts import How
from fence.programs import archives, copying, lists, placing, sed
from fence.programs.archives import Member
from fence.programs.words import as_number
from fence.shell import deleting, files, globs
from fence.shell.arguments import Arguments
from fence.shell.call import Call
from fence.shell.holes import as_written, is_known
from fence.stakes.disk import Shape
from fence.stakes.paths import name_of, upwards
from fence.system.portable import os

# Each flag that changes how later words are read, with the setting that it changes.
_SWITCHES = {
    "--anchored": {"is_anchored": True},
    "--no-anchored": {"is_anchored": False},
    "--ignore-case": {"is_caseless": True},
    "--no-ignore-case": {"is_caseless": False},
    "--wildcards": {"has_wildcards": True},
    "--no-wildcards": {"has_wildcards": False},
    "--wildcards-match-slash": {"crosses_slashes": True},
    "--no-wildcards-match-slash": {"crosses_slashes": False},
    "--recursion": {"descends": True},
    "--no-recursion": {"descends": False},
}
_USUAL_EXCLUDES = {
    "--exclude-vcs": [".git", ".gitignore", ".gitattributes", ".gitmodules", ".hg", ".svn", ".bzr", "CVS"],
    "--exclude-backups": [".#*", "*~", "#*#"],
}


class _Matching(NamedTuple):
    is_anchored: bool | None = None
    """None leaves it to the pattern: a member's name is anchored, and an exclusion is not."""
    is_caseless: bool = False
    has_wildcards: bool = True
    crosses_slashes: bool = True
    descends: bool = True


class _Pattern(NamedTuple):
    text: str
    matching: _Matching

    def fits(self, name: str, *, is_anchored: bool) -> bool:
        """A folder's pattern also fits what the folder holds."""
        if self.matching.is_anchored is not None:
            is_anchored = self.matching.is_anchored
        parts = name.rstrip("/").split("/")
        starts = [0] if is_anchored else range(len(parts))
        ends = range(1, len(parts) + 1) if self.matching.descends or not is_anchored else [len(parts)]
        return any(self._fits_exactly("/".join(parts[start:end])) for start in starts for end in ends if start < end)

    def _fits_exactly(self, name: str) -> bool:
        pattern, matching = as_written(self.text).rstrip("/"), self.matching
        if not matching.has_wildcards:
            return name.lower() == pattern.lower() if matching.is_caseless else name == pattern
        if not matching.crosses_slashes and name.count("/") != pattern.count("/"):
            return False
        return globs.fits(name, pattern, caseless=matching.is_caseless)


class _Named(NamedTuple):
    """An operand, with what the flags before it have set."""

    pattern: _Pattern
    folder: str
    excluded: tuple[_Pattern, ...]
    tags: tuple[str, ...]
    """The names of files that keep their folder out of the archive."""


class _Selection:
    """Reads the words in order, because `-C` and `--exclude` count only for the names after them."""

    def __init__(self, call: Call, args: Arguments) -> None:
        self.named: list[_Named] = []
        self.folder = ""
        self.excluded: tuple[_Pattern, ...] = ()
        self.starting_folder: str | None = None
        self._tags: tuple[str, ...] = ()
        self._call = call
        self._matching = _Matching()
        self._ends_with_nul = False
        flags = [(flag.position, flag.spellings[-1], flag.value or "") for flag in args.listed]
        operands = [
            (position, "--add-file", word) for position, word in zip(args.positions, args.operands, strict=True)
        ]
        for _, flag, value in sorted(flags + operands):
            self._read(flag, value)

    def _read(self, flag: str, value: str) -> None:
        if flag in _SWITCHES:
            self._matching = self._matching._replace(**_SWITCHES[flag])
        elif flag in ("--null", "--no-null"):
            self._ends_with_nul = flag == "--null"
        elif flag == "--directory":
            self.folder = os.path.join(self.folder, value)
        elif flag == "--add-file":
            self.named.append(_Named(_Pattern(value, self._matching), self.folder, self.excluded, self._tags))
        elif flag == "--files-from":
            for name in lists.entries(self._call, value, ends_with_nul=self._ends_with_nul):
                self._read("--add-file", name)
        elif flag == "--exclude":
            self.excluded += (_Pattern(value, self._matching),)
        elif flag == "--exclude-from":
            self.excluded += tuple(_Pattern(text, self._matching) for text in lists.entries(self._call, value))
        elif flag.startswith("--exclude-tag"):
            self._tags += (value,)
        elif flag == "--starting-file":
            self.starting_folder = self.folder
        elif flag in _USUAL_EXCLUDES:
            self.excluded += tuple(_Pattern(text, _Matching()) for text in _USUAL_EXCLUDES[flag])


def tar(call: Call) -> None:
    args = lists.with_values_expanded(call, call.args.options.parse(_with_dashes(call.args)))
    if args.has("--help --usage --version --show-defaults --show-snapshot-field-ranges"):
        return
    archive = args.value("--file") or "-"
    for index in args.values("--index-file")[-1:]:
        files.write(call, index, None)
    if args.has("--create --append --update"):
        _pack(call, args, archive)
    elif args.has("--delete"):
        files.write(call, archive, None)
    elif args.has("--to-stdout"):
        call.print_unknown(files.read(call, archive))
    elif command := args.value("--to-command"):
        call.shell(command, via="tar")
    elif args.has("--extract"):
        _unpack(call, args, archive)


def _with_dashes(args: Arguments) -> list[str]:
    """Turns `tar cfC out.tar src` into `tar -c -f out.tar -C src`."""
    if not args.words or args.words[0].startswith("-"):
        return list(args.words)
    letters, *rest = args.words
    words = []
    for letter in as_written(letters):
        words.append(f"-{letter}")
        if words[-1] in args.options.take_a_value and rest:
            words.append(rest.pop(0))
    return words + rest


# Packing


def _pack(call: Call, args: Arguments, archive: str) -> None:
    selection = _Selection(call, args)
    packed = ""
    for named in selection.named:
        content = files.read(call, os.path.join(named.folder, named.pattern.text), recursive=True)
        packed += copying.without_excluded(call, content, [pattern.text for pattern in named.excluded])
    how = How.EDIT
    if args.has("--create"):
        # In `tar cf a.py b.py`, the archive's name has been forgotten.
        how = How.REPLACE if archives.ARCHIVE_ENDING.search(archive) else How.DISCARD
        _back_up(call, args, call.path(archive))
    remote = copying.REMOTE.fullmatch(archive)
    if remote and "@" in archive and not args.has("--force-local"):
        call.send(packed, remote[1])
    else:
        archives.deliver(call, archive, packed, how)
    if args.has("--remove-files"):
        for named in selection.named:
            _remove(call, args, named)


def _back_up(call: Call, args: Arguments, path: str) -> None:
    # To tar, -b is the blocking factor.
    suffix = copying.backup_suffix(args) if args.has("--backup --suffix") else None
    if suffix is not None and call.shape(path) is Shape.FILE:
        placing.back_up(call, path, suffix)


def _remove(call: Call, args: Arguments, named: _Named) -> None:
    word = named.pattern.text.rstrip("/") or "/"
    if args.has("--dereference") and call.shape(os.path.join(named.folder, word)) is Shape.FOLDER:
        word += "/"
    # An update goes through a folder that the archive has, whatever it is told.
    tags = () if args.has("--update") else named.tags
    descends = named.pattern.matching.descends or args.has("--update")
    top = call.path(os.path.join(named.folder, word))
    if not named.excluded and not tags:
        deleting.delete(call, os.path.join(named.folder, word), recursive=descends)
        return

    def is_left_out(name: str, path: str) -> bool:
        if any(pattern.fits(name, is_anchored=False) for pattern in named.excluded):
            return True
        if not descends and os.path.isdir(path):
            return True
        packed_folders = [folder for folder in upwards(os.path.dirname(path)) if len(folder) >= len(top)]
        if name_of(path) in args.values("--exclude-tag"):
            packed_folders = packed_folders[1:]  # With this flag, the tag itself is packed.
        return any(os.path.lexists(os.path.join(folder, tag)) for folder in packed_folders for tag in tags)

    archives.remove_packed(call, named.folder, word, is_left_out)


# Unpacking


def _unpack(call: Call, args: Arguments, archive: str) -> None:
    selection = _Selection(call, args)
    # `git archive HEAD | tar x` discards changes just as a checkout does.
    if archive == "-" and any(hole.reverts for hole in call.holes.within(call.input() or "")):
        if not args.has("--keep-old-files --skip-old-files"):
            call.run(["git", "checkout", "HEAD", "--", selection.folder or "."])
        return
    for member, folder in _chosen(call, args, archive, selection):
        name = _renamed(args, member.name, archive)
        if name and call.shape(os.path.join(folder, name)) not in (None, Shape.MISSING):
            _land(call, args, member, call.path(os.path.join(folder, name), follow=False))


def _chosen(call: Call, args: Arguments, archive: str, selection: _Selection) -> Iterator[tuple[Member, str]]:
    """Each member that is unpacked, with the folder that it goes into."""
    wanted = [named.pattern.text for named in selection.named]
    for member in archives.members_of(call, archive, wanted):
        names = (member.name, os.path.normpath(member.name))
        if any(pattern.fits(member.name, is_anchored=False) for pattern in selection.excluded):
            continue
        if not selection.named:
            yield member, selection.folder if selection.starting_folder is None else selection.starting_folder
        for named in selection.named:
            pattern = named.pattern._replace(text=os.path.normpath(named.pattern.text))
            if not is_known(pattern.text) or any(pattern.fits(name, is_anchored=True) for name in names):
                yield member, named.folder
                break


def _renamed(args: Arguments, name: str, archive: str) -> str:
    for script in args.values("--transform"):
        apply = sed.as_filter(as_written(script), extended=False, quiet=False)
        name = apply(name) if apply else name
    strip = as_number(args.value("--strip-components") or "", most_digits=3) or 0
    is_absolute = name.startswith("/") and args.has("--absolute-names")
    name = "/" * is_absolute + "/".join(name.strip("/").split("/")[strip:])
    if name and args.has("--one-top-level"):
        top = args.value("--one-top-level") or archives.ARCHIVE_ENDING.sub("", name_of(archive))
        if os.path.normpath(name).partition("/")[0] != top:
            return os.path.join(top, name)
    return name


def _land(call: Call, args: Arguments, member: Member, path: str) -> None:
    """Something is at the path already."""
    shape = call.disk.shape(path)
    if args.has("--recursive-unlink") and shape is Shape.FOLDER and name_of(member.name) != ".":
        deleting.delete(call, path, recursive=True)
    if shape is Shape.FOLDER or args.has("--keep-old-files --skip-old-files"):
        return
    if args.has("--keep-newer-files") and archives.is_no_newer(call, member, path):
        return
    if shape is Shape.LINK:
        follows = args.has("--dereference") and (member.is_folder or args.has("--overwrite"))
        if not follows and not (member.is_folder and args.has("--keep-directory-symlink")):
            deleting.delete(call, path)
        if not follows or member.is_folder:
            return
    _back_up(call, args, path)
    files.write(call, path, None)
