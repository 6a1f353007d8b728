"""Tells a read from a change. Whatever is not plainly a read counts as a change."""

import functools
import itertools
import re
from enum import StrEnum

from fence.action import Action, Kind
from fence.calls import arguments
from fence.enforce.terms import Listed
from fence.facts import CallTool, Connect, Delete, DestroyResource, DiscardWork, Fact, Fetch, How, Read, Run, Write
from fence.tools import unknown_tools
from fence.verdict import Verdict

_READING = {
    "read", "get", "list", "search", "find", "fetch", "query", "show", "view", "describe", "inspect", "lookup",
    "look", "browse", "retrieve", "count", "cat", "ls", "stat", "grep", "glob", "head", "tail", "peek", "echo",
    "ping", "explain", "compare", "summarize", "whoami", "scrape", "crawl",
}  # fmt: skip
# A name with no verb at all is a read if it has only these, as in `git_status` and `directory_tree`.
_VIEWS = {
    "status", "info", "tree", "log", "logs", "diff", "history", "stats", "metadata", "schema", "details", "blame",
    "version", "screenshot",
}  # fmt: skip
_BROWSER_VIEWS = {"take", "snapshot", "screenshot", "console", "messages", "network", "requests"}
# These say what a tool works on, and not what it does.
_SUBJECTS = {
    "git", "github", "gitlab", "gh", "fs", "filesystem", "file", "files", "directory", "dir", "folder", "db",
    "database", "sql", "postgres", "sqlite", "table", "web", "browser", "page", "slack", "jira", "notion", "linear",
    "docs", "wiki", "memory", "mail", "gmail", "calendar", "drive", "resources", "prompts", "repo", "kubectl",
    "k8s", "docker", "aws", "brave", "staged", "unstaged", "issue", "pull", "request", "local",
}  # fmt: skip
_DESTROYING = {
    "delete", "remove", "rm", "drop", "destroy", "purge", "wipe", "erase", "truncate", "reset", "kill", "terminate",
    "revoke", "clear", "prune",
}  # fmt: skip
# What these start cannot be taken back.
_IRREVOCABLE = {
    "send", "pay", "transfer", "refund", "charge", "buy", "publish", "deploy", "merge", "push", "exec", "execute",
    "run", "eval", "shell", "bash", "post",
}  # fmt: skip
_ADDING = {"create", "add", "append", "insert", "mkdir", "new"}
_MODIFYING = {
    "write", "update", "edit", "modify", "replace", "set", "put", "move", "rename", "upload", "save", "send",
    "execute", "exec", "install", "approve", "cancel", "apply", "restart", "disable", "enable", "mark", "toggle",
    "overwrite", "rebuild", "reindex", "sync", "refresh",
}  # fmt: skip
# `new` may be an adjective, as in `list_new_messages`.
_CHANGING = _DESTROYING | _MODIFYING | (_ADDING - {"new"})
_CHANGING_OPERATIONS = _CHANGING | _IRREVOCABLE | {"patch"}
_JOINING = {"and", "or", "then", "to", "into"}
_NAMES_AN_OPERATION = ("method", "verb", "action", "operation", "op", "mode")
_ONLY_LOOKS = (CallTool, Read, Fetch, Connect)
_LONGEST_NAME = 200
_PLURAL = re.compile(r".+[^s]s")
_GRAPHQL_OR_JSON = re.compile(r"\s*(?:query\b[^{;]*)?\{")
_GRAPHQL_MUTATION = re.compile(r"\bmutation\b")


