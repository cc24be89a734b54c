"""Replay only the same question, or a wording for which the answer was reported helpful."""

from datetime import timedelta

import pytest
from helpers import call

from wellkept import DecisionPolicy, DefaultPolicy, Memory, MemoryAction
from wellkept.memory.answers.reuse import needs_context


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("How do I rotate the logs?", "how do i rotate the logs"),
        ("What is the build command?", "Hi! What's the build command, please?"),
        ("How do I rotate the logs?", "How can I rotate the logs?"),
        ("Retry a job every 5 minutes", "Retry a job every five minutes"),
        ("Where is the database schema?", "Where is the data base schema?"),
        ("How do I rotate the logs?", "How to rotate the logs"),
        ("Which port does PostgreSQL use?", "what port does postgresql use"),
        ("How do I read a file in Rust?", "In Rust, how can I read a file?"),
        ("办公室的无线网络叫什么？", "请问办公室的无线网络叫什么"),
    ],
)
def test_the_same_question_typed_another_way_replays(memory, stored, asked):
    memory.remember(stored, "the answer")
    decision = memory.resolve(asked)
    assert (decision.action, decision.response) == ("replay", "the answer")


@pytest.mark.parametrize(
    ("stored", "asked", "difference"),
    [
        ("How do I install Python 3.11?", "How do I install Python 3.12?", "3.11 against 3.12"),
        ("What does tar -x do?", "What does tar -X do?", "-x against -X"),
        ("How do I open a file in C?", "How do I open a file in C#?", "C#"),
        ("How fast is 100 MB per second?", "How fast is 100 Mb per second?", "MB against Mb"),
        ("What is the value of 5?", "What is the value of 5!", "5 against 5!"),
        ("How do I stop an instance?", "How do I terminate an instance?", "stop against terminate"),
        ("How do I delete the branch?", "How do I delete the branches?", "branch against branches"),
        ("What is a primary key?", "What is the primary key?", "a against the"),
        ("How do I drop the user's table?", "How do I drop the users table?", "user's against users"),
        ("How do I install docker-compose?", "How do I install docker compose?", "docker-compose against"),
        ("What is String in TypeScript?", "What is string in TypeScript?", "String against string"),
        ("What does getUser return?", "what does getuser return", "getUser against getuser"),
        ("When should I call save!", "When should I call save?", "save! against save"),
        ("What is the type of 1?", 'What is the type of "1"?', '1 against "1"'),
        ("How long is [1, 2]?", "How long is [1 2]?", "[1, against [1"),
        ('How long is "a b"?', 'How long is "a  b"?', "spacing"),
        ("Translate: open the door", "Translate: open the door, please", "please"),
        ("Rename user name to username", "Rename username to user name", "username"),
        ("How do I rotate the logs?", "How should I rotate the logs?", "do against should"),
        ("How much does the family plan cost?", "What is the price of the family plan?", "price"),
        ("What does git add . do?", "What does git add do?", "only the stored question has ."),
        ("Convert miles to kilometres", "Convert kilometres to miles", "reversed order"),
        ("Does Ana manage Ben?", "Does Ben manage Ana?", "reversed order"),
        ("Which users have logged in?", "Which users haven't logged in?", "only the new question has not"),
        ("What is Julia's address?", "What is Julian's address?", "Julia's against Julian's"),
        ("How do I mount a drive?", "How do I unmount a drive?", "mount against unmount"),
        ("When is the meeting held?", "Where is the meeting held?", "when against where"),
        ("Should I stretch before a run?", "Should I stretch after a run?", "before against after"),
        ("Can I export the report?", "How do I export the report?", "can against how do"),
        ("What is a memory leak?", "Is this a memory leak?", "this"),
        ("Can I swap the key when it runs?", "So how can I swap the key when it runs?", "so how"),
        ("Can I delete the cache folder?", "Should I delete the cache folder?", "can against should"),
        ("How long is the trial?", "How long is the trail?", "trial against trail"),
        ("How long do eggs keep?", "How long do boiled eggs keep?", "boiled"),
        ("How do I raise the timeout by 10?", "How do I raise the timeout to 10?", "by against to"),
        ("How do I sign up?", "How do I sign in?", "up against in"),
        ("Can I delete the logs?", "Must I delete the logs?", "can against must"),
        ("What is the price of the plan?", "What was the price of the plan?", "is against was"),
        ('What is the md5 of "Hello"?', 'What is the md5 of "hello"?', '"Hello" against "hello"'),
        ("What is the value of PATH?", "What is the value of path?", "PATH against path"),
        ("How is milk chocolate made?", "How is chocolate milk made?", "reversed order"),
        ("Is sodium sulfate toxic?", "Is sodium sulfite toxic?", "sulfate against sulfite"),
        ("Is (a or b) and c true?", "Is a or (b and c) true?", "(a against a"),
        ("Wo ist der Schlüssel für den Keller?", "Wo ist der Schlüssel für die Garage?", "Keller"),
        ("Run this:\nif a:\n  b()\n  c()", "Run this:\nif a:\n  b()\nc()", "layout"),
    ],
)
def test_any_other_wording_is_restored_with_what_differs(memory, stored, asked, difference):
    memory.remember(stored, "the answer")
    decision = memory.resolve(asked)
    assert (decision.action, decision.response) == ("restore", None)
    assert difference in "; ".join(decision.differences)
    assert "the answer" in memory.format_restore_context(decision)


