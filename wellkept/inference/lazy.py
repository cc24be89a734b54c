"""A model that may not be there yet: fetched in the background, loaded on first use."""

import threading
import time
import weakref
from collections.abc import Callable
from typing import Generic, TypeVar

from wellkept.inference.files import ModelFiles
from wellkept.models.errors import ModelError
from wellkept.models.heap import return_freed_memory

Model = TypeVar("Model")
_RETRY_SECONDS = 30


class LazyModel(Generic[Model]):
    def __init__(
        self,
        files: ModelFiles,
        load: Callable[[ModelFiles], Model],
        *,
        offline: bool,
        progress: bool,
        idle_seconds: float | None = None,
    ) -> None:
        """After `idle_seconds` without use, the model is let go."""
        self._idle_seconds = idle_seconds
        self._used_at = 0.0
        self.files = files
        self.name = files.name
        self._load = load
        self._offline = offline
        self._progress = progress
        self._model: Model | None = None
        self._loading = threading.Lock()
        self._fetching = threading.Lock()
        self._failure = ""
        self._retry_at = 0.0
        # A thread that is inside onnxruntime when Python exits would abort the process.
        weakref.finalize(self, self._loading.acquire, timeout=10)

    def get(self, *, wait: bool = False) -> Model | None:
        """The model, or None with the reason in `problem`. Only `wait` ever waits for a download."""
        self._used_at = time.monotonic()
        if model := self._model:
            return model
        if time.monotonic() < self._retry_at:
            return None
        if wait:
            self.fetch()
        elif not self.files.present() and not self._fetching.locked():
            threading.Thread(target=self.fetch, daemon=True).start()
        with self._loading:
            if self._model is None and self.files.present():
                try:
                    self._model, self._failure = self._load(self.files), ""
                    self._used_at = time.monotonic()
                    if self._idle_seconds:
                        threading.Thread(target=self._let_go, args=[self._idle_seconds], daemon=True).start()
                except ModelError as error:
                    self._fail(error)
            return self._model

    @property
    def if_loaded(self) -> Model | None:
        """This neither loads it nor counts as a use."""
        return self._model

    def fetch(self) -> None:
        """Download the files if they are missing and that is allowed. A failure shows in `problem`."""
        with self._fetching:
            if self._offline or self.files.present() or time.monotonic() < self._retry_at:
                return
            try:
                self.files.download(progress=self._progress)
                self._failure = ""
            except ModelError as error:
                self._fail(error)

    def set_aside(self, error: ModelError) -> None:
        """It failed in use. Calls go without it for a while, and do not each wait for it."""
        self.close()
        self._fail(error)

    def close(self) -> None:
        """Let the model go. It is loaded again if it is needed."""
        with self._loading:
            self._model = None

    @property
    def problem(self) -> str:
        """Why the model cannot be used; empty if it can."""
        if self._model:
            return ""
        if self._failure or self.files.present():
            return self._failure
        if self._offline:
            return f"WELLKEPT_OFFLINE is set and {self.files.folder} lacks the model's files"
        if self._fetching.locked():
            return f"{self.name.partition('@')[0]} is being downloaded"
        return f"{self.name.partition('@')[0]} is not downloaded yet (`wellkept models download` fetches it)"

    def _let_go(self, idle_seconds: float) -> None:
        while self._model and (left := self._used_at + idle_seconds - time.monotonic()) > 0:
            time.sleep(left)
        self.close()
        return_freed_memory()

    def _fail(self, error: ModelError) -> None:
        self._failure, self._retry_at = str(error), time.monotonic() + _RETRY_SECONDS
