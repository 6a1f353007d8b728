"""The policy that `fence policy init` writes."""

from collections.abc import Sequence

from fence.errors import FenceError
from fence.policy.shapes import suggest
from fence.system.folders import bundled
from fence.system.portable import open, os

_FOLDER = os.path.join(bundled("packs"), "starters")
_OPENING = """\
# A policy for `fence proxy --policy`. The recommended pack still applies on top of it.
# Check it with `fence test`, and change the tool names to those of your servers.
schema: 2
default: deny
rules:
"""


def text(wanted: Sequence[str]) -> str:
    known = sorted(name.removesuffix(".yaml") for name in os.listdir(_FOLDER))
    parts = []
    for name in dict.fromkeys(wanted or known):
        if name not in known:
            raise FenceError(f"there is no starter {name!r}{suggest(name, known)}")
        with open(os.path.join(_FOLDER, f"{name}.yaml"), encoding="utf-8") as file:
            parts.append(file.read())
    return _OPENING + "\n".join(parts)
