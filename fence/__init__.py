"""Fence judges an agent's tool calls by what would be lost."""

__all__ = ["Action", "Decision", "FenceError", "Guard", "Kind", "Question", "Refused", "Verdict", "__version__"]

# Every hook call imports this file, so it imports nothing, not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from fence.action import Action, Kind
    from fence.errors import FenceError
    from fence.sdk import Guard, Question, Refused
    from fence.verdict import Decision, Verdict

    __version__: str
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'fence' has no attribute {name!r}")
        if name == "__version__":
            from fence.system.release import RELEASE

            return RELEASE
        from fence import sdk, verdict

        return verdict.Decision if name == "Decision" else getattr(sdk, name)
