"""The dashboard, in real Chromium, as `wellkept ui` serves it."""

import json
import re
import uuid
from pathlib import Path
from urllib.parse import urljoin

import pytest
from browsing import UI, expect_to_be_told, press
from helpers import announced_link, http_server
from playwright.sync_api import expect

from wellkept import Memory
from wellkept.cli.demo import tour
from wellkept.cli.demo_project import project_tour


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dashboard")
    with announced_link(command=UI, WELLKEPT_DIR=str(folder)) as link, Memory(folder) as memory:
        yield link, memory


@pytest.fixture
def memory(served):
    return served[1].in_workspace(uuid.uuid4().hex)


def exported(page, label):
    with page.expect_download() as download:
        press(page, label)
    return Path(download.value.path()).read_text("utf-8")


@pytest.fixture
def shop(memory, tmp_path):
    list(project_tour(memory, tmp_path))
    return memory.in_project("bookshop")


class TestMemories:
    def test_only_an_empty_store_gets_the_welcome(self, visit, memory):
        expect(visit("Memories").locator("main")).to_contain_text("wellkept install cursor")
        entry = memory.remember("Which port?", "80")
        expect((page := visit("Memories", tag="none")).locator("main")).to_contain_text("No memory matches")
        memory.archive(entry.id)
        page.get_by_role("link", name="Clear the filters").click()
        expect(page.get_by_label("Tag", exact=True)).to_have_value("")
        page.get_by_role("link", name="Look in every state").click()
        expect(page.locator(".row")).to_contain_text(["Which port?"])

    def test_search_finds_a_tag_the_start_of_a_word_and_a_meaning(self, visit, memory):
        memory.personal.record(["I am allergic to peanuts.", "I deploy with Kubernetes."])
        memory.remember("Which port?", "80", tags=["networking"])
        page = visit("Memories")
        for typed, shown in (("kube", "Kubernetes"), ("#network", "Which port?"), ("nut allergy", "peanuts")):
            page.get_by_label("Search", exact=True).fill(typed)
            expect(page.locator(".row")).to_have_text([re.compile(re.escape(shown))])

    def test_filters_outlast_a_reload_and_back_and_hold_for_an_export(self, visit, memory):
        memory.personal.record(["I keep bees."])
        memory.remember("Which port?", "80", tags=["net"])
        memory.remember("Which shell?", "fish")
        rows = (page := visit("Memories")).locator(".row")
        assert exported(page, "Export all").count('{"memory"') == 3
        page.get_by_label("Kind").select_option("Answer")
        expect(rows).to_have_count(2)
        page.get_by_label("Tag", exact=True).fill("net")
        expect(rows).to_have_count(1)
        page.reload()
        expect(rows).to_have_count(1)
        lines = map(json.loads, exported(page, "Export these").splitlines())
        assert [line["memory"]["body"] for line in lines if "memory" in line] == ["80"]
        assert "fish" not in exported(page, "Export for reading")
        page.get_by_role("link", name="Decisions").click()
        expect(page.get_by_text("No decisions yet")).to_be_visible()
        for count in (1, 2, 3):
            page.go_back()
            expect(rows).to_have_count(count)

    def test_many_are_tagged_archived_and_forgotten_at_once(self, visit, memory):
        for number in range(53):
            memory.remember(f"Where is crate {number}?", "Here.")
        rows, boxes = (page := visit("Memories")).locator("main .row"), page.locator(".select input")
        expect(rows).to_have_count(50)
        press(page, "Show more")
        expect(rows).to_have_count(53)
        boxes.nth(1).click()
        boxes.nth(4).click(modifiers=["Shift"])
        press(page, "Tag")
        page.get_by_label("Tags to add").fill("old, #dusty")
        press(page, "Apply")
        expect_to_be_told(page, "Tagged 4 memories.")
        assert len(memory.browsing.browse(tag="dusty").memories) == 4
        page.get_by_label("Select all shown").check()
        press(page, "Archive")
        expect_to_be_told(page, "Archived 53 memories.")
        assert memory.count() == 0
        press(page, "Undo")
        expect(rows).to_have_count(50)
        page.get_by_label("Select all shown").check()
        press(page, "Forget")
        press(page, "Forget for good")
        expect(rows).to_have_count(3)
        assert memory.count(include_archived=True) == 3

    def test_a_fact_a_note_and_an_answer_can_be_added(self, visit, memory):
        memory.in_project("api").project.record(["Logs are kept for a week."])
        page = visit("Memories", project="api")
        for kind, text in (("personal", "I keep bees."), ("project", "We use pnpm."), ("answer", "8443")):
            press(page, "New memory")
            (form := page.get_by_role("dialog")).get_by_label("Kind").select_option(kind)
            if kind == "answer":
                form.get_by_label("Question").fill("Which port?")
            form.get_by_label("Text").fill(text)
            form.get_by_label("Tags").fill("new")
            press(form, "Add")
            expect(page.locator(".row").first).to_contain_text(text)
        added = {entry.kind.value: entry.project for entry in memory.browsing.browse(tag="new").memories}
        assert added == {"personal": None, "project": "api", "answer": "api"}

    def test_the_question_before_forgetting_shows_all_that_goes(self, visit, memory):
        entry = memory.remember("How do I reset my PIN?", "Ring the bank.")
        memory.resolve("How can I reset my PIN?")
        memory.resolve("Who wrote Emma?")
        memory.update(entry.id, response="Use the app.")
        press(page := visit("Memories", memory=entry.id), "Forget")
        question = page.get_by_role("dialog", name="Forget 2 memories?")
        for text in ("Earlier version", "Ring the bank.", "How can I reset my PIN?", "backups"):
            expect(question).to_contain_text(text)
        expect(question).not_to_contain_text("Emma")
        page.keyboard.press("Enter")  # Cancel has the focus.
        expect(question).to_be_hidden()
        press(page, "Forget")
        press(page, "Forget for good")
        expect_to_be_told(page, "Forgot 2 memories.")
        assert [decision.query for decision in memory.browsing.decisions()] == ["Who wrote Emma?"]

    def test_forgetting_spares_what_is_unticked_and_refuses_what_has_changed(self, visit, memory):
        entry = memory.remember("How do I reset my PIN?", "Ring the bank.")
        memory.update(entry.id, response="Use the app.")
        press(page := visit("Memories", memory=entry.id), "Forget")
        expect(page.get_by_role("dialog", name="Forget 2 memories?")).to_be_visible()
        memory.update(entry.id, tags=["bank"])
        press(page, "Forget for good")
        expect_to_be_told(page, "Nothing was erased")
        press(page, "Forget")
        page.get_by_role("checkbox", name="Forget: How do I reset my PIN? → Ring the bank.").uncheck()
        press(page, "Forget for good")
        expect_to_be_told(page, "Forgot 1 memory.")
        assert [one.response for one in memory.list(include_archived=True)] == ["Ring the bank."]

    def test_an_edit_says_what_it_retired_with_undo_beside_it(self, visit, memory):
        [old] = memory.personal.record(["I live in Ghent."], at="2025-01-10").memories
        [new] = memory.personal.record(["I like tea."]).memories
        visit("Ask", query="Where do I live?")  # So that the server's models are loaded.
        (page := visit("Memories", memory=new.id)).get_by_label("Text").fill("I moved to Porto.")
        press(page, "Save")
        expect_to_be_told(page, "This retired: “I live in Ghent.”")
        press(page, "Undo")
        expect_to_be_told(page, "Undone.")
        assert memory.get(old.id).state == memory.get(new.id).state == "active"

    def test_a_timeline_shows_what_replaced_what_and_undoes_it(self, visit, memory):
        [old] = memory.personal.record(["I live in Ghent."], at="2025-01-10").memories
        [new] = memory.personal.record(messages=[{"content": "Big news! I moved to Porto."}]).memories
        memory.update(new.id, replaces=old.id)
        (page := visit("Memories")).get_by_text("I moved to Porto").click()
        expect(page.locator(".timeline li")).to_contain_text(["Ghent", "From the message: Big news!"])
        press(page, "Undo: this still holds")
        expect(page.locator("main .row")).to_have_count(2)

    def test_an_earlier_text_comes_back_without_a_second_memory(self, visit, memory):
        [fact] = memory.personal.record(["I like tea."]).memories
        memory.update(fact.id, response="I like tee.")
        press(page := visit("Memories", memory=fact.id), "Use this text again")
        expect_to_be_told(page, "Restored.")
        assert [entry.response for entry in memory.list()] == ["I like tea."]

    def test_it_all_works_by_keyboard(self, visit, memory):
        lower, upper = memory.remember("Which port?", "80"), memory.remember("Which shell?", "fish")
        keys = (page := visit("Memories")).keyboard
        for key in ("j", "ArrowDown", "Enter"):
            keys.press(key)
        page.get_by_label("Text").fill("8443")
        keys.press("Control+Enter")
        expect_to_be_told(page, "Saved.")
        expect(page.locator(f"[data-id='{lower.id}']")).to_be_focused()
        for key in ("j", "x"):
            keys.press(key)
        page.get_by_role("button", name="Archive").press("Enter")
        expect_to_be_told(page, "Archived 1 memory.")
        assert (memory.get(lower.id).response, memory.get(upper.id).state) == ("8443", "archived")
        keys.press("Control+z")
        expect_to_be_told(page, "Undone.")
        keys.press("/")
        expect(page.get_by_label("Search", exact=True)).to_be_focused()