def test_a_stranger_gets_none(memory):
    assert memory.resolve("Who wrote Emma?").confidence == 0
    memory.remember("How do I rotate the logs?", "With logrotate.")
    decision = memory.resolve("Who wrote Emma?")
    assert (decision.action, decision.context, memory.format_restore_context(decision)) == ("none", [], "")


@pytest.mark.parametrize(
    "text",
    [
        "yes, do that",
        "What about the second one?",
        "Fix it",
        "Why?",
        "How much does it cost?",
        "continue",
        "Yes, delete the old database backups",
        "Do the same for staging",
        "Go with option B",
    ],
)
def test_text_that_needs_its_conversation_never_replays(memory, text):
    memory.remember(text, "Done.")
    assert memory.resolve(text).action == "restore"


@pytest.mark.parametrize(
    "text",
    [
        "Is it safe to freeze rice?",
        "How do I test this project?",
        "Files that changed",
        "Is it cold in Oslo?",
    ],
)
def test_a_pronoun_that_points_at_nothing_needs_no_context(text):
    assert not needs_context(text)


def test_a_question_with_no_words_harms_nothing(memory):
    memory.remember("?", "help")
    memory.remember("How do I rotate the logs?", "With logrotate.")
    assert {memory.resolve(text).action for text in ("???", ",", "Who wrote Emma?")} <= {"none", "restore"}


@pytest.mark.parametrize(
    "question", ["What day is it?", "What is the current price of gold?", "When is the next train?"]
)
def test_a_question_about_the_present_is_verified_the_next_day(memory, time_machine, question):
    time_machine.move_to("2030-01-07 12:00+00:00")
    memory.remember(question, "the answer")
    time_machine.shift(timedelta(days=1))
    assert memory.resolve(question).action == "verify"


def test_a_flagged_entry_is_verified(memory):
    entry = memory.remember("What is the rate limit?", "100 a minute", requires_verification=True)
    decision = memory.resolve("What is the rate limit?")
    assert (decision.action, decision.memory.id, decision.response) == ("verify", entry.id, None)
    assert "100 a minute" in memory.format_verify_context(decision)
    assert memory.resolve("What is the rate limit?", enable_verify=False).action == "restore"
    assert memory.resolve("What is the rate limit?", mode="replay").action == "verify"


@pytest.mark.parametrize(
    ("type", "action"),
    [("fact", "verify"), ("workflow", "verify"), ("tool_output", "verify"), ("code", "replay")],
)
def test_perishable_types_are_verified_once_old_even_if_often_replayed(memory, time_machine, type, action):
    time_machine.move_to("2030-01-01")
    memory.remember("Which port does the proxy use?", "8443", type=type)
    time_machine.shift(timedelta(days=29))
    assert memory.resolve("Which port does the proxy use?").action == "replay"
    time_machine.shift(timedelta(days=2))
    assert memory.resolve("Which port does the proxy use?").action == action
    memory.remember("Which port does the proxy use?", "8443")
    assert memory.resolve("Which port does the proxy use?").action == "replay"


def test_a_question_about_this_week_is_verified_once_the_week_has_passed(memory, time_machine):
    time_machine.move_to("2030-01-07 12:00+00:00")  # A Monday.
    memory.remember("Who waters the plants this week?", "The second floor.")
    time_machine.shift(timedelta(days=6))
    assert memory.resolve("Who waters the plants this week?").action == "replay"
    time_machine.shift(timedelta(days=1))
    assert "this week" in memory.resolve("Who waters the plants this week?").reason


def test_an_answer_given_later_in_other_words_stops_the_earlier_one_replaying(memory):
    memory.remember("How do I restart the worker?", "old way")
    memory.remember("How can I restart the worker?", "new way")
    assert memory.resolve("How do I restart the worker?").response == "new way"
    later = memory.remember("What is the way to restart the worker?", "newest way")
    reply = call(memory, "resolve_memory", query="How do I restart the worker?")
    assert (reply["action"], reply["maybe_outdated_by"]["id"]) == ("verify", later.id)
    assert "newest way" in reply["prompt_context"]
    memory.remember("How can I restart the worker?", "new way")
    assert memory.resolve("How do I restart the worker?").response == "new way"
    assert memory.resolve(later.query).response == "newest way"


