"""Filters to SQL, for both databases. Values only ever travel as bound parameters."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from wellkept.models import clock
from wellkept.models.records import Filter, LogFilter
from wellkept.store.tables import table_of

PUBLISHED = """(m.batch IS NULL
    OR NOT EXISTS (SELECT 1 FROM batches AS b WHERE (b.workspace, b.id) = (m.workspace, m.batch)))"""


class Conditions(ABC):
    """For one statement, whose values it gathers. Each database supplies what it words in its own way."""

    links = "links"

    def __init__(self) -> None:
        self.parameters: dict[str, Any] = {}

    def on_records(self, where: Filter) -> str:
        """A condition on `records AS m`."""
        projects = where.projects and [name or "" for name in where.projects]
        choices: dict[str, Sequence[Any] | None] = {
            "m.id": where.ids,
            "m.fingerprint": where.fingerprints,
            "m.thread": where.threads,
            "m.type": where.types,
            "m.scope": where.scopes,
            "coalesce(m.project, '')": projects,
            self.current_state(): where.states,
        }
        clauses = [self.on_spaces(where, "m"), *self._among(choices)]
        clauses.append(f"m.batch = {self._bind(where.batch)}" if where.batch else PUBLISHED)
        if where.fingerprints is not None and where.only_current:  # There is an index of just these.
            clauses.append("m.state = 'active'")
        if where.id_start:
            first, last = self._bind(where.id_start), self._bind(f"{where.id_start}\U0010ffff")
            clauses.append(f"m.id BETWEEN {first} AND {last}")
        if where.linked_to:
            relation, targets = where.linked_to
            linked = self._among({"workspace": where.workspaces, "target": targets, "relation": [relation]})
            sources = f"SELECT workspace, source FROM {self.links} WHERE {' AND '.join(linked)}"
            clauses.append(f"(m.workspace, m.id) IN ({sources})")
        if where.pinned is not None:
            clauses.append(self._is_pinned(where.pinned))
        if where.positions is not None:
            clauses.append(self._is_at(where.positions))
        clauses += [*map(self._has_tag, where.tags), *map(self._starts_a_word, where.word_starts)]
        bounds = {">=": where.since, "<=": where.until}
        return " AND ".join(clauses + [f"m.at {sign} {self._bind(at)}" for sign, at in bounds.items() if at])

    def on_spaces(self, where: Filter, table: str) -> str:
        """A condition on a table's `workspace` and `kind`."""
        return " AND ".join(
            self._among({f"{table}.workspace": where.workspaces, f"{table}.kind": where.kinds})
        )

    def on_a_log(self, where: LogFilter) -> str:
        """A condition on that log's table."""
        table = table_of(where.log)
        exact = {"workspace": where.workspace, "log": where.log, "topic": where.topic, "role": where.role}
        choices = {field: None if value is None else [value] for field, value in exact.items()}
        wanted = (choices | {"id": where.ids, "cause_by": where.causes}).items()
        clauses = [
            self._one_of(table.column(field), values) for field, values in wanted if values is not None
        ]
        return " AND ".join(clauses + self._on_messages(where))

    def current_state(self) -> str:
        expired = f"m.state = 'active' AND m.expires_at <= {self._bind(clock.now())}"
        return f"CASE WHEN {expired} THEN 'expired' ELSE m.state END"

    def _among(self, choices: dict[str, Sequence[Any] | None]) -> list[str]:
        return [self._one_of(column, values) for column, values in choices.items() if values is not None]

    def _one_of(self, column: str, values: Sequence[Any]) -> str:
        """Equality lets an index be read in order."""
        return f"{column} = {self._bind(values[0])}" if len(values) == 1 else self._is_in(column, values)

    def _bind(self, value: Any) -> str:
        name = f"value{len(self.parameters)}"
        self.parameters[name], placeholder = self._as_parameter(name, value)
        return placeholder

    @abstractmethod
    def _as_parameter(self, name: str, value: Any) -> tuple[Any, str]:
        """The value as the driver takes it, and its placeholder."""

    @abstractmethod
    def _is_in(self, column: str, values: Sequence[Any]) -> str: ...

    @abstractmethod
    def _is_pinned(self, pinned: bool) -> str:
        """Worded as the index of pinned records is."""

    @abstractmethod
    def _is_at(self, positions: Sequence[tuple[str, int]]) -> str: ...

    @abstractmethod
    def _has_tag(self, tag: str) -> str: ...

    @abstractmethod
    def _starts_a_word(self, start: str) -> str: ...

    @abstractmethod
    def _on_messages(self, where: LogFilter) -> list[str]:
        """For its `contains`, `sender` and `recipient`."""


def cases_of(text: str) -> list[str]:
    """For each character, itself in every case. What a database takes for the other case varies."""
    return ["".join({one, one.lower()[0], one.upper()[0]}) for one in text]
