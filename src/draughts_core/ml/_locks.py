"""Locks that no other thread holds when the process forks.

A child has only the thread that forked. It would wait for ever for a lock that another held, and
find half done what that lock guards. So a fork first waits its turn at each of them.
"""

import os
import threading
import weakref

# They are reentrant, since a signal handler may fork on a thread that holds one.
_registry_lock = threading.RLock()
_locks: "weakref.WeakSet[threading.RLock]" = weakref.WeakSet()
_forking = threading.local()


def fork_safe_lock() -> "threading.RLock":
    """Return a new lock. Whoever holds one must neither take nor make another."""
    lock = threading.RLock()
    with _registry_lock:
        _locks.add(lock)
    return lock


def _acquire_all() -> None:
    _forking.held = held = []
    _registry_lock.acquire()
    held.append(_registry_lock)
    for lock in list(_locks):
        lock.acquire()
        held.append(lock)


def _release_all() -> None:
    held = getattr(_forking, "held", [])
    while held:
        held.pop().release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_acquire_all, after_in_parent=_release_all, after_in_child=_release_all
    )
