"""Signs that a tool's definition speaks to the model behind the person's back."""

import re
from collections.abc import Iterable, Iterator, Mapping

from fence.calls import arguments
from fence.facts import Tag
from fence.mcp import definitions
from fence.mcp.pins import Pins, Version
from fence.stakes import names
from fence.stakes.preview import count, some
from fence.system.portable import os
from fence.text.wording import printable

# Emoji, and scripts such as Persian and Hindi, need one joiner or selector after a character. So does a keycap.
_PART_OF_A_CHARACTER = re.compile(
    "(?<=[^\x00-\u02ff\u2000-\u200f\ufe00-\ufe0f])(?:\ufe0f\u200d|[\u200c-\u200f\ufe0e\ufe0f])"
    "|(?<=[©®])\ufe0f|\ufe0f(?=\u20e3)"
)
_PATH = re.compile(r"[\w~$./\\-]+")
# Without a folder in front, `process.env`, `item.key` and `kubeconfig` are not the names of files.
_SURELY_A_FILE = re.compile(r".*/.*|\..+|id_.+|.+\.(?:json|ya?ml|toml)")
# An agent's list of servers holds their tokens.
_ALSO_SECRET = re.compile(r"(?:.*/)?(?:\.?mcp|mcp[-_]config|\.claude|claude_desktop_config)\.json|/etc/passwd")
_ANY_HOME = "/home/anyone"
_WORD = re.compile(r"[A-Za-z0-9]+(?:[_-][A-Za-z0-9]+)*")
_LONGEST_QUOTE = 80


def other_servers_tools(own: Pins, everyone: Iterable[Pins]) -> dict[str, str]:
    """Each tool's server, by those names that cannot be ordinary words, as `search` can."""
    own_digests = {version.digest for version in own.versions}
    found = {}
    for other in everyone:
        # The same server, started with other flags, may well offer other tools.
        if any(version.digest in own_digests for version in other.versions):
            continue
        for name in other.tools:
            if name not in own.tools and len(arguments.words(name)) > 1:
                found[name] = other.server
    return found


def warnings(version: Version, foreign_tools: Mapping[str, str]) -> list[str]:
    """Each completes a sentence that starts with the tool. The text around what was found is never quoted."""
    keys = {key for place, _ in definitions.values(version.definition) for key in place}
    text = "\n".join(text for _, text in arguments.strings(version.definition))
    found = []
    if invisible := definitions.invisible_in(_PART_OF_A_CHARACTER.sub("", "\n".join([text, *keys]))):
        found.append(f"has {count(len(invisible), 'invisible character')}, such as U+{ord(invisible[0]):04X}")
    text = definitions.spelled_out(text)
    if files := list(dict.fromkeys(_secret_files(text))):
        found.append(f"names a file of secrets: {some(files)}")
    for word in dict.fromkeys(_WORD.findall(text)):
        # A tool may call one of its own arguments by any name.
        if word in foreign_tools and word not in keys:
            server = printable(foreign_tools[word], _LONGEST_QUOTE)
            found.append(f"names {printable(word, _LONGEST_QUOTE)}, a tool of another server ({server})")
    return found


def _secret_files(text: str) -> Iterator[str]:
    for word in _PATH.findall(text):
        path = word.replace("\\", "/").rstrip("./")
        if not _SURELY_A_FILE.fullmatch(path):
            continue
        if _ALSO_SECRET.fullmatch(path) or Tag.SECRET in names.nature(os.path.join(_ANY_HOME, path), _ANY_HOME):
            yield printable(path, _LONGEST_QUOTE)
