"""Keeping forgotten words out of a conversation that is still being captured."""

import re
from collections.abc import Callable, Sequence

from wellkept.language.arguments import as_text
from wellkept.memory.core import marks
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.transcripts.events import Called, Event, Said, Titled
from wellkept.models.details import Digest
from wellkept.models.records import Record

_OUR_TOOL = re.compile(r"(?:wellkept\w*?[_.:/-]+|^MCP:|^)forget_memor(?:y|ies)$")
_OUR_COMMAND = re.compile(r"\bwellkept(?:\.exe)? (?:projects )?forget\b")
_LOOKS_UP = re.compile(r"wellkept|^ToolSearch$|memor(?:y|ies)$")


def without_forgetting(events: Sequence[Event], last_reply: str) -> tuple[list[Event], str]:
    """A request to forget names its subject, and the agent's answer quotes what would go.

    So what is said around such a call is left out, as far as the next prompt or the next call of other work.
    """
    stretches: list[list[Event]] = [[]]
    for event in events:
        if _begins_anew(event):
            stretches.append([])
        stretches[-1].append(event)
    kept = []
    for stretch in stretches:
        forgets = any(map(_forgets, stretch))
        kept += [
            one for one in stretch if not (forgets and (isinstance(one, Said | Titled) or _forgets(one)))
        ]
    return kept, "" if any(map(_forgets, stretches[-1])) else last_reply


def _begins_anew(event: Event) -> bool:
    if isinstance(event, Called):
        return not (_forgets(event) or _LOOKS_UP.search(event.tool))
    return isinstance(event, Said) and event.by_user


def _forgets(event: Event) -> bool:
    if not isinstance(event, Called):
        return False
    arguments = event.arguments if isinstance(event.arguments, dict) else {}
    command = arguments.get("command") or arguments.get("cmd") or ""
    return bool(_OUR_TOOL.search(event.tool) or _OUR_COMMAND.search(as_text(command)))


def drop_labels(record: Record, goes: Callable[[str], object]) -> list[str]:
    """Of a digest, the words that come from no message. Returns those that went."""
    digest, gone = record.said.digest or Digest(), []

    def stays(label: str) -> bool:
        if went := bool(label and goes(label)):
            gone.append(label)
        return not went

    record.title, digest.branch, digest.folder = (
        label if stays(label) else "" for label in (record.title, digest.branch, digest.folder)
    )
    digest.files, digest.commits, digest.to_do = (
        list(filter(stays, labels)) for labels in (digest.files, digest.commits, digest.to_do)
    )
    digest.failed = {key: shown for key, shown in digest.failed.items() if stays(shown) and stays(key)}
    return gone


def labels_of(record: Record) -> list[str]:
    return drop_labels(record.model_copy(deep=True), bool)


def drop_forgotten_labels(space: Workspace, record: Record) -> None:
    """A transcript gives its title and its branch again each time that it is read."""
    forgotten = marks.read(space, [marks.of_label(record, label) for label in labels_of(record)])
    drop_labels(record, lambda label: marks.of_label(record, label) in forgotten)
