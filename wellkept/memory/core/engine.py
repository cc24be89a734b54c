"""What every workspace of one store shares: the database, the models and the indexer."""

import math
import sys
import threading
import time
from collections.abc import Callable
from datetime import tzinfo
from typing import Any, Literal

from wellkept import spool
from wellkept.inference.catalog import EMBEDDER, JUDGE
from wellkept.inference.embedder import Embedder, onnx_embedder
from wellkept.inference.endpoint import Endpoint
from wellkept.inference.english import Vocabulary, is_plainly_english
from wellkept.inference.files import ENDPOINT, SUPPLIED, ModelFiles, PinnedFiles, embedder_files
from wellkept.inference.judge import Judge
from wellkept.inference.lazy import LazyModel
from wellkept.inference.lending import BorrowedJudge, Lending
from wellkept.inference.supplied import Encoder, Entailment, supplied_embedder, supplied_judge
from wellkept.memory.core.indexer import Indexer
from wellkept.memory.core.worker import Worker
from wellkept.models.clock import parse_zone
from wellkept.models.errors import ModelError
from wellkept.models.records import Filter
from wellkept.models.settings import Settings
from wellkept.store import open_store
from wellkept.store.protocol import Probe, Store

Role = Literal["library", "server", "command", "hook"]

# A search first embeds what is waiting in its workspaces, unless that is more than this: an import.
_MOST_TO_CATCH_UP = 2000
_NOT_ENGLISH = (
    "The default embedder reads only English, so this is found mostly by its words. "
    "`wellkept reindex --embedder multilingual` changes that."
)
_CATCH_UP_SECONDS = 2  # In a server, whose other thread finishes the job.


def lazy_embedder(
    settings: Settings, name: str | None = None, *, progress: bool = False
) -> LazyModel[Embedder]:
    files = embedder_files(name or settings.embedder or "default", settings.model_dir)

    def load(files: ModelFiles) -> Embedder:
        if files.name.startswith(SUPPLIED):
            raise ModelError(f"the store's vectors come from {files.name}, which only its own program has")
        if not files.name.startswith(ENDPOINT):
            return onnx_embedder(files)
        if not (url := settings.embedder_base_url or settings.llm_base_url):
            raise ModelError(f"{files.name} needs WELLKEPT_EMBEDDER_BASE_URL")
        # The LLM's key goes only to the LLM's server.
        key = settings.embedder_api_key or (settings.llm_api_key if url == settings.llm_base_url else None)
        return Embedder(Endpoint(url, files.name.removeprefix(ENDPOINT), key, settings.llm_timeout).vectors)

    return LazyModel(files, load, offline=settings.offline, progress=progress)


def lazy_judge(
    settings: Settings, load: Callable[[ModelFiles], Judge] = Judge, *, progress: bool = False
) -> LazyModel[Judge]:
    files, idle = PinnedFiles(JUDGE, settings.model_dir), settings.judge_idle_seconds
    return LazyModel(files, load, offline=settings.offline, progress=progress, idle_seconds=idle)


