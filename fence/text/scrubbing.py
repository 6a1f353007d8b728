"""Takes secrets out of text that is passed on to be used. Nothing is cut, and code, prose and JSON stay whole."""

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from fence.calls.arguments import words
from fence.text.redaction import MARK, NAME_CLUES, TOKENS, Span, compiled, without_own, without_spans

Cleaner = Callable[[str, Sequence[Any]], str]

_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?=[^\"'`]{0,200}?[A-Za-z0-9+/]{16}|[\s\w+/=\\]{1,200}-----END)"
    r"(?:[\w\s+/=:,]|\\[nr]|-(?!----))*+(?:-----END [A-Z ]{0,50}-----)?"
)
_BY_POSITION = (
    ("://", r"://[^\s/:@]{0,200}:(?![$<{%*])([^\s/\"'`;|]{1,500})@"),
    ("authorization", r"(?i:authorization)\\?[\"']?: *\\?[\"']?(?i:basic|token|digest) +([\w.~+/=-]{8,})"),
    ("bearer ", r"(?i:\bbearer) +((?=[\w.~+/=-]{0,200}?\d)[\w.~+/=-]{8,}|[\w.~+/=-]{20,})"),
    ("cookie", r"(?i:cookie)\\?[\"']?: *\\?[\"']?([\w.-]+=[\w.%+/=:-]+(?:; ?[\w.-]+=[\w.%+/=:-]+)*)"),
    ("identified by", r"(?i:identified by) +'([^'\n]{1,500})'"),
    ("curl", r"\s(?:-u|--user)[ =]?[\"']?[^\s:\"']{1,100}:(?!\$)([^\s\"';|&]+)"),
    ("--", r"(?<!\S)--(?:password|token|secret|api-key) +(?=\S{0,100}?\d)([\w.~+/=!@#-]+)"),
)
_PAIR = r"""name["']?: *["']?([\w-]{1,60})["']?,?\s{1,40}["']?value["']?: *"""
# A name, perhaps with a type, and whatever a language puts between it and its value.
_NAMED = (
    r"""(?<![\w-])(?P<name>[\w-]{3,60}+)(?:\\?["']\]?)?"""
    r"(?P<sign>[ \t]{0,40}(?:: ?(?:str|String|string) ?= ?|:=|=>|=(?!=)|:(?!:))[ \t]{0,40}|>)"
)
_QUOTED = r"""(\\?["'])(?!\$|\{\{|<|%[s(])((?:(?!\1|\$\(|`)[^\n]){1,4000})\1"""
_BARE = r"""[^\s"'`;&|\\]{1,4000}"""
_KEYWORDS = frozenset(
    "true false null none nil undefined yes no on off str string int bool boolean number bytes any object text "
    "read write inherit required optional return pass raise".split()
)
_SECRETS = frozenset("secret token password passwd passphrase apikey credential credentials dsn authorization".split())
_KINDS_OF_KEY = frozenset("api private access secret account auth client signing encryption master license".split())
_NO_SECRETS = frozenset("page next prev continuation progress cursor idempotency sync cancellation eos bos pad".split())


@functools.lru_cache(maxsize=4096)
def _names_a_secret(name: str) -> bool:
    *before, last = [word for word in words(name) if word not in ("data", "value", "base")] or [""]
    if not _NO_SECRETS.isdisjoint(before):
        return False
    if last == "key":
        return not _KINDS_OF_KEY.isdisjoint(before) or (name.isupper() and len(before) == 1 and "CACHE" not in name)
    return last in _SECRETS or last.endswith("password") or (last in ("pass", "pwd", "pat") and bool(before))


def without_tokens(text: str, own_patterns: Sequence[Any] = ()) -> str:
    """Only what is a secret by its own shape, so that no part of a command can hide behind the mark."""
    return str(compiled(f"{_PRIVATE_KEY}|{TOKENS}").sub(MARK, without_own(text, own_patterns)))


