"""A write or an edit of one file, as an agent's tool or a patch describes it."""

from fence.action import Action, Edit
from fence.facts import How
from fence.shell import files
from fence.shell.call import Call
from fence.stakes.disk import Shape


def apply(call: Call, action: Action) -> None:
    path = action.subject
    if action.removes:
        files.delete(call, path)
        return
    if action.moved_from:
        call.run(["mv", "--", action.moved_from, path])
    if action.edits is None:
        files.write(call, path, action.content)
    elif action.edits or not action.moved_from:
        before = "" if call.shape(path) is Shape.MISSING else call.disk.read(call.path(path))
        is_own = call.disk.overlay(call.path(path))
        before = before and (before if is_own and is_own.text else call.holes.admit(before))
        files.write(call, path, _edited(call, before, action.edits), How.EDIT)


def _edited(call: Call, text: str | None, edits: tuple[Edit, ...]) -> str:
    """The file after the edits. If they do not fit it, only their new text is known."""
    for edit in edits:
        if text is not None and edit.old and (edit.old in text or edit.old == text + "\n"):
            text = (text if edit.old in text else text + "\n").replace(edit.old, edit.new, -1 if edit.everywhere else 1)
        else:
            text = edit.new if text == "" and not edit.old else None
    return text if text is not None and edits else call.holes.anything + "".join(edit.new for edit in edits)
