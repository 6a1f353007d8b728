"""A value that the name beside it gives away, in settings, code, JSON, XML or a header."""

import re
from collections.abc import Iterator

from fence.system.regexes import compiled
from fence.text.secrets import names, values
from fence.text.secrets.found import NAMED, Found, Text

Span = tuple[int, int]

# Each pattern is tried only where its clue stands. Group 1 is the secret.
_BY_POSITION = (
    ("authorization", r"(?i:authorization)\\?[\"']?: *\\?[\"']?(?i:basic|token|digest) +([\w.~+/=-]{8,})"),
    ("bearer ", r"(?i:bearer) +((?=[\w.~+/=-]{0,200}?\d)[\w.~+/=-]{8,}|[\w.~+/=-]{20,})"),
    ("cookie", r"(?i:cookie)\\?[\"']?: *\\?[\"']?([\w.-]+=[\w.%+/=:-]+(?:; ?[\w.-]+=[\w.%+/=:-]+)*)"),
    ("identified by", r"(?i:identified by) +'([^'\n]{1,500})'"),
    ("curl ", r"curl[^\n]{0,500}?\s(?:-u|--user)[ =]?[\"']?[^\s:\"']{1,100}:(?!\$)([^\s\"';|&]+)"),
)
_ANY_POSITION = r"""(?i)(?:authorization|cookie)\\?["']?:|bearer |identified by|curl """
_AFTER_A_FLAG = compiled(r"(?=\S{0,100}?\d)[\w.~+/=!@#-]+")
# The rest of a name after its clue, perhaps a type, and whatever a language puts before the value.
# `name: API_TOKEN` and then `value: ` stand in a list of variables for a container.
_AFTER_A_CLUE = (
    r"""(?P<rest>[\w-]{0,40}+)(?:\\?["']\]?)?(?P<sign>"""
    r"""[ \t]{0,40}+(?:: ?(?:str|string) ?= ?|:=|=>|=(?!=)|:(?!:))[ \t]{0,40}|>|,?\s{1,40}+["']?value["']?: *| )"""
)
_ANY_CLUE = f"(?i:{'|'.join(names.CLUES)})"
_CLUE_AND_SIGN = compiled(f"(?:{'|'.join(names.CLUES)}){_AFTER_A_CLUE}")
# Most names are followed by prose or code, and a value has a digit. One quick pass rules the others out.
_CLUE_BEFORE_A_VALUE = (
    _ANY_CLUE + r"""[\w-]*\\?["']?\]?(?:[ \t]*(?:: ?(?i:str|string) ?)?[:=>]+[ \t]*|,?\s+["']?(?i:value)["']?: *| )"""
    r"""\\?["']?[^\s"'\d]*\d"""
)
_START_OF_A_NAME = compiled(r"[\w-]*")
_MAY_BE_PLAUSIBLE = compiled(r"""\\?["']?(?=[^\s"']{0,60}?\d)[^\s"']{8}""")
_ONE_WORD = compiled(r"(?!.*(?:::|->|\w\(.*\)))[!-~]+")
_NAMES_BY_CLUE = {"authorization": "authorization", "bearer ": "bearer-token", "cookie": "cookie"}
_LONGEST_NAME = 60
_SHORTEST_ISSUED = 16
_SHORTEST_CHOSEN = 8
_QUOTED = compiled(r"""(\\?["'])(?!\$|\{\{|<|%[s(])((?:(?!\1|\$\(|`)[^\n]){1,4000})\1""")
_BARE = compiled(r"""[^\s"'`;&|\\]{1,4000}""")
_ELEMENT_TEXT = compiled(r"[^<\s$][^<\n]{0,4000}(?=</)")
_IDENTIFIER = compiled(r"[A-Za-z_][\w.]*(?:[(\[<].*)?")
# An attribute, a call, snake_case, a CONSTANT, or a name such as `accessToken`.
_SIGN_OF_CODE = compiled(r"[.(\[<]|^[a-z_]+_\w*$|^[A-Z_]+$|^[A-Za-z]*(?i:token|secret|password|key|id)$")
_CALL_OR_INDEX = compiled(r"[\w.]+[(\[].*[)\]]$|.*\($")
_END_OF_EXPRESSION = compiled(r"[,)\]}]")
# A reference, a placeholder or a nested structure begins with one of these.
_NOT_A_LITERAL = ("$", "<", "{", "[", "(", "%", "*", "!")
# A backslash counts, because it may begin an escaped line break.
_LINE_ENDS = ("\n", "\r", "\\")
_LONGEST_MARGIN = 60
_SHORTEST_SECRET_WITH_DIGITS = 6
_SHORTEST_SECRET_BY_LENGTH = 24
_KEYWORDS = frozenset({
    "any", "bool", "boolean", "bytes", "false", "inherit", "int", "nil", "no", "none", "null", "number", "object",
    "off", "on", "optional", "pass", "raise", "read", "required", "return", "str", "string", "text", "true",
    "undefined", "write", "yes",
})  # fmt: skip


