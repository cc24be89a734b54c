"""From ranked matches to what is shown: each kind as it holds now, and nothing twice."""

import re
from collections.abc import Iterator, Sequence

from wellkept.inference.ranker import ASKED, UNASKED, Sort
from wellkept.language.chunks import PASSAGE_CHARACTERS, excerpt
from wellkept.language.terms import terms
from wellkept.memory.answers.outdated import later_note
from wellkept.memory.answers.reuse import caution
from wellkept.memory.commits.records import reverting
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts import evidence
from wellkept.memory.facts.checks import why_check
from wellkept.memory.facts.marks import live_marks
from wellkept.memory.recall.amendments import amendments_first, later_commits_first
from wellkept.memory.recall.candidates import LONGEST_WHOLE, Candidate
from wellkept.memory.recall.cures import is_about_another_error
from wellkept.memory.recall.exchanges import answer_first, by_conversation, exchange
from wellkept.memory.recall.matches import Match
from wellkept.memory.recall.query import Query
from wellkept.memory.recall.revisions import revisions_first
from wellkept.memory.recall.timeline import Timeline
from wellkept.memory.tasks.prompting import LONGEST_LESSON, usefulness
from wellkept.memory.tool_use.upkeep import up_to_date
from wellkept.models import clock
from wellkept.models.enums import FACT_KINDS, HISTORY_KINDS, MemoryKind
from wellkept.models.links import Relation
from wellkept.models.records import ASSISTANT, Hit, Record

_AS_GOOD_A_MATCH = 0.1  # In strength.


def show(query: Query, ranked: Sequence[Match], first: Sequence[Candidate] = ()) -> list[Candidate]:
    """Those that are wanted, after `first`, until there are `top_k`."""
    showing, found = _Showing(query, ranked), list(first)
    rest = showing.matches
    while rest and (missing := query.top_k - len(found)) > 0:
        showing.load(rest[:missing])
        for match in rest[:missing]:
            showing.place = len(found)
            for candidate in showing.candidates(match):
                candidate.chance = match.chance
                if _adds_to(found, candidate):
                    found.append(candidate)
        rest = rest[missing:]
    return found


def with_its_check(space: Workspace, candidate: Candidate) -> Candidate:
    record = candidate.record
    if record.superseded_by and record.valid_until:  # It was asked for as history.
        candidate.check = (
            f"it was replaced on {clock.on_clock(record.valid_until, space.engine.zone):%Y-%m-%d}"
        )
    elif record.kind in FACT_KINDS:
        candidate.check = why_check(space, record)
    return candidate


def _adds_to(found: Sequence[Candidate], new: Candidate) -> bool:
    record = new.record
    if any(one.record.id == record.id or one.wording == new.wording for one in found):
        return False
    # A message and the facts that were drawn from it say the same.
    turn = (record.workspace, record.thread, record.position)
    same_turn = [
        one for one in found if (one.record.workspace, one.record.thread, one.record.position) == turn
    ]
    if record.thread and any(one.is_a_message != new.is_a_message for one in same_turn):
        return False
    is_revised_there = new.maybe_outdated_by in [one.record.id for one in found if one.is_an_exchange]
    session = new.is_a_message and not is_revised_there and record.details.session_id
    return not (
        session and any(one.is_a_message and one.record.details.session_id == session for one in found)
    )


