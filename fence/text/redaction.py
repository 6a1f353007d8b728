"""Takes secrets out of text that is stored, shown, or redacted by a rule. In doubt, it takes too much."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from fence.calls.arguments import LONGEST_NAME
from fence.facts import Invocation
from fence.system.regexes import compiled
from fence.text.secrets import finding, masks, names, shapes
from fence.text.secrets.finding import NOTHING_KNOWN, Known, Own
from fence.text.secrets.found import NAMED, Found, Text

Cleaner = Callable[[str, Known], str]

MARK = "[REDACTED]"
# Longer text is cut, which also bounds the work.
_MOST_CHARACTERS = 20_000
# Deeper arguments are redacted as one text.
_MOST_LEVELS = 8
_VALUE = r"""(?P<secret>"[^"]{1,2000}"|'[^']{1,2000}'|[^\s"'&;|]+)"""
# Where a command line takes a secret. Each pattern is tried only on text that holds one of its clues.
_BY_POSITION = (
    (("://",), r"://[^\s/:@]{0,200}:(?P<secret>[^\s/]{1,500})@"),
    (("authorization", "cookie"), r"""(?i:authorization|cookie)["']?: *["']?(?:\w{1,12} )?(?P<secret>[^"'\n]+)"""),
    (("bearer ",), r"(?i:\bbearer) +(?P<secret>[\w.~+/=-]{8,})"),
    (("password",), r"""(?i:\bpassword) +(?P<secret>'[^']{1,500}')"""),
    (("identified by",), r"""(?i:identified by) +(?P<secret>'[^']{1,500}')"""),
    (
        ("-stdin", "--with-token"),
        r"\b(?:echo|printf) +(?:-n +|['\"]?%s['\"]? +)?" + _VALUE + r" *\|[^|\n]{0,200}(?:-stdin|--with-token)",
    ),
    (("secret set",), r"\bsecret set\b[^\n;|]{0,200}? (?:-b|--body)[ =]" + _VALUE),
    ((" set ",), r" set +\S{0,100}?(?i:secret|token|password)\w{0,30} +(?!-)" + _VALUE),
    (("curl",), r"""\s(?:-u|--user)[ =]?["']?[^\s:"']{1,100}:(?P<secret>[^\s"']+)"""),
    (("mysql", "mariadb"), r"\b(?:mysql\w{0,8}|mariadb)\b[^\n;|]{0,300}? -p" + _VALUE),
    (
        ("sshpass", "login", "redis-cli"),
        r"\b(?:(?:sshpass|login)\b[^\n;|]{0,200}? -p|redis-cli\b[^\n;|]{0,200}? -a) ?" + _VALUE,
    ),
)
_NAMED = compiled(r"""(?<![\w-])(?:--(?P<flag>[\w-]{1,60})[ =](?!-)|(?P<name>[\w-]{1,60})["']?(?:=|: *| = ))""")
_REFERENCE = compiled(r"""["']?\$[({A-Z_]""")
_CUT_KEY = compiled(r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?s:.*?)(?:-----END [A-Z ]{0,50}-----|\Z)")


def _marked(text: str, found: list[Found]) -> str:
    return masks.replaced(text, finding.merged(found), lambda _: MARK)


def redact(text: str, known: Known = NOTHING_KNOWN) -> str:
    """For a command or a message that is stored or shown. Nobody uses it afterwards, so even code may go."""
    # A lone surrogate cannot be encoded, so it is spelled as an escape.
    text = text[:_MOST_CHARACTERS].encode(errors="backslashreplace").decode()
    searched = Text(text)
    found = [*finding.by_shape_or_value(searched, known, in_doubt=True), *_on_a_command_line(searched)]
    if any(map(searched.lowered.__contains__, names.CLUES)):
        found += finding.find(text, in_doubt=True)
        found += (Found(*key.span(), NAMED, "") for key in _CUT_KEY.finditer(text))
    return _marked(text, found) if found else text


def _on_a_command_line(text: Text) -> Iterator[Found]:
    matches: list[re.Match[str]] = []
    for clues, pattern in _BY_POSITION:
        if any(map(text.lowered.__contains__, clues)):
            matches += compiled(pattern).finditer(text.text)
    if any(map(text.lowered.__contains__, names.CLUES)):
        for named in _NAMED.finditer(text.text):
            is_secret = _is_secret_name(named["flag"] or named["name"])
            if is_secret and (value := compiled(_VALUE).match(text.text, named.end())):
                matches.append(value)
    for match in matches:
        # A reference such as `$TOKEN` gives nothing away, and says more than a mark would.
        if not _REFERENCE.match(match["secret"]):
            yield Found(*match.span("secret"), NAMED, "")


