"""The dashboard, in real Chromium."""

import io
import json
import os
import shutil
import uuid
from pathlib import Path

import pytest
from helpers import files_holding, http_server
from playwright.sync_api import expect, sync_playwright

from wellkept import Memory
from wellkept.cli.demo import tour

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
needs_chromium = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("CI_HAS_EVERYTHING"), reason="needs Chromium"
)
UI = ("ui", "--no-browser")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dashboard")
    with http_server(command=UI, WELLKEPT_DIR=str(folder)) as url, Memory(folder) as memory:
        yield url, memory


@pytest.fixture
def memory(served):
    return served[1].in_workspace(uuid.uuid4().hex)


@pytest.fixture
def visit(browser, served, memory):
    """Opens a page on the test's workspace. A script error, or a request to anywhere else, fails the test."""
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith(served[0]) or problems.append(request.url))
    page.on("dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else problems.append(dialog))

    def visit(name):
        page.goto(f"{served[0]}/ui#page={name.lower()}&workspace={memory.workspace}")
        expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()
        return page

    yield visit
    page.close()
    assert problems == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


@needs_chromium
class TestInChromium:
    def test_the_empty_page_says_what_to_do_first(self, visit):
        expect(visit("Memories").locator("main")).to_contain_text("wellkept install cursor")

    def test_search_filters_and_paging(self, visit, memory):
        list(tour(memory))
        for number in range(50):
            memory.remember(f"Where is crate {number}?", "Here.")
        rows = (page := visit("Memories")).locator(".row")
        expect(rows).to_have_count(50)
        press(page, "Show more")
        expect(rows).to_have_count(memory.count())
        page.get_by_label("Tag").fill("git")
        expect(rows).to_have_count(2)
        page.get_by_label("Tag").fill("")
        page.get_by_label("Kind").select_option("Fact")
        page.get_by_label("Search").fill("nut allergy")
        expect(rows.first).to_contain_text("peanuts")
        page.get_by_label("Search").fill("")
        page.get_by_label("State").select_option("Superseded")
        expect(rows).to_contain_text(["Ghent"])

    def test_edit_archive_restore_and_forget_by_keyboard(self, visit, memory):
        entry = memory.remember("Which port?", "80")
        page = visit("Memories")
        page.get_by_label("State").select_option("Any")
        for action, done in (
            ("Save", "Saved"),
            ("Archive", "Archived"),
            ("Restore", "Restored"),
            ("Forget", "Forgot"),
        ):
            page.locator(f"[data-id='{entry.id}']").press("Enter")
            page.get_by_label("Text").fill("8443")
            page.get_by_role("button", name=action, exact=True).press("Enter")
            expect(page.get_by_role("status")).to_contain_text(done)
            now = memory.get(entry.id)
            assert (now and (now.response, now.archived)) == (
                None if action == "Forget" else ("8443", action == "Archive")
            )

    def test_a_timeline_shows_what_replaced_what_and_from_which_message(self, visit, memory):
        list(tour(memory))
        (page := visit("Memories")).get_by_text("I moved to Porto").click()
        expect(page.locator(".timeline li")).to_contain_text(["Ghent", "From the message: Big news!"])
        page.keyboard.press("Escape")
        expect(page.locator("dialog")).to_be_hidden()

    def test_a_conflict_and_a_duplicate_are_settled_with_one_click(self, visit, memory):
        list(tour(memory))
        before, page = memory.count(), visit("Review")
        press(page, "Merge")
        expect(page.locator(".card")).to_have_count(1)
        press(page, "Keep the newer")
        expect(page.get_by_text("Nothing to review")).to_be_visible()
        assert memory.count() == before - 2

    def test_ask_shows_the_decision_its_scores_and_its_differences(self, visit, memory):
        memory.remember("How do I install Python 3.11?", "With uv.")
        (page := visit("Ask")).get_by_label("Question").fill("How do I install Python 3.12?")
        page.keyboard.press("Enter")
        for text in ("restore", "Recency", "Differs: 3.11 against 3.12"):
            expect(page.locator("main")).to_contain_text(text)
        expect(visit("Decisions").get_by_text("No decisions yet")).to_be_visible()

    def test_a_wrong_decision_is_never_repeated(self, visit, memory):
        memory.remember("How do I reset my PIN?", "Ask.")
        assert memory.resolve("How can I reset my PIN?").action == "replay"
        press(page := visit("Decisions"), "This was wrong")
        expect(page.get_by_text("Reported wrong")).to_be_visible()
        assert memory.resolve("How can I reset my PIN?").action == "restore"

    def test_lessons_tools_and_export(self, visit, memory):
        list(tour(memory))
        expect(visit("Lessons").locator(".row").last).to_contain_text("helped 1 of 1")
        expect(visit("Tools").locator(".card").first.get_by_role("img")).to_have_count(2)
        with (page := visit("Memories")).expect_download() as download:
            press(page, "Export")
        lines = Path(download.value.path()).read_text("utf-8").splitlines()
        assert sum("memory" in json.loads(line) for line in lines) == memory.stats()["total"]

    def test_stored_text_stays_text_and_fits_a_narrow_window(self, visit, memory):
        markup = "<img src=x onerror=alert(1)><b>" + "w" * 150
        memory.remember(markup, markup, tags=[markup])
        memory.resolve(markup)
        memory.tasks.record(lessons=[{"when_to_use": markup, "content": markup}])
        memory.tools.record([{"tool_name": markup, "time_cost": 1}])
        for name in ("Memories", "Decisions", "Lessons", "Tools"):
            (page := visit(name)).set_viewport_size({"width": 360, "height": 700})
            expect(page.locator("main")).to_contain_text(markup)
            assert page.locator("main img, main b").count() == 0
            assert page.evaluate("() => document.documentElement.scrollWidth") <= 360

    def test_with_a_token_the_page_asks_for_it(self, browser, folder):
        with http_server(command=UI, WELLKEPT_TOKEN="open-sesame") as url:
            page = browser.new_page()
            assert page.goto(url).status == 401
            for token, shown in (("guess", "refused"), ("open-sesame", "Nothing is remembered")):
                page.get_by_label("Token").fill(token)
                press(page, "Sign in")
                expect(page.locator("main")).to_contain_text(shown)


def logged(memory):
    memory.export(file := io.StringIO())
    return file.getvalue().count('"log":"decisions"')


def test_the_decision_log_is_bounded_and_can_be_turned_off(folder):
    for kept in (3, 0):
        with Memory(decision_log=kept, workspace=str(kept)) as memory:
            for number in range(5):
                memory.resolve(f"Question {number}?")
            assert logged(memory) == kept


def test_decisions_are_erased_with_the_memory_that_they_name_or_led_to(folder):
    with Memory() as memory:
        memory.resolve("What helps with zorblatitis?")
        entry = memory.remember("What helps with zorblatitis?", "Rest.")
        memory.resolve("Is there any known cure or good treatment for zorblatitis?")
        memory.resolve("Who wrote Emma?")
        memory.erase(entry.id)
        assert logged(memory) == 1
    assert files_holding(folder, "zorblat") == []
