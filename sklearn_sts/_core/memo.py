"""A bounded, thread-safe memory of results, keyed by content."""

import collections
import os
import threading
from collections.abc import Hashable
from typing import Any


class Memo:
    """Forgets the oldest values once their sizes add up to more than `capacity`."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self.clear()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self.clear)

    def clear(self) -> None:
        self._lock = threading.Lock()
        self._entries: collections.OrderedDict[Hashable, tuple[Any, int]] = (
            collections.OrderedDict()
        )
        self._size = 0

    def get(self, key: Hashable) -> Any:
        """Return the value, or None."""
        entry = self._entries.get(key)  # One dictionary read needs no lock.
        return None if entry is None else entry[0]

    def put(self, key: Hashable, value: Any, size: int) -> None:
        with self._lock:
            self._size += size - self._entries.get(key, (None, 0))[1]
            self._entries[key] = value, size
            while self._size > self._capacity:
                self._size -= self._entries.popitem(last=False)[1][1]
