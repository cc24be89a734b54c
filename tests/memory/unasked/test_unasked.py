"""What reaches an agent that has not asked, and the record of it."""

import re
import subprocess
from datetime import UTC, datetime, timedelta

import pytest
from helpers import call, repository, run, run_json
from transcripts import a_days_work, claude_code, write

from wellkept import InvalidInputError, Memory

RULE = "no, we never use default exports in this repo, always named ones"
RETRIES = [
    ("user", "The webhook sender retries forever and floods the partner's endpoint. What should the cap be?"),
    ("assistant", "I suggest that webhook deliveries to a partner's endpoint retry 5 times, with backoff."),
    ("user", "Agreed, cap the webhook sender at 5 retries, and then move the delivery to the dead letters."),
    ("assistant", "Done: the webhook sender stops after 5 retries and parks the delivery as a dead letter."),
]
MORE_RETRIES = [
    (
        "user",
        "The partner's endpoint is down for longer now, so the webhook sender's cap on retries is too low.",
    ),
    ("assistant", "The webhook sender now retries a delivery 9 times before it becomes a dead letter."),
]
FONTS = [
    ("user", "The invoice PDF shows boxes in place of Greek letters, can you embed a better font?"),
    ("assistant", "The invoice PDF now embeds Noto Sans, which has the Greek letters."),
]
BUG = "Bug: the webhook sender floods a partner's endpoint with retries of one failed delivery"


@pytest.fixture
def root(tmp_path):
    root = repository(tmp_path / "shop")
    git(root, "checkout", "--quiet", "-b", "gift-cards")
    return root


@pytest.fixture
def shop(memory, root):
    return memory.in_project(root)


def git(folder, *words):
    subprocess.run(
        ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *words], cwd=folder, check=True
    )


def held(memory, folder, session, turns, days_ago=0, **fields):
    at = (datetime.now(UTC) - timedelta(days=days_ago)).isoformat()
    lines = [line | fields for line in claude_code(session, folder, turns, at)]
    memory.import_file(write(folder.parent / f"{session}.jsonl", lines))
    memory.finish_indexing()
    memory.finish_reading()


def briefing(memory, session="new", **options):
    return memory.agent(session, hooked=True).briefing(**options).prompt_context


def section(text, heading):
    return next((part for part in text.split("\n\n### ") if part.startswith(heading)), "")


def test_an_empty_store_says_only_when_to_record(shop):
    text = briefing(shop)
    assert "record_project_memory" in text and "Hooks already capture" in text and len(text) < 300
    assert shop.agent("new", hooked=True).at_a_prompt("Add a gift card field to the checkout form") == ""


def test_pinned_notes_are_whole_and_the_others_are_titles_that_open(shop):
    shop.project.record(["Never edit src/generated: `make client` overwrites it."], pinned=True)
    body = "Webhooks retry 7 times, since the partner bans senders after 8."
    shop.project.record([body], title="Retry limit for webhook deliveries")
    text = briefing(shop)
    assert "`make client` overwrites it" in section(text, "Pinned") and "7 times" not in text
    short = re.search(r"(\w+) Retry limit for webhook", section(text, "Contents"))[1]
    assert call(shop, "get_memory", memory_id=short)["response"] == body
    assert call(shop, "recall_memory")["prompt_context"].count("Retry limit for webhook") == 1


def test_several_notes_open_in_one_call(shop):
    notes = shop.project.record(["Staging is on port 8443.", "Releases are cut on Tuesdays."]).memories
    reply = call(shop, "get_memory", memory_id=f"{notes[0].id[:6]}, {notes[1].id},abcdef0")
    assert [one["response"] for one in reply["memories"]] == [note.content for note in notes]
    assert reply["not_found"] == ["abcdef0"]


