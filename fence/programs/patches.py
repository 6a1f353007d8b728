"""Programs that apply patches."""

from fence.action import Action, Kind
from fence.calls import patch
from fence.shell import file_edits, files
from fence.shell.call import Call


def apply_patch(call: Call) -> None:
    text = call.words[0] if call.words else call.input()
    for action in patch.split(text or "", Action(Kind.FILE_WRITE, "", call.state.cwd)):
        file_edits.apply(call, action)


def patch_(call: Call) -> None:
    """`git diff | patch -R` discards changes just as `git apply -R` does."""
    if output := call.args.value("--output"):
        if output != "-":
            files.write(call, output, None)
    elif call.args.has("--reverse"):
        call.run(["git", "apply", "-R"])
