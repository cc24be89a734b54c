"""Storing facts once each, and retiring what their caller says they replace. All inside a transaction."""

from collections.abc import Sequence
from datetime import datetime

from wellkept.memory.core import history
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.checks import confirm_files
from wellkept.memory.facts.records import in_order, last_said
from wellkept.memory.facts.subjects import on_subject, set_subject
from wellkept.memory.projects.avoided import no_longer_avoided, set_avoid
from wellkept.models.details import Cause
from wellkept.models.enums import MemoryState
from wellkept.models.links import Relation
from wellkept.models.personal import Fact, Recorded
from wellkept.models.records import ACTIVE, Record


def store_stated(
    space: Workspace, drafts: Sequence[Record], replaces: Sequence[str], pinned: bool | None, result: Recorded
) -> list[Record]:
    """Returns the records that hold the facts. Adds what they superseded to `result`."""
    stored = []
    for draft in drafts:
        draft.pinned = bool(pinned)
        record = store_once(space, draft, corrects=_corrects_the_present(space, draft, replaces))
        retired = [old for old_id in replaces if (old := history.replace(space, old_id, record))]
        for old in retired:
            _inherit(space, old, record)
        if record.state is MemoryState.ACTIVE:
            retired += retire_same_subject(space, record)
        if pinned is not None and record.pinned != pinned:
            record.pinned = pinned
            space.save(record)
        result.superseded += map(Fact.of, retired)
        result.warnings += no_longer_avoided(record, retired)
        stored.append(record)
    return stored


def store_once(space: Workspace, draft: Record, *, corrects: bool = False) -> Record:
    """Returns the record that holds the fact, which may be an earlier one.

    A fact that was retired comes back, as a new version, only if it is news or `corrects` what holds.
    """
    twins = [twin for twin in space.twins(draft) if _may_share_a_subject(twin, draft)]
    if current := next((twin for twin in twins if twin.current_state in ACTIVE), None):
        return _confirm(space, current, draft)
    if suggestion := next((twin for twin in twins if twin.is_suggestion), None):
        suggestion.state = draft.state
        return _confirm(space, suggestion, draft)
    for twin in twins if not corrects else ():
        if twin.state is MemoryState.SUPERSEDED and twin.at <= draft.at <= (twin.valid_until or twin.at):
            return twin  # A retry, or old news.
    return space.save(draft, index=True)


def retire(space: Workspace, old: Record, new: Record, cause: Cause, ended: datetime | None = None) -> None:
    history.supersede(space, old, new, cause, ended)
    _inherit(space, old, new)


def merge_twins(space: Workspace, record: Record) -> list[Record]:
    """After an edit or a revival, which may make it the same as another fact.

    Returns those that it took in.
    """
    twins = [
        twin
        for twin in space.twins(record, ACTIVE)
        if twin.id != record.id
        and not twin.fact.shared
        and _may_share_a_subject(twin, record)
        and history.may_conflict(twin, record)
    ]
    for twin in twins:
        retire(space, twin, record, "merged")
    return twins


def _corrects_the_present(space: Workspace, draft: Record, replaces: Sequence[str]) -> bool:
    """Whether it is aimed at a fact that holds. A retry names what it has retired already."""
    if replaces and space.store.find(space.own(ids=replaces, states=ACTIVE), 1):
        return True
    return any(last_said(rival) <= draft.at for rival in on_subject(space, draft))


def retire_same_subject(space: Workspace, record: Record) -> list[Record]:
    retired = []
    for rival in on_subject(space, record):
        if rival.id == record.id or not history.may_conflict(rival, record):
            continue
        older, newer = sorted((rival, record), key=in_order)
        retire(space, older, newer, "replaced")
        retired.append(older)
        if older is record:
            break
    return retired


def _inherit(space: Workspace, old: Record, new: Record) -> None:
    """A new value keeps its subject and its pin. One for the same subject keeps its files too."""
    gains_subject = bool(old.fact.about and not new.fact.about)
    if gains_subject:
        set_subject(new, old.fact.about)
    if gains_files := bool(old.fact.about and old.fact.files and not new.fact.files):
        new.fact.files = dict(old.fact.files)
        confirm_files(space, new)
    if gains_subject or gains_files or (old.pinned and not new.pinned):
        new.pinned = new.pinned or old.pinned
        space.save(new, index=gains_subject or gains_files)


def _may_share_a_subject(one: Record, other: Record) -> bool:
    subjects = {record.target(Relation.ABOUT) for record in (one, other)}
    return len(subjects) == 1 or None in subjects


def _confirm(space: Workspace, known: Record, repeat: Record) -> Record:
    if repeat.at > last_said(known) and not repeat.is_suggestion:
        for doubt in history.DOUBTS:
            known.unlink(doubt)
    if repeat.at != known.at:
        known.fact.confirmed = max(repeat.at, last_said(known))
        known.at = min(known.at, repeat.at)
    gains_subject = bool(repeat.fact.about and not known.fact.about)
    if gains_subject:
        set_subject(known, repeat.fact.about)
    gains_title = repeat.title not in ("", known.title)
    known.title = repeat.title or known.title
    confirm_files(space, known)
    if repeat.fact.watched is not None:
        known.fact.watched = repeat.fact.watched
    if repeat.fact.avoid:
        set_avoid(known, repeat.fact.avoid)
    gains_files = not repeat.fact.files.keys() <= known.fact.files.keys()
    known.fact.files |= repeat.fact.files
    for message_id, quote in repeat.targets(Relation.DRAWN_FROM).items():
        known.link(Relation.DRAWN_FROM, message_id, quote)
    if known.thread is None and repeat.thread:
        known.thread, known.position = repeat.thread, repeat.position
        known.fact.message_id = repeat.fact.message_id
    return space.save(known, index=gains_subject or gains_files or gains_title)
