"""What each kind of memory keeps beside its text."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from wellkept.models.enums import MemoryKind
from wellkept.models.outlines import RunOutline
from wellkept.models.tool_calls import Statistics

Cause = Literal["replaced", "edited", "merged", "inferred"]
Outcome = Literal["success", "partial", "failure"]
Source = Literal["agent", "steps", "error", "contrast", "chat", "llm"]


class Details(BaseModel):
    """What any kind may have. Only the fields that differ from their defaults are stored."""

    model_config = ConfigDict(allow_inf_nan=False)

    superseded_because: Cause | None = None
    requires_verification: bool = False
    frequency: int = 0  # How often it was reported on.
    utility: int = 0  # How often it helped.
    session_id: str | None = None  # The id that the client gave the conversation that it came from.
    content: str = ""  # A longer text that is searched, but never given as the answer.

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def body_changed(self) -> None:
        """Drop what was true only of the earlier text."""
        self.content = ""

    def cue_changed(self) -> None:
        """Drop what was true only of the earlier question or cue."""

    def failed_for(self, question_key: str) -> None:
        """It was reported wrong for that question."""

    def other_cues(self) -> list[str]:
        """Further texts by which the record is found."""
        return []

    def labels(self) -> list[str]:
        """Names that find the record, though its text may lack them."""
        return []

    def in_context(self, text: str) -> str:
        """A piece of the record's text, with what it takes to understand it alone."""
        return text


class AnswerDetails(Details):
    never_for: list[str] = []  # Hashes of the questions for which it was reported wrong.

    def body_changed(self) -> None:
        super().body_changed()
        self.never_for = []

    def failed_for(self, question_key: str) -> None:
        self.never_for = sorted({*self.never_for, question_key})


class Digest(BaseModel):
    """Where a conversation stands. Its record's text is written from this."""

    asked: list[str] = []  # The first request, and the latest ones.
    branch: str = ""
    folder: str = ""  # Where it was held, which tells a repository's worktrees apart.
    client: str = ""  # The program that it was held in, if that is known.
    scripted: bool = False  # A program wrote its prompts, and no person.
    files: list[str] = []  # Those that were changed, the latest last.
    commits: list[str] = []
    failed: dict[str, str] = {}  # The commands that have not worked since, with their errors.
    to_do: list[str] = []  # The open items of the agent's own list.
    last_reply: str = ""
    last_change: int | None = None  # The position at which a file was last edited. None if it is not known.
    messages: int = 0  # How many the conversation has, which is the next one's position.


class SaidDetails(Details):
    """Of a message, and of a fact that may have come from one."""

    message_id: str | None = None  # The id that the caller gave the message.
    digest: Digest | None = None  # Set in the one record that sums a conversation up.
    closing: int = 0  # Of a reply that was said between calls: the length of what came after the last.

    def labels(self) -> list[str]:
        return self.digest.files if self.digest else []


class CommitDetails(Details):
    hash: str = ""  # The latest that it was seen with.
    by: str = ""
    dropped: bool = False  # It was archived because no branch has it any more.


class FileMark(BaseModel):
    """What a file was like when a note on it was last confirmed."""

    size: int
    modified: int  # Nanoseconds. If this and the size are unchanged, the file is not read.
    digest: str


class Origin(BaseModel):
    """Where an imported note stands."""

    file: str
    line: int
    heading: str = ""
    loaded_by: list[str] | None = None  # The clients that read its file by themselves. None if not known.


class Shared(BaseModel):
    """How a note stands with its file in the repository."""

    file: str
    digest: str = ""  # Of what both said when they were last in step.
    is_absent: bool = False  # The checkout that was last followed has no such file.
    is_own: bool = False  # It was shared from this store.
    is_elsewhere: bool = False  # That checkout's history never had its file, so an own note still holds.


class FactDetails(SaidDetails):
    happened: str | None = None  # The time that the text speaks of, in ISO 8601.
    since: datetime | None = None  # When it became true, if that was before it was said.
    confirmed: datetime | None = None  # When it was last said again.
    about: str | None = None  # A subject that has one value.
    files: dict[str, FileMark | None] = {}  # By their path in the project. None if it could not be read.
    origin: Origin | None = None
    branch: str = ""  # The one that was checked out when it was written.
    watched: dict[str, str] | None = (
        None  # What it names in the code, and where. None until that is looked up.
    )
    avoid: list[str] = []  # The beginnings of commands that it forbids.
    shared: Shared | None = None

    def labels(self) -> list[str]:
        return list(self.files)

    def in_context(self, text: str) -> str:
        label = self.about or (self.origin.heading if self.origin else "")
        return f"{label}: {text}" if label else text

    def body_changed(self) -> None:
        super().body_changed()
        self.happened = self.since = self.watched = None


class CureTally(BaseModel):
    """How a cure has fared."""

    worked: int = 0
    failed: int = 0


class LessonDetails(Details):
    outcome: Outcome = "success"
    source: Source = "agent"
    score: float | None = None  # The mean of the runs behind it.
    support: int = 1  # How often it was seen.
    key: str = ""  # Equal for lessons that teach the same, if their tasks are alike.
    rank: int = 0  # A draft of higher rank rewords it.
    openings: list[str] = []  # How the tasks began that it was learnt from.
    outlines: list[RunOutline] = []
    tally: CureTally | None = None  # Only a cure has one.

    def cue_changed(self) -> None:
        self.key, self.openings, self.outlines = "", [], []

    def other_cues(self) -> list[str]:
        return self.openings


class GuidelineDetails(Details):
    advice: str = ""  # From an LLM.
    statistics: Statistics = Statistics()
    behind: bool = False  # Calls were logged after its text was written.


DETAILS: dict[MemoryKind, type[Details]] = {
    MemoryKind.ANSWER: AnswerDetails,
    MemoryKind.PERSONAL: FactDetails,
    MemoryKind.PROJECT: FactDetails,
    MemoryKind.MESSAGE: SaidDetails,
    MemoryKind.COMMIT: CommitDetails,
    MemoryKind.TASK: LessonDetails,
    MemoryKind.TOOL: GuidelineDetails,
}
