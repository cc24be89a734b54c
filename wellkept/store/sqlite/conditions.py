"""SQLite's wording of a filter, and its choice of index."""

from collections.abc import Sequence
from typing import Any

from wellkept.models.messages import EVERYONE
from wellkept.models.records import Filter, LogFilter
from wellkept.store.filters import Conditions, cases_of
from wellkept.store.sqlite.rows import encode


class SqliteConditions(Conditions):
    links = "links INDEXED BY links_by_target"

    def _as_parameter(self, name: str, value: Any) -> tuple[Any, str]:
        return encode(value), f":{name}"

    def _is_in(self, column: str, values: Sequence[Any]) -> str:
        if len(values) == 2:  # Anything longer makes SQLite build a table.
            return f"{column} IN ({self._bind(values[0])}, {self._bind(values[1])})"
        return f"{column} IN (SELECT value FROM json_each({self._bind(list(values))}))"

    def _is_pinned(self, pinned: bool) -> str:
        return f"m.pinned = {int(pinned)}"

    def _is_at(self, positions: Sequence[tuple[str, int]]) -> str:
        listed = f"SELECT value ->> 0, value ->> 1 FROM json_each({self._bind(list(positions))})"
        return f"m.thread IS NOT NULL AND (m.thread, m.position) IN ({listed})"

    def _has_tag(self, tag: str) -> str:
        return f"{self._bind(tag)} IN (SELECT value FROM json_each(m.tags))"

    def _starts_a_word(self, start: str) -> str:
        """LIKE rules most rows out quickly, but knows only ASCII's cases and no word start. GLOB decides."""
        pattern = "".join(f"[{one}]" if len(one) > 1 or one in "*?[" else one for one in cases_of(start))
        roughly = self._bind(f"%{''.join(one if one.isascii() else '_' for one in start)}%")
        text = "(' ' || m.title || ' ' || m.cue || ' ' || m.body || iif(m.tags = '[]', '', m.tags))"
        return f"({text} LIKE {roughly} AND {text} GLOB {self._bind(f'*[^a-zA-Z0-9]{pattern}*')})"

    def _on_messages(self, where: LogFilter) -> list[str]:
        clauses = []
        if where.contains is not None:
            clauses.append(f"instr(text, {self._bind(where.contains)})")
        if where.sender is not None:
            clauses.append(f"data ->> 'sent_from' = {self._bind(where.sender)}")
        if where.recipient is not None:
            named = self._is_in("value", [where.recipient, EVERYONE])
            listed = f"SELECT 1 FROM json_each(data, '$.send_to') WHERE {named}"
            clauses.append(f"(data -> 'send_to' IS NULL OR EXISTS ({listed}))")
        return clauses


def source(where: Filter) -> str:
    """`records AS m`, by the narrowest index. Left alone, SQLite walks a whole workspace to skip a sort."""
    for index, values in (
        ("id", where.ids),
        ("id", where.id_start),
        ("current" if where.only_current else "fingerprint", where.fingerprints),
        ("id", where.linked_to),
        ("pin", where.pinned or None),
        ("place", where.positions),
        ("place", where.threads),
        ("time", where.since),
    ):
        if values is not None:
            return f"records AS m INDEXED BY memories_by_{index}"
    return "records AS m"
