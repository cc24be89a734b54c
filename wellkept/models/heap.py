"""Keeping the process small under glibc, which holds on to freed memory unless it is told otherwise."""

import ctypes
import sys

_M_ARENA_MAX = -8


def return_freed_memory() -> None:
    _call("malloc_trim", 0)


def share_one_heap() -> None:
    """For a process of our own, before it has threads. Else each keeps the space that a model's run took."""
    _call("mallopt", _M_ARENA_MAX, 1)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
