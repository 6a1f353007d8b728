"""Fence's own command, and the agents' switches that would leave it out."""

import re

from fence.facts import Control, Tag
from fence.programs.options import Options
from fence.shell.call import Call

FENCE = Options("--rules --registry --output --key --for")
_CHANGES = ("init", "uninstall", "add", "update", "remove", "trust")
_WITHOUT_HOOKS = {"claude": ("--bare", "--safe-mode"), "opencode": ("--pure",), "codex": ("features.hooks=false",)}


def fence(call: Call) -> None:
    args = FENCE.parse(call.words)
    verb, following, *_ = [*args.operands, "", ""]
    is_rehearsal = args.has("--dry-run") and verb in ("init", "uninstall", "undo")
    if args.has("--help") or is_rehearsal:
        return
    what = f"fence {verb}"
    if verb == "undo" and not args.has("--list"):
        call.emit(Control, what, summary="Rewrites files from a snapshot.")
    elif verb in _CHANGES or (verb == "allow" and following) or (verb == "registry" and following in ("add", "remove")):
        call.emit(Control, what, Tag.FENCE, summary=f"Runs {what}, which is for the person to run.")


def agent(call: Call) -> None:
    words = call.words
    disables = any(
        word in _WITHOUT_HOOKS[call.program] or '"disableAllHooks":true' in word.replace(" ", "") for word in words
    )
    disables |= call.program == "codex" and "--disable hooks" in " ".join(words)
    # Claude Code's own prompts still stop what it does, unless they are skipped too.
    is_free = call.program != "claude" or re.search("skip-permissions|bypassPermissions|--allowed", " ".join(words))
    if disables and is_free:
        call.emit(Control, call.program, summary=f"Starts {call.program} with its hooks, and so Fence, switched off.")
    elif re.match(r"plugins? (?:uninstall|disable|remove) (?:.* )?fence(?:@|$| )", " ".join(words)):
        call.emit(Control, "the Fence plugin", Tag.FENCE, summary="Switches the Fence plugin off.")
