"""Fence's own command, and the agents' switches that would leave it out."""

import re

from fence.facts import Control, Tag
from fence.programs.options import Options, first_word
from fence.shell.call import Call

FENCE = Options("--rules --registry --output --key --for")
RUNNER = Options(
    "--tool --policy --rules --approval-timeout --agent --session --audit-log --sign-key --ledger --cwd"
    " --max-message-mb",
    in_front=True,
)
_CHANGES = ("init", "uninstall", "add", "update", "remove", "trust")
_CHANGES_WITH = {"registry": ("add", "remove"), "mcp": ("wrap", "unwrap", "replay")}
_WITHOUT_HOOKS = {"claude": ("--bare", "--safe-mode"), "opencode": ("--pure",), "codex": ("features.hooks=false",)}


def fence(call: Call) -> None:
    if first_word(call.words) in ("exec", "proxy"):
        # Its flags can turn its own judging off, so the program is judged here too.
        call.run(RUNNER.parse(call.words[1:]).operands)
        return
    args = FENCE.parse(call.words)
    verb, following = args.first, args.second
    is_rehearsal = args.has("--dry-run") and verb in ("init", "uninstall", "undo", "mcp")
    if args.has("--help") or is_rehearsal:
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


def agent(call: Call) -> None:
    line = " ".join(call.words)
    # Claude Code's own prompts still stop what it does, unless they are skipped too.
    is_free = call.program != "claude" or re.search("skip-permissions|bypassPermissions|--allowed", line)
    if is_free and _disables_hooks(call.program, call.words):
        call.emit(Control, call.program, summary=f"Starts {call.program} with its hooks, and so Fence, switched off.")
    elif re.match(r"plugins? (?:uninstall|disable|remove) (?:.* )?fence(?:@|$| )", line):
        call.emit(Control, "the Fence plugin", Tag.FENCE, summary="Switches the Fence plugin off.")


def _disables_hooks(program: str, words: list[str]) -> bool:
    for word in words:
        if word in _WITHOUT_HOOKS[program] or '"disableAllHooks":true' in word.replace(" ", ""):
            return True
    return program == "codex" and "--disable hooks" in " ".join(words)
