"""The one error that is meant for people."""


class FenceError(Exception):
    """Bad usage, input or config. The message names the cause and is shown without a traceback."""
