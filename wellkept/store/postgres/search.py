"""Keyword and vector search. Both apply the filter before they choose their best."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wellkept.models.records import Filter, Hit
from wellkept.store import bm25, ranking
from wellkept.store.postgres import rows
from wellkept.store.postgres.conditions import PostgresConditions
from wellkept.store.postgres.database import Connection
from wellkept.store.postgres.vectors import MOST_INDEXED_DIMENSIONS
from wellkept.store.protocol import Probe

EXACT_UP_TO = 3000  # Passages.
_SPARE = 20
_SIMILARITY = "-(v.vector <#> %(vector)s)"  # The vectors have length 1.
# OFFSET 0 makes each of these a look-up by key. Left to guess at a workspace's size, the planner may scan it.
_ITS_MEMORY = """LATERAL (SELECT * FROM records
    WHERE (workspace, id) = (p.workspace, p.memory) OFFSET 0) AS m"""
_ITS_PASSAGE = """LATERAL (SELECT * FROM passages
    WHERE workspace = ANY(%(all)s::text[]) AND key = wanted.key OFFSET 0) AS p"""
_FROM_KEYS = (
    f"unnest(%(keys)s::bigint[]) WITH ORDINALITY AS wanted (key, ordinal), {_ITS_PASSAGE}, {_ITS_MEMORY}"
)


class Search:
    """One search, inside one snapshot."""

    def __init__(self, connection: Connection, where: Filter, probe: Probe | None) -> None:
        self._connection, self._where, self._probe = connection, where, probe
        sql = PostgresConditions()
        self._condition, self._parameters = sql.on_records(where), sql.parameters
        self._in_spaces = sql.on_spaces(where, "v")
        self._parameters |= {"vector": probe and probe.vector, "all": rows.encode(list(where.workspaces))}
        spaces = self._rows(f"SELECT * FROM spaces WHERE passages > 0 AND {sql.on_spaces(where, 'spaces')}")
        self._prefixes = [rows.lexeme_prefix(rows.decode(workspace), kind) for workspace, kind, *_ in spaces]
        self._passages = sum(passages for *_, passages, _ in spaces)
        self._usual_length = max(1.0, sum(terms for *_, terms in spaces) / max(1, self._passages))

    def run(self, terms: Sequence[str], limit: int) -> list[Hit]:
        if not self._passages:
            return []
        keys, shares = bm25.rank(self._postings(terms), self._passages)
        chosen = set(ranking.first_passing(keys, limit, self._passing))
        if self._probe and self._probe.finds:
            chosen.update(self._nearest(len(self._probe.vector), limit))
        return ranking.best_hits(self._details(chosen), keys, shares, self._usual_length)

    def _postings(self, terms: Sequence[str]) -> list[bm25.Keys]:
        found = self._newest_matches(terms)
        cut = [at for at, keys in enumerate(found) if len(keys) == bm25.MOST_POSTINGS]
        if cut and self._where.is_narrow:  # What the filter wants may be older than the newest postings.
            narrowing = (
                f"AND EXISTS (SELECT FROM {_ITS_PASSAGE}, {_ITS_MEMORY} WHERE {self._condition} OFFSET 0)"
            )
            for at, keys in zip(cut, self._newest_matches([terms[at] for at in cut], narrowing), strict=True):
                found[at] = keys
        return found

    def _newest_matches(self, terms: Sequence[str], narrowing: str = "") -> list[bm25.Keys]:
        """Each kind in each workspace has a lexeme of its own for a term."""
        found = self._rows(
            f"""SELECT (SELECT string_agg(int8send(key), '') FROM (
                SELECT key FROM postings AS wanted WHERE lexeme = asked.lexeme {narrowing}
                ORDER BY key DESC LIMIT {bm25.MOST_POSTINGS}) AS newest)
            FROM unnest(%(lexemes)s::text[]) WITH ORDINALITY AS asked (lexeme, ordinal) ORDER BY ordinal""",
            lexemes=[rows.lexeme(prefix, term) for term in terms for prefix in self._prefixes],
        )
        each = len(self._prefixes)
        packed = [
            b"".join(keys or b"" for (keys,) in found[at : at + each]) for at in range(0, len(found), each)
        ]
        return [
            np.sort(np.frombuffer(keys, ">i8").astype(np.int64))[-bm25.MOST_POSTINGS :] for keys in packed
        ]

    def _passing(self, keys: list[int]) -> list[Any]:
        found = self._rows(
            f"SELECT m.workspace, m.id, p.key FROM {_FROM_KEYS} WHERE {self._condition} ORDER BY ordinal",
            keys=keys,
        )
        return [((workspace, memory), key) for workspace, memory, key in found]

    def _nearest(self, dimensions: int, limit: int) -> list[int]:
        """Through the index if that fills the list. Under a narrow filter it cannot, so then exactly."""
        if self._passages > EXACT_UP_TO and dimensions <= MOST_INDEXED_DIMENSIONS:
            count, half = 2 * limit + _SPARE, f"halfvec({dimensions})"
            self._connection.execute(
                "SET LOCAL hnsw.iterative_scan = relaxed_order; "
                f"SET LOCAL hnsw.ef_search = {min(1000, 100 + count)}"
            )
            likely = f"WHERE {self._in_spaces} ORDER BY vector::{half} <#> %(vector)s::{half} LIMIT {count}"
            if len(found := self._closest_of(likely, limit)) == limit:
                return found
            return self._closest_passing(limit)
        return self._closest_of(f"WHERE {self._in_spaces}", limit)

    def _closest_of(self, candidates: str, limit: int) -> list[int]:
        """Ranks the vectors first, and looks up only as many of their records as it takes."""
        [(listed,)] = self._rows(
            f"""SELECT string_agg(key::text, ',' ORDER BY {_SIMILARITY} DESC)
            FROM (SELECT key, vector FROM vectors AS v {candidates}) AS v"""
        )
        return ranking.first_passing(np.fromstring(listed or "", np.int64, sep=","), limit, self._passing)

    def _closest_passing(self, limit: int) -> list[int]:
        found = self._rows(
            f"""SELECT key FROM (
                SELECT DISTINCT ON (m.workspace, m.id) p.key, {_SIMILARITY} AS similarity FROM records AS m
                JOIN passages AS p ON (p.workspace, p.memory) = (m.workspace, m.id)
                JOIN vectors AS v ON (v.workspace, v.key) = (p.workspace, p.key)
                WHERE {self._condition} ORDER BY m.workspace, m.id, similarity DESC
            ) AS best ORDER BY similarity DESC LIMIT {limit}"""
        )
        return [key for (key,) in found]

    def _details(self, chosen: set[int]) -> list[Any]:
        similarity = _SIMILARITY if self._probe else "NULL"
        vector = "v.vector::real[]" if self._probe and self._probe.wants_vectors else "NULL"
        found = self._rows(
            f"""SELECT p.key, p.length, m.workspace, m.id, m.kind, date_part('epoch', m.at), m.thread,
                m.position, m.speaker, p.text, p.part, {similarity}, {vector}
            FROM {_FROM_KEYS} LEFT JOIN LATERAL (SELECT vector FROM vectors
                WHERE (workspace, key) = (p.workspace, p.key) OFFSET 0) AS v ON true ORDER BY ordinal""",
            keys=sorted(chosen),
        )
        return [
            [*rows.decode(row), values and np.array(values, np.float32).tobytes()] for *row, values in found
        ]

    def _rows(self, sql: str, **parameters: Any) -> list[Any]:
        return self._connection.execute(sql, self._parameters | parameters).fetchall()