def scrub(text: str, own_patterns: Sequence[Any] = ()) -> str:
    text, lowered = without_tokens(text, own_patterns), text.lower()
    for clue, pattern in _BY_POSITION:
        if clue in lowered:
            text = without_spans(text, (found.span(1) for found in compiled(pattern).finditer(text)))
    if any(map(lowered.__contains__, NAME_CLUES)):
        text = without_spans(text, _named_values(text))
        pairs = (found for found in compiled(_PAIR).finditer(text) if _names_a_secret(found[1]))
        text = without_spans(text, filter(None, (_value(text, found.end(), ": ", starts_line=True) for found in pairs)))
    return text


def _named_values(text: str) -> Iterator[Span]:
    done = 0
    for found in compiled(_NAMED).finditer(text):
        name, start = found["name"], found.start()
        # The `n` of an escaped line break is no part of the name.
        is_after_break = text[start - 1 : start + 1] == "\\n"
        if start < done or "authorization" in name.lower() or not _names_a_secret(name[is_after_break:]):
            continue
        margin = text[max(start - 60, 0) : start].rpartition("\n")[2]
        starts_line = is_after_break or margin.strip(" \t-") in ("", "export")
        if found["sign"] == ">":
            element = compiled(r"[^<\s$][^<\n]{0,4000}(?=</)").match(text, found.end())
            span = element.span() if element and margin.endswith("<") else None
        else:
            span = _value(text, found.end(), found["sign"], starts_line=starts_line, is_variable=name.isupper())
        if span:
            done = span[1]
            yield span


def _value(text: str, at: int, sign: str, *, starts_line: bool, is_variable: bool = False) -> Span | None:
    if quoted := compiled(_QUOTED).match(text, at):
        # In `"password: " + typed + "!"`, the quote closes a string.
        return None if quoted[2][0] in " ,)+" else quoted.span(2)
    bare = compiled(_BARE).match(text, at)
    if bare is None or bare[0][0] in "$<{[(%*!":
        return None
    is_setting = sign == "=" and (starts_line or is_variable)
    value = bare[0] if is_setting and not bare[0].endswith((",", ")")) else re.split(r"[,)\]}]", bare[0])[0]
    is_name = compiled(r"[A-Za-z_][\w.]*(?:[(\[<].*)?").fullmatch(value)
    if not value or value.lower().rstrip(":") in _KEYWORDS or (is_name and not value.isalnum() and value != bare[0]):
        return None
    is_code = is_name and re.search(
        r"[.(\[<]|^[a-z_]+_\w*$|^[A-Z_]+$|^[A-Za-z]*(?i:token|secret|password|key|id)$", value
    )
    looks_issued = not is_code and len(value) >= 6 and re.search(r"\d", value) and not value.isdigit()
    ends_line = text[at + len(value) :][:1] in ("", "\n", "\r", "\\")
    is_plain_setting = is_setting and value == bare[0] and not re.match(r"[\w.]+[(\[].*[)\]]$|.*\($", value)
    is_yaml = sign.strip() == ":" and starts_line and ends_line and not is_code and not value.istitle()
    is_long = len(value) >= 24 and not is_code
    return (at, at + len(value)) if looks_issued or is_plain_setting or is_yaml or is_long else None


def scrub_value(value: Any, own_patterns: Sequence[Any] = (), key: str = "", clean: Cleaner = scrub) -> Any:
    """Keeps the shape, which a client may check against a schema: only strings change."""
    if isinstance(value, str):
        is_secret = value and (key.lower() in ("auth", "cookie") or _names_a_secret(key[-200:]))
        return MARK if is_secret else clean(value, own_patterns)
    if isinstance(value, dict):
        # A `value` is what its neighbour, or its holder, calls it.
        title = next((value[each] for each in ("name", "key", "Name") if isinstance(value.get(each), str)), key)
        return {
            name: scrub_value(item, own_patterns, title if name in ("value", "Value") else str(name), clean)
            for name, item in value.items()
        }
    if type(value) in (list, tuple):
        return type(value)(scrub_value(item, own_patterns, key, clean) for item in value)
    return value
