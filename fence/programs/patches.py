"""`apply_patch` as a shell command."""

from fence import patch, tools
from fence.action import Action, Kind
from fence.shell.call import Call


def apply_patch(call: Call) -> None:
    text = call.words[0] if call.words else call.input() or ""
    for action in patch.split(text, Action(Kind.FILE_WRITE, "", call.state.cwd)):
        tools.write(call, action)
