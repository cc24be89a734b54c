"""The notes of a briefing: the pinned ones whole, and the contents of the rest."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from wellkept.language.chunks import shorten
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.checks import why_check
from wellkept.memory.facts.marks import live_marks
from wellkept.memory.facts.records import last_said
from wellkept.memory.projects.rule_files import is_read_by
from wellkept.memory.recall.budget import SHARED
from wellkept.memory.recall.query import Query
from wellkept.memory.unasked import activity
from wellkept.memory.unasked.page import Line, remarked, title_of
from wellkept.models.enums import MemoryKind
from wellkept.models.records import Filter, Record, short_id

# What makes a note as worth listing as one that is so much newer.
_FOR_EACH_USE, _MOST_USES = timedelta(days=14), 8
_FOR_THIS_BRANCH = timedelta(days=30)
_LONGEST_CHECK = 160


def within_reach(query: Query, kind: MemoryKind) -> Filter:
    """The user's facts go everywhere. All else stays in its project, or outside all if it has none."""
    project = query.space.project.name if query.space.project else None
    return replace(
        query.where([kind]), projects=[project, None] if kind is MemoryKind.PERSONAL else [project]
    )


def stored(query: Query, kind: MemoryKind, *, pinned: bool) -> list[Record]:
    """Without the lines of a rule file that the client loads anyway."""
    found = query.space.store.find(replace(within_reach(query, kind), pinned=pinned))
    return [record for record in found if not is_read_by(query.space.client, record)]


def by_worth(space: Workspace, notes: Sequence[Record], branch: str) -> list[Record]:
    """By use, recency and branch. What an agent wrote goes before the many lines of a rule file."""
    openings = activity.openings(space)
    uses = Counter(entry.cause_by for entry in openings)
    last_opened = {entry.cause_by: entry.at for entry in openings}

    def worth(note: Record) -> tuple[bool, float]:
        used = uses[note.id] + note.details.utility
        moment = max(last_said(note), last_opened.get(note.id, note.at))
        moment += _FOR_EACH_USE * min(used, _MOST_USES)
        moment += _FOR_THIS_BRANCH * bool(branch and note.fact.branch == branch)
        return bool(used or not note.fact.origin), moment.timestamp()

    return sorted(notes, key=worth, reverse=True)


def whole(space: Workspace, notes: Sequence[Record]) -> list[Line]:
    marks = live_marks(space, notes)
    return [
        Line(
            note,
            "whole",
            remarked(
                f"{note.speaker}: " * bool(note.speaker) + note.details.in_context(note.body),
                SHARED if note.fact.shared else "",
                _doubt(note, marks),
                (why := why_check(space, note)) and f"check: {why}",
                f"id {short_id(note.id)}",
            ),
        )
        for note in notes
    ]


def titles(space: Workspace, notes: Sequence[Record]) -> list[Line]:
    marks, lines = live_marks(space, notes), []
    for note in notes:
        title = title_of(note)
        check = (
            why := why_check(space, note)
        ) and f"check: {shorten(why.partition('; ')[0], _LONGEST_CHECK)}"
        remarks = ", ".join(filter(None, [SHARED if note.fact.shared else "", _doubt(note, marks), check]))
        text = f"{short_id(note.id)} {title}" + f" ({remarks})" * bool(remarks)
        lines.append(Line(note, "whole" if " ".join(note.body.split()) in title else "title", text))
    return lines


def _doubt(note: Record, marks: Mapping[str, str]) -> str:
    return f"may be outdated by {short_id(marks[note.id])}" if note.id in marks else ""
