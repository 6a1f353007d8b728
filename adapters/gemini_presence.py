"""Whether a person sits before Gemini CLI, which does not tell its hooks.

Only its interactive screen keeps `logs.json`, the history of what was typed. So a person is there if the prompt of the
running turn is the last entry of that session. Whatever is unclear counts as nobody, since an ask would hang then.
"""

import json
from datetime import datetime, timedelta
from typing import Any

from fence.system.portable import open, os

# Between typing a prompt and sending it, hooks run and a model is chosen.
_LONGEST_DELAY = timedelta(seconds=60)
_MOST_BYTES = 32 << 20


def is_attended(session: str, transcript_path: str) -> bool:
    folder, _, _ = transcript_path.rpartition("/chats/")
    try:
        typed = [entry for entry in json.loads(_read(f"{folder}/logs.json")) if entry["sessionId"] == session][-1]
        # An unattended run that resumes the session adds a second prompt.
        (prompt,) = _prompts_since(_time_of(typed), transcript_path)
        is_the_same = typed["message"] and prompt["content"][0]["text"] == typed["message"]
        return bool(is_the_same) and _time_of(prompt) - _time_of(typed) < _LONGEST_DELAY
    except (OSError, ValueError, LookupError, TypeError):
        return False


def _prompts_since(start: datetime, transcript_path: str) -> list[dict[str, Any]]:
    """A tool's result is stored as the user's message too, and a message is written again when it changes."""
    lines = _read(transcript_path).splitlines()
    records = [json.loads(line) for line in lines if b'"type":"user"' in line and b'"functionResponse"' not in line]
    return list({each["id"]: each for each in records if "id" in each and _time_of(each) >= start}.values())


def _time_of(record: dict[str, Any]) -> datetime:
    return datetime.fromisoformat(record["timestamp"])


def _read(path: str) -> bytes:
    if os.path.getsize(path) > _MOST_BYTES:
        raise ValueError("too large to read while a call waits")
    with open(path, "rb") as file:
        return file.read()
