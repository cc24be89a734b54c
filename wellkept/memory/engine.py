"""What every workspace of one store shares: the database, the models and the indexer."""

from collections.abc import Sequence
from datetime import tzinfo

from wellkept.inference.catalog import EMBEDDER, JUDGE
from wellkept.inference.embedder import Embedder, OnnxEmbedder
from wellkept.inference.files import ModelFiles
from wellkept.inference.judge import Judge
from wellkept.inference.slot import Slot
from wellkept.memory.indexer import Indexer
from wellkept.models.clock import parse_zone
from wellkept.models.settings import Settings
from wellkept.store.protocol import Store, Vector
from wellkept.store.sqlite import SqliteStore

# A search first embeds what is waiting in its workspaces, unless that is more than this: an import.
_MOST_TO_CATCH_UP = 2000


def model_slots(settings: Settings, *, progress: bool = False) -> tuple[Slot[Embedder], Slot[Judge]]:
    return (
        Slot(
            ModelFiles(EMBEDDER, settings.model_dir),
            OnnxEmbedder,
            offline=settings.offline,
            progress=progress,
        ),
        Slot(ModelFiles(JUDGE, settings.model_dir), Judge, offline=settings.offline, progress=progress),
    )


class Engine:
    def __init__(
        self, settings: Settings, *, patient: bool = True, background: bool = True, progress: bool = False
    ) -> None:
        """A `patient` engine lets reads wait for a download. Without `background`, only reads embed."""
        self.settings = settings
        self.patient = patient
        self.zone: tzinfo | None = parse_zone(settings.timezone) if settings.timezone else None
        self.embedder, self.judge = model_slots(settings, progress=progress)
        self.store: Store = SqliteStore(settings.dir)
        self._background = background
        self.indexer = Indexer(self.store, self.embedder.name, lambda: self.embedder.get(wait=True))

    def warm_up(self) -> None:
        """Fetch both models and load the embedder. The judge is large, and loads when it is needed."""
        self.embedder.get(wait=True)
        self.index_soon()
        self.judge.fetch()

    def index_soon(self) -> None:
        if self._background:
            self.indexer.wake()

    def query_vector(
        self, text: str, workspaces: Sequence[str], warnings: list[str], *, wait: bool = True
    ) -> Vector | None:
        """The text's vector, once recent writes have theirs. Adds to `warnings` what the search will miss."""
        if not (embedder := self.embedder.get(wait=wait and self.patient)):
            warnings.append(f"Searching by keywords only: {self.embedder.problem}.")
            return None
        if waiting := len(self.store.unembedded(_MOST_TO_CATCH_UP, workspaces)):
            while self.indexer.step(embedder, workspaces) and waiting < _MOST_TO_CATCH_UP:
                pass
        if waiting == _MOST_TO_CATCH_UP:
            self.index_soon()
            warnings.append("Indexing is still under way, so some memories are found by keywords only.")
        return embedder.embed(text)

    def close(self) -> None:
        self.indexer.stop()
        self.store.close()
        self.embedder.close()
        self.judge.close()
