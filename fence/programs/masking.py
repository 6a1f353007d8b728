"""Tells whether a secret is still there after a filter, by trying the filter on it."""

import itertools
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from fence.shell.call import Call
from fence.shell.holes import HOLE, as_written
from fence.stakes.disk import real_text
from fence.stakes.secrets import THE_ENVIRONMENT, Secret, setting
from fence.system.regexes import compiled

LineFilter = Callable[[str], str]
# Stands in for a value that cannot be read.
_SAMPLE = "q7Zk2Vx9Lm4Rt8Wb3Hn6Jc1Df5Gs0Pa7Ye2Ui9Oo"
_SAMPLES = (_SAMPLE, "3f9a1c7e5b2d8f4a6c0e9b1d7f3a5c8e2b4d6f0a")
# How programs print a secret under its name
_FORMS = ("{name}={value}", "{name}: {value}", '  "{name}": "{value}",')
# Where else a filter may be looking for one
_OTHER_FORMS = ("{value}", "{name} {value}", '{name}="{value}"', "is {name}{value} here")
_ANY_NAME = "SOME_NAME"
_MOST_NAMES = 12
_PLAIN_SETTING = compiled(r"(?:\w+_)?(?:ENV|HOST|PATH|PORT|(?i:name|namespace|region|server|username|version))")
# These hand over a filter only once they know that it prints nothing but names.
_PRINT_ONLY_NAMES = ("awk", "gawk", "mawk")
# So many characters of a value in a row count as showing it.
_TELLING_LENGTH = 13
_MOST_CHARACTERS_COMPARED = 200
_MOST_SECRET_LINES = 200
_MOST_FILE_LINES = 400
_NOT_SECRET = compiled(r"\[.*\]|-----.*|#.*|(?:region|output|registry|machine|login)\b.*|[{}\]],?|")
_BASIC_SYNTAX = compiled(r"\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|[|(){}+?]", re.DOTALL)


class _Trial(NamedTuple):
    line: str
    output: str
    shows_the_value: bool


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
    names = _names_in(call.words)
    for line in text.splitlines():
        for secret in holes.secrets(line):
            if secret.is_token:
                if _token_survives(call, secret, line, apply, names):
                    survivors.append(secret)
                continue
            if seeks and secret.lines is not None and secret.path is None:
                secret = secret._replace(lines=(*secret.lines, f"{seeks}={_SAMPLE}"))
            if survivor := _survivor(secret, apply):
                survivors.append(survivor)
    hole = holes.within(blended)[0]
    is_environment = any(secret.path is None and secret.lines is not None for secret in survivors)
    return holes.add(hole._replace(secrets=tuple(survivors), legible=hole.legible or is_environment)) + "\n"


def _names_in(words: Sequence[str]) -> list[str]:
    """What a filter with these words may be looking for."""
    texts = [word.partition("=")[2] if word.startswith("--") else word for word in words]
    text = as_written(" ".join(text for text in texts if not re.fullmatch(r"-\w+", text)))
    names = re.findall(r"[A-Za-z_][\w-]+", re.sub(r"\\.", " ", text), re.ASCII)
    return list(dict.fromkeys(names))[:_MOST_NAMES]


def _token_survives(call: Call, secret: Secret, line: str, apply: LineFilter, names: list[str]) -> bool:
    if not _is_one_value(secret):
        return call.program not in _PRINT_ONLY_NAMES and _output_survives(apply, names)
    if not call.holes.sole(line.strip()):
        return _shows(_SAMPLE, apply(HOLE.sub(_SAMPLE, line)))
    # The value may well start with what the filter looks for, as in `grep ghp_`.
    return any(_shows(sample, apply(start + sample)) for start in ("", *names) for sample in _SAMPLES)


def _is_one_value(secret: Secret) -> bool:
    """A variable, a value cut out of a file, or a token. Anything else that a program prints may have many lines."""
    if secret.path is not None or secret.name == THE_ENVIRONMENT:
        return True
    return secret.name.startswith("$") or secret.name.endswith(" token")


def _output_survives(apply: LineFilter, names: list[str]) -> bool:
    """For output of unknown form. Whoever wrote the filter knows the form, so the filter tells what to expect."""
    if names and all(map(_PLAIN_SETTING.fullmatch, names)) and not _lets_any_secret_through(apply):
        return False
    names = [_ANY_NAME, *names]
    if any(_picks_out_the_value(apply, form, names) for form in (*_FORMS, *_OTHER_FORMS)):
        return True
    return not any(_masks(apply, form, names) for form in _FORMS)


def _trials(apply: LineFilter, form: str, names: list[str]) -> list[_Trial]:
    trials = []
    for name, sample in itertools.product(names, _SAMPLES):
        line = form.format(name=name, value=sample)
        output = apply(line)
        trials.append(_Trial(line, output, _shows(sample, output)))
    return trials


def _lets_any_secret_through(apply: LineFilter) -> bool:
    return any(trial.shows_the_value for form in _FORMS for trial in _trials(apply, form, [_ANY_NAME]))


def _picks_out_the_value(apply: LineFilter, form: str, names: list[str]) -> bool:
    """A line that comes through unchanged says nothing, because the filter was not meant for its form."""
    return any(trial.shows_the_value and trial.output != trial.line for trial in _trials(apply, form, names))


def _masks(apply: LineFilter, form: str, names: list[str]) -> bool:
    """Dropping a line or its start is no mask: the real line may match where the sample does not, or be longer."""
    trials = _trials(apply, form, names)
    if any(trial.shows_the_value for trial in trials):
        return False
    return any(not trial.line.endswith(trial.output) for trial in trials)


def _survivor(secret: Secret, apply: LineFilter) -> Secret | None:
    """What the filter leaves of a file of secrets, or of the environment."""
    if secret.lines is not None:
        return _survivor_among(secret, secret.lines, apply)
    all_lines = _lines_of_file(secret.path)
    secret_lines = [each for each in all_lines if not _NOT_SECRET.fullmatch(each.strip())]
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
