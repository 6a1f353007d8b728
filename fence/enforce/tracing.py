"""Traces data from one call's result into later calls: what to remember, and where in a call to look for it."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fence.action import Action
from fence.calls import arguments
from fence.enforce.enforcer import Case, Enforcer
from fence.enforce.taint import Hit, Source
from fence.enforce.terms import Ruling
from fence.facts import CallTool, Fact, Read, Write
from fence.policy import patterns
from fence.system.portable import os
from fence.text.redaction import redact
from fence.verdict import Verdict

_NAMES_A_PATH = re.compile(r"(?:path|file|source|destination|directory)s?$")
_SUBJECT_KEYS = ("path", "paths", "query", *arguments.URLS)
_LONGEST_SUBJECT = 200
_MOST_PATHS_LOOKED_AT = 10
_MOST_FACTS = 100


class _CallData(NamedTuple):
    paths: list[str]
    others: list[str]


def data_in(action: Action) -> _CallData:
    sent = [action.arguments, action.metadata]
    paths = []
    others = []
    for key, text in arguments.strings(sent):
        if _NAMES_A_PATH.search(key) and "://" not in text:
            paths.append(text)
        else:
            others.append(text)
    others += arguments.keys_and_numbers(sent)
    return _CallData(paths, others)


def remember(enforcer: Enforcer, ruling: Ruling, texts: Iterable[str]) -> None:
    """Takes in what a call's result says, to find it again in later calls."""
    if patterns.fits(ruling.action.tool_name, list(ruling.settings.taint_trusted)):
        return
    data = data_in(ruling.action)
    source = _source_of(ruling, data.paths)
    own = list(data.paths)
    if ruling.is_mutation:
        own += data.others
    own += source.paths
    enforcer.taint.remember(texts, source, ruling.settings, own)


def _source_of(ruling: Ruling, paths: list[str]) -> Source:
    action = ruling.action
    subject = next(arguments.texts(action.arguments, _SUBJECT_KEYS), "")
    name = redact(f"{action.tool_name} {subject[:_LONGEST_SUBJECT]}".strip(), ruling.secrets)
    on_files = [fact for fact in ruling.verdict.facts if isinstance(fact, Read | Write)]
    if on_files:
        return Source(name, _paths_of(on_files[:_MOST_FACTS]))
    names_a_folder = any(os.path.isdir(os.path.join(action.cwd, path)) for path in paths[:_MOST_PATHS_LOOKED_AT])
    return Source(name, is_listing=names_a_folder)


def carried_by(case: Case, verdict: Verdict, changes: Sequence[Fact]) -> Hit | None:
    """Data in this call that came from an earlier result. `changes` are its facts that change files here."""
    settings = case.settings
    taint = case.enforcer.taint
    only_writes_files = all(isinstance(fact, CallTool | Write) for fact in verdict.facts)
    targets = _paths_of(changes) if only_writes_files else frozenset()
    data = data_in(case.call.action)
    if hit := taint.find(data.others, targets, settings):
        return hit
    return taint.find(data.paths, targets, settings, are_paths=settings.taint_scope == "mutations")


def _paths_of(facts: Sequence[Fact]) -> frozenset[str]:
    return frozenset(path for fact in facts for path in fact.paths)
