"""Takes secrets out of text that is passed on to be used. Nothing is cut, and code, prose and JSON stay whole."""

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from fence.calls.arguments import LONGEST_NAME, words
from fence.text.redaction import MARK, NAME_CLUES, TOKENS, Span, compiled, holds_any, without_own, without_spans

Cleaner = Callable[[str, Sequence[Any]], str]

_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?=[^\"'`]{0,200}?[A-Za-z0-9+/]{16}|[\s\w+/=\\]{1,200}-----END)"
    r"(?:[\w\s+/=:,]|\\[nr]|-(?!----))*+(?:-----END [A-Z ]{0,50}-----)?"
)
# Each pattern is tried only on text that holds its clue. Group 1 is the secret.
_BY_POSITION = (
    ("://", r"://[^\s/:@]{0,200}:(?![$<{%*])([^\s/\"'`;|]{1,500})@"),
    ("authorization", r"(?i:authorization)\\?[\"']?: *\\?[\"']?(?i:basic|token|digest) +([\w.~+/=-]{8,})"),
    ("bearer ", r"(?i:\bbearer) +((?=[\w.~+/=-]{0,200}?\d)[\w.~+/=-]{8,}|[\w.~+/=-]{20,})"),
    ("cookie", r"(?i:cookie)\\?[\"']?: *\\?[\"']?([\w.-]+=[\w.%+/=:-]+(?:; ?[\w.-]+=[\w.%+/=:-]+)*)"),
    ("identified by", r"(?i:identified by) +'([^'\n]{1,500})'"),
    ("curl", r"\s(?:-u|--user)[ =]?[\"']?[^\s:\"']{1,100}:(?!\$)([^\s\"';|&]+)"),
    ("--", r"(?<!\S)--(?:password|token|secret|api-key) +(?=\S{0,100}?\d)([\w.~+/=!@#-]+)"),
)
# `name: API_TOKEN` and then `value: `, as in a list of variables for a container.
_PAIR = r"""name["']?: *["']?([\w-]{1,60})["']?,?\s{1,40}["']?value["']?: *"""
# A name, perhaps with a type, and whatever a language puts between it and its value.
_NAMED = (
    r"""(?<![\w-])(?P<name>[\w-]{3,60}+)(?:\\?["']\]?)?"""
    r"(?P<sign>[ \t]{0,40}(?:: ?(?:str|String|string) ?= ?|:=|=>|=(?!=)|:(?!:))[ \t]{0,40}|>)"
)
_QUOTED = r"""(\\?["'])(?!\$|\{\{|<|%[s(])((?:(?!\1|\$\(|`)[^\n]){1,4000})\1"""
_BARE = r"""[^\s"'`;&|\\]{1,4000}"""
_ELEMENT_TEXT = r"[^<\s$][^<\n]{0,4000}(?=</)"
_IDENTIFIER = r"[A-Za-z_][\w.]*(?:[(\[<].*)?"
# An attribute, a call, snake_case, a CONSTANT, or a name such as `accessToken`.
_SIGN_OF_CODE = r"[.(\[<]|^[a-z_]+_\w*$|^[A-Z_]+$|^[A-Za-z]*(?i:token|secret|password|key|id)$"
_CALL_OR_INDEX = r"[\w.]+[(\[].*[)\]]$|.*\($"
_END_OF_EXPRESSION = r"[,)\]}]"
# A reference, a placeholder or a nested structure begins with one of these.
_NOT_A_LITERAL = ("$", "<", "{", "[", "(", "%", "*", "!")
# A backslash counts, because it may begin an escaped line break.
_LINE_ENDS = ("\n", "\r", "\\")
_LONGEST_MARGIN = 60
_SHORTEST_SECRET_WITH_DIGITS = 6
_SHORTEST_SECRET_BY_LENGTH = 24
_KEYWORDS = frozenset(
    {
        "true",
        "false",
        "null",
        "none",
        "nil",
        "undefined",
        "yes",
        "no",
        "on",
        "off",
        "str",
        "string",
        "int",
        "bool",
        "boolean",
        "number",
        "bytes",
        "any",
        "object",
        "text",
        "read",
        "write",
        "inherit",
        "required",
        "optional",
        "return",
        "pass",
        "raise",
    }
)
_SECRETS = frozenset(
    {
        "secret",
        "token",
        "password",
        "passwd",
        "passphrase",
        "apikey",
        "credential",
        "credentials",
        "dsn",
        "authorization",
    }
)
# These name a secret only after another word, as in `db_pass`.
_ABBREVIATIONS = frozenset({"pass", "pwd", "pat"})
_KINDS_OF_KEY = frozenset(
    {"api", "private", "access", "secret", "account", "auth", "client", "signing", "encryption", "master", "license"}
)
# As in `next_page_token`.
_HARMLESS_KINDS = frozenset(
    {
        "page",
        "next",
        "prev",
        "continuation",
        "progress",
        "cursor",
        "idempotency",
        "sync",
        "cancellation",
        "eos",
        "bos",
        "pad",
    }
)
_FILLER_WORDS = frozenset({"data", "value", "base"})


