"""Facts change. Retiring a true one is the worse error."""

import itertools

import pytest

from wellkept import InvalidInputError, Memory


def say(memory, fact, at, **options):
    return memory.personal.record([fact], at=at, **options)


def recall(memory, query, **options):
    return [fact.content for fact in memory.personal.retrieve(query, **options).memories]


@pytest.mark.parametrize(
    ("old", "new", "question"),
    [
        ("I live in Ghent.", "I moved from Ghent to Porto.", "Where do I live?"),
        ("User lives in Ghent", "User lives in Porto", "Where does the user live?"),
        ("My sister lives in Oslo.", "My sister moved to Bergen.", "Where does my sister live?"),
        ("I work at Harbour Books.", "I now work for Northwind.", "Who is my employer?"),
        ("I drink coffee.", "I don't drink coffee any more.", "Do I drink coffee?"),
        ("We deploy with Ansible.", "We use Pulumi instead of Ansible.", "How do we deploy?"),
        ("My locker number is 14.", "My locker number is 32.", "Which locker is mine?"),
    ],
)
def test_a_clear_change_supersedes(memory, old, new, question):
    first = say(memory, old, "2025-01-10").memories[0]
    assert [fact.id for fact in say(memory, new, "2025-08-20").superseded] == [first.id]
    assert recall(memory, question) == [new]


@pytest.mark.parametrize(
    "new",
    [
        "I am allergic to sesame.",
        "My sister lives in Lyon.",
        "Ana moved to Lyon.",
        "I am on holiday in Crete this week.",
        "I used to live in Lyon.",
        "I am thinking about moving to Lyon.",
        "I live in Belgium.",
        "My brother no longer lives in Ghent.",
        "I have not left Ghent.",
        "I moved to Postgres for my side project.",
        "I stopped drinking tea.",
    ],
)
def test_what_only_looks_like_a_change_retires_nothing(memory, new):
    memory.personal.record(["I live in Ghent.", "I am allergic to nuts.", "I drink coffee."], at="2025-01-10")
    assert (say(memory, new, "2025-08-20").superseded, memory.count()) == ([], 4)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Priya works at Google.", "Priya's mentor works at Stripe."),
        ("I live in Leeds.", "My assistant moved to Bristol."),
        ("Marta is 34.", "Marta's desk is 12."),
        ("The port is 8080.", "The admin port is 9090."),
        ("The API timeout in staging is 5 seconds.", "The API timeout is 30 seconds."),
        ("The wiki runs on atlas.", "The shop no longer runs on atlas."),
        ("The warehouse stocks pallets.", "The warehouse sold pallets to Acme."),
        ("The build server runs Jenkins.", "The build server stopped Jenkins for ten minutes."),
        ("The printer uses toner TN-2420.", "We replaced the toner in the printer."),
        ("Server atlas runs nginx.", "Server atlas no longer runs nginx in debug mode."),
        ("I use Gmail.", "I no longer use Gmail for work."),
        ("We use Slack.", "We switched from Slack to email for customer support."),
        ("I have an iPhone.", "I dropped my iPhone in the sink."),
        ("I take the train to work.", "They cancelled the train this morning."),
        ("The nightly backup runs at 2am.", "The nightly backup ended at 3am."),
        ("I have a piano.", "I sold my piano stool."),
        ("My friend lives in Berlin.", "My friend lives in Osaka."),
        ("The standup is in room 4.", "The standup has been moved to 10:00."),
        ("This returns the value unchanged.", "This returns a modified copy of the string."),
        ("The value is read from the header.", "The header is rewritten without its value."),
    ],
)
def test_a_note_about_something_else_or_a_passing_event_retires_nothing(memory, old, new):
    say(memory, old, "2025-01-10")
    assert (say(memory, new, "2025-03-10").superseded, memory.count()) == ([], 2)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("My accountant Joe lives in Leeds.", "Joe lives in York now."),
        ("I work at Acme.", "I no longer work at Acme in any capacity."),
        ("We use Slack.", "We switched from Slack to Teams in March."),
        ("I have a piano.", "I sold my piano to a neighbour last week."),
        ("My rent is 900 euros.", "My rent went up to 1,000 euros."),
        ("The standup is at 9:30.", "The standup has been moved to 10:00."),
        ("I play tennis.", "I stopped playing tennis after my knee injury."),
    ],
)
def test_a_stated_change_retires_whatever_its_date_reason_or_successor(memory, old, new):
    say(memory, old, "2025-01-10")
    assert [fact.content for fact in say(memory, new, "2025-08-20").superseded] == [old]


