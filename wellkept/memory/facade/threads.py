"""Async twins. The core is synchronous and thread-safe, so a twin hands the call to a thread."""

import asyncio
import functools
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, TypeVar

Owner = TypeVar("Owner")
P = ParamSpec("P")
T = TypeVar("T")


def in_thread(
    method: Callable[Concatenate[Owner, P], T],
) -> Callable[Concatenate[Owner, P], Coroutine[Any, Any, T]]:
    @functools.wraps(method)
    async def twin(owner: Owner, /, *args: P.args, **kwargs: P.kwargs) -> T:
        override: Callable[..., T] = getattr(owner, method.__name__)  # A subclass may have its own.
        return await asyncio.to_thread(override, *args, **kwargs)

    return twin
