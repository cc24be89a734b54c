"""The judge's table of word vectors, which is 196 MB, read a row at a time.

Mapping the file would be no quicker, and the pages round every word that is met would count as ours.
"""

import json
import threading
import weakref
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wellkept.inference.network import Vector
from wellkept.models.errors import ModelError

_TABLE = "deberta.embeddings.word_embeddings.weight"


class WordVectors:
    def __init__(self, safetensors: Path) -> None:
        self._file, self._reading = safetensors.open("rb", buffering=0), threading.Lock()
        weakref.finalize(self, self._file.close)
        header_bytes = int.from_bytes(self._file.read(8), "little")
        table = json.loads(self._file.read(header_bytes))[_TABLE]
        self._start = 8 + header_bytes + table["data_offsets"][0]
        self._width = table["shape"][1]

    def of(self, ids: Sequence[int]) -> Vector:
        rows = np.empty((len(ids), self._width), np.float32)
        with self._reading:
            for row, token in zip(rows, ids, strict=True):
                self._file.seek(self._start + token * row.nbytes)
                if self._file.readinto(row) != row.nbytes:
                    raise ModelError(
                        f"{self._file.name} has been cut short; `wellkept models download` mends it"
                    )
        return rows
