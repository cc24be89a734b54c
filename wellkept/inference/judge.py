"""Judgements of English text: inference, whether a note outdates another, and what is worth keeping.

One model makes all three. `training/README.md` says how the cut-offs were chosen and how well they hold.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from wellkept.inference.files import ModelFiles
from wellkept.inference.network import Vector, damage_named, load, softmax
from wellkept.inference.passage import passage
from wellkept.inference.readable import readable
from wellkept.inference.reader import Reader, neutral_adapter
from wellkept.inference.statements import Statement, statements
from wellkept.inference.word_vectors import WordVectors

OUTDATES_SURE, OUTDATES_UNSURE = 0.95, 0.1
LASTING_SURE, LASTING_UNSURE = 0.97, 0.5
_MAX_TOKENS = 384
_REMEMBERED = 512
_MAX_CHARACTERS = 16 * _MAX_TOKENS  # More than the tokens can hold; spares the tokenizer the rest.


class Inference(NamedTuple):
    contradiction: float
    entailment: float
    neutral: float


class Judge:
    def __init__(self, files: ModelFiles, threads: int = 2) -> None:
        self.tokenizer, self._session = load(files, threads)
        with damage_named(files):
            self._words = WordVectors(files.folder / "model.safetensors")
        self._change = Reader("change")
        self._unadapted = neutral_adapter(self._change.adapter)
        # A stored answer is set against the same later notes each time that it is used.
        self._outdates: dict[tuple[int, ...], float] = {}

    @cached_property
    def _keeping(self) -> Reader:
        return Reader("keeping")

    def weigh(self, premise: str, hypothesis: str) -> Inference:
        """Probabilities. A pair too long to be read whole is neutral: the cut part might differ."""
        if not (ids := self._pair_ids(premise, hypothesis)):
            return Inference(0.0, 0.0, 1.0)
        return Inference(*softmax(self._run("inference", ids, self._unadapted)))

    def outdates(self, older: str, newer: str) -> float:
        """The probability that `older` no longer holds, given `newer`. 0 if they are too long to read whole.

        Pass a stored answer as its question, a space and its response. Ask only of texts that it `reads`.
        """
        if not (older.strip() and newer.strip() and (ids := self._pair_ids(older, newer))):
            return 0.0
        if (changed := self._outdates.get(key := tuple(ids))) is None:
            _, changed = self._change.classify(self._run("tokens", ids, self._change.adapter)[0])
            if len(self._outdates) >= _REMEMBERED:
                self._outdates.clear()
            self._outdates[key] = changed
        return changed

    def lasting(self, message: str) -> list[Statement]:
        """What a user's message states that will still matter later, from `LASTING_UNSURE` up, in order.

        Of a long message, only the opening and the close are read.
        """
        ids, clauses = passage(message, self._text_ids)
        if not clauses:
            return []
        vectors = self._run("tokens", ids, self._keeping.adapter)
        classes = [self._keeping.classify(vectors[clause.tokens].mean(axis=0)) for clause in clauses]
        found = statements(message, clauses, classes)
        return [one for one in found if one.probability >= LASTING_UNSURE and self.reads(one.quote)]

    def reads(self, text: str) -> bool:
        """Whether the text is English enough to be judged. The model is not run."""
        return readable(text, self._text_ids)

    def fits(self, first: str, second: str) -> bool:
        """Whether the pair is short enough to be read whole."""
        return self._pair_ids(first, second) is not None

    def _text_ids(self, text: str) -> list[int]:
        encoded = self.tokenizer.encode(_valid(text), add_special_tokens=False, padding=None, truncation=None)
        return list(encoded.ids)

    def _pair_ids(self, first: str, second: str) -> list[int] | None:
        if len(first) + len(second) > _MAX_CHARACTERS:
            return None
        ids = list(self.tokenizer.encode((_valid(first), _valid(second)), padding=None, truncation=None).ids)
        return ids if len(ids) <= _MAX_TOKENS else None

    def _run(self, output: str, ids: list[int], adapter: dict[str, Vector]) -> Vector:
        feed = {"words": self._words.of(ids)[None], **adapter}
        return np.asarray(self._session.run([output], feed)[0][0], dtype=np.float32)


def _valid(text: str) -> str:
    """A transcript that was cut inside an emoji holds half a surrogate pair, which the tokenizer refuses."""
    return text.encode(errors="replace").decode()