@functools.lru_cache(maxsize=4096)
def _names_a_secret(name: str) -> bool:
    telling_words = [word for word in words(name) if word not in _FILLER_WORDS]
    if not telling_words:
        return False
    *before, last = telling_words
    if not _HARMLESS_KINDS.isdisjoint(before):
        return False
    if last == "key":
        # As in `STRIPE_KEY`.
        is_key_of_a_service = name.isupper() and len(before) == 1 and "CACHE" not in name
        return is_key_of_a_service or not _KINDS_OF_KEY.isdisjoint(before)
    if last in _ABBREVIATIONS:
        return len(before) > 0
    return last in _SECRETS or last.endswith("password")


def without_tokens(text: str, own_patterns: Sequence[Any] = ()) -> str:
    """Only what is a secret by its own shape, so that no part of a command can hide behind the mark."""
    return str(compiled(f"{_PRIVATE_KEY}|{TOKENS}").sub(MARK, without_own(text, own_patterns)))


def scrub(text: str, own_patterns: Sequence[Any] = ()) -> str:
    lowered = text.lower()
    text = without_tokens(text, own_patterns)
    for clue, pattern in _BY_POSITION:
        if clue in lowered:
            text = without_spans(text, [found.span(1) for found in compiled(pattern).finditer(text)])
    if holds_any(lowered, NAME_CLUES):
        text = without_spans(text, _named_values(text))
        text = without_spans(text, _paired_values(text))
    return text


def _named_values(text: str) -> Iterator[Span]:
    """The values that follow a secret's name, in settings, code or XML."""
    done = 0
    for found in compiled(_NAMED).finditer(text):
        if found.start() >= done and (span := _value_after_name(text, found)):
            _, done = span
            yield span


def _value_after_name(text: str, found: re.Match[str]) -> Span | None:
    name = found["name"]
    start = found.start()
    if "authorization" in name.lower():
        return None  # `_BY_POSITION` takes that header's secret and leaves its scheme.
    # The `n` of an escaped line break is no part of the name.
    is_after_break = name.startswith("n") and text.endswith("\\", 0, start)
    if not _names_a_secret(name[1:] if is_after_break else name):
        return None
    _, _, margin = text[max(start - _LONGEST_MARGIN, 0) : start].rpartition("\n")
    if found["sign"] == ">":
        element = compiled(_ELEMENT_TEXT).match(text, found.end())
        if element and margin.endswith("<"):
            return element.span()
        return None
    starts_line = is_after_break or margin.strip(" \t-") in ("", "export")
    return _value_at(text, found.end(), found["sign"], starts_line=starts_line, is_variable=name.isupper())


