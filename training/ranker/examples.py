"""For each query of a scene: the features of its matches, and which of them it needs."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from training import sources
from training.ranker import scenes
from training.ranker.scenes import Scene
from wellkept import Memory
from wellkept.inference.network import Vector
from wellkept.inference.ranker import Sort
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.recall.features import features_of
from wellkept.memory.recall.matches import Match, gather
from wellkept.memory.recall.query import Query
from wellkept.memory.transcripts.events import texts_of
from wellkept.models.enums import MemoryKind
from wellkept.models.records import Record

HELD_OUT = ("writer_f", "history_h")
ONE_WILL_DO = (Sort.LESSON, Sort.TRANSCRIPT)  # The several that a query needs say much the same.
_WITHOUT_VECTORS = 5  # One query in so many is also asked by keywords alone.


class Example(NamedTuple):
    """The matches of one sort for one query."""

    sort: Sort
    features: Vector
    needed: list[bool]


def all_scenes(outside: Path) -> list[Scene]:
    whole, random = [*scenes.written(), scenes.answers(), *scenes.histories(outside)], Random(0)
    taught = [scene for scene in whole if scene.writer not in HELD_OUT]
    parts = [part for scene in taught for part in scenes.smaller(scene, random)]
    facts = [scene for scene in taught + parts if scene.sort is Sort.FACT][::2]
    chats = [scene for scene in taught if scene.sort is Sort.CHAT][1::2]
    prompts = [row["text"] for row in sources.prompts(outside, held_out=False)]
    return [*(scene for scene in whole if scene.writer in HELD_OUT), *scenes.pairs(Random(0))] + [
        scenes.with_strays(scenes.with_keywords(scene, random), taught, prompts, random)
        for scene in [*taught, *parts, *map(scenes.as_facts, chats), *map(scenes.as_messages, facts)]
    ]


def examples(memory: Memory, scene: Scene) -> Iterator[Example]:
    for number, search in enumerate(searches(memory, scene)):
        yield from as_examples(*search, by_keywords_too=number % _WITHOUT_VECTORS == 0)


def as_examples(
    query: Query, matches: list[Match], needed: list[bool], by_keywords_too: bool
) -> Iterator[Example]:
    if matches:
        yield Example(
            matches[0].sort, np.array(features_of(query, matches[0].sort, matches), np.float32), needed
        )
    if by_keywords_too:
        worded = [at for at, match in enumerate(matches) if match.hit.keyword]
        without = [Match([replace(hit, similarity=None) for hit in matches[at].hits]) for at in worded]
        yield from as_examples(query, without, [needed[at] for at in worded], False)


def searches(memory: Memory, scene: Scene) -> Iterator[tuple[Query, list[Match], list[bool]]]:
    space = scenes.store(memory, scene)
    items = items_of_records(space, scene)
    present = max(record.at for record in space.store.find(space.own()))
    for ask in scene.asks:
        query = Query(space, ask.text, 10, present)
        kinds = [MemoryKind.MESSAGE] if scene.transcripts else None
        matches = gather(query, query.where(kinds)).get(scene.sort, [])
        yield query, matches, [any(items[hit.id] & ask.needs for hit in match.hits) for match in matches]


def items_of_records(space: Workspace, scene: Scene) -> dict[str, set[str]]:
    """A transcript's reply may be made of several of its lines."""
    openings = [
        (line["sessionId"], line["uuid"][:8], text)
        for row in scene.transcripts
        for line in row["lines"]
        if "message" in line and (text := "\n".join(texts_of(line["message"]["content"])).strip()[:80])
    ]

    def items(record: Record) -> set[str]:
        if scene.transcripts:
            session = None if record.is_digest else record.details.session_id
            return {key for held_in, key, text in openings if held_in == session and text in record.body}
        return {(record.thread and record.said.message_id) or record.id}

    return {record.id: items(record) for record in space.store.find(space.own())}
