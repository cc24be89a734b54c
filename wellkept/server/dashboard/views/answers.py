"""What an agent would be told, and what agents were told."""

import re

from wellkept.language.chunks import shorten
from wellkept.language.terms import terms
from wellkept.memory.facade import Memory
from wellkept.models.arguments import Count, Query, TokenBudget
from wellkept.server.dashboard.views.cards import PAGE, card
from wellkept.tools import replies
from wellkept.tools.definition import Reply, tool

_MOST_SHARED_WORDS = 8


@tool("reads", takes_project=True)
def ask(memory: Memory, query: Query, tokens: TokenBudget = 800) -> Reply:
    trial = memory.as_trial()
    recalled, decision = trial.recall(query, tokens=tokens), trial.resolve(query)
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
            "query": shorten(one.query, 600),
            "memory": one.memory and card(memory, one.memory),
            "told": one.told and card(memory, one.told),
        }
        for one in found[:PAGE]
    ]
    return {"memories": listed, "more": len(found) > PAGE}


def _shared_words(query: str, text: str) -> list[str]:
    """The query's words that the keyword search counts, and that the text has in some form."""
    held = set(terms(text))
    shared = []
    for name in re.findall(r"\w+(?:[-./]\w+)*", query):
        words = [name] if name.casefold() in text.casefold() else re.findall(r"\w+", name)
        shared += [word for word in words if held.intersection(terms(word))]
    return list(dict.fromkeys(shared))[:_MOST_SHARED_WORDS]
