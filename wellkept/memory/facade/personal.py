"""Personal memory: facts about a person, how they change, and the messages that they came from."""

from wellkept.memory.conversations import recording
from wellkept.memory.facade.threads import in_thread
from wellkept.memory.facade.views import Part
from wellkept.memory.facts import profile
from wellkept.memory.facts.conflicts import open_conflicts
from wellkept.memory.facts.writing import Stated, write
from wellkept.memory.recall import query as reading
from wellkept.memory.recall.matches import SAID
from wellkept.memory.recall.search import search
from wellkept.models import clock
from wellkept.models.arguments import Count, Name, Names, Query, Texts, TimeLike, TopK, When, checked
from wellkept.models.enums import MemoryKind
from wellkept.models.errors import InvalidInputError
from wellkept.models.messages import Message, Messages
from wellkept.models.personal import Conflict, Recalled, Recorded


class PersonalMemory(Part):
    @checked
    def record(
        self,
        content: Texts | None = None,
        *,
        messages: Messages | None = None,
        at: TimeLike | None = None,
        replaces: Names[Name] | None = None,
        about: Name | None = None,
        pinned: bool | None = None,
    ) -> Recorded:
        """Store facts, or draw them from messages. All of the call is stored, or none of it.

        What is already known is not stored again. A fact that is clearly outdated is superseded, and
        doubtful cases come back as `conflicts`. `similar` has the nearest facts that still hold.

        Args:
            at: When it was said.
            replaces: The ids of the facts that this one outdates.
            about: A subject that has one value, such as "home town". The earlier fact on it is superseded.
            pinned: Whether the facts in `content` open every conversation.
        """
        if not content and not messages:
            raise InvalidInputError(
                "Give `content`, a list of facts, or `messages`, a list of {role, content}."
            )
        space = self._space
        said = clock.in_zone(at or space.present(), space.engine.zone)
        stated = Stated(
            MemoryKind.PERSONAL, content or (), said, about=about, pinned=pinned, replaces=replaces or ()
        )
        if not messages:
            return write(space, stated)
        return recording.record(space, stated, [Message.model_validate(one) for one in messages])

    @checked
    def retrieve(
        self,
        query: Query,
        *,
        top_k: TopK = 5,
        now: TimeLike | None = None,
        as_of: When | None = None,
        timezone: Name | None = None,
    ) -> Recalled:
        """The facts and messages that bear on the query; none if it is unrelated.

        "Last week" is read against `now` in `timezone`. `as_of` gives what was true at that time, or at
        the end of that day.
        """
        space = self._space
        zone = clock.parse_zone(timezone) if timezone else space.engine.zone
        present = clock.in_zone(now, zone) if now and timezone else clock.present(now, zone)
        then = clock.parse_stretch(as_of, present)[1] if as_of else None
        asked = reading.Query(space, query, top_k, present, as_of=then)
        found = [candidate.as_fact() for candidate in search(asked, SAID, with_links=False)]
        return Recalled(memories=found, warnings=list(dict.fromkeys(asked.warnings)))

    @checked
    def profile(self, characters: Count = 2000) -> str:
        """The current facts as a Markdown list of at most that length; empty if none is known."""
        return "\n".join(map(profile.line, profile.profile_facts(self._space, characters)))

    @checked
    def conflicts(self, limit: Count = 50) -> list[Conflict]:
        """Pairs of active facts that may not both hold."""
        return open_conflicts(self._space, MemoryKind.PERSONAL, limit)

    arecord = in_thread(record)
    aretrieve = in_thread(retrieve)
