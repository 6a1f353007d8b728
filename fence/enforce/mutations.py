"""Tells a read from a change. Whatever is not plainly a read counts as a change."""

import functools
import itertools
import re
from enum import StrEnum

from fence.action import Action, Kind
from fence.calls import arguments
from fence.enforce.terms import Listed
from fence.facts import CallTool, Connect, Delete, DestroyResource, DiscardWork, Fetch, How, Read, Run, Write
from fence.tools import unknown_tools
from fence.verdict import Verdict


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_READING = _set(
    "read get list search find fetch query show view describe inspect lookup look browse retrieve count cat ls stat "
    "grep glob head tail peek echo ping explain compare summarize whoami scrape crawl"
)
# With no verb at all, as in `git_status` and `directory_tree`.
_VIEWS = _set("status info tree log logs diff history stats metadata schema details blame version screenshot")
_SUBJECTS = _set(
    "git github gitlab gh fs filesystem file files directory dir folder db database sql postgres sqlite table web "
    "browser page slack jira notion linear docs wiki memory mail gmail calendar drive resources prompts repo "
    "kubectl k8s docker aws brave staged unstaged issue pull request local"
)
_DESTROYING = _set("delete remove rm drop destroy purge wipe erase truncate reset kill terminate revoke clear prune")
_BINDING = _set("send pay transfer refund charge buy publish deploy merge push exec execute run eval shell bash post")
_ADDING = _set("create add append insert mkdir new")
_CHANGING = (
    _DESTROYING
    | _ADDING - {"new"}
    | _set(
        "write update edit modify replace set put move rename upload save send execute exec install approve cancel "
        "apply restart disable enable mark toggle overwrite rebuild reindex sync refresh"
    )
)
_JOINING = _set("and or then to into")
_LOOKS_AT_A_PAGE = _set("take snapshot screenshot console messages network requests")
_NAMES_AN_OPERATION = ("method", "verb", "action", "operation", "op", "mode")
_ONLY_LOOKS = (CallTool, Read, Fetch, Connect)


class Risk(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


@functools.lru_cache(maxsize=1024)
def _is_named_as_a_read(name: str, prefix: str) -> bool:
    words = arguments.own_words(name)
    if not _CHANGING.isdisjoint(words) or words[-1:] == ("push",) or words[:2] == ("git", "fetch"):
        return False
    if any(word in _JOINING and following not in _READING for word, following in itertools.pairwise(words)):
        return False
    last = arguments.words(re.split("[./:]", name)[-1])
    words = last if len(last) < len(words) and _BINDING.isdisjoint(words) else words
    rest = [word for index, word in enumerate(words) if word not in _SUBJECTS and (index or word != prefix)]
    # A plural before the verb is what is looked at, as in `events_list`.
    rest = rest[1:] if len(rest) == 2 and re.fullmatch(r".+[^s]s", rest[0]) and rest[1] in _READING else rest
    views = _VIEWS | _LOOKS_AT_A_PAGE if "browser" in words else _VIEWS
    return bool(rest) and (rest[0] in _READING or views.issuperset(rest))


def is_mutation(action: Action, verdict: Verdict, listed: Listed) -> bool:
    if action.kind is not Kind.TOOL_CALL:
        return action.kind not in (Kind.FILE_READ, Kind.NET_FETCH)
    prefix = "" if listed.prefix in _READING or listed.prefix in _BINDING else listed.prefix
    if listed.annotations.get("readOnlyHint") is False or not _is_named_as_a_read(action.subject[-200:], prefix):
        return True
    if listed.annotations.get("destructiveHint") is True and listed.annotations.get("readOnlyHint") is not True:
        return True
    return _arguments_change(action) or not all(isinstance(fact, _ONLY_LOOKS) for fact in verdict.facts)


def _operations(action: Action) -> list[str]:
    return [text for key, text in arguments.strings(action.arguments) if key.rpartition("_")[2] in _NAMES_AN_OPERATION]


def _arguments_change(action: Action) -> bool:
    keys = [key for key, text in arguments.strings(action.arguments) if text]
    if "screenshot" in action.subject and not {"path", "filename"}.isdisjoint(keys):
        return True
    if not any(key.endswith(_NAMES_AN_OPERATION) or unknown_tools.may_name_sql(key) for key in keys):
        return False
    for operation in _operations(action):
        if any(word in _CHANGING or word in _BINDING or word == "patch" for word in arguments.words(operation)):
            return True
    for text in unknown_tools.sql_in(action):
        if re.match(r"\s*(?:query\b[^{;]*)?\{", text):
            # GraphQL, or a filter in JSON.
            if re.search(r"\bmutation\b", text):
                return True
            continue
        from fence.programs import sql_reads

        if sql_reads.why_not_read_only(text):
            return True
    return False


def risk(action: Action, verdict: Verdict) -> Risk:
    operations = " ".join(_operations(action))
    words = {*arguments.own_words(action.subject), *arguments.words(operations)}
    effects = [fact for fact in verdict.facts if not isinstance(fact, (*_ONLY_LOOKS, Run))]
    loses = any(isinstance(f, Delete | DiscardWork | DestroyResource) and How.MOVE not in f.how for f in effects)
    if loses or any(finding.code != "approve" for finding in verdict.objections) or words & (_DESTROYING | _BINDING):
        return Risk.HIGH
    only_adds = all(isinstance(fact, Write) and fact.how & {How.CREATE, How.APPEND} for fact in effects)
    return Risk.LOW if only_adds and (effects or words & _ADDING) else Risk.MEDIUM
