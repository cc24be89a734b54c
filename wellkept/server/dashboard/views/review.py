"""What waits for a person's judgement."""

from wellkept.language.chunks import shorten
from wellkept.memory.facade import Memory
from wellkept.models import limits
from wellkept.models.arguments import Count
from wellkept.models.enums import MemoryState
from wellkept.server.dashboard.views.cards import PAGE, card, listing
from wellkept.tools.definition import Reply, tool

_MOST_RETIRED = 10
_WHOLE = 4000  # Characters.


@tool("reads", takes_project=True)
def review(memory: Memory) -> Reply:
    project = memory.project.name
    duplicates = [
        {"older": card(memory, older), "newer": card(memory, newest)}
        for newest, *others in memory.browsing.duplicates()
        for older in others
        if not project or newest.project in (project, None)
    ]
    conflicts = [
        {
            "older": card(memory, older, _WHOLE),
            "newer": card(memory, newer, _WHOLE),
            "likely_change": pair.likely_change,
        }
        for pair in [*memory.project.conflicts(), *memory.personal.conflicts()]
        if (older := memory.get(pair.older.id)) and (newer := memory.get(pair.newer.id))
    ]
    superseded = memory.browsing.browse(state=MemoryState.SUPERSEDED, limit=limits.TOP_K).memories
    outdated = [entry for entry in superseded if entry.superseded_because in ("inferred", "replaced")]
    retired = [
        {"older": card(memory, older), "newer": card(memory, newer)}
        for older in outdated[:_MOST_RETIRED]
        if older.superseded_by and (newer := memory.get(older.superseded_by))
    ]
    return {"conflicts": conflicts, "duplicates": duplicates, "retired": retired}


@tool("reads", takes_project=True)
def suggestions(memory: Memory, offset: Count = 0) -> Reply:
    reply = listing(memory, memory.browsing.browse(state=MemoryState.SUGGESTED, limit=PAGE, offset=offset))
    for shown in reply["memories"]:
        shown["said_in"] = [shorten(text, 600) for text in memory.browsing.sources(shown["id"])[:1]]
    return reply
