"""What is known of one project, or of one subject."""

from wellkept.memory.facade import Memory
from wellkept.models import limits
from wellkept.models.arguments import Name
from wellkept.models.enums import MemoryKind, MemoryState
from wellkept.server.dashboard.views.cards import PAGE, cards
from wellkept.tools.definition import Reply, tool

_MOST_SUBJECTS = 60


@tool("reads")
def projects(memory: Memory) -> Reply:
    return {"projects": [one.model_dump(mode="json") for one in memory.projects.all()]}


@tool("reads", takes_project=True)
def project(memory: Memory) -> Reply:
    briefing = memory.as_trial().agent(hooked=True).briefing()
    pinned = memory.browsing.browse(state=MemoryState.ACTIVE, pinned=True, limit=limits.TOP_K)
    to_check = cards(memory, filter(None, (memory.get(note.id) for note in memory.project.to_check()[:PAGE])))
    return {
        "briefing": briefing.prompt_context,
        "pinned": cards(memory, pinned.memories),
        "to_check": to_check,
        "warnings": briefing.warnings,
    }


@tool("reads", takes_project=True)
def subjects(memory: Memory) -> Reply:
    latest = [
        entry.id
        for kind in (MemoryKind.PROJECT, MemoryKind.PERSONAL, MemoryKind.ANSWER)
        for entry in memory.list(limits.TOP_K, kind=kind)
    ]
    return {"subjects": memory.subjects.named_in(latest)[:_MOST_SUBJECTS]}


@tool("reads", takes_project=True)
def subject(memory: Memory, subject: Name) -> Reply:
    known = memory.about(subject)
    return known.model_dump(include={"name", "spellings", "neighbours"}) | {
        "memories": cards(memory, known.memories),
        "history": cards(memory, known.history),
    }


@tool("changes")
def merge_subjects(memory: Memory, subject: Name, spelling: Name) -> Reply:
    memory.subjects.merge(subject, spelling)
    return {}


@tool("changes")
def part_subject(memory: Memory, spelling: Name) -> Reply:
    memory.subjects.part(spelling)
    return {}
