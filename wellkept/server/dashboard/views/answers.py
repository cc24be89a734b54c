"""What an agent would be told, and what agents were told."""

import re
from datetime import datetime, timedelta

from wellkept.language.terms import terms
from wellkept.memory.facade import Memory
from wellkept.models.arguments import Count, Query, TokenBudget, When
from wellkept.server.dashboard.views.cards import PAGE, card
from wellkept.tools import replies
from wellkept.tools.definition import Reply, tool

_MOST_SHARED_WORDS = 8
_MOST_DAYS, _MOST_CONVERSATIONS = 366, 100


@tool("reads", takes_project=True)
def ask(memory: Memory, query: Query, tokens: TokenBudget | None = None) -> Reply:
    trial = memory.as_trial()
    recalled, decision = trial.recall(query, tokens=tokens), trial.resolve(query, longest_replay=replies.PAGE)
    candidates = [
        card(memory, one.entry) | {"score": one.semantic_score, "differences": one.differences}
        for one in decision.context or decision.near_misses
    ]
    return decision.model_dump(mode="json", include={"action", "reason", "scores"}) | {
        "candidates": candidates,
        "recalled": [
            replies.plain(one) | {"shared_words": _shared_words(query, one.content)}
            for one in recalled.memories
        ],
        "prompt_context": recalled.prompt_context,
        "warnings": list(dict.fromkeys([*recalled.warnings, *decision.warnings])),
    }


@tool("reads")
def decisions(memory: Memory, offset: Count = 0) -> Reply:
    found = memory.browsing.decisions(PAGE + 1, offset)
    listed = [
        one.model_dump(mode="json", exclude={"memory", "told"})
        | {
            "memory": one.memory and card(memory, one.memory),
            "told": one.told and card(memory, one.told),
        }
        for one in found[:PAGE]
    ]
    return {"memories": listed, "more": len(found) > PAGE}


@tool("reads", takes_project=True)
def activity(memory: Memory, since: When = "7 days ago") -> Reply:
    found = memory.activity(since)
    first, today = found.since.date(), datetime.now(found.since.tzinfo).date()
    days = (
        first + timedelta(at)
        for at in range(max(0, (today - first).days - _MOST_DAYS), (today - first).days + 1)
    )
    return found.model_dump(mode="json", include={"tokens", "opened"}) | {
        "days": [{"day": day.isoformat(), "tokens": found.days.get(day, 0)} for day in days],
        "count": len(found.conversations),
        "conversations": [one.model_dump(mode="json") for one in found.conversations[:_MOST_CONVERSATIONS]],
    }


def _shared_words(query: str, text: str) -> list[str]:
    """The query's words that the keyword search counts, and that the text has in some form."""
    held = set(terms(text))
    shared = []
    for name in re.findall(r"\w+(?:[-./]\w+)*", query):
        words = [name] if name.casefold() in text.casefold() else re.findall(r"\w+", name)
        shared += [word for word in words if held.intersection(terms(word))]
    return list(dict.fromkeys(shared))[:_MOST_SHARED_WORDS]
