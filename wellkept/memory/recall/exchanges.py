"""What is shown of a past conversation: one request, with the reply that settled it."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from wellkept.language.chunks import excerpt
from wellkept.language.identifiers import exact_names
from wellkept.language.terms import terms
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.recall.candidates import Candidate
from wellkept.memory.recall.matches import Match
from wellkept.models.enums import MemoryKind
from wellkept.models.records import ACTIVE, ASSISTANT, DIGEST_POSITION, Hit, Record

_SIZES = (1200, 750, 420)  # Characters, for the first result, the second and the rest.
_FOR_A_REQUEST, _FOR_A_MATCHING_REQUEST = 0.2, 0.5  # Of that size.
_AS_STRONG = 0.85  # Of the best passage. A weaker one is not looked for in its message.
_LEAST_TERMS = 3  # With fewer, a request only moves the work on: "commit and push".
_BEFORE, _AFTER = 6, 3  # Messages in which the request and the reply are looked for.
_AS_LIKELY = 0.6  # A later message with this share of the best one's chance has the last word.


def by_conversation(ranked: Sequence[Match]) -> list[Match]:
    """One match stands for each transcript, with the chances of all of its matches. The likeliest first."""
    conversations: dict[object, list[Match]] = defaultdict(list)
    for match in ranked:
        conversations[(match.hit.workspace, match.hit.thread) if match.is_a_transcript else match].append(
            match
        )
    standing = [one for matches in conversations.values() for one in _standing_for(matches)]
    return sorted(standing, key=lambda match: (match.chance, match.hit.at), reverse=True)


def _standing_for(matches: list[Match]) -> list[Match]:
    if not matches[0].is_a_transcript:
        return matches
    said = [one for one in matches if one.hit.position != DIGEST_POSITION and not _is_bare(one.hit)]
    if not (said := said or [one for one in matches if one.hit.position == DIGEST_POSITION]):
        return []
    rivals = [one for one in said if one.chance >= _AS_LIKELY * said[0].chance]
    lead = max(rivals, key=lambda one: one.hit.position or 0)
    others = [hit for one in said if one is not lead for hit in one.hits if not hit.is_beside]
    chance, is_wanted = sum(one.chance for one in matches), any(one.is_wanted for one in matches)
    return [Match(lead.hits, chance, is_wanted, others)]


def answer_first(wanted: list[Match], ranked: Sequence[Match]) -> None:
    """In a chat, each turn is a result. If the best is a question, its answer goes before it."""
    lead = wanted[0].hit if wanted and not wanted[0].is_a_transcript else None
    if lead and lead.speaker == ASSISTANT and lead.passage.endswith("?"):
        place = (lead.thread, (lead.position or 0) + 1)
        answers = [one for one in ranked if (one.hit.thread, one.hit.position) == place]
        if answers and lead.keyword >= _AS_STRONG:  # It has nearly all of the query's words.
            wanted[:] = [answers[0], *(one for one in wanted if one is not answers[0])]


def exchange(
    space: Workspace, message: Record, match: Match, place: int, text_of: Callable[[Record], str]
) -> Candidate:
    """`place` is its place among the results. `text_of` gives what still holds of a message."""
    at, thread = message.position or 0, message.thread or ""
    wanted = [(thread, one) for one in (DIGEST_POSITION, *range(max(0, at - _BEFORE), at + _AFTER + 1))]
    found = space.store.find(
        space.beside(message, kinds=[MemoryKind.MESSAGE], positions=wanted, states=ACTIVE)
    )
    turns = {one.position or 0: one for one in found} | {at: message}
    asked = [turns[one] for one in range(at, -1, -1) if one in turns and turns[one].speaker != ASSISTANT]
    request = next((one for one in asked if not _says_little(one.body)), None)
    reply = message if message.speaker == ASSISTANT else _reply_to(turns, at)
    hits = [hit for hit in [*match.elsewhere, *match.hits][::-1] if not hit.is_beside]
    passages = {hit.position: hit.passage for hit in hits if hit.strength >= _AS_STRONG * match.hit.strength}
    room = _SIZES[min(place, len(_SIZES) - 1)]
    parts = []
    if request and (text := text_of(request)):
        share = _FOR_A_MATCHING_REQUEST if request is message else _FOR_A_REQUEST
        parts.append(("user", text, excerpt(text, [passages.get(request.position, "")], int(share * room))))
        room -= len(parts[0][2])
    if reply and (text := text_of(reply)):  # What it says between its calls is mostly what it will do next.
        closing = text[-reply.said.closing :] if reply.said.closing else text
        spots = [*filter(None, [passages.get(reply.position)]), closing[:100]]
        parts.append((ASSISTANT, text, excerpt(text, spots, room)))
    candidate = Candidate(message, "\n".join(f"{who}: {shown}" for who, _, shown in parts), hit=match.hit)
    candidate.is_excerpt = any(whole != shown for _, whole, shown in parts)
    candidate.is_an_exchange, candidate.offset = True, (request or message).position or 0
    digest = turns[DIGEST_POSITION].said.digest if DIGEST_POSITION in turns else None
    if reply and digest and digest.last_change is not None and digest.last_change < candidate.offset:
        candidate.check = "no edit followed, so anything proposed here may not be built"
    return candidate


def _reply_to(turns: dict[int, Record], at: int) -> Record | None:
    """The last of the replies that follow it. A second request may have come before the first of them."""
    reply = None
    for turn in (turns[one] for one in range(at + 1, at + _AFTER + 1) if one in turns):
        if reply and turn.speaker != ASSISTANT:
            break
        reply = turn if turn.speaker == ASSISTANT else None
    return reply


def _is_bare(hit: Hit) -> bool:
    return hit.speaker != ASSISTANT and not hit.part and _says_little(hit.passage)


def _says_little(text: str) -> bool:
    return len(terms(text[:200])) < _LEAST_TERMS and len(text) < 200 and not exact_names(text)
