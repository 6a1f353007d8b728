"""Takes secrets out of text before it is stored, shipped or shown. In doubt, it takes too much."""

import functools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from fence.text.secret_names import names_a_secret

Span = tuple[int, int]

MARK = "[REDACTED]"
# Longer text is cut, which also bounds the work.
_MOST_CHARACTERS = 20_000
# Up to this length, one search for all clues is quicker than looking for each.
_SHORT_TEXT = 300
# Deeper arguments are redacted as one text.
_MOST_LEVELS = 8
_VALUE = r"""(?P<secret>"[^"]{1,2000}"|'[^']{1,2000}'|[^\s"'&;|]+)"""
_PRIVATE_KEY = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?s:.*?)(?:-----END [A-Z ]{0,50}-----|\Z)"
# In JSON that is inside a string, a token may follow an escaped line break.
TOKENS = (
    r"(?:\b|(?<=\\[nrt]))"
    r"(?:sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{10,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}"
    r"|xox[a-z]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|npm_[A-Za-z0-9]{30,}"
    r"|pypi-[\w-]{40,}|hf_[A-Za-z0-9]{30,}|SG\.[\w-]{16,}\.[\w-]{16,}|(?<!-)eyJ[\w-]{6,}\.[\w-]{6,}\.[\w-]*)"
)
# Each pattern is tried only on text that holds one of its clues.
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
_ANY_CLUE = "|".join(re.escape(clue) for clues, _ in _BY_POSITION for clue in clues)
NAME_CLUES = ("secret", "token", "pass", "key", "credential", "pwd", "_pat", "dsn")
_NAMED = r"""(?<![\w-])(?:--(?P<flag>[\w-]{1,60})[ =](?!-)|(?P<name>[\w-]{1,60})["']?(?:=|: *| = ))"""
_REFERENCE = r"""["']?\$[({A-Z_]"""
# Patterns are compiled at their first use, because most runs need few of them.
compiled = functools.cache(re.compile)


def redact(text: str, own_patterns: Sequence[Any] = ()) -> str:
    text = without_own(_without_surrogates(text[:_MOST_CHARACTERS]), own_patterns)
    lowered = text.lower()
    text = compiled(f"{_PRIVATE_KEY}|{TOKENS}").sub(MARK, text)
    may_hold_a_clue = len(text) > _SHORT_TEXT or compiled(_ANY_CLUE).search(lowered)
    if may_hold_a_clue:
        for clues, pattern in _BY_POSITION:
            if holds_any(lowered, clues):
                text = _without_matches(text, compiled(pattern).finditer(text))
    if holds_any(lowered, NAME_CLUES):
        text = _without_matches(text, _named_values(text))
    return text


def holds_any(text: str, clues: Iterable[str]) -> bool:
    return any(map(text.__contains__, clues))  # Quicker than a generator, and every logged string comes here.


def without_own(text: str, own_patterns: Sequence[Any]) -> str:
    """Takes out whatever the patterns from the person's settings match."""
    for pattern in own_patterns:
        text = pattern.sub(_mark_unless_empty, _without_surrogates(text))
    return text


def _mark_unless_empty(found: Any) -> str:
    return MARK if found.group(0) else ""


def _without_surrogates(text: str) -> str:
    """A lone surrogate cannot be encoded, so it is spelled as an escape."""
    return text.encode(errors="backslashreplace").decode()


def _named_values(text: str) -> Iterator[re.Match[str]]:
    """The value after each flag or name that sounds like a secret's."""
    for named in compiled(_NAMED).finditer(text):
        if not _is_secret_name(named["flag"] or named["name"]):
            continue
        if value := compiled(_VALUE).match(text, named.end()):
            yield value


def _is_secret_name(name: str) -> bool:
    return (names_a_secret(name) and not name.endswith("-stdin")) or name.lower() in ("pass", "pwd")


def _without_matches(text: str, matches: Iterable[re.Match[str]]) -> str:
    # A reference such as `$TOKEN` gives nothing away, and says more than a mark would.
    spans = [found.span("secret") for found in matches if not compiled(_REFERENCE).match(found["secret"])]
    return without_spans(text, spans)


def without_spans(text: str, spans: Iterable[Span]) -> str:
    """The spans come in order. One that starts inside an earlier one is skipped."""
    pieces = []
    done = 0
    for start, end in spans:
        if start >= done:
            pieces += [text[done:start], MARK]
            done = end
    pieces.append(text[done:])
    return "".join(pieces)


def redact_value(value: object, own_patterns: Sequence[Any] = (), depth: int = 0) -> object:
    """A tool's arguments. Whatever stands under a secret's name goes whole."""
    if isinstance(value, Mapping) and depth < _MOST_LEVELS:
        redacted: dict[str, object] = {}
        for key, item in value.items():
            shown_key = redact(str(key), own_patterns)
            if _is_secret_key(str(key)):
                redacted[shown_key] = MARK
            else:
                redacted[shown_key] = redact_value(item, own_patterns, depth + 1)
        return redacted
    if isinstance(value, list) and depth < _MOST_LEVELS:
        return [redact_value(item, own_patterns, depth + 1) for item in value]
    if isinstance(value, int | float | None):
        return value
    return redact(str(value), own_patterns)


def _is_secret_key(key: str) -> bool:
    return _is_secret_name(key) or key.lower() in ("authorization", "auth", "cookie")
