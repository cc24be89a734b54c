"""The models that Wellkept knows, each pinned to a revision and to the digests of its files."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class ModelSpec:
    repo: str
    revision: str
    files: Mapping[str, str]  # Path in the repository: SHA-256.
    graph: str  # One of `files`, or one in graphs/ whose tensors point into model.safetensors.

    @property
    def name(self) -> str:
        return f"{self.repo}@{self.revision[:8]}"


EMBEDDER = ModelSpec(
    repo="Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    files={
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
    graph="onnx/model_quantized.onnx",
)

JUDGE = ModelSpec(
    repo="cross-encoder/nli-deberta-v3-xsmall",
    revision="a150876415327c80daeff35ca6f68f5ed8cf5c24",
    files={
        "tokenizer.json": "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
        "model.safetensors": "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
    },
    graph="nli-deberta-v3-xsmall.onnx",
)