def test_a_date_that_something_is_put_off_to_lies_ahead(memory):
    old = say(memory, "The Apollo deadline is 3 March.", "2025-01-10").memories[0]
    reply = say(memory, "The Apollo deadline was pushed to 9 June.", "2025-03-01")
    assert (reply.memories[0].happened, [fact.id for fact in reply.superseded]) == ("2025-06-09", [old.id])


@pytest.mark.parametrize("frame", ["Crate {} is in bay {}.", "The {} service now listens on port {}."])
def test_things_of_one_kind_do_not_outdate_each_other(memory, frame):
    labels = ["".join(letters) for letters in itertools.permutations("kzvs")]
    notes = [frame.format(label, 20 + number) for number, label in enumerate(labels)]
    replies = [memory.personal.record([note]) for note in notes]
    assert [(reply.superseded, reply.conflicts) for reply in replies] == [([], [])] * len(notes)
    assert recall(memory, f"Where is {labels[0]}?")[0] == notes[0]


def test_a_fact_that_is_partly_outdated_is_marked_and_listed_until_settled(memory):
    old = say(memory, "I live in Ghent and have two cats.", "2025-01-10").memories[0]
    reply = say(memory, "I moved to Porto.", "2025-08-20")
    new = reply.memories[0]
    assert [(c.older.id, c.likely_change) for c in reply.conflicts] == [(old.id, True)]
    found = memory.personal.retrieve("Where do I live?").memories
    assert [(fact.id, fact.maybe_outdated_by) for fact in found] == [(new.id, None), (old.id, new.id)]
    assert len(memory.personal.conflicts()) == 1
    memory.update(new.id, coexists_with=old.id)
    assert memory.personal.conflicts() == say(memory, "I moved to Porto.", "2025-08-20").conflicts == []
    assert not any(fact.maybe_outdated_by for fact in memory.personal.retrieve("Where do I live?").memories)


def test_replaces_supersedes_outright_and_needs_one_fact(memory):
    old = say(memory, "I like olives.", "2025-01-10").memories[0]
    with pytest.raises(InvalidInputError, match="exactly one"):
        memory.personal.record(["One.", "Two."], replaces=[old.id])
    assert say(memory, "Olives make me ill.", "2025-02-01", replaces=old.id).superseded[0].id == old.id


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (0, 2, 1), (1, 2, 0)])
def test_the_timeline_is_the_same_whatever_order_facts_arrive_in(memory, order):
    homes = [
        ("I live in Ghent.", "2025-01-10"),
        ("I live in Lyon.", "2025-04-10"),
        ("I live in Porto.", "2025-08-20"),
    ]
    for number in order:
        say(memory, *homes[number])
    assert recall(memory, "Where do I live?") == ["I live in Porto."]
    assert recall(memory, "Where do I live?", as_of="2025-05-01") == ["I live in Lyon."]
    assert recall(memory, "Where did I live in March?", now="2025-10-01") == ["I live in Ghent."]
    assert recall(memory, "Where do I live?", as_of="2024-01-01") == []
    assert len(recall(memory, "Where did I use to live?")) == 3


def test_a_move_counts_from_when_it_happened(memory):
    say(memory, "I live in Ghent.", "2025-01-10")
    say(memory, "I moved to Porto in March.", "2025-08-20")
    say(memory, "I moved to Lyon in 2015.", "2025-09-01")
    assert recall(memory, "Where do I live?") == recall(memory, "Where do I live?", as_of="2025-05-01")
    assert recall(memory, "Where do I live?")[0] == "I moved to Porto in March."


def test_a_later_move_retires_an_earlier_one(memory):
    say(memory, "I moved to Porto in March.", "2025-08-20")
    say(memory, "I moved to Lyon in 2015.", "2025-09-01")
    assert recall(memory, "Where do I live?") == ["I moved to Porto in March."]


def test_a_retry_does_not_bring_a_fact_back_but_saying_it_anew_does(memory):
    say(memory, "I live in Ghent.", "2025-01-10")
    say(memory, "I live in Porto.", "2025-04-10")
    say(memory, "I live in Ghent.", "2025-01-10")
    assert recall(memory, "Where do I live?") == ["I live in Porto."]
    say(memory, "i live in Ghent", "2025-09-01")
    assert recall(memory, "Where do I live?") == ["i live in Ghent"]


def moved(memory):
    homes = (("I live in Ghent.", "2025-01-10"), ("I live in Porto.", "2025-04-10"))
    old, new = (say(memory, *home).memories[0].id for home in homes)
    assert memory.get(old).superseded_by == new
    return old, new