class TestProjects:
    def test_the_switch_keeps_to_one_project_on_every_page(self, visit, memory):
        for name in ("api", "web"):
            memory.in_project(name).project.record([f"The {name} is deployed on Fridays."])
        memory.personal.record(["I keep bees."])
        (page := visit("Project")).get_by_role("link", name="web").click()
        expect(page.locator("h1")).to_have_text("web")
        page.get_by_role("link", name="Memories").click()
        expect(page.locator(".row")).to_have_text([re.compile("bees"), re.compile("The web")])
        page.get_by_role("combobox", name="Project").select_option("api")
        expect(page.locator(".row")).to_have_text([re.compile("bees"), re.compile("The api")])

    def test_a_project_shows_its_briefing_pins_and_notes_to_check(self, visit, shop):
        page = visit("Project", project="bookshop")
        assert page.locator(".prompt").text_content() == shop.agent(hooked=True).briefing().prompt_context
        expect(page.get_by_role("region", name="Notes to check")).to_contain_text("importer.toml changed")
        press(page, "Still true")
        expect(page.get_by_role("region", name="Notes to check")).to_be_hidden()
        assert shop.project.to_check() == []
        press(page.get_by_role("listitem").filter(has_text="We use pnpm"), "Pin")
        expect(page.get_by_role("region", name="Pinned").locator(".row")).to_have_count(2)

    def test_a_conversation_is_found_by_what_was_said_and_read_in_order(self, visit, shop):
        search = (page := visit("Conversations")).get_by_label("Search")
        search.fill("xylophone")
        expect(page.get_by_text("No conversation matches")).to_be_visible()
        search.fill("swallow")
        page.get_by_role("link", name="dropped 14 orders").click()
        expect(page.get_by_role("region", name="Digest")).to_contain_text("keep-orders")
        expect(page.locator(".turn")).to_contain_text(["14 orders", "parse_address", "Fix it", "now passes"])

    def test_a_subject_shows_its_links_and_can_be_merged_and_forgotten(self, visit, shop):
        (page := visit("Subjects")).get_by_role("link", name="order-importer").click()
        links = page.get_by_role("region", name="Links")
        expect(links.locator("path")).to_have_count(len(shop.about("order-importer").neighbours))
        expect(links.get_by_role("link", name="Data")).to_have_text(["Data Platform"])
        links.get_by_role("link", name="Data Platform").click()
        known = page.get_by_role("region", name="Known now").locator(".row")
        expect(known).to_have_count(2)
        page.get_by_label("Another name for it").fill("Kafka")
        press(page, "Merge")
        expect(known).to_have_count(4)
        press(page.get_by_role("listitem").filter(has_text="Kafka").last, "Part")
        expect(known).to_have_count(2)
        press(page, "Forget this subject")
        press(page, "Forget for good")
        expect(page.get_by_text("No current memory names it.")).to_be_visible()
        assert len(shop.about("Kafka").memories) == 2

    def test_ask_shows_what_recall_gives_and_why(self, visit, shop):
        question = "Who owns the order-importer?"
        (page := visit("Ask", project="bookshop")).get_by_label("Question").fill(question)
        page.keyboard.press("Enter")
        given = page.get_by_role("region", name="What recall_memory gives")
        for text in (
            "Shares owns order-importer",
            "Linked to a better result by Data",
            "importer.toml changed",
        ):
            expect(given.get_by_role("list")).to_contain_text(text)
        assert given.locator(".prompt").text_content() == shop.as_trial().recall(question).prompt_context


