"""A lock for an object that must stay easy to copy and to save."""

import os
import threading
import weakref

_LOCKS: weakref.WeakKeyDictionary[object, threading.Lock] = weakref.WeakKeyDictionary()
if hasattr(os, "register_at_fork"):  # A child has none of the threads that held them.
    os.register_at_fork(after_in_child=_LOCKS.clear)


def lock_of(owner: object) -> threading.Lock:
    return _LOCKS.setdefault(owner, threading.Lock())
