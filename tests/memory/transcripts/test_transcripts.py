"""Learning from what clients write down."""

import json
import tracemalloc
import zipfile

import pytest
from helpers import call, files_holding, repository, run, run_json
from transcripts import ERROR, a_days_work, claude_code, edit, shell, write

from wellkept import InvalidInputError, Memory


@pytest.fixture
def root(tmp_path):
    return repository(tmp_path / "shop", "gift-cards")


@pytest.fixture
def day(root, tmp_path):
    return write(tmp_path / "logs/first.jsonl", claude_code("first", root, a_days_work(root)))


def said(memory):
    messages = sorted(memory.list(kind="message", type="conversation"), key=lambda one: one.updated_at)
    return [(one.speaker or "user", one.response) for one in messages]


def test_a_transcript_gives_a_search_a_digest_a_suggestion_and_a_cure(memory, root, day):
    result = memory.import_file(day)
    assert (result.format, result.added, result.projects) == ("Claude Code", {"message": 4}, ["shop"])
    memory.finish_reading()
    shop = memory.in_project(root)
    found = shop.recall("How did we add gift cards?", kinds=["message"]).memories
    assert [(one.session_id, one.project) for one in found] == [("first", "shop")]
    briefing = shop.recall().prompt_context
    for part in (
        "gift card field",
        "gift-cards",
        "src/checkout.ts",
        "registry refused",
        "refuse expired cards",
    ):
        assert part in briefing
    assert "yarn test" not in briefing, "it worked in the end"
    [note] = memory.list(kind="project", include_archived=True)
    assert note.state == "suggested" and memory.list(kind="project") == []
    assert "default exports" in note.response and (note.session_id, note.project) == ("first", "shop")
    assert "yarn codegen" in shop.recall(ERROR).memories[0].content
    around = call(memory, "get_memory", memory_id=note.id)["around"]
    assert around[-1]["content"].startswith("The gift card field is in.")


def test_thinking_contents_injected_text_secrets_and_private_spans_are_left_out(folder, root, tmp_path):
    token = "ghp_" + "a1B2" * 9
    typed = f"<system-reminder>quuxinjected</system-reminder>Use {token}. <private>quuxprivate</private>"
    lines = claude_code(
        "s", root, [*a_days_work(root), ("user", typed), ("user", "quuxmeta"), ("user", "quuxside")]
    )
    lines[-2]["isMeta"] = lines[-1]["isSidechain"] = True
    run_json("import", write(tmp_path / "s.jsonl", lines))
    assert files_holding(folder, "gift card")
    assert files_holding(folder, "quux") == files_holding(folder, token) == []


def test_only_what_is_new_is_added_when_a_transcript_grows_or_is_resumed(memory, root, day):
    whole = day.read_text("utf-8")
    day.write_text(whole[: whole.index("Generated 4")], "utf-8")  # It stops in the middle of a line.
    assert memory.import_file(day).skipped_lines == 0
    day.write_text(whole + '{"type": "cost-state"}\n{"type": "user", "message": 1}\nnot json\n', "utf-8")
    assert memory.import_file(day).skipped_lines == 2
    resumed = claude_code("second", root, [*a_days_work(root), ("user", "Now the receipts.")], ids="first")
    assert memory.import_file(write(day.with_name("second.jsonl"), resumed)).added == {"message": 1}
    assert memory.import_file(day.parent).added == {}
    assert len(said(memory)) == len(set(said(memory))) == 5


def test_a_call_that_a_hook_logged_is_not_counted_twice(memory, root, day):
    failed = {"tool_name": "Bash", "input": {"command": "yarn test"}, "output": ERROR, "success": False}
    memory.in_project(root).tools.record([failed | {"call_id": "t1", "session_id": "first"}])
    memory.import_file(day)
    assert memory.in_project(root).tools.guidelines(["Bash"])[0].statistics.calls == 4


def test_what_was_forgotten_does_not_come_back(memory, day, tmp_path):
    memory.import_file(day)
    memory.forget_memories(memory.forget_memories(about="gift card").memory_ids)
    (copy := tmp_path / "copy.jsonl").write_bytes(day.read_bytes())
    assert memory.import_file(copy).added == {}
    assert not any("gift" in one.response for one in memory.list(kind="message"))


def test_an_excluded_project_and_old_messages_are_not_kept(folder, root, day, tmp_path):
    old = write(
        tmp_path / "old.jsonl",
        claude_code("old", "/gone/blog", [("user", "Old talk.")], at="2020-01-01T00:00Z"),
    )
    with Memory(message_days=30) as memory:
        memory.projects.exclude(str(root))
        assert "excluded: shop" in memory.import_file(day).warnings[0]
        assert memory.import_file(old).added == {} and memory.stats()["total"] == 0
        memory.projects.exclude("shop", False)
        assert memory.import_file(day).added


