"""Takes secrets out of text before it is stored, shipped or shown. In doubt, it takes too much."""

import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fence.text.secret_names import names_a_secret

Span = tuple[int, int]

MARK = "[REDACTED]"
# Longer text is cut, which also bounds the work.
_MOST_CHARACTERS = 20_000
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
compiled = functools.cache(re.compile)


def redact(text: str, own_patterns: Sequence[Any] = ()) -> str:
    text = without_own(text[:_MOST_CHARACTERS].encode(errors="backslashreplace").decode(), own_patterns)
    text, lowered = compiled(f"{_PRIVATE_KEY}|{TOKENS}").sub(MARK, text), text.lower()
    for clues, pattern in _BY_POSITION if len(text) > 300 or compiled(_ANY_CLUE).search(lowered) else ():
        if any(map(lowered.__contains__, clues)):
            text = _without(text, compiled(pattern).finditer(text))
    if any(map(lowered.__contains__, NAME_CLUES)):
        names = (found for found in compiled(_NAMED).finditer(text) if _is_secret_name(found["flag"] or found["name"]))
        text = _without(text, filter(None, (compiled(_VALUE).match(text, name.end()) for name in names)))
    return text


def without_own(text: str, own_patterns: Sequence[Any]) -> str:
    for pattern in own_patterns:
        text = pattern.sub(
            lambda found: MARK if found.group(0) else "", text.encode(errors="backslashreplace").decode()
        )
    return text


def _is_secret_name(name: str) -> bool:
    return (names_a_secret(name) and not name.endswith("-stdin")) or name.lower() in ("pass", "pwd")


def _without(text: str, matches: Iterable[re.Match[str]]) -> str:
    # A reference such as `$TOKEN` gives nothing away, and says more than a mark would.
    secrets = (found for found in matches if not re.match(r"""["']?\$[({A-Z_]""", found["secret"]))
    return without_spans(text, (found.span("secret") for found in secrets))


def without_spans(text: str, spans: Iterable[Span]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        if start >= done:
            pieces += [text[done:start], MARK]
            done = end
    return "".join([*pieces, text[done:]])


def redact_value(value: object, own_patterns: Sequence[Any] = (), depth: int = 0) -> object:
    """A tool's arguments. Whatever stands under a secret's name goes whole."""
    if isinstance(value, Mapping) and depth < 8:
        return {
            redact(str(key), own_patterns): MARK
            if _is_secret_key(str(key))
            else redact_value(item, own_patterns, depth + 1)
            for key, item in value.items()
        }
    if isinstance(value, list) and depth < 8:
        return [redact_value(item, own_patterns, depth + 1) for item in value]
    return value if isinstance(value, int | float | None) else redact(str(value), own_patterns)


def _is_secret_key(key: str) -> bool:
    return _is_secret_name(key) or key.lower() in ("authorization", "auth", "cookie")
