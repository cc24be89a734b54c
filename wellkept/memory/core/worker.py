"""A thread for work that no caller waits for."""

import atexit
import logging
import threading
from collections.abc import Callable

from wellkept.models import cancelling
from wellkept.models.errors import WellkeptError

_LOG = logging.getLogger("wellkept")


class Worker:
    """Runs `job` after each `wake`, and again for as long as it returns True."""

    def __init__(self, *, enabled: bool) -> None:
        self.job: Callable[[], bool] = lambda: False
        self._enabled = enabled
        self._every: float | None = None
        self._woken, self._stopped = threading.Event(), threading.Event()
        self._starting, self._working = threading.Lock(), threading.Lock()
        self._running = False

    def wake(self) -> None:
        with self._starting:
            self._woken.set()
            if self._enabled and not self._running and not self._stopped.is_set():
                self._running = True
                atexit.register(self.stop)
                threading.Thread(target=self._work, name="wellkept-worker", daemon=True).start()

    def repeat(self, seconds: float) -> None:
        """Also run the job that often, to find what other processes have left."""
        self._every = seconds
        self.wake()

    def stop(self) -> None:
        """Waits for the step in hand: a thread inside onnxruntime at exit would abort the process."""
        self._stopped.set()
        self._woken.set()
        with self._working:
            atexit.unregister(self.stop)

    def _work(self) -> None:
        reported = ""
        while self._has_more():
            try:
                with self._working, cancelling.on(self._stopped):
                    if not self._stopped.is_set() and self.job():
                        self._woken.set()
            except Exception as error:  # noqa: BLE001  The next round may go better.
                if not self._stopped.is_set() and str(error) != reported:
                    _LOG.warning(
                        "Background work paused: %s", error, exc_info=not isinstance(error, WellkeptError)
                    )
                reported = str(error)

    def _has_more(self) -> bool:
        if self._every:
            self._woken.wait(self._every)
        with self._starting:
            self._running = (self._woken.is_set() or bool(self._every)) and not self._stopped.is_set()
            self._woken.clear()
            if not self._running:
                atexit.unregister(self.stop)
            return self._running
