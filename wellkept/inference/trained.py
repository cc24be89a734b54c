"""The small weights that ship with Wellkept, and the features of a text that they score.

`training/` makes them.
"""

import re
import zlib
from importlib import resources
from itertools import pairwise

import numpy as np

from wellkept.inference.network import Vector

WORD_FEATURES = 8192
_WORD = re.compile(r"\w+(?:'\w+)?")
_MOST_CHARACTERS = 600


def load_weights(name: str) -> dict[str, Vector]:
    packed = resources.files("wellkept.inference") / "weights" / f"{name}.npz"
    with packed.open("rb") as file, np.load(file) as stored:
        return {key: stored[key].astype(np.float32) for key in stored}


def word_features(text: str) -> list[int]:
    """Each word and each pair of words, hashed. They hold the grammar that an embedder passes over."""
    words = ["<", *_WORD.findall(text[:_MOST_CHARACTERS].lower().replace("’", "'")), ">"]
    phrases = [*words, *map(" ".join, pairwise(words))]
    return list({zlib.crc32(phrase.encode()) % WORD_FEATURES for phrase in phrases})