def test_a_supersession_can_be_undone(memory):
    old, _ = moved(memory)
    memory.update(old, state="active")
    assert "I live in Ghent." in recall(memory, "Where do I live?")


@pytest.mark.parametrize(
    "correct",
    [
        lambda memory, wrong: memory.erase(wrong),
        lambda memory, wrong: memory.update(wrong, response="My sister lives in Porto."),
        lambda memory, wrong: say(memory, "My sister lives in Porto.", None, replaces=[wrong]),
    ],
)
def test_forgetting_or_correcting_a_successor_brings_back_what_it_retired(memory, correct):
    old, new = moved(memory)
    correct(memory, new)
    assert (memory.get(old).state, memory.get(old).superseded_by) == ("active", None)
    assert recall(memory, "Where do I live?")[0] == "I live in Ghent."
    assert [fact.id for fact in say(memory, "I live in Lyon.", None).superseded] == [old]


@pytest.mark.parametrize(
    "change",
    [
        lambda memory, new: memory.update(new, response="I live in Lyon."),
        lambda memory, new: say(memory, "I live in Lyon.", None, replaces=[new]),
        lambda memory, new: (say(memory, "I live in Lyon.", None), memory.erase(new)),
    ],
)
def test_a_fact_stays_retired_while_something_outdates_it(memory, change):
    change(memory, moved(memory)[1])
    assert recall(memory, "Where do I live?") == ["I live in Lyon."]
    assert recall(memory, "Where do I live?", as_of="2025-02-01") == ["I live in Ghent."]


def test_an_edit_counts_from_now(memory):
    edited = say(memory, "I like the town of Lyon.", "2025-01-10").memories[0]
    other = say(memory, "I live in Porto.", "2025-04-10").memories[0]
    entry = memory.update(edited.id, response="I live in Lyon.")
    assert (entry.state, [one.id for one in entry.retired]) == ("active", [other.id])
    assert recall(memory, "Where do I live?") == ["I live in Lyon."]


def test_a_long_text_is_marked_and_never_retired(memory):
    story = "I live in Ghent. " + " ".join(
        f"I swim {n} lengths on day {n} of the month." for n in range(1, 16)
    )
    say(memory, story, "2025-01-10")
    reply = say(memory, "I have stopped swimming.", "2025-04-10")
    assert (reply.superseded, [one.older.content for one in reply.conflicts]) == ([], [story])


def test_facts_stored_without_models_are_checked_once_they_arrive(folder, tmp_path):
    with Memory(model_dir=tmp_path / "none", offline=True) as memory:
        say(memory, "My locker number is 14.", "2025-01-10")
        assert "comes later" in say(memory, "My locker number is 32.", "2025-08-20").warnings[0]
    with Memory() as memory:
        assert recall(memory, "Which locker is mine?") == ["My locker number is 32."]


def test_a_write_with_no_near_neighbour_does_not_load_the_judge(folder):
    with Memory() as memory:
        for fact in ["I am allergic to nuts.", "The build is signed with a key that is in the vault."]:
            memory.personal.record([fact])
        assert memory._space.engine.judge.if_loaded is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I live in Ghent.", "We moved from Jira to Linear."),
        ("I live in Ghent.", "I moved to Python 3.12."),
        ("I live in Ghent.", "We moved to Slack last month."),
        ("I live in Ghent.", "I left Ghent this morning for a conference."),
        ("I live in Ghent.", "I live in Porto from January 2031."),
        ("My sister lives in Oslo.", "My other sister lives in Rome."),
        ("My sister lives in Oslo.", "My sister's boyfriend lives in Rome."),
        ("My friend lives in Oslo.", "My friend Tom lives in Rome."),
        ("My son is 7.", "My youngest son is 3."),
        ("Anna is 34.", "Anna's son is 4."),
        ("I have a dog.", "I left my dog with my neighbour."),
        (
            "Cancelling it will cancel the operation.",
            "From its point of view, the cancellation did not happen.",
        ),
        ("I smoke.", "I tried to quit smoking."),
        ("I drink coffee.", "I finished my coffee."),
        ("I work as a nurse.", "I work as a DJ on weekends."),
    ],
)
def test_another_sense_person_or_occasion_is_no_change(memory, old, new):
    say(memory, old, "2022-01-10")
    assert say(memory, new, "2025-08-20").superseded == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I live in New York.", "I moved to New Delhi."),
        ("I work at Bank of America.", "I work at Bank of Ireland now."),
        ("I live in Ghent.", "I used to live in Ghent but now I live in Porto."),
        ("I live in Ghent.", "I moved to Porto two years ago."),
        ("I live in Ghent.", "i moved to porto"),
        ("I live in Ghent.", "I moved to Portugal."),
        ("I prefer tabs.", "I prefer spaces now."),
    ],
)
def test_a_change_is_noticed_in_its_other_wordings(memory, old, new):
    say(memory, old, "2022-01-10")
    reply = say(memory, new, "2025-08-20")
    assert [fact.content for fact in reply.superseded + [c.older for c in reply.conflicts]] == [old]


