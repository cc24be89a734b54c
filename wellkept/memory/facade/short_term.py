"""Short-term memory: an ordered log of messages, with the operations of MetaGPT's `Memory`."""

import json
import uuid
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any

from wellkept.language.contents import is_all_private
from wellkept.language.credentials import MASK_START, Masker
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facade.threads import in_thread
from wellkept.models.arguments import Count, Name, Query, checked, read_as
from wellkept.models.errors import InvalidInputError
from wellkept.models.messages import Address, Message, MessageLike, Messages, address
from wellkept.models.records import LogEntry, LogFilter, fingerprint

Action = Annotated[object, read_as(Address)]  # A name, a class or an instance.


class ShortTermMemory:
    """One thread's log. It is kept on disk and never embedded. Lists come oldest first."""

    def __init__(self, space: Workspace, thread: str, *, ignore_id: bool = False) -> None:
        self._space = space
        self._all = LogFilter(space.name, "messages", thread)
        self.ignore_id = ignore_id
        self.warnings: list[str] = []  # About the last write.

    def add(self, message: MessageLike) -> None:
        """Skips a message that equals a stored one in every field. One with no id gets a new one."""
        self.add_batch([message])

    @checked
    def add_batch(self, messages: Messages) -> list[Message]:
        """Adds all or none, and returns those that were new."""
        for message in map(Message.model_validate, messages):  # So that the caller's copy can find it again.
            message.id = message.id or (None if self.ignore_id else uuid.uuid4().hex)
        masker, in_context = self._space.masker(), self._space.masker()
        in_context.last_turn = "".join(entry.text for entry in self._space.store.read_log(self._all, 1))
        entries = []
        for given in map(Message.model_validate, messages):
            entry = self._entry(given, masker)
            # Only after its key is made, which must not depend on the messages before it.
            if (text := in_context.turn(entry.text)) != entry.text:
                entry.text, entry.data = text, in_context.json(entry.data)
            if not _holds_only_private_text(given):
                entries.append(entry)
        self.warnings = list(dict.fromkeys(masker.warnings + in_context.warnings))
        with self._space.writing(index=False):
            return _messages(self._space.store.append(entries))

    @checked
    def get(
        self,
        k: Count = 0,
        *,
        role: Name | None = None,
        cause_by: Action | None = None,
        contains: Query | None = None,
        sent_from: Action | None = None,
        send_to: Action | None = None,
    ) -> list[Message]:
        """The last `k` that pass the filters; 0 means all. `send_to` also finds messages sent to everyone."""
        where = replace(
            self._all,
            role=role,
            causes=[str(cause_by)] if cause_by else None,
            contains=contains,
            sender=str(sent_from) if sent_from else None,
            recipient=str(send_to) if send_to else None,
        )
        return _messages(self._space.store.read_log(where, k or None))

    def get_by_role(self, role: str) -> list[Message]:
        return self.get(role=role)

    @checked
    def get_by_content(self, content: str) -> list[Message]:
        """Messages that hold the text, in the same letter case."""
        return _messages(self._space.store.read_log(replace(self._all, contains=content)))

    try_remember = get_by_content

    def get_by_action(self, action: object) -> list[Message]:
        return _messages(self._space.store.read_log(replace(self._all, causes=[address(action)])))

    def get_by_actions(self, actions: Iterable[object]) -> list[Message]:
        """Grouped by action."""
        return [message for action in actions for message in self.get_by_action(action)]

    @checked
    def get_by_position(self, position: int) -> Message | None:
        """As a list is indexed; None if out of range."""
        skip = -position - 1 if position < 0 else self.count() - position - 1
        found = self._space.store.read_log(self._all, 1, skip) if 0 <= skip < 2**62 else []
        return next(iter(_messages(found)), None)

    def find_news(self, observed: Iterable[Any], k: int = 0) -> list[Any]:
        """Those of `observed` that are not among the last `k`."""
        if not isinstance(k, int) or k < 0:
            raise InvalidInputError("k: must be a whole number, 0 or more.")
        observed = list(observed)
        ids = self._ids(observed)
        known = self._space.store.read_log(self._all if k else replace(self._all, ids=ids), k or None)
        seen = {entry.id for entry in known}
        return [message for message, key in zip(observed, ids, strict=True) if key not in seen]

    def count(self) -> int:
        return self._space.store.count_log(self._all)

    def delete(self, message: MessageLike) -> None:
        """Raises a ValueError if the log does not hold it."""
        if not self._erase(replace(self._all, ids=self._ids([message]))):
            raise InvalidInputError("message: is not in this thread.")

    def delete_newest(self) -> Message | None:
        store = self._space.store
        with self._space.writing(index=False):
            newest = store.read_log(self._all, 1)
            store.trim_log(replace(self._all, ids=[entry.id for entry in newest]))
        self.warnings = store.scrub()
        return next(iter(_messages(newest)), None)

    def clear(self) -> None:
        self._erase(self._all)

    @property
    def storage(self) -> list[Message]:
        """A copy of the whole log."""
        return self.get()

    aadd = in_thread(add)
    aadd_batch = in_thread(add_batch)
    aget = in_thread(get)

    def _erase(self, where: LogFilter) -> int:
        with self._space.writing(index=False):
            count = self._space.store.trim_log(where)
        self.warnings = self._space.store.scrub()
        return count

    @checked
    def _ids(self, messages: Messages) -> list[str]:
        """One that was given with no id, or was masked as a reply, stands for the newest that equals it."""
        ids, masker = [], self._space.masker()
        for given in map(Message.model_validate, messages):
            entry = self._entry(given, masker)
            has_its_key = given.id and MASK_START not in entry.text
            alike = [] if has_its_key else self._space.store.read_log(replace(self._all, contains=entry.text))
            ignored = {} if given.id else {"id": ""}
            equal = [x.id for x in alike if (x.text, x.data | ignored) == (entry.text, entry.data | ignored)]
            ids.append(equal[-1] if equal else entry.id)
        return ids

    def _entry(self, given: Message, masker: Masker) -> LogEntry:
        fields = masker.json(given.model_dump(mode="json", exclude_defaults=True))
        fields["id"] = "0" if self.ignore_id else given.id or uuid.uuid4().hex
        key = fingerprint(json.dumps(fields, sort_keys=True))
        text = fields.pop("content") if isinstance(fields.get("content"), str) else masker.text(given.text)
        return LogEntry(
            workspace=self._space.name,
            log="messages",
            topic=self._all.topic or "",
            id=key,
            role=given.role,
            cause_by=given.cause_by or "",
            text=text,
            data=fields,
        )


def _holds_only_private_text(message: Message) -> bool:
    blocks = message.content if isinstance(message.content, list) else []
    has_more = message.tool_calls or message.instruct_content or any("text" not in block for block in blocks)
    return not has_more and is_all_private(message.text)


def _messages(entries: Iterable[LogEntry]) -> list[Message]:
    return [Message.model_validate({"content": entry.text} | entry.data) for entry in entries]
