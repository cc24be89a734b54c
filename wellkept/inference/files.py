"""A model's files on this machine. Finding them is apart from running them."""

import gzip
import hashlib
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from typing import Any, Protocol

from wellkept.inference.catalog import EMBEDDERS, ModelSpec
from wellkept.models.errors import ModelError
from wellkept.models.folders import expand

ENDPOINT, SUPPLIED = "endpoint:", "supplied:"
POOLING = "1_Pooling/config.json"
_TOKENIZER = "tokenizer.json"
_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_NEEDED = "tokenizer.json and model.onnx or onnx/model.onnx"


class ModelFiles(Protocol):
    name: str  # What the store records. `embedder_files` finds the same model by it.
    folder: Path

    def present(self) -> bool: ...

    def download(self, *, progress: bool = False) -> None:
        """Fetch what is missing or damaged. A file appears only once it is complete."""

    def graph(self) -> Path | bytes: ...


def embedder_files(name: str, model_dir: Path) -> ModelFiles:
    """`name` is default, multilingual, a hub repository[@revision], endpoint:MODEL or a folder."""
    for alias, spec in EMBEDDERS.items():
        if name.lower() in (alias, spec.repo.lower(), spec.name.lower()):
            return PinnedFiles(spec, model_dir)
    if name.startswith((ENDPOINT, SUPPLIED)):
        return NoFiles(name)
    if re.fullmatch(r"\w[\w.-]*/[\w.-]+(@[\w.-]+)?", name) and not Path(name).is_dir():
        return HubFiles(name, model_dir)
    return FolderFiles(name)


class PinnedFiles:
    def __init__(self, spec: ModelSpec, model_dir: Path) -> None:
        self._spec = spec
        self.name = spec.name
        self.folder = model_dir / f"{spec.repo.replace('/', '--')}@{spec.revision[:8]}"

    def present(self) -> bool:
        return all((self.folder / name).is_file() for name in self._spec.files)

    def damaged(self) -> list[str]:
        """The files that are there but differ from the pinned ones. Reads them whole."""
        return [
            name
            for name, digest in self._spec.files.items()
            if (self.folder / name).is_file() and _sha256(self.folder / name) != digest
        ]

    def download(self, *, progress: bool = False) -> None:
        with _hub_errors(self._spec.repo):
            for name in self.damaged():
                (self.folder / name).unlink(missing_ok=True)
            _fetch(self._spec.repo, self._spec.revision, self._spec.files, self.folder, progress)
        if damaged := self.damaged():
            raise ModelError(f"{self.folder / damaged[0]} does not match its pinned digest")

    def graph(self) -> Path | bytes:
        if self._spec.graph in self._spec.files:
            return self.folder / self._spec.graph
        packed = resources.files("wellkept.inference") / "graphs" / f"{self._spec.graph}.gz"
        return gzip.decompress(packed.read_bytes())


class HubFiles:
    """Any repository with an ONNX export. It is fetched once and never updated."""

    def __init__(self, name: str, model_dir: Path) -> None:
        self.name = name
        self.folder = model_dir / name.replace("/", "--")

    def present(self) -> bool:
        return _graph_in(self.folder) is not None

    def download(self, *, progress: bool = False) -> None:
        from huggingface_hub import HfApi

        repo, _, revision = self.name.partition("@")
        if self.present():
            return
        with _hub_errors(repo):
            info = HfApi().model_info(repo, revision=revision or None)
            offered = {file.rfilename for file in info.siblings or ()}
            if (
                not (graph := next((name for name in _GRAPHS if name in offered), None))
                or _TOKENIZER not in offered
            ):
                raise LookupError(f"it lacks {_NEEDED}")
            # The graph comes last, since its presence says that the model is complete.
            wanted = [name for name in (_TOKENIZER, POOLING, f"{graph}_data", graph) if name in offered]
            _fetch(repo, info.sha, wanted, self.folder, progress)

    def graph(self) -> Path:
        return _graph_in(self.folder) or self.folder / _GRAPHS[0]


class FolderFiles:
    """A user's own folder. Its name ends in a mark of the model, so that a swapped one is noticed."""

    def __init__(self, name: str) -> None:
        path, recorded = re.fullmatch(r"(?s)(.*?)(#[0-9a-f]{8})?", name).groups()  # type: ignore[union-attr]
        self.folder = expand(path).absolute()
        self._mark = ""
        if graph := _graph_in(self.folder):
            with graph.open("rb") as file:
                file.seek(size := graph.stat().st_size // 2)
                self._mark = f"#{zlib.crc32(file.read(1 << 20), size):08x}"
        self.name = f"{self.folder}{recorded or self._mark}"

    def present(self) -> bool:
        return bool(self._mark) and self.name.endswith(self._mark)

    def download(self, *, progress: bool = False) -> None:
        if not self._mark:
            raise ModelError(
                f"{self.folder} is not default, multilingual, a hub repository or a folder with {_NEEDED}"
            )
        if not self.present():
            raise ModelError(
                f"the model in {self.folder} has changed; name it to `wellkept reindex --embedder`"
            )

    def graph(self) -> Path:
        return _graph_in(self.folder) or self.folder / _GRAPHS[0]


class NoFiles:
    """A model that an endpoint runs, or that a program supplies."""

    def __init__(self, name: str) -> None:
        self.name, self.folder = name, Path()

    def present(self) -> bool:
        return True

    def download(self, *, progress: bool = False) -> None:
        """There is nothing to fetch."""

    def graph(self) -> Path:
        raise ModelError(f"{self.name} has no files")


def _graph_in(folder: Path) -> Path | None:
    graphs = [folder / name for name in _GRAPHS if (folder / name).is_file()]
    return graphs[0] if graphs and (folder / _TOKENIZER).is_file() else None


@contextmanager
def _hub_errors(repo: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub's client passes on its HTTP library's errors as they are.
        cause = str(error).strip().split("\n")[0][:200] or type(error).__name__
        raise ModelError(f"{repo} could not be downloaded: {cause}") from error


def _fetch(repo: str, revision: str | None, names: Iterable[str], folder: Path, progress: bool) -> None:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*args, **{**options, "disable": not progress})

    for name in names:
        if not (folder / name).is_file():
            hf_hub_download(repo, name, revision=revision, local_dir=folder, tqdm_class=Bar)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
