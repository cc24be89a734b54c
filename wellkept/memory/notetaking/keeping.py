"""Checking the notes that a model has written, and storing them. A reply is taken whole or not at all."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pydantic import ValidationError

from wellkept.language.quoted import quoted
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts import waiting
from wellkept.memory.facts.comparing import compare
from wellkept.memory.facts.records import last_said, link_to_conversation, new_fact
from wellkept.memory.facts.storing import store_stated
from wellkept.memory.notetaking import backlog, brief
from wellkept.models.arguments import explain
from wellkept.models.enums import MemoryKind, MemoryState
from wellkept.models.errors import ModelError
from wellkept.models.notetaking import Assignment, Written, WrittenNote
from wellkept.models.personal import Fact, Recorded
from wellkept.models.records import Record


def parse(reply: str) -> Written:
    try:  # Models wrap their JSON in prose or in a code fence.
        return Written.model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
    except ValidationError as error:
        raise ModelError(f"its reply was not the JSON that was asked for: {explain(error)[:-1]}") from None


def accept(space: Workspace, assignment: Assignment, written: Written) -> Recorded:
    masker, result, stored = space.masker(), Recorded(), []
    with space.writing():
        # Read again: the conversation may have been forgotten, or cut, while the model was writing.
        digest = brief.conversation(space, assignment.conversation_id)
        messages = [one for one in backlog.unread(space, digest) if (one.position or 0) < assignment.end]
        if not backlog.move_on(space, digest.id, assignment.end):
            return result
        for note in written.notes:
            _require_its_quote(note, messages)
            replaced = _replaced(space, note, digest)
            said = messages[-1].at  # A conversation's final word counts from its end.
            if any(last_said(old) > said or old.state is not MemoryState.ACTIVE for old in replaced):
                result.warnings.append(f"{note.title!r} was left out, as a later note has its subject.")
                continue
            draft = new_fact(space, masker.text(note.text), said, MemoryKind.PROJECT, project=digest.project)
            draft.title = " ".join(masker.text(note.title).split())
            link_to_conversation(draft, digest)
            # The line of a rule file is its file's to change.
            ids = [old.id for old in replaced if not old.fact.origin]
            stored += store_stated(space, [draft], ids, note.rule or None, result)
        waiting.add(space, waiting.FACTS, stored, claim=True)
    result.memories = [Fact.of(note) for note in stored]
    result.warnings += masker.warnings
    compare(replace(space, project=None), stored, result, waiting.Shift.after_a_write(space))
    return result


def _require_its_quote(note: WrittenNote, messages: Sequence[Record]) -> None:
    """A rule must rest on the user's own words: not on the agent's, nor on something that they pasted."""
    wanted = _letters(note.quote)
    for message in messages if wanted else ():
        if note.rule and message.speaker:
            continue
        if wanted in _letters(_typed(message.body) if note.rule else message.body):
            return
    where = "the user's own words" if note.rule else "the conversation"
    raise ModelError(f"the quote for {note.title[:60]!r} is not in {where}")


def _replaced(space: Workspace, note: WrittenNote, digest: Record) -> list[Record]:
    found = [space.get(given.strip()) for given in note.replaces if given.strip()]
    ours = (space.name, MemoryKind.PROJECT, digest.project)
    if not all(one and (one.workspace, one.kind, one.project) == ours for one in found):
        raise ModelError(f"{note.title[:60]!r} replaces a note that this project does not have")
    return [one for one in found if one]


def _typed(text: str) -> str:
    for start, end, inline in reversed(quoted(text)):
        text = text if inline else f"{text[:start]}\0{text[end:]}"
    return text


def _letters(text: str) -> str:
    """A model copies words faithfully, but not their markup or their dashes."""
    return re.sub(r"[^\w\0]|_", "", text).casefold()
