"""One record for each program, in the YAML files of this folder.

A hook that starts cold has no time to load them all. It searches their text for the names, loads one record, and keeps
both in the cache for the next.
"""

import functools
import importlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from fence.programs.catalogue.record import Record, Written
from fence.system import cache
from fence.system.portable import open, os
from fence.system.regexes import compiled

FOLDER = os.path.dirname(__file__)
_HEAD = compiled(r"\n- names:\s+\[(?P<names>(?:\"[^\"]*\"|[^]])*)\](?:\n  aliases: \[(?P<aliases>[^]]*)\])?")
_CODE = compiled(r"\bcode: ([\w.]+)\.\w+")


class _Entry(NamedTuple):
    main_name: str
    text: str


@functools.cache
def families() -> dict[str, str]:
    """The text of each file."""
    texts = {}
    for name in sorted(os.listdir(FOLDER)):
        if name.endswith(".yaml"):
            with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
                texts[name.removesuffix(".yaml")] = file.read()
    return texts


def _entries(text: str) -> Iterator[tuple[str, _Entry]]:
    heads = list(_HEAD.finditer(text))
    ends = [head.start() for head in heads[1:]] + [len(text)]
    for head, end in zip(heads, ends, strict=False):
        record = text[head.start() : end]
        own_names = _listed(head["names"])
        for name in own_names:
            yield name, _Entry(name, record)
        for alias in _listed(head["aliases"] or ""):
            yield alias, _Entry(own_names[0], record)


def _listed(names: str) -> list[str]:
    return names.lower().replace(",", " ").replace('"', " ").split()


@functools.cache
def _index() -> dict[str, _Entry]:
    return {name: entry for text in families().values() for name, entry in _entries(text)}


@functools.cache
def _main_names() -> dict[str, str]:
    """For every name and alias."""
    return cache.remembered(("programs",), lambda: {name: entry.main_name for name, entry in _index().items()})


def _parse(text: str) -> list[Written]:
    import yaml

    # With this loader every scalar is text, so that `no`, `on` and `-1` stay what they are.
    written: list[Written] = yaml.load(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    return written


def _record(written: Written) -> Record:
    return Record(written, options_of=lambda name: record_of(name).options)


def load(text: str) -> list[Record]:
    return [_record(written) for written in _parse(text)]


def names() -> list[str]:
    return list(_main_names())


def is_listed(name: str) -> bool:
    return name in _main_names()


def find(name: str) -> Record | None:
    return record_of(name) if is_listed(name) else None


@functools.cache
def record_of(name: str) -> Record:
    (written,) = cache.remembered(("program", name), lambda: _parse(_index()[name].text))
    return _record(written)


def main_name(name: str) -> str:
    """The program that an alias stands for. Any other name stays as it is."""
    return _main_names().get(name, name)


def modules() -> set[str]:
    """Those below `fence.programs` that the records name."""
    return {module for text in families().values() for module in _CODE.findall(text)}


@functools.cache
def function(dotted_name: str) -> Callable[..., Any]:
    """A function such as `files.rm`. Its module is imported only now."""
    module, _, name = dotted_name.rpartition(".")
    found: Callable[..., Any] = getattr(importlib.import_module(f"fence.programs.{module}"), name)
    return found
