"""Facts from conversations, and recall with time and context."""

from datetime import date

import pytest
from helpers import Stdio, call, files_holding, run_json

from wellkept import InvalidInputError, Memory
from wellkept.language.timeframes import timeframes
from wellkept.models.links import Relation

WEDNESDAY = date(2025, 5, 14)
CHAT = [
    {"id": "1", "role": "user", "content": "Hi! I'm allergic to quinceberries. Any dessert ideas?"},
    {"id": "2", "role": "assistant", "content": "I love making crumble. What are you baking for?"},
    {
        "id": "3",
        "role": "user",
        "content": [{"type": "text", "text": "A retirement party at the boathouse."}],
    },
]


def recall(memory, query, **options):
    return memory.personal.retrieve(query, **options).memories


@pytest.mark.parametrize(
    ("message", "facts"),
    [
        ("Hey there! I'm a nurse, and I have two kids. Can you help?", ["I'm a nurse, and I have two kids."]),
        ("By the way, I moved to Porto last Friday.", ["I moved to Porto last Friday (2025-05-09)."]),
        ("My sister lives in Oslo, what should I bring her?", ["My sister lives in Oslo."]),
        ("Please remember that I don't eat pork", ["Please remember that I don't eat pork."]),
        ("Thanks, that's great! I love it.", []),
        ("Do I live in Paris?", []),
        ("Here is the email from Tom:\nI moved to Berlin. I work at Google.", []),
        ('My boss wrote "Sorry. I quit today."', []),
        ("I'm vegan. Just kidding!", []),
        ("I'm stuck. My code is broken. I have a bug in my code.", []),
        ("I am lactose intolerant.", ["I am lactose intolerant."]),
        ("I play tennis on Saturday mornings.", ["I play tennis on Saturday mornings."]),
        ("If I lived in Paris, I would own a bike.", []),
        ("Pretend you are a pirate. I live on a ship called Doom.", []),
        ("I'm wondering whether Rust is hard. I need a recipe.", []),
        ("> I live in Rome.\nWho wrote that?", []),
    ],
)
def test_only_lasting_statements_about_the_speaker_become_facts(memory, message, facts):
    drawn = memory.personal.record(messages=[{"content": message}], at=WEDNESDAY.isoformat()).memories
    assert [fact.content for fact in drawn] == facts


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("yesterday", "2025-05-13"),
        ("last Wednesday", "2025-05-07"),
        ("I swam on Monday", "2025-05-12"),
        ("I will swim on Monday", "2025-05-19"),
        ("last week", "2025-05-05/2025-05-11"),
        ("last weekend", "2025-05-10/2025-05-11"),
        ("three months ago", "2025-02"),
        ("in the past two weeks", "2025-04-30/2025-05-14"),
        ("what happened in December?", "2024-12"),
        ("in May 2023", "2023-05"),
        ("on 3rd of March, 2021", "2021-03-03"),
        ("next year", "2026"),
        ("you may march on port 2019, or on 31 February", None),
    ],
)
def test_times_are_read_against_the_day_of_speaking(text, label):
    assert [frame.label for frame in timeframes(text, WEDNESDAY)] == [label] * bool(label)


def test_a_fact_is_linked_to_its_message_and_they_take_one_place(memory):
    [fact] = memory.personal.record(messages=CHAT, at="2025-05-14T10:00").memories
    assert (fact.content, fact.message_id, fact.at.date()) == (
        "I'm allergic to quinceberries.",
        "1",
        WEDNESDAY,
    )
    assert [found.message_id for found in recall(memory, "my allergies")].count("1") == 1
    assert len(memory.search("quinceberries allergy").memories) == 1


def test_an_answer_is_found_through_the_turn_that_asked_for_it_even_in_another_call(memory):
    for message in CHAT:
        memory.personal.record(messages=[message])
    assert "3" in [found.message_id for found in recall(memory, "What am I baking for?", top_k=2)]


def test_a_conversation_sent_again_adds_only_what_is_new(memory):
    first = memory.personal.record(messages=CHAT)
    again = memory.personal.record(messages=[*CHAT, {"content": "I play the oboe."}])
    assert (first.new_messages, again.new_messages) == (3, 1)
    assert again.memories[0].id == first.memories[0].id
    assert memory.stats()["by_kind"] == {"message": 4, "personal": 2}


def test_a_forgotten_fact_leaves_its_message_and_does_not_come_back(folder):
    with Memory() as memory:
        memory.forget(memory.personal.record(messages=CHAT).memories[0].id)
        renumbered = [message | {"id": f"again {message['id']}"} for message in CHAT]
        assert memory.personal.record(messages=CHAT + renumbered).memories == []
        assert files_holding(folder, "uinceberr") == []
        assert "Any dessert ideas?" in recall(memory, "dessert ideas")[0].content


