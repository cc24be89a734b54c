"""Fills in missing vectors, whichever process wrote the text."""

import atexit
import logging
import threading
from collections.abc import Callable

from wellkept.inference.embedder import Embedder
from wellkept.inference.lazy import LazyModel
from wellkept.models.errors import WellkeptError
from wellkept.models.records import Filter
from wellkept.store.protocol import PassageKey, Store

_BATCH = 16
_LOG = logging.getLogger("wellkept")


class Indexer:
    def __init__(self, store: Store, get_embedder: Callable[[], LazyModel[Embedder]]) -> None:
        self._store = store
        self._get_embedder = get_embedder
        self._changed = threading.Condition()
        self._claimed: set[PassageKey] = set()
        self._running = False
        self._woken = False
        self._stopped = False

    def wake(self) -> None:
        """Work through the backlog on a thread that ends when it is done."""
        with self._changed:
            self._woken = True
            if not self._running and not self._stopped:
                self._running = True
                atexit.register(self.stop)
                threading.Thread(target=self._work, name="wellkept-indexer", daemon=True).start()

    def step(self, name: str, embedder: Embedder, where: Filter | None = None) -> bool:
        """Embed one batch, or wait for another thread's. False when there is nothing more to do."""
        with self._changed:
            waiting = [] if self._stopped else self._store.unembedded(_BATCH + len(self._claimed), where)
            batch = {key: text for key, text in waiting if key not in self._claimed}
            if not batch:
                return bool(waiting) and self._changed.wait()
            self._claimed.update(batch)
        try:
            vectors = embedder.embed_all(list(batch.values()))
            return self._store.add_vectors(name, zip(batch, vectors, strict=True))
        finally:
            with self._changed:
                self._claimed.difference_update(batch)
                self._changed.notify_all()

    def stop(self) -> None:
        """Wait for the batches in hand: a thread inside onnxruntime at exit would abort the process."""
        with self._changed:
            self._stopped = True
            self._changed.wait_for(lambda: not self._claimed)

    def _work(self) -> None:
        try:
            while self._take_wake():
                model = self._get_embedder()
                if self._store.unembedded(1) and (embedder := model.get(wait=True)):
                    while self.step(model.name, embedder):
                        pass
        except BaseException as error:
            with self._changed:
                self._running = False
            if not isinstance(error, WellkeptError):
                raise
            if not self._stopped:
                _LOG.warning("Indexing paused: %s", error)

    def _take_wake(self) -> bool:
        with self._changed:
            self._running, self._woken = self._woken and not self._stopped, False
            if not self._running:
                atexit.unregister(self.stop)
            return self._running
