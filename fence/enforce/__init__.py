"""What happens before a call and after it, whichever way the call came in."""

from fence.enforce.after_a_call import after
from fence.enforce.before_a_call import before

__all__ = ["after", "before"]
