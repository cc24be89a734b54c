"""Keeping what is new in a stretch of one conversation: its messages, its calls and its digest."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import TypeVar, cast

from wellkept.language.arguments import as_text
from wellkept.language.chunks import shorten
from wellkept.language.contents import error_of, without_contents
from wellkept.language.errors import has_failed
from wellkept.language.outputs import was_stopped
from wellkept.language.own_text import REFUSAL, without_own_blocks
from wellkept.memory.conversations.turns import store_messages
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects import registry
from wellkept.memory.projects.exclusion import exclusions_of
from wellkept.memory.tasks.calls import record_calls
from wellkept.memory.tool_use.intake import succeeded
from wellkept.memory.transcripts import digest as digests
from wellkept.memory.transcripts.events import (
    Called,
    Event,
    Returned,
    Rewound,
    Said,
    Session,
    Titled,
    each_once,
)
from wellkept.memory.transcripts.excluded import Sieve
from wellkept.memory.transcripts.remotes import NamedRemotes
from wellkept.memory.transcripts.rewinding import take_back
from wellkept.memory.transcripts.unsaid import drop_forgotten_labels
from wellkept.models import clock, limits
from wellkept.models.details import Digest
from wellkept.models.enums import MemoryKind, MemoryType
from wellkept.models.folders import is_storable
from wellkept.models.records import (
    ASSISTANT,
    DIGEST_POSITION,
    LogEntry,
    LogFilter,
    Record,
    digest_id,
    fingerprint,
    thread_of_session,
)
from wellkept.models.tool_calls import ToolCall

T = TypeVar("T")
_LONGEST_MESSAGE = 200_000  # Characters. Nobody writes more, so the middle of a longer one is pasted.
_LONGEST_JOINED = 20_000
_LONGEST_ERROR = 6000
_MOST_AWAITED = 200  # Calls that have no result yet.


@dataclass
class Totals:
    added: Counter[str] = field(default_factory=Counter)
    already_there: int = 0
    calls: int = 0
    skipped_lines: int = 0
    conversations: set[str] = field(default_factory=set)
    projects: set[str] = field(default_factory=set)
    excluded: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)


class Intake:
    """For one file. The id of every line that was kept stays on record, so what is forgotten stays away."""

    def __init__(
        self,
        space: Workspace,
        totals: Totals,
        written: datetime,
        told: NamedRemotes,
        *,
        hooks_folder: str | None = None,
        dry_run: bool = False,
    ) -> None:
        """`written` dates the lines of a format that has no times. `hooks_folder` is None for an import."""
        self._told, self._hooks_folder, self._sieve = told, hooks_folder, Sieve(space)
        self._base, self._totals, self._dry_run = space, totals, dry_run
        self._time = written
        self._awaited: dict[str, Called] = {}
        self._noted: set[str] = set()  # Calls that a digest has had words from. They may have been forgotten.
        self._newly_noted: list[str] = []
        self._masker = space.masker()

    def take(self, session: Session, events: Sequence[Event], last_reply: str = "") -> None:
        start, events = 0, each_once(events)
        for at, event in enumerate(events):
            if isinstance(event, Rewound):
                self._take(session, events[start:at])
                start = at + 1
                is_known = self._base.store.count_log(self._seen([_line_key(event.by)]))
                if not is_known and not self._dry_run:
                    take_back(self._base, _line_key(event.id))
        self._take(session, events[start:], last_reply)

    def _take(self, session: Session, events: Sequence[Event], last_reply: str = "") -> None:
        space, name = self._in_its_project(session), _whole(session.id)[: limits.NAME]
        exclusions = exclusions_of(space, _whole(session.folder), self._hooks_folder or "")
        # An import may bring conversations from before the exclusion, which can come in once it has ended.
        for_good = not self._dry_run and (self._hooks_folder is not None or not exclusions.by)
        allowed = self._sieve.allowed(events, exclusions, remember=for_good)
        if exclusions.by:
            self._totals.excluded.add(exclusions.by)
            return
        if len(allowed) < len(events):
            self._totals.warnings.append("What was said while its project was excluded is left out.")
        if space.project and space.project.warning and not space.project.is_a_new_name:
            self._totals.warnings.append(space.project.warning)
        events = allowed
        keys = {event.id: _key_of(event) for event in events if isinstance(event, Said | Called)}
        titles = {fingerprint("title", name, _whole(x.text)): x.text for x in events if isinstance(x, Titled)}
        wanted = [*keys.values(), *titles]
        seen = {entry.id for entry in space.store.read_log(self._seen(wanted))} if wanted else set()
        repeated = [keys[one.id] for one in events if isinstance(one, Said) and keys[one.id] in seen]
        self._totals.already_there += len(repeated)
        self._noted |= seen
        digest = self._digest(space, name, repeated)
        before = digest.model_copy(deep=True)
        new = [one for one in events if not isinstance(one, Said) or keys[one.id] not in seen]
        messages, calls = self._read(space, session, name, digest, new)
        for key, title in titles.items():
            if key not in self._noted:  # Each is taken once, since it may have been forgotten.
                digest.title = shorten(" ".join(self._clean(title).split()), limits.NAME)
                self._newly_noted.append(key)
        if last_reply:
            digests.note_reply(digest.said.digest or Digest(), self._clean(last_reply))
        if messages:
            self._totals.conversations.add(name)
            self._totals.added[MemoryKind.MESSAGE.value] += len(messages)
            self._totals.projects.update([space.project.name] if space.project else [])
        if self._dry_run:
            return
        if calls:
            self._totals.calls += record_calls(space, calls, self._totals.warnings).total()
        if messages or ((digest.body or last_reply) and digest != before):
            self._store(
                space,
                messages,
                digest,
                [*(keys[one.id] for one in new if isinstance(one, Said)), *self._newly_noted],
            )
            self._newly_noted = []
        self._totals.warnings[:] = dict.fromkeys(self._totals.warnings + self._masker.warnings)

    def _read(
        self, space: Workspace, session: Session, name: str, record: Record, events: Sequence[Event]
    ) -> tuple[list[Record], list[ToolCall]]:
        digest = record.said.digest = record.said.digest or Digest()
        digest.branch = _whole(session.branch)[: limits.NAME] or digest.branch
        digest.folder, digest.client = _whole(session.folder), session.client
        digest.scripted = session.scripted
        if session.folder and not digest.messages:  # An export of chats does not show what was edited.
            digest.last_change = -1
        days = space.engine.settings.message_days
        oldest = clock.now() - timedelta(days=days) if days else None
        messages: list[Record] = []
        calls = []
        self._masker.last_turn = digest.last_reply  # A question and its answer may come in two stretches.
        for event in events:
            if isinstance(event, Returned):
                if call := self._answered(event, name, digest, session.folder):
                    calls.append(call)
                continue
            if isinstance(event, Titled | Rewound):
                continue
            self._time = event.at or self._time
            if isinstance(event, Called):
                self._await(event, digest, session.folder)
            elif (text := self._clean(without_own_blocks(event.text), is_a_turn=True)) and not (
                oldest and self._time < oldest
            ):
                (digests.note_request if event.by_user else digests.note_reply)(digest, text)
                record.at = self._time
                if (
                    not event.by_user
                    and messages
                    and messages[-1].speaker
                    and len(messages[-1].body) < _LONGEST_JOINED
                ):
                    messages[-1].body += f"\n\n{text}"  # What it says between its calls is one reply.
                    messages[-1].said.closing = len(text)
                    continue
                key = _key_of(event)
                messages.append(
                    self._message(
                        space,
                        name,
                        key,
                        text,
                        speaker=None if event.by_user else ASSISTANT,
                        position=digest.messages,
                    )
                )
                digest.messages += 1
        return messages, calls

    def _await(self, call: Called, digest: Digest, folder: str) -> None:
        if call.at is None:  # Such a format has no results either.
            self._note(call, None, digest, folder)
            return
        self._awaited[call.id] = call
        if len(self._awaited) > _MOST_AWAITED:
            del self._awaited[next(iter(self._awaited))]

    def _answered(self, result: Returned, name: str, digest: Digest, folder: str) -> ToolCall | None:
        if (
            not (called := self._awaited.pop(result.id, None))
            or "wellkept" in called.tool
            or not called.tool.strip()
            or REFUSAL in as_text(result.output)[:1000]  # It never ran.
        ):
            return None
        output = without_own_blocks(as_text(result.output))
        failed = result.failed
        if failed is None:
            failed = has_failed(result.output, called.arguments)
        if failed is None:
            self._note(called, None, digest, folder)
            return None
        if (
            not failed
            and _key_of(called) not in self._noted
            and digests.note_task(digest, called, output, self._clean)
        ):
            self._newly_noted.append(_key_of(called))
        call = ToolCall.model_construct(
            tool_name=_whole(called.tool)[: limits.NAME],
            input=_whole(without_contents(called.arguments or {})),
            output=_whole(_ends(error_of(called.tool, output), _LONGEST_ERROR))
            if failed
            else "",  # The rest is contents.
            success=not failed,
            token_cost=(len(as_text(called.arguments)) + len(output)) // 4,
            create_time=called.at,
            call_id=_whole(called.id)[: limits.NAME],
            session_id=name,
        )
        if self._masker.given_in_replies:  # The masker of tool calls has not read the messages.
            call.input, call.output = self._masker.json(call.input), self._masker.json(call.output)
        self._note(called, call, digest, folder)
        return call

    def _note(self, called: Called, outcome: ToolCall | None, digest: Digest, folder: str) -> None:
        if (key := _key_of(called)) in self._noted:
            return
        taken = (not outcome or outcome.success) and digests.note_call(digest, called, folder, self._clean)
        if (not outcome or outcome.success) and digests.may_edit(called):
            digest.last_change = digest.messages - 1
        if outcome and not was_stopped(outcome.output):
            judged = outcome.model_copy(update={"success": succeeded(outcome)})
            taken = digests.note_outcome(digest, judged, self._clean) or taken
        if taken:
            self._newly_noted.append(key)

    def _store(self, space: Workspace, messages: list[Record], digest: Record, keys: Sequence[str]) -> None:
        state = self._masker.json(_whole((digest.said.digest or Digest()).model_dump()))
        digest.said.digest = Digest.model_validate(state)
        drop_forgotten_labels(space, digest)
        digest.body = digests.as_text(digest.said.digest)
        space = space.preparing([*messages, digest])
        with space.writing(index=False):
            new = {
                entry.id
                for entry in space.store.append(
                    LogEntry(workspace=space.name, log="seen", topic="lines", id=key) for key in keys
                )
            }
            if messages and not (messages := [message for message in messages if message.id in new]):
                return  # Another process was quicker.
            project = registry.register(space)
            for record in [*messages, digest]:
                record.project = project
            scripted = (digest.said.digest or Digest()).scripted
            store_messages(space, messages, claim=False, to_read=not scripted)
            forgotten = (
                space.store.count_log(LogFilter(space.name, "forgotten", "", [digest.id])) and not messages
            )
            if digest.body and space.engine.settings.keep_messages and not forgotten:
                space.save(digest, index=True)

    def _digest(self, space: Workspace, name: str, repeated: Sequence[str]) -> Record:
        """A conversation that repeats the messages of another has resumed it, and goes on from its digest."""
        if stored := space.store.find(space.own(ids=[key := digest_id(name)])):
            return stored[0]
        record = self._message(space, name, key, "", type=MemoryType.SUMMARY, position=DIGEST_POSITION)
        earlier = space.store.find(space.own(threads=[record.thread or ""]), 1)  # Its digest was forgotten.
        known = space.store.find(space.own(ids=repeated[-20:]), 1) if repeated else []
        resumed = (
            space.store.find(space.own(ids=[digest_id(one.details.session_id or "") for one in known]))
            if known
            else []
        )
        record.said.digest = (resumed[0].said.digest if resumed else None) or Digest()
        record.said.digest.messages = (earlier[0].position or 0) + 1 if earlier else 0
        return record

    def _message(self, space: Workspace, name: str, key: str, text: str, **fields: object) -> Record:
        origin = {"thread": thread_of_session(name), "details": {"session_id": name}}
        return space.new(
            kind=MemoryKind.MESSAGE, id=key, fingerprint=key, body=text, at=self._time, **origin, **fields
        )

    def _in_its_project(self, session: Session) -> Workspace:
        space = self._base
        if space.named_project:
            return space
        folder = _whole(session.folder)
        if self._told.remotes and (self._told.folder_is_shared or not registry.is_path(folder)):
            return replace(space, project=registry.by_remotes(space, self._told.remotes))
        folder = folder if is_storable(folder) else ""
        return replace(space, project=registry.locate(space, folder, named=True, remotes=self._told.remotes))

    def _seen(self, keys: Sequence[str]) -> LogFilter:
        return LogFilter(self._base.name, "seen", "lines", keys)

    def _clean(self, text: str, *, is_a_turn: bool = False) -> str:
        mask = self._masker.turn if is_a_turn else self._masker.text
        # Masked before it is cut, or a cut could leave half a secret that no rule knows.
        return _ends(mask(_whole(text)), _LONGEST_MESSAGE).strip()


def _key_of(event: Said | Called) -> str:
    return _line_key(event.id) if isinstance(event, Said) else fingerprint("call", _whole(event.id))


def _line_key(line_id: str) -> str:
    return fingerprint("line", _whole(line_id))


def _ends(text: str, size: int) -> str:
    return text if len(text) <= size else f"{shorten(text, size // 2)}\n{text[-size // 2 :]}"


def _whole(value: T) -> T:
    """Without half characters, as where a client has cut a text inside an emoji, and without NaN."""
    if isinstance(value, str) and value.isascii():
        return value
    text = json.dumps(value, ensure_ascii=False).encode(errors="replace")
    return cast(T, json.loads(text, parse_constant=str))