def beside_a_name(text: Text, *, in_doubt: bool) -> Iterator[Found]:
    if text.is_short and not any(clue in text.lowered for clue in names.CLUES):
        return
    done = 0
    for at in text.places_of(_ANY_CLUE if in_doubt else _CLUE_BEFORE_A_VALUE):
        after = _CLUE_AND_SIGN.match(text.lowered, at)
        if after and at >= done and (found := _after_a_clue(text.text, after, in_doubt=in_doubt)):
            done = found.end
            yield found


def _after_a_clue(text: str, after: re.Match[str], *, in_doubt: bool) -> Found | None:
    if not in_doubt and not _MAY_BE_PLAUSIBLE.match(text, after.end()):
        return None
    backwards = text[max(after.start() - _LONGEST_NAME, 0) : after.start()][::-1]
    start = after.start() - len(_START_OF_A_NAME.findall(backwards)[0])
    # The `n` of an escaped line break is no part of the name.
    is_after_break = text.startswith("\\n", max(start - 1, 0))
    name = text[start + is_after_break : after.end("rest")]
    if not names.names_a_secret(name):
        return None
    _, _, margin = text[max(start - _LONGEST_MARGIN, 0) : start].rpartition("\n")
    starts_line = is_after_break or margin.strip(" \t-") in ("", "export")
    span = _value_after(text, after, name, margin, starts_line=starts_line)
    if span and (in_doubt or is_plausible(name, text[span[0] : span[1]])):
        return Found(*span, NAMED, name.strip("-"))
    return None


def _value_after(text: str, after: re.Match[str], name: str, margin: str, *, starts_line: bool) -> Span | None:
    sign = after["sign"]
    if sign == ">":
        element = _ELEMENT_TEXT.match(text, after.end())
        return element.span() if element and margin.endswith("<") else None
    if sign == " ":
        argument = _AFTER_A_FLAG.match(text, after.end())
        return argument.span() if argument and name.startswith("--") else None
    if "value" in sign:
        return _value_at(text, after.end(), ": ", starts_line=True) if "name" in margin else None
    return _value_at(text, after.end(), sign, starts_line=starts_line, is_variable=name.isupper())


def is_plausible(name: str, value: str) -> bool:
    """A mask on anything else would only break the agent's edits."""
    if len(value) < _SHORTEST_CHOSEN or values.is_made_up(value) or values.is_location(value):
        return False
    if not _ONE_WORD.fullmatch(value) or values.is_typed_by_hand(value):
        return False
    if values.is_uuid(value):
        return name.isupper() or "key" in name.lower() or "secret" in name.lower()
    if names.names_a_password(name):
        is_mixed = value.lower() != value and value.upper() != value
        return values.has_letters_and_digits(value) and (is_mixed or values.looks_random(value))
    return len(value) >= _SHORTEST_ISSUED and values.has_letters_and_digits(value) and values.looks_random(value)


def by_position(text: Text, *, in_doubt: bool) -> Iterator[Found]:
    if text.is_short and not any(clue in text.lowered for clue, _ in _BY_POSITION):
        return
    for at in text.places_of(_ANY_POSITION):
        clue, pattern = next(each for each in _BY_POSITION if text.lowered.startswith(each[0], at))
        found = compiled(pattern).match(text.text, at)
        if found and (in_doubt or is_plausible(clue, found[1])):
            yield Found(found.start(1), found.end(1), NAMED, _NAMES_BY_CLUE.get(clue, "password"))


def _value_at(text: str, at: int, sign: str, *, starts_line: bool, is_variable: bool = False) -> Span | None:
    """Where the secret lies that begins at `at`. None if what stands there is code or a placeholder."""
    if quoted := _QUOTED.match(text, at):
        # In `"password: " + typed + "!"`, the quote closes a string.
        if quoted[2].startswith((" ", ",", ")", "+")):
            return None
        return quoted.span(2)
    bare = _BARE.match(text, at)
    if bare is None or bare[0].startswith(_NOT_A_LITERAL):
        return None
    # `NAME=value` as in a shell or an .env file, where the value may hold any character.
    is_setting = sign == "=" and (starts_line or is_variable)
    value = bare[0]
    if not is_setting or value.endswith((",", ")")):
        value = _END_OF_EXPRESSION.split(value)[0]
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
    is_identifier = _IDENTIFIER.fullmatch(value) is not None
    if is_in_expression and is_identifier and not value.isalnum():
        return False
    if is_setting and not is_in_expression and not _CALL_OR_INDEX.match(value):
        return True
    if is_identifier and _SIGN_OF_CODE.search(value):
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
