"""No model retires a project note. It marks one, for as long as the cause lasts."""

import json

import pytest
from helpers import call

JEST, VITEST = "Tests run with Jest.", "Tests run with Vitest."
SETTING = (
    "The importer reads supplier feeds from the SFTP drop every hour, and writes each row to the staging "
    "table before anything is validated, so that a bad feed can be looked at afterwards. Rows with no "
    "barcode are skipped and counted, because two suppliers send headings in the middle of their files. "
    "The encoding is taken from the supplier's record and never guessed, as guessing once mangled names. "
    "A feed that is less than half the size of the previous one is held back for a person to look at, "
    "since a truncated upload once emptied the catalogue for a whole morning. "
)


@pytest.fixture
def shop(memory):
    return memory.in_project("shop")


def note(shop, text, at=None, **options):
    return shop.project.record([text], at=at, **options)


def both(shop):
    return [note(shop, *one).memories[0].id for one in ((JEST, "2025-01-05"), (VITEST, "2025-06-05"))]


def marks(shop, query="What do tests run with?"):
    return [(one.content, one.maybe_outdated_by) for one in shop.project.retrieve(query).memories]


@pytest.mark.parametrize(
    ("old", "new", "query"),
    [
        ("We use npm.", "We use pnpm.", "Which package manager do we use?"),
        ("The queue runs on RabbitMQ.", "We replaced RabbitMQ with SQS.", "What does the queue run on?"),
        (
            f"{SETTING}Prices are rounded to whole cents on import.",
            "The importer no longer rounds prices. It keeps four decimal places, as screws are so cheap.",
            "Are prices rounded on import?",
        ),
        (
            "Prices are rounded to whole cents on import.",
            f"{SETTING}Prices are no longer rounded on import, and keep four decimal places.",
            "Are prices rounded on import?",
        ),
    ],
)
def test_an_outdated_note_is_marked_and_read_after_the_newer(shop, old, new, query):
    [older] = note(shop, old, "2025-01-05").memories
    reply = note(shop, new, "2025-06-05")
    assert (reply.superseded, [one.id for one in reply.similar]) == ([], [older.id])
    assert marks(shop, query) == [(new, None), (old, reply.memories[0].id)]


def test_tools_for_two_jobs_do_not_mark_each_other(shop):
    note(shop, "We use Postgres.", "2025-01-05")
    assert note(shop, "We use Redis.", "2025-06-05").conflicts == []


def test_every_version_but_the_latest_is_marked(shop):
    for day in range(1, 14):
        note(shop, f"The dev server listens on port {4000 + 7 * day}.", f"2025-01-{day:02}")
    found = shop.project.retrieve("Which port does the dev server use?", top_k=13).memories
    assert [one.content for one in found if not one.maybe_outdated_by] == [found[0].content]
    assert "4091" in found[0].content and len(found) == shop.count() == 13


@pytest.mark.parametrize(
    "settle",
    [
        lambda shop, old, new: shop.archive(new),
        lambda shop, old, new: shop.erase(new),
        lambda shop, old, new: shop.update(new, response="The docs are built with VitePress."),
        lambda shop, old, new: note(shop, "The docs are built with VitePress.", replaces=[new]),
        lambda shop, old, new: shop.update(old, replaces=new),
        lambda shop, old, new: shop.update(old, coexists_with=new),
        lambda shop, old, new: shop.update(old, state="active"),
    ],
)
def test_a_mark_goes_with_its_cause(shop, settle):
    old, new = both(shop)
    assert [(one.older.id, one.newer.id) for one in shop.project.conflicts()] == [(old, new)]
    settle(shop, old, new)
    assert (JEST, None) in marks(shop) and shop.project.conflicts() == []
    assert "Jest" in shop.recall().prompt_context


def test_a_mark_outlasts_a_rewording_of_its_cause_and_an_archive_that_is_undone(shop):
    _, new = both(shop)
    shop.update(new, response="Tests run with Vitest now.")
    shop.archive(new)
    shop.unarchive(new)
    assert marks(shop) == [("Tests run with Vitest now.", None), (JEST, new)]


def test_recording_the_older_again_turns_the_mark_round(shop):
    old, new = both(shop)
    note(shop, JEST)
    assert marks(shop) == [(JEST, None), (VITEST, old)]
    assert [(one.older.id, one.newer.id) for one in shop.project.conflicts()] == [(new, old)]


def test_a_reply_shows_the_related_notes_that_hold_and_no_others(shop):
    texts = ["Releases are cut by Ana on Thursdays.", "Never edit the generated client."]
    related, _ = shop.project.record(texts).memories
    shop.archive(note(shop, "Releases are cut from the stable branch.").memories[0].id)
    note(shop.in_project("blog"), "Releases are cut by hand.")
    reply = call(
        shop, "record_project_memory", content=["Each release needs a changelog entry before it is cut."]
    )
    assert [(one["id"], one["content"]) for one in reply["similar"]] == [(related.id, texts[0])]
    assert note(shop, "The office plants are watered by the cleaner.").similar == []


def test_a_reply_shows_similar_facts_about_the_user(memory):
    [known] = memory.personal.record(["I am allergic to nuts."]).memories
    reply = call(memory, "record_personal_memory", content=["I am allergic to sesame."])
    assert [one["id"] for one in reply["similar"]] == [known.id]


def test_checks_reach_notes_behind_thousands_of_later_ones(shop, tmp_path):
    old, _ = both(shop)
    shop.update(old, requires_verification=True)
    shop.personal.record(["I have a nut allergy."], pinned=True)
    later = [
        {"workspace": shop.workspace, "kind": kind, "body": f"Filler {number}.", "type": "fact"}
        for kind, count in (("project", 2001), ("personal", 501))
        for number in range(count)
    ]
    (tmp_path / "later.jsonl").write_text("\n".join(map(json.dumps, later)))
    shop.import_file(tmp_path / "later.jsonl")
    assert [one.older.id for one in shop.project.conflicts()] == [old]
    assert [one.id for one in shop.project.to_check()] == [old]
    assert "nut allergy" in shop.personal.profile()
