"""Where we left off: the last conversation that a person held on this branch, or in this worktree."""

import os
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from wellkept.memory.recall.query import Query
from wellkept.memory.unasked.notes import within_reach
from wellkept.memory.unasked.page import Line, pointer, remarked
from wellkept.models import clock
from wellkept.models.details import Digest
from wellkept.models.enums import MemoryKind, MemoryType
from wellkept.models.folders import possible_roots
from wellkept.models.records import Record, digest_id, short_id

_STILL_OPEN = timedelta(days=30)
_SLIGHT = 120  # Characters of a digest.


def left_off(query: Query, branch: str, session_id: str | None) -> Line | None:
    """After a compaction, it is this conversation itself."""
    space, where = query.space, within_reach(query, MemoryKind.MESSAGE)
    if session_id and (own := space.store.find(replace(where, ids=[digest_id(session_id)]))):
        return _whole(query, own[0])
    if not space.project:
        return None
    recent = replace(where, types=[MemoryType.SUMMARY], since=query.since or query.present - _STILL_OPEN)
    every = [one for one in space.store.find(recent) if one.is_digest]
    held = [one for one in every if not _digest(one).scripted]
    # A conversation that was only a greeting must not hide the one before it.
    held.sort(key=lambda one: (bool(_digest(one).files) or len(one.body) > _SLIGHT, one.at), reverse=True)
    elsewhere = None
    for record in held:
        digest = _digest(record)
        both_known = branch and digest.branch not in ("", "HEAD")
        if both_known and digest.branch == branch:
            return _whole(query, record)
        if _is_in(space.project.root, digest.folder):
            if not both_known:
                return _whole(query, record)
            elsewhere = elsewhere or record
    if not elsewhere:  # A person may have started a headless run too, but its prompt is not taken for theirs.
        runs = [
            one for one in every if _digest(one).scripted and _is_in(space.project.root, _digest(one).folder)
        ]
        latest = max(runs, key=lambda one: one.at, default=None)
        return pointer(latest, space.engine.zone, "a headless run") if latest else None
    # It may be other work, or the work that this branch was just made for.
    return pointer(elsewhere, space.engine.zone, f"on the branch {_digest(elsewhere).branch}")


def _is_in(root: Path | None, folder: str) -> bool:
    """A worktree may lie inside another. Where either is unknown, it is taken to be this one."""
    if not (root and folder):
        return True
    held_in = Path(os.path.realpath(folder))
    tops = (top for top in possible_roots(held_in) if top == root or (top / ".git").exists())
    return next(tops, None) == root


def _whole(query: Query, record: Record) -> Line:
    day = f"{clock.on_clock(record.at, query.space.engine.zone):%Y-%m-%d}"
    return Line(record, "whole", remarked(record.body, day, f"id {short_id(record.id)}"))


def _digest(record: Record) -> Digest:
    return record.said.digest or Digest()