def test_one_long_conversation_does_not_fill_the_results(memory, root, tmp_path):
    turns = [("user", f"The flaky login test failed again, run {n}.") for n in range(12)]
    write(tmp_path / "t/long.jsonl", claude_code("long", root, turns))
    write(
        tmp_path / "t/short.jsonl",
        claude_code("short", root, [("user", "The login test was flaky from a race.")]),
    )
    memory.import_file(tmp_path / "t")
    sessions = [one.session_id for one in memory.recall("How did we fix the flaky login test?").memories]
    assert "short" in sessions and sessions.count("long") <= 2


def test_codex(memory, root, tmp_path):
    def item(**payload):
        return {"timestamp": "2025-09-01T10:00:00Z", "type": "response_item", "payload": payload}

    def message(role, text):
        return item(type="message", role=role, content=[{"type": "input_text", "text": text}])

    patch = "*** Begin Patch\n*** Update File: src/tax.py\n+quux\n*** End Patch"
    lines = [
        {"type": "session_meta", "payload": {"id": "c1", "cwd": str(root), "git": {"branch": "vat"}}},
        message("developer", "Rules."),
        message("user", "<environment_context>cwd</environment_context>"),
        message("user", "Raise the VAT rate to 21."),
        {"type": "event_msg", "payload": {"type": "user_message", "message": "Raise the VAT rate to 21."}},
        item(type="custom_tool_call", call_id="a", name="apply_patch", input=patch),
        item(type="custom_tool_call_output", call_id="a", output="Done"),
        item(
            type="function_call",
            call_id="b",
            name="shell",
            arguments='{"command": ["bash", "-lc", "pytest"]}',
        ),
        item(
            type="function_call_output",
            call_id="b",
            output="Exit code: 127\nOutput:\npytest: command not found",
        ),
        message("assistant", "Raised, but untested."),
    ]
    assert memory.import_file(write(tmp_path / "rollout.jsonl", lines)).format == "Codex"
    assert said(memory) == [("user", "Raise the VAT rate to 21."), ("assistant", "Raised, but untested.")]
    [digest] = memory.list(kind="message", type="summary")
    assert all(part in digest.response for part in ("vat", "src/tax.py", "command not found"))


def test_cursor_whose_folder_is_in_the_path(memory, root, tmp_path):
    slug = "".join(sign if sign.isalnum() else "-" for sign in str(root)).strip("-")
    typed = "<timestamp>Monday, Sep 1, 2025, 2:14 PM (UTC+2)</timestamp>\n"
    typed += "<user_query>\nRename the cart.\n</user_query>"
    lines = [
        {"role": "user", "message": {"content": [{"type": "text", "text": typed}]}},
        {"role": "assistant", "message": {"content": [{"type": "text", "text": "Renamed."}]}},
        {"type": "turn_ended"},
    ]
    memory.import_file(write(tmp_path / "projects" / slug / "agent-transcripts/u1/u1.jsonl", lines))
    assert said(memory) == [("user", "Rename the cart."), ("assistant", "Renamed.")]
    first = memory.in_project(root).list(kind="message")[0]
    assert (first.project, first.session_id, first.at.isoformat()) == (
        "shop",
        "u1",
        "2025-09-01T12:14:00+00:00",
    )


def node(key, parent, role, text):
    content = {"content_type": "text", "parts": [text]}
    return {"parent": parent, "message": {"id": key, "author": {"role": role}, "content": content}}


CHATGPT = {
    "id": "g1",
    "create_time": 1706276738.1,
    "current_node": "c",
    "mapping": {
        "a": node("a", None, "user", "How long does rye rise?"),
        "b": node("b", "a", "assistant", "An abandoned reply."),
        "c": node("c", "a", "assistant", "Overnight."),
    },
}
CLAUDE = {
    "uuid": "k1",
    "created_at": "2025-01-01T10:00:00Z",
    "chat_messages": [
        {"uuid": "a", "sender": "human", "text": "How long does rye rise?"},
        {
            "uuid": "b",
            "sender": "assistant",
            "text": "Hm. Overnight.",
            "content": [{"type": "thinking"}, {"type": "text", "text": "Overnight."}],
        },
    ],
}


@pytest.mark.parametrize("conversation", [CHATGPT, CLAUDE], ids=["ChatGPT", "Claude"])
def test_an_export_is_read_from_its_zip_or_its_json_however_it_is_saved(memory, tmp_path, conversation):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("conversations-000.json", text := json.dumps([conversation]))
    memory.import_file(tmp_path / "export.zip")
    assert said(memory) == [("user", "How long does rye rise?"), ("assistant", "Overnight.")]
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "conversations.json").write_text(text, encoding)
        assert memory.import_file(tmp_path / "conversations.json").already_there == 2
    (tmp_path / "cut.json").write_text(json.dumps([conversation] * 2)[:-20])
    with pytest.raises(InvalidInputError, match="cut short"):
        memory.import_file(tmp_path / "cut.json")


