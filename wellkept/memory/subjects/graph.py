"""Which subjects a memory names, and which memories name a subject."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from wellkept.language.identifiers import exact_names, exact_terms
from wellkept.language.subjects import key_of, maybe_named_in, named_in, spellings_in
from wellkept.language.terms import query_terms
from wellkept.memory.core.workspace import Workspace
from wellkept.models.enums import FACT_KINDS
from wellkept.models.errors import InvalidInputError
from wellkept.models.records import Filter, LogEntry, LogFilter, Record

_APART = "="  # Before the key of a spelling that was parted from those like it.


class Graph:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._keys: dict[str, set[str]] = {}
        self._letters: dict[str, str] = {}

    def key(self, spelling: str) -> str:
        """Equal for the spellings of one subject."""
        if not self._settled:
            return key_of(spelling)
        entry = self._settled.get(_exactly(spelling)) or self._settled.get(key_of(spelling))
        return entry.topic if entry else key_of(spelling)

    def spellings(self, name: str) -> list[str]:
        """That one, and those that were merged with it."""
        key = self.key(name)
        return list(
            dict.fromkeys([name, *(entry.text for entry in self._settled.values() if entry.topic == key)])
        )

    def subjects_of(self, record: Record, *, doubtful: bool = True) -> dict[str, str]:
        """Their spellings, by key. `doubtful` ones count only if another memory has them too."""
        text = f"{record.cue}\n{record.body}"
        names = [*_labels(record), *named_in(text), *(maybe_named_in(text) if doubtful else ())]
        subjects: dict[str, str] = {}
        for name in names:
            if len(key := self.key(name)) > 1:
                subjects.setdefault(key, name)
        return subjects

    def keys_in(self, text: str) -> set[str]:
        """A recall asks this of the same few texts for each of their subjects."""
        if text not in self._keys:
            self._keys[text] = set(map(self.key, spellings_in(text)))
        return self._keys[text]

    def names(self, record: Record, spelling: str) -> bool:
        """Whether the record names that subject, in any of its spellings."""
        text = "\n".join([record.cue, record.body, *_labels(record), record.speaker or ""])
        if text not in self._letters:
            self._letters[text] = re.sub(r"[^\w+#]+|_", "", text.casefold())
        spellings = self.spellings(spelling) if self._settled else [spelling]
        if not any(key_of(one) in self._letters[text] for one in spellings):  # Most are ruled out here.
            return False
        key = self.key(spelling)
        return key in self.keys_in(text) or (
            key_of(spelling) == key and spelling.casefold() in exact_names(text)
        )

    def naming(self, spelling: str, where: Filter, limit: int) -> list[Record]:
        hits = self._space.store.search(where, self.terms([spelling]), None, limit)
        hits.sort(key=lambda hit: hit.keyword, reverse=True)
        return [record for _, record in self._space.load(hits) if self.names(record, spelling)]

    def terms(self, spellings: Iterable[str]) -> list[str]:
        """For the keyword index. It holds AuthService as one word and as two."""
        texts = [one for spelling in spellings for one in self.spellings(spelling)]
        words = query_terms(" ".join([*texts, *map(key_of, texts)]))
        return [*words, *exact_terms(" ".join(texts))]

    def merge(self, spellings: Sequence[str]) -> None:
        """Inside a transaction. They, and all that was merged with any of them, become the first."""
        members = {one: self.key(spellings[0]) for spelling in spellings for one in self.spellings(spelling)}
        ids = {one: _exactly(one) if _exactly(one) in self._settled else key_of(one) for one in members}
        self._settle(
            [
                LogEntry(workspace=self._space.name, log="subjects", topic=key, id=ids[one], text=one)
                for one, key in members.items()
            ]
        )

    def part(self, spelling: str) -> None:
        """Inside a transaction. That spelling becomes a subject by itself."""
        own = _exactly(spelling)
        self._settle([LogEntry(workspace=self._space.name, log="subjects", topic=own, id=own, text=spelling)])
        merged = self._settled.get(key_of(spelling))
        if merged and _exactly(merged.text) == own:
            self._space.store.trim_log(LogFilter(self._space.name, "subjects", ids=[merged.id]))

    def _settle(self, entries: Sequence[LogEntry]) -> None:
        if not all(key_of(entry.text) for entry in entries):
            raise InvalidInputError("A subject's name must have a letter or a digit in it.")
        self._space.store.trim_log(
            LogFilter(self._space.name, "subjects", ids=[entry.id for entry in entries])
        )
        self._space.store.append(entries)

    @cached_property
    def _settled(self) -> dict[str, LogEntry]:
        return {
            entry.id: entry for entry in self._space.store.read_log(LogFilter(self._space.name, "subjects"))
        }


def _labels(record: Record) -> list[str]:
    """What a caller or an imported file has said that it is about."""
    given = [record.fact.about or "", *record.fact.files] if record.kind in FACT_KINDS else []
    return [label for label in [*given, *record.tags] if label]


def _exactly(spelling: str) -> str:
    return f"{_APART}{' '.join(spelling.split())}"
