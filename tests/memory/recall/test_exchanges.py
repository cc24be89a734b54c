"""What a question gets from past conversations."""

import pytest
from helpers import call
from transcripts import claude_code, edit, write

from wellkept.language.chunks import excerpt

TABLE = "| Setting | Value |\n|---|---|\n| `***` | masks the token |"


@pytest.fixture
def held(memory, tmp_path):
    def hold(name, turns, at="2026-03-01T10:00:00Z"):
        memory.import_file(write(tmp_path / f"{name}.jsonl", claude_code(name, "/work/tidebook", turns, at)))

    return hold


def test_a_question_gets_the_request_with_the_reply_that_settled_it(memory, held):
    narration = [("assistant", f"Now I will open file number {n} and read through it.") for n in range(30)]
    held(
        "a",
        [
            ("user", "Rename the settings page to Preferences."),
            ("assistant", "I renamed it in the menu and the router."),
            ("user", "The login test is flaky again and fails about one run in five."),
            *narration,
            *edit(0, "/work/tidebook/conftest.py", "x"),
            ("assistant", f"The token expired at the turn of a second, so I froze the clock.\n\n{TABLE}"),
            ("user", "commit and push"),
            ("assistant", "Done."),
        ],
    )
    here = memory.in_project("tidebook")

    (found,) = here.recall("How did we fix the flaky login test?").memories

    assert found.content.startswith("user: The login test is flaky") and TABLE in found.content
    assert not found.check
    opened = call(here, "get_memory", memory_id=found.id)
    page = call(here, "get_memory", memory_id=opened["conversation_id"], offset=found.offset)
    assert page["messages"][0]["content"].startswith("The login test")
    assert (
        "commit and push" not in here.recall("What does the hook do when we commit and push?").prompt_context
    )


def test_what_was_only_proposed_says_so(memory, held):
    held(
        "a",
        [("user", "Could we cache the tide tables?"), ("assistant", "We could add a Redis cache for them.")],
    )
    (found,) = memory.in_project("tidebook").recall("Where are the tide tables cached?").memories
    assert "may not be built" in found.check


def test_the_amending_conversation_comes_first(memory, held):
    rule = "When a berth booking is cancelled late, {} of the deposit is refunded to the boat's owner."
    held("a", [("user", rule.format("half")), ("assistant", "Understood.")], "2026-01-05T10:00:00Z")
    held("b", [("user", "Change of plan. " + rule.format("none")), ("assistant", "Understood.")])
    held("c", [("user", "Draw the tide chart in a darker blue."), ("assistant", "It is navy now.")])

    later, earlier = (
        memory.in_project("tidebook").recall("Is half the deposit refunded on cancelling?").memories
    )

    assert (later.session_id, earlier.session_id) == ("b", "a")
    assert earlier.maybe_outdated_by and not later.maybe_outdated_by


def test_a_figure_that_was_changed_in_passing_comes_first(memory):
    aside = (
        "I spent the morning on the gallery page, which still looks wrong on phones, and I am out of ideas."
    )
    said = [
        f"{aside} The hosting budget is $45 a month. {aside}",
        f"{aside} Hosting can cost $70 a month now. {aside}",
    ]
    for day, text in zip(("01", "20"), said, strict=True):
        memory.personal.record(messages=[{"content": text, "time_created": f"2026-03-{day}T10:00"}])
    assert "$70" in memory.personal.retrieve("What is the hosting budget?").memories[0].content


def test_an_excerpt_is_unaltered_and_ends_with_a_line():
    lines = [f"Line {number} says ***something*** | of its own." for number in range(60)]
    shown = excerpt("\n".join(lines), [lines[10], lines[50]], 400).removeprefix("… ").split("\n")
    assert {lines[10], lines[50]} < set(shown) <= {*lines, "…"} and len(shown) < 14
