"""Tells from a name alone, such as `drop-database` or `volumeDelete`, that something lasting is destroyed."""

from collections.abc import Sequence

from fence.facts import Tag

_DESTROYS = frozenset({"delete", "drop", "destroy", "purge", "wipe", "erase", "truncate", "terminate", "nuke"})
_ONLY_LOOKS = frozenset({"get", "list", "describe", "search", "check", "can", "preview", "plan", "restore", "cancel"})
# These end the name of what is deleted, as in `delete_table_by_id` and `remove_user_from_team`.
_JOINERS = frozenset({"by", "from", "in", "of", "for", "with", "and", "or"})
_FILLERS = frozenset({"a", "an", "the", "one", "tool", "permanently", "force", "v", "api", "operation"})
_LASTING = {
    Tag.DATABASE: frozenset(
        {"database", "db", "table", "collection", "schema", "keyspace", "dataset", "record", "row", "data", "index"}
    ),
    Tag.VOLUME: frozenset({"volume", "disk", "vm"}),
    Tag.BACKUP: frozenset({"backup", "snapshot"}),
    Tag.CREDENTIAL: frozenset({"secret", "vault", "credential"}),
    Tag.CLOUD: frozenset(
        {
            *("bucket", "cluster", "namespace", "instance", "server", "droplet", "stack", "infrastructure"),
            *("project", "repository", "repo", "branch", "release", "app", "application", "service", "site"),
            *("environment", "deployment", "function", "worker", "queue", "topic", "zone", "domain", "resource"),
            *("organization", "org", "workspace", "tenant", "account", "user", "customer", "space"),
            *("issue", "document", "channel", "board", "base", "dashboard", "workflow", "pipeline"),
            *("terraform", "pulumi", "helm"),
        }
    ),
}
# To terminate one of these ends a run, whereas a terminated instance is gone.
_ONLY_STOPPED = frozenset({"app", "application", "workflow", "pipeline", "worker"})
_CHEAP = frozenset(
    {
        *("comment", "reaction", "label", "tag", "star", "starred", "like", "follow", "following", "assignee"),
        *("reviewer", "review", "subscription", "notification", "session", "logout", "cache", "lock", "draft"),
        *("preview", "artifact", "log", "run", "relation", "link", "scroll", "pit", "cart", "silence", "webhook"),
    }
)


def singular(word: str) -> str:
    if word.endswith(("ches", "xes")) and word != "caches":
        return word.removesuffix("es")
    if word.endswith("ies"):
        return word.removesuffix("ies") + "y"
    return word.removesuffix("s")


def is_cheap(noun: str) -> bool:
    """Such things are removed all the time, and are made again in a moment."""
    return singular(noun) in _CHEAP


def object_of(words: Sequence[str], verbs: frozenset[str] = _DESTROYS) -> str | None:
    """What a destroying verb among the words acts on; "" if they do not say. None if there is no such verb."""
    words = [word for word in words if word not in _FILLERS and not word.isdigit()]
    for index, word in enumerate(words):
        if word in _ONLY_LOOKS:
            return None
        if word not in verbs:
            continue
        following = []
        for later in words[index + 1 :]:
            if later in _JOINERS:
                break
            following.append(later)
        nouns = following or words[:index]
        return singular(nouns[-1]) if nouns else ""
    return None


def stake_of(words: Sequence[str]) -> Tag | None:
    """Only a name that says what goes counts, since tools also delete shapes, tabs and notes of their own."""
    noun = object_of(words)
    if noun == "index" and "drop" in words:
        return None  # A database builds its index again. Deleting a search index loses the documents.
    if "terminate" in words and noun in _ONLY_STOPPED:
        return None
    if noun is None and "from" not in words:
        noun = _object_of_a_milder_verb(words)
    for stake, nouns in _LASTING.items():
        if noun in nouns:
            return stake
    return None


def _object_of_a_milder_verb(words: Sequence[str]) -> str | None:
    noun = object_of(words, frozenset({"remove", "rm", "reset", "flush", "clear", "empty", "uninstall"}))
    if "helm" in words and "uninstall" in words:
        return "helm"
    return noun if noun in ("database", "db", "table", "collection", "bucket", "volume", "cluster") else None
