"""Project memory: conventions, decisions, gotchas, commands and owners."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from wellkept.memory.checkout import sharing
from wellkept.memory.checkout.following import follow_checkout
from wellkept.memory.facade.threads import in_thread
from wellkept.memory.facade.views import Part
from wellkept.memory.facts.checks import watch_the_unwatched, why_check, why_stale
from wellkept.memory.facts.conflicts import open_conflicts
from wellkept.memory.facts.marks import live_marks
from wellkept.memory.facts.writing import Stated, write
from wellkept.memory.notetaking import brief
from wellkept.memory.projects.registry import locate
from wellkept.memory.projects.rule_files import rule_files_in
from wellkept.memory.recall import query as reading
from wellkept.memory.recall.search import search
from wellkept.memory.transfer.rules import write_rules
from wellkept.models import clock
from wellkept.models.arguments import (
    Commands,
    Count,
    Name,
    Names,
    Paths,
    Query,
    Texts,
    TimeLike,
    TopK,
    When,
    checked,
)
from wellkept.models.enums import FACT_KINDS, MemoryKind
from wellkept.models.errors import InvalidInputError
from wellkept.models.personal import Conflict, Fact, Recalled, Recorded
from wellkept.models.projects import CurrentProject, Stale
from wellkept.models.records import ACTIVE

_ALL_THE_TIME = 600  # Seconds.
_NO_PROJECT = (
    "No project was found here, so no repository's conversations will open with this. If it is about one, "
    "record it again with `project`, the repository's folder."
)


class ProjectMemory(Part):
    @property
    def name(self) -> str | None:
        """The project that this view is in, if it is in one."""
        return project.name if (project := self._space.project) else None

    @property
    def folder(self) -> Path | None:
        """Where its files are, if they can be read from here."""
        return project.root if (project := self._space.project) else None

    def rule_files(self) -> list[Path]:
        """Such as CLAUDE.md and AGENTS.md."""
        return rule_files_in(self.folder) if self.folder else []

    @property
    def warning(self) -> str:
        """Says so if the view was given a name that no project has, or if it may be another project."""
        return project.warning if (project := self._space.project) else ""

    @checked
    def record(
        self,
        content: Texts,
        *,
        title: Name | None = None,
        about: Name | None = None,
        files: Paths | None = None,
        pinned: bool | None = None,
        replaces: Names[Name] | None = None,
        at: TimeLike | None = None,
        conversation: Name | None = None,
        avoid: Commands | None = None,
    ) -> Recorded:
        """Store notes, all or none. Recording a note again confirms it.

        Args:
            title: For one note, about eight words. The contents of a briefing list it.
            about: A subject that has one value, such as "release owner". Its earlier note is superseded.
            files: Paths in the project. When one changes or goes, recall asks for the notes to be checked.
            pinned: Whether the notes open every conversation in the project.
            replaces: The ids of the notes that this one outdates.
            at: When it was said.
            conversation: The id of a past conversation that they come from. They take its project and date.
            avoid: The beginnings of commands that they forbid. A hook stops such a command once.
        """
        if not content:
            raise InvalidInputError("content: give at least one note.")
        if title and len(content) > 1:
            raise InvalidInputError("title: is for one note. Record each note by a call of its own.")
        space = self._space
        follow_checkout(space)
        if source := brief.conversation(space, conversation) if conversation else None:
            space = replace(space, project=locate(space, source.project or "", named=True))
            at = at or source.at
        if files and not space.project:
            raise InvalidInputError(
                "files: no project was found here. Give `project`, the repository's folder."
            )
        said = clock.in_zone(at or space.present(), space.engine.zone)
        older = [space.get_own(given).id for given in replaces or ()]
        stated = Stated(
            MemoryKind.PROJECT,
            content,
            said,
            title or "",
            about,
            files or (),
            pinned,
            older,
            source,
            avoid or (),
        )
        result = write(space, stated)
        result.warnings += sharing.write_back(space, space.project.name if space.project else None)
        for note in result.memories if result.superseded else ():
            result.warnings += sharing.not_here(space.get(note.id))
        result.warnings += _doubts(space.project, has_files=bool(files))
        return result

    @checked
    def get(self, memory_id: Name) -> Fact | None:
        """A note or a personal fact, with its `check` and `maybe_outdated_by`."""
        follow_checkout(space := self._space)
        if not (record := space.get(memory_id)) or record.kind not in FACT_KINDS:
            return None
        doubts = {"check": why_check(space, record) or None}
        doubts["maybe_outdated_by"] = live_marks(space, [record]).get(record.id)
        return Fact.of(record).model_copy(update=doubts)

    @checked
    def retrieve(self, query: Query, *, top_k: TopK = 5, as_of: When | None = None) -> Recalled:
        """The notes that bear on the query. `as_of` gives those that held at that time."""
        space = self._space
        present = clock.present(None, space.engine.zone)
        then = clock.parse_stretch(as_of, present)[1] if as_of else None
        asked = reading.Query(space, query, top_k, present, as_of=then, warnings=[*follow_checkout(space)])
        found = [
            candidate.as_fact().model_copy(update={"check": candidate.check or None})
            for candidate in search(asked, [MemoryKind.PROJECT])
        ]
        return Recalled(memories=found, warnings=list(dict.fromkeys(asked.warnings)))

    @checked
    def conflicts(self, limit: Count = 50) -> list[Conflict]:
        """Pairs of active notes that may not both hold."""
        return open_conflicts(self._space, MemoryKind.PROJECT, limit)

    def to_check(self) -> list[Fact]:
        """The notes that should be verified. Each one's `check` says why."""
        follow_checkout(space := self._space)
        notes = space.store.find(space.visible(kinds=[MemoryKind.PROJECT], states=ACTIVE))
        reasons = ((note, why_check(space, note)) for note in notes)
        return [Fact.of(note).model_copy(update={"check": why}) for note, why in reasons if why]

    def stale(self) -> list[Stale]:
        """The project's notes that name something which is gone. Not those that a file of it holds."""
        if not (space := self._space).project:
            return []
        watch_the_unwatched(space, _ALL_THE_TIME)
        notes = space.store.find(
            space.own(kinds=[MemoryKind.PROJECT], projects=[space.project.name], states=ACTIVE)
        )
        own = [
            note
            for note in notes
            if not (note.fact.shared or (note.fact.origin and note.fact.origin.loaded_by is not None))
        ]
        reasons = ((note, why_stale(space, note)) for note in own)
        return [
            Stale(id=note.id, title=note.title or note.body[:200], why=why) for note, why in reasons if why
        ]

    @checked
    def share(self, memory_id: Name) -> Path:
        """Write a note to its repository's .wellkept/notes.

        From then on it follows that file, and the file it.
        """
        return sharing.share(self._space, memory_id)

    def export_rules(self, file: TextIO) -> int:
        """Write the current notes as Markdown that a team can commit. Returns how many there were."""
        return write_rules(self._space, file)

    arecord = in_thread(record)
    aretrieve = in_thread(retrieve)


def _doubts(project: CurrentProject | None, *, has_files: bool) -> Iterator[str]:
    if not project:
        yield _NO_PROJECT
    elif project.warning:
        yield f"{project.warning} It has now been made." if project.is_a_new_name else project.warning
    if project and has_files and not project.root:
        yield "The project's folder cannot be read from here, so changes to `files` will not show."