def with_flag_values(known: Known, runs: Iterable[Invocation]) -> Known:
    """Also knows what these commands are given as a password or a token. Only its record tells that `-p` takes one."""
    own = dict(known.own)
    for run in runs:
        for position, value in _secret_flag_values(run):
            start = run.words[position].removesuffix(value) or f"{run.words[position - 1]} "
            # With the flag in front, so that a password such as `postgres` goes only where it is one.
            for quote in ("", "'", '"'):
                own[start + quote + value] = Own("a password", run.program, value)
    return known._replace(own=own)


def _secret_flag_values(run: Invocation) -> Iterator[tuple[int, str]]:
    """Each with the position of its word."""
    given = [(flag.spellings[-1], flag.position, flag.value or "") for flag in run.parse.flags]
    for position, word in enumerate(run.words):
        if word.startswith("-"):
            name, has_value, value = word.partition("=")
            if has_value:
                given.append((name, position, value))
            else:
                given += [(name, position + 1, following) for following in run.words[position + 1 : position + 2]]
    for name, position, value in given:
        is_a_value = bool(value) and not value.startswith(("-", "$")) and position < len(run.words)
        if is_a_value and run.words[position].endswith(value) and takes_a_secret(name):
            yield position, value


def takes_a_secret(flag: str) -> bool:
    # A plain `--secret` takes the name of one.
    name = flag.lstrip("-")
    return name == "auth" or (name != "secret" and _is_secret_name(name))


def _is_secret_name(name: str) -> bool:
    return names.names_a_secret(name[-LONGEST_NAME:]) or name.lower() in ("pass", "pwd")


def _is_secret_key(key: str) -> bool:
    return names.names_a_secret(key[-LONGEST_NAME:]) or key.lower() in ("authorization", "auth", "cookie")


def redact_value(value: object, known: Known = NOTHING_KNOWN, depth: int = 0) -> object:
    """A tool's arguments. Whatever stands under a secret's name goes whole."""
    if isinstance(value, Mapping) and depth < _MOST_LEVELS:
        redacted: dict[str, object] = {}
        for key, item in value.items():
            shown_key = redact(str(key), known)
            if _is_secret_key(str(key)) or _is_secret_name(str(key)):
                redacted[shown_key] = MARK
            else:
                redacted[shown_key] = redact_value(item, known, depth + 1)
        return redacted
    if isinstance(value, list) and depth < _MOST_LEVELS:
        return [redact_value(item, known, depth + 1) for item in value]
    if isinstance(value, int | float | None):
        return value
    return redact(str(value), known)


def without_tokens(text: str, known: Known = NOTHING_KNOWN) -> str:
    """Only what is a secret by its own shape or value, so that no part of a command can hide behind the mark."""
    searched = Text(text)
    found = [*finding.by_shape_or_value(searched, known, in_doubt=True), *shapes.whole_private_keys(searched)]
    return _marked(text, found)


def scrub(text: str, known: Known = NOTHING_KNOWN) -> str:
    """For text that is passed on to be used. Nothing is cut, and code, prose and JSON stay whole."""
    return _marked(text, finding.find(text, known, in_doubt=True))


def scrub_value(value: Any, known: Known = NOTHING_KNOWN, key: str = "", clean: Cleaner = scrub) -> Any:
    """Keeps the shape, which a client may check against a schema: only strings change."""

    def treat(text: str, name: str) -> str:
        return MARK if text and _is_secret_key(name) else clean(text, known)

    return with_each_string(value, treat, key)


def with_each_string(value: Any, treat: Callable[[str, str], str], key: str = "") -> Any:
    """`treat` gets each string with the key that names it."""
    if isinstance(value, str):
        return treat(value, key)
    if type(value) in (list, tuple):
        return type(value)(with_each_string(item, treat, key) for item in value)
    if not isinstance(value, dict):
        return value
    treated = {}
    for name, item in value.items():
        naming = _name_of_value(value, key) if name in ("value", "Value") else str(name)
        treated[name] = with_each_string(item, treat, naming)
    return treated


def _name_of_value(members: dict[Any, Any], own_key: str) -> str:
    """In `{"name": "API_TOKEN", "value": …}` a neighbour names the value. With none, the dict's own key does."""
    for neighbour in ("name", "key", "Name"):
        name = members.get(neighbour)
        if isinstance(name, str):
            return name
    return own_key
