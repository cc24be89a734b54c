"""The one judgement of whether a newer text puts an older one out of date. Outside a transaction.

Its callers only choose the pairs: a new fact and its neighbours, an answer and the notes that came after it,
or two messages that give different figures.
"""

from enum import Enum, IntEnum

import numpy as np

from wellkept.inference.judge import OUTDATES_SURE
from wellkept.memory.core.engine import Engine
from wellkept.models import cancelling
from wellkept.models.errors import ModelError

_SLIGHT_DOUBT = 0.03


class Verdict(IntEnum):
    UNREAD = 0  # They are not English, or too long.
    HOLDS = 1
    SLIGHT_DOUBT = 2
    MAYBE = 3
    SURE = 4


class Bar(Enum):
    """The reader's probability that is enough for MAYBE, at two cosines.

    It errs most on loosely related texts, so the further apart they are, the surer it must be.
    """

    FACT = (0.2, 0.4), (0.4, 0.1)
    NOTE = (0.3, 0.7), (0.5, 0.15)
    LONG_NOTE = (0.0, 1.0), (0.85, 0.85)
    ANSWER = (0.5, 0.6), (0.5, 0.1)
    NEAREST = (0.0, 1.0), (0.05, 0.05)  # What outdates an answer is usually its nearest later note.
    MESSAGE = (0.2, 0.5), (0.95, 0.05)


def verdict(engine: Engine, older: str, newer: str, bar: Bar, cosine: float, *, wait: bool) -> Verdict:
    """Raises a ModelError if the reader is not there. With `wait`, it waits for a download."""
    cancelling.check()
    if not (reader := engine.readers.get(wait=wait)):
        raise ModelError(engine.readers.problem)
    if not (reader.reads(older) and reader.reads(newer) and reader.fits(older, newer)):
        return Verdict.UNREAD
    if (probability := reader.outdates(older, newer)) >= OUTDATES_SURE:
        return Verdict.SURE
    if probability >= np.interp(cosine, *bar.value):
        return Verdict.MAYBE
    return Verdict.SLIGHT_DOUBT if probability >= _SLIGHT_DOUBT else Verdict.HOLDS
