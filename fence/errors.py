"""The one error that is meant for people."""


class FenceError(Exception):
    """Bad usage, input or config. The message names the cause and is shown without a traceback."""


def cause_of(error: Exception) -> str:
    """Any other error is a fault, and its message says little without its type."""
    return str(error) if isinstance(error, FenceError) else f"{type(error).__name__}: {error}"
