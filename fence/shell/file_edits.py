"""A write or an edit of one file, as an agent's tool or a patch describes it."""

from fence.action import Action, Edit
from fence.facts import How
from fence.shell import deleting, files
from fence.shell.call import Call
from fence.stakes.disk import Shape


def apply(call: Call, action: Action) -> None:
    path = action.subject
    if action.removes:
        deleting.delete(call, path)
        return
    if action.moved_from:
        call.run(["mv", "--", action.moved_from, path])
    if action.edits is None:
        files.write(call, path, action.content)
    elif action.edits or not action.moved_from:
        after = _edited(call, _current_text(call, path), action.edits)
        files.write(call, path, after, How.EDIT)


def _current_text(call: Call, word: str) -> str | None:
    """None if the file cannot be read."""
    if call.shape(word) is Shape.MISSING:
        return ""
    path = call.path(word)
    text = call.disk.read(path)
    if not text:
        return text
    entry = call.disk.overlay(path)
    if entry and entry.text:
        return text  # The call wrote it itself, so the holes in it are real ones.
    return call.holes.admit(text)


def _edited(call: Call, text: str | None, edits: tuple[Edit, ...]) -> str:
    """The file after the edits. If they do not fit it, only their new text is known."""
    for edit in edits:
        if text is not None:
            text = _after_edit(text, edit)
    if text is None or not edits:
        return call.holes.anything + "".join(edit.new for edit in edits)
    return text


def _after_edit(text: str, edit: Edit) -> str | None:
    """None if the edit does not fit the text."""
    # A patch ends every line with a line break, even where the file has none at its end.
    if edit.old in (text, text + "\n"):
        return edit.new
    if not edit.old or edit.old not in text:
        return None
    if edit.everywhere:
        return text.replace(edit.old, edit.new)
    return text.replace(edit.old, edit.new, 1)
