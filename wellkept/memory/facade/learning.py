"""Having a capable model write the notes that nobody wrote."""

from datetime import datetime

from wellkept.memory.facade.views import Part
from wellkept.memory.notetaking import backlog, brief, keeping
from wellkept.models import clock
from wellkept.models.arguments import Name, Text, When, checked
from wellkept.models.errors import ModelError
from wellkept.models.notetaking import Assignment, Unlearnt, Written
from wellkept.models.personal import Recorded

_LLM_SECONDS = 300


class Learning(Part):
    """Take an `assignment`, give its prompt to any model, and `accept` the reply."""

    @checked
    def waiting(self, since: When | None = None) -> list[Unlearnt]:
        """The conversations that people held in a project, and that have unread messages. Oldest first."""
        space = self._space
        first = clock.parse_stretch(since, clock.present(None, space.engine.zone))[0] if since else None
        return backlog.waiting(space, first)

    @checked
    def assignment(self, conversation_id: Name) -> Assignment | None:
        """For as much of the conversation's unread part as one prompt holds. None if it has all been read."""
        return brief.assignment(self._space, conversation_id)

    @checked
    def accept(self, assignment: Assignment, reply: Text) -> Recorded:
        """Store the notes, and count that part as read. A bad reply raises, and changes nothing."""
        return keeping.accept(self._space, assignment, keeping.parse(reply))

    @checked
    def with_the_llm(self, assignment: Assignment) -> Recorded:
        """As `accept`, with the reply of the LLM that is configured."""
        space = self._space
        if not (chat := space.engine.chat):
            raise ModelError("No LLM is configured. Set WELLKEPT_LLM_BASE_URL and WELLKEPT_LLM_MODEL.")
        written = chat.patient(_LLM_SECONDS).ask(brief.INSTRUCTIONS, assignment.material, Written)
        return keeping.accept(space, assignment, written)

    @checked
    def hand_over(self, conversation_id: Name) -> str:
        """The same job for an agent that records the notes itself. That part then counts as read."""
        return brief.for_an_agent(self._space, conversation_id)

    def note_spent(self, tokens: int) -> None:
        backlog.note_spent(self._space, tokens)

    def spent_since(self, moment: datetime) -> int:
        """The tokens that `note_spent` has been told of."""
        return backlog.spent_since(self._space, moment)