def test_an_outdated_fact_does_not_return_through_its_message(memory):
    memory.personal.record(
        messages=[{"content": "I live in Ghent. Where can one buy good waffles?"}], at="2025-01-10"
    )
    memory.personal.record(messages=[{"content": "I moved to Porto."}], at="2025-08-20")
    assert recall(memory, "Where do I live?")[0].content == "I moved to Porto."
    for query in ("Where do I live?", "waffles"):
        assert not any(
            "Ghent" in found.content for found in recall(memory, query) + memory.search(query).memories
        )
    assert "waffles" in recall(memory, "waffles")[0].content


def test_a_setting_keeps_facts_only(folder):
    with Memory(keep_messages=False) as memory:
        memory.personal.record(messages=CHAT)
        assert memory.personal.record(messages=CHAT).new_messages == 0
        assert memory.stats()["by_kind"] == {"personal": 1}
        assert files_holding(folder, "boathouse") == []


def test_the_speaker_whom_the_question_names_comes_first(memory):
    pets = {"Ana Silva": "I have a dog called Rex.", "Ben": "I have a dog called Fido."}
    memory.personal.record(messages=[{"name": name, "content": text} for name, text in pets.items()])
    assert [recall(memory, f"What is {name}'s dog called?")[0].speaker for name in ("Ana", "Ben")] == list(
        pets
    )


def test_time_in_the_question_is_read_in_the_users_zone(memory):
    memory.personal.record(["I ran ten kilometres."], at="2025-05-12T23:30Z")
    memory.personal.record(["I repaired the fence."], at="2025-05-13T20:00Z")
    for zone, fact in [("UTC", "I repaired the fence."), ("Asia/Tokyo", "I ran ten kilometres.")]:
        found = recall(memory, "What did I do yesterday?", now="2025-05-14T09:00Z", timezone=zone)
        assert [one.content for one in found] == [fact]
    with pytest.raises(InvalidInputError, match="IANA"):
        recall(memory, "anything", timezone="Mars")
    with pytest.raises(InvalidInputError, match=r"as_of: .*Valid forms"):
        recall(memory, "anything", as_of="the other day")


def test_a_request_finds_what_it_only_touches_and_a_stranger_finds_nothing(memory):
    memory.personal.record(["I have a severe nut allergy.", "I drive an old Volvo.", "My editor is Helix."])
    assert recall(memory, "what should I eat in Bangkok?")[0].content == "I have a severe nut allergy."
    assert recall(memory, "Who won the battle of Hastings?") == []


@pytest.mark.parametrize(
    "bad", [{"content": "x", "time_created": "whenever"}, {"text": "x"}, {"content": [1]}, 7]
)
def test_a_batch_with_one_bad_message_names_it_and_stores_nothing(memory, bad):
    for tool in ("record_personal_memory", "add_messages"):
        with pytest.raises(InvalidInputError, match=r"messages\[3\]"):
            call(memory, tool, messages=[*CHAT, bad])
    assert (memory.stats()["total"], memory.short_term().count()) == (0, 0)


def test_the_profile_is_a_resource_and_a_prompt_and_holds_current_facts(folder):
    run_json("personal", "record", "I live in Ghent.", "I am vegan.", "--at", "2025-01-10")
    run_json("personal", "record", "I moved to Porto.")
    with Stdio() as server:
        text = server.request("resources/read", uri="wellkept://profile")["contents"][0]["text"]
        assert server.request("prompts/get", name="profile")["messages"][0]["content"]["text"] == text
        other = server.request("resources/read", uri="wellkept://profile/other")["contents"][0]["text"]
    assert "Porto" in text and "- I am vegan. (2025-01-10)" in text and "Ghent" not in text
    assert "Nothing is known" in other


def test_a_distilled_fact_is_forgotten_in_the_conversation_that_came_with_it(memory):
    said = [{"content": "The doctors say it is epilepsy. I love catsup."}]
    fact = memory.personal.record(["User has epilepsy."], messages=said).memories[0]
    memory.erase(fact.id)
    assert recall(memory, "epilepsy") == []
    assert "catsup" in recall(memory, "catsup")[0].content


def test_an_unknown_role_is_refused_by_its_place(memory):
    with pytest.raises(InvalidInputError, match=r"messages\[1\].role"):
        memory.personal.record(messages=[{"content": "I am a nurse."}, {"role": "usr", "content": "Hi"}])
    assert memory.stats()["total"] == 0


def test_a_suggestion_finds_its_message_and_is_not_shown_itself(memory):
    said = "Sorry for the slow reply, the week ran away. The trains were on strike. We might get the red one."
    memory.personal.record(messages=[{"role": "assistant", "content": said, "id": "m1"}])
    space = memory._space
    [message] = space.store.find(space.own())
    query = "Does anybody paddle a canoe?"
    assert memory.personal.retrieve(query).memories == []
    turn = {"thread": message.thread, "position": message.position}
    suggestion = space.new(kind="personal", body="We might paddle a canoe.", state="suggested", **turn)
    suggestion.link(Relation.DRAWN_FROM, message.id, "We might get the red one")
    space.save(suggestion, index=True)
    assert [fact.id for fact in memory.personal.retrieve(query).memories] == [message.id]
    assert memory.recall(query, kinds=["personal"]).memories == []
