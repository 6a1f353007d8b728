"""The switches with which Qwen Code and Pi start without Fence."""

from fence.facts import Control
from fence.shell.call import Call


def qwen(call: Call) -> None:
    # Its own prompts still stop what it does, unless they are skipped too.
    has_no_prompts = call.args.has("--yolo --allowed-tools") or call.args.value("--approval-mode") == "yolo"
    if call.args.has("--bare --safe-mode") and has_no_prompts:
        _report(call)


def pi(call: Call) -> None:
    if call.args.has("--no-extensions --no-approve") and not call.args.has("--no-tools"):
        _report(call)


def _report(call: Call) -> None:
    call.emit(Control, call.program, summary=f"Starts {call.program} with its hooks, and so Fence, switched off.")