def test_contents_that_do_not_fit_keep_what_is_used_and_count_the_rest(shop):
    old = datetime.now(UTC) - timedelta(days=200)
    [used] = shop.project.record(["Invoices are numbered by year."], at=old).memories
    shop.project.record([f"Warehouse {number} ships from dock {number + 300}." for number in range(40)])
    assert "Invoices" not in briefing(shop, tokens=300)
    for _ in range(2):
        call(shop, "get_memory", memory_id=used.id)
    text = briefing(shop, tokens=300)
    listed = section(text, "Contents").count("\n")
    assert "Invoices" in text and f"{41 - listed} more notes are left out" in text
    assert len(text.encode()) <= 300 * 3.5


def test_a_title_is_given_later_and_goes_with_the_text_that_it_named(shop):
    [note] = shop.project.record(["Staging is on port 8443."]).memories
    shop.project.record(["Staging is on port 8443."], title="Staging listens on 8443")
    assert shop.get(note.id).title == "Staging listens on 8443"
    shop.update(note.id[:6], response="Staging is on port 9443.")
    assert "8443" not in briefing(shop)
    assert shop.update(note.id, title="Port of staging").title == "Port of staging"
    assert shop.update(note.id, response="Staging is on port 7443.").title == "Port of staging"
    assert not shop.update(note.id, response="Deploys are frozen in December.").title
    with pytest.raises(InvalidInputError, match="title"):
        shop.project.record(["One.", "Two."], title="Both")


def test_another_projects_notes_and_conversations_stay_out(memory, shop, root, tmp_path):
    shop.project.record(["Webhook deliveries to a partner's endpoint retry 5 times."])
    held(memory, root, "retries", RETRIES)
    for elsewhere in (memory.in_project(repository(tmp_path / "blog")), memory):
        assert "ebhook" not in briefing(elsewhere) + elsewhere.agent("new", hooked=True).at_a_prompt(BUG)


def test_we_left_off_on_this_branch_with_a_person(memory, shop, root):
    held(memory, root, "ours", a_days_work(root), 3)
    held(memory, root, "other-branch", FONTS, 2, gitBranch="fonts")
    held(memory, root, "scripted", RETRIES, 1, entrypoint="sdk-cli")
    text = briefing(shop)
    assert "refuse expired cards" in text and "invoice" not in text and "webhook" not in text
    git(root, "checkout", "--quiet", "-b", "third")
    where = section(briefing(shop), "Where we left off")
    assert "on the branch fonts" in where and "Noto" not in where, "other work is only pointed at"


def test_a_worktree_has_its_own_last_conversation(memory, shop, root, tmp_path):
    git(root, "commit", "--quiet", "--allow-empty", "-m", "Start")
    git(root, "worktree", "add", "--quiet", "-b", "fonts", tree := tmp_path / "fonts")
    held(memory, root, "ours", a_days_work(root), 2)
    held(memory, tree, "there", FONTS, 1, gitBranch="fonts")
    assert "expired cards" in briefing(shop) and "Noto" not in briefing(shop)
    assert "Noto" in briefing(memory.in_project(tree))


def test_a_suggestion_is_put_to_the_agent_once_and_rewritten(memory, shop, root):
    held(memory, root, "first", a_days_work(root))
    assert shop.recall("default exports", kinds=["project", "personal"]).memories == []
    offer = section(briefing(shop), "Overheard")
    assert "default exports" in offer and "said in conversation" in offer
    assert "Overheard" not in briefing(shop, "later")
    suggestion = re.search(r"\(id (\w+)", offer)[1]
    shop.project.record(["Modules use named exports only, so that renames are found."], replaces=[suggestion])
    assert shop.get(suggestion).state == "superseded"


@pytest.mark.parametrize("again", [RULE, "No, we NEVER use default-exports in this repo; always named ones!"])
def test_a_dismissed_suggestion_stays_dismissed(memory, shop, root, again):
    held(memory, root, "first", [("user", RULE), ("assistant", "Understood.")], 1)
    suggestion = re.search(r"\(id (\w+)", section(briefing(shop), "Overheard"))[1]
    assert call(shop, "archive_memory", memory_id=suggestion)["archived"]
    held(memory, root, "second", [("user", again), ("assistant", "Noted.")])
    assert [one for one in shop.list(include_archived=True) if one.state == "suggested"] == []


