"""The file in which Claude Code keeps the user's aliases and options, and which it loads before each command.

It is only read, never run. Nothing ties a snapshot to its session, so the newest one counts.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from fence.shell.syntax.words import unescape
from fence.system.portable import open, os
from fence.system.regexes import compiled
from fence.system.stamps import Stamps

_NAME = compiled(r"snapshot-(bash|zsh)-.*\.sh")
_QUOTED = r"\$'((?:[^'\\]|\\.)*+)'|'([^']*+)'|\\(.)"
_PIECE = compiled(f"(?s){_QUOTED}")
_ALIAS = compiled(rf"(?ms)^alias (?:-- )?(?P<name>'[^'\n]+'|[^\s=']+)=(?P<text>(?:{_QUOTED}|[^\s'\\])*+)")
_UNALIAS = compiled(r"(?m)^unalias ([\w.-]+)")
_SETOPT = compiled(r"(?m)^setopt (\w+)$")
_MOST_BYTES = 8_000_000
_MOST_KEPT = 16


class _AliasTexts(Mapping[str, str]):
    """There are often hundreds, so each is unquoted only when a command uses it."""

    def __init__(self, quoted: dict[str, str]) -> None:
        self._quoted = quoted

    def __getitem__(self, name: str) -> str:
        return _PIECE.sub(lambda piece: unescape(piece[1] or "") + (piece[2] or piece[3] or ""), self._quoted[name])

    def __contains__(self, name: object) -> bool:
        return name in self._quoted

    def __iter__(self) -> Iterator[str]:
        return iter(self._quoted)

    def __len__(self) -> int:
        return len(self._quoted)


class Snapshot(NamedTuple):
    shell: str
    aliases: Mapping[str, str]
    options: tuple[str, ...]
    """By their names in zsh."""


_kept: dict[tuple[str, str | None], tuple[Stamps, Snapshot | None]] = {}


def newest(folder: str, shell: str | None) -> Snapshot | None:
    """Of this shell, or of either. Once it has been read, this costs a `stat` of the folder and one of the file."""
    kept = _kept.get((folder, shell))
    if kept and kept[0].hold():
        return kept[1]
    before_listing = Stamps([folder])
    path = _newest_file(folder, shell)
    stamps = Stamps([folder, path] if path else [folder])
    if not before_listing.hold():
        stamps.spoil()
    snapshot = _read(path) if path else None
    if len(_kept) > _MOST_KEPT:
        _kept.clear()
    _kept[folder, shell] = stamps, snapshot
    return snapshot


def _newest_file(folder: str, shell: str | None) -> str | None:
    found = []
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        for entry in entries:
            name = _NAME.fullmatch(entry.name)
            with suppress(OSError):  # A session that ends takes its snapshot away.
                if name and shell in (None, name[1]) and entry.is_file():
                    found.append((entry.stat().st_mtime_ns, entry.path))
    return max(found)[1] if found else None


def _read(path: str) -> Snapshot | None:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            text = file.read(_MOST_BYTES).replace("\0", "")
    except OSError:
        return None
    # The functions come first, and lines of their bodies may look like these.
    options_at = text.rfind("\n# Shell Options\n")
    settings = text[max(options_at if options_at >= 0 else text.rfind("\n# Aliases\n"), 0) :]
    quoted = {alias["name"].strip("'"): alias["text"] for alias in _ALIAS.finditer(settings)}
    for name in _UNALIAS.findall(settings):
        quoted.pop(name, None)
    shell = os.path.basename(path).split("-")[1]
    options = _SETOPT.findall(settings)
    if "\nshopt -s dotglob\n" in text:
        options.append("globdots")
    return Snapshot(shell, _AliasTexts(quoted), tuple(options))