def _paired_values(text: str) -> Iterator[Span]:
    for found in compiled(_PAIR).finditer(text):
        if not _names_a_secret(found[1]):
            continue
        if span := _value_at(text, found.end(), ": ", starts_line=True):
            yield span


def _value_at(text: str, at: int, sign: str, *, starts_line: bool, is_variable: bool = False) -> Span | None:
    """Where the secret lies that begins at `at`. None if what stands there is code or a placeholder."""
    if quoted := compiled(_QUOTED).match(text, at):
        # In `"password: " + typed + "!"`, the quote closes a string.
        if quoted[2].startswith((" ", ",", ")", "+")):
            return None
        return quoted.span(2)
    bare = compiled(_BARE).match(text, at)
    if bare is None or bare[0].startswith(_NOT_A_LITERAL):
        return None
    # `NAME=value` as in a shell or an .env file, where the value may hold any character.
    is_setting = sign == "=" and (starts_line or is_variable)
    value = bare[0]
    if not is_setting or value.endswith((",", ")")):
        value = compiled(_END_OF_EXPRESSION).split(value)[0]
    end = at + len(value)
    ends_line = end == len(text) or text.startswith(_LINE_ENDS, end)
    is_yaml = sign.strip() == ":" and starts_line and ends_line
    if _is_bare_secret(value, is_setting=is_setting, is_yaml=is_yaml, is_in_expression=end < bare.end()):
        return at, end
    return None


def _is_bare_secret(value: str, *, is_setting: bool, is_yaml: bool, is_in_expression: bool) -> bool:
    """Tells a secret without quotes from code. A value is in an expression if a comma or a bracket ended it."""
    if not value or value.lower().rstrip(":") in _KEYWORDS:
        return False
    is_identifier = compiled(_IDENTIFIER).fullmatch(value) is not None
    if is_in_expression and is_identifier and not value.isalnum():
        return False
    if is_setting and not is_in_expression and not compiled(_CALL_OR_INDEX).match(value):
        return True
    if is_identifier and compiled(_SIGN_OF_CODE).search(value):
        return False
    if _looks_generated(value):
        return True
    # A capitalised word after a colon is more likely a type or prose.
    return is_yaml and not value.istitle()


def _looks_generated(value: str) -> bool:
    if len(value) >= _SHORTEST_SECRET_BY_LENGTH:
        return True
    has_some_digits = re.search(r"\d", value) is not None and not value.isdigit()
    return has_some_digits and len(value) >= _SHORTEST_SECRET_WITH_DIGITS


def scrub_value(value: Any, own_patterns: Sequence[Any] = (), key: str = "", clean: Cleaner = scrub) -> Any:
    """Keeps the shape, which a client may check against a schema: only strings change."""
    if isinstance(value, str):
        if value and _is_secret_key(key):
            return MARK
        return clean(value, own_patterns)
    if isinstance(value, dict):
        return _scrub_dict(value, own_patterns, key, clean)
    if type(value) in (list, tuple):
        return type(value)(scrub_value(item, own_patterns, key, clean) for item in value)
    return value


def _is_secret_key(key: str) -> bool:
    return key.lower() in ("auth", "cookie") or _names_a_secret(key[-LONGEST_NAME:])


def _scrub_dict(members: dict[Any, Any], own_patterns: Sequence[Any], key: str, clean: Cleaner) -> dict[Any, Any]:
    scrubbed = {}
    for name, item in members.items():
        if name in ("value", "Value"):
            scrubbed[name] = scrub_value(item, own_patterns, _name_of_value(members, key), clean)
        else:
            scrubbed[name] = scrub_value(item, own_patterns, str(name), clean)
    return scrubbed


def _name_of_value(members: dict[Any, Any], own_key: str) -> str:
    """In `{"name": "API_TOKEN", "value": …}` a neighbour names the value. With none, the dict's own key does."""
    for neighbour in ("name", "key", "Name"):
        name = members.get(neighbour)
        if isinstance(name, str):
            return name
    return own_key
