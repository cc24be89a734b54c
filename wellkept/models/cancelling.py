"""Stopping work that nobody is waiting for any more. Long loops call `check` between their steps."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from wellkept.models.errors import WellkeptError

_signal: ContextVar[threading.Event | None] = ContextVar("cancelled", default=None)


class CancelledError(WellkeptError):
    """The caller has gone. What was not yet committed is undone."""


@contextmanager
def on(signal: threading.Event | None) -> Iterator[None]:
    """Work in this block stops soon after the signal is set."""
    token = _signal.set(signal)
    try:
        yield
    finally:
        _signal.reset(token)


def check() -> None:
    if (signal := _signal.get()) and signal.is_set():
        raise CancelledError("The call was cancelled.")
