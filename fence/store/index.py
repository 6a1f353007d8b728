"""A registry's index.yaml: reading one, and building and signing one for a folder of packs."""

import hashlib
import re
import time
from typing import Any, NamedTuple

import yaml

from fence.errors import FenceError
from fence.policy import document, pack
from fence.policy.document import Problem, Unreadable, error_for
from fence.policy.extending import ENDINGS
from fence.policy.shapes import NAME, NUMBER, PROSE, TEXT, many, record
from fence.system import storage
from fence.system.portable import os

FILE = "index.yaml"
SIGNATURE = "index.yaml.sig"
VERSION = 1

_TEXTS = many(TEXT, may_be_empty=True)
_ENTRY_FIELDS = {
    "name": NAME,
    "version": TEXT,
    "sha256": TEXT,
    "path": TEXT,
    "description": PROSE,
    "tags": _TEXTS,
    "fits": _TEXTS,
    "maintainer": PROSE,
}
_ENTRY = record(
    {key: (shape, "") for key, shape in _ENTRY_FIELDS.items()}, required=["name", "version", "sha256", "path"]
)
_INDEX = record({"schema": (NUMBER, ""), "serial": (NUMBER, ""), "packs": (many(_ENTRY, may_be_empty=True), "")})
_SPECIAL_IN_A_PATH_OR_URL = re.compile(r"[\\:?#%\0]")


class Entry(NamedTuple):
    name: str
    version: str
    sha256: str
    path: str
    description: str = ""
    tags: tuple[str, ...] = ()
    fits: tuple[str, ...] = ()
    """Globs. The pack suits a project in which one of them matches."""
    maintainer: str = ""

    def mentions(self, query: str) -> bool:
        text = " ".join([self.name, self.description, *self.tags])
        return query.lower() in text.lower()


class Index(NamedTuple):
    serial: int
    """Rises with every change, so that an old index cannot be passed off as the current one."""
    entries: list[Entry]


def parse(data: bytes, where: str) -> Index:
    problems: list[Problem] = []

    def report(line: int, text: str) -> None:
        problems.append(Problem(where, line, text))

    try:
        fields = _INDEX.read(document.parse(data), "the index", report)
    except Unreadable as error:
        raise FenceError(str(Problem(where, error.line, error.text))) from error
    if fields.get("schema", VERSION) > VERSION:
        raise FenceError(f"{where} has schema {fields['schema']:g}, which needs a newer Fence")
    entries = [_entry_of_fields(each) for each in fields.get("packs", ())]
    for entry in entries:
        if _may_lead_out(entry.path):
            problems.append(Problem(where, None, f"the path {entry.path!r} leads out of the registry"))
    if problems:
        raise FenceError(str(problems[0]))
    return Index(int(fields.get("serial", 0)), entries)


def _entry_of_fields(fields: dict[str, Any]) -> Entry:
    entry = Entry(**fields)
    return entry._replace(tags=tuple(entry.tags), fits=tuple(entry.fits))


def _may_lead_out(path: str) -> bool:
    return path.startswith("/") or ".." in path.split("/") or bool(_SPECIAL_IN_A_PATH_OR_URL.search(path))


def build(folder: str) -> Index:
    """Writes the index for the packs in a folder and in its `packs` subfolder, unless it is current."""
    entries = [_entry_of_pack(folder, path) for path in _pack_files(folder)]
    names = {entry.name for entry in entries}
    if not entries or len(names) < len(entries):
        raise FenceError(f"{folder} must hold at least one pack, and no two with one file name")

    path = os.path.join(folder, FILE)
    old = Index(serial=0, entries=[])
    if os.path.isfile(path):
        old = parse(document.read_bytes(path), path)
    if old.serial and old.entries == entries:
        return old

    new = Index(max(old.serial + 1, int(time.time())), entries)
    data = _as_yaml(new)
    parse(data, path)  # An index that Fence would refuse is not written.
    storage.write_atomically(path, data, 0o644)
    return new


def _pack_files(folder: str) -> list[str]:
    """Relative to the folder."""
    paths = [name for name in sorted(os.listdir(folder)) if name != FILE and not name.startswith(".")]
    subfolder = os.path.join(folder, "packs")
    if os.path.isdir(subfolder):
        paths += [f"packs/{name}" for name in sorted(os.listdir(subfolder))]
    return [path for path in paths if path.endswith(ENDINGS)]


def _entry_of_pack(folder: str, path: str) -> Entry:
    loaded = pack.load(os.path.join(folder, path))
    if loaded.problems:
        raise error_for(loaded.problems)
    return Entry(
        name=os.path.splitext(os.path.basename(path))[0],
        version=loaded.fields.get("version", "1.0.0"),
        sha256=hashlib.sha256(loaded.data).hexdigest(),
        path=path,
        description=loaded.fields.get("description", ""),
        tags=tuple(loaded.fields.get("tags", ())),
        fits=tuple(loaded.fields.get("fits", ())),
    )


def _as_yaml(index: Index) -> bytes:
    packs = []
    for entry in index.entries:
        packs.append({key: value for key, value in entry._asdict().items() if value})
    content = {"schema": VERSION, "serial": index.serial, "packs": packs}
    return yaml.safe_dump(content, sort_keys=False, width=200).encode()


def sign(folder: str, key_file: str) -> str:
    """Writes the signature of the folder's index, and returns that file's path."""
    from fence.store import download
    from fence.system import signatures

    signer = signatures.signer(key_file)
    signature = signer(download.fetch(os.path.abspath(folder), FILE))
    path = os.path.join(folder, SIGNATURE)
    storage.write_atomically(path, f"{signature}\n".encode(), 0o644)
    return path
