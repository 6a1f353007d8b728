"""One record for each program, in the YAML files of this folder.

A hook that starts cold has no time to load them all. It searches their text for the names, and loads one record.
"""

import functools
import importlib
import os
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import yaml

from fence.programs.catalogue.record import Record

FOLDER = os.path.dirname(__file__)
_HEAD = re.compile(r"\n- names:\s+\[(?P<names>(?:\"[^\"]*\"|[^]])*)\](?:\n  aliases: \[(?P<aliases>[^]]*)\])?")
_CODE = re.compile(r"\bcode: ([\w.]+)\.\w+")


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


def load(text: str) -> list[Record]:
    # With this loader every scalar is text, so that `no`, `on` and `-1` stay what they are.
    written: Any = yaml.load(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    return [Record(each, options_of=lambda name: record_of(name).options) for each in written]


@functools.cache
def _loaded(text: str) -> Record:
    (record,) = load(text)
    return record


def names() -> list[str]:
    return list(_index())


def is_listed(name: str) -> bool:
    return name in _index()


def find(name: str) -> Record | None:
    entry = _index().get(name)
    return _loaded(entry.text) if entry else None


def record_of(name: str) -> Record:
    return _loaded(_index()[name].text)


def main_name(name: str) -> str:
    """The program that an alias stands for. Any other name stays as it is."""
    entry = _index().get(name)
    return entry.main_name if entry else name


def modules() -> set[str]:
    """Those below `fence.programs` that the records name."""
    return {module for text in families().values() for module in _CODE.findall(text)}


@functools.cache
def function(dotted_name: str) -> Callable[..., Any]:
    """A function such as `files.rm`. Its module is imported only now."""
    module, _, name = dotted_name.rpartition(".")
    found: Callable[..., Any] = getattr(importlib.import_module(f"fence.programs.{module}"), name)
    return found
