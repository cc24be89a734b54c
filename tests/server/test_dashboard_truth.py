"""The dashboard says what is so, and acts only on what it showed. On both databases, behind a token."""

import re
import uuid
from urllib.parse import urljoin

import pytest
import transcripts
from browsing import expect_to_be_told, press
from helpers import call, http_server
from playwright.sync_api import expect
from postgres_server import BACKENDS

from wellkept import Memory

CHANGED = "has changed since"


@pytest.fixture(scope="module", params=BACKENDS)
def served(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dashboard")
    url = request.getfixturevalue("postgres").empty_database() if request.param == "postgres" else None
    env = {"WELLKEPT_DIR": str(folder), "WELLKEPT_DATABASE_URL": url or "", "WELLKEPT_TOKEN": "open-sesame"}
    with Memory(folder, database_url=url) as memory, http_server(**env) as site:
        yield f"{site}/ui#token=open-sesame", memory


@pytest.fixture
def memory(served):
    return served[1].in_workspace(uuid.uuid4().hex)


def add(page, kind, text, question=None):
    press(page, "New memory")
    (form := page.get_by_role("dialog")).get_by_label("Kind").select_option(kind)
    if question:
        form.get_by_role("textbox", name="Question").fill(question)
    form.get_by_label("Text").fill(text)
    press(form, "Add")
    expect(form).to_be_hidden()


class TestOldState:
    @pytest.mark.parametrize("length", [700, 3000])
    def test_a_long_question_that_was_reported_wrong_does_not_replay(self, visit, memory, length):
        question = ("Why does the build print " + "a warning about the linker and " * 100)[:length] + "?"
        memory.remember(question, "It is harmless.")
        assert memory.resolve(question).action == "replay"
        press(page := visit("Decisions"), "This was wrong")
        expect(page.get_by_text("Reported wrong")).to_be_visible()
        assert memory.resolve(question).action != "replay"

    def test_an_answer_that_was_corrected_meanwhile_is_not_banned(self, visit, memory):
        entry = memory.remember("Which port does the proxy use?", "8080")
        memory.resolve(entry.query)
        page = visit("Decisions")
        memory.update(entry.id, response="8443")
        press(page, "This was wrong")
        expect_to_be_told(page, CHANGED)
        expect(page.get_by_text("Edited since")).to_be_visible()
        assert memory.resolve(entry.query).action == "replay"

    def test_still_true_does_not_revive_a_note_that_was_replaced(self, visit, memory):
        shop = memory.in_project("shop")
        [old] = shop.project.record(["Releases are cut on Monday."]).memories
        shop.update(old.id, requires_verification=True)
        page = visit("Project", project="shop")
        shop.project.record(["Releases are cut on Thursday."], replaces=[old.id])
        press(page, "Still true")
        expect_to_be_told(page, CHANGED)
        assert [one.response for one in shop.list()] == ["Releases are cut on Thursday."]

    def test_save_shows_a_later_edit_and_keeps_what_was_typed(self, visit, memory):
        entry = memory.remember("Which port?", "80")
        (page := visit("Memories", memory=entry.id)).get_by_label("Text").fill("8080")
        memory.update(entry.id, response="8443")
        press(page, "Save")
        expect(page.get_by_role("dialog")).to_contain_text("reads: “8443”")
        assert memory.get(entry.id).response == "8443"
        press(page, "Save")
        expect_to_be_told(page, "Saved.")
        assert memory.get(entry.id).response == "8080"

    def test_several_are_not_archived_if_one_has_changed(self, visit, memory):
        entry, _ = memory.remember("Which port?", "80"), memory.remember("Which shell?", "fish")
        (page := visit("Memories")).get_by_label("Select all shown").check()
        memory.update(entry.id, response="8443")
        press(page, "Archive")
        expect_to_be_told(page, CHANGED)
        assert memory.count() == 2


class TestAsking:
    def test_a_pasted_error_gives_what_the_agent_gets(self, visit, memory, tmp_path):
        work = transcripts.claude_code("a", tmp_path, transcripts.a_days_work(tmp_path))
        memory.import_file(transcripts.write(tmp_path / "a.jsonl", work))
        (page := visit("Ask")).get_by_label("Question").fill(transcripts.ERROR)
        press(page, "Ask")
        told = call(memory.as_trial(), "recall_memory", query=transcripts.ERROR)["prompt_context"]
        assert "yarn codegen" in told and page.locator(".prompt").text_content() == told
        page.reload()
        expect(page.get_by_label("Question")).to_have_value(transcripts.ERROR)

    def test_a_long_answer_is_restored_and_a_failure_leaves_no_old_results(self, visit, memory):
        memory.remember("What does the licence say?", "It allows much. " * 1100)
        page = visit("Ask", query="What does the licence say?")
        expect(page.get_by_role("region", name="resolve_memory").locator(".badge").first).to_have_text(
            "restore"
        )
        page.route("**/ask", lambda route: route.abort())
        page.get_by_label("Question").fill("Who wrote Emma?")
        press(page, "Ask")
        expect(page.locator(".results")).to_have_text(re.compile("^That did not work"))

    def test_near_misses_are_marked_counted_apart_and_not_selected(self, visit, memory):
        memory.personal.record(["I am allergic to peanuts.", "Hazelnuts and almonds give me a rash."])
        memory.reindex()
        page = visit("Memories", query="peanuts")
        expect(page.locator("main")).to_contain_text("1 memory has these words.")
        expect(page.locator(".row")).to_contain_text(["peanuts", "Close in meaning"])
        page.get_by_label("Select all shown").check()
        press(page, "Forget")
        expect(page.get_by_role("dialog", name="Forget 1 memory?")).not_to_contain_text("almonds")


class TestMessages:
    def test_a_blank_or_an_unchanged_text_is_not_called_saved(self, visit, memory):
        page = visit("Memories", memory=memory.remember("Which port?", "80").id)
        press(page, "Save")
        expect_to_be_told(page, "Nothing was changed.")
        page.get_by_label("Text").fill("  ")
        press(page, "Save")
        expect_to_be_told(page, "cannot be blank")

    def test_a_repeat_adds_and_retires_nothing(self, visit, memory):
        memory.remember("Which port?", "80")
        add(page := visit("Memories"), "answer", "8443", "Which port?")
        expect_to_be_told(page, "This retired: “80”")
        expect(page.locator(".row")).to_contain_text(["written here"])
        add(page, "answer", "8443", "Which port?")
        expect(page.get_by_role("status")).to_have_text("That was stored already, so nothing was added.×")
        for told in ("Added.", "stored already"):
            add(page, "personal", "I keep bees.")
            expect_to_be_told(page, told)

    def test_keeping_the_older_names_the_sides_and_undoing_it_says_that_both_hold(self, visit, memory):
        memory.personal.record(["I live in Ghent."], at="2025-01-10", about="home")
        memory.personal.record(["I moved to Porto."], about="town")
        press(page := visit("Review"), "Keep the older")
        sides = page.get_by_role("region", name="Lately retired").locator(".pair > div")
        expect(sides).to_have_text([re.compile("Retired.*Porto"), re.compile("In its place.*Ghent")])
        press(page, "Undo: the retired one still holds")
        expect_to_be_told(page, "still current too: “I live in Ghent.”")

    def test_identical_facts_are_merged_or_shown(self, visit, memory):
        [old] = memory.personal.record(["I keep bees."]).memories
        memory.archive(old.id)
        memory.personal.record(["I keep bees."])
        press(page := visit("Memories", memory=old.id), "Restore")
        expect_to_be_told(page, "This retired: “I keep bees.”")
        assert memory.count() == 1
        with (space := memory._space).writing():  # As two machines' exports leave them.
            space.save(space.get(old.id).model_copy(update={"id": uuid.uuid4().hex}), index=True)
        press(visit("Review"), "Merge")
        expect_to_be_told(page, "Merged.")
        assert memory.count() == 1

    def test_neither_escape_nor_pin_throws_typing_away(self, visit, memory):
        [note] = memory.in_project("shop").project.record(["Use pnpm."], title="Package manager").memories
        (page := visit("Memories", memory=note.id)).get_by_label("Text").fill("Use pnpm 9.")
        page.get_by_label("Commands to avoid").fill("npm\nyarn add")
        for _ in range(2):
            page.keyboard.press("Escape")
        expect_to_be_told(page, "not saved")
        press(page, "Pin")
        expect(page.locator(".row")).to_have_text(
            [re.compile("Package manager.*pnpm 9.*Pinned.*Stops: yarn add")]
        )

    def test_a_dismissal_can_be_undone(self, visit, memory):
        with (space := memory._space).writing():
            fact = space.save(
                space.new(kind="personal", body="I like short names.", state="suggested"), index=True
            )
        press(page := visit("Review"), "Dismiss")
        press(page, "Undo")
        expect(page.get_by_role("region", name="Suggestions")).to_contain_text("short names")
        assert memory.get(fact.id).state == "suggested"


class TestMoving:
    def test_a_conversation_opens_at_the_match_and_keeps_its_pipes(self, visit, memory, tmp_path):
        turns = [
            (("user", "assistant")[at % 2], f"This is turn number {at} of the talk.") for at in range(70)
        ]
        turns[64] = ("user", "Some words first. " * 40 + "Now try the xylophone.")
        turns += transcripts.shell(1, "make lint | tail", "Exit code 2\nerror: no rule", failed=True)
        for name, at, said in (
            ("a", "2025-03-01T12:00:00Z", turns),
            ("b", "2025-06-01T12:00:00Z", turns[:2]),
        ):
            lines = transcripts.claude_code(name, tmp_path, said, at=at)
            memory.import_file(transcripts.write(tmp_path / f"{name}.jsonl", lines))
        expect(rows := (page := visit("Conversations")).locator(".row")).to_have_count(2)
        page.get_by_label("To", exact=True).fill("2025-03-01")
        expect(rows).to_have_count(1)
        page.get_by_label("Search").fill("xylophone")
        rows.locator("blockquote", has_text="try the xylophone").click()
        expect(found := page.locator(".turn[aria-current]")).to_contain_text("xylophone")
        expect(found).to_be_in_viewport()
        assert "make lint | tail" in page.get_by_role("region", name="Digest").inner_text()

    def test_a_stray_character_a_revoked_token_and_sign_out_all_lead_to_sign_in(
        self, browser, served, memory
    ):
        memory.remember("Which port?", "80")
        secret = served[1].tokens.create(memory.workspace, [memory.workspace])
        with browser.new_page() as page:
            page.goto(urljoin(served[0], "/ui"))
            for token, shown in ((f"{secret}\u200b”", "has a character"), (secret, "Which port?")):
                page.get_by_label("Token").fill(token)
                press(page, "Sign in")
                expect(page.locator("main")).to_contain_text(shown)
            press(page, "Sign out")
            page.reload()
            page.get_by_label("Token").fill(secret)
            press(page, "Sign in")
            expect(page.locator(".row")).to_have_count(1)
            served[1].tokens.revoke(memory.workspace)
            page.locator(".row").click()
            expect(page.locator("main")).to_contain_text("That token was refused.")

    def test_tools_are_in_order_of_use_in_each_project(self, visit, memory):
        for project, tool, calls in (("api", "fetch", 5), ("api", "search", 3), ("web", "fetch", 1)):
            memory.in_project(project).tools.record([{"tool_name": tool}] * calls)
        expect(visit("Tools").locator(".card .split")).to_contain_text(["fetchapi", "searchapi", "fetchweb"])

    def test_back_closes_a_memory_and_show_more_repeats_no_row(self, visit, memory):
        for number in range(52):
            memory.remember(f"Where is crate {number}?", "Here.")
        rows = (page := visit("Memories")).locator("main .row")
        for number in range(3):
            memory.remember(f"Where is box {number}?", "There.")
        press(page, "Show more")
        expect(rows).to_have_count(52)
        rows.last.click()
        expect(page.get_by_role("dialog")).to_be_visible()
        page.go_back()
        expect(page.get_by_role("dialog")).to_be_hidden()
        expect(rows).to_have_count(52)

    def test_activity_shows_what_was_told_its_cost_and_what_was_opened(self, visit, memory):
        shop = memory.in_project("shop")
        shop.project.record(["Never edit the generated client."], pinned=True)
        [note] = shop.project.record(["Webhooks are retried 7 times."], title="Retry limit").memories
        shop.agent("one").briefing()
        call(shop, "get_memory", memory_id=note.id)
        page = visit("Activity")
        expect(page.locator("main")).to_contain_text(f"{shop.activity().tokens} tokens in 1 conversation")
        heights = [float(bar.get_attribute("height") or 0) for bar in page.locator(".plot rect").all()]
        assert heights == [0] * 6 + [100]
        expect(page.get_by_role("region", name="Opened")).to_contain_text("Retry limitopened 1 time")
        press(page, "Never edit the generated client.")
        expect(page.get_by_role("dialog")).to_contain_text("Pinned")
