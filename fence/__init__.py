"""Fence judges an agent's tool calls by what would be lost."""

from fence.system.release import RELEASE

__version__ = RELEASE
__all__ = ["Action", "Decision", "FenceError", "Guard", "Kind", "Question", "Refused", "Verdict", "__version__"]

# Every hook call imports this file, so it imports next to nothing, not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from fence.action import Action, Kind
    from fence.errors import FenceError
    from fence.sdk import Guard, Question, Refused
    from fence.verdict import Decision, Verdict
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'fence' has no attribute {name!r}")
        from fence import sdk, verdict

        return getattr(verdict if name == "Decision" else sdk, name)
