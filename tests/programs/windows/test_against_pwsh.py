"""The commands, words and parameters that we find are PowerShell's own. It only parses and binds; nothing is run."""

import json
import subprocess
from pathlib import Path

import pytest

from fence.programs.windows import binding
from fence.programs.windows.signatures import CMDLETS, cmdlet_called
from fence.shell.syntax.powershell import parse
from fence.shell.syntax.powershell_tree import Array, Command, Flag, Literal, Template, Variable, Verbatim, descendants
from fence.shell.syntax.tree import Unread
from support.windows import PWSH, everyday_powershell, pwsh_env
from support.windows_cases import POWERSHELL

TEXTS = [*everyday_powershell(), *(command for command, _ in POWERSHELL)]
# The other cmdlets of the table only pass their input on, and list few of their parameters.
BOUND = [name for name, signature in CMDLETS.items() if signature.code.startswith("file_cmdlets.") and name != "mkdir"]
BOUND += ["Invoke-WebRequest", "Invoke-RestMethod", "Start-Process", "Stop-Process", "Invoke-Expression"]


def ask_pwsh(home, texts):
    aliases = [alias for name in BOUND for alias in CMDLETS[name].aliases]
    given = {"texts": texts, "cmdlets": list(CMDLETS), "bound": [*BOUND, *aliases]}
    words = [PWSH, "-NoProfile", "-NonInteractive", "-File", Path(__file__).with_name("judge.ps1")]
    done = subprocess.run(
        words, input=json.dumps(given), env=pwsh_env(home), cwd=home, capture_output=True, text=True, timeout=300
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def word(node):
    match node:
        case Literal(text):
            return text
        case Flag(name, None):
            return {"flag": name}
        case Flag(name, value):
            return {"flag": name, "value": word(value)}
        case Variable(name):
            return {"variable": name}
        case Array(items) if len(items) > 1:
            return {"list": [word(item) for item in items]}
        case Template(parts):
            return {"expansions": sum(not isinstance(part, Literal) for part in parts)}
    return {}


def words_of(command):
    found = [word(command.name)]
    for node in command.arguments:
        found += ["--%", node.text] if isinstance(node, Verbatim) else [word(node)]
    return found


def commands_in(text):
    return [node for node in descendants(parse(text)) if isinstance(node, Command)]


def bound_names(command, theirs):
    """The parameters that we bind, each by the name that PowerShell puts first."""
    name = cmdlet_called(command.name.text)
    arguments = [
        binding.Argument(node.value and "value", node.name) if isinstance(node, Flag) else binding.Argument("value")
        for node in command.arguments
        # PowerShell's static binder does not list a switch that is turned off.
        if not (isinstance(node, Flag) and node.value == Variable("false"))
    ]
    main_names = {each: parameter["names"][0] for parameter in theirs["cmdlets"][name] for each in parameter["names"]}
    return {main_names[each] for each in binding.bind(CMDLETS[name], arguments).named}


def differences_in_words(texts, theirs):
    for text, answer in zip(texts, theirs["texts"], strict=True):
        ours = sorted(json.dumps(words_of(command), sort_keys=True) for command in commands_in(text))
        real = sorted(json.dumps(command["words"], sort_keys=True) for command in answer["commands"])
        is_unread = any(isinstance(node, Unread) for node in descendants(parse(text)))
        if is_unread != bool(answer["errors"]) or (ours != real and not is_unread):
            yield text, [each for each in ours if each not in real], [each for each in real if each not in ours]


def bindings(theirs):
    for text, answer in zip(TEXTS, theirs["texts"], strict=True):
        ours = {json.dumps(words_of(command), sort_keys=True): command for command in commands_in(text)}
        for real in answer["commands"]:
            command = ours.get(json.dumps(real["words"], sort_keys=True))
            is_a_cmdlet = (
                command and real["bound"] and theirs["aliases"].get(command.name.text, command.name.text) in BOUND
            )
            if is_a_cmdlet and not any(getattr(node, "splats", False) for node in command.arguments):
                yield text, bound_names(command, theirs), set(real["bound"])


def differences_in_the_table(theirs):
    for name, parameters in theirs["cmdlets"].items():
        signature = CMDLETS[name]
        for listed in (*signature.positional, *signature.values, *signature.switches):
            spellings = set(listed.lower().split("|"))
            real = [each["switch"] for each in parameters if spellings <= {name.lower() for name in each["names"]}]
            if real != [listed in signature.switches]:
                yield name, listed
    for alias, name in theirs["aliases"].items():
        if name in CMDLETS and cmdlet_called(alias) != name:
            yield name, alias


@pytest.mark.skipif(PWSH is None, reason="pwsh is not installed")
def test_we_read_commands_as_powershell_does(tmp_path):
    theirs = ask_pwsh(tmp_path, TEXTS)

    assert sum(not answer["errors"] for answer in theirs["texts"]) >= 300
    assert list(differences_in_words(TEXTS, theirs)) == []

    compared = list(bindings(theirs))
    assert len(compared) >= 200
    assert [each for each in compared if each[1] != each[2]] == []

    assert len(theirs["cmdlets"]) >= 60
    # Only Windows has COM.
    assert list(differences_in_the_table(theirs)) == [("New-Object", "ComObject")]
