"""A model's files on this machine. This is the only code that uses the network."""

import gzip
import hashlib
from importlib import resources
from pathlib import Path
from typing import Any

from wellkept.inference.catalog import ModelSpec
from wellkept.models.errors import ModelError


class ModelFiles:
    def __init__(self, spec: ModelSpec, model_dir: Path) -> None:
        self.spec = spec
        self.folder = model_dir / spec.name.replace("/", "--")

    def present(self) -> bool:
        return all((self.folder / name).is_file() for name in self.spec.files)

    def damaged(self) -> list[str]:
        """The files that are there but differ from the pinned ones. Reads them whole."""
        return [
            name
            for name, digest in self.spec.files.items()
            if (self.folder / name).is_file() and _sha256(self.folder / name) != digest
        ]

    def download(self, *, progress: bool = False) -> None:
        """Fetch what is missing or damaged. A file appears only once it is complete."""
        from huggingface_hub import hf_hub_download
        from tqdm import tqdm

        class Bar(tqdm):  # type: ignore[type-arg]
            def __init__(self, *args: Any, **options: Any) -> None:
                options.pop("name", None)
                super().__init__(*args, **{**options, "disable": not progress})

        try:
            for name in self.damaged():
                (self.folder / name).unlink(missing_ok=True)
            for name in self.spec.files:
                if not (self.folder / name).is_file():
                    hf_hub_download(
                        self.spec.repo,
                        name,
                        revision=self.spec.revision,
                        local_dir=self.folder,
                        tqdm_class=Bar,
                    )
        except Exception as error:  # The hub's client passes on its HTTP library's errors as they are.
            cause = str(error).strip().split("\n")[0][:200] or type(error).__name__
            raise ModelError(f"{self.spec.repo} could not be downloaded: {cause}") from error
        if damaged := self.damaged():
            raise ModelError(f"{self.folder / damaged[0]} does not match its pinned digest")

    def graph(self) -> Path | bytes:
        if self.spec.graph in self.spec.files:
            return self.folder / self.spec.graph
        packed = resources.files("wellkept.inference") / "graphs" / f"{self.spec.graph}.gz"
        return gzip.decompress(packed.read_bytes())


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