class TestJudging:
    def test_a_suggestion_is_accepted_or_dismissed(self, visit, memory):
        with (space := memory._space).writing():
            for text in ("I like short names.", "I like option 3."):
                space.save(space.new(kind="personal", body=text, state="suggested"), index=True)
        page = visit("Review")
        press(page.get_by_role("listitem").filter(has_text="short names"), "Accept")
        expect_to_be_told(page, "Accepted.")
        press(page, "Dismiss")
        expect(page.get_by_text("Nothing to review")).to_be_visible()
        assert [entry.response for entry in memory.list()] == ["I like short names."]

    def test_a_double_click_settles_only_one_pair(self, visit, memory):
        for task in ("undo my last commit", "list my branches"):
            for opening in ("How do I", "How can I"):
                memory.remember(f"{opening} {task}?", f"See the page on how to {task}.")
        page = visit("Review")
        page.get_by_role("button", name="Merge").first.hover()
        for click_count in (1, 2):  # The next pair has taken the first one's place by the second click.
            page.mouse.down(click_count=click_count)
            page.mouse.up(click_count=click_count)
            expect(page.get_by_role("article")).to_have_count(1)
        press(page, "Keep both")
        expect(page.get_by_text("Nothing to review")).to_be_visible()
        assert memory.count() == 3

    def test_a_conflict_is_settled_and_what_that_retired_can_be_brought_back(self, visit, memory):
        memory.personal.record(["I live in Ghent."], at="2025-01-10", about="home")
        memory.personal.record(["I moved to Porto."], about="town")
        press(page := visit("Review"), "Keep the newer")
        expect(page.get_by_role("region", name="Lately retired")).to_contain_text("Ghent")
        assert memory.count() == 1
        press(page, "Undo: the retired one still holds")
        expect(page.get_by_role("article")).to_have_count(0)
        assert memory.count() == 2

    def test_ask_shows_the_decision_its_scores_and_its_differences(self, visit, memory):
        memory.remember("How do I install Python 3.11?", "With uv.")
        page = visit("Ask", query="How do I install Python 3.12?")
        for text in ("restore", "Recency", "Differs: 3.11 against 3.12"):
            expect(page.locator("main")).to_contain_text(text)
        expect(visit("Decisions").get_by_text("No decisions yet")).to_be_visible()

    def test_only_a_replay_can_be_reported_wrong_and_is_then_never_repeated(self, visit, memory):
        memory.remember("How do I install Python 3.11?", "With uv.")
        assert memory.resolve("How do I install Python 3.12?").action == "restore"
        assert memory.resolve("How can I install Python 3.11?").action == "replay"
        press(page := visit("Decisions"), "This was wrong")  # It fails if there are two.
        expect(page.get_by_text("Reported wrong")).to_be_visible()
        expect(page.get_by_role("button", name="This was wrong")).to_have_count(0)
        assert memory.resolve("How can I install Python 3.11?").action == "restore"

    def test_a_decision_shows_what_the_agent_was_told_then(self, visit, memory):
        entry = memory.remember("Which port does the proxy use?", "8080")
        for port in ("8443", "9000"):
            memory.resolve(entry.query)
            memory.update(entry.id, response=port)
        expect((page := visit("Decisions")).locator("blockquote")).to_contain_text(["8443", "8080"])
        expect(page.get_by_text("Edited since")).to_have_count(2)
        expect(page.get_by_role("button", name="This was wrong")).to_have_count(0)


