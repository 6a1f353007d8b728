"""osascript: the shell commands that a script runs, and the few things that it destroys by itself."""

import re
import shlex

from fence.facts import DestroyResource, Persist, Tag
from fence.programs import processes
from fence.shell import deleting, files
from fence.shell.call import Call
from fence.shell.holes import Hole

_APPLESCRIPT_STRING = r'"(?:[^"\\]|\\.)*+"'
_JAVASCRIPT_STRING = rf"{_APPLESCRIPT_STRING}|'(?:[^'\\]|\\.)*+'|`[^`]*+`"
# In the patterns below, each string of the script has been replaced by its number in quotes, as in "0".
_PART = r'(?:quoted form of +)?(?:"\d+"|\([^()\n]*\)|(?:POSIX path of +)?\w+)'
_RUNS_SHELL = re.compile(
    rf"(?:\bdo +(?:shell +)?script|\bdoShellScript|\bdoScript)[ (]*(?P<parts>{_PART}(?: *[&+] *{_PART})*)",
    re.IGNORECASE,
)
_APPLICATION = re.compile(r'\bapp(?:lication)?[ (]*"(\d+)"', re.IGNORECASE)
_DELETES_A_PATH = re.compile(
    r'\bdelete[ (]+(?:POSIX file|file|folder|disk item|item|alias) +"(?P<number>\d+)"'
    r"(?P<in_the_home> +of[ (]+(?:path to +)?home)?",
    re.IGNORECASE,
)
_DELETES_IN_BULK = re.compile(r"\bdelete[ (]+(?:every|all)\b|\bempty +(?:the +)?trash\b", re.IGNORECASE)
_POWERS_OFF = re.compile(r"(?:\bto|^) *(?:shut down|restart) *$", re.IGNORECASE | re.MULTILINE)
_ADDS_A_LOGIN_ITEM = re.compile(r"\bmake +(?:new +)?login item\b", re.IGNORECASE)
_HOLD_PERSONAL_DATA = frozenset({"calendar", "contacts", "finder", "mail", "messages", "notes", "photos", "reminders"})
_MOST_READ = 20_000


def osascript(call: Call) -> None:
    text = _script(call)
    if call.executes_unseen(text):
        return
    is_javascript = (call.args.value("-l") or "").lower() == "javascript"
    code, strings = _take_out_strings(text[:_MOST_READ], _JAVASCRIPT_STRING if is_javascript else _APPLESCRIPT_STRING)
    for found in _RUNS_SHELL.finditer(code):
        parts = re.findall(_PART, found["parts"], re.IGNORECASE)
        call.shell("".join(_value(call, part, strings) for part in parts), via="osascript")

    applications = {strings.get(number, "").lower() for number in _APPLICATION.findall(code)}
    bulk = _DELETES_IN_BULK.search(code)
    if bulk and (holders := sorted(applications & _HOLD_PERSONAL_DATA)):
        name = holders[0].title()
        summary = f"Has {name} delete many items at once ({bulk[0]})."
        call.emit(DestroyResource, f"items in {name}", Tag.LOCAL_DATA, summary=summary)
    for found in _DELETES_A_PATH.finditer(code):
        path = strings.get(found["number"], "")
        if found["in_the_home"] or path.startswith("~"):
            path = f"{call.machine.home}/{path.removeprefix('~')}"
        if "system events" in applications:
            deleting.delete(call, path, recursive=True)
        elif "finder" in applications:
            deleting.move_away(call, path)  # To the Trash.
    if _ADDS_A_LOGIN_ITEM.search(code):
        call.emit(Persist, "a login item", summary="Adds a program that starts at every login.")
    if applications & {"system events", "finder"} and _POWERS_OFF.search(code):
        processes.power_off(call)


def _script(call: Call) -> str:
    args = call.args
    if args.has("-e"):
        return "\n".join(args.values("-e"))
    if args.first in ("", "-"):
        return call.input() or ""
    found = files.source_text(call, args.first)
    if found is None:
        return ""
    text, _stored = found
    return text


def _take_out_strings(text: str, string_pattern: str) -> tuple[str, dict[str, str]]:
    """The code with a number in place of each string, and the strings by those numbers."""
    strings: dict[str, str] = {}

    def numbered(found: re.Match[str]) -> str:
        number = str(len(strings))
        strings[number] = re.sub(r"\\([\"'\\])", r"\1", found[0][1:-1].replace("\\n", "\n"))
        return f'"{number}"'

    return re.sub(string_pattern, numbered, text), strings


def _value(call: Call, part: str, strings: dict[str, str]) -> str:
    """One piece of a concatenation, as text for the shell."""
    literal = re.fullmatch(r'(quoted form of +)?"(\d+)"', part, re.IGNORECASE)
    if literal is None:
        return call.holes.add(Hole("a value from the script"))
    is_quoted, number = literal.groups()
    text = strings.get(number, "")
    return shlex.quote(text) if is_quoted else text