def test_a_lone_speaker_is_the_user_and_a_successor_takes_one_place(memory):
    say(memory, "I live in Ghent.", "2022-01-10")
    memory.personal.record(messages=[{"content": "Just moved to Porto!", "name": "Sam"}])
    [only] = recall(memory, "Where do I live?")
    assert "Porto" in only


def test_a_message_that_repeats_a_fact_goes_out_of_date_with_it(memory):
    said = [{"id": key, "content": "I live in Ghent."} for key in "ab"]
    memory.personal.record(messages=said, at="2022-01-10")
    assert recall(memory, "Where do I live?") == ["I live in Ghent."]
    say(memory, "I moved to Porto.", "2025-08-20")
    assert recall(memory, "Where do I live?") == ["I moved to Porto."]


@pytest.mark.parametrize("years", [(2020, 2022, 2025), (2020, 2025, 2022)])
def test_moving_back_is_news(memory, years):
    for year in years:
        message = {"content": f"I live in {'Porto' if year == 2022 else 'Ghent'}."}
        memory.personal.record(messages=[message], at=f"{year}-01-10")
    assert recall(memory, "Where do I live?") == ["I live in Ghent."]
    assert recall(memory, "Where do I live?", as_of="2023-01-01") == ["I live in Porto."]


def test_a_change_is_noticed_after_many_versions_and_among_many_facts(memory):
    memory.personal.record(
        [f"I keep the {thing} in the shed." for thing in ("saw", "rake", "hose", "tent", "sled", "oar")]
    )
    for year, town in enumerate(["Ghent", "Lyon", "Porto", "Oslo", "Leeds", "Turin", "Graz"], 2015):
        say(memory, f"I live in {town}.", f"{year}-01-10")
    assert [text for text in recall(memory, "Where do I live?") if "live" in text] == ["I live in Graz."]


@pytest.mark.parametrize("query", ["What was my dentist's name again?", "Which dentist did I switch to?"])
def test_a_question_about_the_present_in_the_past_tense_gets_no_retired_fact(memory, query):
    say(memory, "My dentist is Dr. Berg.", "2025-01-10")
    say(memory, "My dentist is now Dr. Ruiz.", "2025-08-20")
    assert recall(memory, query) == ["My dentist is now Dr. Ruiz."]


def test_an_earlier_value_is_recalled_as_one_that_was_replaced(memory):
    say(memory, "I live in Ghent.", "2025-01-10")
    say(memory, "I live in Porto now.", "2025-08-20")
    found = memory.recall("Where did I live before?")
    assert [one.check for one in found.memories if "Ghent" in one.content] == [
        "it was replaced on 2025-08-20"
    ]


def test_a_terse_change_is_noticed_among_many_look_alikes(memory):
    services = ["orders", "cart", "search", "mailer", "ledger", "catalog", "reviews", "gateway"]
    memory.project.record(
        [f"The {name} service listens on port {7001 + n}." for n, name in enumerate(services)]
    )
    memory.project.record(["cart is on 7600 now."])
    assert memory.recall("Which port is cart on?").memories[0].content == "cart is on 7600 now."


def test_a_change_in_the_month_of_the_old_fact_is_the_later_one(memory):
    say(memory, "I work at Harbour Books.", "2025-02-12")
    say(memory, "I quit Harbour Books in February.", "2025-06-20")
    assert recall(memory, "Where do I work?")[0] == "I quit Harbour Books in February."


def test_a_change_that_is_dated_just_before_the_old_fact_was_said_is_left_to_the_agent(memory):
    say(memory, "I work at Harbour Books.", "2025-02-12")
    reply = say(memory, "I quit Harbour Books in December.", "2025-06-20")
    assert (reply.superseded, [one.older.content for one in reply.conflicts]) == (
        [],
        ["I work at Harbour Books."],
    )
    assert recall(memory, "Where do I work?")[0] == "I quit Harbour Books in December."