class _Showing:
    def __init__(self, query: Query, ranked: Sequence[Match]) -> None:
        self.place = 0  # That of the next result.
        self._query, self._space, self._timeline = query, query.space, Timeline(query)
        self._records: dict[tuple[str, str], Record] = {}
        self._strengths = {hit.id: hit.strength for match in ranked for hit in match.hits}
        standing = by_conversation(ranked)
        self.matches = self._most_useful_first([match for match in standing if match.is_wanted])
        answer_first(self.matches, standing)
        later_commits_first(self.matches)
        self._amended = amendments_first(query, self.matches, standing)
        self._revised = revisions_first(query, self.matches, ranked)

    def load(self, matches: Sequence[Match]) -> None:
        hits = [hit for match in matches for hit in match.hits if not self._record(hit)]
        self._records |= {(hit.workspace, hit.id): record for hit, record in self._space.load(hits)}

    def candidates(self, match: Match) -> Iterator[Candidate]:
        if not (record := self._record(hit := match.hit)):
            return
        if record.kind is MemoryKind.MESSAGE:
            yield from self._message(match, record)
        elif record.is_suggestion:  # It is never shown. But as one sentence of its message, it finds that.
            sources = self._query.where([MemoryKind.MESSAGE], ids=list(record.targets(Relation.DRAWN_FROM)))
            for message in self._space.store.find(sources, 1):
                yield from self._message(match, message)
        elif record.kind in FACT_KINDS:
            yield from self._timeline.candidates(hit, record, self._strengths)
        elif record.kind is MemoryKind.ANSWER:
            yield from self._answer(hit, record)
        elif record.kind is MemoryKind.COMMIT:
            yield from self._commit(hit, record)
        elif self._is_beside_the_point(match, record):
            return
        elif record.kind is MemoryKind.TOOL:
            if not is_about_another_error(self._query, record := up_to_date(self._space, record)):
                yield Candidate(record, record.body, hit=hit)
        elif record.lesson.source != "error" or not is_about_another_error(self._query, record):
            yield Candidate.of(hit, record, longest=LONGEST_LESSON)

    def _is_beside_the_point(self, match: Match, record: Record) -> bool:
        """For a lesson or a guideline. That one of its sort is needed is often too little to go on."""
        is_a_guideline = record.kind is MemoryKind.TOOL
        if any(one.hit.kind in HISTORY_KINDS for one in self.matches):
            # Advice on a command shares many words with the history of the work that it was run for.
            return match.chance < (UNASKED if is_a_guideline or record.lesson.source == "error" else ASKED)
        # Every task is a little like every program's figures.
        named = re.findall(r"[\w.-]*\w", self._query.text[:2000].casefold())
        return is_a_guideline and match.chance < ASKED and record.cue.casefold() not in named

    def _most_useful_first(self, matches: list[Match]) -> list[Match]:
        """The ranker says whether a lesson fits. Whether it helps is known from how it has fared."""
        self.load(lessons := [match for match in matches if match.sort is Sort.LESSON])

        def worth(match: Match) -> float:
            record = self._record(match.hit)
            return match.chance * usefulness(record) if record else 0.0

        in_order = iter(sorted(lessons, key=worth, reverse=True))
        return [next(in_order) if match.sort is Sort.LESSON else match for match in matches]

    def _message(self, match: Match, message: Record) -> Iterator[Candidate]:
        if not self._timeline.holds(message):
            return
        facts = [fact for fact in evidence.stated_in(self._space, message) if not fact.is_suggestion]
        stale = [fact for fact in facts if not self._timeline.holds(fact)]
        in_doubt = {fact.id for fact in stale} | live_marks(self._space, facts).keys()
        # If its words found this turn, then what has taken over from them is what the caller is after.
        for hit in match.hits:
            if hit.id in in_doubt and hit.strength >= match.hit.strength - _AS_GOOD_A_MATCH:
                yield from self.candidates(Match([hit]))
                return
        text = evidence.text_without(message, stale)
        repeated = [terms(fact.body) for fact in facts if not evidence.first_stated_in(fact, message)]
        if text and terms(text) not in repeated:
            if match.is_a_transcript and not message.is_digest:
                candidate = exchange(self._space, message, match, self.place, self._what_holds)
            else:
                longest = LONGEST_WHOLE if message.is_digest else PASSAGE_CHARACTERS
                candidate = Candidate.of(match.hit, message, text, longest)
            candidate.maybe_outdated_by = self._revised.get(message.id) or self._amended.get(
                message.thread or ""
            )
            yield from [candidate] if candidate.text else []

    def _what_holds(self, message: Record) -> str:
        facts = [] if message.speaker == ASSISTANT else evidence.stated_in(self._space, message)
        stale = [fact for fact in facts if not (fact.is_suggestion or self._timeline.holds(fact))]
        return evidence.text_without(message, stale)

    def _commit(self, hit: Hit, commit: Record) -> Iterator[Candidate]:
        """After the commit that has reverted it, if one has."""
        text = excerpt(commit.body, ["", hit.passage], LONGEST_WHOLE)
        candidate = Candidate(commit, text, hit=hit, is_excerpt=text != commit.body)
        if revert := reverting(self._space, commit):
            candidate.maybe_outdated_by, candidate.check = revert.id, "it was reverted"
            yield from self._commit(hit, revert)
        yield candidate

    def _answer(self, hit: Hit, answer: Record) -> Iterator[Candidate]:
        candidate = Candidate.of(hit, answer)
        candidate.check = caution(answer, self._query.present.tzinfo)
        doubt = later_note(self._space, answer, candidate.text)
        if doubt and (note := doubt.cause):
            candidate.maybe_outdated_by = note.id
            yield Candidate.of(hit, note)
        elif doubt:
            candidate.check = candidate.check or doubt.reason
        yield candidate

    def _record(self, hit: Hit) -> Record | None:
        return self._records.get((hit.workspace, hit.id))
