"""The pinned models that training starts from, fetched as the product fetches them."""

from functools import cache

from tokenizers import Tokenizer

from wellkept.inference.catalog import EMBEDDER, JUDGE, ModelSpec
from wellkept.inference.embedder import Embedder, onnx_embedder
from wellkept.inference.files import PinnedFiles
from wellkept.models.settings import load_settings


def model_files(spec: ModelSpec = JUDGE) -> PinnedFiles:
    files = PinnedFiles(spec, load_settings().model_dir)
    if not files.present():
        files.download(progress=True)
    return files


@cache
def embedder() -> Embedder:
    return onnx_embedder(model_files(EMBEDDER))


def text_ids(text: str) -> list[int]:
    return _tokenizer().encode(text, add_special_tokens=False, padding=None, truncation=None).ids


def pair_ids(older: str, newer: str) -> list[int]:
    return _tokenizer().encode((older, newer), padding=None, truncation=None).ids


@cache
def _tokenizer():
    return Tokenizer.from_file(model_files().folder / "tokenizer.json").compile()