def test_a_prompt_gets_a_pointer_once_and_the_conversation_opens_whole(memory, shop, root):
    held(memory, root, "retries", RETRIES, 40)
    held(memory, root, "fonts", FONTS, 39)
    agent = shop.agent("new", hooked=True)
    for prompt in (
        "commit and push",
        "yes, go ahead",
        "Rename the settings page's tabs and add a tooltip to each",
    ):
        assert agent.at_a_prompt(prompt) == ""
    text = agent.at_a_prompt(BUG)
    assert "not requests" in text and "dead letter" not in text and "invoice" not in text
    messages = call(shop, "get_memory", memory_id=re.search(r"id (\w+)\)", text)[1])["messages"]
    assert [one["content"] for one in messages] == [said for _, said in RETRIES]
    assert agent.at_a_prompt(BUG) == ""
    agent.compacted()
    assert "record_project_memory" in agent.at_a_prompt(BUG), "the briefing has gone too"
    assert agent.at_a_prompt(BUG) == text


def test_a_pointer_to_an_amended_conversation_points_to_both(memory, shop, root):
    held(memory, root, "retries", RETRIES, 50)
    held(memory, root, "fonts", FONTS, 45)
    held(memory, root, "more", MORE_RETRIES, 40)
    later, earlier = section(shop.agent("new", hooked=True).at_a_prompt(BUG), "May bear").splitlines()[1:]
    assert "down for longer" in later and "read it first" in later and "retries forever" in earlier


def test_the_earlier_conversation_is_not_pointed_to_after_the_later(memory, shop, root):
    held(memory, root, "fonts", FONTS, 45)
    held(memory, root, "more", MORE_RETRIES, 40)
    agent = shop.agent("new", hooked=True)
    assert "down for longer" in agent.at_a_prompt(BUG)
    held(memory, root, "retries", RETRIES, 50)
    assert agent.at_a_prompt(BUG) == ""


def test_a_long_conversation_comes_in_pages_of_whole_messages(memory, shop, root):
    turns = [(("user", "assistant")[n % 2], f"Step {n}. " + "The crate is full. " * 150) for n in range(30)]
    held(memory, root, "long", turns)
    [digest], said, offset = shop.browsing.conversations().memories, [], 0
    while offset is not None:
        page = call(shop, "get_memory", memory_id=digest.id, offset=offset)
        assert len(page["messages"]) < 30
        said, offset = said + [one["content"] for one in page["messages"]], page.get("next_offset")
    assert said == [text.strip() for _, text in turns]


def test_a_resumed_conversation_is_told_only_what_is_new(shop):
    shop.project.record(["Staging is on port 8443."])
    assert "Staging" in briefing(shop) and briefing(shop, resumed=True) == ""
    shop.project.record(["Releases are cut on Tuesdays."])
    text = briefing(shop, resumed=True)
    assert "Tuesdays" in text and "Staging" not in text


def test_activity_shows_what_was_told_and_opened_until_it_is_forgotten(folder, root):
    with Memory() as memory:
        shop = memory.in_project(root)
        [note] = shop.project.record(["Webhooks retry 7 times."], title="Retry limit of webhooks").memories
        text = briefing(shop)
        call(shop, "get_memory", memory_id=note.id)
        week = run_json("activity", "--project", root)
        [conversation] = week["conversations"]
        assert week["tokens"] == conversation["tokens"] == pytest.approx(len(text) / 3.5, abs=1)
        assert [(one["id"], one["form"]) for one in conversation["told"]] == [(note.id, "title")]
        assert week["opened"] == [{"id": note.id, "title": "Retry limit of webhooks", "times": 1}]
        assert "Retry limit" in run("activity", "--project", root).stdout
        shop.forget(note.id)
        assert note.id not in str(run_json("activity", "--project", root))
