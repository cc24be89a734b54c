"""Pairs of an older and a newer note, with how surely the newer outdates the older."""

import re
import string
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from training import sources
from training.base import embedder

# A note that is only partly outdated, or perhaps outdated, should be marked and not retired.
TARGETS = {"+": 1.0, "~": 0.5, "-": 0.0}
_HELD_OUT_WRITER = "held_out.tsv"
_PERSONAL = re.compile(r"\b(I|[Mm]y|[Uu]ser)\b")
_QUESTIONS = ["{}?", "What should I know about {}?", "remind me, {}?", "how does it work with {}?"]


class Pair(NamedTuple):
    older: str
    newer: str
    target: float


class Case(NamedTuple):
    note: str
    later: list[tuple[str, float]]
    question: str = ""
    short_answer: str = ""

    def pairs(self) -> list[Pair]:
        return [Pair(self.note, newer, target) for newer, target in self.later]

    def answers(self) -> list[str]:
        """The note as a stored answer, in a sentence and in brief."""
        return [
            f"{self.question} {response}"
            for response in (self.note, self.short_answer)
            if self.question and response
        ]


def cases(held_out: bool) -> list[Case]:
    found = [
        Case(note, [(replacing, 1.0), *((other, 0.0) for other in coexisting)])
        for note, replacing, *coexisting in sources.written_rows("changes.tsv", held_out)
    ]
    return found + marked_cases("change_cases.tsv", held_out)


def marked_cases(name: str, held_out: bool) -> list[Case]:
    return _marked(sources.written_rows(name, held_out))


@cache
def writers_cases(held_out: bool) -> list[Case]:
    """Each file in `writers` has a writer of its own, and one of them is held out whole."""
    names = sorted(path.name for path in (sources.DATA / "writers").iterdir())
    chosen = [name for name in names if (name == _HELD_OUT_WRITER) == held_out]
    return _marked([row for name in chosen for row in sources.all_rows(f"writers/{name}")])


def _marked(rows: list[list[str]]) -> list[Case]:
    found = []
    for note, *fields in rows:
        marked = {field[0]: field[1:] for field in fields}
        later = [(field[1:], TARGETS[field[0]]) for field in fields if field[0] in TARGETS]
        found.append(Case(note, later, marked.get("?", ""), marked.get("=", "")))
    return found


def epoch(outside: Path, random: Random) -> list[Pair]:
    """The written pairs, and a fresh draw of derived, generated and real ones."""
    written = cases(held_out=False) + writers_cases(held_out=False)
    for name in ("plain_cases.tsv", "closing_cases.tsv"):
        written += marked_cases(name, held_out=False)
    pairs = [pair for case in written for pair in _variations(case, written, random)]
    pairs += [_from_frames(frames, random) for frames in sources.all_rows("frames.tsv") for _ in range(12)]
    pairs += [_from_additions(row, random) for row in sources.all_rows("additions.tsv") for _ in range(14)]
    pairs += random.sample(near_strangers(held_out=False), 1000)
    return [restyled(pair, random) for pair in pairs] + _real_negatives(outside, random)


def alike_cases(held_out: bool) -> list[Case]:
    """Notes of one shape. One writer is held out here too."""
    return _marked(sources.all_rows("alike_held_out.tsv" if held_out else "alike.tsv"))


def revision(outside: Path, random: Random) -> list[Pair]:
    """The first stage leaves the reader taking any two notes of one shape for a change. These undo that."""
    alike = alike_cases(held_out=False)
    pairs = [restyled(pair, random) for case in alike for pair in _variations(case, alike, random)]
    return pairs + _real_negatives(outside, random)


def terse(random: Random) -> list[Pair]:
    """Brief changes. Many say "now", which the notes of one shape have made a sign of an addition."""
    pairs = [
        _from_frames(frames, random) for frames in sources.all_rows("terse_frames.tsv") for _ in range(70)
    ]
    pairs += [_from_frames(frames, random) for frames in sources.all_rows("frames.tsv") for _ in range(12)]
    for name in ("plain_cases.tsv", "closing_cases.tsv"):
        written = marked_cases(name, held_out=False)
        pairs += [pair for case in written for pair in _variations(case, written, random)]
    return [restyled(pair, random) for pair in pairs]


def personal_strangers(held_out: bool) -> list[Pair]:
    """Loosely related facts from different rows, labelled as if they were one person's. Most both hold."""
    return [pair for case in marked_cases("strangers.tsv", held_out) for pair in case.pairs()]


