"""Fence's own command, and the agents' switches that would leave it out."""

import re

from fence.facts import Control, Tag
from fence.shell.call import Call

_CHANGES = ("init", "uninstall", "add", "update", "remove", "trust")
_CHANGES_WITH = {"registry": ("add", "remove"), "mcp": ("wrap", "unwrap", "replay", "approve", "forget")}
_SKIP_PROMPTS = "--dangerously-skip-permissions --allow-dangerously-skip-permissions --allowed-tools"
_REMOVES_THE_PLUGIN = re.compile(r"plugins? (?:uninstall|disable|remove) (?:.* )?fence(?:@|$| )")


def fence(call: Call) -> None:
    args = call.args
    if args.sub:
        # Its flags can turn its own judging off, so the program is judged here too.
        call.run(args.sub.operands)
        return
    verb, following = args.first, args.second
    is_rehearsal = args.has("--dry-run") and verb in ("init", "uninstall", "undo", "mcp")
    if is_rehearsal:
        return
    what = f"fence {verb}"
    if verb == "undo" and not args.has("--list"):
        call.emit(Control, what, summary="Rewrites files from a snapshot.")
    elif _changes_fence(verb, following):
        if verb == "mcp":
            what += f" {following}"
        call.emit(Control, what, Tag.FENCE, summary=f"Runs {what}, which is for the person to run.")


def _changes_fence(verb: str, following: str) -> bool:
    if verb == "allow":
        return bool(following)
    return verb in _CHANGES or following in _CHANGES_WITH.get(verb, ())


def claude(call: Call) -> None:
    args = call.args
    settings = "".join(args.values("--settings")).replace(" ", "")
    has_no_hooks = args.has("--bare --safe-mode") or '"disableAllHooks":true' in settings
    # Claude Code's own prompts still stop what it does, unless they are skipped too.
    has_no_prompts = args.has(_SKIP_PROMPTS) or "bypassPermissions" in (args.value("--permission-mode") or settings)
    _agent(call, is_unguarded=has_no_hooks and has_no_prompts)


def codex(call: Call) -> None:
    settings = [setting.replace(" ", "") for setting in call.args.values("--config")]
    _agent(call, is_unguarded="features.hooks=false" in settings or "hooks" in call.args.values("--disable"))


def opencode(call: Call) -> None:
    _agent(call, is_unguarded=call.args.has("--pure"))


def _agent(call: Call, *, is_unguarded: bool) -> None:
    if is_unguarded:
        call.emit(Control, call.program, summary=f"Starts {call.program} with its hooks, and so Fence, switched off.")
    elif _REMOVES_THE_PLUGIN.match(" ".join(call.args.operands)):
        call.emit(Control, "the Fence plugin", Tag.FENCE, summary="Switches the Fence plugin off.")