def test_a_wording_replays_once_it_is_reported_helpful_and_until_the_answer_changes(memory):
    entry, asked = memory.remember("How do I delete an image?", "docker rmi"), "How do I remove an image?"
    reply = call(memory, "resolve_memory", query=asked)
    assert reply["differences"] == ["delete against remove"] and "report_outcome" in reply["instruction"]
    memory.report_outcome([entry.id], True)
    assert memory.resolve(asked).action == "restore"
    call(memory, "report_outcome", memory_ids=[entry.id], helpful=True, query=asked)
    assert memory.resolve("how can I remove an image").response == "docker rmi"
    assert memory.resolve("How do I remove an Image?").action == "restore"
    memory.update(entry.id, response="podman rmi")
    assert memory.resolve(asked).action == "restore"


def test_a_helpful_wording_replays_however_far_it_is_from_the_question(memory):
    entry = memory.remember("What is the wifi password policy?", "Ask reception.")
    for number in range(10):
        memory.remember(f"How do guests get online in room {number}?", "By cable.")
    memory.report_outcome([entry.id], True, query="How do guests get online?")
    assert memory.resolve("How do guests get online?").response == "Ask reception."
    memory.report_outcome([entry.id], False, query="How do guests get online?")
    assert memory.resolve("How do guests get online?").action != "replay"
    assert memory.resolve(entry.query).action == "replay"


def test_answers_that_helped_together_do_not_replay(memory):
    ids = [memory.remember(f"How do I {verb} the site?", f"make {verb}").id for verb in ("build", "upload")]
    memory.report_outcome(ids, True, query="How do I publish the site?")
    assert memory.resolve("How do I publish the site?").action == "restore"


def test_a_helpful_wording_about_today_is_verified_tomorrow(memory, time_machine):
    time_machine.move_to("2030-01-07 12:00+00:00")
    entry = memory.remember("What is the soup?", "Leek.")
    memory.report_outcome([entry.id], True, query="What is the soup today?")
    assert memory.resolve("What is the soup today?").action == "replay"
    time_machine.shift(timedelta(days=1))
    assert memory.resolve("What is the soup today?").action == "verify"


def test_consolidation_merges_only_what_would_replay_and_keeps_its_wordings(memory):
    stop, _, halt = (memory.remember(f"How do I {v} a VM?", "Use vmctl.") for v in ("stop", "kill", "halt"))
    for text in ("yes, do that", "Yes, do that"):
        memory.remember(text, "Done.")
    assert memory.consolidate() == []
    for wording in (halt.query, "How do I shut a VM down?"):
        memory.report_outcome([stop.id], True, query=wording)
    assert [one.metadata["consolidated_from"] for one in memory.consolidate()] == [[stop.id]]
    assert {memory.resolve(q).memory.id for q in (stop.query, "How do I shut a VM down?")} == {halt.id}


def test_a_replay_reported_as_wrong_is_never_repeated(memory):
    entry = memory.remember("How do I rotate the logs?", "With logrotate.")
    [feedback] = memory.report_outcome([entry.id], False, query="How can I rotate the logs?")
    assert feedback.confidence < 1
    assert memory.resolve("how can I rotate the logs").action == "restore"
    assert memory.resolve("How do I rotate the logs?").action == "restore"
    for number in range(12):
        memory.remember("How do I rotate the logs?", f"With script {number}.")
    assert memory.resolve("How can I rotate the logs?").action == "replay"
    memory.remember("How do I rotate the logs?", "With logrotate.")
    assert memory.resolve("How can I rotate the logs?").action == "restore"


@pytest.mark.parametrize("separator", [" ", "\n"])
@pytest.mark.parametrize("quoted_from", ["caller", "reply", "log"])
def test_a_long_question_can_be_reported_wrong_as_it_was_shown(memory, separator, quoted_from):
    question = separator.join(["Why does this fail?", *(f"step {number} ran" for number in range(300))])
    entry = memory.remember(question, "The disk is full.")
    reply = call(memory, "resolve_memory", query=question)
    assert reply["action"] == "replay"
    shown = {"caller": question, "reply": reply["query"], "log": memory.browsing.decisions()[0].query}
    memory.report_outcome([entry.id], False, query=shown[quoted_from])
    assert memory.resolve(question).action == "restore"


PADDING = " ".join(f"Chapter {number} of the handbook covers holidays and travel." for number in range(40))
ON_8443, MOVED = "Staging is on port 8443.", "Staging has moved to port 9443."