class Engine:
    def __init__(
        self,
        settings: Settings,
        role: Role = "library",
        *,
        embedder: Encoder | None = None,
        judge: Entailment | None = None,
        store: Store | None = None,
    ) -> None:
        self.settings, self.role = settings, role
        self.wait_for_models = role in ("library", "command")  # Whether a read waits for a download.
        self._background = role in ("library", "server")  # Otherwise only reads embed.
        self._progress = progress = role == "command" and sys.stderr.isatty()
        self.zone: tzinfo | None = parse_zone(settings.timezone) if settings.timezone else None
        self._own_judge = lazy_judge(settings, self._load_judge, progress=progress)
        self.vocabulary = Vocabulary(self._own_judge, settings.judge_idle_seconds)
        self.readers: LazyModel[Judge] | LazyModel[BorrowedJudge] = self._own_judge
        if role == "server":
            files, offline = self._own_judge.files, settings.offline
            self.readers = LazyModel(files, self._borrow_judge, offline=offline, progress=False)
        self.judge: LazyModel[Any] = supplied_judge(judge) if judge else self.readers
        self.chat: Endpoint | None = None
        if settings.llm_base_url and settings.llm_model:
            self.chat = Endpoint(
                settings.llm_base_url, settings.llm_model, settings.llm_api_key, settings.llm_timeout
            )
        self._supplied = supplied_embedder(embedder) if embedder is not None else None
        self._embedder = self._supplied or lazy_embedder(settings, progress=progress)
        self.chosen_embedder = self._embedder.name if self._supplied or settings.embedder else None
        self.store = store or open_store(settings)
        url = settings.database_url.get_secret_value() if settings.database_url else None
        self.spool = None if store else spool.folder_for(settings.dir, url)
        self._lending = Lending(self.spool if role == "server" else None, self._run_judge)
        self.indexer = Indexer(self.store, lambda: self.embedder)
        self.worker = Worker(enabled=self._background)
        self.after_a_write: Callable[[Any], None] = lambda space: None  # It is given the workspace.

    @property
    def embedder(self) -> LazyModel[Embedder]:
        """The one that made the store's vectors, which another process may change. Else the settings'."""
        if (name := self.store.embedder()) and name != self._embedder.name:
            self._embedder = self._embedder_named(name)
        return self._embedder

    @property
    def has_default_embedder(self) -> bool:
        """It reads only English, and some small trained parts fit only its vectors."""
        return self.embedder.name == EMBEDDER.name

    def embeds_well(self, text: str, warnings: list[str]) -> bool:
        """If not, a warning says what to do."""
        if not (well := text.isascii() or self.reads_as_english(text) or not self.has_default_embedder):
            warnings.append(_NOT_ENGLISH)
        return well

    def reads_as_english(self, text: str) -> bool:
        return is_plainly_english(text) or bool(self._lending.run("reads", text[:2000]))

    def default_embedder(self) -> Embedder | None:
        """None if the last search found that the store has another, or if its files have not come yet."""
        model = self._embedder
        return model.get() if model.name == EMBEDDER.name else None

    def _embedder_named(self, name: str) -> LazyModel[Embedder]:
        if self._supplied and name == self._supplied.name:
            return self._supplied
        return lazy_embedder(self.settings, name, progress=self._progress)

    def _load_judge(self, files: ModelFiles) -> Judge:
        self.vocabulary.close()
        return Judge(files, threads=1 if self.role == "command" else 2)  # A command embeds on the other core.

    def _borrow_judge(self, _: ModelFiles) -> BorrowedJudge:
        """From whichever server has it, which may be this one."""
        self._lending.run("fits", "", "")  # So that a damaged one is reported now.
        return BorrowedJudge(self._lending)

    def _run_judge(self, method: str, *arguments: str) -> Any:
        if method == "reads":
            return self.vocabulary.reads(*arguments)
        if not (judge := self._own_judge.get()):
            raise ModelError(self._own_judge.problem)
        return getattr(judge, method)(*arguments)

    def warm_up_soon(self) -> None:
        """Fetch both models and load the embedder. The judge is large, and loads when it is needed."""
        threading.Thread(target=self._warm_up, daemon=True).start()

    def _warm_up(self) -> None:
        self.embedder.get(wait=True)
        self.index_soon()
        self.readers.fetch()

    def index_soon(self) -> None:
        if self._background:
            self.indexer.wake()

    def probe(
        self, text: str, where: Filter, warnings: list[str], *, for_write: bool = False
    ) -> Probe | None:
        """The text's vector, once recent writes have theirs. Adds to `warnings` what the search will miss."""
        model = self.embedder
        if not (embedder := model.get(wait=self.wait_for_models and not for_write)):
            warnings.append(f"Searching by keywords only: {model.problem}.")
            return None
        try:
            self._catch_up(model.name, embedder, where, warnings)
            return Probe(model.name, embedder.embed(text))
        except ModelError as error:
            model.set_aside(error)
            warnings.append(f"Searching by keywords only: the embedder failed, as {error}.")
            return None

    def _catch_up(self, name: str, embedder: Embedder, where: Filter, warnings: list[str]) -> None:
        if waiting := len(self.store.unembedded(_MOST_TO_CATCH_UP, where)):
            seconds = (
                0 if waiting == _MOST_TO_CATCH_UP else math.inf if self.wait_for_models else _CATCH_UP_SECONDS
            )
            deadline = time.monotonic() + seconds
            while self.indexer.step(name, embedder, where):
                if time.monotonic() > deadline:
                    self.index_soon()
                    warnings.append("Indexing is under way, so some memories are found by keywords only.")
                    break

    def reindex(self, name: str | None, progress: Callable[[int, int], None]) -> None:
        name = name or self.chosen_embedder
        model = self._embedder_named(name) if name else self.embedder
        if not model.get(wait=True):  # Before any vector is dropped.
            raise ModelError(f"Nothing was changed: {model.problem}.")
        if model.name != self.store.embedder():
            self.store.change_embedder(model.name)
        self._embedder = model
        self.finish_indexing(progress)

    def finish_indexing(self, progress: Callable[[int, int], None]) -> None:
        model = self.embedder
        if not (embedder := model.get(wait=True)):
            raise ModelError(model.problem)
        self.indexer.wake()  # A second thread, for a second core.
        more = True
        while more:
            report_at = time.monotonic() + 0.5
            while (more := self.indexer.step(model.name, embedder)) and time.monotonic() < report_at:
                pass
            overview = self.store.overview()
            progress(overview.passages - overview.backlog, overview.passages)

    def close(self) -> None:
        self.worker.stop()
        self.indexer.stop()
        self.store.close()
        self._embedder.close()
        self._lending.close()
        self._own_judge.close()
        self.vocabulary.close()
