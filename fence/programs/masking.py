"""Tells whether a secret is still there after a filter, by trying the filter on it."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from fence.shell.call import Call
from fence.shell.holes import HOLE
from fence.stakes.disk import real_text
from fence.stakes.secrets import Secret, setting

LineFilter = Callable[[str], str]
# Stands in for a value that cannot be read.
_SAMPLE = "q7Zk2Vx9Lm4Rt8Wb3Hn6Jc1Df5Gs0Pa7Ye2Ui9Oo"
# So many characters of a value in a row count as showing it.
_TELLING_LENGTH = 13
_MOST_CHARACTERS_COMPARED = 200
_MOST_SECRET_LINES = 200
_MOST_FILE_LINES = 400
_NOT_SECRET = re.compile(r"\s*(?:\[.*\]|-----.*|#.*|(?:region|output|registry|machine|login)\b.*|[{}\]],?|)\s*")
_BASIC_SYNTAX = re.compile(r"\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|[|(){}+?]", re.DOTALL)


def regex(pattern: str, *, extended: bool, caseless: bool = False) -> Any:
    """A POSIX regex, compiled so that matching takes linear time. None if it cannot be."""
    import re2

    options = re2.Options()
    options.log_errors = False
    options.case_sensitive = not caseless
    translated = _BASIC_SYNTAX.sub(lambda token: _in_re2_syntax(token[0], extended=extended), pattern)
    try:
        return re2.compile(translated, options)
    except (re2.error, UnicodeError):
        return None


def _in_re2_syntax(token: str, *, extended: bool) -> str:
    if token in (r"\<", r"\>"):
        return r"\b"
    is_operator = not token.startswith("[") and token[-1] in "|(){}+?"
    if extended or not is_operator:
        return token
    # In a basic regex, a backslash makes these special rather than plain.
    if token.startswith("\\"):
        return token.removeprefix("\\")
    return "\\" + token


def encodable(text: str) -> str:
    """re2 refuses the surrogates that stand for odd bytes in a file's name."""
    return text.encode(errors="replace").decode()


def filtered(call: Call, text: str, apply: LineFilter | None, *, seeks: str | None = None) -> str:
    """One hole for the filter's output.

    With no filter to try, every secret is taken to get through. `seeks` is the name of a secret that it asks for.
    """
    holes = call.holes
    blended = holes.blend(f"$({call.program} …)", text)
    if apply is None or not holes.secrets(text):
        return blended + "\n"
    survivors = []
    for line in text.splitlines():
        for secret in holes.secrets(line):
            if seeks and secret.lines is not None and secret.path is None:
                secret = secret._replace(lines=(*secret.lines, f"{seeks}={_SAMPLE}"))
            if survivor := _survivor(secret, line, apply):
                survivors.append(survivor)
    hole = holes.within(blended)[0]
    is_environment = any(secret.path is None and secret.lines is not None for secret in survivors)
    return holes.add(hole._replace(secrets=tuple(survivors), legible=hole.legible or is_environment)) + "\n"


def _survivor(secret: Secret, line: str, apply: LineFilter) -> Secret | None:
    """What the filter leaves of a secret that stands in this line."""
    if secret.is_token:
        output = apply(HOLE.sub(_SAMPLE, line))
        return secret if _shows(_SAMPLE, output) else None
    if secret.lines is not None:
        return _survivor_among(secret, secret.lines, apply)
    all_lines = _lines_of_file(secret.path)
    secret_lines = [each for each in all_lines if not _NOT_SECRET.fullmatch(each)]
    is_understood = any("=" in each or ":" in each for each in secret_lines)
    if not is_understood or not any(apply(each) for each in all_lines[:_MOST_FILE_LINES]):
        return secret
    return _survivor_among(secret, secret_lines, apply)


def _lines_of_file(path: str | None) -> list[str]:
    if not path:
        return []
    return (real_text(path) or "").splitlines()


def _survivor_among(secret: Secret, lines: Sequence[str], apply: LineFilter) -> Secret | None:
    kept = []
    keeps_a_name = False
    for line in lines[:_MOST_SECRET_LINES]:
        output = apply(line)
        if not _shows(_value_in(line), output):
            continue
        if setting(output):
            kept.append(output)
            keeps_a_name = True
        else:
            kept.append(line)
    if not kept:
        return None
    if keeps_a_name or secret.is_key:
        return secret._replace(lines=tuple(kept))
    # Bare values are left, such as an auth header takes.
    return secret._replace(lines=None, is_token=True)


def _value_in(line: str) -> str:
    if found := setting(line):
        _name, value = found
        return value
    return line.strip()


def _shows(value: str, output: str) -> bool:
    value = value[:_MOST_CHARACTERS_COMPARED]
    length = min(len(value), _TELLING_LENGTH)
    starts = range(len(value) - length + 1)
    return any(value[start : start + length] in output for start in starts)
