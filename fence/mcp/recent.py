"""A bounded table, so that neither a client nor a server can fill the proxy's memory."""

import threading
from collections import OrderedDict
from typing import Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Recent(Generic[Key, Value]):
    """A table that forgets its oldest entries."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._entries = OrderedDict[Key, Value]()
        self._lock = threading.Lock()

    def put(self, key: Key, value: Value) -> Key | None:
        """Returns the key that was forgotten to make room."""
        with self._lock:
            self._entries[key] = value
            self._entries.move_to_end(key)
            if len(self._entries) <= self._most:
                return None
            oldest, _ = self._entries.popitem(last=False)
            return oldest

    def get(self, key: Key) -> Value | None:
        return self._entries.get(key)

    def pop(self, key: Key) -> Value | None:
        with self._lock:
            return self._entries.pop(key, None)

    def values(self) -> list[Value]:
        with self._lock:
            return list(self._entries.values())
