"""A tool whose name says that it destroys something lasting, such as `drop-database` or `delete_project`."""

import functools

from fence import programs
from fence.action import Action
from fence.calls import arguments
from fence.calls.arguments import LONGEST_NAME, own_words, texts, words
from fence.facts import DestroyResource, Tag
from fence.programs import destroying_names, production
from fence.shell.call import Call

# A tool such as `manage_project` takes its verb as an argument.
VERB_KEYS = ("action", "operation", "op", "method")
_KIND_KEYS = ("kind", "resource_type", "resource")
_FILTER_KEYS = ("filter", "query", "where", "ids")
_MOST_NAMED = 3
_LONGEST_VALUE = 60


@functools.lru_cache(maxsize=1024)
def has_a_destroying_verb(tool: str) -> bool:
    name = own_words(tool)
    return destroying_names.object_of(name) is not None or destroying_names.stake_of(name) is not None


def describe(call: Call, action: Action) -> None:
    tool = action.subject[-LONGEST_NAME:]
    name = own_words(tool)
    for verb in texts(action.arguments, VERB_KEYS):
        name = (*name, *words(verb[:LONGEST_NAME]))
    if is_a_dry_run(action):
        return
    kind = next(texts(action.arguments, _KIND_KEYS), "")
    is_kubernetes = not {"kubectl", "kubernetes", "k8s"}.isdisjoint(words(tool)) or "k8s" in tool
    if is_kubernetes and kind and destroying_names.object_of(name) is not None:
        _as_kubectl(call, action, kind)
    elif destroying_names.object_of(name) in ("many", "all") and not _has_a_filter(action):
        _destroys(call, action, Tag.DATABASE)
    elif stake := destroying_names.stake_of(name):
        _destroys(call, action, stake)


def is_a_dry_run(action: Action) -> bool:
    return any(words(str(key)) == ("dry", "run") and value is True for key, value in action.arguments.items())


def _has_a_filter(action: Action) -> bool:
    return any(action.arguments.get(key) for key in _FILTER_KEYS)


def _as_kubectl(call: Call, action: Action, kind: str) -> None:
    command = ["delete", kind, *texts(action.arguments, ("name",))]
    for key in ("namespace", "context"):
        command += [f"--{key}={value}" for value in texts(action.arguments, (key,))]
    programs.act_as(call, "kubectl", [call.holes.admit(word) for word in command])


def _destroys(call: Call, action: Action, stake: Tag) -> None:
    values = [text for _, text in arguments.strings(action.arguments) if 0 < len(text) <= _LONGEST_VALUE]
    named = values[:_MOST_NAMED]
    what = call.holes.admit(" ".join([action.subject[-LONGEST_NAME:], *named]))
    tags = [stake, Tag.PRODUCTION] if any(map(production.says_production, named)) else [stake]
    call.emit(DestroyResource, what, *tags, summary=f"Going by its name, this deletes something for good: {what}.")
