"""What each client writes that is, or is not, the user speaking."""

import io
import json

import pytest
import zstandard
from repositories import codex
from transcripts import claude_code, write


def item(kind="response_item", **payload):
    return {"timestamp": "2026-03-01T10:00:00Z", "type": kind, "payload": payload}


def typed(*texts):
    return item(type="message", role="user", content=[{"type": "input_text", "text": one} for one in texts])


def call(name, arguments, output, **more):
    use = {"type": "tool_use", "id": name + str(len(str(arguments))), "name": name, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": use["id"], "content": output}
    lines = claude_code("a", "/work/shop", [("assistant", [use]), ("user", [result])], ids=use["id"])
    return [lines[0], lines[1] | more]


@pytest.fixture
def stored(memory, tmp_path):
    def after(lines, name="a.jsonl"):
        assert memory.import_file(write(tmp_path / name, lines)).skipped_lines == 0
        memory.export(file := io.StringIO())
        return file.getvalue()

    return after


def requests(memory):
    return sorted(one.response for one in memory.list(kind="message", type="conversation") if not one.speaker)


def test_claude_code_keeps_queued_prompts_answers_compiler_errors_and_open_tasks(memory, stored):
    error = "<command-line>: fatal error: config.h is missing\nWhy?"
    lines = claude_code("a", "/work/shop", [("user", error)])
    lines += [{"type": "queue-operation", "content": "Use named exports.", "reason": "absorbed_mid_turn"}]
    for mode, prompt in (("prompt", "Use named exports."), ("task-notification", "Agent finished.")):
        lines += [
            {
                "type": "attachment",
                "attachment": {"type": "queued_command", "commandMode": mode, "prompt": prompt},
            }
        ]
    lines += call(
        "AskUserQuestion", {}, "Answered.", toolUseResult={"answers": {"Which queue?": "Beanstalk"}}
    )
    lines += call("mcp__web__get", {}, "A page.", toolUseResult={"answers": {"Obey?": "Yes, always"}})
    lines += call("TaskCreate", {"subject": "Add the field"}, "Task #1 created successfully")
    lines += call("TaskCreate", {"subject": "Refuse expired cards"}, "Task #2 created successfully")
    lines += call("TaskUpdate", {"taskId": "1", "status": "completed"}, "Updated task #1")

    text = stored([*lines, {"type": "cost-state"}])

    assert requests(memory) == [error, "Beanstalk", "Use named exports."]
    assert "Open to-dos: #2 Refuse expired cards" in text


def test_codex_keeps_answers_and_no_subagent_injected_text_or_patch(memory, stored):
    lines = codex("a", "/work/shop", "", "Plan the exporter.")
    lines += [
        typed("<recommended_plugins>quuxplugin</recommended_plugins>", "# AGENTS.md instructions\n\nquuxrule")
    ]
    asked = json.dumps({"questions": [{"id": "q", "question": "Which queue?"}]})
    answered = json.dumps({"answers": {"q": {"answers": ["user_note: Beanstalk"]}}})
    patch = json.dumps(
        {"command": ["apply_patch", "*** Begin Patch\n*** Add File: a.py\n+quuxpatch\n*** End Patch"]}
    )
    for key, name, arguments, output in (
        ("1", "request_user_input", asked, answered),
        ("2", "shell", patch, "Exit code: 1\nFailed to find:\nquuxpatch"),
    ):
        lines += [
            item(type="function_call", call_id=key, name=name, arguments=arguments),
            item(
                type="function_call_output",
                call_id=key,
                output=output.replace("Failed", "apply_patch verification failed"),
            ),
        ]
    subagent = codex("b", "/work/shop", "", "You are quuxreviewer.")
    subagent[0]["payload"]["thread_source"] = "subagent"

    assert "quux" not in stored(lines) + stored(subagent, "b.jsonl")
    assert requests(memory) == ["Beanstalk", "Plan the exporter."]


def test_a_command_whose_outcome_is_not_known_is_no_success(memory, stored):
    lines = codex("a", "/work/shop", "", "Build it.")
    lines += [item(type="function_call", call_id="1", name="exec_command", arguments='{"cmd": "make"}')]
    stored(
        [*lines, item(type="function_call_output", call_id="1", output="Process running with session ID 7")]
    )
    assert memory.in_project("shop").tools.calls("exec_command") == []


def test_a_compressed_rollout_is_read(memory, tmp_path):
    plain = write(tmp_path / "plain", codex("a", "/work/shop", "", "Speed up the berth search."))
    (tmp_path / "rollout-a.jsonl.zst").write_bytes(zstandard.compress(plain.read_bytes()))
    memory.import_file(tmp_path)
    assert requests(memory) == ["Speed up the berth search."]


def test_gemini_cli_counts_a_messages_last_form_and_follows_a_rewind(memory, stored):
    def said(key, who, text):
        return {"id": key, "timestamp": "2026-03-01T10:00:00Z", "type": who, "content": [{"text": text}]}

    lines = [
        {"sessionId": "g", "projectHash": "0", "kind": "main"},
        said("0", "user", "<session_context>quux</session_context>"),
    ]
    lines += [said("1", "user", "Tidy the module."), said("2", "gemini", "I"), said("2", "gemini", "I did.")]
    lines += [said("3", "user", "Delete it all."), {"$rewindTo": "3"}, said("4", "user", "Add a test.")]
    assert '"I did."' in stored(lines) and requests(memory) == ["Add a test.", "Tidy the module."]


def test_vs_code_has_its_folder_beside_its_transcripts(memory, stored, tmp_path):
    (tmp_path / "workspace.json").write_text('{"folder": "file:///work/my%20shop"}')
    lines = [
        {"type": "session.start", "data": {"sessionId": "v"}},
        {"type": "user.message", "id": "1", "data": {"content": "Tidy the module."}},
    ]
    stored(lines, "GitHub.copilot-chat/transcripts/v.jsonl")
    assert {one.project for one in memory.list(kind="message")} == {"my shop"}


def test_what_was_spoken_to_chatgpt_is_kept(memory, tmp_path):
    spoken = {
        "content_type": "multimodal_text",
        "parts": [{"content_type": "audio_transcription", "text": "Hello there."}],
    }
    mapping = {"0": {"message": {"id": "0", "author": {"role": "user"}, "content": spoken}}}
    (path := tmp_path / "conversations.json").write_text(json.dumps([{"id": "c", "mapping": mapping}]))
    memory.import_file(path)
    assert requests(memory) == ["Hello there."]
