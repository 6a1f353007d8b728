"""Programs that apply patches."""

from fence.action import Action, Kind
from fence.calls import patch
from fence.programs.options import Options
from fence.shell import file_edits
from fence.shell.call import Call

PATCH = Options("-p -i -d -o")


def apply_patch(call: Call) -> None:
    text = call.words[0] if call.words else call.input()
    for action in patch.split(text or "", Action(Kind.FILE_WRITE, "", call.state.cwd)):
        file_edits.apply(call, action)


def patch_(call: Call) -> None:
    """`git diff | patch -R` discards changes just as `git apply -R` does."""
    if PATCH.parse(call.words).has("-R --reverse") and "--dry-run" not in call.words:
        call.run(["git", "apply", "-R"])
