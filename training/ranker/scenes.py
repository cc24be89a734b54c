"""Scenes: stores of memories, with queries and the memories that each needs.

They are stored and searched by the product itself, so the ranker learns from what it will be shown.
"""

import json
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from typing import NamedTuple

from training import sources
from wellkept import Memory
from wellkept.inference.ranker import Sort
from wellkept.language.terms import terms
from wellkept.memory.core.workspace import Workspace
from wellkept.models.enums import MemoryKind
from wellkept.models.links import Link, Relation
from wellkept.models.records import Record

DATA = Path(__file__).parent / "data"
ANSWERS = Path(__file__).parents[2] / "benchmarks" / "data" / "questions.jsonl"
_SORTS = {"notes": Sort.NOTE, "facts": Sort.FACT, "lessons": Sort.LESSON}
_SORTS |= {"chat": Sort.CHAT, "sessions": Sort.TRANSCRIPT, "commits": Sort.COMMIT}
_KINDS = {
    Sort.NOTE: MemoryKind.PROJECT,
    Sort.FACT: MemoryKind.PERSONAL,
    Sort.LESSON: MemoryKind.TASK,
    Sort.ANSWER: MemoryKind.ANSWER,
}
_CHANGE_WRITERS = {"apps": Sort.NOTE, "backend": Sort.NOTE, "sessions": Sort.NOTE}
_CHANGE_WRITERS |= {"people": Sort.FACT, "users": Sort.FACT}
_PAIRS_OF_A_WRITER = 80
_SMALL_SIZES, _MOST_STRAYS = (1, 3, 10), 20


class Item(NamedTuple):
    id: str
    label: str  # A speaker, when to use a lesson, or a commit's files.
    text: str
    at: datetime


class Ask(NamedTuple):
    text: str
    needs: frozenset[str]


@dataclass
class Scene:
    name: str
    writer: str
    sort: Sort
    items: list[Item] = field(default_factory=list)
    asks: list[Ask] = field(default_factory=list)
    transcripts: list[dict] = field(default_factory=list)


def written() -> list[Scene]:
    """Each file has a writer of its own. README.md gives the format."""
    scenes: list[Scene] = []
    for path in sorted(DATA.glob("writer_*.tsv")):
        day = datetime(2025, 1, 1, 12, tzinfo=UTC)
        for line in filter(None, path.read_text("utf-8").splitlines()):
            if line.startswith("# "):
                scenes.append(Scene(f"{path.stem} {len(scenes)}", path.stem, _SORTS[line.split()[1]]))
            elif line.startswith("@ "):
                day = datetime.fromisoformat(f"{line[2:12]}T12:00Z")
            elif line.startswith("?"):
                scenes[-1].asks.append(_ask(line))
            else:
                scenes[-1].items.append(Item(*line.split("\t"), day := day + timedelta(minutes=1)))
    return [_as_transcripts(scene) if scene.sort is Sort.TRANSCRIPT else scene for scene in scenes]


def answers() -> Scene:
    rows, at = sources.json_lines(ANSWERS), datetime(2025, 1, 1, tzinfo=UTC)
    items = [Item(str(number), row["stored"], row["answer"], at) for number, row in enumerate(rows)]
    asks = [Ask(row["same"], frozenset([item.id])) for row, item in zip(rows, items, strict=True)]
    return Scene("answers", "answers", Sort.ANSWER, items, asks)


def pairs(random: Random) -> Iterator[Scene]:
    """A young store: one note, and a later one on its subject. They are from the change reader's examples."""
    at = datetime(2025, 1, 1, tzinfo=UTC)
    for writer, sort in _CHANGE_WRITERS.items():
        lines = (sources.DATA / "writers" / f"{writer}.tsv").read_text("utf-8").splitlines()
        rows = [row for line in lines if (row := line.split("\t"))[1:] and row[1].startswith("?")]
        for number, (older, ask, *rest) in enumerate(random.sample(rows, _PAIRS_OF_A_WRITER)):
            newer = random.choice([field for field in rest if field[0] in "+-"])
            asks = [Ask(ask[1:], frozenset("01" if newer[0] == "+" else "0"))]
            asks += [Ask(other[1][1:], frozenset()) for other in random.sample(rows, 1) if other[0] != older]
            items = [Item("0", "-", older, at), Item("1", "-", newer[1:], at + timedelta(days=1))]
            yield Scene(f"{writer} {number}", writer, sort, items, asks)


def histories(outside: Path) -> list[Scene]:
    """Questions on real transcripts. One writer read two of each three, and the other read the third."""
    rows = sources.json_lines(outside / "transcripts.jsonl.gz")
    shares = {"history_g": [row for at, row in enumerate(rows) if at % 3 < 2], "history_h": rows[2::3]}
    return [
        Scene(name, name, Sort.TRANSCRIPT, asks=[*map(_ask, lines)], transcripts=share)
        for name, share in shares.items()
        if (lines := (DATA / f"{name}.tsv").read_text("utf-8").splitlines())
    ]