@cache
def near_strangers(held_out: bool) -> list[Pair]:
    """Each replacing note against its nearest notes from other rows.

    Nobody labelled these. Two that are very close, or both personal, may truly conflict and are left out.
    """
    written = cases(held_out) + writers_cases(held_out)
    vectors = np.array(embedder().embed_all([case.note for case in written]))
    pairs = []
    for case in written:
        for newer in [text for text, target in case.later if target == 1]:
            cosines = vectors @ embedder().embed(newer)
            near = [
                written[number].note for number in np.argsort(-cosines)[:5] if 0.25 < cosines[number] < 0.5
            ]
            pairs += [Pair(older, newer, 0.0) for older in near if older != case.note]
    return [pair for pair in pairs if not (_PERSONAL.search(pair.older) and _PERSONAL.search(pair.newer))]


def _variations(case: Case, others: list[Case], random: Random) -> Iterator[Pair]:
    answers = case.answers() or [f"{_question_about(case.note, random)} {case.note}"]
    share_as_answers = 0.25 if case.question else 0.1
    for pair in case.pairs():
        yield pair._replace(older=random.choice(answers)) if random.random() < share_as_answers else pair
        if pair.target in (0, 1) and random.random() < 0.05:
            yield Pair(pair.newer, pair.older, pair.target)
    if random.random() < 0.06:
        yield Pair(random.choice([case.note, *answers]), case.note, 0.0)
    if random.random() < 0.08:
        stranger, _ = random.choice(random.choice(others).later)
        yield Pair(random.choice([case.note, *answers]), stranger, 0.0)


def _question_about(note: str, random: Random) -> str:
    opening = " ".join(note.lower().split()[: random.randint(2, 3)]).strip(".,;:")
    return random.choice(_QUESTIONS).format(opening)


def _from_additions(row: list[str], random: Random) -> Pair:
    """Things of which one can have many. Only the end of the same thing is a change."""
    having, ending, things = row
    thing, other = two(things, random)
    frames, named, target = random.choices(
        [(having, other, 0.0), (having, thing, 0.0), (ending, other, 0.0), (ending, thing, 1.0)],
        weights=[4, 1, 2, 3],
    )[0]
    older, newer = random.choice(having.split("|")), random.choice(frames.split("|"))
    return Pair(older.format(thing), newer.format(named), target)


def _from_frames(row: list[str], random: Random) -> Pair:
    """Sentences of one shape. Only a new value for the same subject is a change."""
    subjects, values, question, *frames = row
    subject, other_subject = two(subjects, random)
    value, other_value = two(values, random)
    frame = random.choice(frames)
    older = frame.format(s=subject, v=value)
    if random.random() < 0.25:
        older = f"{question.format(s=subject)} {random.choice([value, value, older])}"
    if random.random() < 0.5:
        frame = random.choice(frames)
    newer_subject, newer_value, target = random.choices(
        [
            (subject, other_value, 1.0),
            (other_subject, other_value, 0.0),
            (other_subject, value, 0.0),
            (subject, value, 0.0),
        ],
        weights=[8, 8, 1, 3],
    )[0]
    return Pair(older, frame.format(s=newer_subject, v=newer_value), target)


def two(choices: str, random: Random) -> list[str]:
    """Two different fillers, from a|b|c, a range such as 1..9, or * for made-up labels."""
    if choices == "*":
        label = random.sample(string.ascii_lowercase, random.randint(3, 6))
        # Labels that look alike are still different things.
        other = random.choice([[*label[:-2], label[-1], label[-2]], random.sample(string.ascii_lowercase, 5)])
        return ["".join(label), "".join(other)]
    if ".." in choices:
        low, high = map(int, choices.split(".."))
        first = random.randint(low, high - 1)
        second = random.choice([first + 1, random.randint(first + 1, high)])
        return random.sample([str(first), str(second)], 2)
    return random.sample(choices.split("|"), 2)


def restyled(pair: Pair, random: Random) -> Pair:
    return Pair(_restyled(pair.older, random), _restyled(pair.newer, random), pair.target)


def _restyled(note: str, random: Random) -> str:
    """Writers differ in these, and none of them should sway the reader."""
    if random.random() < 0.15:
        note = note.removesuffix(".")
    if random.random() < 0.3:
        note = note.replace("`", "")
    return note.lower() if random.random() < 0.06 else note


def _real_negatives(outside: Path, random: Random) -> list[Pair]:
    near = [pair for pairs in sources.rule_neighbours(outside, False, 3) for pair in pairs]
    # Long pairs cost the most to train on, and are seldom mistaken for a change.
    near = [(older, newer) for older, newer, cosine in near if cosine > 0.35 and len(older + newer) < 320]
    chat = [row["text"] for row in sources.memora(outside, False) + sources.prompts(outside, False)]
    chat = [text for text in chat if len(text) < 140]
    strangers = [random.sample(chat, 2) for _ in range(80)]
    return [Pair(older, newer, 0.0) for older, newer in random.sample(near, 400) + strangers]
