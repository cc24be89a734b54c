"""The outline of a run, which is kept with its lesson."""

from pydantic import BaseModel, ConfigDict

from wellkept.language.actions import acts


class _Stored(BaseModel):
    # Earlier releases kept quotations here too. They stay in sight, so that they are exported and forgotten.
    model_config = ConfigDict(extra="allow")


class Step(_Stored):
    tool: str  # Or the program that it ran.
    text: str  # The tool with its telling arguments.
    times: int = 1
    sources: dict[str, str] = {}  # The tool whose output gave each argument.
    values: dict[str, tuple[str, str]] = {}  # For each argument, a hash and what may be shown of it.

    @property
    def acts(self) -> bool:
        return acts(self.tool)

    def __str__(self) -> str:
        return f"{self.text}, {self.times} times" if self.times > 1 else self.text


class RunOutline(_Stored):
    """Kept with a run's lesson, so that a later run of the task can be compared with it."""

    score: float
    cue: str
    opening: str
    topics: list[str]  # Hashes of the user's words, which tell two requests of one customer apart.
    task: str  # A hash of the name that the caller gave the task.
    marks: list[str]  # Hashes of the ids that the user gave.
    steps: list[Step]
    main_act: str  # The call that had the most to get right.
    never_worked: str  # A tool that it tried to act with, in vain.

    @property
    def shape(self) -> list[str]:
        """Equal for runs that did the same things."""
        return [*self.tools, *self.effects]

    @property
    def effects(self) -> list[str]:
        """Equal for runs that changed the same things, whatever they looked up first."""
        acting = [step for step in self.steps if step.acts]
        chosen = {shown for step in acting for _, shown in step.values.values() if shown[:1] in ('"', "`")}
        return sorted({step.tool for step in acting} | chosen)

    @property
    def tools(self) -> list[str]:
        return list(dict.fromkeys(step.tool for step in self.steps))