class TestLearning:
    def test_lessons_say_how_often_they_helped_and_the_most_used_tool_is_first(self, visit, memory):
        list(tour(memory))
        memory.tools.record([{"tool_name": "seldom"}])
        expect(visit("Memories", kind="task").locator("main")).to_contain_text("helped 1 of 1")
        expect(first := visit("Tools").locator(".card").first).to_contain_text("web_search")
        expect(first.get_by_role("img")).to_have_count(2)

    def test_one_slow_call_does_not_flatten_the_plot(self, visit, memory):
        memory.tools.record([{"tool_name": "fetch", "time_cost": time} for time in (0.2, 0.3, 600, 0.4, 0.2)])
        plot = visit("Tools").get_by_role("img", name="Cut off: 1 slower call, up to 600 s")
        assert min(float(bar.get_attribute("height")) for bar in plot.locator("rect").all()) > 20


class TestEveryPage:
    def test_stored_text_stays_text_and_fits_a_narrow_window(self, visit, memory, tmp_path):
        markup = "<img src=x onerror=alert(1)><b>" + "w" * 150
        (inside := memory.in_project(markup)).project.record([f"`{markup[:40]}` uses Kafka. {markup}"])
        old = inside.remember(markup, "Before.")
        entry = inside.remember(markup, markup, tags=[markup], replaces=old.id)
        inside.resolve(markup)
        inside.agent(markup).briefing()
        inside.tasks.record(lessons=[{"when_to_use": markup, "content": markup}])
        inside.tools.record([{"tool_name": markup, "time_cost": 1}])
        line = {"type": "user", "uuid": "1", "sessionId": markup, "gitBranch": markup}
        (tmp_path / "said.jsonl").write_text(json.dumps(line | {"message": {"content": markup}}) + "\n")
        inside.import_file(tmp_path / "said.jsonl")
        with (space := memory._space).writing():
            space.save(space.new(kind="personal", body=markup, state="suggested"), index=True)
        names = ["Memories", "Project", "Conversations", "Subjects", "Activity", "Review", "Decisions"]
        for name, place in [
            *((name, {}) for name in [*names, "Tools"]),
            ("Project", {"project": markup}),
            ("Conversations", {"conversation": memory.browsing.conversations().memories[0].id}),
            ("Subjects", {"subject": "Kafka"}),
            ("Ask", {"query": markup}),
            ("Memories", {"memory": entry.id}),
        ]:
            (page := visit(name, **place)).set_viewport_size({"width": 360, "height": 700})
            expect(page.locator("#panel" if "memory" in place else "main")).to_contain_text(markup[:30])
            assert page.locator("img, b").count() == 0
            widths = page.locator("html, dialog").evaluate_all("all => all.map(one => one.scrollWidth)")
            assert max(widths) <= 360, (name, place)

    def test_dark_mode_follows_the_system_until_a_theme_is_chosen(self, visit):
        (page := visit("Memories")).emulate_media(color_scheme="dark")
        expect(page.locator("body")).to_have_css("background-color", "rgb(19, 23, 21)")
        press(page, "Theme: auto")
        page.reload()
        expect(page.locator("body")).to_have_css("background-color", "rgb(247, 247, 244)")

    def test_the_link_signs_in_every_tab_and_leaves_the_address(self, browser, served):
        with browser.new_context() as window:
            (page := window.new_page()).goto(urljoin(served[0], "/ui"))
            expect(page.locator("main")).to_contain_text("Open the link")
            page.goto(f"{served[0]}&page=tools")
            expect(page.locator("main h1")).to_have_text("Tools")
            assert "token" not in page.url
            (other := window.new_page()).goto(page.url)
            expect(other.locator("main h1")).to_have_text("Tools")

    def test_with_a_token_the_page_asks_for_it_and_a_reader_is_offered_no_change(self, browser, folder):
        with Memory() as memory:
            memory.remember("Which port?", "80")
            secret = memory.tokens.create("reader", ["default"], read_only=True)
        with http_server(command=UI, WELLKEPT_TOKEN="open-sesame") as url:
            page = browser.new_page()
            assert page.goto(url).status == 401
            for token, shown in (("guess", "refused"), (secret, "Which port?")):
                page.get_by_label("Token").fill(token)
                press(page, "Sign in")
                expect(page.locator("main")).to_contain_text(shown)
            expect(page.locator("main input[type=checkbox], main .primary")).to_have_count(0)
            page.goto(f"{url}/ui/#token=open-sesame")
            expect(page.get_by_role("button", name="New memory")).to_be_visible()
            assert "sesame" not in page.url
