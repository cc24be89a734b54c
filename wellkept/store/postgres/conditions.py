"""PostgreSQL's wording of a filter."""

import re
from collections.abc import Sequence
from typing import Any

from wellkept.models.messages import EVERYONE
from wellkept.models.records import LogFilter
from wellkept.store.filters import Conditions, cases_of
from wellkept.store.postgres.rows import encode


class PostgresConditions(Conditions):
    def _as_parameter(self, name: str, value: Any) -> tuple[Any, str]:
        return encode(value), f"%({name})s"

    def _is_in(self, column: str, values: Sequence[Any]) -> str:
        return f"{column} = ANY({self._bind(list(values))}::text[])"

    def _is_pinned(self, pinned: bool) -> str:
        return "m.pinned" if pinned else "NOT m.pinned"

    def _is_at(self, positions: Sequence[tuple[str, int]]) -> str:
        threads, places = (self._bind([one[part] for one in positions]) for part in (0, 1))
        listed = f"SELECT * FROM unnest({threads}::text[], {places}::bigint[])"
        return f"m.thread = ANY({threads}::text[]) AND (m.thread, m.position) IN ({listed})"

    def _has_tag(self, tag: str) -> str:
        return f"{self._bind(tag)} = ANY(m.tags)"

    def _starts_a_word(self, start: str) -> str:
        letters = (f"[{one}]" if len(one) > 1 else re.escape(one) for one in cases_of(start))
        text = "concat_ws(' ', m.title, m.cue, m.body, array_to_string(m.tags, ' '))"
        return f"{text} ~ {self._bind('(^|[^a-zA-Z0-9])' + ''.join(letters))}"

    def _on_messages(self, where: LogFilter) -> list[str]:
        clauses = []
        if where.contains is not None:
            clauses.append(f"strpos(text, {self._bind(where.contains)}) > 0")
        if where.sender is not None:
            clauses.append(f"sent_from = {self._bind(where.sender)}")
        if where.recipient is not None:
            clauses.append(
                f"(send_to IS NULL OR send_to && {self._bind([where.recipient, EVERYONE])}::text[])"
            )
        return clauses
