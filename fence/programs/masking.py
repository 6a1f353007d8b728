"""Tells whether a secret is still there after a filter, by trying the filter on it."""

import re
from collections.abc import Callable
from typing import Any

from fence.shell.call import Call
from fence.shell.holes import HOLE
from fence.stakes.disk import real_text
from fence.stakes.secrets import Secret, setting

LineFilter = Callable[[str], str]
_SAMPLE = "q7Zk2Vx9Lm4Rt8Wb3Hn6Jc1Df5Gs0Pa7Ye2Ui9Oo"
_TELLING_LENGTH = 13
_NOT_SECRET = re.compile(r"\s*(?:\[.*\]|-----.*|#.*|(?:region|output|registry|machine|login)\b.*|[{}\]],?|)\s*")
_BASIC_SYNTAX = re.compile(r"\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|[|(){}+?]", re.DOTALL)


def regex(pattern: str, *, extended: bool, caseless: bool = False) -> Any:
    """A POSIX regex, compiled so that matching takes linear time. None if it cannot be."""
    import re2

    def swap(token: re.Match[str]) -> str:
        text = token[0]
        if text in (r"\<", r"\>"):
            return r"\b"
        if extended or text[0] == "[" or text[-1] not in "|(){}+?":
            return text
        return text[1:] if len(text) == 2 else "\\" + text

    options = re2.Options()
    options.log_errors, options.case_sensitive = False, not caseless
    try:
        return re2.compile(_BASIC_SYNTAX.sub(swap, pattern), options)
    except (re2.error, UnicodeError):
        return None


def filtered(call: Call, text: str, apply: LineFilter | None, *, seeks: str | None = None) -> str:
    """One hole for the filter's output. `seeks` is the name of a secret that it asks for."""
    label, holes = f"$({call.program} …)", call.holes
    blended = holes.blend(label, text)
    if apply is None or not holes.secrets(text):
        return blended + "\n"
    left: list[Secret] = []
    for line in text.splitlines():
        for secret in holes.secrets(line):
            if seeks and secret.lines is not None and not secret.lines:
                secret = secret._replace(lines=(f"{seeks}={_SAMPLE}",))
            elif seeks and secret.lines:
                secret = secret._replace(lines=(*secret.lines, f"{seeks}={_SAMPLE}"))
            left += _survivor(secret, HOLE.sub(_SAMPLE, line), apply)
    hole = holes.within(blended)[0]
    is_environment = any(secret.path is None and secret.lines is not None for secret in left)
    return holes.add(hole._replace(secrets=tuple(left), legible=hole.legible or is_environment)) + "\n"


def _survivor(secret: Secret, context: str, apply: LineFilter) -> list[Secret]:
    if secret.is_token:
        return [secret] if _shows(_SAMPLE, apply(context)) else []
    lines = secret.lines
    if lines is None:
        content = real_text(secret.path) if secret.path else None
        lines = tuple(line for line in (content or "").splitlines() if not _NOT_SECRET.fullmatch(line))
        is_understood = any("=" in line or ":" in line for line in lines)
        if not is_understood or not any(map(apply, (content or "").splitlines()[:400])):
            return [secret]
    kept, values = [], []
    for line in lines[:200]:
        pair, output = setting(line), apply(line)
        if _shows(pair[1] if pair else line.strip(), output):
            kept.append(output if setting(output) else line)
            values.append(not setting(output))
    if kept and all(values) and not secret.is_key:
        return [secret._replace(lines=None, is_token=True)]
    return [secret._replace(lines=tuple(kept))] if kept else []


def _shows(value: str, output: str) -> bool:
    length = min(len(value), _TELLING_LENGTH)
    return any(value[start : start + length] in output for start in range(min(len(value), 200) - length + 1))
