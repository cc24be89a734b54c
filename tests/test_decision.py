"""Replay only when the question means the same."""

from datetime import timedelta

import pytest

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
        ("How do I change my delivery address?", "How do I change my delivrey address?"),
        (
            "How do I copy a table from staging to production?",
            "How do I copy a table to production from staging?",
        ),
        ("How much does the family plan cost?", "What is the price of the family plan?"),
        ("办公室的无线网络叫什么？", "请问办公室的无线网络叫什么"),
    ],
)
def test_a_rewording_replays(memory, stored, asked):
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
        ("What does git add . do?", "What does git add do?", "only the stored question has ."),
        ("Convert miles to kilometres", "Convert kilometres to miles", "reversed order"),
        ("Does Ana manage Ben?", "Does Ben manage Ana?", "reversed order"),
        ("Which users have logged in?", "Which users haven't logged in?", "negated"),
        ("What is Julia's address?", "What is Julian's address?", "Julia's against Julian's"),
        ("How do I mount a drive?", "How do I unmount a drive?", "mount against unmount"),
        ("When is the meeting held?", "Where is the meeting held?", "when against where"),
        ("Should I stretch before a run?", "Should I stretch after a run?", "before against after"),
        ("Can I export the report?", "How do I export the report?", "stored question asks for a yes or a no"),
        ("What is a memory leak?", "Is this a memory leak?", "new question asks for a yes or a no"),
        ("Can I swap the key when it runs?", "So how can I swap the key when it runs?", "a yes or a no"),
        ("Can I delete the cache folder?", "Should I delete the cache folder?", "Can against Should"),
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
        ("Is (a or b) and c true?", "Is a or (b and c) true?", "brackets"),
        ("Wo ist der Schlüssel für den Keller?", "Wo ist der Schlüssel für die Garage?", "Keller"),
        ("Run this:\nif a:\n  b()\n  c()", "Run this:\nif a:\n  b()\nc()", "differ"),
    ],
)
def test_a_look_alike_is_restored_with_what_differs(memory, stored, asked, difference):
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
    decision = memory.resolve("How do I restart the worker?")
    assert (decision.action, decision.memory.response) == ("verify", "new way")
    assert memory.resolve("How can I restart the worker?").response == "new way"


def test_a_replay_reported_as_wrong_is_never_repeated(memory):
    entry = memory.remember("How do I rotate the logs?", "With logrotate.")
    [feedback] = memory.report_outcome([entry.id], False, query="How can I rotate the logs?")
    assert feedback.confidence < 1
    assert memory.resolve("how can I rotate the logs").action == "restore"
    assert memory.resolve("How do I rotate the logs?").action == "replay"
    memory.remember("How do I rotate the logs?", "Another way.")
    memory.remember("How do I rotate the logs?", "With logrotate.")
    assert memory.resolve("How can I rotate the logs?").action == "restore"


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
