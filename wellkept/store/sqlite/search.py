"""Keyword and vector search. Both apply the filter before they choose their best."""

import math
from collections.abc import Sequence
from typing import Any

import apsw
import numpy as np

from wellkept.models.records import Filter, Hit
from wellkept.store import bm25, ranking
from wellkept.store.protocol import Probe
from wellkept.store.sqlite.codes import CodeIndex
from wellkept.store.sqlite.conditions import SqliteConditions, source
from wellkept.store.sqlite.rows import encode

_SIMILARITY = "1 - vec_distance_cosine(v.vector, :vector)"
_FROM_KEYS = """json_each(:keys) AS wanted CROSS JOIN passages AS p ON p.key = wanted.value
    CROSS JOIN records AS m ON m.key = p.memory"""
_EXACT_UP_TO = 300  # Passages. So a small workspace takes no memory.
_SPARE = 40


class Search:
    """One search, inside one read transaction."""

    def __init__(
        self, connection: apsw.Connection, codes: CodeIndex, where: Filter, probe: Probe | None
    ) -> None:
        self._connection = connection
        self._codes = codes
        self._where = where
        sql = SqliteConditions()
        self._condition, self._parameters = sql.on_records(where), sql.parameters
        self._probe = probe
        self._parameters["vector"] = probe.vector.tobytes() if probe else None
        spaces = self._rows(f"SELECT key, passages, terms FROM spaces WHERE {sql.on_spaces(where, 'spaces')}")
        self._spaces = {space: passages for space, passages, _ in spaces if passages}
        self._passages = sum(passages for _, passages, _ in spaces)
        self._usual_length = max(1.0, sum(terms for *_, terms in spaces) / max(1, self._passages))

    def run(self, terms: Sequence[str], limit: int) -> list[Hit]:
        in_period = self._count_in_period() if self._where.since else self._passages
        if not self._spaces or not in_period:
            return []
        keys, shares = bm25.rank([self._postings(term) for term in terms], self._passages)
        chosen = set(ranking.first_passing(keys, limit, self._passing))
        if self._probe and self._probe.finds:
            few = in_period <= _EXACT_UP_TO
            chosen.update(self._exactly_nearest(limit) if few else self._nearest(self._probe, limit))
        return ranking.best_hits(self._details(chosen), keys, shares, self._usual_length)

    def _count_in_period(self) -> int:
        """No further than it takes to tell a few from many."""
        passing = f"SELECT 1 FROM {source(self._where)} WHERE {self._condition} LIMIT {_EXACT_UP_TO + 1}"
        return int(self._rows(f"SELECT count(*) FROM ({passing})")[0][0])

    def _postings(self, term: str) -> bm25.Keys:
        match = " OR ".join(f'"{space}_{term.replace(chr(34), "")}"' for space in self._spaces)
        recent = "SELECT rowid FROM keywords WHERE keywords MATCH :match ORDER BY rowid DESC LIMIT :most"
        [(listed,)] = self._rows(
            f"SELECT group_concat(rowid) FROM ({recent})", match=match, most=bm25.MOST_POSTINGS
        )
        if listed and listed.count(",") + 1 == bm25.MOST_POSTINGS and self._where.is_narrow:
            [(listed,)] = self._rows(  # What the filter wants may be older than the newest postings.
                f"""SELECT group_concat(key) FROM (SELECT p.key FROM keywords
                CROSS JOIN passages AS p ON p.key = keywords.rowid
                CROSS JOIN records AS m ON m.key = p.memory
                WHERE keywords MATCH :match AND {self._condition}
                ORDER BY keywords.rowid DESC LIMIT :most)""",
                match=match,
                most=bm25.MOST_POSTINGS,
            )
        return np.fromstring(listed or "", np.int64, sep=",")

    def _passing(self, keys: list[int]) -> list[Any]:
        return self._rows(
            f"SELECT m.key, p.key FROM {_FROM_KEYS} WHERE {self._condition} ORDER BY wanted.key",
            keys=encode(keys),
        )

    def _nearest(self, probe: Probe, limit: int) -> list[int]:
        """The closest passage of each of the closest records that pass the filter."""
        wanted = limit + _SPARE + math.isqrt(self._passages) // 8
        for reach in (1, 20):
            count = reach * (3 * wanted + math.isqrt(self._passages))
            likely = self._codes.closest(self._connection, probe.embedder, self._spaces, probe.vector, count)
            read = wanted if reach == 1 else count
            found = self._rows(
                f"""SELECT p.key, max({_SIMILARITY}) AS similarity FROM {_FROM_KEYS}
                CROSS JOIN vectors AS v ON v.passage = p.key
                WHERE {self._condition} GROUP BY m.key ORDER BY similarity DESC""",
                keys=encode(likely[:read].tolist()),
            )
            # Where the filter dropped most of them, too few are left to be sure of the best.
            if len(found) >= limit + _SPARE // 2 or len(likely) < read:
                return [key for key, _ in found[:limit]]
        return self._exactly_nearest(limit)

    def _exactly_nearest(self, limit: int) -> list[int]:
        found = self._rows(
            f"""SELECT p.key, max({_SIMILARITY}) AS similarity FROM {source(self._where)}
            CROSS JOIN passages AS p ON p.memory = m.key CROSS JOIN vectors AS v ON v.passage = p.key
            WHERE {self._condition} GROUP BY m.key ORDER BY similarity DESC LIMIT :limit""",
            limit=limit,
        )
        return [key for key, _ in found]

    def _details(self, chosen: set[int]) -> list[Any]:
        vector = "v.vector" if self._probe and self._probe.wants_vectors else "NULL"
        return self._rows(
            f"""SELECT p.key, p.length, m.workspace, m.id, m.kind, m.at / 1e6, m.thread, m.position,
                m.speaker, p.text, p.part, iif(:vector IS NULL OR v.vector IS NULL, NULL, {_SIMILARITY}),
                {vector}
            FROM {_FROM_KEYS} LEFT JOIN vectors AS v ON v.passage = p.key""",
            keys=encode(sorted(chosen)),
        )

    def _rows(self, sql: str, **parameters: Any) -> list[Any]:
        return self._connection.execute(sql, self._parameters | parameters).fetchall()
