"""The part of schema 2 that says what a rule requires of a call, and how often it may come."""

from fence.policy.shapes import (
    BOOLEAN,
    EXACTLY,
    NUMBER,
    REGEX,
    SIGNED,
    TEXT,
    Located,
    choice,
    many,
    record,
    table,
)

SCOPES = ("session", "project", "global")
SENSITIVITIES = ("low", "medium", "high")
_TEXTS = many(TEXT)
_REGEXES = many(REGEX)
_FROM = {"from": (_TEXTS, "The arguments to read, by dotted name, in place of the usual ones.")}
_PATTERNS = {
    "regex": (_REGEXES, "Regexes, one of which must be found in it."),
    "without_regex": (_REGEXES, "Regexes, none of which may be found in it."),
}


def _requires_something(given: Located) -> str | None:
    # `from` only says where to look.
    if all(key == "from" for key in given):
        return "this requires nothing"
    return None


def _bounds_are_in_order(given: Located) -> str | None:
    if "min" in given and "max" in given and given["min"] > given["max"]:
        return "min is more than max"
    return None


_PATHS = {
    "within": (_TEXTS, "Folders that every path must stay in, after `..` and symlinks."),
    "without": (_TEXTS, "Globs for files and folders that are off limits."),
    "relative": (BOOLEAN, "Whether a path must be relative, and stay in the working folder."),
    **_PATTERNS,
}
_URLS = {
    "public": (BOOLEAN, "Whether to refuse loopback, private, link-local and metadata addresses, and other schemes."),
    "hosts": (_TEXTS, "The only hosts, with their subdomains."),
    "without_hosts": (_TEXTS, "Hosts that are off limits, with their subdomains."),
    "by_name": (BOOLEAN, "Whether to refuse any host that is given as a number."),
}
_SQL = {"read_only": (BOOLEAN, "Whether SQL may only read.")}
_COMMANDS = {
    "allow": (_TEXTS, "The only programs and subcommands that may run."),
    "deny": (_TEXTS, "Programs and subcommands that may not run."),
}
_ARGUMENT = {
    "min": (SIGNED, "The least."),
    "max": (SIGNED, "The most."),
    "equals": (EXACTLY, "Its one value."),
    "glob": (_TEXTS, "Globs, one of which must match it."),
    "without_glob": (_TEXTS, "Globs, none of which may match it."),
    **_PATTERNS,
    "max_length": (NUMBER, "The most characters."),
    "trim": (BOOLEAN, "Whether to drop white space at its ends first."),
    "optional": (BOOLEAN, "Whether it may be missing."),
    "type": (choice(["text", "number"]), "The type that it must have."),
    "only": (choice(["text", "number"]), "Let values of any other type pass."),
}
_MEMORY = {
    "max_scope": (choice(SCOPES), "The widest `scope` argument."),
    "max_sensitivity": (choice(SENSITIVITIES), "The highest `sensitivity` argument. A secret counts as high."),
    "max_bytes": (NUMBER, "The largest payload."),
}
REQUIRE = record(
    {
        "paths": (record(_PATHS | _FROM, check=_requires_something), "Where paths may lead."),
        "urls": (record(_URLS | _FROM, check=_requires_something), "Where URLs may lead."),
        "sql": (record(_SQL | _FROM, required=["read_only"]), "What SQL may do."),
        "commands": (record(_COMMANDS | _FROM, check=_requires_something), "What a command line may run."),
        "arguments": (
            table(many(record(_ARGUMENT, check=_bounds_are_in_order))),
            "Bounds and patterns, by dotted name.",
        ),
        "memory": (record(_MEMORY | _FROM), "Limits on a write to an agent's memory."),
        "max_length": (NUMBER, "The most characters of all the arguments as JSON."),
    },
    check=_requires_something,
)
_RATE = {
    "calls": (NUMBER, "The most calls in the window."),
    "seconds": (NUMBER, "The length of the window, which slides."),
    "per_tool": (BOOLEAN, "Whether each tool has a window of its own."),
}
_SPEND = {
    "argument": (TEXT, "The dotted name of the amount."),
    "max": (NUMBER, "The most that the amounts may add up to."),
    "optional": (BOOLEAN, "Whether a call may name no amount."),
}
LIMIT = record(
    {
        "rate": (record(_RATE, required=["calls", "seconds"]), "How often the rule's calls may come."),
        "calls": (NUMBER, "The most calls in one session."),
        "spend": (record(_SPEND, required=["argument", "max"]), "A budget for one session."),
    },
    check=_requires_something,
)
REDACT = many(choice(["arguments", "results"]))
