"""A block for a prompt, which knows what it has shown. Stored text is quoted, so it poses as nothing else."""

from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Literal, NamedTuple

from wellkept.language.chunks import shorten
from wellkept.language.own_text import HEADING
from wellkept.memory.recall.budget import BYTES_A_TOKEN
from wellkept.models import clock
from wellkept.models.prompts import quote
from wellkept.models.records import Record, short_id

Form = Literal["whole", "title", "pointer", "suggestion"]
_OPENING = 100  # Characters that stand in for a title.


class Line(NamedTuple):
    record: Record
    form: Form
    text: str

    @property
    def size(self) -> int:
        return len(quote(self.text).encode()) + 1


@dataclass
class Block:
    preface: str
    tokens: int
    sections: dict[str, list[Line]] = field(default_factory=dict)
    used: int = 0

    @property
    def room(self) -> float:
        """In bytes."""
        return self.tokens * BYTES_A_TOKEN - len(f"{HEADING}\n{self.preface}".encode()) - self.used

    @property
    def lines(self) -> list[Line]:
        return [line for lines in self.sections.values() for line in lines]

    def add(self, heading: str, line: Line, *, leaving: float = 0) -> bool:
        size = line.size + (0 if heading in self.sections else len(f"\n\n### {heading}".encode()))
        if size > self.room - leaving:
            return False
        self.sections.setdefault(heading, []).append(line)
        self.used += size
        return True

    def __str__(self) -> str:
        parts = [f"{HEADING}\n{self.preface}"]
        for heading, lines in self.sections.items():
            parts.append("\n".join([f"### {heading}", *(quote(line.text) for line in lines)]))
        return "\n\n".join(parts)


def title_of(record: Record) -> str:
    """Without one of its own, a note's opening stands in, and a conversation's opening request."""
    digest = record.said.digest if record.is_digest else None
    opening = next(iter(digest.asked), record.body) if digest else record.details.in_context(record.body)
    return " ".join(record.title.split()) or shorten(" ".join(opening[: 4 * _OPENING].split()), _OPENING)


def remarked(text: str, *remarks: str | None) -> str:
    gap = "\n" if text.endswith(("```", "|")) else " "  # Or it would spoil a block or a table.
    return f"- {text}{gap}({', '.join(filter(None, remarks))})"


def pointer(record: Record, zone: tzinfo | None, remark: str = "") -> Line:
    """It is put in quotation marks and dated, so that an old request does not read as a new one."""
    what = "Conversation" if record.is_digest else "Note"
    text = f'{what} of {clock.on_clock(record.at, zone):%Y-%m-%d}, "{title_of(record)}"'
    return Line(record, "pointer", remarked(text, remark, f"id {short_id(record.id)}"))
