"""Recognises the agents that run hooks in another agent's settings."""

import importlib
from collections.abc import Mapping
from typing import Any, cast

from fence.agents import Dialect


def module_of(given: dict[str, Any], env: Mapping[str, str]) -> str | None:
    """None if the input is not known to be a guest's. Claude Code's own names its mode, and has no timestamp."""
    if "cursor_version" in given:
        return "cursor"
    if "workspaceRoot" in given and "hookEventName" in given:
        return "grok"
    # Claude Code may inherit the variable, but always names its transcript.
    if "DEVIN_PROJECT_DIR" in env and "transcript_path" not in given and "timestamp" not in given:
        return "devin"
    if "timestamp" not in given or ("permission_mode" in given and "transcript_path" in given):
        return None
    # Copilot CLI gives its calls no id, and names a transcript only beside the reason why a turn ended.
    names_a_transcript = "transcript_path" in given and "stop_reason" not in given
    if "tool_use_id" in given or "hookEventName" in given or names_a_transcript:
        return "vscode"
    return "copilot_cli"


def dialect(module: str) -> Dialect:
    return cast(Dialect, importlib.import_module(f"{__package__}.{module}").DIALECT)