class Risk(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


def is_mutation(action: Action, verdict: Verdict, listed: Listed) -> bool:
    if action.kind is not Kind.TOOL_CALL:
        return action.kind not in (Kind.FILE_READ, Kind.NET_FETCH)
    if _is_listed_as_a_change(listed):
        return True
    if not _is_named_as_a_read(action.subject[-_LONGEST_NAME:], listed.prefix):
        return True
    if _arguments_ask_for_a_change(action):
        return True
    return not all(isinstance(fact, _ONLY_LOOKS) for fact in verdict.facts)


def _is_listed_as_a_change(listed: Listed) -> bool:
    read_only = listed.annotations.get("readOnlyHint")
    if isinstance(read_only, bool):
        return not read_only
    return listed.annotations.get("destructiveHint") is True


@functools.lru_cache(maxsize=1024)
def _is_named_as_a_read(name: str, prefix: str) -> bool:
    """`prefix` is a first word that many of the server's tools share."""
    words = arguments.own_words(name)
    if not words or _names_a_change(words):
        return False
    words = _without_namespace(name, words)
    telling = _telling_words(words, prefix)
    if not telling:
        return False
    if telling[0] in _READING or _is_plural_then_read(telling):
        return True
    views = set(_VIEWS)
    if "browser" in words:
        views |= _BROWSER_VIEWS
    return views.issuperset(telling)


def _names_a_change(words: tuple[str, ...]) -> bool:
    if not _CHANGING.isdisjoint(words):
        return True
    if words[-1] == "push" or words[:2] == ("git", "fetch"):
        return True
    # A second step must be a read too: `search_and_read` is one, and `search_and_book` is not.
    return any(word in _JOINING and following not in _READING for word, following in itertools.pairwise(words))


def _without_namespace(name: str, words: tuple[str, ...]) -> tuple[str, ...]:
    """The words after the last `.`, `/` or `:`, unless that could hide a step that cannot be taken back."""
    last_part = arguments.words(re.split("[./:]", name)[-1])
    if len(last_part) < len(words) and _IRREVOCABLE.isdisjoint(words):
        return last_part
    return words


def _telling_words(words: tuple[str, ...], prefix: str) -> list[str]:
    """Without the server's prefix and the subjects, which say nothing of what the tool does."""
    is_prefix_a_verb = prefix in _READING or prefix in _IRREVOCABLE
    if words and words[0] == prefix and not is_prefix_a_verb:
        words = words[1:]
    return [word for word in words if word not in _SUBJECTS]


def _is_plural_then_read(words: list[str]) -> bool:
    """As in `events_list`."""
    if len(words) != 2:
        return False
    noun, verb = words
    return verb in _READING and _PLURAL.fullmatch(noun) is not None


def _operations(action: Action) -> list[str]:
    """The values of arguments such as `http_method` and `action`."""
    operations = []
    for key, text in arguments.strings(action.arguments):
        last_word = key.rpartition("_")[2]
        if last_word in _NAMES_AN_OPERATION:
            operations.append(text)
    return operations


def _arguments_ask_for_a_change(action: Action) -> bool:
    keys = [key for key, text in arguments.strings(action.arguments) if text]
    saves_a_screenshot = "screenshot" in action.subject and ("path" in keys or "filename" in keys)
    if saves_a_screenshot:
        return True
    if not any(key.endswith(_NAMES_AN_OPERATION) or unknown_tools.may_name_sql(key) for key in keys):
        return False
    for operation in _operations(action):
        if not _CHANGING_OPERATIONS.isdisjoint(arguments.words(operation)):
            return True
    return any(_is_a_changing_query(query) for query in unknown_tools.sql_in(action))


def _is_a_changing_query(query: str) -> bool:
    if _GRAPHQL_OR_JSON.match(query):
        return _GRAPHQL_MUTATION.search(query) is not None
    from fence.programs import sql_reads

    return bool(sql_reads.why_not_read_only(query))


def risk(action: Action, verdict: Verdict) -> Risk:
    operations = " ".join(_operations(action))
    words = {*arguments.own_words(action.subject), *arguments.words(operations)}
    effects = [fact for fact in verdict.facts if not isinstance(fact, (*_ONLY_LOOKS, Run))]

    destroys = any(_destroys(effect) for effect in effects)
    # The ask that every change gets says nothing about this one.
    is_objected_to = any(finding.code != "approve" for finding in verdict.objections)
    sounds_grave = not words.isdisjoint(_DESTROYING | _IRREVOCABLE)
    if destroys or is_objected_to or sounds_grave:
        return Risk.HIGH

    if not all(_adds(effect) for effect in effects):
        return Risk.MEDIUM
    if effects or not words.isdisjoint(_ADDING):
        return Risk.LOW
    return Risk.MEDIUM  # Nothing is known about what it does.


def _destroys(fact: Fact) -> bool:
    return isinstance(fact, Delete | DiscardWork | DestroyResource) and How.MOVE not in fact.how


def _adds(fact: Fact) -> bool:
    return isinstance(fact, Write) and (How.CREATE in fact.how or How.APPEND in fact.how)