def test_a_large_transcript_is_streamed(folder, root, tmp_path):
    result = [{"type": "tool_result", "tool_use_id": "x", "content": "x" * 500_000}]
    path = write(
        tmp_path / "big.jsonl", claude_code("big", root, [("user", "Go.")] + [("user", result)] * 100)
    )
    with Memory(role="command") as memory:
        tracemalloc.start()
        memory.import_file(path)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < path.stat().st_size / 2


def test_a_clients_transcripts_are_found(folder, root, tmp_path):
    home = dict.fromkeys(["HOME", "USERPROFILE"], str(tmp_path))
    assert "no transcripts in" in run("import", "--from", "codex", **home).stderr
    write(tmp_path / ".claude/projects/shop/first.jsonl", claude_code("first", root, a_days_work(root)))
    assert run_json("import", "--from", "claude-code", **home)["conversations"] == 1


def digest_of(memory, session="first"):
    [digest] = [one for one in memory.list(kind="message", type="summary") if one.session_id == session]
    return digest.response


def test_a_digest_is_masked_before_it_is_cut_and_has_no_private_span(memory, root, tmp_path):
    url = "postgres://admin:quuxpass9quuxpass9quuxpass9quuxpass9@db.example/shop"
    to_do = {"todos": [{"content": "Ring <private>quuxtodo</private>", "status": "pending"}]}
    turns = [
        (
            "user",
            "Fix the <error-message>declined</error-message> tag <private><private>a</private>quux</private>",
        ),
        *shell(1, f"alembic-run upgrade --to-the-head {url}", "Exit code 1\nerror: refused", failed=True),
        *shell(2, 'git commit -m "Fix for <private>quuxcommit</private>"', "1 file changed"),
        ("assistant", [{"type": "tool_use", "id": "t3", "name": "TodoWrite", "input": to_do}]),
        ("user", [{"type": "tool_result", "tool_use_id": "t3", "content": "ok"}]),
    ]
    memory.import_file(write(tmp_path / "a.jsonl", claude_code("first", root, turns)))
    digest = digest_of(memory)
    assert "quux" not in digest
    assert all(part in digest for part in ("declined", "alembic-run", "Fix for", "Ring"))


def test_the_calls_of_a_forgotten_turn_do_not_come_back_when_the_transcript_grows(memory, root, tmp_path):
    turns = [
        ("user", "Write the Globex importer."),
        *edit(1, f"{root}/globex.py", "x"),
        ("assistant", "Done."),
    ]
    memory.import_file(write(tmp_path / "a.jsonl", claude_code("first", root, turns)))
    memory.forget_memories(memory.forget_memories(about="Globex").memory_ids)
    turns += [("user", "Now tidy the footer, please."), ("assistant", "It is tidy.")]
    memory.import_file(write(tmp_path / "a.jsonl", claude_code("first", root, turns)))
    assert "footer" in digest_of(memory) and "globex" not in digest_of(memory).lower()


def test_a_resumed_conversation_keeps_its_task(memory, root, day, tmp_path):
    memory.import_file(day)
    turns = [*a_days_work(root), ("user", "ok go on"), ("assistant", "Expired cards are refused.")]
    memory.import_file(write(tmp_path / "b.jsonl", claude_code("second", root, turns, ids="first")))
    assert all(
        part in digest_of(memory, "second") for part in ("gift card field", "checkout.ts", "are refused")
    )


def test_a_failure_stays_until_the_same_thing_has_worked(memory, root, tmp_path):
    turns = [
        ("user", "Merge main and run the tests."),
        *shell(1, "git merge main", "Exit code 1\nCONFLICT (content): Merge conflict in a.py", failed=True),
        *shell(2, "git add a.py && git commit --no-edit", "done"),
        *shell(3, "pytest tests/test_orders.py", "Exit code 1\n1 failed", failed=True),
        *shell(4, "pytest tests/test_cart.py", "3 passed"),
    ]
    memory.import_file(write(tmp_path / "a.jsonl", claude_code("first", root, turns)))
    assert "test_orders" in digest_of(memory) and "git merge" not in digest_of(memory)


def test_a_queued_reply_does_not_stand_for_a_later_turn(folder, root, tmp_path):
    turns = [("user", "Run the whole test suite."), ("assistant", "All done.")]
    path = write(tmp_path / "a.jsonl", claude_code("first", root, turns))
    stop = {"hook_event_name": "Stop", "transcript_path": str(path), "last_assistant_message": "All done."}
    run("hook", input=json.dumps(stop))
    turns += [("user", "Now migrate the orders table."), ("assistant", "Half of it is applied.")]
    write(path, claude_code("first", root, turns))
    with Memory() as memory:
        memory.read_spool()
        assert "Half of it" in digest_of(memory)
