"""Each vector's signs, held in memory, to pick the few vectors that are worth reading.

The table is the truth. Every search first fetches the rows that have arrived since the last, so other
processes' writes are seen at once. Deleted rows linger here, and fall out when the search joins them.
"""

import threading

import apsw
import numpy as np
from numpy.typing import NDArray

from wellkept.store.bm25 import Keys
from wellkept.store.protocol import Vector

_CHUNK = 1 << 13  # Codes. Their working arrays stay in the processor's cache.
_SIGNS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).T.astype(np.float32, order="C")


def code_of(vector: Vector) -> bytes:
    """Padded to whole 64-bit words."""
    signs = np.packbits(vector > 0).tobytes()
    return signs + bytes(-len(signs) % 8)


class _Space:
    def __init__(self, words: int) -> None:
        self.arrival = 0
        self.size = 0
        self.keys: Keys = np.empty(0, np.int64)
        self.words: NDArray[np.uint64] = np.empty((words, 0), np.uint64)  # One row for each word.

    def catch_up(self, connection: apsw.Connection, space: int, expected: int) -> None:
        while True:
            arrival, keys, codes = connection.execute(
                """SELECT max(arrival), group_concat(passage), group_concat(hex(code), '') FROM (
                    SELECT * FROM codes WHERE space = ? AND arrival > ? ORDER BY arrival LIMIT ?)""",
                (space, self.arrival, _CHUNK),
            ).get
            if arrival is None:
                return
            new = np.fromstring(keys, np.int64, sep=",")
            if (end := self.size + len(new)) > len(self.keys):
                spare = max(end, expected) * 9 // 8 - len(self.keys)
                self.keys, self.words = (
                    np.pad(self.keys, (0, spare)),
                    np.pad(self.words, ((0, 0), (0, spare))),
                )
            self.keys[self.size : end] = new
            self.words[:, self.size : end] = (
                np.frombuffer(bytes.fromhex(codes), np.uint64).reshape(len(new), -1).T
            )
            self.arrival, self.size = arrival, end


class CodeIndex:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._embedder = ""
        self._spaces: dict[int, _Space] = {}

    def closest(
        self, connection: apsw.Connection, embedder: str, spaces: dict[int, int], vector: Vector, count: int
    ) -> Keys:
        """About `count` passages of each space, the likeliest first. `spaces` gives each one's size."""
        asked = np.frombuffer(code_of(vector), np.uint64)
        keys, codes = [], []
        for space, size in spaces.items():
            known, words = self._current(connection, embedder, space, size, len(asked))
            chosen = _fewest_flips(words, asked, count)
            keys.append(known[chosen])
            codes.append(words[:, chosen].T)
        # The query's own values rank them far better than its signs do. Each byte's share is looked up.
        bytes_ = np.ascontiguousarray(np.concatenate(codes)).view(np.uint8)
        padded = np.zeros(8 * bytes_.shape[1], np.float32)
        padded[: len(vector)] = vector
        shares = padded.reshape(-1, 8) @ _SIGNS
        scores = shares.ravel().take(bytes_ + np.arange(0, shares.size, 256)).sum(axis=1)
        return np.concatenate(keys)[np.argsort(-scores)]

    def _current(
        self, connection: apsw.Connection, embedder: str, space: int, size: int, words: int
    ) -> tuple[Keys, NDArray[np.uint64]]:
        with self._lock:
            if embedder != self._embedder:
                self._embedder, self._spaces = embedder, {}
            if not (held := self._spaces.get(space)) or held.size > size * 5 // 4 + 100:  # Many are gone.
                held = self._spaces[space] = _Space(words)
            held.catch_up(connection, space, size)
            return held.keys[: held.size], held.words[:, : held.size]


def _fewest_flips(words: NDArray[np.uint64], asked: NDArray[np.uint64], count: int) -> NDArray[np.intp]:
    if (size := words.shape[1]) <= count:
        return np.arange(size)
    flips = np.empty(size, np.uint16)
    for start in range(0, size, _CHUNK):
        differing = np.bitwise_count(words[:, start : start + _CHUNK] ^ asked[:, None])
        differing.sum(axis=0, out=flips[start : start + _CHUNK])
    worst = np.partition(flips, count)[count]
    return np.concatenate([np.flatnonzero(flips < worst), np.flatnonzero(flips == worst)[-count:]])