def smaller(scene: Scene, random: Random) -> Iterator[Scene]:
    """Parts of it, as in a young store. Most of the queries then have no answer, and teach silence."""
    for size in _SMALL_SIZES:
        if scene.transcripts:
            part = replace(scene, transcripts=random.sample(scene.transcripts, min(size, 4)))
        elif scene.sort is Sort.CHAT:
            start = random.randrange(len(scene.items) - 4 * size)
            part = replace(scene, items=scene.items[start : start + 4 * size])
        else:
            part = replace(scene, items=random.sample(scene.items, size))
        held = {item.id for item in part.items}
        held |= {line.get("uuid", "")[:8] for row in part.transcripts for line in row["lines"]}
        # One whose memory is missing reads like any other, so many would silence the loosely worded.
        strays = [
            ask
            for at, ask in enumerate(scene.asks)
            if not ask.needs or (not ask.needs & held and at % 4 == 0)
        ]
        asks = [Ask(ask.text, ask.needs & held) for ask in scene.asks if ask.needs & held]
        asks += [
            Ask(ask.text, frozenset())
            for ask in random.sample(strays, min(len(asks) + 2, _MOST_STRAYS, len(strays)))
        ]
        yield replace(part, name=f"{scene.name} of {size}", asks=asks)


def with_keywords(scene: Scene, random: Random) -> Scene:
    """People also search for a few words that they remember."""
    asks = list(scene.asks)
    for item in random.sample(scene.items, min(len(scene.items), len(asks) // 5)):
        words = [word for word in re.findall(r"\w[\w./-]*\w", item.text) if terms(word)]
        start = random.randrange(len(words) or 1)
        if wanted := set(terms(text := " ".join(words[start : start + random.choice((1, 2, 2, 3))]))):
            asks.append(Ask(text, frozenset(one.id for one in scene.items if wanted <= set(terms(one.text)))))
    return replace(scene, asks=asks)


def with_strays(scene: Scene, others: list[Scene], prompts: list[str], random: Random) -> Scene:
    """Every query is put to every sort. Those that were meant for another one need nothing here."""
    work = (Sort.NOTE, Sort.TRANSCRIPT, Sort.COMMIT)
    # What is asked of one person or one project may well find an answer in another.
    apart = [
        other
        for other in others
        if other.sort is not scene.sort and not (scene.sort in work and other.sort in (*work, Sort.ANSWER))
    ]
    texts = [ask.text for other in apart for ask in other.asks] + ([] if scene.sort in work else prompts)
    count = len(scene.asks) * (3 if scene.sort is Sort.ANSWER else 1) // 3 + 3
    return replace(scene, asks=scene.asks + [Ask(text, frozenset()) for text in random.sample(texts, count)])


def as_messages(scene: Scene) -> Scene:
    """The same facts, each said in a conversation of its own."""
    items = [
        item._replace(label="user", at=item.at + timedelta(days=at)) for at, item in enumerate(scene.items)
    ]
    return replace(scene, name=f"{scene.name} said", sort=Sort.CHAT, items=items)


def as_facts(scene: Scene) -> Scene:
    """What people said in a chat, each turn by itself. These facts are many, and have dates and speakers."""
    items = [item for item in scene.items if item.label != "assistant"]
    return replace(scene, name=f"{scene.name} alone", sort=Sort.FACT, items=items)


def store(memory: Memory, scene: Scene) -> Workspace:
    """A record's id, or its `message_id`, is that of its item."""
    memory = memory.in_workspace(scene.name)
    space = memory._space  # noqa: SLF001
    if memory.stats()["total"]:
        return space
    if scene.transcripts:
        with tempfile.TemporaryDirectory() as folder:
            for row in scene.transcripts:
                Path(folder, f"{row['id']}.jsonl").write_text("\n".join(map(json.dumps, row["lines"])))
            memory.import_file(folder)
    elif scene.sort is Sort.CHAT:
        memory.personal.record(messages=[*map(_message, scene.items)])
    elif scene.sort is Sort.COMMIT:
        with space.writing():
            for item in scene.items:
                space.save(_commit(space, item), index=True)
    else:  # Saved as they are, since looking for changes among them would only take time.
        with space.writing():
            for item in scene.items:
                label = "speaker" if scene.sort is Sort.FACT else "cue"
                texts = {"body": item.text} | ({} if item.label in ("-", "user") else {label: item.label})
                space.save(space.new(id=item.id, kind=_KINDS[scene.sort], at=item.at, **texts), index=True)
    memory.finish_indexing()
    return space


def _as_transcripts(scene: Scene) -> Scene:
    """In Claude Code's format, one for each day. A line is known by the first 8 characters of its id."""
    days: dict[str, list[dict]] = {}
    for item in scene.items:
        line = {"sessionId": f"{item.at:%F}", "uuid": f"{item.id:0>8}", "timestamp": item.at.isoformat()}
        days.setdefault(line["sessionId"], []).append(
            line | {"type": item.label, "message": {"content": item.text}}
        )
    asks = [Ask(ask.text, frozenset(f"{one:0>8}" for one in ask.needs)) for ask in scene.asks]
    return replace(scene, items=[], asks=asks, transcripts=[{"id": day, "lines": days[day]} for day in days])


def _commit(space: Workspace, item: Item) -> Record:
    text = item.text.replace("\\n", "\n")
    links = [Link(Relation.TOUCHED, path.strip()) for path in item.label.split(",")]
    fields = {"title": text.partition("\n")[0], "body": text, "at": item.at, "links": links}
    return space.new(id=item.id, kind=MemoryKind.COMMIT, **fields)


def _ask(line: str) -> Ask:
    _, ids, text = line.split("\t")
    return Ask(text, frozenset(map(str.strip, ids.split(","))) - {"-"})


def _message(item: Item) -> dict[str, object]:
    who = {"role": item.label} if item.label in ("user", "assistant") else {"name": item.label}
    return {"id": item.id, "content": item.text, "time_created": item.at, **who}
