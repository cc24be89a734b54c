"""Personal memory: facts about a person, how they change, and the messages that they came from."""

from datetime import datetime, time

from wellkept.memory.conversations import turns as conversation
from wellkept.memory.core import history
from wellkept.memory.core.assist import Assistant
from wellkept.memory.core.threads import in_thread
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts import assisted, profile, reconcile
from wellkept.memory.facts.extract import observations
from wellkept.memory.facts.facts import new_fact, show, store_once
from wellkept.memory.recall.statements import Recall
from wellkept.models import clock
from wellkept.models.arguments import Count, Name, Names, Query, Texts, TimeLike, TopK, checked
from wellkept.models.enums import MemoryKind
from wellkept.models.errors import InvalidInputError
from wellkept.models.messages import Message, Messages
from wellkept.models.personal import Conflict, Recalled, Recorded
from wellkept.models.records import ACTIVE


class PersonalMemory:
    def __init__(self, space: Workspace) -> None:
        self._space = space

    @checked
    def record(
        self,
        content: Texts | None = None,
        *,
        messages: Messages | None = None,
        at: TimeLike | None = None,
        replaces: Names[Name] | None = None,
    ) -> Recorded:
        """Store facts, or draw them from messages. All of the call is stored, or none of it.

        What is already known is not stored again. A fact that is clearly outdated is superseded, and
        doubtful cases come back as `conflicts`. `at` is when it was said. `replaces` needs one fact.
        """
        if not content and not messages:
            raise InvalidInputError(
                "Give `content`, a list of facts, or `messages`, a list of {role, content}."
            )
        if replaces and len(content or ()) != 1:
            raise InvalidInputError("replaces: give exactly one fact in `content`, the one that takes over.")
        space, masker = self._space, self._space.masker()
        said = clock.in_zone(at or space.present(), space.engine.zone)
        drafts = [new_fact(space, masker.text(text).strip(), said) for text in content or ()]
        turns = conversation.read_turns(
            space, [Message.model_validate(m) for m in messages or ()], said, masker
        )
        result = Recorded(warnings=masker.warnings)
        assistant = Assistant(space, result.warnings)
        for turn in (spoken := [turn for turn in turns if turn.speaker != conversation.ASSISTANT]):
            turn.observations = observations(turn.text, turn.said.date())
        assisted.observe(assistant, space, spoken)
        space.engine.embedder.get()
        missing = space.engine.embedder.problem or space.engine.judge.problem
        with space.writing(index=False):
            facts = [store_once(space, draft) for draft in drafts]
            for old_id in replaces or ():
                if old := history.replace(space, old_id, facts[0]):
                    result.superseded.append(show(old))
            drawn, result.new_messages = conversation.store_turns(space, turns) if turns else ([], 0)
            if turns:
                stored = space.store.find(space.own(ids=[fact.id for fact in facts]))
                conversation.link_to_messages(space, stored, turns)
            facts = list({fact.id: fact for fact in facts + drawn}.values())
            if missing:
                reconcile.check_later(space, facts)
        reconcile.catch_up(space, result, wait=False)
        reconcile.reconcile(space, facts, result, assistant)
        space.engine.index_soon()
        if missing and facts:
            result.warnings.append(f"The full check for changes comes later: {missing}.")
        retired = {fact.id: fact for fact in result.superseded}
        result.memories = [retired.get(fact.id) or show(fact) for fact in facts]
        return result

    @checked
    def retrieve(
        self,
        query: Query,
        *,
        top_k: TopK = 5,
        now: TimeLike | None = None,
        as_of: TimeLike | None = None,
        timezone: Name | None = None,
    ) -> Recalled:
        """The facts and messages that bear on the query; none if it is unrelated.

        "Last week" is read against `now` in `timezone`. `as_of` gives what was true at that time.
        """
        space = self._space
        zone = clock.parse_zone(timezone) if timezone else space.engine.zone
        moment = clock.parse_time(now or clock.now())
        present = moment if moment.tzinfo and now and not timezone else clock.in_zone(moment, zone)
        then = clock.in_zone(as_of, zone or present.tzinfo) if as_of else None
        if (
            then and as_of and then.time() == time.min and not clock.parse_time(as_of).tzinfo
        ):  # A date means the end of that day.
            then = datetime.combine(then, time.max, then.tzinfo)
        reconcile.catch_up(space, Recorded(), wait=True)
        recall = Recall(space, query, present, then)
        return Recalled(memories=recall.run(top_k), warnings=recall.warnings)

    @checked
    def profile(self, characters: Count = 2000) -> str:
        """The current facts as a Markdown list of at most that length; empty if none is known."""
        return "\n".join(map(profile.line, profile.profile_facts(self._space, characters)))

    @checked
    def conflicts(self, limit: Count = 50) -> list[Conflict]:
        """Pairs of active facts that may not both hold, among the 2,000 latest."""
        space = self._space
        facts = {
            fact.id: fact
            for fact in space.store.find(space.own(kinds=[MemoryKind.PERSONAL], states=ACTIVE), 2000)
        }
        return [
            Conflict(
                older=show(older),
                newer=show(facts[newer]),
                likely_change=older.details.get("maybe_outdated_by") == newer,
            )
            for older in facts.values()
            for newer in older.details.get("conflicts", ())
            if newer in facts
        ][:limit]

    arecord = in_thread(record)
    aretrieve = in_thread(retrieve)