@pytest.mark.parametrize(
    ("question", "answer", "note", "at"),
    [
        ("How is staging set up?", f"{PADDING} {ON_8443}", MOVED, None),
        ("Which port does staging use?", ON_8443, f"{PADDING} {MOVED}", None),
        ("Which port does staging use?", ON_8443, MOVED, "2020-01-01"),
        ("Welchen Port nutzt der Server?", "Er läuft auf 8443.", "Der Server läuft jetzt auf 9443.", None),
    ],
    ids=["long answer", "long note", "backdated", "not English"],
)
def test_any_later_note_that_may_outdate_an_answer_stops_its_replay(memory, question, answer, note, at):
    shop = memory.in_project("shop")
    shop.remember(question, answer)
    shop.project.record([note], at=at)
    assert shop.resolve(question).action == "verify"


def test_notes_that_agree_do_not_hide_one_that_outdates(memory):
    shop = memory.in_project("shop")
    shop.remember("Which port does staging use?", ON_8443)
    shop.project.record([f"{who} asked which port staging uses." for who in ("Ana", "Ben", "Cy", "Di")])
    shop.project.record([MOVED])
    assert shop.resolve("Which port does staging use?").action == "verify"


def test_a_hook_with_no_server_sees_a_distant_change(folder):
    with Memory() as memory:
        memory.remember("Where do I live?", "In Ghent.")
        [moved] = memory.personal.record(["We have settled in Porto since the move."]).memories
    with Memory(role="hook") as hook:
        assert hook.resolve("Where do I live?").context[0].outdated_by.id == moved.id
        assert moved.id in [one.maybe_outdated_by for one in hook.recall("Where do I live?").memories]


@pytest.mark.parametrize("models", ["no_models", "embedder_only"])
def test_an_answer_that_cannot_be_checked_is_not_replayed(request, folder, models):
    request.getfixturevalue(models)
    with Memory() as memory:
        memory.personal.record(["I like this town."])
        memory.remember("Where do I live?", "In Ghent.")
        assert memory.resolve("Where do I live?").action == "replay"
        memory.personal.record(["We have settled in Porto since the move."])
        decision = memory.resolve("Where do I live?")
    assert decision.action == "verify" and "could not be checked" in decision.reason


def test_confidence_moves_both_ways_and_a_doubted_answer_is_verified(memory):
    entry = memory.remember("Which queue do we use?", "NATS", confidence=0.4)
    assert memory.resolve("Which queue do we use?").action == "verify"
    memory.report_outcome([entry.id], True)
    assert memory.resolve("Which queue do we use?").action == "replay"


def test_usage_and_recency_never_outrank_relevance(memory, time_machine):
    time_machine.move_to("2030-01-01")
    fitting = memory.remember("How do I back up the Postgres database?", "pg_dump")
    time_machine.move_to("2033-01-01")
    memory.remember("How do I connect to the database?", "psql")
    for _ in range(20):
        memory.resolve("How do I connect to the database?")
    assert memory.resolve("nightly Postgres database backup to S3").context[0].entry.id == fitting.id


@pytest.mark.parametrize(
    ("mode", "same", "related"),
    [("replay", "replay", "none"), ("restore", "restore", "restore"), ("VERIFY", "verify", "verify")],
)
def test_a_mode_forces_its_action_only_where_that_is_safe(memory, mode, same, related):
    memory.remember("How do I install Node 20?", "nvm install 20")
    questions = ["How do I install Node 20?", "How do I install Node 22?", "Who wrote Emma?"]
    assert [memory.resolve(question, mode=mode).action for question in questions] == [same, related, "none"]


def test_a_custom_policy_orders_and_decides(folder):
    class Shortest(DecisionPolicy):
        def score(self, entry, semantic, keyword):
            return 1 / len(entry.response)

        def select_action(self, results, *, replay_threshold, restore_threshold, verify_threshold):
            return MemoryAction.VERIFY, replay_threshold, "always check"

    with Memory(policy=Shortest(), replay_threshold=0.9) as memory:
        memory.remember("How do I deploy the site?", "With the deploy script.")
        memory.remember("How do I deploy the site to staging?", "make")
        decision = memory.resolve("How do I deploy the site?")
    assert (decision.memory.response, decision.confidence, decision.reason) == ("make", 0.9, "always check")


def test_explain_shows_every_score(memory):
    entry = memory.remember("How do I deploy?", "make deploy")
    explanation = memory.resolve("How do I deploy?").explain()
    assert all(
        name in explanation for name in ["replay", entry.id, *DefaultPolicy().score_breakdown(entry, 1, 1)]
    )
