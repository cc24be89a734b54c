"""A tokenizer and an ONNX graph, run on one text at a time."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from wellkept.inference.files import ModelFiles
from wellkept.inference.linked_weights import linked_weights
from wellkept.models.errors import ModelError
from wellkept.models.heap import return_freed_memory

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

Vector = NDArray[np.float32]


def load(files: ModelFiles, threads: int = 1) -> tuple[Any, "InferenceSession"]:
    """The model's tokenizer and its graph."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    # A second thread saves a fifth of a long run, and nothing of a short one. Texts in bulk go side by side.
    options.intra_op_num_threads = min(threads, os.cpu_count() or 1)
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.enable_cpu_mem_arena = False
    options.enable_mem_pattern = False  # It would keep a plan for each length of text.
    if isinstance(graph := files.graph(), bytes):
        key = "session.model_external_initializers_file_folder_path"
        options.add_session_config_entry(key, str(files.folder))
    with damage_named(files), linked_weights(options, graph, files.folder):
        session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    # Both need much more while they load than afterwards, so their peaks must not add up.
    return_freed_memory()
    return load_tokenizer(files), session


def load_tokenizer(files: ModelFiles) -> Any:
    from tokenizers import Tokenizer

    with damage_named(files):
        tokenizer = Tokenizer.from_file(files.folder / "tokenizer.json").compile()
    return_freed_memory()
    return tokenizer


@contextmanager
def damage_named(files: ModelFiles) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Neither library has a base class for its errors.
        raise ModelError(
            f"the files in {files.folder} are damaged or not a usable model ({str(error)[:160]}); "
            "`wellkept models download` fetches them again"
        ) from error


class Network:
    def __init__(self, files: ModelFiles, max_tokens: int) -> None:
        from tokenizers import Truncation

        self._tokenizer, self._session = load(files)
        self._inputs = [declared.name for declared in self._session.get_inputs()]
        if unknown := set(self._inputs) - {"input_ids", "attention_mask", "token_type_ids"}:
            raise ModelError(f"the model in {files.folder} needs {min(unknown)}, so it is not a text encoder")
        self._truncation = Truncation(max_length=max_tokens)

    def run(self, text: str) -> Vector:
        """The first output. No batches: a quantised model's result would depend on its batch mates."""
        tokens = self._tokenizer.encode(text, padding=None, truncation=self._truncation)
        columns = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        feed = {name: np.array([columns[name]], dtype=np.int64) for name in self._inputs}
        return np.asarray(self._session.run(None, feed)[0][0], dtype=np.float32)


def softmax(logits: Vector | Sequence[float]) -> list[float]:
    odds = np.exp(np.asarray(logits) - np.max(logits))
    return list((odds / odds.sum()).tolist())
