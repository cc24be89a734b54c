"""The models that Wellkept knows, each pinned to a revision and to the digests of its files."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ModelSpec:
    repo: str
    revision: str
    files: Mapping[str, str] = field(default_factory=dict)  # Path: SHA-256. Empty for a user's own model.
    graph: str = ""  # One of `files`, or one in graphs/ whose tensors point into model.safetensors.

    @property
    def name(self) -> str:
        return f"{self.repo}@{self.revision}"


EMBEDDER = ModelSpec(
    repo="Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    files={
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
    graph="onnx/model_quantized.onnx",
)

MULTILINGUAL = ModelSpec(
    repo="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    files={
        "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
    graph="paraphrase-multilingual-MiniLM-L12-v2.onnx",
)

EMBEDDERS = {"default": EMBEDDER, "multilingual": MULTILINGUAL}

JUDGE = ModelSpec(
    repo="cross-encoder/nli-deberta-v3-xsmall",
    revision="a150876415327c80daeff35ca6f68f5ed8cf5c24",
    files={
        "tokenizer.json": "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
        "model.safetensors": "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
    },
    graph="nli-deberta-v3-xsmall.onnx",
)
