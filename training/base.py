"""The pinned models that training starts from, fetched as the product fetches them."""

from functools import cache

import numpy as np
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


def logistic(inputs: np.ndarray, labels: np.ndarray, weights: np.ndarray, penalty: float | np.ndarray):
    """By Newton's method, which needs no learning rate."""
    fitted = np.zeros(inputs.shape[1])
    for _ in range(15):
        chances = 0.5 + 0.5 * np.tanh(inputs @ fitted / 2)
        slope = inputs.T @ (weights * (chances - labels)) + penalty * fitted
        curve = (inputs.T * weights * chances * (1 - chances)) @ inputs + penalty * np.eye(len(fitted))
        fitted -= np.linalg.solve(curve, slope)
    return fitted.astype(np.float32)
