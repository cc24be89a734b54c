"""The outline of a run, which is kept with its lesson."""

from pydantic import BaseModel

from wellkept.language.actions import acts


class Step(BaseModel):
    tool: str  # Or the program that it ran.
    text: str  # The tool with its telling arguments.
    times: int = 1
    occasion: str = ""  # Why it was made, if it may change something.
    sources: dict[str, str] = {}  # The tool whose output gave each argument.
    values: dict[str, tuple[str, str]] = {}  # For each argument, a hash and what may be shown of it.

    @property
    def acts(self) -> bool:
        return acts(self.tool)

    def __str__(self) -> str:
        return f"{self.text}, {self.times} times" if self.times > 1 else self.text


class RunOutline(BaseModel):
    """Kept with a run's lesson, so that a later run of the task can be compared with it."""

    score: float
    cue: str
    opening: str
    topics: list[str]  # Hashes of the user's words, which tell two requests of one customer apart.
    task: str  # A hash of the name that the caller gave the task.
    marks: list[str]  # Hashes of the ids that the user gave.
    steps: list[Step]
    rule: str  # What the agent said may not be done.
    conclusion: str
    acted_after_rule: list[str]
    stuck_on: str
    main_act: str  # The call that had the most to get right.
    never_worked: str  # A tool that it tried to act with, in vain.
    rules: dict[str, list[str]]  # From the run's instructions, for each tool that acted.
    conditions: list[str]  # What the user required on the way.
    decision: str  # How the user left it, if nothing was changed.

    def rules_for(self, tool: str) -> list[str]:
        rules = self.rules.get(tool, ())
        return [f"Before {tool}, check the instructions:", *(f"- {rule}" for rule in rules)] if rules else []

    @property
    def wishes(self) -> list[str]:
        quoted = [f'- "{condition}"' for condition in self.conditions[-2:]]
        return ["Check the choice against each of the user's conditions, such as:", *quoted] if quoted else []

    @property
    def shape(self) -> list[str]:
        """Equal for runs that did the same things."""
        return [*self.tools, str(bool(self.rule)), *self.effects]

    @property
    def effects(self) -> list[str]:
        """Equal for runs that changed the same things, whatever they looked up first."""
        acting = [step for step in self.steps if step.acts]
        chosen = {shown for step in acting for _, shown in step.values.values() if shown[:1] in ('"', "`")}
        return sorted({step.tool for step in acting} | chosen)

    @property
    def tools(self) -> list[str]:
        return list(dict.fromkeys(step.tool for step in self.steps))
