"""Measure the readers as they ship: python -m training.measure OUTSIDE [--test]

Without --test it reads only the held-out parts, on which the cut-offs are chosen.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TypeVar
from unittest.mock import patch

import numpy as np

from training import change_examples, keeping_examples, language, questions, sources
from training.base import embedder, model_files
from wellkept import Memory
from wellkept.inference import screen
from wellkept.inference.judge import LASTING_SURE, LASTING_UNSURE, OUTDATES_SURE, OUTDATES_UNSURE, Judge
from wellkept.inference.questions import Asks, what_it_asks

_GATE, _NEIGHBOURS = 0.25, 3  # The least cosine of a pair that is read, and how many earlier notes are.
_SWEEP = (0.01, 0.02, 0.03, 0.05, 0.1, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.97, 0.98, 0.99)

Item = TypeVar("Item")
Texts = tuple[str, str]


class Report:
    """Each row gives the share of a set that reaches each cut-off."""

    def __init__(self, judge: Judge, sweep: bool, errors: bool) -> None:
        self._judge, self._sweep, self._errors = judge, sweep, errors

    def pairs(self, name: str, pairs: Sequence[Texts], stale: bool) -> None:
        self._row(name, pairs, self._outdates, (OUTDATES_UNSURE, OUTDATES_SURE), stale)

    def lines(self, name: str, neighbours: list[list[tuple[str, str, float]]]) -> None:
        """Lines that all hold, recorded one by one: does each outdate any of its neighbours?"""

        def worst(near: list[tuple[str, str, float]]) -> float:
            return max((self._outdates(pair[:2]) for pair in near), default=0.0)

        self._row(name, neighbours, worst, (OUTDATES_UNSURE, OUTDATES_SURE), False)

    def messages(self, name: str, rows: list[dict]) -> None:
        def lasts(text: str) -> float:
            return max((statement.probability for statement in self._judge.lasting(text)), default=0.0)

        for keep, kind in ((True, "lasting"), (False, "passing")):
            if texts := [row["text"] for row in rows if row["keep"] == keep]:
                self._row(f"{name}, {kind}", texts, lasts, (LASTING_UNSURE, LASTING_SURE), keep)

    def readable(self, name: str, texts: list[str], english: bool) -> None:
        self._row(name, texts, self._judge.reads, (1,), english)

    def _outdates(self, pair: Texts) -> float:
        older, newer = embedder().embed_all(pair)
        judged = older @ newer >= _GATE and all(map(self._judge.reads, pair))
        return self._judge.outdates(*pair) if judged else 0.0

    def _row(
        self,
        name: str,
        items: Sequence[Item],
        score: Callable[[Item], float],
        cuts: Sequence[float],
        wanted: bool,
    ) -> None:
        scores, seconds = [], []
        for item in items:
            started = time.process_time()
            scores.append(score(item))
            seconds.append(time.process_time() - started)
        # The judge returns no statement below its lower cut-off.
        floor = LASTING_UNSURE if cuts == (LASTING_UNSURE, LASTING_SURE) else 0
        shown = [cut for cut in _SWEEP if cut >= floor] if self._sweep and len(cuts) > 1 else cuts
        shares = "  ".join(f"{cut}: {sum(one >= cut for one in scores) / len(scores):.1%}" for cut in shown)
        print(f"{name} ({len(items)}, {statistics.median(seconds) * 1000:.0f} ms each)  {shares}", flush=True)
        for item, one in zip(items, scores, strict=True):
            if self._errors and (one >= cuts[0]) != wanted:
                print(f"    {one:.3f} {item!r:.300}")


def held_out_change(report: Report, outside: Path) -> None:
    blocks = change_examples.cases(held_out=True)
    for name in ("plain_cases.tsv", "closing_cases.tsv"):
        blocks += change_examples.marked_cases(name, held_out=True)
    writer, alike = change_examples.writers_cases(held_out=True), change_examples.alike_cases(held_out=True)
    long = change_examples.marked_cases("agent_notes_held_out.tsv", held_out=False)
    for part, cases in (("writer", writer), ("alike", alike), ("blocks", blocks), ("long", long)):
        notes = [pair for case in cases for pair in case.pairs()]
        answers = [
            pair._replace(older=case.answers()[-1])
            for case in cases
            if case.question
            for pair in case.pairs()
        ]
        for name, pairs in ((f"notes, {part}", notes), (f"answers, {part}", answers)):
            report.pairs(f"stale {name}", [pair[:2] for pair in pairs if pair.target == 1], stale=True)
            report.pairs(f"true {name}", [pair[:2] for pair in pairs if pair.target == 0], stale=False)
    strangers = change_examples.near_strangers(held_out=True)
    report.pairs("unrelated neighbours", [pair[:2] for pair in strangers], stale=False)
    personal = [pair[:2] for pair in change_examples.personal_strangers(held_out=True) if pair.target == 0]
    report.pairs("loosely related facts that both hold", personal, stale=False)
    report.lines("rule file lines", sources.rule_neighbours(outside, True, _NEIGHBOURS))


def held_out_keeping(report: Report, outside: Path) -> None:
    for name, messages in (
        ("written messages", keeping_examples.written(held_out=True)),
        ("the held-out writer's messages", keeping_examples.held_out_writer()),
    ):
        rows = [
            {"text": "".join(text for _, text in parts), "keep": any(label != "N" for label, _ in parts)}
            for parts in messages
        ]
        report.messages(name, rows)
    report.messages("real prompts", sources.prompts(outside, held_out=True))
    report.messages("Memora", sources.memora(outside, held_out=True))


def held_out_language(report: Report, outside: Path) -> None:
    report.readable("English read", language.english(outside, held_out=True), english=True)
    report.readable("other languages read", language.foreign(held_out=True), english=False)


def held_out_screen(report: Report, outside: Path) -> None:
    """All the held-out notes make one store, into which each replacing note comes.

    Keywords add nothing here.
    """
    cases = change_examples.writers_cases(held_out=True) + change_examples.cases(held_out=True)
    vectors, passed = np.array(embedder().embed_all([case.note for case in cases])), []
    for number, case in enumerate(cases):
        for newer in (text for text, target in case.later if target == 1):
            note = screen.Note(newer, embedder().embed(newer))
            cosines, odds = (
                vectors @ note.vector,
                screen.log_odds(screen.Note(case.note, vectors[number]), note),
            )
            passed.append(
                screen.passes(odds, cosines[number], cosines[number] - np.sort(cosines)[-screen.CROWD])
            )
    print(f"stale notes that pass the screen among {len(cases)} ({len(passed)})  {np.mean(passed):.1%}")


def without_the_small_parts(report: Report, outside: Path) -> None:
    """What the screen and the language reader each add, by leaving it out."""
    cases = change_examples.writers_cases(held_out=True)
    later = [pair for case in cases[::4] for pair in case.pairs() if pair.target in (0, 1)]
    for title, passes in (("with the screen", screen.passes), ("without it", lambda *_: True)):
        marked, seconds = {0: [], 1: []}, []
        with tempfile.TemporaryDirectory() as folder, Memory(folder) as memory:
            with patch.object(screen, "passes", lambda *_: False):
                memory.project.record([case.note for case in cases], at="2025-01-10")
            for older, newer, target in later:
                started = time.process_time()
                with patch.object(screen, "passes", passes):
                    reply = memory.project.record([newer])
                seconds.append(time.process_time() - started)
                marked[target].append(
                    any(older == one.older.content or not target for one in reply.conflicts)
                )
                memory.archive(reply.memories[0].id)
        shares = f"stale marked {np.mean(marked[1]):.0%}, a true note marks {np.mean(marked[0]):.0%}"
        print(f"{title} ({len(later)}, {np.mean(seconds) * 1000:.0f} ms a write)  {shares}", flush=True)
    foreign, judge = language.foreign(held_out=False), Judge(model_files())
    doubted = [judge.outdates(*pair) >= OUTDATES_UNSURE for pair in pairwise(foreign)]
    print(f"unrelated foreign sentences that would be doubted ({len(doubted)})  {np.mean(doubted):.0%}")


def held_out_questions(report: Report, outside: Path) -> None:
    queries, labels = zip(*questions.examples(held_out=True), strict=True)
    said = np.array([what_it_asks(query, embedder().embed(query)) for query in queries]) > 0.5
    for name, found, wanted in zip(Asks._fields, said.T, np.array(labels).T, strict=True):
        shares = f"found {found[wanted].mean():.0%}, rightly {wanted[found].mean():.0%}"
        print(f"{name} ({wanted.sum()} of {len(queries)})  {shares}")


def test_sets(report: Report, outside: Path) -> None:
    """Nothing may be trained on these, or chosen by them."""
    for name in ("notes", "facts"):
        rows = sources.json_lines(outside / f"{name}.jsonl")
        for relation in sorted({row["relation"] for row in rows}):
            chosen, stale = [row for row in rows if row["relation"] == relation], relation == "replaces"
            report.pairs(f"{name}, {relation}", [(row["old"], row["new"]) for row in chosen], stale)
            answers = [(f"{row['ask']} {row['old']}", row["new"]) for row in chosen]
            report.pairs(f"{name} as answers, {relation}", answers, stale)
    books = [
        [note["text"] for note in row["notes"]] for row in sources.json_lines(outside / "projects.jsonl")
    ]
    report.lines("projects", [near for lines in books for near in sources.neighbours(lines, _NEIGHBOURS)])
    report.messages("said", sources.json_lines(outside / "said.jsonl"))


def main() -> None:
    held_out = {"change": held_out_change, "keeping": held_out_keeping, "language": held_out_language}
    held_out |= {
        "screen": held_out_screen,
        "questions": held_out_questions,
        "without": without_the_small_parts,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outside", type=Path, help="the folder of outside text; see README.md")
    parser.add_argument("--reader", choices=held_out, help="measure only this one")
    parser.add_argument("--errors", action="store_true", help="list what falls on the wrong side of unsure")
    parser.add_argument("--test", action="store_true", help="report on the test sets, at the fixed cut-offs")
    arguments = parser.parse_args()
    report = Report(Judge(model_files()), sweep=not arguments.test, errors=arguments.errors)
    if arguments.test:
        test_sets(report, arguments.outside)
        return
    for name in [arguments.reader] if arguments.reader else held_out:
        held_out[name](report, arguments.outside)


if __name__ == "__main__":
    main()
