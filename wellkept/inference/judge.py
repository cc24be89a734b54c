"""Natural language inference: whether one English text follows from, or contradicts, another."""

from typing import NamedTuple

import numpy as np

from wellkept.inference.files import ModelFiles
from wellkept.inference.network import Network

_MAX_TOKENS = 384


class Verdict(NamedTuple):
    contradiction: float
    entailment: float
    neutral: float


class Judge:
    def __init__(self, files: ModelFiles) -> None:
        self._network = Network(files, _MAX_TOKENS)

    def weigh(self, premise: str, hypothesis: str) -> Verdict:
        """Probabilities. A pair too long to be read whole is neutral: the cut part might differ."""
        pair = (premise, hypothesis)
        if len(self._network.tokenizer.encode(pair, padding=None, truncation=None)) > _MAX_TOKENS:
            return Verdict(0.0, 0.0, 1.0)
        logits = self._network.run(pair)
        odds = np.exp(logits - logits.max())
        return Verdict(*(odds / odds.sum()).tolist())

    def knows(self, word: str) -> bool:
        """Whether the word is in the model's vocabulary, which serves as a dictionary of English."""
        return self._network.tokenizer.token_to_id(f"▁{word}") is not None
