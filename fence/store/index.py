"""A registry's index.yaml: reading one, and building one from a folder of packs."""

import hashlib
import os
import re
import time
from typing import NamedTuple

import yaml

from fence.errors import FenceError
from fence.policy import document, pack
from fence.policy.document import Problem, Unreadable, error_for
from fence.policy.layers import ENDINGS
from fence.policy.shapes import NAME, NUMBER, PROSE, TEXT, many, record
from fence.system import storage

FILE, SIGNATURE = "index.yaml", "index.yaml.sig"
VERSION = 1
_TEXTS = many(TEXT, may_be_empty=True)
_ENTRY = {
    "name": NAME,
    "version": TEXT,
    "sha256": TEXT,
    "path": TEXT,
    "description": PROSE,
    "tags": _TEXTS,
    "fits": _TEXTS,
    "maintainer": PROSE,
}
_PACKS = many(
    record({key: (shape, "") for key, shape in _ENTRY.items()}, "name version sha256 path"), may_be_empty=True
)
_INDEX = record({"schema": (NUMBER, ""), "serial": (NUMBER, ""), "packs": (_PACKS, "")})


class Entry(NamedTuple):
    name: str
    version: str
    sha256: str
    path: str
    description: str = ""
    tags: tuple[str, ...] = ()
    fits: tuple[str, ...] = ()
    maintainer: str = ""


class Index(NamedTuple):
    serial: int
    """Rises with every change, so that an old index cannot be passed off as the current one."""
    entries: list[Entry]


def parse(data: bytes, where: str) -> Index:
    problems: list[Problem] = []
    try:
        fields = _INDEX.read(
            document.parse(data), "the index", lambda line, text: problems.append(Problem(where, line, text))
        )
    except Unreadable as error:
        raise FenceError(str(Problem(where, error.line, error.text))) from error
    if fields.get("schema", VERSION) > VERSION:
        raise FenceError(f"{where} has schema {fields['schema']:g}, which needs a newer Fence")
    entries = [
        Entry(**{**each, "tags": tuple(each.get("tags", ())), "fits": tuple(each.get("fits", ()))})
        for each in fields.get("packs", ())
    ]
    for entry in entries:
        if re.search(r"^/|(?:^|/)\.\.(?:/|$)|[\\:?#%\0]", entry.path):
            problems.append(Problem(where, None, f"the path {entry.path!r} leads out of the registry"))
    if problems:
        raise FenceError(str(problems[0]))
    return Index(int(fields.get("serial", 0)), entries)


def build(folder: str) -> Index:
    """Writes the index for the packs in a folder and in its `packs` subfolder."""
    inner = os.path.join(folder, "packs")
    paths = sorted(os.listdir(folder)) + [
        f"packs/{name}" for name in (sorted(os.listdir(inner)) if os.path.isdir(inner) else ())
    ]
    entries = [
        _entry(folder, path) for path in paths if path.endswith(ENDINGS) and path != FILE and not path.startswith(".")
    ]
    if not entries or len({entry.name for entry in entries}) < len(entries):
        raise FenceError(f"{folder} must hold at least one pack, and no two with one file name")
    path = os.path.join(folder, FILE)
    old = parse(document.read_bytes(path), path) if os.path.isfile(path) else Index(0, [])
    if old.entries == entries and old.serial:
        return old
    index = Index(max(old.serial + 1, int(time.time())), entries)
    listed = [{k: list(v) if isinstance(v, tuple) else v for k, v in entry._asdict().items() if v} for entry in entries]
    data = yaml.safe_dump(
        {"schema": VERSION, "serial": index.serial, "packs": listed}, sort_keys=False, width=200
    ).encode()
    parse(data, path)
    storage.write_atomically(path, data, 0o644)
    return index


def _entry(folder: str, path: str) -> Entry:
    loaded = pack.load(os.path.join(folder, path))
    if loaded.problems:
        raise error_for(loaded.problems)
    name, fields = os.path.splitext(os.path.basename(path))[0], loaded.fields
    about = (fields.get("description", ""), tuple(fields.get("tags", ())), tuple(fields.get("fits", ())))
    return Entry(name, fields.get("version", "1.0.0"), hashlib.sha256(loaded.data).hexdigest(), path, *about)
